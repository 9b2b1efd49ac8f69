"""Families that were written afterwards, to see whether its speed carries over."""

import random
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, combinations
from typing import Any

import sympy
from sympy import Expr, Symbol

from benchmarks.families.common import (
    SLIP,
    Problem,
    apply,
    family,
    fractions,
    interpolation,
    mean,
    power,
    slipped,
    softmax,
    x,
    y,
)
from symneuron import constructions as c
from symneuron import relu, sigmoid
from symneuron.constructions import at_most, derivative, difference, equal, product, reals, total, weighted_sum


@family("later", 5, 50, 200, 1000, linear=True, twin=True)
def uneven_hats(size: int, slip: Any = 0) -> Problem:
    """Interpolation on nodes at random distances."""
    rng = random.Random(size)
    return interpolation(list(accumulate(Fraction(rng.randint(1, 20), 7) for _ in range(size))), slip)


@family("later", 4, 16, 64, 256, linear=True, twin=True)
def max_pooling(size: int, slip: Any = 0) -> Problem:
    """ReLU and then pooling in fours, twice over, is the ReLU of the maximum."""
    xs = reals("x", size)
    active = [apply(relu, value) for value in slipped(xs, slip)]
    pooled = c.max_tree(c.maximum(active[k : k + 4]) for k in range(0, size, 4))
    return Problem(equal(pooled, apply(relu, c.maximum(xs))))


@family("later", 2, 8, 32, 128, linear=True)
def nested_clipping(size: int) -> Problem:
    """Clipping by two ReLUs to ever narrower ranges is clipping to the last."""
    u = x
    for bound in range(size, 0, -1):
        u = total([-bound, apply(relu, total([u, bound])), product(-1, apply(relu, difference(u, bound)))])
    return Problem(equal(u, c.minimum([c.maximum([x, -1]), 1])))


@family("later", 3, 5, 7, 9)
def median(size: int) -> Problem:
    """The middle output of a sorting network is the greatest minimum of a majority."""
    xs = reals("x", size)
    majorities = combinations(xs, size // 2 + 1)
    return Problem(equal(c.sorting_network(xs)[size // 2], c.maximum(map(c.minimum, majorities))))


def unbiased_network(inputs: Sequence[Expr], depth: int) -> Expr:
    rng = random.Random(depth)
    for width in [3] * depth + [1]:
        rows = [[rng.choice([-3, -2, -1, 1, 2, 3]) for _ in inputs] for _ in range(width)]
        sums = [weighted_sum(row, inputs) for row in rows]
        inputs = [apply(relu, z) for z in sums]
    return sums[0]


@family("later", 1, 2, 4, 8, linear=True)
def homogeneity(size: int) -> Problem:
    """A ReLU network without biases has f(t x) = t f(x) for t > 0."""
    xs, t = reals("x", 3), Symbol("t", real=True)
    scaled = unbiased_network([product(t, value) for value in xs], size)
    return Problem(equal(scaled, product(t, unbiased_network(xs, size))), [t > 0])


@family("later", 2, 4, 8, 16, linear=True)
def lipschitz(size: int) -> Problem:
    """One hidden layer of `size` ReLUs has the Lipschitz constant Σ |vᵢ wᵢ|."""
    v, w, b = (fractions(size, seed) for seed in range(3))

    def f(u: Expr) -> Expr:
        return weighted_sum(v, [apply(relu, total([product(w_i, u), b_i])) for w_i, b_i in zip(w, b, strict=True)])

    constant = sum(abs(v_i * w_i) for v_i, w_i in zip(v, w, strict=True))
    return Problem(at_most(c.absolute(difference(f(x), f(y))), product(constant, c.absolute(difference(x, y)))))


@family("later", 1, 2, 4, 8, linear=True, twin=True)
def tanh_backprop(size: int, slip: Any = 0) -> Problem:
    """Backpropagation through `size` tanh layers gives a derivative of the squared error."""
    layers = c.dense_network(reals("x", 3), [3] * size, sympy.tanh)
    errors = [difference(a, target) for a, target in zip(layers[-1].outputs, reals("y", 3), strict=True)]
    loss = product(Fraction(1, 2), total(power(error, 2) for error in errors))
    w = layers[0].weights[2][1]
    return Problem(equal(derivative(loss, w), c.backpropagation(layers, slipped(errors, slip))[w]))


@family("later", 2, 4, 16, 64, linear=True)
def layer_norm_gradient(size: int) -> Problem:
    """The backward pass of layer normalisation."""
    xs, g = reals("x", size), reals("g", size)
    centre = mean(xs)
    centred = [difference(value, centre) for value in xs]
    scale = power(total([mean([power(d, 2) for d in centred]), SLIP]), Fraction(-1, 2))
    normal = [product(d, scale) for d in centred]
    along = product(normal[0], Fraction(1, size), weighted_sum(g, normal))
    backward = product(scale, difference(difference(g[0], mean(g)), along))
    return Problem(equal(derivative(weighted_sum(g, normal), xs[0]), backward))


@family("later", 2, 4, 16, 64, linear=True, twin=True)
def attention_gradient(size: int, slip: Any = 0) -> Problem:
    """The derivative of attention by its query is the covariance of keys and values."""
    q, keys, values = Symbol("q", real=True), reals("k", size), reals("v", size)
    p = softmax([product(q, key) for key in keys])
    output = weighted_sum(p, values)
    terms = [product(p_i, k, difference(v, output)) for p_i, k, v in zip(p, slipped(keys, slip), values, strict=True)]
    return Problem(equal(derivative(output, q), total(terms)))


@family("later", 3, 10, 30, 100, linear=True, twin=True)
def variance(size: int, slip: Any = 0) -> Problem:
    """The mean squared deviation is the mean square less the squared mean."""
    xs = reals("x", size)
    centre = mean(xs)
    spread = mean([power(difference(value, centre), 2) for value in slipped(xs, slip)])
    return Problem(equal(spread, difference(mean([power(value, 2) for value in xs]), power(centre, 2))))


@family("later", 2, 4, 8, 16)
def lagrange_identity(size: int) -> Problem:
    """|a|² |b|² - (a·b)² is a sum of squares."""
    a, b = reals("a", size), reals("b", size)
    gap = difference(product(weighted_sum(a, a), weighted_sum(b, b)), power(weighted_sum(a, b), 2))
    minors = [difference(product(a[i], b[j]), product(a[j], b[i])) for i, j in combinations(range(size), 2)]
    return Problem(equal(gap, total(power(minor, 2) for minor in minors)))


@family("later", 1, 4, 16, 64, linear=True)
def gated_memory(size: int) -> Problem:
    """A state that sigmoid gates mix with tanh candidates stays in [-1, 1]."""
    h = x
    for gate, candidate in zip(reals("z", size), reals("u", size), strict=True):
        z = apply(sigmoid, gate)
        h = weighted_sum([z, difference(1, z)], [h, apply(sympy.tanh, candidate)])
    return Problem(at_most(c.absolute(h), 1), c.between(-1, x, 1))
