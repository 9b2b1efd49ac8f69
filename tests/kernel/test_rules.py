"""Each rule of logic and algebra proves a true goal, and gives a false twin no proof."""

import pytest
from flint import fmpq

from symneuron.kernel import Goal, rules
from symneuron.kernel.facts import Universal
from symneuron.kernel.rules import Multiple
from symneuron.kernel.sorts import require_number
from symneuron.terms import make, op
from symneuron.terms.build import FALSE, INFINITY, ONE, TRUE, ZERO, node, symbol
from tests.kernel.oracle import leaves_a_false_subgoal, point, proved, refused, value
from tests.refute.core import (
    A,
    a,
    absolute,
    at,
    b,
    both,
    cases,
    d,
    delta,
    determinant,
    either,
    eq,
    exp,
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
    m,
    maximum,
    minimum,
    n,
    natural,
    ne,
    relu,
    sin,
    sqrt,
    term,
    total,
    w,
    x,
    y,
)  # fmt: skip

THIRDS = term("1/3"), term("2/3")
WAVERING = limit(sin(1 / x), x, 0)
NO_NUMBERS = [
    INFINITY,
    -INFINITY,
    TRUE,
    gt(x, 0),
    exp(INFINITY),
    exp(TRUE),
    WAVERING,
    node(op.ADD),
    node(op.EXP, x, y),
    node(op.TRANSPOSE, x),
    at(x + 1, 1),
    cases(x, y),
    total(x, x + 1, 1, 2),
    total(x, i, INFINITY, 2),
    total(x, i, 1, -INFINITY),
    determinant(at(A, i, i), i, i, 2),
    determinant(at(A, i, j), i, j, i),
    determinant(at(A, i, j), i, j, j),
    make(op.APPLY, (w, x), (-1,)),
    make(op.APPLY, (w, x), (1, 1)),
    1,
]


def test_evident():
    assert rules.evident(Goal(eq((x + 1) ** 2, x**2 + 2 * x + 1))).close().rule == "algebra"
    assert refused(rules.evident, Goal(eq((x + 1) ** 2, x**2 + 1)))
    assert rules.evident(Goal(gt(x, 0), [gt(x, 1)])).close().rule == "sign"
    assert refused(rules.evident, Goal(gt(x, 1), [ge(x, 1)]))
    assert rules.evident(Goal(FALSE, [gt(x, 1), le(x, 1)])).close().rule == "contradiction"
    assert refused(rules.evident, Goal(FALSE, [ge(x, 1), le(x, 1)]))
    assert refused(rules.evident, Goal(eq(WAVERING, WAVERING)))


def test_regroup():
    assert proved(rules.regroup(Goal(eq(x * (y + 1), (1 + y) * x))))
    assert refused(rules.regroup, Goal(eq(x * (y + 1), (1 - y) * x)))
    assert refused(rules.regroup, Goal(lt(x, x)))
    assert refused(rules.regroup, Goal(eq(x, y), [eq(x + WAVERING, y + WAVERING)]))
    assert proved(rules.regroup(Goal(eq(relu(a * x), a * relu(x)), [ge(a, 0)])))
    assert refused(rules.regroup, Goal(eq(relu(a * x), a * relu(x)), [ne(a, 0)]))
    assert proved(rules.regroup(Goal(eq(a * x, a * y), [eq(x, y)])))
    assert refused(rules.regroup, Goal(eq(x, y), [eq(a * x, a * y)]))
    assert refused(rules.regroup, Goal(eq(x, y), [le(x, y)]))
    assert refused(rules.regroup, Goal(eq(WAVERING, WAVERING)))
    assert refused(rules.regroup, Goal(eq(INFINITY + x, INFINITY)))


@pytest.mark.parametrize("procedure", rules.PROCEDURES)
def test_decide(procedure):
    truth, twin = le(minimum(x, 1), maximum(x, 1)), le(maximum(x, 1), minimum(x, 1))
    if procedure == "parameters":
        truth, twin = (eq(a * relu(x - k) + b, a * x + b) for k in (0, 1))
    given = [ge(x, 0), le(x, 2)]
    assert proved(rules.decide(Goal(truth, given), procedure))
    assert refused(rules.decide, Goal(twin, given), procedure)
    assert refused(rules.decide, Goal(le(exp(x), x)), procedure)


