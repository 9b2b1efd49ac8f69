"""Equality up to regrouping, on identities whose expansion is large and on random ones judged by the evaluator."""

import random
from operator import mul

import pytest
from flint import fmpq

from symneuron.kernel.derivative import slope
from symneuron.kernel.regroup import same
from symneuron.kernel.residues import Residues
from symneuron.refute import NoValue, evaluate
from symneuron.terms import number, op
from symneuron.terms.build import HALF, ONE, TRUE, ZERO, add, if_else, node, symbol

x, y, z = map(symbol, "xyz")


def test_a_shared_mean_stays_a_bracket():
    xs = [symbol(f"x_{k}") for k in range(1000)]
    mean = add(xs) / 1000
    spread = add([(t - mean) ** 2 for t in xs]) / 1000
    assert same(spread, add([t**2 for t in xs]) / 1000 - mean**2, [])
    assert not same(spread, add([t**2 for t in xs]) / 999 - mean**2, [])


def test_denominators_are_cleared():
    total = add([x, y, z])
    assert same(add([t / total for t in (x, y, z)]), ONE, [])
    assert not same(add([t / total for t in (x, y, y)]), ONE, [])


def test_functions_are_looked_into_if_need_be():
    assert same(node(op.EXP, x + y), node(op.EXP, y + x), [])
    assert not same(node(op.EXP, x + y), node(op.EXP, y - x), [])


def test_roots_of_one_base_combine():
    assert same(x**HALF * x**HALF * x**HALF, x ** number(fmpq(3, 2)), [])
    assert not same(x**HALF, x ** number(fmpq(1, 3)), [])
    assert not same((x**2) ** HALF, x, [])


def test_only_a_guard_that_always_holds_is_dropped():
    assert same(if_else(node(op.NE, x**2 + 1, ZERO), y, z), y, [])
    assert not same(if_else(node(op.NE, x**2, ZERO), y, z), y, [])
    assert not same(if_else(node(op.EQ, x**2 + 1, ZERO), y, z), y, [])


def test_random_rational_functions_against_the_evaluator():
    rng = random.Random(0)

    def twins(depth, slip):
        if not depth:
            leaves = [x, y, z, number(2), number(fmpq(-1, 3)), add([x, y, z, x * y, ONE])]
            leaf = rng.choice(leaves)
            return leaf, rng.choice(leaves) if rng.random() < slip else leaf
        (a, p), (b, q), (c, r) = (twins(rng.randrange(depth), slip) for _ in range(3))
        return rng.choice(
            [
                (a * (b + c), r * p + p * q),
                (a / b - c, (p - r * q) / q),
                ((a - b) ** 2, p * p - 2 * q * p + q**2),
                ((a * b) ** -2 * c, r / p / q**2 / p),
                ((a / b - c / (1 - b)) * b * (1 - b), p - q * (p + r)),
                (node(op.ABS, a + b) * c, r * node(op.ABS, q + p)),
            ]
        )

    proved = 0
    for count in range(400):
        a, b = twins(3, 0.1 * (count % 2))
        if same(a, b, []):
            proved += 1
            point = {t: fmpq(rng.randint(-99, 99), 7) for t in (x, y, z)}
            try:
                assert evaluate(node(op.EQ, a, b), point), (a, b)
            except NoValue:
                continue
    assert 100 < proved < 350


def test_a_factor_leaves_a_relu_only_if_it_is_not_negative():
    def network(u, v):
        return node(op.ABS, 2 * node(op.RELU, u - v) - node(op.RELU, -3 * v))

    def given(comparison):
        return [node(comparison, z, ZERO)]

    assert same(network(z * x, z * y), z * network(x, y), given(op.GE))
    assert same(network(x / z, y / z), network(x, y) / z, given(op.GT))
    assert not same(network(z * x, z * y), z * network(x, y), given(op.NE))
    assert not same(network(z * x, z * y), z * network(x, y), [])
    assert not same(node(op.RELU, x - y), node(op.RELU, y - x), [])
    assert same(node(op.ABS, 2 * x - 2 * y), 2 * node(op.ABS, y - x), [])


def test_sigmoids_and_tanh_meet():
    assert same(sigmoid(x - y) + sigmoid(y - x), ONE, [])
    assert same(node(op.TANH, -x), 1 - 2 * sigmoid(2 * x), [])
    assert not same(sigmoid(x - y), sigmoid(y - x), [])
    assert not same(node(op.TANH, x), 2 * sigmoid(x) - 1, [])


def test_a_residual_connection_is_a_factor():
    state, factors = x, [x]
    for k in range(100):
        state += state * symbol(f"f_{k}")
        factors.append(1 + symbol(f"f_{k}"))
    assert same(state, node(op.MUL, *factors), [])
    assert not same(state, node(op.MUL, *factors[:-1]), [])


def logistic(u):
    return 1 / (1 + node(op.EXP, -u))


def sigmoid(u):
    return node(op.SIGMOID, u)


