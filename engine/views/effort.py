"""How much work a view can afford, so that no model or dataset makes a frame late."""

from dataclasses import dataclass, replace

import numpy as np

from sketchfit.engine.prediction.predictor import Predictor, run_stages
from sketchfit.engine.prediction.stages import Activate, Affine, Expand, Kernel
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.training.snapshot import Side
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.scene import Scene

_GOLDEN = (5**0.5 - 1) / 2


def budget(scene: Scene) -> float:
    """In rough nanoseconds. Work is estimated, never timed, so a picture is always the same."""
    return 1.5e6 if scene.moving else 3e7


def row_cost(predictor: Predictor) -> float:
    """The rough nanoseconds that predicting one row takes."""
    cost = 30.0 + 6 * len(predictor.features)
    for stage in predictor.stages:
        match stage:
            case Affine(weights=weights):
                width = len(weights)
                cost += 0.06 * weights.size + 2 * width + 10
            case Activate():
                cost += 4 * width
            case Kernel(vectors=vectors):
                cost += 10 * len(vectors) + 0.06 * vectors.size
            case Expand(programs=programs):
                cost += 20 * len(programs)
    return cost


def spread(count: int, most: float) -> Ints:
    """Up to `most` of `count` positions, rising. A stride could fall in step with the classes."""
    if count <= most:
        return np.arange(count)
    picked = np.sort((np.arange(int(most)) * _GOLDEN % 1 * count).astype(np.intp))
    return picked[np.diff(picked, prepend=-1) > 0]


def on_rows(objective: Objective, rows: Ints) -> Objective:
    """The same cost over only these training rows."""
    x, y = objective.train
    return replace(objective, train=Rows(x[rows], y[rows]), tol=0.0)


def on_a_sample(objective: Objective, most: float) -> Objective:
    return objective if objective.rows <= most else on_rows(objective, spread(objective.rows, most))


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows of one side, and what the model makes of them."""

    rows: Ints  # in the dataset
    answers: Floats
    scores: Floats
    whole: bool  # false for a sample

    @property
    def note(self) -> str:
        return "" if self.whole else f" A sample of {len(self.rows):,} rows."


def scored(scene: Scene, side: Side) -> Scored:
    """At rest, every row, which the metrics need anyway. While moving, what is affordable."""
    snapshot, problem = scene.snapshot, scene.snapshot.problem
    rows = problem.train_rows if side == "train" else problem.test_rows
    most = max(400.0, min(5000, budget(scene) / row_cost(snapshot.predictor)))
    if not scene.moving or len(rows) <= most:
        return Scored(rows, snapshot.answers(side), snapshot.scores(side), whole=True)
    picked, stages = spread(len(rows), most), snapshot.predictor.stages[len(problem.stages) : -1]
    scores = run_stages(stages, getattr(problem, side).x[picked])
    return Scored(rows[picked], snapshot.answers(side)[picked], scores, whole=False)
