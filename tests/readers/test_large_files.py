"""Large files take a quicker route, which must give what the careful one gives."""

import subprocess
import sys

import numpy as np
import pytest

from sketchfit.engine.errors import Cancelled, InputError
from sketchfit.engine.readers import delimited, grid, read_table

ROWS = 6000


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_FILE", 0)
    monkeypatch.setattr(delimited, "HEAD", 1000)
    monkeypatch.setattr(delimited, "BLOCK", 2**14)


def write(folder, changes=(), delimiter=",", name="big.csv"):
    rows = [["x", "n", "kind"]] + [[f"{i}.25", str(i % 50), "abc"[i % 3]] for i in range(ROWS)]
    lines = [delimiter.join(row) for row in rows]
    for line, text in dict(changes).items():
        lines[line - 1] = text
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("1,1.5,a", ["1", "1.5", "a"]),
        ("NA,,é", ["", "", "é"]),
        ("1_000,+-1,a", ["", "", "a"]),
        ("inf,1e999,a", ["", "", "a"]),
        ('"1,234.5", 7 ," A "', ["1234.5", "7", "a"]),
        ('1, 2, "b"', ["1", "2", "b"]),
        ('1,2,"two\nlines"', ["1", "2", "two lines"]),
        ("# aside\n\n,,\n1,2,a", ["1", "2", "a"]),
        ("---,---,---\n1,2,a", ["1", "2", "a"]),
        ("x,n,kind\n1,2,a", ["1", "2", "a"]),
    ],
)
def test_a_late_surprise(text, row, tmp_path):
    table = read_table(write(tmp_path, {5002: text}))
    assert len(table) == ROWS
    assert table.preview(ROWS)[5000:5002] == [row, ["5001.25", "1", "a"]]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "  "])
@pytest.mark.parametrize("fields", [2, 4])
def test_a_late_broken_row_has_its_line_number(delimiter, fields, tmp_path):
    path = write(tmp_path, {4321: delimiter.join(["1"] * fields)}, delimiter)
    with pytest.raises(InputError, match=f"Line 4,321 has {fields} fields"):
        read_table(path)


def test_decimal_commas_and_late_thousands_points(tmp_path):
    path = write(tmp_path, delimiter=";")
    text = path.read_text().replace(".", ",") + "399.900;1.000;a\nTotal;;\nSource: a survey\n"
    path.write_text(text)
    table = read_table(path)
    assert table["x"].tolist() == [*np.arange(ROWS) + 0.25, 399_900]
    assert table["n"][-1] == 1000


def test_a_late_total_is_skipped_beside_a_stray_cell(tmp_path):
    assert len(read_table(write(tmp_path, {5002: "oops,1,a", 5003: "Total,,"}))) == ROWS - 1


def test_a_late_accent_decides_the_encoding(tmp_path):
    path = tmp_path / "late.csv"
    path.write_bytes(("x,k\n" + "1,a\n" * 70_000 + "2,café\n").encode("cp1252"))
    assert read_table(path).column("k").levels == ("a", "café")


def test_a_name_like_a_pattern_is_one_file(tmp_path):
    write(tmp_path, {2: "9,9,a"}, name="run1.csv")
    assert read_table(write(tmp_path, name="run[1].csv"))["x"][0] == 0.25


def test_progress_rises_and_can_cancel(tmp_path):
    shares = []
    read_table(write(tmp_path), progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert any(0 < share < 0.9 for share in shares)

    def cancel(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_table(write(tmp_path), progress=cancel)


def test_limits_refuse_before_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 1000)
    shares = []
    with pytest.raises(InputError, match="rows, and the limit is 1,000"):
        read_table(write(tmp_path), progress=shares.append)
    assert max(shares) == 0
    (tmp_path / "wide.csv").write_text(",".join(["1"] * 20_001))
    with pytest.raises(InputError, match="columns, and the limit is 20,000"):
        read_table(tmp_path / "wide.csv")


def test_a_small_file_loads_no_heavy_library(tmp_path):
    code = (
        "import sys; from sketchfit.engine.readers import read_table; read_table(sys.argv[1]); "
        "print({'duckdb', 'clevercsv', 'scipy', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, write(tmp_path)]).strip() == b"set()"
    )
