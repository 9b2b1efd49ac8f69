"""The families that the verifier was designed on."""

from fractions import Fraction
from typing import Any

import sympy

from benchmarks.families.common import (
    UNIT_INTERVAL,
    Problem,
    apply,
    family,
    interpolation,
    slipped,
    softmax,
    x,
    y,
)
from symneuron import constructions as c
from symneuron import relu
from symneuron.constructions import at_most, derivative, difference, equal, product, reals, total, weighted_sum


@family("first", 5, 100, 1000, 10000, linear=True)
def hat_unity(size: int) -> Problem:
    """Hats on a uniform grid sum to 1."""
    ramps = [apply(relu, difference(product(size - 1, x), k)) for k in range(-1, size + 1)]
    return Problem(equal(total(weighted_sum([1, -2, 1], ramps[k : k + 3]) for k in range(size)), 1), UNIT_INTERVAL)


@family("first", 5, 50, 500, 2000, linear=True, twin=True)
def hat_interpolation(size: int, slip: Any = 0) -> Problem:
    """Weighted hats give the broken line through their weights."""
    return interpolation(c.grid(size), slip)


@family("first", 2, 4, 8, 12)
def sawtooth(size: int) -> Problem:
    """The tent composed `size` times zigzags in 2**size pieces."""
    zigzag = c.broken_line(x, c.grid(2**size + 1), [k % 2 for k in range(2**size + 1)])
    return Problem(equal(c.sawtooth(x, size), zigzag), UNIT_INTERVAL)


@family("first", 2, 4, 8, 12)
def yarotsky(size: int) -> Problem:
    """`size` tents approximate x² within 4**-(size + 1)."""
    error = c.absolute(difference(x**2, c.approximate_square(x, size)))
    return Problem(at_most(error, Fraction(1, 4 ** (size + 1))), UNIT_INTERVAL)


@family("first", 4, 16, 64, 256, linear=True, twin=True)
def max_tournament(size: int, slip: Any = 0) -> Problem:
    """A tree of comparators gives the maximum."""
    xs = reals("x", size)
    return Problem(equal(c.max_tree(slipped(xs, -slip)), c.maximum(xs)))


@family("first", 3, 5, 8, 16)
def sorting_network(size: int) -> Problem:
    """The outputs of Batcher's network are in order."""
    return Problem(c.in_order(c.sorting_network(reals("x", size))))


@family("first", 3, 5, 8, 16)
def sorting_network_min(size: int) -> Problem:
    """Its first output is the minimum."""
    xs = reals("x", size)
    return Problem(equal(c.sorting_network(xs)[0], c.minimum(xs)))


@family("first", 1, 2, 4, 8, linear=True)
def backprop(size: int) -> Problem:
    """Backpropagation through `size` sigmoid layers gives a derivative of the cross-entropy."""
    width = 2 if size <= 2 else 4
    *hidden, last = c.dense_network(reals("x", width), [width] * size + [1])
    (p,) = last.outputs
    logs = [apply(sympy.log, p), apply(sympy.log, difference(1, p))]
    loss = product(-1, weighted_sum([y, difference(1, y)], logs))
    gradient = c.backpropagation(hidden, [product(w, difference(p, y)) for w in last.weights[0]])
    w = hidden[0].weights[0][0]
    return Problem(equal(derivative(loss, w), gradient[w]))


@family("first", 3, 8, 24, 64, linear=True)
def softmax_jacobian(size: int) -> Problem:
    """One column of the Jacobian of softmax, paired with a free vector."""
    z, v = reals("z", size), reals("v", size)
    p = softmax(z)
    column = [product(p[0], difference(1, p[0]))] + [product(-1, p_i, p[0]) for p_i in p[1:]]
    return Problem(equal(derivative(weighted_sum(v, p), z[0]), weighted_sum(v, column)))


@family("first", 3, 8, 24, 64, linear=True)
def cross_entropy_gradient(size: int) -> Problem:
    """∂L/∂z₁ = p₁ - y₁, if the labels sum to 1."""
    z, labels = reals("z", size), reals("y", size)
    p = softmax(z)
    loss = product(-1, weighted_sum(labels, [apply(sympy.log, p_i) for p_i in p]))
    return Problem(equal(derivative(loss, z[0]), difference(p[0], labels[0])), [equal(total(labels), 1)])
