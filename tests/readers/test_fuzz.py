"""Whatever the file, the readers give a sound table or an InputError."""

import contextlib
import io
import json
import os

import duckdb
import numpy as np
import openpyxl
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers import delimited, read_pasted, read_table
from sketchfit.engine.readers.points import points_csv

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "100"))
fuzz = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)

CELLS = [
    *(
        "",
        " ",
        "1",
        "2",
        "0",
        "-2.5",
        "1,5",
        "1.234",
        "1,234",
        "1 234",
        "1e400",
        "1e200",
        "inf",
        "²",
        "٣",
    ),
    *(
        "NA",
        "?",
        "-",
        "a",
        "A",
        "x y",
        "Total",
        "mean",
        "id",
        "y",
        "mm",
        "3 mm",
        "$4",
        "5%",
        "(6)",
        "true",
    ),
    *(
        "2024-01-02",
        "1/2/2024",
        "13/2/2024",
        "0001-01-01T00:00+05:00",
        "#",
        "# c",
        '"',
        '"a,b"',
        "\0",
        "\r",
    ),
    *("hold-out", "test", "1:2", "1_0", "\ufeff", "\x0c", "\u2028"),
]
cells = st.sampled_from(CELLS) | st.integers(0, 9).map(str)
delimiters = st.sampled_from(",;\t |")
options = st.fixed_dictionaries(
    {},
    optional={
        "delimiter": delimiters,
        "decimal": st.sampled_from(".,"),
        "header": st.booleans(),
        "skip_rows": st.integers(0, 3),
        "day_first": st.booleans(),
    },
)


@st.composite
def tables(draw):
    width = draw(st.integers(1, 4))
    row = st.lists(cells, min_size=width, max_size=width)
    rows = draw(st.lists(st.one_of(row, row, row, st.lists(cells, max_size=5)), max_size=8))
    return "\n".join(map(draw(delimiters).join, rows))


def check(read, source, **options):
    with contextlib.suppress(InputError):
        table = read(source, **options)
        json.dumps(table.summary(), allow_nan=False)
        assert len(set(table.names)) == len(table.columns)
        assert {len(table[name]) for name in table.names} == {len(table)}
        assert len(table.preview(3)) == min(3, len(table))
        data = table.dataset(task=table.default_task())
        assert np.isfinite(data.y).all()
        assert not np.isinf(data.x).any()
        assert table.inputs(data.features).shape == (len(table), len(data.features))


@settings(fuzz, max_examples=4 * EXAMPLES)
@given(tables() | st.text(max_size=40), options)
def test_any_text(text, options):
    check(read_pasted, text, **options)


@settings(fuzz, max_examples=EXAMPLES // 4)
@given(st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=3), delimiters)
def test_the_quick_route_agrees_with_the_careful_one(rows, delimiter):
    rows = [["a", "b", "k"], *([f"{i}.5", str(i), "pq"[i % 2]] for i in range(100)), *rows]
    text = "\n".join(map(delimiter.join, rows)) + "\n"

    def outcome(**limits):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in limits.items():
                patch.setattr(delimited, name, value)
            try:
                table = read_pasted(text)
            except InputError as error:
                return str(error)
            return table.preview(200), table.notes

    assert outcome(HEAD=100, SMALL_FILE=0) == outcome(HEAD=100) == outcome()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    def saved(save):
        out = io.BytesIO()
        save(out)
        return out.getvalue()

    folder = tmp_path_factory.mktemp("fuzz")
    duckdb.sql("SELECT range x, 'a' k FROM range(3)").write_parquet(str(folder / "a.parquet"))
    book = openpyxl.Workbook()
    for row in ["x", "y"], [1, 2], [3, 4]:
        book.active.append(row)
    x = np.arange(6.0).reshape(3, 2)
    points = Dataset.of((Feature("x"), Feature("d", "date")), "k", ("NA", "b"), x, [0, 1, 0])
    return folder, {
        "csv": "x;é\n1,5;a\n2,5;b\n".encode("utf-16"),
        "points.csv": points_csv(points).encode(),
        "arff": b"@relation r\n@attribute x real\n@attribute k {a,'b'}\n@data\n1,a\n{0 2,1 b}\n",
        "tab": b"x\tk\nc\td\n\tclass\n1\ta\n2\tb\n",
        "svm": b"+1 1:0.5 2:1\n-1 2:3.5\n",
        "parquet": (folder / "a.parquet").read_bytes(),
        "xlsx": saved(book.save),
        "npy": saved(lambda out: np.save(out, x)),
        "npz": saved(lambda out: np.savez(out, X=x, y=["a", "b", "a"])),
        "mat": saved(
            lambda out: scipy.io.savemat(out, {"X": x, "y": x[:, :1]}, do_compression=True)
        ),
    }


@pytest.mark.parametrize(
    "kind", ["csv", "points.csv", "arff", "tab", "svm", "parquet", "xlsx", "npy", "npz", "mat"]
)
@settings(fuzz, max_examples=EXAMPLES // 3)
@given(data=st.data())
def test_damaged_files(samples, kind, data):
    folder, contents = samples
    content = bytearray(contents[kind])
    patches = st.binary(max_size=2) | cells.map(str.encode)
    for _ in range(data.draw(st.integers(1, 3))):
        at, patch = data.draw(st.integers(0, len(content))), data.draw(patches)
        content[at : at + data.draw(st.sampled_from([len(patch), 0, 1, 10**6]))] = patch
    path = folder / f"damaged.{kind}"
    path.write_bytes(content)
    check(read_table, path)
