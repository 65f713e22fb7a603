"""A file's cells, gathered column by column before anything is known of what they mean."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from sketchfit.engine.data.limits import MAX_COLUMNS, MAX_ROWS, check_memory
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.numbers import Written, is_missing_number, parse_number
from sketchfit.engine.readers.orange import Declaration
from sketchfit.engine.typedefs import Bools, Floats, Ints

Cell = str | float  # a workbook's numbers arrive as floats


MANY_WORDS = 20_000


def check_size(rows: int, columns: int) -> None:
    for size, limit, noun in (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"):
        if size > limit:
            raise InputError(
                f"The table has at least {size:,} {noun}, and the limit is {limit:,}. "
                f"Save a copy with fewer {noun}."
            )
    what = f"A table of {rows:,} rows and {columns:,} columns"
    check_memory(rows * columns, what, "Save a copy with fewer rows or columns.")


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Row `rows[i]` holds the text `words[codes[i]]`; any other row holds its entry
    in `numbers`, or is empty if that is NaN. So each distinct text is looked at once."""

    numbers: Floats
    words: list[str]
    rows: Ints
    codes: Ints

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def written(self) -> list[Written | None]:
        return [parse_number(word) for word in self.words]

    @cached_property
    def markers(self) -> Bools:
        """For each word, whether it would stand for a missing number."""
        return np.array([is_missing_number(word) for word in self.words], dtype=bool)

    @cached_property
    def typed_count(self) -> int:
        return len(self.numbers) - int(np.count_nonzero(np.isnan(self.numbers)))

    @cached_property
    def number_share(self) -> float:
        """The share of numbers among the cells that are not missing."""
        if len(self.words) > MANY_WORDS and self.typed_count < len(self.rows) // 10:
            sample = self.codes[:: len(self.codes) // 1000].tolist()
            if sum(parse_number(self.words[code]) is not None for code in sample) < 10:
                return 0.0  # names or timestamps, which need not all be tried
        numeric = np.array([number is not None for number in self.written], dtype=bool)
        present = self.typed_count + self.counts[~self.markers].sum()
        return float((self.typed_count + self.counts[numeric].sum()) / max(1, present))

    def filled(self) -> Bools:
        filled = ~np.isnan(self.numbers)
        filled[self.rows] = True
        return filled

    def spread(self, per_word: Sequence[float | None] | Floats) -> Floats:
        """The column as numbers, given what each word is worth."""
        values = self.numbers.copy()
        values[self.rows] = np.array(per_word, dtype=np.float64)[self.codes]
        return values

    def rows_with(self, words: Sequence[int]) -> Ints:
        return self.rows[np.isin(self.codes, words)] if len(words) else self.rows[:0]

    def word_at(self, row: int) -> str:
        place = np.searchsorted(self.rows, row)
        found = place < len(self.rows) and self.rows[place] == row
        return self.words[self.codes[place]] if found else ""

    def take(self, keep: Bools) -> "Cells":
        stays = keep[self.rows]
        used, codes = np.unique(self.codes[stays], return_inverse=True)
        rows = (np.cumsum(keep) - 1)[self.rows[stays]]
        return Cells(self.numbers[keep], [self.words[i] for i in used], rows, codes)


class Gatherer:
    """Collects one column, a block of rows at a time."""

    def __init__(self) -> None:
        self._codes = defaultdict(count().__next__, {"": -1})  # a new word takes the next code
        self._length = 0
        self._numbers: list[Floats] = []
        self._rows: list[Ints] = [np.empty(0, np.int32)]
        self._row_codes: list[Ints] = [np.empty(0, np.int32)]

    def add(self, numbers: Floats, texts: Sequence[str] = ()) -> None:
        """`texts`, if given, has the text of each row whose number is NaN."""
        if len(texts):
            stripped = map(str.strip, texts)
            codes = np.fromiter(map(self._codes.__getitem__, stripped), np.int32, len(texts))
            rows = np.flatnonzero(np.isnan(numbers)).astype(np.int32) + self._length
            self._rows.append(rows[codes >= 0])
            self._row_codes.append(codes[codes >= 0])
        self._numbers.append(numbers)
        self._length += len(numbers)

    def add_cells(self, cells: Sequence[Cell]) -> None:
        texts = [cell for cell in cells if isinstance(cell, str)]
        if len(texts) == len(cells):
            self.add(np.full(len(cells), np.nan), texts)
        else:
            self.add(np.array([np.nan if isinstance(c, str) else c for c in cells]), texts)

    def cells(self) -> Cells:
        self._numbers = [np.concatenate(self._numbers or [np.empty(0)])]
        self._rows = [np.concatenate(self._rows)]
        self._row_codes = [np.concatenate(self._row_codes)]
        return Cells(self._numbers[0], list(self._codes)[1:], self._rows[0], self._row_codes[0])


@dataclass(eq=False)
class Grid:
    names: list[str] | None  # None without a header
    columns: list[Cells]
    lines: Ints  # each row's line in the file
    notes: list[str]
    declared: Mapping[int, Declaration]  # by column

    def keep(self, rows: Bools) -> None:
        if not rows.all():
            for j, cells in enumerate(self.columns):
                self.columns[j] = cells.take(rows)
            self.lines = self.lines[rows]

    def cite(self, cells: Cells, word: int) -> tuple[str, int]:
        """A word and the first line that it is on."""
        return cells.words[word], int(self.lines[cells.rows[np.argmax(cells.codes == word)]])
