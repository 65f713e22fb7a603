"""For images, of which a slice through two pixels says little: views in the canvas's place."""

from functools import partial

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget

from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.ui.actions import action
from sketchfit.ui.plots.figure_view import FigureView
from sketchfit.ui.session import Session
from sketchfit.ui.widgets import holding, row, tool_button

_VIEWS = {key: view for key, view in VIEWS.items() if view.place == "board"}
_ZOOM = 1.25  # so that its words can be read from the back of a room
_FIRST, _SLICE = next(iter(_VIEWS)), "slice"


class Board(QObject):
    """Its owner lays out `tabs` and `figures`, and hides the canvas while `covering`."""

    changed = Signal()

    def __init__(self, session: Session, owner: QWidget) -> None:
        super().__init__(owner)
        self.covering = False
        self.figures = FigureView(session, "board", "Images")
        self.figures.set_zoom(_ZOOM)
        self._document, self._wanted = session.document, _FIRST
        self.entries: dict[str, QAction] = {}
        group = QActionGroup(self)
        for key, title, tip in (
            *((view.key, view.title, view.help) for view in _VIEWS.values()),
            (_SLICE, "Slice", "The images as points, placed by two of their pixels."),
        ):
            entry = action(owner, f"tab_{key}", title, partial(self.show_tab, key), tip=tip)
            entry.setCheckable(True)
            self.entries[key] = group.addAction(entry)
        self.tabs = holding(row(*map(tool_button, self.entries.values()), spacing=1))
        session.document.changed.connect(self._refresh)
        session.views_asked.connect(self._open_with)

    def show_tab(self, key: str = _FIRST) -> None:
        self._wanted = key
        self._refresh()

    @Slot(tuple)
    def _open_with(self, keys: tuple[str, ...]) -> None:
        self.show_tab(next((key for key in keys if key in _VIEWS), _FIRST))

    @Slot()
    def _refresh(self) -> None:
        data = self._document.data
        applies = data.image_shape is not None and data.classes is not None
        view = _VIEWS.get(self._wanted) if applies else None
        for entry in self.entries.values():
            entry.setVisible(applies)
        self.entries[self._wanted].setChecked(True)
        self.tabs.setVisible(applies)
        self.figures.set_view(view)
        if self.covering != (view is not None):
            self.covering = view is not None
            self.changed.emit()
