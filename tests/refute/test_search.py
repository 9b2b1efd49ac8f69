"""The search meets hypotheses by construction, finds thin faults, and reports them plainly."""

from fractions import Fraction
from itertools import pairwise

import pytest

from symneuron.meaning.problem import Problem
from symneuron.refute import Search, evaluate
from symneuron.terms import make, op
from symneuron.terms.build import PI, symbol
from tests.refute.core import (
    A,
    B,
    a,
    absolute,
    always,
    at,
    b,
    c,
    call,
    cases,
    d,
    delta,
    determinant,
    either,
    eq,
    exp,
    f,
    factorial,
    floor,
    forall,
    g,
    ge,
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
    otherwise,
    p,
    plus,
    power,
    q,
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
    z,
)


def searched(claim, hypotheses=(), deep=True, **rest):
    search = Search(Problem(claim, tuple(hypotheses), **rest))
    search.probe(4)
    if deep:
        search.deepen()
    return search


def each(body, *variables):
    for variable in variables:
        body = forall(body, variable, 1, n)
    return body


def prime(function, u):
    return make(op.APPLY, (function, u), (1,))


SIZE = natural(n, least=1)
ENTRY = [*SIZE, *natural(i, j, least=1), le(i, n), le(j, n)]
SIMPLEX = [*SIZE, each(gt(at(p, i), 0), i), eq(total(at(p, i), i, 1, n), 1)]
SYMMETRIC = each(eq(at(A, i, j), at(A, j, i)), i, j)
ORTHOGONAL = each(eq(total(at(A, k, i) * at(A, k, j), k, 1, n), delta(i, j)), i, j)
SQUARES = total(at(w, i) ** 2, i, 1, n)
GEOMETRIC = always(eq(at(w, t + 1), a * at(w, t)), t, low=0)
NODES = [symbol(f"x_{index}") for index in range(30)]

# Each holds somewhere, and the claim beside it is false there, but not by accident.
HYPOTHESES = {
    "chain": ([lt(0, a), lt(a, b), lt(b, c), lt(c, 1)], lt(c, a)),
    "reversed chain": ([gt(a, b), gt(b, c), gt(c, x), gt(x, y)], lt(a, y)),
    "long chain": ([lt(u, v) for u, v in pairwise(NODES)], lt(NODES[-1], NODES[0] + 1)),
    "indices": ([*ENTRY, lt(i, j)], eq(at(w, i), at(w, j))),
    "narrow": ([gt(x, 1000), lt(x, "1000.001")], lt(x, 0)),
    "irrational bounds": ([gt(x, PI), lt(x, sqrt(10))], lt(x, 0)),
    "finite set": ([either(eq(y, -7), eq(y, 9))], eq(y, 9)),
    "linear equation": ([eq(2 * x + 3 * y, 7), gt(x, 0), gt(y, 0)], eq(x, y)),
    "linear system": ([eq(x + y + z, 6), eq(x - y, 1), eq(x + 2 * z, 11)], eq(x, y)),
    "product": ([eq(x * y, 7), lt(x + y, 0)], gt(x, 0)),
    "simplex": (SIMPLEX, eq(at(p, 1), 1)),
    "transcendental": ([eq(sigmoid(z), p)], eq(p, z)),
    "circle": ([eq(p**2 + q**2, 1)], eq(p * q, 0)),
    "right triangle": ([eq(a**2 + b**2, c**2), gt(a, 0), gt(b, 0), gt(c, 0)], eq(a + b, c)),
    "unit vector": ([*SIZE, eq(SQUARES, 1)], eq(at(w, 1) ** 3, at(w, 1))),
    "small vector": ([*SIZE, lt(SQUARES, "1/100")], eq(SQUARES, 0)),
    "absolute value": ([lt(absolute(x - 40), "1/10")], eq(x, 40)),
    "even": ([*natural(n, least=3), integer(n / 2)], lt(n, 0)),
    "symmetric": ([*SIZE, SYMMETRIC], each(eq(at(A, i, j), at(A, i, i)), i, j)),
    "orthogonal": ([*SIZE, ORTHOGONAL], SYMMETRIC),
    "invertible": ([*SIZE, ne(determinant(at(A, i, j), i, j, n), 0)], SYMMETRIC),
    "inverse pair": ([*SIZE, each(eq(total(at(A, i, k) * at(B, k, j), k, 1, n), delta(i, j)), i, j)], SYMMETRIC),
    "all positive": ([*SIZE, always(gt(at(p, i), 0))], le(total(at(p, i), i, 1, n), 1)),
    "all bounded": ([*SIZE, always(le(absolute(at(w, i)), c))], le(SQUARES, c)),
    "increasing": ([integer(j), always(lt(at(w, i), at(w, i + 1)))], gt(at(w, j), at(w, j + 2))),
    "decreasing": ([integer(j), always(gt(at(w, i), at(w, i + 1)))], lt(at(w, j), at(w, j + 2))),
    "recurrence": ([*natural(n), GEOMETRIC], eq(at(w, n), a * n * at(w, 0))),
    "function values": ([eq(call(f, 0), 1), eq(call(f, 1), 5)], eq(call(f, 2), 9)),
    "odd function": ([forall(eq(call(f, -t), -call(f, t)), t)], eq(call(f, x), 0)),
    "inverse function": ([forall(eq(call(g, call(f, t)), t), t)], eq(prime(f, x), prime(g, x))),
    "increasing function": ([forall(gt(prime(f, t), 0), t), lt(x, y)], gt(call(f, x), call(f, y))),
}


