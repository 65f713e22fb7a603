"""Weka's ARFF: declared attributes, then rows that are dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from sketchfit.engine.data.cells import counted, quoted
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.grid import Gatherer, Grid, check_size
from sketchfit.engine.readers.orange import Declaration
from sketchfit.engine.readers.roles import table_from_grid
from sketchfit.engine.readers.text import Text

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[,%]|[^,%'\"]+|.")


def is_arff(start: str) -> bool:
    lines = (line.strip() for line in start.split("\n"))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(text: Text, options: ReadingOptions) -> Table:
    lines = ((number, line) for number, line in text.lines() if not line.startswith("%"))
    names, levels = _attributes(lines)
    check_size(0, len(names))
    zeros = [own[0] if own else "0" for own in levels]  # what a sparse row leaves unsaid
    columns = [Gatherer() for _ in names]
    numbers: list[int] = []
    while block := list(islice(lines, 1 + 100_000 // len(names))):
        rows = [_row(number, line, zeros) for number, line in block]
        numbers += [number for number, _ in block]
        check_size(len(numbers), len(names))
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.add_cells(cells)
    declared = {j: Declaration(labels=bool(own)) for j, own in enumerate(levels)}
    grid = Grid(names, [column.cells() for column in columns], np.array(numbers), [], declared)
    found = ReadingOptions(encoding=text.encoding, decimal=".", day_first=options.day_first)
    table = table_from_grid(text.name, grid, found, text.progress)
    return replace(table, options=replace(table.options, decimal=None, header=None))


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[list[str]]]:
    names: list[str] = []
    levels: list[list[str]] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            return names, levels
        if line.lower().startswith("@attribute"):
            match = _ATTRIBUTE.fullmatch(line)
            if not match or match[2].lower().startswith("relational"):
                raise InputError(
                    f"Line {number:,} is not a numeric, nominal, string or date attribute: "
                    f"{quoted(line)}. Mend or remove it."
                )
            names.append(_unquoted(match[1]))
            nominal = match[2].startswith("{")
            declared = _fields(match[2][1:].rsplit("}", 1)[0]) if nominal else []
            levels.append([_unquoted(level) for level in declared])
    raise InputError("An ARFF file needs @attribute lines and then @data. Add what is missing.")


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        cells = list(zeros)
        for field in filter(None, _fields(line[1:].partition("}")[0])):
            index, value = [*field.split(None, 1), ""][:2]
            if not (re.fullmatch("[0-9]{1,9}", index) and int(index) < len(cells) and value):
                raise InputError(
                    f"Line {number:,} has {quoted(field)}, which is not an attribute's index "
                    "and a value. Mend or remove that line."
                )
            cells[int(index)] = _unquoted(value)
        return cells
    fields = _fields(line)
    if len(fields) == 1:
        fields = re.findall(rf"{_QUOTED}|\S+", fields[0])
    if len(fields) == len(zeros) + 1 and not fields[-1]:
        fields.pop()
    if len(fields) != len(zeros):
        raise InputError(
            f"Line {number:,} has {counted(len(fields), 'value')} for "
            f"{counted(len(zeros), 'attribute')}: {quoted(line)}. Mend or remove that line."
        )
    return [_unquoted(field) for field in fields]


def _fields(line: str) -> list[str]:
    fields = [""]
    for token in _TOKEN.findall(line):
        if token == "%":
            break
        if token == ",":
            fields.append("")
        else:
            fields[-1] += token
    return [field.strip() for field in fields]


def _unquoted(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", field[1:-1])
    return field
