"""Forward and backward passes of layers."""

import numpy as np
from numpy.typing import ArrayLike

from symneuron.numeric.activations import sigmoid
from symneuron.numeric.arrays import Floats, floats, result
from symneuron.numeric.losses import bce_from_logits_gradient


def net(x: ArrayLike, w: ArrayLike, b: ArrayLike) -> Floats:
    """Σ xᵢwᵢ + b, for one example or for one in each row of x."""
    return result(floats(x) @ floats(w) + floats(b, like=w))


def predict(x: ArrayLike, w: ArrayLike, b: ArrayLike) -> Floats:
    return sigmoid(net(x, w, b))


def neuron_gradients(x: ArrayLike, w: ArrayLike, b: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """The gradients of one example's cross-entropy by w and by b: (p − y)x and p − y."""
    error = bce_from_logits_gradient(net(x, w, b), y)
    return result(error * floats(x)), error


def dense(W: ArrayLike, x: ArrayLike, b: ArrayLike) -> Floats:
    """Wx + b, for one example or for one in each column of x."""
    return result(((floats(W) @ floats(x)).T + floats(b)).T)


def dense_backward(W: ArrayLike, x: ArrayLike, delta: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The gradients by W, x and b, from the gradient δ by the output of `dense`: δxᵀ, Wᵀδ and δ."""
    x, delta = floats(x), floats(delta)
    inputs, deltas = x.reshape(len(x), -1), delta.reshape(len(delta), -1)
    return result(deltas @ inputs.T), result(floats(W).T @ delta), result(deltas.sum(axis=1))


def _standardised(x: Floats, epsilon: ArrayLike) -> tuple[Floats, Floats]:
    # Differences from one member of the batch are exact when the batch is tight; those from a rounded mean are not.
    shifted = x - x[0]
    centred = shifted - shifted.mean(axis=0)
    deviation = np.sqrt(np.mean(centred * centred, axis=0) + floats(epsilon, like=x))
    return centred / deviation, deviation


def batch_norm(x: ArrayLike, gamma: ArrayLike, beta: ArrayLike, epsilon: ArrayLike) -> Floats:
    """γ(x − mean) / √(variance + ε) + β over the first axis, with the biased variance."""
    x_hat, _ = _standardised(floats(x), epsilon)
    return result(floats(gamma, like=x) * x_hat + floats(beta, like=x))


def batch_norm_backward(
    x: ArrayLike, g: ArrayLike, gamma: ArrayLike, epsilon: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """The gradients by x, γ and β, from the gradient g by the output of `batch_norm`.

    The three terms of the first cancel where g is nearly affine in x, so check it with `bound="terms"`.
    """
    g = floats(g)
    x_hat, deviation = _standardised(floats(x), epsilon)
    by_gamma, by_beta = np.sum(g * x_hat, axis=0), np.sum(g, axis=0)
    by_x = floats(gamma, like=x) / deviation * (g - (by_beta + x_hat * by_gamma) / len(g))
    return result(by_x), result(by_gamma), result(by_beta)
