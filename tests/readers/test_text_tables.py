"""Text files as people save them give the same table as a clean one, or a clear refusal."""

import math

import numpy as np
import pytest

from sketchfit.engine.errors import InputError
from sketchfit.engine.readers import read_pasted, read_table

HEADER = "city,length,price"
ROWS = ["Oslo,39.1,399900", "Lima,40.25,1200", "Oslo,-3.5,87", "São Paulo,7,15000.5"]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = [row.split(",") for row in ROWS]


def under_header(*lines):
    return "\n".join([HEADER, *lines]) + "\n"


def first_column(*cells, **options):
    text = "".join(f"{cell}\t{i}.5\n" for i, cell in enumerate(cells))
    return read_pasted("a\tb\n" + text, **options).column("a")


SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("São Paulo", '"São Paulo"').replace(",", "   "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("399900", "399.900").replace("15000", "15.000"),
    "thousands spaces": EUROPEAN.replace("399900", "399\u202f900"),
    "thousands commas": CLEAN.replace("399900", '"399,900"'),
    "thousands apostrophes": CLEAN.replace("399900", "399'900"),
    "Markdown": "".join(
        f"|{line.replace(',', '|')}|\n" for line in [HEADER, ":---,---,---:", *ROWS]
    ),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Prices, by city\n\n" + CLEAN,
    "padded title": "Prices by city,,\nSamples:,4,\n,,\n" + CLEAN,
    "comments": '# one "odd, comment\n# a,b,c\n' + under_header(ROWS[0], "# aside", *ROWS[1:]),
    "long preamble": "# a line of licence text, and then some more of it\n" * 2000 + CLEAN,
    "page of description": "; About\n; Made in 2020, by us, for you, with care\n;\n; Cite it\n"
    + CLEAN,
    "rule under the header": under_header("------,----,----", *ROWS),
    "single quotes": CLEAN.replace("city", "'city'").replace("Lima", "'Lima'"),
    "header in a comment": "# " + CLEAN,
    "group names": ",Measured,Measured\n" + CLEAN,
    "units row": under_header("-,mm,EUR", *ROWS),
    "no units": under_header("-,-,-", *ROWS),
    "sparse units row": under_header(",(mm),", *ROWS),
    "blank rows": under_header("", *ROWS[:2], ",,", "  ", *ROWS[2:], "", ",,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows only": under_header(*(row + "," for row in ROWS)),
    "footer": CLEAN + "\nSource: a survey, taken in spring\n(4 rows)\n",
    "padded footer": CLEAN + "Source: a survey,,\n",
    "total": CLEAN + "Total,82.85,416187.5\n",
    "total that does not add up": CLEAN + "TOTAL,,416000000\n",
    "total at the top": under_header("Total,82.85,416187.5", *ROWS),
    "total in Finnish": CLEAN + "Yhteensä,82.85,416187.5\n",
    "total with no label": CLEAN + ",82.85,416187.5\n",
    "total and mean": CLEAN + "Sum,82.85,416187.5\nAverage,20.71,104046.9\nSource: a survey,,\n",
    "subtotals": under_header(
        *ROWS[:2], "Subtotal,79.35,401100", *ROWS[2:], "Subtotal,3.5,15087.5"
    ),
    "repeated header": under_header(*ROWS[:2], HEADER, *ROWS[2:]),
    "units in cells": under_header(
        "Oslo,39.1 mm,$399900", "Lima,40.25 mm,$1200", "Oslo,-3.5 mm,$87", "São Paulo,7 mm,$15000.5"
    ),
    "a unit in one cell": CLEAN.replace("39.1", "39.1 mm"),
    "typeset minus": CLEAN.replace("-3.5", "−3.5"),
    "accountant's minus": CLEAN.replace("-3.5", "(3.5)"),
    "trailing minus": CLEAN.replace("-3.5", "3.5-"),
    "label spelt twice": CLEAN.replace("Oslo,-", " OSLO ,-"),
    "decomposed accent": CLEAN.replace("ã", "a\u0303"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_table_however_it_was_saved(text, tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(text.encode())
    table = read_table(path)
    assert table.names == HEADER.split(",")
    assert table.preview() == EXPECTED
    assert [column.kind for column in table.columns] == ["category", "number", "number"]
    assert read_table(path, **vars(table.options)).preview() == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding, tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(CLEAN.encode(encoding))
    table = read_table(path)
    assert (table.names, table.preview()) == (HEADER.split(","), EXPECTED)


@pytest.mark.parametrize("name", ["total", "title", "units row", "footer", "units in cells"])
def test_what_was_skipped_is_said(name):
    assert read_pasted(SAME[name]).notes
    assert not read_pasted(CLEAN).notes


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n2,4\n3,6\n", ["c1", "c2"], 3),
        ("0,1\n0.1,1.1\n0.2,1.2\n", ["c1", "c2"], 3),
        ("1,2", ["c1", "c2"], 1),
        ("x,y\n1,2", ["x", "y"], 1),
        ("x\n1\n2\n", ["x"], 2),
        ("town\nNew York\nLima\n", ["town"], 2),
        ("1,5;2,5\n3,5;4,25\n", ["c1", "c2"], 2),
        ("1,5 2,5\n3,5 4,25\n", ["c1", "c2"], 2),
        ("1\t2,5\n3\t4,25\n", ["c1", "c2"], 2),
        ("# x y\n1 2\n3 4\n", ["x", "y"], 2),
        ("My data\n1 2 3\n4 5 6\n", ["c1", "c2", "c3"], 2),
        ("Samples,3\nGain,2\nx,y\n1,2\n3,4\n5,6\n", ["x", "y"], 3),
        ("x,y\nabout 5,1.5\n2,2.5\n3,3.5\n4,1\n", ["x", "y"], 4),
        ("x,y\nabout 5,1\n2,2\n3,3\n4,1\n", ["x", "y"], 4),
        ("x,y\n1,2\n3,4\nbad,worse\n5,6\n7,8\n9,1\n", ["x", "y"], 6),
        ("x,y\nNA,NA\n1,2\n3,4\n", ["x", "y"], 3),
        ("?,1\n2,3\n4,5\n", ["c1", "c2"], 3),
        ("#,name,y\n1,a,2\n2,b,3\n", ["#", "name", "y"], 2),
        ("colour,y\n#ff0000,1\n#00ff00,2\n", ["colour", "y"], 2),
        ("% fat,y\n1.5,1\n2.5,2\n", ["% fat", "y"], 2),
        ("# of rooms,price\n1,1\n2,2\n", ["# of rooms", "price"], 2),
        ("land,2019,2020\na,1.5,2.5\nb,2.5,3\n", ["land", "2019", "2020"], 2),
        ("name,400.5,410.5\na,1.5,2.5\nb,2.5,3\n", ["c1", "c2", "c3"], 3),
        (",0,1\n0,1.5,2.5\n1,2.5,3.5\n", ["c1", "0", "1"], 2),
        ("0,1,2\n0.123456789,1.5,2.5\n1.5,2.5,3.5\n", ["0", "1", "2"], 2),
        ('"a" "b"\n"1" 5 6\n"2" 7 9\n', ["c1", "a", "b"], 2),
        ("x,x,\n1,2,3\n4,5,6\n", ["x", "x_2", "c3"], 2),
        ("sky,play\nsun,no\nrain,yes\nsun,yes\n", ["sky", "play"], 3),
        ("sun,no\nrain,yes\nsun,yes\n", ["c1", "c2"], 3),
        ("m,g\n1,2\n3,4\n", ["m", "g"], 2),
        ("sex,a,b\nm,NA,NA\nf,1,2\nm,3,4\n", ["sex", "a", "b"], 3),
        ("sex,a,b\nm,,\nf,1,2\nm,3,4\n", ["sex", "a", "b"], 3),
        ("grade,x\ngood,1\npoor,5\naverage,4\n", ["grade", "x"], 3),
        ("grade,x\naverage,3\ngood,1\npoor,5\naverage,3\n", ["grade", "x"], 4),
        ("x,loss\n1,partial\n2,none\n3,total\n", ["x", "loss"], 3),
        ("x,y,kind\n1,1,a\n2,2,a\n3,3,a\n6,6,b\n", ["x", "y", "kind"], 4),
        ('x,note\n1,"two\nlines, here"\n2,b\n', ["x", "note"], 2),
        (
            'Set 1\nby us in 2020\nsee the "book\nfor more of it\n1 2\nthat is all\nthe very end\n'
            + "1 2\n" * 12,
            ["c1", "c2"],
            12,
        ),
        ("k,a,b\np,,\nq,,\nr,1,2\ns,3,5\n", ["k", "a", "b"], 4),
        ("3 10:30\n4 11:45\n", ["c1", "c2"], 2),
    ],
)
def test_header_and_rows(text, names, rows):
    table = read_pasted(text)
    assert (table.names, len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (under_header(ROWS[0], "Lima,1", *ROWS[1:]), "Line 3 has 2 fields"),
        (under_header("Lima,1,2,3", *ROWS), "Line 2 has 4 fields"),
        (under_header("Lima,1", *ROWS), "Line 2 has 2 fields"),
        (under_header(*ROWS, "Lima,1"), "Line 6 has 2 fields"),
        (under_header(ROWS[0], "Lima", *ROWS), "Line 3 has 1 field"),
        (under_header(ROWS[0], '"Lima,1,2', *ROWS), "Line 3 opens a quote"),
        ('x,k\n1,a\n2,"b\n3,c\n4,d\n', "Line 3 opens a quote"),
        ("1,2\n3,4,5\n", "Line . has . fields"),
        ("1,2,3\n4,5\n6,7\n", "Line 1 has 3 fields"),
        ("a;b\n1.234;1\n2.500;2\n", "1.234. on line 2 could be 1.234 or 1234.*--decimal"),
        ("a\tb\n1,234\t1\n2,500\t2\n", "--decimal"),
        ("a;b\n1.5;1\n2,5;2\n", "line 2 and .2,5. on line 3"),
        ("", "no rows"),
        ("x,y\n", "no rows"),
        ('[{"x": 1}]', "not a table"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_pasted(text)


def test_options_settle_what_is_ambiguous():
    assert read_pasted("a;b\n1.234;1\n", decimal=",")["a"].tolist() == [1234]
    assert read_pasted("a;b\n1.234;1\n", decimal=".")["a"].tolist() == [1.234]
    assert read_pasted("1,2\n3,4\n", header=True).names == ["1", "2"]
    assert len(read_pasted("a,b\nc,d\n", header=False)) == 2
    assert read_pasted("9,9\n8,8\nx,y\n1,2\n", skip_rows=2).preview() == [["1", "2"]]
    assert read_pasted("x:y\n1:2\n", delimiter=":").names == ["x", "y"]
    assert read_pasted("x\n1,5\n2,5\n", decimal=",")["x"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    "marker", ["", "NA", "n/a", "?", "NaN", "null", "-", "#DIV/0!", "None", "."]
)
def test_missing_numbers(marker):
    np.testing.assert_array_equal(first_column("1.5", marker, "2").values, [1.5, math.nan, 2])


def test_labels_that_resemble_missing_markers():
    assert first_column("None", "Some", "NA", "Na").levels == ("Na", "None", "Some")
    assert first_column("+", "-", "+").levels == ("+", "-")


def test_a_stray_cell_is_named_and_never_predicted_from():
    table = read_pasted("x,y\n1.5,1\n2.5,2\n3..5,3\n4.5,4\n")
    assert table.column("x").missing == 1
    assert "“3..5” on line 4" in table.notes[0]
    with pytest.raises(InputError, match="line 4"):
        table.inputs(table.dataset().features)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"] * 9,
        ["2", "3", "4", "5more"] * 9,
        ["1st", "2nd", "3rd"] * 3,
        ["1A", "2B"] * 3,
    ],
)
def test_numbered_labels_are_categories(cells):
    column = first_column(*cells)
    assert (column.kind, column.levels) == ("category", tuple(sorted(set(cells))))


def test_units_that_differ_are_never_read_as_one():
    mixed = first_column(*(f"{i}.5 {'mm' if i % 2 else 'cm'}" for i in range(12)))
    assert not mixed.usable
    assert "mixes the units" in mixed.fault
    assert np.isnan(first_column("500.5", "1.2k", "700.5", "30.5").values[1])


def test_many_cells_that_are_not_numbers_do_not_make_a_category_silently():
    cells = [f"{i}.5" for i in range(12)] + ["<0.1"] * 12
    table = read_pasted("a,b,y\n" + "".join(f"{cell},1,{i}\n" for i, cell in enumerate(cells)))
    assert table.default_features() == ["b"]
    assert "“<0.1” on line 14" in table.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-01-02", "2024-03-25"),
        ("02/01/2024", "25/03/2024"),
        ("1/2/24", "3/25/24"),
        ("02.01.2024", "25.03.2024"),
        ("2 Jan 2024", "March 25, 2024"),
        ("2024-01-02T01:00+01:00", "2024/03/25 12:00 AM"),
    ],
)
def test_dates_are_days_from_1970(cells):
    column = first_column(*cells)
    assert (column.kind, column.values.tolist()) == ("date", [19724, 19807])


