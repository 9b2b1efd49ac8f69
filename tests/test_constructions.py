"""The builders, against plain arithmetic and through `verify`."""

import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

import symneuron
from symneuron import constructions as c
from symneuron.errors import SymneuronError, TooLarge
from symneuron.notation.activations import relu, sigmoid

x = sympy.Symbol("x", real=True)
UNIT = c.between(0, x, 1)
NODES, VALUES = [0, Fraction(1, 7), Fraction(1, 2), 1], [3, -1, Fraction(2, 5), 4]


def plain_sympy(expression):
    return expression.replace(relu, lambda u: sympy.Max(u, 0)).replace(sigmoid, lambda u: 1 / (1 + sympy.exp(-u)))


def at(expression, point):
    return plain_sympy(expression.xreplace({s: sympy.Rational(v) for s, v in point.items()})).doit()


def test_hats_and_the_broken_line_pass_through_the_values():
    for k, (node, value) in enumerate(zip(NODES, VALUES, strict=True)):
        assert [at(hat, {x: node}) for hat in c.hats(x, NODES)] == [int(j == k) for j in range(4)]
        assert at(c.hat_interpolant(x, NODES, VALUES), {x: node}) == value
        assert at(c.broken_line(x, NODES, VALUES), {x: node}) == value


def test_sawtooth_and_square_on_the_dyadic_grid():
    for k in range(9):
        assert at(c.sawtooth(x, 3), {x: Fraction(k, 8)}) == k % 2
        assert at(c.approximate_square(x, 3), {x: Fraction(k, 8)}) == Fraction(k, 8) ** 2


@pytest.mark.parametrize("n", range(1, 6))
def test_comparison_networks(n):
    xs = c.reals("x", n)
    values = random.Random(n).sample(range(-9, 9), n)
    point = dict(zip(xs, values, strict=True))
    assert [at(y, point) for y in c.sorting_network(xs)] == sorted(values)
    assert (at(c.min_tree(xs), point), at(c.max_tree(xs), point)) == (min(values), max(values))


@pytest.mark.parametrize("activation", [sigmoid, sympy.tanh, relu])
def test_backpropagation_matches_difference_quotients(activation):
    layers = c.dense_network([1, -2], [2, 1], activation)
    gradient = c.backpropagation(layers, [1])
    (output,) = layers[-1].outputs
    point = {w: Fraction(k * k % 7 + 1, 5 + k) for k, w in enumerate(gradient)} | {layers[0].biases[0]: 2}
    step = Fraction(1, 10**8)
    assert len(gradient) == 9
    for w, slope in gradient.items():
        quotient = (at(output, point | {w: point[w] + step}) - at(output, point)).evalf(30) / step
        assert float(at(slope, point)) == pytest.approx(float(quotient), abs=1e-6)


def theorems(slip):
    xs, nodes = c.reals("x", 12), c.grid(50)
    values = [k * k % 11 for k in range(50)]
    layers = c.dense_network(xs[:2], [2, 1])
    w = layers[0].weights[1][0]
    error = c.absolute(c.difference(x**2, c.approximate_square(x, 7)))
    yield c.equal(c.total(c.hats(x, nodes)), 1 + slip), UNIT
    yield c.equal(c.hat_interpolant(x, nodes, values), c.broken_line(x, nodes, [*values[:-1], 3 + slip])), UNIT
    yield c.equal(c.sawtooth(x, 6), c.broken_line(x, c.grid(65), [slip, *[1, 0] * 32])), UNIT
    yield c.at_most(error, Fraction(1 - slip, 4**8)), UNIT
    yield c.equal(c.max_tree(xs), c.maximum([*xs[1:], xs[0] + slip])), []
    yield c.equal(c.min_tree(xs), c.minimum([*xs[1:], xs[0] + slip])), []
    yield c.in_order([*c.sorting_network(xs)[:-1], c.difference(c.max_tree(xs), slip)]), []
    yield c.equal(c.derivative(layers[-1].outputs[0], w), c.backpropagation(layers, [1 + slip])[w]), []


@pytest.mark.parametrize(("slip", "status"), [(0, "proved"), (Fraction(1, 1000), "refuted")])
def test_theorems_and_their_false_twins(slip, status):
    statuses = [symneuron.verify(claim, given).status for claim, given in theorems(slip)]
    assert statuses == [status] * 8


def test_a_network_that_does_not_sort_is_refuted():
    assert symneuron.verify(c.in_order(c.sorting_network(c.reals("x", 3), [(0, 1), (1, 2)]))).status == "refuted"


def test_large_expressions_print_briefly():
    xs = c.reals("x", 64)
    deep = c.dense_network(xs[:3], [3] * 30)
    expressions = [
        c.equal(c.sawtooth(x, 2000), c.sawtooth(x, 2000)),
        c.difference(c.sawtooth(x, 40), x),
        c.in_order(c.sorting_network(xs)),
        c.derivative(deep[-1].outputs[0], xs[0]),
        c.backpropagation(deep, [1, 1, 1])[deep[-1].weights[0][0]],
    ]
    for expression, show in product(expressions, [str, sympy.latex, sympy.pretty]):
        assert "nodes in all" in show(expression)
        assert len(show(expression)) < 2000


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: c.hats(x, [0, 1, 1]), "increasing order"),
        (lambda: c.hats(x, [0]), "at least 2"),
        (lambda: c.hats(x, [0, 0.5]), "not an exact value"),
        (lambda: c.total(["x"]), "not an exact value"),
        (lambda: c.broken_line(x, [0, 1], [1]), "2 and 1 nodes and values"),
        (lambda: c.sawtooth(x, 0), "at least 1"),
        (lambda: c.max_tree([]), "at least 1"),
        (lambda: c.sorting_network([x, 1], [(0, 2)]), "wires 0 and 2"),
        (lambda: c.dense_network([x], [1], sympy.sin), "no activation"),
        (lambda: c.derivative(x, 2), "SymPy symbol"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(SymneuronError, match=message):
        build()


def test_sizes_are_limited():
    with pytest.raises(TooLarge):
        c.dense_network([x], [10_000, 10_000])
