"""From tables, arrays and data frames to datasets and to rows for prediction."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sketchfit.engine.data.arrays import dataset_from, inputs_from
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.data.selection import with_test_rows
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers import read_pasted

NAN = np.nan
TEXT = "x,k,Class,z\n1,b,yes,0\n2,a,no,0\n3,c,,0\n,a,no,1\n5,b,yes,1\n6,a,no,1\n"
FEATURES = (Feature("x"), Feature("k", "category", ("01", "None", "b")))


def test_dataset_drops_and_says_so():
    data = read_pasted(TEXT).dataset()
    assert (data.target, data.classes, data.rows_read) == ("Class", ("no", "yes"), 6)
    assert data.features[1] == Feature("k", "category", ("a", "b"))
    assert data.x.tolist() == [[1, 1, 0], [2, 0, 0], [5, 1, 1], [6, 0, 1]]
    assert (data.y.tolist(), data.ids.tolist()) == ([1, 0, 1, 0], [1, 2, 5, 6])
    assert [note.split()[:2] for note in data.notes] == [["Dropped", "1"]] * 2


def test_missing_values_are_filled_when_dropping_loses_too_much():
    assert np.isnan(read_pasted(TEXT).dataset(missing="fill").x[2, 0])
    gappy = read_pasted("x,y\n1,1\n,2\n3,3\n")
    assert (len(gappy.dataset()), len(gappy.dataset(missing="drop"))) == (3, 2)
    assert gappy.dataset().notes[0].startswith("Filled 1 row")


@pytest.mark.parametrize(
    ("cells", "classes", "unnamed_model"),
    [
        ("10 2 10 2", (2, 10), "classification"),
        ("1.0 0.0 1.0", (0, 1), "classification"),
        ("0 1", (0, 1), "classification"),
        ("TRUE false true", (False, True), "classification"),
        ("170 250 330 410", (170, 250, 330, 410), "regression"),
        ("0.5 1.5 0.5", None, "regression"),
        (" ".join(map(str, list(range(21)) * 3)), None, "regression"),
    ],
)
def test_task_and_class_types(cells, classes, unnamed_model):
    table = read_pasted("x,y\n" + "".join(f"1,{cell}\n" for cell in cells.split()))
    assert repr(table.dataset().classes) == repr(classes)
    assert table.default_task("y") == unnamed_model


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"target": "nope"}, "no column “nope”. Its columns are “x”"),
        ({"features": ["x", "class"]}, "target and a feature"),
        ({"features": ["x", "x"]}, "twice"),
        ({"task": "regression"}, "holds “no”, “yes”"),
        ({"missing": "zero"}, "auto, drop or fill"),
    ],
)
def test_bad_choices(choice, message):
    with pytest.raises(InputError, match=message):
        read_pasted(TEXT).dataset(**choice)


def test_summary_is_strict_json():
    summary = read_pasted("x,empty,k\n1,,a\n,,b\n4,,b\n").summary()
    assert json.loads(json.dumps(summary, allow_nan=False))["columns"] == [
        {"name": "x", "kind": "number", "missing": 1, "mean": 2.5},
        {"name": "empty", "kind": "number", "missing": 3, "mean": None},
        {"name": "k", "kind": "category", "missing": 0},
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("other,K,x\n0, B ,1.5\n0,none,\n", [[1.5, 2], [NAN, 1]]),
        ("x,k\n1,01\n2,1\n", [[1, 0], [2, 0]]),
        ("x,k\n1,1\n2,None\n3,NA\n", [[1, 0], [2, 1], [3, NAN]]),
        ("x,k\n1,\n", [[1, NAN]]),
        ("x,k\nNone,b\n", [[NAN, 2]]),
        ("x,k\n,b\n,b\n", [[NAN, 2], [NAN, 2]]),
    ],
)
def test_inputs(text, expected):
    assert_array_equal(read_pasted(text).inputs(FEATURES), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,j\n1,b\n", "no column “k”"),
        ("x,k\n1,b\n2,c\n", "Row 2 has “c”"),
        ("x,k\nred,b\n", "“red”"),
    ],
)
def test_bad_inputs(text, message):
    with pytest.raises(InputError, match=message):
        read_pasted(text).inputs(FEATURES)


def test_a_file_of_one_column_keeps_its_missing_rows():
    assert_array_equal(read_pasted('x\n1\nNA\n""\n3\n').inputs(FEATURES[:1])[:2, 0], [1, NAN])


def test_test_rows():
    data = with_test_rows(
        read_pasted(TEXT).dataset(), read_pasted("z,class,k,x\n1,YES,b,9\n1,,a,8\n")
    )
    assert data.held_out.tolist() == [False] * 4 + [True]
    assert (data.x[-1].tolist(), data.y[-1], data.rows_read) == ([9, 1, 1], 1, 8)
    with pytest.raises(InputError, match="“maybe”"):
        with_test_rows(data, read_pasted("z,class,k,x\n1,maybe,b,9\n"))


def test_float_arrays_are_shared():
    x = np.ones((3, 2))
    data = dataset_from(x, np.array([5, -1, 5]), None)
    assert np.shares_memory(data.x, x)
    assert (data.feature_names, data.classes, data.y.tolist()) == (["x1", "x2"], (-1, 5), [1, 0, 1])
    assert inputs_from(x, data.features) is x


@pytest.mark.parametrize("y", [[1, 0], [1.0, 0.0], [True, False], ["b", "a"], [3000, -3000]])
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_classes_keep_their_type(y, container):
    assert repr(dataset_from([1, 2], container(y), None).classes) == repr(tuple(sorted(y)))


def test_lists_with_labels_and_gaps():
    data = dataset_from(
        [[1, "Red"], [None, "blue"], [3, " red"], [4, None], [5, "x"]], [1, 2, 3, 4.5, None], None
    )
    assert data.features == (Feature("x1"), Feature("x2", "category", ("Red", "blue")))
    assert_array_equal(data.x, [[1, 0], [NAN, 1], [3, 0], [4, NAN]])
    assert inputs_from([7, "BLUE"], data.features).tolist() == [[7, 1]]
    assert dataset_from(np.array([[1.5, "a"], [2, "b"]]), [0, 1], None).x.tolist() == [
        [1.5, 0],
        [2, 1],
    ]


def test_data_frames_are_matched_by_name():
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None], dtype="Int64"),
            "k": pd.Categorical(["b", "a"]),
            "day": pd.to_datetime(["1970-01-03", None]),
            "zoned": pd.to_datetime(["1970-01-02T01:00+01:00", None]),
            "out": [0.5, 1.5],
        }
    )
    expected = [[1, 1, 2, 1], [NAN, 0, NAN, NAN]]
    for data in (
        dataset_from(frame, "out", None),
        dataset_from(frame.iloc[:, :4], frame["out"], None),
    ):
        assert (data.feature_names, data.target) == (["n", "k", "day", "zoned"], "out")
        assert_array_equal(data.x, expected)
    assert_array_equal(inputs_from(frame.iloc[:, ::-1], data.features), expected)
    assert_array_equal(inputs_from(frame.iloc[0], data.features), expected[:1])
    assert_array_equal(
        inputs_from([[1, "b", "1970-01-03", "1970-01-02"]], data.features), expected[:1]
    )
    with pytest.raises(InputError, match="no column “n”"):
        inputs_from(frame.iloc[:, 1:], data.features)


def test_one_feature_and_tables():
    data = dataset_from(range(3), [0.5, 1, 2], None)
    assert inputs_from([4, 5], data.features).tolist() == [[4], [5]]
    assert inputs_from(4, data.features).tolist() == [[4]]
    assert dataset_from(read_pasted(TEXT), "x", "regression").target == "x"


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1, 2], [3]], [1, 2], "Row 2 has 1 value but row 1 has 2"),
        ([1, 2, 3], [1, 2], "3 rows but y has 2"),
        ([1, np.inf], [1, 2], "infinite"),
        ([1, 10**400], [1, 2], "infinite"),
        (np.ones(2), [1, 1e200], "too large"),
        (np.ones((2, 2, 2)), [1, 2], "shape"),
        ([1, 2], np.eye(2), "argmax"),
        ([1j, 2], [1, 2], "real numbers"),
        ([[1.5], ["oops"], [2.5]], [1, 2, 3], "“oops”"),
        ("data.csv", None, "read_table"),
        ([1, 2], None, "y is missing"),
        ([], [], "no rows"),
    ],
)
def test_bad_arrays(x, y, message):
    with pytest.raises(InputError, match=message):
        dataset_from(x, y, None)
