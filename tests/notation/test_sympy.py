"""SymPy objects mean the same as terms, and back."""

import math

import numpy as np
import pytest
import sympy as sp

from symneuron import relu, sigmoid, softplus
from symneuron.errors import SymneuronError, Unsupported
from symneuron.notation import latex, parse, plain, read
from symneuron.notation.sympy_terms import from_sympy, to_sympy
from symneuron.terms import op
from symneuron.terms.build import node
from symneuron.terms.walk import postorder

x, y = sp.symbols("x y", real=True)
i, n = sp.symbols("i n", integer=True)
f, w = sp.Function("f"), sp.IndexedBase("w")
A, v = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("v", n, 1)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (sp.Eq(x + relu(y - x), sp.Max(x, y)), "x + ReLU(y - x) = max(x, y)"),
        (sp.Function("sigmoid")(x) / y, "σ(x)/y"),
        (sp.Float(0.1) * sp.Symbol("alpha") * sp.Symbol("x_1"), "0.1 α x₁"),
        (True, "true"),
        (sp.false, "false"),
        (sp.Heaviside(x), "{0 if x < 0; 1/2 if x = 0; 1 otherwise}"),
        (sp.Limit(1 / x, x, 0), "lim_{x→0^{+}} 1/x"),
        (sp.Limit(1 / x, x, 0, "+-"), "lim_{x→0} 1/x"),
        (sp.Sum(w[i], (i, 1, n)), "∑_{i=1}^{n} wᵢ"),
        (sp.Sum(w[i], (i, 5, 2)), "-∑_{i=3}^{4} wᵢ"),
        (sp.Integral(x, (x, 0, y)), "∫_{0}^{y} x dx"),
        (sp.Derivative(f(x), x, 2), "∂²/∂x² f(x)"),
        (f(2 * x).diff(x), "2 (d/dt f(t))|_{t = 2x}"),
        (sp.Trace(A.T * A**-1), "tr(Aᵀ A⁻¹)"),
        (A[0, i] + v[1, 0], "A_{1,i + 1} + v₂"),
        (v.applyfunc(lambda z: relu(z) ** 2), "ReLU(v) ⊙ ReLU(v)"),
        (sp.Matrix([[x, 1]]), "[[x, 1]]"),
    ],
)
def test_from_sympy(expression, text):
    assert plain(from_sympy(expression)) == text


def test_assumptions_become_hypotheses():
    def given(expression):
        return [plain(t) for t in read(expression).given]

    assert given(sp.Symbol("p", positive=True, integer=True) + x) == ["p ∈ ℤ", "p > 0"]
    assert given(sp.Symbol("k", odd=True)) == ["k ∈ ℤ", "(k - 1)/2 ∈ ℤ"]
    assert given(sp.IndexedBase("p", nonnegative=True)[1]) == ["∀i: pᵢ ≥ 0"]
    assert given(sp.Sum(w[i], (i, 1, n))) == ["n ∈ ℤ", "n ≥ 0"]
    assert given(v) == ["n ∈ ℤ", "v ∈ ℝ^n"]


def test_namesakes_stay_apart():
    for one, other in [
        (x, sp.Symbol("x")),
        (sp.Dummy("x"), sp.Dummy("x")),
        (sp.Symbol("w_1"), w[1]),
        (w[1], sp.Symbol("w_1")),
    ]:
        left, right = from_sympy(sp.Eq(one, other, evaluate=False)).args
        assert left is not right


def test_text_and_sympy_share_their_names():
    reading = read(sp.Symbol("alpha") > sp.Symbol("x_1"), [r"\alpha > x_1"])
    assert reading.claim is reading.given[0] and reading.names == {r"\alpha": "alpha"}


@pytest.mark.parametrize(
    "expression", [sp.I * x, sp.zoo, sp.Symbol("z", imaginary=True), sp.Symbol("q", rational=True)]
)
def test_what_is_not_real_is_unsupported(expression):
    with pytest.raises(Unsupported):
        from_sympy(expression)


def test_other_objects_are_refused():
    with pytest.raises(SymneuronError, match="not a list"):
        read([x])


def test_every_depth_is_read_alike():
    wide, empty = sp.Add(sp.sin(x), sp.cos(x), sp.exp(y)), f(sp.Tuple())
    expected = from_sympy(wide)
    for _ in range(130):
        wide, empty = sp.sin(wide, evaluate=False), sp.sin(empty, evaluate=False)
        expected = node(op.SIN, expected)
        assert from_sympy(wide) is expected
        with pytest.raises(SymneuronError):
            from_sympy(empty)


def test_a_deep_graph_costs_its_size():
    value = x
    for _ in range(3000):
        value = sp.Basic.__new__(sp.Add, value, value)
    assert len(postorder(from_sympy(value))) == 3001


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\frac{x - 1}{2y} - \sqrt{x}", 1 / 6 - math.sqrt(2)),
        (r"\sigma'(x - 2) + \mathrm{softplus}(0) + \log_2 x", 1.25 + math.log(2)),
        (r"\sum_{k=1}^{3} k x + \int_0^y t \, dt", 16.5),
        (r"\begin{cases} |x - y| & x < y \\ 0 & \text{otherwise} \end{cases}", 1),
    ],
)
def test_values_survive_sympy_and_printing(text, value):
    back = from_sympy(to_sympy(parse(text)))
    for term in (back, parse(latex(back)), parse(plain(back))):
        assert float(to_sympy(term).doit().subs({x: 2, y: 3})) == pytest.approx(value)


def test_declared_shapes_make_matrix_symbols():
    product = to_sympy(parse("A^T v"), [parse(r"A \in \mathbb{R}^{n \times n}"), parse(r"v \in \mathbb{R}^n")])
    assert product == A.T * v and from_sympy(product).op == op.MUL


def test_activations():
    assert (softplus(x).diff(x), relu(x).diff(x)) == (sigmoid(x), sp.Heaviside(x))
    assert sp.latex(sigmoid(x) ** 2) == r"\sigma\left(x\right)^{2}"
    assert float(softplus(-100).evalf()) == pytest.approx(math.exp(-100), abs=0)
    assert float(sigmoid(1).evalf() + relu(sp.pi - 3).evalf()) == pytest.approx(1 / (1 + math.exp(-1)) + math.pi - 3)
    points = np.array([-1000.0, -50.0, 0.0, 1000.0])
    expected = {
        relu: [0, 0, 0, 1000],
        sigmoid: [0, math.exp(-50), 0.5, 1],
        softplus: [0, math.exp(-50), math.log(2), 1000],
    }
    for activation, values in expected.items():
        with np.errstate(over="raise"):
            assert sp.lambdify(x, activation(x), "numpy")(points) == pytest.approx(values, abs=0)
        assert list(map(sp.lambdify(x, activation(x), "math"), points)) == pytest.approx(values, abs=0)
