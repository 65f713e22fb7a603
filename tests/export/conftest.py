import numpy as np
import pytest

from sketchfit.engine.data.dataset import Dataset, Feature

MIXED = (
    Feature("size"),
    Feature("colour", "category", ("blue", "red", "2")),
    Feature("day", "date"),
)
NUMBERS = (Feature("a"), Feature("b"))


@pytest.fixture(scope="session")
def make_data():
    """Forty rows with gaps: for regression, or with these classes."""

    def make(classes=None, mixed=False, rows=40):
        random = np.random.default_rng(1)
        x = random.uniform(1, 5, (rows, 2)).round(3)
        y = np.sin(x[:, 0]) + x[:, 1] + random.normal(0, 0.7, rows) + 3
        if mixed:
            days = 19_000 + np.round(20 * x[:, 1])
            x = np.column_stack([x[:, 0], random.integers(0, 3, rows), days])
        x[np.arange(x.shape[1]), np.arange(x.shape[1])] = np.nan
        if classes:
            y = np.argsort(np.argsort(y)) * len(classes) // rows
        return Dataset.of(MIXED if mixed else NUMBERS, "y", classes, x, y)

    return make
