"""The examples and lessons, as cards with thumbnails."""

from itertools import groupby

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QDialog, QGridLayout, QScrollArea, QWidget

from sketchfit.engine.examples import Example, examples
from sketchfit.engine.examples.thumbnails import SIDE, thumbnails
from sketchfit.engine.marks import Mark
from sketchfit.ui.plots.pixels import Pixels
from sketchfit.ui.plots.renderers import draw_mark
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import column, named, plain_label

_GAP, _PADDING = 10, 8
_COLUMNS_AT_FIRST = 5


class Card(QAbstractButton):
    def __init__(self, example: Example, picture: list[Mark]) -> None:
        super().__init__()
        self.example, self.picture = example, picture
        named(self, f"card_{example.name}", example.title)
        self.setAccessibleDescription(example.summary)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        unit = theme().font().pixelSize()
        return QSize(15 * unit, 13 * unit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)  # Space clicks, and the arrows go to the next card

    def paintEvent(self, event: QPaintEvent) -> None:
        colour, lit = theme().colour, self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("accent" if lit else "border"), 1 + self.hasFocus()))
            painter.setBrush(colour("surface"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            top = self._paint_words(painter)
            self._paint_picture(painter, QRect(3, 3, self.width() - 6, top - _PADDING))

    def _paint_words(self, painter: QPainter) -> int:
        """From the bottom up, so that the picture gives way to long text. Returns their top."""
        box, bold = self.rect().adjusted(_PADDING, 0, -_PADDING, -_PADDING), theme().font()
        bold.setWeight(QFont.Weight.DemiBold)
        for text, font, colour, lines in (
            (self.example.summary, theme().font(small=True), "muted", 2),
            (self.example.title, bold, "ink", 1),
        ):
            painter.setFont(font)
            painter.setPen(theme().colour(colour))
            metrics, wrapped = painter.fontMetrics(), Qt.TextFlag.TextWordWrap
            height = max(
                metrics.boundingRect(box, wrapped, text).height(), lines * metrics.height()
            )
            painter.drawText(box.adjusted(0, box.height() - height, 0, 0), wrapped, text)
            box.adjust(0, 0, 0, -height - 2)
        return box.bottom()

    def _paint_picture(self, painter: QPainter, box: QRect) -> None:
        if not self.picture:
            corner = box.center() - QPoint(18, 18)
            theme().icon("draw", "muted").paint(painter, QRect(corner, QSize(36, 36)))
        painter.setClipRect(box)
        painter.translate(box.topLeft())
        width, height = box.width(), box.height()
        pixels = Pixels((width / SIDE, -height / SIDE), (0, height), (width, height))
        for mark in self.picture:
            draw_mark(painter, mark, pixels)


class Gallery(QDialog):
    chosen = Signal(str)  # an example's name

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        named(self, "gallery_dialog", "Examples")
        self.setWindowTitle("Examples – Sketchfit")
        pictures = thumbnails()
        lessons_first = sorted(examples().values(), key=lambda example: not example.lesson)
        self.cards = [Card(each, pictures.get(each.name, [])) for each in lessons_first]
        self._topics: list[tuple[QGridLayout, list[Card]]] = []
        page, self._columns = QWidget(), 0
        page.setLayout(sections := column(spacing=6, margin=14))
        for topic, cards in groupby(self.cards, lambda card: card.example.topic):
            grid = QGridLayout()
            grid.setSpacing(_GAP)
            grid.setAlignment(Qt.AlignmentFlag.AlignLeft)
            sections.addWidget(plain_label(topic.upper(), role="heading"))
            sections.addLayout(grid)
            sections.addSpacing(_GAP)
            self._topics.append((grid, list(cards)))
        sections.addStretch()
        for card in self.cards:
            card.clicked.connect(self._choose)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(page)
        self.setLayout(column(self._scroll))
        pitch = self.cards[0].sizeHint() + QSize(_GAP, _GAP)
        self.setMinimumSize(pitch + QSize(3 * _GAP, 6 * _GAP))
        wanted = QSize(_COLUMNS_AT_FIRST * pitch.width() + 3 * _GAP, round(3.6 * pitch.height()))
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.92))
        self._arrange()
        self.cards[0].setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        size = self.cards[0].sizeHint()
        columns = max(1, (self.width() - 3 * _GAP) // (size.width() + _GAP))
        for grid, cards in self._topics if columns != self._columns else ():
            for place, card in enumerate(cards):
                grid.removeWidget(card)
                card.setFixedSize(size)
                grid.addWidget(card, *divmod(place, columns))
        self._columns = columns

    @Slot()
    def _choose(self) -> None:
        card = self.sender()
        assert isinstance(card, Card)
        self.accept()
        self.chosen.emit(card.example.name)
