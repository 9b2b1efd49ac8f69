"""Other people's functions are called as they are, and their misbehaviour is reported."""

import math
import warnings

import numpy as np
import pytest
import sympy
from scipy import special

import symneuron
from symneuron import SymneuronError, check_float, check_gradient

pytestmark = pytest.mark.usefixtures("unlogged")
QUICK = {"effort": 0.05}
VECTOR = r"z \in \mathbb{R}^n"


@pytest.mark.parametrize(
    ("formula", "function", "given"),
    [
        (r"\tanh(t)", np.tanh, []),
        ("e^t", math.exp, []),
        (r"\ln(t)", math.log, []),
        (r"\sigma(z)", special.expit, []),
        (r"a \ln(b)", special.xlogy, ["b > 0"]),
        (r"\mathrm{softmax}(z)", special.softmax, [VECTOR]),
        (r"\hat{y} - \lambda", lambda lambda_, y_hat: y_hat - lambda_, []),
        ("x_1 - x_2", lambda **v: v["x_1"] - v["x_2"], []),
        ("x - y", lambda *, y, x: x - y, []),
        ("x - y", lambda y, other: other - y, []),
        ("x y", lambda x, y: x * y, ["y = 0.1"]),
        ("2^n", lambda n: math.ldexp(1, n), [r"n \in \mathbb{Z}"]),
    ],
)
def test_functions_work_as_they_are(formula, function, given):
    assert check_float(formula, function, given, **QUICK)


def test_sympy_with_its_assumptions_and_names():
    t = sympy.Symbol("temperature", positive=True)
    assert check_float(sympy.Abs(t), lambda temperature: temperature, **QUICK)
    x = sympy.Symbol("x")
    assert check_float(sympy.Derivative(symneuron.softplus(x), x), special.expit, **QUICK)


def test_anything_with_a_formula_and_hypotheses():
    class Theorem:
        formula, given = "|x|", ("x > 0",)

    assert check_float(Theorem(), lambda x: x, **QUICK)
    assert check_float(Theorem(), lambda x: max(x, 1), given="x > 1", **QUICK)
    assert not check_float(Theorem(), lambda x: max(x, 1), **QUICK)


def test_code_that_needs_arrays_and_overwrites_them():
    def relu(x):
        x[x < 0] = 0
        return x

    assert check_float(r"\max(x, 0)", relu, **QUICK)


def test_an_entry_spoilt_by_its_neighbour():
    def sigmoid(x):
        return 1 / (1 + np.exp(-x)) if np.any(x >= 0) else np.exp(x) / (1 + np.exp(x)) + 0 * x

    def shifted(x):
        top = np.maximum(np.max(x), 0)
        return np.exp(x - top) / (np.exp(-top) + np.exp(x - top))

    assert check_float(r"\sigma(x)", sigmoid, vectorised=True, effort=0.2)
    assert check_float(r"\sigma(x)", shifted, effort=0.2)
    failure = check_float(r"\sigma(x)", shifted, vectorised=True, effort=0.2).failure
    assert (failure.kind, len(failure.inputs["x"])) == ("only in arrays", 2)
    with np.errstate(all="ignore"):
        assert np.array_equal(shifted(**failure.inputs)[failure.index], failure.got, equal_nan=True)
    assert check_float(r"\max(x, 0)", lambda x: max(x, 0), vectorised=True, **QUICK).failure.kind == "raises"


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (lambda x: 1 / float(x) * float(x) ** 2, "raises", "raised ZeroDivisionError"),
        (lambda x: x.no_such_thing, "raises", "no_such_thing"),
        (lambda x: None, "wrong type", "returned None (NoneType)"),
        (lambda x: "1", "wrong type", "(str)"),
        (lambda x: x + 0j, "wrong type", "complex128"),
        (lambda x: np.array([x, x]), "wrong shape", "shape (2,), where the formula gives a scalar"),
        (lambda x: x.astype("float32"), "low precision", "low precision at x = 0.1"),
    ],
)
def test_misbehaviour_is_a_failed_report(function, kind, words):
    report = check_float("x", function, "|x| < 10", **QUICK)
    assert report.failure.kind == kind
    assert words in report.summary


def test_a_transposed_result_is_a_wrong_shape():
    given = [r"u \in \mathbb{R}^m", r"v \in \mathbb{R}^n"]
    report = check_float("u v^T", lambda u, v: np.outer(v, u), given, **QUICK)
    assert "returned shape (2, 3), where the formula gives shape (3, 2)" in report.summary


def test_warnings_neither_leak_nor_change_the_result():
    def noisy(x):
        warnings.warn("old", DeprecationWarning, stacklevel=1)
        return 1 / (1 + np.exp(-x))

    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        assert check_float(r"\sigma(x)", noisy, effort=0.2)
        assert np.geterr()["over"] == "raise"


