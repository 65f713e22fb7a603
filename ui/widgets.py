"""Small widgets and helpers that keep the look even and users' text plain."""

import html
from collections.abc import Iterator
from functools import cmp_to_key
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)
STRETCH = None  # in `row` and `column`: the spare space goes here


def named(widget: Widget, object_name: str, spoken: str) -> Widget:
    """Give a widget its name for tests and scripts, and its name for screen readers."""
    widget.setObjectName(object_name)
    widget.setAccessibleName(spoken)
    return widget


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML. The roles are in `assets/style.qss`."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


def heading(text: str, first: bool = False) -> QLabel:
    label = plain_label(text.upper(), role="heading")
    label.setContentsMargins(0, 0 if first else 10, 0, 0)
    return label


def plain_tip(text: str) -> str:
    """Text for a tooltip, where Qt would guess at HTML. It also wraps."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def plain_caption(text: str) -> str:
    """Text for a button, a tab or a menu, where & would mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def scientific(value: float) -> str:
    """As it would be typed, in the fewest letters: 2.5e6."""
    return np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")


def show_error(parent: QWidget, message: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Sketchfit", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def tool_button(action: QAction, text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    # Space must reach Train, so a click does not take the keyboard. Tab still does.
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return named(button, f"{action.objectName()}_button", action.iconText())


def rule() -> QFrame:
    """An upright line between groups of buttons."""
    line = QFrame()
    line.setProperty("role", "rule")
    line.setFixedSize(1, 18)
    return line


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def row(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: QWidget | QLayout | None, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def _filled(
    layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], spacing: int, margin: int
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class Readout(QWidget):
    """One line of plain text that changes often. It is cut to fit, and never moves its neighbours.

    A QLabel would lay the whole window out again on each frame.
    """

    def __init__(
        self, sample: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
    ) -> None:
        """With a `sample` it is as wide as that; without, it takes whatever space there is."""
        super().__init__()
        self._text, self._sample, self._align = "", sample, align
        across = QSizePolicy.Policy.Fixed if sample else QSizePolicy.Policy.Expanding
        self.setSizePolicy(across, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleDescription(text)
            self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._sample) + 2, metrics.height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = " ".join(self._text.splitlines())
        line = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, line)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """What Tab can reach, in the order it is laid out. Qt's own order is that of making."""
    if not (widget.isVisible() and widget.isEnabled()):
        return
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
    # By place, since PySide's wrappers of a layout's items outlive them and corrupt memory.
    inside = [each for each in widget.children() if isinstance(each, QWidget) and each.isVisible()]
    for child in sorted(inside, key=cmp_to_key(_reading_order)):
        if not child.isWindow():
            yield from tab_stops(child)


def _reading_order(one: QWidget, other: QWidget) -> int:
    a, b = one.geometry(), other.geometry()
    side_by_side = a.top() <= b.bottom() and b.top() <= a.bottom()
    return a.left() - b.left() if side_by_side else a.top() - b.top()