@pytest.mark.parametrize("name", HYPOTHESES)
def test_hypotheses_are_met_by_the_first_probes(name):
    hypotheses, claim = HYPOTHESES[name]
    search = searched(claim, hypotheses, deep=False)
    assert search.witness and search.counterexample
    search.counterexample.named()
    assert evaluate(claim, search.counterexample) is False
    assert all(evaluate(h, search.counterexample) for h in hypotheses if h is not GEOMETRIC)


BUMP = relu(1 - 1000 * absolute(x - term("37/7")))
THIN = {
    "threshold": (le(n**10, power(2, n)), natural(n, least=58), {"n": 58}),
    "late threshold": (lt(n**2, 1000 * n + 1), natural(n), {"n": 1001}),
    "prime": (lt(power(2, n), factorial(n)), natural(n, least=3), {"n": 3}),
    "tight": (lt(sigmoid(3 * x - 1) * (1 - sigmoid(3 * x - 1)), "1/4"), [], {"x": Fraction(1, 3)}),
    "tight polynomial": (gt(49 * x**2 - 42 * x + 9, 0), [], {"x": Fraction(3, 7)}),
    "tight in two": (gt((x - 7) ** 2 + (3 * y - x) ** 2, 0), [], {"x": 7, "y": Fraction(7, 3)}),
    "isolated": (ne(17 * x, 5), [], {"x": Fraction(5, 17)}),
    "bump": (eq(BUMP, 0), [], {"x": Fraction(37, 7)}),
    "bump in two": (eq(BUMP * relu(1 - 100 * absolute(y + 23)), 0), [], {"x": Fraction(37, 7), "y": -23}),
    "one case": (eq(cases(0, eq(x, "22/7"), *otherwise(x)), x), [], {"x": Fraction(22, 7)}),
    "edge": (le(exp(-x), 1 - x / 2), [ge(x, 0), le(x, 2)], {"x": 2}),
    "closed edge": (lt(x, 17), [le(x, 17)], {"x": 17}),
    "empty sum": (gt(total(exp(at(z, i)), i, 1, n), 0), natural(n), {"n": 0}),
    "exponent zero": (eq(power(relu(x), q) * power(relu(-x), q), 0), natural(q), {"x": 0, "q": 0}),
    "large": (eq(minimum(x, 12345), x), [], {"x": 12346}),
    "tiny": (gt(log(x), -20), [gt(x, 0)], {"x": Fraction(1, 10**9)}),
    "far domain": (lt(log(x - 500), 0), [], {"x": 501}),
    "many digits": (eq(exp(PI * sqrt(163)), 262537412640768744), [], {}),
    "very many digits": (eq(tanh(1000), 1), [], {}),
    "long sum": (eq(total(k, k, 1, 100_000), 5), [], {}),
}


