"""The types that the float functions take and give."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]


def floats(x: ArrayLike, like: ArrayLike | None = None) -> Floats:
    """`x` as a float array of its own width. A plain Python number takes the width of `like`."""
    if like is not None and type(x) in (int, float):
        return np.asarray(x, dtype=floats(like).dtype)
    array = np.asarray(x)
    return array.astype(np.result_type(array, 1.0), copy=False)


def result(x: Any) -> Floats:
    """The array, or the scalar in it if it has no axes, as NumPy's own functions give."""
    unwrapped: Floats = np.asarray(x)[()]
    return unwrapped
