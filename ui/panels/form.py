"""A column of editors for one group of settings. Only those that apply are shown."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import Declaration, Settings, declarations
from sketchfit.ui.panels.editors import Editor, editor_for
from sketchfit.ui.widgets import column


def reworded(error: InputError, kind: type[Settings], name: str) -> str:
    """A setting's error, with its label in place of its command-line flag."""
    declared = declarations(kind)[name]
    return str(error).replace(declared.flag, declared.setting.label)


class SettingsForm(QWidget):
    edited = Signal(str, object, object)  # as `Editor.edited`

    def __init__(self, includes: Callable[[Declaration], bool], one_line: bool = False) -> None:
        super().__init__()
        self._includes, self._one_line = includes, one_line
        self._kind: type[Settings] | None = None
        self._editors: dict[str, Editor] = {}
        self._column = column(spacing=4)
        self.setLayout(self._column)

    @property
    def is_empty(self) -> bool:
        return all(editor.isHidden() for editor in self._editors.values())

    def show_values(self, settings: Settings, chosen: Mapping[str, Any]) -> None:
        if type(settings) is not self._kind:
            self._build(type(settings))
        for name, editor in self._editors.items():
            if editor.isHidden() == (applies := settings.applies(name)):
                editor.setVisible(applies)
            editor.show_value(getattr(settings, name), chosen.get(name))

    def _build(self, kind: type[Settings]) -> None:
        for editor in self._editors.values():
            editor.blockSignals(True)  # a half-typed value is not for the next model
            editor.hide()
            editor.deleteLater()
        included = list(filter(self._includes, declarations(kind).values()))
        # Inherited settings come first in a class, but a model's own are what it is about.
        included.sort(key=lambda declared: declared.name in ("l1", "l2", "steps", "tol", "seed"))
        self._kind, self._editors = kind, {}
        for declared in included:
            editor = self._editors[declared.name] = editor_for(declared, self._one_line)
            editor.hide()
            editor.edited.connect(self.edited)
            self._column.addWidget(editor)
