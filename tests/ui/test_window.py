"""The window's own wiring: menus, generated panels, presentation mode and help."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QMenu, QPushButton

from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import declarations
from sketchfit.ui.panels.editors import Editor
from sketchfit.ui.theme import theme


def type_into(window, name, text):
    field = window.model_panel.findChild(QLineEdit, name)
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    return field


def test_every_key_does_one_thing_and_is_in_a_menu(window):
    keyed = [
        each
        for each in window.findChildren(QAction)
        if each.shortcuts() and each.shortcutContext() == Qt.ShortcutContext.WindowShortcut
    ]
    keys = Counter(key.toString() for each in keyed for key in each.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    in_menus = {each for menu in window.findChildren(QMenu) for each in menu.actions()}
    assert [each.objectName() for each in keyed if each not in in_menus] == []


@pytest.mark.parametrize("name", MODELS)
def test_the_panel_shows_the_settings_that_apply(window, settle, name):
    window.model_panel.choose(name)
    window.model_panel.advanced.click()
    model = settle(window.session).snapshot.model
    shown = {e.declared.name for e in window.model_panel.findChildren(Editor) if e.isVisible()}
    offered = [d.name for d in declarations(MODELS[name]).values() if d.setting.group != "hidden"]
    assert shown == set(filter(model.applies, offered))


def test_a_typed_value_is_taken_and_a_bad_one_refused_by_its_label(window, settle):
    assert type_into(window, "rate", "0.00025").text() == "2.5e-4"
    assert settle(window.session).snapshot.model.rate == 0.00025
    assert type_into(window, "rate", "-1").text() == "2.5e-4"
    assert window.status.text.text() == "Learning rate must be above 0, not -1.0."


def test_the_status_line_s_button_cures_a_diverged_run(window, settle):
    window.opening.open_example("rate-too-high")
    window.session.set_speed(float("inf"))
    window.session.play()
    settle(window.session, lambda frame: frame.snapshot and frame.snapshot.status == "diverged")
    assert "Diverged" in window.status.text.text()
    window.findChild(QPushButton, "fix_button").click()
    settle(window.session, lambda frame: frame.snapshot.status == "converged")
    assert window.status.text.text().startswith("Converged")


def test_presenting_enlarges_the_text_and_hides_all_but_the_pictures(window, settle):
    usual = theme().font().pixelSize()
    window.menus.present.trigger()
    assert theme().font().pixelSize() > usual and theme().scale > 1
    assert not (window.left.isVisible() or window.side_view.isVisible())
    window.opening.open_example("spiral")
    settle(window.session, lambda frame: frame.snapshot)
    assert window.side_view.isVisible() and not window.left.isVisible()
    QTest.keyClick(window, Qt.Key.Key_Escape)
    assert window.left.isVisible() and theme().font().pixelSize() == usual
    assert "Presentation" not in window.status.text.text()


@pytest.mark.parametrize(
    ("name", "words"), [("shortcuts", {"Space", "F6", "1 – 9"}), ("about", {"Sketchfit"})]
)
def test_help(window, name, words):
    window.findChild(QAction, name).trigger()
    dialog = window.findChild(QDialog, name)
    text = "\n".join(label.text() for label in dialog.findChildren(QLabel))
    assert all(word in text for word in words)
    dialog.reject()
