"""What the canvas shows: its points, its axes, its slices and its hints."""

from dataclasses import replace

import numpy as np
import pytest
from canvas_user import FOUR, Button, User, near
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.examples import find_example
from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.ui.canvas.axes import date_ticks, number_texts
from sketchfit.ui.canvas.points import Picture
from sketchfit.ui.theme import theme


@pytest.fixture
def user(qtbot, start_session):
    return lambda data=FOUR: User(qtbot, start_session(data))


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
    level = me.canvas.sketch.plane.places(me.data)[1][2]
    me.drag((edge, level), (19_020, level + 1))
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


def test_the_square_waves_overshoot_is_in_view(user):
    wave = find_example("square-wave")
    low, high = user(wave.dataset()).canvas.sketch.lens.up
    fitted = wave.model(solver="closed-form", harmonics=40).fit(wave.dataset())
    curve = fitted.predict(np.linspace(-2, 2, 2000)[:, None])
    assert low < curve.min() < -1.15 and 1.15 < curve.max() < high


def test_a_misclassified_point_still_shows_its_class(user, settle):
    me = user(FOUR.add([[-3, -1], [-3, 1], [3, -1], [3, 1], [-2.5, 0]], [0, 0, 1, 1, 1]))
    me.session.step()
    frame = settle(me.session, lambda frame: frame.newest_step)
    assert frame.figures["mistakes"].marks[0].x.tolist() == [-2.5]
    assert me.colour_at((-2.5, 0)) == theme().colour(1).name()


def test_images_take_the_canvass_place_and_the_pad_reads_a_drawing(user, settle, qtbot):
    me = user(find_example("digits-01").dataset())
    board, session = me.panel.board, me.session
    session.step()
    figures = settle(session, lambda frame: frame.newest_step).figures
    assert "readings" in figures and "fit" not in figures and not me.canvas.isVisible()

    board.entries["pad"].trigger()
    settle(session, lambda frame: "pad" in frame.figures)
    plot = board.figures.plot

    def pixel(box, across, down):
        place = np.interp(across, (0, 1), box[:2]), np.interp(down, (0, 1), box[2:])
        return plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(*place)))

    qtbot.mousePress(plot.viewport(), Button.LeftButton, pos=pixel(plot.figure.pad, 0.5, 0.1))
    qtbot.mouseMove(plot.viewport(), pixel(plot.figure.pad, 0.5, 0.9))
    qtbot.mouseRelease(plot.viewport(), Button.LeftButton)
    assert "reads this as 1" in settle(session).figures["pad"].caption
    clear = pixel(plot.figure.spots[0].box, 0.5, 0.5)
    qtbot.mouseClick(plot.viewport(), Button.LeftButton, pos=clear)
    assert "reads this" not in settle(session).figures["pad"].caption

    board.entries["slice"].trigger()
    assert {"fit", "pad"} & settle(session).figures.keys() == {"fit"}
    board.entries["worst"].trigger()
    me.document.change(replace(me.document.work, data=FOUR), "Open")
    assert "fit" in settle(session, lambda frame: frame.snapshot).figures
    assert me.canvas.isVisible() and not board.tabs.isVisible()
