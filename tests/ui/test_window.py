"""The window's own wiring: menus, generated panels, presentation mode and help."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QMenu, QPushButton, QWidgetItem
from shiboken6 import Shiboken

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
    wanted = keyed + window.equation.menu_actions
    assert [each.objectName() for each in wanted if each not in in_menus] == []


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


def test_starting_weights_that_no_longer_fit_can_be_cleared(window, settle):
    window.document.set_model(window.document.model.changed(initial_weights=(1,) * 6), "Set")
    settle(window.session, lambda frame: frame.snapshot)
    window.document.set_model(window.document.model.changed(basis="polynomial"), "Set")
    settle(window.session, lambda frame: frame.refused)
    assert window.status.fix_button.text() == "Clear the starting weights"
    window.status.fix_button.click()
    model = settle(window.session, lambda frame: frame.snapshot).snapshot.model
    assert (model.basis, model.initial_weights) == ("polynomial", None)


def test_a_blank_canvas_starts_on_the_first_class_and_shows_that_it_waits(window, settle):
    sketch = window.canvas_panel.canvas.sketch
    sketch.choose(2)
    window.opening.open_example("blank")
    settle(window.session)
    assert sketch.label == 0
    for text in ("Pause", "Train"):
        window.transport.train.trigger()
        settle(window.session)
        assert window.transport.train.iconText() == text


def test_long_numbers_are_shortened_to_fit(window, settle):
    ticks = window.cost.chart.axes[1].tickStrings
    assert ticks([0, 5e5, 1e6, 1.5e6], 1, 5e5) == ["0", "5e5", "1e6", "1.5e6"]
    assert ticks([0.5, 1], 1, 0.5) == ["0.5", "1.0"]
    window.model_panel.advanced.click()
    assert type_into(window, "steps", "2000000").text() == "2e6"
    assert settle(window.session).snapshot.model.steps == 2_000_000


def test_tab_goes_round_the_whole_window_in_reading_order(window, settle):
    window.model_panel.choose("svm")
    settle(window.session, lambda frame: frame.snapshot)
    names = []
    while len(names) == len(set(names)):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        names.append(window.focusWidget().objectName())
    assert names[-1] == names[0] == "examples_button"
    order = ["model", "kernel", "advanced", "class_1_button", "canvas", "train_button", "speed"]
    assert [name for name in names if name in order] == order
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Backtab)
    assert window.focusWidget().objectName() == names[-2]
    # Qt deletes a layout's items unannounced, and a wrapper left behind corrupts memory.
    assert not any(type(each) is QWidgetItem for each in Shiboken.getAllValidWrappers())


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
