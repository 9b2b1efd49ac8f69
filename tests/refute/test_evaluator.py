"""The evaluator is exact where it can be, and never certain where it should not be."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from symneuron.errors import OutOfTime, TooLarge
from symneuron.refute import Evaluator, Point, Undecided, Undefined, evaluate
from symneuron.refute.program import DEEPEST_BINDERS
from symneuron.terms import make, op
from symneuron.terms.build import INFINITY, PI, symbol
from symneuron.terms.clock import time_limit
from tests.refute.core import (
    A,
    absolute,
    always,
    at,
    both,
    cases,
    d,
    delta,
    determinant,
    either,
    eq,
    exp,
    factorial,
    floor,
    forall,
    ge,
    greatest,
    gt,
    i,
    implies,
    integer,
    integral,
    inverse,
    j,
    k,
    le,
    limit,
    log,
    lt,
    maximum,
    n,
    ne,
    otherwise,
    p,
    plus,
    power,
    product,
    relu,
    sigmoid,
    sin,
    sqrt,
    t,
    tanh,
    term,
    total,
    w,
    x,
    y,
)

PARAMETRIC = cases(x, eq(i, j), *otherwise(1))  # the matrix [[x, 1], [1, x]]


@pytest.mark.parametrize(
    ("expression", "where", "expected"),
    [
        (exp(x) + log(x + 1) + sigmoid(x) + tanh(x), 0, "3/2"),
        (power(x, "2/3"), "8/27", "4/9"),
        (power(x, x), 0, "1"),
        (power(x, y), -2, "-8"),
        (power(x, exp(y)), 0, "0"),
        (power(-1, power(10, 100)), 0, "1"),
        (x * exp(y), 0, "0"),
        (exp(y) - exp(y), 0, "0"),
        (plus(exp(y), 1, -exp(y)), 0, "1"),
        (exp(y) / exp(y), 0, "1"),
        (relu(-exp(y)) + floor(exp(y)) + factorial(y), 0, "26"),
        (cases(log(x), gt(x, 0), *otherwise(5)), -1, "5"),
        (total(log(-1), i, 1, x), 0, "0"),
        (product(i, i, 1, x) + product(i, i, 1, 0), 5, "121"),
        (total(total(x, x, 1, x), x, 1, x) + x, 3, "13"),
        (total(total(i * j, j, 1, i), i, 1, 3), 0, "25"),
        (total(delta(i, x) * i, i, 1, 3), 4, "0"),
        (greatest(i * (x - i), i, 1, 5), 4, "4"),
        (determinant(PARAMETRIC, i, j, 2), 3, "8"),
        (inverse(PARAMETRIC, i, j, 2, 1, 2), 3, "-1/8"),
        (d(determinant(PARAMETRIC, i, j, 3)), 1, "0"),
        (d(determinant(PARAMETRIC, i, j, 2)), 1, "2"),
        (d(inverse(PARAMETRIC, i, j, 2, 1, 2)), 0, "0"),
        (d(inverse(PARAMETRIC, i, j, 2, 1, 1)), 0, "-1"),
        (d(relu(x) - relu(-x)), 0, "1"),
        (d(relu(x) ** 2), 0, "0"),
        (d(relu(x**2)), 0, "0"),
        (d(power(absolute(x), "3/2")), 0, "0"),
        (d(x / (1 + absolute(x))), 0, "1"),
        (d(d(relu(x) ** 3)), 0, "0"),
        (d(d(relu(x) - relu(-x))), 0, "0"),
        (d(cases(x**2 / 2, le(x, 1), *otherwise(x - term("1/2")))), 1, "1"),
        (d(d(d(d(x**5)))), 2, "240"),
        (d(d(x**2 * y**3, y)), 2, "108"),
        (d(x * d(x + y, y)), 1, "1"),  # the two steps must not be confused
        (d(x**0), 0, "0"),
        (d(floor(x)), "1/2", "0"),
        (d(total((i + t * delta(i, x)) ** 2, i, 1, 3), t, 0), 2, "4"),
        (d(integral(t**2, t, 0, x)), 3, "9"),
    ],
)
def test_exact_values(expression, where, expected):
    value = evaluate(expression, {x: Fraction(where), y: 3})
    assert isinstance(value, fmpq) and value == fmpq(expected)


@pytest.mark.parametrize(
    "expression",
    [
        x / x,
        exp(log(x)),
        0 * log(x),
        log(x) - log(x),
        plus(log(x), 1, -log(x)),
        power(log(x), 0),
        power(x, -1),
        power(x - 8, "1/3"),
        power(x - 1, PI),
        factorial(x - 1),
        factorial(x + term("1/2")),
        at(w, x + term("1/2")),
        cases(1, gt(x, 0)),
        cases(1, gt(log(x), 0), *otherwise(2)),
        greatest(i, i, 1, x),
        total(1 / i, i, x, 3),
        inverse(PARAMETRIC * 0, i, j, 2, 1, 1),
        either(ge(x, 0), gt(1 / x, 0)),
        limit(t, t, 0) + 1 / x,
        d(relu(x)),
        d(absolute(x) * exp(1)),
        d(maximum(x, 2 * x)),
        d(floor(x)),
        d(sqrt(x)),
        d(x * sqrt(x)),
        d(x / x),
        d(cases(1, eq(x, 0), *otherwise(0))),
        d(cases(x, ge(x, 0), *otherwise(x + 1))),
        d(d(relu(x) ** 2)),
        d(d(absolute(y) * x, y, 0)),  # the inner one exists only where x = 0
    ],
)
def test_certainly_undefined_at_zero(expression):
    with pytest.raises(Undefined):
        evaluate(expression, {x: 0})


ALMOST_ZERO = sqrt(2) * sqrt(2) - 2


@pytest.mark.parametrize(
    "expression",
    [
        eq(ALMOST_ZERO, 0),
        ne(ALMOST_ZERO, 0),
        le(ALMOST_ZERO, 0),
        integer(ALMOST_ZERO),
        1 / ALMOST_ZERO,
        0 * log(ALMOST_ZERO),
        sqrt(ALMOST_ZERO),
        power(-1, ALMOST_ZERO),
        d(relu(x + ALMOST_ZERO), x, 0),
        d(d(absolute(y) * x**2, y, 0), x, 0),  # the one-sided slopes agree to first order only
        cases(1, gt(ALMOST_ZERO, 0), *otherwise(0)),
        limit(t, t, 0),
        total(power(2, -i), i, 0, INFINITY),
        integral(exp(-t), t, 0, INFINITY),
        integral(1 / t, t, -1, 2),
        integral(0 * log(t), t, -2, -1),
        integral(sqrt(t) ** 2, t, -1, 1),
        forall(lt(x, 100), x),
        forall(integer(2 * x), x),
        INFINITY - INFINITY,
        x,
    ],
)
def test_no_answer_without_certainty(expression):
    with pytest.raises(Undecided):
        evaluate(expression, {})


@pytest.mark.parametrize(
    ("statement", "truth"),
    [
        (eq(exp(PI * sqrt(163)), 262537412640768744), False),
        (lt(log(1 + power(10, -30)), power(10, -30)), True),
        (gt(log(exp(1000) + exp(1001)), "1001.313"), True),
        (lt(exp(1), exp(1)), False),
        (ge(ALMOST_ZERO**2, 0), True),
        (ge(relu(ALMOST_ZERO), 0), True),
        (implies(gt(0, 1), gt(log(-1), 0)), True),
        (both(eq(ALMOST_ZERO, 0), gt(0, 1)), False),
        (eq(PI, INFINITY), False),
        (eq(-INFINITY, -INFINITY), True),
        (make(op.DEFINED, (log(0),)), False),
        (always(gt(i, 0), low=1), True),
        (always(lt(i, 50), low=1), False),
        (forall(gt(x * x, 0), x), False),
        (forall(eq(2 * x, x + x), x), True),
        (forall(integer(x), x), False),
    ],
)
def test_truths(statement, truth):
    assert evaluate(statement, {}) is truth


@pytest.mark.parametrize("far", [lt(i, 10**6), ne(i, 10**6), lt(i * i, 10**6), gt(at(p, i + 10**6), 0)])
def test_a_quantifier_is_not_true_because_its_first_instances_are(far):
    point = Point({(p, ()): fmpq(1), (p, (2 * 10**6,)): fmpq(-1)}, slopes={p: fmpq(0)})
    with pytest.raises(Undecided):
        evaluate(always(far, low=1), point)


def test_families_have_a_value_outside_their_listed_entries():
    def holds(statement, start, slope=0):
        values = {(p, ()): fmpq(start), (p, (1,)): fmpq(3, 2)}
        return evaluate(statement, Point(values, slopes={p: fmpq(slope)}))

    assert holds(always(gt(at(p, i), 0)), 1)
    assert not holds(always(gt(at(p, i), 0)), 0)
    assert not holds(always(gt(at(p, i), 0)), 1, slope=1)
    assert holds(always(lt(at(p, i), at(p, i + 1))), 0, slope=1)
    assert not holds(always(lt(at(p, i), at(p, i + 1))), 5, slope=1)


def test_equal_subscripts_name_the_same_entry():
    assert evaluate(at(w, i) - at(w, j), {i: 2, j: 2, at(w, 2): 7}) == 0


def test_one_ball_given_twice_is_two_numbers():
    wide = arb(0, 1)
    assert evaluate(x - y, {x: wide, y: wide}).contains(2)
    assert evaluate(x**2, {x: wide}).contains(1)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (integral(t**2, t, 0, 3), 9),
        (integral(sin(t), t, PI, 0), -2),
        (integral(maximum(0, 1 - absolute(t) / 3), t, -3, 4), 3),
        (integral(cases(1, lt(t, "1/3"), *otherwise(t - t)), t, -1, 1), fmpq(4, 3)),
        (integral(log(1 + t) - t / 2, t, 0, 1) - 2 * log(2), fmpq(-5, 4)),
        (integral(total(i, i, 1, 3), t, 0, 2), 12),
    ],
)
def test_integrals(expression, expected):
    value = evaluate(expression, {}, 128)
    assert value.contains(expected) and value.rad() < 1e-4


@pytest.mark.parametrize(
    ("expression", "where", "expected"),
    [
        (log(1 + exp(x)), 1e308, 1e308),
        (log(1 + exp(x)), -700.0, 9.85967654375977e-305),
        (log(1 + x), 1e-320, 1e-320),
        (exp(x) - 1, 1e-300, 1e-300),
        (1 - sigmoid(x), 700.0, 9.85967654375977e-305),
        (log(sigmoid(x)), -1e308, -1e308),
        (d(tanh(x)), 300.0, 1.0601586212017243e-260),
        (sigmoid(x), -1e308, 0.0),
    ],
)
def test_accuracy_over_the_range_of_floats(expression, where, expected):
    assert float(Evaluator(expression).accurate({x: where}, 60)) == pytest.approx(expected, rel=1e-14, abs=0)


def test_huge_numbers_become_balls_or_stay_undecided():
    assert evaluate(gt(power(10, power(10, 10)), 1), {})
    assert evaluate(gt(floor(power(10, power(10, 10))), 1), {})
    assert evaluate(gt(factorial(10**9), 1), {})
    squares = x
    for _ in range(1000):
        squares = squares * squares + 1
    assert evaluate(gt(squares, 1), {x: Fraction(3, 2)})
    tower = power(10, power(10, power(10, 10)))
    for hopeless in (total(i, i, 1, 10**9), factorial(10**100), determinant(i + j, i, j, 10**5), tower):
        with pytest.raises(Undecided):
            evaluate(hopeless, {})


def test_depth_and_sharing_cost_the_size_of_the_graph():
    chain = x
    for _ in range(10_000):
        chain = relu(chain + chain) / 2
    assert evaluate(d(chain), {x: 1}) == 1
    entry = at(A, i)  # thirty matrix products: 2^30 terms without memory
    for layer in range(30):
        entry = total(total(entry, i, k, k) + i * 0, k, 1, 2) if layer else entry
    assert evaluate(total(entry, i, 1, 1), {at(A, 1): 1, at(A, 2): 0}) == 2**28


def test_limits():
    nested = x
    for depth in range(200):
        nested = total(nested, symbol(f"i{depth}"), 1, 1)
        if depth == DEEPEST_BINDERS - 1:
            assert evaluate(nested, {x: 1}) == 1
    with pytest.raises(TooLarge, match="nested"):
        evaluate(nested, {x: 1})
    with time_limit(-1), pytest.raises(OutOfTime):
        evaluate(total(i, i, 1, n), {n: 10**5})


def test_threads_keep_their_own_precision():
    before, evaluator = ctx.prec, Evaluator(exp(x))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda bits: evaluator({x: 1}, bits).rel_accuracy_bits() - bits, [64, 2048] * 100))
    assert all(-4 <= excess <= 4 for excess in found) and ctx.prec == before
