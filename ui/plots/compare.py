"""The current run beside the pinned ones: what differs, and how each scored."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from sketchfit.engine.experiments.pins import comparison
from sketchfit.engine.marks import Colour, Series
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.ui.actions import action
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import STRETCH, column, named, plain_label, row, tool_button

_REFRESH_MS = 150  # numbers that change faster than this cannot be read


class CompareTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.race = action(
            *(self, "race", "Race the &optimisers", session.race, "flag-checkered"),
            tip="Run every optimiser from the weights at the start, or at the last change",
        )
        self.unpin = action(
            *(self, "unpin", "&Unpin", self._unpin, "pin-off-outline"),
            tip="Unpin the selected run, or all of them",
        )
        self.table = named(QTableWidget(), "comparison", "Pinned runs")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setMinimumSectionSize(30)
        self.hint = plain_label(
            "Pin a run, change something, and see both: their cost curves, their boundaries, and "
            "here what differs.",
            role="muted",
            wrap=True,
        )
        buttons = row(
            tool_button(self.race, text=True), STRETCH, tool_button(self.unpin, text=True)
        )
        self.setLayout(column(self.table, self.hint, buttons, spacing=4))

        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._fill)
        session.framed.connect(self._schedule)
        theme().changed.connect(self._schedule)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    @Slot()
    def _schedule(self) -> None:
        self.unpin.setEnabled(bool(self.session.frame.pins))
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    @Slot()
    def _fill(self) -> None:
        frame = self.session.frame
        runs: list[tuple[str, Colour, Snapshot]]
        runs = [(pin.name, Series(pin.colour), pin.snapshot) for pin in frame.pins]
        if frame.scored:
            runs.insert(0, ("Now", "train", frame.scored))
        columns = {"Run": [name for name, _, _ in runs]}
        columns |= comparison([snapshot for _, _, snapshot in runs]) if runs else {}
        self.table.setRowCount(len(runs))
        self.table.setColumnCount(len(columns))
        self.table.setHorizontalHeaderLabels(["\n".join(title.rsplit(" ", 1)) for title in columns])
        for j, cells in enumerate(columns.values()):
            for i, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                if j == 0:
                    item.setForeground(theme().colour(runs[i][1]))
                self.table.setItem(i, j, item)
        self.hint.setVisible(not frame.pins)

    def _unpin(self) -> None:
        selected = [item.text() for item in self.table.selectedItems() if item.column() == 0]
        names = {pin.name for pin in self.session.frame.pins}
        self.session.unpin(next((name for name in selected if name in names), None))
        self.table.clearSelection()
