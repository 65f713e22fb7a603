"""Where the data comes from: a generator, a blank canvas or a file; and how much is held out."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QPushButton, QWidget

from sketchfit.engine.data.cells import counted
from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.models.registry import models_for, watchable
from sketchfit.engine.settings import Setting, Settings, declarations
from sketchfit.ui.actions import action
from sketchfit.ui.document import Work
from sketchfit.ui.panels.editors import Choice
from sketchfit.ui.panels.form import SettingsForm, reworded
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import RUNNING, Task
from sketchfit.ui.widgets import (
    Readout,
    column,
    heading,
    named,
    plain_label,
    plain_tip,
    row,
    tool_button,
)

_BLANKS = {"classification": "Blank: draw classes", "regression": "Blank: draw a curve"}
# More points than this are generated and split in the background.
_QUICK = 100_000


class Split(Settings):
    title = "the hold-out"

    hold_out: Annotated[
        float,
        Setting(
            "Hold-out",
            "The share of the points that the model never trains on, kept to test it.",
            low=0,
            high=0.9,
            slider=(0, 0.5),
        ),
    ] = 0.0


class DataPanel(QWidget):
    columns_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.document = session, session.document
        self._task: Task | None = None
        self._listed = ""

        self.count = named(Readout(align=Qt.AlignmentFlag.AlignRight), "point_count", "Points")
        self.count.setProperty("role", "muted")
        self.source = named(Choice(), "source", "Source of the data")
        for task, text in _BLANKS.items():
            self.source.addItem(text, task)
        last_task = None
        for shape in declarations(Recipe)["shape"].choices:
            if (task := Recipe().changed(shape=shape).task) != last_task:
                self.source.insertSeparator(self.source.count())
            self.source.addItem(shape.upper() if shape == "xor" else shape.capitalize(), shape)
            last_task = task
        self.source.activated.connect(self._pick_source)
        self.reroll = action(
            self, "reroll", "Generate &other points", self._reroll, "dice-5-outline", "Ctrl+G"
        )
        self.reroll_button = tool_button(self.reroll)
        self.recipe_form = SettingsForm(lambda declared: declared.name != "shape", one_line=True)
        self.recipe_form.edited.connect(self._edit_recipe)
        self.split_form = SettingsForm(lambda declared: True, one_line=True)
        self.split_form.edited.connect(self._edit_split)
        self.about = named(plain_label(role="muted", wrap=True), "data_notes", "About the data")
        self.columns = named(QPushButton("Columns…"), "columns", "Choose target and features")
        self.columns.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.columns.clicked.connect(self.columns_wanted)

        top = row(self.source, self.reroll_button, spacing=2)
        top.setStretch(0, 1)
        self.setLayout(
            column(
                *(row(heading("Data", first=True), self.count), top, self.recipe_form),
                *(self.about, self.columns, self.split_form),
                spacing=4,
            )
        )
        self.document.changed.connect(self._refresh)
        self._refresh()

    @Slot(int)
    def _pick_source(self, index: int) -> None:
        key, recipe = self.source.itemData(index), self.document.shown.recipe
        if key in _BLANKS:
            self._replace_data(blank(key), None, fresh=True)
        elif key:
            count = recipe.count if recipe and recipe.task == Recipe(shape=key).task else 200
            self._generate(Recipe(shape=key, count=count), None, fresh=True)

    def _reroll(self) -> None:
        if recipe := self.document.shown.recipe:
            self._edit_recipe("seed", (recipe.seed + 1) % 2**31, None)

    @Slot(str, object, object)
    def _edit_recipe(self, name: str, value: Any, gesture: object) -> None:
        if recipe := self.document.shown.recipe:
            try:
                self._generate(recipe.changed(**{name: value}), gesture, fresh=name == "formula")
            except InputError as error:
                self._refuse(error, Recipe, name)

    def _generate(self, recipe: Recipe, gesture: object, fresh: bool) -> None:
        def done(data: Dataset) -> None:
            self._replace_data(data, recipe, fresh, gesture)

        share = self.document.data.test_share
        self._compute(recipe.count, lambda: recipe.generate().hold_out(share), done)

    @Slot(str, object, object)
    def _edit_split(self, name: str, value: Any, gesture: object) -> None:
        try:
            share = Split(hold_out=value).hold_out
        except InputError as error:
            self._refuse(error, Split, name)
            return
        before = self.document.data

        def done(data: Dataset) -> None:
            if self.document.data is before:
                self.document.change(replace(self.document.shown, data=data), "Hold out", gesture)

        self._compute(len(before), lambda: before.hold_out(share), done)

    def _compute(
        self, rows: int, work: Callable[[], Dataset], done: Callable[[Dataset], None]
    ) -> None:
        if self._task and self._task in RUNNING:
            self._task.cancel()
        if rows <= _QUICK:
            done(work())
        else:
            self._task = Task(self, lambda progress: work(), done, title="Preparing the points…")

    def _replace_data(
        self, data: Dataset, recipe: Recipe | None, fresh: bool, gesture: object = None
    ) -> None:
        work = self.document.shown
        if not fresh:
            changed = replace(work, data=data, recipe=recipe, authored=None)
            self.document.change(changed, "Generate points", gesture)
        else:
            model, kinds = work.model, models_for(data.task)
            if (data.task, data.features) != (work.data.task, work.data.features):
                model = watchable(type(model) if type(model) in kinds else kinds[0], data.task)
            speed = self.session.speed if type(model) is type(work.model) else None
            self.session.open(Work(data, model, recipe), "Change the data", speed)
        if work.authored and len(work.data):
            self.session.notice.emit("The points you drew were replaced. Undo brings them back.")

    def _refuse(self, error: InputError, kind: type[Settings], name: str) -> None:
        self.session.notice.emit(reworded(error, kind, name))
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        work = self.document.shown
        data, recipe = work.data, work.recipe
        held = int(data.held_out.sum())
        self.count.setText(
            f"{len(data) - held:,} train, {held:,} test" if held else counted(len(data), "point")
        )
        self._show_source(work)
        self.reroll.setEnabled(recipe is not None)
        self.reroll_button.setVisible(recipe is not None)
        self.recipe_form.setVisible(recipe is not None)
        if recipe:
            self.recipe_form.show_values(recipe, {})
        self.split_form.show_values(Split(hold_out=min(data.test_share, 0.9)), {})
        self.columns.setVisible(work.table is not None)

        about = ""
        if work.table or len(data.features) > 2 or data.notes:
            features = f"{len(data.features):,} feature{'s' * (len(data.features) > 1)}"
            about = " ".join([f"{data.target} from {features}.", *data.notes])
        self.about.setText(textwrap.shorten(about, 150, placeholder=" …"))
        self.about.setToolTip(plain_tip("\n".join(data.notes)))
        self.about.setVisible(bool(about))

    def _show_source(self, work: Work) -> None:
        """Data that is not from this list, such as a file, gets a line at its top."""
        key = work.recipe.shape if work.recipe else work.data.task
        is_listed = work.recipe or (work.data.name.partition("-")[0] == "blank" and not work.table)
        name = "" if is_listed else " ".join(work.data.name.split()) or "Your data"
        if name != self._listed:
            if self._listed:
                self.source.removeItem(0)
            if name:
                self.source.insertItem(0, name)
            self._listed = name
        self.source.setCurrentIndex(0 if name else self.source.findData(key))