def test_only_z3_is_trusted_among_the_procedures():
    goal = Goal(le(minimum(x, y), maximum(x, y)))
    assert [rules.decide(goal, name).trusts for name in ("lattice", "exhaustion", "arithmetic")] == [None, None, "Z3"]


def test_an_extreme_is_taken_apart_only_on_its_hard_side():
    def parts(claim):
        return [goal.claim for goal in rules.unfold(Goal(claim)).subgoals]

    assert parts(lt(maximum(x, y), a)) == [lt(x, a), lt(y, a)]
    assert parts(ge(minimum(x, y), a)) == [ge(x, a), ge(y, a)]
    assert parts(gt(a, maximum(x, y))) == [gt(a, x), gt(a, y)]
    assert parts(le(a, minimum(x, y))) == [le(a, x), le(a, y)]
    for claim in (le(minimum(x, y), a), ge(maximum(x, y), a), lt(a, maximum(x, y)), eq(maximum(x, y), a)):
        assert refused(rules.unfold, Goal(claim))


def test_arithmetic():
    assert rules.arithmetic(Goal(ge(x**2 + y**2, x * y)), 30_000).close().trusts == "Z3"
    assert refused(rules.arithmetic, Goal(gt(x**2 + y**2, x * y)), 30_000)
    assert refused(rules.arithmetic, Goal(gt(x**2 + y**2, x * y)), 1)
    assert proved(rules.arithmetic(Goal(ge(exp(x), 1 + x)), 30_000, True))
    assert refused(rules.arithmetic, Goal(gt(exp(x), 1 + x)), 30_000, True)


def test_side_conditions():
    assert proved(rules.side_conditions(Goal(eq(absolute(x) + 0 * log(x), x)), bool))
    guarded = Goal(eq(absolute(x), cases(exp(log(x)), gt(x, 0), x, TRUE)))
    assert leaves_a_false_subgoal(rules.side_conditions(guarded, bool), x=-1)
    empty = Goal(eq(absolute(x), x + total(log(x), i, 1, n)), [integer(n)])
    assert leaves_a_false_subgoal(rules.side_conditions(empty, bool), x=-1, n=0)
    assert proved(rules.side_conditions(Goal(gt(x, 0), [ne(log(x), 5)]), bool, True))
    assert leaves_a_false_subgoal(
        rules.side_conditions(Goal(gt(x, 0), [implies(gt(y, 0), ne(log(x), 5))]), bool, True), x=0, y=0
    )


def test_a_series_compared_with_infinity_is_not_assumed_to_converge():
    series = total(1, i, 1, INFINITY)
    assert rules.side_conditions(Goal(lt(series, INFINITY)), bool) is None
    assert rules.side_conditions(Goal(FALSE, [eq(series, INFINITY)]), bool, True) is None
    assert rules.side_conditions(Goal(lt(series, 1)), bool).subgoals[0].hypotheses == (node(op.DEFINED, series),)


@pytest.mark.parametrize(
    ("truth", "twin", "where"),
    [
        (both(ge(x**2, 0), eq(x, x)), both(eq(x, x), gt(x**2, 0)), {"x": 0}),
        (both(ge(x**2, 0), eq(x, x)), both(gt(x**2, 0), eq(x, x)), {"x": 0}),
        (implies(gt(x, 1), gt(x, 0)), implies(gt(x, 0), gt(x, 1)), {"x": 1}),
        (either(lt(x, 0), ge(x, 0)), either(lt(x, 0), gt(x, 0)), {"x": 0}),
        (node(op.NOT, lt(x**2, 0)), node(op.NOT, le(x**2, 0)), {"x": 0}),
        (node(op.NOT, integer("1/2")), node(op.NOT, integer(x)), {"x": 0}),
        (forall(gt(i, 0), i, 1, n), forall(gt(i, 1), i, 1, n), {"i": 1}),
        (forall(le(i, n), i, 1, n), forall(lt(i, n), i, 1, n), {"i": 1}),
    ],
)
def test_unfold(truth, twin, where):
    assert proved(rules.unfold(Goal(truth, [integer(n)])))
    assert leaves_a_false_subgoal(rules.unfold(Goal(twin, [integer(n)])), **where)


