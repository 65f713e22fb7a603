"""Going on after an edit or a change of setting: the old β, made feasible for the new problem."""

import math
from typing import TYPE_CHECKING

import numpy as np

from sketchfit.engine.solvers.working_set import SmoState
from sketchfit.engine.typedefs import Floats

if TYPE_CHECKING:
    from sketchfit.engine.models.svm_learner import SvmLearner

# Past this, a β that suited the old problem is a worse start than zero.
_FURTHEST = 100


def warm_start(old: "SvmLearner", state: SmoState, new: "SvmLearner") -> SmoState:
    if state.outcome == "inseparable":
        return new.start()
    changed = set(old.model.differences(new.model))
    same_kernel = new.problem.data is old.problem.data and changed <= {"C", "tol", "steps"}
    # Then the residuals can be reused, unless a new C would magnify their rounding.
    same_kernel &= not old.solver.single
    beta = state.beta.copy() if same_kernel else _by_row(old, state, new)
    residuals = old.solver.residuals(state).copy() if same_kernel else np.zeros(len(beta))
    for dual in new.duals:
        part = beta[dual.span]
        largest = float(np.abs(part).max())
        # Rows that were held at C follow it. If C held none, it matters only once it is too low.
        follows = math.isfinite(new.C) and largest >= min(old.C, new.C) and largest != new.C
        if follows:
            at_limit = np.abs(part) == largest
            dual.stretch(part, residuals[dual.span], new.C / largest)
            part[at_limit] = np.copysign(new.C, part[at_limit])
        if not same_kernel:
            _balance(part)
    carried = new.solver.start(beta, residuals if same_kernel else None)
    return new.start() if carried.objective > _FURTHEST * abs(state.objective) else carried


def _by_row(old: "SvmLearner", state: SmoState, new: "SvmLearner") -> Floats:
    """Each row keeps its β. A new row, or one that changed sides, starts at zero."""
    old_ids, new_ids = (side.problem.data.ids[side.problem.train_rows] for side in (old, new))
    parts = []
    for was, dual in zip(old.duals, new.duals, strict=True):
        known, wanted = old_ids[was.rows], new_ids[dual.rows]
        places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        beta = np.where(known[places] == wanted, state.beta[was.span][places], 0.0)
        parts.append(np.where(np.where(beta > 0, dual.high, dual.low) == 0, 0.0, beta))
    return np.concatenate(parts)


def _balance(beta: Floats) -> None:
    """Restore Σβ = 0, by taking the excess from the heavier side's smallest entries."""
    excess = float(beta.sum())
    if abs(excess) <= 1e-13 * np.abs(beta).sum():
        return
    heavy = np.flatnonzero(beta * np.sign(excess) > 0)
    heavy = heavy[np.argsort(np.abs(beta[heavy]), kind="stable")]
    sizes = np.abs(beta[heavy])
    left = np.cumsum(sizes) - abs(excess)
    left[left < 1e-12 * abs(excess)] = 0
    beta[heavy] = np.copysign(np.minimum(sizes, left), excess)
