"""The base of every plot: the theme's axes, fonts and grid, and labels that stay plain text."""

import html
import math

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QFrame

from sketchfit.engine.marks import Span
from sketchfit.engine.views.drawing import number
from sketchfit.ui.plots.legend import Named
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import scientific

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it takes that binding

_LONGEST_LABEL = 60
_LONGEST_TICK = 5  # letters: pyqtgraph leaves out a number that is wider than its axis


class Chart(pg.PlotWidget):  # type: ignore[misc]
    """Its `picture` property names it in the list of pictures that can be saved."""

    def __init__(self, title: str, view_box: pg.ViewBox | None = None) -> None:
        super().__init__(viewBox=view_box, enableMenu=False)
        self.view_box: pg.ViewBox = self.getPlotItem().getViewBox()
        self.axes: list[pg.AxisItem] = [self.getAxis("bottom"), self.getAxis("left")]
        self._labels = "", ""
        self.being_saved = False  # hints and the pointer stay out of a picture
        self.setProperty("picture", title)
        self.setAccessibleName(title)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.hideButtons()
        self.getPlotItem().layout.setContentsMargins(2, 8, 10, 2)
        if view_box is None:
            self.view_box.setMouseEnabled(False, False)
        for axis in self.axes:
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0, maxTextLevel=0, tickAlpha=255)
            axis.setTickDensity(1.3)
            axis.setGrid(255)
            axis.setZValue(-1000)
        self.axes[1].tickStrings = self._narrow_ticks
        self._restyle()
        theme().changed.connect(self._restyle)

    def set_labels(self, x: str, y: str) -> None:
        if (x, y) != self._labels:
            self._labels = x, y
            self._restyle()

    def key(self) -> tuple[list[Named], str]:
        """What a saved picture needs under it to stand alone: named marks, and a caption."""
        return [], ""

    def _narrow_ticks(self, values: list[float], scale: float, spacing: float) -> list[str]:
        texts: list[str] = pg.AxisItem.tickStrings(self.axes[1], values, scale, spacing)
        if all(len(text) <= _LONGEST_TICK and "e" not in text for text in texts):
            return texts
        short = [scientific(float(text)) if float(text) else "0" for text in texts]
        return min(short, texts, key=lambda each: max(map(len, each)))

    @Slot()
    def _restyle(self) -> None:
        font = theme().font(small=True)
        line = font.pixelSize() + 4
        self.setBackground(theme().colour("surface"))
        for axis, text in zip(self.axes, self._labels, strict=True):
            axis.setPen(QPen(theme().colour("border"), 0))
            axis.setTickPen(QPen(theme().colour("grid"), 0))
            axis.setTextPen(theme().colour("muted"))
            axis.setTickFont(font)
            axis.label.setFont(font)
            short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
            axis.setLabel(html.escape(short), color=theme().colours.muted)
            axis.showLabel(bool(text))
        # Fixed sizes, so that the plot does not shift as its numbers change.
        self.axes[0].setHeight(line + 4 + line * bool(self._labels[0]))
        self.axes[1].setWidth(2.6 * line + line * bool(self._labels[1]))


def log_ticks(span: Span) -> list[tuple[float, str]]:
    """For an axis whose places are powers of ten."""
    low, high = span
    if high - low < 0.8:
        return [(math.log10(v), number(v, 3)) for v in np.linspace(10**low, 10**high, 5)[1:-1]]
    powers = range(math.floor(low), math.ceil(high) + 1, 1 + int((high - low) / 6))
    steps = (1, 2, 5) if high - low < 2.5 else (1,)
    raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    return [
        (
            power + math.log10(step),
            f"{step * 10.0**power:g}"
            if -3 < power < 5
            else f"{step}×" * (step > 1) + f"10{str(power).translate(raised)}",
        )
        for power in powers
        for step in steps
    ]
