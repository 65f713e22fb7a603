"""A table's first rows and its list of columns, worked out only as they scroll into view."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    QAbstractListModel,
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
    Slot,
)
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QListView

from sketchfit.ui.canvas.readings import shortened
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import plain_tip

if TYPE_CHECKING:
    from sketchfit.engine.data.columns import Column

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_ROWS = 100
_TOP = QModelIndex()


class ColumnList(QAbstractListModel):
    """Every column, with a tick for each feature."""

    ticked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: tuple[Column, ...] = ()
        self.target, self.features = "", set[str]()

    def show_columns(self, columns: "tuple[Column, ...]") -> None:
        self.beginResetModel()
        self.columns = columns
        self.endResetModel()

    def choose(self, target: str, features: set[str]) -> None:
        self.target, self.features = target, features - {target}
        self.dataChanged.emit(self.index(0), self.index(len(self.columns) - 1))

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or self.columns[index.row()].name == self.target:
            return Qt.ItemFlag.NoItemFlags
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Role.DisplayRole:
            return shortened(column.name, 60) + "  (target)" * (column.name == self.target)
        if role == Role.CheckStateRole:
            return (
                Qt.CheckState.Checked if column.name in self.features else Qt.CheckState.Unchecked
            )
        return _tip(column) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = {self.columns[index.row()].name}
        on = Qt.CheckState(value) == Qt.CheckState.Checked
        self.choose(self.target, self.features | name if on else self.features - name)
        self.ticked.emit()
        return True


class FeatureList(QListView):
    """A click on a name ticks it, as a click on its box does."""

    def __init__(self, columns: ColumnList) -> None:
        super().__init__(uniformItemSizes=True)
        self.setModel(columns)
        self._columns, self._when_pressed = columns, set[str]()
        self.clicked.connect(self._tick)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._when_pressed = self._columns.features
        super().mousePressEvent(event)

    @Slot(QModelIndex)
    def _tick(self, index: QModelIndex) -> None:
        if self._columns.features is self._when_pressed:  # so the click missed the box
            on = self._columns.columns[index.row()].name in self._when_pressed
            self._columns.setData(index, Qt.CheckState.Unchecked if on else Qt.CheckState.Checked)


class Preview(QAbstractTableModel):
    """The cells as they were understood. The target is tinted, and unused columns are faint."""

    def __init__(self, columns: ColumnList) -> None:
        super().__init__(columns)
        self._list = columns
        columns.modelAboutToBeReset.connect(self.beginResetModel)
        columns.modelReset.connect(self.endResetModel)

    def rowCount(self, parent: Index = _TOP) -> int:
        columns = self._list.columns
        return min(_ROWS, len(columns[0].values)) if columns and not parent.isValid() else 0

    def columnCount(self, parent: Index = _TOP) -> int:
        return self._list.rowCount(parent)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return super().headerData(section, orientation, role)
        column = self._list.columns[section]
        if role == Role.DisplayRole:
            return f"{shortened(column.name, 24)}\n{column.kind}"
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        return _tip(column) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self._list.columns[index.column()]
        if role == Role.DisplayRole:
            return shortened(column.texts(slice(index.row(), index.row() + 1))[0], 100) or "–"
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if column.name == self._list.target:
            return theme().colour("accent_soft") if role == Role.BackgroundRole else None
        unused = role == Role.ForegroundRole and column.name not in self._list.features
        return theme().colour("muted", 0.55) if unused else None


def _alignment(column: "Column") -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if column.has_levels else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


def _tip(column: "Column") -> str:
    facts: list[str] = [column.kind]
    if column.has_levels:
        facts.append(f"{len(column.levels):,} different")
    if column.missing:
        facts.append(f"{column.missing:,} missing")
    why = f"\nLeft out unless ticked: {column.left_out}." if column.left_out else ""
    return plain_tip(f"{shortened(column.name, 200)}\n{', '.join(facts)}{why}")
