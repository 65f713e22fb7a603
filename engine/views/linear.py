"""Inside a linear regression: its terms, its optimum, its uncertainty and its penalties."""

from typing import Any

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.marks import Area, Axis, Curves, Dots, Figure, Mark, Series
from sketchfit.engine.models.weighted import Minimiser
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import Expand
from sketchfit.engine.solvers.coordinate import Quadratic, minimise
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.training.problem import Problem
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import broken, choice, number, rule, span_of
from sketchfit.engine.views.effort import spread
from sketchfit.engine.views.fit import outline
from sketchfit.engine.views.plane import along, places
from sketchfit.engine.views.rounding import swept
from sketchfit.engine.views.scene import Scene
from sketchfit.engine.views.weights import has_quick_optimum, minimiser_of, units_note

_MOST_CURVES, _MOST_NAMED = 24, 6
_MOST_ON_A_PATH = 200  # terms


def raw_terms(problem: Problem, rows: Floats, intercept: bool) -> Floats:
    """[rows, terms] in the user's units, for raw rows."""
    expand = Expand(tuple(term.program for term in problem.terms))
    values = run_stages([problem.stages[0], expand], rows)
    return np.column_stack([np.ones(len(rows)), values]) if intercept else values


def terms(scene: Scene) -> Figure:
    learner: Any = scene.snapshot.learner
    xs, rows = along(scene)
    (coefficients,) = learner.reported(learner.layer(scene.snapshot.state).astype(float))
    parts = (raw_terms(learner.problem, rows, learner.objective.intercept) * coefficients).T
    largest = np.argsort(-np.abs(np.nan_to_num(parts)).max(axis=1), kind="stable")
    shown, rest = np.sort(largest[:_MOST_CURVES]), largest[_MOST_CURVES:]
    names = learner.term_names if len(parts) <= _MOST_NAMED else [""] * len(parts)
    step = 1 + len(shown) * len(xs) // 4000
    marks = [Curves(xs[::step], parts[j, ::step], Series(j), 1, label=names[j]) for j in shown]
    if len(rest):
        others = parts[rest].sum(axis=0)[::step]
        marks.append(Curves(xs[::step], others, "muted", 1, label=f"{len(rest):,} more terms"))
    return Figure(
        tuple(marks), "Each thin curve is a term times its weight. They add up to the fit."
    )


def _solvable(scene: Scene) -> Minimiser:
    minimiser = minimiser_of(scene.snapshot)
    if not minimiser or not has_quick_optimum(minimiser):
        raise InputError("This problem is too large to solve afresh for a picture.")
    return minimiser


def optimum(scene: Scene) -> Figure:
    best = Snapshot(scene.snapshot.learner, WeightState(weights=_solvable(scene).optimum), False)
    width = 7 if len(scene.canvas.columns) == 1 else 3
    return Figure((Curves(*outline(scene, best), "muted", width, label="optimum", opacity=0.3),))


def floor(scene: Scene) -> Figure:
    minimiser = minimiser_of(scene.snapshot)
    if not minimiser or not has_quick_optimum(minimiser):
        return Figure()
    return Figure(level=minimiser.least_cost)


def bands(scene: Scene) -> Figure:
    """mean ± t·s·√h for the true curve, and ± t·s·√(1 + h) for a new point; h = xᵀ(XᵀX)⁻¹x."""
    from scipy.special import stdtrit

    minimiser, problem = _solvable(scene), scene.snapshot.problem
    objective, design = minimiser.objective, minimiser.objective.design
    spare_rows = design.rows - design.terms - design.intercept
    if objective.l1 or objective.l2:
        raise InputError("Bands describe an unpenalised fit. Set the penalties to 0.")
    if spare_rows < 1 or design.rank < design.terms:
        raise InputError("Bands need more points than terms, and terms that are independent.")
    xs, rows = along(scene)
    x = np.column_stack([np.full(len(xs), design.intercept), run_stages(problem.stages, rows)])
    mean, leverage = x @ minimiser.optimum, np.sum((x @ design.inverse_root()) ** 2, axis=1)
    deviation = np.sqrt(minimiser.least_cost / objective.factor * design.rows / spare_rows)
    reach, link = stdtrit(spare_rows, 0.975) * deviation, scene.snapshot.predictor.link.apply
    marks = [
        Area(xs, link(mean - half), link(mean + half), "fit", label, opacity)
        for half, label, opacity in (
            (reach * np.sqrt(1 + leverage), "95% prediction", 0.09),
            (reach * np.sqrt(leverage), "95% confidence", 0.22),
        )
    ]
    arrived = scene.snapshot.status == "converged"
    return Figure(tuple(marks), "" if arrived else "The bands lie round the least-squares optimum.")


