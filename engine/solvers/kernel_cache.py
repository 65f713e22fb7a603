"""Rows of the kernel matrix, worked out when SMO first asks for them and kept in bounded memory.

A row has the same bits whenever and in whatever company it is worked out, so what happens to be
in the cache never changes a result. BLAS makes no such promise, hence the loops here.
"""

from typing import NamedTuple

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.gram import Gram, finish_kernel
from sketchfit.engine.typedefs import Floats, Ints

MOST_BYTES = 256 * 2**20
# With few features a row is as quick to redo as to fetch from main memory, so keep few.
_BYTES_PER_SQUARED_WIDTH = 2**18
_MOST_AT_ONCE = 16
_TILE = 256  # columns that stay in the processor's first cache while each new row uses them
_LINE = 8  # numbers in a cache line


class KernelCache(NamedTuple):
    kind: int
    degree: int
    left: Floats  # [rows, width], where the width is padded with zeros to a multiple of 4
    right: Floats  # [width, rows]
    values: Floats  # [slots, rows]
    slot_of: Ints  # per row; -1 if it is not held
    row_in: Ints  # per slot; -1 if it is empty
    last_used: Ints  # per slot, by the clock
    clock: Ints  # one number
    wanted: Ints  # room to list the rows that are to be worked out together


def empty_cache(gram: Gram) -> KernelCache:
    rows, used = gram.left.shape
    width, length = -(-used // 4) * 4, -(-rows // _LINE) * _LINE
    left, right = np.zeros((rows, width)), _aligned(width, length)
    left[:, :used], right[:used, :rows] = gram.left, gram.right.T
    right[used:] = right[:, rows:] = 0
    budget = min(MOST_BYTES, _BYTES_PER_SQUARED_WIDTH * width**2)
    slots = min(rows, max(4, budget // (8 * length)))
    # Reading wide data takes longer than the arithmetic, so several rows share one reading.
    at_once = 1 if used * rows < 2**15 or width < 12 else min(_MOST_AT_ONCE, 1 + slots // 8)
    return KernelCache(
        *(gram.kind, gram.degree, left, right, _aligned(slots, length)),
        *(np.full(rows, -1), np.full(slots, -1), np.zeros(slots, np.int64)),
        *(np.zeros(1, np.int64), np.zeros(at_once, np.int64)),
    )


def _aligned(rows: int, length: int) -> Floats:
    """An empty table whose rows start on cache lines; straddling them halves the speed."""
    room = np.empty(rows * length + _LINE)
    first = -room.ctypes.data // room.itemsize % _LINE
    return room[first : first + rows * length].reshape(rows, length)


@compiled
def use_slot(cache: KernelCache, row: int) -> int:
    """Where a row that is held can be found in `values`."""
    slot: int = cache.slot_of[row]
    cache.clock[0] += 1
    cache.last_used[slot] = cache.clock[0]
    return slot


@compiled
def load_rows(cache: KernelCache, rows: Ints) -> None:
    """Work out these rows, in place of those that have gone unused longest."""
    for row in rows:
        slot = _oldest(cache.last_used)
        if cache.row_in[slot] >= 0:
            cache.slot_of[cache.row_in[slot]] = -1
        cache.slot_of[row], cache.row_in[slot] = slot, row
        use_slot(cache, row)
    width, length = cache.right.shape
    for first in range(0, length, _TILE):
        last = min(first + _TILE, length)
        for feature in range(0, width, 4):
            for row in rows:
                out = cache.values[cache.slot_of[row], first:last]
                _add_four_products(cache.left[row], cache.right, feature, first, out)
        for row in rows:
            finish_kernel(cache.kind, cache.degree, cache.values[cache.slot_of[row], first:last])


@compiled
def _oldest(last_used: Ints) -> int:
    oldest = 0
    for slot in range(len(last_used)):
        if last_used[slot] < last_used[oldest]:
            oldest = slot
    return oldest


@compiled
def _add_four_products(left: Floats, right: Floats, feature: int, first: int, out: Floats) -> None:
    a, b, c, d = left[feature], left[feature + 1], left[feature + 2], left[feature + 3]
    p, q = right[feature, first:], right[feature + 1, first:]
    r, s = right[feature + 2, first:], right[feature + 3, first:]
    for k in range(len(out)):
        out[k] = (out[k] if feature else 0.0) + a * p[k] + b * q[k] + c * r[k] + d * s[k]
