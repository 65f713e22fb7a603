"""One update of gradient descent, worked with this step's own numbers."""

from typing import Any

import numpy as np

from sketchfit.engine.marks import Block, Formula, Table, Words
from sketchfit.engine.maths.activations import activate
from sketchfit.engine.maths.losses import SQUARED, score_to_slope
from sketchfit.engine.models.weighted import Minimiser
from sketchfit.engine.solvers.descent import DescentState
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.optimisers import ADAM_RHO, GD, RMSPROP_RHO, update
from sketchfit.engine.solvers.shuffle import shuffled
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats, Ints
from sketchfit.engine.views.drawing import number
from sketchfit.engine.views.effort import on_rows
from sketchfit.engine.views.rounding import swept, yardsticks
from sketchfit.engine.views.weights import output_names, weight_names

DIGITS = 5
MOST_WEIGHTS, _MOST_ROWS, _MOST_NEURONS = 8, 6, 3

_VELOCITY = Formula(r"v \leftarrow \beta v + g", "v ← βv + g")
_SQUARES = Formula(r"s \leftarrow \rho s + (1-\rho)g^2", "s ← ρs + (1 − ρ)g²")
_RULES = {
    "gd": (Formula(r"\theta \leftarrow \theta - \eta\,g", "θ ← θ − η·g"),),
    "momentum": (_VELOCITY, Formula(r"\theta \leftarrow \theta - \eta\,v", "θ ← θ − η·v")),
    "nesterov": (
        _VELOCITY,
        Formula(r"\theta \leftarrow \theta - \eta\,(g + \beta v)", "θ ← θ − η·(g + βv)"),
    ),
    "rmsprop": (
        _SQUARES,
        Formula(
            r"\theta \leftarrow \theta - \eta\,g/(\sqrt{s}+\varepsilon)", "θ ← θ − η·g/(√s + ε)"
        ),
    ),
    "adam": (
        Formula(r"v \leftarrow \beta v + (1-\beta)g", "v ← βv + (1 − β)g"),
        _SQUARES,
        Formula(
            r"\theta \leftarrow \theta - \eta\,"
            r"\frac{v/(1-\beta^t)}{\sqrt{s/(1-\rho^t)}+\varepsilon}",
            "θ ← θ − η·(v/(1 − βᵗ))/(√(s/(1 − ρᵗ)) + ε)",
        ),
    ),
}
_BACKPROPAGATION = (
    Formula(r"z = Wa_{\text{in}} + b,\quad a = f(z)", "z = W·a_in + b,  a = f(z)"),
    Formula(
        r"\delta_{\text{in}} = f'(z_{\text{in}})\,W^{T}\delta,\quad"
        r"\frac{\partial\,\text{loss}}{\partial w} = \delta\,a_{\text{in}}",
        "δ_in = f′(z_in)·Wᵀδ,  ∂loss/∂w = δ·a_in",
    ),
)


def table(title: str, names: list[str], columns: dict[str, Any]) -> Table:
    """A row for each name, and a column of numbers for each entry."""
    cells = zip(names, *columns.values(), strict=False)
    return Table(
        [title, *columns], [[name, *(number(v, DIGITS) for v in row)] for name, *row in cells]
    )


def weight_table(names: dict[int, str], columns: dict[str, Floats]) -> Table:
    """From whole vectors, a row for each of the named weights."""
    picked = {title: values[list(names)] for title, values in columns.items()}
    return table("weight", list(names.values()), picked)


def operand(value: float) -> str:
    text = number(value, DIGITS)
    return f"({text})" if value < 0 else text


