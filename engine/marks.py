"""The few things that a view can ask to have drawn. Plain arrays, with no word of any toolkit."""

from dataclasses import dataclass
from typing import Literal

from sketchfit.engine.typedefs import Floats


@dataclass(frozen=True)
class Series:
    """The n-th of a set of colours that only need telling apart, such as pinned runs."""

    index: int


Role = Literal["ink", "muted", "fit", "train", "test", "truth", "positive", "negative", "warning"]
# A role in the theme, a series, or a class by its slot in `Dataset.classes`.
Colour = Role | Series | int


@dataclass(frozen=True, eq=False)
class Curves:
    """Lines through the points, broken wherever there is a NaN."""

    x: Floats
    y: Floats
    colour: Colour = "fit"
    width: float = 2.0
    dashed: bool = False
    label: str = ""


Mark = Curves


@dataclass(frozen=True, eq=False)
class Figure:
    """What one view shows at one step, back to front."""

    marks: tuple[Mark, ...]
    caption: str = ""
