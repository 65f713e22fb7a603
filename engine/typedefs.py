"""Names for the types that the whole engine shares."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Task = Literal["regression", "classification"]
Label = str | int | float | bool

# Long work calls this with the share done, from 0 to 1. It may raise `Cancelled`.
Progress = Callable[[float], None]
