"""A model's scores over a plane, for drawing its regions."""

import numpy as np

from sketchfit.engine.maths.kernels import kernel_matrix
from sketchfit.engine.prediction.predictor import Predictor, run_stages
from sketchfit.engine.prediction.stages import Affine, Encode, Kernel, Scale
from sketchfit.engine.typedefs import Bools, Floats

# Smaller factors add nothing, and their products would be subnormal numbers, which are slow.
_NEGLIGIBLE = 1e-100


def scores_on_grid(
    predictor: Predictor, base_row: Floats, columns: tuple[int, int], xs: Floats, ys: Floats
) -> Floats:
    """[len(ys), len(xs), outputs]: the scores of a raw row as its two `columns` run over a grid."""

    def rows(x: Floats, y: Floats) -> Floats:
        table = np.tile(np.asarray(base_row, dtype=np.float64), (len(x), 1))
        table[:, columns[0]], table[:, columns[1]] = x, y
        return table

    match predictor.stages:
        case (*before, Kernel(name="rbf") as bumps, Affine() as layer, _) if all(
            isinstance(stage, Encode | Scale) for stage in before
        ):
            across = run_stages(before, rows(xs, np.full(len(xs), ys[0])))
            down = run_stages(before, rows(np.full(len(ys), xs[0]), ys))
            return _sum_of_bumps(bumps, layer, across, down)
    scores = predictor.scores(rows(np.tile(xs, len(ys)), np.repeat(ys, len(xs))))
    return scores.reshape(len(ys), len(xs), -1)


def _sum_of_bumps(bumps: Kernel, layer: Affine, across: Floats, down: Floats) -> Floats:
    """exp(−γ(dx² + dy²)) = exp(−γ·dx²)·exp(−γ·dy²), so the grid is a product of two thin tables."""

    def factor(points: Floats, columns: Bools) -> Floats:
        values = kernel_matrix("rbf", points[:, columns], bumps.vectors[:, columns], bumps.gamma)
        return np.where(values < _NEGLIGIBLE, 0.0, values)

    vertical = (down != down[0]).any(axis=0)
    by_x, by_y = factor(across, ~vertical), factor(down, vertical)
    scores = np.empty((len(down), len(across), len(layer.bias)))
    for output, weights in enumerate(layer.weights):
        used = slice(None) if weights.all() else np.flatnonzero(weights)
        scores[:, :, output] = (by_y[:, used] * weights[used]) @ by_x[:, used].T
    scores += layer.bias
    return scores
