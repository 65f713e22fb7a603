"""The data as the hand meets it: points found, added and moved by the pixel."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from sketchfit.engine.data.cells import fold, label_text, quoted, tidy
from sketchfit.engine.data.dataset import CLASS_NAMES, Dataset
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.ui.canvas.plane import UNIT_LENS, Plane, Rows
from sketchfit.ui.document import Document
from sketchfit.ui.theme import theme

_REACH = 12  # pixels from a point within which a click means that point


class Sketch(QObject):
    chosen = Signal()  # another class or value is in hand

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        # The canvas replaces these two together, so the plane's columns are always the data's.
        self.data, self.plane = document.data, Plane.of(document.data)
        self.lens = UNIT_LENS
        self.selected: Ints = np.arange(0)  # ids
        self.gesture = object()  # edits under one of these are one undo
        self._slot, self._value = 0, 1.0
        document.opened.connect(self._take_first_class)

    @property
    def label(self) -> float:
        """What a new point is given: the slot of the class in hand, or the value."""
        classes = self.data.classes
        return self._value if classes is None else max(0, min(self._slot, len(classes) - 1))

    def choose(self, label: float) -> None:
        if self.data.classes is None:
            self._value = label
        else:
            self._slot = int(label)
        self.chosen.emit()

    def pixels(self, rows: Rows = slice(None)) -> tuple[Floats, Floats]:
        return self.lens.pixels(*self.plane.places(self.data, rows))

    def within(self, corner: Floats, other: Floats) -> Ints:
        """The rows in the box with these corners."""
        (left, top), (right, bottom) = np.minimum(corner, other), np.maximum(corner, other)
        x, y = self.pixels()
        return np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))

    def swept(self, start: Floats, end: Floats, radius: float) -> Ints:
        """The rows in view that a disc touches on its way, however fast it went."""
        rows = self.within(np.minimum(start, end) - radius, np.maximum(start, end) + radius)
        pixels, path = np.column_stack(self.pixels(rows)), end - start
        along = np.clip((pixels - start) @ path / max(float(path @ path), 1e-9), 0, 1)
        gaps = np.linalg.norm(pixels - start - along[:, None] * path, axis=1)
        return rows.compress((gaps <= radius) & self.lens.contains(pixels))

    def nearest(self, pixel: Floats) -> Ints:
        """The one row under the pointer, or none. Of equals, the one on top."""
        rows = self.swept(pixel, pixel, _REACH * theme().scale)[::-1]
        x, y = self.pixels(rows)
        return rows[np.argsort(np.hypot(x - pixel[0], y - pixel[1]), kind="stable")[:1]]

    def selected_rows(self) -> Ints:
        if not len(self.selected):
            return self.selected
        return np.flatnonzero(np.isin(self.data.ids, self.selected))

    def add(self, pixels: Floats, name: str) -> None:
        places = self.lens.rounded(self.lens.places(pixels[self.lens.contains(pixels)]))
        if len(places):
            y = places[:, 1] if self.plane.shows_value(self.data) else self.label
            self._edit(self.data.add(self.plane.inputs(self.data, places), y), name)

    def remove(self, rows: Ints, name: str) -> None:
        if len(rows):
            # A later point may be given a removed one's id, and must not inherit its selection.
            self.selected = np.setdiff1d(self.selected, self.data.ids[rows])
            self._edit(self.data.remove(rows), name)

    def relabel(self, rows: Ints) -> None:
        rows = rows[self.data.y[rows] != self.label]
        if len(rows):
            self._edit(self.data.change(rows, y=self.label), "Relabel")

    def move(self, start: Dataset, rows: Ints, pixels: Floats) -> None:
        """Put rows so many pixels from where they are in `start`. What is missing stays so."""
        shift = self.lens.rounded(pixels[None] * self.lens.pixel)
        places = np.column_stack(self.plane.places(start, rows)) + shift
        x, columns = start.x[rows], list(self.plane.columns)
        x[:, columns] = self.plane.inputs(start, places)[:, columns]
        y = places[:, 1] if self.plane.shows_value(start) else None
        self._edit(start.change(rows, x, y), "Move")

    def clear(self) -> None:
        self.gesture = object()
        self.remove(np.arange(len(self.data)), "Clear")

    @property
    def can_add_class(self) -> bool:
        return self.data.classes is not None and len(self.data.classes) < len(CLASS_NAMES)

    def add_class(self) -> None:
        classes = self.data.classes or ()
        if self.can_add_class:
            numbers = [label for label in classes if type(label) in (int, float)]
            taken = {fold(label_text(label)) for label in classes}
            name = next(name for name in CLASS_NAMES if fold(name) not in taken)
            label = max(map(int, numbers)) + 1 if classes and len(numbers) == len(classes) else name
            self.document.edit_points(replace(self.data, classes=(*classes, label)), "Add class")
            self.choose(len(classes))

    def rename_class(self, slot: int, text: str) -> None:
        classes, name = list(self.data.classes or ()), tidy(text)
        if not name or slot >= len(classes) or name == label_text(classes[slot]):
            return
        if any(fold(label_text(c)) == fold(name) for k, c in enumerate(classes) if k != slot):
            raise InputError(f"There is already a class {quoted(name)}. Choose another name.")
        classes[slot] = name
        self.document.edit_points(replace(self.data, classes=tuple(classes)), "Rename class")

    @Slot()
    def _take_first_class(self) -> None:
        self._slot = 0

    def _edit(self, data: Dataset, name: str) -> None:
        self.document.edit_points(data, name, self.gesture)
