"""Words painted over the plot: a message in its middle, a hint, and the pointer's reading."""

from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPainter, QPen

from sketchfit.ui.theme import theme

Align = Qt.AlignmentFlag

_GAP = 8  # from the plot's edge


def paint_note(painter: QPainter, plot: QRectF, text: str, where: Align, colour: str) -> QRectF:
    """A card of text against the plot's edges named by `where`. Returns what it covers."""
    font, flags = theme().font(), Align.AlignHCenter | Qt.TextFlag.TextWordWrap
    if any(line.strip() and not line.strip(" ^") for line in text.splitlines()):
        # A caret must stay under the letter that it points at.
        font, flags = _fixed_font(), Align.AlignLeft | Qt.TextFlag.TextWordWrap
    padding = QMarginsF(10, 4, 10, 4) if where != Align.AlignCenter else QMarginsF(18, 12, 18, 12)
    room = plot.adjusted(_GAP, _GAP, -_GAP, -_GAP) - padding
    box = QFontMetricsF(font).boundingRect(room, int(where | Qt.TextFlag.TextWordWrap), text)
    painter.setPen(QPen(theme().colour("border"), 1))
    painter.setBrush(theme().colour("surface", 0.93))
    painter.drawRoundedRect(box + padding, 6, 6)
    painter.setFont(font)
    painter.setPen(theme().colour(colour))
    painter.drawText(box.adjusted(-0.5, 0, 0.5, 0), int(flags), text)
    return box + padding


def _fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(theme().font().pixelSize())
    return font
