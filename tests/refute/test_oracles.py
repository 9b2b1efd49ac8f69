"""Random terms, evaluated here and by mpmath and SymPy."""

from fractions import Fraction
from functools import reduce
from random import Random

import mpmath
import pytest
import sympy
from flint import arb

from symneuron.refute import Undecided, Undefined, evaluate
from symneuron.terms import make, op
from symneuron.terms.walk import fold
from tests.refute.core import cases, d, determinant, eq, i, inverse, j, le, otherwise, power, term, x, y

SMOOTH = [op.NEG, op.EXP, op.LOG, op.SIGMOID, op.TANH, op.ERF, op.SIN, op.COS, op.ATAN]
POINTS = [Fraction(v) for v in ["0", "1", "-1", "2", "1/2", "-3/2", "1/3"]]


def random_term(random, depth, unary, binary, exponents):
    if depth == 0:
        return random.choice([x, x, y, term(random.choice(POINTS))])
    u, v = [random_term(random, random.randrange(depth), unary, binary, exponents) for _ in range(2)]
    kind = random.choice([*unary, *binary, *binary, op.POW])
    if kind == op.POW:
        return power(u, random.choice(exponents))
    if kind == op.CASES:
        return cases(u, le(x, random.choice(POINTS[:3])), *otherwise(v))
    return make(kind, (u,) if kind in unary else (u, v))


def by_library(t, library, leaves):
    """The term's value in mpmath or SymPy, whose functions have the same names."""
    rules = {
        op.ADD: lambda u, v: u + v,
        op.MUL: lambda u, v: u * v,
        op.DIV: lambda u, v: u / v,
        op.POW: lambda u, v: u**v,
        op.NEG: lambda u: -u,
        op.SIGMOID: lambda u: 1 / (1 + library.exp(-u)),
        op.RELU: lambda u: max(u, 0 * u),
        op.ABS: abs,
        op.MAX: max,
        op.MIN: min,
        op.LE: lambda u, v: u <= v,
        op.TRUE: lambda: True,
        op.CASES: lambda u, condition, v, _: u if condition else v,
    }

    def visit(node, args):
        if node.op & (op.SYMBOL | op.NUMBER):
            return leaves(node)
        value = (rules.get(node.op) or getattr(library, op.NAMES[node.op]))(*args)
        if isinstance(value, mpmath.mpc) or value == mpmath.ninf:
            raise ZeroDivisionError
        return value

    return fold(t, visit)


def by_mpmath(t, u, v):
    def leaves(leaf):
        value = {x: u, y: v}[leaf] if leaf.op == op.SYMBOL else leaf.value
        return mpmath.mpf(int(value.numerator)) / int(value.denominator)

    return by_library(t, mpmath, leaves)


def agrees(value, expected, digits):
    return abs(mpmath.mpf(arb(value).mid()) - expected) <= mpmath.mpf(10) ** -digits * (1 + abs(expected))


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(100):
        yield


def test_values_and_domains_against_mpmath():
    random, counts = Random(1), {"defined": 0, "undefined": 0}
    for _ in range(1500):
        binary = [op.ADD, op.MUL, op.DIV, op.MAX, op.MIN]
        t = random_term(random, 4, [*SMOOTH, op.RELU, op.ABS], binary, [0, 2, 3, -1, "1/2", "-3/2", y])
        u, v = random.choice(POINTS[:6]), random.choice(POINTS[:6])
        try:
            value = evaluate(t, {x: u, y: v}, 200)
        except Undefined:
            counts["undefined"] += 1
            with pytest.raises(ZeroDivisionError):
                by_mpmath(t, u, v)
        except Undecided:
            continue
        else:
            counts["defined"] += 1
            assert agrees(value, by_mpmath(t, u, v), 14), (t, u, v)
    assert counts["defined"] > 1000 and counts["undefined"] > 100


def test_mixed_derivatives_against_sympy():
    random, compared = Random(2), 0
    symbols = dict(zip((x, y), sympy.symbols("x y"), strict=True))
    for _ in range(150):
        body = random_term(random, 3, SMOOTH, [op.ADD, op.MUL, op.DIV], [2, 3, -1, "1/2", y])
        variables = [random.choice([x, x, y]) for _ in range(random.randint(1, 3))]
        try:
            value = evaluate(reduce(d, variables, body), {x: Fraction(5, 7), y: Fraction(4, 3)}, 200)
        except Undefined:
            continue
        theirs = by_library(body, sympy, lambda leaf: symbols.get(leaf) or sympy.Rational(*leaf.data))
        derivative = theirs.diff(*[symbols[variable] for variable in variables])
        expected = derivative.subs({symbols[x]: sympy.Rational(5, 7), symbols[y]: sympy.Rational(4, 3)}).evalf(30)
        assert agrees(value, mpmath.mpf(expected), 14), (body, variables)
        compared += 1
    assert compared > 100


def test_derivatives_at_kinks_against_difference_quotients():
    random, counts, h = Random(3), {"smooth": 0, "kinked": 0}, Fraction(1, 2**100)
    for _ in range(1500):
        t = random_term(random, 4, [op.NEG, op.RELU, op.ABS, op.TANH], [op.ADD, op.MUL, op.MAX, op.CASES], [2, 3])
        u, v = random.choice(POINTS[:3]), random.choice(POINTS[:3])
        before, here, after = [by_mpmath(t, u + step, v) for step in (-h, 0, h)]
        left, right = (here - before) * 2**100, (after - here) * 2**100
        try:
            slope = evaluate(d(t), {x: u, y: v})
        except Undefined:
            counts["kinked"] += 1
            assert max(abs(left - right), abs(left) / 2**60) > 1e-10, (t, u, v)
        except Undecided:
            continue
        else:
            counts["smooth"] += 1
            assert agrees(slope, left, 12) and agrees(slope, right, 12), (t, u, v)
    assert counts["smooth"] > 1000 and counts["kinked"] > 100


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_matrices_under_a_derivative_against_sympy(size):
    random, s = Random(size), sympy.Symbol("s")
    pairs = [(random.randint(1, 9), random.randint(-3, 3)) for _ in range(size * size)]
    theirs = sympy.Matrix(size, size, [constant + slope * s for constant, slope in pairs])
    entry = cases(*[part for k, (u, v) in enumerate(pairs) for part in (u + v * x, eq((i - 1) * size + j - 1, k))])
    for ours, expected in [
        (determinant(entry, i, j, size), theirs.det()),
        (inverse(entry, i, j, size, 1, size), theirs.adjugate()[0, size - 1] / theirs.det()),
    ]:
        assert str(evaluate(d(ours), {x: Fraction(1, 7)})) == str(expected.diff(s).subs(s, sympy.Rational(1, 7)))
