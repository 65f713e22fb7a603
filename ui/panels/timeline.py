"""The slider over a run's steps, with a tick at each edit and change of setting."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from sketchfit.ui.panels.editors import Slider
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import plain_tip

_MOST_NOTCHES = 2**30  # a slider counts in 32 bits, and a run can pass that
_HANDLE = 14


class Timeline(Slider):
    sought = Signal(object)  # a step

    def __init__(self) -> None:
        super().__init__()
        self._newest = 0
        self._changes: tuple[tuple[int, str], ...] = ()
        self.setMinimumSize(120, 26)
        self.valueChanged.connect(self._moved)

    def show_steps(self, step: int, newest: int, changes: tuple[tuple[int, str], ...]) -> None:
        if (newest, changes) != (self._newest, self._changes):
            self._newest, self._changes = newest, changes
            self.update()
        self.setEnabled(newest > 0)
        with QSignalBlocker(self):
            self.setMaximum(min(newest, _MOST_NOTCHES))
            self.setPageStep(max(1, self.maximum() // 20))
            if not self.isSliderDown():
                self.setValue(step * self.maximum() // max(newest, 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - _HANDLE / 2) / (self.width() - _HANDLE)
            self.setValue(round(min(max(share, 0), 1) * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for x in {self._x_of(step) for step, _ in self._changes}:
                painter.fillRect(x - 1, 0, 2, 6, theme().colour("test"))

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        near = [
            f"Step {step:,}: {change}"
            for step, change in self._changes
            if abs(self._x_of(step) - event.x()) < 6
        ]
        text = "\n".join(near[-6:]) or "Drag to any earlier step. Ticks mark edits and changes."
        QToolTip.showText(event.globalPos(), plain_tip(text), self)
        return True

    def _x_of(self, step: int) -> int:
        return round(_HANDLE / 2 + (self.width() - _HANDLE) * step / max(self._newest, 1))

    @Slot(int)
    def _moved(self, notch: int) -> None:
        self.sought.emit(notch * self._newest // max(self.maximum(), 1))
