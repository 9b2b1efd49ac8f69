"""Equations that are piecewise in x and polynomial in some parameters."""

import random
from itertools import pairwise

from symneuron.kernel.parameters import decide
from symneuron.terms import number, op
from symneuron.terms.build import ONE, ZERO, add, if_else, node, symbol
from tests.kernel.z3_judge import agrees_with_z3, eq, le, relu

x, a, b = map(symbol, "xab")


def test_hats_interpolate_unknown_values():
    values = [symbol(f"v_{k}") for k in range(200)]
    hats = [add([relu(x - (k - 1)), -2 * relu(x - k), relu(x - (k + 1))]) for k in range(200)]
    lines = [(p + (q - p) * (x - k), le(x, number(k + 1))) for k, (p, q) in enumerate(pairwise(values))]
    line = node(op.CASES, *[part for branch in lines for part in branch])
    network = add([value * hat for value, hat in zip(values, hats, strict=True)])
    assert decide(eq(network, line), [le(ZERO, x), le(x, number(199))]) is True
    assert decide(eq(network, line), [le(ZERO, x)]) is False  # the line is undefined beyond the last node
    point = decide(eq(network + values[7] * hats[8], line), [le(ZERO, x), le(x, number(199))])
    assert 7 < point[x] < 9
    assert [value for value in values if point[value]] == [values[7]]


def test_a_parameter_may_not_branch_or_divide():
    assert decide(eq(relu(x) + relu(a), relu(a) + relu(x)), []) is False
    assert decide(eq(relu(x) * if_else(le(a, x), ONE, ONE), relu(x)), []) is False
    assert decide(eq(relu(x) + 0 * (1 / a), relu(x)), []) is False
    assert decide(eq(relu(x) + 0 * a * (1 / x), relu(x)), []) is False


def test_random_claims_against_z3():
    rng = random.Random(0)

    def twins(depth):
        u = rng.randint(-2, 2) * x + rng.randint(-2, 2)
        if not depth:
            return rng.choice([(a, a), (b, b), (a, a), (a, b), (relu(u), (u + node(op.ABS, u)) / 2)])
        (f, p), (g, q) = twins(depth - 1), twins(rng.randrange(depth))
        step = if_else(node(rng.choice([op.LT, op.LT, op.LE]), u, ZERO), ONE, ZERO)
        chosen = if_else(node(op.LT, u, ZERO), f, g)
        return rng.choice([(f - g, -q + p), (f * g, q * p), (chosen, q + step * (p - q))])

    answers = []
    for _ in range(100):
        left, right = twins(2)
        claim, hypotheses = eq(relu(x) + left, right + relu(x)), [le(number(-1), x)][: rng.randrange(2)]
        answers.append(decide(claim, hypotheses))
        assert agrees_with_z3(answers[-1], claim, hypotheses), claim
    assert answers.count(True) > 20
    assert sum(isinstance(answer, dict) for answer in answers) > 20
