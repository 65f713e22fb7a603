"""A fitted model's stages, read as a person would: named columns, scores and weighted terms."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import combinations
from typing import Any, TypeVar, cast

import numpy as np

from sketchfit.engine.data.cells import label_text
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.maths.formulas import Program, column, evaluate
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import (
    Affine,
    Encode,
    Expand,
    Kernel,
    Scale,
    Stage,
    column_name,
    encoded_columns,
)
from sketchfit.engine.typedefs import Floats, Label

AnyStage = TypeVar("AnyStage", bound=Stage)


def stage_name(stage: Stage) -> str:
    return type(stage).__name__.lower()


def stage_values(stage: Stage) -> dict[str, Any]:
    return {f.name: getattr(stage, f.name) for f in fields(stage) if f.name != "features"}


def stage_labels(stages: Sequence[Stage]) -> list[str]:
    """Each stage's name, numbered where there are several of its kind: scale, affine1, affine2."""
    names = [stage_name(stage) for stage in stages]
    return [
        name + (str(names[: i + 1].count(name)) if names.count(name) > 1 else "")
        for i, name in enumerate(names)
    ]


def label_array(classes: Sequence[Label]) -> np.ndarray[Any, Any]:
    """Of the labels' own type; as text if no array type can hold them."""
    labels = np.array(classes)
    return labels.astype(str) if labels.dtype == object else labels


@dataclass(frozen=True)
class WeightedSum:
    """Each score is Σ coefficient·term, where a term is a program over (column − centre)."""

    coefficients: Floats  # [scores, 1 + terms], in the user's units; the intercept is first
    programs: Sequence[Program]
    centres: Floats | None = None


class Anatomy:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.predictor = fitted, fitted.predictor
        (self.encode,) = self.every(Encode)
        *mappings, self.scale = self.every(Scale)
        self.mapping = next(iter(mappings), None)  # before a polynomial
        self.expand = next(iter(self.every(Expand)), None)
        self.kernel = next(iter(self.every(Kernel)), None)
        self.layers = self.every(Affine)
        self.link = self.predictor.link.name

    def every(self, kind: type[AnyStage]) -> list[AnyStage]:
        return [stage for stage in self.predictor.stages if isinstance(stage, kind)]

    @cached_property
    def columns(self) -> list[tuple[str, str | None]]:
        return encoded_columns(self.predictor.features)

    @cached_property
    def column_names(self) -> list[str]:
        return [column_name(*encoded) for encoded in self.columns]

    @cached_property
    def fills(self) -> Floats:
        """Each encoded column where its feature is missing."""
        return cast(Floats, self.encode.apply(np.full((1, len(self.encode.fills)), np.nan))[0])

    @cached_property
    def programs(self) -> Sequence[Program]:
        if self.expand:
            return self.expand.programs
        return [(column(j),) for j in range(len(self.columns))]

    @property
    def has_coefficients(self) -> bool:
        return "terms" in self.fitted.description

    def contrasts(self, against_last: bool) -> list[tuple[str, str | None]]:
        """Per score: the target or the class that it speaks for, and any class it is against."""
        if self.predictor.classes is None:
            return [(self.predictor.target, None)]
        names = [label_text(label) for label in self.predictor.classes]
        if self.link != "softmax":
            return [(later, earlier) for earlier, later in combinations(names, 2)]
        if against_last:
            return [(name, names[-1]) for name in names[:-1]]
        return [(name, None) for name in names]

    @np.errstate(all="ignore")
    def vectors(self, rows: slice) -> Floats:
        """The kernel's vectors, in the user's units."""
        assert self.kernel
        return self.kernel.vectors[rows] * self.scale.divisor + self.scale.shift

    @cached_property
    @np.errstate(all="ignore")
    def cancellation(self) -> float:
        """About how many times larger a raw term is than its effect, as with powers of a year."""
        ratios = 1 + np.abs(self.scale.shift / self.scale.divisor)
        if self.mapping:
            ratios = self.terms_at(1 + np.abs(self.mapping.shift / self.mapping.divisor))
        return float(np.clip(np.nan_to_num(ratios).max(), 1, 1e30))

    def terms_at(self, row: Floats) -> Floats:
        return np.array([evaluate(program, row[None])[0] for program in self.programs])

    def weighted_sum(self, most_cancellation: float = np.inf) -> WeightedSum:
        """The reported coefficients; or, if they cancel too much, those of centred powers."""
        if not self.mapping or self.cancellation <= most_cancellation:
            rows = np.array(self.fitted.description["coefficients"], float)
            missing_intercept = 1 + len(self.programs) - rows.shape[1]
            return WeightedSum(np.pad(rows, ((0, 0), (missing_intercept, 0))), self.programs)
        layer = self.layers[-1]
        with np.errstate(all="ignore"):
            at_zero = run_stages([self.scale, layer], np.zeros((1, len(self.programs))))
            slopes = layer.weights / self.scale.divisor / self.terms_at(self.mapping.divisor)
            rows = np.hstack([at_zero.T, slopes])
            rows = rows[:-1] - rows[-1] if self.link == "softmax" else rows
        return WeightedSum(rows, self.programs, self.mapping.shift)
