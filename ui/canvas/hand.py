"""The mouse and the keyboard, turned into presses, drags and releases of a tool."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from sketchfit.engine.typedefs import Floats
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.canvas.tools import Brush, Eraser, Line, Move, Pan, Point, Relabel, Remove, Tool

Key, Modifier = Qt.Key, Qt.KeyboardModifier

KEYBOARD_HELP = (
    "Arrow keys move the pointer, Enter clicks, Shift with an arrow drags, and Delete removes."
)
_ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
_KEY_STEP, _FINE_STEP, _PAN_STEP = 12, 1, 40  # pixels
_HOLD_MS = 50


class Hand(QObject):
    moved = Signal()  # the pointer or what it holds looks different
    refused = Signal(str)

    def __init__(self, sketch: Sketch, pan: Callable[[Floats], None]) -> None:
        super().__init__()
        self._sketch, self._pan = sketch, pan
        self.panner = Pan(sketch, pan)
        kinds = Point, Brush, Line, Move, Eraser, Relabel
        self.tools: list[Tool] = [*(kind(sketch) for kind in kinds), self.panner]
        self.tool = self.tools[0]
        self.at: Floats | None = None  # the pointer, in the plot's pixels
        self.by_keys = False
        self.using: Tool | None = None  # while a button is down
        self._timer = QTimer(self, interval=_HOLD_MS)
        self._timer.timeout.connect(self._hold)
        self._pressed_at: Floats | None = None
        self.editing = False  # the document is changing by this hand
        sketch.document.changed.connect(self._interrupt)

    def take(self, tool: Tool) -> None:
        self.release()
        self.tool, self._sketch.selected = tool, np.arange(0)
        self.moved.emit()

    def press(self, at: Floats, button: Qt.MouseButton = Qt.MouseButton.LeftButton) -> None:
        tool = {
            Qt.MouseButton.LeftButton: self.tool,
            Qt.MouseButton.MiddleButton: self.panner,
            Qt.MouseButton.RightButton: Remove(self._sketch),
        }.get(button)
        if tool is None or self.using or not self._sketch.lens.contains(at) or self._refuse(tool):
            return
        self.at = self._pressed_at = at
        self.using, self._sketch.gesture = tool, object()
        self._act(lambda: tool.press(at))

    def move(self, at: Floats | None) -> None:
        start, self.at, tool = self.at, at, self.using
        if tool and start is not None and at is not None and (start != at).any():
            self._act(lambda: tool.drag(start, at))
        else:
            self.moved.emit()

    def release(self) -> None:
        self._timer.stop()
        if tool := self.using:
            self.using = None
            if tool is self.tool is self.panner and self._pressed_at is self.at:
                # A click that pans nothing was probably meant to draw.
                self._refuse(self.tools[0])
            self._act(tool.release)

    def key_pressed(self, event: QKeyEvent) -> bool:
        """Whether the key was one of the canvas's."""
        key, modifiers, sketch = Key(event.key()), event.modifiers(), self._sketch
        at = np.array(sketch.lens.size) / 2 if self.at is None else self.at
        if key in _ARROWS and modifiers & Modifier.ControlModifier:
            self._pan(-_PAN_STEP * np.array(_ARROWS[key]))
        elif key in _ARROWS:
            self.by_keys = True
            if modifiers & Modifier.ShiftModifier:
                self.press(at)
            step = _FINE_STEP if modifiers & Modifier.AltModifier else _KEY_STEP
            self.move(np.clip(at + step * np.array(_ARROWS[key]), 0, sketch.lens.size))
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.by_keys |= self.at is None
            self.press(at)
            self.release()
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            rows, sketch.gesture = sketch.selected_rows(), object()
            if not len(rows) and self.at is not None:
                rows = sketch.nearest(self.at)
            sketch.remove(rows, "Remove points" if len(rows) > 1 else "Remove point")
        elif key == Key.Key_Escape and len(sketch.selected):
            self.take(self.tool)
        else:
            return False
        return True

    def _refuse(self, tool: Tool) -> bool:
        if tool.refusal:
            self.refused.emit(tool.refusal)
        return bool(tool.refusal)

    def _hold(self) -> None:
        if (tool := self.using) and (at := self.at) is not None and not self.by_keys:
            self._act(lambda: tool.hold(at))

    def _act(self, act: Callable[[], None]) -> None:
        self.editing = True
        try:
            act()
        finally:
            self.editing = False
        if self.using:
            self._timer.start()  # so it counts only time in which the pointer rests
        self.moved.emit()

    def _interrupt(self) -> None:
        """Something else changed the data, such as Undo: a move must not write over that."""
        if not self.editing and isinstance(self.using, Move):
            self.release()
