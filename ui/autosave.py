"""A copy of unsaved points and lesson text, kept on disk in case the application dies."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Slot
from PySide6.QtWidgets import QWidget

from sketchfit.engine.errors import InputError
from sketchfit.engine.project import EXTENSION, Project, save_project
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.document import Work
from sketchfit.ui.preferences import home
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import Task

DELAY_MS = 1000


@dataclass(frozen=True)
class Claim:
    """An autosave that no other window will touch. A lock dies with the process that held it."""

    path: Path
    lock: QLockFile

    @classmethod
    def of(cls, path: Path) -> "Claim | None":
        lock = QLockFile(str(path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # however old, a living window's lock holds
        return cls(path, lock) if lock.tryLock(0) else None

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
        self.lock.unlock()


class Autosave(QObject):
    def __init__(self, window: QWidget, session: Session, pack: Callable[[Work], Project]) -> None:
        super().__init__(window)
        self._window, self._session, self._pack = window, session, pack
        self._folder = home() / "autosave"
        self.works: list[Work] = []  # all that is unsaved, put aside or open: a file for each
        self._written: list[Work] | None = []  # None after a failure
        self._task: Task | None = None
        self._complained = False
        self._disk = threading.Lock()  # guards the two below, and their files
        self._claims: list[Claim] = []
        self._on_disk: dict[Path, Work] = {}
        # Not restarted by each edit, so that it also fires during a long stroke.
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._catch_up)
        session.document.edited.connect(self.review)

    @Slot()
    def review(self) -> None:
        """Call when the work, or what of it is saved, may have changed."""
        document = self._session.document
        self.works = document.put_aside + [document.work] * document.unsaved
        if self.works != self._written and not self._timer.isActive():
            self._timer.start()

    def orphan(self) -> Claim | None:
        """The newest autosave whose window is gone."""
        dated = []
        for path in self._folder.glob(f"*{EXTENSION}"):
            with suppress(OSError):  # its window may be removing it
                dated.append((path.stat().st_mtime, path))
        claims = (Claim.of(path) for _, path in sorted(dated, reverse=True))
        return next((claim for claim in claims if claim and claim.path.exists()), None)

    def adopt(self, claim: Claim) -> None:
        """Go on with a recovered file, so that at no moment is there no copy."""
        with self._disk:
            self._claims.append(claim)

    def flush(self) -> None:
        """Write now, on this thread: the application is ending with no chance to ask."""
        self._timer.stop()
        if self._task:
            self._task.cancel()
        self._task = None
        with suppress(InputError):
            self._write(self._projects(), lambda share: None)

    def close(self) -> None:
        self.works, self._written = [], []
        self.flush()

    def _projects(self) -> dict[Work, Project]:
        return {work: self._pack(work) for work in self.works}

    @Slot()
    def _catch_up(self) -> None:
        if self._task is None and self.works != self._written:
            self._written = self.works
            write = partial(self._write, self._projects())
            self._task = Task(self._window, write, self._done, self._failed)

    def _write(self, projects: dict[Work, Project], progress: Progress) -> None:
        with self._disk:
            progress(0)  # stops here if the window has closed
            while len(self._claims) < len(projects):
                self._claims.append(self._new_claim())
            for claim, (work, project) in zip(self._claims, projects.items(), strict=False):
                if self._on_disk.get(claim.path) is not work:
                    save_project(project, claim.path, progress)
                    self._on_disk[claim.path] = work
            while len(self._claims) > len(projects):
                (claim := self._claims.pop()).discard()
                self._on_disk.pop(claim.path, None)

    def _new_claim(self) -> Claim:
        with suppress(OSError):  # claiming then fails, and says so
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if claim := Claim.of(self._folder / (secrets.token_hex(8) + EXTENSION)):
            return claim
        raise InputError(f"{self._folder} cannot be written to.")

    def _done(self, result: None) -> None:
        self._task, self._complained = None, False
        self.review()

    def _failed(self, message: str) -> None:
        if not self._complained:
            self._session.notice.emit(f"Autosave failed, so save your work yourself. {message}")
        self._task, self._written, self._complained = None, None, True
        self.review()
