"""Hypotheses shape the inputs: every example satisfies them, without filtering, and no part of the domain is lost."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from symneuron import SymneuronError, check_float
from symneuron.floats import inputs
from symneuron.floats.formats import FORMATS

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def exact(x):
    return Fraction(float(x))


DOMAINS = [
    ("x", ["0 < x < 1"], lambda x: 0 < x < 1),
    ("x", [r"0.1 \le x \le 0.2"], lambda x: Fraction(1, 10) <= exact(x) <= Fraction(1, 5)),
    ("x", ["(x - 5)^2 < 10^{-8}"], lambda x: (exact(x) - 5) ** 2 < Fraction(1, 10**8)),
    ("x", ["|x| > 3", r"x \ne 4"], lambda x: abs(x) > 3 and x != 4),
    ("x", ["2 < e^x < 3"], lambda x: 2 <= np.exp(float(x)) <= 3),
    ("y", [r"y \in \{0, 1\}"], lambda y: y in (0, 1)),
    ("q", [r"q \in \mathbb{N}", "q > 100"], lambda q: isinstance(q, int) and q > 100),
    ("a + b + c", ["5 < a < b < c < 5.001"], lambda a, b, c: 5 < a < b < c and float(c) < 5.001),
    ("x + y", ["x^2 + y^2 < 1"], lambda x, y: exact(x) ** 2 + exact(y) ** 2 < 1),
    ("x_i", [r"\forall k, l \in \mathbb{Z}: k < l \implies x_k < x_l"], lambda x: x[0] < x[1] < x[2]),
    ("x + y", ["x y > 1"], lambda x, y: exact(x) * exact(y) > 1),
    (
        "p",
        [r"p \in \mathbb{R}^n", "p_i > 0", r"\sum_{i=1}^n p_i = 1"],
        lambda p: p.min() > 0 and sum(map(exact, p)) == 1,
    ),
]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("formula", "hypotheses", "holds"), DOMAINS, ids=[", ".join(row[1]) for row in DOMAINS])
def test_every_example_satisfies_the_hypotheses(formula, hypotheses, holds, dtype):
    seen = set()

    @SEEDED
    @given(inputs(formula, hypotheses, dtype))
    def run(point):
        assert holds(**point)
        assert all(isinstance(x, int) or x.dtype == dtype for x in point.values())
        seen.add(str(point))

    run()
    assert len(seen) > 1


@pytest.mark.parametrize(("formula", "hypotheses", "holds"), DOMAINS, ids=[", ".join(row[1]) for row in DOMAINS])
def test_the_implementation_never_sees_a_point_outside(formula, hypotheses, holds):
    def implementation(**point):
        return sum(point.values()) if holds(**point) else np.nan

    assert check_float(formula, implementation, hypotheses, magnitudes=(1e-30, 1e30), effort=0.05)


def test_a_variable_outside_the_formula_varies_if_it_matters(unlogged):
    assert not check_float("x", lambda x: min(x, 5), ["x < t", "t < 9"], effort=0.1)
    assert not check_float("x", lambda x, t: x if t < 5 else 0.0, ["t < 9"], effort=0.1)


@settings(SEEDED, max_examples=2)
@given(st.integers(2, 5))
def test_a_check_runs_inside_a_hypothesis_test(k):
    assert check_float(f"{k} x", lambda x: k * x, effort=0.02)


def test_both_sides_of_a_gap_and_the_last_float_before_an_edge_are_reached(unlogged):
    assert find(inputs("x", "|x| > 3"), lambda point: point["x"] < 0, settings=SEEDED)["x"] < -3
    report = check_float("x", lambda x: x if np.nextafter(x, 1) < np.pi / 4 else 0.0, r"0 < x < \pi / 4")
    assert report.failure.inputs["x"] > 0.785398163397448


@pytest.mark.parametrize(
    ("formula", "hypotheses", "dtype"),
    [
        ("x", ["x > 1", "x < 0"], "float64"),
        ("x", ["x^2 < 0"], "float64"),
        ("x", ["1 < x < 1.0001"], "float16"),
        ("x", ["x > 10^{40}"], "float32"),
        ("x + y", ["x < y", "y < x"], "float64"),
        ("x", ["1 > 2"], "float64"),
        (r"\ln(x)", ["x < 0"], "float64"),
        ("x", [r"x \in \mathbb{R}^n", "n < 0"], "float64"),
    ],
)
def test_an_empty_domain_is_an_error(formula, hypotheses, dtype):
    with pytest.raises(SymneuronError, match=r"is empty|could be judged|no sizes"):
        check_float(formula, lambda **point: 0.0, hypotheses, dtype, effort=0.05)


@SEEDED
@given(st.sampled_from(list(FORMATS.values())), st.data())
def test_formats_step_as_numpy_does(form, data):
    x = form.type(data.draw(st.floats(-form.largest, form.largest, width=form.bits, exclude_max=True)))
    assert form.step(float(x), 1) == np.nextafter(x, form.type(np.inf))
    assert form.ulp(float(x)) == np.spacing(abs(x)) or x == -form.largest
    assert form.type(form.show(float(x))) == x
