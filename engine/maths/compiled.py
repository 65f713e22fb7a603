"""`@compiled`: turn a plain Python loop into machine code that runs without the GIL.

numba takes most of a second to import, so it is loaded when a compiled function is first called.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar, cast

import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_ARITHMETIC = {"reassoc", "contract", "nsz"}
_CHOOSING_FOLDER = threading.Lock()  # numba has one such setting for all threads


def compiled(function: Function) -> Function:
    """Compile a function that works in arrays it is given and creates none of its own.

    Such a function needs no reference counting, which would cost more than a small layer does.
    """
    return cast(Function, _CompiledOnFirstUse(function, counts_references=False))


def compiled_with_arrays(function: Function) -> Function:
    """Compile a function that creates arrays or calls `np.dot`."""
    return cast(Function, _CompiledOnFirstUse(function, counts_references=True))


def inlined(function: Function) -> Function:
    """A part of a compiled function, which only that function calls.

    numba optimises a callee again within each caller above it, so fewer levels compile sooner.
    """
    return cast(Function, _Inlined(function, counts_references=False))


def cache_folder() -> Path:
    """Where machine code is kept: writable even when the install is not."""
    folder = Path(os.environ.get("SKETCHFIT_CACHE") or platformdirs.user_cache_dir("sketchfit"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(_spare_folder().name)


@cache
def _spare_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="sketchfit-", ignore_cleanup_errors=True)


def fingerprint(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:12]


class _CompiledOnFirstUse:
    def __init__(self, function: Callable[..., Any], counts_references: bool) -> None:
        self._function, self._counts_references = function, counts_references
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self._machine_code(*arguments)

    @cached_property
    def _machine_code(self) -> Any:
        import numba

        # numba would miss a change to a callee in another file, so the folder is named after them.
        folder = cache_folder() / "compiled" / fingerprint(self._sources)
        with _CHOOSING_FOLDER:
            callers_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                return numba.njit(
                    nogil=True,
                    no_cfunc_wrapper=True,
                    cache=True,
                    fastmath=_ARITHMETIC,
                    error_model="numpy",
                    _nrt=self._counts_references,
                )(self._function)
            finally:
                numba.config.CACHE_DIR = callers_folder

    @cached_property
    def _sources(self) -> set[Path]:
        code, names = self._function.__code__, self._function.__globals__
        used = [names.get(name) for name in code.co_names]
        callees = [value for value in used if isinstance(value, _CompiledOnFirstUse)]
        return {Path(code.co_filename)}.union(*(callee._sources for callee in callees))

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this function when another compiled function calls it."""
        return self._machine_code._numba_type_


class _Inlined(_CompiledOnFirstUse):
    """numba looks for these two names on a function that it is to inline."""

    targetoptions: ClassVar = {"inline": "always"}

    @property
    def py_func(self) -> Callable[..., Any]:
        return self._function
