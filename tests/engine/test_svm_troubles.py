"""Where learners get stuck with an SVM: each trouble is named, and its fix cures it."""

import json

import numpy as np
import pytest
from scipy.optimize import linprog

from sketchfit.engine import SVM, InputError
from sketchfit.engine.data.generators import Recipe

LINE = np.linspace(0, 1, 150)[:, None]


def cured(fitted, code):
    """The fit after taking the fix of its one finding."""
    (finding,) = fitted.findings
    assert finding.code == code
    json.dumps(fitted.report, allow_nan=False)
    fixed = fitted.model.changed(**finding.fix.settings).fit(fitted.problem.data)
    assert (fixed.status, fixed.findings) == ("converged", [])
    return fixed


def test_large_unscaled_inputs_converge_in_slices():
    run = SVM(kernel="linear", scale="none").start([[1000], [2000], [3000], [4000]], [1, 0, 1, 0])
    run.work(10**9)
    assert not run.ended
    assert run.advance().now().status == "converged"
    assert run.report["coefficients"][0] == pytest.approx([5 / 3, -1 / 1500], rel=1e-7)


def test_larger_ones_reach_the_step_limit_and_say_why():
    fitted = SVM(kernel="linear", scale="none").fit([[1e5], [2e5], [3e5], [4e5]], [1, 0, 1, 0])
    assert (fitted.status, fitted.step) == ("step-limit", 10**7)
    cured(fitted, "slow")


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial", "sigmoid"])
def test_one_point_with_both_labels(kernel):
    for x, y in ([[1], [1]], [0, 1]), ([[1], [1], [0], [3]], [0, 1, 0, 1]):
        fitted = SVM(kernel=kernel).fit(x, y)
        assert fitted.status == "converged"
        assert np.isfinite(fitted.scores("train")).all()


def test_a_kernel_too_narrow():
    fitted = SVM(scale="none", gamma=1).fit([[100], [200], [300], [400]], list("ppnn"))
    assert cured(fitted, "kernel-too-narrow").predict([[150], [350]]).tolist() == ["p", "n"]


def test_a_far_too_narrow_kernel_still_knows_each_training_point():
    x = 1e10 * np.random.default_rng(0).normal(size=(40, 3))
    assert SVM(scale="none", gamma=1).fit(x, np.arange(40) % 2).headline[0] == 1


def test_a_constant_column_changes_nothing():
    x, y = np.array([[0.1, 1], [0.1, 2], [0.1, 4]]), [0, 0, 1]
    fitted = SVM(kernel="linear").fit(x, y)
    assert [finding.code for finding in fitted.findings] == ["constant-column"]
    intercept, slope = SVM(kernel="linear").fit(x[:, 1:], y).report["coefficients"][0]
    assert fitted.report["coefficients"][0] == pytest.approx([intercept, 0, slope], abs=1e-12)


@pytest.mark.parametrize("seed", range(24))
def test_a_hard_margin_exists_just_when_a_linear_program_finds_one(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=([12, 60, 400][seed % 3], 2 + seed % 4))
    y = np.sign(x[:, 0] + random.normal(size=len(x)) * 8 / len(x))
    constraints = -y[:, None] * np.column_stack([x, np.ones(len(x))])
    program = linprog(np.zeros(x.shape[1] + 1), constraints, -np.ones(len(x)), bounds=(None, None))
    fitted = SVM(kernel="linear", hard_margin=True).fit(x, y)
    if program.success:
        assert fitted.status == "converged"
        assert (y * fitted.scores("train")[:, 0]).min() == pytest.approx(1, abs=1e-3)
    else:
        assert fitted.status == "stopped"
        cured(fitted, "inseparable")


def test_no_kernel_separates_a_point_from_itself():
    fitted = SVM(hard_margin=True).fit([[0], [1], [2], [2], [3]], list("aabcc"))
    assert "b and c" in fitted.findings[0].message
    cured(fitted, "inseparable")


def test_overlap_is_found_soon_enough_to_watch():
    fitted = SVM(kernel="linear", hard_margin=True).fit(Recipe(shape="moons").generate())
    assert fitted.outcome == "inseparable"
    assert fitted.step < 300


def test_a_tube_wider_than_the_target():
    fixed = cured(SVM().fit(LINE, 1e-3 * np.sin(5 * LINE[:, 0])), "tube-too-wide")
    assert fixed.metrics["train"]["r2"] > 0.95


def test_a_target_far_larger_than_c():
    fixed = cured(SVM().fit(LINE, 1e5 * np.sin(5 * LINE[:, 0])), "c-too-low")
    assert fixed.metrics["train"]["r2"] > 0.95


def test_overfitting():
    data = Recipe(shape="moons", noise=0.6).generate().hold_out(0.5)
    cured(SVM(gamma=30, C=100).fit(data), "overfit")


def test_rounding_is_never_called_convergence():
    fitted = SVM(kernel="linear", C=1e20).fit([[0], [1], [1], [2], [3]], [0, 1, 0, 0, 1])
    assert fitted.status != "converged"
    cured(fitted, fitted.findings[0].code)


def test_a_step_limit_that_is_just_enough_has_converged():
    assert SVM(steps=1).fit([[0], [1]], [0, 1]).status == "converged"
    assert SVM(steps=1).fit(LINE, LINE[:, 0] > 0.5).status == "step-limit"


def test_no_tolerance_takes_every_step():
    fitted = SVM(tol=0, steps=50).fit([[0], [1], [2]], [0, 1, 2])
    assert (fitted.status, fitted.step, fitted.headline[0]) == ("step-limit", 50, 1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kernel": "polynomial", "degree": 20, "gamma": 1, "scale": "none"}, "too large"),
        ({"kernel": "polynomial", "coef0": -1, "hard_margin": True}, "negative offset"),
    ],
)
def test_impossible_kernels_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        SVM(**settings).fit([[1e20], [2e20]], [0, 1])


def test_a_tube_that_leaves_only_the_ends_outside():
    fixed = cured(SVM(kernel="linear").fit(LINE, 0.25 * LINE[:, 0]), "tube-too-wide")
    assert fixed.metrics["train"]["r2"] > 0.95


def test_c_is_blamed_when_it_holds_the_fit_back_and_not_for_noise():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3))
    model = SVM(kernel="linear")
    held_back = model.fit(x, 900 * x[:, 0])
    assert 0.5 < held_back.metrics["train"]["r2"] < 0.7
    assert cured(held_back, "c-too-low").metrics["train"]["r2"] > 0.99
    assert model.fit(x, 5 * x[:, 0] + 12 * random.normal(size=400)).findings == []


def test_a_margin_said_to_be_soft_does_not_make_the_task_classification():
    assert SVM(hard_margin=False).fit(LINE, LINE[:, 0]).report["task"] == "regression"
