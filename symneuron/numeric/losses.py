"""Losses with their gradients."""

import numpy as np
from numpy.typing import ArrayLike

from symneuron.numeric.activations import sigmoid, softplus
from symneuron.numeric.arrays import Floats, floats, result
from symneuron.numeric.normalising import complement, log_softmax, softmax


def bce(p: ArrayLike, y: ArrayLike) -> Floats:
    """−[y ln p + (1 − y) ln(1 − p)]. At the ends it takes its limit: 0 if p = y, otherwise infinity.

    >>> bce([0.0, 1.0], [0.0, 0.0]).tolist()
    [0.0, inf]
    """
    p, y = floats(p, like=y), floats(y, like=p)
    with np.errstate(divide="ignore"):
        return result(0 - y * np.log(np.where(y == 0, 1, p)) - (1 - y) * np.log1p(-np.where(y == 1, 0, p)))


def bce_gradient(p: ArrayLike, y: ArrayLike) -> Floats:
    """The derivative of `bce` by p, for 0 < p < 1."""
    p, y = floats(p, like=y), floats(y, like=p)
    return result((p - y) / (p * (1 - p)))


def bce_from_logits(z: ArrayLike, y: ArrayLike) -> Floats:
    """`bce` at p = σ(z), as a sum of two terms that are never negative."""
    z, y = floats(z, like=y), floats(y, like=z)
    return result(y * softplus(-z) + (1 - y) * softplus(z))


def bce_from_logits_gradient(z: ArrayLike, y: ArrayLike) -> Floats:
    """σ(z) − y, in a form that keeps its digits at y = 1 as it does at y = 0."""
    z, y = floats(z, like=y), floats(y, like=z)
    return result((1 - y) * sigmoid(z) - y * sigmoid(-z))


def cross_entropy(z: ArrayLike, y: ArrayLike) -> Floats:
    """−Σ yᵢ ln softmax(z)ᵢ along the last axis."""
    y = floats(y)
    return result(0 - np.sum(y * np.where(y == 0, 0, log_softmax(z)), axis=-1))


def cross_entropy_gradient(z: ArrayLike, y: ArrayLike) -> Floats:
    """softmax(z) − y: the gradient of `cross_entropy` by z when y sums to 1."""
    p, y = softmax(z), floats(y)
    return result(p * (1 - y) - y * complement(p))


def least_squares(X: ArrayLike, w: ArrayLike, y: ArrayLike) -> Floats:
    """‖Xw − y‖²."""
    residual = floats(X) @ floats(w) - floats(y)
    return result(residual @ residual)


def least_squares_gradient(X: ArrayLike, w: ArrayLike, y: ArrayLike) -> Floats:
    """2Xᵀ(Xw − y)."""
    X = floats(X)
    return result(2 * (X.T @ (X @ floats(w) - floats(y))))


def ridge(X: ArrayLike, w: ArrayLike, y: ArrayLike, lambda_: ArrayLike) -> Floats:
    """‖Xw − y‖² + λ‖w‖²."""
    w = floats(w)
    return result(least_squares(X, w, y) + floats(lambda_, like=w) * (w @ w))


def ridge_gradient(X: ArrayLike, w: ArrayLike, y: ArrayLike, lambda_: ArrayLike) -> Floats:
    """2Xᵀ(Xw − y) + 2λw."""
    return result(least_squares_gradient(X, w, y) + 2 * floats(lambda_, like=w) * floats(w))