def test_sizes_and_subscripts():
    seen = set()

    def loss(z, k, n):
        seen.add((n, k))
        assert z.shape == (n,)
        return -symneuron.numeric.log_softmax(z)[k - 1]

    assert check_float(r"-\ln(\mathrm{softmax}(z)_k)", loss, VECTOR, fixed={"n": 7}, **QUICK)
    assert seen == {(7, 1), (7, 2), (7, 7)}
    assert check_float(r"\sum_{i=0}^{K} |x_i|", lambda x, K: sum(abs(x[i]) for i in range(K + 1)), **QUICK)
    assert check_float("x_{i+1} - x_i", lambda x: abs(np.diff(x)), ["x_i < x_{i+1}", r"0 \le i < 3"], **QUICK)


def test_a_gradient_is_held_against_the_exact_derivative():
    assert check_gradient(r"\ln(1 + e^x)", special.expit, **QUICK)
    assert check_gradient("|x|", lambda x: 1.0 if x > 0 else -1.0 if x < 0 else 7.0, **QUICK)
    assert not check_gradient(r"\sigma(x)", lambda x: special.expit(x) * (1 - special.expit(x)))
    layer = "g^T (Wx + b)", [r"W \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n", r"b, g \in \mathbb{R}^m"]
    options = {"given": layer[1], "wrt": ["W", "x", "b"], "magnitudes": (0.01, 100), **QUICK}
    assert check_gradient(layer[0], lambda W, x, b, g: (np.outer(g, x), W.T @ g, g), **options)
    assert not check_gradient(layer[0], lambda W, x, b, g: (np.outer(g, x), W.T @ g, -g), **options)
    assert "2 gradients, not 3" in check_gradient(layer[0], lambda W, x, b, g: (W, x), **options).summary
    assert check_gradient("x_1 x_2", lambda x_1, x_2: x_2, wrt="x_1", **QUICK)
    assert check_gradient(r"\alpha t", lambda alpha, t: t, wrt=r"\alpha", **QUICK)


def test_pytorch():
    torch = pytest.importorskip("torch")
    assert check_float(r"\sigma(x)", torch.sigmoid, dtype=torch.float32, vectorised=True, **QUICK)
    assert check_float(r"\tanh(x)", torch.nn.Tanh(), dtype="float16", **QUICK)
    assert check_float(r"\mathrm{softmax}(z)", lambda z: z.softmax(0), VECTOR, **QUICK)
    assert check_gradient("x^2", torch.func.grad(torch.square), **QUICK)
    failure = check_float(r"\ln(1 + e^x)", torch.nn.functional.softplus).failure
    assert (failure.kind, failure.ranges[0].low) == ("wrong value", pytest.approx(20))


def test_jax():
    jax = pytest.importorskip("jax")
    assert check_float(r"\ln(1 + e^x)", jax.nn.softplus, **QUICK)
    assert check_gradient(r"\sin(x)", jax.grad(jax.numpy.sin), dtype=jax.numpy.float32, **QUICK)
    assert jax.numpy.ones(1).dtype == "float32"


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("x = x", abs), {}, "is a statement"),
        (("x", 3), {}, "pass a function"),
        (("x + y", lambda x: x), {}, r"inputs are \(x, y\)"),
        (("f(x)", abs), {}, "unknown function"),
        (("x", abs), {"dtype": "int32"}, "use 'float64'"),
        (("x", abs), {"bound": "loose"}, "use 'conditioning'"),
        (("x", abs), {"ulps": 0}, "from 0.5"),
        (("x", abs), {"effort": 0}, "positive"),
        (("x", abs), {"magnitudes": (2, 1)}, "the least and the greatest"),
        (("x", abs), {"fixed": {"n": 3}}, "the variables are x"),
        (("x", abs), {"fixed": {"x": "3"}}, "finite number"),
        (("z", abs, VECTOR), {"fixed": {"n": 2.5}}, "is an integer"),
        (("z", abs, VECTOR), {"fixed": {"n": 10**9}}, "over the limit"),
        ((r"\sum_{i=1}^{10^9} x^i", abs), {}, "over 100,000 terms"),
        (("z", abs, VECTOR), {"vectorised": True}, "scalar formula"),
    ],
)
def test_bad_usage_is_refused(arguments, options, message):
    with pytest.raises(SymneuronError, match=message):
        check_float(*arguments, **options)


@pytest.mark.parametrize(("wrt", "message"), [(None, "say which of x, y"), ("z", "no variable z")])
def test_a_gradient_needs_its_variable(wrt, message):
    with pytest.raises(SymneuronError, match=message):
        check_gradient("x y", lambda x, y: y, wrt=wrt)
