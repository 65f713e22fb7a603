"""Every claim in every lesson's text, in the order that the text makes them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pytest import approx

from sketchfit.engine.examples import examples
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.frames import Framer, Request
from sketchfit.engine.views.pad import scanned
from sketchfit.engine.views.scene import Viewport


@cache
def trained(name):
    example = examples()[name]
    return example.model().start(example.dataset()).advance()


def carried_on(name, data=None, **changes):
    """The finished lesson after a change, as the window would carry on with it."""
    run = trained(name).branch()
    run.change(run.model.changed(**changes), data)
    return run.advance().now()


def after_reset(name, **changes):
    run = trained(name)
    return run.model.changed(**changes).start(run.data).advance()


def coefficients(fitted):
    return np.array(fitted.report["coefficients"][0])


def costs(run, steps=None):
    return np.array([run.at(step).costs[0] for step in range((steps or run.step) + 1)])


def path(run, steps):
    return np.array([run.at(step).state.weights for step in range(steps + 1)])


def codes(fitted):
    return [finding["code"] for finding in fitted.report["findings"]]


def test_every_lesson_has_a_test_here():
    lessons = [name for name, example in examples().items() if example.lesson]
    assert len(lessons) >= 20
    assert [name for name in lessons if f"test_{name.replace('-', '_')}" not in globals()] == []


def test_line():
    run = trained("line")
    gaps = run.predict(run.data.x) - run.data.y
    assert run.now().costs[0] == approx(np.mean(gaps**2))
    assert np.all(np.diff(costs(run)) < 0)
    assert np.all(np.diff(np.linalg.norm(np.diff(path(run, 200), axis=0), axis=1)) < 0)
    assert coefficients(run) == approx([3, 2], abs=0.1)
    quick = after_reset("line", rate=0.2)
    assert coefficients(quick) == approx(coefficients(run), abs=0.01)
    assert quick.step / run.step == approx(0.1, abs=0.03)


def test_rate_too_high():
    run, best = trained("rate-too-high"), after_reset("rate-too-high", solver="closed-form")
    sides = np.sign(path(run, 20) - best.state.weights)
    assert np.all(sides[1:] == -sides[:-1])
    assert np.all(np.diff(costs(run)) > 0)
    assert run.now().status == "diverged"
    assert after_reset("rate-too-high", rate=1.001).now().status == "diverged"
    assert after_reset("rate-too-high", rate=0.999).now().status == "converged"
    calmer = after_reset("rate-too-high", rate=0.9)
    misses = path(calmer, 20) - best.state.weights
    assert misses[1:] == approx(-0.8 * misses[:-1])
    assert after_reset("rate-too-high", rate=0.5).at(1).state.weights == approx(best.state.weights)


def test_scaling():
    run, scaled = trained("scaling"), after_reset("scaling", scale="standard")
    slope_moves = np.diff(path(run, 10)[:, 1])
    assert np.all(slope_moves[1:] * slope_moves[:-1] < 0)
    assert 200 < run.step < 1000
    terms = np.column_stack([np.ones(40), scaled.learner.problem.train.x])
    assert np.linalg.cond(terms) == approx(1)
    assert scaled.step < 50
    assert coefficients(scaled) == approx(coefficients(run), abs=0.02)


def test_closed_form():
    run, exact = trained("closed-form"), after_reset("closed-form", solver="closed-form")
    X, y = np.vander(run.data.x[:, 0], 4, increasing=True), run.data.y
    assert coefficients(exact) == approx(np.linalg.solve(X.T @ X, X.T @ y))
    assert 200 < run.step < 1000
    assert costs(run).min() >= exact.now().costs[0]
    assert exact.step == 1
    assert exact.predict(run.data.x) == approx(run.predict(run.data.x), abs=0.02)


def test_exponential():
    run = trained("exponential")
    assert run.data.truth.formula == "3*exp(0.5*x)"
    assert (run.report["k"], run.report["c"]) == approx((3, 0.5), rel=0.05)
    straight = carried_on("exponential", log_target=False)
    assert straight.headline[0] > 2 * run.now().headline[0]
    assert straight.predict(run.data.x).min() < 0


def test_square_wave():
    run, k = trained("square-wave"), np.arange(1, 10)
    assert coefficients(run)[1:] == approx(k % 2 * 4 / (np.pi * k), abs=0.002)
    assert np.abs(coefficients(run.at(30))[2::2]).max() < 1e-12
    finer, x = carried_on("square-wave", harmonics=40), np.linspace(0, 1, 2001)[:, None]
    assert finer.headline[0] < 0.6 * run.now().headline[0]
    assert finer.predict(x).max() - 1 == approx(run.predict(x).max() - 1, rel=0.1)


def test_overfitting():
    run = trained("overfitting")
    assert len(coefficients(run)) == run.report["rows"]["train"] == 12
    assert after_reset("overfitting", solver="closed-form").now().headline[0] < 1e-6
    train, test = np.transpose([run.at(step).costs for step in (0, 100, 1000, run.step)])
    assert np.all(np.diff(train) < 0)
    assert test[1] < test[0] / 2
    assert test[1] < test[2] < test[3]
    assert codes(run) == ["overfit"]
    ridge = carried_on("overfitting", l2=0.01)
    assert ridge.headline[0] > run.now().headline[0]
    assert ridge.headline[1] < run.now().headline[1] / 2
    assert codes(ridge) == []


def test_lasso():
    run = trained("lasso")
    terms, weights = run.report["terms"][1:], coefficients(run)[1:]
    assert len(terms) == 12
    assert [terms[j] for j in np.flatnonzero(weights)] == ["sin(2π·x/6)", "cos(3·2π·x/6)"]
    free, ridge = (coefficients(carried_on("lasso", l1=0, l2=l2))[1:] for l2 in (0, 1))
    assert np.all(free != 0)
    assert np.all(ridge != 0)
    assert np.linalg.norm(ridge) < 0.6 * np.linalg.norm(free)


def test_likelihood():
    def half_widths(fitted):
        lab = Lab()
        lab.open(fitted.model.start(fitted.problem.data))
        request = Request(Viewport((0,), (0, 10), (0, 25), (5,), (600, 400)), {"bands": True})
        outer, inner = Framer().frame(lab, request, False, False).figures["bands"].marks
        return tuple(np.mean(band.high - band.low) / 2 for band in (inner, outer))

    run = trained("likelihood")
    fitted = run.now()
    likelihoods = [run.at(step).report["log_likelihood"] for step in range(0, 100, 10)]
    assert np.all(np.diff(likelihoods) > 0)
    assert fitted.headline[0] == approx(fitted.report["sigma_ml"]) == approx(2, rel=0.05)
    inner, outer = half_widths(fitted)
    assert np.mean(np.abs(run.predict(run.data.x) - run.data.y) < outer) == approx(0.95, abs=0.025)
    more = examples()["likelihood"].recipe.changed(count=2500).generate()
    assert half_widths(carried_on("likelihood", more)) == approx((inner / 5, outer), rel=0.1)


def test_outlier():
    run = trained("outlier")
    squares = (run.predict(run.data.x) - run.data.y) ** 2
    assert len(run.data) == 20
    assert squares.max() > squares.sum() / 2
    assert coefficients(run)[1] == approx(1.2, abs=0.05)
    mended = carried_on("outlier", run.data.remove(squares == squares.max()))
    assert coefficients(mended)[1] == approx(2, abs=0.05)


def test_zero_or_one():
    run = trained("zero-or-one")
    hours, passed = run.data.x[:, 0], run.data.y
    assert len(hours) == 20
    assert run.at(0).predict_proba(run.data.x) == approx(0.5)
    assert np.all(np.diff([coefficients(run.at(step))[1] for step in range(0, 200, 20)]) > 0)
    intercept, slope = coefficients(run)
    assert -intercept / slope == approx(5, abs=0.2)
    surprises = (hours > 5) != passed
    assert surprises.sum() == 4
    parted = carried_on("zero-or-one", run.data.remove(surprises))
    assert coefficients(parted)[1] > 1.5 * slope
    assert codes(parted) == ["separable"]


def test_three_classes():
    run = trained("three-classes")
    x, fitted = run.data.x, run.now()
    assert run.at(0).predict_proba(x) == approx(1 / 3)
    assert fitted.predict_proba(x).sum(axis=1) == approx(1)
    rows = np.array(fitted.report["coefficients"])
    meeting = np.linalg.solve(rows[:, 1:], -rows[:, 0])
    assert fitted.predict_proba([meeting]) == approx(1 / 3)
    assert np.abs(meeting).max() < 2
    faded = carried_on("three-classes", l2=1)
    assert faded.predict_proba(x).max(axis=1).mean() < 0.55
    assert fitted.predict_proba(x).max(axis=1).mean() > 0.85
    assert np.mean(faded.predict(x) == fitted.predict(x)) >= 0.95


def test_digits_01():
    run = trained("digits-01")
    stencil = coefficients(run)[1:].reshape(8, 8)
    assert np.all(stencil[3:5, 3:5] > 0)
    assert np.all(stencil[3:6, [1, 2, 6]] < 0)
    assert run.now().headline[1] >= 0.98
    sparse = carried_on("digits-01", l1=0.1)
    assert 0 < np.count_nonzero(coefficients(sparse)[1:]) <= 10
    assert sparse.headline[1] >= 0.97


def test_digits():
    run = trained("digits")
    assert run.report["classes"] == list(range(10))
    assert run.now().headline[1] >= 0.95
    turn = np.linspace(0, 2 * np.pi, 30)
    zero = [list(zip(0.5 + 0.25 * np.cos(turn), 0.5 + 0.4 * np.sin(turn), strict=True))]
    seven = [[(0.25, 0.1), (0.75, 0.1), (0.4, 0.9)]]
    cross = [[(0.2, 0.1), (0.8, 0.9)], [(0.8, 0.1), (0.2, 0.9)]]
    drawings = [scanned(strokes, (8, 8)).ravel() for strokes in (zero, seven, cross)]
    assert run.predict(drawings)[:2].tolist() == [0, 7]
    assert run.now().predict_proba(drawings).sum(axis=1) == approx(1)


def test_margin():
    def distances(fitted):
        """Of each point from the boundary, where the margin is at 1."""
        return fitted.predictor.scores(data.x)[:, 0] * (2 * data.y - 1)

    fitted, data = trained("margin").now(), trained("margin").data
    touching = distances(fitted) < 1.001
    assert distances(fitted).min() == approx(1, abs=1e-3)
    assert touching.sum() == fitted.report["support_vectors"] <= 3
    alone = carried_on("margin", data.take(touching))
    assert coefficients(alone) == approx(coefficients(fitted), abs=0.01)
    soft = carried_on("margin", C=0.01)
    assert np.linalg.norm(coefficients(soft)[1:]) < np.linalg.norm(coefficients(fitted)[1:]) / 2
    assert soft.report["support_vectors"] > len(data) / 2


def test_kernel_trick():
    run = trained("kernel-trick")
    assert (run.model.degree, run.model.coef0) == (2, 1)
    assert run.now().headline[0] == 1
    a, b = run.data.x.T
    terms = np.column_stack([a**0, a, b, a * a, a * b, b * b])
    scores = run.now().predictor.scores(run.data.x)[:, 0]
    weights = np.linalg.lstsq(terms, scores)[0]
    assert terms @ weights == approx(scores, abs=1e-6)
    assert weights[4] ** 2 < 4 * weights[3] * weights[5]  # an ellipse
    assert carried_on("kernel-trick", kernel="linear").headline[0] <= 0.75
    assert carried_on("kernel-trick", kernel="rbf").headline[0] == 1


def test_rbf_units():
    run = trained("rbf-units")
    assert len(run.report["centres"]) == 10
    assert not run.at(2).state.weights.any()
    assert run.at(2).report["centres"] != run.at(0).report["centres"]
    other_y = run.model.fit(replace(run.data, y=run.data.y[::-1] + 1))
    assert other_y.report["centres"] == run.report["centres"]
    assert run.report["metrics"]["train"]["r2"] > 0.95
    narrow = carried_on("rbf-units", width=0.05)
    assert narrow.headline[0] > 2 * run.now().headline[0]


def test_xor():
    run = trained("xor")
    assert run.model.layers == (4,)
    assert run.now().headline[0] >= 0.98
    linear = carried_on("xor", activation="linear")
    assert linear.headline[0] <= 0.75
    terms, scores = np.insert(run.data.x, 0, 1, axis=1), linear.predictor.scores(run.data.x)
    assert terms @ np.linalg.lstsq(terms, scores)[0] == approx(scores, abs=1e-6)


def test_spiral():
    run = trained("spiral")
    assert len(run.model.layers) == 2
    assert run.at(300).costs[0] < 0.8 * run.at(200).costs[0]
    assert run.now().headline[0] >= 0.98
    lab = Lab()
    lab.open(run.branch())
    lab.seek(200)
    lab.follow(run.model.changed(rate=0.01), run.data)
    assert [pin.run.step for pin in lab.pins] == [run.step]
    assert lab.run.now().costs[0] == approx(run.at(200).costs[0], rel=1e-5)
    assert lab.run.advance(200).now().costs[0] < run.at(400).costs[0] / 2


@pytest.mark.parametrize(("name", "accuracy"), [("spiral", 0.98), ("xor", 0.98)])
def test_networks_succeed_for_nine_seeds_in_ten(name, accuracy):
    example = examples()[name]
    fits = [example.model(seed=seed).fit(example.dataset()) for seed in range(10)]
    assert sum(fitted.headline[0] >= accuracy for fitted in fits) >= 9


def test_optimiser_race():
    def arrivals(**changes):
        lab, run = Lab(), trained("optimiser-race")
        lab.follow(run.model.changed(**changes), run.data)
        lab.race()
        runs = {"gd": lab.run, **{pin.name: pin.run for pin in lab.pins}}
        assert len({each.now().costs[0] for each in runs.values()}) == 1
        assert all(each.advance().now().status != "diverged" for each in runs.values())
        return {name: each.step for name, each in runs.items()}

    steps, history = arrivals(), costs(trained("optimiser-race"), 200)
    assert len(steps) == 5
    assert history[3] < history[0] / 10
    assert history[200] > 1.1 * trained("optimiser-race").now().costs[0]
    assert max(steps["momentum"], steps["nesterov"]) < steps["gd"] / 3
    scaled = arrivals(scale="standard")
    assert scaled.pop("gd") < min(scaled.values())
