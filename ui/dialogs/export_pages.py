"""Pages of the export dialog: each previews one kind of file, and can copy and save it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from sketchfit.engine.data.cells import counted
from sketchfit.engine.data.selection import new_rows_notes
from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.export.checking import difference, outline
from sketchfit.engine.export.formats import FORMATS, Format, check_sound
from sketchfit.engine.export.predictions import predictions_csv
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.dialogs.questions import ask_where_to_save
from sketchfit.ui.files import Files
from sketchfit.ui.tasks import Task
from sketchfit.ui.widgets import STRETCH, column, named, row

_MOST_PREVIEWED = 60_000  # characters


@dataclass(frozen=True)
class Made:
    content: str | bytes
    preview: str
    verdict: str


class Page(QWidget):
    changed = Signal()  # `verdict`, `failed`, `can_save` or `can_copy`

    def __init__(self, files: Files, title: str, about: str, extension: str) -> None:
        super().__init__()
        self.files, self.title, self.about, self.extension = files, title, about, extension
        self.verdict, self.failed, self.can_save, self.can_copy = "", False, False, False

    def refresh(self) -> None:
        """Show the step that is on screen."""
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def save(self) -> bool:
        """Ask where, and begin. Return whether it has begun."""
        raise NotImplementedError

    def _ask_path(self, what: str, *inputs: Path | None, others: Iterable[str] = ()) -> Path | None:
        """Typing one of the `others` as the extension asks for that kind of file instead."""
        work = self.files.document.work
        name = f"{(self.files.path or Path(work.data.name)).stem} {what}"
        inputs += work.data.sources
        return ask_where_to_save(
            self, f"Export: {self.title}", name, self.extension, inputs, others
        )

    def _report(
        self, verdict: str, failed: bool = False, save: bool = False, copy: bool = False
    ) -> None:
        self.verdict, self.failed, self.can_save, self.can_copy = verdict, failed, save, copy
        self.changed.emit()


class FilePage(Page):
    """A file made from the model, in the background."""

    def __init__(self, files: Files, title: str, about: str, extension: str) -> None:
        super().__init__(files, title, about, extension)
        self.preview = named(QPlainTextEdit(readOnly=True), "export_preview", "Preview")
        self.preview.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.preview.setTabChangesFocus(True)
        self._content: str | bytes = ""
        self._task: Task | None = None

    def maker(self) -> Callable[[Snapshot, Progress], Made]:
        """With the page's choices bound, since it is called on another thread."""
        raise NotImplementedError

    @Slot()
    def refresh(self) -> None:
        if self._task:
            self._task.cancel()
        self.preview.clear()
        frame, make = self.files.session.frame, self.maker()
        if (shown := frame.snapshot) is None:
            self._fail(f"There is no model to export yet. {frame.message}")
            return

        self._report("Working…")
        self._task = Task(
            self, lambda progress: make(_own_copy(shown), progress), self._show, self._fail
        )

    def copy(self) -> None:
        QApplication.clipboard().setText(str(self._content))

    def _show(self, made: Made) -> None:
        self._task, self._content = None, made.content
        more = "\n… The preview ends here; Copy and Save give all of it."
        cut = len(made.preview) > _MOST_PREVIEWED
        self.preview.setPlainText(made.preview[:_MOST_PREVIEWED] + more * cut)
        self._report(made.verdict, save=True, copy=isinstance(made.content, str))

    def _fail(self, message: str) -> None:
        self._task = None
        self._report(message, failed=True)


def _own_copy(shown: Snapshot) -> Snapshot:
    """The worker's learner and its caches belong to the worker's thread."""
    return Snapshot(shown.model.learner(shown.problem.data), shown.state.copy(), shown.at_limit)


