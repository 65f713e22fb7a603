from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QInputDialog, QSlider

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.ui.canvas.axes import date_ticks, number_texts
from sketchfit.ui.canvas.panel import CanvasPanel
from sketchfit.ui.canvas.points import Picture
from sketchfit.ui.theme import theme

Key, Button, Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
PLANE = Feature("x1"), Feature("x2")
FOUR = Dataset.of(PLANE, "class", ("A", "B"), [[-3, -3], [-3, 3], [3, 3], [3, -3]], [0, 0, 1, 1])


class User:
    """Mouse and key events, at places in the data's units."""

    def __init__(self, qtbot, session):
        self.qtbot, self.session, self.document = qtbot, session, session.document
        self.panel = CanvasPanel(session)
        self.canvas = self.panel.canvas
        qtbot.addWidget(self.panel)
        self.panel.resize(780, 600)
        with qtbot.waitActive(self.panel):
            self.panel.show()
            self.panel.activateWindow()
        self.canvas.setFocus()
        qtbot.wait(1)

    @property
    def data(self):
        return self.document.data

    def pixel(self, place):
        return self.canvas.position_of(*place).toPoint()

    def key(self, *keys, modifier=Modifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(self.canvas, key, modifier)

    def hover(self, place):
        self.qtbot.mouseMove(self.canvas.viewport(), self.pixel(place))

    def drag(self, *places, button=Button.LeftButton):
        pixels, surface = [self.pixel(place) for place in places], self.canvas.viewport()
        self.qtbot.mousePress(surface, button, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(surface, pixel)
        self.qtbot.mouseRelease(surface, button, pos=pixels[-1])

    click = drag

    def slide(self, name, value):
        self.panel.findChild(QSlider, name).setValue(value)

    def colour_at(self, place):
        self.qtbot.waitUntil(lambda: not self.canvas.points.busy)
        return self.canvas.grab().toImage().pixelColor(self.pixel(place)).name()


@pytest.fixture
def user(qtbot, start_session):
    return lambda data=FOUR: User(qtbot, start_session(data))


def near(values):
    return pytest.approx(np.array(values, float), abs=0.04)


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


def test_pan_zoom_and_fit_tell_the_worker_what_is_in_view(user):
    me = user()
    first = me.session.request.viewport
    me.key("h")
    me.drag((0, 0), (1, 2))
    moved = me.session.request.viewport
    assert np.subtract(first.x_range, moved.x_range) == near([1, 1])
    assert np.subtract(first.y_range, moved.y_range) == near([2, 2])
    for _ in range(400):
        me.canvas.zoom(1.4)
    assert 0 < np.ptp(me.session.request.viewport.x_range) < 1e-9
    me.key("f")
    assert me.session.request.viewport.x_range == near(first.x_range)
    assert me.data is FOUR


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


def test_test_points_are_hollow(user):
    me = user(replace(FOUR, held_out=np.array([True, False, False, False])))
    assert me.colour_at((-3, -3)) == theme().colours.surface
    assert me.colour_at((-3, 3)) == theme().colour(0).name()
    assert [text for _, text in me.panel.footer.key] == ["3 train", "1 test"]


@pytest.mark.parametrize("count", [800, 70_000])
def test_a_patched_picture_is_the_same_as_a_fresh_one(user, qtbot, count):
    me = user(Recipe(count=count, noise=0).generate().hold_out(0.2))
    points, start = me.canvas.points, me.data.x[0]
    qtbot.waitUntil(lambda: not points.busy)
    picture = points.picture
    me.slide("erase_size", 6)
    for tool in "ebm":
        me.key(tool)
        me.drag(me.data.x[0], start + 0.2, start + 0.3)
    assert points.picture is picture
    assert picture.data is me.data
    fresh = Picture(me.data, picture.plane, picture.style)
    list(fresh.paint())
    # Which of two dots on one pixel shows is a matter of chance.
    kind = QImage.Format.Format_Alpha8 if count > 60_000 else picture.image.format()
    assert fresh.image.convertToFormat(kind) == picture.image.convertToFormat(kind)


def test_hover_gives_the_place_and_the_prediction_there(user, settle):
    me = user(Recipe(shape="line", noise=0).generate())
    me.session.set_speed(np.inf)
    me.session.play()
    settle(me.session, lambda frame: frame.snapshot and frame.snapshot.outcome)
    me.hover((4, 20))
    words = me.canvas.reading.split()
    assert float(words[2]) == pytest.approx(4, abs=0.02)
    assert float(words[-1]) == pytest.approx(3 + 2 * float(words[2]), abs=1e-3)


def test_the_hint_goes_with_the_first_step_and_no_model_leaves_no_picture(user, settle):
    me = user()
    settle(me.session, lambda frame: frame.snapshot)
    assert me.canvas.hinting
    me.session.step()
    settle(me.session, lambda frame: frame.newest_step)
    assert me.canvas.marks
    me.key("e")
    me.drag((3, -3), (3, 3))
    settle(me.session, lambda frame: not frame.snapshot)
    assert not me.canvas.hinting
    assert "second class" in me.canvas.message
    assert not me.canvas.marks


def test_the_show_menu_switches_views_and_an_example_resets_them(user, settle):
    me = user(Recipe(shape="line").generate())
    settle(me.session, lambda frame: frame.snapshot)
    entries = {entry.objectName()[5:]: entry for entry in me.panel.show_menu.actions()}
    on = next(key for key in entries if VIEWS[key].default)
    off = next(key for key in entries if not VIEWS[key].default)
    entries[on].trigger()
    assert on not in settle(me.session).figures
    me.session.views_asked.emit((off,))
    assert {on, off} <= settle(me.session).figures.keys()
    assert entries[on].isChecked()


def test_the_view_follows_new_data_and_typed_points_until_the_user_moves_it(user):
    me = user()
    me.document.edit_points(me.data.add([50, 60], 0), "Add point")
    assert me.canvas.sketch.lens.up[1] > 60
    me.canvas.zoom(2)
    lens = me.canvas.sketch.lens
    me.document.edit_points(me.data.add([500, 600], 0), "Add point")
    assert me.canvas.sketch.lens == lens
    recipe = Recipe()
    me.document.change(replace(me.document.work, data=recipe.generate(), recipe=recipe), "Generate")
    assert me.canvas.sketch.lens.up[1] < 8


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


def test_categories_snap_dates_read_as_dates_and_missing_values_stay_missing(user):
    features = Feature("day", "date"), Feature("size", "category", ("S", "M", "L"))
    x = [[19_000, 0], [19_100, 2], [np.nan, 1]]
    me = user(Dataset.of(features, "class", ("A", "B"), x, [0, 1, 1]))
    me.click((19_050, 1.3))
    assert me.data.x[-1] == pytest.approx([19_050, 1], abs=0.3)
    assert "day = 2022-02-2" in me.canvas.reading
    assert "size = M" in me.canvas.reading
    assert "1 at the edge" in me.panel.footer.key[-1][1]
    me.key("m")
    edge = me.canvas.sketch.lens.across[0] + 1
    me.drag((edge, 1), (19_020, 2))
    assert np.array_equal(me.data.x[2], [np.nan, 2], equal_nan=True)


def test_date_ticks_fall_on_round_dates():
    assert date_ticks((-10, 7400), 5)[:2] == [(-1826, "1965"), (0, "1970")]
    assert [text for _, text in date_ticks((0, 1), 4)] == [
        "1970-01-01",
        "06:00",
        "12:00",
        "18:00",
        "1970-01-02",
    ]


def test_a_slice_shows_the_telling_features_and_says_why_it_cannot_be_drawn_on(user, qtbot):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(200, 64)), np.arange(200) % 2
    x[:, [10, 40]] += 4 * y[:, None]
    data = Dataset.of(tuple(Feature(f"p{j}") for j in range(64)), "class", ("A", "B"), x, y)
    me = user(data)
    slicer = me.panel.slicer
    assert slicer.isVisible()
    assert "slice" in slicer.note.text()
    assert me.session.request.viewport.columns == (10, 40)
    with qtbot.waitSignal(me.session.notice) as notice:
        me.click((1, 1))
    assert "all 64 features" in notice.args[0]
    assert me.data is data

    slicer.scroller.setValue(slicer.scroller.maximum())
    me.slide("hold_63", 10**6)
    assert me.session.request.viewport.held[63] == pytest.approx(x[:, 63].max(), abs=0.01)
    slicer.axes[0].activated.emit(40)
    assert me.session.request.viewport.columns == (40, 10)

    me.document.change(replace(me.document.work, data=FOUR), "Open")
    me.click((1, 1))
    assert (len(me.data), slicer.isVisible()) == (5, False)


@pytest.mark.parametrize(
    ("values", "spacing", "texts"),
    [
        ([1_000_001, 1_000_002], 1, ["1,000,001", "1,000,002"]),
        ([-0.25, -1e-17], 0.25, ["-0.25", "0.00"]),
        ([0, 2e-9], 2e-9, ["0", "2e-09"]),
        ([1.0e12, 1.2e12], 2e11, ["1e+12", "1.2e+12"]),
    ],
)
def test_neighbouring_ticks_read_differently(values, spacing, texts):
    assert number_texts(values, 1, spacing) == texts
