"""What every registered model promises, with every solver and for every task."""

import json
from dataclasses import replace

import numpy as np
import pytest

from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import InputError, NeedsMoreData
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import declarations

DATA = {
    "regression": Recipe(shape="surface", count=70, noise=0.1).generate(),
    "two classes": Recipe(shape="blobs", count=70, noise=0.6).generate(),
    "three classes": Recipe(shape="blobs", count=70, classes=3, noise=0.6).generate(),
}
PROBES = np.random.default_rng(0).uniform(-2, 2, (25, 2))


def cases():
    for name, kind in MODELS.items():
        declared = declarations(kind)
        solvers = declared["solver"].choices if "solver" in declared else ()
        variants = [{"solver": solver} for solver in solvers] or [{}]
        variants += [{"solver": "adam", "batch": 8}] * ("batch" in declared)
        variants += [{"early_stopping": True, "patience": 500}] * ("patience" in declared)
        for task, data in DATA.items():
            for settings in variants:
                for_regression = settings.get("solver") in ("closed-form", "coordinate")
                if data.task in kind.tasks() and not (for_regression and data.classes):
                    label = "-".join(map(str, [name, task, *settings.values()]))
                    yield pytest.param(
                        kind(**settings, task=data.task), data.hold_out(0.2), id=label
                    )


pytestmark = pytest.mark.parametrize(("model", "data"), list(cases()))


def scores(snapshot):
    return snapshot.predictor.scores(PROBES)


def outputs(snapshot, x):
    return (
        snapshot.predictor.outputs(x)
        if snapshot.predictor.has_probabilities
        else snapshot.predictor.scores(x)
    )


def brief(model):
    """Held to a few hundred steps if it would otherwise take very many."""
    slow = getattr(model, "solver", "") in ("gd", "momentum", "nesterov", "rmsprop", "adam")
    return model.changed(steps=300) if slow or model.name == "network" else model


def penalised(model):
    return model.changed(l2=0.02) if hasattr(model, "l2") else model.changed(C=0.5)


def edits(model, data):
    more = data.add([[0.5, 1.0], [3.5, -3.0]], data.y[:2], held_out=False)
    fewer = more.remove(np.arange(3, 9))
    moved = fewer.change(np.arange(2), x=[[1, 1], [-2, 0.5]], y=fewer.y[[5, 6]])
    return [{"data": more}, {"model": penalised(model)}, {"data": fewer}, {"data": moved}]


def test_it_learns_and_reports_what_it_predicts(model, data):
    fitted = brief(model).fit(data)
    report = json.loads(json.dumps(fitted.report, allow_nan=False))
    assert report["status"] in ("converged", "step-limit")
    assert report["rows"] == {"read": 70, "train": 56, "test": 14}
    x, y = data.x[data.held_out], data.y[data.held_out]
    if data.classes is None:
        bends = model.name in ("svm", "rbf", "network")
        assert report["metrics"]["train"]["r2"] > (0.5 if bends else 0.15)
        assert report["metrics"]["test"]["mse"] == pytest.approx(
            np.mean((fitted.predict(x) - y) ** 2), rel=1e-5
        )
    else:
        assert report["metrics"]["train"]["accuracy"] > 0.75
        right = fitted.predict(x) == np.array(data.classes)[y.astype(int)]
        assert report["metrics"]["test"]["accuracy"] == right.mean()


def test_the_same_seed_gives_the_same_result_and_test_rows_teach_nothing(model, data):
    model = model.changed(steps=40, seed=5)
    first = model.fit(data)
    assert model.start(data).advance().report == first.report
    if not getattr(model, "early_stopping", False):
        spoiled = data.change(data.held_out, x=[40, -9], y=0)
        assert np.array_equal(scores(model.fit(spoiled)), scores(first))


def test_any_past_step_equals_a_fresh_run_however_the_work_was_sliced(model, data):
    random, run, plan = np.random.default_rng(0), model.start(data), []
    for edit in [*edits(model, data), {}]:
        for _ in range(7):
            run.work(int(random.integers(1, 9)))
        while run.state.progress:
            run.work(1)
        plan.append((run.step, edit))
        assert run.change(**edit)
    assert [step for step, _ in run.changes] == [step for step, _ in plan[:-1]]

    fresh, seen = model.start(data), []
    for step in range(run.step + 1):
        fresh.advance(step - fresh.step)
        for edit in [edit for at, edit in plan if at == step]:
            fresh.change(**edit)
        seen.append((scores(fresh.now()), fresh.model, len(fresh.data)))
    for step in random.permutation(len(seen))[:25].tolist():
        past = run.at(step)
        assert np.array_equal(scores(past), seen[step][0])
        assert (past.step, past.model, len(past.problem.data)) == (step, *seen[step][1:])
    assert np.array_equal(run.history.points, fresh.history.points, equal_nan=True)