def test_unfold_takes_a_variable_that_nothing_speaks_of():
    assert leaves_a_false_subgoal(rules.unfold(Goal(forall(gt(x, 0), x), [gt(x, 0)])), x=1, y=0)
    assert leaves_a_false_subgoal(rules.unfold(Goal(forall(gt(i, 1), i, 1, i - 1))), i=2)
    assert leaves_a_false_subgoal(rules.unfold(Goal(forall(eq(x, y), x), [gt(x, 0)])), t=0)
    crowded = [eq(symbol(name), 1) for name in ["x'", *"xytuvz"]]
    assert leaves_a_false_subgoal(rules.unfold(Goal(forall(eq(x, 1), x), crowded)), **{"x''": 0})


def test_a_limit_need_not_be_on_either_side_of_a_number():
    assert refused(rules.unfold, Goal(either(le(WAVERING, 0), gt(WAVERING, 0))))
    assert refused(rules.split, Goal(gt(WAVERING, 0)), gt(WAVERING, 0))
    assert refused(rules.lemma, Goal(FALSE), gt(WAVERING, 0))
    assert refused(rules.induction, Goal(gt(WAVERING, n), [integer(n)]), n, 0)
    assert refused(rules.induction, Goal(FALSE, [integer(n), gt(WAVERING, n)]), n, 0)
    assert refused(rules.scale, Goal(eq(WAVERING, WAVERING)))


def test_split():
    assert proved(rules.split(Goal(ge(relu(x), x)), gt(x, 0)))
    for where in (-1, 0, 1):
        assert leaves_a_false_subgoal(rules.split(Goal(ne(x, where)), gt(x, 0)), x=where)
    assert leaves_a_false_subgoal(rules.split(Goal(gt(x, 0)), gt(log(x), 0)), x=0)


def test_lemma():
    assert proved(rules.lemma(Goal(gt(x, 0), [gt(x, 2)]), gt(x, 1)))
    assert leaves_a_false_subgoal(rules.lemma(Goal(gt(x, 0)), gt(x, 1)), x=0)
    assert leaves_a_false_subgoal(rules.lemma(Goal(gt(x, 0)), eq(x, x)), x=0)
    assert leaves_a_false_subgoal(rules.lemma(Goal(ge(x, 0)), eq(sqrt(x) ** 2, x)), x=-1)


def test_a_sum_between_fractions_has_no_value():
    between = total(log(x), i, *THIRDS)  # positive by its terms, and 0 for want of any
    assert leaves_a_false_subgoal(rules.lemma(Goal(FALSE), gt(between, 0)))
    assert refused(rules.attained, Goal(FALSE), greatest(x, i, *THIRDS))
    assert refused(rules.inverse_laws, Goal(FALSE), inverse(delta(i, j), i, j, "3/2", 1, 1))


def instance(goal, law, values):
    return rules._instance(goal.context, law, values)


@pytest.mark.parametrize("wrong", NO_NUMBERS, ids=repr)
def test_what_is_no_number_is_refused(wrong):
    assert refused(require_number, wrong)
    law = forall(lt(x, INFINITY), x)
    goal = Goal(gt(y, 0), [law, eq(a, b)])
    assert instance(Goal(TRUE, [law]), Universal.of(law), [y]) is lt(y, INFINITY)
    assert refused(instance, goal, Universal.of(law), [wrong])
    assert refused(rules.scale, goal, wrong)
    assert refused(rules.increasing, goal, wrong, op.EXP)
    equation = Universal(eq(a, b), ())
    assert refused(rules.subtract_equations, goal, [Multiple(equation, (), wrong, ())])
    assert refused(rules.subtract_equations, goal, [Multiple(equation, (), ONE, ((i, ONE, wrong),))])
    if wrong != 1:
        assert refused(rules.attained, goal, greatest(wrong, k, 1, 2))
        assert refused(rules.inverse_laws, goal, inverse(delta(k, m) + 0 * wrong, k, m, 2, 1, 1))


