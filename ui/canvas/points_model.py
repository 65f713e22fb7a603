"""The points as rows of text. Only the cells in view are ever worked out."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from sketchfit.engine.data.cells import fold, label_text, listed, quoted, tidy
from sketchfit.engine.data.columns import number_in
from sketchfit.engine.data.dataset import CLASS_NAMES, Dataset, Feature
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Bools
from sketchfit.ui.canvas.readings import shortened, typed_value, value_text
from sketchfit.ui.canvas.sprites import class_icon
from sketchfit.ui.document import Document
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role, Flag = Qt.ItemDataRole, Qt.ItemFlag

_TOP = QModelIndex()


class PointsModel(QAbstractTableModel):
    """A column for each feature, the target and the side. The last row is for a new point."""

    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.points = document, document.data
        self._draft: dict[int, str] = {}  # the new point's cells, until it has them all

    @property
    def target_column(self) -> int:
        return len(self.points.features)

    def follow(self) -> None:
        old, new = self.points, self._document.data
        if (old.features, old.target, old.task) != (new.features, new.target, new.task):
            self.beginResetModel()
            self.points, self._draft = new, {}
            self.endResetModel()
        elif len(new) > len(old):
            self.beginInsertRows(_TOP, len(old), len(new) - 1)
            self.points = new
            self.endInsertRows()
        elif len(new) < len(old):
            self.beginRemoveRows(_TOP, len(new), len(old) - 1)
            self.points = new
            self.endRemoveRows()
        self.points = new

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.points) + 1

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self.target_column + 2

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.points.ids[section]) if section < len(self.points) else "+"
        if section > self.target_column:
            return "Test" if role == Role.DisplayRole else "A test point is never trained on."
        name = self.feature(section).name
        return shortened(name, 24) if role == Role.DisplayRole else plain_tip(name[:300])

    def feature(self, column: int) -> Feature:
        data = self.points
        if column < self.target_column:
            return data.features[column]
        if data.classes is None:
            return Feature(data.target)
        return Feature(data.target, "category", tuple(map(label_text, data.classes)))

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() <= self.target_column:
            return Flag.ItemIsEnabled | Flag.ItemIsSelectable | Flag.ItemIsEditable
        if index.row() == len(self.points):
            return Flag.NoItemFlags
        return Flag.ItemIsEnabled | Flag.ItemIsSelectable | Flag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        data, row, column = self.points, index.row(), index.column()
        if column > self.target_column:
            if role == Role.CheckStateRole and row < len(data):
                return Qt.CheckState.Checked if data.held_out[row] else Qt.CheckState.Unchecked
        elif role in (Role.DisplayRole, Role.EditRole):
            return self._text(row, column, exact=role == Role.EditRole)
        elif row == len(data):
            faint = role == Role.ForegroundRole and column not in self._draft
            return theme().colour("muted") if faint else None
        elif role == Role.DecorationRole and column == self.target_column and data.classes:
            return class_icon(int(data.y[row]))
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        data, row, column = self.points, index.row(), index.column()
        try:
            if role == Role.CheckStateRole:
                held_out = data.held_out.copy()
                held_out[row] = Qt.CheckState(value) == Qt.CheckState.Checked
                self.set_sides(held_out)
            elif value == self._text(row, column, exact=True):
                return False
            elif row == len(data):
                self._type_new(column, value)
            else:
                data, number = self._understood(data, column, value)
                x = data.x[row].copy()
                if column < self.target_column:
                    x[column] = number
                y = number if column == self.target_column else None
                self._document.edit_points(data.change(np.array([row]), x, y), "Edit point")
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True

    def set_sides(self, held_out: Bools) -> None:
        self._document.edit_points(replace(self.points, held_out=held_out), "Change side")

    def _text(self, row: int, column: int, exact: bool) -> str:
        data = self.points
        if row == len(data):
            return self._draft.get(column, "" if exact or column else "New point")
        value = data.x[row, column] if column < self.target_column else data.y[row]
        if column == self.target_column and data.classes:
            return label_text(data.classes[int(value)])
        feature = self.feature(column)
        rounded = feature.kind == "number" and not exact and not math.isnan(value)
        if not rounded:
            return value_text(feature, value)
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.5g}"

    def _type_new(self, column: int, text: str) -> None:
        self._understood(self.points, column, text)
        self._draft[column] = text
        if len(self._draft) > self.target_column:
            data, y = self._understood(
                self.points, self.target_column, self._draft[self.target_column]
            )
            x = [typed_value(feature, self._draft[j]) for j, feature in enumerate(data.features)]
            self._draft = {}
            self._document.edit_points(data.add(x, y, held_out=False), "Add point")

    def _understood(self, data: Dataset, column: int, text: str) -> tuple[Dataset, float]:
        """The cell's value, and the data with one more class if the text names a new one."""
        feature, name = self.feature(column), tidy(text).replace("−", "-")
        if column < self.target_column:
            return data, typed_value(feature, text)
        if name in ("", "?"):
            raise InputError(f"A point needs a value for {quoted(data.target)}.")
        if data.classes is None:
            return data, typed_value(feature, text)
        number = number_in(name)
        for slot, label in enumerate(data.classes):
            if (
                fold(label_text(label)) == fold(tidy(text))
                or number_in(label) == number is not None
            ):
                return data, slot
        if len(data.classes) >= len(CLASS_NAMES):
            raise InputError(f"No more classes can be added. Use {listed(list(feature.levels))}.")
        whole = number is not None and number.is_integer()
        label = int(number) if number is not None and whole else name
        return replace(data, classes=(*data.classes, label)), len(data.classes)