def test_months_and_quarters():
    assert (
        first_column(*(f"{1 + i % 12}/1/{2020 + i // 12}" for i in range(14))).texts()[1]
        == "2020-02-01"
    )
    assert first_column("1974Q1", "1974Q2", "1974Q3").texts()[2] == "1974-07-01"


def test_ambiguous_dates_are_not_guessed():
    table = read_pasted("d,x,y\n01/02/2024,1,2\n03/04/2024,2,5\n")
    assert table.default_features() == ["x"]
    with pytest.raises(InputError, match="--day-first"):
        table.dataset(features=["d"])
    assert first_column("01/02/2024", day_first=True).texts() == ["2024-02-01"]
    assert first_column("01/02/2024", day_first=False).texts() == ["2024-01-02"]


def test_index_id_and_free_text_columns_are_left_out():
    rows = [f"{i},{i + 1},{9000 + i * 7 % 31},name {i},{i + 2000},{i % 3}" for i in range(30)]
    table = read_pasted("\n".join([",PassengerId,customer_id,name,year,y", *rows]))
    assert [c.kind for c in table.columns] == [
        "index",
        "index",
        "number",
        "text",
        "number",
        "number",
    ]
    assert table.default_features() == ["year"]
    assert len(table.dataset().notes) == 3
    assert read_pasted("index,y\n1,5\n2,7\n3,8\n").default_features() == ["index"]


def test_a_printed_data_frame_keeps_its_names():
    table = read_pasted("   a    b\n0  7  2.5\n1  2  3.5\n2  5  4.5\n")
    assert (table.default_features(), table["b"].tolist()) == (["a"], [2.5, 3.5, 4.5])


def test_a_few_measurements_beside_text_are_not_labels():
    column = first_column("<0.1", "0.5", "0.7", "<0.1", "1.2")
    assert not column.usable
    assert "“<0.1” on line 2" in column.fault


@pytest.mark.parametrize(("last", "is_sum"), [("16,16.5", True), ("16,17", False)])
def test_a_total_with_no_label_is_kept_and_pointed_out(last, is_sum):
    table = read_pasted(f"a,b\n1,2\n3,4.5\n5,9\n7,1\n{last}\n")
    assert len(table) == 5
    assert ("Line 6 equals the sum" in "".join(table.notes)) == is_sum


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("a,b,year\n1,2.5,2024\n2,3.5,\n3,4,2024\n", "b"),
        ("a,b,c\n1,5,7\n2,5,7\n", "a"),
        ("a,b\n1,2\n", "b"),
    ],
)
def test_the_default_target_varies_if_any_column_does(text, target):
    assert read_pasted(text).default_target == target
