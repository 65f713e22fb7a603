"""Least squares in closed form, in one step.

Setting the gradient of ‖Xw − y‖² + λ‖w‖² to zero gives the normal equations

    (XᵀX + λI)·w = Xᵀy            X is [rows, terms]; X and y are centred
    b = mean(y) − mean(X)·w

With λ = 0 and X = U·S·Vᵀ, the answer is w = V·S⁻¹·Uᵀy. When columns depend on each other many w
fit equally well, and the shortest is returned.
"""

import numpy as np

from sketchfit.engine.solvers.design import Design
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.typedefs import Floats


class LeastSquares:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective

    def start(self, weights: Floats) -> WeightState:
        return WeightState(weights=weights)

    def advance(self, state: WeightState, steps: int) -> Floats:
        objective = self.objective
        state.weights = solve(objective.design, objective.l2 * objective.rows / objective.factor)
        state.step += 1
        state.outcome = "converged"
        design, w = objective.design, state.weights[1:]
        errors = design.x @ w + (state.weights[0] - design.y)
        cost = objective.factor * (errors @ errors) / design.rows + objective.l2 * (w @ w)
        return np.array([[cost, objective.test_cost(state.weights)]])


def solve(design: Design, ridge: float) -> Floats:
    """The intercept, then the weights."""
    w = _ridge(design, ridge) if ridge else _shortest(design)
    return np.concatenate([[design.y_mean - design.means @ w], w])


def _shortest(design: Design) -> Floats:
    spectrum = design.spectrum
    inverse = spectrum.inverse_root
    w: Floats = inverse @ spectrum.projected
    if 0 < design.rank < design.terms:
        # Keep only the part of w that the rows can see; the rest is length for nothing.
        seen, _ = np.linalg.qr(spectrum.directions * spectrum.norms[:, None])
        w = seen @ (w @ seen)
    elif design.rank and spectrum.values[0] > 10 * spectrum.values[-1]:
        # Solving again for what is left over wins back the digits that rounding took.
        leftover = design.y - design.y_mean - design.centred() @ w
        w = w + inverse @ (design.moments(leftover) @ inverse)
    return w


def _ridge(design: Design, ridge: float) -> Floats:
    """w = V·S/(S² + λ)·Uᵀy. The spectrum is of columns of length 1, so first undo that."""
    spectrum = design.spectrum
    rows = (spectrum.directions * spectrum.norms[:, None] * spectrum.values).T
    left, values, right = np.linalg.svd(rows, full_matrices=False)
    w: Floats = (values / (values**2 + ridge) * (spectrum.projected @ left)) @ right
    return w
