"""The views that every model has, against independent calculations."""

from dataclasses import replace

import numpy as np
import pytest
from figures import BLOBS, CUBIC, HILLS, draw, labelled, points, viewport_of
from sklearn import linear_model, metrics

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.errors import InputError
from sketchfit.engine.examples.example import find_example
from sketchfit.engine.experiments.pins import Pin
from sketchfit.engine.marks import Images, Series
from sketchfit.engine.models import registry
from sketchfit.engine.views.catalogue import COMMON, VIEWS, views_for
from sketchfit.engine.views.effort import spread
from sketchfit.engine.views.plane import places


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


def test_every_view_belongs_to_a_model():
    declared = {key for kind in registry.MODELS.values() for key in kind.views}
    assert declared == VIEWS.keys() - set(COMMON)


def test_points_of_one_category_stand_apart_and_stay_put():
    data = awkward_data()["mixed classes"]
    rows, viewport = np.arange(len(data)), viewport_of(data)
    across, _ = places(data, viewport, rows)
    assert len(set(across)) == len(data) and np.array_equal(np.rint(across), data.x[:, 0])
    assert np.array_equal(places(data.remove(rows[:5]), viewport, rows[:-5])[0], across[5:])
