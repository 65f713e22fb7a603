import json
import math
import zipfile
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from sketchfit.engine import SVM, InputError, LinearRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import Cancelled
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.experiments.pins import MAX_PINS
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.project import Project, contents, load_project, save_project
from sketchfit.engine.settings import declarations
from sketchfit.engine.solvers import working_set
from sketchfit.engine.training import timeline


def models():
    for name, kind in MODELS.items():
        declared = declarations(kind).get("solver")
        for task in kind.tasks():
            for solver in declared.choices if declared else [None]:
                if task == "regression" or solver not in ("closed-form", "coordinate"):
                    settings = {"solver": solver} if solver else {}
                    yield pytest.param(kind(task=task, **settings), id=f"{name}-{task}-{solver}")
    yield pytest.param(NeuralNetwork(task="regression", early_stopping=True), id="early-stopping")
    yield pytest.param(RBFNetwork(task="regression", solver="gd", precision="single"), id="single")
    yield pytest.param(SVM(task="classification", hard_margin=True), id="hard-margin")


@pytest.fixture
def reopened(tmp_path):
    def reopen(project):
        save_project(project, tmp_path / "a.sketchfit")
        return load_project(tmp_path / "a.sketchfit")

    return reopen


def of_run(run, **more):
    return Project(run.data, run.model, run=run, **more)


def scores(snapshot):
    return snapshot.predictor.scores(snapshot.problem.data.x).tolist()


@pytest.mark.parametrize("model", list(models()))
def test_a_run_goes_on_exactly_as_if_never_saved(model, make_data, reopened):
    classes = None if model.task == "regression" else ("a", "b", "c")
    run = model.start(make_data(classes, mixed=True).hold_out(0.2)).advance(13)
    run.change(data=run.data.remove(np.arange(2)).add([[2, 1, 19_050]], 1))
    run.advance(9)
    project = reopened(of_run(run))
    again, saved = project.run, run.step
    assert project.data is again.data
    assert (again.model, again.changes, again.last_step) == (model, run.changes, run.last_step)
    assert again.report == run.report
    for each in (run, again):
        each.advance(7)
    np.testing.assert_array_equal(again.history.points, run.history.points)
    for step in range(run.step + 1):
        shown = again.at(step)
        assert shown.step == step or shown.step < step < saved
        assert scores(shown) == scores(run.at(shown.step))


def test_stored_steps_are_shown_without_replay(make_data, reopened, monkeypatch):
    run = NeuralNetwork(layers=(4,), tol=0).start(make_data()).advance(333)
    saved, again = scores(run.now()), reopened(of_run(run)).run.advance(5)
    monkeypatch.setattr(type(again.learner), "advance", None)
    assert all(0.9 * step <= again.at(step).step <= step for step in range(334))
    assert scores(again.at(333)) == saved


def test_a_run_saved_in_the_middle_of_a_step_finishes_it(reopened):
    run = NeuralNetwork(layers=(128, 128), batch=500).start(Recipe(count=6000).generate())
    run.work(1)
    assert run.state.progress
    again = reopened(reopened(of_run(run))).run
    assert scores(again.advance(2).now()) == scores(run.advance(2).now())


def test_an_svm_can_be_saved_in_any_phase(reopened, monkeypatch):
    monkeypatch.setattr(working_set, "_SLICE", 3e4)
    run, saved = SVM().start(Recipe(count=400, noise=0.6).generate()), {}
    while not run.ended:
        run.work(50)
        if (key := (run.state.phase, run.state.machine)) not in saved:
            saved[key] = reopened(of_run(run)).run
    assert {phase for phase, _ in saved} == {"choose", "step", "spread"}
    assert all(scores(again.advance().now()) == scores(run.now()) for again in saved.values())


