"""What there is to see inside an SVM at one step. All of it is in training units.

Rows are positions in `problem.train`; `problem.train_rows` takes them to the dataset's.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sketchfit.engine.solvers.dual import Dual
from sketchfit.engine.solvers.smo import Move
from sketchfit.engine.solvers.working_set import SmoState
from sketchfit.engine.typedefs import Bools, Floats, Ints

if TYPE_CHECKING:
    from sketchfit.engine.models.svm_learner import SvmLearner


@dataclass(frozen=True, eq=False)
class Machine:
    """One machine. Each array has an entry for each of its `rows`."""

    dual: Dual
    classes: tuple[int, int] | None  # indexes of the −1 and the +1 class; None for regression
    beta: Floats  # y·α, or α − α* for regression
    residuals: Floats

    @property
    def rows(self) -> Ints:
        return self.dual.rows

    @property
    def alpha(self) -> Floats:
        return np.abs(self.beta)

    @property
    def free(self) -> Bools:
        """0 < α < C: at the optimum, exactly on the margin."""
        return self.dual.free(self.beta)

    @property
    def bounded(self) -> Bools:
        """α = C: at the optimum, on or past the margin."""
        return self.alpha >= self.dual.C

    @property
    def slacks(self) -> Floats:
        return self.dual.slacks(self.beta, self.residuals)

    @cached_property
    def bias(self) -> float:
        """For centred data. The b of the fitted model is in its `Affine` stage."""
        return self.dual.bias(self.beta, self.residuals)

    @property
    def margin(self) -> float:
        """1/‖w‖: from the boundary to either margin."""
        squared_norm = self.dual.squared_norm(self.beta, self.residuals)
        return squared_norm**-0.5 if squared_norm > 0 else math.inf

    @property
    def primal(self) -> float:
        """½‖w‖² + C·Σξ, never below the optimum. Infinite while a hard margin has a row wrong."""
        return self.dual.primal(self.beta, self.residuals)

    @property
    def dual_value(self) -> float:
        """Σα − ½‖w‖², never above the optimum. It is the cost with its sign turned."""
        return -self.dual.objective(self.beta, self.residuals)

    @property
    def violation(self) -> float:
        """Of the worst pair; training ends when this is within the tolerance."""
        return self.dual.violation(self.beta, self.residuals)


@dataclass(frozen=True)
class Pair:
    """One SMO step, to be redone on paper. Each tuple is for row i, then row j.

    δ = min((rᵢ − rⱼ)/η, room),  then  βᵢ ← βᵢ + δ  and  βⱼ ← βⱼ − δ,  where β = y·α
    """

    machine: int
    rows: tuple[int, int]
    y: tuple[float, float]  # ±1, or the target
    before: tuple[float, float]  # β
    after: tuple[float, float]
    residuals: tuple[float, float]  # r = y − Σβ·K before the step; in regression, with ∓ε added
    kernel: tuple[float, float, float]  # Kᵢᵢ, Kⱼⱼ, Kᵢⱼ
    curvature: float  # η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ
    wanted: float  # (rᵢ − rⱼ)/η; infinite unless η > 0
    room: float  # until either β meets a bound or zero
    delta: float


def last_pair(learner: "SvmLearner", state: SmoState) -> Pair | None:
    if state.last_machine < 0:
        return None
    move, dual = Move(*state.last_move.tolist()), learner.duals[state.last_machine]
    i, j = int(move.i), int(move.j)
    rows = dual.rows[[i, j]]
    x = learner.problem.train.x[rows]
    (k_ii, k_ij), (_, k_jj) = learner.kernel(rows).apply(x).tolist()
    after = move.beta_i + move.delta, move.beta_j - move.delta

    # The solver works on centred data. Put back what that took from every residual.
    shift = learner.level
    if learner.model.kernel == "linear":
        weights_before = learner.weights(dual, state) - move.delta * (x[0] - x[1])
        shift -= float(weights_before @ learner.origin)
    r_i = move.residual_i + shift + (dual.epsilon if move.beta_i < 0 else -dual.epsilon)
    r_j = move.residual_j + shift + (-dual.epsilon if move.beta_j > 0 else dual.epsilon)
    ceiling = 0.0 if move.beta_i < 0 else float(dual.high[i])
    floor = 0.0 if move.beta_j > 0 else float(dual.low[j])
    return Pair(
        machine=state.last_machine,
        rows=(int(rows[0]), int(rows[1])),
        y=(float(dual.y[i]) + learner.level, float(dual.y[j]) + learner.level),
        before=(move.beta_i, move.beta_j),
        after=after,
        residuals=(r_i, r_j),
        kernel=(k_ii, k_jj, k_ij),
        curvature=move.curvature,
        wanted=(r_i - r_j) / move.curvature if move.curvature > 0 else math.inf,
        room=min(ceiling - move.beta_i, move.beta_j - floor),
        delta=move.delta,
    )
