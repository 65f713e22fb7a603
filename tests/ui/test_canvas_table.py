import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.ui.actions import action
from sketchfit.ui.canvas.points_table import PointsTable
from sketchfit.ui.canvas.readings import typed_value, value_text

KEYS = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}


@pytest.fixture
def table_of(qtbot, start_session):
    def make(data):
        session = start_session(data)
        table = PointsTable(session)
        qtbot.addWidget(table)
        table.resize(330, 350)
        with qtbot.waitActive(table):
            table.show()
            table.activateWindow()
        return table, session

    return make


@pytest.fixture
def type_in(qtbot):
    def send(text):
        for letter in text:
            qtbot.keyClick(QApplication.focusWidget(), KEYS.get(letter, letter))
            QApplication.processEvents()

    return send


def test_a_homework_problem_is_typed_straight_in_and_predicted(table_of, type_in, settle, qtbot):
    table, session = table_of(blank("regression").hold_out(0.9))
    table.add.trigger()
    type_in("1\t3\n2\n5\t3\t7\n")
    data = session.document.data
    assert (data.x.ravel().tolist(), data.y.tolist()) == ([1, 2, 3], [3, 5, 7])
    assert not data.held_out.any()
    session.set_speed(np.inf)
    session.play()
    settle(session, lambda frame: frame.snapshot and frame.snapshot.outcome)
    qtbot.keyClicks(table.input, "10")
    assert float(table.answer.text().removeprefix("y = ")) == pytest.approx(21, abs=1e-3)
    qtbot.keyClicks(table.input, ", 2")
    assert table.answer.text() == "Type 1 value: “x”."


def test_a_bad_cell_is_asked_for_again_and_a_new_label_is_a_new_class(table_of, type_in, qtbot):
    table, session = table_of(blank("classification"))
    table.add.trigger()
    with qtbot.waitSignal(session.notice) as notice:
        type_in("1\t2,5\t")
    assert "“x2” must be a number" in notice.args[0]
    type_in("2.5\tb\n0\t0\t-1\n4\t4\t-1.0\n")
    data = session.document.data
    assert data.x.tolist() == [[1, 2.5], [0, 0], [4, 4]]
    assert [data.classes[int(slot)] for slot in data.y] == ["B", -1, -1]


def test_a_cell_is_edited_and_merely_opening_one_changes_nothing(table_of, type_in):
    data = Recipe().generate()
    table, session = table_of(data)
    action(table, "class_7", "A shortcut of the window's", lambda: None, keys="7")
    table.view.setFocus()
    table.view.setCurrentIndex(table.model.index(3, 1))
    type_in("\n\n")
    assert session.document.data is data
    type_in("7\n")
    assert session.document.data.x[3].tolist() == [data.x[3, 0], 7]


def test_undo_closes_an_editor_that_would_now_be_on_another_point(table_of, type_in):
    data = Recipe().generate()
    table, session = table_of(data)
    session.document.edit_points(data.remove(np.array([0])), "Erase")
    table.view.setFocus()
    table.view.setCurrentIndex(table.model.index(3, 1))
    type_in("7")
    session.document.undo()
    type_in("\n")
    assert session.document.data is data


def test_a_million_rows_change_side_and_are_deleted(table_of, qtbot):
    table, session = table_of(Recipe(count=10**6).generate())
    table.view.setFocus()
    table.view.selectRow(5)
    qtbot.keyClick(table.view, Qt.Key.Key_Delete)
    assert session.document.data.ids[4:6].tolist() == [5, 7]
    assert not table.delete.isEnabled()
    table.view.selectAll()
    table.swap.trigger()
    assert session.document.data.held_out.all()
    table.model.setData(table.model.index(0, 3), 0, Qt.ItemDataRole.CheckStateRole)
    assert session.document.data.held_out[:2].tolist() == [False, True]


@pytest.mark.parametrize(
    ("feature", "value", "wrong"),
    [
        (Feature("x"), 0.1 + 0.2, "1e999"),
        (Feature("x"), np.nan, "nan"),
        (Feature("day", "date"), 19_000.5, "3/4/2020"),
        (Feature("size", "category", ("S", "?", "L")), 1, "XL"),
    ],
)
def test_what_a_cell_shows_can_be_typed_back(feature, value, wrong):
    assert np.array_equal(typed_value(feature, value_text(feature, value)), value, equal_nan=True)
    with pytest.raises(InputError, match=feature.name):
        typed_value(feature, wrong)
