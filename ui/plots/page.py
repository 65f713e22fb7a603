"""A page of words, formulas and tables. It paints only what is in sight, so it can be live."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt, Slot
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from sketchfit.engine.data.cells import inert
from sketchfit.engine.marks import Block, Formula, Table, Words
from sketchfit.ui.plots.typeset import typeset
from sketchfit.ui.theme import theme

_MARGIN, _GAP, _PADDING = 6, 6, 8
_WIDEST_CELL = 11  # in lines of text
_TO_ASCII = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
_WRAP = int(Qt.TextFlag.TextWordWrap)

Painting = Callable[[QPainter, QRectF], None]  # given the part of the page that is in sight


def as_text(blocks: Sequence[Block]) -> str:
    """For the clipboard. Tables are tab-separated, and safe to paste into a spreadsheet."""

    def cell(text: str) -> str:
        plain = text.replace("×10", "e").translate(_TO_ASCII)
        try:
            float(plain)
        except ValueError:
            return inert(" ".join(text.split()))
        return plain

    lines = []
    for block in blocks:
        if isinstance(block, Table):
            lines += ["\t".join(map(cell, row)) for row in (block.header, *block.rows)]
        else:
            lines.append(cell(block.text if isinstance(block, Words) else block.plain))
    return "\n".join(lines)


class Page(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: Sequence[Block] = ()
        self.zoom = 1.0
        self.pictures: dict[str, QImage | None] = {}  # by LaTeX; None while on its way
        self._parts: list[tuple[float, float, Painting]] = []  # top, height
        self._widths: dict[tuple[str, ...], list[float]] = {}
        self._heights: dict[int, float] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        theme().changed.connect(self.restart)

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        if list(map(type, blocks)) != list(map(type, self.blocks)):
            self._heights = {}
        self.blocks = blocks
        new = [b.latex for b in blocks if isinstance(b, Formula) and b.latex not in self.pictures]
        if new:
            self.pictures.update(dict.fromkeys(new))
            typeset(self, new, partial(self._keep, self.pictures, new), self.zoom)
        self._lay_out()

    @Slot()
    def restart(self) -> None:
        """Forget the sizes and pictures, which suited another look or zoom."""
        self.pictures, self._widths, self._heights = {}, {}, {}
        self.show_blocks(self.blocks)

    def rewind(self) -> None:
        self._widths, self._heights = {}, {}
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._heights = {}
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        left, top = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        size = self.viewport().size().toSizeF() / self.zoom
        with QPainter(self.viewport()) as painter:
            painter.scale(self.zoom, self.zoom)
            painter.translate(_MARGIN - left, -top)
            for start, height, paint in self._parts:
                if start < top + size.height() and top < start + height:
                    painter.save()
                    painter.translate(0, start)
                    painter.setPen(theme().colour("ink"))
                    paint(painter, QRectF(QPointF(left, top - start), size))
                    painter.restore()

    def _keep(self, kept: dict[str, QImage | None], names: list[str], made: list[QImage]) -> None:
        kept.update(zip(names, made, strict=False))
        self._lay_out()

    def _lay_out(self) -> None:
        size = self.viewport().size().toSizeF() / self.zoom
        room, top, widest = size.width() - 2 * _MARGIN, 2.0, 0.0
        self._parts = []
        for place, block in enumerate(self._folded(room)):
            if isinstance(block, Table):
                width, height, paint = self._table(block, room)
            elif isinstance(block, Formula) and (picture := self.pictures.get(block.latex)):
                width, height, paint = _formula(picture)
            else:
                words = block if isinstance(block, Words) else Words(block.plain)
                width, height, paint = _words(words, room)
                if isinstance(block, Words):  # a line that sometimes wraps keeps its room
                    height = self._heights[place] = max(height, self._heights.get(place, 0))
                top += _GAP * (words.heading and top > 2)
            self._parts.append((top, height, paint))
            top, widest = round(top + height + _GAP), max(widest, width)
        for bar, whole, seen in (
            (self.horizontalScrollBar(), widest, room),
            (self.verticalScrollBar(), top - _GAP, size.height()),
        ):
            bar.setRange(0, max(0, round(whole - seen)))
            bar.setPageStep(round(seen))
            bar.setSingleStep(18)
        self.viewport().update()

    def _folded(self, room: float) -> Iterator[Block]:
        """Among other blocks, a table that is too wide goes on below itself."""
        for block in self.blocks:
            if not isinstance(block, Table) or len(self.blocks) == 1:
                yield block
                continue
            names, *widths = self._measure(block)[2]
            fit = max(1, int((room - names) / (max(widths) + _PADDING)))
            parts = (
                1
                if names + sum(widths) + _PADDING * len(widths) <= room
                else -(-len(widths) // fit)
            )
            each = -(-len(widths) // parts)
            for first in range(1, len(widths) + 1, each):
                header, *rows = (
                    [r[0], *r[first : first + each]] for r in (block.header, *block.rows)
                )
                yield Table(header, rows)

    def _measure(self, table: Table) -> tuple[QFont, int, list[float]]:
        """A table's font, the height of its rows and the widths of its columns."""
        font = _font(small=len(table.header) > 4 or len(self.blocks) > 1)
        metrics = QFontMetricsF(font)
        line = round(metrics.height()) + 4
        longest = [max(cells, key=len) for cells in zip(table.header, *table.rows, strict=False)]
        needed = [min(metrics.horizontalAdvance(text), _WIDEST_CELL * line) for text in longest]
        # Columns never shrink while the numbers run, or the table would shiver.
        before = self._widths.get(tuple(table.header), needed)
        widths = self._widths[tuple(table.header)] = list(map(max, needed, before))
        return font, line, widths

    def _table(self, table: Table, room: float) -> tuple[float, float, Painting]:
        font, line, widths = self._measure(table)
        metrics = QFontMetricsF(font)
        padding = max(_PADDING, min((room - sum(widths)) / max(1, len(widths) - 1), 8 * line))
        rights = list(accumulate(widths, lambda right, width: right + padding + width))

        def paint(painter: QPainter, seen: QRectF) -> None:
            painter.setFont(font)
            first = max(0, int(seen.top() / line) - 1)
            rows = list(enumerate(table.rows[first : int(seen.bottom() / line) + 1], first + 1))
            # The header stays in sight above a long table.
            header_at = min(max(0, seen.top()), line * len(table.rows))
            for top, cells in [*((line * i, row) for i, row in rows), (header_at, table.header)]:
                is_header = cells is table.header
                if is_header:
                    painter.fillRect(QRectF(0, top, rights[-1], line), theme().colour("surface"))
                    painter.setPen(theme().colour("muted"))
                ruling = theme().colour("border" if is_header else "grid")
                painter.fillRect(QRectF(0, top + line - 1, rights[-1], 1), ruling)
                for j, text in enumerate(cells):
                    if (width := metrics.horizontalAdvance(text)) > widths[j] + 0.7 * padding:
                        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, widths[j])
                        width = widths[j]
                    left = rights[j] - width if j else 0
                    painter.drawText(QPointF(left, top + 1.5 + metrics.ascent()), text)

        return rights[-1], line * (len(table.rows) + 1), paint


def _font(small: bool) -> QFont:
    font = theme().font(small)
    font.setPixelSize(font.pixelSize() if small else font.pixelSize() - 1)
    return font


def _formula(picture: QImage) -> tuple[float, float, Painting]:
    size = picture.deviceIndependentSize()
    return size.width() + 8, size.height(), lambda painter, _: painter.drawImage(8, 0, picture)


def _words(words: Words, room: float) -> tuple[float, float, Painting]:
    font = _font(small=False)
    font.setBold(words.heading)
    box = QFontMetricsF(font).boundingRect(QRectF(0, 0, room, 1e4), _WRAP, words.text)

    def paint(painter: QPainter, _: QRectF) -> None:
        painter.setFont(font)
        painter.drawText(QRectF(0, 0, room, box.height()), _WRAP, words.text)

    return 0, box.height(), paint
