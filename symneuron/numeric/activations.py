"""Activation functions that neither overflow nor cancel."""

import numpy as np
from numpy.typing import ArrayLike

from symneuron.numeric.arrays import Floats, floats, result


def relu(x: ArrayLike) -> Floats:
    return result(np.maximum(floats(x), 0))


def step(x: ArrayLike) -> Floats:
    """1 where x ≥ 0, and 0 elsewhere."""
    return result(np.heaviside(floats(x), 1))


def sigmoid(x: ArrayLike) -> Floats:
    """1 / (1 + e^−x). Only e^−|x| is formed, which cannot overflow.

    >>> sigmoid([-1000, 0, 1000]).tolist()
    [0.0, 0.5, 1.0]
    """
    x = floats(x)
    t = np.exp(-np.abs(x))
    return result(np.where(x >= 0, 1, t) / (1 + t))


def sigmoid_gradient(x: ArrayLike) -> Floats:
    """σ(x)(1 − σ(x)), without the subtraction that gives 0 once σ(x) rounds to 1."""
    t = np.exp(-np.abs(floats(x)))
    return result(t / (1 + t * (2 + t)))


def tanh_gradient(x: ArrayLike) -> Floats:
    """1 − tanh²(x), as the square of 2e^−|x| / (1 + e^−2|x|)."""
    t = np.exp(-np.abs(floats(x)))
    square = t * t
    return result(4 * t * t / (1 + square * (2 + square)))


def softplus(x: ArrayLike, beta: ArrayLike = 1) -> Floats:
    """ln(1 + e^βx) / β for β > 0, as ReLU(x) plus a term of at most ln 2 / β."""
    x, beta = floats(x), floats(beta, like=x)
    with np.errstate(over="ignore"):  # e^−∞ = 0 is right
        return result(relu(x) + np.log1p(np.exp(-np.abs(beta * x))) / beta)


def log_sigmoid(x: ArrayLike) -> Floats:
    return result(-softplus(-floats(x)))


def logit(p: ArrayLike) -> Floats:
    """ln(p / (1 − p)) for 0 < p < 1."""
    p = floats(p)
    # The quotient is near 1 around p = 1/2, where 2p − 1 is exact.
    middle = np.clip(p, 0.25, 0.75)
    return result(np.where(p == middle, 2 * np.arctanh(2 * middle - 1), np.log(p / (1 - p))))


def elu(x: ArrayLike) -> Floats:
    """x where it is positive, and e^x − 1 elsewhere."""
    return result(relu(x) + np.expm1(np.minimum(floats(x), 0)))


def silu(x: ArrayLike) -> Floats:
    """x σ(x)."""
    x = floats(x)
    # e^x underflows before x e^x does, so it is applied in two halves.
    half = np.exp(np.minimum(x, 0) / 2)
    return result(x * half * half / (1 + np.exp(-np.abs(x))))
