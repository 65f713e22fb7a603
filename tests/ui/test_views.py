"""The plots and the inspector, as a user meets them."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from sketchfit.engine import SVM, LinearRegression, NeuralNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.marks import Area, Bars, Curves, Dots, Images, Labels, Table
from sketchfit.engine.views.catalogue import LOG_COST
from sketchfit.engine.views.scene import Viewport
from sketchfit.ui.plots.chart import Chart
from sketchfit.ui.plots.cost import CostPanel
from sketchfit.ui.plots.equation import EquationStrip
from sketchfit.ui.plots.inspector import Inspector
from sketchfit.ui.plots.page import as_text
from sketchfit.ui.plots.pixels import Pixels, dashes, merged
from sketchfit.ui.plots.renderers import MarkLayer
from sketchfit.ui.theme import theme

LINE = Recipe(shape="line", count=30).generate()
PLANE = Viewport((0, 1), (-5, 5), (-5, 5), (0, 0), (600, 500))
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def chart(qtbot):
    chart = Chart("Test")
    qtbot.addWidget(chart)
    chart.resize(400, 300)
    chart.setRange(xRange=(0, 10), yRange=(0, 10), padding=0)
    chart.show()
    return chart


@pytest.fixture
def inspect(qtbot, start_session, settle):
    def start(tab, data=None, model=None, viewport=PLANE):
        session = start_session(data, model)
        session.set_viewport(viewport)
        inspector = Inspector(session)
        qtbot.addWidget(inspector)
        inspector.resize(330, 390)
        inspector.show()
        inspector.show_tab(tab)
        settle(session, lambda frame: tab in frame.figures)
        qtbot.wait(30)
        settle(session)
        return session, inspector

    return start


def pixel(plot, x, y):
    return plot.mapFromScene(plot.view_box.mapViewToScene(QPointF(x, y)))


def colour_at(plot, x, y):
    return plot.grab().toImage().pixelColor(pixel(plot, x, y)).name()


def middle_of(plot, spot):
    return pixel(plot, np.mean(spot.box[:2]), np.mean(spot.box[2:]))


def test_marks_land_where_their_numbers_say_and_follow_the_theme(chart):
    layer = MarkLayer(chart.view_box)
    strength, first = np.array([[[1.0, 0], [0, 0]]]), np.zeros((1, 2, 2), int)
    layer.show(
        [
            Dots(np.array([7.0]), np.array([3.0]), "test", 12),
            Curves(np.array([-1e300, 1e300]), np.array([9.0, 9.0]), "truth", 5),
            Images(np.array([[0, 6, 0, 6.0]]), strength, first, (1,), smooth=False, framed=True),
        ]
    )
    try:
        for scheme in "dark", "light":
            theme().set_scheme(scheme)
            colours = theme().colours
            assert colour_at(chart, 7, 3) == colours.test
            assert colour_at(chart, 3.3, 9) == colours.truth
            assert colour_at(chart, 1.3, 1.3) == colours.classes[1]
            assert colour_at(chart, 1.3, 4.5) == colours.surface
    finally:
        theme().set_scheme("system")
    items = list(chart.view_box.childGroup.childItems())
    layer.clear()
    assert colour_at(chart, 7, 3) == theme().colours.surface
    layer.show([Dots(np.array([1.0]), np.array([1.0]))])
    assert set(chart.view_box.childGroup.childItems()) == set(items)


def test_wild_values_neither_raise_nor_move_the_axes(chart):
    wild = np.array([0, np.nan, np.inf, -np.inf, 1e308, -1e308, 5, 6])
    cells = np.tile(wild, (2, 8, 1))
    chart.view_box.enableAutoRange()
    before = chart.grab() and chart.view_box.viewRange()
    MarkLayer(chart.view_box).show(
        [
            Curves(wild, wild[::-1], dashed=True, arrow=True),
            Curves(wild[:0], wild[:0]),
            Curves(wild[::-1], wild),
            Dots(wild, wild, size=wild),
            Area(np.arange(8.0), wild, wild[::-1]),
            Bars(wild.reshape(2, 4)),
            Labels(wild, wild, list("abcdefgh")),
            Images(np.array([[0, 1, 0, 1], wild[:4]]), cells, np.zeros(cells.shape, int), (0,)),
        ]
    )
    chart.grab()
    assert chart.view_box.viewRange() == before


def test_lines_are_cut_to_the_plot_merged_and_dashed():
    pixels = Pixels((1, 1), (0, 0), (100, 100))
    cut = pixels.segments(np.array([-1e6, 1e6]), np.array([-1e6, 1e6]))
    assert np.allclose(cut, [[-20, -20, 120, 120]])
    x = np.linspace(0, 100, 65)
    straight = merged(pixels.segments(x, 0 * x))
    assert len(straight) == 8 and straight[0, 0] == 0 and straight[-1, 2] == 100
    assert np.sum(np.diff(dashes(straight, 1)[:, [0, 2]])) == pytest.approx(60)


def test_an_axis_label_stays_text(chart):
    chart.set_labels("<b>x</b> & y", "")
    assert chart.axes[0].label.toPlainText().strip() == "<b>x</b> & y"


def test_only_the_tab_on_show_is_worked_out(inspect, settle):
    session, inspector = inspect("surface")
    inspector.show_tab("roc")
    assert {"roc", "surface", "parameters"} & set(settle(session).figures) == {"roc"}
    inspector.add_tab("mine", "Mine", QLabel("mine"))
    inspector.show_tab("mine")
    assert "roc" not in settle(session).figures
    inspector.show_tab("roc")
    inspector.hide()
    assert "roc" not in settle(session).figures


def test_tabs_follow_the_model_and_all_stay_in_sight(inspect, settle):
    session, inspector = inspect("network", model=NeuralNetwork(layers=(3,)))
    for key in inspector.tabs:
        button = inspector.findChild(object, f"tab_{key}_button")
        assert button.isVisible() and button.parent().rect().contains(button.geometry())
    session.document.set_model(SVM(), "Model")
    settle(session, lambda frame: frame.snapshot)
    assert inspector.current == "parameters" and "duality" in inspector.tabs
    session.document.undo()
    settle(session, lambda frame: frame.snapshot)
    assert inspector.current == "network"
    session.views_asked.emit(("residuals", "working"))
    assert inspector.current == "working"


@pytest.mark.parametrize("enlarged", [False, True])
def test_a_click_on_the_surface_starts_from_there(inspect, settle, qtbot, enlarged):
    session, inspector = inspect("surface", LINE, LinearRegression(solver="gd"), None)
    inspector.enlarge.setChecked(enlarged)
    if enlarged:
        inspector.figures.window().resize(1000, 700)
    qtbot.wait(30)
    settle(session)
    plot = inspector.figures.plot
    assert (plot.zoom > 1) == enlarged
    qtbot.mouseClick(plot.viewport(), LEFT, pos=pixel(plot, 4, 9))
    start = session.call(lambda lab: lab.run.at(0).state.weights).result(30)
    assert np.allclose(start, [4, 9], atol=0.2)
    plot.window().close()
    assert not inspector.enlarge.isChecked() and plot.zoom == 1


def test_the_network_has_buttons_and_shows_a_neuron_on_the_canvas(inspect, settle, qtbot):
    session, inspector = inspect("network", model=NeuralNetwork(layers=(3,)))
    plot = inspector.figures.plot
    spots = {spot.tip.split(",")[0]: spot for spot in plot.figure.spots}
    qtbot.mouseClick(plot.viewport(), LEFT, pos=middle_of(plot, spots["h1.2"]))
    assert "h1.2" in settle(session).figures["neuron"].caption
    qtbot.mouseClick(plot.viewport(), LEFT, pos=middle_of(plot, spots["Add a neuron"]))
    assert session.document.model.layers == (4,)
    assert "neuron" not in settle(session).figures
    assert session.document.undo_name == "Add a neuron"


def test_an_svms_cost_on_a_log_scale_is_its_height_above_its_lowest(qtbot, start_session, settle):
    session = start_session(model=SVM())
    panel = CostPanel(session)
    qtbot.addWidget(panel)
    session.views_asked.emit((LOG_COST,))
    session.set_speed(math.inf)
    session.play()
    costs = settle(session, lambda frame: frame.snapshot and frame.snapshot.outcome).history[:, 1]
    (curve,) = (mark for mark in panel.chart.marks.marks if mark.colour == "train")
    assert len(costs) > 20 and np.allclose(10 ** curve.y[:20], costs[:20] - costs.min())


def test_with_no_model_the_last_ones_tabs_are_gone(inspect, settle):
    session, inspector = inspect("surface", LINE, LinearRegression(), None)
    session.document.edit_points(LINE.take(np.arange(0)), "Clear")
    settle(session, lambda frame: frame.message)
    assert inspector.tabs == ["parameters"] and "no model" in inspector.figures.message.text()
    session.document.undo()
    settle(session, lambda frame: frame.snapshot)
    assert inspector.current == "surface"


def test_the_working_is_typeset_and_can_be_copied(inspect, qtbot):
    _, inspector = inspect("working", LINE, LinearRegression(solver="adam", l2=0.1), None)
    page = inspector.figures.page
    qtbot.waitUntil(lambda: len(page.pictures) == 4 and all(page.pictures.values()), timeout=30_000)
    assert page.horizontalScrollBar().maximum() == 0
    inspector.figures.copy.trigger()
    assert "weight\tθ\tg\tnew θ\nbias\t0\t-" in QGuiApplication.clipboard().text()


def test_a_copied_table_is_numbers_and_inert_text():
    text = as_text([Table(["term", "w"], [["=cmd()", "−1.5"], ["x", "−2×10⁻⁷"]])])
    assert text == "term\tw\n'=cmd()\t-1.5\nx\t-2e-7"


def test_the_equation_is_typeset_copied_and_never_left_behind(qtbot, start_session, settle):
    session = start_session(LINE, LinearRegression(solver="closed-form"))
    strip = EquationStrip(session)
    qtbot.addWidget(strip)
    strip.resize(700, 40)
    strip.show()
    session.step()
    settle(session, lambda frame: frame.snapshot.step == 1)
    slope, intercept = np.polyfit(LINE.x[:, 0], LINE.y, 1)
    qtbot.waitUntil(lambda: strip.formula.plain == f"y = {intercept:.4g} + {slope:.4g}·x")
    qtbot.waitUntil(lambda: strip.picture is not None, timeout=30_000)
    with qtbot.waitSignal(session.notice):
        strip.copy.trigger()
    assert QGuiApplication.clipboard().text() == f"y = {intercept:.6g} + {slope:.6g}·x"
    session.document.edit_points(LINE.take(np.arange(1)), "Erase")
    settle(session, lambda frame: not frame.snapshot)
    assert strip.picture is None and not strip.copy.isEnabled()
