"""The SVM's answers: against published fits, hand calculations and scikit-learn."""

import numpy as np
import pytest
from reference import reference_file
from sklearn.svm import SVC, SVR

from sketchfit.engine import SVM, read_table
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.maths.kernels import kernel_matrix
from sketchfit.engine.prediction.grid import scores_on_grid


def awkward_problem(seed):
    """Odd scales and offsets, repeated rows, unbalanced classes, sometimes wider than tall."""
    random = np.random.default_rng(seed)
    rows, columns = [(25, 60), (60, 1), (150, 4), (700, 3), (400, 12)][seed % 5]
    x = random.normal(size=(rows, columns))
    x[: rows // 6] = x[-(rows // 6) :]
    signal = np.sin(x[:, 0]) + x[:, -1] + 0.5 * random.normal(size=rows)
    scales = 10.0 ** random.uniform(-6, 6, columns)
    settings = {
        "kernel": ["rbf", "linear", "polynomial"][seed % 3],
        "C": 10 ** random.uniform(-2, 1),
        "gamma": random.uniform(0.2, 1) / columns,
        "coef0": 1.0,
        "degree": 2,
    }
    return (x + random.uniform(-100, 100, columns)) * scales, signal, settings


def referee(kind, settings, x, y):
    kernel = settings["kernel"].replace("polynomial", "poly")
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    return kind(**settings | {"kernel": kernel}, tol=1e-7).fit(standard, y), standard


def test_the_course_exercise():
    table = read_table(reference_file("course/ex6data1.mat"))
    soft, firm = (SVM(kernel="linear", scale="none", C=C).fit(table).report for C in (1, 100))
    assert soft["coefficients"][0] == pytest.approx([-10.345, 1.4067, 2.1332], rel=2e-4)
    assert soft["metrics"]["train"]["accuracy"] == 50 / 51
    assert firm["metrics"]["train"]["accuracy"] == 1


def test_libsvms_heart_scale():
    table = read_table(reference_file("libsvm/heart_scale"))
    report = SVM(scale="none", C=1, gamma=0.07692308).fit(table).report
    assert report["dual_objective"] == pytest.approx(-100.8773, abs=5e-5)
    assert report["support_vectors"] == 132
    assert report["metrics"]["train"]["accuracy"] == 234 / 270


def test_a_hard_margin_by_hand():
    x, y = [[1, 1], [2, 3], [0, 0], [5, 5]], ["no", "yes", "no", "yes"]
    fitted = SVM(kernel="linear", hard_margin=True, scale="none").fit(x, y)
    (machine,) = fitted.learner.machines(fitted.state)
    assert fitted.status == "converged"
    assert fitted.report["terms"] == ["1", "x1", "x2"]
    assert fitted.report["coefficients"][0] == pytest.approx([-2.2, 0.4, 0.8])
    assert machine.alpha == pytest.approx([0.4, 0.4, 0, 0])
    assert machine.margin == pytest.approx(5**0.5 / 2)
    assert fitted.report["duality_gap"] < 1e-7


@pytest.mark.parametrize("seed", range(30))
def test_classes_agree_with_scikit_learn(seed):
    x, signal, settings = awkward_problem(seed)
    y = np.digitize(signal, np.quantile(signal, [0.9] if seed % 2 else [0.1, 0.3, 0.8]))
    fitted = SVM(**settings, tol=1e-7).fit(x, y)
    theirs, standard = referee(SVC, settings | {"decision_function_shape": "ovo"}, x, y)
    expected = theirs.decision_function(standard).reshape(len(x), -1) * (1 if seed % 2 else -1)
    assert fitted.status == "converged"
    assert fitted.predictor.scores(x) == pytest.approx(expected, abs=2e-3)
    assert fitted.report["duality_gap"] < 1e-5 * fitted.report["primal_objective"]


@pytest.mark.parametrize("seed", range(15))
def test_regression_agrees_with_scikit_learn(seed):
    x, signal, settings = awkward_problem(seed)
    settings["epsilon"] = [0.0, 0.1, 0.7, 0.3][seed % 4]
    fitted = SVM(**settings, task="regression", tol=1e-7).fit(x, signal + 1e6)
    theirs, standard = referee(SVR, settings, x, signal)
    assert fitted.status == "converged"
    assert fitted.predict(x) - 1e6 == pytest.approx(theirs.predict(standard), abs=2e-3)
    assert fitted.report["duality_gap"] < 1e-5 * fitted.report["primal_objective"]


@pytest.mark.parametrize("seed", range(3))
def test_the_sigmoid_agrees_with_scikit_learn(seed):
    x, signal, _ = awkward_problem(2 + 5 * seed)
    settings = {"kernel": "sigmoid", "gamma": 0.03, "coef0": -0.5}
    fitted = SVM(**settings, tol=1e-7).fit(x, signal > 0)
    theirs, standard = referee(SVC, settings, x, signal > 0)
    assert fitted.scores("train")[:, 0] == pytest.approx(
        theirs.decision_function(standard), abs=2e-3
    )


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_linear_coefficients_are_in_the_users_units(task):
    x, signal, _ = awkward_problem(2)
    y = signal if task == "regression" else np.digitize(signal, [-0.5, 0.5])
    fitted = SVM(kernel="linear", task=task).fit(x, y)
    coefficients = np.array(fitted.report["coefficients"])
    by_hand = coefficients[:, 0] + x @ coefficients[:, 1:].T
    assert by_hand == pytest.approx(fitted.predictor.scores(x), abs=1e-9)


@pytest.mark.parametrize(
    ("columns", "C", "single"), [(40, 1, True), (40, 1e3, False), (2, 30, False)]
)
def test_converged_holds_for_every_row_of_a_large_problem(columns, C, single):
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, columns))
    y = np.where(x[:, 0] * x[:, 1] + 0.3 * random.normal(size=len(x)) > 0, 1, -1)
    fitted = SVM(C=C).fit(x, y)
    (machine,) = fitted.learner.machines(fitted.state)
    margins = y * fitted.scores("train")[:, 0]
    assert fitted.learner.solver.single == single
    assert margins[~machine.bounded].min() > 1 - 1e-3
    assert margins[machine.alpha > 0].max() < 1 + 1e-3
    assert abs(machine.beta.sum()) < 1e-9 * C


@pytest.mark.parametrize("shape", ["moons", "circles", "xor"])
def test_the_defaults_learn_the_usual_patterns(shape):
    for seed in range(5):
        fitted = SVM().fit(Recipe(shape=shape, seed=seed).generate())
        assert fitted.headline[0] >= 0.95
        assert not fitted.findings


def test_the_gaussian_kernel_keeps_its_digits_far_from_the_origin():
    x = 1e9 + np.array([[0.0], [1.0]])
    assert kernel_matrix("rbf", x, x, 1.0)[0] == pytest.approx([1, np.exp(-1)], rel=1e-12)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial"])
@pytest.mark.parametrize("ys", [[0.5], [-1, 0, 40]])
def test_the_grid_has_the_predictors_scores(kernel, ys):
    x = np.random.default_rng(0).normal(size=(80, 3))
    predictor = SVM(kernel=kernel).fit(x, np.digitize(x[:, 0] * x[:, 2], [-0.3, 0.3])).predictor
    xs = np.linspace(-2, 2, 5)
    rows = np.array([[down, x[0, 1], across] for down in ys for across in xs])
    grid = scores_on_grid(predictor, x[0], (2, 0), xs, np.array(ys))
    assert grid == pytest.approx(predictor.scores(rows).reshape(len(ys), 5, 3))
