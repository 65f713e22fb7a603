"""The one widget that shows every tab's figure, and sends back what the user does to it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QFontMetrics, QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QLabel, QStackedWidget, QWidget

from sketchfit.engine.errors import InputError
from sketchfit.engine.frames import Frame
from sketchfit.engine.marks import Choice, Figure, Spot
from sketchfit.engine.views.scene import View
from sketchfit.ui.actions import action
from sketchfit.ui.panels import editors
from sketchfit.ui.plots.figure_plot import FigurePlot
from sketchfit.ui.plots.legend import Legend
from sketchfit.ui.plots.page import Page, as_text
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import column, holding, named, plain_label, row

_MOST_CHOICES = 2
_WIDEST_CHOICE = 300  # pixels
_MOST_PAD_POINTS = 600
_NO_MODEL = "There is no model to look into yet."


class FigureView(QWidget):
    """It asks for its view only while it can be seen."""

    def __init__(self, session: Session, name: str = "view", spoken: str = "Side view") -> None:
        super().__init__()
        self.session = session
        self.view: View | None = None
        self.figure: Figure | None = None
        self._asked: str | None = None
        self._previewed: str | None = None
        self.plot, self.legend = named(FigurePlot(), f"{name}_plot", spoken), Legend()
        self.page = named(Page(), f"{name}_page", spoken)
        self.message = plain_label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(16)
        self.stack = QStackedWidget()
        for widget in (self.message, self.plot, self.page):
            self.stack.addWidget(widget)
        self.stack.setMinimumSize(QSize(120, 100))
        self.lists: list[tuple[QLabel, QComboBox]] = []
        choices = row(spacing=4)
        choices.setContentsMargins(6, 0, 4, 0)
        for place in range(_MOST_CHOICES):
            label, box = plain_label(role="muted"), editors.Choice()
            box.setObjectName(f"{name}_choice_{place}")
            box.setMaximumWidth(_WIDEST_CHOICE)
            box.activated.connect(partial(self._chosen, place))
            choices.addWidget(label)
            choices.addWidget(box, 1)
            self.lists.append((label, box))
        choices.addStretch()
        self._choices: tuple[Choice, ...] = ()
        self._choice_row = holding(choices)
        self._choice_row.hide()
        layout = column(self._choice_row, self.stack, self.legend, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.copy = action(self.page, f"copy_{name}", "&Copy the numbers", self._copy)
        self.copy.setEnabled(False)
        self.page.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        self.plot.resized.connect(self._measure)
        self.plot.pointed.connect(self._preview)
        self.plot.pressed.connect(self._press)
        self.plot.picked.connect(self._pick)
        self.plot.drawn.connect(self._draw)
        session.framed.connect(self._take)
        session.document.opened.connect(self._forget_choices)
        theme().changed.connect(self._measure)

    def set_view(self, view: View | None) -> None:
        if view is not self.view:
            self.view = view
            self.setProperty("picture", view.title if view else None)
            self._show(None)
            self.legend.shrink()
            self.page.rewind()
            self._ask()
            self._take(self.session.frame)

    def set_zoom(self, zoom: float) -> None:
        if zoom != self.plot.zoom:
            self.plot.zoom = self.page.zoom = self.legend.zoom = zoom
            self.plot.resizeEvent(None)
            self.page.restart()
            self.legend.shrink()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ask(hidden=True)

    def _ask(self, hidden: bool = False) -> None:
        key = self.view.key if self.view and self.isVisible() and not hidden else None
        if key != self._asked:
            if self._asked:
                self.session.show_view(self._asked, False)
            self._asked = key
            self._preview(None)
            if key:
                self._measure()
                self.session.show_view(key, True)

    def _options(self) -> dict[str, Any]:
        return dict(self.session.request.options.get(self.view.key, {})) if self.view else {}

    def _set_options(self, **changes: Any) -> None:
        if self.view:
            self.session.set_view_options(self.view.key, self._options() | changes)

    @Slot()
    def _forget_choices(self) -> None:
        for key, options in self.session.request.options.items():
            if "size" in options:
                self.session.set_view_options(key, {k: options[k] for k in ("size", "line")})

    @Slot()
    def _measure(self) -> None:
        size = self.stack.size() / self.plot.zoom
        line = QFontMetrics(theme().font(small=True)).height()
        self._set_options(size=(size.width(), size.height()), line=max(line, 15))

    @Slot(object)
    def _take(self, frame: Frame) -> None:
        figure = frame.figures.get(self.view.key) if self.view else None
        if figure is not self.figure:
            self._show(figure)
        if figure is None:
            self.message.setText(_NO_MODEL if frame.message and not frame.snapshot else "")

    def _show(self, figure: Figure | None) -> None:
        self.figure, figure = figure, figure or Figure()
        shown = self.page if figure.blocks else self.plot if figure.marks else self.message
        self.message.setText(figure.caption if shown is self.message else "")
        self.stack.setCurrentWidget(shown)
        self.plot.show_figure(figure)
        if figure.blocks or self.page.blocks:
            self.page.show_blocks(figure.blocks)
        self.copy.setEnabled(bool(figure.blocks))
        self.legend.show_figure(figure.marks, "" if shown is self.message else figure.caption)
        if figure.choices != self._choices:
            self._list(figure.choices)

    def _list(self, choices: tuple[Choice, ...]) -> None:
        self._choices = choices
        self._choice_row.setVisible(bool(choices))
        for place, (label, box) in enumerate(self.lists):
            label.setVisible(place < len(choices))
            box.setVisible(place < len(choices))
            if place < len(choices):
                label.setText(choices[place].label)
                box.setAccessibleName(choices[place].label)
                box.clear()
                box.addItems(choices[place].items)
                box.setCurrentIndex(choices[place].chosen)

    def _chosen(self, place: int, index: int) -> None:
        self._set_options(**{self._choices[place].key: index})

    @Slot(object)
    def _preview(self, spot: Spot | None) -> None:
        session = self.session
        if spot and spot.preview:
            key, options = spot.preview
            session.set_view_options(key, options)
            if not session.request.shown.get(key):
                self._previewed = key
                session.show_view(key, True)
        elif self._previewed:
            session.show_view(self._previewed, False)
            self._previewed = None

    @Slot(object)
    def _press(self, spot: Spot) -> None:
        self._set_options(**spot.options)
        if spot.settings:
            document = self.session.document
            try:
                document.set_model(document.model.changed(**spot.settings), spot.tip)
            except InputError as error:
                self.session.notice.emit(str(error))

    @Slot(float, float)
    def _pick(self, x: float, y: float) -> None:
        if self.figure and self.figure.weights_at:
            self.session.start_from(self.figure.weights_at(x, y))

    @Slot(tuple, bool)
    def _draw(self, point: tuple[float, float], begins: bool) -> None:
        strokes = self._options().get("strokes", ())
        *earlier, last = (*strokes, ()) if begins or not strokes else strokes
        if sum(map(len, strokes)) < _MOST_PAD_POINTS:
            self._set_options(strokes=(*earlier, (*last, tuple(point))))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(as_text(self.page.blocks))
        self.session.notice.emit("The numbers are copied.")