def descent(snapshot: Snapshot, minimiser: Minimiser, state: DescentState) -> list[Block]:
    objective, rule, batch = minimiser.objective, minimiser.rule, minimiser.batch
    if batch == objective.rows:
        rows = np.arange(min(batch, _MOST_ROWS))
        gradient = objective.evaluate(state.weights)[1] if state.position else state.gradient
        title = f"The next step, {snapshot.step + 1:,}, on all {batch:,} rows"
    else:
        first = state.position - state.position % batch
        rows = np.empty(min(batch, objective.rows - first), np.int64)
        shuffled(snapshot.model.seed, snapshot.step, objective.rows, first, rows)
        gradient, batch = on_rows(objective, rows).evaluate(state.weights)[1], len(rows)
        title = f"The next update, on a batch of {batch:,}"
    t = state.updates + 1
    after, v, s = state.weights.copy(), state.velocity.copy(), state.squares.copy()
    update(rule, objective.goal, t, after, gradient, v, s)

    names = weight_names(snapshot, minimiser, MOST_WEIGHTS)
    rate, name = rule.rate / (1 + (t - 1) / rule.halving), minimiser.name
    varying = np.flatnonzero(objective.columns.deviation) + 1
    j = next((j for j in varying.tolist() if j in names), next(iter(names)))
    weight, slope = yardsticks(objective, state.weights, after)
    before, after = swept(state.weights, weight), swept(after, weight)
    gradient = swept(gradient, slope)
    theta, g, old_v, new_v, old_s, new_s = (
        operand(values[j]) for values in (before, gradient, state.velocity, v, state.squares, s)
    )
    beta, rho, epsilon = rule.beta, ADAM_RHO if name == "adam" else RMSPROP_RHO, rule.epsilon
    constants, lines = {"η": rate}, []
    if name in ("momentum", "nesterov", "adam"):
        share = f"{operand(1 - beta)} × " * (name == "adam")
        constants["β"] = beta
        lines.append(f"v = {operand(beta)} × {old_v} + {share}{g} = {new_v.strip('()')}")
    if name in ("rmsprop", "adam"):
        constants |= {"ρ": rho, "ε": epsilon} | ({"t": t} if name == "adam" else {})
        lines.append(f"s = {rho} × {old_s} + {operand(1 - rho)} × {g}² = {new_s}")
    direction = {
        "gd": g,
        "momentum": new_v,
        "nesterov": f"({g} + {operand(beta)} × {new_v})",
        "rmsprop": f"{g} / (√{new_s} + {operand(epsilon)})",
        "adam": f"({new_v} / {operand(1 - beta**t)}) / "
        f"(√({new_s} / {operand(1 - rho**t)}) + {operand(epsilon)})",
    }[name]
    result = " ="
    if objective.l1 and objective.goal.penalised[j]:
        pull = operand(rate * objective.l1) if rule.kind == GD else "the step of a steady slope λ₁"
        result = f", which L1 moves toward 0 by up to {pull}, giving"
    lines.append(f"θ = {theta} − {operand(rate)} × {direction}{result} {number(after[j], DIGITS)}")
    given = ", ".join(f"{key}\xa0=\xa0{operand(value)}" for key, value in constants.items())
    blocks: list[Block] = [
        Words(title, heading=True),
        *_RULES[name],
        Words(f"For {names[j]}, with {given}:"),
        *map(Words, lines),
        weight_table(names, {"θ": before, "g": gradient, "new θ": after}),
    ]
    explain = _linear_gradient if objective.is_linear else _backpropagation
    return blocks + explain(snapshot, objective, state.weights, rows[:_MOST_ROWS], batch)


def _row_names(snapshot: Snapshot, rows: Ints) -> list[str]:
    problem = snapshot.problem
    return [str(number) for number in problem.data.ids[problem.train_rows[rows]]]


def _loss_slopes(objective: Objective, scores: Floats, rows: Ints) -> Floats:
    """∂loss/∂z for scores [outputs, rows]."""
    slopes = np.array(scores, order="C")
    score_to_slope(objective.loss, slopes, objective.train.y[rows], np.empty(len(rows)))
    return slopes


