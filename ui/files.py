"""Projects, exports, autosave and recent files: all that puts the user's work on disk."""

import json
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.experiments.pins import MAX_PINS
from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.project import EXTENSION, Project, load_project, save_project
from sketchfit.engine.training.run import Run
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.actions import action
from sketchfit.ui.autosave import Autosave, Claim
from sketchfit.ui.dialogs.questions import Button, ask_where_to_save, question
from sketchfit.ui.document import Work
from sketchfit.ui.preferences import preferences
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import Task
from sketchfit.ui.widgets import show_error

_MOST_RECENT = 10
Key = QKeySequence.StandardKey


class Files(QObject):
    """Every chart in the window is a widget with the property `picture` set to its title."""

    path_changed = Signal()  # also when the work has just been saved

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session, self.document = window, session, session.document
        self.autosave = Autosave(window, session, self._project)
        # By origin, so that Save never puts an example over the project that was open before it.
        self._paths: dict[object, Path] = {}
        self._asked_views: tuple[str, ...] = ()
        self._writes: list[tuple[Path, Callable[[Progress], Any], Callable[[], None]]] = []
        self._task: Task | None = None
        self._close_when_written = False
        session.views_asked.connect(self._note_views)

        new, save_as_keys = partial(action, window), (Key.SaveAs, "Ctrl+Shift+S")
        # For the File menu, in order. "save" and "export" are also in the toolbar.
        self.actions: list[QAction] = [
            new("save", "&Save", self.save, "content-save-outline", Key.Save, "Save the project"),
            new("save_as", "Save &as…", self.save_as, keys=save_as_keys),
            new("save_points", "Save points as &CSV…", self.save_points),
            new("export", "&Export…", self.export, "export", "Ctrl+E"),
            new("export_predictions", "Export pre&dictions…", partial(self.export, "Predictions")),
            new("export_picture", "Export a p&icture…", partial(self.export, "PNG picture")),
            new("export_animation", "Export an ani&mation…", partial(self.export, "GIF animation")),
        ]

    @property
    def path(self) -> Path | None:
        """The project file, once there is one."""
        return self._paths.get(self.document.work.origin)

    def open_project(self, path: Path, speed: float | None = None) -> None:
        """In the background; a failure is shown and changes nothing."""

        def done(project: Project) -> None:
            project = replace(project, speed=speed or project.speed)
            self._open(project, f"Open {path.name}", path.absolute())
            self.remember(path)

        Task(self.window, partial(load_project, path), done, title=f"Opening {path.name}…")

    def save(self) -> bool:
        """Return whether saving has begun."""
        if self.path is None:
            return self.save_as()
        self.save_to(self.path)
        return True

    def save_as(self) -> bool:
        if path := self.ask_path(self.window, "Save the project", "", EXTENSION):
            self.save_to(path)
        return path is not None

    def save_to(self, path: Path) -> None:
        work, runs = self.document.work, self.session.call(_copies_of_runs)
        project = self._project(work)

        def write(progress: Progress) -> None:
            while not wait([runs], timeout=0.1).done:
                progress(0)
            run, pins = runs.result()
            save_project(replace(project, run=run, pins=pins), path, progress)

        def done() -> None:
            self._paths[work.origin] = path.absolute()
            self.remember(path)
            self._mark_saved(work)

        self.write(path, write, done)

    def save_points(self) -> None:
        from sketchfit.engine.readers.points import points_csv

        work = self.document.shown

        def done() -> None:
            if not work.lesson and work is self.document.work:
                self._mark_saved(work)

        if path := self.ask_path(self.window, "Save the points", "points", ".csv"):
            self.write(path, lambda progress: write_file(path, points_csv(work.data)), done)

    def export(self, page: str = "") -> None:
        from sketchfit.ui.dialogs.export import ExportDialog

        ExportDialog(self, page).open()

    def ask_path(
        self, parent: QWidget, title: str, what: str, extension: str, *inputs: Path | None
    ) -> Path | None:
        """Where to save `what`: never over the open table, nor over any of `inputs`."""
        name = self.path.stem if self.path else Path(self.document.data.name).stem
        inputs += self.document.data.sources
        return ask_where_to_save(parent, title, f"{name} {what}", extension, inputs)

    def write(
        self, path: Path, work: Callable[[Progress], Any], done: Callable[[], None] = lambda: None
    ) -> None:
        """Run `work`, which writes `path`, in the background and after any earlier write."""
        self._writes.append((path, work, done))
        if self._task is None:
            self._write_next()

    def recent(self) -> list[Path]:
        with suppress(ValueError, TypeError):  # the file may have been edited by hand
            return list(map(Path, json.loads(str(preferences().value("recent", "[]")))))
        return []

    def remember(self, path: Path) -> None:
        """Put a table or a project at the top of the recent files."""
        paths = list(dict.fromkeys([path.absolute(), *self.recent()]))[:_MOST_RECENT]
        preferences().setValue("recent", json.dumps(list(map(str, paths))))

    def offer_recovery(self, more: bool = False) -> None:
        """Called once the window is up. Offers what a crash left behind, a drawing at a time."""
        if not (claim := self.autosave.orphan()):
            return
        text = "Sketchfit did not close properly, and kept your unsaved work. Recover it?"
        if more:
            text = "Sketchfit also kept an earlier drawing that was not saved. Recover it?"
        buttons = Button.Open | Button.Discard | Button.Cancel
        box = question(self.window, "recovery", text, buttons, Button.Open)
        box.button(Button.Open).setText("&Recover")
        box.button(Button.Cancel).setText("&Not now")
        box.finished.connect(partial(self._answer_recovery, claim))
        # Only once the window is on screen can the question sit over it.
        QTimer.singleShot(0, box, box.open)

    def confirm_close(self) -> bool:
        """Ask, if closing would lose work. True means closing now, so the autosave can go."""
        answer: int = Button.Discard
        if self._task is None and self.autosave.works:
            text = "Save your points and lesson text before closing?"
            buttons, default = Button.Save | Button.Discard | Button.Cancel, Button.Save
            if not self.document.unsaved:
                text = "A drawing that you put aside is not saved. Undo would bring it back."
                buttons, default = Button.Discard | Button.Cancel, Button.Cancel
            elif self.document.put_aside:
                text += " Discard also drops a drawing that you put aside."
            answer = question(self.window, "unsaved", text, buttons, default).exec()
        if answer == Button.Save:
            self.save()
        self._close_when_written = self._task is not None
        if self._close_when_written or answer != Button.Discard:
            return False
        self.autosave.close()
        return True

    def _project(self, work: Work) -> Project:
        shown = self.session.request.shown
        views = dict.fromkeys(key for key in (*self._asked_views, *shown) if shown.get(key))
        speed = self.session.speed
        return Project(work.data, work.model, work.recipe, work.lesson, tuple(views), speed)

    def _open(self, project: Project, name: str, path: Path | None) -> None:
        """With no `path`, the work is not yet saved anywhere."""
        work = Work(project.data, project.model, project.recipe, lesson=project.lesson)
        if path:
            self._paths[work.origin] = path
        else:
            work = replace(work, authored=object())
        self.session.open(work, name, project.speed, project.views, project.run, list(project.pins))

    def _answer_recovery(self, claim: Claim, answer: int) -> None:
        def done(project: Project) -> None:
            self.autosave.adopt(claim)
            self._open(project, "Recover", None)
            self.offer_recovery(more=True)

        def failed(message: str) -> None:
            claim.lock.unlock()
            show_error(self.window, message)

        if answer == Button.Open:
            Task(self.window, partial(load_project, claim.path), done, failed, "Recovering…")
        elif answer == Button.Discard:
            claim.discard()
            self.offer_recovery(more=True)
        else:
            claim.lock.unlock()

    def _mark_saved(self, work: Work) -> None:
        self.document.mark_saved(work)
        self.autosave.review()
        self.path_changed.emit()

    def _write_next(self) -> None:
        path, work, done = self._writes.pop(0)
        written = False

        def succeeded(result: object) -> None:
            nonlocal written
            written = True
            done()
            self.session.notice.emit(f"Saved {path}")

        def ended() -> None:
            self._task = None
            self._close_when_written &= written
            if self._writes:
                self._write_next()
            elif self._close_when_written:
                QTimer.singleShot(0, self.window, self.window.close)

        self._task = Task(self.window, work, succeeded, title=f"Saving {path.name}…")
        # A task deletes itself however it ends, even when cancelled.
        self._task.destroyed.connect(ended)

    @Slot(tuple)
    def _note_views(self, views: tuple[str, ...]) -> None:
        self._asked_views = views


def _copies_of_runs(lab: Lab) -> tuple[Run | None, tuple[tuple[str, Run], ...]]:
    # A branch may have kept one run more than there are places. It gives way to the user's own.
    wanted = sorted(lab.pins, key=lambda pin: pin.automatic)[:MAX_PINS]
    kept = [pin for pin in lab.pins if pin in wanted]
    pins = tuple((pin.name, pin.run.branch() if pin.racing else pin.run) for pin in kept)
    return lab.live and lab.live.branch(), pins
