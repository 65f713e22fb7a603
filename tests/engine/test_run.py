"""The run's corners: limits, changes in the middle of a step, and bounded memory."""

import tracemalloc

import numpy as np
import pytest

from sketchfit.engine import LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.models.registry import watchable
from sketchfit.engine.training import timeline
from sketchfit.engine.training.run import Run

LINE = Recipe(shape="line", count=20).generate()
MOONS = Recipe(shape="moons").generate()
SLOW = LinearRegression(solver="momentum", rate=1e-3, steps=10, tol=0)


def weights(snapshot):
    return snapshot.state.weights.tolist()


def test_no_steps_and_a_start_at_the_optimum():
    typed = LinearRegression(solver="gd", degree=2, initial_weights=(3, 2, -1), steps=0)
    report = typed.fit(LINE).report
    assert (report["status"], report["steps"]) == ("step-limit", 0)
    np.testing.assert_allclose(report["coefficients"], [[3, 2, -1]])
    x = np.arange(5.0)
    exact = typed.changed(steps=None).fit(x, 3 + 2 * x - x**2)
    assert (exact.status, exact.step) == ("converged", 1)
    with pytest.raises(InputError, match="Give 3 starting weights, not 2"):
        typed.changed(initial_weights=(1, 2)).fit(LINE)


def test_raising_the_limit_equals_having_started_with_it():
    run = SLOW.start(LINE).advance()
    assert run.change(SLOW.changed(steps=25))
    assert weights(run.advance().now()) == weights(SLOW.changed(steps=25).fit(LINE))


def test_a_change_at_the_limit_allows_as_many_steps_again():
    run = SLOW.start(LINE).advance()
    assert run.change(SLOW) and run.ended and not run.changes
    run.change(SLOW.changed(steps=5), LINE.add([1], 2))
    run.change(run.model.changed(l2=0.5))
    assert run.advance().step == 15
    assert run.changes == [(10, "Step limit: 5, 21 points, L2 penalty: 0.5")]


def test_a_branch_from_an_extension_can_go_on():
    run = SLOW.start(LINE)
    for _ in range(3):
        run.advance().extend()
    assert weights(run.branch(15).advance(5).now()) == weights(run.at(20))


def test_a_change_of_shape_starts_again():
    run = LogisticRegression(solver="gd").start(MOONS).advance(5)
    assert not run.change(run.model.changed(basis="polynomial"))
    assert (run.step, run.changes) == (0, [])
    with pytest.raises(InputError, match="steps 0 to 0"):
        run.at(1)


@pytest.mark.parametrize("settings", [{"degree": 7}, {"harmonics": 4}, {"centres": 6}])
def test_terms_that_move_with_the_data_keep_their_curve(settings):
    data = Recipe(shape="sine", noise=0).generate()
    run = LinearRegression(solver="nesterov", **settings).start(data).advance(200)
    before = run.predict(data.x)
    assert run.change(data=data.add([1.03], 0))
    np.testing.assert_allclose(run.predict(data.x), before, atol=0.05)


@pytest.mark.parametrize("batch", [100, 10**6])
def test_a_change_in_the_middle_of_a_step_leaves_the_past_alone(batch):
    data = Recipe(shape="moons", count=40_000).generate()
    model = NeuralNetwork(batch=batch, l2=0)
    run = model.start(data).advance(1)
    run.work(1)
    assert run.step == 1 and run.state.progress
    cut_short = run.predict(MOONS.x)
    run.change(model.changed(rate=0.001))
    assert run.changes == [(2, "Learning rate: 0.001")]
    run.advance(2)
    assert weights(run.at(1)) == weights(model.start(data).advance(1).now())
    assert np.array_equal(run.at(2).predict(MOONS.x), cut_short)
    assert weights(run.branch(2).advance(2).now()) == weights(run.now())


def test_a_million_steps_fit_in_little_memory_and_replay_exactly():
    model = SLOW.changed(rate=1e-7, steps=10**6)
    expected = weights(model.changed(steps=654_321).fit(LINE))
    tracemalloc.start()
    run = model.start(LINE).advance()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert run.step == run.history.points[-1, 0] == 10**6
    assert peak < 50 * 2**20
    assert weights(run.at(654_321)) == expected


def test_long_series_of_edits_stay_bounded_and_what_is_kept_is_exact(monkeypatch):
    monkeypatch.setattr(timeline, "MAX_STRETCH_BYTES", 2**20)
    monkeypatch.setattr(timeline, "MAX_CHECKPOINT_BYTES", 2**19)
    random, seen = np.random.default_rng(0), {}
    run = NeuralNetwork(l2=0, batch=200).start(MOONS).advance(1)
    tracemalloc.start()
    for edit in range(250):
        run.change(data=run.data.change(np.array([edit % 200]), x=random.normal(size=2)))
        for _ in range(30 if edit == 20 else 2):
            seen[run.step] = hash(run.state.weights.tobytes())
            run.advance(1)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 * 2**20

    shown = {step: run.at(step) for step in seen}
    for step, past in shown.items():
        assert past.step <= step
        assert not past.step or hash(past.state.weights.tobytes()) == seen[past.step]
    assert all(shown[step].step == step for step in range(41, 71))  # the long stretch
    assert any(past.step < step for step, past in shown.items())
    assert run.branch(100).advance(40).step == shown[100].step + 40


