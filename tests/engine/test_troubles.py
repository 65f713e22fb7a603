"""Where learners get stuck: each trouble is named, and its fix cures it."""

import json
import re

import numpy as np
import pytest

from sketchfit.engine import LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import InputError

HOUSES = [800, 1200, 1600, 2000], [170, 250, 330, 410]
MOONS = Recipe(shape="moons").generate()


def codes(snapshot):
    return [finding.code for finding in snapshot.findings]


def trouble(model, *data, code):
    """The run that has this trouble, its finding, and the run after the finding's fix."""
    run = model.start(*data).advance()
    sick = run.now()
    json.dumps(sick.report, allow_nan=False)
    assert codes(sick)[0] == code
    fix = sick.findings[0].fix
    model = model.changed(**fix.settings)
    data = run.data.without(fix.drop_features) if fix.drop_features else run.data
    if fix.restart:
        run = model.start(data)
    else:
        run.change(model, data)
    cured = run.advance().now()
    assert code not in codes(cured) and cured.status != "diverged"
    return sick, sick.findings[0].message, cured


def test_descent_with_defaults_gives_the_user_s_units():
    report = LinearRegression(solver="gd").fit(*HOUSES).report
    assert (report["status"], report["findings"]) == ("converged", [])
    np.testing.assert_allclose(report["coefficients"], [[10, 0.2]])


def test_unscaled_descent_diverges_and_scaling_cures_it():
    model = LinearRegression(solver="gd", scale="none", rate=0.01)
    sick, message, cured = trouble(model, *HOUSES, code="diverged")
    assert sick.status == "diverged" and sick.step < 10
    assert np.isfinite(sick.report["coefficients"]).all()
    assert "4.63e-07" in message and cured.model.scale == "standard"
    np.testing.assert_allclose(cured.report["coefficients"], [[10, 0.2]])


def test_a_diverged_fit_warns_when_it_predicts_and_refuses_to_export(tmp_path):
    fitted = LinearRegression(solver="gd", rate=5).fit(*HOUSES)
    with pytest.warns(UserWarning, match="Diverged"):
        assert np.isfinite(fitted.predict([1000])).all()
    with pytest.raises(InputError, match="diverged"):
        fitted.export(tmp_path / "model.json")


@pytest.mark.parametrize(
    "model",
    [
        LinearRegression(solver="gd", rate=1.001, steps=100),
        LinearRegression(solver="momentum", rate=3),
        LinearRegression(solver="nesterov", rate=1, batch=2),
        RBFNetwork(solver="gd", rate=50, steps=3000),
        NeuralNetwork(solver="gd", rate=50),
        NeuralNetwork(solver="gd", rate=1e9, activation="relu"),
    ],
)
def test_every_way_to_diverge_is_cured(model):
    sick, _, cured = trouble(model, Recipe(shape="line").generate(), code="diverged")
    assert np.isfinite(sick.state.weights).all()
    assert cured.metrics["train"]["r2"] > 0.9


def test_a_flat_cost_with_flipping_weights_is_oscillating():
    model = LinearRegression(solver="gd", scale="none", rate=1)
    sick, _, cured = trouble(model, [-1, 1], [-1, 3], code="oscillating")
    assert (sick.status, cured.status) == ("step-limit", "converged")
    np.testing.assert_allclose(cured.report["coefficients"], [[1, 2]])


@pytest.mark.parametrize(
    "model", [LogisticRegression(solver="gd", rate=100, steps=500), NeuralNetwork(rate=2)]
)
def test_a_classifier_that_thrashes_is_oscillating(model):
    sick, _, cured = trouble(model, MOONS, code="oscillating")
    assert cured.costs[0] < 0.7 * sick.costs[0]


def test_huge_logits_keep_the_cost_finite():
    model = LogisticRegression(solver="gd", scale="none", rate=0.1)
    run = model.start([-50, -40, 40, 50], [0, 0, 1, 1]).advance()
    assert np.isfinite(run.history.points[:, 1]).all() and run.now().headline[0] == 1


