"""Which mark is the decimal one. `1,234` alone cannot tell, so the rest of the file is asked."""

from sketchfit.engine.data.cells import quoted
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.grid import Cells, Grid


def evidence(cells: Cells) -> dict[str, int]:
    """For each mark, the first word in a column of numbers that makes sense only with it."""
    found: dict[str, int] = {}
    if cells.number_share > 0.5:
        for word, number in enumerate(cells.written):
            if number and None in number:
                found.setdefault("," if number.with_point is None else ".", word)
    return found


def decimal_marks(grid: Grid, delimiter: str | None) -> list[str]:
    """The decimal mark of each column."""
    found = [evidence(cells) for cells in grid.columns]
    in_file = {mark for marks in found for mark in marks}
    chosen = []
    for cells, marks in zip(grid.columns, found, strict=True):
        if len(marks) > 1:
            (point, point_line), (comma, comma_line) = (grid.cite(cells, marks[m]) for m in ".,")
            raise InputError(
                f"One column has {quoted(point)} on line {point_line:,} and {quoted(comma)} on "
                f"line {comma_line:,}. Make them agree, or name the decimal mark with --decimal."
            )
        known = set(marks) or in_file
        chosen.append(min(known) if len(known) == 1 else _usual_mark(grid, cells, delimiter, known))
    return chosen


def _usual_mark(grid: Grid, cells: Cells, delimiter: str | None, in_file: set[str]) -> str:
    for word, number in enumerate(cells.written if cells.number_share > 0.5 else []):
        if number and number.with_point != number.with_comma:
            # Semicolons are the sign of a country that writes decimal commas.
            usual = delimiter == "," if "," in cells.words[word] else delimiter != ";"
            if in_file or not usual:
                text, line = grid.cite(cells, word)
                raise InputError(
                    f"{quoted(text)} on line {line:,} could be {number.with_point:.12g} or "
                    f"{number.with_comma:.12g}. Name the decimal mark with --decimal . or "
                    "--decimal ,"
                )
    return "."
