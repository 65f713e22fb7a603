"""Every derivative against finite differences of the cost, with the penalties switched on."""

import numpy as np
import pytest

from sketchfit.engine.maths.activations import ACTIVATIONS
from sketchfit.engine.maths.losses import LOGISTIC, SOFTMAX, SQUARED
from sketchfit.engine.prediction.stages import Activate
from sketchfit.engine.solvers.backprop import CHUNK, Rows
from sketchfit.engine.solvers.descent import Descent
from sketchfit.engine.solvers.newton import hessian
from sketchfit.engine.solvers.objective import Objective, downhill_slope
from sketchfit.engine.solvers.optimisers import OPTIMISERS, Rule
from sketchfit.engine.solvers.shuffle import shuffled

LOSSES = {"squared": SQUARED, "logistic": LOGISTIC, "softmax": SOFTMAX}
PENALTIES = {"none": {}, "l1": {"l1": 0.3}, "l2": {"l2": 0.2}, "both": {"l1": 0.3, "l2": 0.2}}


def objective_of(loss, hidden, rows=30, inputs=3, dtype=float, **settings):
    random, outputs = np.random.default_rng(1), 3 if loss == SOFTMAX else 1
    x = random.normal(size=(rows, inputs)).astype(dtype)
    y = (
        random.normal(size=rows)
        if loss == SQUARED
        else random.integers(outputs + (outputs == 1), size=rows) * 1.0
    )
    objective = Objective(
        Rows(x, y), Rows(x[:0], y[:0]), (inputs, *hidden, outputs), loss, **settings
    )
    return objective, (0.6 * random.normal(size=len(objective.zeros()))).astype(dtype)


def differences(function, weights, step=1e-6):
    nudges = step * np.eye(len(weights))
    return np.array([(function(weights + d) - function(weights - d)) / 2 / step for d in nudges])


def check_gradient(objective, weights):
    gradient, l1 = objective.evaluate(weights)[1], objective.l1 * objective.goal.penalised
    slopes = [downhill_slope(*each) for each in zip(weights, gradient, l1, strict=True)]
    np.testing.assert_allclose(slopes, differences(objective.cost, weights), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_backpropagation(loss, penalty, activation):
    kind = ACTIVATIONS.index(activation)
    check_gradient(*objective_of(LOSSES[loss], (4, 3), activation=kind, **PENALTIES[penalty]))


@pytest.mark.parametrize("loss", LOSSES)
def test_layers_large_enough_for_blas_over_several_chunks(loss):
    check_gradient(*objective_of(LOSSES[loss], (13, 11), 2 * CHUNK + 9, 10, l2=0.1, factor=0.5))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_linear_models(loss, penalty, intercept):
    objective, weights = objective_of(
        LOSSES[loss], (), 2100, intercept=intercept, **PENALTIES[penalty]
    )
    check_gradient(objective, weights)
    curvature = differences(lambda w: objective.evaluate(w)[1], weights)
    np.testing.assert_allclose(hessian(objective, weights), curvature, atol=1e-7)

    solver = Descent(objective, Rule(0, 0.01), objective.rows, seed=0)
    state = solver.start(weights)
    ((cost, _),) = solver.advance(state, 1)
    assert cost == pytest.approx(objective.cost(state.weights), rel=1e-12)
    np.testing.assert_allclose(state.gradient, objective.evaluate(state.weights)[1], atol=1e-12)


@pytest.mark.parametrize("loss", LOSSES)
def test_single_precision_agrees_with_double(loss):
    single, double = (objective_of(LOSSES[loss], (13, 4), dtype=dtype) for dtype in ("f4", "f8"))
    np.testing.assert_allclose(
        single[0].evaluate(single[1])[1], double[0].evaluate(double[1])[1], atol=1e-5
    )


def test_activations_have_their_textbook_values():
    z = np.concatenate([np.linspace(-9, 9, 181), [-1e4, 1e4]])
    expected = {
        "tanh": np.tanh(z),
        "relu": np.maximum(z, 0),
        "leaky-relu": np.maximum(z, 0.01 * z),
        "sigmoid": (1 + np.tanh(z / 2)) / 2,
        "gelu": z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))),
        "sine": np.sin(z),
        "linear": z,
    }
    for name in ACTIVATIONS:
        np.testing.assert_allclose(
            Activate(name).apply(z[:, None])[:, 0], expected[name], atol=1e-14
        )


@pytest.mark.parametrize("loss", [LOGISTIC, SOFTMAX])
def test_no_logit_overflows(loss):
    objective, weights = objective_of(loss, ())
    cost, gradient = objective.evaluate(1e150 * weights)
    assert cost == pytest.approx(1e140 * objective.cost(1e10 * weights))
    assert np.isfinite(gradient).all()


@pytest.mark.parametrize("name", OPTIMISERS)
def test_each_optimiser_follows_its_textbook_rule(name):
    objective, theta = objective_of(LOGISTIC, (), l2=0.1)
    solver = Descent(objective, Rule(OPTIMISERS.index(name), 0.05), objective.rows, seed=0)
    state, v, s = solver.start(theta.copy()), 0, 0
    solver.advance(state, 20)
    for t in range(1, 21):
        move = g = objective.evaluate(theta)[1]
        if name in ("momentum", "nesterov"):
            v = 0.9 * v + g
            move = v if name == "momentum" else g + 0.9 * v
        elif name == "rmsprop":
            s = 0.9 * s + 0.1 * g**2
            move = g / (s**0.5 + 1e-8)
        elif name == "adam":
            v, s = 0.9 * v + 0.1 * g, 0.999 * s + 0.001 * g**2
            move = v / (1 - 0.9**t) / ((s / (1 - 0.999**t)) ** 0.5 + 1e-8)
        theta = theta - 0.05 * move
    np.testing.assert_allclose(state.weights, theta, atol=1e-10)


@pytest.mark.parametrize("count", [2, 3, 5, 16, 17, 100, 1025])
def test_a_shuffle_visits_every_row_once_and_favours_none(count):
    orders = np.empty((600, count), np.int64)
    for step, order in enumerate(orders):
        shuffled(7, step, count, 0, order)
    assert (np.sort(orders) == np.arange(count)).all()
    assert np.abs(orders.mean(axis=0) / (count - 1) - 0.5).max() < 0.08
