"""The benchmark's families get the right verdicts, and the short cuts for large claims change no meaning."""

import pytest
import sympy

from benchmarks.families import FAMILIES
from symneuron import relu, sigmoid, verify
from symneuron.constructions import (
    backpropagation,
    dense_network,
    derivative,
    difference,
    equal,
    product,
    reals,
    weighted_sum,
)
from symneuron.constructions.graphs import unevaluated
from symneuron.kernel.derivative import without_derivatives
from symneuron.meaning import Problem
from symneuron.refute import evaluate
from symneuron.refute.spikes import spikes
from symneuron.terms import op
from symneuron.terms.build import ZERO, node, symbol


@pytest.mark.parametrize("name", FAMILIES)
def test_the_second_size_is_decided(name):
    problem = FAMILIES[name].build(FAMILIES[name].sizes[1])
    verdict = verify(problem.claim, problem.given, timeout=60)
    assert (verdict.status, verdict.provided) == ("proved" if problem.truth else "refuted", ())


@pytest.mark.parametrize(
    "other", [sympy.Symbol("x1"), sympy.Symbol("x_{1}"), sympy.Symbol("x_1", real=True), sympy.IndexedBase("x")[1]]
)
def test_different_sympy_objects_stay_different(other):
    assert verify(equal(sympy.Symbol("x_1"), other)).status == "refuted"
    assert verify(equal(other, sympy.Symbol("x_1"))).status == "refuted"


def test_a_numbered_symbol_keeps_its_name():
    w, b = sympy.symbols("w_1_2 b3")
    assert set(verify(equal(w, b)).counterexample) == {"w_1_2", "b3"}


def test_hypotheses_that_no_point_meets_prove_nothing():
    assert verify("|x| + |x - 1| + |x - 2| + |x - 3| = 0", ["x > 0", "x < 0"]).status == "unknown"


def test_a_derivative_in_forward_mode():
    layers = dense_network(reals("x", 3), [3] * 12)
    slopes = [1, 0, 0]
    for layer in layers:
        units = zip(layer.weights, layer.outputs, strict=True)
        slopes = [product(a, difference(1, a), weighted_sum(row, slopes)) for row, a in units]
    by_input = derivative(layers[-1].outputs[0], layers[0].inputs[0])
    assert verify(equal(by_input, slopes[0]), timeout=60)
    assert verify(equal(by_input, slopes[1]), timeout=60).status == "refuted"


@pytest.mark.parametrize("activation", [sigmoid, sympy.tanh])
def test_a_directional_derivative(activation):
    layers = dense_network(xs := reals("x", 3), [3] * 10, activation)
    tangent = direction = reals("d", 3)
    for layer in layers:
        slopes = [difference(a if activation is sigmoid else 1, product(a, a)) for a in layer.outputs]
        tangent = [product(s, weighted_sum(row, tangent)) for s, row in zip(slopes, layer.weights, strict=True)]
    partials = [derivative(layers[-1].outputs[0], u) for u in xs]
    assert verify(equal(weighted_sum(direction, partials), tangent[0]), timeout=60)
    assert verify(equal(weighted_sum(direction[::-1], partials), tangent[0]), timeout=60).status == "refuted"


def test_backpropagation_through_relus_away_from_their_kinks():
    layers = dense_network(reals("x", 3), [3] * 10, relu)
    loss, weight = weighted_sum(v := reals("v", 3), layers[-1].outputs), layers[0].weights[0][0]
    gradient = backpropagation(layers, v)
    away = [unevaluated(sympy.Ne, z, sympy.S.Zero) for layer in layers for z in layer.sums]
    verdict = verify(equal(derivative(loss, weight), gradient[weight]), away, timeout=60)
    assert (verdict.status, verdict.provided) == ("proved", ())
    other = gradient[layers[0].weights[0][1]]
    assert verify(equal(derivative(loss, weight), other), away, timeout=60).status == "refuted"


def test_what_is_known_of_one_point_says_nothing_of_a_derivative_elsewhere():
    x, t = symbol("x"), symbol("t")
    line = node(op.RELU, x) - node(op.RELU, -x)
    for d in (node(op.DERIVATIVE, line, x, t), node(op.SUM, node(op.DERIVATIVE, line, x, x), x, t, t)):
        assert evaluate(without_derivatives(d, nonzero=[x, -x]), {x: 1, t: 0}) == 1


LOGITS = [f"z_{k}" for k in range(12)]
PARTITION, LARGEST = "(" + " + ".join(f"exp({z})" for z in LOGITS) + ")", f"max({', '.join(LOGITS)})"
LOSS = " + ".join(f"ln(1 + exp(-w {z}))" for z in LOGITS)
MEAN = "(" + " + ".join(f"exp({z}) v_{k}" for k, z in enumerate(LOGITS)) + f")/{PARTITION}"


@pytest.mark.parametrize(
    ("truth", "twin", "given"),
    [
        (f"ln{PARTITION} > {LARGEST}", f"ln{PARTITION} > {LARGEST} + 1/10", []),
        (f"ln{PARTITION} <= {LARGEST} + ln(12)", f"ln{PARTITION} <= {LARGEST} + ln(11)", []),
        (f"exp(z_0)/{PARTITION} >= 1/12", f"exp(z_0)/{PARTITION} > 1/12", [f"z_0 >= {z}" for z in LOGITS[1:]]),
        (f"exp(z_0)/{PARTITION} <= 1/12", f"exp(z_1)/{PARTITION} <= 1/12", [f"z_0 <= {z}" for z in LOGITS[1:]]),
        (f"{MEAN} <= c", f"{MEAN} < c", [f"v_{k} <= c" for k in range(12)]),
        (rf"\frac{{d^2}}{{dw^2}} ({LOSS}) >= 0", rf"\frac{{d^2}}{{dw^2}} ({LOSS}) >= 1/100", []),
        (f"exp(-{LARGEST}) <= exp(-z_3)", f"exp(-{LARGEST.replace('max', 'min')}) <= exp(-z_3)", []),
    ],
)
def test_inequalities_over_many_classes(truth, twin, given):
    assert verify(truth, given, timeout=60)
    assert verify(twin, given, timeout=60).status == "refuted"


def test_a_linear_claim_does_not_rest_on_z3():
    verdict = verify("x + y + z + u + v < 10", ["2x + y < 3", "y - x < 1", "z + u < x", "v < y", "x > 0"])
    assert [step.trusts for step in verdict.proof] == [None] * len(verdict.proof)


def test_a_slip_in_one_comparator_of_a_chain():
    best, *others = xs = [symbol(f"x_{k}") for k in range(40)]
    for k, u in enumerate(others):
        best += node(op.RELU, u - best) * (999 if k == 25 else 1000) / 1000
    claim = node(op.EQ, best, node(op.MAX, *xs))
    assert evaluate(claim, next(spikes(Problem(claim)))) is False
    assert not list(
        spikes(Problem(claim, (node(op.EQ, xs[0], xs[26]), node(op.LE, xs[0], ZERO), node(op.GE, xs[0], ZERO))))
    )


def test_a_sum_over_separate_variables_has_a_sign_only_if_each_part_has():
    total = " + ".join(f"x_{k}^2 (1 - g_{k}^2)" for k in range(12))
    gains = [f"-1 <= g_{k} <= 1" for k in range(12)]
    assert verify(f"{total} >= 0", gains, timeout=60)
    assert verify(f"{total} >= 0", gains[:-1], timeout=60).status == "refuted"
    assert verify(f"{total} > 0", gains, timeout=60).status == "refuted"
