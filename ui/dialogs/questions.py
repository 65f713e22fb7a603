"""Small questions about files: where to save, and whether to go on."""

import re
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sketchfit.engine.errors import InputError
from sketchfit.engine.export.atomic import check_writable
from sketchfit.ui.preferences import preferences
from sketchfit.ui.widgets import named, show_error

Button = QMessageBox.StandardButton


def question(
    parent: QWidget, name: str, text: str, buttons: Button, default: Button
) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Question, "Sketchfit", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDefaultButton(default)
    if discard := box.button(Button.Discard):
        discard.setText("&Discard")
    for button in box.buttons():
        button.setIcon(QIcon())
    box.finished.connect(box.deleteLater)
    return named(box, name, text)


def ask_where_to_save(
    parent: QWidget,
    title: str,
    name: str,
    extension: str,
    inputs: Iterable[Path | None] = (),
    others: Iterable[str] = (),
) -> Path | None:
    """A path that can be written and is none of `inputs`; or None.

    It ends in `extension`, unless the user types one of the `others`."""
    folder = Path(str(preferences().value("save_folder", "")))
    stem = re.sub(r"\W+", "_", name).strip("_")[:80] or "untitled"
    typed, _ = QFileDialog.getSaveFileName(
        parent, title, str(folder / (stem + extension)), f"{extension[1:]} files (*{extension})"
    )
    if not typed:
        return None
    path = Path(typed if typed.lower().endswith((extension, *others)) else typed + extension)
    try:
        check_writable(path, filter(None, inputs))
    except InputError as error:
        show_error(parent, str(error))
        return None
    # The file dialog has asked only about the name as it was typed.
    if path != Path(typed) and path.exists():
        text = f"{path.name} already exists. Replace it?"
        if (
            question(parent, "replace", text, Button.Yes | Button.No, Button.No).exec()
            != Button.Yes
        ):
            return None
    preferences().setValue("save_folder", str(path.parent))
    return path
