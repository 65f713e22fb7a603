"""Correlated terms and columns of very different sizes: `converged` still means the optimum."""

from fractions import Fraction

import numpy as np
import pytest

from sketchfit.engine import LinearRegression, LogisticRegression
from sketchfit.engine.data.generators import Recipe

YEARS = np.arange(1990.0, 2025)
BOWL = (YEARS - 2010) ** 2 + np.random.default_rng(0).normal(size=len(YEARS))


def exact_ridge(terms, y, l2):
    """The intercept and weights, by Gauss-Jordan elimination in fractions."""
    table = np.vectorize(Fraction, [object])(np.column_stack([np.ones(len(y)), terms, y]))
    system = table.T[:-1] @ table
    for j in range(len(system)):
        system[j, j] += Fraction(l2) * len(y) * (j > 0)
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float)


@pytest.mark.parametrize("l2", [1e-8, 1e-2])
def test_ridge_on_unscaled_high_powers(l2):
    x = np.random.default_rng(0).uniform(0, 100, 30)
    y = np.sin(x / 20) + np.cos(x)
    report = LinearRegression(degree=10, scale="none", l2=l2).fit(x, y).report
    expected = exact_ridge(x[:, None] ** np.arange(1, 11), y, l2)
    np.testing.assert_allclose(report["coefficients"][0], expected, rtol=1e-5)


@pytest.mark.parametrize("size", [1e6, 1e9, 1e15])
@pytest.mark.parametrize("powers", [(0, 0, 1, -1), (1, 1, 0, -1), (-1, -1, 0, 1)])
def test_dependent_columns_of_any_size_still_get_the_best_fit(size, powers):
    random = np.random.default_rng(0)
    x = random.normal(size=(20, 3))[:, [0, 0, 1, 2]]
    y = x.sum(axis=1) + 0.1 * random.normal(size=20)
    fitted = LinearRegression(scale="none").fit(x * size ** np.array(powers, float), y)
    assert fitted.costs[0] == pytest.approx(LinearRegression().fit(x, y).costs[0], rel=1e-5)


@pytest.mark.parametrize("l1", [1e-2, 1e-4])
def test_the_lasso_reaches_the_optimum_of_a_cubic_in_years(l1):
    model = LinearRegression(degree=3, l1=l1)
    fitted, referee = model.fit(YEARS, BOWL), model.changed(solver="lbfgs").fit(YEARS, BOWL)
    assert fitted.status == referee.status == "converged"
    assert fitted.costs[0] == pytest.approx(referee.costs[0], rel=1e-8)


def test_the_lasso_s_shortcuts_lower_the_cost_and_replay_exactly():
    model = LinearRegression(degree=9, l1=1e-5, tol=0, steps=610)
    run = model.start(YEARS, BOWL).advance()
    assert np.all(np.diff(run.history.points[:, 1]) < 1e-6)
    for step in (199, 200, 201, 450):
        fresh = model.changed(steps=step).fit(YEARS, BOWL)
        assert np.array_equal(run.at(step).state.weights, fresh.state.weights)


def test_newton_with_a_faint_l1_on_a_polynomial():
    fitted = LogisticRegression(degree=6, l1=1e-6).fit(Recipe(shape="moons", noise=0.3).generate())
    assert fitted.status == "converged" and fitted.step < 50
