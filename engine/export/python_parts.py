"""The fixed pieces of an exported Python file."""

from sketchfit.engine.maths.activations import GELU_A, GELU_B, LEAK
from sketchfit.engine.maths.kernels import LOWEST_EXPONENT

HEADER = '''"""A model fitted with Sketchfit. It needs numpy alone.

Call predict(rows) with raw values in the order of FEATURES, or with a data frame.
A missing value (None or NaN) is filled as it was in training.
"""

import numpy as np

'''

_VALUE = '''
def predict(rows):
    """The value of TARGET for each row."""
    return {}
'''
_LIKELIEST = '''
def predict(rows):
    """The likeliest class of each row."""
    return np.array(CLASSES)[{}]


def predict_proba(rows):
    """Each row's probabilities, in the order of CLASSES."""
    z = scores(rows){}
    odds = np.exp(z - z.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
'''
PREDICT = {
    "identity": _VALUE.format("scores(rows)[:, 0]"),
    "exp": _VALUE.format("np.exp(scores(rows)[:, 0])"),
    "softmax": _LIKELIEST.format("scores(rows).argmax(axis=1)", ""),
    "sigmoid": _LIKELIEST.format(
        "(scores(rows)[:, 0] > 0).astype(int)",
        "\n    z = np.hstack([np.zeros_like(z), z])  # the score is the second class's log-odds",
    ),
    "vote": '''
def predict(rows):
    """The class of each row that wins the most contests between two classes."""
    z = scores(rows)
    votes = np.zeros((len(z), len(CLASSES)))
    for score, earlier, later in zip(z.T, *np.triu_indices(len(CLASSES), 1)):
        votes[:, later] += score > 0
        votes[:, earlier] += score <= 0
    return np.array(CLASSES)[votes.argmax(axis=1)]
''',
}

SCORES = '''
def model(x):
    """From encoded rows to scores."""
{steps}
    return x


def scores(rows):
    x = encode(rows)
    with np.errstate(all="ignore"):
        z = np.vstack([model(block) for block in np.array_split(x, 1 + len(x) // 2000)])
    if not np.isfinite(z).all():
        row = np.isfinite(z).all(axis=1).argmin() + 1
        raise ValueError(f"The model is not defined at row {{row}}.")
    return z
'''

_DOT = "KERNEL_GAMMA * (x @ KERNEL_VECTORS.T) + KERNEL_COEF0"
KERNELS = {
    "linear": "x = x @ KERNEL_VECTORS.T",
    "polynomial": f"x = ({_DOT}) ** KERNEL_DEGREE",
    "sigmoid": f"x = np.tanh({_DOT})",
    "rbf": f"""origin = KERNEL_VECTORS.mean(axis=0)  # distances lose fewer digits from here
u, v = x - origin, KERNEL_VECTORS - origin
squared_distances = (u**2).sum(axis=1)[:, None] + (v**2).sum(axis=1) - 2 * u @ v.T
x = np.exp(np.clip(-KERNEL_GAMMA * squared_distances, {LOWEST_EXPONENT}, 0))""",
}

ACTIVATIONS = {
    "tanh": "x = np.tanh(x)",
    "relu": "x = np.maximum(x, 0)",
    "leaky-relu": f"x = np.maximum(x, {LEAK} * x)",
    "sigmoid": "x = 1 / (1 + np.exp(-x))",
    "gelu": f"x = x / (1 + np.exp(-{GELU_A} * x - {GELU_B} * x**3))  # GELU",
    "sine": "x = np.sin(x)",
    "linear": "# The activation is linear, so it changes nothing.",
}

READ_NUMBERS = '''
def encode(rows):
    """Raw rows as a matrix, with missing values filled."""
    x = as_table(rows).astype(float)
    return np.where(np.isnan(x), FILLS, x)
'''

READ_MIXED = '''
def encode(rows):
    """Raw rows as a matrix. A category becomes indicators of its levels after the first."""
    columns = []
    for name, fill, cells in zip(FEATURES, FILLS, as_table(rows, object).T):
        x = np.array([fill if is_missing(cell) else as_number(name, cell) for cell in cells])
        columns.append(x[:, None] == np.arange(1, len(LEVELS[name])) if name in LEVELS else x)
    return np.column_stack(columns).astype(float)


def is_missing(cell):
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or str(cell) in ("nan", "NaT", "<NA>")


def as_number(name, cell):
    """A date as days from 1970, and a category as the index of its level."""
    if name in DATES:
        return (np.datetime64(cell, "us") - np.datetime64("1970")) / np.timedelta64(1, "D")
    if name not in LEVELS:
        return float(cell)
    if str(cell) in LEVELS[name]:
        return LEVELS[name].index(str(cell))
    for index, level in enumerate(LEVELS[name]):
        if spelling(level) == spelling(cell):
            return index
    raise ValueError(f"{name!r} was never {cell!r} in training. Use one of {LEVELS[name]}.")


def spelling(label):
    """What "Red" shares with " red", and 3 with "3.0"."""
    return " ".join(str(label).split()).casefold().removesuffix(".0")
'''

AS_TABLE = """
def as_table(rows, dtype=None):
    if hasattr(rows, "columns"):  # a data frame
        if set(FEATURES) & set(rows.columns) or FEATURES[0] not in ("x", "x1"):
            rows = rows[FEATURES]
    table = np.asarray(rows, dtype=dtype)
    if table.ndim < 2 and (len(FEATURES) == 1 or table.size in (0, len(FEATURES))):
        table = table.reshape(-1, len(FEATURES))
    if table.ndim != 2 or table.shape[1] != len(FEATURES):
        raise ValueError(f"Each row needs a value for each of {FEATURES}.")
    return table
"""
