"""For a surface: the colour scale of the target, which also chooses the value to draw with."""

from PySide6.QtCore import QPointF, QRectF, Qt, Slot
from PySide6.QtGui import QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QWidget

from sketchfit.engine.data.cells import PLAIN_NUMBER, label_text
from sketchfit.ui.canvas.plane import extent
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.canvas.sprites import value_looks
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import STRETCH, named, plain_label, plain_tip, row


class ValueScale(QWidget):
    def __init__(self, sketch: Sketch) -> None:
        super().__init__()
        self._sketch = sketch
        self.bar = named(_Bar(sketch), "value_scale", "The target's colour scale")
        self.field = named(QLineEdit(), "value", "The value of new points")
        self.field.setToolTip(plain_tip("The value of new and relabelled points."))
        self.field.setFixedWidth(60)
        self.field.editingFinished.connect(self._typed)
        self.setLayout(row(self.bar, plain_label("Value", "muted"), self.field, STRETCH))
        sketch.chosen.connect(self._show_value)
        sketch.document.changed.connect(self.bar.update)

    def showEvent(self, event: object) -> None:
        self._show_value()

    @Slot()
    def _typed(self) -> None:
        text = self.field.text().strip()
        if PLAIN_NUMBER.fullmatch(text) and abs(float(text)) < 1e30:
            self._sketch.choose(float(text))
        self._show_value()
        self.field.clearFocus()

    @Slot()
    def _show_value(self) -> None:
        self.field.setText(label_text(self._sketch.label))
        self.bar.update()


class _Bar(QWidget):
    def __init__(self, sketch: Sketch) -> None:
        super().__init__()
        self._sketch = sketch
        self.setFixedWidth(130)
        self.setToolTip(plain_tip("Colour shows the target. Click to draw with that value."))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        low, high = extent(self._sketch.data.y)
        share = min(max(event.position().x() / self.width(), 0), 1)
        self._sketch.choose(float(f"{low + share * (high - low):.3g}"))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = extent(self._sketch.data.y)
        bar, looks = QRectF(0, 3, self.width(), 8), value_looks(theme().colours)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for k, (_, colour) in enumerate(looks):
            gradient.setColorAt(k / (len(looks) - 1), colour)
        with QPainter(self) as painter:
            painter.fillRect(bar, gradient)
            painter.setFont(theme().font(small=True))
            painter.setPen(theme().colour("muted"))
            for value, side in (
                (low, Qt.AlignmentFlag.AlignLeft),
                (high, Qt.AlignmentFlag.AlignRight),
            ):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, f"{value:.4g}")
            share = (self._sketch.label - low) / (high - low) if high > low else 0.5
            x = min(max(share * bar.width(), 1), bar.width() - 1)
            painter.setPen(QPen(theme().colour("ink"), 2))
            painter.drawLine(QPointF(x, 1), QPointF(x, 13))