@pytest.mark.parametrize(
    "wrong",
    [x, both(x, y), gt(TRUE, 0), gt(INFINITY - INFINITY, 0), node(op.IFF, TRUE, TRUE), forall(TRUE, ONE), True],
    ids=repr,
)
def test_what_is_no_statement_is_refused(wrong):
    assert refused(rules.split, Goal(FALSE), wrong)
    assert refused(rules.lemma, Goal(FALSE), wrong)


def test_instances():
    law = forall(gt(at(w, i), 0), i, 1, n)
    known, goal = Universal.of(law), Goal(TRUE, [*natural(n, least=2), law])
    assert instance(goal, known, [n]) is gt(at(w, n), 0)
    for outside in (ZERO, n + 1, term("3/2"), x / x):
        assert refused(instance, goal, known, [outside])
    assert refused(instance, goal, known, [])
    assert refused(instance, goal, known, [n, n])
    assert refused(instance, goal, Universal(gt(at(w, i), 1), known.ranges), [n])
    assert refused(instance, goal, Universal(known.body, ((i,),)), [n])
    assert refused(instance, goal, Universal(FALSE, ()), [])


def test_an_inner_quantifier_hides_an_outer_one():
    law = forall(forall(gt(i, 5), i, i + 5, 9), i, 1, 2)
    assert instance(Goal(FALSE, [law]), Universal.of(law), [ONE]).op == op.FORALL


def test_a_forged_law_or_multiple_gains_nothing():
    class Forged(Universal):
        def __eq__(self, other):
            return True

        def at(self, context, values):
            return FALSE

    class Lying(Multiple):
        def term(self, context):
            return x

    goal = Goal(eq(x, 0), [eq(a, b)])
    assert instance(goal, Forged(FALSE, ()), []) is eq(a, b)
    assert leaves_a_false_subgoal(rules.subtract_equations(goal, [Lying(Universal(eq(a, b), ()), (), ONE, ())]))


def test_induction():
    assert proved(rules.induction(Goal(ge(n * n, n), natural(n)), n, 0), work=30_000)
    for base in (-1, 0, 1, 2):
        assert any(
            leaves_a_false_subgoal(rules.induction(Goal(le(n, 0), natural(n)), n, base), n=at_n) for at_n in (0, 1)
        )
    assert refused(rules.induction, Goal(le(n, 0), natural(n)), n, fmpq(1, 2))
    assert refused(rules.induction, Goal(integer(x), [ge(x, 0)]), x, 0)
    assert refused(rules.induction, Goal(integer(x), [integer(2 * x)]), 2 * x, 0)


def test_induction_carries_up_only_what_is_given_and_defined():
    assert leaves_a_false_subgoal(rules.induction(Goal(FALSE, [integer(n), ge(n, 5)]), n, 0), n=4)
    assert leaves_a_false_subgoal(rules.induction(Goal(lt(sqrt(n - 5), 0), natural(n)), n, 0), n=4)
    assert leaves_a_false_subgoal(rules.induction(Goal(FALSE, [integer(n), ge(sqrt(n - 5), 0)]), n, 0), n=4)


def test_scale():
    assert proved(rules.scale(Goal(gt(1 / x, 1), [gt(x, 0), lt(x, 1)]), x))
    assert leaves_a_false_subgoal(rules.scale(Goal(gt(x, 1), [lt(y, 0)]), y), x=0, y=-1)
    assert refused(rules.scale, Goal(ge(x, 1), [ge(y, 0)]), y)
    assert refused(rules.scale, Goal(eq(x, 1), [ge(y, 0)]), y)
    assert refused(rules.scale, Goal(gt(x, 1), [ne(y, 0)]), y)
    assert leaves_a_false_subgoal(rules.scale(Goal(eq(x, 1), [ne(y, 0)]), y), x=0)
    assert refused(rules.scale, Goal(gt(x, 0)), exp(log(x)))
    assert refused(rules.scale, Goal(integer(x)))
    assert refused(rules.scale, Goal(lt(x, INFINITY)))


