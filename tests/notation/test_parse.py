"""Formulas are read as a mathematician reads them; malformed ones are refused at their column."""

import subprocess
import sys

import pytest

from symneuron.errors import NotationError, TooLarge
from symneuron.notation import Ambiguity, Scope, keyword, parse, read, readings
from symneuron.terms import make, number, op
from symneuron.terms.build import ONE, PI, TRUE, ZERO, E, call, node, symbol

words = str.split
a, b, f, i, j, n, t, x, y, W = map(symbol, "abfijntxyW")
x_i = node(op.INDEX, x, i)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a - b/2", a - b / 2),
        ("-x^2", -(x**2)),
        ("2**3**x", number(2) ** (number(3) ** x)),
        ("2^10", number(2) ** 10),
        ("0.50", make(op.DECIMAL, (), (50, 2))),
        ("1e-3", make(op.DECIMAL, (), (1, 3))),
        ("a(b + x)", a * (b + x)),
        ("f(b + x)", node(op.APPLY, f, b + x)),
        ("f''(x)", make(op.APPLY, (f, x), (2,))),
        ("e^-x", node(op.EXP, -x)),
        (r"e \pi", E * PI),
        ("W_{ij}", node(op.INDEX, W, i, j)),
        ("x_j^{(i)}", make(op.INDEX, (x, j, i), 1)),
        ("(Wx)_i", node(op.INDEX, W * x, i)),
        (r"w_{\text{new}}", symbol(r"w_{\mathrm{new}}")),
        ("x^*", symbol("x^{*}")),
        (r"\mathbf{\hat y}", symbol(r"\hat{\mathbf{y}}")),
        (r"\sigma'(x)", node(op.DERIVATIVE, node(op.SIGMOID, t), t, x)),
        (r"\frac{\partial y}{\partial x_i}", make(op.PARTIAL, (y, x_i), "partial")),
        (r"\frac{\partial e^x}{\partial x}", make(op.PARTIAL, (node(op.EXP, x), x), "partial")),
        (r"\frac{d^2}{dx^2} x^a", make(op.PARTIAL, (x**a, x, x), "d")),
        (r"\frac{d}{dx} x^2 \big|_{x=a}", node(op.DERIVATIVE, x**2, x, a)),
        (r"x_1 + \dots + x_n", make(op.SUM, (x_i, i, ONE, n), "dots")),
        (r"1 + x + x^2 + \cdots + x^n", make(op.SUM, (x**i, i, ZERO, n), "dots")),
        (r"\max_i x_i", make(op.OVER, (x_i, i), op.GREATEST)),
        (r"\lim_{x \to 0^-} x", make(op.LIMIT, (x, x, ZERO), -1)),
        (r"\int_0^a x\,\mathrm{d}x", node(op.INTEGRAL, x, x, ZERO, a)),
        (r"\|x\|^2_2", make(op.NORM, (x,), "2") ** 2),
        (r"W^T x", node(op.TRANSPOSE, W) * x),
        (r"\log_2 x", call("logbase", x, number(2))),
        (r"\begin{cases} a & x > 0 \\ b & \text{else} \end{cases}", node(op.CASES, a, node(op.GT, x, ZERO), b, TRUE)),
    ],
)
def test_the_term_for_a_text(text, term):
    assert parse(text) is term


