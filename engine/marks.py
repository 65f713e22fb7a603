"""The few things that a view can ask to have drawn. Plain arrays, with no word of any toolkit.

A figure is either a plot, whose marks have places, or a sheet, whose blocks follow each other down
the page. Widths and sizes are in pixels. A mark with a `label` is named in the legend.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sketchfit.engine.typedefs import Floats, Ints


@dataclass(frozen=True)
class Series:
    """The n-th of a set of colours that only need telling apart, such as pinned runs."""

    index: int


Role = Literal["ink", "muted", "fit", "train", "test", "truth", "positive", "negative", "warning"]
# A role in the theme, a series, or a class by its slot in `Dataset.classes`.
Colour = Role | Series | int
Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Curves:
    """Lines through the points, broken wherever there is a NaN."""

    x: Floats
    y: Floats
    colour: Colour = "fit"
    width: float = 2.0
    dashed: bool = False
    label: str = ""
    opacity: float = 1.0
    arrow: bool = False  # a head on the last point
    front: bool = False  # over the data's points, not behind them


@dataclass(frozen=True, eq=False)
class Dots:
    """A symbol at each point."""

    x: Floats
    y: Floats
    colour: Colour = "ink"
    size: float | Floats = 6.0
    symbol: Literal["dot", "ring", "collar", "box", "cross", "plus"] = "dot"
    label: str = ""
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Area:
    """The space between two curves."""

    x: Floats
    low: Floats
    high: Floats
    colour: Colour = "fit"
    label: str = ""
    opacity: float = 0.15


@dataclass(frozen=True, eq=False)
class Bars:
    boxes: Floats  # [bars, 4]: x from, x to, y from, y to
    colour: Colour = "fit"
    label: str = ""
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Images:
    """Grids of cells, each stretched over a box. Row 0 lies at the box's `y from`."""

    boxes: Floats  # [images, 4], as for bars
    strength: Floats  # [images, rows, columns]: each cell's opacity
    which: Ints  # the same shape: each cell's place in `colours`
    colours: tuple[Colour, ...]
    smooth: bool = True
    framed: bool = False


@dataclass(frozen=True, eq=False)
class Labels:
    """Plain text. `anchor` is the place on each text's box, from its top left, that is at x, y."""

    x: Floats
    y: Floats
    texts: Sequence[str]
    colour: Colour = "muted"
    anchor: tuple[float, float] = (0.5, 0.5)
    room: float = 200.0  # longer text is cut short


Mark = Curves | Dots | Area | Bars | Images | Labels


@dataclass(frozen=True)
class Words:
    text: str
    heading: bool = False


@dataclass(frozen=True)
class Formula:
    latex: str
    plain: str  # shown until it has been typeset, and copied as text


@dataclass(frozen=True)
class Table:
    """The first column names the rows, and the others hold numbers as text."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Words | Formula | Table


@dataclass(frozen=True)
class Axis:
    label: str
    span: Span
    log: bool = False  # the span and the marks are then powers of ten
    ticks: tuple[tuple[float, str], ...] | None = None  # instead of round numbers


@dataclass(frozen=True)
class Choice:
    """A list to choose from. The index chosen comes back as `Scene.options[key]`."""

    key: str
    label: str
    items: tuple[str, ...]
    chosen: int


@dataclass(frozen=True)
class Spot:
    """A box that answers to the pointer. One with a `button` text is drawn as a button."""

    box: tuple[float, float, float, float]  # as for bars
    tip: str
    button: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # a click makes these changes
    options: Mapping[str, Any] = field(default_factory=dict)  # a click sets these on this view
    # While the pointer is here, the canvas shows the view of this key with these options.
    preview: tuple[str, Mapping[str, Any]] | None = None


@dataclass(frozen=True, eq=False)
class Figure:
    """What one view shows at one step, back to front."""

    marks: tuple[Mark, ...] = ()
    caption: str = ""
    # Across and up. A tab without them is a diagram, in pixels from its top left corner.
    axes: tuple[Axis, Axis] | None = None
    blocks: tuple[Block, ...] = ()
    choices: tuple[Choice, ...] = ()
    spots: tuple[Spot, ...] = ()
    weights_at: Callable[[float, float], Floats] | None = None  # a click restarts from these
    # Dragging in this box adds to `Scene.options["strokes"]`, in shares of its width and height.
    pad: tuple[float, float, float, float] | None = None
    level: float | None = None  # a cost to rule across the cost plot
