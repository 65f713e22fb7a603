"""The classes, as a legend that also chooses."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Slot
from PySide6.QtGui import QAction, QActionGroup, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QInputDialog, QMenu, QSizePolicy, QToolButton, QWidget

from sketchfit.engine.data.cells import label_text
from sketchfit.engine.data.dataset import CLASS_NAMES
from sketchfit.engine.errors import InputError
from sketchfit.ui.actions import action
from sketchfit.ui.canvas.readings import shortened
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.canvas.sprites import class_icon
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import (
    named,
    plain_caption,
    plain_tip,
    show_error,
    tool_button,
)

_MOST_IN_MENU = 200


class Legend(QWidget):
    def __init__(self, sketch: Sketch, owner: QWidget) -> None:
        """`owner` holds the actions, so that their keys work while this is hidden."""
        super().__init__()
        self._sketch = sketch
        self._shown: object = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        group = QActionGroup(self)
        self.choices: list[QAction] = []
        for slot in range(len(CLASS_NAMES)):
            keys = str(slot + 1) if slot < 9 else ()
            choice = action(owner, f"class_{slot + 1}", "", partial(sketch.choose, slot), keys=keys)
            choice.setCheckable(True)
            self.choices.append(group.addAction(choice))
        self.add = action(owner, "add_class", "Add a class", sketch.add_class, "plus", "N")
        self.rename = action(owner, "rename_class", "Rename the class…", self._ask_name, keys="F2")
        self.buttons = [_Chip(choice, self) for choice in self.choices]
        for button in self.buttons:
            button.installEventFilter(self)
        self._more = named(QToolButton(self), "more_classes", "All classes")
        self._more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._more.setMenu(QMenu(self))
        self._more.menu().aboutToShow.connect(self._list_all)
        self._add_button = tool_button(self.add)
        self._add_button.setParent(self)
        sketch.document.changed.connect(self._follow)
        sketch.chosen.connect(self._follow)
        theme().changed.connect(self._follow)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonDblClick:
            self._ask_name()
            return True
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._squeeze()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 2 * theme().font(small=True).pixelSize() + 10)

    @property
    def _names(self) -> list[str]:
        return [label_text(label) for label in self._sketch.data.classes or ()]

    @Slot()
    def _follow(self) -> None:
        sketch = self._sketch
        state = sketch.data.classes, sketch.label, theme().colours, theme().presenting
        if state == self._shown:
            return
        self._shown, names = state, self._names
        self.updateGeometry()
        for slot, choice in enumerate(self.choices):
            choice.setVisible(slot < len(names))
            choice.setChecked(slot == sketch.label)
            if slot < len(names):
                key = f" ({slot + 1})" if slot < 9 else ""
                choice.setText(plain_caption(shortened(names[slot], 40)))
                choice.setIcon(class_icon(slot))
                choice.setToolTip(plain_tip(f"{names[slot]}{key}\nDouble-click to rename."))
                self.buttons[slot].setAccessibleName(f"Class {names[slot]}")
        self.add.setEnabled(sketch.can_add_class)
        self.rename.setEnabled(bool(names))
        self._squeeze()

    def _squeeze(self) -> None:
        """Take a second row, then shorten the names. Any that still do not fit go in a menu."""
        names, side = self._names, self._add_button.sizeHint().height()
        shown = list(zip(self.buttons, names, strict=False))
        crowded = self._sketch.can_add_class or len(names) > len(shown)
        for rows, letters in ((1, 24), (1, 14), (2, 18), (2, 12), (2, 9), (2, 7), (2, 5), (2, 4)):
            room = self.width() - (side + 12) * (crowded or letters == 4)
            height = side if rows == 1 else self.height() // 2
            top = (self.height() - rows * height) // 2
            widths = [chip.set_name(shortened(name, letters), rows > 1) for chip, name in shown]
            boxes = [box.translated(0, top) for box in _flow(widths, room, rows, height)]
            if len(boxes) == len(shown):
                break
        for slot, chip in enumerate(self.buttons):
            chip.setVisible(slot < len(boxes))
            if slot < len(boxes):
                chip.setGeometry(boxes[slot])
        hidden = len(names) - len(boxes)
        self._more.setText(f"+{hidden}")
        self._more.setVisible(hidden > 0)
        self._add_button.setVisible(self._sketch.can_add_class and not hidden)
        for button in self._more, self._add_button:
            button.resize(button.sizeHint())
            left = min(
                max((box.right() for box in boxes), default=0), self.width() - button.width()
            )
            button.move(left + 1, (self.height() - button.height()) // 2)

    @Slot()
    def _list_all(self) -> None:
        menu = self._more.menu()
        menu.clear()
        for slot, name in enumerate(self._names[:_MOST_IN_MENU]):
            entry = menu.addAction(class_icon(slot), plain_caption(shortened(name, 40)))
            entry.triggered.connect(lambda _=False, slot=slot: self._sketch.choose(slot))

    def _ask_name(self) -> None:
        slot, dialog = int(self._sketch.label), QInputDialog(self)
        dialog.setWindowTitle("Rename the class")
        dialog.setLabelText("Name")
        dialog.setTextValue(self._names[slot])
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(partial(self._rename, slot))
        dialog.resize(340, dialog.sizeHint().height())
        dialog.open()

    def _rename(self, slot: int, name: str) -> None:
        try:
            self._sketch.rename_class(slot, name)
        except InputError as error:
            show_error(self, str(error))


class _Chip(QToolButton):
    """A class's symbol and name, in less room than a styled button takes."""

    def __init__(self, choice: QAction, parent: QWidget) -> None:
        super().__init__(parent)
        self.setDefaultAction(choice)
        self.setObjectName(f"{choice.objectName()}_button")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._name, self._small = "", False

    def set_name(self, name: str, small: bool) -> int:
        """Returns the width that it needs."""
        self._name, self._small = name, small
        self.update()
        metrics = QFontMetrics(theme().font(small))
        return metrics.height() + metrics.horizontalAdvance(name) + (9 if small else 15)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme().font(self._small))
            fill = "accent_soft" if self.isChecked() else "hover"
            painter.setBrush(theme().colour(fill, self.isChecked() or self.underMouse()))
            painter.setPen(theme().colour("accent", self.hasFocus()))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            side, left = painter.fontMetrics().height(), 2 if self._small else 5
            self.icon().paint(painter, QRect(left, 0, side, self.height()))
            painter.setPen(theme().colour("ink"))
            box = self.rect().adjusted(left + side + 2, 0, 0, 0)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, self._name)


def _flow(widths: list[int], room: int, rows: int, height: int) -> list[QRect]:
    """Boxes of these widths set like words in lines, for as many as fit."""
    boxes, left, line = [], 0, 0
    for width in widths:
        if left + width > room:
            left, line = 0, line + 1
        if line >= rows or width > room:
            break
        boxes.append(QRect(left, line * height, width, height))
        left += width
    return boxes