def log_scale(scene: Scene) -> Figure:
    snapshot, data = scene.snapshot, scene.snapshot.problem.data
    x, y = places(data, scene.canvas, spread(len(data), 1500))
    xs, rows = along(scene)
    fitted = np.log10(snapshot.predictor.outputs(rows)[:, 0])
    marks = Dots(x, np.log10(y), "train", 5, opacity=0.7), Curves(xs, fitted, front=True)
    axes = (
        Axis(data.feature_names[scene.canvas.columns[0]], span_of(x)),
        Axis(data.target, span_of(np.log10(y)), log=True),
    )
    return Figure(marks, "On a log scale, y = k·exp(cx) is a straight line of slope c.", axes)


def penalty_path(objective: Objective, lasso: bool, work: float) -> tuple[Floats, Floats, bool]:
    """Rising penalties, the best weights [penalties, terms] at each, and whether all converged."""
    design, share = objective.design, 2 * objective.factor / objective.rows
    curvature, pull = share * design.gram, share * design.moments(design.y - design.y_mean)
    now = objective.l1 if lasso else objective.l2
    top = float(1.5 * np.abs(pull).max() if lasso else 100 * curvature.diagonal().max()) or 1.0
    bottom = top * (1e-4 if lasso else 1e-7)
    penalties = np.geomspace(min(bottom, now / 2 or bottom), max(top, 2 * now), 60)
    if not lasso and not objective.l1:
        values, directions = np.linalg.eigh(curvature)
        shrunk = pull @ directions / (values.clip(0) + 2 * penalties[:, None])
        return penalties, shrunk @ directions.T, True
    slack = np.full(design.terms, 1e-7 * np.abs(pull).max())
    goal = objective.goal._replace(penalised=np.ones(design.terms), slack=slack)
    unused = Quadratic(np.empty((0, 0)), np.empty(0), np.nan)
    sweeps = np.empty((max(10, int(work / len(penalties) / (design.terms + 6) ** 2)), 2))
    w, weights, converged = np.zeros(design.terms), [], True
    for penalty in penalties[::-1].tolist():  # each starts from the answer to the last
        l1, l2 = (penalty, objective.l2) if lasso else (objective.l1, penalty)
        bowl = Quadratic(curvature + 2 * l2 * np.eye(len(w)), -pull, 0.0)
        converged &= minimise(bowl, unused, goal._replace(l1=l1), w, np.empty_like(w), sweeps)[1]
        weights.append(w.copy())
    return penalties, np.array(weights[::-1]), converged


def path(scene: Scene) -> Figure:
    learner: Any = scene.snapshot.learner
    objective, names = learner.objective, learner.problem.term_names
    if len(names) > _MOST_ON_A_PATH or objective.rows * len(names) ** 2 > 2e9:
        raise InputError(f"The path is drawn for up to {_MOST_ON_A_PATH} terms, or fewer rows.")
    kind = choice(scene, "penalty", "Vary", ("L2 (ridge)", "L1 (lasso)"), int(objective.l1 > 0))
    key = kind.chosen, scene.moving and (kind.chosen, False) not in scene.memo
    if key not in scene.memo:
        scene.memo[key] = penalty_path(objective, bool(kind.chosen), 2e7 if key[1] else 4e8)
    penalties, weights, converged = scene.memo[key]
    x, symbol = np.log10(penalties), "λ₁" if kind.chosen else "λ₂"
    largest = np.argsort(-np.abs(weights).mean(axis=0), kind="stable")
    count = min(_MOST_NAMED, int(swept(weights, np.abs(weights).max()).any(axis=0).sum()))
    named, rest = np.sort(largest[:count]), largest[count:60]
    up, across = span_of(np.append(weights, 0)), (float(x[0]), float(x[-1]))
    marks: list[Mark] = [
        Curves(
            broken(np.tile(x, (len(rest), 1))), broken(weights.T[rest]), "muted", 1, opacity=0.6
        ),
        *(Curves(x, weights[:, j], Series(i), 1.8, label=names[j]) for i, j in enumerate(named)),
    ]
    now = objective.l1 if kind.chosen else objective.l2
    caption = f"The best weights at each penalty. {symbol} is now {number(now, 3)}"
    if now:
        at, current = np.log10(now), learner.layer(scene.snapshot.state)[0, 1:][largest[:60]]
        marks += [rule((at, at), up), Dots(np.full(len(current), at), current, "ink", 5)]
    caption += ": the dots are this step's. " if now else ", off to the left. "
    caption += units_note(scene.snapshot) + ("" if converged else " The left end is approximate.")
    axes = Axis(f"penalty {symbol}", across, log=True), Axis("weight", up)
    return Figure(tuple(marks), caption, axes, choices=(kind,))