def test_a_network_with_no_hidden_layer_is_a_linear_model():
    for data, linear in ((LINE, LinearRegression), (MOONS, LogisticRegression)):
        best = linear().fit(data).costs[0]
        for solver in ("lbfgs", "adam", "gd"):
            fitted = NeuralNetwork(layers="", solver=solver, l2=0).fit(data)
            assert fitted.costs[0] == pytest.approx(best, rel=0.01)
            assert fitted.findings == []


def test_early_stopping_goes_back_to_the_best_step():
    data = Recipe(shape="moons", count=80, noise=0.6).generate().hold_out(0.5)
    run = NeuralNetwork(early_stopping=True, l2=0).start(data).advance()
    best = int(run.history.points[:, 2].argmin())
    assert (run.report["status"], run.step) == ("stopped", best + 20)
    assert weights(run.now()) == weights(run.at(best))
    assert run.report["findings"][0]["code"] == "early-stop"


def test_an_rbf_network_keeps_learning_while_points_are_painted():
    random = np.random.default_rng(0)
    data = blank("classification").add([[-4, 0], [-3.8, 0.3], [-2, 0], [-2.2, 0.2]], [0, 0, 1, 1])
    run = watchable(RBFNetwork, "classification").start(data).advance(5)
    for blob, place in enumerate([(-4, 0), (-2, 0), (1, 3), (4, 3), (4, -3), (1, -3)]):
        for _ in range(30):
            assert run.change(data=run.data.add(random.normal(place, 0.3), blob % 2))
            run.advance(1)
        assert run.now().headline[0] > 0.8
    assert run.advance(50).now().headline[0] > 0.98


def test_a_change_of_setting_leaves_an_rbf_network_s_centres_alone():
    run = RBFNetwork(solver="nesterov").start(MOONS).advance(80)
    before = run.now()
    run.change(run.model.changed(rate=0.01))
    assert weights(run.now()) == weights(before)
    assert run.advance(5).report["centres"] == before.report["centres"]


def reopened(run):
    """As from a project file: its saved step is a checkpoint, and nothing earlier is replayed."""
    past = run.timeline.until(run.step)
    past.stretches[-1].checkpoints[1:] = [run.state.copy()]
    past.stored_until = run.step
    # Another machine's arithmetic would not have led here from the earlier checkpoint.
    past.stretches[-1].checkpoints[-1].weights += 1
    return Run.resume(past, run.history.copy(), past.stretches[-1].checkpoints[-1].copy(), 0)


def test_thinning_keeps_the_step_at_which_a_run_was_reopened(monkeypatch):
    monkeypatch.setattr(timeline, "MAX_CHECKPOINT_BYTES", 2**14)
    run = reopened(SLOW.changed(steps=500).start(LINE).advance(5))
    expected = weights(run.advance(1).now())
    assert run.advance().timeline.thinnings > 1
    assert weights(run.at(6)) == expected


def test_forgetting_keeps_the_stretch_in_which_a_run_was_reopened(monkeypatch):
    monkeypatch.setattr(timeline, "MAX_STRETCH_BYTES", 2**12)
    run = SLOW.start(LINE).advance(3)
    run.change(SLOW.changed(l2=0.1))
    run = reopened(run.advance(1))
    expected = weights(run.advance(1).now())
    for edit in range(5):
        run.advance(3).change(SLOW.changed(l1=edit + 1))
    assert len(run.changes) == 2
    assert weights(run.at(5)) == expected


def test_rewinding_a_race_rewinds_the_racers_and_no_other_pin():
    lab, seen = Lab(), []
    lab.follow(SLOW, LINE)
    lab.run.advance()
    lab.pin()
    lab.race()
    while lab.step < 8:
        seen.append([weights(pin.snapshot) for pin in lab.current_pins()])
        lab.work(1)
    lab.seek(3)
    assert [pin.snapshot.step for pin in lab.current_pins()] == [10, 3, 3, 3, 3]
    lab.work(2)
    assert [weights(pin.snapshot) for pin in lab.current_pins()] == seen[5]
    lab.follow(SLOW.changed(l2=1), LINE)  # a branch ends the race
    assert [pin.snapshot.step for pin in lab.current_pins()] == [10, 8, 8, 8, 8, 8]