ACTIVATIONS = {  # each with its slope in terms of the input and the output
    "logistic": (logistic, lambda u, a: a * (1 - a)),
    "softplus": (lambda u: node(op.LOG, 1 + node(op.EXP, u)), lambda u, a: sigmoid(u)),
    "swish": (lambda u: u * sigmoid(u), lambda u, a: a + sigmoid(u) * (1 - a)),
    "tanh": (lambda u: 2 * logistic(2 * u) - 1, lambda u, a: 1 - node(op.TANH, u) ** 2),
}


@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize(("activation", "slope_of"), ACTIVATIONS.values(), ids=ACTIVATIONS)
def test_layers_are_matched_one_by_one(activation, slope_of, residual):
    def gradient(slipped):
        inputs, layers = [x, y, z], []
        for k in range(10):
            rows = [[symbol(f"w_{{{k},{i},{j}}}") for j in range(3)] for i in range(3)]
            sums = [add(map(mul, row, inputs)) for row in rows]
            outputs = list(map(activation, sums))
            layers.append((rows, [slope_of(u, a) + int(k == slipped) for u, a in zip(sums, outputs, strict=True)]))
            inputs = [a + h for a, h in zip(outputs, inputs, strict=True)] if residual else outputs
        adjoints = [ONE] * 3
        for rows, slopes in reversed(layers):
            deltas = list(map(mul, adjoints, slopes))
            passed = [add(map(mul, column, deltas)) for column in zip(*rows, strict=True)]
            adjoints = [g + h for g, h in zip(passed, adjoints, strict=True)] if residual else passed
        return slope(add(inputs), x), adjoints[0]

    assert same(*gradient(None), [])
    assert not same(*gradient(4), [])


def test_equal_residues_prove_nothing(monkeypatch):
    monkeypatch.setattr(Residues, "of", lambda self, p: 0)
    test_random_rational_functions_against_the_evaluator()
    assert not same(logistic(x + y) * (x + z), logistic(x - y) * (x + z), [])


def test_exponentials_meet_sigmoids():
    def exp(u):
        return node(op.EXP, u)

    assert same(exp(x - y) / (1 + exp(x - y)), sigmoid(x - y), [])
    assert same((exp(x) - exp(-x)) / (exp(x) + exp(-x)), node(op.TANH, x), [])
    assert same(exp(x - x) * exp(-x / 3) * exp(x / 3), ONE, [])
    assert not same(exp(-x) / (1 + exp(-x)), sigmoid(x), [])
    assert not same(exp(x / 3), exp(x), [])
    assert not same(exp(5 * x), exp(-5 * x), [])
    assert same(exp(x - node(op.LOG, 2 * y + 2 * z)) * (y + z), exp(x + 1) / exp(ONE) / 2, [])
    assert not same(exp(node(op.LOG, y + z) / 2), y + z, [])
    assert not same(exp(5 * node(op.LOG, y + z)), y + z, [])
    assert not same(exp(x * node(op.LOG, y + z)), y + z, [])


def test_two_ramps_make_a_line():
    def relu(u):
        return node(op.RELU, u)

    u = x * y - 2 * z
    assert same(relu(u) - relu(-3 * u) / 3, u, [])
    assert same(relu(u) + relu(-u), node(op.ABS, 2 * z - y * x), [])
    assert same(node(op.ABS, -2 * u), 2 * node(op.ABS, u), [])
    assert not same(relu(u) + relu(-u), u, [])
    assert not same(node(op.ABS, -u), -node(op.ABS, u), [])


def test_steps_agree_away_from_the_jump():
    def step(comparison, then, otherwise):
        return if_else(node(comparison, x + y, ZERO), number(then), number(otherwise))

    away = [node(op.NE, x + y, ZERO)]
    assert same(step(op.GT, 1, 0), step(op.LT, 0, 1), away)
    assert same(step(op.GE, 1, -1), 1 - step(op.LE, 2, 0), away)
    assert same(step(op.EQ, 1, 0), ZERO, away)
    assert not same(step(op.GT, 1, 0), step(op.LT, 0, 1), [node(op.GE, x + y, ZERO)])
    assert not same(step(op.GT, 1, 0), step(op.LT, 1, 0), away)


def test_a_step_is_on_one_term_and_against_zero():
    def step(u, level=ZERO):
        return if_else(node(op.GT, u, level), ONE, ZERO)

    away = [node(op.NE, x, ZERO)]
    opposite = if_else(node(op.LT, x, ZERO), ZERO, ONE)
    assert same(step(x), opposite, away)
    assert not same(step(x), opposite, [node(op.NE, x, ONE)])
    assert not same(step(x), step(x, ONE), away)
    assert not same(step(x), node(op.CASES, ONE, node(op.GT, x, ZERO), ZERO, node(op.GT, y, ZERO), ONE, TRUE), away)


def test_a_logarithm_in_a_long_sum_is_not_all_of_it():
    rest = [symbol(f"x_{k}") for k in range(4)]
    assert not same(node(op.EXP, add([node(op.LOG, x), *rest])), x, [])
