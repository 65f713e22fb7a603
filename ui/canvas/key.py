"""The key under a saved picture of the canvas, which has no toolbar or footer to explain it."""

from collections.abc import Iterable

from sketchfit.engine.data.cells import label_text
from sketchfit.engine.marks import Dots, Mark
from sketchfit.ui.canvas.plane import extent
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.canvas.sprites import class_look, value_looks
from sketchfit.ui.plots.legend import Named, Sample
from sketchfit.ui.theme import theme

_MOST_CLASSES = 60


def key_to(sketch: Sketch, marks: Iterable[Mark]) -> list[Named]:
    data, key = sketch.data, list[Named]()
    if data.classes is not None:
        for slot, label in enumerate(data.classes[:_MOST_CLASSES]):
            if (data.y == slot).any():
                key.append(Sample(label_text(label), *class_look(slot)))
    elif len(data) and not sketch.plane.shows_value(data):
        looks = value_looks(theme().colours)
        for value, look in zip(extent(data.y), (looks[0], looks[-1]), strict=True):
            key.append(Sample(f"{data.target} = {value:.4g}", *look))
    if data.held_out.any():
        key.append(Sample("held out", "o", theme().colours.muted, hollow=True))
    return key + [mark for mark in marks if isinstance(mark, Dots)]
