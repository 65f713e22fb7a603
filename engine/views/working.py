"""The working of one step: the solver's rule, then the same rule with this step's own numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.marks import Block, Figure, Formula, Words
from sketchfit.engine.models.basis import BasisLearner
from sketchfit.engine.models.svm_learner import SvmLearner
from sketchfit.engine.models.weighted import Minimiser
from sketchfit.engine.solvers.newton import hessian, inverse_root
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.drawing import class_names, number
from sketchfit.engine.views.linear import raw_terms
from sketchfit.engine.views.rounding import swept, tidied, yardsticks
from sketchfit.engine.views.scene import Scene
from sketchfit.engine.views.weights import minimiser_of, units_note, weight_names
from sketchfit.engine.views.working_descent import (
    DIGITS,
    MOST_WEIGHTS,
    descent,
    operand,
    table,
    weight_table,
)

_MOST_IN_A_MATRIX = 6


def working(scene: Scene) -> Figure:
    snapshot, minimiser = scene.snapshot, minimiser_of(scene.snapshot)
    state: Any = snapshot.state
    if isinstance(snapshot.learner, SvmLearner):
        blocks = _smo(snapshot, snapshot.learner)
    elif minimiser is None:
        blocks = _kmeans(snapshot, state)
    elif minimiser.name == "closed-form":
        return _normal_equations(snapshot, minimiser)
    else:
        state = getattr(state, "inner", state)
        blocks = _SOLVERS.get(minimiser.name, descent)(snapshot, minimiser, state)
    return Figure(blocks=tuple(blocks), caption=units_note(snapshot))


def _check_size(work: float) -> None:
    if work > 2e8:
        raise InputError("This step is too large to work through here. Try fewer rows or terms.")


def _matrix(title: str, names: list[str], matrix: Floats) -> list[Block]:
    names = names[:_MOST_IN_A_MATRIX]
    sizes = np.sqrt(matrix.diagonal()[: len(names)])
    corner = swept(matrix[: len(names), : len(names)], np.outer(sizes, sizes))
    columns = dict(zip(names, corner.T, strict=True))
    cut = Words(f"The first {len(names)} of {len(matrix):,} rows and columns.")
    return [table(title, names, columns), *[cut] * (len(names) < len(matrix))]


def _normal_equations(snapshot: Snapshot, minimiser: Minimiser) -> Figure:
    objective, learner, problem = minimiser.objective, snapshot.learner, snapshot.problem
    _check_size(objective.rows * objective.sizes[0] ** 2 / 10)
    ridge, first = objective.l2 * objective.rows / objective.factor, int(not objective.intercept)
    names = list(weight_names(snapshot, minimiser, MOST_WEIGHTS).values())
    y, best, units = objective.train.y, minimiser.optimum, units_note(snapshot)
    theta = swept(best, yardsticks(objective, best)[0])[first:]
    gram: Floats
    moments: Floats
    if isinstance(learner, BasisLearner) and not ridge and objective.train.x.size <= 1e5:
        # With no penalty, scaling leaves the answer alone, so these can be the user's own numbers.
        x = raw_terms(problem, problem.data.x[problem.train_rows], objective.intercept)
        gram, moments, units = x.T @ x, y @ x, "In your own units."
        solved = Snapshot(learner, WeightState(weights=best), False)
        (theta,) = tidied(solved).description["coefficients"]
    else:
        gram = (objective.rows * objective.design.second_moments())[first:, first:]
        moments = np.append(y.sum(), y @ objective.train.x)[first:]
    moments = swept(moments, np.sqrt(gram.diagonal() * (y @ y)))
    formula = Formula(r"X^{T}X\,\theta = X^{T}y", "XᵀX·θ = Xᵀy")
    note = f"X has a row for each of {objective.rows:,} points, and a column for each term."
    if ridge:
        formula = Formula(r"(X^{T}X + \lambda I)\,\theta = X^{T}y", "(XᵀX + λI)·θ = Xᵀy")
        note += f" λ = {number(ridge, DIGITS)}, and is not added for the bias."
    blocks = (
        Words("The normal equations, solved in one step", heading=True),
        formula,
        Words(note),
        *_matrix("XᵀX", names, gram),
        table("weight", names, {"Xᵀy": moments, "θ": theta}),
    )
    return Figure(blocks=blocks, caption=units)


def _next_weights(minimiser: Minimiser, state: Any) -> Floats:
    following = state.copy()
    minimiser.solver.advance(following, 1)
    weights: Floats = following.weights
    return weights


def _heading(snapshot: Snapshot) -> Words:
    return Words(f"The next step, {snapshot.step + 1:,}", heading=True)


def _step_columns(minimiser: Minimiser, state: Any, more: dict[str, Floats]) -> dict[str, Floats]:
    """θ and g, and then more columns in the units of θ."""
    weight, slope = yardsticks(minimiser.objective, state.weights, more["new θ"])
    columns = {"θ": swept(state.weights, weight), "g": swept(state.gradient, slope)}
    return columns | {title: swept(values, weight) for title, values in more.items()}


def _newton(snapshot: Snapshot, minimiser: Minimiser, state: Any) -> list[Block]:
    objective, theta, count = minimiser.objective, state.weights, len(state.weights)
    _check_size((objective.rows + 10 * count) * count**2)
    h, after = hessian(objective, theta), _next_weights(minimiser, state)
    names = weight_names(snapshot, minimiser, MOST_WEIGHTS)
    root = inverse_root(h)
    direction = root @ (state.gradient @ root)
    length = float((theta - after) @ direction / (direction @ direction or 1))
    columns = _step_columns(minimiser, state, {"H⁻¹g": direction, "new θ": after})
    note = f"t = {number(length, 3)}: it starts at 1, and is halved until the cost falls."
    if objective.l1:
        note = "With L1 the step goes to the bottom of that parabola plus the penalty instead."
    places, titles = list(names), list(names.values())
    return [
        _heading(snapshot),
        Formula(r"\theta \leftarrow \theta - t\,H^{-1}g", "θ ← θ − t·H⁻¹g"),
        Words(f"g is the cost's gradient, and H its second derivatives. {note}"),
        weight_table(names, columns),
        *_matrix("H", titles, h if objective.intercept else h[np.ix_(places, places)]),
    ]


def _lbfgs(snapshot: Snapshot, minimiser: Minimiser, state: Any) -> list[Block]:
    _check_size(minimiser.objective.rows * len(state.weights))
    names, after = weight_names(snapshot, minimiser, MOST_WEIGHTS), _next_weights(minimiser, state)
    columns = _step_columns(minimiser, state, {"t·Bg": state.weights - after, "new θ": after})
    return [
        _heading(snapshot),
        Formula(r"\theta \leftarrow \theta - t\,B\,g", "θ ← θ − t·Bg"),
        Words(
            f"B stands in for the inverse Hessian. It is built from the last {len(state.moves)} "
            "steps and how the gradient g changed over each. t is halved until the cost falls."
        ),
        weight_table(names, columns),
    ]


def _coordinate(snapshot: Snapshot, minimiser: Minimiser, state: Any) -> list[Block]:
    solver: Any = minimiser.solver
    h, following = solver.train.curvature, _next_weights(minimiser, state)
    start = state.weights.copy()
    jumps = solver.take_any_shortcut(state.step, start[1:])
    weight, slope = yardsticks(minimiser.objective, start, following)
    before, after = swept(start, weight)[1:], swept(following, weight)[1:]
    names = [name for j, name in weight_names(snapshot, minimiser, MOST_WEIGHTS).items() if j]
    slopes = [
        swept(solver.train.slope[j] + h[j, :j] @ after[:j] + h[j, j:] @ before[j:], slope[1 + j])
        for j in range(len(names))
    ]
    return [
        _heading(snapshot),
        Formula(
            r"w_j \leftarrow \mathrm{shrink}(w_j - g_j/H_{jj},\;\lambda_1/H_{jj})",
            "wⱼ ← shrink(wⱼ − gⱼ/Hⱼⱼ, λ₁/Hⱼⱼ)",
        ),
        Words(
            "Each weight in turn, with g measured after the ones above it have moved. shrink moves "
            f"toward 0 and stops there. λ₁ = {number(minimiser.objective.l1, DIGITS)}."
            + " This step first solves for the weights that are not 0, which gives w."
            * jumps
        ),
        table("weight", names, {"w": before, "g": slopes, "H": h.diagonal(), "new w": after}),
    ]


_SOLVERS: dict[str, Callable[[Snapshot, Minimiser, Any], list[Block]]] = {
    "newton": _newton,
    "lbfgs": _lbfgs,
    "coordinate": _coordinate,
}


def _kmeans(snapshot: Snapshot, state: Any) -> list[Block]:
    centres, following = state.centres, state.copy()
    _check_size(len(snapshot.problem.train_rows) * len(centres) * 10)
    snapshot.learner.advance(following, 1)
    moved, names = following.centres, snapshot.problem.term_names[:2]
    columns = {f"old {name}": centres[:, j] for j, name in enumerate(names)}
    columns |= {f"new {name}": moved[:, j] for j, name in enumerate(names)}
    return [
        _heading(snapshot),
        Formula(
            r"c_k \leftarrow \frac{1}{|S_k|}\sum_{i \in S_k} x_i", "cₖ ← the mean of x over Sₖ"
        ),
        Words("k-means places the centres first. S is the points that are nearest to a centre."),
        table("centre", [str(k + 1) for k in range(min(len(centres), MOST_WEIGHTS))], columns),
    ]


def _smo(snapshot: Snapshot, learner: SvmLearner) -> list[Block]:
    state: Any = snapshot.state
    pair, problem = learner.last_pair(state), snapshot.problem
    rule = (
        Formula(r"\eta = K_{ii} + K_{jj} - 2K_{ij}", "η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ"),
        Formula(r"\delta = \min((r_i - r_j)/\eta,\;\text{room})", "δ = min((rᵢ − rⱼ)/η, room)"),
        Formula(
            r"\beta_i \leftarrow \beta_i + \delta,\quad \beta_j \leftarrow \beta_j - \delta",
            "βᵢ ← βᵢ + δ,  βⱼ ← βⱼ − δ",
        ),
    )
    meaning = "β = y·α, and r = y − Σβ·K." if problem.classes else "r = y − Σβ·K ∓ ε."
    meaning += " The room is how far both β can go before one meets 0 or ±C."
    if pair is None:
        return [Words("One step of SMO", True), *rule, Words(f"{meaning} Take a step to see one.")]
    if problem.classes:
        low, high = (class_names(snapshot)[k] for k in learner.pairs[pair.machine])
        meaning += f" y is −1 for {low} and +1 for {high}."
    (k_ii, k_jj, k_ij), (r_i, r_j) = map(operand, pair.kernel), map(operand, pair.residuals)
    i, j = problem.data.ids[problem.train_rows[list(pair.rows)]]
    eta = number(pair.curvature, DIGITS)
    columns = {"y": pair.y, "r": pair.residuals, "β": pair.before, "new β": pair.after}
    return [
        Words(f"The step just taken, {snapshot.step:,}", heading=True),
        *rule,
        Words(f"η = {k_ii} + {k_jj} − 2 × {k_ij} = {eta}"),
        Words(f"δ = min(({r_i} − {r_j}) / {eta}, {operand(pair.room)}) = {operand(pair.delta)}"),
        table("row", [f"i = {i}", f"j = {j}"], columns),
        Words(meaning),
    ]
