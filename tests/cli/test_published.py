"""Published answers and awkward public files, through the command."""

import json
import math

import numpy as np
import pytest
from pytest import approx
from reference import reference_file


def test_the_square_wave_gives_fouriers_coefficients(train):
    report = train("--example square-wave")
    expected = [0, *(k % 2 * 4 / (math.pi * k) for k in range(1, 10))]
    assert report["coefficients"] == [approx(expected, abs=0.01)]
    assert report["steps"] <= 1000
    assert report["chosen"]["solver"] == "gd"


@pytest.mark.parametrize(
    ("command", "published"),
    [
        (
            "course/ex1data1.txt --model linear --solver gd --cost half-mse --scale none "
            "--rate 0.01 --steps 1500 --tol 0",
            "-3.6303 1.1664",
        ),
        ("course/ex1data1.txt --model linear", "-3.895781 1.193034"),
        ("course/ex1data2.txt --model linear", "89597.9095 139.210674 -8738.01911"),
        ("course/ex2data1.txt --model logistic", "-25.16133 0.206232 0.201472"),
        (
            "course/ex6data1.mat --model svm --kernel linear --scale none --C 1",
            "-10.345 1.4067 2.1332",
        ),
        (
            "esl/saheart.csv --model logistic --target chd --features tobacco,ldl,famhist,age",
            "-4.204 0.081 0.168 0.924 0.044",
        ),
        ("wild/Advertising.csv --model linear", "2.938889 0.045765 0.188530 -0.001037"),
        ("wild/auto-mpg.data --model linear --target c1 --features c4", "39.935861 -0.157845"),
    ],
)
def test_coefficients_match_to_the_last_published_digit(train, command, published):
    name, options = command.split(maxsplit=1)
    (found,) = train(reference_file(name), options)["coefficients"]
    for value, text in zip(found, published.split(), strict=True):
        assert value == approx(float(text), abs=10 ** -len(text.partition(".")[2]))


def wrong(report, side="train"):
    return round((1 - report["metrics"][side]["accuracy"]) * report["rows"][side])


def test_the_courses_other_figures(train):
    start = train(reference_file("course/ex1data1.txt"), "--solver gd --cost half-mse --steps 0")
    assert start["cost"] == approx(32.07, abs=0.005)
    exams = train(reference_file("course/ex2data1.txt"), "--model logistic")
    assert (exams["cost"], wrong(exams)) == (approx(0.203498, abs=1e-6), 11)
    chips = train(
        reference_file("course/ex2data2.txt"),
        "--model logistic --basis polynomial --degree 6 --scale none --l2 0.004237288",
    )
    assert (chips["cost"], wrong(chips)) == (approx(0.529003, abs=1e-6), 20)
    margin = reference_file("course/ex6data1.mat"), "--model svm --kernel linear --scale none"
    assert [wrong(train(*margin, f"--C {C}")) for C in (1, 100)] == [1, 0]


def test_prostate(train, tmp_path):
    import pandas as pd

    rows = pd.read_csv(reference_file("esl/prostate.csv"))
    for side, part in rows.groupby("train"):
        part.loc[:, "lcavol":"lpsa"].to_csv(tmp_path / f"{side}.csv", index=False)
    command = "T.csv --test F.csv --target lpsa --model linear"
    plain, lasso = train(command), train(command, "--l1 0.4184")
    published = (
        "0.429170 0.576543 0.614020 -0.019001 0.144848 0.737209 -0.206324 -0.029503 0.009465"
    )
    assert plain["coefficients"] == [approx(list(map(float, published.split())), abs=1e-6)]
    assert plain["rows"]["train"] == 67
    kept = [lasso["terms"][j] for j in np.flatnonzero(lasso["coefficients"][0])]
    assert kept == ["1", "lcavol", "lweight", "lbph", "svi"]
    errors = [report["metrics"]["test"]["mse"] for report in (plain, lasso)]
    assert errors == approx([0.521, 0.479], abs=1e-3)


