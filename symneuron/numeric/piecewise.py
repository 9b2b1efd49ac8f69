"""The functions that ReLU networks represent exactly.

Those named `_by_relu` follow the network's own formula. Their terms cancel, so their error is a few roundings of
the largest term rather than of the result: check them with `bound="terms"`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symneuron.errors import SymneuronError
from symneuron.numeric.activations import relu
from symneuron.numeric.arrays import Floats, floats, result


def monomial(x: ArrayLike, q: int) -> Floats:
    """x^q as ReLU(x)^q + (−1)^q ReLU(−x)^q. One of the terms is 0, so nothing cancels."""
    if q < 1 or q != int(q):
        raise SymneuronError(f"the ReLU form of x^q needs an integer q ≥ 1, not {q}")
    return result(relu(x) ** q + (-1) ** q * relu(-floats(x)) ** q)


def max_by_relu(x: ArrayLike, y: ArrayLike) -> Floats:
    """x + ReLU(y − x).

    >>> float(max_by_relu(-1e17, 1))
    0.0
    """
    x, y = floats(x, like=y), floats(y, like=x)
    return result(x + relu(y - x))


def min_by_relu(x: ArrayLike, y: ArrayLike) -> Floats:
    """x − ReLU(x − y)."""
    x, y = floats(x, like=y), floats(y, like=x)
    return result(x - relu(x - y))


def hat(x: ArrayLike, left: ArrayLike, centre: ArrayLike, right: ArrayLike) -> Floats:
    """The function that is 1 at `centre`, 0 outside (left, right), and linear in between."""
    x, left, centre, right = (floats(value, like=x) for value in (x, left, centre, right))
    rising = (np.clip(x, left, centre) - left) / (centre - left)
    falling = (right - np.clip(x, centre, right)) / (right - centre)
    return result(np.minimum(rising, falling))


def hat_by_relu(x: ArrayLike, left: ArrayLike, centre: ArrayLike, right: ArrayLike) -> Floats:
    """`hat` as a sum of three ReLUs."""
    x, left, centre, right = (floats(value, like=x) for value in (x, left, centre, right))
    up, down = 1 / (centre - left), 1 / (right - centre)
    return result(up * relu(x - left) - (up + down) * relu(x - centre) + down * relu(x - right))


def _cell(x: ArrayLike, nodes: ArrayLike) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The index i with xᵢ ≤ x ≤ xᵢ₊₁, and the values at x of the hats i and i + 1."""
    x, nodes = floats(x, like=nodes), floats(nodes)
    if nodes.ndim != 1 or len(nodes) < 2 or not np.all(nodes[:-1] < nodes[1:]):
        raise SymneuronError(f"hats need two or more nodes in increasing order, not {nodes}")
    i = np.clip(np.searchsorted(nodes, x) - 1, 0, len(nodes) - 2)
    left, right = nodes[i], nodes[i + 1]
    x = np.clip(x, left, right)
    return np.asarray(i), result((right - x) / (right - left)), result((x - left) / (right - left))


def hats(x: ArrayLike, nodes: ArrayLike) -> Floats:
    """The hat of each node at x, along a new last axis. Beyond the end nodes they stay constant.

    >>> hats(1.5, [0, 1, 3]).tolist()
    [0.0, 0.75, 0.25]
    """
    i, falling, rising = (part[..., None] for part in _cell(x, nodes))
    each = np.arange(np.size(nodes))
    return result(falling * (each == i) + rising * (each == i + 1))


def interpolate(x: ArrayLike, nodes: ArrayLike, values: ArrayLike) -> Floats:
    """Σ valuesᵢ φᵢ(x): the broken line through the points (nodesᵢ, valuesᵢ)."""
    values = floats(values)
    if values.shape != np.shape(nodes):
        raise SymneuronError(f"interpolation needs one value a node, not {values.size} for {np.size(nodes)}")
    i, falling, rising = _cell(x, nodes)
    return result(falling * values[i] + rising * values[i + 1])


def sawtooth(x: ArrayLike, depth: int = 1) -> Floats:
    """The hat on 0, 1/2, 1 composed `depth` times, which has 2^(depth − 1) teeth. No step rounds."""
    x = floats(x)
    for _ in range(depth):
        x = 2 * relu(np.minimum(x, 1 - x))
    return result(x)


def square_by_sawtooth(x: ArrayLike, depth: int) -> Floats:
    """x − Σ sawtooth(x, s) / 4^s for s = 1, …, depth, which is within 4^−(depth + 1) of x² on [0, 1]."""
    total = tooth = floats(x)
    for s in range(1, depth + 1):
        tooth = sawtooth(tooth)
        total = total - np.ldexp(tooth, -2 * s)
    return result(total)
