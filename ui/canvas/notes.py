"""Words painted over the plot: a message, a hint, the pointer's reading, and the key."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPainter, QPen

from sketchfit.engine.marks import Area, Curves, Mark
from sketchfit.ui.canvas.readings import shortened
from sketchfit.ui.plots.legend import paint_swatch
from sketchfit.ui.theme import theme

Align = Qt.AlignmentFlag

_GAP = 8  # from the plot's edge


def paint_note(painter: QPainter, plot: QRectF, text: str, where: Align, colour: str) -> None:
    """A card of text against the plot's edges named by `where`."""
    font, flags = theme().font(), Align.AlignHCenter | Qt.TextFlag.TextWordWrap
    if any(line.strip() and not line.strip(" ^") for line in text.splitlines()):
        # A caret must stay under the letter that it points at.
        font, flags = _fixed_font(), Align.AlignLeft | Qt.TextFlag.TextWordWrap
    padding = QMarginsF(10, 4, 10, 4) if where != Align.AlignCenter else QMarginsF(18, 12, 18, 12)
    room = plot.adjusted(_GAP, _GAP / 2, -_GAP, -_GAP / 2) - padding
    box = QFontMetricsF(font).boundingRect(room, int(where | Qt.TextFlag.TextWordWrap), text)
    _paint_card(painter, box + padding)
    painter.setFont(font)
    painter.setPen(theme().colour(colour))
    painter.drawText(box.adjusted(-0.5, 0, 0.5, 0), int(flags), text)


def _fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(theme().font().pixelSize())
    return font


def paint_key(painter: QPainter, plot: QRectF, marks: Iterable[Mark]) -> None:
    """The named lines and bands, in a row along the top, where a fitted view has no points."""
    named = {m.label: m for m in marks if isinstance(m, Curves | Area) and m.label}
    painter.setFont(theme().font(small=True))
    metrics, swatch = painter.fontMetrics(), 16 * theme().scale
    texts = [shortened(label, 36) for label in named]
    ends = np.cumsum([_GAP, *(swatch + metrics.horizontalAdvance(text) + 14 for text in texts)])
    ends = ends[ends < plot.width() - _GAP]
    if len(ends) > 1:
        card = QRectF(_GAP, _GAP / 2, ends[-1] - ends[0] + 2, metrics.height() + 6)
        _paint_card(painter, card)
        for left, text, mark in zip(ends[:-1], texts, named.values(), strict=False):
            box = QRectF(left + 6, card.top(), swatch, card.height())
            paint_swatch(painter, box, mark)
            painter.setPen(theme().colour("ink"))
            painter.drawText(box.adjusted(swatch + 4, 0, card.width(), 0), Align.AlignVCenter, text)


def _paint_card(painter: QPainter, box: QRectF) -> None:
    painter.setPen(QPen(theme().colour("border"), 1))
    painter.setBrush(theme().colour("surface", 0.9))
    painter.drawRoundedRect(box, 6, 6)
