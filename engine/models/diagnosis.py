"""The troubles of models that learn weights: what each looks like, and what cures it.

Each check is a function of the state alone, so a past step is judged as it was at the time.
"""

import math
from typing import cast

import numpy as np

from sketchfit.engine.maths.losses import SOFTMAX, SQUARED
from sketchfit.engine.models.weighted import FINE_TOLERANCE, Minimiser, affine, baseline_cost
from sketchfit.engine.solvers.descent import Descent, DescentState
from sketchfit.engine.solvers.newton import hessian, inverse_hessian_root, inverse_root
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.optimisers import ADAM, GD, RMSPROP, Rule
from sketchfit.engine.solvers.rates import stable_limit
from sketchfit.engine.solvers.state import Outcome, WeightState
from sketchfit.engine.training.findings import Finding, Fix, listed, overfits
from sketchfit.engine.training.problem import Problem
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats

MOST_FOR_A_HESSIAN = 2000  # weights
_TRIAL_STEPS = 8
_MOST_FOR_A_TRIAL = 3e6  # rows × weights, while a run is still going


def outcome(minimiser: Minimiser, state: WeightState, at_limit: bool) -> Outcome | None:
    objective = minimiser.objective
    if state.outcome in ("converged", "stalled") and _runs_off(minimiser, state):
        return "separable"
    if state.outcome is None and at_limit and state.step and objective.loss == SQUARED:
        # Just above the limit the cost grows too slowly for the solver to have noticed.
        whole = minimiser.batch == objective.rows and not objective.l1
        if whole and minimiser.descends and minimiser.rule.rate > _limit(minimiser) * (1 + 1e-9):
            worse = objective.cost(state.weights) > objective.cost(objective.zeros())
            return "diverged" if worse else None
    return state.outcome


def findings(minimiser: Minimiser, snapshot: Snapshot, state: WeightState) -> list[Finding]:
    if snapshot.status == "diverged":
        return [_diverged(minimiser)]
    found = _separable(minimiser, snapshot, state)
    if snapshot.outcome == "stalled":
        message = "No step lowers the cost any further, though the slope is not quite zero."
        found = found or Finding("stalled", message, _scaling_fix(minimiser))
    cheap = minimiser.objective.rows * len(state.weights) <= _MOST_FOR_A_TRIAL
    unfinished = snapshot.outcome is None and snapshot.step > 0
    if not found and minimiser.descends and unfinished and (cheap or snapshot.at_limit):
        found = _oscillating(minimiser, state) or _crawling(minimiser, snapshot, state)
    return [found] if found else []


def collinear(objective: Objective, problem: Problem) -> list[Finding]:
    """A ridge penalty picks one answer from the many, so with one there is nothing to report."""
    if objective.l2 or min(objective.train.x.shape) > MOST_FOR_A_HESSIAN:
        return []
    dependent = [j for j in objective.design.dependent if not problem.constant[j]]
    if not dependent:
        return []
    names = listed(problem.terms[j].name for j in dependent)
    terms = len(problem.terms) + objective.intercept
    cause = f" ({terms:,} terms, {objective.rows:,} rows)" if terms > objective.rows else ""
    l2 = float(f"{1e-4 * objective.factor:.1g}")
    return [
        Finding(
            "collinear",
            f"The terms {names} can be made from each other{cause}, so many coefficients fit "
            "equally well. These are one choice, and have no standard errors.",
            Fix(f"Add L2 = {l2:g}", {"l2": l2}),
        )
    ]


def stronger_penalty(l2: float, factor: float, least: float = 0.01) -> Fix:
    stronger = float(f"{max(10 * l2, least * factor):.1g}")
    return Fix(f"Set L2 = {stronger:g}", {"l2": stronger}, restart=True)


def penalty_that_cures(minimiser: Minimiser, problem: Problem, least: float = 0.01) -> Fix:
    """A stronger L2: on a small problem, the weakest of three that is seen to be enough."""
    objective, quickest = minimiser.objective, minimiser.model.changed(solver="auto", steps=None)
    fix = stronger_penalty(objective.l2, objective.factor, least)
    if objective.rows * len(objective.zeros()) ** 2 <= _MOST_FOR_A_TRIAL:
        for _ in range(2):
            if not overfits(quickest.changed(**fix.settings).fit(problem.data)):
                break
            fix = stronger_penalty(fix.settings["l2"], objective.factor)
    return fix


