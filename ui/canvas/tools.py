"""The tools. Each turns a press, a drag and a release, in pixels, into edits of the sketch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.ui.canvas.points import point_size
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.theme import theme

_MOST_RINGS = 300


@dataclass
class Option:
    title: str
    help: str
    low: int
    high: int
    value: int


class Tool:
    name: ClassVar[str]
    icon: ClassVar[str]
    key: ClassVar[str]
    help: ClassVar[str]
    adds: ClassVar[bool] = False
    cursor: ClassVar[Qt.CursorShape] = Qt.CursorShape.CrossCursor

    def __init__(self, sketch: Sketch, *options: Option) -> None:
        self.sketch, self.options = sketch, options

    @property
    def refusal(self) -> str:
        """Why it cannot be used on this data."""
        if self.adds and self.sketch.plane.is_slice:
            return (
                f"A point needs all {len(self.sketch.data.features):,} features and this slice "
                "shows two, so you cannot draw here. Type points into the Points table."
            )
        return ""

    @property
    def radius(self) -> float:
        """Of the ring that follows the pointer."""
        return 0

    def press(self, at: Floats) -> None:
        self.drag(at, at)

    def drag(self, start: Floats, end: Floats) -> None:
        """The pointer moved, with the button down."""

    def hold(self, at: Floats) -> None:
        """Some time passed, with the button down."""

    def release(self) -> None:
        """The gesture is over."""

    def paint(self, painter: QPainter, at: Floats | None) -> None:
        if at is not None and self.radius:
            coloured = self.sketch.data.classes and not isinstance(self, Eraser)
            colour = int(self.sketch.label) if coloured else "muted"
            painter.setPen(QPen(theme().colour(colour), 1.5))
            painter.setBrush(theme().colour(colour, 0.1))
            painter.drawEllipse(QPointF(*at), self.radius, self.radius)


class Point(Tool):
    name, icon, key, adds = "Point", "circle-edit-outline", "P", True
    help = "Click to add a point. With any tool, right-click removes one."

    def press(self, at: Floats) -> None:
        self.sketch.add(at[None], "Add point")


class _Disc(Tool):
    def __init__(self, sketch: Sketch, *options: Option) -> None:
        super().__init__(sketch, Option("Size", "The radius, in pixels.", 6, 120, 32), *options)

    @property
    def radius(self) -> float:
        return self.options[0].value


class Brush(_Disc):
    name, icon, key, adds = "Brush", "spray", "B", True
    help = "Drag or hold to spray points."

    def __init__(self, sketch: Sketch) -> None:
        super().__init__(sketch, Option("Density", "How thickly points fall.", 1, 30, 4))
        self._random, self._owed = np.random.default_rng(), 0.0

    def press(self, at: Floats) -> None:
        self._owed = 0.0
        self._spray(at, at, 1)

    def drag(self, start: Floats, end: Floats) -> None:
        # By distance, so that a stroke is as dense with any mouse.
        self._spray(start, end, float(np.linalg.norm(end - start)) / 30)

    def hold(self, at: Floats) -> None:
        self._spray(at, at, 0.2)

    def _spray(self, start: Floats, end: Floats, amount: float) -> None:
        whole, self._owed = divmod(self._owed + amount * self.options[1].value, 1)
        along, turn, reach = self._random.random((3, int(whole), 1))
        # A normal scatter, cut off at the ring, which is two deviations out.
        distance = self.radius / 2 * np.sqrt(-2 * np.log1p(-reach * (1 - np.exp(-2))))
        scatter = distance * np.hstack([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)])
        self.sketch.add(start + along * (end - start) + scatter, "Brush")


class Line(Tool):
    name, icon, key, adds = "Line", "draw", "L", True
    help = "Drag to draw a curve of points, with noise."

    def __init__(self, sketch: Sketch) -> None:
        super().__init__(
            sketch,
            Option("Noise", "The standard deviation of the scatter, in pixels.", 0, 50, 8),
            Option("Density", "Points to each 100 pixels of line.", 2, 40, 10),
        )
        self._random, self._to_next = np.random.default_rng(), 0.0

    @property
    def radius(self) -> float:
        return 2 * self.options[0].value

    def press(self, at: Floats) -> None:
        self._to_next = 100 / self.options[1].value
        self._scatter(at[None])

    def drag(self, start: Floats, end: Floats) -> None:
        length, gap = float(np.linalg.norm(end - start)), 100 / self.options[1].value
        marks = np.arange(self._to_next, length, gap)
        self._to_next += len(marks) * gap - length
        if len(marks):
            self._scatter(start + marks[:, None] / length * (end - start))

    def _scatter(self, pixels: Floats) -> None:
        noise = self._random.normal(0, self.options[0].value, pixels.shape)
        if self.sketch.plane.shows_value(self.sketch.data):
            noise[:, 0] = 0  # regression takes x as exact
        self.sketch.add(pixels + noise, "Line")


class Move(Tool):
    name, icon, key = "Move", "cursor-move", "M"
    help = "Drag a point. Or drag a box round several, then drag the box or press Delete."
    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, sketch: Sketch) -> None:
        super().__init__(sketch)
        self._from: Floats = np.zeros(2)
        self._band: Floats | None = None  # the far corner of the box being drawn
        self._carried: tuple[Dataset, Ints] | None = None

    def press(self, at: Floats) -> None:
        self._from, rows = at, self.sketch.selected_rows()
        if not self._box(rows).contains(QPointF(*at)):
            rows, self.sketch.selected = self.sketch.nearest(at), np.arange(0)
        self._carried, self._band = ((self.sketch.data, rows), None) if len(rows) else (None, at)

    def drag(self, start: Floats, end: Floats) -> None:
        if self._carried:
            self.sketch.move(*self._carried, np.clip(end, 0, self.sketch.lens.size) - self._from)
        else:
            self._band = np.clip(end, 0, self.sketch.lens.size)

    def release(self) -> None:
        if self._band is not None:
            self.sketch.selected = self.sketch.data.ids[self.sketch.within(self._from, self._band)]
        self._carried = self._band = None

    def paint(self, painter: QPainter, at: Floats | None) -> None:
        rows = self.sketch.selected_rows()
        box = self._box(rows)
        if self._band is not None:
            box = QRectF(QPointF(*self._from), QPointF(*self._band)).normalized()
        painter.setPen(QPen(theme().colour("accent"), 1, Qt.PenStyle.DashLine))
        painter.setBrush(theme().colour("accent", 0.07))
        if not box.isEmpty():
            painter.drawRect(box)
        painter.setPen(QPen(theme().colour("accent"), 1.5))
        if len(rows) <= _MOST_RINGS:
            radius = point_size(len(self.sketch.data)) / 2 + 3
            for x, y in zip(*self.sketch.pixels(rows), strict=True):
                painter.drawEllipse(QPointF(x, y), radius, radius)

    def _box(self, rows: Ints) -> QRectF:
        if not len(rows):
            return QRectF()
        x, y = np.clip(self.sketch.pixels(rows), -1e4, 1e4)
        return QRectF(x.min(), y.min(), np.ptp(x), np.ptp(y)).adjusted(-12, -12, 12, 12)


class Eraser(_Disc):
    name, icon, key = "Erase", "eraser", "E"
    help = "Drag over points to remove them."

    def drag(self, start: Floats, end: Floats) -> None:
        self.sketch.remove(self.sketch.swept(start, end, self.radius), "Erase")


class Relabel(_Disc):
    name, icon, key = "Relabel", "format-color-fill", "R"
    help = "Drag over points to give them the chosen class or value."

    @property
    def refusal(self) -> str:
        on_axis = self.sketch.plane.shows_value(self.sketch.data)
        return "Here a point's value is its height. Use Move to change it." if on_axis else ""

    def drag(self, start: Floats, end: Floats) -> None:
        self.sketch.relabel(self.sketch.swept(start, end, self.radius))


class Pan(Tool):
    name, icon, key = "Pan", "hand-back-right-outline", "H"
    help = "Drag to move the view. With any tool, the middle button pans and the wheel zooms."
    cursor = Qt.CursorShape.OpenHandCursor

    def __init__(self, sketch: Sketch, pan: Callable[[Floats], None]) -> None:
        super().__init__(sketch)
        self._pan = pan

    def drag(self, start: Floats, end: Floats) -> None:
        self._pan(end - start)


class Remove(Tool):
    """The right button, whichever tool is chosen."""

    def press(self, at: Floats) -> None:
        self.sketch.remove(self.sketch.nearest(at), "Remove point")
