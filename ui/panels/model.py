"""The choice of model, and its settings."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QToolButton, QWidget

from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.models.registry import MODELS, watchable
from sketchfit.engine.settings import declarations
from sketchfit.engine.training.model import Model
from sketchfit.engine.typedefs import Task
from sketchfit.ui.document import Work
from sketchfit.ui.panels.editors import Choice
from sketchfit.ui.panels.form import SettingsForm, reworded
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import column, heading, named


def title_of(model: type[Model]) -> str:
    return model.title[0].upper() + model.title[1:]


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.document = session, session.document
        self._last_used: dict[str, Model] = {}
        self._shown: object = None

        self.choice = named(Choice(), "model", "Model")
        for name, model in MODELS.items():
            self.choice.addItem(title_of(model), name)
        self.choice.activated.connect(self._picked)
        self.forms = {group: self._form(group) for group in ("model", "training", "advanced")}
        self.training_heading = heading("Training")
        self.advanced = named(QToolButton(), "advanced", "Advanced settings")
        self.advanced.setText("Advanced")
        self.advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.advanced.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.advanced.clicked.connect(self._toggle_advanced)
        theme().give_icon(self.advanced, "chevron-right", "muted")
        self.setLayout(
            column(
                *(heading("Model"), self.choice, self.forms["model"]),
                *(self.training_heading, self.forms["training"]),
                *(self.advanced, self.forms["advanced"]),
                spacing=4,
            )
        )
        self.forms["advanced"].hide()
        self.document.opened.connect(self._forget)
        self.document.changed.connect(self._refresh)
        session.framed.connect(self._refresh)
        self._refresh()

    def choose(self, name: str) -> None:
        work, kind = self.document.shown, MODELS[name]
        if type(work.model) is kind:
            return
        self._last_used[work.model.name] = work.model
        if work.data.task not in kind.tasks():
            self._switch_task(kind, work)
            return
        model = self._last_used.get(name) or watchable(kind, work.data.task)
        self.document.change(replace(work, model=model), f"Choose {kind.title}")
        self.session.set_speed(kind.speed)

    def _switch_task(self, kind: type[Model], work: Work) -> None:
        task: Task = "regression" if work.data.task == "classification" else "classification"
        need = f"{title_of(kind)} predicts {'numbers' if task == 'regression' else 'classes'}"
        if work.table or (work.authored and len(work.data)):
            way = "another task under Columns…" if work.table else "another source of data"
            self.session.notice.emit(f"{need}, and this data has none. Choose {way} first.")
            self._refresh(force=True)
            return
        recipe = Recipe(shape="line" if task == "regression" else "moons") if work.recipe else None
        data = recipe.generate() if recipe else blank(task)
        self.session.open(Work(data, watchable(kind, task), recipe), f"Choose {kind.title}")
        self.session.notice.emit(f"{need}, so the data has changed too. Undo brings it back.")

    def _form(self, group: str) -> SettingsForm:
        form = SettingsForm(lambda declared: declared.setting.group == group)
        form.edited.connect(self._edit)
        return form

    @Slot(int)
    def _picked(self, index: int) -> None:
        self.choose(self.choice.itemData(index))

    @Slot(str, object, object)
    def _edit(self, name: str, value: Any, gesture: object) -> None:
        model = self.document.model
        label = declarations(type(model))[name].setting.label
        try:
            self.document.set_model(model.changed(**{name: value}), f"Set {label}", gesture)
        except InputError as error:
            self.session.notice.emit(reworded(error, type(model), name))
        self._refresh(force=True)

    @Slot()
    def _toggle_advanced(self) -> None:
        opening = self.forms["advanced"].isHidden()
        self.forms["advanced"].setVisible(opening)
        theme().give_icon(self.advanced, "chevron-down" if opening else "chevron-right", "muted")
        self._refresh(force=True)

    @Slot()
    def _forget(self) -> None:
        self._last_used.clear()

    @Slot()
    def _refresh(self, *, force: bool = False) -> None:
        model, chosen = self.document.model, self.session.frame.chosen
        if (model, chosen) == self._shown and not force:
            return
        self._shown = model, chosen
        self.choice.setCurrentIndex(self.choice.findData(model.name))
        for form in self.forms.values():
            if not form.isHidden():
                form.show_values(model, chosen)
        self.training_heading.setVisible(not self.forms["training"].is_empty)
