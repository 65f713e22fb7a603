"""A lesson's few sentences, above the canvas. A lecturer can write their own."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy

from sketchfit.ui.actions import action
from sketchfit.ui.document import Document
from sketchfit.ui.widgets import STRETCH, Readout, column, named, plain_label, row, tool_button

# Longer text scrolls, so that it can never push the canvas out of the window.
_MOST_UNSCROLLED = 700


class LessonPanel(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self._text = document, ""
        self.shown = action(
            self, "show_lesson", "&Lesson", self._refresh, keys="Ctrl+L", checkable=True
        )
        self.editing = action(
            self, "edit_lesson", "&Write the lesson", self._edit, "pencil-outline", checkable=True
        )
        close = action(self, "close_lesson", "Close the lesson", self._close, "close")
        self.title = named(Readout(), "lesson_title", "Lesson title")
        self.title.setProperty("role", "strong")
        self.body = named(plain_label(wrap=True), "lesson_text", "Lesson")
        self.body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.exercise = named(plain_label(role="accent", wrap=True), "lesson_exercise", "To try")
        self.editor = named(QPlainTextEdit(), "lesson_editor", "Lesson text")
        self.editor.setPlaceholderText(
            "A title, then a few sentences. It is saved with the project."
        )
        self.editor.setTabChangesFocus(True)
        self.editor.setFixedHeight(112)
        self.editor.textChanged.connect(self._typed)

        words = column(self.title, self.body, self.exercise, self.editor, spacing=2)
        layout = row(
            words, column(tool_button(close), tool_button(self.editing), STRETCH, spacing=0)
        )
        layout.setContentsMargins(12, 6, 4, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        named(self, "lesson", "Lesson")
        self.hide()
        document.opened.connect(self.show_if_written)
        document.changed.connect(self._follow)

    @Slot()
    def show_if_written(self) -> None:
        self.editing.setChecked(False)
        self.shown.setChecked(bool(self.document.work.lesson))
        self._refresh()

    @Slot()
    def _follow(self) -> None:
        if self.document.work.lesson != self._text:
            self._refresh()

    def _refresh(self, *_: object) -> None:
        self._text = text = self.document.work.lesson
        title, _newline, body = text.strip().partition("\n")
        lines = [line for line in body.splitlines() if line.strip()]
        editing = self.editing.isChecked()
        boxed = editing or len(body) > _MOST_UNSCROLLED or len(lines) > 6
        self.title.setText(title or "No lesson yet. The pencil writes one.")
        self.exercise.setText(lines.pop() if lines and lines[-1].startswith("Try:") else "")
        self.exercise.setVisible(bool(self.exercise.text()) and not boxed)
        self.body.setText("\n".join(lines))
        if self.editor.toPlainText() != text:
            with QSignalBlocker(self.editor):
                self.editor.setPlainText(text)
        self.editor.setReadOnly(not editing)
        self.editor.setVisible(boxed)
        self.title.setVisible(not boxed)
        self.body.setVisible(not boxed)
        self.setVisible(self.shown.isChecked())

    def _edit(self, editing: bool) -> None:
        if editing:
            self.shown.setChecked(True)
        self._refresh()
        (self.editor if editing else self.window()).setFocus()

    def _close(self) -> None:
        self.editing.setChecked(False)
        self.shown.setChecked(False)

    @Slot()
    def _typed(self) -> None:
        self._text = self.editor.toPlainText()
        self.document.set_lesson(self._text)