def test_the_cost_curve_shows_each_step_s_cost(model, data):
    run = model.start(data).advance(25)
    assert run.history.points[:, 0].tolist() == list(range(run.step + 1))
    noisy = run.now().report["chosen"].get("batch", 56) < 56
    for step, train, _ in run.history.points[[0, run.step // 2, -1]]:
        assert train == pytest.approx(
            run.at(int(step)).costs[0], rel=0.3 if noisy else 1e-4, abs=1e-9
        )


def test_predictions_do_not_jump_at_an_edit(model, data):
    run = brief(model).start(data).advance()
    x = data.x[~data.held_out]
    before = outputs(run.now(), x)
    assert run.change(data=data.add([[3.0, 3.5]], data.y[:1], held_out=False))
    # A kernel is round in the scaled inputs, so it changes a little with the scaling.
    # An RBF network's centres also follow the new point.
    slack = {"rbf": 0.1, "svm": 0.05}.get(model.name, 1e-5)
    assert np.abs(outputs(run.now(), x) - before).mean() < slack * before.std()
    assert not run.ended


def test_edits_lead_to_the_same_optimum_as_a_fresh_fit(model, data):
    if model.name in ("network", "rbf"):
        # These have many optima, so the one reached need only be about as good.
        model, slack = brief(model), 0.15
    else:
        slack = 0.01 if getattr(model, "batch", None) else 1e-4
    run = model.start(data)
    for edit in edits(model, data):
        run.advance(15).change(**edit)
    carried, fresh = run.advance().now(), run.model.fit(run.data)
    assert carried.costs[0] == pytest.approx(fresh.costs[0], rel=slack)
    if slack == 1e-4:
        assert carried.status == fresh.status == "converged"
        atol = 0.02 if model.name == "svm" else 1e-6
        np.testing.assert_allclose(outputs(carried, PROBES), outputs(fresh, PROBES), atol=atol)


def test_a_branch_shares_the_past_and_leaves_the_run_alone(model, data):
    run = model.start(data).advance(30)
    middle, last = run.step // 2, scores(run.now())
    assert np.array_equal(scores(run.branch(middle).advance(run.step - middle).now()), last)
    other = run.branch(middle)
    other.change(penalised(model))
    other.advance(30)
    assert np.array_equal(scores(other.at(0)), scores(run.at(0)))
    assert np.array_equal(scores(run.now()), last)
    assert run.changes == []


def test_the_caller_may_change_their_arrays_afterwards(model, data):
    model = model.changed(
        steps=20, **{"early_stopping": False} if hasattr(model, "patience") else {}
    )
    expected, x, y = model.fit(data.x, data.y), data.x.copy(), data.y.copy()
    fitted, run = model.fit(x, y), model.start(x, y)
    assert np.array_equal(x, data.x)
    x[:], y[:] = np.nan, 0
    assert fitted.report == run.advance().branch().report == expected.report
    assert np.array_equal(scores(fitted), scores(expected))


def test_a_refused_change_loses_nothing(model, data):
    run = model.start(data).advance(5)
    before = run.report
    too_few = [data.take(np.arange(0)), data.take(np.arange(1))]
    too_few += [replace(data, y=0 * data.y)] * bool(data.classes)
    for bad in too_few:
        with pytest.raises(NeedsMoreData, match="Add points"):
            run.change(data=bad)
    with pytest.raises(InputError, match="row 4"):
        run.change(data=data.change(np.array([3]), x=[np.inf, 0]))
    assert run.report == before


def test_rows_that_have_trained_never_test_the_same_weights(model, data):
    run = model.start(data).advance(3)
    assert run.change(data=data.add([[0.5, 1.0]], data.y[:1], held_out=True))
    assert not run.change(data=data.hold_out(0.5))
    assert run.step == 0
