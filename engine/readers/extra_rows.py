"""Rows that fit the table but are not data: blanks, repeated headers, totals and footnotes."""

import re

import numpy as np

from sketchfit.engine.data.cells import counted, quoted
from sketchfit.engine.readers.grid import MANY_WORDS, Cells, Grid
from sketchfit.engine.readers.rows import shape_of
from sketchfit.engine.typedefs import Bools, Floats, Ints

_TOTALS = "(?:grand |sub-?)?total[es]?|sum|summe|gesamt(?:summe)?|totaal|suma|somme|合计|合計"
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
            texts = [cells.word_at(rows[0]) for cells in grid.columns]
            words = [text for text in texts if shape_of(text) == "w"]
            label = f" ({quoted(words[0])})" if words else ""
            where = f"{'on' if len(rows) == 1 else 'from'} line {grid.lines[rows[0]]:,}"
            grid.notes.append(f"Skipped {counted(len(rows), what)} {where}{label}.")
            keep = np.ones(len(grid.lines), bool)
            keep[rows] = False
            grid.keep(keep)


def _repeated_headers(grid: Grid) -> list[int]:
    named = [pair for pair in zip(grid.names or [], grid.columns, strict=False) if pair[0]]
    if not all(cells.words for _, cells in named) or not any(
        cells.number_share > 0.5 for _, cells in named
    ):
        return []
    rows = None
    for name, cells in named:
        here = cells.rows_with([i for i, word in enumerate(cells.words) if word == name])
        rows = here if rows is None else np.intersect1d(rows, here)
        if not len(rows):
            break
    return [] if rows is None else rows.tolist()


def _footnotes(grid: Grid) -> list[int]:
    """The last rows, while each is a lone remark in the table's first column."""
    first, *others = [c for c in grid.columns if c.typed_count or c.words] or grid.columns
    rows: list[int] = []
    for row in range(len(grid.lines) - 1, max(0, len(grid.lines) - 50), -1):
        word = first.word_at(row)
        if not others or shape_of(word) != "w":
            break
        if any(cells.word_at(row) or not np.isnan(cells.numbers[row]) for cells in others):
            break
        code = first.words.index(word)
        if first.counts[code] > 1:
            break
        if first.number_share < 0.5 and " " not in word:  # a label whose values are missing
            break
        rows.insert(0, row)
    return rows


def _totals(grid: Grid) -> list[int]:
    """A row needs more than the word, since "total" and "average" are also ordinary labels."""
    count = len(grid.lines)
    sums, means, sure, inner = np.zeros((4, count), bool)
    for position, cells in enumerate(grid.columns):
        places = list(range(len(cells.words)))
        del places[MANY_WORDS : -MANY_WORDS // 2]  # words are in the order that they first appear
        words = [i for i in places if _names_a_summary(cells.words[i])][:100]
        among_values = bool(words) and _holds_values(cells, words)
        for word in words:
            text, rows = cells.words[word], cells.rows_with([word])
            is_sum, once = bool(_TOTAL.fullmatch(text)), len(rows) == 1
            if is_sum or (once and rows[0] >= count - 8):
                (sums if is_sum else means)[rows] = True
                inner[rows] = position > 0
                if among_values and position < 2 and len(rows) <= max(1, count // 4):
                    sure[rows] = True
                elif is_sum and once and position == 0 and SUMMARY.fullmatch(text):
                    sure[rows] = rows[0] == count - 1
    unlabelled = count > 3 and not (sums | means).any() and _last_label_stands_out(grid.columns[0])
    sums[-1] |= unlabelled
    rows = np.flatnonzero(sums | means)
    if not 0 < len(rows) < count:
        return []
    votes, voters = np.zeros((2, len(rows)))
    for cells in grid.columns:
        if cells.number_share > 0.5:
            readings = [cells.spread([w and w.value(mark) for w in cells.written]) for mark in ".,"]
            votes += np.logical_or(*(_adds_up(values, rows, means[rows]) for values in readings))
            voters += ~np.isnan(np.fmax(*readings)[rows])
    adds_up = (2 * votes > voters) & (votes > (inner & grid.columns[0].filled())[rows])
    if unlabelled:
        adds_up = (votes == voters) & (votes > 1)
    if 2 * adds_up.sum() < len(rows) > 4:  # a category, which happens to add up here and there
        adds_up[rows < count - 1] = False
    dropped = np.zeros(count, bool)
    dropped[rows] = adds_up | sure[rows]
    # "Min" and "Max" go with a "Sum" or "Mean" beside them.
    if dropped[-8:].any() and (sums | means)[np.flatnonzero(dropped)[-1] :].all():
        last_data = np.flatnonzero(~(sums | means))[-1]
        dropped[last_data + 1 :] |= means[last_data + 1 :]
    return [int(row) for row in np.flatnonzero(dropped)]


def _names_a_summary(word: str) -> bool:
    return not word[-1].isdigit() and bool(SUMMARY.fullmatch(word) or _TOTAL.fullmatch(word))


def _holds_values(cells: Cells, but: list[int]) -> bool:
    shapes = {shape_of(word) for i, word in enumerate(cells.words[:50]) if i not in but}
    return cells.number_share > 0.5 or ("v" in shapes and "w" not in shapes)  # or dates


def _last_label_stands_out(cells: Cells) -> bool:
    """A total in any language has a label found nowhere else, or a gap in place of one."""
    last = len(cells.numbers) - 1
    if word := cells.word_at(last):
        return bool(cells.counts[cells.codes[-1]] == 1) and shape_of(word) != "v"
    return bool(np.isnan(cells.numbers[last]))


def _adds_up(values: Floats, rows: Ints, is_mean: Bools) -> Bools:
    """Whether each of `rows` is the data's mean, or the sum of it all or of the stretch above."""
    with np.errstate(all="ignore"):
        data = np.isfinite(values)
        data[rows] = False
        running = np.cumsum(np.where(data, values, 0))
        whole = running[-1] if data.sum() > 1 else np.nan
        stretch = np.diff(running[rows], prepend=0)
        stretch[is_mean | (np.diff(rows, prepend=-1) < 3)] = np.nan
        figures = np.array([np.where(is_mean, whole / max(1, data.sum()), whole), stretch])
        close = np.isclose(values[rows], figures, rtol=2e-3, atol=0)
    return np.asarray(close.any(axis=0) & (values[rows] != 0))
