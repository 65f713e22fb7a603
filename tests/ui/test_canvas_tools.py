"""Drawing and editing points, by mouse and by keyboard."""

import numpy as np
import pytest
from canvas_user import FOUR, Button, Key, Modifier, User, near
from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QInputDialog

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.ui.theme import theme


@pytest.fixture
def user(qtbot, start_session):
    return lambda data=FOUR: User(qtbot, start_session(data))


def test_a_click_adds_a_point_of_the_chosen_class_and_a_right_click_removes_it(user):
    me = user()
    me.key("2")
    me.click((1, 2))
    assert (me.data.x[-1], me.data.y[-1]) == (near([1, 2]), 1)
    assert me.colour_at(me.data.x[-1]) == theme().colour(1).name()
    me.click((0, 0), button=Button.RightButton)
    assert len(me.data) == 5
    me.click((1.05, 2), button=Button.RightButton)
    assert np.array_equal(me.data.x, FOUR.x)


def test_a_click_on_an_axis_adds_nothing(user, qtbot):
    me = user()
    qtbot.mouseClick(me.canvas.viewport(), Button.LeftButton, pos=QPoint(5, 200))
    assert me.data is FOUR


@pytest.mark.parametrize("tool", "blmer")
def test_a_gesture_is_one_undo_and_leaves_the_axes_alone(user, tool):
    me = user()
    lens = me.canvas.sketch.lens
    me.key(tool, "2")
    me.drag((-3, -3), (-3, 0), (-3, 3), (0, 3), (30, 3))
    assert me.data is not FOUR
    assert me.canvas.sketch.lens == lens
    me.document.undo()
    assert me.data is FOUR


def test_the_brush_keeps_to_its_size_and_follows_its_density(user):
    me, counts = user(), []
    me.key("b")
    me.slide("brush_size", 20)
    for density in 5, 20:
        me.slide("brush_density", density)
        me.drag((-2, 0), (2, 0))
        counts.append(len(me.data) - 4)
        assert np.abs(me.data.x[4:, 1]).max() < 21 * me.canvas.sketch.lens.pixel[0]
        me.document.undo()
    assert counts[1] / counts[0] == pytest.approx(4, rel=0.2)


def test_the_line_draws_a_function_with_the_noise_asked_for(user):
    me = user(blank("regression"))
    me.key("l")
    me.slide("line_noise", 0)
    me.drag((-4, -2), (0, 0), (4, 2))
    assert me.data.y == near(me.data.x[:, 0] / 2)
    me.document.undo()
    me.slide("line_noise", 10)
    me.slide("line_density", 40)
    me.drag((-4, 0), (4, 0))
    assert np.all(np.diff(me.data.x[:, 0]) > 0)
    assert me.data.y.std() / -me.canvas.sketch.lens.pixel[1] == pytest.approx(10, rel=0.3)


def test_move_carries_a_point_or_a_selection_and_delete_removes_the_selection(user):
    me = user()
    me.key("m")
    me.drag((3, 3), (2, 2), (2, 1))
    assert me.data.x == near([[-3, -3], [-3, 3], [2, 1], [3, -3]])
    me.drag((-3.4, 3.3), (-2, -3.3))
    me.drag((-3, 0), (-1, 0))
    assert me.data.x == near([[-1, -3], [-1, 3], [2, 1], [3, -3]])
    me.key(Key.Key_Delete)
    assert me.data.ids.tolist() == [3, 4]


def test_undo_in_the_middle_of_a_move_ends_it(user, qtbot):
    me = user()
    me.key("m")
    qtbot.mousePress(me.canvas.viewport(), Button.LeftButton, pos=me.pixel((3, 3)))
    me.hover((2, 2))
    me.document.undo()
    me.hover((1, 1))
    qtbot.mouseRelease(me.canvas.viewport(), Button.LeftButton)
    assert me.data is FOUR


def test_the_eraser_and_relabel_catch_all_that_a_quick_stroke_crosses(user):
    me = user()
    me.key("r", "2")
    me.drag((-4, 3), (4, 3))
    assert me.data.y.tolist() == [0, 1, 1, 1]
    me.key("e")
    me.drag((-4, -3), (4, -3))
    assert me.data.ids.tolist() == [2, 3]
    me.key(Key.Key_Delete, modifier=Modifier.ShiftModifier)
    assert (len(me.data), me.data.classes) == (0, FOUR.classes)
    assert "draw" in me.canvas.message


def test_drawing_from_the_keyboard(user):
    me = user(blank("classification"))
    me.key(Key.Key_Return, Key.Key_Right, Key.Key_Up, Key.Key_Return)
    step = 12 * me.canvas.sketch.lens.pixel[0]
    assert me.data.x == near([[0, 0], [step, step]])
    me.key(Key.Key_Delete, "l")
    me.qtbot.keyPress(me.canvas, Key.Key_Shift)
    for _ in range(10):
        me.canvas.keyPressEvent(
            QKeyEvent(QKeyEvent.Type.KeyPress, Key.Key_Left, Modifier.ShiftModifier)
        )
    me.qtbot.keyRelease(me.canvas, Key.Key_Shift)
    assert len(me.data) in (13, 14)
    me.document.undo()
    assert len(me.data) == 1


def test_classes_are_added_up_to_twelve_and_renamed(user, qtbot):
    me = user()
    me.key(*"n" * 15)
    me.click((0, 0))
    assert (len(me.data.classes), me.data.y[-1]) == (12, 11)
    assert all(button.isVisible() for button in me.panel.legend.buttons)
    qtbot.mouseClick(me.panel.legend.buttons[0], Button.LeftButton)
    me.key(Key.Key_F2)
    dialog = me.panel.findChild(QInputDialog)
    dialog.setTextValue("<b>R&D")
    dialog.accept()
    assert me.data.classes[:2] == ("<b>R&D", "B")
    assert me.panel.legend.choices[0].text() == "<b>R&&D"
    assert "<b>" not in me.panel.legend.choices[0].toolTip()
    with pytest.raises(InputError, match="already"):
        me.canvas.sketch.rename_class(0, " b")


def test_with_one_feature_a_class_is_drawn_on_its_own_level(user):
    me = user(Dataset.of((Feature("hours"),), "passed", (0, 1), [1, 2, 4, 5], [0, 0, 1, 1]))
    me.key("2")
    me.click((3, 0.3))
    assert (me.data.x[-1], me.data.y[-1]) == (near([3]), 1)
    assert me.colour_at((3, 1)) == theme().colour(1).name()


def test_a_surface_is_drawn_with_the_value_in_hand(user, qtbot):
    me = user(Recipe(shape="surface").generate())
    field = me.panel.value_scale.field
    field.selectAll()
    qtbot.keyClicks(field, "-0.75\r")
    me.click((0, 0))
    assert me.data.y[-1] == -0.75
