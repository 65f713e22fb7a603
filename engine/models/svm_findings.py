"""The troubles that are particular to an SVM, each with a way out."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.snapshot import Snapshot

if TYPE_CHECKING:
    from sketchfit.engine.models.svm_learner import SvmLearner

_SAMPLE = 64
_SCALE = Fix("Scale the inputs", {"scale": "standard", "gamma": None}, restart=True)


def findings(learner: "SvmLearner", snapshot: Snapshot) -> list[Finding]:
    checks = (_inseparable, _unfinished, _too_narrow, _tube_too_wide, _held_flat)
    return [finding for check in checks if (finding := check(learner, snapshot))]


def simpler(learner: "SvmLearner") -> Fix:
    model = learner.model
    if model.kernel == "rbf" and learner.gamma > 2 * learner.usual_gamma:
        return Fix("Choose γ", {"gamma": None})
    if learner.hard:
        return Fix("Use a soft margin", {"hard_margin": False})
    return _use_c(min(model.C / 10, learner.spread))


def _use_c(value: float) -> Fix:
    value = float(f"{min(max(value, 1e-30), 1e30):.1g}")
    return Fix(f"Use C = {value:g}", {"C": value})


def _inseparable(learner: "SvmLearner", snapshot: Snapshot) -> Finding | None:
    if snapshot.outcome != "inseparable":
        return None
    state: Any = snapshot.state
    first, second = ((learner.problem.classes or ())[k] for k in learner.pairs[state.machine])
    return Finding(
        "inseparable",
        f"No hard margin exists: with the {learner.model.kernel} kernel, classes {first} and "
        f"{second} overlap, or come within a millionth of the data's size.",
        Fix("Use a soft margin", {"hard_margin": False}),
    )


def _unfinished(learner: "SvmLearner", snapshot: Snapshot) -> Finding | None:
    """Not said of a step limit that the user chose."""
    model, largest = learner.model, learner.solver.gram.largest
    stalled = snapshot.outcome == "stalled"
    if not stalled and (
        snapshot.status != "step-limit" or model.steps is not None or not learner.tol
    ):
        return None
    if model.scale == "none" and largest > 1e3:
        cause, fix = f"unscaled, the kernel's values reach {largest:.3g}", _SCALE
    elif learner.hard:
        cause, fix = "the classes all but touch", Fix("Use a soft margin", {"hard_margin": False})
    else:
        cause = f"C = {model.C:g} is high for kernel values of up to {largest:.3g}"
        fix = _use_c(min(model.C / 10, 100 * learner.spread / largest))
    if stalled:
        return Finding("stalled", f"Rounding hides the optimum: {cause}.", fix)
    return Finding("slow", f"Not converged after {snapshot.step:,} pairs: {cause}.", fix)


def _too_narrow(learner: "SvmLearner", snapshot: Snapshot) -> Finding | None:
    if learner.model.kernel != "rbf" or learner.gamma <= 2 * learner.usual_gamma:
        return None
    x = learner.problem.train.x
    sample = np.unique(np.linspace(0, len(x) - 1, _SAMPLE).astype(int))
    nearest = []
    for row in sample[:: 1 + x.size // 500_000]:
        offsets = x - x[row]
        squares = np.einsum("ij,ij->i", offsets, offsets)
        nearest.append(squares.min(where=squares > 0, initial=np.inf))
    gap = float(np.sqrt(np.median(nearest)))
    if not 4 < learner.gamma * gap**2 < np.inf:
        return None
    return Finding(
        "kernel-too-narrow",
        f"Too narrow: γ = {learner.gamma:.3g} reaches about {learner.gamma**-0.5:.3g}, but "
        f"neighbouring points are {gap:.3g} apart, so between them the model is blank.",
        Fix("Choose γ", {"gamma": None}),
    )


def _tube_too_wide(learner: "SvmLearner", snapshot: Snapshot) -> Finding | None:
    """ε is in the target's units, so a target in hundredths needs an ε to match."""
    epsilon = learner.model.epsilon
    if learner.pairs or not np.ptp(learner.problem.train.y) or epsilon < learner.spread:
        return None
    narrower = float(f"{learner.spread / 10:.1g}")
    return Finding(
        "tube-too-wide",
        f"The fit is too flat: {learner.problem.data.target} varies by about "
        f"{learner.spread:.3g}, and errors of up to ε = {epsilon:g} cost nothing.",
        Fix(f"Use ε = {narrower:g}", {"epsilon": narrower}),
    )


def _held_flat(learner: "SvmLearner", snapshot: Snapshot) -> Finding | None:
    """C is in the target's units, so a target in thousands needs a C to match."""
    if learner.pairs or snapshot.status != "converged" or learner.spread < 3 * learner.C:
        return None
    state: Any = snapshot.state
    (machine,) = learner.machines(state)
    # Noise leaves large residuals too. Only when C holds the fit back do the points go on pulling
    # it further the way it already goes.
    fit = machine.dual.y - machine.residuals
    pull = np.mean(machine.beta / learner.C * fit) / (fit.std() or 1)
    if pull < 0.2 or machine.residuals.var() < 0.3 * learner.spread**2:
        return None
    return Finding(
        "c-too-low",
        f"The fit is too flat: {learner.problem.data.target} varies by about "
        f"{learner.spread:.3g}, and C = {learner.C:g} lets each point pull very little.",
        _use_c(3 * learner.spread),
    )
