"""Every export of every model predicts what the live model does."""

import json
import pickle
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork, load_model
from sketchfit.engine.export.checking import difference, onnx_inputs, raw_rows
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.maths.formulas import FUNCTIONS
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import declarations

TARGETS = {
    "value": None,
    "two": (False, True),
    "three": ("ash", "elm", "oak"),
    "four": (1, 2, 5, 9),
}
EVERY_OPERATION = ", ".join(f"{name}(X/4)" for name in FUNCTIONS) + ", -X^2, 2^-X, 1/(X*X-40), 3"
# Run by a Python in which Sketchfit, and all else but numpy, cannot be imported.
STANDALONE = """
import pickle, runpy, sys
class Wall:
    def find_spec(self, name, path=None, target=None):
        if name.split(".")[0] not in {*sys.stdlib_module_names, "numpy"}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Wall())
answers = []
for path, rows in pickle.load(sys.stdin.buffer):
    module = runpy.run_path(path)
    shares = module["predict_proba"](rows) if "predict_proba" in module else None
    answers.append((module["FEATURES"], module["predict"](rows), shares))
pickle.dump(answers, sys.stdout.buffer)
"""


def cases():
    for name, model in MODELS.items():
        declared = declarations(model)
        varied = [key for key in ("basis", "kernel", "activation") if key in declared]
        variants = [{key: choice} for key in varied for choice in declared[key].choices]
        variants += [{"scale": "none"}, {"scale": "minmax"}]
        extras = {"log_target": True, "no_intercept": True, "layers": (), "l2": 0.1}
        variants += [{key: value} for key, value in extras.items() if key in declared]
        variants += [{"precision": "double"}] * (name == "network")
        for settings in variants:
            for target, classes in TARGETS.items():
                if ("classification" if classes else "regression") in model.tasks():
                    # Each variant meets both kinds of input, over the targets of its model.
                    both = name == "linear"
                    for mixed in (False, True) if both else (target in ("two", "four"),):
                        yield name, settings, target, mixed


CASES = {f"{n}-{'-'.join(map(str, *s.items()))}-{t}-{m}": (n, s, t, m) for n, s, t, m in cases()}


@pytest.fixture(scope="module")
def fits(make_data):
    made = {}
    for key, (name, settings, target, mixed) in CASES.items():
        data = make_data(TARGETS[target], mixed)
        if settings.get("basis") == "formula":
            settings = settings | {"formula": EVERY_OPERATION.replace("X", data.features[0].name)}
            settings |= {"l2": 0.01}
        made[key] = MODELS[name](**settings, steps=60 if name == "svm" else 12).fit(data)
    return made


@pytest.fixture(scope="module")
def standalone(fits, tmp_path_factory):
    folder, jobs = tmp_path_factory.mktemp("exports"), []
    for i, fitted in enumerate(fits.values()):
        (folder / f"{i}.py").write_text(FORMATS[".py"].render(fitted), encoding="utf-8")
        jobs.append((str(folder / f"{i}.py"), rows_of(fitted)))
    command = [sys.executable, "-I", "-W", "error", "-c", STANDALONE]
    done = subprocess.run(command, input=pickle.dumps(jobs), stdout=subprocess.PIPE, check=True)
    return dict(zip(fits, pickle.loads(done.stdout), strict=True))


def rows_of(fitted):
    return raw_rows(fitted.predictor, fitted.problem.data.x).tolist()


def assert_agrees(fitted, predictions, shares, tolerance):
    x, predictor = fitted.problem.data.x, fitted.predictor
    expected = predictor.decide(x)
    if predictor.classes is None:
        np.testing.assert_allclose(predictions, expected, rtol=tolerance)
    else:
        assert repr(predictions.tolist()) == repr(expected.tolist())  # labels keep their type
    assert (shares is not None) == predictor.has_probabilities
    if shares is not None:
        np.testing.assert_allclose(shares, predictor.probabilities(x), tolerance, atol=1e-30)


def session_for(fitted):
    content, options = FORMATS[".onnx"].render(fitted), onnxruntime.SessionOptions()
    onnx.checker.check_model(content, full_check=True)
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(content, options)


