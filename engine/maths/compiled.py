"""`@compiled`: turn a plain Python loop into machine code that runs without the GIL.

numba takes most of a second to import, so it is loaded when a compiled function is first called.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_ARITHMETIC = {"reassoc", "contract", "nsz"}


def compiled(function: Function) -> Function:
    """Compile a function that works in arrays it is given and creates none of its own.

    Such a function needs no reference counting, which would cost more than a small layer does.
    """
    return cast(Function, _CompiledOnFirstUse(function))


@cache
def cache_folder() -> Path:
    """Where machine code is kept: writable even when the install is not.

    It is named after the source because numba misses a change to a function in another file.
    """
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].glob("*/*.py")):
        if b"\n@compiled" in (source := path.read_bytes()):
            digest.update(source)
    root = os.environ.get("SKETCHFIT_CACHE") or platformdirs.user_cache_dir("sketchfit")
    return Path(root) / f"compiled-{digest.hexdigest()[:12]}"


class _CompiledOnFirstUse:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self._machine_code(*arguments)

    @cached_property
    def _machine_code(self) -> Any:
        import numba

        callers_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            return numba.njit(
                nogil=True, cache=True, fastmath=_ARITHMETIC, error_model="numpy", _nrt=False
            )(self._function)
        finally:
            numba.config.CACHE_DIR = callers_folder

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this function when another compiled function calls it."""
        return self._machine_code._numba_type_
