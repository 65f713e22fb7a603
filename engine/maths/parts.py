"""Work on a long table in parts, on several cores.

The parts depend on the table's size alone, so the number of cores never changes a sum.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

from sketchfit.engine.typedefs import Floats

Result = TypeVar("Result")

_PARTS = 8
_WORTH_SPLITTING = 2**21  # numbers


def usable_cores() -> int:
    """A container or a shared computer may allow fewer than there are."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


cores = usable_cores()  # the window lowers this, to keep one for itself


def in_parts(work: Callable[[slice], Result], x: Floats) -> list[Result]:
    """What `work` makes of each run of the rows of x, in order."""
    if not _is_long(x):
        return [work(slice(None))]
    parts = [slice(*ends) for ends in pairwise(len(x) * k // _PARTS for k in range(_PARTS + 1))]
    with _ONE_BLAS_THREAD, ThreadPoolExecutor(min(cores, _PARTS)) as pool:
        # The context carries numpy's error settings. On Ctrl+C, `map` drops the parts not begun.
        context = copy_context()
        return list(pool.map(lambda part: context.copy().run(work, part), parts))


def summed(work: Callable[[slice], Floats], x: Floats) -> Floats:
    first, *rest = in_parts(work, x)
    return sum(rest, first)


def cores_kept_for_parts(x: Floats) -> AbstractContextManager[None]:
    """BLAS's own threads gain little on a long table, and spin on a core after every call."""
    return _ONE_BLAS_THREAD if _is_long(x) else nullcontext()


def _is_long(x: Floats) -> bool:
    return bool(x.size >= _WORTH_SPLITTING and len(x) >= 8 * _PARTS * x.shape[1])


class _OneBlasThread:
    """The limit is the whole process's, so it lasts until the last thread has left."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> Any:
        import scipy.linalg  # noqa: F401  # compiled code calls its BLAS, which must be loaded
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._libraries.limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()
