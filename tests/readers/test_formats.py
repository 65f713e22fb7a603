import datetime
import zipfile

import duckdb
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from reference import reference_file

from sketchfit.engine.errors import InputError
from sketchfit.engine.readers import read_pasted, read_table


@pytest.mark.parametrize(
    ("name", "shape", "missing", "target"),
    [
        ("wild/iris.data", (150, 5), 0, "c5"),
        ("wild/winequality-red.csv", (1599, 12), 0, "quality"),
        ("wild/auto-mpg.data", (398, 9), 6, "c1"),
        ("wild/penguins.csv", (344, 8), 19, "species"),
        ("wild/penguins_raw.csv", (344, 17), 336, "Species"),
        ("wild/Advertising.csv", (200, 5), 0, "Sales"),
        ("wild/co2_mm_mlo.csv", (751, 8), 0, "c4"),
        ("wild/labor.arff", (57, 17), 326, "class"),
        ("wild/heart_disease.tab", (303, 14), 6, "diameter narrowing"),
        ("wild/ENB2012_data.xlsx", (768, 10), 0, "Y1"),
        ("wild/AirQualityUCI.csv", (9357, 15), 0, "AH"),
        ("wild/table_Full_Data_data.csv", (504, 12), 504, "Latitude"),
        ("course/ex1data1.txt", (97, 2), 0, None),
        ("course/ex1data2.txt", (47, 3), 0, None),
        ("course/ex2data1.txt", (100, 3), 0, None),
        ("course/ex2data2.txt", (118, 3), 0, None),
        ("course/ex5data1.mat", (12, 2), 0, None),
        ("course/ex6data1.mat", (51, 3), 0, None),
        ("libsvm/heart_scale", (270, 14), 0, None),
    ],
)
def test_public_files(name, shape, missing, target):
    table = read_table(reference_file(name))
    assert (len(table), len(table.columns)) == shape
    assert sum(column.missing for column in table.columns) == missing
    assert len(table.dataset(target)) >= 0.75 * len(table)


def test_public_values_match_other_readers():
    import pandas as pd
    from sklearn.datasets import load_svmlight_file

    path = reference_file("wild/AirQualityUCI.csv")
    theirs = pd.read_csv(path, sep=";", decimal=",")
    ours = read_table(path)
    for name in ours.names[2:]:
        np.testing.assert_array_equal(ours[name], theirs[name].dropna())
    assert ours["Date"][0] == np.datetime64("2004-03-10")
    x, y = load_svmlight_file(reference_file("libsvm/heart_scale"))
    data = read_table(reference_file("libsvm/heart_scale")).dataset()
    np.testing.assert_array_equal(data.x, x.toarray())
    np.testing.assert_array_equal(np.array(data.classes)[data.y.astype(int)], y)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active.append(["These are the results."])
    sheet = book.create_sheet("Data")
    rows = [["Results"], [], ["day", "x", "ok"], [datetime.date(2024, 1, 2), 1.234, True]]
    rows += [
        [datetime.datetime(2024, 1, 3, 12), "2,5", False],
        [None, "#DIV/0!", True],
        ["Total", 3.734],
    ]
    for row in [[], *rows]:
        sheet.append([None, *row])
    book.create_sheet("Other").append([7, 8])
    path = tmp_path / "BOOK.XLS"  # the name does not decide
    book.save(path)
    table = read_table(path)
    assert (table.sheets, table.options.sheet) == (("Read me", "Data", "Other"), "Data")
    assert table.preview() == [
        ["2024-01-02", "1.234", "True"],
        ["2024-01-03 12:00:00", "2.5", "False"],
        ["", "", "True"],
    ]
    assert "line 8" in table.notes[2]
    assert (
        read_table(path, sheet="other").preview()
        == read_table(path, sheet=3).preview()
        == [["7", "8"]]
    )
    with pytest.raises(InputError, match="The sheets are “Read me”"):
        read_table(path, sheet="Nope")


def test_opendocument(tmp_path):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in [("x", "y"), (1.5, "a")]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<d><table:table table:name="S">{rows}</table:table></d>')
    assert read_table(tmp_path / "a.ods").preview() == [["1.5", "a"]]


