"""The equation, the parameter table and predictions; and users' names in every format."""

import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import onnx
import pytest
import ziamath

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.cells import inert
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.export.checking import difference
from sketchfit.engine.export.equation import equation_latex, equation_lines
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.export.parameters import parameter_table, parameters_csv
from sketchfit.engine.export.predictions import predictions_csv

NAMES = (
    *("=SUM(A1)", "'''\"\"\"\nraise SystemExit\n#", "<b>&amp;", "\\input{/x}\\", "$a_b^c$ 5% ~#}{"),
    *("@a\r\x00\u202e", "prediction", "t0", "größe α 重さ 😀", "BODY [1], ^^5c", "1", "-2+3"),
)
MODELS = (
    *(LogisticRegression(l2=0.1), SVM(), SVM(kernel="linear"), RBFNetwork(centres=3)),
    *(
        SVM(kernel="polynomial", coef0=-1),
        NeuralNetwork(layers=(2,) * 4, activation="gelu", steps=2),
    ),
    *(LinearRegression(basis="polynomial", l2=1), LinearRegression(basis="gaussian", centres=2)),
)
YEARS = np.arange(2015.0, 2025)


@pytest.fixture(scope="module")
def awkward():
    random = np.random.default_rng(0)
    features = (*map(Feature, NAMES[1:]), Feature(NAMES[0], "category", NAMES))
    x = np.column_stack([random.normal(size=(48, len(NAMES) - 1)), np.arange(48) % len(NAMES)])
    data = Dataset.of(features, "+cmd|' /C'!A0", NAMES[:5], x, np.arange(48) % 5)
    values = replace(data, classes=None)
    return [model.fit(values if model.name == "linear" else data) for model in MODELS]


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_names_stay_text_in_code_and_data(awkward):
    for fitted in awkward:
        x, names = fitted.problem.data.x, fitted.report["features"]
        for extension in (".py", ".json", ".onnx", ".npz"):
            content = FORMATS[extension].render(fitted)
            assert difference(fitted, extension, content, x).largest < 1e-5
        exec(FORMATS[".py"].render(fitted), module := {})
        assert module["FEATURES"] == names
        onnx.checker.check_model(FORMATS[".onnx"].render(fitted))
        assert np.load(io.BytesIO(FORMATS[".npz"].render(fitted)))["features"].tolist() == names


def test_names_stay_text_in_a_spreadsheet(awkward):
    for fitted in awkward:
        predictor, x = fitted.predictor, fitted.problem.data.x
        for text in (
            parameters_csv(fitted),
            predictions_csv(predictor, x, predictor.has_probabilities),
        ):
            rows = cells(text)
            assert len({len(row) for row in rows}) == 1
            for cell in (cell for row in rows for cell in row):
                assert not re.match(r"[=@+]|-(?![0-9.e-]+$)", cell), cell


def test_equations_typeset_in_the_window(awkward):
    for fitted in awkward:
        assert "<svg" in ziamath.Latex(equation_latex(fitted, 3, most_terms=14, most_lines=2)).svg()
        assert "".join(equation_lines(fitted, 4, 8, latex=False)).isprintable()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
@pytest.mark.parametrize("index", [0, 4, 5, 7])
def test_equations_compile(index, awkward, tmp_path):
    awkward[index].export(tmp_path / "model.tex")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-draftmode", "model.tex"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]


def evaluated(equation, x):
    """The right-hand side of a plain-text equation, read as a person would."""
    powers = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: "**" + m[0].translate(powers), equation.split("=")[1])
    text = re.sub(r"(\d)π", r"\1*π", text).translate(
        str.maketrans({"^": "**", "·": "*", "×": "*", "−": "-"})
    )
    return eval(text.strip(), {**vars(np), "ln": np.log, "π": np.pi, "x": x})


@pytest.mark.parametrize(
    "settings",
    [
        *({}, {"degree": 3}, {"degree": 6}, {"log_target": True}, {"degree": 3, "l2": 1e-4}),
        *({"basis": "fourier", "harmonics": 2}, {"basis": "gaussian", "centres": 4}),
        {"formula": "-x/(1-x), (-x)^2 - -x, 1/(2/x)^-0.5", "l2": 1e-3},
    ],
    ids=str,
)
@pytest.mark.parametrize("x", [YEARS, YEARS - 2013], ids=["years", "small"])
def test_the_equation_as_written_gives_the_models_predictions(settings, x):
    y = 300 + (YEARS - 2020) ** 3
    fitted = LinearRegression(**settings).fit(x, y)
    for digits, error in ((None, 1e-7), (4, 0.01 * np.ptp(y))):
        (line,) = equation_lines(fitted, digits, latex=False)
        assert evaluated(line, x) == pytest.approx(fitted.predict(x), abs=error), line


def test_equations_read_as_in_a_textbook():
    line = LinearRegression().fit([800, 1200, 1600, 2000], [170, 250, 330, 410])
    assert equation_lines(line, 4, latex=False) == ["y = 10 + 0.2·x"]
    assert equation_latex(line, 4) == r"y = 10 + 0.2\,x"
    cubic = LinearRegression(degree=3).fit(YEARS, (YEARS - 2020) ** 3)
    assert equation_lines(cubic, 4, 2, latex=False) == ["y = −0.125 + 0.75·(x − 2019.5) + …"]


def test_the_table_holds_the_reported_coefficients(make_data):
    fitted = LinearRegression().fit(make_data(mixed=True))
    table, report = parameter_table(fitted), fitted.report
    assert table.columns == ["term", "coefficient", "std error"]
    expected = zip(report["terms"], *report["coefficients"], *report["std_errors"], strict=True)
    assert table.rows == list(map(list, expected))
    assert [float(row[1]) for row in cells(parameters_csv(fitted))[1:]] == report["coefficients"][0]


def test_a_kernel_models_csv_is_enough_to_predict(make_data):
    fitted = SVM().fit(make_data())
    rows = {row[0]: [float(c) for c in row[1:] if c] for row in cells(parameters_csv(fitted))[1:]}
    vectors = np.array([values for name, values in rows.items() if name.isdigit()])
    gaps = (vectors[:, 1:] - [2, rows["value if missing"][1]]) / rows["scaling divisor"]
    similarities = np.exp(-rows["rbf kernel gamma"][0] * (gaps**2).sum(axis=1))
    assert rows["bias"] + vectors[:, 0] @ similarities == pytest.approx(fitted.predict([[2, None]]))


def test_the_table_can_be_cut_short(awkward):
    for fitted in awkward:
        whole, short = parameter_table(fitted), parameter_table(fitted, most_rows=3)
        assert (short.rows, short.total_rows) == (whole.rows[:3], len(whole.rows))


def test_predictions_are_exact_and_in_order(awkward):
    classifier, regressor, x = awkward[0], awkward[-1], awkward[0].problem.data.x
    header, *rows = cells(predictions_csv(classifier.predictor, x, True, np.arange(5, 53)))
    assert header == ["row", "prediction", *(f"p({c})" for c in classifier.predictor.classes)]
    assert [row[1] for row in rows] == list(map(inert, classifier.predictor.decide(x).tolist()))
    assert [list(map(float, row[2:])) for row in rows] == classifier.predictor.probabilities(
        x
    ).tolist()
    lines = predictions_csv(regressor.predictor, x).split()
    assert list(map(float, lines[1:])) == regressor.predictor.decide(x).tolist()
    assert predictions_csv(regressor.predictor, x[:0]) == "prediction\n"
