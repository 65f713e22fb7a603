"""Under the canvas: the captions of the model's figures, and how to read the points."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Slot
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sketchfit.engine.frames import Frame
from sketchfit.engine.marks import Dots
from sketchfit.ui.canvas.surface import Canvas
from sketchfit.ui.plots.legend import Sample, paint_swatch
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import plain_tip


class Footer(QWidget):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__()
        self.caption, self._canvas, self._sketch = "", canvas, canvas.sketch
        self._dots: dict[str, tuple[Dots, str]] = {}
        self.key: list[tuple[bool | None, str]] = []  # whether its symbol is hollow, and the text
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        session.framed.connect(self._show_captions)
        session.document.changed.connect(self._count)
        canvas.plane_changed.connect(self._count)
        theme().changed.connect(self.updateGeometry)
        self._count()

    def sizeHint(self) -> QSize:
        return QSize(0, round(1.6 * theme().font().pixelSize()))

    def paintEvent(self, event: QPaintEvent) -> None:
        room, middle = self.rect().adjusted(4, 0, -4, 0), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setFont(theme().font(small=True))
            painter.setPen(theme().colour("muted"))
            size = 9 * theme().scale
            for symbol, text in reversed([*self._dots.values(), *self.key]):
                painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, text)
                room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(text))
                box = QRectF(room.right() - 1.6 * size, 0, 1.6 * size, self.height())
                if isinstance(symbol, Dots):
                    paint_swatch(painter, box, symbol)
                elif symbol is not None:
                    paint_swatch(painter, box, Sample(text, "o", theme().colours.muted, symbol))
                room.setRight(room.right() - round(2.6 * size))
            painter.setPen(theme().colour("ink"))
            elide = Qt.TextElideMode.ElideRight
            painter.drawText(
                room, middle, painter.fontMetrics().elidedText(self.caption, elide, room.width())
            )

    @Slot(object)
    def _show_captions(self, frame: Frame) -> None:
        figures = (frame.figures.get(view.key) for view in frame.views if view.place == "canvas")
        captions = [figure.caption for figure in figures if figure and figure.caption]
        caption = "  ·  ".join(" ".join(text.split()) for text in captions)
        dots = {
            m.label: (m, m.label) for m in self._canvas.marks if isinstance(m, Dots) and m.label
        }
        if (caption, dots.keys()) != (self.caption, self._dots.keys()):
            self.caption, self._dots = caption, dots
            self.setToolTip(plain_tip("\n".join(captions)))
            self.setAccessibleDescription(caption)
            self.update()

    @Slot()
    def _count(self) -> None:
        data = self._sketch.data
        across, up = self._sketch.plane.places(data)
        missing = np.count_nonzero(np.isnan(across) | np.isnan(up))
        test = np.count_nonzero(data.held_out)
        self.key = [(False, f"{len(data) - test:,} train")] if len(data) else []
        if test:
            self.key.append((True, f"{test:,} test"))
        if any(feature.levels for feature in self._sketch.plane.axes(data)):
            self.key.append((None, "spread out within each category"))
        if missing:
            self.key.append((None, f"{missing:,} at the edge: value missing"))
        self.update()