def test_parquet(tmp_path):
    name = "x\"; DROP TABLE t; --'"
    for file, first in ("run1", 9), ("run[1]", 1.5):
        duckdb.sql(
            f"FROM (VALUES ({first}, 'NA', DATE '1970-01-03', [1], true), "
            "(NULL, NULL, NULL, [2], false)) "
            f't("{name.replace(chr(34), chr(34) * 2)}", k, d, list, y)'
        ).write_parquet(str(tmp_path / f"{file}.parquet"))
    table = read_table(tmp_path / "run[1].parquet")
    assert table.names == [name, "k", "d", "y"]
    assert table.preview() == [["1.5", "NA", "1970-01-03", "True"], ["", "", "", "False"]]
    assert "“list”" in table.notes[0]


def test_numpy_files(tmp_path):
    x = np.arange(12.0).reshape(3, 2, 2) ** 2
    np.save(tmp_path / "a.npy", x[:, 0])
    assert read_table(tmp_path / "a.npy").preview() == [["0", "1"], ["16", "25"], ["64", "81"]]
    np.savez(
        tmp_path / "a.npz", y_train=["a", "b", "a"], x_train=x, x_test=x[:2], y_test=["b", "a"]
    )
    table = read_table(tmp_path / "a.npz")
    np.testing.assert_array_equal(table.dataset().x, x.reshape(3, 4))
    assert table.dataset().classes == ("a", "b")
    assert len(read_table(tmp_path / "a.npz", sheet=table.sheets[1])) == 2
    np.save(tmp_path / "pickled.npy", np.array([{}, 1], dtype=object))
    with pytest.raises(InputError, match="pickled"):
        read_table(tmp_path / "pickled.npy")


def test_matlab_row_vectors_cells_and_sparse_matrices(tmp_path):
    labels = np.array(["a", "b", "a"], dtype=object)
    scipy.io.savemat(
        tmp_path / "a.mat", {"y": labels, "X": scipy.sparse.csc_array(np.eye(3)), "k": 2}
    )
    data = read_table(tmp_path / "a.mat").dataset()
    assert (data.x.tolist(), data.classes) == (np.eye(3).tolist(), ("a", "b"))


def test_arff():
    head = "% note\n@RELATION r\n@attribute 'a b' numeric\n@attribute k {no,'y,es'}\n"
    head += "@attribute c {0,1}\n@data\n"
    table = read_pasted(head + "1.5, 'y,es', 1 % aside\n?,no,0\n{0 2,2 1}\n")
    assert table.preview() == [["1.5", "y,es", "1"], ["", "no", "0"], ["2", "no", "1"]]
    assert (table.names[0], table.dataset().classes) == ("a b", (0, 1))
    with pytest.raises(InputError, match="Line 8 has 2 values"):
        read_pasted(head + "1,no,0\n1,no\n")


def test_orange_roles():
    table = read_pasted(
        "k\tname\tx\tcode\nd\tstring\tc\td\nclass\tmeta\t\t\na\tp\t1\t7\nb\tq\t2\t8\n"
    )
    assert (table.default_target, table.default_features()) == ("k", ["x", "code"])
    assert table.dataset().features[1].levels == ("7", "8")
    assert read_pasted("Title\nx;k\nc;d\n;\n1;7\n2;8\n").column("k").levels == (7, 8)
    assert len(read_pasted("p\tq\nc\td\nc\tm\nd\td\n")) == 3  # letters, not declarations


def test_libsvm():
    data = read_pasted("+1 1:0.5 3:2 # aside\n-1 qid:4 2:1.5\n-1\n").dataset()
    assert (data.x.tolist(), data.classes) == ([[0.5, 0, 2], [0, 1.5, 0], [0, 0, 0]], (-1, 1))
    assert read_pasted("1 1:0.7\n").inputs(data.features).tolist() == [[0.7, 0, 0]]
    with pytest.raises(InputError, match="Line 3"):
        read_pasted("1 1:0.5\n1 1:0.5\n1 1:x\n")
    with pytest.raises(InputError, match="columns, and the limit"):
        read_pasted("1 99999999:0.5\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook"),
        ("a.parquet", b"PAR1", "not a readable Parquet"),
        ("a.csv.gz", b"\x1f\x8b\x08\x00", "Unpack it"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        ("absent.csv", None, "Cannot read .*absent.csv"),
    ],
)
def test_unreadable_files(name, content, message, tmp_path):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)
