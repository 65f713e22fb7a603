import math
import threading
from dataclasses import replace

import numpy as np

from sketchfit.engine import SVM, InputError, LinearRegression, LogisticRegression
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.views import catalogue
from sketchfit.ui.document import Work


def stepped(session, settle, steps):
    goal = settle(session).snapshot.step + steps
    for _ in range(steps):
        session.step()
    return settle(session, lambda frame: frame.snapshot.step == goal)


def trained(session, settle):
    session.set_speed(math.inf)
    session.play()
    return settle(session, lambda frame: frame.snapshot and frame.snapshot.status != "running")


def test_steps_match_a_run_without_a_window(start_session, settle):
    session = start_session()
    frame = stepped(session, settle, 7)
    alone = session.document.model.start(session.document.data).advance(7)
    assert np.array_equal(frame.snapshot.state.weights, alone.state.weights)
    assert frame.history[:, 0].tolist() == list(range(8))


def test_an_edit_carries_on_from_the_current_weights(start_session, settle):
    session = start_session()
    document = session.document
    before = stepped(session, settle, 5).snapshot.predictor.scores(document.data.x)
    x = document.data.x
    document.edit_points(document.data.add([9, 9], 0), "Add")
    frame = settle(session)
    assert frame.snapshot.step == 5
    assert frame.changes == ((5, "201 points"),)
    assert np.allclose(frame.snapshot.predictor.scores(x), before)


def test_a_converged_run_follows_an_edit_to_the_new_optimum(start_session, settle):
    session = start_session()
    document = session.document
    trained(session, settle)
    session.set_speed(1)
    document.edit_points(document.data.add([[4, -4], [3, -4]], 0), "Add")
    frame = settle(session, lambda frame: frame.snapshot.status == "converged")
    fresh = LogisticRegression().fit(document.data).report["coefficients"]
    assert np.allclose(frame.snapshot.report["coefficients"], fresh, atol=1e-5)


def test_the_svm_keeps_up_with_a_slider_at_any_speed(start_session, settle):
    session = start_session(Recipe(shape="moons", noise=0.4).generate(), SVM())
    stepped(session, settle, 2)
    session.set_speed(1e-3)
    session.play()
    session.document.set_model(SVM(C=5), "C")
    assert settle(session, lambda frame: not frame.running).snapshot.status == "converged"


def test_the_past_shows_its_own_data_and_a_change_there_keeps_the_old_run(start_session, settle):
    session = start_session()
    document = session.document
    stepped(session, settle, 4)
    document.edit_points(document.data.add([1, 1], 0), "Add")
    stepped(session, settle, 4)
    session.seek(2)
    assert settle(session).in_past
    assert (len(document.data), len(document.work.data)) == (200, 201)

    document.set_model(document.model.changed(rate=0.01), "Rate")
    frame = settle(session)
    assert (frame.newest_step, frame.in_past) == (2, False)
    assert [pin.snapshot.step for pin in frame.pins] == [8]
    document.undo()
    assert len(document.data) == 201


def test_a_run_that_is_already_pinned_is_not_kept_twice(start_session, settle):
    session = start_session()
    stepped(session, settle, 4)
    session.seek(2)
    session.pin()
    settle(session)
    session.document.set_model(session.document.model.changed(rate=0.01), "Rate")
    assert len(settle(session).pins) == 1


def test_optimisers_race_from_the_same_start(start_session, settle):
    session = start_session(Recipe(shape="line").generate())
    settle(session)
    session.start_from(np.array([-5.0, 9.0]))
    session.set_speed(math.inf)
    session.race()
    frame = settle(session, lambda frame: frame.pins and not frame.running)
    assert [pin.name for pin in frame.pins] == ["momentum", "nesterov", "rmsprop", "adam"]
    for pin in frame.pins:
        assert np.allclose(pin.run.at(0).state.weights, [-5, 9])
        assert np.allclose(pin.snapshot.state.weights, frame.snapshot.state.weights)


def test_a_click_on_the_surface_of_a_model_since_reshaped_is_ignored(start_session, settle):
    session = start_session(Recipe(shape="line").generate())
    session.document.set_model(LinearRegression(degree=3), "Degree")
    session.start_from(np.array([-5.0, 9.0]))
    assert settle(session, lambda frame: not frame.running).snapshot.status == "converged"


