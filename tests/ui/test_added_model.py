"""The model that docs/adding-a-model.md adds gets all that the page promises."""

import math
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

from sketchfit.engine import load_model
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.project import Project, load_project, save_project

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-model.md"


@pytest.fixture
def huber(monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.setitem(sys.modules, "huber", module := ModuleType("huber"))
    exec(code, vars(module))
    monkeypatch.setitem(MODELS, "huber", module.HuberRegression)
    monkeypatch.setattr("sketchfit.engine.warmup.Warmup.ready", lambda *_: True)
    return module.HuberRegression


def test_it_resists_an_outlier_and_is_exported_and_saved(huber, tmp_path):
    x = np.arange(20.0)
    run = huber().start(x, np.where(x == 19, 500, 1 + 2 * x)).advance()
    assert run.now().status == "converged"
    assert run.predict([10]) == pytest.approx(21, abs=0.05)
    for extension in FORMATS:
        run.now().export(tmp_path / f"model{extension}")
    assert load_model(tmp_path / "model.json").predict(x) == pytest.approx(run.predict(x))
    save_project(Project(run.data, run.model, run=run), tmp_path / "kept.sketchfit")
    assert load_project(tmp_path / "kept.sketchfit").run.at(1).costs[0] == run.at(1).costs[0]


def test_it_trains_in_the_window_with_every_view(huber, window, settle):
    session = window.session
    window.opening.open_example("outlier")
    window.model_panel.choose("huber")
    session.set_speed(math.inf)
    session.play()
    frame = settle(session, lambda frame: frame.snapshot and frame.snapshot.status == "converged")
    for view in frame.views:
        session.show_view(view.key, True)
    frame = settle(session)
    assert frame.snapshot.model.name == "huber" and len(frame.figures) == len(frame.views)
    assert frame.figures["fit"].marks and frame.figures["equation"].blocks
