"""The main window: arrangement and wiring only."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QMainWindow, QScrollArea, QSplitter, QWidget

from sketchfit.ui.canvas.panel import CanvasPanel
from sketchfit.ui.canvas.points_table import PointsTable
from sketchfit.ui.files import Files
from sketchfit.ui.menus import Menus
from sketchfit.ui.opening import Opening
from sketchfit.ui.panels.data import DataPanel
from sketchfit.ui.panels.lesson import LessonPanel
from sketchfit.ui.panels.model import ModelPanel
from sketchfit.ui.panels.status import StatusLine
from sketchfit.ui.panels.transport import Transport
from sketchfit.ui.plots.compare import CompareTab
from sketchfit.ui.plots.cost import CostPanel
from sketchfit.ui.plots.equation import EquationStrip
from sketchfit.ui.plots.inspector import Inspector
from sketchfit.ui.preferences import preferences
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import STRETCH, column, holding, named, row, tab_stops

if TYPE_CHECKING:
    from sketchfit.ui.dialogs.sweep import SweepDialog

_ROOMY, _TITLE_BAR = QSize(1600, 940), 60


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.document = session, session.document
        self.files = Files(self, session)
        self.opening = Opening(self, session, self.files)
        self.data_panel, self.model_panel = DataPanel(session), ModelPanel(session)
        self.canvas_panel, self.lesson = CanvasPanel(session), LessonPanel(self.document)
        self.cost, self.inspector = CostPanel(session), Inspector(session)
        self.compare, self.equation = CompareTab(session), EquationStrip(session)
        self.inspector.add_tab("points", "Points", PointsTable(session))
        self.inspector.add_tab("compare", "Compare", self.compare)
        self.transport, self.status = Transport(session), StatusLine(session)
        self.menus = Menus(self)
        self.toolbar = self.menus.toolbar()
        self._arrange()

        named(self, "window", "Sketchfit")
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self.data_panel.columns_wanted.connect(self.opening.choose_columns)
        self.document.changed.connect(self._show_title)
        self.files.path_changed.connect(self._show_title)
        self.transport.pin.triggered.connect(self._show_comparison)
        self.inspector.turned.connect(self._show_side_view)
        self.lesson.show_if_written()
        self._show_title()
        self._restore_layout()

    def _arrange(self) -> None:
        controls = column(self.data_panel, self.model_panel, STRETCH, spacing=0)
        controls.setContentsMargins(12, 4, 6, 0)
        self.left = named(QScrollArea(), "controls", "Data and model")
        self.left.setWidget(holding(controls))
        self.left.setWidgetResizable(True)
        self.left.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.left.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.left.setFixedWidth(244)

        centre = column(self.lesson, _card(self.canvas_panel, self.equation))
        centre.setStretch(1, 1)
        self.side_view = _card(self.inspector)
        self.right = _splitter("plots", Qt.Orientation.Vertical, self.cost, self.side_view)
        self.columns = _splitter("panes", Qt.Orientation.Horizontal, holding(centre), self.right)
        self.right.setMinimumWidth(300)
        for splitter, sizes in (self.columns, [770, 340]), (self.right, [235, 375]):
            splitter.setSizes(sizes)
            for index in range(2):
                splitter.setStretchFactor(index, 1)
        self.middle = middle = row(self.left, self.columns, spacing=4)
        middle.setContentsMargins(0, 2, 8, 0)
        whole = column(self.toolbar, middle, self.transport, self.status, spacing=0)
        whole.setStretch(1, 1)
        self.setCentralWidget(holding(whole))

    def set_presenting(self, presenting: bool) -> None:
        """The canvas and the cost stay; so do the menus, which lead to all the rest."""
        for widget in (self.left, self.toolbar):
            widget.setVisible(not presenting)
        self.middle.setContentsMargins(8 * presenting, 2, 8, 0)
        self.canvas_panel.set_presenting(presenting)
        theme().set_presenting(presenting)
        self._show_side_view()
        self.session.notice.emit("Presentation mode. F5 or Escape leaves it." * presenting)

    def show_sweep(self) -> None:
        self.sweep.show()
        self.sweep.raise_()

    @cached_property
    def sweep(self) -> "SweepDialog":
        from sketchfit.ui.dialogs.sweep import SweepDialog

        return SweepDialog(self, self.session)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        if event.key() == Qt.Key.Key_Escape:
            self.menus.present.setChecked(False)
            self.setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # Space always trains, so Enter is what presses a button.
            if isinstance(focused, QAbstractButton):
                focused.click()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops, focused = list(tab_stops(self))[:: 1 if forward else -1], self.focusWidget()
        after = stops.index(focused) + 1 if focused in stops else 0
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        if stops:
            stops[after % len(stops)].setFocus(reason)
        return bool(stops)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.confirm_close())
        if event.isAccepted() and not theme().presenting:
            saved = preferences()
            saved.setValue("geometry", self.saveGeometry())
            for splitter in (self.columns, self.right):
                saved.setValue(splitter.objectName(), splitter.saveState())

    def _restore_layout(self) -> None:
        saved = preferences()
        geometry = saved.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(_ROOMY))
            if self.height() + _TITLE_BAR > room.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        for splitter in (self.columns, self.right):
            if isinstance(state := saved.value(splitter.objectName()), QByteArray):
                splitter.restoreState(state)

    @Slot()
    def _show_side_view(self) -> None:
        """A picture there may be what the lesson is about, so it is presented too."""
        self.side_view.setVisible(self.inspector.shows_picture or not theme().presenting)

    @Slot()
    def _show_comparison(self) -> None:
        self.inspector.show_tab("compare")

    @Slot()
    def _show_title(self) -> None:
        name = self.files.path.name if self.files.path else self.document.data.name
        # Qt reads [*] in a title as its own mark for unsaved work.
        name = " ".join(name.split()).replace("[*]", "[*][*]") or "Untitled"
        self.setWindowTitle(f"{name}{' •' * self.document.unsaved} — Sketchfit")


def _card(*widgets: QWidget) -> QFrame:
    card, layout = QFrame(), column(*widgets, spacing=0, margin=3)
    layout.setStretch(0, 1)
    card.setProperty("role", "card")
    card.setLayout(layout)
    return card


def _splitter(name: str, orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = named(QSplitter(orientation), name, name)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(6)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
