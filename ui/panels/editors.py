"""One editor for each kind of setting, built from its declaration."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSlider, QToolButton, QWidget

from sketchfit.engine.settings import Declaration
from sketchfit.ui.widgets import STRETCH, column, named, plain_label, plain_tip, row, scientific

_NOTCHES = 200
_MOST_EXACT = 2**53  # past this, a float has whole numbers wrong


class Slider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a setting on the way


class Choice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Editor(QWidget):
    edited = Signal(str, object, object)  # the setting's name, the value, the gesture

    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self.declared, setting = declared, declared.setting
        self.label = plain_label(f"{setting.label} {setting.symbol}".strip())
        automatic = f" Automatic: {setting.automatic}." if setting.automatic else ""
        self.setToolTip(plain_tip(setting.help + automatic))
        self.setAccessibleDescription(setting.help)

    def show_value(self, value: Any, chosen: Any) -> None:
        """`chosen` is what the model took, where `value` is None for automatic."""
        raise NotImplementedError


class ChoiceEditor(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box = named(Choice(), declared.name, declared.setting.label)
        self.box.addItems(declared.choices)
        self.box.textActivated.connect(self._chosen)
        layout = row(self.label, self.box)
        layout.setStretch(0, 4)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def show_value(self, value: Any, chosen: Any) -> None:
        self.box.setCurrentText(value)

    @Slot(str)
    def _chosen(self, text: str) -> None:
        self.edited.emit(self.declared.name, text, None)


class SwitchEditor(Editor):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box = named(QCheckBox(self.label.text()), declared.name, declared.setting.label)
        self.box.clicked.connect(self._clicked)
        self.setLayout(row(self.box))

    def show_value(self, value: Any, chosen: Any) -> None:
        self.box.setChecked(value)

    @Slot(bool)
    def _clicked(self, checked: bool) -> None:
        self.edited.emit(self.declared.name, checked, None)


class TypedEditor(Editor):
    """Text, a number or a list of numbers. An empty field means automatic."""

    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.field = named(QLineEdit(), declared.name, declared.setting.label)
        self.field.editingFinished.connect(self._typed)
        self._shown: object = self

    def arrange(self, one_line: bool) -> None:
        if self.declared.kind in ("text", "numbers"):
            self.setLayout(column(self.label, self.field, spacing=2))
        else:
            self.field.setFixedWidth(58 if one_line else 96)
            self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
            self.setLayout(row(self.label, STRETCH, self.field))

    def show_value(self, value: Any, chosen: Any) -> None:
        typing = self.field.hasFocus() and self.field.isModified()
        if not typing and (value, chosen) != self._shown:
            self._shown = value, chosen
            self.field.setText(_as_text(value))
            self.field.setCursorPosition(0)  # of a long list, show the start
            if self.declared.optional:
                self.field.setPlaceholderText(_as_text(chosen, 2) or "auto")

    @Slot()
    def _typed(self) -> None:
        modified, text = self.field.isModified(), self.field.text().strip()
        self.field.setModified(False)
        if self.field.hasFocus():
            self.window().setFocus()  # so that Space trains again
        if modified:
            self._shown = self
            self.edited.emit(self.declared.name, self._read(text), None)

    def _read(self, text: str) -> Any:
        """What cannot be read is passed on as text, for the setting itself to refuse."""
        if self.declared.optional and text.lower() in ("", "auto"):
            return None
        if self.declared.kind == "number" and text.startswith("0,"):
            return text.replace(",", ".")
        if self.declared.kind == "whole" and text.lower().replace("e", "", 1).isdigit():
            number = float(text) if "e" in text.lower().strip("e") else math.inf
            return int(number) if number < _MOST_EXACT else text
        return text


class SliderEditor(TypedEditor):
    """A slider over the usual range, and a field for any value."""

    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        setting = declared.setting
        self.low, self.high = map(float, setting.slider or (0, 1))
        self.exact = declared.kind == "whole" and not setting.log
        self.has_off = setting.log and setting.low == 0 and declared.kind == "number"
        self.slider = named(Slider(), f"{declared.name}_slider", setting.label)
        if self.exact:
            self.slider.setRange(int(self.low), int(self.high))
        else:
            self.slider.setRange(-4 * self.has_off, _NOTCHES)
            self.slider.setSingleStep(4)
        self.slider.setPageStep(max(1, (self.slider.maximum() - self.slider.minimum()) // 10))
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.automatic = named(
            QToolButton(self), f"{declared.name}_auto", f"Automatic {setting.label}"
        )
        self.automatic.setText("auto")
        self.automatic.setProperty("role", "muted")
        self.automatic.setCheckable(True)
        self.automatic.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.automatic.setVisible(declared.optional)
        self.automatic.clicked.connect(self._set_automatic)
        self._gesture, self._chosen = object(), None

    def arrange(self, one_line: bool) -> None:
        self.field.setFixedWidth(58 if one_line else 68)
        if one_line:
            self.label.setFixedWidth(62)
            self.setLayout(row(self.label, self.slider, self.field))
        else:
            top = row(self.label, STRETCH, self.automatic, self.field, spacing=3)
            self.setLayout(column(top, self.slider, spacing=0))

    def show_value(self, value: Any, chosen: Any) -> None:
        super().show_value(value, chosen)
        self._chosen = chosen
        self.automatic.setChecked(value is None)
        number = chosen if value is None else value
        if number is not None and not self.slider.isSliderDown():
            position = self._position_of(number)
            # A rounded value must not pull the handle back from where the arrow keys put it.
            if self._value_at(self.slider.value()) != number and position != self.slider.value():
                with QSignalBlocker(self.slider):
                    self.slider.setValue(position)

    def _value_at(self, position: int) -> float:
        if self.exact or position < 0:
            return max(position, 0)
        share = position / _NOTCHES
        if self.declared.setting.log:
            value = float(f"{self.low * (self.high / self.low) ** share:.2g}")
        else:
            value = float(f"{round(self.low + share * (self.high - self.low), 3):.2g}")
        return round(value) if self.declared.kind == "whole" else value

    def _position_of(self, value: float) -> int:
        if self.has_off and value == 0:
            return self.slider.minimum()
        value = min(max(value, self.low), self.high)
        if self.exact:
            return round(value)
        if self.declared.setting.log:
            return round(_NOTCHES * math.log(value / self.low) / math.log(self.high / self.low))
        return round(_NOTCHES * (value - self.low) / (self.high - self.low))

    @Slot()
    def _begin_gesture(self) -> None:
        self._gesture = object()

    @Slot(int)
    def _slid(self, position: int) -> None:
        self.edited.emit(self.declared.name, self._value_at(position), self._gesture)

    @Slot(bool)
    def _set_automatic(self, automatic: bool) -> None:
        fixed = self._value_at(self.slider.value()) if self._chosen is None else self._chosen
        value = None if automatic else self._read(_as_text(fixed, 2))
        self.edited.emit(self.declared.name, value, None)


def editor_for(declared: Declaration, one_line: bool = False) -> Editor:
    if declared.kind == "choice":
        return ChoiceEditor(declared)
    if declared.kind == "switch":
        return SwitchEditor(declared)
    slides = declared.setting.slider and declared.kind in ("whole", "number")
    editor = SliderEditor(declared) if slides else TypedEditor(declared)
    editor.arrange(one_line)
    return editor


def _as_text(value: Any, digits: int = 12) -> str:
    if isinstance(value, tuple):
        return ", ".join(str(v) if isinstance(v, int) else _as_text(v) for v in value)
    if isinstance(value, float):
        rounded = float(f"{value:.{digits}g}")
        if 0 < abs(rounded) < 1e-3:  # its zeros would fill the field
            return scientific(rounded)
        return f"{rounded:.12g}"
    if isinstance(value, int) and 1e5 <= value < _MOST_EXACT and "." not in scientific(value):
        return scientific(value)
    return "" if value is None else str(value)
