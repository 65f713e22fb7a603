import runpy
from pathlib import Path

import numpy as np
import pytest

from sketchfit.engine.errors import InputError
from sketchfit.engine.examples import examples, find_example
from sketchfit.engine.examples.thumbnails import thumbnails
from sketchfit.engine.models.registry import models_for
from sketchfit.engine.views.catalogue import LOG_COST, VIEWS

WITH_POINTS = [name for name in examples() if not name.startswith("blank")]
MEANT_TO_GO_WRONG = {"rate-too-high": ["diverged"], "overfitting": ["overfit"]}


def test_the_public_names_are_there():
    names = "blank blank-regression line square-wave exponential blobs moons circles xor spiral"
    assert {*names.split(), "digits", "digits-01"} <= examples().keys()


@pytest.mark.parametrize("name", examples())
def test_an_example_is_well_formed(name):
    example = examples()[name]
    assert example.dataset().task == example.task == example.model().task
    assert set(example.views) <= {*VIEWS, LOG_COST}
    if example.lesson:
        title, *paragraphs = example.lesson.split("\n\n")
        assert title == example.title
        assert len(paragraphs) == 2
        assert paragraphs[-1].startswith("Try: ")
        assert len(example.lesson) < 560


@pytest.mark.parametrize("name", WITH_POINTS)
def test_an_example_moves_for_several_seconds_and_ends_within_half_a_minute(name):
    example = examples()[name]
    run = example.model().start(example.dataset()).advance()
    assert 5 <= run.step / example.speed <= 30
    start, after_two_seconds, end = (run.at(s).costs[0] for s in (0, 2 * example.speed, run.step))
    # The cost goes as the square of the distance that the fit has left to move.
    assert abs(end - after_two_seconds) > 0.04**2 * abs(end - start)
    assert [finding.code for finding in run.now().findings] == MEANT_TO_GO_WRONG.get(name, [])


@pytest.mark.parametrize("name", examples())
def test_any_fitting_model_can_take_an_example_over(name):
    example = examples()[name]
    for kind in models_for(example.task):
        model = example.model(kind.name)
        if kind.name != example.model_name:
            assert model == kind(task=example.task, scale=example.model().scale)


@pytest.mark.parametrize("model", ["svm", "rbf", "network"])
@pytest.mark.parametrize("name", ["moons", "circles", "xor"])
def test_default_models_learn_the_usual_patterns(name, model):
    (kind,) = [kind for kind in models_for("classification") if kind.name == model]
    assert kind().fit(examples()[name].dataset()).headline[0] >= 0.95


def test_an_override_wins_and_brings_in_what_it_needs():
    wave = examples()["square-wave"]
    assert (wave.model(harmonics=3).harmonics, wave.model(harmonics=3).basis) == (3, "sine")
    assert wave.model(degree=2).basis == "polynomial"
    assert wave.model(solver="closed-form").solver == "closed-form"
    with pytest.raises(InputError, match="--rate does not apply with --solver closed-form"):
        wave.model(solver="closed-form", rate=0.1)
    with pytest.raises(InputError, match="is for regression"):
        wave.model("logistic")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean spiral"):
        find_example("spirals")


def test_the_digits_are_the_published_ones():
    from sklearn.datasets import load_digits

    data, (x, y) = examples()["digits"].dataset(), load_digits(return_X_y=True)
    assert data.image_shape == (8, 8)
    assert np.array_equal(16 * data.x, x)
    assert np.array_equal(data.y, y)


def test_thumbnails_show_the_examples_own_points():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "thumbnails.py"))
    stored = thumbnails()
    assert list(stored) == list(examples()), "run scripts/thumbnails.py"
    for name in WITH_POINTS:
        drawn = [mark["y"] for mark in script["thumbnail"](examples()[name]) if "size" in mark]
        assert stored[name]
        assert [mark.y.tolist() for mark in stored[name] if hasattr(mark, "size")] == drawn, name
