"""Softmax and its relatives, along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from symneuron.numeric.arrays import Floats, floats, result


def _below_top(z: Floats) -> Floats:
    with np.errstate(over="ignore"):  # e^−∞ = 0 is right
        return result(z - z.max(axis=-1, keepdims=True))


def _lesser_terms(z: Floats) -> Floats:
    """Σ e^(zᵢ − max z) without its largest term. That is 1, and would absorb the others one by one."""
    terms = np.exp(_below_top(z))
    np.put_along_axis(terms, z.argmax(axis=-1, keepdims=True), 0, axis=-1)
    return result(terms.sum(axis=-1))


def logsumexp(z: ArrayLike) -> Floats:
    """ln Σ e^zᵢ.

    >>> float(logsumexp([0, -40]))
    4.248354255291589e-18
    """
    z = floats(z)
    return result(z.max(axis=-1) + np.log1p(_lesser_terms(z)))


def log_softmax(z: ArrayLike) -> Floats:
    z = floats(z)
    return result(_below_top(z) - np.log1p(_lesser_terms(z))[..., None])


def softmax(z: ArrayLike) -> Floats:
    z = floats(z)
    return result(np.exp(_below_top(z)) / (1 + _lesser_terms(z))[..., None])


def complement(p: Floats) -> Floats:
    """1 − p for a distribution. The difference would cancel for an entry near 1; the sum of the others does not."""
    is_top = p > 0.75
    return result(np.where(is_top, np.where(is_top, 0, p).sum(axis=-1, keepdims=True), 1 - p))


def softmax_jacobian(z: ArrayLike) -> Floats:
    """The matrix pᵢ(δᵢⱼ − pⱼ) for p = softmax(z)."""
    p = softmax(z)
    diagonal = np.eye(p.shape[-1], dtype=bool)
    return result(p[..., :, None] * np.where(diagonal, complement(p)[..., None, :], -p[..., None, :]))
