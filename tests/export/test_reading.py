"""Old files open; any other file gives a working result or a clear error."""

import copy
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sketchfit.engine import InputError, load_model, read_table
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.export import model_file
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.export.model_file import model_from_json, model_json
from sketchfit.engine.export.schema import json_schema
from sketchfit.engine.project import load_project

OLD = Path(__file__).parent / "version_1"
SCHEMA = Path(__file__).parents[2] / "docs" / "model.schema.json"
EXPECTED = json.loads((OLD / "expected.json").read_text())
X = np.array(EXPECTED["x"])
MODELS = [json.loads((OLD / f"{name}.json").read_bytes()) for name in EXPECTED["runs"]]
with zipfile.ZipFile(OLD / "project.sketchfit") as old:
    MEMBERS = {name: old.read(name) for name in old.namelist()}
INDEX = json.loads(MEMBERS["project.json"])

fuzz = settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
GONE = object()
ODD_VALUES = [
    *(GONE, None, True, -1, 0, 1, 2, 3, 40, 2**31, 2**53, 10**30, 10**400, 0.0, 0.5, 1e-320, 1e308),
    *("", "$9", "pow", "step", "spread", "bool", "float32", "State", "svm", "diverged", "<b>\0"),
    *([], [0], [[]], [1, 2], [2**40, 0], {}, {"a": 1}),
]


def places(tree, path=()):
    if isinstance(tree, dict | list):
        for key, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield (*path, key)
            yield from places(item, (*path, key))


def altered(tree, *changes):
    tree = copy.deepcopy(tree)
    for (*route, last), value in changes:
        with suppress(LookupError, TypeError):  # an earlier change took this place away
            holder = tree
            for key in route:
                holder = holder[key]
            if value is GONE:
                del holder[last]
            else:
                holder[last] = copy.deepcopy(value)
    return json.dumps(tree).encode()


def alterations(tree):
    change = st.tuples(st.sampled_from(list(places(tree))), st.sampled_from(ODD_VALUES))
    return st.lists(change, min_size=1, max_size=2).map(lambda changes: altered(tree, *changes))


@st.composite
def scrambled(draw, content):
    at = draw(st.integers(0, len(content) - 1))
    patch = draw(st.binary(max_size=8))
    return (
        content[:at] + patch + content[at + draw(st.sampled_from([len(patch), 1, len(content)])) :]
    )


