"""The shortcuts sheet and About."""

from collections.abc import Iterator
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLayout,
    QMenu,
    QWidget,
)

from sketchfit.ui.widgets import STRETCH, column, heading, named, plain_label, row

_NATIVE = QKeySequence.SequenceFormat.NativeText
_CANVAS = {
    "Use the tool": "Click or drag",
    "Remove a point": "Right-click",
    "Zoom": "Wheel",
    "Pan": "Middle-drag",
    "Move the pointer": "Arrows",
    "Click": "Enter",
    "Drag": "Shift+arrows",
}
_ABOUT = (
    "A playground for learning machine learning. Draw a dataset or open a file, watch an "
    "algorithm learn, and export what it found.\n\n"
    "Every learning algorithm is written from scratch, to be read. The rest stands on numpy, "
    "numba, Qt for Python and pyqtgraph. The digits are by E. Alpaydin and C. Kaynak, from the "
    "UCI Machine Learning Repository."
)


def show_shortcuts(window: QWidget, menus: list[QMenu]) -> None:
    """Read from the menus themselves, so that it cannot fall out of date."""
    sections = {"On the canvas": _CANVAS}
    for menu in menus:
        keys = {
            each.whatsThis() or each.iconText(): each.shortcut().toString(_NATIVE)
            for each in _entries(menu)
            if not (each.shortcut().isEmpty() or each.shortcut().toString().isdigit())
        }
        sections[menu.menuAction().iconText()] = keys
    sections["Draw"]["Choose the class"] = "1 – 9"
    columns = [QFormLayout(verticalSpacing=2, horizontalSpacing=18) for _ in range(3)]
    for title, keys in sorted(sections.items(), key=lambda section: -len(section[1])):
        form = min(columns, key=QFormLayout.rowCount)
        form.addRow(heading(title, first=not form.rowCount()))
        for name, key in keys.items():
            form.addRow(plain_label(key, role="strong"), plain_label(name))
    _show(window, "shortcuts", "Shortcuts", row(*columns, spacing=32))


def _entries(menu: QMenu) -> Iterator[QAction]:
    for entry in menu.actions():
        inner = QMenu.menuInAction(entry)
        yield from _entries(inner) if inner else [entry]


def show_about(window: QWidget) -> None:
    icon = QLabel()
    icon.setPixmap(QApplication.windowIcon().pixmap(72))
    words = plain_label(_ABOUT, wrap=True)
    words.setFixedWidth(400)
    title = plain_label(f"Sketchfit {version('sketchfit')}", role="title")
    _show(window, "about", "About", row(column(icon, STRETCH), column(title, words), spacing=18))


def _show(window: QWidget, name: str, title: str, content: QLayout) -> None:
    dialog = named(QDialog(window), name, title)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(content, buttons, spacing=12, margin=18))
    dialog.show()
