"""The numbers behind the views of a neural network."""

import numpy as np
from figures import MOONS, draw, points

from sketchfit.engine import NeuralNetwork
from sketchfit.engine.marks import Curves, Labels


def test_a_neuron_and_a_warp_are_what_the_layer_computes():
    run = NeuralNetwork(layers=(2, 3), activation="tanh", scale="none").start(MOONS).advance(20)
    first = run.learner.objective.layers(run.state.weights)[0].astype(float)

    def layer(x):
        return np.tanh(x @ first[:, 1:].T + first[:, 0])

    dots = draw("warp", run, layer=0).marks[1]
    assert np.allclose(points(dots), layer(MOONS.x[MOONS.y == 0]), atol=1e-6)
    (image,) = draw("neuron", run, layer=1, unit=1).marks
    left, right, bottom, top = image.boxes[0]
    corners = layer(np.array([[left, bottom], [right, bottom], [left, top], [right, top]]))[:, 1]
    shown = (image.strength * (2 * image.which - 1))[0, [0, 0, -1, -1], [0, -1, 0, -1]]
    assert np.allclose(shown / np.abs(shown).max(), corners / np.abs(corners).max(), atol=0.02)


def test_the_diagram_has_an_edge_of_the_right_sign_for_each_weight():
    run = NeuralNetwork(layers=(3, 2)).start(MOONS).advance(30)
    figure, layers = draw("network", run), run.learner.objective.layers(run.state.weights)
    weights = np.concatenate([layer[:, 1:].ravel() for layer in layers])
    for colour, sign in ("positive", 1), ("negative", -1):
        edges = sum(len(m.x) // 3 for m in figure.marks if getattr(m, "colour", "") == colour)
        assert edges == np.sum(sign * weights > 0.02)
    offered = {spot.settings["layers"] for spot in figure.spots if spot.button}
    assert offered == {(3,), (3, 2, 2), (2, 2), (4, 2), (3, 1), (3, 3)}


def test_a_large_network_is_drawn_in_part():
    figure = draw("network", NeuralNetwork(layers=(256,) * 8).start(MOONS), moving=True)
    assert sum(len(mark.x) for mark in figure.marks if isinstance(mark, Curves)) <= 900
    texts = [text for mark in figure.marks if isinstance(mark, Labels) for text in mark.texts]
    assert "…" in texts and "8 hidden layers" in texts and any(t.startswith("+24") for t in texts)
