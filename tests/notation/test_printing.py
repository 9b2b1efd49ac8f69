"""Printed terms look as a lecturer would write them."""

import pytest

from symneuron.errors import TooLarge
from symneuron.notation import latex, parse, plain
from symneuron.terms import make, number, op
from symneuron.terms.build import HALF, INFINITY, MINUS_ONE, ONE, node, symbol

a, b, i, n, x, k = map(symbol, ["a", "b", "i", "n", "x", "#i3"])


@pytest.mark.parametrize(
    "text",
    [
        r"-y \ln p - (1 - y) \ln(1 - p)",
        r"\frac{\partial L}{\partial w_i} = (\hat{y} - y) x_i",
        r"(A B) C = A (B C)",
        r"0 \cdot 0.5 + 1 \cdot 0.50 + x \cdot 1",
        r"\left(\sum_{i=1}^{n} x_i\right)^2 \leq n \sum_{i=1}^{n} x_i^2",
        r"w_1 x_1 + \dots + w_n x_n + b",
        r"\begin{cases} x & \text{if } x \geq 0 \\ 0 & \text{otherwise} \end{cases}",
    ],
)
def test_the_authors_form_is_kept(text):
    assert latex(parse(text)) == text


@pytest.mark.parametrize(
    ("term", "tex", "text"),
    [
        (a + number(-2) * x + MINUS_ONE * b, "a - 2 x - b", "a - 2x - b"),
        (ONE * x * a, "x a", "x a"),
        (a * b**MINUS_ONE, r"\frac{a}{b}", "a/b"),
        (a - (b - x), "a - (b - x)", "a - (b - x)"),
        (number(-2) ** x * x**HALF, r"(-2)^x \sqrt{x}", "(-2)^x √(x)"),
        (node(op.SUM, node(op.DELTA, i, k), k, ONE, n), r"\sum_{j=1}^{n} \delta_{ij}", "∑_{j=1}^{n} δ_{ij}"),
        (node(op.INTEGER, n), r"n \in \mathbb{Z}", "n ∈ ℤ"),
        (node(op.EXP, symbol("e")), r"\exp(e)", "exp(e)"),
    ],
)
def test_core_terms(term, tex, text):
    assert (latex(term), plain(term)) == (tex, text)


def test_every_operator_prints():
    special = {
        op.NUMBER: number(2),
        op.SYMBOL: x,
        op.DECIMAL: parse("0.5"),
        op.FORALL: node(op.FORALL, a, i, n, INFINITY),
    }
    arity = {op.RANGED | op.INTEGRAL | op.DETERMINANT: 4, op.INVERSE: 6, op.DERIVATIVE | op.LIMIT: 3}
    data = {op.CALL: "clip", op.SET: "{}", op.MATRIX: (1, 2), op.OVER: op.SUM, op.FOREIGN: "O(h)"}
    for operator in op.NAMES:
        count = next((count for mask, count in arity.items() if mask & operator), 2)
        term = special.get(operator) or make(operator, (a, i, b, n, x, k)[:count], data.get(operator))
        assert "#" not in latex(term) + plain(term) != ""


def test_deep_and_shared_terms():
    deep = shared = x
    for _ in range(10000):
        deep, shared = node(op.RELU, deep), shared * shared + 1
    assert plain(deep) == "ReLU(" * 10000 + "x" + ")" * 10000
    assert plain(shared, 20) == "(" * 19 + "…"
    with pytest.raises(TooLarge):
        latex(make(op.ADD, (number(10**5000),) * 300))


def test_a_bold_digit_in_a_subscript_is_no_numeral():
    assert plain(symbol(r"P_{\mathbf{1}}")) == "P_{𝟏}"
