"""What is open: the data, the model and the lesson, with undo. It lives on the window's thread."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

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
    # Stands for the user's own points and lesson text: new with each edit of them, None before any.
    authored: object = None


class Document(QObject):
    changed = Signal()  # `data`, `model` or anything else on show
    edited = Signal()  # `work` itself; not sent when the timeline only shows a past step
    opened = Signal()  # just before those two, when the origin is new

    def __init__(self, work: Work) -> None:
        super().__init__()
        self.work = work  # the newest state: what is saved
        self.shown = work  # the same, unless the timeline is showing a past step's data and model
        self.saved: object = None  # the `authored` that is safe on disk
        self._undos: list[tuple[str, Work]] = []
        self._redos: list[tuple[str, Work]] = []
        self._gesture: object = None

    @property
    def data(self) -> Dataset:
        return self.shown.data

    @property
    def model(self) -> Model:
        return self.shown.model

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose points or lesson text that the user made."""
        return self.work.authored is not None and self.work.authored is not self.saved

    @property
    def undo_name(self) -> str:
        return self._undos[-1][0] if self._undos else ""

    @property
    def redo_name(self) -> str:
        return self._redos[-1][0] if self._redos else ""

    def edit_points(self, data: Dataset, name: str, gesture: object = None) -> None:
        """Calls in a row with the same `gesture` are one undo."""
        self.change(replace(self.shown, data=data, authored=object()), name, gesture)

    def set_model(self, model: Model, name: str, gesture: object = None) -> None:
        if model != self.model:
            self.change(replace(self.shown, model=model), name, gesture)

    def set_lesson(self, text: str) -> None:
        self.change(replace(self.work, lesson=text, authored=object()), "Edit lesson", "lesson")

    def change(self, work: Work, name: str, gesture: object = None) -> None:
        """Any change at all, opening something else included, can be undone."""
        if gesture is None or gesture != self._gesture:
            self._undos.append((name, self.work))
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

    def _move(self, source: list[tuple[str, Work]], target: list[tuple[str, Work]]) -> None:
        if source:
            name, work = source.pop()
            target.append((name, self.work))
            self._become(work, None)

    def _become(self, work: Work, gesture: object) -> None:
        is_new = work.origin is not self.work.origin
        self.work = self.shown = work
        self._gesture = gesture
        if is_new:
            self.opened.emit()
        self.edited.emit()
        self.changed.emit()

    def _forget_oldest(self) -> None:
        def held_bytes() -> int:
            return sum({id(work.data.x): work.data.x.nbytes for _, work in self._undos}.values())

        del self._undos[:-_MOST_UNDOS]
        while len(self._undos) > 3 and held_bytes() > _MOST_UNDO_BYTES:
            del self._undos[0]