def rate_fix(minimiser: Minimiser, restart: bool) -> Fix:
    rate = minimiser.automatic_rule.rate
    return _scaling_fix(minimiser) or Fix(f"Use {rate:.2g}", {"rate": None}, restart)


def _scaling_fix(minimiser: Minimiser) -> Fix | None:
    """Offered when scaling is off and the inputs are far from size 1."""
    sizes = minimiser.objective.columns.root_mean_square
    if minimiser.model.scale != "none" or np.all((sizes < 5) & ((sizes > 0.2) | (sizes == 0))):
        return None
    return Fix("Scale the inputs", {"scale": "standard", "rate": None}, restart=True)


def _limit(minimiser: Minimiser) -> float:
    rule = minimiser.rule
    if not minimiser.objective.is_linear or rule.kind in (RMSPROP, ADAM):
        return math.inf
    return stable_limit(minimiser.objective, rule.kind, rule.beta, minimiser.batch)


def _diverged(minimiser: Minimiser) -> Finding:
    rate, limit, fix = minimiser.rule.rate, _limit(minimiser), rate_fix(minimiser, restart=True)
    if rate > limit:
        cause = f"the rate {rate:g} is above this data's largest stable rate, {limit:.3g}"
    else:
        cause = f"the cost blew up at the rate {rate:g}"
    cure = "Scale the inputs, or lower the rate" if "scale" in fix.settings else "Lower the rate"
    return Finding("diverged", f"Diverged: {cause}. {cure}.", fix)


def _runs_off(minimiser: Minimiser, state: WeightState) -> bool:
    """Whether some weights are on their way to infinity, which flattens the slope too.

    At a true optimum one more Newton step would move no score. Here it moves some by about 1.
    """
    objective, weights = minimiser.objective, state.weights
    if not objective.can_separate or len(weights) > MOST_FOR_A_HESSIAN:
        return False
    if state.outcome and objective.tol <= FINE_TOLERANCE and weights.dtype == np.float64:
        # Only large scores can have made the slope as flat as that.
        return bool(np.ptp(_scores(objective, weights)) > 8) and _still_moving(objective, weights)
    # Short of a true optimum it is still moving too, so go the rest of the way before judging.
    return _still_moving(objective, weights) and _still_moving(*minimiser.solved)


def _still_moving(objective: Objective, weights: Floats) -> bool:
    root = inverse_hessian_root(objective, weights)
    moves = _scores(objective, root @ (objective.evaluate(weights)[1] @ root))
    if objective.loss == SOFTMAX:
        moves = moves - moves[:, -1:]  # moving every class alike changes nothing
    return bool(np.abs(moves).max() > 0.3) or _lost_curvature(objective, weights, root.shape[1])


def _lost_curvature(objective: Objective, weights: Floats, rank: int) -> bool:
    """Weights may have run so far that, along their way, no curvature is left for Newton to see."""
    inputs, outputs = objective.sizes
    if rank == (inputs + objective.intercept) * max(1, outputs - 1):
        return False
    # Dependent terms lower the rank too, but they do so from the start.
    at_start = inverse_root(hessian(objective, objective.zeros(), objective.origin))
    shares_left = np.linalg.eigvalsh(
        at_start.T @ hessian(objective, weights, objective.origin) @ at_start
    )
    return rank < len(shares_left) and bool(np.abs(shares_left).min() < 1e-10)


def _scores(objective: Objective, weights: Floats) -> Floats:
    (layer,) = objective.layers(weights)
    return affine(layer).apply(objective.train.x)


def _separable(minimiser: Minimiser, snapshot: Snapshot, state: WeightState) -> Finding | None:
    if not minimiser.objective.can_separate or not snapshot.step:
        return None
    all_right = snapshot.headline[0] == 1
    gave_up = snapshot.status == "step-limit" and minimiser.model.steps is None
    if not (
        all_right or snapshot.outcome == "separable" or (gave_up and _runs_off(minimiser, state))
    ):
        return None
    which = f"all {minimiser.objective.rows:,} rows are" if all_right else "some of the rows are"
    return Finding(
        "separable",
        f"Separable: {which} on their right side with room to spare, so larger weights always "
        "cost less. There is no finite optimum, and so no standard errors.",
        Fix("Add L2 = 0.01", {"l2": 0.01}),
    )


