"""What the kernel says of random terms, held against the evaluator at a point where the hypotheses are true."""

import os
from contextlib import suppress

import pytest
from flint import arb, fmpq

from symneuron.errors import Unsupported
from symneuron.kernel import Goal, calculus, derivative, enclosure, order, rules, signs, solver
from symneuron.kernel.context import Context
from symneuron.kernel.defined import conditions
from symneuron.kernel.limits import limit
from symneuron.kernel.regroup import same
from symneuron.terms import number, op
from symneuron.terms.build import INFINITY, MINUS_INFINITY, PI, is_infinite, node
from symneuron.terms.precision import precision
from symneuron.terms.walk import substitute
from tests.kernel.oracle import UNDECIDED, UNDEFINED, Draw, agree, fails, is_number, point, value
from tests.refute.core import A, a, absolute, at, b, d, eq, floor, i, j, le, log, m, n, sin, term, total, x, y

ROUNDS = int(os.environ.get("SYMNEURON_ROUNDS", "1"))  # more, for a longer search
KINDS = {
    "fields": "ring ring quotient power",
    "powers": "ring quotient power symbolic",
    "exponentials": "ring ring quotient power exponential exponential",
    "waves": "ring ring wave wave quotient",
    "kinks": "ring ring kink kink power",
    "jumps": "ring jump cases unknown quotient",
    "sums": "ring ring ranged ranged quotient power",
    "rough sums": "ring ranged ranged kink cases exponential symbolic jump",
    "matrices": "ring matrix matrix",
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def draws(kind, count):
    return (Draw(f"{kind} {seed}", KINDS[kind]) for seed in range(count * ROUNDS))


@each_kind
def test_conditions_hold_exactly_where_a_term_is_defined(kind):
    verdicts = set()
    for draw in draws(kind, 100):
        t = draw.choice([draw.term(3), draw.term(2), draw.statement(2), d(draw.term(2))])
        if draw.random() < 0.3 and not t.mask & op.INDEX:
            t = substitute(t, {n: n / 2})
        truth = next((v for c in conditions(t) if (v := value(c, draw.point)) is not True), True)
        assert truth is not UNDEFINED, t
        if UNDECIDED not in (truth, found := value(t, draw.point)):
            assert truth is (found is not UNDEFINED), t
            verdicts.add(truth)
    assert verdicts == {True, False}


@each_kind
def test_normal_forms_and_signs_are_right_wherever_the_term_is_defined(kind):
    checked = 0
    for draw in draws(kind, 50):
        context = Context(draw.hypotheses())
        assert not context.absurd, context.hypotheses
        for _ in range(4):  # in one context, so that an answer kept from one term would show in the next
            t = draw.term(draw.choice([1, 2, 2, 3]))
            with suppress(Unsupported):
                p, possible = context.normal(t), context.sign_of(t)
                if not is_number(v := value(t, draw.point)):
                    continue
                forms = [context.term(p), context.atoms.term(context.atoms.factored(p))]
                assert all(agree(value(form, draw.point), v) for form in forms), (t, context.hypotheses)
                if v > 0 or v < 0 or v == 0:
                    assert possible & signs.of_number(v), (t, context.hypotheses)
                if any(p):
                    low, high = order.bounds(context, p)
                    assert not low or not (v <= low[0] if low[1] else v < low[0]), (t, context.hypotheses)
                    assert not high or not (v >= high[0] if high[1] else v > high[0]), (t, context.hypotheses)
                checked += 1
    assert checked > 50


@each_kind
def test_no_false_statement_is_evident(kind):
    for draw in draws(kind, 30):
        context = Context(draw.hypotheses())
        for truth in (True, False, True, False):
            s = draw.known(truth, draw.choice([0, 1, 2]))
            with suppress(Unsupported):
                assert context.holds(s) in (truth, None), (s, context.hypotheses)


@each_kind
def test_the_solver_proves_no_false_statement(kind):
    for draw in draws(kind, 16):
        context, claim = Context(draw.hypotheses()), draw.known(False, draw.choice([1, 2]))
        with suppress(Unsupported):
            assert solver.solve(context, claim, 5000, draw.random() < 0.5) is not True, (claim, context.hypotheses)


@pytest.mark.parametrize(
    "kinds", ["ring kink kink", "ring ring kink power quotient", "ring kink cases", "ring wave kink"]
)
def test_a_procedure_proves_only_what_is_defined_and_true(kinds):
    proofs = 0
    for seed in range(150 * ROUNDS):
        draw = Draw(f"{kinds} {seed}", kinds)
        draw.leaves = draw.choice([[x], [x, y], [x, y, a]])
        box = [
            node(kind, s, number(draw.point.read(s) + side * draw.choice([0, 1, 2])))
            for s in draw.leaves
            for kind, side in ((op.GE, -1), (op.LE, 1))
        ]
        hypotheses = draw.choice([[], box, box, [*box, draw.known(True, 1)]])
        u, v = draw.term(draw.choice([1, 2, 4])), draw.term(2)
        distance = absolute(u - substitute(u, {x: y}))
        claim = draw.choice(
            [draw.close_call(u), le(u, v), eq(b * u, b * v), le(distance, draw.constant() * absolute(x - y))]
        )
        for name, (method, _) in rules.PROCEDURES.items():
            if method(claim, hypotheses) is True:
                assert value(claim, draw.point) in (True, UNDECIDED), (name, claim, hypotheses)
                proofs += 1
    assert proofs > 10


@each_kind
def test_a_false_goal_leaves_a_false_subgoal(kind):
    for draw in draws(kind, 12):
        goal = Goal(draw.known(False, 2), draw.hypotheses())
        moves = [
            (rules.split, draw.statement(1)),
            (rules.lemma, draw.statement(1)),
            (rules.scale, draw.term(1)),
            (rules.increasing, draw.term(1), draw.choice([op.EXP, op.LOG, op.POW])),
            (rules.side_conditions, bool, True),
            (rules.unfold,),
        ]
        for rule, *arguments in moves:
            with suppress(Unsupported):
                if reduction := rule(goal, *arguments):
                    assert any(fails(each, draw.point) is not False for each in reduction.subgoals), (goal, arguments)


@each_kind
def test_derivatives_are_right_wherever_they_exist(kind):
    checked = 0
    for draw in draws(kind, 60):
        body = draw.term(draw.choice([1, 2, 3]))
        slope = d(draw.choice([body, body, body, d(body)]), x, draw.choice([x, x, y]))
        exists = Goal(node(op.DEFINED, slope))
        v = value(slope, draw.point)
        with suppress(Unsupported):
            if is_number(v):
                assert agree(value(derivative.without_derivatives(slope, draw.random() < 0.3), draw.point), v), slope
                assert all(value(law, draw.point) in (True, UNDECIDED) for law in derivative.agreement(slope)), slope
                checked += 1
        for with_kinks in (False, True) if v is UNDEFINED else ():
            with suppress(Unsupported):
                subgoals = calculus.smooth(exists, with_kinks).subgoals
                assert any(fails(each, draw.point) is not False for each in subgoals), (slope, with_kinks)
    assert checked > 10


@pytest.mark.parametrize("kind", ["fields", "powers", "exponentials", "waves", "kinks", "jumps", "sums"])
def test_limits_are_what_the_values_approach(kind):
    tiny, checked = fmpq(1, 2**400), 0
    for draw in draws(kind, 60):
        draw.leaves = [x, x, x, a]
        body, side = draw.term(draw.choice([1, 2, 3])), draw.choice([1, -1])
        to = draw.choice([term(0), term(0), term(1), INFINITY if side < 0 else MINUS_INFINITY])
        context = Context([eq(s, number(draw.point.read(s))) for s in (a, n, m)])
        with suppress(Unsupported):
            found = limit(context, body, x, to, side)
            near = value(
                body, draw.point.changed({x: -side / tiny if is_infinite(to) else to.value + side * tiny}), 4096
            )
            if near is UNDECIDED or (near is UNDEFINED and body.mask & op.POW and kind == "powers"):
                continue  # with a negative base it is a sequence
            assert is_number(near), (body, to, side)
            if is_infinite(found):
                assert (near > 3) if found is INFINITY else (near < -3), (body, to, side)
            else:
                assert abs(near - value(found, draw.point)) < fmpq(1, 6), (body, to, side)
            checked += 1
    assert checked > 20


@pytest.mark.parametrize("kind", ["fields", "powers", "exponentials", "waves", "kinks", "jumps"])
def test_a_ball_holds_the_value(kind):
    for draw in draws(kind, 60):
        t = draw.term(2)
        with precision(64):
            radius = draw.choice([0, 0.01, 1])
            ball = enclosure.ball(t, {s: arb(draw.point.read(s)) + arb(0, radius) for s in (x, y, a, n, m)})
        v = value(t, draw.point)
        assert not is_number(v) or not ball.is_finite() or agree(ball, v), t


def test_an_inner_bound_that_may_be_undefined_stays_inside():
    context = Context(())
    context.normal(floor(1 / a))  # met before the outer bound, so that its sum would be put first
    form = context.term(context.normal(total(total(at(A, i, j), j, 1, floor(1 / a)), i, 1, floor(y))))
    assert value(form, point(y=0, a=0)) == 0


def test_a_ball_that_may_be_zero_has_no_strict_sign():
    assert [enclosure.strict_sign(t) for t in (log(1), sin(PI), PI - 3, 3 - PI)] == [0, 0, 1, -1]


def test_regrouping_keeps_the_value():
    matches = 0
    for draw in draws("fields", 300):
        u, v, w = (draw.term(1) for _ in range(3))
        forms = [u * (v + w), u * v + u * w, u * v + w, (v + w) / u**-1, u * (v - w), (u * v) ** 2 / (u * v) + w * u]
        left, right = draw.sample(forms, 2)
        given = [s for s in [draw.close_call(u), draw.close_call(w)] if s.op == op.EQ and value(s, draw.point) is True]
        values = [value(side, draw.point) for side in (left, right)]
        if all(map(is_number, values)) and same(left, right, given):
            assert agree(*values), (left, right, given)
            matches += 1
    assert matches > 50
