"""Backpropagation: the loss of some rows, and its gradient with respect to every weight.

A linear or logistic model is the case with no hidden layer.

    forward     A₁ = f(W₀A₀),  A₂ = f(W₁A₁),  …  Z = W_last·A_last
    backward    Δ = ∂loss/∂Z;  then, last layer first,  ∂loss/∂W = Δ·Aᵀ  and  Δ ← (WᵀΔ) ⊙ f′

Each A is [1 + units, rows]. Its top row is all ones, so column 0 of each W [units, 1 + inputs]
is the bias and needs no code of its own. The W's lie end to end in one vector, `weights`.
"""

from typing import NamedTuple

import numpy as np

from sketchfit.engine.maths.activations import activate
from sketchfit.engine.maths.compiled import compiled, inlined
from sketchfit.engine.maths.losses import score_to_slope
from sketchfit.engine.maths.products import product, product_transposed
from sketchfit.engine.solvers.shuffle import shuffled
from sketchfit.engine.typedefs import Floats, Ints

# Rows go through this many at a time, which keeps their activations in the processor's cache.
CHUNK = 256


class Net(NamedTuple):
    sizes: Ints  # inputs, the units of each hidden layer, outputs
    starts: Ints  # where each layer's W starts in the weights, and where the last one ends
    activation: int
    loss: int
    intercept: float  # the top row of every A: 0 leaves the biases unused


class Rows(NamedTuple):
    x: Floats  # [rows, inputs]
    y: Floats  # [rows]


class Span(NamedTuple):
    """Some of the rows of one pass."""

    first: int
    end: int
    seed: int = -1  # with `step`, it fixes the pass's shuffle; below 0, the rows go in order
    step: int = 0
    adds: bool = False  # to the gradient of earlier rows, rather than replacing it


class Scratch(NamedTuple):
    """Room to work in. The first three have a row per layer."""

    signals: Floats  # A
    slopes: Floats  # f′
    deltas: Floats  # Δ
    picked: Ints  # which rows are in the chunk
    answers: Floats  # their y
    spare: Floats  # a number per row
    share: Floats  # one chunk's share of the gradient


def scratch_for(net: Net, weights: Floats) -> Scratch:
    room = np.empty((3, len(net.sizes), (1 + net.sizes.max()) * CHUNK), weights.dtype)
    picked, answers, spare = np.empty(CHUNK, np.int64), np.empty(CHUNK), np.empty(CHUNK)
    return Scratch(room[0], room[1], room[2], picked, answers, spare, np.empty_like(weights))


@inlined
def forward(net: Net, weights: Floats, data: Rows, rows: int, scratch: Scratch) -> float:
    """Return the summed loss of the first `rows` picked rows; leave its slopes as the last Δ."""
    sizes, starts, signals = net.sizes, net.starts, scratch.signals
    last = len(sizes) - 1
    _load(data, scratch.picked[:rows], signals[0, rows:], scratch.answers)
    for layer in range(last):
        inputs, units = 1 + sizes[layer], sizes[layer + 1]
        w = weights[starts[layer] : starts[layer + 1]].reshape(units, inputs)
        a = signals[layer, : inputs * rows].reshape(inputs, rows)
        for row in range(rows):
            a[0, row] = net.intercept
        hidden = layer + 1 < last
        z = (signals if hidden else scratch.deltas)[layer + 1, rows : (1 + units) * rows]
        product(w, a, z.reshape(units, rows))
        if hidden:
            activate(net.activation, z, scratch.slopes[layer + 1])
    scores = scratch.deltas[last, rows : (1 + sizes[last]) * rows].reshape(sizes[last], rows)
    return score_to_slope(net.loss, scores, scratch.answers, scratch.spare)


@inlined
def backward(net: Net, weights: Floats, rows: int, scratch: Scratch, gradient: Floats) -> None:
    """After `forward`: set `gradient` to that of the summed loss."""
    sizes, starts = net.sizes, net.starts
    for layer in range(len(sizes) - 2, -1, -1):
        inputs, units = 1 + sizes[layer], sizes[layer + 1]
        first, end = starts[layer], starts[layer + 1]
        a = scratch.signals[layer, : inputs * rows].reshape(inputs, rows)
        delta = scratch.deltas[layer + 1, rows : (1 + units) * rows].reshape(units, rows)
        product_transposed(delta, a, gradient[first:end].reshape(units, inputs))
        if layer > 0:
            earlier = scratch.deltas[layer, : inputs * rows]
            w = weights[first:end].reshape(units, inputs)
            product(w.T, delta, earlier.reshape(inputs, rows))
            below_the_ones, slopes = earlier[rows:], scratch.slopes[layer]
            for i in range(len(below_the_ones)):
                below_the_ones[i] *= slopes[i]


@compiled
def summed_loss(
    net: Net, weights: Floats, data: Rows, span: Span, scratch: Scratch, gradient: Floats
) -> float:
    """The summed loss of these rows. Its gradient too, unless `gradient` is empty."""
    total = 0.0
    for first in range(span.first, span.end, CHUNK):
        rows = min(CHUNK, span.end - first)
        if span.seed < 0:
            for row in range(rows):
                scratch.picked[row] = first + row
        else:
            shuffled(span.seed, span.step, len(data.y), first, scratch.picked[:rows])
        total += forward(net, weights, data, rows, scratch)
        if len(gradient):
            adds = span.adds or first > span.first
            backward(net, weights, rows, scratch, scratch.share if adds else gradient)
            if adds:
                for i in range(len(gradient)):
                    gradient[i] += scratch.share[i]
    return total


@compiled
def linear_summed_loss(
    loss: int,
    w: Floats,
    bias: Floats,
    data: Rows,
    room: tuple[Floats, Floats, Floats],
    gradient: Floats,
) -> float:
    """With no hidden layer, rows in order can be used where they lie: Z = WXᵀ + b, gradient ΔX."""
    (scores, spare, share), total = room, 0.0
    for first in range(0, len(data.y), len(spare)):
        x, y = data.x[first : first + len(spare)], data.y[first : first + len(spare)]
        z = scores[: len(w) * len(y)].reshape(len(w), len(y))
        product_transposed(w, x, z)
        for k in range(len(w)):
            for row in range(len(y)):
                z[k, row] += bias[k]
        total += score_to_slope(loss, z, y, spare)
        if len(gradient):
            product(z, x, share)
        for k in range(len(gradient)):
            for row in range(len(y)):
                gradient[k, 0] += z[k, row]
            for j in range(w.shape[1]):
                gradient[k, 1 + j] += share[k, j]
    return total


@inlined
def _load(data: Rows, picked: Ints, inputs: Floats, answers: Floats) -> None:
    """Copy the picked rows into the columns of `inputs`."""
    rows, features = len(picked), data.x.shape[1]
    a = inputs[: features * rows].reshape(features, rows)
    for row in range(rows):
        answers[row] = data.y[picked[row]]
    # Eight rows at a time, so that both the reads and the writes use whole cache lines.
    for first in range(0, rows - 7, 8):
        for j in range(features):
            for k in range(8):
                a[j, np.uint64(first + k)] = data.x[np.uint64(picked[np.uint64(first + k)]), j]
    for row in range(rows - rows % 8, rows):
        for j in range(features):
            a[j, row] = data.x[picked[row], j]
