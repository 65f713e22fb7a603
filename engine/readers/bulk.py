"""The regular stretches of a large text table, parsed by DuckDB while the next are being read.

Its answer is taken only for a block in which each line is one full row. Whatever else a block holds
(a comment, a footer, a broken row) sends it back to be read line by line, with the same result."""

import tempfile
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import duckdb
import numpy as np

from sketchfit.engine.readers.database import connect, file_literal, literal
from sketchfit.engine.readers.dialect import SPACES
from sketchfit.engine.readers.rows import RULES
from sketchfit.engine.typedefs import Floats

# For each column: its plain numbers, and the text of each cell that is not one.
Parsed = list[tuple[Floats, list[str]]]

WORKERS = 2
# A cell as a number under each decimal mark ("" allows whole numbers only), else NULL.
_AS_NUMBER = {
    ".": "try_cast({0} AS DOUBLE)",
    ",": "if(contains({0}, '.'), NULL, try_cast(replace({0}, ',', '.') AS DOUBLE))",
    "": "if(contains({0}, '.'), NULL, try_cast({0} AS DOUBLE))",
}
# DuckDB would read 1_000 and +-1 as numbers.
_GUARDED = "if(contains({0}, '_') OR contains({0}, '+-'), NULL, {1})"


def parse_in_bulk(
    blocks: Iterator[str], delimiter: str, marks: list[str | None]
) -> Generator[tuple[str, Parsed | None], None, None]:
    """Each block with its columns, or None. `marks` has each column's decimal mark, or None for
    a column of text."""
    with (
        tempfile.TemporaryDirectory(prefix="sketchfit-", ignore_cleanup_errors=True) as folder,
        connect() as database,
        ThreadPoolExecutor(WORKERS) as pool,
    ):
        database.execute("SET threads = 1")  # each block has a thread of ours already
        parser = _Parser(database, delimiter, marks)
        pending: deque[Future[tuple[str, Parsed | None]]] = deque()
        for number, block in enumerate(blocks):
            pending.append(pool.submit(parser.parse, block, Path(folder) / f"{number}.csv"))
            if len(pending) > WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Parser:
    def __init__(
        self, database: duckdb.DuckDBPyConnection, delimiter: str, marks: list[str | None]
    ) -> None:
        self._database = database
        self._delimiter = delimiter
        self._marks = marks
        self._with_text = frozenset(j for j, mark in enumerate(marks) if mark is None)

    def parse(self, block: str, file: Path) -> tuple[str, Parsed | None]:
        if any(c in block and (block.startswith(c) or "\n" + c in block) for c in "#%/"):
            return block, None
        if '"' in block and (self._delimiter == SPACES or self._delimiter + ' "' in block):
            return block, None
        regular = block
        if self._delimiter == SPACES:
            regular = "\n".join(" ".join(line.split()) for line in block.split("\n"))
        data = regular.encode(errors="replace")
        lines = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
        guarded = "_" in block or ("+" in block and "+-" in block)
        file.write_bytes(data)
        try:
            columns = self._columns(file, guarded, self._with_text)
        except duckdb.Error:
            return block, None
        finally:
            with suppress(OSError):  # on Windows a virus scanner may still have it open
                file.unlink()
        first_texts = "".join("".join(texts) for _, texts in columns[:2])
        ruled = any(rule in first_texts for rule in RULES)
        return block, columns if len(columns[0][0]) == lines and not ruled else None

    def _columns(self, file: Path, guarded: bool, with_text: frozenset[int]) -> Parsed:
        """Text is slow to fetch, so it is asked for only in columns that are known to have some."""
        with self._database.cursor() as cursor:
            result = cursor.execute(self._query(file, guarded, with_text)).fetchnumpy()
        rows = len(next(iter(result.values())))
        numbers = [
            np.full(rows, np.nan) if mark is None else np.ma.filled(result[f"n{j}"], np.nan)
            for j, mark in enumerate(self._marks)
        ]
        others = [~np.isfinite(column) for column in numbers]
        needed = frozenset(j for j, other in enumerate(others) if other.any())
        if not needed <= with_text:
            self._with_text |= needed
            return self._columns(file, guarded, with_text | needed)
        columns: Parsed = []
        for j, (column, other) in enumerate(zip(numbers, others, strict=True)):
            column[other] = np.nan
            texts = np.ma.getdata(result[f"t{j}"])[other].tolist() if j in needed else []
            columns.append((column, texts))
        return columns

    def _query(self, file: Path, guarded: bool, with_text: frozenset[int]) -> str:
        outputs = []
        for j, mark in enumerate(self._marks):
            cell = f"c{j}"
            text = f"coalesce({cell}, '')"
            if mark is not None:
                number = _AS_NUMBER[mark].format(cell)
                outputs.append(f"{_GUARDED.format(cell, number) if guarded else number} AS n{j}")
                text = f"if(isfinite(n{j}), NULL, {text})"
            if j in with_text:
                outputs.append(f"{text} AS t{j}")
        types = ", ".join(f"c{j}: 'VARCHAR'" for j in range(len(self._marks)))
        # The sniffer stays off: it judges types by a sample, and would round a late 1.5 to 2.
        return (
            f"SELECT {', '.join(outputs)} FROM read_csv({file_literal(file)}, auto_detect = false, "
            f"header = false, delim = {literal(self._delimiter)}, quote = '\"', escape = '\"', "
            f"new_line = '\\n', parallel = false, columns = {{{types}}})"
        )
