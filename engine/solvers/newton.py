"""Newton's method: jump to the bottom of the parabola that matches the cost here.

    θ ← θ − H⁻¹·g         g is the gradient and H the Hessian, [weights, weights]

    two classes     H = (1/m)·Xᵀ·diag(p(1 − p))·X + 2·l2·I
    K classes       block (j, k) of H = (1/m)·Xᵀ·diag(pⱼ([j = k] − pₖ))·X + …

X is measured from its mean, which changes nothing but the rounding, and the bias makes up for it.
With an L1 penalty the parabola gains corners, and coordinate descent finds its bottom.
"""

import numpy as np

from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.maths.losses import LOGISTIC, SQUARED, log_probabilities
from sketchfit.engine.solvers.coordinate import (
    NO_ROWS,
    SWEEPS_TO_A_SHORTCUT,
    Quadratic,
    minimise,
    shortcut,
)
from sketchfit.engine.solvers.line_search import SearchState, step_along
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.typedefs import Floats

_BLOCK = 2**17  # numbers at a time, to stay in the processor's cache


class Newton:
    def __init__(self, objective: Objective) -> None:
        count = len(objective.zeros())
        check_memory(4 * count**2, f"Newton's method on {count:,} weights", "Use --solver lbfgs.")
        self.objective = objective

    def start(self, weights: Floats) -> SearchState:
        cost, gradient = self.objective.evaluate(weights)
        return SearchState(weights=weights, cost=cost, gradient=gradient)

    def advance(self, state: SearchState, steps: int) -> Floats:
        objective, theta = self.objective, state.weights
        if objective.l1:
            direction = self._to_bottom_with_l1(state)
        else:
            root = inverse_hessian_root(objective, theta)
            direction = -root @ (state.gradient @ root)
        longer = objective.goal.penalised @ (np.abs(theta + direction) - np.abs(theta))
        slope = float(state.gradient @ direction + objective.l1 * longer)
        return step_along(objective, state, direction, slope)

    def _to_bottom_with_l1(self, state: SearchState) -> Floats:
        objective, back = self.objective, uncentring(self.objective)
        h = hessian(objective, state.weights, objective.origin)
        # Biases have no corner, so only their change matters, and they can count from zero.
        here = state.weights * objective.goal.penalised
        gradient = (state.gradient.reshape(-1, len(back)) @ back).ravel()
        parabola = Quadratic(h, gradient - h @ here, 0.0)
        bottom, goal = here.copy(), objective.goal._replace(slack=objective.goal.slack / 10)
        sweeps = max(20, min(10_000, 10**8 // h.size))
        for first in range(0, sweeps, SWEEPS_TO_A_SHORTCUT):
            if first:
                shortcut(parabola, goal, bottom)
            costs = np.empty((min(sweeps - first, SWEEPS_TO_A_SHORTCUT), 2))
            _, optimal = minimise(parabola, NO_ROWS, goal, bottom, np.empty_like(bottom), costs)
            if optimal:
                break
        return ((bottom - here).reshape(-1, len(back)) @ back.T).ravel()


def uncentring(objective: Objective) -> Floats:
    """The matrix from one output's bias and weights for centred X to those for X itself."""
    matrix = np.eye(1 + objective.sizes[0])
    matrix[0, 1:] = -objective.origin
    return matrix


def inverse_hessian_root(objective: Objective, weights: Floats) -> Floats:
    """R with R·Rᵀ = H⁻¹."""
    root = inverse_root(hessian(objective, weights, objective.origin))
    by_output = root.reshape(objective.sizes[-1], 1 + objective.sizes[0], root.shape[1])
    by_output[:, 0] -= objective.origin @ by_output[:, 1:]
    return by_output.reshape(root.shape)


def hessian(objective: Objective, weights: Floats, origin: Floats | float = 0.0) -> Floats:
    """The second derivatives of a linear model's cost, leaving out L1, with X from `origin`."""
    (w,) = objective.layers(weights)
    outputs, width = w.shape
    h = np.zeros((w.size, w.size))
    rows = max(256, _BLOCK // w.size)
    for first in range(0, objective.rows, rows):
        terms = objective.train.x[first : first + rows]
        x = np.empty((len(terms), width))
        x[:, 0], x[:, 1:] = objective.intercept, terms - origin
        if objective.loss == SQUARED:
            h += 2 * x.T @ x
            continue
        scores = terms @ w[:, 1:].T + w[:, 0] * objective.intercept
        if objective.loss == LOGISTIC:
            small = np.exp(-np.abs(scores) / 2)
            x *= small / (1 + small**2)  # √(p(1 − p))
            h += x.T @ x
            continue
        p = np.exp(log_probabilities(scores))
        weighted = (p[:, :, None] * x[:, None, :]).reshape(len(x), -1)
        h -= weighted.T @ weighted
        for k, block in enumerate(np.split(weighted.T @ x, outputs)):
            h[k * width : (k + 1) * width, k * width : (k + 1) * width] += block
    h *= objective.factor / objective.rows
    h[np.diag_indices(w.size)] += 2 * objective.l2 * objective.goal.penalised
    return h


def inverse_root(h: Floats) -> Floats:
    """R with R·Rᵀ = H⁻¹, leaving alone the directions in which the cost is flat."""
    sizes = np.sqrt(np.maximum(h.diagonal(), 0))
    scale = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-150)
    values, directions = np.linalg.eigh(h * scale * scale[:, None])
    curved = values > 1e-14 * values[-1]
    root: Floats = scale[:, None] * directions[:, curved] / np.sqrt(values[curved])
    return root
