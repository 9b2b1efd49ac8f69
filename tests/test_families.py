"""The benchmark's families get the right verdicts, and the short cuts for large claims change no meaning."""

import pytest
import sympy

from benchmarks.families import FAMILIES
from symneuron import verify
from symneuron.constructions import dense_network, derivative, difference, equal, product, reals, weighted_sum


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
