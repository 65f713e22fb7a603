"""The preview of a table, with the choice of what to learn from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QProgressBar,
    QStackedWidget,
    QTableView,
    QToolButton,
    QWidget,
)

from sketchfit.engine import typedefs
from sketchfit.engine.data.cells import counted, quoted
from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.errors import InputError
from sketchfit.ui.canvas.readings import shortened
from sketchfit.ui.dialogs.reading_options import OverrideBar, reworded
from sketchfit.ui.dialogs.table_preview import ColumnList, FeatureList, Preview
from sketchfit.ui.panels.editors import Choice
from sketchfit.ui.tasks import RUNNING, Task
from sketchfit.ui.widgets import STRETCH, column, heading, named, plain_label, row

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table

_TASKS = {"classification": "Classification: a class", "regression": "Regression: a number"}
_MISSING = {
    "auto": "Drop rows if few, else fill",
    "drop": "Drop those rows",
    "fill": "Fill them in",
}
_FITTED_COLUMNS = 40  # the rest keep a standard width, since measuring them all would stall


@dataclass(frozen=True)
class Choices:
    target: str
    features: tuple[str, ...]
    task: typedefs.Task
    missing: str = "auto"

    @classmethod
    def usual(cls, table: "Table") -> Self:
        return cls(table.default_target, tuple(table.default_features()), table.default_task())

    def dataset(self, table: "Table", test_share: float) -> Dataset:
        if not self.features:
            raise InputError("There is no feature to learn from. Tick one, or set --delimiter.")
        # Left to choose them itself, the table says why it left the others out.
        usual = list(self.features) == table.default_features(self.target)
        data = table.dataset(self.target, None if usual else self.features, self.missing, self.task)
        return data.hold_out(test_share) if test_share and table.held_out is None else data


@dataclass(frozen=True)
class Reading:
    name: str
    read: "Callable[..., Table] | None" = None  # None when it cannot be read again
    overrides: dict[str, Any] = field(default_factory=dict)

    def run(self, progress: typedefs.Progress) -> "tuple[Table, Choices]":
        assert self.read
        table = self.read(progress, **self.overrides)
        return table, Choices.usual(table)


class TableDialog(QDialog):
    chosen = Signal(object, object)  # the table, and the dataset made from it

    def __init__(self, parent: QWidget, reading: Reading, test_share: float) -> None:
        super().__init__(parent)
        self.setObjectName("open_table")
        self.setWindowTitle(f"Open {shortened(reading.name, 80)}")
        self.reading, self._test_share = reading, test_share
        self.table: Table | None = None
        self.dataset: Dataset | None = None  # of the choices on show, once it is ready
        self.altered = False
        self._reader: Task | None = None
        self._building = self._accept_when_ready = False

        self.target = named(Choice(), "target", "Target")
        self.task, self.missing = (
            _choice("task", "Task", _TASKS),
            _choice("missing", "Missing values", _MISSING),
        )
        self.columns = ColumnList(self)
        features = named(FeatureList(self.columns), "features", "Features")
        self._choosing = QWidget()
        self._choosing.setFixedWidth(230)
        ticks = self._ticker("Usual", self._usual_features), self._ticker("None", set)
        self._choosing.setLayout(
            column(
                *(heading("Predict", first=True), self.target, self.task),
                *(row(heading("From"), STRETCH, *ticks, spacing=0), features),
                *(heading("Missing values"), self.missing),
                spacing=4,
            )
        )

        self.preview = named(QTableView(), "preview", "The first rows")
        self.preview.setModel(Preview(self.columns))
        self.preview.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.preview.setTabKeyNavigation(False)
        self.preview.setWordWrap(False)
        self.preview.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.preview.horizontalHeader().setResizeContentsPrecision(12)
        self.failure = named(plain_label(role="error", wrap=True), "failure", "Why it was not read")
        self.failure.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.failure.setMargin(40)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.preview)
        self._pages.addWidget(self.failure)
        self.shape = named(plain_label(role="muted"), "shape", "The table's size")
        self.notes = named(QPlainTextEdit(), "notes", "What was dropped, filled or left out")
        self.notes.setReadOnly(True)
        self.notes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.notes.setFixedHeight(5 * self.fontMetrics().height() + 12)
        self.options = OverrideBar(reading.overrides)
        self.summary = named(plain_label(wrap=True), "summary", "What will be opened")
        self._progress = QProgressBar(maximum=1000, textVisible=False)
        self._progress.setMaximumWidth(160)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        self.open_button = buttons.button(kinds.Open)
        foot = row(self.summary, self._progress, buttons)
        foot.setStretch(0, 1)
        right = column(self.shape, self._pages, self.notes, spacing=4)
        self.setLayout(
            column(
                row(self._choosing, right, spacing=12), self.options, foot, spacing=12, margin=14
            )
        )
        self.open_button.setDefault(True)
        for button in buttons.buttons():
            button.setIcon(QIcon())
        self.options.setVisible(reading.read is not None)
        self._progress.hide()
        self.resize(980, 620)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.target.activated.connect(self._choose_target)
        for signal in self.task.activated, self.missing.activated, self.columns.ticked:
            signal.connect(self._alter)
        self.options.edited.connect(self._read_again)

    def show_table(self, table: "Table", choices: Choices) -> None:
        self._show(table, "")
        if choices.target not in table or not set(choices.features) <= set(table.names):
            choices = Choices.usual(table)
        self.target.addItems([name[:80] for name in table.names])
        self.target.setCurrentIndex(table.names.index(choices.target))
        self.task.setCurrentIndex(self.task.findData(choices.task))
        self.missing.setCurrentIndex(self.missing.findData(choices.missing))
        self.columns.choose(choices.target, set(choices.features))
        self.shape.setText(
            f"{counted(len(table), 'row')} × {counted(len(table.columns), 'column')}"
        )
        for j in range(min(len(table.columns), _FITTED_COLUMNS)):
            self.preview.resizeColumnToContents(j)
            self.preview.setColumnWidth(j, min(self.preview.columnWidth(j) + 6, 200))
        if not self.altered:
            self.target.setFocus()
        self._build()

    def show_failure(self, message: str) -> None:
        self._show(None, reworded(message))
        self._accept_when_ready = False
        self.open_button.setEnabled(False)

    def accept(self) -> None:
        # Enter in an override's field means that override, whose effect the user has yet to see.
        reading = self._reader in RUNNING
        self._accept_when_ready = self._building and not reading
        if self.dataset is not None:
            super().accept()
            self.chosen.emit(self.table, self.dataset)

    def done(self, result: int) -> None:
        self._stop_reading()
        self._accept_when_ready = False
        super().done(result)
        self.deleteLater()

    def _show(self, table: "Table | None", failure: str) -> None:
        self.table, self.dataset = table, None
        self.columns.show_columns(table.columns if table else ())
        for widget in self.target, self.shape, self.notes, self.summary:
            widget.clear()
        self.options.show_found(table)
        self.failure.setText(failure)
        self._pages.setCurrentWidget(self.failure if failure else self.preview)
        self._choosing.setEnabled(table is not None)
        self._progress.hide()

    def _ticker(self, text: str, features: Callable[[], set[str]]) -> QToolButton:
        def tick() -> None:
            self.columns.choose(self.columns.target, features())
            self._alter()

        button = named(QToolButton(), f"features_{text.lower()}", f"Features: {text}")
        button.setText(text)
        button.clicked.connect(tick)
        return button

    def _usual_features(self) -> set[str]:
        return set(self.table.default_features(self.columns.target)) if self.table else set()

    @Slot(int)
    def _choose_target(self, place: int) -> None:
        if (table := self.table) and (target := table.names[place]) != self.columns.target:
            features = self.columns.features
            if features == self._usual_features():
                features = set(table.default_features(target))
            self.columns.choose(target, features)
            self.task.setCurrentIndex(self.task.findData(table.default_task(target)))
            self._alter()

    def _choices(self) -> Choices:
        names = (column.name for column in self.columns.columns)
        features = tuple(name for name in names if name in self.columns.features)
        return Choices(
            self.columns.target, features, self.task.currentData(), self.missing.currentData()
        )

    @Slot()
    def _alter(self) -> None:
        self.altered = True
        self.preview.viewport().update()
        self._build()

    def _build(self) -> None:
        """Make the dataset, to show its notes. One at a time, since each may be very large."""
        self.dataset = None
        self.open_button.setEnabled(True)
        if (table := self.table) is not None and not self._building:
            self._building, choices, share = True, self._choices(), self._test_share
            built = partial(self._built, table, choices)
            Task(self, lambda progress: choices.dataset(table, share), built, built)

    def _built(self, table: "Table", choices: Choices, result: Dataset | str) -> None:
        self._building = False
        if table is not self.table or choices != self._choices():
            self._build()
            return
        refused = isinstance(result, str)
        notes = table.notes if isinstance(result, str) else result.notes
        self.notes.setPlainText(reworded("\n".join(notes)) or "Nothing was dropped or left out.")
        self.summary.setText(reworded(result) if isinstance(result, str) else _summary(result))
        self.summary.setProperty("role", "error" if refused else "")
        self.summary.style().polish(self.summary)
        self.open_button.setEnabled(not refused)
        self.dataset = None if isinstance(result, str) else result
        if self._accept_when_ready:
            self.accept()

    @Slot()
    def _read_again(self) -> None:
        before = self._choices() if self.table and self.table.stated_target is None else None

        def done(result: "tuple[Table, Choices]") -> None:
            table, usual = result
            self.show_table(table, before if before and table.names == names else usual)

        names = self.table.names if self.table and self.altered else []
        self._stop_reading()
        self.altered, self._accept_when_ready = True, False
        self.reading = replace(self.reading, overrides=dict(self.options.overrides))
        self._show(None, "")
        self.summary.setText("Reading…")
        self._progress.setValue(0)
        self._progress.show()
        self._reader = Task(self, self.reading.run, done, self.show_failure)
        self._reader.progressed.connect(self._show_progress)

    @Slot(float)
    def _show_progress(self, share: float) -> None:
        self._progress.setValue(round(1000 * share))

    def _stop_reading(self) -> None:
        if self._reader and self._reader in RUNNING:
            self._reader.cancel()


def _choice(name: str, spoken: str, choices: dict[str, str]) -> Choice:
    box = named(Choice(), name, spoken)
    for value, text in choices.items():
        box.addItem(text, value)
    return box


def _summary(data: Dataset) -> str:
    count = len(data.classes or ())
    answer = f"{count:,} class{'es' * (count > 1)}" if count else "a number"
    features, rows = counted(len(data.features), "feature"), counted(len(data), "row")
    return f"Predict {quoted(data.target)} ({answer}) from {features}, on {rows}."
