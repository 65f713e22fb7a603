import numpy as np
import pytest
from pytest import approx

from sketchfit.engine import LinearRegression
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import declarations

SHAPES = declarations(Recipe)["shape"].choices


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("count", "noise"), [(2, 0), (101, 0.1), (50, 10)])
def test_a_recipe_always_gives_the_same_finite_points(shape, count, noise):
    recipe = Recipe(shape=shape, count=count, noise=noise)
    data, again = recipe.generate(), recipe.generate()
    assert (len(data), data.task) == (count, recipe.task)
    assert np.isfinite(data.x).all() and np.isfinite(data.y).all()
    assert np.array_equal(data.x, again.x) and np.array_equal(data.y, again.y)


@pytest.mark.parametrize("shape", SHAPES)
def test_another_seed_gives_other_points(shape):
    one, other = (Recipe(shape=shape, seed=seed).generate() for seed in (0, 1))
    assert not (np.array_equal(one.x, other.x) and np.array_equal(one.y, other.y))


@pytest.mark.parametrize("shape", ["blobs", "ovals", "moons", "circles", "spirals", "checkerboard"])
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_classes_are_even_and_lie_apart(shape, classes):
    data = Recipe(shape=shape, classes=classes, count=900, noise=0).generate()
    assert np.bincount(data.y.astype(int)).tolist() == [900 // classes] * classes
    distances = np.linalg.norm(data.x[:, None] - data.x, axis=2) + 99 * np.eye(900)
    assert np.mean(data.y[distances.argmin(axis=1)] == data.y) > 0.85


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ("line", {}),
        ("polynomial", {"degree": 3}),
        *((wave, {"basis": "fourier", "period": 2}) for wave in ("sine", "square", "sawtooth")),
    ],
)
def test_the_true_coefficients_are_those_of_a_noiseless_fit(shape, settings):
    data = Recipe(shape=shape, count=2000, noise=0).generate()
    report = LinearRegression(**settings).fit(data).report
    truth = [data.truth.coefficients[term] for term in report["terms"]]
    assert report["coefficients"][0] == approx(truth, abs=1e-3)


def test_a_typed_formula_keeps_only_the_points_where_it_is_defined():
    data = Recipe(formula="log(x)", noise=0).generate()
    assert len(data) == 100
    assert data.y == approx(np.log(data.x[:, 0]))
    assert Recipe(formula="x1*x2").generate().feature_names == ["x1", "x2"]


@pytest.mark.parametrize("formula", ["log(x - 5)", "x, x^2", "import os", ""])
def test_a_bad_formula_is_refused(formula):
    with pytest.raises(InputError):
        Recipe(shape="formula", formula=formula).generate()


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_blank_canvas_has_no_points(task):
    assert (len(blank(task)), blank(task).task) == (0, task)
