"""The one table from a mark to what draws it, and the layer that keeps marks on a plot."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Slot
from PySide6.QtGui import (
    QColor,
    QImage,
    QPaintEngine,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)

from sketchfit.engine.marks import Area, Bars, Curves, Dots, Images, Labels, Mark
from sketchfit.engine.typedefs import Ints
from sketchfit.ui.plots.pixels import Pixels, batch, dashes, merged
from sketchfit.ui.theme import theme

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it takes that binding

_IN_FRONT = 1000  # added to a layer's z, which puts a mark over the data's points
# In pixels. A whole path has the best joints, but a long one is thirty times slower than its parts.
_LONGEST_PATH = 2500
_LARGEST_DOT = 500


def _curves(painter: QPainter, mark: Curves, pixels: Pixels) -> None:
    segments, scale = merged(pixels.segments(mark.x, mark.y)), theme().scale
    if not len(segments):
        return
    colour = theme().colour(mark.colour, mark.opacity)
    pen = QPen(colour, mark.width * scale)
    starts = np.flatnonzero(np.any(segments[1:, :2] != segments[:-1, 2:], axis=1)) + 1
    length = np.abs(segments[:, 2:] - segments[:, :2]).sum()
    smooth = not mark.dashed and pen.widthF() > 1.2 and 3 * len(starts) < len(segments)
    if smooth and length < (_LONGEST_PATH if mark.width < 3 else 4 * _LONGEST_PATH):
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin if mark.width > 3 else Qt.PenJoinStyle.BevelJoin)
        for run in np.split(segments, starts):
            painter.strokePath(pg.arrayToQPath(*np.vstack([run[:, :2], run[-1:, 2:]]).T), pen)
    else:
        # Square ends close the joints, but would show where they overlap or fill the gaps.
        if mark.dashed or mark.opacity < 1:
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(pen)
        lines = batch(QLineF, dashes(segments, scale) if mark.dashed else segments)
        painter.drawLines(*lines.drawargs())
    if mark.arrow:
        line = QLineF(*segments[-1])
        painter.translate(line.p2())
        painter.rotate(-line.angle())
        painter.scale(scale, scale)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([QPointF(3, 0), QPointF(-7, 4.5), QPointF(-7, -4.5)]))


def _symbol(painter: QPainter, symbol: str, size: float, rgba: int, halo: int) -> None:
    """At the origin."""
    colour, r = QColor.fromRgba(rgba), size / 2
    if symbol in ("cross", "plus"):
        painter.rotate(45 * (symbol == "cross"))
        width, arms = min(1.8, 0.5 + size / 9), [QLineF(-r, 0, r, 0), QLineF(0, -r, 0, r)]
        for pen in QPen(QColor.fromRgba(halo), 1.9 * width), QPen(colour, width):
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLines(arms)
    else:
        pen = QPen(colour, min(2.2, size / 6) if symbol == "collar" else 1.3)
        painter.setPen(Qt.PenStyle.NoPen if symbol == "dot" else pen)
        painter.setBrush(colour if symbol == "dot" else Qt.BrushStyle.NoBrush)
        rounding = 2 if symbol == "box" else r
        painter.drawRoundedRect(QRectF(-r, -r, size, size), rounding, rounding)


@lru_cache(maxsize=512)
def _sprite(symbol: str, size: float, rgba: int, halo: int, magnified: float) -> QPixmap:
    side = int(np.ceil((size + 5) * magnified))
    sprite = QPixmap(side, side)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(QTransform(magnified, 0, 0, magnified, side / 2, side / 2))
        _symbol(painter, symbol, size, rgba, halo)
    return sprite


def _dots(painter: QPainter, mark: Dots, pixels: Pixels) -> None:
    points, sizes = pixels.points(mark.x, mark.y), np.broadcast_to(np.round(mark.size), len(mark.x))
    seen = np.all(points == pixels.near(points), axis=1) & (sizes > 0) & (sizes < _LARGEST_DOT)
    points, sizes, scale = points[seen], sizes[seen], theme().scale
    colours = theme().colour(mark.colour, mark.opacity).rgba(), theme().colour("surface").rgba()
    if painter.paintEngine().type() == QPaintEngine.Type.SVG:
        whole = painter.worldTransform()
        for (x, y), size in zip(points.tolist(), sizes.tolist(), strict=True):
            painter.setWorldTransform(QTransform(scale, 0, 0, scale, x, y) * whole)
            _symbol(painter, mark.symbol, size, *colours)
        return
    ratio = max(1.0, painter.deviceTransform().m11())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, len(points) < 500)
    for size in np.unique(sizes).tolist():
        sprite = _sprite(mark.symbol, size, *colours, scale * ratio)
        places, side = points[sizes == size], sprite.width()
        rows = np.empty((len(places), 10))
        rows[:, :2], rows[:, 2:] = places, (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        fragments = batch(QPainter.PixmapFragment, rows)
        painter.drawPixmapFragments(*fragments.drawargs(), sprite)  # type: ignore[call-arg]


def _area(painter: QPainter, mark: Area, pixels: Pixels) -> None:
    low, high = (pixels.near(pixels.points(mark.x, y)) for y in (mark.low, mark.high))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme().colour(mark.colour, mark.opacity))
    defined = np.flatnonzero(~np.isnan(low + high).any(axis=1))
    for part in np.split(defined, np.flatnonzero(np.diff(defined) > 1) + 1):
        if len(part) > 1:
            outline = pg.functions.create_qpolygonf(2 * len(part))
            pg.functions.ndarray_from_qpolygonf(outline)[:] = [*low[part], *high[part[::-1]]]
            painter.drawPolygon(outline)


def _bars(painter: QPainter, mark: Bars, pixels: Pixels) -> None:
    one, other = map(pixels.near, pixels.boxes(mark.boxes))
    rows = np.hstack([np.minimum(one, other), np.abs(other - one)])
    if len(rows := rows[~np.isnan(rows.sum(axis=1))]):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().colour(mark.colour, mark.opacity))
        rectangles = batch(QRectF, rows)
        painter.drawRects(*rectangles.drawargs())


@lru_cache(maxsize=32)
def _shades(colours: tuple[int, ...]) -> Ints:
    """Every colour at each of 256 opacities, so that a cell is one look-up."""
    channels = np.array(colours, np.uint32).view(np.uint8).reshape(-1, 1, 4)
    faded = channels * np.linspace(0, 1, 256)[:, None]
    return faded.round().astype(np.uint8).view(np.uint32).ravel()


def _images(painter: QPainter, mark: Images, pixels: Pixels) -> None:
    # A wash of colour looks heavier on a dark ground.
    depth = 0.75 if theme().dark and not mark.framed else 1.0
    levels = (np.fmin(np.fmax(mark.strength, 0), 1) * (255 * depth)).astype(np.intp)
    shades = _shades(tuple(theme().colour(colour).rgba() for colour in mark.colours))
    cells = shades[mark.which * 256 + levels]
    rows, columns = cells.shape[1:]
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(theme().colour("muted", 0.7), 1))
    for grid, one, other in zip(cells, *pixels.boxes(mark.boxes), strict=True):
        if not np.abs([one, other]).max() < 1e6:
            continue
        grid = np.ascontiguousarray(grid[:: 1 if one[1] < other[1] else -1])
        image = QImage(grid.data, columns, rows, QImage.Format.Format_ARGB32_Premultiplied)
        box = QRectF(QPointF(*one), QPointF(*other)).normalized()
        if mark.framed:
            painter.fillRect(box, theme().colour("surface"))
        painter.drawImage(box, image)
        if mark.framed:
            painter.drawRect(box)


def _labels(painter: QPainter, mark: Labels, pixels: Pixels) -> None:
    painter.setFont(theme().font(small=True))
    painter.setPen(theme().colour(mark.colour))
    metrics, points = painter.fontMetrics(), pixels.points(mark.x, mark.y)
    seen = np.all(points == pixels.near(points), axis=1)
    for (x, y), text, shown in zip(points.tolist(), mark.texts, seen, strict=True):
        if shown and text:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(mark.room))
            left = x - mark.anchor[0] * metrics.horizontalAdvance(text)
            top = y - mark.anchor[1] * metrics.height()
            painter.drawText(QPointF(left, top + metrics.ascent()), text)


class Renderer(NamedTuple):
    draw: Callable[[QPainter, Any, Pixels], None]
    z: float  # within its layer, so that one view's shading never covers another's lines


RENDERERS: dict[type, Renderer] = {
    Images: Renderer(_images, -0.6),
    Area: Renderer(_area, -0.4),
    Bars: Renderer(_bars, -0.4),
    Curves: Renderer(_curves, -0.2),
    Dots: Renderer(_dots, _IN_FRONT),
    Labels: Renderer(_labels, _IN_FRONT + 0.2),
}


def draw_mark(painter: QPainter, mark: Mark, pixels: Pixels) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    RENDERERS[type(mark)].draw(painter, mark, pixels)
    painter.restore()


class MarkItem(pg.GraphicsObject):  # type: ignore[misc]
    """One mark on a plot. It covers whatever is in view, and paints in pixels."""

    def __init__(self, view_box: pg.ViewBox) -> None:
        super().__init__()
        self.mark: Mark | None = None
        self._view_box, self._bounds = view_box, view_box.viewRect()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        theme().changed.connect(self._repaint)

    @Slot()
    def _repaint(self) -> None:
        self.update()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self._view_box.viewRect()

    def boundingRect(self) -> QRectF:
        return QRectF(self._bounds)

    def paint(self, painter: QPainter, *_: object) -> None:
        inner, whole = self._view_box.childGroup.transform(), painter.worldTransform()
        if self.mark is None or not (inner.m11() and inner.m22()):
            return
        across, up = whole.m11() / inner.m11(), whole.m22() / inner.m22()
        left, top = whole.dx() - across * inner.dx(), whole.dy() - up * inner.dy()
        painter.setWorldTransform(QTransform(round(across, 9), 0, 0, round(up, 9), left, top))
        size = self._view_box.width(), self._view_box.height()
        pixels = Pixels((inner.m11(), inner.m22()), (inner.dx(), inner.dy()), size)
        draw_mark(painter, self.mark, pixels)


class MarkLayer:
    """A figure's marks on a view box. Shading and lines lie just below `z`; dots far above it."""

    def __init__(self, view_box: pg.ViewBox, z: float = 0) -> None:
        self._view_box, self._z = view_box, z
        self._items: list[MarkItem] = []

    @property
    def marks(self) -> list[Mark]:
        return [item.mark for item in self._items if item.mark]

    def show(self, marks: Iterable[Mark]) -> None:
        marks = list(marks)
        while len(self._items) < len(marks):
            self._items.append(MarkItem(self._view_box))
            self._view_box.addItem(self._items[-1], ignoreBounds=True)
        for place, item in enumerate(self._items):
            mark = marks[place] if place < len(marks) else None
            if mark is item.mark:
                continue
            item.mark = mark
            item.setVisible(mark is not None)
            if mark is not None:
                # A framed image is opaque, and covers the shading of other views.
                front = _IN_FRONT * getattr(mark, "front", 0) + 0.1 * getattr(mark, "framed", 0)
                item.setZValue(self._z + RENDERERS[type(mark)].z + front + place * 1e-4)
                item.update()

    def clear(self) -> None:
        self.show(())