@pytest.mark.parametrize(
    ("text", "spelled_out"),
    [
        (r"\log \sigma(x)", "log(sigmoid(x))"),
        (r"\log x y", "log(x*y)"),
        (r"p \log p (1-p)", "p*log(p)*(1-p)"),
        (r"\log 1/p", "log(1/p)"),
        (r"\sin x / x", "sin(x)/x"),
        (r"\tanh a + \tanh b", "tanh(a) + tanh(b)"),
        (r"\sin^2 x \cos x", "sin(x)**2*cos(x)"),
        (r"\tanh^{-1} x", "artanh(x)"),
        (r"\sigma^2(x)", "sigmoid(x)**2"),
        (r"\sigma^2 (1 + x)", r"\sigma^2 * (1 + x)"),
        (r"\sigma(1 - \sigma)", r"\sigma * (1 - \sigma)"),
        (r"\sum_i a_i b_i + c", r"(\sum_i (a_i b_i)) + c"),
        (r"\sum_i a_i + b_i", r"\sum_i (a_i + b_i)"),
        (r"\prod_i a_i \prod_j b_j", r"(\prod_i a_i)(\prod_j b_j)"),
        (r"\sum_{i<j} x_i x_j", r"\sum_i \sum_j {x_i x_j if i < j; 0 otherwise}"),
        (r"\frac{d}{dx} f(x) g(x)", "d/dx (f(x)*g(x))"),
        (r"\frac{\partial L}{\partial p}\frac{\partial p}{\partial z}", "(∂L/∂p)*(∂p/∂z)"),
        (r"\nabla f(x)^T y", r"(\nabla_x f(x))^\top y"),
        (r"\sum_{t=1}^T \gamma^T w^T x_t", r"\sum_{t=1}^T \gamma^{{T}} w^\top x_t"),
        (r"\gamma^tr_t + \alpha_ln + w_new", r"\gamma^t r_t + \alpha_l n + w_{\text{new}}"),
        (r"\sigma^{-2}(x - \mu)", r"\sigma^{-2} * (x - \mu)"),
        (r"\frac{d}{dx} x^2 \bigg\rvert_{x=1} + y^{\,}", r"\left. \frac{d}{dx} x^2 \right|_{x=1} + y"),
        (r"\frac{d\sigma}{dz} = \sigma(z)", "d/dz sigmoid(z) = sigmoid(z)"),
        (r"\nabla_x g^T x", r"\nabla_x (g^T x)"),
        (r"n x^{(n-1)}", "n*x**(n-1)"),
        ("1/2x", "1/(2*x)"),
        ("1/2 x", "(1/2)*x"),
        ("1/2(a+b)", "(1/2)*(a+b)"),
        ("|a| b |c|", "abs(a)*b*abs(c)"),
        ("||x| - |y||", "abs(abs(x) - abs(y))"),
        ("|2|x| - 1|", "abs(2*abs(x) - 1)"),
        ("||x||", r"\lVert x \rVert"),
        ("Xw + ywx", "X*w + y*w*x"),
        ("BCE_i + net", r"\mathrm{BCE}_i + \text{net}"),
        (r"\frac 1 2 + \frac12 + {a \over b}", "1/2 + 1/2 + a/b"),
        (r"\max{0,x}", r"\max\{0, x\}"),
        (r"0{,}5 + 25\%", "0.5 + 0.25"),
        ("$σ(x₁)² − α\u00a0≤ 2×y$", r"\sigma(x_1)^2 - \alpha \leq 2 y"),
        (r"\boxed{\underbrace{a+b}_{\text{sum}}} \color{red} \hspace{1em} - \vec x", r"(a + b) - \bm{x}"),
        (r"\hat{y_i} + \mathbf{Wx}", r"\hat y_i + \mathbf{W} \mathbf{x}"),
        (r"\mathbb{1}(x > 0) y", "[x > 0] y"),
        (r"a \stackrel{\textrm{def}}{=} b", "a := b"),
        (r"n, i \in \mathbb{N}", "n ∈ ℕ and i ∈ ℕ"),
        (r"i = 1, \dots, n", "i in Z and 1 <= i and i <= n"),
        (r"|x| = x \quad (x > 0)", "x > 0 => |x| = x"),
        (r"x^2 \ge 0, \forall x \in \mathbb{R}", "forall x: x in R => x^2 >= 0"),
    ],
)
def test_conventional_readings(text, spelled_out):
    assert parse(text) is parse(spelled_out)


@pytest.mark.parametrize(
    "text",
    [
        *words(r"E[X] P(X=1) p(x|y) O(h^2) \mathrm{Var}(x) \mathrm{ELU}(x) \operatorname*{argmax}_kz_k (a,b) \{1,2\}"),
        *words(r"\overline{x^2} x_{1:t} \sum_{x\in{D}}x \max_xf(x) f^{-1}(x) a\pm{b} \|x\|_p \text{const}"),
        *["x_1 + x_3 + ... + x_n", "1 + 2 + 4 + ... + 2^n", "2 + ... + 2n", "1 + x + ...", "x = 0,5", "-a mod b"],
    ],
)
def test_notation_without_a_meaning_is_foreign(text):
    assert parse(text).mask & op.FOREIGN


def test_the_other_links_of_a_chain_stay_ordinary():
    first, second = parse(r"a = b \propto x").args
    assert first is node(op.EQ, a, b) and second.data == r"b \propto x"


