"""Rows that fit the table but are not data: blanks, repeated headers, totals and footnotes."""

import re

import numpy as np

from sketchfit.engine.data.cells import counted, quoted, tidy
from sketchfit.engine.readers.dates import parse_date
from sketchfit.engine.readers.grid import Cells, Grid
from sketchfit.engine.typedefs import Bools, Floats, Ints

_TOTALS = r"(?:grand |sub-?|overall )?totals?|sum|summe|gesamt(?:summe)?|totale|totaal|suma|somme|合计|合計"
_TOTAL = re.compile(rf"(?:{_TOTALS})(?:\W.{{0,30}})?|.{{1,30}} (?:sub)?total:?", re.IGNORECASE)
SUMMARY = re.compile(
    rf"(?:{_TOTALS}|mean|average|avg|median|min|max|minimum|maximum|count|std|stdev|sd|all)\W{{0,2}}",
    re.IGNORECASE,
)


def drop_extra_rows(grid: Grid) -> None:
    if not any(cells.typed_count + len(cells.rows) == len(grid.lines) for cells in grid.columns):
        grid.keep(np.logical_or.reduce([cells.filled() for cells in grid.columns]))
    for find, what in (
        (_repeated_headers, "repeated header"),
        (_footnotes, "footnote"),
        (_totals, "summary row"),
    ):
        rows = find(grid) if len(grid.lines) else []
        if len(rows):
            words = [word for cells in grid.columns if (word := cells.word_at(rows[0]))]
            label = f" ({quoted(words[0])})" if words else ""
            where = f"{'on' if len(rows) == 1 else 'from'} line {grid.lines[rows[0]]:,}"
            grid.notes.append(f"Skipped {counted(len(rows), what)} {where}{label}.")
            keep = np.ones(len(grid.lines), bool)
            keep[rows] = False
            grid.keep(keep)


def _repeated_headers(grid: Grid) -> list[int]:
    named = [pair for pair in zip(grid.names or [], grid.columns, strict=False) if pair[0]]
    if not named or not any(cells.number_share > 0.5 for _, cells in named):
        return []
    rows = None
    for name, cells in named:
        here = cells.rows_with([i for i, word in enumerate(cells.words) if tidy(word) == name])
        rows = here if rows is None else np.intersect1d(rows, here)
        if not len(rows):
            break
    return [] if rows is None else rows.tolist()


def _footnotes(grid: Grid) -> list[int]:
    """The last rows, while each is a lone remark in the table's first column."""
    first, *others = [cells for cells in grid.columns if cells.typed_count or cells.words]
    rows: list[int] = []
    for row in range(len(grid.lines) - 1, max(0, len(grid.lines) - 50), -1):
        word = first.word_at(row)
        if not word or not others or parse_date(word):
            break
        if any(cells.word_at(row) or not np.isnan(cells.numbers[row]) for cells in others):
            break
        code = first.words.index(word)
        if first.written[code] or first.markers[code] or first.counts[code] > 1:
            break
        if first.number_share < 0.5 and " " not in word:  # a label whose values are missing
            break
        rows.insert(0, row)
    return rows


def _totals(grid: Grid) -> list[int]:
    """ "Total" and "average" are also ordinary labels, so a row needs more than the word."""
    count = len(grid.lines)
    labelled, sure = np.zeros(count, bool), np.zeros(count, bool)
    for position, cells in enumerate(grid.columns):
        words = [i for i, word in enumerate(cells.words) if _names_a_summary(word)]
        if not words:
            continue
        labelled[cells.rows_with(words)] = True
        among_values = _holds_values(cells, words)
        for word in words if position < 2 else []:
            exact = SUMMARY.fullmatch(cells.words[word])
            once = cells.counts[word] == 1 and _TOTAL.fullmatch(cells.words[word])
            rows = cells.rows_with([word])
            if (among_values and (exact or once) and cells.counts[word] <= max(1, count // 4)) or (
                exact and once and position == 0 and rows[0] == count - 1
            ):
                sure[rows] = True
    unlabelled_last = not labelled[-1] and count > 3 and _last_row_stands_out(grid)
    labelled[-1] |= unlabelled_last
    if not labelled.any() or labelled.all():
        return []
    rows = np.flatnonzero(labelled)
    votes, voters = np.zeros(len(rows)), np.zeros(len(rows))
    for cells in grid.columns:
        if cells.number_share > 0.5:
            readings = [cells.spread([w and w.value(mark) for w in cells.written]) for mark in ".,"]
            votes += np.logical_or(*(_adds_up(values, labelled, rows) for values in readings))
            voters += ~np.isnan(np.fmax(*readings)[rows])
    adds_up = 2 * votes > voters
    if unlabelled_last:
        adds_up[-1] = votes[-1] == voters[-1] > 1
    # A label that is usually not a sum is a category, even where it happens to add up.
    if 2 * adds_up.sum() < len(rows) and len(rows) > 4:
        adds_up[rows < count - 1] = False
    return [int(row) for row in rows[adds_up | sure[rows]]]


def _names_a_summary(word: str) -> bool:
    return not word[-1].isdigit() and bool(SUMMARY.fullmatch(word) or _TOTAL.fullmatch(word))


def _holds_values(cells: Cells, but: list[int]) -> bool:
    others = [i for i in range(min(len(cells.words), 50)) if i not in but and not cells.markers[i]]
    values = all(cells.written[i] or parse_date(cells.words[i]) for i in others)
    return values and bool(others or cells.typed_count)


def _last_row_stands_out(grid: Grid) -> bool:
    """Whether the last row has a gap, or a word found nowhere else, as a total in any language has."""
    last = len(grid.lines) - 1
    for cells in grid.columns:
        if word := cells.word_at(last):
            code = cells.codes[-1]
            if cells.counts[code] == 1 and not cells.written[code] and not parse_date(word):
                return True
        elif np.isnan(cells.numbers[last]) and cells.typed_count + len(cells.rows) == last:
            return True
    return False


def _adds_up(values: Floats, labelled: Bools, rows: Ints) -> Bools:
    """Whether each of `rows` is the sum or mean of the data, or the sum of the stretch above it."""
    with np.errstate(all="ignore"):
        data = ~labelled & np.isfinite(values)
        running = np.cumsum(np.where(data, values, 0))
        stretch = np.diff(running[rows], prepend=0)
        stretch[np.diff(rows, prepend=-1) < 3] = np.nan
        whole = running[-1] if data.sum() > 1 else np.nan
        mean = np.where(rows >= len(values) - 5, whole / max(1, data.sum()), np.nan)
        stated = values[rows]
        close = [np.isclose(stated, figure, rtol=2e-3, atol=0) for figure in (whole, stretch, mean)]
    return np.asarray(np.logical_or.reduce(close) & (stated != 0))
