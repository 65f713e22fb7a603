"""Every view, by key."""

from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.views.scene import View, Viewport

VIEWS: dict[str, View] = {}


def views_for(snapshot: Snapshot, viewport: Viewport | None) -> tuple[View, ...]:
    return tuple(view for view in VIEWS.values() if view.applies(snapshot, viewport))
