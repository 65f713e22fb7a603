"""The design matrix X [rows, terms], and the factorisations that linear models ask of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.maths.parts import summed
from sketchfit.engine.typedefs import Floats, Ints

_EPSILON = np.finfo(float).eps
# Forming XᵀX squares the condition number. Up to this value, that loses under half the digits.
_WELL_CONDITIONED = 1e6


@dataclass(frozen=True)
class Spectrum:
    """X/norms = U·diag(values)·directionsᵀ, keeping only the values that are not zero."""

    norms: Floats  # [terms]
    values: Floats  # [rank], falling
    directions: Floats  # [terms, rank]
    projected: Floats  # [rank]: Uᵀy

    @property
    def rows(self) -> Floats:
        """S·Vᵀ in the units of X. Fitting these few rows to Uᵀy is the same as fitting X to y."""
        return (self.directions * self.norms[:, None] * self.values).T

    @property
    def inverse_root(self) -> Floats:
        """V·S⁻¹ in the units of X. Times its own transpose, it is (XᵀX)⁻¹."""
        return self.directions / self.values / self.norms[:, None]


class Design:
    """With an intercept, X and y count as centred: the intercept takes care of their means.

    Without one, `means` is zeros.
    """

    def __init__(self, x: Floats, y: Floats, intercept: bool, means: Floats) -> None:
        self.x, self.y, self.intercept, self.means = x, y, intercept, means
        self.rows, self.terms = x.shape

    @cached_property
    def y_mean(self) -> float:
        return float(self.y.mean()) if self.intercept else 0.0

    def centred(self) -> Floats:
        return self.x - self.means

    @cached_property
    def gram(self) -> Floats:
        """XᵀX"""
        check_memory(3 * self.terms**2, f"Solving for {self.terms:,} terms", "Use --solver gd.")
        gram = summed(lambda rows: self.x[rows].T @ self.x[rows], self.x)
        offset = self.rows * np.outer(self.means, self.means)
        if np.all(offset.diagonal() <= 0.9 * gram.diagonal()):
            gram -= offset
            return gram
        # Means far from zero would cancel the digits that matter, so take them off first.
        centred = self.centred()
        return centred.T @ centred

    def second_moments(self) -> Floats:
        """[1 X]ᵀ[1 X]/m, not centred. With no intercept the ones are zeros."""
        mean = np.concatenate([[self.intercept], self.means])
        moments = np.outer(mean, mean)
        moments[1:, 1:] += self.gram / self.rows
        return moments

    def moments(self, values: Floats) -> Floats:
        """Xᵀv for a centred v."""
        moments: Floats = summed(lambda rows: values[rows] @ self.x[rows], self.x)
        moments -= values.sum() * self.means
        return moments

    @cached_property
    def spectrum(self) -> Spectrum:
        """From XᵀX when that is safe, which is many times quicker; else from X by QR."""
        y = self.y - self.y_mean
        if self.terms < self.rows:
            norms = _nonzero(np.sqrt(self.gram.diagonal()))
            squares, directions = np.linalg.eigh(self.gram / np.outer(norms, norms))
            # A column of zeros has a zero eigenvalue however well the rest is conditioned.
            empty = int(np.sum(self.gram.diagonal() == 0))
            squares, directions = squares[empty:][::-1], directions[:, empty:][:, ::-1]
            if len(squares) and squares[0] < _WELL_CONDITIONED * squares[-1]:
                values = np.sqrt(squares)
                projected = (self.moments(y) / norms) @ directions / values
                return Spectrum(norms, values, directions, projected)
        centred = self.centred()
        norms = _nonzero(np.linalg.norm(centred, axis=0))
        # Factorising [X y] gives Qᵀy as the last column, so Q is never formed.
        triangle = np.asarray(np.linalg.qr(np.column_stack([centred / norms, y]), mode="r"))
        left, values, right = np.linalg.svd(triangle[:, :-1], full_matrices=False)
        kept = values > _EPSILON * max(500, *self.x.shape) * values.max(initial=0)
        kept[self.rows - self.intercept :] = False
        return Spectrum(norms, values[kept], right[kept].T, triangle[:, -1] @ left[:, kept])

    @property
    def rank(self) -> int:
        return len(self.spectrum.values)

    @property
    def dependent(self) -> Ints:
        """The columns that can be made from the others."""
        return np.flatnonzero(np.sum(self.spectrum.directions**2, axis=1) < 1 - 1e-9)

    def inverse_root(self) -> Floats:
        """R with R·Rᵀ = ([1 X]ᵀ[1 X])⁻¹, intercept first, without ever squaring X."""
        root = self.spectrum.inverse_root
        first = np.eye(1 + self.terms, 1) * self.intercept / np.sqrt(self.rows)
        return np.hstack([first, np.vstack([-self.means @ root, root])])


def _nonzero(norms: Floats) -> Floats:
    return np.where(norms > 0, norms, 1.0)
