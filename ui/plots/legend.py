"""Under a figure: a key to its named marks, and its caption."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Slot
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from sketchfit.engine.marks import Area, Bars, Curves, Dots, Mark
from sketchfit.ui.canvas.sprites import paint_symbol
from sketchfit.ui.plots.pixels import Pixels
from sketchfit.ui.plots.renderers import draw_mark
from sketchfit.ui.theme import theme


@dataclass(frozen=True)
class Sample:
    """A point as the canvas draws it."""

    label: str
    symbol: str
    colour: str
    hollow: bool = False


Named = Curves | Dots | Area | Bars | Sample

_MARGIN, _SWATCH = 6, 14
_WRAP = int(Qt.TextFlag.TextWordWrap)


def paint_swatch(painter: QPainter, box: QRectF, mark: Named) -> None:
    """A sample of a mark, for a key."""
    if isinstance(mark, Sample):
        look = mark.symbol, mark.colour
        paint_symbol(painter, box.center(), 9 * theme().scale, look, mark.hollow)
        return
    x, y = np.array([box.left(), box.right()]), np.full(2, box.center().y())
    if isinstance(mark, Dots):
        size = 10.0 if mark.symbol == "collar" else 8.0
        mark = replace(mark, x=x.mean(keepdims=True), y=y[:1], size=size)
    elif isinstance(mark, Curves):
        mark = replace(mark, x=x, y=y, width=min(mark.width, 4))
    else:
        mark = Area(x, y - 4, y + 4, mark.colour, opacity=mark.opacity)
    draw_mark(painter, mark, Pixels((1, 1), (0, 0), (box.right(), box.bottom())))


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.zoom = "", 1.0
        self.entries: dict[str, Named] = {}
        self._places: list[tuple[QRectF, str]] = []
        self._caption_box = QRectF()
        self._shown: object = None
        self.setFixedHeight(0)
        theme().changed.connect(self.shrink)

    def show_figure(self, marks: Iterable[Mark | Sample], caption: str) -> None:
        self.caption = caption
        self.entries = {m.label: m for m in marks if isinstance(m, Named) and m.label}
        shown = caption, [(label, mark.colour) for label, mark in self.entries.items()]
        if shown != self._shown:
            self._shown = shown
            self.setAccessibleDescription(caption)
            # It does not shrink by itself, or the plot would bob as a number gains a digit.
            self.setFixedHeight(max(self.maximumHeight(), self._lay_out()))

    @Slot()
    def shrink(self) -> None:
        self.setFixedHeight(self._lay_out())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.shrink()

    def _lay_out(self) -> int:
        metrics, room = QFontMetricsF(theme().font(small=True)), self.width() / self.zoom - _MARGIN
        line, left, top = metrics.height() + 1, float(_MARGIN), 0.0
        self._places = []
        for label in self.entries:
            text = metrics.elidedText(label, Qt.TextElideMode.ElideMiddle, 10 * line)
            width = _SWATCH + 5 + metrics.horizontalAdvance(text)
            if left + width > room and self._places:
                left, top = _MARGIN, top + line
            self._places.append((QRectF(left, top, width + 2, line), text))
            left += width + 10
        top += (line + 1) * bool(self._places)
        self._caption_box = box = QRectF(_MARGIN, top, room - _MARGIN, 6 * line)
        height = metrics.boundingRect(box, _WRAP, self.caption).height() if self.caption else 0
        self.update()
        return round((top + min(height, box.height()) + 2) * self.zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        painter.scale(self.zoom, self.zoom)
        painter.setFont(theme().font(small=True))
        painter.setPen(theme().colour("ink"))
        for (box, text), mark in zip(self._places, self.entries.values(), strict=False):
            paint_swatch(painter, QRectF(box.left(), box.top(), _SWATCH - 2, box.height()), mark)
            words = box.adjusted(_SWATCH + 4, 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
        painter.setPen(theme().colour("muted"))
        painter.drawText(self._caption_box, _WRAP, self.caption)
