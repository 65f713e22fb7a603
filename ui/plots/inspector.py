"""The panel beside the canvas: a tab for each view of the model, and any that the window adds."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal, Slot
from PySide6.QtGui import QAction, QActionGroup, QFontMetrics, QPalette, QResizeEvent
from PySide6.QtWidgets import QDialog, QSizePolicy, QStackedWidget, QToolButton, QWidget

from sketchfit.engine.frames import Frame
from sketchfit.engine.views.catalogue import VIEWS
from sketchfit.ui.actions import action
from sketchfit.ui.plots.figure_view import FigureView
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import column, holding, named, plain_caption, plain_label, tool_button

_FIRST = "parameters"
_TAB_STYLE = """
QToolButton {{ font-size: {size}px; color: {muted}; padding: 1px 0; }}
QToolButton:checked, QToolButton:hover {{ color: {ink}; }}
"""


class _Tabs(QWidget):
    """Buttons that wrap onto further rows, so that every tab is always in sight."""

    def __init__(self, corner: QToolButton) -> None:
        super().__init__()
        self.buttons: list[QToolButton] = []
        self._corner = corner
        corner.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        theme().changed.connect(self._restyle)
        self._restyle()

    @Slot()
    def _restyle(self) -> None:
        size, colours = theme().font(small=True).pixelSize(), theme().colours
        self.setStyleSheet(_TAB_STYLE.format(size=size, muted=colours.muted, ink=colours.ink))
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def arrange(self) -> None:
        shown = [button for button in self.buttons if button.defaultAction().isVisible()]
        # Tighter, if that saves a row.
        *boxes, last = min(
            (self._boxes(shown, padding) for padding in (11, 7)), key=lambda b: b[-1].y()
        )
        for button in self.buttons:
            button.setVisible(button in shown)
        for button, box in zip(shown, boxes, strict=True):
            button.setGeometry(box)
        self._corner.setGeometry(last.translated(self.width() - last.right() - 1, 0))
        self.setFixedHeight(last.bottom() + 2)

    def _boxes(self, buttons: list[QToolButton], padding: int) -> list[QRect]:
        """Where each button goes, and last the corner."""
        font, boxes = theme().font(small=True), []
        left, top, line = 2, 1, font.pixelSize() + 10
        measure = QFontMetrics(font).horizontalAdvance
        for width in [*(measure(button.text()) + padding for button in buttons), line]:
            if left + width > self.width():
                left, top = 2, top + line
            boxes.append(QRect(left, top, width, line))
            left += width
        return boxes


class _Enlarged(QDialog):
    """A tool window, in which the main window's keys still work."""

    def __init__(self, parent: QWidget, figures: FigureView) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self._figures = figures
        self.setWindowTitle("Side view — Sketchfit")
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setLayout(column(margin=6))
        self.resize(parent.screen().availableSize() * 0.8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        zoom = min(self.width() / 520, self.height() / 370) / (1.4 if theme().presenting else 1)
        self._figures.set_zoom(max(1.0, int(4 * zoom) / 4))


class Inspector(QWidget):
    turned = Signal()  # `current` may have changed

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.figures = FigureView(session)
        self.current = ""
        self._wanted = _FIRST  # it comes back when its view applies again
        self._applying = {_FIRST}
        self._entries: dict[str, QAction] = {}
        self._widgets: dict[str, QWidget] = {}
        self._group = QActionGroup(self)
        self._window: _Enlarged | None = None
        self.enlarge = action(
            *(self, "enlarge", "En&large the side view", self._set_enlarged, "arrow-expand", "F6"),
            tip="Show this view in a large window of its own",
            checkable=True,
        )
        self._turns = [
            action(
                self, "next_view", "&Next side view", partial(self._turn, 1), keys="Ctrl+PgDown"
            ),
            action(
                self,
                "previous_view",
                "&Previous side view",
                partial(self._turn, -1),
                keys="Ctrl+PgUp",
            ),
        ]
        corner = tool_button(self.enlarge)
        corner.setIconSize(QSize(14, 14))
        self._tabs, self._pages = _Tabs(corner), QStackedWidget()
        self._pages.addWidget(self.figures)
        self._body = holding(column(self._tabs, self._pages, spacing=3))
        self._away = plain_label("These views are in a window of their own.", "muted")
        self._away.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._away.hide()
        self._layout = column(self._away, self._body)
        self.setLayout(self._layout)
        named(self, "inspector", "Views of the model")
        for view in VIEWS.values():
            if view.place == "tab" and view.listed:
                self._add_entry(view.key, view.title, view.help)
        session.framed.connect(self._take)
        session.views_asked.connect(self._open_with)
        self._refresh()
        self._take(session.frame)

    @property
    def menu_actions(self) -> list[QAction | None]:
        """None is a separator. A tab that does not apply hides its own entry."""
        return [*self._entries.values(), None, *self._turns, self.enlarge, self.figures.copy]

    @property
    def tabs(self) -> list[str]:
        return [key for key in self._entries if key in self._applying or key in self._widgets]

    @property
    def shows_picture(self) -> bool:
        return self.current != _FIRST and self.current not in self._widgets

    def add_tab(self, key: str, title: str, widget: QWidget) -> None:
        self._widgets[key] = widget
        self._pages.addWidget(widget)
        self._add_entry(key, title, "")
        self._refresh()

    def show_tab(self, key: str) -> None:
        self._wanted = key
        self._refresh()

    def _add_entry(self, key: str, title: str, tip: str) -> None:
        entry = action(
            self, f"tab_{key}", plain_caption(title), partial(self.show_tab, key), tip=tip
        )
        entry.setCheckable(True)
        self._entries[key] = self._group.addAction(entry)
        self._tabs.buttons.append(tool_button(entry))
        self._tabs.buttons[-1].setParent(self._tabs)

    def _turn(self, by: int) -> None:
        self.show_tab(self.tabs[(self.tabs.index(self.current) + by) % len(self.tabs)])

    @Slot(tuple)
    def _open_with(self, keys: tuple[str, ...]) -> None:
        self.show_tab(next((key for key in keys if key in self._entries), _FIRST))

    @Slot(object)
    def _take(self, frame: Frame) -> None:
        keys = {view.key for view in frame.views} or {_FIRST}
        # Between one model and the next the tabs stay as they were, or they would flicker.
        if (frame.snapshot or frame.message) and keys != self._applying:
            self._applying = keys
            self._refresh()

    def _refresh(self) -> None:
        tabs = self.tabs
        self.current = self._wanted if self._wanted in tabs else _FIRST
        for key, entry in self._entries.items():
            entry.setVisible(key in tabs)
        self._entries[self.current].setChecked(True)
        self._tabs.arrange()
        self.figures.set_view(None if self.current in self._widgets else VIEWS[self.current])
        self._pages.setCurrentWidget(self._widgets.get(self.current, self.figures))
        self.turned.emit()

    def _set_enlarged(self, enlarged: bool) -> None:
        if self._window is None:
            self._window = _Enlarged(self.window(), self.figures)
            self._window.finished.connect(self._closed)
        home = self._window.layout() if enlarged else self._layout
        assert home
        home.addWidget(self._body)
        self._window.setVisible(enlarged)
        self._away.setVisible(enlarged)
        if enlarged:
            self._window.resizeEvent(QResizeEvent(self._window.size(), QSize()))
        else:
            self.figures.set_zoom(1)

    @Slot()
    def _closed(self) -> None:
        self.enlarge.setChecked(False)