@pytest.mark.parametrize("solver", ["auto", "gd", "adam", "lbfgs"])
def test_separable_classes(solver):
    model = LogisticRegression(solver=solver)
    sick, _, cured = trouble(model, [-2, -1, 1, 2], [0, 0, 1, 1], code="separable")
    assert (sick.status, sick.headline[0], cured.status) == ("stopped", 1, "converged")
    assert "std_errors" not in sick.report


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
@pytest.mark.parametrize(
    "data",
    [
        ([-2, -1, 0, 0, 1, 2], [0, 0, 0, 1, 1, 1]),
        ([0, 0, 0, 0, 1, 1], [0, 1, 0, 1, 1, 1]),
        ([-9, -8, 1, 2, 3, 4], [0, 0, 1, 2, 1, 2]),
    ],
)
def test_partly_separable_classes_have_no_optimum_either(data, solver):
    sick, _, cured = trouble(LogisticRegression(solver=solver), *data, code="separable")
    assert (sick.status, cured.status) == ("stopped", "converged")
    assert "std_errors" not in sick.report


def test_collinear_columns_are_named():
    x, y = [[1, 2, 5], [2, 4, 1], [3, 6, 2], [4, 8, 7], [5, 10, 0]], [3, 5, 7, 9, 11]
    sick, message, _ = trouble(LinearRegression(), x, y, code="collinear")
    assert "x1 and x2 " in message and "std_errors" not in sick.report
    np.testing.assert_allclose(sick.predict(x), y)


def test_a_cubic_in_years_is_exact():
    years = np.arange(2015, 2025)
    for scale in ("standard", "minmax", "none"):
        fitted = LinearRegression(degree=3, scale=scale).fit(years, (years - 2020) ** 3)
        np.testing.assert_allclose(fitted.predict(years), (years - 2020) ** 3, atol=1e-9)
        assert fitted.findings == []


@pytest.mark.parametrize("kind", [LinearRegression, LogisticRegression, RBFNetwork, NeuralNetwork])
def test_a_constant_column_gets_no_weight(kind):
    x, y = [[0.1, 1], [0.1, 2], [0.1, 4]] * 2, [0, 1, 0, 1, 0, 1]
    sick, message, _ = trouble(kind(), x, y, code="constant-column")
    assert "x1" in message
    nearby = sick.predictor.scores(np.array([[0.1, 2], [0.1001, 2]]))
    np.testing.assert_allclose(nearby[0], nearby[1], atol=1e-6)


@pytest.mark.parametrize("task", RBFNetwork.tasks())
def test_more_centres_than_distinct_points(task):
    fitted = RBFNetwork(centres=3, task=task).fit([[0, 0], [0, 0], [1, 1], [1, 1]], [0, 0, 1, 1])
    np.testing.assert_allclose(fitted.predict([[0, 0], [1, 1]]), [0, 1], atol=1e-3)


def test_bumps_that_are_too_narrow():
    _, _, cured = trouble(RBFNetwork(width=0.01), MOONS, code="kernel-too-narrow")
    assert cured.headline[0] > 0.95


@pytest.mark.parametrize("solver", ["gd", "momentum", "nesterov", "rmsprop", "adam"])
def test_l1_gives_an_exact_zero_under_descent(solver):
    report = LinearRegression(solver=solver, l1=0.5).fit([-1, 1], [-0.2, 0.2]).report
    assert (report["coefficients"][0][1], report["status"]) == (0, "converged")


@pytest.mark.parametrize("settings", [{"rate": 3}, {"solver": "gd", "rate": 5, "layers": (8, 8)}])
def test_dead_units_are_counted(settings):
    model = NeuralNetwork(activation="relu", **settings)
    sick, message, cured = trouble(model, MOONS, code="dead-units")
    dead, signals = 0, MOONS.x
    for stage in sick.predictor.stages:
        signals = stage.apply(signals)
        dead += (
            int(np.sum(~signals.any(axis=0)))
            if hasattr(stage, "name") and stage.name == "relu"
            else 0
        )
    assert f"{dead} of {sum(model.layers)}" in message
    assert cured.headline[0] > 0.95


@pytest.mark.parametrize("seed", range(8))
def test_degree_eleven_on_twelve_points_overfits(seed):
    data = Recipe(shape="sine", count=16, noise=0.2, seed=seed).generate().hold_out(0.25, seed)
    sick, message, cured = trouble(LinearRegression(degree=11), data, code="overfit")
    numbers = [float(text) for text in re.findall(r"\d[\d.]*(?:e[-+]\d+)?", message)]
    assert numbers == pytest.approx(list(sick.headline), rel=0.01)
    assert cured.headline[1] < sick.headline[1]


def test_a_network_that_memorises_noise_overfits():
    data = Recipe(shape="moons", noise=0.8).generate().hold_out(0.5)
    sick, _, cured = trouble(NeuralNetwork(l2=0), data, code="overfit")
    assert cured.headline[1] > sick.headline[1]


