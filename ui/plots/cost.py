"""The cost at each step, for training and test rows and for pinned runs, with the scores above."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal, Slot
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from sketchfit.engine.experiments.pins import headline_text
from sketchfit.engine.frames import Frame
from sketchfit.engine.marks import Colour, Curves, Labels, Series
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.catalogue import LOG_COST
from sketchfit.engine.views.drawing import strokes
from sketchfit.ui.actions import action
from sketchfit.ui.plots.chart import Chart, log_ticks
from sketchfit.ui.plots.legend import Named
from sketchfit.ui.plots.renderers import MarkLayer
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import Readout, column, named, plain_label, row, tool_button

_STEP, _TRAIN, _TEST = range(3)


class CostChart(Chart):
    pointed = Signal(object)  # the step under the mouse, or None
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Cost")
        self.log, self._cost_name = False, ""
        self.marks = MarkLayer(self.view_box)
        self._x_end, self._y_range = 0.0, (math.nan, math.nan)
        self.view_box.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(110)

    def set_log(self, log: bool) -> None:
        self.log, self._y_range = log, (math.nan, math.nan)

    def key(self) -> tuple[list[Named], str]:
        drawn = (m for m in self.marks.marks if isinstance(m, Curves) and np.isfinite(m.y).any())
        return list(drawn), self._cost_name

    def show_frame(self, frame: Frame, pointer: int | None) -> None:
        # Another model's cost, such as an SVM's beside a log loss, would mean nothing here.
        self._cost_name = name = frame.snapshot.learner.cost_name if frame.snapshot else ""
        pins = [pin for pin in frame.pins if pin.snapshot.learner.cost_name == name]
        runs = [pin.history for pin in pins] + [frame.history]
        *pinned, history = map(self._heights, runs)
        curves = [
            Curves(rows[:, _STEP], rows[:, _TRAIN], Series(pin.colour), 1.5, True, pin.name)
            for pin, rows in zip(pins, pinned, strict=True)
        ]
        curves += [Curves(history[:, _STEP], history[:, _TEST], "test", label="test")]
        curves += [Curves(history[:, _STEP], history[:, _TRAIN], "train", label="train")]
        floor = frame.figures.get("floor")
        least = np.array([floor.level] if floor and floor.level is not None else [])
        if self.log:
            # A perfect fit's floor is only rounding error, and would squash the curves.
            least = _logarithm(least)
            least = least[least > np.fmin.reduce(history[:, _TRAIN], initial=np.inf) - 3]
        last = max([frame.newest_step, *(pin.snapshot.step for pin in pins)])
        self._fit(last, np.concatenate([least, *(curve.y for curve in curves)]), frame.running)
        ruled = Curves(*strokes(0, self._x_end, least, least), "truth", 1, dashed=True)
        self.set_labels("step", "above its lowest" * (self.log and _is_negative(frame.history)))

        low, high = self._y_range
        edits = _uprights(_apart(frame.changes, self._x_end / 40), low, high, "muted", dashed=True)
        shown = frame.snapshot.step if frame.snapshot and frame.in_past else None
        now = _uprights([step for step in (shown, pointer) if step is not None], low, high, "ink")
        key = Labels(ruled.x[1::3], least, ["least possible"] * len(least), "truth", (1, 1.15))
        self.marks.show((edits, ruled, *curves, now, key))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._step_at(event.position()))
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._step_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def _step_at(self, position: QPointF) -> int:
        point = self.view_box.mapSceneToView(self.mapToScene(position.toPoint()))
        return max(0, round(float(point.x())))

    def _heights(self, history: Floats) -> Floats:
        """A cost below 0, as an SVM's is, has no logarithm. What is left of its fall has one."""
        if not self.log:
            return history
        costs = history[:, _TRAIN:]
        if _is_negative(history):
            costs = costs - np.nanmin(history[:, _TRAIN])
        return np.column_stack([history[:, _STEP], _logarithm(costs)])

    def _fit(self, last_step: int, values: Floats, running: bool) -> None:
        """The axes move in jumps, and seldom, so that the eye can follow the curve."""
        room = 1.3 if running else 1.02
        if not last_step <= self._x_end <= max(10, last_step * 1.35) or not self._x_end:
            self._x_end = max(10, last_step * room)
            self.view_box.setXRange(0, self._x_end, padding=0)
        values = values[np.abs(values) < 1e200]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        if self.log:
            low, high = math.floor(max(low, high - 18) * 2) / 2, math.ceil(high * 2 + 0.01) / 2
        else:
            low, high = min(low, 0.0), max(high, 0.0)
        span = high - low or 1.0
        shown_low, shown_high = self._y_range
        if not (shown_low <= low and high <= shown_high and shown_high - shown_low < 1.6 * span):
            below = 0.25 if low < 0 and not self.log else 0.02
            self._y_range = low - below * span, low + 1.08 * span
            self.view_box.setYRange(*self._y_range, padding=0)
            self.axes[1].setTicks([log_ticks(self._y_range)] if self.log else None)


