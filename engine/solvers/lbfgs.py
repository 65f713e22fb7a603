"""L-BFGS: Newton's method without the Hessian. It learns the curvature from its last few steps.

Each step s = θ′ − θ and the change in gradient y = g′ − g tell it that H·s ≈ y. The two-loop
recursion applies the inverse of an H that agrees with those pairs, to give d = −H⁻¹·g.

With an L1 penalty it is OWL-QN: a step may take a weight to zero, but not across it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sketchfit.engine.maths.losses import CURVATURE
from sketchfit.engine.solvers.line_search import SearchState, step_along
from sketchfit.engine.solvers.newton import inverse_root, uncentring
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.typedefs import Floats

_MEMORY = 20


@dataclass(kw_only=True)
class LbfgsState(SearchState):
    moves: Floats  # s, [pairs, weights], oldest first
    changes: Floats  # y


class Lbfgs:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective

    def start(self, weights: Floats) -> LbfgsState:
        cost, gradient = self.objective.evaluate(weights)
        none = np.empty((0, len(weights)))
        return LbfgsState(weights=weights, cost=cost, gradient=gradient, moves=none, changes=none)

    def advance(self, state: LbfgsState, steps: int) -> Floats:
        theta, gradient = state.weights, state.gradient
        l1 = self.objective.l1 * self.objective.goal.penalised
        slopes = gradient + np.where(theta == 0, np.clip(-gradient, -l1, l1), l1 * np.sign(theta))
        held = (l1 > 0) & (theta == 0) & (slopes == 0)
        side = np.where(theta == 0, -np.sign(slopes), np.sign(theta))
        direction = -self._apply_inverse(slopes, state.moves * ~held, state.changes * ~held)

        def stop_at_zero(weights: Floats) -> Floats:
            return np.where((l1 > 0) & (weights * side <= 0), 0.0, weights)

        costs = step_along(
            self.objective, state, direction, float(slopes @ direction), stop_at_zero
        )
        state.moves = np.vstack([state.moves, state.weights - theta])[-_MEMORY:]
        state.changes = np.vstack([state.changes, state.gradient - gradient])[-_MEMORY:]
        return costs

    def _apply_inverse(self, vector: Floats, moves: Floats, changes: Floats) -> Floats:
        """The two-loop recursion, over the pairs along which the cost curved upward."""
        curvatures = np.einsum("ij,ij->i", moves, changes)
        pairs = [pair for pair in zip(moves, changes, curvatures, strict=True) if pair[2] > 1e-300]
        alphas = []
        for s, y, sy in reversed(pairs):
            alphas.append(s @ vector / sy)
            vector = vector - alphas[-1] * y
        vector = self._first_guess(vector)
        if pairs:
            _, y, sy = pairs[-1]
            vector = vector * (sy / (y @ self._first_guess(y) or sy))
        for (s, y, sy), alpha in zip(pairs, reversed(alphas), strict=True):
            vector = vector + (alpha - y @ vector / sy) * s
        return vector

    def _first_guess(self, vector: Floats) -> Floats:
        """Apply the inverse Hessian to assume before any step has been taken."""
        root = self._whitening
        if root is None:
            return vector / self.objective.factor
        return (vector.reshape(-1, len(root)) @ root @ root.T).ravel()

    @cached_property
    def _whitening(self) -> Floats | None:
        """A linear model's Hessian at zero is known, and knowing it undoes any bad scaling."""
        objective = self.objective
        if not objective.is_linear or objective.sizes[0] > min(1000, objective.rows):
            return None
        design, steepest = objective.design, objective.factor * CURVATURE[objective.loss]
        h = steepest * design.second_moments()
        if not objective.l1:
            h[0, 1:] = h[1:, 0] = 0
            h[1:, 1:] = steepest * design.gram / design.rows
        h[1:, 1:] += 2 * objective.l2 * np.eye(len(h) - 1)
        if objective.l1:
            # L1 needs each weight to move the way its own slope says, so only rescale them.
            return inverse_root(np.diag(h.diagonal()))
        return uncentring(objective) @ inverse_root(h)
