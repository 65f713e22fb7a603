import csv
import math
from pathlib import Path

import pytest
from pytest import approx

from sketchfit.engine.errors import InputError
from sketchfit.engine.examples import examples
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import declarations
from sketchfit.ui.cli.launch import resolve

HOUSES = {"x": [800, 1200, 1600, 2000], "y": [170, 250, 330, 410]}
YEARS = range(2015, 2025)


@pytest.mark.parametrize(
    ("columns", "options", "status", "ending", "code"),
    [
        (HOUSES, "--solver gd", 0, "converged", None),
        (HOUSES, "--scale none --rate 0.01", 1, "diverged", "diverged"),
        (
            {"x": [-1, 1], "y": [-1, 3]},
            "--model linear --scale none --rate 1",
            0,
            None,
            "oscillating",
        ),
        (
            {"x": [-50, -40, 40, 50], "y": [0, 0, 1, 1]},
            "--scale none --rate 0.1",
            0,
            "stopped",
            "separable",
        ),
        ({"x": [-2, -1, 1, 2], "y": [0, 0, 1, 1]}, "", 0, "stopped", "separable"),
        (
            {"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "y": [3, 5, 7, 9]},
            "",
            0,
            "converged",
            "collinear",
        ),
        ({"x": YEARS, "y": [(x - 2020) ** 3 for x in YEARS]}, "--degree 3", 0, "converged", None),
        ({"x": [1, 2, 4], "k": [0.1] * 3, "y": [1.5, 2, 3]}, "", 0, "converged", "constant-column"),
        ({"x": [1, 1, 3], "y": "+-+"}, "--model svm", 0, "converged", None),
        (
            {"x": [100, 200, 300, 400], "y": "++--"},
            "--model svm --scale none --gamma 1",
            0,
            "converged",
            "kernel-too-narrow",
        ),
        (
            {"x": [0, 0, 1, 1], "y": [0.5, 0.5, 2, 2]},
            "--model rbf --centres 3",
            0,
            "converged",
            None,
        ),
    ],
)
def test_troubles(sketchfit, table, columns, options, status, ending, code):
    outcome = sketchfit("train", table(**columns), options, "--out model.json --json")
    assert outcome.status == status
    assert outcome.json["status"] == ending if ending else outcome.json["status"] != "converged"
    assert [finding["code"] for finding in outcome.json["findings"]] == [code] * bool(code)
    assert Path("model.json").exists() == (status == 0)
    readable = sketchfit("train table.csv", options)
    assert readable.status == status
    assert (f"[{code}] " in readable.out) == bool(code)


def test_the_fix_that_is_printed_can_be_typed(sketchfit, train, table):
    command = table(**HOUSES), "--scale none --rate 0.01"
    fix = sketchfit("train", *command).out.split("Try: ")[1]
    report = train(*command, fix)
    assert report["coefficients"] == [approx([10, 0.2], rel=1e-5)]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train", "a FILE, or --example"),
        ("train table.csv --example line", "one source"),
        ("train absent.csv", "absent.csv"),
        ("train empty.csv", "empty.csv"),
        ("train one.csv --model linear", "one point"),
        ("train alike.csv", "one class"),
        ("train --example blank", "no points"),
        ("train --example spirl", "Did you mean spiral"),
        ("trian table.csv", "Did you mean train"),
        ("train table.csv --nope", "--nope"),
        ("train table.csv --C 2", "use --model svm"),
        ("train table.csv --model svm --layers 4", "--layers does not apply"),
        ("train table.csv --model svm --kernel linear --gamma 2", "with --kernel linear"),
        ("train table.csv --solver newton --rate 0.1", "with --solver newton"),
        ("train table.csv --degree 3 --harmonics 2", "does not apply"),
        ("train table.csv --model linear --task classification", "--task"),
        ("train --example moons --epsilon 0.2", "--epsilon does not apply"),
        ("train --example line --target y", "--target does not apply"),
        ("train table.csv --rate fast", "--rate cannot be 'fast'"),
        ("train table.csv --rate nan", "--rate"),
        ("train table.csv --rate -1", "above 0"),
        ("train table.csv --steps 2.5", "--steps"),
        ("train table.csv --model network --layers 8,x", "--layers"),
        ("train table.csv --test-share nan", "--test-share"),
        ("train table.csv --test-share 0.2 --test table.csv", "not both"),
        ("train table.csv --target price", "no column “price”"),
        ("train table.csv --features ,", "--features"),
        ("train table.csv --out model.pkl", ".json"),
        ("train table.csv --out table.csv", "it is an input"),
        ("train table.csv --out nowhere/model.json", "folder does not exist"),
        ("train work.sketchfit", "is a project"),
        ("predict table.csv table.csv", "table.csv"),
        ("inspect .", "Error"),
        ("sweep table.csv", "--vary"),
        ("sweep table.csv --vary C=1", "--model svm"),
        ("sweep table.csv --vary l2=1 --l2 2", "both given and varied"),
        ("sweep table.csv --vary l2=1,x --folds 2", "--l2 cannot be 'x'"),
        ("sweep table.csv --vary l2=1", "from 2 to 4 folds"),
        ("absent.csv", "no file absent.csv"),
        ("--speed 0", "--speed"),
        ("--example spiral --C 3", "--C does not apply"),
        ("table.csv --model svm --C -1", "--C must be"),
        ("work.sketchfit --rate 1", "a project"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(sketchfit, table, command, cause):
    houses = table(**HOUSES).read_bytes()
    table("one.csv", x=[1], y=[2.5])
    table("alike.csv", x=[1, 2], y="aa")
    Path("empty.csv").touch()
    Path("work.sketchfit").touch()
    outcome = sketchfit(command)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1
    assert Path("table.csv").read_bytes() == houses


def test_options_reach_the_model(train, table):
    path = table(**HOUSES)
    assert train(path, "--degree 2")["terms"] == ["1", "x", "x^2"]
    assert train(path, "--no-intercept")["terms"] == ["x"]
    assert train(path, "--steps 1e1 --tol 0 --rate auto")["steps"] == 10
    assert train(path, ["--formula", "x, log(x)"])["terms"] == ["1", "x", "log(x)"]
    assert train(path, "--model network --task regression --layers 3,2")["layers"] == [1, 3, 2, 1]
    assert "k" not in train("--example exponential --no-log-target")
    assert train("--example line --test-share 0.25")["rows"] == {
        "read": 40,
        "train": 30,
        "test": 10,
    }
    assert train("--example spiral --model svm")["model"] == "svm"


def test_a_name_with_a_comma_can_be_a_feature(train, table):
    path = table(**{'"size, m"': [1, 2, 4, 5], "age": [3, 1, 2, 2], "y": [1.5, 2, 3, 7]})
    assert train(path, ["--features", "size, m"])["features"] == ["size, m"]
    assert train(path, ["--features", 'age, "size, m"'])["features"] == ["age", "size, m"]


@pytest.mark.parametrize("model", MODELS)
def test_train_export_and_predict(sketchfit, table, model):
    x = [0.1 * i for i in range(30)]
    y = [math.sin(v) for v in x] if model == "linear" else ["low"] * 15 + ["high"] * 15
    outputs = " ".join(f"--out model{extension}" for extension in FORMATS)
    trained = sketchfit("train", table(x=x, y=y), f"--model {model}", outputs)
    assert trained.status == 0, trained.err
    assert all(f"Wrote model{extension}" in trained.out for extension in FORMATS)
    header, *rows = sketchfit("predict model.json", table("new.csv", x=[0.2, 2.7])).out.split()
    assert header == "prediction"
    assert rows == ["low", "high"] or model == "linear"
    shares = sketchfit("predict model.json new.csv --probabilities")
    if model in ("linear", "svm"):
        assert (shares.status, shares.out) == (2, "")
    else:
        assert float(next(csv.DictReader(shares.out.splitlines()))["p(low)"]) > 0.9


def test_sweep(sketchfit):
    command = "sweep --example moons --vary C=0.1,1,10 --vary gamma=0.01,1 --folds 4"
    report = sketchfit(command, "--json").json
    assert [tuple(cell["settings"].values()) for cell in report["results"]] == [
        (C, gamma) for C in (0.1, 1, 10) for gamma in (0.01, 1)
    ]
    assert report["best"]["validation"] == max(cell["validation"] for cell in report["results"])
    assert sketchfit(command).out.count("best") == 1
    lost = sketchfit("sweep --example line --vary rate=2,3 --json")
    assert (lost.status, lost.json["best"]) == (1, None)


def test_users_text_is_neither_markup_nor_an_escape(sketchfit, table):
    nasty = "[bold]a\x1b[2J\u202e"
    path = table(**{nasty: [1, 2, 3, 5], "y": ["\x1b]0;b\x07", "c"] * 2})
    for command in ("train", "inspect", "train --json", "train --target absent"):
        outcome = sketchfit(command, path)
        assert "[bold]a" in outcome.out + outcome.err
        assert not set("\x1b\x07\u202e") & set(outcome.out + outcome.err)


def test_help_version_and_examples(sketchfit):
    assert sketchfit("--version").out.startswith("Sketchfit 0.")
    assert [line.split()[0] for line in sketchfit("examples").out.splitlines()] == list(examples())
    for command in ("", "open", "train", "predict", "sweep", "inspect"):
        assert "Example" in sketchfit(command, "--help").out
    manual = sketchfit("train -h").out
    assert all(
        each.flag in manual for kind in MODELS.values() for each in declarations(kind).values()
    )


def test_the_window_starts_a_model_on_settings_that_can_be_watched(table):
    def load(*file, **options):
        return resolve(*file, **options).load(lambda share: None)

    first = load()
    assert (first.data.name, first.model.name, first.lesson) == ("blobs", "logistic", "")
    own = load(table(**HOUSES), speed=math.inf, l2="0.5")
    assert (own.model.solver, own.model.l2, own.speed) == ("gd", 0.5, math.inf)
    assert own.table.names == ["x", "y"]
    assert load(example="line", rate="0.1").lesson == examples()["line"].lesson
    other = load(example="line", model="network")
    assert (other.model.layers, other.lesson) == (MODELS["network"].watchable["layers"], "")


def test_a_file_is_not_read_until_the_window_asks(tmp_path):
    (empty := tmp_path / "empty.csv").touch()
    (project := tmp_path / "work.sketchfit").touch()
    assert resolve(project).project == project
    launch = resolve(empty)
    with pytest.raises(InputError, match="empty"):
        launch.load(lambda share: None)


def test_predict_says_what_it_skipped_and_filled(sketchfit, train, table):
    train(table(x=[1, 2, 3], y=[2.5, 4.5, 6.5]), "--out model.json")
    outcome = sketchfit("predict model.json", table("new.csv", x=[4, "NA", 6, "Total"]))
    assert list(map(float, outcome.out.split()[1:])) == pytest.approx([8.5, 4.5, 12.5])
    assert outcome.err.splitlines() == [
        "new.csv: Skipped 1 summary row on line 5 (“Total”).",
        "Filled 1 incomplete row from the training rows.",
    ]


@pytest.mark.parametrize("command", ["inspect p.sketchfit", "predict p.sketchfit table.csv"])
def test_a_project_is_not_taken_for_a_damaged_table_or_model(sketchfit, command):
    outcome = sketchfit(command)
    assert outcome.status == 2
    assert "p.sketchfit is a project" in outcome.err


def test_a_formula_error_points_at_its_place(sketchfit, table):
    outcome = sketchfit("train", table(x=[1, 2], y=[1.5, 4]), "--basis formula --formula x+q")
    *_, formula, pointer = outcome.err.splitlines()
    assert formula[pointer.index("^")] == "q"
