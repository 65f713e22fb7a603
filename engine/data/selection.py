"""From chosen columns to a dataset: the task, the classes, and what becomes of missing values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sketchfit.engine.data.cells import counted, label_text, listed, quoted
from sketchfit.engine.data.columns import Column, as_category, is_whole, number_in
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.matching import checked, indices_among, matrix, numbers_of
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Bools, Floats, Label, Task

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table

MISSING_RULES = ("auto", "drop", "fill")
MOST_NUMBERED_CLASSES = 20
MAX_CLASSES = 1000
LEAST_SHARE_KEPT = 0.75


def task_for(target: Column) -> Task:
    """Text, or a few distinct whole numbers, are classes."""
    return "regression" if _as_classes(target) is None else "classification"


def _as_classes(target: Column) -> Column | None:
    if target.has_levels:
        return as_category(target)
    start = target.values[:256]  # usually enough to rule classes out
    if target.kind == "date" or not is_whole(start):
        return None
    if len(set(start[~np.isnan(start)].tolist())) > MOST_NUMBERED_CLASSES:
        return None
    classes = as_category(target)
    few = len(classes.levels) <= MOST_NUMBERED_CLASSES
    return classes if few and is_whole(np.array(classes.levels, dtype=np.float64)) else None


def encode_target(target: Column, task: Task | None) -> tuple[tuple[Label, ...] | None, Floats]:
    """`Dataset.classes` and `Dataset.y`."""
    if task not in (None, "regression", "classification"):
        raise InputError(f"The task is regression or classification, not {quoted(str(task))}.")
    checked(target)
    if task == "regression" and target.has_levels:
        words = [label_text(label) for label in target.levels if number_in(label) is None]
        if words:
            raise InputError(
                f"Regression needs a target of numbers, but {quoted(target.name)} holds "
                f"{listed(words, 3)}. Choose a model that classifies, or another target."
            )
        return None, numbers_of(target)
    classes = as_category(target) if task == "classification" else None
    if task is None:
        classes = _as_classes(target)
    if classes is None:
        return None, target.values
    count = len(classes.levels)
    amounts = (
        not target.has_levels and count > MOST_NUMBERED_CLASSES and not is_whole(target.values)
    )
    if amounts or count > MAX_CLASSES:
        raise InputError(
            f"{quoted(target.name)} has {count:,} different values, too many to be classes. "
            f"Choose another target{'' if target.has_levels else ', or regression'}."
        )
    return classes.levels, classes.values


def select(
    features: Sequence[Column],
    target: Column,
    missing: str,
    task: Task | None,
    *,
    name: str = "",
    notes: Sequence[str] = (),
    held_out: Bools | None = None,
    keep_levels: bool = False,
) -> Dataset:
    """The rows that have a target and, unless they are to be filled, every feature."""
    _check_choice(features, target, missing)
    keep, dropped_notes = _rows_to_keep(features, target, missing)
    rows = slice(None) if keep.all() else keep
    # The task is the whole column's: dropping rows must not turn amounts into classes.
    classes, y = encode_target(target.take(rows), task or task_for(target))
    if keep_levels and classes is not None:
        classes, y = target.levels, target.values[rows]
    described, values = [], []
    for column in features:
        checked(column)
        column = column.take(rows)
        if column.has_levels:
            column = column if keep_levels else as_category(column)
            described.append(
                Feature(column.name, "category", tuple(map(label_text, column.levels)))
            )
        else:
            described.append(Feature(column.name, "date" if column.kind == "date" else "number"))
        values.append(column.values)
    sides = np.zeros(len(y), bool) if held_out is None else held_out[rows]
    return Dataset(
        tuple(described),
        target.name,
        classes,
        matrix(values),
        np.ascontiguousarray(y),
        sides,
        np.flatnonzero(keep) + 1,
        test_share=float(sides.mean()) if not sides.all() else 0.0,
        name=name,
        rows_read=len(keep),
        notes=(*notes, *dropped_notes),
    )


def _check_choice(features: Sequence[Column], target: Column, missing: str) -> None:
    if missing not in MISSING_RULES:
        raise InputError(f"--missing is auto, drop or fill, not {quoted(str(missing))}.")
    seen = set()
    for column in (target, *features):
        if column.name in seen:
            again = "the target and a feature" if column is target else "a feature twice"
            raise InputError(f"{quoted(column.name)} cannot be {again}. Name it once.")
        seen.add(column.name)
        if column.fault and column.has_levels:
            raise InputError(column.fault)
        if column.missing == len(column.values) > 0:
            raise InputError(f"{quoted(column.name)} has no values. Choose another column.")


def _rows_to_keep(
    features: Sequence[Column], target: Column, missing: str
) -> tuple[Bools, list[str]]:
    keep = ~np.isnan(target.values)
    notes = [_no_target_note(target.missing, target.name)] if target.missing else []
    gappy = [c for c in features if c.missing and np.isnan(c.values[keep]).any()]
    if not gappy:
        return keep, notes
    complete = keep.copy()
    for column in gappy:
        complete &= ~np.isnan(column.values)
    kept, remaining = int(keep.sum()), int(complete.sum())
    gaps = f"{counted(kept - remaining, 'row')} with no value for "
    gaps += f"{'one of ' * (len(gappy) > 1)}{listed([c.name for c in gappy], 5)}"
    if missing == "fill" or (missing == "auto" and remaining < LEAST_SHARE_KEPT * kept):
        return keep, [*notes, f"Filled {gaps} from the training rows."]
    if not remaining:
        raise InputError(f"Dropping {gaps} leaves none. Use --missing fill, or fewer features.")
    return complete, [*notes, f"Dropped {gaps}."]


def _no_target_note(count: int, target: str, noun: str = "row") -> str:
    return f"Dropped {counted(count, noun)} with no value for the target, {quoted(target)}."


def left_out_notes(columns: Sequence[Column]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for column in columns:
        by_reason.setdefault(column.left_out, []).append(column.name)
    return [f"Left out {listed(names)}: {reason}." for reason, names in by_reason.items()]


def new_rows_notes(table: "Table", x: Floats, noun: str = "row") -> list[str]:
    """What was skipped, assumed or filled in `x`, the table's rows as a model takes them."""
    notes = [f"{table.name}: {note}" for note in table.notes]
    if gaps := int(np.isnan(x).any(axis=1).sum()):
        notes.append(f"Filled {counted(gaps, f'incomplete {noun}')} from the training rows.")
    return notes


def with_test_rows(data: Dataset, table: "Table") -> Dataset:
    """`data` as the training rows, followed by the table's rows as the test rows."""
    x = table.inputs(data.features)
    target = table.column(data.target)
    if data.classes is None:
        y = numbers_of(target, dates=target.kind == "date")
    else:
        y = indices_among(target, data.classes)
    keep = ~np.isnan(y)
    if not keep.any():
        raise InputError(f"{table.name} has no values for {quoted(data.target)} to test against.")
    notes = new_rows_notes(table, x[keep], "test row")
    if not keep.all():
        notes.append(_no_target_note(int((~keep).sum()), data.target, "test row"))
    training = replace(data, held_out=np.zeros(len(data), bool), test_share=0.0)
    return replace(
        training.add(x[keep], y[keep], held_out=True),
        rows_read=(data.rows_read or len(data)) + len(table),
        notes=(*data.notes, *notes),
        sources=data.sources + table.sources,
    )
