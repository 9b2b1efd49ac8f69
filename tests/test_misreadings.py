"""Claims as people type them get the verdict that their author would accept, or none."""

import pytest
import sympy

from symneuron import SymneuronError, verify

VECTORS = r"x, y \in \mathbb{R}^n"
MEAN = r"\mu_x = \frac1m\sum_{i=1}^m x_i"
VARIANCE = r"\sigma_B^2 = \frac1m\sum_{i=1}^m (x_i-\mu)^2"
SOFTMAX = r"p_i = e^{z_i}/\sum_k e^{z_k}"

TRUE = [
    # Subscripts that are labels, parameters or indices.
    (r"\frac{\partial}{\partial W_{xh}} (W_{hh}h + W_{xh}x) = x",),
    (r"\frac{\partial}{\partial x}\frac{x-\mu_x}{\sigma_x} = 1/\sigma_x",),
    (r"\frac{\partial}{\partial b_f} (b_f + b_i + b_o) = 1",),
    (r"\frac{\partial}{\partial \sigma_q} \log\frac{\sigma_p}{\sigma_q} = -1/\sigma_q",),
    (r"f_{0.5}(-2) = -1", r"f_\alpha(x) = \max(x, \alpha x)"),
    (r"f_\beta'(x) = \beta", r"f_\alpha(x) = \alpha x"),
    (r"\frac{d}{dt} x_t = x_1 - x_0", "x_t = (1-t)x_0 + tx_1"),
    (r"\frac{\partial L}{\partial z_y} = p_y - 1", r"L = -\log p_y", SOFTMAX),
    ("p_y > 0", "p_i > 0"),
    ("y_b = 2x_b", "y_a = 2x_a"),
    (r"\frac{\partial\mu_x}{\partial x_i} = \frac1m", MEAN),
    (r"\frac{\partial z_j^l}{\partial b_j^l} = 1", r"z_j^l = \sum_k w_{jk}^l a_k^{l-1} + b_j^l"),
    ("A^T_{ij} = A_{ji}",),
    (r"\sum_{t=0}^{T-1}\gamma^t = (1-\gamma^T)/(1-\gamma)",),
    (r"\sum (x_i + y_i) = \sum x_i + \sum y_i",),
    ("Σ_i x_i = Σ_j x_j",),
    # Names.
    ("dloss/dy = 2(y-t)", "loss = (y-t)^2"),
    (r"\frac{\partial CE}{\partial p} = -1/p", r"CE = -\log p"),
    ("x = 1/y", "xy = 1"),
    ("d/dtheta1 (theta0 + theta1*x) = x",),
    (r"d/dy_hat (y_hat - y)**2 = 2*(\hat y - y)",),
    ("(w*x + bias) - bias = w*x",),
    ("o_j(1-o_j) = o_j - o_j^2",),
    ("plogp = p*log(p)",),
    (r"\lim_{\Delta x\to0}\frac{(x+\Delta x)^2-x^2}{\Delta x} = 2x",),
    (r"\nabla_\theta \pi(\theta) = \pi(\theta) \nabla_\theta \log \pi(\theta)",),
    ("g'(z) = g(1-g)", "g(z) = 1/(1+e^{-z})"),
    (r"\frac{\partial}{\partial\sigma^2}\log\sigma = \frac{1}{2\sigma^2}",),
    (r"\frac{\partial\sigma_B^2}{\partial\mu} = -\frac2m\sum_{i=1}^m (x_i-\mu)", VARIANCE),
    # Spellings.
    ("(A@B).T == B.T@A.T",),
    ("np.maximum(0, np.exp(x)) == pow(np.e, x)",),
    ("eˣeʸ = e^{x+y}",),
    (r"1/(1+\exp^{-x}) = \sigma(x)",),
    ("log2 x = ln x / ln 2",),
    ("2 x 3 = 6",),
    (r"\prod_{i=1}^n 1 + x_i = \prod_{j=1}^n (1 + x_j)",),
    (r"\int_1^e dt/t = 1",),
    (r"\int_0^1 x\,dx/(1+x^2) = \frac12\ln 2",),
    (r"\int_0^1 x\,dx/2 = 1/4",),
    (r"1^Tx = \sum_i x_i",),
    (r"\sigma(x) \to 1 \text{ as } x \to \infty",),
    # Conditions.
    (r"|x| = x, \quad x \ge 0",),
    ("if x >= 0 then |x| = x",),
    ("x > 0 -> |x| = x",),
    ("xy < 1", "0 < x, y < 1"),
    ("y^2 = 1", r"y = \pm 1"),
    ("y^2 = 1", r"y \in \{\pm 1\}"),
    ("y^2 = y", "y in {0, 1}"),
    ("i <= n", "i = 1..n"),
    ("i <= n", r"i \in [n]"),
    ("x^2 > 0", r"x \in \mathbb{R} \setminus \{0\}"),
    ("n >= 1", r"n \text{ is a positive integer}"),
    ("(AB)^T = B^TA^T", "A is m x n", r"B: n \times p"),
    (r"\|x\|^2 = 25", "x = (3, 4)"),
    # Convention settles these.
    (r"\lim_{x\to0} \sin x/x = 1",),
    (r"(x-\mu)^2/2\sigma^2 = \frac{(x-\mu)^2}{2\sigma^2}",),
    ("e^xp = pe^x",),
    ("AB = BA", r"A, B \in \mathbb{R}"),
]
FALSE = [
    (r"\mu_x x^2 \ge \mu_x x", r"\mu_x = 1"),
    ("d_v = 64", "d_k = 64"),
    ("b_h > 0", "b_y > 0"),
    (r"L_\delta(1) \ge 1", r"L_\delta(r) = \delta r^2", r"\delta > 0"),
    (r"A^{-1}_{11} = 1/A_{11}", r"A \in \mathbb{R}^{2\times2}"),
    ("beta1 = beta2/2",),
    (r"\sum_i x_i + c = \sum_i (x_i + c)",),
    (r"\log xy = y\log x",),
    (r"\frac{d}{dx} xe^x = e^x",),
    ("e^2x = x",),
    ("|x+y| = |x|+|y|", VECTORS),
    ("|f(x)-f(x')| <= |x-x'|", "f(x) = x^2"),
    (r"r + \gamma V(s') - V(s) = r",),
    (r"\sum_i e_i^2 = (\sum_i e_i)^2",),
    ("d(d+1) = d^2",),
    ("x^2 >= 0 and x > 0",),
    ("2z = 4, y = 3", "z = 2", "y = 2"),
    (r"\sum_{i=1}^n \delta_{ij} = 1", r"j \in \mathbb{Z}"),
]
UNCLEAR = [
    ("e^(2x)", "tanh(x) = (e^2x - 1)/(e^2x + 1)"),
    ("x^(n - 1)", "d/dx x^n = nx^n-1", "n in N", "n > 0"),
    ("x^(1/2)", "x^1/2 = sqrt(x)"),
    ("(1/2) x", "1/2x = x/2"),
    ("but false", "1/2x = 1/(2x)"),
    ("log(x/y)", r"\log x/y = \log x - \log y"),
    ("but false", r"\sin x/2 = \frac{\sin x}{2}"),
    ("log(x²)", r"\log(x)^2 = 2\log x"),
    ("log(p (1 - p))", r"\log p(1-p) = \log p + \log(1-p)"),
    ("√(2 π)", r"√2π = \sqrt{2\pi}"),
    ("(x² + x)", r"\frac{d}{dx}x^2+x = 2x+1"),
    ("(2i - 1)", r"\sum_{i=1}^n 2i-1 = n^2"),
    ("(xᵢ - yᵢ)", r"\max_i x_i - y_i = \max_j (x_j - y_j)"),
    ("2 + 1/2", r"2\frac12 = 2.5"),
    ("∂L/∂w", r"\frac{\delta L}{\delta w} = 2w", "L = w^2"),
    ("softmax", r"\sum_i \sigma(z)_i = 1"),
    ("‖", r"|\vec a + \vec b|^2 = |\vec a|^2 + 2\vec a\cdot\vec b + |\vec b|^2"),
    ("σ z", r"\sigma(z) + \mu = x", r"z = (x-\mu)/\sigma"),
    ("matrices", "(A+B)^2 = A^2 + 2AB + B^2"),
    ("vectors", r"w \cdot x = \sum_i w_ix_i"),
    ("imaginary", r"e^{i\pi} = -1"),
    ("derivative", r"\sigma' = \sigma(1-\sigma)"),
    ("derivative", "f_x = 2x", "f(x, y) = x^2 + y"),
    ("transpose", "x'x >= 0", VECTORS),
    ("mean", r"\sum_{i=1}^n (x_i - \bar x) = 0"),
    ("unit vector", "e_i^T x = x_i", VECTORS),
    ("differential", "dy = 2x dx", "y = x^2"),
    ("entropy", "H(p) = H(1-p)"),
    ("negative part", "x^+ - x^- = x"),
    ("two symbols", "ε > 0", r"\epsilon > 0"),
    ("padding", r"2^{10} \approx 1000"),
    ("function of the variable", r"\frac{\partial}{\partial w} \frac12 (\hat y - y)^2 = (\hat y - y) x"),
    ("depends on", r"\nabla_\theta (2 L_\theta) = 0"),
    ("alone on the left", r"\frac{d}{dx} y^2 = 0", r"\ln y = x"),
]


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case[0])
def test_true_as_meant(case):
    assert verify(case[0], case[1:]).status == "proved"


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case[0])
def test_false_as_meant(case):
    assert verify(case[0], case[1:]).status == "refuted"


