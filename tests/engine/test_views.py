"""The numbers behind each view, against independent calculations."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model, metrics

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import InputError
from sketchfit.engine.examples.example import find_example
from sketchfit.engine.experiments.pins import Pin
from sketchfit.engine.marks import Curves, Images, Labels, Series, Table, Words
from sketchfit.engine.views.catalogue import VIEWS, views_for
from sketchfit.engine.views.effort import spread
from sketchfit.engine.views.scene import Scene, Viewport
from sketchfit.engine.views.surface import costs_on_grid

BLOBS = Recipe(classes=3, noise=0.4, count=150).generate()
MOONS = Recipe(shape="moons", noise=0.25, count=120).generate()
CUBIC = Recipe(shape="polynomial", count=40).generate()
HILLS = Recipe(shape="surface", count=80).generate()


def viewport_of(data):
    columns = (0, 1)[: len(data.features)]
    up = data.x[:, 1] if len(columns) == 2 else data.y
    spans = [(np.nanmin(v) - 0.5, np.nanmax(v) + 0.5) for v in (data.x[:, 0], up)]
    return Viewport(columns, *spans, tuple(np.nan_to_num(data.x[0])), (690, 500))


def draw(key, run, moving=False, pins=(), **options):
    scene = Scene(run.now(), run, viewport_of(run.data), pins, options, moving)
    with np.errstate(all="ignore"):
        return VIEWS[key].draw(scene)


def labelled(figure, label):
    (mark,) = (mark for mark in figure.marks if getattr(mark, "label", None) == label)
    return mark


def points(mark):
    both = np.column_stack([mark.x, mark.y])
    return both[~np.isnan(both).any(axis=1)]


def value(text):
    raised = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
    return float(text.replace("×10", "e").translate(raised))


def columns(figure, first_title, wanted=None):
    table = next(
        block
        for block in figure.blocks
        if isinstance(block, Table) and block.header[0] == first_title
        and (wanted is None or wanted in block.header)
    )  # fmt: skip
    cells = np.array([[value(text) for text in row[1:]] for row in table.rows])
    return dict(zip(table.header[1:], cells.T, strict=True))


def on_paper(figure):
    """Each line of arithmetic in the working, as what it comes to and what it claims."""
    for block in figure.blocks:
        for line in block.text.splitlines() if isinstance(block, Words) else ():
            if found := re.fullmatch(r"[vsθηδ] = ([^=]*[×/][^=]*) = ([^ ]+)", line):
                sums, claim = (
                    re.sub(r"−?[\d.]+(×10[⁻⁰¹²³⁴-⁹]+)?", lambda n: repr(value(n[0])), part)
                    for part in found.groups()
                )
                sums = re.sub(r"√([\d.e-]+)", r"√(\1)", sums).replace("²", "**2")
                sums = sums.replace("×", "*").replace("−", "-").replace("√", "sqrt")
                yield eval(sums, {"sqrt": np.sqrt}), float(claim.strip("()"))


def awkward_data():
    random = np.random.default_rng(0)
    x = np.column_stack([random.integers(3, size=60), random.normal(size=(60, 3))])
    x[::7, 1], x[:, 3] = np.nan, 5
    features = (Feature("<b>kind", "category", ("a", "b", "c")), *map(Feature, ("u_1", "$v", "w")))
    classes = Dataset.of(features, "y", ("z", "unused", "m", "a"), x, random.choice([0, 2, 3], 60))
    one = (Feature("x"),)
    return {
        "blobs": BLOBS.hold_out(0.2),
        "cubic": CUBIC.hold_out(0.2),
        "hills": HILLS,
        "mixed classes": classes,
        "mixed values": replace(classes, classes=None, y=x[:, 2] * 1e9),
        "one feature": Dataset.of(one, "y", (0, 1, 2), np.arange(9), np.arange(9) // 3),
        "two points": Dataset.of(one, "y", None, [1, 1], [4, 4]),
        "two classes": Dataset.of(one, "y", ("a", "b"), [1, 2], [0, 1]),
        "digits": find_example("digits").dataset().take(np.arange(120)),
    }


MODELS = {
    "linear": LinearRegression(solver="gd"),
    "diverging": LinearRegression(solver="gd", rate=50, basis="polynomial"),
    "lasso": LinearRegression(l1=0.1, no_intercept=True),
    "closed form": LinearRegression(l2=0.1),
    "logistic": LogisticRegression(solver="adam", batch=7),
    "newton": LogisticRegression(solver="newton", no_intercept=True, l2=0.1),
    "svm": SVM(),
    "linear svm": SVM(kernel="linear"),
    "rbf": RBFNetwork(centres=4),
    "network": NeuralNetwork(layers=(3, 1)),
    "no layers": NeuralNetwork(layers=(), solver="lbfgs"),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_view_draws_or_says_why_not(name):
    model, drawn = MODELS[name], set()
    for data in awkward_data().values():
        if data.task not in model.tasks():
            continue
        run = model.start(data)
        for steps, moving in (0, True), (1, True), (40, False):
            snapshot = run.advance(steps).now()
            pins = (Pin.of("Run 1", 0, run.branch(0)),)
            for view in views_for(snapshot, viewport_of(data)):
                try:
                    figure = draw(view.key, run, moving, pins)
                except InputError as error:
                    assert str(error).endswith(".")
                    continue
                drawn.add(view.key)
                for axis in figure.axes or ():
                    assert np.isfinite(axis.span).all() and axis.span[0] < axis.span[1], view.key
                for mark in figure.marks:
                    if isinstance(mark, Images):
                        assert len(mark.boxes) == len(mark.strength)
                        assert mark.strength.shape == mark.which.shape
                        assert mark.which.max() < len(mark.colours)
                    elif hasattr(mark, "y"):
                        assert mark.x.shape == mark.y.shape, view.key
    assert {"fit", "parameters", "equation", "working"} <= drawn


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize(
    "model", [LogisticRegression(), SVM(), SVM(kernel="linear"), NeuralNetwork(steps=60)]
)
def test_regions_and_boundary_agree_with_the_predictions(model, moving):
    run = model.start(replace(BLOBS, classes=("z", "a", "m"))).advance()
    image, line = draw("fit", run, moving).marks
    (left, right, bottom, top), (rows, count) = image.boxes[0], image.which.shape[1:]
    xs = left + (right - left) * (np.arange(count) + 0.5) / count
    ys = bottom + (top - bottom) * (np.arange(rows) + 0.5) / rows
    predicted = run.predict(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    shaded = np.array(run.data.classes)[np.array(image.colours)[image.which.ravel()]]
    assert np.mean(shaded == predicted) > 0.995

    turns = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    around = points(line)[:, None] + 0.1 * np.column_stack([np.cos(turns), np.sin(turns)])
    classes = run.predict(around.reshape(-1, 2)).reshape(-1, 8)
    assert len(classes) > 50 and np.mean((classes != classes[:, :1]).any(axis=1)) > 0.99


def test_an_untrained_model_shades_and_blames_nothing():
    for model in LogisticRegression(), SVM(), RBFNetwork():
        run = model.start(BLOBS)
        assert not draw("fit", run).marks and not draw("mistakes", run).marks
    run = NeuralNetwork().start(BLOBS)
    assert "Untrained" in draw("fit", run).caption and not draw("mistakes", run).marks


def test_mistakes_are_the_misclassified_points_of_both_sides():
    data = BLOBS.hold_out(0.3)
    run = SVM(kernel="linear").start(data).advance()
    wrong = run.predict(data.x) != np.array(data.classes)[data.y.astype(int)]
    assert wrong[data.held_out].any()
    marked = points(draw("mistakes", run).marks[0])
    assert sorted(map(tuple, marked)) == sorted(map(tuple, data.x[wrong]))


def test_a_pinned_run_is_dashed_in_its_own_colour():
    best, run = LinearRegression().start(CUBIC).advance(), LinearRegression().start(CUBIC)
    curve = labelled(draw("fit", run, pins=(Pin.of("Run 1", 3, best),)), "Run 1")
    assert curve.dashed and curve.colour == Series(3)
    assert np.allclose(curve.y, np.polyval(np.polyfit(CUBIC.x[:, 0], CUBIC.y, 1), curve.x))


def test_one_feature_gives_the_s_curve():
    x = np.arange(8.0)[:, None]
    y = [0, 0, 1, 0, 1, 0, 1, 1]
    curve = labelled(draw("fit", LogisticRegression().start(x, y).advance()), "P(1)")
    referee = linear_model.LogisticRegression(C=1e12, tol=1e-10).fit(x, y)
    assert np.allclose(curve.y, referee.predict_proba(curve.x[:, None])[:, 1], atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{"basis": "polynomial", "degree": 4}, {"basis": "fourier", "harmonics": 15}]
)
def test_terms_sum_to_the_fit(settings):
    run = LinearRegression(solver="gd", **settings).start(CUBIC).advance(30)
    curves = draw("terms", run).marks
    assert np.allclose(sum(curve.y for curve in curves), run.predict(curves[0].x[:, None]))


def test_bumps_sum_to_the_fit_and_centres_are_where_they_peak():
    run = RBFNetwork(centres=5).start(CUBIC).advance()
    curves, bias = draw("bumps", run).marks, run.state.weights[0]
    assert np.allclose(bias + sum(c.y for c in curves), run.predict(curves[0].x[:, None]))
    peaks = [curve.x[np.abs(curve.y).argmax()] for curve in curves]
    assert np.allclose(labelled(draw("centres", run), "centre").x, peaks, atol=0.03)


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
        points(labelled(figure, "path")), [run.at(k).state.weights for k in range(7)]
    )
    assert np.array_equal(points(labelled(figure, "adam"))[-1], other.state.weights)
    assert "raw" not in [getattr(mark, "label", "") for mark in figure.marks]
    assert np.array_equal(figure.weights_at(3, -4), [3, -4])
    start, end = points(labelled(figure, "downhill"))
    move = run.advance(1).state.weights - start
    assert np.allclose((end - start) / np.linalg.norm(end - start), move / np.linalg.norm(move))


def distance_to(line, places):
    start, along = np.column_stack([line.x, line.y])[:-1], np.diff([line.x, line.y]).T
    share = np.sum((places[:, None] - start) * along, axis=2) / (np.sum(along**2, axis=1) + 1e-30)
    nearest = start + share.clip(0, 1)[..., None] * along
    return np.nanmin(np.linalg.norm(nearest - places[:, None], axis=2), axis=1)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("data", [MOONS, BLOBS], ids=["two", "three"])
def test_margins_pass_through_the_free_support_vectors(kernel, data):
    from sklearn.svm import SVC

    figure = draw("margins", SVM(kernel=kernel, C=2, tol=1e-8).start(data).advance())
    x = (data.x - data.x.mean(axis=0)) / data.x.std(axis=0)
    referee = SVC(kernel=kernel, C=2, tol=1e-8).fit(x, data.y)
    at_c = np.abs(referee.dual_coef_).max(axis=0) > 2 - 1e-9
    free, bounded = (points(labelled(figure, k)) for k in ("free support vector", "bounded, α = C"))
    assert np.array_equal(free, data.x[np.sort(referee.support_[~at_c])])
    assert np.array_equal(bounded, data.x[np.sort(referee.support_[at_c])])
    lines = [mark for mark in figure.marks if isinstance(mark, Curves) and mark.dashed]
    ends = labelled(figure, "slack")
    ends = np.column_stack([ends.x, ends.y])[1::3]
    assert len(free) and np.isfinite(ends[:, 0]).mean() > 0.7
    for places, near in (free, 0.02), (ends[np.isfinite(ends[:, 0])], 0.1):
        assert np.min([distance_to(line, places) for line in lines], axis=0).max() < near


def test_free_support_vectors_lie_on_the_tube():
    figure = draw("margins", SVM(epsilon=0.4, C=10).start(CUBIC).advance())
    tube, (x, y) = labelled(figure, "ε-tube"), points(labelled(figure, "free support vector")).T
    gaps = [np.abs(np.interp(x, tube.x, edge) - y) for edge in (tube.low, tube.high)]
    assert len(x) and np.min(gaps, axis=0).max() < 1e-3


def test_primal_and_dual_close_in_on_each_other():
    run = SVM(kernel="linear", scale="none").start(MOONS).advance(15)
    layer, y = run.now().predictor.stages[-2], 2 * MOONS.y - 1
    hinge = np.maximum(0, 1 - y * layer.apply(MOONS.x)[:, 0]).sum()
    assert labelled(draw("duality", run), "primal").y[-1] == pytest.approx(
        np.sum(layer.weights**2) / 2 + hinge
    )
    primal, dual = (labelled(draw("duality", run.advance()), k).y for k in ("primal", "dual"))
    assert len(dual) > 10 and np.all(np.diff(dual) >= 0) and primal.min() >= dual.max() - 1e-9
    assert primal[-1] == pytest.approx(dual[-1], rel=1e-3)


@pytest.mark.parametrize("solver", ["gd", "momentum", "nesterov", "rmsprop", "adam"])
def test_the_working_of_descent_gives_the_next_state(solver):
    run = LinearRegression(solver=solver, rate=0.05, l2=0.1).start(HILLS).advance(3)
    figure, before = draw("working", run), run.state.weights.copy()
    table, lines = columns(figure, "weight"), list(on_paper(figure))
    x = np.column_stack([np.ones(len(HILLS)), run.learner.problem.train.x])
    errors = x @ before - HILLS.y
    assert np.allclose(table["g"], 2 * errors @ x / len(x) + 0.2 * before * [0, 1, 1], rtol=1e-4)
    assert np.allclose(columns(figure, "row")["ŷ − y"], errors[:6], rtol=1e-4)
    assert np.allclose(table["new θ"], run.advance(1).state.weights, rtol=1e-4)
    assert len(lines) == {"gd": 1, "adam": 3}.get(solver, 2)
    assert np.allclose(*zip(*lines, strict=True), rtol=1e-3)
    assert lines[-1][1] == pytest.approx(run.state.weights[1], rel=1e-4)
    assert "training units" in figure.caption


def test_the_working_of_a_mini_batch_uses_the_rows_that_come_next():
    run = LinearRegression(solver="gd", rate=0.1, batch=2, scale="none")
    run = run.start([[1.0], [2.0], [4.0]], [1.0, 5.0, 2.0]).advance(2)
    figure = draw("working", run)
    b, w = columns(figure, "weight")["new θ"]
    (x,) = {1, 2, 4} - set(columns(figure, "row")["x "])
    error = b + w * x - {1: 1, 2: 5, 4: 2}[x]
    assert np.allclose(
        run.advance(1).state.weights, [b - 0.2 * error, w - 0.2 * error * x], rtol=1e-3
    )


def test_backpropagation_shows_the_true_slope_of_one_row():
    model = NeuralNetwork(layers=(2, 2), solver="gd", batch=1000, l2=0, precision="double")
    run = model.start(MOONS).advance(4)
    objective, weights = run.learner.objective, run.state.weights
    figure, row = draw("working", run), type(objective.train)(*(v[:1] for v in objective.train))
    nudges = 1e-6 * np.eye(len(weights))[[0, 3, 6, 9, 12]]  # each neuron's bias
    slopes = [
        (objective.data_term(weights + n, row) - objective.data_term(weights - n, row)) / 2e-6
        for n in nudges
    ]
    assert np.allclose(columns(figure, "neuron")["δ"], slopes, rtol=1e-3)
    sizes = labelled(draw("gradients", run), "now").boxes[:, 3]
    moved = (weights.copy() - run.advance(1).state.weights) / run.learner.minimiser.rule.rate
    layers = np.split(moved, [6, 12])
    assert np.allclose(10**sizes, [np.sqrt(np.mean(layer**2)) for layer in layers], rtol=0.02)


@pytest.mark.parametrize("l2", [0, 0.5])
def test_the_normal_equations_solve_to_the_fit(l2):
    run = LinearRegression(solver="closed-form", l2=l2).start(HILLS).advance()
    figure = draw("working", run)
    gram, table = np.array(list(columns(figure, "XᵀX").values())), columns(figure, "weight")
    ridge = l2 * len(HILLS) * np.diag([0, 1, 1])
    assert np.allclose(np.linalg.solve(gram + ridge, table["Xᵀy"]), table["θ"], rtol=1e-3)
    fitted = run.state.weights if l2 else run.report["coefficients"][0]
    assert np.allclose(table["θ"], fitted, rtol=1e-4)
    assert ("training units" if l2 else "own units") in figure.caption


def test_the_working_of_newton_and_coordinate_descent_gives_the_next_state():
    run = LogisticRegression(solver="newton").start(MOONS).advance(1)
    figure = draw("working", run)
    h, table = np.array(list(columns(figure, "H").values())), columns(figure, "weight")
    by_hand = table["θ"] - np.linalg.solve(h, table["g"])
    assert np.allclose(by_hand, run.advance(1).state.weights, rtol=1e-3, atol=1e-5)

    run = LinearRegression(l1=0.05, basis="polynomial", degree=3).start(CUBIC).advance(1)
    table = columns(draw("working", run), "weight")
    free = table["w"] - table["g"] / table["H"]
    by_hand = np.sign(free) * np.maximum(np.abs(free) - 0.05 / table["H"], 0)
    assert np.allclose(by_hand, run.advance(1).state.weights[1:], rtol=1e-3)


def test_the_working_of_smo_gives_the_step_that_was_taken():
    run = SVM(C=5).start(MOONS).advance(11)
    before = run.state.beta.copy()
    figure = draw("working", run.advance(1))
    moved = np.flatnonzero(before != run.state.beta)
    (eta, claimed_eta), (delta, claimed_delta) = on_paper(figure)
    assert np.allclose([eta, delta], [claimed_eta, claimed_delta], rtol=1e-3)
    assert np.allclose(np.abs(run.state.beta - before)[moved], delta, rtol=1e-3)
    assert np.allclose(sorted(columns(figure, "row")["new β"]), sorted(run.state.beta[moved]), 1e-4)
    pair = points(labelled(draw("margins", run), "pair just moved"))
    assert sorted(map(tuple, pair)) == sorted(map(tuple, MOONS.x[moved]))


def test_a_neuron_and_a_warp_are_what_the_layer_computes():
    run = NeuralNetwork(layers=(2, 3), scale="none").start(MOONS).advance(20)
    first = run.learner.objective.layers(run.state.weights)[0].astype(float)

    def layer(x):
        return np.tanh(x @ first[:, 1:].T + first[:, 0])

    dots = draw("warp", run, layer=0).marks[1]
    assert np.allclose(points(dots), layer(MOONS.x[MOONS.y == 0]), atol=1e-6)
    (image,) = draw("neuron", run, layer=1, unit=1).marks
    left, right, bottom, top = image.boxes[0]
    corners = layer(np.array([[left, bottom], [right, bottom], [left, top], [right, top]]))[:, 1]
    shown = (image.strength * (2 * image.which - 1))[0, [0, 0, -1, -1], [0, -1, 0, -1]]
    assert np.allclose(shown / np.abs(shown).max(), corners / np.abs(corners).max(), atol=0.02)


def test_the_diagram_has_an_edge_of_the_right_sign_for_each_weight():
    run = NeuralNetwork(layers=(3, 2)).start(MOONS).advance(30)
    figure, layers = draw("network", run), run.learner.objective.layers(run.state.weights)
    weights = np.concatenate([layer[:, 1:].ravel() for layer in layers])
    for colour, sign in ("positive", 1), ("negative", -1):
        edges = sum(len(m.x) // 3 for m in figure.marks if getattr(m, "colour", "") == colour)
        assert edges == np.sum(sign * weights > 0.02)
    offered = {spot.settings["layers"] for spot in figure.spots if spot.button}
    assert offered == {(3,), (3, 2, 2), (2, 2), (4, 2), (3, 1), (3, 3)}


def test_a_large_network_is_drawn_in_part():
    figure = draw("network", NeuralNetwork(layers=(256,) * 8).start(MOONS), moving=True)
    assert sum(len(mark.x) for mark in figure.marks if isinstance(mark, Curves)) <= 900
    texts = [text for mark in figure.marks if isinstance(mark, Labels) for text in mark.texts]
    assert "…" in texts and "8 hidden layers" in texts and any(t.startswith("+24") for t in texts)


def test_confusion_and_roc_match_scikit_learn():
    data = BLOBS.hold_out(0.4)
    run = LogisticRegression().start(data).advance()
    y, chances = data.y[data.held_out], run.now().predict_proba(data.x[data.held_out])
    counts = metrics.confusion_matrix(y, chances.argmax(axis=1))
    assert draw("confusion", run).marks[-1].texts == [str(n) for n in counts.ravel()]
    for k, name in enumerate("ABC"):
        area = metrics.roc_auc_score(y == k, chances[:, k])
        curve = labelled(draw("roc", run), f"{name}: {area:.3f}")
        assert metrics.auc(curve.x, curve.y) == pytest.approx(area)


def test_the_residual_views_show_actual_less_predicted():
    run = LinearRegression().start(CUBIC).advance()
    predicted = np.polyval(np.polyfit(CUBIC.x[:, 0], CUBIC.y, 1), CUBIC.x[:, 0])
    errors = CUBIC.y - predicted
    assert np.allclose(points(draw("predicted", run).marks[1]).T, [CUBIC.y, predicted])
    assert np.allclose(points(draw("residual-plot", run).marks[1]).T, [predicted, errors])
    bars = labelled(draw("residual-histogram", run), "train").boxes
    assert np.allclose(bars[:, 3], 100 * np.histogram(errors, [*bars[:, 0], 1e9])[0] / len(errors))


def test_a_sample_does_not_fall_in_step_with_alternating_classes():
    for classes in 2, 3, 10:
        shares = np.bincount(spread(1_000_000, 2000) % classes) / 2000
        assert np.allclose(shares, 1 / classes, atol=0.03)


@pytest.fixture(scope="module")
def digits():
    example = find_example("digits")
    return example.model().start(example.dataset()).advance(150)


def test_weight_images_and_the_worst_mistakes(digits):
    image = draw("weight-images", digits).marks[0]
    weights = digits.learner.layer(digits.state)[:, 1:]
    assert np.array_equal(image.which.reshape(10, 64), weights > 0)
    x, y = digits.data.x[digits.data.held_out], digits.data.y[digits.data.held_out].astype(int)
    chances = digits.now().predict_proba(x)
    row = np.argmin(chances[np.arange(len(y)), y] / chances.max(axis=1))
    image, words = draw("worst", digits).marks
    assert np.allclose(x.max() * image.strength[0].ravel(), x[row])
    assert words.texts[0] == f"{y[row]} as {chances[row].argmax()}"


TURN = np.linspace(0, 2 * np.pi, 20)
DRAWINGS = {
    0: np.column_stack([0.3 + 0.15 * np.cos(TURN), 0.4 + 0.25 * np.sin(TURN)]),
    1: [(0.8, 0.2), (0.8, 0.9)],
    2: [(0.3, 0.3), (0.45, 0.15), (0.62, 0.25), (0.6, 0.45), (0.3, 0.85), (0.75, 0.85)],
    3: [(0.3, 0.2), (0.6, 0.15), (0.65, 0.3), (0.45, 0.48), (0.7, 0.62), (0.6, 0.85), (0.3, 0.82)],
    6: [(0.6, 0.1), (0.35, 0.4), (0.3, 0.75), (0.5, 0.9), (0.7, 0.75), (0.55, 0.55), (0.33, 0.62)],
    7: [(0.2, 0.2), (0.7, 0.2), (0.4, 0.85)],
}


@pytest.mark.parametrize("digit", DRAWINGS)
def test_the_pad_reads_a_digit_wherever_it_is_drawn(digits, digit):
    stroke = tuple(map(tuple, DRAWINGS[digit]))
    assert f"reads this as {digit}." in draw("pad", digits, strokes=(stroke,)).caption
