"""What a view is, and what it is given to draw from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sketchfit.engine.experiments.pins import Pin
from sketchfit.engine.marks import Figure
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot


@dataclass(frozen=True)
class Viewport:
    """The part of feature space that the canvas shows."""

    # The features across and up. With only one, up is the target: its value, or for classes the
    # probability from 0 to 1.
    columns: tuple[int, ...]
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    held: tuple[float, ...]  # a raw value for every feature: where the slice is taken
    pixels: tuple[int, int]
    covered: bool = False  # by the board, so nothing need be drawn on it


@dataclass(frozen=True)
class Scene:
    snapshot: Snapshot  # the step being shown
    run: Run
    viewport: Viewport | None
    pins: tuple[Pin, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # the user's choices for this view
    moving: bool = False  # another frame follows at once, so a rougher picture will do
    # This view's own cache. It is emptied when the data or the settings change.
    memo: dict[Any, Any] = field(default_factory=dict)

    @property
    def canvas(self) -> Viewport:
        """The viewport, for a view that applies only when there is one."""
        assert self.viewport
        return self.viewport

    @property
    def size(self) -> tuple[float, float]:
        """The pixels that a tab has to draw in."""
        width, height = self.options.get("size", (320, 280))
        return max(width, 120), max(height, 100)

    @property
    def line(self) -> float:
        """The height of a line of text in a tab, which diagrams are measured by."""
        return float(self.options.get("line", 15))


@dataclass(frozen=True)
class View:
    key: str
    title: str
    help: str
    place: Literal["canvas", "tab", "board"]  # over the points, beside them, or in their place
    draw: Callable[[Scene], Figure]
    applies: Callable[[Snapshot, Viewport | None], bool] = lambda snapshot, viewport: True
    default: bool = False  # for the canvas: on until the user turns it off
    listed: bool = True  # false for one that serves another part of the window, and has no switch
