"""The dataset's split and edits, its patches, and its scaling."""

import numpy as np
import pytest

from sketchfit.engine import LinearRegression
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.data.patch import Patch
from sketchfit.engine.errors import InputError
from sketchfit.engine.training.problem import prepare


def test_a_hold_out_takes_the_same_share_of_each_class_and_leaves_a_lone_row_to_train():
    y = [0] * 80 + [1] * 19 + [2]
    data = Dataset.of((Feature("x"),), "y", ("a", "b", "c"), np.arange(100), y)
    for seed in range(20):
        split = data.hold_out(0.25, seed)
        common, rare, lone = np.bincount(split.y[split.held_out].astype(int), minlength=3)
        assert (common, lone) == (20, 0) and rare in (4, 5)
    with pytest.raises(InputError, match="below 1"):
        data.hold_out(1)


def test_added_points_are_held_out_at_the_same_rate_and_old_ones_stay_put():
    first = data = Recipe(count=50).generate().hold_out(0.3)
    for _ in range(400):
        data = data.add([0, 0], 0)
    assert np.array_equal(data.held_out[:50], first.held_out)
    assert data.held_out[50:].mean() == pytest.approx(0.3, abs=0.06)


def test_a_patch_gives_back_its_dataset_after_any_edits():
    random, data, patch = np.random.default_rng(0), Recipe(count=300).generate(), None
    patched = 0
    for _ in range(150):
        rows = random.choice([0, len(data) - 1, *random.integers(len(data), size=2)], 2)
        data = [
            data.add(random.normal(size=2), 1),
            data.remove(rows),
            data.change(rows, x=[np.nan, random.normal()]),
            data.change(rows, y=0),
        ][random.integers(4)]
        patch = Patch.after(patch, data)
        patched += patch.base is not data
        for name in ("x", "y", "held_out", "ids"):
            np.testing.assert_array_equal(getattr(patch.dataset(), name), getattr(data, name))
    assert patched > 120


@pytest.mark.parametrize("offset", [0, 1e9])
def test_scaling_and_filling_go_by_the_training_rows(offset):
    data = Recipe(count=40).generate().hold_out(0.25)
    data = data.change(slice(None), x=data.x + offset).change(data.held_out, x=[np.nan, 1e12])
    x = data.x[~data.held_out]
    standard = prepare(data, "standard")
    np.testing.assert_allclose(standard.train.x, (x - x.mean(0)) / x.std(0), atol=1e-6)
    np.testing.assert_allclose(standard.summary.mean, standard.train.x.mean(0), atol=1e-14)
    np.testing.assert_allclose(standard.test.x[:, 0], 0, atol=1e-12)
    ranged = prepare(data, "minmax").train.x
    np.testing.assert_allclose([ranged.min(0), ranged.max(0)], [[-1, -1], [1, 1]], atol=1e-6)


def test_a_basis_past_the_limit_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="the limit is 20,000"):
        LinearRegression(degree=30).fit(np.eye(30), np.arange(30))
