"""Telling titles, names, units and data apart among a file's first rows."""

import re
from collections import Counter
from itertools import pairwise

from sketchfit.engine.data.cells import unwrapped
from sketchfit.engine.readers.orange import Declaration, are_roles, are_types, declarations
from sketchfit.engine.readers.rows import Row, is_comment, shape_of

_MEASURES = (
    "hpa|m?bar|psi|in|ft|mi|lbs?|oz|t|ha|k|c|f|h|hrs?|min|sec|days?|years?|yrs?|y|d|pp[mb]|rpm|mph"
    "|mpg|hp|db|usd|eur|gbp|count|pcs|mmhg|bpm|[kcmµμnd]?(?:m|g|l|s|mol)|[km]?(?:pa|hz|wh?|v|a|j|n)"
)
_UNIT = re.compile(
    rf"(?:{_MEASURES})\^?[23²³]?|[-–—%‰$€£¥#]|°.?|deg\w*|units?:?"
    r"|[(\[].*[)\]]|\S{1,6}/\S{1,6}|[ymd/.-]{6,10}|hh:mm(?::ss)?",  # (any), m/s, date formats
    re.IGNORECASE,
)


class Head:
    """The first rows, and which of their columns hold values rather than words."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.shapes = ["".join(map(shape_of, row.cells)) for row in rows]
        plain = [
            s for s, row in zip(self.shapes, rows, strict=True) if not is_comment(row.cells, 0)
        ]
        plain = [s for s in plain if "v" in s and len(s) > 1] or plain or self.shapes
        widths = Counter(map(len, plain))
        named = next((len(s) for s in self.shapes if len(s) > 1 and set(s) == {"w"}), 0)
        self.width = max(widths, key=lambda width: (widths[width], width == named, width))
        self.comments = [is_comment(row.cells, self.width) for row in rows]
        body = [s for s in plain if len(s) == self.width]
        self.least_width = max(len(shape.rstrip()) for shape in body)
        body = body[len(body) // 3 :] if len(body) > 2 else body[-1:]
        columns = ["".join(column) for column in zip(*body, strict=True)]
        self.value_columns = [j for j, c in enumerate(columns) if c.count("v") > c.count("w")]
        self.used = sum(1 for column in columns if column.strip())

    def in_value_columns(self, i: int) -> str:
        shape = self.shapes[i]
        return "".join(shape[j] for j in self.value_columns if j < len(shape))

    def filled(self, i: int) -> int:
        return len(self.shapes[i].replace(" ", ""))

    def is_data(self, i: int) -> bool:
        shape = self.in_value_columns(i)
        return shape.count("v") > shape.count("w") and self.is_wide(i)

    def is_wide(self, i: int) -> bool:
        return not self.comments[i] and 2 * self.filled(i) > self.used

    def is_names(self, i: int) -> bool:
        if self.comments[i] or (self.filled(i) < 2 <= self.used and self.shapes[i] != " w"):
            return False
        shape = self.shapes[i] if len(self.shapes[i]) != self.width else self.in_value_columns(i)
        # "x,2020" names two columns; "about 5,12.3" is data with a bad cell.
        pairs = zip(self.rows[i].texts, self.shapes[i], strict=True)
        measured = any(kind == "v" and not text.isdigit() for text, kind in pairs)
        wordy = shape.count("w") >= max(1, shape.count("v") + measured)
        return wordy and 2 * self.filled(i) >= self.used

    def is_units(self, i: int) -> bool:
        texts = [text for text in self.rows[i].texts if text]
        units = sum(1 for text in texts if _UNIT.fullmatch(text))
        values = self.in_value_columns(i)
        stated = "w" in values or set(texts) == {"-"}
        return stated and "v" not in values and 2 * units > len(texts)

    def fits(self, i: int) -> bool:
        shape = self.shapes[i]
        return len(shape) >= self.least_width and len(shape.rstrip()) <= self.width

    def is_prose(self, i: int) -> bool:
        """Whether the row is neither part of the table nor a broken row of it."""
        shape = self.shapes[i]
        if self.comments[i] or (shape.strip() == "w" and self.used > 1):
            return True
        if self.fits(i):
            return False
        return "v" not in shape or (shape.lstrip().startswith("w") and not self.is_data(i))

    def declarations(self, i: int) -> tuple[int, dict[int, Declaration]]:
        """If Orange's types start at row `i`: how many rows they take, and what they say."""
        if i + 1 < len(self.rows) and are_types(types := self.rows[i].texts):
            roles = self.rows[i + 1].texts
            if are_roles(roles):
                return 2, declarations(types, roles)
            if self.value_columns and self.rows[i + 1].line > self.rows[i].line + 1:
                return 1, declarations(types, [])  # the row of roles is blank
        return 0, {}

    def first_data_row(self) -> int:
        count = len(self.rows)
        data = next((i for i in range(count) if self.is_data(i) and self.fits(i)), count)
        # Within a page of description, a line may look like data by chance.
        runs = (i for i in range(data, count - 9) if all(map(self.fits, range(i, i + 10))))
        run = next(runs, data)
        prose = [i for i in range(run) if not self.comments[i] and self.is_prose(i)]
        if len(prose) > max(4, run / 2) and prose[-1] == run - 1:
            return next((i for i in range(run, count) if self.is_data(i)), data)
        # In a narrow table, "Samples,150" looks like data until a real header follows it.
        for i in range(data, min(count - 1, 40)):
            if self.is_names(i) and self.is_data(i + 1):
                repeated = any(row.cells == self.rows[i].cells for row in self.rows[:i])
                gap = self.rows[i].line > self.rows[i - 1].line + 1
                keyed = 0 in self.value_columns or self.rows[i - 1].texts[0].endswith(":")
                return i + 1 if not repeated and (gap or keyed) else data
            if self.filled(i) > 2 or not self.shapes[i].startswith("w"):
                break
        return data

    def first_table_row(self) -> int:
        """The header, or else the first row of data."""
        data = self.first_data_row()
        if data == len(self.rows):  # a table of words
            return next((i for i in range(data) if not self.is_prose(i)), 0)
        above = [i for i in range(data) if not self.comments[i]]
        prose = [i for i in above if self.is_prose(i)]
        # One odd line under a header is a broken row. Two are the end of a description.
        odd = [i for i in prose if not self.fits(i)]
        near = [i for i in above if len(odd) < 2 or i > odd[-2]]
        names = [i for i in near if self.is_names(i) and self.fits(i)]
        if names:
            return max(names, key=lambda i: self.rank_as_header(i, i == names[0]))
        if above and self.is_names(above[-1]) and abs(self.filled(above[-1]) - self.width) < 3:
            return above[-1]
        return next((i for i in above if not prose or i > prose[-1]), data)

    def rank_as_header(self, i: int, first: bool) -> tuple[bool, int, bool, int]:
        """The fullest row that is not units or types; of equals, the lowest with no numbers."""
        other = (
            self.is_units(i) or self.declarations(i)[0] or (i and self.declarations(i - 1)[0] > 1)
        )
        return first or not other, self.filled(i), not self.in_value_columns(i).strip("w "), i

    def is_header(self, i: int) -> bool:
        if self.is_names(i) or self.is_numbered_header(i):
            return True
        if self.value_columns:
            return False
        # In a table of words, a label turns up again in its column and a name does not.
        below = [row.texts for row in self.rows[i + 1 :]]
        recurs = any(
            t and t in row[j : j + 1] for j, t in enumerate(self.rows[i].texts) for row in below
        )
        return not recurs

    def is_numbered_header(self, i: int) -> bool:
        """Columns named 0, 1, 2, as pandas writes them, or by year."""
        texts = self.rows[i].texts
        places = [j for j, shape in enumerate(self.shapes[i]) if shape == "v"]
        if len(places) < 2 or not all(re.fullmatch("[0-9]{1,4}", texts[j]) for j in places):
            return False
        numbers = [int(texts[j]) for j in places]
        below = [t for row in self.rows[i + 1 :] for t in row.texts[places[0] : places[-1] + 1]]
        steps = {b - a for a, b in pairwise(numbers)}
        if 1900 <= numbers[0] <= 2100 and steps in ({1}, {5}, {10}):
            return bool(below) and not any(re.fullmatch(r"(19|20)\d\d", t) for t in below[:3])
        if steps != {1} or numbers[0] != 0:
            return False
        fractions = sum(1 for text in below if not text.lstrip("-").isdigit())
        sure = len(places) > 3 or (len(places) > 2 and max(map(len, below), default=0) > 8)
        named = bool(self.in_value_columns(i).strip("v")) and "m" not in self.shapes[i]
        return named or (sure and 2 * fractions > len(below))

    def names(self, i: int) -> list[str]:
        """The header's names. A row of group names above it settles blank and repeated ones."""

        names = [unwrapped(text) for text in self.rows[i].texts]
        if not i or self.comments[i - 1] or self.filled(i - 1) < 2:
            return names
        counts, group = Counter(names), ""
        for j, (name, above) in enumerate(zip(names, self.rows[i - 1].texts, strict=False)):
            group = above or group
            if not name or counts[name] > 1:
                names[j] = f"{group} {name}".strip() if name else above
        return names

    def names_in_comment(self, i: int) -> list[str] | None:
        """`# x,y`, as numpy and gnuplot write a header."""
        texts = self.rows[i].texts
        if not self.comments[i] or self.width < 2:
            return None
        if texts[0] == "#" and len(texts) == self.width:  # the name of a column of row numbers
            return texts if set(self.shapes[i]) == {"w"} else None
        texts[0] = texts[0].lstrip("#%/ ")
        texts = texts if texts[0] else texts[1:]
        fits = len(texts) == self.width and all(shape_of(text) == "w" for text in texts)
        return texts if fits else None
