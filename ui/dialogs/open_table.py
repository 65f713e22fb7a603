"""Opening a table: read it in the background, let the user check it, then make it the work."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.models.registry import models_for, watchable
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.dialogs.table_dialog import Choices, Reading, TableDialog
from sketchfit.ui.document import Work
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import RUNNING, Task
from sketchfit.ui.widgets import show_error

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table


class TableOpener(QObject):
    opened = Signal(Path)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.dialog: TableDialog | None = None
        self._task: Task | None = None
        # How each table was read and filled, to start from when its columns are chosen again.
        self._history: WeakKeyDictionary[Table, tuple[Reading, str]] = WeakKeyDictionary()

    def open(self, path: Path) -> None:
        self._read(Reading(path.name, partial(_read_file, path)), path)

    def paste(self, text: str) -> None:
        self._read(Reading("the pasted table", partial(_read_text, text)), None)

    def choose_columns(self) -> None:
        work = self._session.document.work
        if work.table is None:
            self._session.notice.emit("These points are not from a table. Open one first.")
            return
        reading, missing = self._history.get(work.table, (Reading(work.table.name), "auto"))
        data = work.data
        choices = Choices(data.target, tuple(data.feature_names), data.task, missing)
        self._ask(reading, None, data.test_share).show_table(work.table, choices)

    def _read(self, reading: Reading, path: Path | None) -> None:
        def done(result: "tuple[Table, Choices]") -> None:
            self._ask(reading, path).show_table(*result)

        def failed(message: str) -> None:
            if "--" in message:  # it names an option that may settle it
                self._ask(reading, path).show_failure(message)
            else:
                show_error(self._window, message)

        self._abandon()
        self._task = Task(self._window, reading.run, done, failed, f"Reading {reading.name}…")

    def _abandon(self) -> None:
        if self._task and self._task in RUNNING:
            self._task.cancel()
        if self.dialog:
            self.dialog.reject()

    def _ask(self, reading: Reading, path: Path | None, share: float | None = None) -> TableDialog:
        """With a hold-out `share`, the table is the one already open."""
        self._abandon()
        self.dialog = dialog = TableDialog(self._window, reading, share or 0.0)
        dialog.chosen.connect(partial(self._open, dialog, path, share is not None))
        dialog.finished.connect(lambda: setattr(self, "dialog", None))
        dialog.open()
        return dialog

    def _open(
        self, dialog: TableDialog, path: Path | None, again: bool, table: "Table", data: Dataset
    ) -> None:
        session, before = self._session, self._session.document.work
        if again and not dialog.altered:
            return
        kinds = models_for(data.task)
        kind = type(before.model) if type(before.model) in kinds else kinds[0]
        same_problem = again and (data.target, data.task) == (before.data.target, before.data.task)
        model = before.model if same_problem else watchable(kind, data.task)
        work = Work(data, model, table=table)
        self._history[table] = dialog.reading, dialog.missing.currentData()
        name = "Choose columns" if again else f"Open {dialog.reading.name}"
        session.open(replace(work, lesson=before.lesson) if again else work, name)
        if before.authored and len(before.data):
            session.notice.emit("The points you edited were replaced. Undo brings them back.")
        elif again and len(before.data.sources) > 1:
            session.notice.emit("The test file's rows were left out. Undo brings them back.")
        if path:
            self.opened.emit(path)


def _read_file(path: Path, progress: Progress, **options: Any) -> "Table":
    from sketchfit.engine.readers import read_table

    return read_table(path, progress=progress, **options)


def _read_text(text: str, progress: Progress, **options: Any) -> "Table":
    from sketchfit.engine.readers import read_pasted

    return read_pasted(text, progress=progress, **options)
