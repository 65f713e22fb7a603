"""The regular stretches of a large text table, parsed by DuckDB.

It is given only blocks in which each line is one full row. Whatever else a block holds (a comment,
a footer, a broken row) sends it back to be read line by line, so both ways give one result."""

import tempfile
from pathlib import Path
from typing import Self

import duckdb
import numpy as np

from sketchfit.engine.readers.database import connect, file_literal, literal
from sketchfit.engine.readers.dialect import SPACES
from sketchfit.engine.typedefs import Floats

# A cell as a number under each decimal mark ("" allows whole numbers only), else NULL.
_AS_NUMBER = {
    ".": "try_cast({0} AS DOUBLE)",
    ",": "CASE WHEN NOT contains({0}, '.') THEN try_cast(replace({0}, ',', '.') AS DOUBLE) END",
    "": "CASE WHEN NOT contains({0}, '.') THEN try_cast({0} AS DOUBLE) END",
}


class BulkParser:
    def __init__(self, delimiter: str, marks: list[str | None]) -> None:
        """`marks` has each column's decimal mark, or None for a column of text."""
        self._delimiter = delimiter
        self._marks = marks
        self._with_text = {j for j, mark in enumerate(marks) if mark is None}

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="sketchfit-")
        self._file = Path(self._folder.name) / "block.csv"
        self._connection = connect()
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        self._folder.cleanup()

    def parse(self, block: str, lines: int) -> list[tuple[Floats, list[str]]] | None:
        """For each column its numbers, and the text of the cells that are not; or None."""
        if any(c in block and (block.startswith(c) or "\n" + c in block) for c in "#%/"):
            return None
        if '"' in block and (self._delimiter == SPACES or self._delimiter + ' "' in block):
            return None
        if self._delimiter == SPACES:
            block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
        self._file.write_bytes(block.encode(errors="replace"))
        # DuckDB would read 1_000 and +-1 as numbers.
        careful = "_" in block or ("+" in block and "+-" in block)
        try:
            columns = self._query(lines, careful)
            if columns and (
                more := {j for j, (x, t) in enumerate(columns) if not t and np.isinf(x).any()}
            ):
                self._with_text |= more
                columns = self._query(lines, careful)
        except duckdb.Error:
            return None
        return columns

    def _query(self, lines: int, careful: bool) -> list[tuple[Floats, list[str]]] | None:
        """A cell that is not a number comes back as infinity, or as NaN if it is empty."""
        outputs = []
        for j, mark in enumerate(self._marks):
            if mark is not None:
                number = _AS_NUMBER[mark].format(f"c{j}")
                if careful:
                    number = f"CASE WHEN NOT (contains(c{j}, '_') OR contains(c{j}, '+-')) THEN {number} END"
                other = f"CASE WHEN c{j} IS NULL THEN 'nan'::DOUBLE ELSE 'inf'::DOUBLE END"
                outputs.append(f"coalesce({number}, {other}) AS n{j}")
            if j in self._with_text:
                needed = "true" if mark is None else f"NOT isfinite(n{j})"
                outputs.append(f"CASE WHEN {needed} THEN coalesce(c{j}, '') ELSE '' END AS t{j}")
        types = ", ".join(f"c{j}: 'VARCHAR'" for j in range(len(self._marks)))
        result = self._connection.execute(
            f"SELECT {', '.join(outputs)} FROM read_csv({file_literal(self._file)}, "
            f"auto_detect = false, header = false, delim = {literal(self._delimiter)}, "
            f"quote = '\"', escape = '\"', new_line = '\\n', columns = {{{types}}})"
        ).fetchnumpy()
        if len(next(iter(result.values()))) != lines:
            return None
        columns = []
        for j, mark in enumerate(self._marks):
            numbers = np.full(lines, np.nan) if mark is None else np.asarray(result[f"n{j}"])
            texts = []
            if j in self._with_text:
                others = ~np.isfinite(numbers)
                numbers[others] = np.nan
                texts = np.asarray(result[f"t{j}"])[others].tolist()
            columns.append((numbers, texts))
        return columns
