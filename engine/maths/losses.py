"""How wrong a score z is for a row whose answer is y: each loss beside its slope ∂loss/∂z.

squared    (z − y)²                  2(z − y)
logistic   log(1 + eᶻ) − yz          σ(z) − y              y is 0 or 1
softmax    log Σₖ exp(zₖ) − z_y      pₖ − [k = y]          y is the index of a class
"""

import math

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.exponential import exp
from sketchfit.engine.typedefs import Floats

SQUARED, LOGISTIC, SOFTMAX = range(3)

# The largest second derivative of each loss, which sets the largest stable rate of descent.
CURVATURE = {SQUARED: 2.0, LOGISTIC: 0.25, SOFTMAX: 0.5}


@compiled
def score_to_slope(kind: int, z: Floats, y: Floats, spare: Floats) -> float:
    """Return the summed loss of scores z [outputs, rows], and replace them by its slopes."""
    rows, total = z.shape[1], 0.0
    if kind == SQUARED:
        for i in range(rows):
            error = z[0, i] - y[i]
            total += error * error
            z[0, i] = 2 * error
    elif kind == LOGISTIC:
        # log(1 + eᶻ) = max(z, 0) + log(1 + e^−|z|) cannot overflow. One log of a product stands
        # for a sum of logs: each factor is at most 2, and there are under a thousand of them.
        product = 1.0
        for i in range(rows):
            sign = 1.0 - 2.0 * y[i]
            against = sign * z[0, i]  # the log-odds of the wrong class
            small = exp(-abs(against))
            total += max(against, 0.0)
            product *= 1 + small
            z[0, i] = sign * (1.0 if against > 0 else small) / (1 + small)
        total += math.log(product)
    else:
        total = _softmax(z, y, spare)
    return total


@compiled
def _softmax(z: Floats, y: Floats, per_row: Floats) -> float:
    classes, rows = z.shape
    for i in range(rows):
        per_row[i] = z[0, i]
    for k in range(1, classes):
        for i in range(rows):
            per_row[i] = max(per_row[i], z[k, i])
    total = 0.0
    for i in range(rows):
        total += per_row[i] - z[np.uint64(y[i]), i]
    # With each row's largest score taken off, exp cannot overflow.
    for k in range(classes):
        for i in range(rows):
            z[k, i] = exp(z[k, i] - per_row[i])
    for i in range(rows):
        per_row[i] = z[0, i]
    for k in range(1, classes):
        for i in range(rows):
            per_row[i] += z[k, i]
    for k in range(classes):
        for i in range(rows):
            z[k, i] /= per_row[i]
    product = 1.0
    for i in range(rows):
        z[np.uint64(y[i]), i] -= 1
        product *= per_row[i]
        if product > 1e200:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


def log_probabilities(scores: Floats) -> Floats:
    """Scores [rows, outputs] as log-probabilities of each class. One score is a log-odds."""
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    # numpy reduces quickly along a long axis and slowly along a short one.
    by_class = np.array(scores.T, order="C")
    by_class -= by_class.max(axis=0)
    by_class -= np.log(np.exp(by_class).sum(axis=0))
    return by_class.T
