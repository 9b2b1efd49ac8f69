"""The bound is the stated one: code just inside it passes and code just outside fails."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import special

from symneuron import SymneuronError, check_float

pytestmark = pytest.mark.usefixtures("unlogged")


def off_by(steps):
    return lambda x: x + steps * np.spacing(x)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
def test_the_identity_may_be_off_by_four_ulps_and_four_scalings(dtype):
    # At x = 1 + t, scaling by 1 + eps moves the value by 1 + t ulps, so the bound is 8 + 4t.
    given = r"1 \le x \le 1.2"
    assert check_float("x", off_by(8), given, dtype, effort=0.1)
    failure = check_float("x", off_by(9), given, dtype, effort=0.1).failure
    assert (failure.inputs, failure.ulps) == ({"x": 1}, 9)
    assert failure.allowed == pytest.approx(8)


def test_strict_mode_forgives_no_conditioning():
    assert check_float("x", off_by(2), "1 < x < 1.9", ulps=2, effort=0.1)
    assert not check_float("x", off_by(3), "1 < x < 1.9", ulps=2, effort=0.1)
    logit = r"\ln(p / (1 - p))", lambda p: np.log(p / (1 - p)), "0 < p < 1"
    assert check_float(*logit, effort=0.2)
    strict = check_float(*logit, ulps=4)
    assert 0.4 < strict.failure.inputs["p"] < 0.6
    assert strict.bound == "strict bound of 4 ulps"


def test_labels_are_conditioned_like_any_input_unless_they_select_a_case():
    for label in (r"y \in \{0, 1\}", [r"y \in \mathbb{N}", r"y \le 1"]):
        assert check_float(r"\sigma(x) - y", lambda x, y: 1 / (1 + np.exp(-x)) - y, label, effort=0.1)
    step = r"\begin{cases} 1 & n \ge 3 \\ 0 & n < 3 \end{cases}"
    assert check_float(step, lambda n: n > 3, r"n \in \mathbb{Z}").failure.inputs == {"n": 3}


def test_the_error_and_the_bound_agree_with_mpmath():
    failure = check_float(r"\ln(e^x + e^y)", lambda x, y: np.log(np.exp(x) + np.exp(y)), "|x| + |y| < 50").failure
    with mpmath.workprec(300):
        x, y, eps = mpmath.mpf(failure.inputs["x"]), mpmath.mpf(failure.inputs["y"]), mpmath.mpf(2) ** -52

        def f(x, y):
            return mpmath.log(mpmath.exp(x) + mpmath.exp(y))

        ulp = math.ulp(f(x, y))
        by_x = max(abs(f(x * s, y) - f(x, y)) for s in (1 + eps, 1 - eps))
        by_y = max(abs(f(x, y * s) - f(x, y)) for s in (1 + eps, 1 - eps))
        assert failure.exact == float(f(x, y))
        assert failure.ulps == pytest.approx(float(abs(failure.got - f(x, y)) / ulp), abs=0.01)
        assert failure.allowed == pytest.approx(float(4 * (ulp + by_x + by_y) / ulp), abs=0.05)


def test_a_correctly_rounded_function_meets_half_an_ulp():
    assert check_float("x y / 3", lambda x, y: float(Fraction(x) * Fraction(y) / 3), ulps=0.5, effort=0.2)


def test_only_results_below_the_smallest_normal_number_may_be_flushed():
    def flushing(limit):
        return lambda x: 0.0 if np.exp(x) < limit else np.exp(x)

    tiny = np.finfo(float).tiny
    assert check_float("e^x", flushing(tiny), effort=0.3)
    assert not check_float("e^x", flushing(1.5 * tiny))


def test_results_that_overflow_are_not_judged():
    assert check_float("e^x", lambda x: np.exp(x) if x < 709.79 else -1.0, effort=0.3)
    with pytest.raises(SymneuronError, match="overflows float32"):
        check_float("e^x", np.exp, "x > 100", "float32", effort=0.1)


def test_the_bound_for_terms_forgives_cancellation_and_nothing_else():
    form = "x + relu(y - x)"
    assert not check_float(form, lambda x, y: x + max(y - x, 0))
    report = check_float(form, lambda x, y: x + max(y - x, 0), bound="terms", effort=0.3)
    assert report
    assert "largest term" in report.summary
    assert not check_float(form, lambda x, y: x + max(y - x, 1e-12), bound="terms")


@pytest.mark.parametrize(
    ("small", "logarithm"),
    [
        (r"1 - \sigma(x)", lambda x: -np.logaddexp(0, x)),
        (r"1 - \frac{1}{e^{-x} + 1}", lambda x: -np.logaddexp(0, x)),
        (r"1 - \tanh(x)", lambda x: np.log(2) - np.logaddexp(0, 2 * x)),
        (r"\tanh(-x) + 1", lambda x: np.log(2) - np.logaddexp(0, 2 * x)),
        (r"1 - \tanh(x)^2", lambda x: 2 * (np.log(2) - np.logaddexp(x, -x))),
    ],
)
def test_the_reference_holds_where_the_formula_cancels_without_limit(small, logarithm):
    report = check_float(rf"\ln({small})", logarithm, "x > 2", effort=0.1)
    assert report
    assert report.undecided == 0
    assert not check_float(rf"\ln({small})", lambda x: logarithm(x) if x < 1e200 else 0.0, "x > 2", effort=0.1)


def test_points_without_a_reference_value_are_owned_up_to():
    report = check_float(r"\ln(\mathrm{erfc}(x))", lambda x: np.log(special.erfcx(x)) - x * x, "x > 2", effort=0.02)
    assert report.undecided > 0
    assert "had no reference value" in report.summary
