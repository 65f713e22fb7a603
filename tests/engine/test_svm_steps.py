"""The SVM pair by pair: replay, edits, and what the views are given."""

import numpy as np
import pytest

from sketchfit.engine import SVM
from sketchfit.engine.data.arrays import dataset_from
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.solvers import kernel_cache


def moons(count):
    return Recipe(shape="moons", count=count, noise=0.4).generate()


def wide():
    x = np.random.default_rng(0).normal(size=(1100, 30))
    return dataset_from(x, x[:, 0] * x[:, 1] > 0, None)


def wave():
    x = np.random.default_rng(0).uniform(10, 16, size=(300, 1))
    return dataset_from(x, 50 + np.sin(x[:, 0]) + 0.3 * np.sin(1e3 * x[:, 0]), None)


CASES = {
    "small": (SVM(), moons(80)),
    "several rounds": (SVM(C=100), moons(900)),
    "wide": (SVM(), wide()),
    "linear": (SVM(kernel="linear", scale="none", C=10), moons(300)),
    "four classes": (SVM(kernel="polynomial"), Recipe(classes=4, noise=0.6).generate()),
    "regression": (SVM(C=30), wave()),
    "linear regression": (SVM(kernel="linear", scale="none"), wave()),
    "hard": (SVM(hard_margin=True, gamma=5), Recipe(shape="moons").generate()),
}
each_case = pytest.mark.parametrize(("model", "data"), CASES.values(), ids=CASES)


def bits(snapshot):
    layer = snapshot.predictor.stages[-2]
    return snapshot.step, snapshot.costs[0], layer.weights.tobytes(), layer.bias.tobytes()


@each_case
def test_any_step_replays_exactly_however_the_run_was_sliced(model, data):
    random, run = np.random.default_rng(0), model.start(data)
    while not run.ended:
        run.work(int(random.integers(1, 300)))
    assert bits(run.now()) == bits(model.fit(data))
    for step in [0, 1, run.step, *random.integers(run.step, size=4).tolist()]:
        assert bits(run.at(step)) == bits(model.start(data).advance(step).now())


@each_case
def test_the_cache_never_changes_a_result(model, data, monkeypatch):
    roomy = model.fit(data)
    monkeypatch.setattr(kernel_cache, "MOST_BYTES", 0)
    assert bits(model.fit(data)) == bits(roomy)


def test_the_cache_is_bounded():
    x = np.random.default_rng(0).normal(size=(50_000, 40))
    cache = kernel_cache.empty_cache(SVM().start(x, x[:, 0] > 0).learner.solver.gram, float)
    assert cache.values.nbytes <= 256 * 2**20


@each_case
def test_the_cost_falls_and_the_primal_stays_above_the_dual(model, data):
    run = model.start(data).advance()
    assert np.diff(run.history.points[:, 1]).max() <= 0
    best = -run.now().costs[0]
    for step in np.linspace(0, run.step, 7).astype(int).tolist():
        snapshot = run.at(step)
        primal, dual = run.learner.objectives(snapshot.state)
        assert dual == pytest.approx(-snapshot.costs[0], rel=1e-6)
        assert primal >= best * (1 - 1e-6)


@each_case
def test_a_step_can_be_redone_on_paper(model, data):
    run = model.start(data)
    assert run.learner.last_pair(run.state) is None
    before = run.advance(9).now()
    after, learner = run.advance(1).now(), run.learner
    pair = learner.last_pair(after.state)
    was, now = (learner.machines(side.state)[pair.machine] for side in (before, after))
    places = np.searchsorted(was.rows, pair.rows)
    sums = learner.kernel(was.rows).apply(learner.problem.train.x[list(pair.rows)]) @ was.beta
    tube = model.epsilon if data.task == "regression" else 0
    k_ii, k_jj, k_ij = pair.kernel
    assert np.abs(pair.y - sums - pair.residuals) == pytest.approx([tube, tube], abs=1e-5)
    assert pair.curvature == pytest.approx(k_ii + k_jj - 2 * k_ij, abs=1e-5)
    assert pair.delta == pytest.approx(min(pair.wanted, pair.room))
    assert was.beta[places] == pytest.approx(pair.before)
    assert now.beta[places] == pytest.approx(pair.after)
    assert np.count_nonzero(now.beta != was.beta) == 2


def random_change(run, random):
    data, model = run.data, run.model
    rows = random.choice(len(data), 5, replace=False)
    return [
        {"data": data.add(data.x[rows] + 0.1, data.y[rows])},
        {"data": data.remove(rows)},
        {"data": data.change(rows, x=data.x[rows] * 1.1)},
        {"data": data.change(rows, y=data.y[rows[::-1]])},
        {"data": data.hold_out(0).add(data.x[rows] - 0.1, data.y[rows], held_out=True)},
        {"model": model.changed(C=10 ** random.uniform(-1, 1))},
        {"model": model.changed(gamma=random.uniform(0.3, 2))},
        {"model": model.changed(kernel=["rbf", "linear"][rows[0] % 2])},
    ][random.integers(8)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["small", "linear", "four classes", "regression"])
def test_edits_replay_exactly_and_end_where_a_fresh_fit_does(name, seed):
    model, data = CASES[name]
    random, seen = np.random.default_rng(seed), []
    run = model.changed(tol=1e-7).start(data).advance(20)
    for _ in range(12):
        assert run.change(**random_change(run, random))
        for machine in run.learner.machines(run.state):
            assert abs(machine.beta.sum()) < 1e-9
            assert (machine.dual.low <= machine.beta).all()
            assert (machine.beta <= machine.dual.high).all()
        middle = run.advance(3).now()
        if run.advance(int(random.integers(1, 200))).step > middle.step:
            seen.append(middle)
    fresh = run.model.fit(run.data)
    assert run.advance().now().scores("train") == pytest.approx(fresh.scores("train"), abs=1e-4)
    for snapshot in seen:
        assert bits(run.at(snapshot.step)) == bits(snapshot)


def test_small_changes_restart_warm():
    run = SVM().start(moons(3000)).advance()
    cold = run.step
    for change in {"data": run.data.add([0.0, 0.0], 1)}, {"model": SVM(C=1.1)}:
        before = run.step
        run.change(**change)
        assert run.advance().now().status == "converged"
        assert run.step - before < cold / 2


def test_the_margin_can_be_made_hard_and_soft_again():
    data = Recipe(shape="moons").generate()
    run = SVM().start(data).advance()
    for settings in {"hard_margin": True}, {"hard_margin": True, "kernel": "linear"}, {"C": 0.1}:
        run.change(SVM(**settings))
        now, fresh = run.advance().now(), run.model.fit(data)
        assert now.outcome == fresh.outcome
        assert now.outcome == "inseparable" or now.costs[0] == pytest.approx(fresh.costs[0], 1e-4)
