"""What a point looks like. Each look is painted once, and then stamped wherever it is needed."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QTransform

from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.drawing import SIGNS
from sketchfit.ui.plots.pixels import batch
from sketchfit.ui.theme import CLASS_SYMBOLS, Colours, theme

Look = tuple[str, str]  # a symbol and a colour

# Some shapes fill less of their square than others, and would look smaller.
_WEIGHT = {"o": 1.0, "s": 0.88, "p": 1.15, "h": 1.1, "star": 1.4, "d": 1.3}


def class_look(slot: int) -> Look:
    # Past the twelfth class the shapes shift by one, so that each pair is still its own.
    symbol = CLASS_SYMBOLS[(slot + slot // len(CLASS_SYMBOLS)) % len(CLASS_SYMBOLS)]
    return symbol, theme().colour(slot).name()


def paint_symbol(
    painter: QPainter, centre: QPointF, size: float, look: Look, hollow: bool, rim: str = "surface"
) -> None:
    """Training points are solid, and test points hollow."""
    symbol, colour = look
    size *= _WEIGHT.get(symbol, 1.15) * (0.85 if hollow else 1)
    path = QTransform(size, 0, 0, size, centre.x(), centre.y()).map(Symbols[symbol])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pen = QPen(theme().colour(rim, 0.9), size / 5 * (1.9 if hollow else 1))
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(path, pen)
    painter.fillPath(path, theme().colour("surface") if hollow else QColor(colour))
    if hollow:
        pen.setColor(colour)
        pen.setWidthF(size / 4.5)
        painter.strokePath(path, pen)


def class_icon(slot: int) -> QIcon:
    return _icon(class_look(slot))


@lru_cache(maxsize=64)
def _icon(look: Look) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_symbol(painter, QPointF(32, 32), 42, look, hollow=False)
    return QIcon(pixmap)


class Sheet:
    """Every look side by side: number 2k is look k solid, and 2k + 1 is the same hollow."""

    def __init__(self, looks: tuple[Look, ...], size: float, rim: str) -> None:
        """`size` is in the screen's own pixels."""
        self.cell = 2 * int(0.85 * size + 1)
        self.colours = np.repeat([QColor(colour).rgba() for _, colour in looks], 2).astype("u4")
        self._pixmap = QPixmap(2 * len(looks) * self.cell, self.cell)
        self._pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(self._pixmap) as painter:
            for k in range(2 * len(looks)):
                centre = QPointF((k + 0.5) * self.cell, self.cell / 2)
                paint_symbol(painter, centre, size, looks[k // 2], bool(k % 2), rim)

    def stamp(self, painter: QPainter, x: Floats, y: Floats, sprites: Ints) -> None:
        if len(x):
            table = np.empty((len(x), 10))
            table[:, 0], table[:, 1], table[:, 2] = np.rint(x), np.rint(y), sprites * self.cell
            # The sprite's top, width and height; then no scaling, no turning, and opaque.
            table[:, 3:] = 0, self.cell, self.cell, 1, 1, 0, 1
            fragments = batch(QPainter.PixmapFragment, table)
            painter.drawPixmapFragments(*fragments.drawargs(), self._pixmap)  # type: ignore[call-arg]


@lru_cache(maxsize=8)
def sheet(looks: tuple[Look, ...], size: float, rim: str, colours: Colours) -> Sheet:
    """`colours` is here so that a change of theme makes a new sheet."""
    return Sheet(looks, size, rim)


@lru_cache(maxsize=2)
def value_looks(colours: Colours) -> tuple[Look, ...]:
    """From the least value of a target to the greatest, in the colours of a fitted surface."""
    scale = pg.ColorMap(None, [theme().colour(name) for name in (SIGNS[0], "border", SIGNS[1])])
    return tuple(("o", colour.name()) for colour in scale.getLookupTable(nPts=33, mode="qcolor"))
