import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep autosaves and preferences out of the real user's folders."""
    monkeypatch.setenv("SKETCHFIT_HOME", str(tmp_path_factory.mktemp("home")))
