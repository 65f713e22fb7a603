"""Runs kept for comparison, and the table of how they differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sketchfit.engine.settings import declarations, typed
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats

MAX_PINS = 6
PLOTTED_POINTS = 600


@dataclass(frozen=True, eq=False)
class Pin:
    name: str
    colour: int  # a `Series` index that it keeps while others come and go
    run: Run
    snapshot: Snapshot
    history: Floats  # rows of step, train cost and test cost
    automatic: bool = False  # kept by a branch or a race, so it may give way to a newer one
    racing: bool = False  # it takes a step whenever the current run does

    @classmethod
    def of(
        cls, name: str, colour: int, run: Run, automatic: bool = False, racing: bool = False
    ) -> "Pin":
        history = run.history.sample(PLOTTED_POINTS)
        return cls(name, colour, run, _scored(run.now()), history, automatic, racing)

    def following(self, cursor: int | None) -> "Pin":
        """A racer is shown at the step that the current run is; any other pin, at its end."""
        run = self.run
        step = min(cursor, run.step) if self.racing and cursor is not None else run.step
        if step == self.snapshot.step:
            return self
        history = run.history.sample(PLOTTED_POINTS)
        return replace(self, snapshot=_scored(run.at(step)), history=history)


def _scored(snapshot: Snapshot) -> Snapshot:
    """Worked out here, so that the window only has to read them."""
    _ = snapshot.costs, snapshot.headline, snapshot.status
    return snapshot


def comparison(snapshots: Sequence[Snapshot]) -> dict[str, list[str]]:
    """Columns of text, a row per run: each setting that differs, then how each scored."""
    columns = {"Model": [snapshot.model.name for snapshot in snapshots]}
    for row, snapshot in enumerate(snapshots):
        model = snapshot.model
        for name, declared in declarations(type(model)).items():
            if model.applies(name) and declared.setting.group != "hidden":
                cells = columns.setdefault(declared.setting.label, [""] * len(snapshots))
                cells[row] = _cell(getattr(model, name))
    columns["Points"] = [f"{len(snapshot.problem.data):,}" for snapshot in snapshots]
    columns = {title: cells for title, cells in columns.items() if len(set(cells) - {""}) > 1}
    columns["Steps"] = [f"{snapshot.step:,}" for snapshot in snapshots]
    columns["Cost"] = [_cell(snapshot.costs[0]) for snapshot in snapshots]
    score = "accuracy" if snapshots and snapshots[0].problem.classes else "RMSE"
    for side, title in enumerate((f"Train {score}", f"Test {score}")):
        if any(cells := [headline_text(snapshot, side) for snapshot in snapshots]):
            columns[title] = cells
    return columns


def headline_text(snapshot: Snapshot, side: int) -> str:
    """The train (0) or test (1) accuracy or RMSE; empty when there is none."""
    figure = snapshot.headline[side]
    if math.isnan(figure):
        return ""
    return f"{figure:.4g}" if snapshot.problem.classes is None else f"{figure:.1%}"


def _cell(value: object) -> str:
    return typed(value, digits=3) or "none"
