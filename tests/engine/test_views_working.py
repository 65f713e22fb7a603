"""The working of one step reproduces the step."""

import re

import numpy as np
import pytest
from figures import CUBIC, HILLS, MOONS, columns, draw, labelled, points, value

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork
from sketchfit.engine.marks import Words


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
