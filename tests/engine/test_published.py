"""Fits whose answers are in books and courses, and NIST's certified regressions."""

import json
from dataclasses import replace

import numpy as np
import pytest
from reference import reference_file

from sketchfit.engine import LinearRegression, LogisticRegression, read_table

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{n}" for n in range(1, 6)]


def dataset(name, *columns, task=None):
    return read_table(reference_file(name)).dataset(*columns, task=task)


def assert_rounds_to(values, printed):
    for value, text in zip(np.ravel(values), printed.split(), strict=True):
        assert value == pytest.approx(float(text), abs=0.51 * 10 ** -len(text.partition(".")[2]))


@pytest.mark.parametrize("name", NIST)
def test_nist(name):
    certified = json.loads(reference_file("nist/certified.json").read_text("utf-8"))[name]
    basis = {"degree": certified["degree"]} if (certified["degree"] or 1) > 1 else {}
    model = LinearRegression(**basis, no_intercept=not certified["intercept"])
    report = model.fit(dataset(f"nist/{name}.csv", task="regression")).report
    assert (report["status"], report["findings"]) == ("converged", [])

    coefficients, errors = (
        np.array(certified[key], float) for key in ("coefficients", "std_errors")
    )
    digits = 12 if name == "Filip" else 7
    np.testing.assert_allclose(report["coefficients"][0], coefficients, rtol=10.0**-digits)
    # The exact fits have standard errors of zero.
    np.testing.assert_allclose(
        report["std_errors"][0], errors, rtol=1e-9, atol=1e-8 * (not errors.any())
    )
    assert report["sigma"] == pytest.approx(float(certified["residual_sd"]), rel=1e-9, abs=1e-8)
    r2 = report.get("r2_uncentred", report["metrics"]["train"]["r2"])
    assert r2 == pytest.approx(float(certified["r_squared"]), rel=1e-9)


def test_the_course_s_1500_steps_of_descent():
    model = LinearRegression(
        solver="gd", cost="half-mse", scale="none", rate=0.01, steps=1500, tol=0
    )
    run = model.start(dataset("course/ex1data1.txt")).advance()
    assert_rounds_to(run.at(0).report["cost"], "32.07")
    assert_rounds_to(run.report["coefficients"], "-3.6303 1.1664")
    assert (run.report["status"], run.report["findings"]) == ("step-limit", [])


@pytest.mark.parametrize("solver", ["auto", "gd", "adam", "coordinate", "newton", "lbfgs"])
@pytest.mark.parametrize(
    ("source", "printed"),
    [
        (["course/ex1data1.txt"], "-3.895781 1.193034"),
        (["course/ex1data2.txt"], "89597.9095 139.210674 -8738.01911"),
        (["wild/Advertising.csv"], "2.938889 0.045765 0.188530 -0.001037"),
        (["wild/auto-mpg.data", "c1", ["c4"]], "39.935861 -0.157845"),
    ],
)
def test_least_squares(source, printed, solver):
    settings = {} if solver == "auto" else {"solver": solver, "tol": 1e-13}
    report = LinearRegression(**settings).fit(dataset(*source)).report
    assert_rounds_to(report["coefficients"], printed)
    assert report["status"] == "converged"


def test_advertising_r2_and_the_complete_rows_of_auto_mpg():
    report = LinearRegression().fit(dataset("wild/Advertising.csv")).report
    assert_rounds_to(report["metrics"]["train"]["r2"], "0.8972")
    report = LinearRegression().fit(dataset("wild/auto-mpg.data", "c1", ["c4"])).report
    assert report["rows"] == {"read": 398, "train": 392, "test": 0}


@pytest.mark.parametrize("solver", ["auto", "gd", "nesterov", "lbfgs"])
def test_the_course_s_admissions(solver):
    report = LogisticRegression(solver=solver).fit(dataset("course/ex2data1.txt")).report
    assert_rounds_to(report["coefficients"], "-25.16133 0.206232 0.201472")
    assert_rounds_to(report["cost"], "0.203498")
    assert report["metrics"]["train"]["accuracy"] == 0.89


def test_the_course_s_microchips():
    model = LogisticRegression(basis="polynomial", degree=6, scale="none", l2=1 / 236)
    report = model.fit(dataset("course/ex2data2.txt")).report
    assert_rounds_to(report["cost"], "0.529003")
    assert report["metrics"]["train"]["accuracy"] == 98 / 118


@pytest.fixture
def prostate():
    table = read_table(reference_file("esl/prostate.csv"))
    trains = np.isin(table["train"].astype(str), ["T", "True"])
    return replace(table.dataset("lpsa", table.names[:8]), held_out=~trains)


def test_prostate_least_squares(prostate):
    report = LinearRegression().fit(prostate).report
    printed = "0.429170 0.576543 0.614020 -0.019001 0.144848 0.737209 -0.206324 -0.029503 0.009465"
    assert_rounds_to(report["coefficients"], printed)
    assert_rounds_to(report["metrics"]["test"]["mse"], "0.521")


@pytest.mark.parametrize("solver", ["auto", "gd", "momentum", "adam", "newton", "lbfgs"])
def test_prostate_lasso(prostate, solver):
    report = LinearRegression(l1=0.4184, solver=solver).fit(prostate).report
    kept = np.array(report["terms"])[np.flatnonzero(report["coefficients"][0])]
    assert kept.tolist() == ["1", "lcavol", "lweight", "lbph", "svi"]
    assert_rounds_to(report["metrics"]["test"]["mse"], "0.479")
    assert "std_errors" not in report


def test_south_african_heart_disease():
    data = dataset("esl/saheart.csv", "chd", ["tobacco", "ldl", "famhist", "age"])
    report = LogisticRegression().fit(data).report
    assert_rounds_to(report["coefficients"], "-4.204 0.081 0.168 0.924 0.044")
    assert_rounds_to(report["std_errors"], "0.498 0.026 0.054 0.223 0.010")


def test_vowels():
    train, test = (
        dataset(f"esl/vowel_{side}.csv", task="classification") for side in ("train", "test")
    )
    report = LogisticRegression().fit(train.add(test.x, test.y, held_out=True)).report
    assert (report["status"], np.shape(report["coefficients"])) == ("converged", (10, 11))
    assert report["metrics"]["train"]["accuracy"] == (528 - 118) / 528
    assert report["metrics"]["test"]["accuracy"] == (462 - 237) / 462
