import gc

import pytest
from files_user import start, typed  # noqa: F401

from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.models.registry import models_for, watchable
from sketchfit.ui.cli.launch import resolve
from sketchfit.ui.document import Document, Work
from sketchfit.ui.session import Session
from sketchfit.ui.startup import application, open_window
from sketchfit.ui.tasks import RUNNING
from sketchfit.ui.theme import theme


@pytest.fixture(autouse=True)
def collected_on_the_window_s_thread(qapp):
    """As in the program: on any other thread, the collector could destroy Qt objects."""
    application()
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def start_session(qtbot):
    """A running session on this data and model, stopped when the test ends."""
    theme()
    sessions = []

    def begin(data=None, model=None):
        data = Recipe(noise=0.4).generate() if data is None else data
        model = model or watchable(models_for(data.task)[0], data.task)
        sessions.append(Session(Document(Work(data, model))))
        sessions[-1].start()
        return sessions[-1]

    yield begin
    for session in sessions:
        assert session.stop(30)


@pytest.fixture
def settle(qtbot):
    """Wait for a frame that reflects every command so far, and return it."""

    def wait(session, until=lambda frame: True):
        def ready():
            compiling = session.frame.message.startswith("Compiling")
            return session.settled and not compiling and bool(until(session.frame))

        qtbot.waitUntil(ready, timeout=180_000)
        return session.frame

    return wait


@pytest.fixture
def window(qtbot, settle):
    """The whole window as it launches, closed when the test ends."""
    made = open_window(resolve())
    made.resize(1366, 740)
    made.activateWindow()
    settle(made.session)
    yield made
    for task in list(RUNNING):
        task.cancel()
    made.files.autosave.close()
    made.close()
    assert made.session.stop(30)
    qtbot.waitUntil(lambda: not RUNNING, timeout=60_000)
    made.deleteLater()
    if theme().presenting or theme().scheme != "system":
        theme().presenting = False
        theme().set_scheme("system")
