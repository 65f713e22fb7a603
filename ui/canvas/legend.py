"""The classes, as a legend that also chooses."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Slot
from PySide6.QtGui import QAction, QActionGroup, QResizeEvent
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
    STRETCH,
    named,
    plain_caption,
    plain_tip,
    row,
    show_error,
    tool_button,
)

_MOST_IN_MENU = 200


class Legend(QWidget):
    def __init__(self, sketch: Sketch, owner: QWidget) -> None:
        """`owner` holds the actions, so that their keys work while this is hidden."""
        super().__init__()
        self._sketch, self._shown = sketch, None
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
        self.buttons = [tool_button(choice, text=True) for choice in self.choices]
        for button in self.buttons:
            button.installEventFilter(self)
        self._more = named(QToolButton(), "more_classes", "All classes")
        self._more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._more.setMenu(QMenu(self))
        self._more.menu().aboutToShow.connect(self._list_all)
        self._add_button = tool_button(self.add)
        self.setLayout(row(*self.buttons, self._more, self._add_button, STRETCH, spacing=0))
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
        return QSize(0, self._add_button.sizeHint().height())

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
        self._add_button.setVisible(sketch.can_add_class)
        self._squeeze()

    def _squeeze(self) -> None:
        """Shorten the names until they fit. Classes that still do not are in the last menu."""
        names = self._names
        buttons = self.buttons[: len(names)]
        room = self.width() - self._add_button.sizeHint().width()
        for letters in (24, 14, 10, 7, 4):
            for choice, name in zip(self.choices, names, strict=False):
                choice.setIconText(plain_caption(shortened(name, letters)))
            widths = [button.sizeHint().width() for button in buttons]
            if sum(widths) <= room:
                break
        count = len(buttons)
        while count and sum(widths[:count]) > room - 30 * (count < len(names)):
            count -= 1
        for slot, button in enumerate(self.buttons):
            button.setVisible(slot < count)
        self._more.setText(f"+{len(names) - count}")
        self._more.setVisible(count < len(names))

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
        dialog.open()

    def _rename(self, slot: int, name: str) -> None:
        try:
            self._sketch.rename_class(slot, name)
        except InputError as error:
            show_error(self, str(error))