def run_onnx(fitted, x):
    session = session_for(fitted)
    names = [each.name for each in session.get_inputs()]
    return session.run(None, dict(zip(names, onnx_inputs(fitted.predictor, x), strict=True)))


@pytest.mark.parametrize("key", CASES)
def test_python_json_and_onnx_agree_with_the_live_model(key, fits, standalone, tmp_path):
    fitted = fits[key]
    features, *answers = standalone[key]
    assert features == fitted.report["features"]
    assert_agrees(fitted, *answers, 1e-9)

    (tmp_path / "model.json").write_text(text := FORMATS[".json"].render(fitted), encoding="utf-8")
    loaded, rows = load_model(tmp_path / "model.json"), rows_of(fitted)
    shares = loaded.predict_proba(rows) if loaded.predictor.has_probabilities else None
    assert_agrees(fitted, loaded.predict(rows), shares, 1e-9)
    assert loaded.report == fitted.report
    assert json.loads(FORMATS[".json"].render(loaded)) == json.loads(text)
    for extension in (".csv", ".tex"):
        assert FORMATS[extension].render(loaded) == FORMATS[extension].render(fitted)

    predictions, *shares = run_onnx(fitted, fitted.problem.data.x)
    assert_agrees(fitted, predictions, next(iter(shares), None), 1e-4)


@pytest.mark.parametrize("key", list(CASES)[::5])
def test_the_difference_that_the_dialog_shows_is_small(key, fits):
    for extension, entry in FORMATS.items():
        fitted = fits[key]
        found = difference(fitted, extension, entry.render(fitted), fitted.problem.data.x)
        if found is None:
            assert extension in (".csv", ".tex")
        else:
            assert found.rows == 40
            assert found.largest < (1e-4 if extension == ".onnx" else 1e-8), extension


@pytest.mark.parametrize("extension", [".py", ".json", ".onnx", ".npz"])
def test_the_difference_notices_a_wrong_export(extension, make_data):
    data = make_data()
    fitted, other = LinearRegression().fit(data), LinearRegression(l2=1).fit(data)
    largest = np.abs(fitted.predict(data.x) - other.predict(data.x)).max()
    found = difference(fitted, extension, FORMATS[extension].render(other), data.x)
    assert found.largest == pytest.approx(largest)


def test_a_cubic_in_years_keeps_its_digits():
    years = np.arange(2015.0, 2025)
    fitted = LinearRegression(degree=3).fit(years, (years - 2020) ** 3)
    for extension, entry in FORMATS.items():
        assert difference(fitted, extension, entry.render(fitted), years[:, None]).largest < 1e-9
    assert run_onnx(fitted, years[:, None])[0] == pytest.approx((years - 2020) ** 3, abs=1e-9)


def test_onnx_takes_one_matrix_in_the_models_precision(make_data):
    for model, kind in ((NeuralNetwork(steps=1), "float"), (SVM(), "double")):
        (given,) = session_for(model.fit(make_data())).get_inputs()
        assert (given.name, given.type, given.shape) == ("X", f"tensor({kind})", ["rows", 2])


def test_an_unseen_category_is_an_error_in_every_export(make_data):
    fitted = LogisticRegression().fit(make_data(("a", "b"), mixed=True))
    exec(FORMATS[".py"].render(fitted), module := {})
    with pytest.raises(ValueError, match="green"):
        module["predict"]([[1, "green", "2022-01-01"]])
    inputs = {"size": [[1.0]], "colour": [["green"]], "day": [[19_000.0]]}
    with pytest.raises(Exception, match="out of data bounds"):
        session_for(fitted).run(None, inputs)


def test_the_python_file_takes_frames_by_name_and_loose_spellings(make_data):
    fitted = LinearRegression().fit(make_data(mixed=True))
    exec(FORMATS[".py"].render(fitted), module := {})
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2022-02-01", None, "2022-03-01"]),
            "colour": [" RED", None, 2.0],
            "size": [1.5, 2.0, None],
        }
    )
    assert module["predict"](frame) == pytest.approx(fitted.predict(frame), rel=1e-12)
    assert module["predict"]([]).shape == (0,)
    with pytest.raises(ValueError, match="Each row needs"):
        module["predict"]([[1, "red"]])
