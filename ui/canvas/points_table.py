"""The points as a table to type into, and a box that predicts for a typed input."""

import csv

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QSize, Qt, Slot
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QLineEdit, QTableView, QWidget

from sketchfit.engine.data.cells import counted, listed
from sketchfit.engine.errors import InputError
from sketchfit.engine.typedefs import Bools
from sketchfit.ui.actions import action
from sketchfit.ui.canvas.points_model import PointsModel
from sketchfit.ui.canvas.readings import prediction_text, shortened, typed_value
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import (
    STRETCH,
    Readout,
    column,
    named,
    plain_label,
    plain_tip,
    row,
    tool_button,
)

Hint = QAbstractItemDelegate.EndEditHint
Modifier = Qt.KeyboardModifier

_MOST_STRETCHED = 5  # columns that share the width; more scroll


class PointsTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self.model = PointsModel(session.document)
        self.model.setParent(self)
        self.view = named(_View(self.model), "points_table", "The points")
        self.add = action(
            self, "add_row", "Add", self.view.start_new_point, "plus", tip="Type a new point"
        )
        self.delete = action(
            self.view, "delete_rows", "Delete", self._delete, "minus", ("Del", "Backspace"),
            "Delete the selected points",
        )  # fmt: skip
        self.delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tip = "Move the selected points between training and test"
        self.swap = action(
            self, "swap_side", "Train / test", self._swap, "swap-horizontal", tip=tip
        )
        self.input = named(QLineEdit(), "prediction_input", "An input to predict for")
        self.answer = named(Readout(), "prediction", "The prediction")
        self.answer.setMinimumWidth(60)
        ask = row(plain_label("Predict", "muted"), self.input)
        buttons = (tool_button(each, text=True) for each in (self.add, self.delete, self.swap))
        self.setLayout(
            column(
                row(*buttons, STRETCH, spacing=0), self.view, ask, self.answer, spacing=4, margin=4
            )
        )
        self.model.refused.connect(session.notice)
        self.view.selectionModel().selectionChanged.connect(self._enable)
        self.input.textChanged.connect(self._predict)
        session.framed.connect(self._predict)
        session.document.changed.connect(self._follow)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    @Slot()
    def _follow(self) -> None:
        """Hidden, it costs the canvas nothing."""
        if not self.isVisible():
            return
        old, new = self.model.points, self._document.data
        if not np.array_equal(old.ids, new.ids[: len(old)]):
            # Rows have shifted, so a selection or an open editor would now be on other points.
            self.view.abandon()
        self.model.follow()
        self.view.refresh()
        self.input.setPlaceholderText(", ".join(shortened(f.name, 20) for f in new.features[:12]))
        self._predict()

    def _selected(self) -> Bools:
        rows = np.zeros(len(self.model.points), bool)
        for span in self.view.selectionModel().selection().toList():
            rows[span.top() : span.bottom() + 1] = True
        return rows

    @Slot()
    def _enable(self) -> None:
        for each in self.delete, self.swap:
            each.setEnabled(bool(self._selected().any()))

    def _delete(self) -> None:
        self._document.edit_points(self.model.points.remove(self._selected()), "Delete points")

    def _swap(self) -> None:
        self.model.set_sides(self.model.points.held_out ^ self._selected())

    @Slot()
    def _predict(self) -> None:
        if self.isVisible():
            try:
                text = self._prediction()
            except InputError as error:
                text = str(error)
            if text != self.answer.text():
                self.answer.setText(text)
                self.answer.setToolTip(plain_tip(text))

    def _prediction(self) -> str:
        data, text = self._document.data, self.input.text().strip()
        if not text:
            return ""
        separator = next((mark for mark in "\t;," if mark in text), None)
        if separator:
            cells = next(
                csv.reader(
                    [" ".join(text.splitlines())], delimiter=separator, skipinitialspace=True
                )
            )
        else:
            cells = text.split() if len(data.features) > 1 else [text]
        if len(cells) != len(data.features):
            return f"Type {counted(len(data.features), 'value')}: {listed(data.feature_names)}."
        x = np.array(list(map(typed_value, data.features, cells)), float)
        predicted = prediction_text(self._session.frame, data, x)
        return (
            f"{shortened(data.target, 20)} = {predicted}" if predicted else "There is no model yet."
        )


class _View(QTableView):
    """Enter or Tab goes on to the next cell, so that a whole problem can be typed straight in."""

    def __init__(self, model: PointsModel) -> None:
        super().__init__()
        self._model, self._typed_at = model, (0, 0)
        self._was_refused = self._was_new = False
        self.setModel(model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(13, 13))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # A header that knows the selection asks every row whether it is in it.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        model.modelReset.connect(self._size_columns)
        model.refused.connect(self._note_refusal)
        theme().changed.connect(self._size_columns)
        self._size_columns()

    def start_new_point(self) -> None:
        self.setFocus()
        self._edit_at(len(self._model.points), 0)

    def refresh(self) -> None:
        self.viewport().update()
        self.verticalHeader().viewport().update()

    def abandon(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            super().closeEditor(editor, Hint.NoHint)
        self.clearSelection()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # Here 1 or B starts typing in a cell, and does not choose a class or a tool.
            plain = not event.modifiers() & ~(Modifier.ShiftModifier | Modifier.KeypadModifier)
            if plain and event.text().strip() and event.text().isprintable():
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing:
            if self.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable:
                self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def commitData(self, editor: QWidget) -> None:
        self._was_refused, self._typed_at = (
            False,
            (self.currentIndex().row(), self.currentIndex().column()),
        )
        self._was_new = self._typed_at[0] == len(self._model.points)
        super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        onwards = hint == Hint.EditNextItem or (hint == Hint.SubmitModelCache and self._was_new)
        super().closeEditor(editor, Hint.NoHint if onwards else hint)
        if onwards:
            row, column = self._typed_at
            row, column = divmod(
                row * (width := self._model.target_column + 1) + column + (not self._was_refused),
                width,
            )
            self._edit_at(min(row, len(self._model.points)), column)

    def _edit_at(self, row: int, column: int) -> None:
        index = self._model.index(row, column)
        self.setCurrentIndex(index)
        self.scrollTo(index)
        self.edit(index)

    @Slot()
    def _note_refusal(self) -> None:
        self._was_refused = True

    @Slot()
    def _size_columns(self) -> None:
        header, last = self.horizontalHeader(), self._model.columnCount() - 1
        line = theme().font().pixelSize()
        self.verticalHeader().setDefaultSectionSize(line + 9)
        modes = QHeaderView.ResizeMode
        header.setSectionResizeMode(modes.Stretch if last < _MOST_STRETCHED else modes.Interactive)
        for section in range(min(last, 500)):
            header.resizeSection(section, 7 * line)
        header.setSectionResizeMode(last, modes.Fixed)
        header.resizeSection(last, 3 * line)
