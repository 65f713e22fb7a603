"""A dataset made ready to learn from: encoded, expanded and scaled, by its training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from sketchfit.engine.data.dataset import Dataset, label_order
from sketchfit.engine.data.limits import MAX_MAGNITUDE, check_memory
from sketchfit.engine.data.scaling import Scaling, Summary, scaled_copy, summarise
from sketchfit.engine.errors import InputError, NeedsMoreData
from sketchfit.engine.maths.bases import Term, plain, unmapping
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import (
    Encode,
    Expand,
    Scale,
    Stage,
    column_name,
    encoded_columns,
)
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.typedefs import Bools, Floats, Ints, Label

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Columns:
    """The training rows after encoding: what a basis builds its terms from."""

    names: list[str]
    numeric: list[int]  # the columns that are not a category's indicators
    values: Floats


Basis = Callable[[Columns], Sequence[Term]]


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    classes: tuple[Label, ...] | None  # those with training rows, sorted
    slots: Ints  # where each of those is in `data.classes`
    stages: tuple[Stage, ...]  # raw values to scaled terms
    columns: list[str]  # the names of the encoded columns, which the terms' programs refer to
    terms: Sequence[Term]
    constant: Bools  # per term
    scale: Scale
    mapping: Scale | None  # takes x to [-1, 1] before a polynomial expands it
    train: Rows  # y is the value, or an index into `classes`
    test: Rows
    train_rows: Ints  # where each row of `train` is in `data`
    test_rows: Ints  # the same; held-out rows of a class that never trains are not here
    summary: Summary  # of `train.x`

    @property
    def term_names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    @np.errstate(all="ignore")
    def unscaling(self) -> Floats:
        """The matrix from an intercept and weights in training units to the user's units."""
        matrix: Floats = np.diag(np.concatenate([[1.0], 1 / self.scale.divisor]))
        matrix[0, 1:] = -self.scale.shift / self.scale.divisor
        if self.mapping is not None:
            matrix = unmapping(self.terms, self.mapping.shift, self.mapping.divisor) @ matrix
        return matrix

    @np.errstate(all="ignore")
    def to_user_units(self, weights: Floats) -> Floats:
        """Rows of an intercept and weights, from training units."""
        if self.mapping is not None:
            return weights @ self.unscaling.T
        slopes = weights[:, 1:] / self.scale.divisor
        return np.column_stack([weights[:, 0] - slopes @ self.scale.shift, slopes])


def prepare(
    data: Dataset,
    scaling: Scaling,
    basis: Basis | None = None,
    *,
    intercept: bool = True,
    map_first: bool = False,
    keep_constants: bool = False,
    dtype: DTypeLike = np.float64,
) -> Problem:
    """Unless kept, a constant column becomes zero, since the intercept already does its job."""
    train_rows, test_rows = np.flatnonzero(~data.held_out), np.flatnonzero(data.held_out)
    classes, slots, y = _classes(data, train_rows)
    if classes is not None:
        test_rows = test_rows[y[test_rows] >= 0]
    x = data.x[train_rows] if len(train_rows) < len(data) else data.x
    summary = summarise(x)
    _check_values(data, x, summary, train_rows, data.feature_names)

    encode = Encode(data.features, _fills(data, x, summary))
    encoded = encoded_columns(data.features)
    if not encoded:
        raise InputError("No feature has anything to learn from. Choose other features.")
    names = [column_name(*column) for column in encoded]
    numeric = [j for j, (_, level) in enumerate(encoded) if level is None]
    check_memory(
        len(data) * len(names),
        f"{len(data):,} rows of {len(names):,} columns (a category has one per level)",
        "Use fewer rows, or leave out features with many levels.",
    )
    if len(numeric) < len(data.features) or summary.count.min() < len(x):
        x = encode.apply(x)
        summary = summarise(x)
    stages: list[Stage] = [encode]

    terms: Sequence[Term] = [plain(name, j) for j, name in enumerate(names)]
    mapping, constant = None, summary.constant
    if basis is not None:
        terms = basis(Columns(names, numeric, x))
        if map_first:
            mapping = Scale(*summary.scaling("minmax", centre=True))
            stages.append(mapping)
        stages.append(Expand(tuple(term.program for term in terms)))
        x = run_stages(stages[1:], x)
        summary = summarise(x)
        _check_terms(data, x, summary, train_rows, terms)
        # A wave sampled at its own zeros is nothing but rounding error.
        waves = np.array([term.program[-1] in ("sin", "cos") for term in terms])
        constant = summary.constant | (waves & (summary.high - summary.low < 1e-9))

    shift, divisor = summary.scaling(scaling, centre=intercept)
    silenced = constant & (not keep_constants) & (intercept | (summary.size < 1e-9))
    scale = Scale(np.where(silenced, summary.low, shift), np.where(constant, 1.0, divisor))
    train = Rows(scaled_copy(x, scale.shift, scale.divisor, dtype), y[train_rows])
    train.x[:, silenced] = 0

    # Working out the scaled columns' summary saves a pass, but loses digits far from zero.
    far = np.any(summary.size > 100 * summary.deviation, where=~constant)
    summary = summarise(train.x) if far else summary.scaled(scale.shift, ~silenced / scale.divisor)

    test = Rows(train.x[:0], y[test_rows])
    if len(test_rows):
        x = run_stages(stages, data.x[test_rows])
        _check_terms(data, x, summarise(x), test_rows, terms)
        test = Rows(scaled_copy(x, scale.shift, scale.divisor, dtype), test.y)
    return Problem(
        *(data, classes, slots, (*stages, scale), names, terms, constant, scale, mapping),
        *(train, test, train_rows, test_rows, summary),
    )


