"""A dataset kept as its difference from another, so that a long series of edits stays small."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.typedefs import Ints

_ROW_FIELDS = ("x", "y", "held_out", "ids")


@dataclass(frozen=True, eq=False)
class Patch:
    base: Dataset
    dropped: Ints  # positions in `base` of rows that are gone or changed
    rows: Dataset  # the new and changed rows; all else about the patched dataset is as here
    spent: int = 0  # rows held by this and the earlier patches of the same base

    @classmethod
    def after(cls, previous: "Patch | None", data: Dataset) -> "Patch":
        """`data` against the previous base, until its patches outweigh a new one."""
        if previous and len(previous.base) and previous.base.features == data.features:
            base = previous.base
            twins = np.minimum(np.searchsorted(base.ids, data.ids), len(base) - 1)
            same = np.ones(len(data), bool)
            for name in _ROW_FIELDS if base is not data else ():
                old, new = getattr(base, name)[twins], getattr(data, name)
                equal = (old == new) | ((old != old) & (new != new))
                same &= equal if equal.ndim == 1 else equal.all(axis=1)
            gone = np.ones(len(base), bool)
            gone[twins[same]] = False
            spent = previous.spent + int(gone.sum() + (~same).sum())
            if spent < len(base):
                return cls(base, np.flatnonzero(gone), _rows(data, np.flatnonzero(~same)), spent)
        return cls(data, np.arange(0), _rows(data, np.arange(0)))

    @property
    def nbytes(self) -> int:
        """Without the base, which patches share."""
        return self.dropped.nbytes + sum(getattr(self.rows, name).nbytes for name in _ROW_FIELDS)

    @property
    def base_bytes(self) -> dict[int, int]:
        """The size of each array of the base, by its identity."""
        arrays = [getattr(self.base, name) for name in _ROW_FIELDS]
        return {id(array): array.nbytes for array in arrays}

    def dataset(self) -> Dataset:
        if not len(self.dropped) and not len(self.rows):
            return replace(self.rows, **{name: getattr(self.base, name) for name in _ROW_FIELDS})
        kept = self.base.remove(self.dropped)
        order = np.argsort(np.concatenate([kept.ids, self.rows.ids]), kind="stable")
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(kept, name), getattr(self.rows, name)])[order]
            for name in _ROW_FIELDS
        }
        return replace(self.rows, **joined)


def _rows(data: Dataset, positions: Ints) -> Dataset:
    return replace(data.take(positions), rows_read=data.rows_read)