@pytest.mark.parametrize("name", THIN)
def test_thin_faults(name):
    claim, hypotheses, expected = THIN[name]
    assert searched(claim, hypotheses).counterexample.named() == expected


@pytest.mark.parametrize(
    "claim",
    [
        gt((x**2 - 2) ** 2, power(10, -40)),
        le(d(x * sigmoid(x)), "1.0998"),
        ge(x * sigmoid(x), "-0.27846"),
        gt(exp(x), term("2.71829") * x),
        ge(x**2 + y**2, term("2.0001") * x * y),
        gt((x - y - 3) ** 2 + (x + y - PI) ** 2, "0.000001"),
        lt(sin(x) + sin(3 * x), "1.5396"),
    ],
)
def test_small_margins_are_minimised(claim):
    found = searched(claim).counterexample.named()
    assert evaluate(claim, {symbol(name): value for name, value in found.items()}) is False
    assert all(Fraction(value).denominator < 10**12 for value in found.values())


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (eq(x / x, 1), []),
        (eq(exp(log(x)), x), []),
        (eq(sqrt(x) ** 2, absolute(x)), []),
        (eq(power(relu(x), 0), 1), []),
        (eq(d(relu(x)), cases(1, gt(x, 0), *otherwise(0))), []),
        (eq(d(x * y), x), [eq(x - y, 0)]),
        (eq(sigmoid(log(3)), "3/4"), []),
        (ge((x**2 - 2) ** 2, 0), []),
        (gt(log(1 + exp(x)), relu(x)), []),
        (le(d(sigmoid(x)), "1/4"), []),
        (gt(log(x - 500) ** 2 + log(501 - x) ** 2, 0), []),
        (le(floor(x), x), []),
        (eq(d(call(f, call(g, x))), prime(f, call(g, x)) * prime(g, x)), []),
        (eq(total(delta(i, k) * at(w, k), k, 1, n), at(w, i)), ENTRY),
        (le(total(at(p, i) * log(at(p, i)), i, 1, n), 0), SIMPLEX),
        (eq(total(at(A, i, k) * inverse(at(A, i, j), i, j, n, k, j), k, 1, n), delta(i, j)), ENTRY),
        (gt(at(p, 7 * n + 100), 0), [*SIZE, always(gt(at(p, i), 0))]),
        (lt(at(w, n), at(w, n + m)), [*natural(n, m, least=1), always(lt(at(w, i), at(w, i + 1)))]),
        (eq(at(w, n), power(a, n) * at(w, 0)), [*natural(n), GEOMETRIC]),
        (eq(integral(relu(x - t), t, 0, 1), x**2 / 2), [ge(x, 0), le(x, 1)]),
        (implies(gt(x, 1), gt(log(x), 0)), []),
    ],
)
def test_true_claims_have_a_witness_and_no_counterexample(claim, hypotheses):
    assert Search(Problem(claim, tuple(hypotheses))).find_witness()
    assert searched(claim, hypotheses).counterexample is None


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (eq(x, 5), [gt(x, 1), lt(x, 0)]),
        (eq(n, 5), [integer(n), gt(n, 0), lt(n, 1)]),
        (eq(x, 5), [eq(x**2 + y**2, -1)]),
        (eq(log(-(x**2)), 5), []),
        (eq(limit(t, t, 0), 5), []),
        (eq(x, 5), [always(gt(at(w, i), 0)), always(lt(at(w, i + 1), at(w, i) - 1))]),
        (eq(x, 5), [always(gt(at(w, i), 0)), always(eq(at(w, t + 1), at(w, t) - 1), t, low=0)]),
        (eq(x, 5), [always(eq(at(w, t + 1), at(w, t) + 1 / (t - 50)), t, low=0)]),
        (eq(x, 5), [always(eq(at(w, t), at(w, t) + relu(t - 50)), t, low=0)]),
    ],
)
def test_nothing_is_found_where_nothing_can_be_confirmed(claim, hypotheses):
    search = searched(claim, hypotheses)
    assert search.counterexample is None and search.find_witness() is None


