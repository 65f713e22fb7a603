"""Filling the cache of compiled code from a child process.

Compiling takes seconds and holds the GIL, so in the window's own process it would freeze it.
"""

import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import InputError
from sketchfit.engine.maths.compiled import cache_folder
from sketchfit.engine.models.registry import MODELS, watchable
from sketchfit.engine.settings import declarations


class Warmup:
    """Compiles each model's code in turn, the one that is wanted first."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def ready(self, model: str) -> bool:
        """Whether the model can be used without compiling here. Starts the child if need be."""
        if self._child is None:
            cold = [name for name in MODELS if not _marker(name).exists()]
            if not cold:
                return True
            cold.sort(key=lambda name: name != model)
            # -P keeps a user's own `numpy.py` in the current folder from being imported.
            command = [sys.executable, "-P", "-m", __name__, *cold]
            environment = os.environ | {"SKETCHFIT_CACHE": str(cache_folder())}
            try:
                self._child = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment
                )
            except OSError:
                return True  # compiling here is better than never training
        return _marker(model).exists() or self._child.poll() is not None

    def stop(self) -> None:
        if self._child:
            with self._child:  # which waits for it to end
                self._child.kill()


def compile_model(name: str) -> None:
    """Train it a little in every way that runs different compiled code."""
    kind = MODELS[name]
    solver = declarations(kind).get("solver")
    for recipe in (Recipe(shape="line", count=20), Recipe(count=20, classes=3, noise=1)):
        if recipe.task not in kind.tasks():
            continue
        model, data = watchable(kind, recipe.task), recipe.generate().hold_out(0.2)
        for variant in [model.changed(solver=s) for s in solver.choices] if solver else [model]:
            with suppress(InputError):
                run = variant.start(data).advance(30)
                run.change(data=data.remove(np.arange(1)))
                _ = run.advance(2).report
    _marker(name).parent.mkdir(parents=True, exist_ok=True)
    _marker(name).touch()


def _marker(model: str) -> Path:
    return cache_folder() / "ready" / f"{_installation()}-{model}"


@cache
def _installation() -> str:
    """Changes whenever numba would have to compile again."""
    files = sorted(Path(__file__).parent.glob("*/*.py"))
    sources = [
        (path, path.stat().st_mtime) for path in files if b"\n@compiled" in path.read_bytes()
    ]
    return hashlib.sha256(repr((sources, sys.version, version("numba"))).encode()).hexdigest()[:12]


def _end_with_parent() -> None:
    """Writing to the parent's pipe fails once it has gone, however it went.

    Waiting to read from one would be simpler, but on Windows that blocks the loading of libraries.
    """
    with suppress(OSError):
        while os.write(sys.stdout.fileno(), b"."):
            time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    if wanted := sys.argv[1:]:  # by a window, and Ctrl+C is for that
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=_end_with_parent, daemon=True).start()
    for model_name in wanted or MODELS:
        compile_model(model_name)