def write_project(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (MEMBERS | members).items():
            archive.writestr(name, content)
    return path


def use_model(path):
    with suppress(InputError):
        model = load_model(path)
        for entry in FORMATS.values():
            assert entry.render(model)
        assert len(model.predictor.decide(X)) == len(X)


def use_project(path):
    with suppress(InputError), np.errstate(all="ignore"):
        project = load_project(path)
        for run in filter(None, [project.run, *(run for _, run in project.pins)]):
            for _ in range(2):
                run.work(1)
            for step in (0, run.step // 2, run.step):
                assert len(run.at(step).predictor.scores(run.data.x)) == len(run.data)


@pytest.mark.parametrize("name", EXPECTED["runs"])
def test_a_version_1_model_opens(name):
    scores = load_model(OLD / f"{name}.json").predictor.scores(X)
    np.testing.assert_allclose(scores, EXPECTED["runs"][name]["scores"], rtol=1e-9)


def test_a_version_1_project_opens_and_trains_on():
    project = load_project(OLD / "project.sketchfit")
    assert (project.lesson, project.speed) == ("A lesson\nIn é.", 12)
    runs = dict(project.pins) | {"network": project.run}
    for name, expected in EXPECTED["runs"].items():
        run = runs[name]
        assert run.step == expected["step"]
        np.testing.assert_allclose(run.now().predictor.scores(X), expected["scores"], rtol=1e-6)
        assert run.ended or run.advance(1).step == expected["step"] + 1


def test_the_version_1_project_is_whole():
    project = load_project(OLD / "project.sketchfit")
    data = project.data
    assert (len(data), data.classes, project.views) == (29, ("a", "b", "c"), ("network",))
    assert (project.recipe, data.test_share) == (Recipe(), 0.2)
    np.testing.assert_array_equal(data.x[:3], X[1:])
    for run in (project.run, *dict(project.pins).values()):
        assert (len(run.at(0).problem.data), len(run.data)) == (30, 29)
        assert run.history.points[[0, -1], 0].tolist() == [0, run.step]


@pytest.mark.parametrize("model", MODELS, ids=list(EXPECTED["runs"]))
def test_a_version_1_model_loses_nothing_when_saved_again(model):
    assert json.loads(model_json(model_from_json(json.dumps(model).encode()))) == model


def test_version_1_points_open():
    data = read_table(OLD / "points.csv").dataset()
    assert (data.classes, data.y.tolist()) == (("NA", "=1+1", "unused"), [0, 1, 0, 1])
    assert data.held_out.tolist() == [False, False, False, True]
    np.testing.assert_array_equal(data.x, X)


def test_the_published_schema_is_current():
    assert SCHEMA.read_text(encoding="utf-8") == json_schema(), "see docs/file-formats.md"
    for model in MODELS:
        jsonschema.validate(model, json.loads(json_schema()))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (altered(MODELS[0])[:-9], "JSON is broken"),
        (b"[" * 100_000, "JSON is broken"),
        (b'{"a": 1}', "not a Sketchfit model"),
        (altered(MODELS[0], (("format_version",), 2)), "newer Sketchfit"),
        (altered(MODELS[0], (("stages", 1, "shift"), [1])), "do not fit together"),
        (
            altered(MODELS[0], (("stages", 2, "programs", 0), ["$0", "eval"])),
            "unknown column or op",
        ),
    ],
    ids=range(6),
)
def test_a_bad_model_file_says_what_is_wrong(content, cause, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"m\.json .*{cause}"):
        load_model(tmp_path / "m.json")


def test_an_oversized_model_is_refused_unread(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        load_model(OLD / "svm.json")


@pytest.mark.parametrize(
    ("tail", "value"),
    [
        (("values", "position"), 10**6),
        (("values", "position"), -1),
        (("values", "machine"), 3),
        (("arrays", "velocity", "shape"), [1]),
        (("arrays", "weights", "shape"), [1]),
        (("arrays", "working", "shape"), [1]),
        (("arrays", "last_move", "shape"), [2]),
        (("arrays", "centres", "shape"), [3, 1]),
        (("arrays", "beta", "type"), "float32"),
        (("states", "inner", "kind"), "LbfgsState"),
    ],
    ids=str,
)
def test_a_checkpoint_that_would_overrun_an_array_is_refused(tail, value, tmp_path):
    place = [p for p in places(INDEX) if p[0] == "states" and p[-len(tail) :] == tail][-1]
    path = write_project(tmp_path / "p", {"project.json": altered(INDEX, (place, value))})
    with pytest.raises(InputError, match="damaged"):
        load_project(path)


@fuzz
@given(st.one_of(*map(alterations, MODELS), scrambled(altered(MODELS[0]))))
def test_fuzzed_models(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    use_model(tmp_path / "m.json")


@fuzz
@given(alterations(INDEX))
def test_fuzzed_project_indexes(tmp_path, index):
    use_project(write_project(tmp_path / "p", {"project.json": index}))


@settings(fuzz, max_examples=50)
@given(st.sampled_from(list(MEMBERS)[1:]), st.data())
def test_fuzzed_project_arrays(tmp_path, name, data):
    use_project(write_project(tmp_path / "p", {name: data.draw(scrambled(MEMBERS[name]))}))


@settings(fuzz, max_examples=80)
@given(scrambled((OLD / "project.sketchfit").read_bytes()))
def test_fuzzed_project_archives(tmp_path, content):
    (tmp_path / "p").write_bytes(content)
    use_project(tmp_path / "p")