@pytest.mark.parametrize(
    ("hypotheses", "exists"),
    [
        ([eq(x**2, 2), gt(x, 0)], True),
        ([eq(sigmoid(x), "0.9"), lt(y, x)], True),
        ([eq(x**2, 2), gt(x**3, 3)], False),
        ([eq(1 / (x**2 - 2), 0)], False),  # it changes sign at a pole
        ([eq(floor(x), "1/2")], False),
        ([eq(x**2, 2), ne(x**4, 4)], False),
    ],
)
def test_irrational_witnesses(hypotheses, exists):
    assert bool(Search(Problem(eq(x, x), tuple(hypotheses))).find_witness()) is exists


def test_the_monomial_slip():
    claim = eq(power(x, q), power(relu(x), q) + power(-1, q) * relu(-x))
    found = searched(claim, natural(q, least=1), deep=False).counterexample
    assert found.named() == {"x": -2, "q": 2}
    assert found.sides() == ("4", "2")


def test_sides_have_enough_digits_to_differ():
    assert searched(eq(PI, "3.1415927")).counterexample.sides() == ("≈ 3.141592653589793", "31415927/10000000")


def test_arrays_are_small_and_written_whole():
    row = symbol("#row")
    trace = total(total(at(A, i, k) * at(B, k, i), k, 1, n), i, 1, n)
    claim = eq(trace + 0 * row, total(at(A, i, i), i, 1, n) * total(at(B, i, i), i, 1, n))
    found = searched(claim, SIZE, shapes={A: (n, n), B: (n, n)}).counterexample.named()
    assert found.keys() == {"n", "A", "B"} and found["n"] == 2
    assert sorted(entry for name in "AB" for line in found[name] for entry in line) == [0] * 6 + [1] * 2


def test_entries_and_functions_are_named():
    assert searched(eq(at(w, 1, 2) * at(p, 0) * at(p, 10), 0)).counterexample.named() == {
        "w_{1,2}": 1,
        "p_0": 1,
        "p_{10}": 1,
    }
    found = searched(eq(d(call(f, 2 * x)), prime(f, 2 * x))).counterexample.named()
    assert found["f"] in ("t ↦ t", "t ↦ t^2", "t ↦ t^3")


def test_symbols_that_were_never_read_are_named_too():
    claim = gt(total(total(y * at(symbol("{x}"), j), j, 1, i), i, 1, 0) + at(symbol("{x}"), 1), x)
    assert searched(claim).counterexample.named() == {"x": 0, "x_1": 0, "y": 0}


def test_a_bound_on_some_entries_leaves_the_others_free():
    hypotheses = (*SIZE, each(gt(at(w, i), 0), i), eq(at(w, 0), 0))
    assert Search(Problem(ge(SQUARES, 0), hypotheses)).find_witness().named()["w_0"] == 0


def test_large_matrices_of_full_rank_and_long_vectors_are_witnesses():
    assert Search(Problem(eq(inverse(at(A, i, j), i, j, 30, 1, 1), 0))).find_witness()
    assert Search(Problem(gt(1 / total(at(w, i) ** 2, i, 1, 20_000), 0))).find_witness()


def test_doubts_bind_counterexamples_but_not_witnesses():
    search = searched(eq(sqrt(x**2), x), [lt(x, 0)], doubts=(gt(x, 0),))
    assert search.counterexample is None and search.find_witness().named()["x"] < 0


def test_a_hint_is_completed_and_checked():
    claim = eq(relu(1 - 10**9 * absolute(x**3 - 12167)) * at(w, 2) * y, 0)
    search = searched(claim, [gt(y, x)], deep=False)
    search.try_point({x: 22})
    assert search.counterexample is None
    search.try_point({x: 23, at(w, 2): 1})
    assert search.counterexample.named() == {"x": 23, "y": 24, "w_2": 1}


def test_a_witness_can_skip_the_claim():
    search = Search(Problem(eq(limit(t, t, x), x), (gt(x, 3),)))
    assert search.find_witness(defined=True).named()["x"] > 3 and search.tried == 0


def test_many_variables_shrink_in_blocks():
    xs = [symbol(f"x_{index}") for index in range(200)]
    found = searched(eq(plus(*xs), plus(*xs[1:]) + maximum(xs[0], 0)), deep=False).counterexample.named()
    assert {name: value for name, value in found.items() if value} == {"x_0": -1}