def test_too_few_points_is_an_invitation_and_a_bad_setting_a_refusal(start_session, settle):
    session = start_session(blank("regression"))
    document = session.document
    frame = settle(session)
    assert "Add points" in frame.message and not frame.refused
    document.edit_points(document.data.add([[0], [1]], [1, 3]), "Add")
    assert settle(session).snapshot
    document.set_model(LinearRegression(formula="sin(q)"), "Formula")
    frame = settle(session)
    assert frame.refused and frame.snapshot is None and "'q' is not known" in frame.message


def test_a_fix_cures_a_diverged_run(start_session, settle):
    session = start_session(Recipe(shape="line").generate(), LinearRegression(rate=5))
    frame = trained(session, settle)
    frame = settle(session, lambda frame: frame.findings)
    assert frame.snapshot.status == "diverged"
    session.apply(frame.findings[0].fix)
    assert settle(session, lambda frame: not frame.running).snapshot.status == "converged"


def test_a_failure_in_the_worker_is_shown_and_survived(start_session, settle, monkeypatch):
    session = start_session()
    settle(session)
    with monkeypatch.context() as patch:
        patch.setattr(Run, "work", lambda *_: 1 / 0)
        session.play()
        frame = settle(session, lambda frame: frame.refused)
    assert "ZeroDivisionError" in frame.message
    session.reset()
    assert stepped(session, settle, 2).snapshot.step == 2


def test_a_view_or_a_finding_that_fails_costs_only_itself(start_session, settle, monkeypatch):
    session = start_session()
    key = next(view.key for view in stepped(session, settle, 2).views if not view.default)
    views = [replace(v, draw=lambda scene: 1 / 0) if v.key == key else v for v in catalogue._ALL]
    monkeypatch.setattr(catalogue, "_ALL", views)
    monkeypatch.setattr(Snapshot, "findings", property(lambda snapshot: 1 / 0))
    session.show_view(key, True)
    session.step()
    frame = settle(session, lambda frame: frame.refused or frame.newest_step == 3)
    assert frame.snapshot and "ZeroDivisionError" in frame.figures[key].caption


def test_a_step_that_is_refused_stops_the_run(start_session, settle, monkeypatch):
    def refuse(*_):
        raise InputError("Too large.")

    session = start_session()
    settle(session)
    monkeypatch.setattr(Run, "work", refuse)
    session.play()
    frame = settle(session)
    assert (frame.running, frame.message) == (False, "Too large.")


def test_pause_shows_at_once_in_the_middle_of_a_long_step(start_session, settle):
    session, release = start_session(), threading.Event()
    session.play()
    settle(session, lambda frame: frame.running)
    session.call(lambda lab: release.wait(60))
    session.pause()
    running = session.frame.running
    release.set()
    assert not running


def test_writing_the_lesson_stays_in_the_past(start_session, settle):
    session = start_session()
    stepped(session, settle, 4)
    session.seek(2)
    settle(session)
    session.document.set_lesson("Look at step 2")
    frame = settle(session)
    assert (frame.in_past, frame.newest_step, frame.pins) == (True, 4, ())


def test_undoing_an_open_brings_back_the_run_and_its_pins(start_session, settle):
    session = start_session()
    stepped(session, settle, 4)
    session.pin()
    session.open(Work(Recipe(shape="moons").generate(), SVM()), "Open")
    assert (settle(session).newest_step, session.frame.pins) == (0, ())
    session.document.undo()
    assert (settle(session).newest_step, len(session.frame.pins)) == (4, 1)
    session.document.redo()
    assert (settle(session).snapshot.model, session.frame.pins) == (SVM(), ())


def test_one_gesture_is_one_undo(start_session):
    document = start_session().document
    stroke = object()
    for x in range(3):
        document.edit_points(document.data.add([x, x], 0), "Brush", stroke)
    assert document.unsaved
    document.undo()
    assert (len(document.data), document.unsaved) == (200, False)
    document.redo()
    assert len(document.data) == 203