def _classes(data: Dataset, train_rows: Ints) -> tuple[tuple[Label, ...] | None, Ints, Floats]:
    """The classes that train, their slots, and every row's y (-1 for any other class)."""
    if len(train_rows) < 2:
        have = "is only one point" if len(train_rows) else "are no points"
        raise NeedsMoreData(f"There {have} to train on. Add points: at least two are needed.")
    if (labels := data.classes) is None:
        if not np.abs(data.y).max() <= MAX_MAGNITUDE:
            row = data.ids[np.argmin(np.abs(data.y) <= MAX_MAGNITUDE)]
            raise InputError(f"{data.target} is missing or too large in row {row:,}. Correct it.")
        if 0 < np.ptp(data.y) < 1 / MAX_MAGNITUDE:
            raise InputError(f"{data.target} varies by too little to work with. Use smaller units.")
        return None, np.arange(0), data.y
    codes = data.y.astype(np.intp)
    present = np.flatnonzero(np.bincount(codes[train_rows]))
    if len(present) < 2:
        raise NeedsMoreData(
            f"Every training point is of one class, {labels[present[0]]}. "
            "Add points of a second class."
        )
    if len(present) > MAX_CLASSES:
        raise InputError(
            f"{data.target} has {len(present):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Choose another target, or a regression model."
        )
    slots = np.array(sorted(present, key=lambda slot: label_order(labels[slot])))
    position = np.full(len(labels), -1.0)
    position[slots] = np.arange(len(slots))
    return tuple(labels[slot] for slot in slots), slots, position[codes]


def _fills(data: Dataset, x: Floats, summary: Summary) -> Floats:
    fills = summary.mean.copy()
    for j, feature in enumerate(data.features):
        if feature.kind == "category":
            levels = x[~np.isnan(x[:, j]), j].astype(np.intp)
            fills[j] = np.bincount(levels, minlength=1).argmax()
    return fills


def _check_terms(
    data: Dataset, x: Floats, summary: Summary, rows: Ints, terms: Sequence[Term]
) -> None:
    if summary.count.min() < len(x):
        row, j = np.argwhere(np.isnan(x))[0]
        raise InputError(
            f"{terms[j].name} is not defined in row {data.ids[rows[row]]:,}. "
            "Change the formula, or remove that row."
        )
    _check_values(data, x, summary, rows, [term.name for term in terms])


def _check_values(data: Dataset, x: Floats, summary: Summary, rows: Ints, names: list[str]) -> None:
    if summary.size.max(initial=0) > MAX_MAGNITUDE:
        row, j = np.argwhere(np.abs(x) > MAX_MAGNITUDE)[0]
        raise InputError(
            f"{names[j]} is {x[row, j]:.3g} in row {data.ids[rows[row]]:,}, and the limit is "
            f"±{MAX_MAGNITUDE:g}. Correct or remove that row, or use a gentler term."
        )
