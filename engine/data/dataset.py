"""The immutable dataset. Every edit returns a new one, so undo and the timeline just keep them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from sketchfit.engine.errors import InputError
from sketchfit.engine.maths import formulas
from sketchfit.engine.typedefs import Bools, Floats, Ints, Label, Task

# Names for drawn classes; their number is the most that can be drawn.
CLASS_NAMES = tuple("ABCDEFGHIJKL")


@dataclass(frozen=True)
class Feature:
    """An input column. A category is held as an index into `levels`, a date as days from 1970."""

    name: str
    kind: Literal["number", "category", "date"] = "number"
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Truth:
    """What a generator knows: its noiseless formula, and true coefficients by term name."""

    formula: str  # over the features' names
    coefficients: Mapping[str, float] = field(default_factory=dict)

    def values(self, features: tuple[Feature, ...], x: Floats) -> Floats:
        ((_, program),) = formulas.parse(self.formula, [feature.name for feature in features])
        return formulas.evaluate(program, x)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to learn from. Nothing writes to its arrays."""

    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...] | None  # None for regression; a class may have no rows yet
    x: Floats  # [rows, features]; NaN is a missing value, which the model fills
    y: Floats  # [rows]: the value, or an index into `classes`
    held_out: Bools  # [rows]: true for test rows
    ids: Ints  # [rows]: rising; a row's number in its source, kept through every edit
    test_share: float = 0.0  # the chance that an added point is held out
    name: str = ""
    rows_read: int | None = None  # before incomplete rows were dropped
    notes: tuple[str, ...] = ()  # what was dropped, filled or left out
    truth: Truth | None = None
    image_shape: tuple[int, int] | None = None  # set when the features are the pixels of an image
    sources: tuple[Path, ...] = ()  # the files read, which no export may replace

    @classmethod
    def of(
        cls,
        features: tuple[Feature, ...],
        target: str,
        classes: tuple[Label, ...] | None,
        x: ArrayLike,
        y: ArrayLike,
    ) -> Self:
        """A dataset whose rows are numbered from 1 and all train."""
        y = np.ascontiguousarray(y, dtype=np.float64)
        x = np.ascontiguousarray(x, dtype=np.float64).reshape(len(y), len(features))
        return cls(
            features, target, classes, x, y, np.zeros(len(y), bool), np.arange(1, len(y) + 1)
        )

    def __len__(self) -> int:
        return len(self.y)

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def take(self, rows: Ints | Bools) -> Self:
        """Only these rows: a mask, or rising positions."""
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            held_out=self.held_out[rows],
            ids=self.ids[rows],
            rows_read=None,
        )

    def add(self, x: ArrayLike, y: ArrayLike, held_out: bool | None = None) -> Self:
        """With more rows. Unless told, each is held out by chance; no old row changes side."""
        x = np.asarray(x, dtype=np.float64).reshape(-1, len(self.features))
        first_id = int(self.ids[-1]) + 1 if len(self) else 1
        if held_out is None:
            sides = np.random.default_rng(first_id).random(len(x)) < self.test_share
        else:
            sides = np.full(len(x), held_out)
        return replace(
            self,
            x=np.concatenate([self.x, x]),
            y=np.concatenate([self.y, np.broadcast_to(y, len(x))]),
            held_out=np.concatenate([self.held_out, sides]),
            ids=np.concatenate([self.ids, first_id + np.arange(len(x))]),
            rows_read=None,
        )

    def remove(self, rows: Ints | Bools) -> Self:
        keep = np.ones(len(self), bool)
        keep[rows] = False
        return self.take(keep)

    def change(
        self, rows: Ints | Bools, x: ArrayLike | None = None, y: ArrayLike | None = None
    ) -> Self:
        """With these rows moved to `x`, or given the value or class index `y`, or both."""

        def overwritten(old: Floats, values: ArrayLike | None) -> Floats:
            if values is None:
                return old
            new = old.copy()
            new[rows] = values
            return new

        return replace(self, x=overwritten(self.x, x), y=overwritten(self.y, y))

    def without(self, names: tuple[str, ...]) -> Self:
        """Without these features."""
        kept = [j for j, name in enumerate(self.feature_names) if name not in names]
        features = tuple(self.features[j] for j in kept)
        x = np.ascontiguousarray(self.x[:, kept])
        return replace(self, features=features, x=x, truth=None, image_shape=None)

    def hold_out(self, share: float, seed: int = 0) -> Self:
        """With a fresh split: `share` of each class, or of each stretch of the target's range."""
        if not 0 <= share < 1:
            raise InputError(f"The test share must be at least 0 and below 1, not {share:g}.")
        held_out = np.zeros(len(self), bool)
        count = min(max(1, round(share * len(self))), len(self) - 1) if share else 0
        if count > 0:
            random = np.random.default_rng(seed)
            shuffled = random.permutation(len(self))
            by_target = shuffled[np.argsort(self.y[shuffled], kind="stable")]
            # Evenly spaced picks from rows sorted by target take the same share of every class.
            picks = (np.arange(count) + random.random()) * len(self) / count
            held_out[by_target[picks.astype(int)]] = True
            if self.classes is not None:
                _, first_of_class = np.unique(self.y, return_index=True)
                untrained = ~np.isin(self.y[first_of_class], self.y[~held_out])
                held_out[first_of_class[untrained]] = False
        return replace(self, held_out=held_out, test_share=share)


def label_order(label: Label) -> tuple[bool, Label]:
    """The sort key of classes: numbers by value, then text."""
    return isinstance(label, str), label
