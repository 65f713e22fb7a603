"""The menu bar and the toolbar. Every action is in a menu."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QObject, QSize, Qt, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from sketchfit.engine.models.registry import MODELS
from sketchfit.ui.actions import action
from sketchfit.ui.dialogs.help import show_about, show_shortcuts
from sketchfit.ui.panels.model import title_of
from sketchfit.ui.preferences import preferences
from sketchfit.ui.theme import Scheme, theme
from sketchfit.ui.widgets import STRETCH, named, plain_caption, row, rule, tool_button

if TYPE_CHECKING:
    from sketchfit.ui.window import MainWindow

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.document = window, window.session.document
        self.menus: list[QMenu] = []
        opening, transport, new = window.opening, window.transport, partial(action, window)
        self.open = new("open", "&Open…", opening.ask_for_file, "folder-open-outline", Key.Open)
        self.undo = new("undo", "&Undo", self.document.undo, "undo", Key.Undo)
        self.redo = new("redo", "&Redo", self.document.redo, "redo", (Key.Redo, "Ctrl+Shift+Z"))
        self.columns = new("choose_columns", "Choose &columns…", opening.choose_columns)
        self.sweep = new(
            *("sweep", "S&weep a setting…", window.show_sweep, "chart-bell-curve", "Ctrl+K"),
            tip="Try many values of a setting, by cross-validation",
        )
        self.present = new(
            *("present", "&Presentation mode", window.set_presenting, "presentation", "F5"),
            tip="Large text and thick lines, without the side panels",
            checkable=True,
        )
        self.shortcuts = new(
            "shortcuts", "&Shortcuts", self._show_shortcuts, "help-circle-outline", ("F1", "?")
        )
        for each, text in (self.undo, "Undo"), (self.redo, "Redo"), (self.sweep, "Sweep"):
            each.setIconText(text)

        quit_keys = Key.Quit, "Ctrl+Q"
        self._menu(
            "&File",
            *(self.open, opening.recent_menu, None, *window.files.actions, None),
            new("quit", "&Quit", window.close, keys=quit_keys),
        )
        self._menu(
            "&Edit",
            *(self.undo, self.redo, None),
            *window.equation.menu_actions,
            new("paste", "&Paste a table", opening.paste, keys=Key.Paste),
            *(self.columns, window.data_panel.reroll, None, window.lesson.editing),
        )
        gallery = new("gallery", "&Gallery…", opening.show_gallery, "view-grid-outline", "Ctrl+B")
        self.examples = self._menu("E&xamples", gallery, None)
        opening.fill_examples(self.examples)
        self._menu("&Draw", *window.canvas_panel.menu_actions)
        self._menu(
            "&Train",
            *(transport.train, transport.step, transport.back, transport.reset, None),
            *(
                transport.faster,
                transport.slower,
                None,
                self._model_menu(),
                window.status.fix,
                None,
            ),
            *(transport.pin, window.compare.unpin, window.compare.race, self.sweep),
        )
        side_views = _filled(QMenu("Side &view", window), window.inspector.menu_actions)
        self._menu(
            "&View",
            *(*window.canvas_panel.view_actions, None, window.canvas_panel.show_menu, side_views),
            *(window.cost.log_scale, window.lesson.shown, None, self._scheme_menu(), self.present),
        )
        self._menu("&Help", self.shortcuts, new("about", "&About", partial(show_about, window)))
        self.document.changed.connect(self._refresh)
        self._refresh()

    def toolbar(self) -> QWidget:
        files = {each.objectName(): each for each in self.window.files.actions}
        examples = named(QToolButton(), "examples_button", "Examples")
        examples.setText("Examples")
        examples.setMenu(self.examples)
        examples.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        examples.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        examples.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        examples.setProperty("role", "menu")
        theme().give_icon(examples, "school-outline")

        def buttons(*actions: QAction | None, text: bool = True) -> list[QToolButton]:
            return [tool_button(each, text) for each in actions if each]

        layout = row(
            *(examples, *buttons(self.open, files.get("save")), rule()),
            *(*buttons(self.undo, self.redo), STRETCH, *buttons(self.sweep, files.get("export"))),
            *(rule(), *buttons(self.present, self.shortcuts, text=False)),
            spacing=3,
        )
        layout.setContentsMargins(6, 2, 8, 2)
        bar = named(QWidget(), "toolbar", "Toolbar")
        bar.setLayout(layout)
        for button in bar.findChildren(QToolButton):
            button.setIconSize(QSize(18, 18))
        return bar

    def _menu(self, title: str, *entries: QAction | QMenu | None) -> QMenu:
        self.menus.append(_filled(self.window.menuBar().addMenu(title), entries))
        return self.menus[-1]

    def _model_menu(self) -> QMenu:
        choose = self.window.model_panel.choose
        entries = [
            action(self.window, f"model_{name}", title_of(kind), partial(choose, name))
            for name, kind in MODELS.items()
        ]
        return _filled(QMenu("&Model", self.window), entries)

    def _scheme_menu(self) -> QMenu:
        menu, group = QMenu("&Colours", self.window), QActionGroup(self)
        for scheme in get_args(Scheme):
            text = "Follow the system" if scheme == "system" else scheme.capitalize()
            entry = action(self.window, scheme, text, partial(_use_scheme, scheme), checkable=True)
            entry.setChecked(scheme == theme().scheme)
            menu.addAction(group.addAction(entry))
        return menu

    def _show_shortcuts(self) -> None:
        show_shortcuts(self.window, self.menus)

    @Slot()
    def _refresh(self) -> None:
        document = self.document
        for each, verb, name in (
            (self.undo, "&Undo", document.undo_name),
            (self.redo, "&Redo", document.redo_name),
        ):
            each.setText(f"{verb} {plain_caption(name[:1].lower() + name[1:])}".strip())
            each.setEnabled(bool(name))
        self.columns.setEnabled(document.work.table is not None)


def _filled(menu: QMenu, entries: Iterable[QAction | QMenu | None]) -> QMenu:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu


def _use_scheme(scheme: Scheme, chosen: bool) -> None:
    if chosen and scheme != theme().scheme:
        theme().set_scheme(scheme)
        preferences().setValue("scheme", scheme)
