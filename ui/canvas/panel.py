"""The canvas with its strip of tools above, and its captions and slice controls below."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSlider, QStackedWidget, QToolButton, QWidget

from sketchfit.ui.actions import action
from sketchfit.ui.canvas.board import Board
from sketchfit.ui.canvas.footer import Footer
from sketchfit.ui.canvas.legend import Legend
from sketchfit.ui.canvas.show_menu import ShowMenu
from sketchfit.ui.canvas.slicer import Slicer
from sketchfit.ui.canvas.surface import Canvas
from sketchfit.ui.canvas.tools import Option, Tool
from sketchfit.ui.canvas.value_scale import ValueScale
from sketchfit.ui.session import Session
from sketchfit.ui.widgets import (
    STRETCH,
    column,
    holding,
    named,
    plain_label,
    plain_tip,
    row,
    tool_button,
)

_ZOOM = 1.4
_FEW_CLASSES, _ROOMY = 4, 700


class CanvasPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.canvas = canvas = Canvas(session)
        self.legend, self.value_scale = Legend(canvas.sketch, self), ValueScale(canvas.sketch)
        self.slicer, self.footer = Slicer(canvas), Footer(session, canvas)
        self.show_menu, self.board = ShowMenu(session, self), Board(session, self)
        self.tool_actions = {tool: self._tool_action(tool) for tool in canvas.hand.tools}
        group = QActionGroup(self)
        for each in self.tool_actions.values():
            group.addAction(each)
        self._wanted = canvas.hand.tool  # Pan stands in while this one cannot be used
        self._presenting = False
        clear = action(
            self, "clear", "Clear all points", canvas.sketch.clear, "delete-outline", "Shift+Del"
        )
        fit = action(
            self, "fit", "Fit to the data", canvas.fit, "fit-to-screen-outline", ("F", "Ctrl+0")
        )
        keys = QKeySequence.StandardKey
        self.view_actions: list[QAction] = [
            action(
                self,
                "zoom_in",
                "Zoom in",
                partial(canvas.zoom, _ZOOM),
                keys=(keys.ZoomIn, "Ctrl+="),
            ),
            action(
                self, "zoom_out", "Zoom out", partial(canvas.zoom, 1 / _ZOOM), keys=keys.ZoomOut
            ),
            fit,
            *self.board.entries.values(),
        ]
        self.menu_actions: list[QAction | None] = [
            *(*self.tool_actions.values(), None),
            *(*self.legend.choices, self.legend.add, self.legend.rename, None, clear),
        ]

        self._options = QStackedWidget()
        for tool in canvas.hand.tools:
            self._options.addWidget(_options_page(tool, canvas))
        show = named(QToolButton(), "show_button", "Show on the canvas")
        show.setText("Show")
        show.setProperty("role", "menu")
        show.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        show.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        show.setMenu(self.show_menu)
        buttons = [tool_button(each) for each in (*self.tool_actions.values(), clear, fit)]
        for button in buttons:
            button.setIconSize(QSize(18, 18))
            button.setStyleSheet("padding: 2px")
        self._extras = buttons[-2:]
        strip = row(
            *(*buttons[:-1], self._options, self.legend, self.value_scale),
            *(buttons[-1], show),
            spacing=1,
        )
        for widget in self.legend, self.value_scale:
            strip.setStretchFactor(widget, 1)
        self._strip = holding(strip)
        top = row(self.board.tabs, self._strip)
        top.setAlignment(self.board.tabs, Qt.AlignmentFlag.AlignLeft)
        top.setStretchFactor(self._strip, 1)
        figures = self.board.figures
        layout = column(top, canvas, figures, self.footer, self.slicer, spacing=0, margin=2)
        for plot in canvas, figures:
            layout.setStretchFactor(plot, 1)
        self.setLayout(layout)
        canvas.plane_changed.connect(self._arrange)
        self.board.changed.connect(self._cover)
        self.board.show_tab()
        self._cover()

    def set_presenting(self, presenting: bool) -> None:
        """Leave the tools, the legend and the plot. Whatever is hidden still has its key."""
        self._presenting = presenting
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _tool_action(self, tool: Tool) -> QAction:
        name = f"tool_{tool.name.lower()}"
        made = action(self, name, tool.name, partial(self._choose, tool), tool.icon, tool.key)
        made.setCheckable(True)
        return made

    def _choose(self, tool: Tool) -> None:
        self._wanted = tool
        self._arrange()
        self.canvas.setFocus()

    @Slot()
    def _cover(self) -> None:
        covering = self.board.covering
        self.board.figures.setVisible(covering)
        self.canvas.set_covered(covering)
        for widget in self._strip, self.footer:
            widget.setVisible(not covering)
        self._arrange()

    @Slot()
    def _arrange(self) -> None:
        hand, data, plane = self.canvas.hand, self.canvas.sketch.data, self.canvas.sketch.plane
        for tool, each in self.tool_actions.items():
            each.setEnabled(not tool.refusal)
            each.setToolTip(plain_tip(f"{tool.name} ({tool.key})\n{tool.refusal or tool.help}"))
        tool = self._wanted
        if tool.refusal:
            tool = hand.panner if plane.is_slice else hand.tools[0]
        if tool is not hand.tool:
            hand.take(tool)
        self.tool_actions[tool].setChecked(True)
        self._options.setCurrentIndex(hand.tools.index(tool))
        by_colour = data.classes is None and not plane.shows_value(data)
        self.value_scale.setVisible(by_colour)
        self.legend.setVisible(not by_colour)
        self.slicer.setVisible(plane.is_slice and not self.board.covering)
        for widget in self._extras:
            widget.setVisible(not self._presenting)
        # An empty page keeps the legend still as tools change, unless the legend needs the room.
        spare = len(data.classes or ()) <= _FEW_CLASSES and self.width() >= _ROOMY
        self._options.setVisible((bool(tool.options) or spare) and not self._presenting)


def _options_page(tool: Tool, canvas: Canvas) -> QWidget:
    def change(option: Option, value: int) -> None:
        option.value = value
        canvas.hand.moved.emit()

    page, columns = QWidget(), []
    for option in tool.options:
        name = f"{tool.name}_{option.title}".lower()
        slider = named(QSlider(Qt.Orientation.Horizontal), name, f"{tool.name}: {option.title}")
        slider.setRange(option.low, option.high)
        slider.setValue(option.value)
        slider.setToolTip(plain_tip(option.help))
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        slider.setFixedWidth(58)
        slider.valueChanged.connect(partial(change, option))
        columns.append(column(plain_label(option.title, "muted"), slider, spacing=0))
    layout = row(*columns, STRETCH)
    layout.setContentsMargins(8, 0, 8, 0)
    page.setLayout(layout)
    return page
