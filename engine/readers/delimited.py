"""CSV, TSV and columns of text set apart by spaces."""

import re
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.body import Body
from sketchfit.engine.readers.decimals import evidence
from sketchfit.engine.readers.dialect import find_delimiter, split_rows
from sketchfit.engine.readers.grid import Cell, Gatherer, check_size
from sketchfit.engine.readers.layout import HEAD_ROWS, find_layout
from sketchfit.engine.readers.roles import table_from_grid
from sketchfit.engine.readers.rows import is_blank
from sketchfit.engine.readers.text import BLOCK, Text

HEAD = 2**15
SMALL_FILE = 2**20  # read sooner than duckdb can be loaded


def read_delimited(text: Text, options: ReadingOptions) -> Table:
    skipped = options.skip_rows or 0
    for _ in range(skipped):
        if not text.stream.readline():
            break
    head = text.read(HEAD).lstrip("\ufeff")
    while _is_short(head) and (more := text.read(len(head) + 1)):
        head += more
    head = head.removesuffix("\x1a")
    delimiter = options.delimiter
    if stated := re.match(r'"?sep=(.)"?.?\n', head):  # Excel's hint
        head, skipped, delimiter = head[stated.end() :], skipped + 1, delimiter or stated[1]
    delimiter = delimiter or find_delimiter(head, options.decimal)
    if delimiter == '"':
        raise InputError("A quote cannot be the delimiter. Set --delimiter.")
    rows = [row for row in split_rows(head, skipped + 1, delimiter) if not is_blank(row.cells)]
    layout = find_layout(rows, options.header, pinned=options.skip_rows is not None)
    _refuse_if_too_long(text, head, layout.width)
    body = Body(layout)
    body.add(rows[layout.start :])
    _gather_rest(text, body, skipped + head.count("\n") + 1, delimiter, options.decimal)
    found = replace(options, delimiter=delimiter, encoding=text.encoding)
    return table_from_grid(
        text.name, body.grid(), replace(found, skip_rows=layout.skipped_lines), text.progress
    )


def _is_short(head: str) -> bool:
    """Whether long rows or a long preamble leave too few rows to judge the table by."""
    return head.count("\n") - head.count("\n#") < 25 and len(head) < BLOCK


def _refuse_if_too_long(text: Text, head: str, width: int) -> None:
    try:
        check_size(text.size * head.count("\n") // len(head), width)
    except InputError:
        if text.path is None:
            raise
        # That was an estimate. Counting takes no memory, and stops once the limit is passed.
        count = 0
        with text.path.open("rb") as file:
            for block in iter(partial(file.read, BLOCK), b""):
                text.progress(0.0)
                count += block.count(b"\n")
                check_size(count - HEAD_ROWS, width)


def _gather_rest(text: Text, body: Body, line: int, delimiter: str, decimal: str | None) -> None:
    """Past the head, plain numbers are converted in bulk and only other cells are kept as text."""
    blocks = text.blocks(max(BLOCK, 2**14 * min(len(body.columns), 2000)))
    if (first := next(blocks, None)) is None:
        return
    blocks = chain([first], blocks)
    marks = _plain_marks(body.columns, delimiter, decimal)
    if text.size > SMALL_FILE:
        from sketchfit.engine.readers.bulk import parse_in_bulk

        results = parse_in_bulk(blocks, delimiter, marks)
    else:
        results = ((block, None) for block in blocks)
    with closing(results):
        for block, parsed in results:
            if parsed is None:
                rows = split_rows(block, line, delimiter)
                while some := list(islice(rows, 1 + 50_000 // min(len(marks), 1000))):
                    text.report()
                    for column, mark, cells in zip(
                        body.columns, marks, body.fitting(some), strict=False
                    ):
                        _add_cells(column, cells, mark)
                line += block.count("\n")
            else:
                count = len(parsed[0][0])
                body.add_lines(np.arange(line, line + count, dtype=np.int32))
                for column, (numbers, texts) in zip(body.columns, parsed, strict=True):
                    column.add(numbers, texts)
                line += count


def _plain_marks(columns: list[Gatherer], delimiter: str, decimal: str | None) -> list[str | None]:
    """For each column: its decimal mark, "" if the head does not show it, None for text."""
    heads = [column.cells() for column in columns]
    found = ["".join(evidence(cells)) for cells in heads]
    usual = "." if delimiter == "," and "," not in "".join(found) else ""
    return [
        (decimal or marks[:1] or usual) if cells.number_share > 0.9 or cells.markers.all() else None
        for cells, marks in zip(heads, found, strict=True)
    ]


def _add_cells(column: Gatherer, cells: tuple[Cell, ...], mark: str | None) -> None:
    joined = "".join(map(str, cells))
    if mark == "." and not re.search(r"[^-+.\deE ]", joined, re.ASCII):
        try:
            return column.add(np.array(cells, dtype=np.float64))
        except ValueError:
            pass
    return column.add_cells(cells)
