import csv
import io
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchfit.engine.data.cells import inert, restored
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.readers import read_pasted, read_table
from sketchfit.engine.readers.points import points_csv

AWKWARD = [
    "A",
    "a",
    " a",
    "NA",
    "1",
    "01",
    "Total",
    "=1+1",
    "'=x",
    "-",
    "@b",
    'q"',
    "a,b",
    "#c",
    "é",
    "y",
    "id",
    "hold-out",
    "l\nm",
]
names = st.sampled_from(AWKWARD)
numbers = st.floats(-1e100, 1e100) | st.integers(0, 3).map(float)


@st.composite
def datasets(draw):
    rows = draw(st.integers(0, 6))

    def cells(strategy):
        return draw(st.lists(strategy, min_size=rows, max_size=rows))

    target, *columns = draw(st.lists(names, min_size=2, max_size=4, unique=True))
    features, x = [], []
    for name in columns:
        kind = draw(st.sampled_from(["number", "category", "date"]))
        levels = (
            draw(st.lists(names, min_size=1, max_size=3, unique=True)) if kind == "category" else []
        )
        values = st.integers(0, len(levels) - 1) if levels else numbers
        features.append(Feature(name, kind, tuple(levels)))
        x.append((cells(values)[:1] + cells(values | st.just(np.nan)))[:rows])
    labels = st.lists(names, min_size=1, max_size=3, unique=True).map(tuple)
    classes = draw(st.sampled_from([None, (-1, 1), (0.0, 1.0), (False, True)]) | labels)
    y = cells(st.integers(0, len(classes) - 1) if classes else numbers)
    data = Dataset.of(tuple(features), target, classes, np.array(x).T, y)
    return replace(data, held_out=np.array(cells(st.booleans()), dtype=bool))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(datasets())
def test_points_open_again_identically_and_hold_no_formula(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "points.csv"
    text = points_csv(data)
    path.write_text(text, encoding="utf-8", newline="")
    again = read_table(path).dataset()
    assert (again.features, again.target) == (data.features, data.target)
    assert repr(again.classes) == repr(data.classes)
    for part in "x", "y", "held_out":
        np.testing.assert_array_equal(getattr(again, part), getattr(data, part))
    assert not any(
        cell.startswith(("=", "@")) for row in csv.reader(io.StringIO(text)) for cell in row
    )


def test_ordinary_points_are_a_plain_table():
    data = Dataset.of(
        (Feature("x1"), Feature("x2")), "class", ("A", "B"), [[0.1, -2], [1 / 3, 4]], [0, 1]
    )
    data = replace(data, held_out=np.array([False, True]))
    assert points_csv(data) == "x1,x2,class,hold-out\n0.1,-2,A,train\n0.3333333333333333,4,B,test\n"


def test_saved_points_still_open_after_an_edit():
    text = points_csv(Dataset.of((Feature("x"),), "class", ("A", "B"), [1.5], [0]))
    assert read_pasted(text + "2.5,C\n").dataset().classes == ("A", "C")


def test_inert():
    assert [inert(text) for text in ("=A1", "-x", " @x", "-1.5", "+", "a=b")] == [
        "'=A1",
        "'-x",
        "' @x",
        "-1.5",
        "+",
        "a=b",
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("'=-+@ 1a\t", max_size=5))
def test_inert_can_be_undone(text):
    assert restored(inert(text)) == text
