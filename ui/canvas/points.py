"""The points, kept as a picture, so that a frame costs the same with ten or a million.

An edit repaints only the patch that it touched. A picture that takes long is painted a slice at a
time between events, while the last one stays on show.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, QTimer
from PySide6.QtGui import QImage, QPainter, QTransform

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.ui.canvas.plane import Lens, Plane, Range, Rows, extent
from sketchfit.ui.canvas.sprites import Sheet, class_look, sheet, value_looks
from sketchfit.ui.theme import theme

_SLICE_SECONDS = 0.006
_STAMPS_AT_ONCE, _DOTS_AT_ONCE = 1500, 50_000
_MOST_STAMPS = 60_000  # beyond this many in view, a point is a dot with no shape
_SAVED_RATIO = 4
_ROUNDS = 64
_MOST_LOOKS = 144
# Up to so many points, each is so many pixels wide.
_SIZES = ((60, 11.0), (700, 9.0), (3000, 7.0), (12_000, 5.5), (np.inf, 4.0))


@dataclass(frozen=True)
class Style:
    """All but the data that decides a picture."""

    columns: tuple[int, ...]
    lens: Lens
    ratio: float  # the screen's pixels to one of Qt's
    sheet: Sheet
    values: Range | None  # the ends of the colour scale, when colour shows the target


class Picture:
    def __init__(self, data: Dataset, plane: Plane, style: Style) -> None:
        self.data, self.plane, self.style = data, plane, style
        width, height = (max(1, round(side * style.ratio)) for side in style.lens.size)
        self._array = np.zeros((height, width), np.uint32)
        self.image = QImage(
            self._array.data, width, height, QImage.Format.Format_ARGB32_Premultiplied
        )
        self._dots = False

    def paint(self) -> Iterator[None]:
        """Paint every point, pausing often."""
        seen: list[Ints] = [np.arange(0)]
        for first in range(0, len(self.data), _DOTS_AT_ONCE):
            seen.append(
                first + self._inside(slice(first, first + _DOTS_AT_ONCE), self.image.rect())
            )
            yield
        count = sum(map(len, seen))
        self._dots = count > _MOST_STAMPS
        batches: Iterator[Ints]
        if self._dots:
            # Each batch samples the whole table, or the last class in it would hide the others.
            batches = (np.concatenate([part[k::_ROUNDS] for part in seen]) for k in range(_ROUNDS))
        else:
            batches = iter(np.array_split(np.concatenate(seen), 1 + count // _STAMPS_AT_ONCE))
        for rows in batches:
            self._draw(rows, self.image.rect())
            yield

    def patch(self, data: Dataset) -> bool:
        """Show `data` instead, if that is quick."""
        old = self.data
        if len(self.plane.columns) == 1 and old.classes != data.classes:
            return False  # every class has moved to another level
        gone, come = _differences(old, data, self.plane.columns)
        if len(gone) + len(come) > _STAMPS_AT_ONCE:
            return False
        area = self.image.rect()
        if len(gone) or (len(come) and come[0] < len(old)):
            x, y = np.hstack([self._pixels(old, gone), self._pixels(data, come)])
            x, y = np.clip(x, 0, area.width()), np.clip(y, 0, area.height())
            reach = self.style.sheet.cell
            area &= QRect(int(x.min()), int(y.min()), int(np.ptp(x)), int(np.ptp(y))).adjusted(
                -reach, -reach, reach, reach
            )
            self.data = data
            come = self._inside(slice(None), area)
            if len(come) > (_DOTS_AT_ONCE if self._dots else 3 * _STAMPS_AT_ONCE):
                self.data = old
                return False
            if self._dots:
                come = come[np.argsort(come % _ROUNDS, kind="stable")]
            self._array[area.top() : area.bottom() + 1, area.left() : area.right() + 1] = 0
        self.data = data
        self._draw(come, area)
        return True

    def _pixels(self, data: Dataset, rows: Rows) -> tuple[Floats, Floats]:
        x, y = self.style.lens.pixels(*self.plane.places(data, rows))
        return x * self.style.ratio, y * self.style.ratio

    def _inside(self, rows: Rows, area: QRect) -> Ints:
        x, y = self._pixels(self.data, rows)
        reach = self.style.sheet.cell
        left, top, right, bottom = _edges(area.adjusted(-reach, -reach, reach, reach))
        return np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))

    def _draw(self, rows: Ints, area: QRect) -> None:
        x, y = self._pixels(self.data, rows)
        sprites = 2 * self._looks(self.data.y[rows]) + self.data.held_out[rows]
        if not self._dots:
            with QPainter(self.image) as painter:
                painter.setClipRect(area)
                self.style.sheet.stamp(painter, x, y, sprites)
            return
        side = round(1.5 * self.style.ratio)
        left, top, right, bottom = _edges(area)
        x, y = np.floor(x) - side // 2, np.floor(y) - side // 2
        fits = (x > left - side) & (x <= right) & (y > top - side) & (y <= bottom)
        i, j = y[fits].astype(np.intp), x[fits].astype(np.intp)
        colours = self.style.sheet.colours[sprites[fits]]
        for down, along in np.ndindex(side, side):
            self._array[(i + down).clip(top, bottom), (j + along).clip(left, right)] = colours

    def _looks(self, y: Floats) -> Ints:
        count = len(self.style.sheet.colours) // 2
        if self.style.values:
            return np.rint(np.interp(y, self.style.values, (0, count - 1))).astype(np.intp)
        return y.astype(np.intp) % count if self.data.classes else np.zeros(len(y), np.intp)


class PointsItem(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self._wanted: tuple[Dataset, Plane, Style] | None = None
        self._painting: tuple[Picture, Iterator[None]] | None = None
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._carry_on)

    @property
    def busy(self) -> bool:
        return self._painting is not None

    def show_points(self, data: Dataset, plane: Plane, lens: Lens, ratio: float) -> None:
        self._wanted = data, plane, _style(data, plane, lens, ratio)
        if not self.busy:
            self._carry_on()

    def forget(self) -> None:
        """Other data is coming, so the old picture must not stand in for it."""
        self._painting = None
        self._put(None)

    def boundingRect(self) -> QRectF:
        if self.picture is None:
            return QRectF()
        (left, right), (bottom, top) = self.picture.style.lens.across, self.picture.style.lens.up
        return QRectF(left, bottom, right - left, top - bottom)

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        if (picture := self.picture) is None:
            return
        if widget is None:  # not the screen, but a picture being saved, which may be enlarged
            data, plane = picture.data, picture.plane
            picture = Picture(data, plane, _style(data, plane, picture.style.lens, _SAVED_RATIO))
            list(picture.paint())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        target, ratio = painter.transform().mapRect(self.boundingRect()), picture.style.ratio
        painter.setTransform(QTransform())
        if (target.size() * ratio).toSize() == picture.image.size():
            # On whole pixels it is copied as it is: sharp, and quick.
            corner = (target.topLeft() * ratio).toPoint().toPointF() / ratio
            target = QRectF(corner, picture.image.size().toSizeF() / ratio)
        painter.drawImage(target, picture.image)

    def _carry_on(self) -> None:
        deadline = time.perf_counter() + _SLICE_SECONDS
        while self._wanted:
            if self._painting is None:
                (data, plane, style), shown = self._wanted, self.picture
                if shown and shown.style == style and (shown.data is data or shown.patch(data)):
                    self.update()
                    return
                picture = Picture(data, plane, style)
                self._painting = picture, picture.paint()
            picture, steps = self._painting
            for _ in steps:
                if time.perf_counter() > deadline and len(picture.data) > _STAMPS_AT_ONCE:
                    self._timer.start()
                    return
            self._painting = None
            self._put(picture)

    def _put(self, picture: Picture | None) -> None:
        self.prepareGeometryChange()
        self.picture = picture
        self.update()


def point_size(count: int) -> float:
    return next(size for most, size in _SIZES if count <= most) * theme().scale


def _edges(area: QRect) -> tuple[int, int, int, int]:
    return area.left(), area.top(), area.right(), area.bottom()


def _style(data: Dataset, plane: Plane, lens: Lens, ratio: float) -> Style:
    values, rim = None, "surface"
    if data.classes is not None:
        looks = tuple(map(class_look, range(min(max(1, len(data.classes)), _MOST_LOOKS))))
    elif plane.shows_value(data):
        looks = (("o", theme().colours.train),)
    else:
        # The surface behind has the same colours, so these need a rim that stands out.
        looks, values, rim = value_looks(theme().colours), extent(data.y), "ink"
    sprites = sheet(looks, point_size(len(data)) * ratio, rim, theme().colours)
    return Style(plane.columns, lens, ratio, sprites, values)


def _differences(old: Dataset, new: Dataset, columns: tuple[int, ...]) -> tuple[Ints, Ints]:
    """The rows of `old` that went or changed, and those of `new` that came or changed."""
    shared = min(len(old), len(new))
    here: Rows = slice(shared)
    there: Rows = slice(shared)
    if not np.array_equal(old.ids[:shared], new.ids[:shared]):
        here, there = (
            np.flatnonzero(np.isin(old.ids, new.ids)),
            np.flatnonzero(np.isin(new.ids, old.ids)),
        )
    same = (old.y[here] == new.y[there]) & (old.held_out[here] == new.held_out[there])
    for j in columns if old.x is not new.x else ():
        before, after = old.x[here, j], new.x[there, j]
        same &= (before == after) | (np.isnan(before) & np.isnan(after))
    kept_old, kept_new = np.zeros(len(old), bool), np.zeros(len(new), bool)
    kept_old[here], kept_new[there] = same, same
    return np.flatnonzero(~kept_old), np.flatnonzero(~kept_new)