def _linear_gradient(
    snapshot: Snapshot, objective: Objective, weights: Floats, rows: Ints, batch: int
) -> list[Block]:
    (layer,), x, y = objective.layers(weights), objective.train.x[rows], objective.train.y[rows]
    squared = objective.loss == SQUARED
    errors = _loss_slopes(objective, layer[:, 1:] @ x.T + layer[:, :1], rows)[0] / (1 + squared)
    y = y if len(layer) == 1 else 1.0 * (y == 0)
    inputs = snapshot.problem.term_names if x.shape[1] == len(snapshot.problem.terms) else []
    columns = {f"{name} ": x[:, j] for j, name in enumerate(inputs[:2])}
    latex, plain = (r"\hat{y}", "ŷ") if squared else ("p", "p")
    columns |= {"y": y, plain: y + errors, f"{plain} − y": errors}
    ridge = (r" + 2\lambda_2\theta_j", " + 2λ₂θⱼ") if objective.l2 else ("", "")
    notes = f"c = {number((1 + squared) * objective.factor, DIGITS)},  m = {batch:,}."
    notes += " The bias's x is 1" + (", and it has no penalty." if objective.l2 else ".")
    if not squared:
        notes += f" p is the probability of {output_names(snapshot)[0]}, and y is 1 for that class."
    return [
        Words("Where g comes from", heading=True),
        Formula(
            rf"g_j = \frac{{c}}{{m}}\sum_i ({latex}_i - y_i)\,x_{{ij}}{ridge[0]}",
            f"gⱼ = (c/m)·Σ({plain}ᵢ − yᵢ)·xᵢⱼ{ridge[1]}",
        ),
        Words(notes + f" The first {len(rows)} rows:" * (len(rows) < batch)),
        table("row", _row_names(snapshot, rows), columns),
    ]


def _backpropagation(
    snapshot: Snapshot, objective: Objective, weights: Floats, rows: Ints, batch: int
) -> list[Block]:
    layers, inputs = objective.layers(weights), objective.train.x[rows[0]]
    sums, outputs, slopes = [], [inputs], []
    for layer in layers:
        sums.append(layer[:, 1:] @ outputs[-1] + layer[:, 0])
        outputs.append(sums[-1].copy())
        slopes.append(np.ones_like(sums[-1]))
        if layer is not layers[-1]:
            activate(objective.activation, outputs[-1], slopes[-1])
    deltas = [_loss_slopes(objective, sums[-1][:, None], rows[:1])[:, 0]]
    for layer, slope in zip(layers[:0:-1], slopes[-2::-1], strict=True):
        deltas.insert(0, slope * (deltas[0] @ layer[:, 1:]))

    names = [
        f"h{k}.{j + 1}"
        for k, layer in enumerate(layers[:-1], 1)
        for j in range(min(len(layer), _MOST_NEURONS))
    ]
    columns = {
        title: np.concatenate([values[:_MOST_NEURONS] for values in by_layer])
        for title, by_layer in {"z": sums, "a": outputs[1:], "f′(z)": slopes, "δ": deltas}.items()
    }
    given = zip(snapshot.problem.term_names[:4], inputs, strict=False)
    delta, first = deltas[0][0], snapshot.problem.term_names[0]
    return [
        Words(f"Backpropagation, for row {_row_names(snapshot, rows)[0]}", heading=True),
        *_BACKPROPAGATION,
        Words(
            ", ".join(f"{name} = {number(value, DIGITS)}" for name, value in given)
            + ". At the output, δ = "
            + ("2(z − y)." if objective.loss == SQUARED else "p − y.")
        ),
        table("neuron", names + output_names(snapshot)[:_MOST_NEURONS], columns),
        Words(
            f"For {first} → h1.1:  {operand(delta)} × {operand(inputs[0])} = "
            f"{number(delta * inputs[0], DIGITS)}. Its g is the mean of that over {batch:,} rows"
            + f", times {number(objective.factor)}" * (objective.factor != 1)
            + (f", plus 2λ₂θ with λ₂ = {number(objective.l2, DIGITS)}." if objective.l2 else ".")
        ),
    ]