def _descent_state(state: WeightState) -> DescentState:
    """Descent may be running inside early stopping or an RBF network."""
    return cast(DescentState, getattr(state, "inner", state))


def _coming(minimiser: Minimiser, state: WeightState) -> list[float]:
    """The costs of the next few steps."""
    return _trial(minimiser, minimiser.rule, _descent_state(state).copy(), _TRIAL_STEPS)


def trial_at(
    minimiser: Minimiser, rate: float, weights: Floats, steps: int = _TRIAL_STEPS
) -> list[float]:
    """The costs of a few steps from these weights, afresh and at another rate."""
    return _trial(minimiser, minimiser.rule._replace(rate=rate), weights.copy(), steps)


def _trial(
    minimiser: Minimiser, rule: Rule, start: DescentState | Floats, steps: int
) -> list[float]:
    solver = Descent(minimiser.objective, rule, minimiser.batch, 0)
    state = start if isinstance(start, DescentState) else solver.start(start)
    costs: list[float] = []
    while len(costs) < steps and not state.outcome:
        costs += solver.advance(state, steps - len(costs))[:, 0].tolist()
    return costs


def _oscillating(minimiser: Minimiser, state: WeightState) -> Finding | None:
    """This rate is getting nowhere, far above a cost that is within reach."""
    rate, objective = minimiser.model.rate, minimiser.objective
    if rate is None or rate <= minimiser.automatic_rule.rate:
        return None
    limit = _limit(minimiser)
    if minimiser.rule.kind != GD and rate < limit and _descent_state(state).updates < 100:
        return None  # momentum swings for a while even when all is well
    now, coming = objective.cost(state.weights), _coming(minimiser, state)
    typical, baseline = float(np.median(coming)), baseline_cost(objective)
    rises = np.sum(np.diff(coming) > 0.01 * typical)
    # One rise is a wobble, unless the cost is worse than a blind guess's. Then, at an unstable
    # rate, even a steady fall is only part of a long swing.
    thrashing = rises >= 2 or (typical > baseline and (rises or rate > limit))
    if max(coming) < now and coming[-1] == min(coming) < 0.8 * coming[0] and not thrashing:
        return None
    within_reach = trial_at(minimiser, min(rate / 10, limit / 2), state.weights)[-1]
    if rate > 10 * minimiser.automatic_rule.rate and (thrashing or not objective.is_linear):
        # The weights may have been thrown too far for a short trial to return. A network's can
        # even lie still there, with every neuron where it has no slope.
        within_reach = min(within_reach, minimiser.least_cost)
    if not (within_reach < 0.7 * typical and typical - within_reach > 0.1 * baseline):
        return None
    near = f" This data's limit is {limit:.3g}." if rate > limit / 2 else ""
    return Finding(
        "oscillating",
        f"Oscillating: at the rate {rate:g} each step overshoots, so the weights swing to and fro "
        f"and the cost does not fall from {now:.3g}.{near}",
        rate_fix(minimiser, restart=not objective.is_linear),
    )


def _crawling(minimiser: Minimiser, snapshot: Snapshot, state: WeightState) -> Finding | None:
    """Far from as good as it could be, and hardly moving."""
    if snapshot.step < 100:
        return None
    objective, model = minimiser.objective, minimiser.model
    timid = model.rate is not None and model.rate < minimiser.automatic_rule.rate / 20
    fix = rate_fix(minimiser, restart=False) if timid else _scaling_fix(minimiser)
    if fix is None:
        return None
    now, baseline = objective.cost(state.weights), baseline_cost(objective)
    gap = now - minimiser.least_cost if objective.is_linear else now - 0.9 * baseline
    pace = (now - _coming(minimiser, state)[-1]) / _TRIAL_STEPS
    if gap < 0.05 * baseline or gap < pace * max(2000, 5 * snapshot.step):
        return None
    if "scale" not in fix.settings and objective.is_linear:
        bolder = trial_at(minimiser, minimiser.automatic_rule.rate, state.weights)[-1]
        if now - bolder < 0.02 * baseline:
            return None
    cause = (
        "the inputs' scales differ so much that a rate safe for one barely moves the others"
        if "scale" in fix.settings
        else f"the rate {model.rate:g} is far too small"
    )
    return Finding("stalled", f"Stalled at a cost of {now:.3g}: {cause}.", fix)
