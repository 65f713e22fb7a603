"""Rows of the kernel matrix, worked out when SMO first asks for them and kept in bounded memory.

A row has the same bits whenever and in whatever company it is worked out, so what happens to be
in the cache never changes a result. BLAS makes no such promise, hence the loops here.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.gram import Gram, finish_kernel
from sketchfit.engine.typedefs import Floats, Ints

MOST_BYTES = 256 * 2**20
# With few features a row is as quick to redo as to fetch from main memory, so keep few.
_BYTES_PER_SQUARED_WIDTH = 2**18
_MOST_AT_ONCE = 16
_TILE = 1024  # columns that stay in the processor's cache while each new row uses them
_LINE = 16  # numbers that fill whole cache lines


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


def is_wide(gram: Gram) -> bool:
    """Whether reading the data for a kernel row takes longer than the arithmetic."""
    return gram.left.shape[1] >= 12 and gram.left.size >= 2**15


def empty_cache(gram: Gram, dtype: DTypeLike) -> KernelCache:
    rows, used = gram.left.shape
    width = -(-used // 4) * 4
    left, right = np.zeros((rows, width), dtype), aligned(width, rows, dtype)
    left[:, :used], right[:used, :rows] = gram.left, gram.right.T
    right[used:] = right[:, rows:] = 0
    budget = min(MOST_BYTES, _BYTES_PER_SQUARED_WIDTH * width**2)
    slots = min(rows, max(4, budget // right[0].nbytes))
    at_once = min(_MOST_AT_ONCE, 1 + slots // 8, 2 + width // 16) if is_wide(gram) else 1
    return KernelCache(
        *(gram.kind, gram.degree, left, right, aligned(slots, rows, dtype)),
        *(np.full(rows, -1), np.full(slots, -1), np.zeros(slots, np.int64)),
        *(np.zeros(1, np.int64), np.zeros(at_once, np.int64)),
    )


def aligned(rows: int, columns: int, dtype: DTypeLike = np.float64) -> Floats:
    """An empty table, widened so that rows start on cache lines: straddling them halves speed."""
    length = -(-columns // _LINE) * _LINE
    room = np.empty(rows * length + _LINE, dtype)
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
                out = cache.values[cache.slot_of[row]]
                _add_four_products(cache.left[row], cache.right, feature, first, last, out)
        for row in rows:
            finish_kernel(cache.kind, cache.degree, cache.values[cache.slot_of[row], first:last])


@compiled
def _oldest(last_used: Ints) -> int:
    oldest = last_used[0] * len(last_used)
    for slot in range(len(last_used)):
        oldest = min(oldest, last_used[slot] * len(last_used) + slot)
    return int(oldest % len(last_used))


@compiled
def _add_four_products(
    left: Floats, right: Floats, f: int, first: int, last: int, out: Floats
) -> None:
    a, b, c, d = left[f], left[f + 1], left[f + 2], left[f + 3]
    # An unsigned index cannot count from the end, which lets the loop vectorise.
    for k in range(np.uint64(first), np.uint64(last)):
        four = a * right[f, k] + b * right[f + 1, k] + c * right[f + 2, k] + d * right[f + 3, k]
        out[k] = out[k] + four if f else four