class ModelPage(FilePage):
    def __init__(self, files: Files, entry: Format) -> None:
        super().__init__(files, entry.title, entry.about, entry.extension)
        self._format = entry
        self.setLayout(column(self.preview))

    def maker(self) -> Callable[[Snapshot, Progress], Made]:
        return partial(_model_file, self._format)

    def save(self) -> bool:
        shown = self.files.session.frame.snapshot
        if not (shown and (path := self._ask_path("model", others=FORMATS))):
            return False
        self.files.write(path, lambda progress: _own_copy(shown).export(path))
        return True


def _model_file(entry: Format, snapshot: Snapshot, progress: Progress) -> Made:
    content = entry.render(snapshot)
    progress(0.5)
    found = difference(snapshot, entry.extension, content, snapshot.problem.data.x)
    verdict = "It lists the numbers of the model on screen, with every digit."
    if found:
        rows = counted(found.rows, "row")
        if found.of == "class":
            alike = found.rows - round(found.largest * found.rows)
            verdict = f"It gives the same class as the model on screen for {alike:,} of {rows}."
        else:
            verdict = (
                "Largest difference from the model on screen: "
                f"{found.largest:.2g} in any {found.of}, over {rows}."
            )
    return Made(
        content, content if isinstance(content, str) else outline(entry.extension, content), verdict
    )


class PredictionsPage(FilePage):
    def __init__(self, files: Files) -> None:
        about = "A prediction for each row. Another file's columns are matched by name."
        super().__init__(files, "Predictions", about, ".csv")
        self.rows = named(QComboBox(), "predict_rows", "Rows to predict")
        self.rows.addItem("For the open data")
        self.rows.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.rows.setMaximumWidth(300)
        self.probabilities = named(
            QCheckBox("With probabilities"), "probabilities", "Probabilities"
        )
        other = named(
            QPushButton("Another file…", autoDefault=False), "predict_file", "Another file"
        )
        self.setLayout(column(row(self.rows, other, STRETCH, self.probabilities), self.preview))
        other.clicked.connect(self._ask_for_file)
        self.rows.currentIndexChanged.connect(self.refresh)
        self.probabilities.toggled.connect(self.refresh)

    @property
    def source(self) -> Path | None:
        """The file to predict for, if it is not the open data."""
        return Path(name) if (name := self.rows.currentData()) else None

    def use_file(self, path: Path) -> None:
        self.rows.addItem(f"For {path.name}", str(path))
        self.rows.setCurrentIndex(self.rows.count() - 1)

    def maker(self) -> Callable[[Snapshot, Progress], Made]:
        shown = self.files.session.frame.snapshot
        available = bool(shown and shown.predictor.has_probabilities)
        self.probabilities.setVisible(available)
        return partial(_predictions, self.source, available and self.probabilities.isChecked())

    def save(self) -> bool:
        content, source = self._content, self.source
        what = f"predictions for {source.stem}" if source else "predictions"
        if path := self._ask_path(what, source):
            self.files.write(path, lambda progress: write_file(path, content))
        return path is not None

    @Slot()
    def _ask_for_file(self) -> None:
        from sketchfit.engine.readers import FILE_PATTERNS

        kinds = f"Tables ({' '.join(FILE_PATTERNS)});;All files (*)"
        folder = str(next((path.parent for path in self.files.recent()), ""))
        if name := QFileDialog.getOpenFileName(self, "Predict for", folder, kinds)[0]:
            self.use_file(Path(name))


def _predictions(source: Path | None, shares: bool, snapshot: Snapshot, progress: Progress) -> Made:
    from sketchfit.engine.readers import read_table

    check_sound(snapshot)
    predictor, data = snapshot.predictor, snapshot.problem.data
    x, ids, notes = data.x, None, []
    if source:
        table = read_table(source, progress=progress)
        x = table.inputs(predictor.features)
        notes = new_rows_notes(table, x)
    elif not np.array_equal(data.ids, np.arange(1, len(x) + 1)):
        ids = data.ids
        notes = ["Some were dropped or erased, so the first column numbers those that remain."]
    text = predictions_csv(predictor, x, shares, ids)
    return Made(text, text, " ".join([f"{counted(len(x), 'row')}, in order.", *notes]))