def test_a_rate_far_too_small_stalls():
    model = LinearRegression(solver="gd", rate=1e-7, steps=500)
    assert trouble(model, *HOUSES, code="stalled")[2].status == "converged"


@pytest.mark.parametrize("offset", [1e3, 1e9, 1e13])
@pytest.mark.parametrize("solver", ["auto", "gd", "adam", "newton", "lbfgs"])
@pytest.mark.parametrize("kind", [LinearRegression, LogisticRegression])
def test_far_from_zero_and_unscaled_is_right_or_says_why_not(kind, solver, offset):
    x, y = offset + np.arange(12.0), [0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1]
    model = kind(solver=solver, scale="none", steps=300)
    fitted, best = model.fit(x, y), kind().fit(x, y).costs[0]
    if fitted.status != "converged" and fitted.costs[0] > 1.01 * best:
        fitted = trouble(model, x, y, code="stalled")[2]
    assert fitted.costs[0] == pytest.approx(best, rel=1e-3)


def test_single_precision_does_not_pass_off_rounding_as_convergence():
    x = np.linspace(0, 1, 20)
    fitted = LinearRegression(solver="gd", precision="single", rate=0.01, steps=5000).fit(
        x, 1e6 + x
    )
    assert fitted.status == "step-limit"


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
@pytest.mark.parametrize("start", [(0, -30, 30), (500, 1e4, -1e4), (1e12, 0, 0)])
def test_a_start_far_from_the_optimum(solver, start):
    fitted = LogisticRegression(solver=solver, initial_weights=start).fit(MOONS)
    assert fitted.status == "converged"
    assert fitted.costs[0] == pytest.approx(LogisticRegression().fit(MOONS).costs[0])


def test_a_log_target_at_or_below_zero_is_refused_with_its_row():
    with pytest.raises(InputError, match="is 0 in row 3"):
        LinearRegression(log_target=True).fit([1, 2, 3], [2, 1, 0])
    report = LinearRegression(log_target=True).fit([0, 1, 2], 3 * np.exp([0, 0.5, 1])).report
    assert (report["k"], report["c"]) == pytest.approx((3, 0.5))


@pytest.mark.parametrize("settings", [{"solver": "gd", "tol": 5e-3}, {"tol": 1e-2}])
def test_a_loose_tolerance_does_not_change_what_is_separable(settings):
    model = LogisticRegression(**settings)
    overlapping = model.fit(Recipe(classes=3, count=180, noise=0.42, seed=3).generate())
    assert (overlapping.status, overlapping.findings) == ("converged", [])
    partly = model.fit([0, 0, 0, 0, 1, 1], [0, 1, 0, 1, 1, 1])
    assert (partly.status, codes(partly)) == ("stopped", ["separable"])


def test_descent_that_gives_up_on_partly_separable_classes_says_why():
    model = LogisticRegression(solver="gd", batch=2)
    sick, _, _ = trouble(model, [0, 0, 0, 0, 1, 1], [0, 1, 0, 1, 1, 1], code="separable")
    assert sick.status == "step-limit"


@pytest.mark.parametrize(("activation", "rate"), [("gelu", 1), ("tanh", 0.3), ("sigmoid", 1)])
def test_a_network_thrown_to_where_it_can_only_guess_blames_the_rate(activation, rate):
    model = NeuralNetwork(activation=activation, rate=rate, steps=150)
    sick, _, cured = trouble(model, Recipe(shape="xor").generate(), code="oscillating")
    assert cured.costs[0] < 0.5 * sick.costs[0]


def test_long_swings_are_oscillating_even_while_the_cost_falls():
    model = LogisticRegression(solver="nesterov", rate=10, scale="none")
    run = model.start(100 * MOONS.x + [500, 0], MOONS.y).advance(100)
    assert [codes(run.advance(1).now()) for _ in range(30)] == [["oscillating"]] * 30


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_a_weight_that_has_already_run_past_all_curvature_is_not_an_optimum(solver):
    model = LogisticRegression(solver=solver, initial_weights=(0, 60))
    fitted = model.fit([0, 0, 0, 0, 1, 1], [0, 1, 0, 1, 1, 1])
    assert (fitted.status, codes(fitted)) == ("stopped", ["separable"])
    twice = [[0, 0], [0, 0], [1, 2], [1, 2], [30, 60], [-30, -60], [2, 4]], [0, 1, 0, 1, 1, 0, 1]
    assert codes(LogisticRegression(solver=solver).fit(*twice)) == ["collinear"]
