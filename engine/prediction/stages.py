"""The stages that a row passes through, from raw values to a prediction.

Each maps one [rows, columns] matrix to another. Every export is a translation of this list.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.maths.activations import ACTIVATIONS, Activation, activate
from sketchfit.engine.maths.formulas import Program, evaluate
from sketchfit.engine.maths.kernels import KernelName, kernel_matrix
from sketchfit.engine.maths.losses import log_probabilities
from sketchfit.engine.typedefs import Floats


def encoded_columns(features: tuple[Feature, ...]) -> list[tuple[str, str | None]]:
    """What `Encode` gives: each column's feature, and the level if it is an indicator."""
    return [
        (feature.name, level)
        for feature in features
        for level in (feature.levels[1:] if feature.kind == "category" else [None])
    ]


def column_name(feature: str, level: str | None) -> str:
    return feature if level is None else f"{feature}={level}"


@dataclass(frozen=True, eq=False)
class Encode:
    """Fill missing values; turn each category into indicators against its first level."""

    features: tuple[Feature, ...]
    fills: Floats  # per feature: the training mean, or the index of the commonest level

    def apply(self, x: Floats) -> Floats:
        if np.isnan(x).any():
            x = np.where(np.isnan(x), self.fills, x)
        if all(feature.kind != "category" for feature in self.features):
            return x
        columns = [
            x[:, [j]] == np.arange(1, len(feature.levels))
            if feature.kind == "category"
            else x[:, [j]]
            for j, feature in enumerate(self.features)
        ]
        return np.hstack(columns, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Expand:
    """One output column per basis term."""

    programs: tuple[Program, ...]

    def apply(self, x: Floats) -> Floats:
        by_column = np.asfortranarray(x)
        return np.array([evaluate(program, by_column) for program in self.programs]).T


@dataclass(frozen=True, eq=False)
class Scale:
    """(x − shift) / divisor"""

    shift: Floats
    divisor: Floats

    def apply(self, x: Floats) -> Floats:
        scaled = x - self.shift
        scaled /= self.divisor
        return scaled


@dataclass(frozen=True, eq=False)
class Kernel:
    """K(x, v) for each stored vector v: support vectors, or the centres of an RBF network."""

    name: KernelName
    vectors: Floats  # [vectors, columns]
    gamma: float
    coef0: float = 0.0
    degree: int = 3

    def apply(self, x: Floats) -> Floats:
        return kernel_matrix(self.name, x, self.vectors, self.gamma, self.coef0, self.degree)


@dataclass(frozen=True, eq=False)
class Affine:
    """Wx + b"""

    weights: Floats  # [outputs, inputs]
    bias: Floats  # [outputs]

    def apply(self, x: Floats) -> Floats:
        sums = x @ self.weights.T
        sums += self.bias
        return sums


@dataclass(frozen=True, eq=False)
class Activate:
    name: Activation

    def apply(self, x: Floats) -> Floats:
        values = np.array(x, dtype=np.float64, order="C")
        activate(ACTIVATIONS.index(self.name), values.reshape(-1), np.empty(values.size))
        return values


@dataclass(frozen=True, eq=False)
class Link:
    """The last stage: scores to a value, or to one column per class, of which the largest wins.

    identity   the score is the value
    exp        the score is the log of the value
    sigmoid    one score, the log-odds of the second class, gives two probabilities
    softmax    K scores give K probabilities
    vote       one score per pair of classes (0,1), (0,2), … (1,2), …; above zero is a vote for
               the later class. Gives each class's votes; a tie goes to the earliest class.
    """

    name: Literal["identity", "exp", "sigmoid", "softmax", "vote"]

    def apply(self, x: Floats) -> Floats:
        if self.name == "identity":
            return x
        if self.name == "exp":
            return np.exp(x)
        if self.name != "vote":
            return np.exp(log_probabilities(x))
        count = round((1 + (1 + 8 * x.shape[1]) ** 0.5) / 2)
        earlier, later = np.eye(count)[np.transpose(list(combinations(range(count), 2)))]
        votes: Floats = (x > 0) @ (later - earlier) + earlier.sum(axis=0)
        return votes


Stage = Encode | Expand | Scale | Kernel | Affine | Activate | Link
