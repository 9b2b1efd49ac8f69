"""The sweep in one variable, on known theorems, their false twins, and random claims judged by Z3."""

import random
from itertools import pairwise

import pytest
from flint import fmpq, fmpq_poly

from symneuron.errors import OutOfTime
from symneuron.kernel.folding import _covers
from symneuron.kernel.line import AFTER, BEFORE, END, START, cut_at, plainest, signs
from symneuron.kernel.sweep import Sweep, decide
from symneuron.kernel.weights import Undecided
from symneuron.refute import evaluate
from symneuron.terms import number, op
from symneuron.terms.build import HALF, ONE, TRUE, TWO, ZERO, add, if_else, node, symbol
from symneuron.terms.clock import time_limit
from tests.kernel.z3_judge import agrees_with_z3, can_fail, eq, fraction, le, relu

x = symbol("x")
UNIT = [le(ZERO, x), le(x, ONE)]
COMPARISONS = [op.EQ, op.NE, op.LT, op.LE, op.GT, op.GE]


def tent(u):
    return add([2 * relu(u), -4 * relu(u - HALF), 2 * relu(u - 1)])


def broken_line(nodes, values):
    branches = []
    for (a, p), (b, q) in pairwise(zip(nodes, values, strict=True)):
        branches += [p + (q - p) * (x - a) / (b - a), le(x, b)]
    return node(op.CASES, *branches)


def test_uneven_hats_interpolate():
    nodes = [fraction(k * k, 400) for k in range(21)]
    values = [number(k * k % 7) for k in range(21)]
    wider = [number(-1), *nodes, TWO]
    hats = [
        relu(node(op.MIN, (x - a) / (b - a), (c - x) / (c - b)))
        for a, b, c in zip(wider, wider[1:], wider[2:], strict=False)
    ]
    interpolant = add([value * hat for value, hat in zip(values, hats, strict=True)])
    assert decide(eq(add(hats), ONE), UNIT) is True
    assert decide(eq(add(hats), ONE), []) == {x: -1}
    assert decide(eq(interpolant, broken_line(nodes, values)), UNIT) is True
    assert decide(eq(interpolant + hats[10] / 1000, broken_line(nodes, values)), UNIT) == {x: fmpq(1, 4)}


def test_composed_tents_approximate_the_square():
    u, error = x, x**2 - x
    for s in range(1, 7):
        u = tent(u)
        error += u / 4**s
    zigzag = broken_line([fraction(k, 64) for k in range(65)], [number(k % 2) for k in range(65)])
    assert decide(eq(u, zigzag), UNIT) is True
    assert decide(le(node(op.ABS, error), ONE / 4**7), UNIT) is True
    assert decide(node(op.LT, node(op.ABS, error), ONE / 4**7), UNIT) == {x: fmpq(1, 128)}


def test_an_isolated_point_counts():
    spike = if_else(eq(3 * x, ONE), ONE, ZERO)
    assert decide(eq(spike, ZERO), []) == {x: fmpq(1, 3)}
    assert decide(eq(spike, ZERO), [node(op.NE, x, ONE / 3)]) is True


def test_irrational_breakpoints():
    assert decide(eq(node(op.ABS, x**2 - 2), 2 * relu(x**2 - 2) - x * x + 2), []) is True
    assert decide(node(op.GT, x**3, fraction(282, 100)), [node(op.GE, x**2, TWO), le(ZERO, x)]) is True
    (point,) = decide(node(op.GT, x**3, fraction(283, 100)), [node(op.GE, x**2, TWO), le(ZERO, x)]).values()
    assert point**2 >= 2
    assert point**3 <= fmpq(283, 100)
    assert decide(node(op.NE, x**2, TWO), []) is False  # false, but at no rational point


@pytest.mark.parametrize(
    "term",
    [x / x, x / 0, x ** number(-1), x**HALF, TWO**x, x + ZERO ** number(-1), node(op.CASES, x, le(x, ONE))],
    ids=repr,
)
def test_what_may_be_undefined_is_not_proved_even_if_it_cancels(term):
    assert decide(eq(term, term), []) is False
    assert decide(eq(0 * term, ZERO), []) is False


