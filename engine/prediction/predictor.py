"""The one predictor, behind the canvas, the metrics, `predict` and every export."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from sketchfit.engine.data.arrays import inputs_from
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.errors import InputError
from sketchfit.engine.prediction.stages import Activate, Affine, Expand, Kernel, Link, Scale, Stage
from sketchfit.engine.typedefs import Bools, Floats, Label

# Rows go through in blocks of about this many numbers, which stay in the processor's cache.
_BLOCK = 2**17


def run_stages(stages: Sequence[Stage], x: Floats) -> Floats:
    """Pass rows through stages. Where a formula is undefined, the result is not finite."""
    widths = [max(stage.weights.shape) for stage in stages if isinstance(stage, Affine)]
    rows = max(64, _BLOCK // max(1, x.shape[1], *widths))
    blocks = []
    with np.errstate(all="ignore"):
        for first in range(0, max(len(x), 1), rows):
            block = x[first : first + rows]
            for stage in stages:
                block = stage.apply(block)
            blocks.append(block)
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


@dataclass(frozen=True, eq=False)
class Predictor:
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...] | None  # sorted
    stages: tuple[Stage, ...]  # from an Encode to a Link
    precision: Literal["single", "double"] = "double"  # of training; predictions are in double

    @property
    def link(self) -> Link:
        return cast(Link, self.stages[-1])

    @property
    def has_probabilities(self) -> bool:
        return self.link.name in ("sigmoid", "softmax")

    def scores(self, x: Floats) -> Floats:
        """What goes into the link, for a matrix like `Dataset.x`."""
        return run_stages(self._merged[:-1], x)

    def outputs(self, x: Floats) -> Floats:
        """What comes out of the link: [rows, 1] values, or [rows, classes]."""
        return run_stages(self._merged, x)

    def decide(self, x: Floats) -> np.ndarray[Any, Any]:
        """The value or the class label of each row of a matrix like `Dataset.x`."""
        chosen = self.choose(self._defined_scores(x))
        if self.classes is None:
            _require(np.isfinite(chosen))  # eˣ of a finite score can still overflow
            return chosen
        mixed = len({isinstance(label, str) for label in self.classes}) > 1
        labels: np.ndarray[Any, Any] = np.array(self.classes, object if mixed else None)[chosen]
        return labels

    def choose(self, scores: Floats) -> np.ndarray[Any, Any]:
        """The value, or the index of the class, that each row of scores stands for."""
        if self.link.name == "sigmoid":
            return (scores[:, 0] > 0).astype(np.intp)
        outputs = scores if self.link.name == "softmax" else run_stages([self.link], scores)
        return outputs[:, 0] if self.classes is None else outputs.argmax(axis=1)

    def probabilities(self, x: Floats) -> Floats:
        if not self.has_probabilities:
            raise InputError(
                "This model gives no probabilities. A logistic, RBF or network classifier does."
            )
        return run_stages([self.link], self._defined_scores(x))

    def predict(self, rows: Any) -> np.ndarray[Any, Any]:
        return self.decide(inputs_from(rows, self.features))

    def predict_proba(self, rows: Any) -> Floats:
        return self.probabilities(inputs_from(rows, self.features))

    @cached_property
    @np.errstate(all="ignore")
    def _merged(self) -> list[Stage]:
        """The stages with scaling folded into the weights after it, unless that loses digits."""
        merged: list[Stage] = []
        for stage in self.stages:
            if (
                isinstance(stage, Affine)
                and isinstance(scale := merged[-1], Scale)
                and np.all(np.abs(scale.shift) <= 100 * scale.divisor)
            ):
                weights = stage.weights / scale.divisor
                merged[-1] = Affine(weights, stage.bias - weights @ scale.shift)
            else:
                merged.append(stage)
        return merged

    def _defined_scores(self, x: Floats) -> Floats:
        scores = self.scores(x)
        if self._can_hide_infinity:
            _require(~np.isinf(x))
        _require(np.isfinite(scores))
        return scores

    @cached_property
    def _can_hide_infinity(self) -> bool:
        """A weighted sum passes it on to the score, but tanh or a bump makes it look ordinary."""
        return any(isinstance(stage, Expand | Kernel | Activate) for stage in self.stages)


def _require(defined: Bools) -> None:
    if not defined.all():
        raise InputError(
            f"The model is not defined at row {np.argwhere(~defined)[0, 0] + 1:,}: a value there "
            "is too large, or outside what a formula accepts. Correct or remove that row."
        )
