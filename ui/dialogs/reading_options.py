"""The overrides for how a file is read. Each is automatic until set, and shows what was found."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from sketchfit.engine.settings import flag
from sketchfit.ui.canvas.readings import shortened
from sketchfit.ui.panels.editors import Choice
from sketchfit.ui.widgets import column, named, plain_label

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table


class Override(NamedTuple):
    label: str
    choices: dict[Any, str]
    typed: bool = False  # any other value can be typed


_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030")
OVERRIDES = {
    "sheet": Override("Sheet", {}, typed=True),
    "delimiter": Override(
        "Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"}, True
    ),
    "decimal": Override("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": Override("Header", {True: "Yes", False: "No"}),
    "skip_rows": Override("Skip rows", {count: str(count) for count in range(11)}, typed=True),
    "day_first": Override("Dates", {True: "Day first", False: "Month first"}),
    "encoding": Override("Encoding", {name: name for name in _ENCODINGS}, typed=True),
}
_FLAGS = {
    **{flag(name): override.label for name, override in OVERRIDES.items()},
    **{"--no-header": "Header: No", "--month-first": "Dates: Month first"},
    **{"--day-first": "Dates: Day first", "--missing": "Missing values"},
    **{"--features": "Features", "--target": "Target", "--task": "Task"},
}


def reworded(message: str) -> str:
    """With the names of the dialog's controls in place of the command line's."""
    return re.sub(
        r"“[^”]*”|--[a-z][a-z-]*",
        lambda m: f"‘{_FLAGS[m[0]]}’" if m[0] in _FLAGS else m[0],
        message,
    )


class OverrideBar(QWidget):
    edited = Signal()

    def __init__(self, overrides: dict[str, Any]) -> None:
        super().__init__()
        self.overrides = dict(overrides)
        self.boxes: dict[str, Choice] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (name, override) in enumerate(OVERRIDES.items()):
            self.boxes[name] = box = named(Choice(), f"read_{name}", override.label)
            box.setEditable(override.typed)
            box.activated.connect(lambda _, name=name: self._take(name))
            if editor := box.lineEdit():
                box.setCompleter(None)  # type: ignore[arg-type]
                editor.editingFinished.connect(lambda name=name: self._take(name))
            grid.addLayout(column(plain_label(override.label, "muted"), box, spacing=2), 0, place)
        self.show_found(None)

    def show_found(self, table: "Table | None") -> None:
        for name, box in self.boxes.items():
            choices, value = dict(OVERRIDES[name].choices), self.overrides.get(name)
            if name == "sheet":
                choices = {sheet: shortened(sheet, 40) for sheet in table.sheets} if table else {}
                box.setEnabled(table is None or bool(choices))
            found = getattr(table.options, name) if table and value is None else None
            box.clear()
            box.addItem("Auto" if found is None else f"Auto: {choices.get(found, found)}")
            for choice, text in (
                choices if value is None else {value: str(value)} | choices
            ).items():
                box.addItem(text, choice)
                if choice == value:
                    box.setCurrentIndex(box.count() - 1)
            if editor := box.lineEdit():
                editor.setCursorPosition(0)

    def _take(self, name: str) -> None:
        box = self.boxes[name]
        text, value = box.currentText(), box.currentData()
        if (box.currentIndex() and value is None) or text != box.itemText(box.currentIndex()):
            value = text or None
            if name == "skip_rows":
                value = int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
        if value != self.overrides.get(name):
            self.overrides[name] = value
            self.edited.emit()
