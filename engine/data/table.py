"""A table as it was read: every column with its kind, before any is chosen to learn from."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchfit.engine.data import selection
from sketchfit.engine.data.columns import Column, as_category
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.matching import find_columns, inputs_for
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Bools, Floats, Task

TARGET_NAMES = ("target", "label", "class", "y")


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords of `read_table`. None means "work it out", or "does not apply"."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None  # " " stands for any run of spaces and tabs
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    day_first: bool | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # what the reader skipped, assumed or could not read
    sheets: tuple[str, ...] = ()
    options: ReadingOptions = field(default_factory=ReadingOptions)  # as they took effect
    sources: tuple[Path, ...] = ()  # its file, if it has one
    # What the file itself says, where its format can.
    stated_target: str | None = None
    stated_classes: bool | None = None  # saved points: keep every class and row, or regress
    held_out: Bools | None = None
    image_shape: tuple[int, int] | None = None
    sparse: bool = False  # a numbered column that the file never mentions is all zeros

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {len(self):,} rows × {len(self.columns):,} columns>"

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.column(name).raw()

    def __contains__(self, name: object) -> bool:
        return name in self.names

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        """By its name, in any letter case."""
        return find_columns(self.columns, [name], self.name)[0]

    @property
    def default_target(self) -> str:
        if self.stated_target is not None:
            return self.stated_target
        named = {c.name.casefold(): c.name for c in self.columns if c.missing < len(self)}
        for name in TARGET_NAMES:
            if name in named:
                return named[name]
        ranked = sorted(self.columns, key=lambda c: (c.usable, c.kind != "date"))
        return next((c for c in reversed(ranked) if c.usable and c.varies), ranked[-1]).name

    def default_features(self, target: str | None = None) -> list[str]:
        """Every usable column but the target; failing that, the row number."""
        chosen = self._target(target)
        others = [column for column in self.columns if column is not chosen]
        usable = [column.name for column in others if column.usable]
        return usable or [column.name for column in others if column.kind == "index"][:1]

    def default_task(self, target: str | None = None) -> Task:
        """The task when no model is named: 170, 250, 330, 410 are amounts, not four classes."""
        column = self._target(target)
        task = self._stated_task(column) or selection.task_for(column)
        if task == "classification" and not column.has_levels:
            present = len(self) - column.missing
            if len(as_category(column).levels) > max(2, 0.7 * present):
                return "regression"
        return task

    def dataset(
        self,
        target: str | None = None,
        features: Sequence[str] | None = None,
        missing: str = "auto",
        task: Task | None = None,
    ) -> Dataset:
        """The chosen columns, ready to learn from. Its notes say what was dropped or left out."""
        chosen = self._target(target)
        notes = list(self.notes)
        if features is None:
            features = self.default_features(chosen.name)
            used = {*features, chosen.name}
            notes += selection.left_out_notes([c for c in self.columns if c.name not in used])
        columns = find_columns(
            self.columns, [features] if isinstance(features, str) else features, self.name
        )
        if not columns:
            raise InputError(
                f"{self.name} has no usable column beside the target. Name the features with "
                "--features. If the columns were not told apart, set --delimiter, or split them "
                "in a spreadsheet with Text to Columns."
            )
        stated = self._stated_task(chosen)
        data = selection.select(
            columns,
            chosen,
            "fill" if stated and missing == "auto" else missing,
            task or stated,
            name=self.name,
            notes=notes,
            held_out=self.held_out,
            keep_levels=stated is not None,
        )
        pixels = self.image_shape is not None and math.prod(self.image_shape) == len(columns)
        return replace(data, image_shape=self.image_shape if pixels else None, sources=self.sources)

    def inputs(self, features: tuple[Feature, ...]) -> Floats:
        """Every row as a model with these features takes it, in a matrix like `Dataset.x`."""
        names = [feature.name for feature in features]
        columns = list(self.columns)
        if self.sparse:
            unlisted = [
                name for name in set(names) - set(self.names) if re.fullmatch(r"c\d+", name)
            ]
            columns += [Column(name, "number", np.zeros(len(self))) for name in unlisted]
        return inputs_for(find_columns(columns, names, self.name), features)

    def summary(self) -> dict[str, Any]:
        """What `sketchfit inspect --json` prints."""
        target = self.default_target
        used = {*self.default_features(target), target}
        left_out = selection.left_out_notes([c for c in self.columns if c.name not in used])
        return {
            "rows": len(self),
            "target": target,
            "notes": [*self.notes, *left_out],
            "columns": [_described(column) for column in self.columns],
        }

    def preview(self, rows: int = 100) -> list[list[str]]:
        """The first rows as they were understood, a list of text cells for each."""
        cells = [column.texts(slice(rows)) for column in self.columns]
        return [list(row) for row in zip(*cells, strict=True)]

    def _target(self, name: str | None) -> Column:
        return self.column(self.default_target if name is None else name)

    def _stated_task(self, target: Column) -> Task | None:
        if self.stated_classes is None or target.name != self.stated_target:
            return None
        return "classification" if self.stated_classes else "regression"


def _described(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": column.missing}
    if column.kind in ("number", "index"):
        empty = column.missing == len(column.values)
        entry["mean"] = None if empty else float(np.nanmean(column.values))
    return entry
