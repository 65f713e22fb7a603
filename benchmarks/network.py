"""Neural networks: the same layers, optimiser, batch and number of passes on each side."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.datasets import make_circles, make_classification
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from benchmarks.harness import Row, compare
from sketchfit.engine import NeuralNetwork
from sketchfit.engine.typedefs import Floats


def rows() -> Iterator[Row]:
    x, y = make_circles(500, noise=0.1, factor=0.5, random_state=0)
    small = NeuralNetwork(
        layers=(8, 8), activation="tanh", solver="gd", rate=0.03, batch=10, steps=100, l2=0, tol=0
    )
    yield _race("2-8-8 tanh network, 500 points, batch 10, 100 passes", small, scale(x), y, 60)

    x, y = make_classification(10_000, 784, n_informative=40, n_classes=10, random_state=0)
    x = scale(x).astype(np.float32)
    large = small.changed(
        layers=(128,), activation="relu", solver="adam", rate=0.001, batch=128, steps=10
    )
    work = "784-128-10 ReLU network, Adam, batch 128, 10,000 rows, 10 passes"
    yield _race(work, large, x, y, 3)
    if find_spec("torch"):
        peer = {"PyTorch": lambda: _TorchNetwork(large, x, y)}
        yield compare(work, lambda: large.fit(x, y), dict(peer), 1.5, lambda f: _right(f, x, y))

    x, y = make_classification(500, 10, n_informative=6, random_state=0)
    x = scale(x)
    yield compare(
        "network with each side's defaults, 500 × 10",
        lambda: NeuralNetwork().fit(x, y),
        {"scikit-learn": lambda: MLPClassifier(random_state=0).fit(x, y)},
        1,
        lambda fitted: _right(fitted, x, y),
    )


def _race(work: str, model: Any, x: Floats, y: Any, target: float) -> Row:
    peer = MLPClassifier(
        model.layers,
        model.activation,
        solver={"gd": "sgd", "adam": "adam"}[model.solver],
        alpha=0,
        batch_size=model.batch,
        learning_rate_init=model.rate,
        momentum=0,
        max_iter=model.steps,
        n_iter_no_change=model.steps,
        random_state=0,
    )
    peers = {"scikit-learn": lambda: peer.fit(x, y)}
    return compare(work, lambda: model.fit(x, y), dict(peers), target, lambda f: _right(f, x, y))


def _right(fitted: Any, x: Floats, y: Any) -> str:
    return f"{np.mean(fitted.predict(x) == y):.1%}"


class _TorchNetwork:
    """A hand-written loop with the fused optimiser, which is PyTorch at its quickest on a CPU."""

    def __init__(self, model: Any, x: Floats, y: Any) -> None:
        torch = self.torch = import_module("torch")
        torch.manual_seed(0)
        nn, (units,) = torch.nn, model.layers
        self.net = nn.Sequential(
            nn.Linear(x.shape[1], units), nn.ReLU(), nn.Linear(units, int(y.max()) + 1)
        )
        optimiser = torch.optim.Adam(self.net.parameters(), model.rate, fused=True)
        inputs, answers = torch.from_numpy(x), torch.from_numpy(y)
        for _ in range(model.steps):
            for batch in torch.randperm(len(x)).split(model.batch):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.net(inputs[batch]), answers[batch]).backward()
                optimiser.step()

    def predict(self, x: Floats) -> Any:
        return self.net(self.torch.from_numpy(x)).argmax(1).numpy()
