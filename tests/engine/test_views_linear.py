"""The numbers behind the views of a linear regression and of the cost surface."""

import numpy as np
import pytest
from figures import BLOBS, CUBIC, HILLS, MOONS, columns, draw, labelled, points, value
from sklearn import linear_model

from sketchfit.engine import LinearRegression, LogisticRegression, NeuralNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.examples.example import find_example
from sketchfit.engine.experiments.pins import Pin
from sketchfit.engine.marks import Table
from sketchfit.engine.views.surface import costs_on_grid


@pytest.mark.parametrize(
    "settings", [{"basis": "polynomial", "degree": 4}, {"basis": "fourier", "harmonics": 15}]
)
def test_terms_sum_to_the_fit(settings):
    run = LinearRegression(solver="gd", **settings).start(CUBIC).advance(30)
    curves = draw("terms", run).marks
    assert np.allclose(sum(curve.y for curve in curves), run.predict(curves[0].x[:, None]))


def test_optimum_floor_bands_and_residuals_match_statsmodels():
    import statsmodels.api as sm

    run = LinearRegression(solver="gd", basis="polynomial", degree=3).start(CUBIC).advance(3)
    referee = sm.OLS(CUBIC.y, np.vander(CUBIC.x[:, 0], 4)).fit()
    ghost = labelled(draw("optimum", run), "optimum")
    assert np.allclose(ghost.y, referee.predict(np.vander(ghost.x, 4)))
    assert draw("floor", run).level == pytest.approx(referee.ssr / len(CUBIC))
    for label, new_point in ("95% confidence", False), ("95% prediction", True):
        band = labelled(draw("bands", run), label)
        limits = referee.get_prediction(np.vander(band.x, 4)).conf_int(obs=new_point)
        assert np.allclose(np.column_stack([band.low, band.high]), limits)
    ends = draw("residuals", run).marks[0].y.reshape(-1, 3)
    assert np.allclose(ends[:, :2], np.column_stack([CUBIC.y, run.predict(CUBIC.x)]))


def test_the_square_wave_stands_beside_four_over_pi_k():
    example = find_example("square-wave")
    run = example.model(solver="closed-form").start(example.dataset()).advance()
    table = columns(draw("parameters", run), "term")
    true = [0] + [k % 2 * 4 / (np.pi * k) for k in range(1, len(table["true"]))]
    assert np.allclose(table["true"], true, rtol=1e-3)
    assert np.allclose(table["coefficient"], true, rtol=0.02, atol=0)
    assert "10" not in draw("equation", run).blocks[0].plain.replace("0.10", "")
    learned, known = (labelled(draw("coefficients", run), k).boxes for k in ("learned", "true"))
    assert np.allclose(learned[:, 1], known[:, 1], atol=1)


def test_an_exponential_is_straight_on_the_log_scale():
    data = Recipe(shape="exponential").generate()
    line = draw("log-scale", LinearRegression(log_target=True).start(data).advance()).marks[1]
    assert np.allclose(line.y, np.polyval(np.polyfit(data.x[:, 0], np.log10(data.y), 1), line.x))


@pytest.mark.parametrize("lasso", [0, 1])
def test_the_penalty_path_matches_scikit_learn(lasso):
    figure = draw("path", LinearRegression(l1=0.01 * lasso).start(HILLS), penalty=lasso)
    x = (HILLS.x - HILLS.x.mean(axis=0)) / HILLS.x.std(axis=0)
    curves = [labelled(figure, name) for name in ("x1", "x2")]
    for place in 5, 35, 50:
        penalty = 10 ** curves[0].x[place]
        referee = linear_model.Ridge(penalty * len(x))
        referee = linear_model.Lasso(penalty / 2, tol=1e-12) if lasso else referee
        assert np.allclose([c.y[place] for c in curves], referee.fit(x, HILLS.y).coef_, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (LinearRegression(solver="gd", l1=0.1, l2=0.2, cost="half-sse"), HILLS),
        (LogisticRegression(solver="gd", l2=0.01), BLOBS),
        (NeuralNetwork(layers=(3,), l2=0.01, precision="double"), MOONS),
    ],
)
def test_the_surface_is_the_real_cost(model, data):
    run = model.start(data).advance(5)
    objective, weights = run.learner.objective, run.state.weights
    xs, ys = np.linspace(-1, 2, 30), np.linspace(-2, 1, 30)
    costs = costs_on_grid(objective, weights, [0, 2], xs, ys, nodes=15)
    for row, column in (0, 0), (7, 21), (29, 12):
        trial = weights.copy()
        trial[[0, 2]] = xs[column], ys[row]
        assert costs[row, column] == pytest.approx(objective.cost(trial), rel=1e-3)


def test_the_surface_shows_the_path_the_way_down_and_other_runs():
    data, model = Recipe(shape="line").generate(), LinearRegression(solver="gd", rate=0.05)
    run, other = model.start(data).advance(6), model.changed(solver="adam").start(data).advance(3)
    unscaled = model.changed(scale="none", rate=None).start(data).advance(3)
    figure = draw("surface", run, pins=(Pin.of("adam", 0, other), Pin.of("raw", 1, unscaled)))
    assert np.array_equal(
        points(labelled(figure, "gd")), [run.at(k).state.weights for k in range(7)]
    )
    assert np.array_equal(points(labelled(figure, "adam"))[-1], other.state.weights)
    assert "raw" not in [getattr(mark, "label", "") for mark in figure.marks]
    assert np.array_equal(figure.weights_at(3, -4), [3, -4])
    start, end = points(labelled(figure, "downhill"))
    move = run.advance(1).state.weights - start
    assert np.allclose((end - start) / np.linalg.norm(end - start), move / np.linalg.norm(move))


def shown_coefficients(model, x, y):
    return columns(draw("parameters", model.start(x, y).advance()), "term")["coefficient"]


def test_rounding_error_is_shown_as_zero():
    x = np.linspace(-1, 3, 25)[:, None]
    cubic = LinearRegression(basis="polynomial", degree=3)
    assert shown_coefficients(cubic, x, 2 * x[:, 0] ** 2).tolist() == [0, 0, 2, 0]
    wave = find_example("square-wave")
    for solver in "gd", "closed-form", "lbfgs":
        run = wave.model(solver=solver).start(wave.dataset()).advance(241)
        tables = [block for block in draw("working", run).blocks if isinstance(block, Table)]
        sizes = np.abs(
            [value(c) for t in tables if t.header[0] != "row" for r in t.rows for c in r[1:]]
        )
        assert sizes[sizes > 0].min() > 1e-13, solver


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_a_coefficient_that_is_small_because_of_its_units_is_shown(scale):
    x = np.random.default_rng(0).normal(size=(30, 2)) * [1, 1e17]
    model, y = LinearRegression(scale=scale), 5 + x @ [2, 3e-17]
    assert np.allclose(shown_coefficients(model, x, y), [5, 2, 3e-17], atol=0)
    theta = columns(draw("working", model.start(x, y).advance()), "weight")["θ"]
    assert np.allclose(theta, [5, 2, 3e-17], atol=0)
    years = np.arange(1990.0, 2020)[:, None]
    cubic = model.changed(basis="polynomial", degree=3)
    shown = shown_coefficients(cubic, years, 1e-20 * (years[:, 0] - 2000) ** 3)
    assert np.allclose(shown, 1e-20 * np.array([-8e9, 1.2e7, -6e3, 1]), rtol=1e-3, atol=0)
