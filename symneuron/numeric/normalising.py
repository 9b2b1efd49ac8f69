"""Softmax and its relatives, along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from symneuron.numeric.arrays import Floats, floats, result


def _below_top(z: Floats) -> Floats:
    with np.errstate(over="ignore"):  # e^−∞ = 0 is right
        return result(z - z.max(axis=-1, keepdims=True))


def _excess(z: Floats) -> Floats:
    """logsumexp(z) − max(z). The largest term is 1, and would absorb the others if it were added to them."""
    terms = np.exp(_below_top(z))
    np.put_along_axis(terms, z.argmax(axis=-1, keepdims=True), 0, axis=-1)
    return result(np.log1p(terms.sum(axis=-1)))


def logsumexp(z: ArrayLike) -> Floats:
    """ln Σ e^zᵢ.

    >>> float(logsumexp([0, -40]))
    4.248354255291589e-18
    """
    z = floats(z)
    return result(z.max(axis=-1) + _excess(z))


def log_softmax(z: ArrayLike) -> Floats:
    z = floats(z)
    return result(_below_top(z) - _excess(z)[..., None])


def softmax(z: ArrayLike) -> Floats:
    terms = np.exp(_below_top(floats(z)))
    return result(terms / terms.sum(axis=-1, keepdims=True))


def complement(p: Floats) -> Floats:
    """1 − p for a distribution. The difference would cancel for an entry near 1; the sum of the others does not."""
    is_top = p > 0.75
    return result(np.where(is_top, np.where(is_top, 0, p).sum(axis=-1, keepdims=True), 1 - p))


def softmax_jacobian(z: ArrayLike) -> Floats:
    """The matrix pᵢ(δᵢⱼ − pⱼ) for p = softmax(z)."""
    p = softmax(z)
    diagonal = np.eye(p.shape[-1], dtype=bool)
    return result(p[..., :, None] * np.where(diagonal, complement(p)[..., None, :], -p[..., None, :]))