@pytest.mark.parametrize("case", UNCLEAR, ids=lambda case: case[1])
def test_no_verdict_on_a_guess(case):
    verdict = verify(case[1], case[2:])
    assert verdict.status == "unknown"
    assert case[0] in verdict.reason


def test_a_range_that_is_taken_for_granted_is_shown():
    assert verify(r"\frac{\partial}{\partial x_i}\sum_{i=1}^n x_i^2 = 2x_i").provided[-2:] == ("1 ≤ i", "i ≤ n")


def test_a_time_that_is_taken_for_whole_is_shown():
    assert verify("x_t >= 1", ["x_t = t", "t > 0"]).provided == ("t ∈ ℤ",)
    assert verify("x_t >= 1", ["x_t = t", "t > 0", "t in Z"]).provided == ()


def test_another_base_is_hinted_at():
    assert "base 10" in verify(r"\log 100 = 2").hints[0]


def test_a_counterexample_is_shown_as_the_claim_is():
    assert "at μ = 1" in str(verify(r"\mu = 0"))


def test_sympy_objects_are_not_second_guessed():
    a, b, x = sympy.symbols("A B x")
    assert verify(sympy.Eq((a + b) ** 2, a**2 + 2 * a * b + b**2))
    assert verify(sympy.Eq(sympy.Derivative(1 / 3 * x**3, x), x**2))
    assert verify(sympy.Eq(0.3333 * x, x / 3)).status == "refuted"
    assert verify(sympy.Equivalent(x > 0, sympy.exp(x) > 1))


def test_what_python_or_sympy_decided_beforehand_is_explained():
    x = sympy.Symbol("x")
    assert "sympy.Eq" in verify((x + 1) ** 2 == x**2 + 2 * x + 1).reason
    assert "evaluate=False" in verify(sympy.Eq(x + 1, x)).reason


def test_wrong_types_are_errors():
    x = sympy.Symbol("x")
    with pytest.raises(SymneuronError, match="mapping"):
        verify(x > 0, {x: 1})
    with pytest.raises(SymneuronError, match="tuple"):
        verify(sympy.Eq(x, sympy.Tuple(1, 2), evaluate=False))