def _is_negative(history: Floats) -> bool:
    return bool((history[:, _TRAIN] < 0).any())


def _logarithm(costs: Floats) -> Floats:
    return np.log10(np.where(costs > 0, costs, np.nan))


def _apart(changes: tuple[tuple[int, str], ...], gap: float) -> list[int]:
    """A stroke or a slider's drag changes many steps in a row. Only the first gets a line."""
    steps = [-math.inf, *(step for step, _ in changes)]
    return [int(step) for before, step in pairwise(steps) if step - before > gap]


def _uprights(
    steps: list[int], low: float, high: float, colour: Colour, dashed: bool = False
) -> Curves:
    return Curves(*strokes(steps, steps, low, high), colour, 1, dashed)


class CostPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._pointer: int | None = None
        self.setProperty("role", "card")
        self.log_scale = action(
            *(self, "log_cost", "Lo&g scale for the cost", self._set_log),
            icon="math-log",
            keys="Ctrl+Shift+L",
            checkable=True,
        )
        self.chart = named(CostChart(), "cost_plot", "Cost at each step")
        self.chart.pointed.connect(self._point)
        self.chart.clicked.connect(session.seek)
        self.title = named(Readout(), "cost_name", "What the cost is")
        self.score_name = Readout()
        self.score_name.setProperty("role", "muted")
        self.title.setProperty("role", "muted")
        self.figures = [
            [named(Readout(), f"{side}_{what}", f"{side} {what}") for what in ("cost", "score")]
            for side in ("train", "test")
        ]
        self.test_key = plain_label("━ test", role="test")
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(0)
        keys = (None, plain_label("━ train", role="train"), self.test_key)
        for i, widgets in enumerate(([self.title, self.score_name], *self.figures)):
            for j, widget in enumerate((keys[i], *widgets)):
                if widget:
                    grid.addWidget(widget, i, j)
        grid.setColumnStretch(1, 3)
        grid.setColumnStretch(2, 2)
        for readout in (*self.figures[0], *self.figures[1]):
            readout.setProperty("role", "strong")
        top = row(grid, column(tool_button(self.log_scale), None))
        top.setContentsMargins(8, 2, 0, 0)
        layout = column(top, self.chart, spacing=0, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.framed.connect(self._refresh)
        session.document.opened.connect(self._make_linear)
        session.views_asked.connect(self._open_with)
        theme().changed.connect(self._refresh)
        self._refresh()

    def _set_log(self, log: bool) -> None:
        self.chart.set_log(log)
        self.session.show_view(LOG_COST, log)  # so that a project remembers it
        self._refresh()

    @Slot(tuple)
    def _open_with(self, keys: tuple[str, ...]) -> None:
        if LOG_COST in keys:
            self.log_scale.setChecked(True)

    @Slot()
    def _make_linear(self) -> None:
        self.log_scale.setChecked(False)

    @Slot(object)
    def _point(self, step: int | None) -> None:
        self._pointer = step
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        frame, pointer = self.session.frame, self._pointer
        scored, texts = frame.scored, [["–", "–"], ["–", "–"]]
        title, score_name = scored.learner.cost_name if scored else "Cost", ""
        if scored and pointer is not None:
            step, *costs = frame.history[np.abs(frame.history[:, _STEP] - pointer).argmin()]
            pointer, title = int(step), f"At step {step:,.0f}"
            texts = [[_figure(cost), ""] for cost in costs]
        elif scored:
            score_name = "RMSE" if scored.problem.classes is None else "Accuracy"
            texts = [[_figure(scored.costs[side]), headline_text(scored, side)] for side in (0, 1)]
        self.title.setText(title)
        self.score_name.setText(score_name)
        for readouts, words in zip(self.figures, texts, strict=True):
            for readout, text in zip(readouts, words, strict=True):
                readout.setText(text)
        has_test = bool(self.session.document.data.held_out.any())
        for widget in (self.test_key, *self.figures[1]):
            if widget.isHidden() == has_test:
                widget.setVisible(has_test)
        self.chart.show_frame(frame, pointer if scored else None)


def _figure(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.5g}"