def test_increasing():
    assert proved(rules.increasing(Goal(lt(log(x), log(x + 1)), [gt(x, 0)]), log(x), op.EXP))
    assert leaves_a_false_subgoal(rules.increasing(Goal(gt(x, y)), x, op.POW), x=-2, y=1)
    assert leaves_a_false_subgoal(rules.increasing(Goal(lt(x, y)), x, op.POW), x=1, y=-2)
    assert leaves_a_false_subgoal(rules.increasing(Goal(gt(x, y)), x, op.LOG), x=0, y=1)
    assert refused(rules.increasing, Goal(gt(x, y)), x, op.COS)
    assert refused(rules.increasing, Goal(gt(x, 0)), log(x), op.EXP)


def test_termwise():
    positive = total(exp(at(w, i)), i, 1, n)
    assert proved(rules.termwise(Goal(gt(positive, 0), natural(n, least=1))))
    assert leaves_a_false_subgoal(rules.termwise(Goal(gt(positive, 0), natural(n))), n=0)
    assert leaves_a_false_subgoal(rules.termwise(Goal(lt(total(-1, i, 1, n), 0), natural(n))), n=0)
    assert leaves_a_false_subgoal(rules.termwise(Goal(ge(total(i - 2, i, 1, n), 0), natural(n))), n=2)
    assert refused(rules.termwise, Goal(ne(total(at(w, i), i, 1, 2), 0)))
    assert refused(rules.termwise, Goal(ge(positive, 5)))
    assert refused(rules.termwise, Goal(ge(greatest(1, i, 1, 2), 0)))
    assert refused(rules.termwise, Goal(gt(total(1, i, 1, INFINITY), 0)))
    assert refused(rules.termwise, Goal(gt(total(1, i, -INFINITY, 1), 0)))


def test_termwise_on_two_sums():
    def both_sides(compare, left, right, index=j, high=n):
        return Goal(compare(total(left, i, 1, n), total(right, index, 1, high)), natural(n))

    assert proved(rules.termwise(both_sides(le, at(w, i), at(w, j) + 1)))
    assert leaves_a_false_subgoal(rules.termwise(both_sides(lt, at(w, i), at(w, j) + 1)), n=0)
    assert leaves_a_false_subgoal(rules.termwise(both_sides(le, i, i)), n=2, i=0)
    assert leaves_a_false_subgoal(rules.termwise(both_sides(le, j, j)), n=2, j=9)
    assert refused(rules.termwise, both_sides(eq, 1, 1, high=n + 1))
    assert refused(rules.termwise, Goal(eq(total(1, i, 1, n), greatest(1, i, 1, n))))


def test_witness():
    nonzero = node(op.NOT, forall(eq(at(w, i), 0), i, 1, n))
    assert proved(rules.witness(Goal(ge(n, 1), [integer(n), nonzero]), nonzero))
    assert leaves_a_false_subgoal(rules.witness(Goal(ge(n, 2), [integer(n), nonzero]), nonzero))
    assert leaves_a_false_subgoal(rules.witness(Goal(ge(j, 1), [integer(n), nonzero]), nonzero), j=0)
    assert refused(rules.witness, Goal(ge(n, 1), [integer(n)]), nonzero)
    for other in (both(nonzero.args[0], TRUE), node(op.NOT, integer(x)), node(op.NOT, forall(eq(WAVERING, y), y))):
        assert refused(rules.witness, Goal(FALSE, [other]), other)


def test_subtract_equations():
    law = forall(eq(at(w, i) ** 2, at(b, i)), i, 1, n)
    given = [*natural(n, least=1), law, lt(x, y), gt(m, 0), eq(WAVERING, WAVERING)]
    goal = Goal(eq(total(at(w, i) ** 2, i, 1, n), total(at(b, i), i, 1, n)), given)
    each = Multiple(Universal.of(law), (k,), ONE, ((k, ONE, n),))
    assert proved(rules.subtract_equations(goal, [each]))
    assert leaves_a_false_subgoal(rules.subtract_equations(Goal(eq(x, y), given[:3]), [each]), x=0)
    for wrong in (
        each._replace(ranges=((k, ZERO, n),)),
        each._replace(ranges=((k, ONE, n + 1),)),
        each._replace(ranges=((k, term("3/2"), n),)),
        each._replace(ranges=((k, ONE + 0 * log(x), n),)),
        each._replace(ranges=((m, ONE, n),), values=(m,)),
        each._replace(ranges=((k + 1, ONE, n),), values=(ONE,)),
        each._replace(ranges=((k, ONE, node(op.FLOOR, k)),), values=(ONE,)),
        each._replace(factor=1 / x),
        Multiple(Universal(lt(x, y), ()), (), ONE, ()),
        Multiple(Universal(eq(x, y), ()), (), ONE, ()),
        Multiple(Universal(eq(WAVERING, WAVERING), ()), (), ONE, ()),
    ):
        assert refused(rules.subtract_equations, goal, [wrong])


