"""What a neuron does to its weighted sum z: each function beside its slope."""

import math
from typing import Literal, get_args

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.exponential import exp
from sketchfit.engine.typedefs import Floats

Activation = Literal["tanh", "relu", "leaky-relu", "sigmoid", "gelu", "sine", "linear"]
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)
TANH, RELU, LEAKY_RELU, SIGMOID, GELU, SINE, LINEAR = range(len(ACTIVATIONS))

LEAK = 0.01
# GELU in its usual tanh form: z·σ(az + bz³).
GELU_A = 2 * math.sqrt(2 / math.pi)
GELU_B = 0.044715 * GELU_A

# Starting weights have deviation gain/√inputs, so that signals keep their size from layer to
# layer: the gain makes up for what the function loses.
GAINS: dict[Activation, float] = {
    "tanh": 1.0,
    "relu": math.sqrt(2),
    "leaky-relu": math.sqrt(2),
    "sigmoid": 4.0,
    "gelu": math.sqrt(2),
    "sine": math.sqrt(2),
    "linear": 1.0,
}


@compiled
def activate(kind: int, values: Floats, slopes: Floats) -> None:
    """Replace each z in `values` by f(z), and put f′(z) in `slopes`."""
    count = len(values)
    if kind == TANH:
        for i in range(count):
            a = 1 - 2 / (exp(2.0 * values[i]) + 1)
            values[i], slopes[i] = a, 1 - a * a
    elif kind in (RELU, LEAKY_RELU):
        leak = LEAK if kind == LEAKY_RELU else 0.0
        for i in range(count):
            slope = 1.0 if values[i] > 0 else leak
            values[i], slopes[i] = slope * values[i], slope
    elif kind == SIGMOID:
        for i in range(count):
            a = 1 / (1 + exp(-1.0 * values[i]))
            values[i], slopes[i] = a, a * (1 - a)
    elif kind == GELU:
        for i in range(count):
            z = values[i]
            gate = 1 / (1 + exp(-GELU_A * z - GELU_B * z * z * z))
            values[i] = z * gate
            slopes[i] = gate + z * gate * (1 - gate) * (GELU_A + 3 * GELU_B * z * z)
    elif kind == SINE:
        for i in range(count):
            values[i], slopes[i] = math.sin(values[i]), math.cos(values[i])
    else:
        for i in range(count):
            slopes[i] = 1
