import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from sketchfit.engine import SVM, NeuralNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.marks import Images
from sketchfit.ui.dialogs.sweep import SweepDialog
from sketchfit.ui.tasks import RUNNING


@pytest.fixture
def dialog(qtbot, start_session, settle):
    session = start_session(Recipe(shape="moons", count=60).generate(), SVM(task="classification"))
    settle(session)
    qtbot.addWidget(window := QWidget())
    dialog = SweepDialog(window, session)
    dialog.show()
    qtbot.waitExposed(dialog)
    yield dialog
    dialog.close()
    qtbot.waitUntil(lambda: not RUNNING, timeout=60_000)


def start(dialog, **varied):
    for i, (name, text) in enumerate(varied.items()):
        dialog.choosers[i].setCurrentIndex(dialog.choosers[i].findData(name))
        if text:
            dialog.values[i].setText(text)
    dialog.start_button.click()


def finish(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.task is None, timeout=120_000)


def test_a_click_on_the_heat_map_loads_that_cell(dialog, qtbot):
    start(dialog, C="0.5, 5, 50", gamma="0.2, 2")
    finish(qtbot, dialog)
    chart, document = dialog.chart, dialog.document
    assert not dialog.isModal()
    assert isinstance(chart.layer.marks[0], Images)
    where = chart.mapFromScene(chart.view_box.mapViewToScene(QPointF(2, 0)))
    qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=where)
    assert (document.model.C, document.model.gamma) == (50, 0.2)
    assert dialog.reading.text().startswith("C = 50, γ = 0.2: ")
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Return):
        qtbot.keyClick(chart, key)
    assert (document.model.C, document.model.gamma) == (5, 2)
    dialog.best_button.click()
    assert document.model == dialog.sweep.models[dialog.sweep.best.place]
    assert "changed" not in dialog.status.text()


def test_a_learning_curve_has_nothing_to_load(dialog, qtbot):
    start(dialog, points="")
    finish(qtbot, dialog)
    assert dialog.sweep.axes[0].values[-1] == 48
    assert len(dialog.sweep.cells) == 8
    assert not dialog.best_button.isEnabled()


def test_it_fills_in_live_and_can_be_cancelled(dialog, qtbot, settle):
    dialog.document.set_model(NeuralNetwork(task="classification", tol=0), "Network")
    settle(dialog.session)
    start(dialog, steps="1, 1e9")
    qtbot.waitUntil(lambda: dialog.status.text() == "Scored 1 of 2.", timeout=120_000)
    qtbot.waitUntil(lambda: dialog.bar.value() == 500)
    dialog.start_button.click()
    qtbot.waitUntil(lambda: not RUNNING, timeout=60_000)
    assert dialog.status.text() == "Cancelled after 1 of 2."
    assert dialog.best_button.isEnabled()


def test_old_scores_are_never_shown_as_current(dialog, qtbot):
    start(dialog, C="1, 10")
    finish(qtbot, dialog)
    dialog.document.edit_points(dialog.document.data.add([0, 0], 1), "Add")
    assert "changed" in dialog.status.text()
    dialog.document.undo()
    assert "changed" not in dialog.status.text()
    dialog.document.set_model(NeuralNetwork(task="classification"), "Network")
    assert (dialog.sweep, dialog.chart.layer.marks) == (None, [])
    assert dialog.choosers[0].currentData() == "layers"


def test_bad_values_are_named(dialog):
    start(dialog, C="1, <b>lots")
    assert dialog.task is None
    assert "'<b>lots'" in dialog.status.text()