def test_cases_need_cover_only_the_domain():
    sign = node(op.CASES, ONE, node(op.GT, x, ZERO), -ONE, node(op.LT, x, ZERO))
    assert decide(eq(sign * x, node(op.ABS, x)), [node(op.NE, x, ZERO)]) is True
    assert decide(eq(sign * x, node(op.ABS, x)), []) is False


def test_other_symbols():
    twin = next(s for k in range(999) if (s := symbol(f"t_{k}")).mask == x.mask)
    for y in (symbol("y"), twin):
        assert decide(eq(relu(x), relu(y)), []) is False
        assert decide(eq(relu(x), x), [le(ZERO, y), le(ZERO, node(op.EXP, x))]) == {x: -1}


def test_budgets():
    assert decide(le(ZERO, x ** (number(10) ** 100)), []) is False
    assert decide(le(x, x + number(10) ** (number(10) ** 10)), []) is False
    u = x
    for _ in range(60):
        u = tent(u)
    with pytest.raises(OutOfTime), time_limit(0.05):
        decide(node(op.NE, u, x + 2), UNIT)


def test_depth_needs_no_recursion():
    u, steps = x, number(3000)
    for k in reversed(range(3000)):
        u, steps = relu(u + u) / 2, if_else(node(op.LT, x, number(k)), number(k), steps)
    assert decide(eq(u, relu(x)), []) is True
    assert decide(node(op.LT, x, steps), []) == {x: 3000}


def test_plainest():
    assert plainest(cut_at(fmpq(1, 3), AFTER), cut_at(fmpq(1, 2), BEFORE)) == fmpq(2, 5)
    assert plainest(cut_at(fmpq(-1, 2), BEFORE), cut_at(fmpq(-1, 3), AFTER)) == fmpq(-1, 2)
    assert plainest(cut_at(fmpq(0), AFTER), END) == 1
    assert plainest(cut_at(fmpq(1), AFTER), cut_at(fmpq(1), AFTER)) is None


def test_signs_count_multiplicities():
    p = fmpq_poly([-2, 0, 0, 1]) ** 2 * fmpq_poly([-1, 1]) * fmpq_poly([1, -3, 0, 1])
    assert [sign for _, sign in signs(p, START, END)] == [1, 0, -1, 0, 1, 0, -1, 0, -1, 0, 1]


def random_claim(rng, degree):
    """A claim and its hypotheses. Half compare a term with a rewriting of itself, which may have a slip."""
    slip = rng.random() < 0.4

    def constant():
        return fraction(rng.randint(-3, 3), rng.choice([1, 1, 2]))

    def condition(depth):
        if depth and rng.random() < 0.3:
            kind = rng.choice([op.AND, op.OR, op.IMPLIES, op.NOT])
            return node(kind, *[condition(depth - 1) for _ in range(1 if kind == op.NOT else 2)])
        return node(rng.choice(COMPARISONS), twins(depth)[0], constant())

    def twins(depth):
        if not depth:
            u = rng.choice([x, x, constant() * x + constant(), x ** rng.randint(0, degree) - constant()])
            return u, u + ONE / 100 if slip and rng.random() < 0.1 else u
        (a, p), (b, q), c = twins(depth - 1), twins(rng.randrange(depth)), constant()
        match rng.randrange(8):
            case 0:
                return relu(a), (p + node(op.ABS, p)) / 2
            case 1:
                return node(op.MAX, a, b, c), node(op.MAX, c, p + relu(q - p))
            case 2:
                return node(op.MIN, a, b), if_else(node(op.LT, p, q), p, q)
            case 3:
                first, second = condition(depth - 1), condition(0)
                either = if_else(node(op.NOT, first), if_else(second, q, c), p)
                return node(op.CASES, a, first, b, second, c, TRUE), either
            case 4 if degree > 1 and depth == 1:
                return a * b, q * p
            case 5:
                return node(op.ABS, a), relu(p) + relu(-p)
        return a + c * b, q * c + p

    a, b = twins(rng.randint(1, 3))
    claim = node(rng.choice([op.EQ, op.LE, op.GE]), a, b) if rng.random() < 0.5 else condition(2)
    return claim, [condition(rng.randrange(2)) for _ in range(rng.randrange(3))]


