"""Least squares in closed form, in one step.

Setting the gradient of ‖Xw − y‖² + λ‖w‖² to zero gives the normal equations

    (XᵀX + λI)·w = Xᵀy            X is [rows, terms]; X and y are centred
    b = mean(y) − mean(X)·w

With X = U·S·Vᵀ, the answer is w = V·S/(S² + λ)·Uᵀy. When λ = 0 and columns depend on each other,
many w fit equally well, and the shortest is returned.
"""

import numpy as np

from sketchfit.engine.solvers.design import Design
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.typedefs import Floats

_LIKE_SIZES = 1e4  # the longest column over the shortest
_MOST_TO_STACK = 2000  # terms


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
        w = state.weights[1:]
        cost = objective.data_term(state.weights, objective.train) + objective.l2 * (w @ w)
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
        seen, _ = np.linalg.qr(spectrum.rows.T)
        short = seen @ (w @ seen)
        # That blurs the weights of far smaller columns. Mend the fit, or else give up on length.
        short += inverse @ (spectrum.projected - spectrum.rows @ short)
        drift = np.linalg.norm(design.centred() @ (short - w))
        w = short if drift <= 1e-6 * np.linalg.norm(spectrum.projected) else w
    elif design.rank and spectrum.values[0] > 10 * spectrum.values[-1]:
        # Solving again for what is left over wins back the digits that rounding took.
        leftover = design.y - design.y_mean - design.centred() @ w
        w = w + inverse @ (design.moments(leftover) @ inverse)
    return w


def _ridge(design: Design, ridge: float) -> Floats:
    spectrum = design.spectrum
    rows, norms = spectrum.rows, spectrum.norms
    if norms.max() < _LIKE_SIZES * norms.min() or design.terms > _MOST_TO_STACK:
        left, values, right = np.linalg.svd(rows, full_matrices=False)
        w: Floats = (values / (values**2 + ridge) * (spectrum.projected @ left)) @ right
        return w
    # That SVD would lose the small columns. Ridge is also least squares with the rows √λ·I added,
    # and that can be solved with every column made the same length.
    stacked = np.vstack([rows, np.sqrt(ridge) * np.eye(design.terms)])
    lengths = np.hypot(norms, np.sqrt(ridge))
    answers = np.pad(spectrum.projected, (0, design.terms))
    unit_weights: Floats = np.linalg.lstsq(stacked / lengths, answers, rcond=1e-15)[0]
    return unit_weights / lengths
