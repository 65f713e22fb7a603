"""What is open: the data, the model and the lesson, with undo. It lives on the window's thread."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.training.model import Model

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table

_MOST_UNDOS = 500
_MOST_UNDO_BYTES = 512 * 2**20


@dataclass(frozen=True, eq=False)
class Work:
    """One state of the document. Undo is a list of these."""

    data: Dataset
    model: Model
    recipe: Recipe | None = None  # what generated the data
    table: "Table | None" = None  # what the data was chosen from
    lesson: str = ""  # plain text: a title line, then paragraphs
    # The same through edits, and new for each thing opened. A new one means a new run.
    origin: object = field(default_factory=object)
    # These stand for the user's own work: each is new with every edit, and None before any.
    authored: object = None  # the points
    written: object = None  # the lesson text


@dataclass(frozen=True, eq=False)
class _Change:
    name: str
    work: Work  # what undoing or redoing it leads to
    replaces: bool  # it took the place of unsaved work, rather than building on it


class Document(QObject):
    changed = Signal()  # `data`, `model` or anything else on show
    edited = Signal()  # `work` itself; not sent when the timeline only shows a past step
    opened = Signal()  # just before those two, when the origin is new

    def __init__(self, work: Work) -> None:
        super().__init__()
        self.work = work  # the newest state: what is saved
        self.shown = work  # the same, unless the timeline is showing a past step's data and model
        self._saved: dict[object, tuple[object, object]] = {}  # by origin: authored and written
        self._undos: list[_Change] = []
        self._redos: list[_Change] = []
        self._gesture: object = None

    @property
    def data(self) -> Dataset:
        return self.shown.data

    @property
    def model(self) -> Model:
        return self.shown.model

    @property
    def unsaved(self) -> bool:
        """Whether the user's own points or lesson text differ from what is on disk."""
        return self._is_unsaved(self.work)

    @property
    def put_aside(self) -> list[Work]:
        """Unsaved work that something else has replaced, and that undo or redo brings back."""
        ahead = [change for change in self._redos if change.work.origin is not self.work.origin]
        return [change.work for change in self._undos + ahead if self._holds_unsaved(change)]

    @property
    def undo_name(self) -> str:
        return self._undos[-1].name if self._undos else ""

    @property
    def redo_name(self) -> str:
        return self._redos[-1].name if self._redos else ""

    def mark_saved(self, work: Work) -> None:
        self._saved[work.origin] = work.authored, work.written

    def edit_points(self, data: Dataset, name: str, gesture: object = None) -> None:
        """Calls in a row with the same `gesture` are one undo."""
        self.change(replace(self.shown, data=data, authored=object()), name, gesture)

    def set_model(self, model: Model, name: str, gesture: object = None) -> None:
        if model != self.model:
            self.change(replace(self.shown, model=model), name, gesture)

    def set_lesson(self, text: str) -> None:
        self.change(replace(self.work, lesson=text, written=object()), "Edit lesson", "lesson")

    def change(self, work: Work, name: str, gesture: object = None) -> None:
        """Any change at all, opening something else included, can be undone."""
        before = self.work
        branches = before.authored is not None and not _same_points(self.data, before.data)
        if branches and work.authored is before.authored:
            work = replace(work, authored=object())
        generated = before.authored is not None and work.authored is None
        loses = branches or generated or work.origin is not before.origin
        if gesture is None or gesture != self._gesture:
            self._undos.append(_Change(name, before, loses and self.unsaved))
            self._forget_oldest()
        self._redos.clear()
        self._become(work, gesture)

    def undo(self) -> None:
        self._move(self._undos, self._redos)

    def redo(self) -> None:
        self._move(self._redos, self._undos)

    def show_past(self, past: tuple[Dataset, Model] | None) -> None:
        """Show an earlier step's data and model, or the newest again. An edit starts from them."""
        data, model = past or (self.work.data, self.work.model)
        if data is not self.data or model != self.model:
            self.shown = replace(self.work, data=data, model=model) if past else self.work
            self.changed.emit()

    def _is_unsaved(self, work: Work) -> bool:
        return (work.authored, work.written) != self._saved.get(work.origin, (None, None))

    def _holds_unsaved(self, change: _Change) -> bool:
        return change.replaces and self._is_unsaved(change.work)

    def _move(self, source: list[_Change], target: list[_Change]) -> None:
        if source:
            change = source.pop()
            leaves = change.work.origin is not self.work.origin and self.unsaved
            target.append(_Change(change.name, self.work, change.replaces or leaves))
            self._become(change.work, None)

    def _become(self, work: Work, gesture: object) -> None:
        is_new = work.origin is not self.work.origin
        self.work = self.shown = work
        self._gesture = gesture
        if is_new:
            self.opened.emit()
        self.edited.emit()
        self.changed.emit()

    def _forget_oldest(self) -> None:
        """Work that was put aside is never forgotten."""
        spare = [change for change in self._undos if not self._holds_unsaved(change)]

        def held_bytes() -> int:
            return sum({id(each.work.data.x): each.work.data.x.nbytes for each in spare}.values())

        while len(spare) > _MOST_UNDOS or (len(spare) > 3 and held_bytes() > _MOST_UNDO_BYTES):
            self._undos.remove(spare.pop(0))


def _same_points(one: Dataset, other: Dataset) -> bool:
    return one is other or (
        np.array_equal(one.x, other.x, equal_nan=True) and np.array_equal(one.y, other.y)
    )
