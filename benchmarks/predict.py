"""Predicting with a fitted model: one row, and many."""

from collections.abc import Iterator
from functools import partial

from sklearn import linear_model
from sklearn.neural_network import MLPClassifier

from benchmarks.harness import Row, compare
from benchmarks.linear import table
from sketchfit.engine import LinearRegression, LogisticRegression, NeuralNetwork


def rows() -> Iterator[Row]:
    x, y = table(500_000, 20)
    network = NeuralNetwork(layers=(32, 32), activation="tanh", steps=5)
    for name, model, peer, target in (
        ("linear", LinearRegression(), linear_model.LinearRegression(), y),
        ("logistic", LogisticRegression(), linear_model.LogisticRegression(), y > 0),
        ("20-32-32 network", network, MLPClassifier((32, 32), "tanh", max_iter=5), y > 0),
    ):
        ours, theirs = model.fit(x[:1000], target[:1000]), peer.fit(x[:1000], target[:1000])
        for count in (1, len(x)):
            yield compare(
                f"predict, {name}, {count:,} × {x.shape[1]}",
                partial(ours.predict, x[:count]),
                {"scikit-learn": partial(theirs.predict, x[:count])},
            )
