"""Small datasets, and ways to draw a view and read its figure, for the tests of the views."""

import numpy as np

from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.marks import Table
from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.engine.views.scene import Scene, Viewport

BLOBS = Recipe(classes=3, noise=0.4, count=150).generate()
MOONS = Recipe(shape="moons", noise=0.25, count=120).generate()
CUBIC = Recipe(shape="polynomial", count=40).generate()
HILLS = Recipe(shape="surface", count=80).generate()


def viewport_of(data):
    columns = (0, 1)[: len(data.features)]
    up = data.x[:, 1] if len(columns) == 2 else data.y
    spans = [(np.nanmin(v) - 0.5, np.nanmax(v) + 0.5) for v in (data.x[:, 0], up)]
    return Viewport(columns, *spans, tuple(np.nan_to_num(data.x[0])), (690, 500))


def draw(key, run, moving=False, pins=(), **options):
    scene = Scene(run.now(), run, viewport_of(run.data), pins, options, moving)
    with np.errstate(all="ignore"):
        return VIEWS[key].draw(scene)


def labelled(figure, label):
    (mark,) = (mark for mark in figure.marks if getattr(mark, "label", None) == label)
    return mark


def points(mark):
    both = np.column_stack([mark.x, mark.y])
    return both[~np.isnan(both).any(axis=1)]


def value(text):
    raised = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
    return float(text.replace("×10", "e").translate(raised))


def columns(figure, first_title, wanted=None):
    table = next(
        block
        for block in figure.blocks
        if isinstance(block, Table) and block.header[0] == first_title
        and (wanted is None or wanted in block.header)
    )  # fmt: skip
    cells = np.array([[value(text) for text in row[1:]] for row in table.rows])
    return dict(zip(table.header[1:], cells.T, strict=True))
