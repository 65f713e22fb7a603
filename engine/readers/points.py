"""The points as a CSV file that opens again as the same dataset.

Usually that is a plain table. Where a plain table would be read differently (a class named "NA",
one with no points yet, whole numbers to regress on), a first line says what each column is."""

import csv
import io
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sketchfit.engine.data.cells import csv_cell, csv_of_columns, inert, label_text, restored
from sketchfit.engine.data.columns import Column, distinct_names
from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.matching import checked
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.dates import parse_date
from sketchfit.engine.readers.delimited import read_delimited
from sketchfit.engine.readers.grid import check_size
from sketchfit.engine.readers.roles import SIDES, SIDES_NAME
from sketchfit.engine.readers.text import Text, pasted_text
from sketchfit.engine.typedefs import Label

_MARK = "# sketchfit "


def points_csv(data: Dataset) -> str:
    """Save it as UTF-8, with `newline=""`."""
    columns = [
        Column(feature.name, feature.kind, data.x[:, j], feature.levels)
        for j, feature in enumerate(data.features)
    ]
    kind: Any = "number" if data.classes is None else "category"
    columns.append(Column(data.target, kind, data.y, data.classes or ()))
    cells = [(column.name, _cells(column)) for column in columns]
    if data.held_out.any():
        cells.append((SIDES_NAME, [SIDES[side] for side in data.held_out.tolist()]))
    table = csv_of_columns(cells)
    if _opens_as(table, data):
        return table
    described = {"columns": [[c.kind, *c.levels] for c in columns], "image": data.image_shape}
    # One quoted cell, so that a spreadsheet sees no formula in it.
    return '"{}"\n{}'.format(_MARK + json.dumps(described).replace('"', '""'), table)


def _cells(column: Column) -> list[str]:
    if column.has_levels:
        return replace(column, levels=tuple(csv_cell(label_text(v)) for v in column.levels)).texts()
    texts = column.texts()
    if column.kind == "date":  # a dragged point may fall between two microseconds
        pairs = zip(texts, column.values.tolist(), strict=True)
        return [t and (t if parse_date(t) == (days, days) else repr(days)) for t, days in pairs]
    return texts


def _opens_as(text: str, data: Dataset) -> bool:
    try:
        table = read_delimited(pasted_text(text), ReadingOptions())
        again = table.dataset()
    except InputError:
        return False
    return (
        (again.features, again.target, again.task) == (data.features, data.target, data.task)
        and table.default_task() == data.task
        and repr(again.classes) == repr(data.classes)
        and data.image_shape is None
        and np.array_equal(again.x, data.x, equal_nan=True)
        and np.array_equal(again.y, data.y)
        and np.array_equal(again.held_out, data.held_out)
    )


def is_described(start: str) -> bool:
    return start.startswith(f'"{_MARK}{{')


def read_described(text: Text) -> Table | None:
    """None if the file has been edited so that its first line no longer fits it."""
    lines = (line for block in text.blocks() for line in io.StringIO(block))
    try:
        return _described_table(text.name, csv.reader(lines))
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, StopIteration, RecursionError, csv.Error):
        return None


def _described_table(name: str, reader: Iterator[list[str]]) -> Table:
    described = json.loads(next(reader)[0].partition(_MARK)[2])
    names = distinct_names([restored(cell) for cell in next(reader)])
    rows = [row for row in reader if row]
    check_size(len(rows), len(names))
    cells = list(zip(*rows, strict=True)) or [()] * len(names)
    held_out = None
    if len(names) == len(described["columns"]) + 1:
        names.pop()
        held_out = np.array([SIDES.index(side) for side in cells.pop()], dtype=bool)
    columns = tuple(
        _column(*parts) for parts in zip(names, described["columns"], cells, strict=True)
    )
    image = described["image"] and (int(described["image"][0]), int(described["image"][1]))
    return Table(
        name,
        columns,
        stated_target=names[-1],
        stated_classes=columns[-1].has_levels,
        held_out=held_out,
        image_shape=image or None,
    )


def _column(name: str, described: list[Any], cells: Sequence[str]) -> Column:
    kind, *levels = described
    if kind == "category" and all(isinstance(level, Label) for level in levels):
        places = {"": math.nan} | {inert(label_text(v)): i for i, v in enumerate(levels)}
        return Column(name, kind, np.array([places[cell] for cell in cells], float), tuple(levels))
    if kind not in ("number", "date"):
        raise ValueError(kind)
    values = [((kind == "date" and parse_date(cell)) or [cell or "nan"])[0] for cell in cells]
    column = Column(name, kind, np.array(values, dtype=np.float64))
    checked(column)
    return column
