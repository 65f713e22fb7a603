"""The menu of what the canvas can draw of the model."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu, QWidget

from sketchfit.engine.frames import Frame
from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.engine.views.scene import View
from sketchfit.ui.session import Session
from sketchfit.ui.widgets import plain_caption, plain_tip


class ShowMenu(QMenu):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("&Show on the canvas", parent)
        self.setToolTipsVisible(True)
        self._session, self._views = session, list[View]()
        session.framed.connect(self._list_views)
        session.views_asked.connect(self._show_only)
        self.aboutToShow.connect(self._tick)
        self._fill()

    @Slot(object)
    def _list_views(self, frame: Frame) -> None:
        views = [v for v in frame.views if v.place == "canvas" and v.listed]
        if views != self._views:
            self._views = views
            self._fill()

    def _fill(self) -> None:
        self.clear()
        for view in self._views:
            entry = self.addAction(plain_caption(view.title))
            entry.setObjectName(f"show_{view.key}")
            entry.setToolTip(plain_tip(view.help))
            entry.setCheckable(True)
            entry.toggled.connect(partial(self._toggled, view))
        if not self._views:
            self.addAction("No model to show yet").setEnabled(False)
        self._tick()

    def _toggled(self, view: View, shown: bool) -> None:
        if shown != self._session.request.wants(view):
            self._session.show_view(view.key, shown)

    @Slot()
    def _tick(self) -> None:
        for entry, view in zip(self.actions(), self._views, strict=False):
            entry.setChecked(self._session.request.wants(view))

    @Slot(tuple)
    def _show_only(self, keys: tuple[str, ...]) -> None:
        for view in VIEWS.values():
            if view.place == "canvas" and view.listed:
                self._toggled(view, view.key in keys or view.default)
        self._tick()