@pytest.mark.parametrize(
    ("text", "column", "problem"),
    [
        ("", 1, "ends"),
        ("x =", 4, "ends"),
        ("x + * y", 5, "expected an expression"),
        ("2 (x", 3, "never closed"),
        ("(x]", 3, r"expected '\)'"),
        ("x y)", 4, "closes nothing"),
        ("2 3", 3, "two numbers"),
        (r"1 + \foo x", 5, "unknown command"),
        ("1 + rleu(x)", 5, "did you mean 'relu'"),
        (r"\mathrm{RleU}(x)", 1, "did you mean 'relu'"),
        ("relu(x, y)", 1, "takes 1 argument"),
        ("x + (y > 0)", 5, "statement"),
        (r"\pi > 2e-1", 7, "Euler"),
        ("3!=6", 2, "factorial"),
        ("x % 2", 3, "per cent"),
    ],
)
def test_malformed_text_is_refused(text, column, problem):
    with pytest.raises(NotationError, match=problem) as caught:
        parse(text)
    assert caught.value.column == column


@pytest.mark.parametrize(
    "text",
    [
        "\frac{1}{2} = 0.5",
        "\theta = 1",
        "x \neq 1",
        "2 \times 3",
        "\beta > 0",
        "\alpha",
        "\rho",
        "\vec x",
        "x_\text{a}",
    ],
)
def test_latex_outside_a_raw_string_is_refused(text):
    for claim, given in [(text, []), ("x = x", [text])]:
        with pytest.raises(NotationError, match="raw string"):
            read(claim, given)


@pytest.mark.parametrize("text", ["frac{1}{2}=0.5", "2cdot3=6", "2 times 3 = 6", "x leq x + 1"])
def test_latex_without_its_backslashes_is_refused(text):
    with pytest.raises(NotationError, match="with its backslash"):
        read(text)


@pytest.mark.parametrize("text", ["y =\ne^x", "y =\nu + 1", "y =\n\texp(x)", "y =\r\nrelu(x)", "y =\tab"])
def test_line_ends_and_tabs_are_spaces(text):
    assert read(text).claim is parse(" ".join(text.split()))


TOO_LARGE = [
    "(" * 10**5 + "x" + ")" * 10**5,
    "x" * 10**7,
    "9" * 5000,
    "1e99999999",
    r"\log " * 999 + "x",
    "2^" * 999 + "2",
]


@pytest.mark.parametrize("text", [*TOO_LARGE, "a⊗" * 20000 + "a", r"\hat" * 999 + " x"], ids=lambda text: text[:9])
def test_limits(text):
    with pytest.raises(TooLarge):
        parse(text)


def test_large_formulas_within_the_limits():
    assert len(parse(" + ".join(f"x_{k}" for k in range(10000))).args) == 10000
    assert parse("relu(1 + " * 99 + "x" + ")" * 99).op == op.RELU


def test_hypotheses_teach_what_names_are():
    assert read("u(a + b)", ["u(x) = x^2"]).claim.op == op.APPLY
    assert read("h(a + b)", ["h > 0"]).claim.op == op.MUL
    assert read("huber(a + b)", ["huber(x) = x^2"]).claim.op == op.APPLY
    assert read(r"\sigma(a)", [r"\sigma(z) = \max(0, z)"]).claim.op == op.APPLY
    assert read(r"\sigma(a)", [r"\sigma(a) = p"]).claim.op == op.SIGMOID
    assert read("e^2 + e^{-x}", ["e = y - a"]).claim is symbol("e") ** 2 + node(op.EXP, -x)
    with pytest.raises(NotationError, match="statement"):
        read("x", ["x + 1"])


def test_an_ambiguity_is_reported_and_can_be_flipped():
    scope = Scope()
    assert parse("a(b + x)", scope) is a * (b + x)
    assert scope.ambiguities == [Ambiguity("function", "a")]
    assert parse("a(b + x)", Scope(flipped=set(scope.ambiguities))) is node(op.APPLY, a, b + x)
    assert readings("1/2x") == [parse("1/(2x)"), parse("(1/2) x")]
    assert readings("x + y") == [x + y]


def test_keywords():
    names = [r"\alpha", "x_1", "x_{12}", r"\hat{y}", r"\lambda", r"\mathbf{x}", r"w_{\mathrm{new}}", "x^{*}", "x'"]
    assert list(map(keyword, names)) == ["alpha", "x_1", "x_12", "y_hat", "lambda_", "x", "w_new", "x_star", "x_prime"]


def test_reading_text_does_not_import_sympy():
    code = (
        "import sys, symneuron.notation as n; n.latex(n.read('x = y', ['x > 0']).claim); print('sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