def test_differentiate():
    assert proved(rules.differentiate(Goal(eq(d(x**3), 3 * x**2))))
    assert leaves_a_false_subgoal(rules.differentiate(Goal(eq(d(x**3), 3 * x))), x=2)
    assert leaves_a_false_subgoal(rules.differentiate(Goal(eq(d(x**2), 0), [eq(x, 1)])))
    exists = node(op.DEFINED, d(absolute(x)))
    assert leaves_a_false_subgoal(rules.differentiate(Goal(exists)), x=0)
    assert leaves_a_false_subgoal(rules.differentiate(Goal(FALSE, [node(op.NOT, exists)])), x=0)
    assert leaves_a_false_subgoal(rules.differentiate(Goal(FALSE, [implies(gt(y, 0), exists)])), x=0, y=0)
    assert leaves_a_false_subgoal(rules.differentiate(Goal(FALSE, [forall(exists, i, 1, n)])), x=0, n=0)
    (subgoal,) = rules.differentiate(Goal(ne(x, 0), [exists])).subgoals
    assert [value(subgoal.hypotheses[-1], point(x=where)) for where in (0, 1)] == [False, True]


def test_inverse_laws():
    matrix = at(A, i, j) + i * delta(i, j) + j, i, j, n
    given = [*natural(n, least=1), ne(determinant(*matrix), 0)]
    reduction = rules.inverse_laws(Goal(FALSE, given), inverse(*matrix, 1, 1))
    assert len(reduction.subgoals[0].hypotheses) == len(given) + 2
    assert leaves_a_false_subgoal(reduction, n=3)
    assert refused(rules.inverse_laws, Goal(FALSE, given[:2]), inverse(*matrix, 1, 1))
    assert refused(rules.inverse_laws, Goal(FALSE, given), determinant(*matrix))


def test_attained():
    top = greatest(i * (4 - i), i, 1, n)
    reduction = rules.attained(Goal(FALSE, natural(n, least=1)), top)
    assert leaves_a_false_subgoal(reduction, n=3, j=2)
    assert not leaves_a_false_subgoal(reduction, n=3, j=1)
    taken = Goal(FALSE, [*natural(n, least=1), eq(j, 1)])
    assert leaves_a_false_subgoal(rules.attained(taken, top), n=3, k=2)
    assert refused(rules.attained, Goal(FALSE, natural(n)), top)
    assert refused(rules.attained, Goal(FALSE), total(i, i, 1, 2))
    assert refused(rules.attained, Goal(FALSE), integral(i, i, 1, 2))


@pytest.mark.parametrize(
    "derivatives",
    [
        d(x * x * y, x, 3) + d(x * x * y, y),
        d(x * y) + 2 * d(x * y),
        d(x * y) + d(x * y * y, y),
        d(total(x * y, i, 1, 2)) + d(total(x * y, i, 1, 2), y),
        d(maximum(x, y)) + d(maximum(x, y), y),
        d(sqrt((x - 1) ** 4) + y) + d(sqrt((x - 1) ** 4) + y, y),
    ],
)
def test_only_derivatives_of_one_smooth_function_at_one_point_share_a_pass(derivatives):
    where = point(x=1, y=1)
    (plain,) = rules.differentiate(Goal(eq(derivatives, 0))).subgoals
    (shared,) = rules.differentiate(Goal(eq(derivatives, 0)), forwards=True).subgoals
    assert value(shared.claim.args[0], where) == value(plain.claim.args[0], where)


def test_a_hypothesis_keeps_only_its_own_point_from_a_kink():
    identity = relu(x) - relu(-x)
    goal = Goal(eq(d(identity, x, 0), 0), [ne(x, 0), ne(-x, 0)])
    assert leaves_a_false_subgoal(rules.differentiate(goal), x=1)
