"""The numbers behind the views of an SVM and of an RBF network."""

import numpy as np
import pytest
from figures import BLOBS, CUBIC, MOONS, draw, labelled, points

from sketchfit.engine import SVM, RBFNetwork
from sketchfit.engine.marks import Curves


def test_bumps_sum_to_the_fit_and_centres_are_where_they_peak():
    run = RBFNetwork(centres=5).start(CUBIC).advance()
    curves, bias = draw("bumps", run).marks, run.state.weights[0]
    assert np.allclose(bias + sum(c.y for c in curves), run.predict(curves[0].x[:, None]))
    peaks = [curve.x[np.abs(curve.y).argmax()] for curve in curves]
    assert np.allclose(labelled(draw("centres", run), "centre").x, peaks, atol=0.03)


def distance_to(line, places):
    start, along = np.column_stack([line.x, line.y])[:-1], np.diff([line.x, line.y]).T
    share = np.sum((places[:, None] - start) * along, axis=2) / (np.sum(along**2, axis=1) + 1e-30)
    nearest = start + share.clip(0, 1)[..., None] * along
    return np.nanmin(np.linalg.norm(nearest - places[:, None], axis=2), axis=1)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("data", [MOONS, BLOBS], ids=["two", "three"])
def test_margins_pass_through_the_free_support_vectors(kernel, data):
    from sklearn.svm import SVC

    figure = draw("margins", SVM(kernel=kernel, C=2, tol=1e-8).start(data).advance())
    x = (data.x - data.x.mean(axis=0)) / data.x.std(axis=0)
    referee = SVC(kernel=kernel, C=2, tol=1e-8).fit(x, data.y)
    at_c = np.abs(referee.dual_coef_).max(axis=0) > 2 - 1e-9
    free, bounded = (points(labelled(figure, k)) for k in ("free support vector", "bounded, α = C"))
    assert np.array_equal(free, data.x[np.sort(referee.support_[~at_c])])
    assert np.array_equal(bounded, data.x[np.sort(referee.support_[at_c])])
    lines = [mark for mark in figure.marks if isinstance(mark, Curves) and mark.dashed]
    ends = labelled(figure, "slack")
    ends = np.column_stack([ends.x, ends.y])[1::3]
    assert len(free) and np.isfinite(ends[:, 0]).mean() > 0.7
    for places, near in (free, 0.02), (ends[np.isfinite(ends[:, 0])], 0.1):
        assert np.min([distance_to(line, places) for line in lines], axis=0).max() < near


def test_free_support_vectors_lie_on_the_tube():
    figure = draw("margins", SVM(epsilon=0.4, C=10).start(CUBIC).advance())
    tube, (x, y) = labelled(figure, "ε-tube"), points(labelled(figure, "free support vector")).T
    gaps = [np.abs(np.interp(x, tube.x, edge) - y) for edge in (tube.low, tube.high)]
    assert len(x) and np.min(gaps, axis=0).max() < 1e-3


def test_primal_and_dual_close_in_on_each_other():
    run = SVM(kernel="linear", scale="none").start(MOONS).advance(15)
    layer, y = run.now().predictor.stages[-2], 2 * MOONS.y - 1
    hinge = np.maximum(0, 1 - y * layer.apply(MOONS.x)[:, 0]).sum()
    assert labelled(draw("duality", run), "primal").y[-1] == pytest.approx(
        np.sum(layer.weights**2) / 2 + hinge
    )
    primal, dual = (labelled(draw("duality", run.advance()), k).y for k in ("primal", "dual"))
    assert len(dual) > 10 and np.all(np.diff(dual) >= 0) and primal.min() >= dual.max() - 1e-9
    assert primal[-1] == pytest.approx(dual[-1], rel=1e-3)
