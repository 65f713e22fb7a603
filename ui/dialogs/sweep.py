"""The sweep: cross-validate one or two settings, and load the ones that score well."""

import time
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QWidget,
)

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.sweep import Place, Sweep
from sketchfit.engine.experiments.sweep_axes import POINTS, Axis, axis_for, variables
from sketchfit.engine.experiments.sweep_figure import cell_text
from sketchfit.engine.training.model import Model
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.dialogs.sweep_chart import SweepChart
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import Task
from sketchfit.ui.widgets import STRETCH, Readout, column, named, plain_label, plain_tip, row

_REPORT_SECONDS = 0.05
_INVITATION = (
    "Each value is scored on training points that its fit never saw. Held-out points play no part."
)


class SweepDialog(QDialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        named(self, "sweep_dialog", "Sweep")
        self.setWindowTitle("Sweep – Sketchfit")
        self.session, self.document = session, session.document
        self.sweep: Sweep | None = None
        self.task: Task | None = None
        self._swept: Dataset | None = None
        self._listed: object = None
        self._drawn, self._error = 0, ""

        self.choosers = [named(QComboBox(), f"sweep_setting_{i}", f"Setting {i}") for i in (1, 2)]
        self.values = [named(QLineEdit(), f"sweep_values_{i}", f"Values {i}") for i in (1, 2)]
        self.folds = named(QSpinBox(minimum=2, maximum=100, value=5), "sweep_folds", "Folds")
        self.folds.setToolTip(plain_tip("The training points are dealt into this many parts."))
        self.start_button = named(QPushButton("Start", default=True), "sweep_start", "Start")
        self.best_button = named(QPushButton("Use the best"), "sweep_best", "Use the best")
        self.best_button.setAutoDefault(False)
        self.bar = named(
            QProgressBar(maximum=1000, textVisible=False), "sweep_progress", "Progress"
        )
        self.chart = named(SweepChart(), "sweep_chart", "Scores")
        self.reading = named(Readout(), "sweep_reading", "The cell's scores")
        self.status = named(plain_label(wrap=True), "sweep_status", "Status")
        self._lay_out()
        # At the window's right edge, so that the canvas shows what a click loads.
        self.resize(600, 470)
        self.move(window.geometry().topRight() + QPoint(-self.width() - 12, 64))

        for chooser in self.choosers:
            chooser.setMaxVisibleItems(30)
            chooser.currentIndexChanged.connect(self._suggest)
        self.folds.valueChanged.connect(self._suggest_points)
        self.start_button.clicked.connect(self.toggle)
        self.best_button.clicked.connect(self._load_best)
        self.chart.chosen.connect(self.load)
        self.chart.pointer_moved.connect(self._refresh)
        self.document.opened.connect(self._forget_choices)
        self.document.changed.connect(self._follow)

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setSpacing(6)
        last = (row(plain_label("Folds"), self.folds), row(self.start_button))
        for i, words in enumerate(("Vary", "and")):
            self.values[i].setToolTip(plain_tip("Such as 0.1, 1, 10, or 1..9. Layers: 4, 8x8."))
            parts = plain_label(words), self.choosers[i], plain_label("over"), self.values[i]
            for j, widget in enumerate(parts):
                grid.addWidget(widget, i, j)
            grid.addLayout(last[i], i, len(parts))
        grid.setColumnStretch(3, 1)
        self.bar.setFixedHeight(6)
        self._key = QWidget()
        training, validation = (
            plain_label("● training", "train"),
            plain_label("● validation", "test"),
        )
        self._key.setLayout(row(training, validation, spacing=12))
        self.status.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.status.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        bottom = row(self.status, STRETCH, self.best_button)
        bottom.setStretch(0, 1)
        layout = column(grid, self.bar, self.chart, row(self.reading, self._key), bottom, margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        order: list[QWidget] = [self.choosers[0], self.values[0], self.choosers[1], self.values[1]]
        order += [self.folds, self.start_button, self.chart]
        for one, following in pairwise(order):
            self.setTabOrder(one, following)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # minimising the window does not end it
            self.cancel()

    @Slot()
    def toggle(self) -> None:
        if self.task:
            self.cancel()
        else:
            self.start()

    def start(self) -> None:
        self.cancel()
        model, data, frame = self.document.model, self.document.data, self.session.frame
        try:
            axes = [
                self._axis(chooser.currentData(), values.text())
                for chooser, values in zip(self.choosers, self.values, strict=True)
                if chooser.currentData()
            ]
            sweep = Sweep(model, data, axes, self.folds.value(), quick=True)
            if frame.message.startswith("Compiling"):
                raise InputError("The model is still being compiled. Start again in a moment.")
        except InputError as error:
            self._fail(str(error))
            return

        self.sweep, self._swept, self._error = sweep, data, ""
        self.task = Task(self, partial(_run, sweep), lambda _: self.cancel(), self._fail)
        self.task.progressed.connect(self._progressed, Qt.ConnectionType.QueuedConnection)
        self.bar.setValue(0)
        self._redraw()

    def cancel(self) -> None:
        """End the work, whether done or not. What has been scored stays on show."""
        if self.task:
            self.task.cancel()
            self.task = None
            self._redraw()

    @Slot(object)
    def load(self, place: Place) -> None:
        if self.sweep and self.sweep.varies_settings and place in self.sweep.cells:
            self.document.set_model(self.sweep.models[place], "Use swept settings")
            if self.sweep.start_matters:
                self.session.reset()
            self.session.play()

    @Slot()
    def _load_best(self) -> None:
        if self.sweep and self.sweep.best:
            self.load(self.sweep.best.place)

    def _axis(self, name: str, text: str = "") -> Axis:
        return axis_for(self.document.model, self.document.data, self.folds.value(), name, text)

    def _fail(self, message: str) -> None:
        self.cancel()
        self._error = message
        self._refresh()

    @Slot()
    def _forget_choices(self) -> None:
        self._listed = None
        self._clear()

    def _clear(self) -> None:
        self.cancel()
        self.sweep, self._swept, self._error = None, None, ""
        self._redraw()

    @Slot()
    def _follow(self) -> None:
        if not self.isVisible():
            return
        model, data = self.document.model, self.document.data
        if self.sweep and (type(self.sweep.model), self.sweep.data.task) != (
            type(model),
            data.task,
        ):
            self._clear()
        offered = _offered(model)
        if self._listed != (model.name, offered):
            self._list(
                offered, keep=isinstance(self._listed, tuple) and self._listed[0] == model.name
            )
            self._listed = model.name, offered
        self._suggest_points()
        self._redraw()

    def _list(self, offered: dict[str, str], keep: bool) -> None:
        for chooser, values, blank in zip(self.choosers, self.values, (False, True), strict=True):
            name, text = chooser.currentData(), values.text()
            chooser.clear()
            for key, label in (({"": "Nothing else"} if blank else {}) | offered).items():
                chooser.addItem(label, key)
            if keep and name in offered:
                chooser.setCurrentIndex(chooser.findData(name))
                values.setText(text)

    @Slot()
    def _suggest(self) -> None:
        chooser = self.sender()
        assert isinstance(chooser, QComboBox)
        self._fill(self.values[self.choosers.index(chooser)], chooser.currentData())

    @Slot()
    def _suggest_points(self) -> None:
        """How many points a fit can have depends on the data and the folds."""
        for chooser, values in zip(self.choosers, self.values, strict=True):
            if chooser.currentData() == POINTS.name and not values.isModified():
                self._fill(values, POINTS.name)

    def _fill(self, values: QLineEdit, name: str | None) -> None:
        values.setEnabled(bool(name))
        values.setText(", ".join(self._axis(name).texts) if name else "")
        values.setCursorPosition(0)

    @Slot(float)
    def _progressed(self, share: float) -> None:
        if self.task:
            self.bar.setValue(round(1000 * share))
        if self.sweep and len(self.sweep.cells) != self._drawn:
            self._redraw()

    def _redraw(self) -> None:
        self._drawn = len(self.sweep.cells) if self.sweep else 0
        self.chart.show_sweep(self.sweep)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        sweep, pointer = self.sweep, self.chart.pointer
        best = sweep.best if sweep and sweep.varies_settings else None
        self.start_button.setText("Cancel" if self.task else "Start")
        if not self.task:
            self.bar.setValue(1000 * self._drawn // len(sweep.places) if sweep else 0)
        self.best_button.setEnabled(best is not None)
        self._key.setVisible(sweep is not None and len(sweep.axes) == 1)
        if sweep and pointer:
            self.reading.setText(cell_text(sweep, pointer))
        else:
            self.reading.setText(f"Best: {cell_text(sweep, best.place)}" if sweep and best else "")
        self.status.setText(self._error or (self._news(sweep) if sweep else _INVITATION))
        role = "error" if self._error or self._is_stale else "muted"
        if role != self.status.property("role"):
            self.status.setProperty("role", role)
            self.status.style().polish(self.status)

    @property
    def _is_stale(self) -> bool:
        model, sweep = self.document.model, self.sweep
        if sweep is None:
            return False
        varied = {axis.name for axis in sweep.axes}
        swept = sweep.model, sweep.models[sweep.places[0]]
        same = any(
            type(each) is type(model) and varied.issuperset(model.differences(each))
            for each in swept
        )
        return not same or self.document.data is not self._swept

    def _news(self, sweep: Sweep) -> str:
        if self._is_stale:
            return "The points or the settings have changed since this sweep. Start it again."
        done, total = len(sweep.cells), len(sweep.places)
        if self.task or done < total:
            return f"{'Scored' if self.task else 'Cancelled after'} {done:,} of {total:,}."
        return (
            f"{sweep.metric} by {sweep.folds}-fold cross-validation on {len(sweep.data):,} points"
            + (", each fit taken straight to its optimum." if sweep.quick else ".")
            + " Click a score to load its settings." * sweep.varies_settings
        )


def _run(sweep: Sweep, progress: Progress) -> None:
    """Small fits report thousands of times a second, which would flood the window."""
    due = 0.0

    def now_and_then(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _REPORT_SECONDS
            progress(share)

    sweep.run(now_and_then)


def _offered(model: Model) -> dict[str, str]:
    """The label of each setting that has an effect now. The degree may bring in a polynomial."""
    return {
        name: f"{declared.setting.label} {declared.setting.symbol}".strip()
        for name, declared in variables(model).items()
        if declared is POINTS
        or (declared.setting.group != "hidden" and (model.applies(name) or name == "degree"))
    } | {POINTS.name: "Points (learning curve)"}
