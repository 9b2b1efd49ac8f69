"""Families that were written last, without sight of the verifier."""

from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

import sympy
from sympy import Expr, Symbol

from benchmarks.families.common import (
    SLIP,
    UNIT_INTERVAL,
    Problem,
    apply,
    family,
    fractions,
    mean,
    power,
    slipped,
    softmax,
    x,
)
from symneuron import constructions as c
from symneuron import relu, sigmoid
from symneuron.constructions import at_most, derivative, difference, equal, product, reals, total, weighted_sum


@family("latest", 5, 50, 200, 1000, linear=True, twin=True)
def narrow_interpolation(size: int, slip: Any = 0) -> Problem:
    """A deep, narrow network, in which each ramp is cut from the one before, gives the broken line."""
    values, step = fractions(size, size), Fraction(1, size - 1)
    heights = slipped(values, slip)
    ramp, output = apply(relu, x), heights[0]
    for left, right in pairwise(heights):
        rest = apply(relu, difference(ramp, step))
        output = total([output, product(difference(right, left), size - 1, difference(ramp, rest))])
        ramp = rest
    return Problem(equal(output, c.broken_line(x, c.grid(size), values)), UNIT_INTERVAL)


@family("latest", 2, 4, 8, 12, linear=True)
def sawtooth_antiphase(size: int) -> Problem:
    """The tent composed `size` times, and its copy half a tooth along, sum to 1."""
    shift = Fraction(1, 2**size)
    both = total([c.sawtooth(x, size), c.sawtooth(total([x, shift]), size)])
    return Problem(equal(both, 1), c.between(0, x, 1 - shift))


@family("latest", 4, 16, 64, 256, linear=True)
def graded_root_error(size: int) -> Problem:
    """Hats on `size` cells that end at the squares (k / size)² approximate √x within 1 / (4 size)."""
    roots = c.grid(size + 1)
    network = c.hat_interpolant(x, [root**2 for root in roots], roots)
    error = c.absolute(difference(power(x, Fraction(1, 2)), network))
    return Problem(at_most(error, Fraction(1, 4 * size)), UNIT_INTERVAL)


@family("latest", 4, 8, 16, 32, twin=True)
def drawdown(size: int, slip: Any = 0) -> Problem:
    """Two recurrent units, for the peak and the worst fall from it, find the greatest drop in a sequence."""
    xs = reals("x", size)
    peak, *others = slipped(xs, slip)
    worst = sympy.S.Zero
    for value in others:
        peak = c.max_tree([peak, value])
        worst = c.max_tree([worst, difference(peak, value)])
    return Problem(equal(worst, c.maximum([0, *(difference(a, b) for a, b in combinations(xs, 2))])))


@family("latest", 4, 16, 64, 256, linear=True)
def robust_pooling(size: int) -> Problem:
    """If no input moves by more than ε, neither does the winner of a tournament."""
    xs, noise, radius = reals("x", size), reals("d", size), Symbol("epsilon", real=True)
    moved = c.max_tree(total(pair) for pair in zip(xs, noise, strict=True))
    small = [at_most(c.absolute(d), radius) for d in noise]
    return Problem(at_most(c.absolute(difference(moved, c.max_tree(xs))), radius), small)


@family("latest", 3, 4, 6, 8)
def gini_by_sorting(size: int) -> Problem:
    """The distances between all pairs total a weighted sum of the outputs of a sorting network."""
    xs = reals("x", size)
    distances = total(c.absolute(difference(a, b)) for a, b in combinations(xs, 2))
    return Problem(equal(weighted_sum(range(1 - size, size, 2), c.sorting_network(xs)), distances))


def slope(unit: Expr) -> Expr:
    return product(unit, difference(1, unit)) if isinstance(unit, sigmoid) else difference(1, power(unit, 2))


@family("latest", 1, 2, 4, 8, linear=True, twin=True)
def lstm_backprop(size: int, slip: Any = 0) -> Problem:
    """Backpropagation through `size` steps of an LSTM unit gives the derivative by its first cell state."""
    w, u, b = (reals(name, 4) for name in "wub")
    start, h = Symbol("c", real=True), Symbol("h", real=True)
    cell, steps = start, []
    for value in reals("x", size):
        sums = [total([product(w[k], h), product(u[k], value), b[k]]) for k in range(4)]
        units = [*(apply(sigmoid, z) for z in sums[:3]), apply(sympy.tanh, sums[3])]
        forget, admit, emit, candidate = units
        before, cell = cell, weighted_sum([forget, admit], [cell, candidate])
        squashed = apply(sympy.tanh, cell)
        h = product(emit, squashed)
        steps.append((before, units, squashed))

    by_h, by_cell = sympy.S.One, sympy.S.Zero
    kept = slipped([units[0] for _, units, _ in steps], slip)
    for (before, units, squashed), forget in reversed([*zip(steps, kept, strict=True)]):
        _, admit, emit, candidate = units
        by_cell = total([by_cell, product(by_h, emit, slope(squashed))])
        by_units = map(product, [by_cell, by_cell, by_h, by_cell], [before, candidate, squashed, admit])
        by_h = weighted_sum(w, map(product, by_units, map(slope, units)))
        by_cell = product(by_cell, forget)
    return Problem(equal(derivative(h, start), by_cell))


@family("latest", 3, 8, 24, 64, linear=True)
def mixture_gradient(size: int) -> Problem:
    """The derivative of a mixture's loss by a logit is prior less posterior, if the likelihoods are positive."""
    z, likelihoods = reals("z", size), reals("l", size)
    prior = softmax(z)
    evidence = weighted_sum(prior, likelihoods)
    posterior = product(prior[0], likelihoods[0], power(evidence, -1))
    loss = product(-1, apply(sympy.log, evidence))
    return Problem(equal(derivative(loss, z[0]), difference(prior[0], posterior)), [l > 0 for l in likelihoods])


@family("latest", 2, 4, 16, 64, linear=True)
def rms_norm_bound(size: int) -> Problem:
    """The outputs of RMS normalisation have a mean square of at most 1, if no gain exceeds 1 in size."""
    xs, gains = reals("x", size), reals("g", size)
    scale = power(total([mean([power(value, 2) for value in xs]), SLIP]), Fraction(-1, 2))
    outputs = [product(gain, value, scale) for gain, value in zip(gains, xs, strict=True)]
    bounded = [bound for gain in gains for bound in c.between(-1, gain, 1)]
    return Problem(at_most(mean([power(output, 2) for output in outputs]), 1), bounded)
