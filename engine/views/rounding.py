"""Showing 0 for what is only rounding error, such as 3e-17.

A number is judged by what it adds to the predictions, since its own size depends on its units.
"""

import copy

import numpy as np

from sketchfit.engine.models.basis import BasisLearner
from sketchfit.engine.prediction.stages import Expand
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.training.problem import Problem
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats

_NOISE, _SINGLE_NOISE = 1e-13, 2e-7  # as a share of the numbers that were added up


def swept(values: Floats, beside: Floats | float) -> Floats:
    return np.where(np.abs(values) < _NOISE * beside, 0.0, values)


def _term_sizes(objective: Objective) -> Floats:
    """The size of what each weight multiplies, in training units."""
    return np.tile(np.append(1, objective.columns.root_mean_square), objective.sizes[-1])


def _score_size(objective: Objective, weights: Floats) -> float:
    """The most that any weight adds to a score, allowing for coarser arithmetic."""
    coarser = _SINGLE_NOISE / _NOISE if weights.dtype == np.float32 else 1
    return coarser * float(np.abs(weights * _term_sizes(objective)).max())


def yardsticks(objective: Objective, *weights: Floats) -> tuple[Floats, Floats]:
    """What to sweep each weight beside, and each slope of the cost. A network is left alone."""
    if not objective.is_linear:
        return np.zeros(len(weights[0])), np.zeros(len(weights[0]))
    sizes, score = _term_sizes(objective), max(_score_size(objective, w) for w in weights)
    return score / np.where(sizes > 0, sizes, np.inf), objective.factor * score * sizes


def _raw_term_sizes(problem: Problem, objective: Objective) -> Floats:
    if problem.mapping is None:
        return np.abs(problem.scale.shift) + problem.scale.divisor * objective.columns.size
    furthest = np.abs(problem.mapping.shift) + problem.mapping.divisor
    powers: Floats = Expand(tuple(term.program for term in problem.terms)).apply(furthest[None])[0]
    return powers


def tidied(snapshot: Snapshot) -> Snapshot:
    """The same, but with 0 for each coefficient that is only rounding error."""
    learner = snapshot.learner
    if not isinstance(learner, BasisLearner):
        return snapshot
    objective, values = learner.objective, snapshot.description["coefficients"]
    sizes = np.append(1, _raw_term_sizes(learner.problem, objective))[-values.shape[1] :]
    score = _score_size(objective, vars(snapshot.state)["weights"])
    tidy = copy.copy(snapshot)
    coefficients = swept(values, score / np.where(sizes > 0, sizes, np.inf))
    tidy.description = snapshot.description | {"coefficients": coefficients}
    return tidy
