"""The views of data whose features are pixels."""

import numpy as np
import pytest
from figures import draw

from sketchfit.engine.examples.example import find_example


@pytest.fixture(scope="module")
def digits():
    example = find_example("digits")
    return example.model().start(example.dataset()).advance(150)


def test_weight_images_and_the_worst_mistakes(digits):
    image = draw("weight-images", digits).marks[0]
    weights = digits.learner.layer(digits.state)[:, 1:]
    assert np.array_equal(image.which.reshape(10, 64), weights > 0)
    x, y = digits.data.x[digits.data.held_out], digits.data.y[digits.data.held_out].astype(int)
    chances = digits.now().predict_proba(x)
    row = np.argmin(chances[np.arange(len(y)), y] / chances.max(axis=1))
    image, words = draw("worst", digits).marks
    assert np.allclose(x.max() * image.strength[0].ravel(), x[row])
    assert words.texts[0] == f"{y[row]} as {chances[row].argmax()}"


TURN = np.linspace(0, 2 * np.pi, 20)
DRAWINGS = {
    0: np.column_stack([0.3 + 0.15 * np.cos(TURN), 0.4 + 0.25 * np.sin(TURN)]),
    1: [(0.8, 0.2), (0.8, 0.9)],
    2: [(0.3, 0.3), (0.45, 0.15), (0.62, 0.25), (0.6, 0.45), (0.3, 0.85), (0.75, 0.85)],
    3: [(0.3, 0.2), (0.6, 0.15), (0.65, 0.3), (0.45, 0.48), (0.7, 0.62), (0.6, 0.85), (0.3, 0.82)],
    6: [(0.6, 0.1), (0.35, 0.4), (0.3, 0.75), (0.5, 0.9), (0.7, 0.75), (0.55, 0.55), (0.33, 0.62)],
    7: [(0.2, 0.2), (0.7, 0.2), (0.4, 0.85)],
}


@pytest.mark.parametrize("digit", DRAWINGS)
def test_the_pad_reads_a_digit_wherever_it_is_drawn(digits, digit):
    stroke = tuple(map(tuple, DRAWINGS[digit]))
    assert f"reads this as {digit}." in draw("pad", digits, strokes=(stroke,)).caption


def test_the_wall_of_images_marks_exactly_those_that_are_misread(digits):
    for run in digits.branch(1), digits:
        red, images, words = draw("readings", run, size=(760, 420)).marks
        x = images.strength.reshape(-1, 64)
        actual = [int(run.data.y[(run.data.x == row).all(axis=1)][0]) for row in x]
        assert actual == np.repeat(range(10), 6).tolist()
        read = run.predict(x)
        assert words.texts == [f"as {k}" * int(k != y) for k, y in zip(read, actual, strict=True)]
        assert len(red.boxes) == np.sum(read != actual) > 0
    assert not len(draw("readings", digits.branch(0)).marks[0].boxes)