def test_heart_disease_standard_errors(train):
    report = train(
        reference_file("esl/saheart.csv"), "--target chd --features tobacco,ldl,famhist,age"
    )
    assert report["std_errors"] == [approx([0.498, 0.026, 0.054, 0.223, 0.010], abs=1e-3)]


def test_vowels(train):
    files = reference_file("esl/vowel_train.csv"), "--test", reference_file("esl/vowel_test.csv")
    report = train(*files, "--model logistic")
    assert (len(report["classes"]), wrong(report), wrong(report, "test")) == (11, 118, 237)


def test_libsvms_own_example(train):
    options = "--model svm --kernel rbf --scale none --C 1 --gamma 0.07692308"
    report = train(reference_file("libsvm/heart_scale"), options)
    assert report["dual_objective"] == approx(-100.8773, abs=1e-4)
    assert (report["support_vectors"], wrong(report)) == (132, 36)


def test_advertising_and_mpg_use_the_right_rows_and_columns(train):
    advertising = train(reference_file("wild/Advertising.csv"))
    assert advertising["metrics"]["train"]["r2"] == approx(0.8972, abs=1e-4)
    cars = train(reference_file("wild/auto-mpg.data"), "--target c1 --features c4")
    assert cars["rows"] == {"read": 398, "train": 392, "test": 0}


def test_nist(train):
    certified = json.loads(reference_file("nist/certified.json").read_text(encoding="utf-8"))
    assert len(certified) == 11
    for name, answer in certified.items():
        options = f"--degree {answer['degree']}" * ((answer["degree"] or 1) > 1)
        options += " --no-intercept" * (not answer["intercept"])
        report = train(reference_file(f"nist/{name}.csv"), "--model linear", options)
        for key, room in ("coefficients", 0), ("std_errors", 1e-7):
            assert report[key] == [approx(list(map(float, answer[key])), rel=1e-7, abs=room)], name


@pytest.mark.parametrize(
    ("name", "rows", "columns", "target"),
    [
        ("iris.data", 150, 5, "c5"),
        ("winequality-red.csv", 1599, 12, "quality"),
        ("auto-mpg.data", 398, 9, "c1"),
        ("penguins.csv", 344, 8, "species"),
        ("penguins_raw.csv", 344, 17, "Species"),
        ("Advertising.csv", 200, 5, "Sales"),
        ("co2_mm_mlo.csv", 751, 8, "c4"),
        ("labor.arff", 57, 17, "class"),
        ("heart_disease.tab", 303, 14, "diameter narrowing"),
        ("ENB2012_data.xlsx", 768, 10, "Y1"),
        ("AirQualityUCI.csv", 9357, 15, "C6H6(GT)"),
        ("table_Full_Data_data.csv", 504, 12, "Latitude"),
    ],
)
def test_a_wild_file_trains_and_predicts_with_only_a_target_named(
    sketchfit, train, name, rows, columns, target
):
    path = reference_file(f"wild/{name}")
    seen = sketchfit("inspect", path, "--json").json
    assert (seen["rows"], len(seen["columns"])) == (rows, columns)
    assert sketchfit("inspect", path).out.startswith(f"{name}: {rows:,} rows")
    report = train(path, ["--target", target], "--out model.json")
    scores = report["metrics"]["train"]
    assert report["rows"]["read"] == rows
    assert scores.get("r2", scores.get("accuracy")) > 0.5
    predicted = sketchfit("predict model.json", path)
    said = [line.removeprefix(f"{name}: ") for line in predicted.err.splitlines()]
    gaps = any(each["missing"] for each in seen["columns"] if each["name"] in report["features"])
    assert predicted.status == 0
    assert [line[:6] for line in said if line not in seen["notes"]] == ["Filled"] * gaps
    assert len(predicted.out.splitlines()) == 1 + rows
