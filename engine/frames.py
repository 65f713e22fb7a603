"""A frame: everything the window draws for one step, worked out away from the window's thread."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from sketchfit.engine.errors import InputError, NeedsMoreData
from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.experiments.pins import PLOTTED_POINTS, Pin
from sketchfit.engine.marks import Figure
from sketchfit.engine.training.findings import Finding
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats
from sketchfit.engine.views.catalogue import views_for
from sketchfit.engine.views.scene import Scene, View, Viewport

Part = TypeVar("Part")

# While training, a part that took t seconds is not worked out again for this many times t.
_CANVAS_REST, _SIDE_REST = 2, 25


@dataclass(frozen=True)
class Request:
    """What the window has on show. A view that is not asked for costs nothing."""

    viewport: Viewport | None = None
    # Views that the user turned on or off. The rest follow `View.default`.
    shown: Mapping[str, bool] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def wants(self, view: View) -> bool:
        return self.shown.get(view.key, view.default)


@dataclass(frozen=True, eq=False)
class Frame:
    snapshot: Snapshot | None = None  # the step shown
    message: str = ""  # why there is no snapshot
    refused: bool = False  # that reason is the user's to put right
    running: bool = False
    in_past: bool = False
    newest_step: int = 0
    history: Floats = field(default_factory=lambda: np.empty((0, 3)))  # step, train, test
    changes: tuple[tuple[int, str], ...] = ()
    # While training, these can be a few frames old. Each is the very same object until it changes.
    scored: Snapshot | None = None  # with its `costs` and `headline` ready
    findings: tuple[Finding, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)  # the values of automatic settings
    views: tuple[View, ...] = ()  # all that apply
    figures: Mapping[str, Figure] = field(default_factory=dict)  # those that were asked for
    pins: tuple[Pin, ...] = ()


@dataclass
class _Kept:
    value: Any
    inputs: object
    snapshot: Snapshot
    rough: bool
    fresh_until: float


class Framer:
    """Makes frames, and keeps a slow view from slowing the others or the training."""

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._memos: dict[str, dict[Any, Any]] = {}
        self._learner: object = None

    def frame(self, lab: Lab, request: Request, running: bool, moving: bool) -> Frame:
        """`moving` says that more frames are coming, so slow parts may lag. Else all is exact."""
        snapshot, run, pins = lab.shown(), lab.live, lab.current_pins()
        if snapshot is None or run is None:
            refused = lab.refusal is not None and not isinstance(lab.refusal, NeedsMoreData)
            return Frame(message=str(lab.refusal or ""), refused=refused, pins=pins)
        if snapshot.learner is not self._learner:
            same_kind = type(snapshot.learner) is type(self._learner)
            self._learner, self._memos = snapshot.learner, {}
            if not (moving and same_kind and snapshot.step):
                self._kept = {}

        def part(key: str, work: Callable[[], Part], inputs: object = None, rest: int = 0) -> Part:
            return self._part(key, work, inputs, snapshot, moving, rest or _SIDE_REST)

        views, figures = views_for(snapshot, request.viewport), {}
        for view in filter(request.wants, views):
            options, memo = request.options.get(view.key, {}), self._memos.setdefault(view.key, {})
            scene = Scene(snapshot, run, request.viewport, pins, options, moving, memo)
            inputs = request.viewport, options, [pin.name for pin in pins]
            rest = _CANVAS_REST if view.place == "canvas" else _SIDE_REST
            figures[view.key] = part(view.key, partial(_drawn, view, scene), inputs, rest)
        return Frame(
            snapshot,
            running=running,
            in_past=lab.cursor is not None,
            newest_step=run.step,
            history=run.history.sample(PLOTTED_POINTS),
            changes=tuple(run.changes),
            scored=part(" scored", partial(_scored, snapshot)),
            findings=part(" findings", partial(_findings, snapshot), snapshot.status, 60),
            chosen=snapshot.learner.chosen(snapshot.state),
            views=views,
            figures=figures,
            pins=pins,
        )

    def _part(
        self,
        key: str,
        work: Callable[[], Part],
        inputs: object,
        snapshot: Snapshot,
        moving: bool,
        rest: int,
    ) -> Part:
        kept, now = self._kept.get(key), time.perf_counter()
        good = kept is not None and kept.inputs == inputs
        if kept and good:
            exact = kept.snapshot is snapshot and (moving or not kept.rough)
            good = exact or (moving and now < kept.fresh_until)
        if kept is None or not good:
            value, done = work(), time.perf_counter()
            fresh_until = done + min(rest * (done - now), max(0.5, 4 * (done - now)))
            kept = self._kept[key] = _Kept(value, inputs, snapshot, moving, fresh_until)
        result: Part = kept.value
        return result


def _scored(snapshot: Snapshot) -> Snapshot:
    _ = snapshot.costs, snapshot.headline
    return snapshot


def _findings(snapshot: Snapshot) -> tuple[Finding, ...]:
    try:
        return tuple(snapshot.findings)
    except Exception:  # advice is not worth the run
        logging.getLogger(__name__).exception("The findings failed")
        return ()


def _drawn(view: View, scene: Scene) -> Figure:
    try:
        with np.errstate(all="ignore"):
            return view.draw(scene)
    except InputError as error:
        return Figure((), caption=str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("The view %s failed", view.key)
        return Figure((), caption=f"This view failed ({type(error).__name__}: {error}).")
