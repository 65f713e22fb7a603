"""The way in to the models that learn weights, whichever of them it is."""

from typing import Any

from sketchfit.engine.maths.losses import SQUARED
from sketchfit.engine.models.rbf import RbfLearner
from sketchfit.engine.models.weighted import Minimiser
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.views.drawing import class_names


def minimiser_of(snapshot: Snapshot) -> Minimiser | None:
    """None for a model with no weights, and while an RBF network is still placing its centres."""
    learner: Any = snapshot.learner
    state: Any = snapshot.state
    if isinstance(learner, RbfLearner):
        return learner.minimiser(state) if state.inner else None
    return getattr(learner, "minimiser", None)


def has_quick_optimum(minimiser: Minimiser) -> bool:
    """Whether it is a least-squares problem that a frame has time to solve."""
    objective = minimiser.objective
    terms = objective.sizes[0]
    small = terms <= (40 if objective.l1 else 400) and objective.rows * terms**2 <= 5e8
    return objective.is_linear and objective.loss == SQUARED and small


def output_names(snapshot: Snapshot) -> list[str]:
    """What each of a weighted model's scores is of."""
    names = class_names(snapshot)
    return names[1:] if len(names) == 2 else names or [snapshot.problem.data.target]


def weight_names(snapshot: Snapshot, minimiser: Minimiser, most: int) -> dict[int, str]:
    """The first few weights of each layer that can move, by their places in `state.weights`."""
    objective, names = minimiser.objective, {}
    sizes, outputs = objective.sizes, output_names(snapshot)
    inputs = snapshot.problem.term_names
    if isinstance(snapshot.learner, RbfLearner):
        inputs = [f"bump {k + 1}" for k in range(sizes[0])]
    for layer, units in enumerate(sizes[1:], 1):
        last = layer == len(sizes) - 1
        targets = outputs if last else [f"h{layer}.{k + 1}" for k in range(min(units, most))]
        width, start = 1 + sizes[layer - 1], int(objective.net.starts[layer - 1])
        for place in range(min(units * width, max(3, most // (len(sizes) - 1)))):
            unit, source = divmod(place, width)
            if source or objective.intercept:
                name = inputs[source - 1] if source else "bias"
                alone = objective.is_linear and units == 1
                names[start + place] = name if alone else f"{name} → {targets[unit]}"
        inputs = targets
    return names


def units_note(snapshot: Snapshot) -> str:
    if snapshot.model.scale == "none" and snapshot.problem.mapping is None:
        return "In your own units."
    scales_target = getattr(snapshot.learner, "spread", 1) != 1 and minimiser_of(snapshot)
    return f"In training units (scaled inputs{' and target' if scales_target else ''})."