@pytest.mark.parametrize("seed", range(6))
def test_whatever_was_done_to_a_run_it_opens_again(seed, reopened, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_STRETCH_BYTES", 50_000)  # so that some are forgotten
    random, lab = Random(seed), Lab()
    data = (
        Recipe(shape=random.choice(["moons", "line"]), count=40, noise=0.3).generate().hold_out(0.2)
    )
    model = random.choice([m for m in (p.values[0] for p in models()) if m.task == data.task])
    options = {
        "tol": (0, 1e-3),
        "steps": (3, 500),
        "rate": (None, 1e6),
        "l2": (0, 0.1),
        "C": (1, 1e4),
    }
    options |= {"precision": ("single", "double"), "solver": ("adam", "lbfgs", "gd", "auto")}
    for turn in range(1, 61):
        name, choice = random.choice(list(options)), random.random()
        if choice < 0.5:
            data = data.add([[random.random()] * len(data.features)], 1)
        elif choice < 0.8 and name in model.values():
            model = model.changed(**{name: random.choice(options[name])})
        elif choice < 0.9:
            lab.seek(random.randint(0, lab.step))
        lab.follow(model, data)
        for _ in range(random.randrange(9)):
            lab.work(5)
        if turn % 20 == 0:
            pins = tuple((pin.name, pin.run) for pin in lab.pins[:MAX_PINS])
            again = reopened(Project(data, model, run=lab.run, pins=pins))
            np.testing.assert_equal(scores(again.run.now()), scores(lab.run.now()))
            lab.open(again.run, list(again.pins))


def test_a_diverged_run_opens(make_data, reopened):
    run = LinearRegression(solver="gd", rate=1e9, scale="none").start(make_data()).advance()
    assert reopened(of_run(run)).run.now().status == "diverged"


def test_all_else_comes_back(reopened):
    recipe = Recipe(shape="line", count=30)
    data = replace(recipe.generate().hold_out(0.25), name='<b>"é"\n', notes=("one",), rows_read=44)
    run = LinearRegression(solver="gd", rate=0.01).start(data).advance(5)
    pins = (("Run 1", run.branch(3)), ("=fast", run.branch()))
    saved = Project(data, SVM(C=3), recipe, "Title\nΣ \\ text", ("surface",), math.inf, None, pins)
    project = reopened(saved)
    for name in ("model", "recipe", "lesson", "views", "speed", "run"):
        assert getattr(project, name) == getattr(saved, name)
    np.testing.assert_equal(vars(project.data), vars(data))
    assert [(name, pin.step) for name, pin in project.pins] == [(n, p.step) for n, p in pins]


def test_an_empty_canvas_and_an_undecodable_name_are_saved(make_data, reopened):
    data = replace(make_data(("A", "B")).take(np.arange(0)), name="caf\udce9.csv")
    again = reopened(Project(data, SVM())).data
    assert (len(again), again.classes, again.name) == (0, ("A", "B"), "caf?.csv")


def test_a_project_that_could_not_be_opened_is_not_saved(make_data, reopened):
    run = SVM().start(make_data())
    with pytest.raises(InputError, match="Unpin"):
        reopened(of_run(run, pins=(("pin", run),) * (MAX_PINS + 1)))


def test_cancelling_keeps_the_old_file(make_data, tmp_path):
    def cancel(share):
        raise Cancelled

    (path := tmp_path / "a.sketchfit").write_text("old")
    with pytest.raises(Cancelled):
        save_project(Project(make_data(), SVM()), path, cancel)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_files_that_cannot_be_opened_say_why(make_data, tmp_path, monkeypatch):
    save_project(Project(make_data(), SVM()), path := tmp_path / "a.sketchfit")
    with monkeypatch.context() as patched, pytest.raises(InputError, match="too large"):
        patched.setattr(contents, "MAX_PACKED_BYTES", 100)
        load_project(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"a\.sketchfit .* cut short"):
        load_project(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "project.json", json.dumps({"format": "sketchfit-project", "format_version": 2})
        )
    with pytest.raises(InputError, match="newer Sketchfit"):
        load_project(path)
    with pytest.raises(InputError, match="cannot be read"):
        load_project(tmp_path / "absent.sketchfit")