@pytest.mark.parametrize("degree", [1, 2])
def test_random_claims_against_z3(degree):
    rng = random.Random(degree)
    answers = []
    for _ in range(150):
        claim, hypotheses = random_claim(rng, degree)
        answers.append(decide(claim, hypotheses))
        assert agrees_with_z3(answers[-1], claim, hypotheses), (claim, hypotheses)
    assert answers.count(False) <= 5
    assert 40 < answers.count(True) < 125


def test_tents_of_any_depth_fold_onto_one_piece():
    u, error = x, x**2 - x
    for s in range(1, 101):
        u = tent(u)
        error += u / 4**s
    assert decide(node(op.AND, le(ZERO, u), le(u, ONE)), UNIT) is True
    assert decide(le(node(op.ABS, error), ONE / 4**101), UNIT) is True
    assert decide(le(node(op.ABS, error), ONE / (4**101 + 1)), UNIT) == {x: fmpq(1, 2**101)}


def test_a_failure_outside_the_domain_is_no_counterexample():
    u = tent(tent(tent(x)))
    assert decide(node(op.GT, u + x, ZERO), [node(op.LT, ZERO, x), le(x, ONE)]) is True


def test_random_deep_networks_against_z3():
    rng = random.Random(0)
    layers = [
        tent,
        lambda u: node(op.ABS, 2 * u - 1),
        lambda u: node(op.MIN, 2 * u, 2 - 2 * u),
        lambda u: node(op.MAX, u, HALF) - node(op.ABS, HALF - u),
        lambda u: relu(1 - 3 * u) + relu(0 * u + 1) * relu(3 * u - 2),
        lambda u: node(op.ABS, u - ONE / 3) - node(op.ABS, 1 - 2 * u) + relu(u - ONE / 3),
    ]
    answers = []
    for _ in range(150):
        u, total = x, ZERO
        for _ in range(rng.randint(3, 4)):
            u = rng.choice(layers)(u)
            total += rng.choice([0, 0, 1, -1]) * u
        claim = node(rng.choice(COMPARISONS), u + total, fraction(rng.randint(-4, 4), 2))
        ends = [node(rng.choice([op.LT, op.LE]), *pair) for pair in ((rng.choice([ZERO, -ONE]), x), (x, ONE))]
        answers.append(decide(claim, ends))
        assert answers[-1] is not False
        assert agrees_with_z3(answers[-1], claim, ends), claim
    assert 20 < answers.count(True) < 130


def test_points_closer_than_the_grid_of_ranks():
    tiny = ONE / 10**30
    bump = relu(x - tiny) - 2 * relu(x - 2 * tiny) + relu(x - 3 * tiny)
    assert decide(node(op.AND, le(ZERO, bump), le(bump, tiny)), []) is True
    assert decide(node(op.LT, bump, tiny), []) == {x: fmpq(2, 10**30)}


def test_rational_functions():
    chord = 1 - x / 2
    error = node(op.ABS, relu(chord) - 1 / (1 + x))
    assert decide(le(error, ONE / 11), UNIT) is True
    assert can_fail(le(error, ONE / 12), UNIT, decide(le(error, ONE / 12), UNIT))
    assert decide(eq(relu(x / (x - 2)) + node(op.ABS, (x - 2) ** -1), 1 / (2 - x)), UNIT) is True
    assert decide(eq(1 / (1 / (1 + relu(x))), 1 + relu(x)), []) is True
    for partial in (1 / x, x**-2, 1 / (1 / x), 1 / (x - HALF), (-x) ** HALF, number(2) ** x, x / 0):
        assert decide(eq(relu(x) + 0 * partial, x), UNIT) is False


def test_random_rational_claims_against_z3():
    rng = random.Random(0)

    def term(depth):
        if not depth:
            return rng.choice([x, x - HALF, ONE, 2 - 3 * x])
        a, b = term(depth - 1), term(rng.randrange(depth))
        divisor = rng.choice([x + 1, x - 2, 1 + relu(b), number(-2)])
        sums = [add([a, b, ONE, x]), a - b, a * b, a**2]
        return rng.choice([a / divisor, b + divisor**-1, relu(a), node(op.MIN, a, b), if_else(le(a, b), b, x), *sums])

    answers = []
    for _ in range(100):
        claim = node(rng.choice(COMPARISONS), term(2) / (x + 1) ** 2, term(2))
        answers.append(decide(claim, UNIT))
        assert agrees_with_z3(answers[-1], claim, UNIT), claim
    assert answers.count(False) < 10  # it may fail at an irrational point alone
    assert answers.count(True) > 15


