"""Each rule of analysis proves a true goal, and gives a false twin no proof."""

from dataclasses import dataclass

import pytest

from symneuron.kernel import Goal, calculus
from symneuron.kernel.derivative import without_derivatives
from symneuron.terms import Term, make, op
from symneuron.terms.build import FALSE, INFINITY, ONE, PI, TRUE, ZERO, is_infinite, node
from symneuron.terms.walk import substitute
from tests.kernel.oracle import (
    UNDECIDED,
    UNDEFINED,
    agree,
    is_number,
    leaves_a_false_subgoal,
    point,
    proved,
    refused,
    value,
)
from tests.refute.core import (
    a,
    absolute,
    at,
    atan,
    both,
    call,
    cases,
    cos,
    d,
    delta,
    determinant,
    either,
    eq,
    erf,
    exp,
    f,
    factorial,
    floor,
    ge,
    gt,
    i,
    integer,
    integral,
    inverse,
    k,
    le,
    limit,
    log,
    lt,
    maximum,
    minimum,
    n,
    natural,
    ne,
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

HALF = term("1/2")


def above(body, to):
    return make(op.LIMIT, (body, x, term(to)), 1)


def below(body, to):
    return make(op.LIMIT, (body, x, term(to)), -1)


@dataclass
class Advice:
    """Proposes what it is told to, as a function of t."""

    primitive: Term | None = None
    cuts: tuple = ()

    def breakpoints(self, context, f, x, low, high):
        return [substitute(term(cut), {t: x}) for cut in self.cuts]

    def antiderivative(self, context, f, x):
        return self.primitive and substitute(self.primitive, {t: x})

    antidifference = antiderivative


def closed(claim, advice=None, given=()):
    return calculus.closed_forms(Goal(claim, given), advice or Advice()).subgoals[0].claim


def has_value(open_term, expected, advice=None):
    """The claim that it has this value becomes true, and the claim that it has another becomes false."""
    other = {INFINITY: -INFINITY, -INFINITY: INFINITY}.get(expected, term(expected) + 1)
    truth, twin = (closed(eq(open_term, side), advice) for side in (expected, other))
    if is_infinite(other):
        return truth is TRUE and twin is FALSE
    sides = [[value(side, point()) for side in s.args] for s in (truth.args if truth.op == op.AND else [truth])]
    return all(is_number(u) and agree(u, v) for u, v in sides) and value(twin, point()) is False


@pytest.mark.parametrize(
    ("open_term", "expected"),
    [
        (limit(sin(x) / x, x, 0), 1),
        (limit((1 - cos(x)) / x**2, x, 0), HALF),
        (limit((sin(x) - x) / x**3, x, 0), "-1/6"),
        (limit((exp(x) - 1 - x - x**2 / 2) / x**3, x, 0), "1/6"),
        (limit((sqrt(4 + x) - 2) / x, x, 0), "1/4"),
        (limit((log(2 + x) - log(2)) / x, x, 0), HALF),
        (limit((tanh(x) - x) / x**3, x, 0), "-1/3"),
        (limit(erf(x) / x, x, 0), 2 / sqrt(PI)),
        (limit(x * log(x), x, 0), 0),
        (limit(x * sin(1 / x), x, 0), 0),
        (limit(1 / x**2, x, 0), INFINITY),
        (limit(floor(1 - x**2), x, 0), 0),
        (limit(floor(HALF + x), x, 0), 0),
        (limit(delta(x, 0), x, 0), 0),
        (limit(delta(x, x) + 0 / x, x, 0), 1),
        (limit(power(0, x**2), x, 0), 0),
        (limit((x - x) ** 0 + 0 / x, x, 0), 1),
        (above(x**x, 0), 1),
        (above(log(x), 0), -INFINITY),
        (above(floor(x), 1), 1),
        (below(floor(x), 1), 0),
        (below(1 / x, 0), -INFINITY),
        (below(absolute(x) / x, 0), -1),
        (below(d(absolute(x)), 0), -1),
        (below(relu(x) / x, 0), 0),
        (above(maximum(x, 2 * x) / x, 0), 2),
        (above(minimum(x, 2 * x) / x, 0), 1),
        (above(cases(1, both(gt(x, 0), gt(x, 1)), 2, TRUE), 0), 2),
        (above(cases(1, either(gt(x, 0), gt(x, 1)), 2, TRUE), 0), 1),
        (above(cases(1, node(op.NOT, gt(x, 0)), 2, TRUE), 0), 2),
        (above(cases(1, node(op.IMPLIES, gt(x, 0), gt(x, 1)), 2, TRUE), 0), 2),
        (above(cases(1, node(op.IMPLIES, lt(x, 0), gt(x, 1)), 2, TRUE), 0), 1),
        (limit((1 + 2 / x) ** x, x, INFINITY), exp(2)),
        (limit(sqrt(x**2 + x) - x, x, INFINITY), HALF),
        (limit(log(1 + exp(x)) - x, x, INFINITY), 0),
        (limit(log(exp(x**2) * x**3) - x**2 - 3 * log(x), x, INFINITY), 0),
        (limit(x**5 * exp(-x), x, INFINITY), 0),
        (limit(exp(-(x**3)) * x, x, INFINITY), 0),
        (limit(x * (PI / 2 - atan(x)), x, INFINITY), 1),
        (limit(atan(x), x, -INFINITY), -PI / 2),
        (limit(erf(x), x, -INFINITY), -1),
        (limit(sigmoid(x) * exp(-x), x, -INFINITY), 1),
        (limit((1 - sigmoid(x)) * exp(x), x, INFINITY), 1),
        (limit(floor(x) / x, x, INFINITY), 1),
        (limit(power("-1/2", x), x, INFINITY), 0),
        (limit(total(i * x + 1, i, 1, 3) / x, x, INFINITY), 6),
        (-limit(-x, x, INFINITY), INFINITY),
        (2 * limit(sin(x) / x, x, 0) + 1, 3),
        (limit(total(i / x**2, i, 1, x), x, INFINITY), HALF),
        (limit(total(HALF**i, i, 0, x), x, INFINITY), 2),
    ],
    ids=repr,
)
def test_a_limit_has_its_value_and_no_other(open_term, expected):
    assert has_value(open_term, expected)


@pytest.mark.parametrize(
    "claim",
    [
        eq(limit(absolute(x) / x, x, 0), 1),
        ge(limit(absolute(x) / x, x, 0), -1),
        eq(limit(1 / x, x, 0), INFINITY),
        eq(limit(floor(x), x, 1), 1),
        eq(limit(sin(x), x, INFINITY), 0),
        eq(limit(x * cos(x), x, INFINITY), INFINITY),
    ],
    ids=repr,
)
def test_a_claim_about_a_limit_that_does_not_exist_is_false(claim):
    assert value(closed(claim), point()) is False


@pytest.mark.parametrize(
    "claim",
    [
        ne(limit(absolute(x) / x, x, 0), 5),
        ne(limit(sin(x), x, INFINITY), 5),
        eq(cases(limit(absolute(x) / x, x, 0), lt(a**2, 0), 0, TRUE), 0),
        eq(cases(limit(sin(x), x, INFINITY), lt(a**2, 0), 0, TRUE), 0),
        either(eq(limit(x, x, 0), 0), TRUE),
        eq(limit(sin(x), x, INFINITY), 1 / a),
        eq(limit(x, x, INFINITY), 1 / a),
        eq(limit(x, x, INFINITY) - limit(x, x, INFINITY), 0),
        eq(total(limit(x, x, INFINITY), i, 1, n), 0),
        eq(below(sqrt(x), 0), 0),
        eq(below(log(x), 0), 0),
        eq(limit(1 / (x - x), x, 0), 0),
        eq(limit(x + 0 / a, x, 0), 0),
        eq(limit(x, x, 1 / a), 0),
        eq(limit(x * absolute(x) ** (1 / a - 1 / a), x, 0), 0),
        eq(below(power(0, x), 0), 0),
        eq(below(x**x, 0), 1),
        eq(above(x**a, 0), 0),
        eq(limit(a * x, x, INFINITY), INFINITY),
        eq(limit(cases(1, gt(a, 0), x, TRUE), x, 0), 0),
        eq(limit(cases(1, integer(x), 0, TRUE), x, INFINITY), 0),
        eq(limit(call(f, x), x, 0), call(f, 0)),
        eq(limit(at(w, x), x, 1), at(w, 1)),
        eq(limit(total(1, i, 1, x), x, 1), 1),
        eq(limit(total(x ** (-i), i, 0, 2), x, INFINITY), 0),
        eq(limit(total(x, i, 1, n), x, INFINITY), INFINITY),
        eq(limit(d(x * sin(1 / x) * x), x, 0), 0),
        eq(limit(power(-1, x), x, INFINITY), 0),
        eq(limit(power(-2, x), x, INFINITY), INFINITY),
        eq(limit(floor(x) - x, x, INFINITY), 0),
        eq(limit((1 - erf(x)) * exp(2 * x**2), x, INFINITY), 0),
        eq(limit(exp(-sqrt(log(x))) * x, x, INFINITY), 0),
        eq(limit(exp(-(x**3)) * exp(x**2) * exp(x**3), x, INFINITY), 0),
        eq(limit(log(log(x)), x, INFINITY), 0),
        eq(limit(sin(PI * x), x, INFINITY), 0),
        eq(limit(sin(2 * x * atan(x)) ** 2, x, INFINITY), sin(2) ** 2),
        eq(limit(sin(x) ** 2 + cos(x) ** 2, x, INFINITY), 1),
        eq(limit(sin(x) - sin(x + 1 / x), x, INFINITY), 0),
        eq(limit(total(0 / (i - 3), i, 1, x), x, INFINITY), 0),
        eq(limit(total(1 / x, i, 1, x) * sin(x), x, INFINITY), 0),
        eq(limit(total(1 / x, i, 1, x), x, -INFINITY), 1),
        eq(limit(absolute(x) / x + total(sqrt(x), i, 1, n), x, 0), 1),
        ne(limit(a * absolute(x) / x, x, 0), 5),
        eq(limit(1, x, 1 / a), 1),
        eq(limit(total(x, i, 1, factorial(floor(1 / a))), x, 0), 0),
        eq(limit(cases(x, gt(exp(1 / a), 0), 1, TRUE), x, 0), 0),
        eq(limit(total(x**i, i, 1, 2) * x ** (-i), x, INFINITY), 2),
        eq(limit(power("-1/2", x + HALF), x, INFINITY), 0),
        eq(limit(x * limit(sin(y), y, INFINITY), x, 0), 0),
        lt(product(integral(t, t, 0, i), i, 1, 2), limit(x, x, INFINITY)),
        eq(x, x),
    ],
    ids=repr,
)
def test_a_limit_that_is_in_doubt_is_left_alone(claim):
    assert refused(closed, claim, None, [integer(n)])


def test_a_power_of_zero_is_one_only_for_the_exponent_zero():
    claim = eq(limit((x - x) ** a, x, INFINITY), y)
    assert closed(claim, given=[le(a, 0), ge(a, 0)]) is eq(1, y)
    assert closed(claim, given=[gt(a, 0)]) is eq(0, y)


def test_only_a_function_that_is_differentiated_is_smooth():
    quotient = limit((call(f, a + x) - call(f, a)) / x, x, 0)
    claim = eq(quotient, make(op.APPLY, (f, a), (1,)))
    assert proved(calculus.closed_forms(Goal(claim), Advice()))
    assert closed(eq(quotient, d(call(f, a), a))).args[0] is claim.args[1]
    assert refused(closed, eq(limit(call(f, 1 / x, x), x, 0), make(op.APPLY, (f, a, a), (1, 0))))
    assert refused(closed, eq(limit(call(f, 1 / x), x, 0), claim.args[1]))
    assert refused(closed, eq(quotient, d(call(f, a), y)))
    assert refused(closed, eq(quotient, make(op.APPLY, (w, a), (1,))))


@pytest.mark.parametrize(
    ("open_term", "advice", "expected"),
    [
        (integral(x**2, x, 1, 2), Advice(t**3 / 3), "7/3"),
        (integral(x**2, x, 2, 1), Advice(t**3 / 3), "-7/3"),
        (integral(x**2, x, 1, 1), Advice(), 0),
        (integral(log(x), x, 0, 1), Advice(t * log(t) - t), -1),
        (integral(absolute(x), x, -1, 2), Advice(t * absolute(t) / 2, (0,)), "5/2"),
        (integral(exp(-(x**2)), x, -INFINITY, INFINITY), Advice(sqrt(PI) * erf(t) / 2), sqrt(PI)),
        (integral(1 / x, x, 1, INFINITY), Advice(log(t)), INFINITY),
        (integral(1 / x, x, INFINITY, 1), Advice(log(t)), -INFINITY),
        (integral(-1 / x, x, INFINITY, 1), Advice(-log(t)), INFINITY),
        (total(integral(i, x, 0, 1), i, 1, 3), Advice(i * t), 6),
        (total(HALF**k, k, 1, INFINITY), Advice(-2 * HALF**t), 1),
        (total(1 / (k * (k + 1)), k, 2, INFINITY), Advice(3 - 1 / t), HALF),
        (total(power(2, k) / factorial(k), k, 0, INFINITY), Advice(), exp(2)),
        (total(k * power(2, k) / factorial(k), k, 0, INFINITY), Advice(), 2 * exp(2)),
    ],
    ids=repr,
)
def test_an_integral_or_a_series_has_its_value_and_no_other(open_term, advice, expected):
    assert has_value(open_term, expected, advice)


@pytest.mark.parametrize(
    ("open_term", "advice"),
    [
        (integral(x**2, x, 0, 1), Advice(t**3 / 2)),
        (integral(1 / x**2, x, -1, 1), Advice(-1 / t)),
        (integral(1 / x**2, x, -1, 1), Advice(-1 / t, (0,))),
        (integral(x, x, -INFINITY, INFINITY), Advice(t**2 / 2)),
        (integral(sin(x), x, 0, INFINITY), Advice(-cos(t))),
        (integral(0 * log(x), x, -1, 1), Advice(ZERO)),
        (integral(1, x, -1, 1), Advice(t + absolute(t) / t)),
        (integral(1, x, -1, 1), Advice(t + cases(1, gt(t, 0), 0, TRUE))),
        (integral(1, x, -1, 1), Advice(t + floor(t))),
        (integral(1, x, -1, 1), Advice(t + atan(1 / t) + atan(t))),
        (integral(1, x, -1, 1), Advice(t + call(f, t) - call(f, t))),
        (integral(1, x, -1, 1), Advice(t + INFINITY)),
        (integral(0, x, -1, 1), Advice(gt(a, 0))),
        (integral(1, x, 0, 1), Advice(t, (2,))),
        (integral(1, x, 0, 1), Advice(t, (sigmoid(t),))),
        (integral(1, x, 0, 1), Advice(t, (sigmoid(1 / a),))),
        (integral(1, x, 0, INFINITY), Advice(t, (INFINITY,))),
        (integral(1, x, 0, a), Advice(t)),
        (integral(1, x, 1 / a, 1 / a), Advice(t)),
        (integral(1, x, 0, 1), Advice(t, (TRUE,))),
        (integral(1 / x, x, 0, a**2), Advice(log(t))),
        (integral(1, x, 0, exp(1 / a)), Advice(t)),
        (total(HALF**k, k, 0, INFINITY), Advice(-(HALF**t))),
        (total(power(2, k), k, 0, INFINITY), Advice(power(2, t))),
        (total(power(-1, k), k, 0, INFINITY), Advice(-power(-1, t) / 2)),
        (total(1 / (k * (k + 1)), k, -3, INFINITY), Advice(-1 / t)),
        (total(0, k, -3, INFINITY), Advice(t / t)),
        (total(0 / k, k, -3, INFINITY), Advice(ZERO)),
        (total(0, k, 0, INFINITY), Advice(gt(a, 0))),
        (total(HALF**k, k, HALF, INFINITY), Advice(-2 * HALF**t)),
        (total(HALF**k, k, floor(1 / a), INFINITY), Advice(-2 * HALF**t)),
        (total(1 / factorial(k), k, 1, INFINITY), Advice()),
        (total(HALF**k, k, 0, INFINITY), Advice()),
    ],
    ids=repr,
)
def test_bad_advice_and_divergence_are_refused(open_term, advice):
    assert refused(closed, eq(open_term, y), advice)


def test_an_integral_is_not_infinite_if_it_may_be_empty_or_diverges_both_ways():
    assert refused(closed, eq(integral(1 / x, x, 0, a), INFINITY), Advice(log(t)), [ge(a, 0)])
    assert refused(closed, eq(integral(x, x, -INFINITY, INFINITY), INFINITY), Advice(t**2 / 2))


def mean_value(claim, given, function, anchor, side=1, strict=False, variable=t, end=x):
    return calculus.mean_value(Goal(claim, given), function, variable, end, term(anchor), side, strict)


def test_mean_value():
    gap, right, left = exp(t) - 1 - t, [gt(x, 0)], [lt(x, 0)]
    assert proved(mean_value(ge(exp(x), 1 + x), right, gap, 0))
    assert proved(mean_value(gt(exp(x), 1 + x), left, gap, 0, -1, True))
    assert proved(mean_value(gt(exp(x), 0), [], exp(t), -INFINITY, strict=True))
    assert proved(mean_value(le(-x * x * log(x), 0), [gt(x, 1)], -t * t * log(t), 1), work=30_000)
    assert leaves_a_false_subgoal(mean_value(ge(exp(x), 1 + 2 * x), right, gap - t, 0), t=HALF)
    assert leaves_a_false_subgoal(mean_value(ge(exp(x), 4 + x), right, gap - 3, 0))
    assert leaves_a_false_subgoal(mean_value(ge(x, 0), left, t, 0, -1), x=-1, t="-1/2")
    assert leaves_a_false_subgoal(mean_value(eq(x, 0), right, t, 0, strict=True), t=HALF)
    for strict in (False, True):
        assert leaves_a_false_subgoal(mean_value(gt(0 * x, 0), right, 0 * t, 0, strict=strict), t=HALF)


def test_mean_value_needs_a_slope_all_the_way():
    assert leaves_a_false_subgoal(mean_value(ge(-1 / x, 0), [gt(x, 0)], -1 / t, -1), t=0)
    assert leaves_a_false_subgoal(mean_value(ge(sqrt(x**2), 0), [gt(x, 0)], sqrt(t**2) + 0 * t, -1), t=0)


def test_mean_value_refuses_what_does_not_fit():
    claim, given = ge(x, 0), [gt(x, 0)]
    assert proved(mean_value(claim, given, t, 0))
    assert refused(mean_value, ge(x, 1), given, t, 0)
    assert refused(mean_value, ne(x, 1), given, t - 1, 0)
    assert refused(mean_value, claim, [], t, 0)
    assert refused(mean_value, claim, given, t, 0, -1)
    assert refused(mean_value, claim, given, t, 0, 2)
    assert refused(mean_value, claim, given, t, 0, 1.0)
    assert refused(mean_value, claim, [*given, gt(t, 5)], t, 0)
    assert refused(mean_value, claim, given, x, 0, 1, False, x)
    assert refused(mean_value, claim, given, x, 0, 1, False, t + 1)
    assert refused(mean_value, claim, given, t, -exp(t))
    assert refused(mean_value, claim, given, t, -exp(1 / a))
    assert refused(mean_value, claim, given, t, 0, 1, False, t, x + 0 / a)
    assert refused(mean_value, claim, given, x, 0, 1, False, t, INFINITY)
    assert refused(mean_value, claim, given, t + 0 / (t - x), 0)
    assert refused(mean_value, claim, given, t, -exp(TRUE))
    for jumping in (lambda u: -floor(u), lambda u: power(0, u) - 1, lambda u: call(f, u), lambda u: delta(u, 0) - 1):
        assert refused(mean_value, ge(jumping(x), 0), given, jumping(t), 0)


MATRIX = delta(i, k) * (x + i), i, k, 2


@pytest.mark.parametrize(
    ("body", "where", "expected"),
    [
        (relu(x) - relu(-x), 0, 1),
        (floor(x), HALF, 0),
        (x * delta(x - x, 0), 0, 1),
        (integral(x, x, 0, x), 3, 3),
        (integral(1, t, 1, x), 3, 1),
        (integral(x, t, 0, 2), 3, 2),
        (integral(t, t, x, 1), 3, -3),
        (determinant(*MATRIX), 0, 3),
        (inverse(*MATRIX, 2, 2), 0, "-1/4"),
    ],
    ids=repr,
)
def test_a_derivative_has_its_value(body, where, expected):
    found = value(without_derivatives(d(body)), point(x=where))
    assert is_number(found) and agree(found, term(expected).value)


def test_a_case_that_only_touches_its_boundary_is_not_taken_for_the_other():
    formula = without_derivatives(d(cases(x, ge(x**2, 0), 2 * x, TRUE)))
    assert value(formula, point(x=0)) in (1, UNDECIDED)


def test_the_power_rule_is_not_used_for_a_root_at_zero():
    assert value(without_derivatives(d(sqrt(x**4))), point(x=0)) is not UNDEFINED


def test_boxes():
    unit = [ge(x, 0), le(x, 1)]
    assert calculus.boxes(Goal(lt(x * (1 - x), "0.26"), unit), 999).close().trusts == "Arb"
    assert proved(calculus.boxes(Goal(gt(x * (x - 1), "-0.26"), unit), 999))
    for twin in (lt(x * (1 - x), "1/4"), lt(x * (1 - x), "0.24"), gt(x, 0), lt(x, 1), gt(x, 2), eq(x, 2), ne(x, "1/3")):
        assert refused(calculus.boxes, Goal(twin, unit), 999)
    for spike in ("1/8", "3/8", "5/8", "7/8"):
        assert refused(calculus.boxes, Goal(gt(absolute(x - term(spike)), "1/100"), unit), 999)
    assert refused(calculus.boxes, Goal(lt(x * (1 - x), "0.26"), unit), 2)
    assert refused(calculus.boxes, Goal(lt(x, 2), unit[:1]), 999)
    assert refused(calculus.boxes, Goal(lt(x + y, 5), unit), 999)
    assert refused(calculus.boxes, Goal(lt(total(x, x, 1, 9), 2), unit), 999)
    assert refused(calculus.boxes, Goal(lt(cases(9, gt(x, 0), 0, TRUE), 2), unit), 99)


def smooth(body, with_kinks, given=()):
    return calculus.smooth(Goal(node(op.DEFINED, d(body)), given), with_kinks)


def test_smooth():
    assert proved(smooth(absolute(x), False, [gt(x, 0)]))
    assert proved(smooth(x * absolute(x), True, [eq(x, 0)]))
    rough = [
        absolute(x),
        maximum(0, x, x),
        sqrt(x),
        x ** term("3/2"),
        log(x),
        floor(x),
        delta(x, 0),
        cases(1, ge(x, 0), 0, TRUE),
    ]
    for body in rough:
        for with_kinks in (False, True):
            assert leaves_a_false_subgoal(smooth(body, with_kinks), x=0)
    assert leaves_a_false_subgoal(calculus.smooth(Goal(node(op.DEFINED, d(x, x, 1 / a))), False), a=0)
    assert refused(smooth, d(x * absolute(x)), True)
    assert refused(smooth, cases(ONE, either(ne(x, 0), ge(sqrt(x), 0))), True)
    assert refused(smooth, factorial(x), False)
    assert refused(smooth, at(w, x), False)
    assert refused(smooth, total(1, i, 1, x), False, natural(x))
    assert refused(calculus.smooth, Goal(node(op.DEFINED, integral(1 / x, x, 0, 1))), False)
    assert refused(calculus.smooth, Goal(gt(d(x), 5)), False)