@pytest.mark.parametrize("low", [op.LT, op.LE])
@pytest.mark.parametrize("high", [op.LT, op.LE])
@pytest.mark.parametrize("comparison", COMPARISONS)
def test_roots_at_the_ends_of_a_piece(low, high, comparison):
    ends = [node(low, ZERO, x), node(high, x, ONE)]
    for p in (x**3 - x, x * (x - 2) ** 2, (x - 1) ** 3, x**3 - HALF * x, x**3 + 1, (x - 2) * (x**2 - 2)):
        claim = node(comparison, p, ZERO)
        answer = decide(claim, ends)
        assert (answer is True) != can_fail(claim, ends)
        assert agrees_with_z3(answer, claim, ends)


def test_only_the_pieces_nearest_to_failing_are_followed():
    u, takagi = x, ZERO
    for s in range(1, 41):
        u = tent(u)
        takagi += u / 2**s
    assert decide(le(takagi, fraction(2, 3)), UNIT) is True
    assert decide(node(op.GE, -takagi, fraction(-2, 3)), UNIT) is True
    for claim in (le(takagi, fraction(2, 3) - ONE / 2**30), node(op.GE, -takagi, fraction(-2, 3) + ONE / 2**30)):
        assert evaluate(claim, decide(claim, UNIT)) is False


@pytest.mark.parametrize("direction", [1, -1])
def test_a_wide_layer_on_a_wide_layer(direction):
    def layer(u, power):
        """Odd, with the slope (k + 1)^power on the kth stretch."""
        knots = [k if power > 0 else k * (k + 1) // 2 for k in range(9)]
        bends = [fmpq(k + 1) ** power - (fmpq(k) ** power if k else 0) for k in range(9)]
        return add([number(c) * (relu(u - t) - relu(-u - t)) for c, t in zip(bends, knots, strict=True)])

    assert decide(eq(layer(layer(direction * x, 1), -1), direction * x), []) is True
    claim = eq(layer(layer(direction * x, 1), 1), direction * x)
    assert can_fail(claim, [], decide(claim, []))


def test_what_may_be_undefined_is_neither_cleared_nor_cancelled():
    assert decide(le(1 / -relu(x), ZERO), []) is False
    assert decide(le(ZERO, (1 / (1 + x * x) - 2) ** HALF + 9), []) is False
    for exponent in (number(-1), HALF):
        power = x**exponent
        with pytest.raises(Undecided):
            Sweep(x, [(START, 1)]).function(eq(power, power))


def test_a_piece_is_not_covered_by_one_that_has_less_to_spare_only_at_its_ends():
    bound = (le(x, ONE), 0)
    hump = fmpq_poly([0, 1, -1])
    assert _covers({bound: fmpq_poly([0, 1])}, {})
    assert not _covers({}, {bound: hump})


def test_the_sign_at_a_single_point():
    point = cut_at(fmpq(1), BEFORE), cut_at(fmpq(1), AFTER)
    assert signs(fmpq_poly([-1, 0, 0, 1]), *point) == [(point[0], 0)]


def test_roots_of_the_variable():
    error = node(op.ABS, x**HALF - relu(x))
    assert decide(le(error, ONE / 4), UNIT) is True
    assert decide(node(op.LT, error, ONE / 4), UNIT) == {x: fmpq(1, 4)}
    assert decide(le((1 - x) ** HALF, (1 - x) ** fraction(1, 3)), UNIT) is True
    assert decide(le(HALF, (2 * x + 1) ** -HALF), UNIT) is True
    assert decide(node(op.LT, (2 * x + 1) ** HALF, number(3)), [le(ZERO, x), le(x, number(4))]) == {x: fmpq(4)}
    assert decide(le(x, x**HALF), [le(ZERO, x), le(x**HALF, ONE)]) is True
    for other in ((x - HALF) ** HALF, x**-HALF, (x**2) ** HALF, x**HALF * (1 - x) ** HALF):
        assert decide(le(0 * other, ONE), UNIT) is False
