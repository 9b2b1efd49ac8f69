"""Claims whose truth depends on how they are read, judged by the evaluator alone.

Each row is a claim followed by its givens, separated by semicolons.
"""

from dataclasses import replace

import pytest

from symneuron.errors import ShapeError, Unsupported
from symneuron.meaning import problem
from symneuron.notation import read
from symneuron.refute import Search
from symneuron.terms import op

VEC = r"x \in \mathbb{R}^n; y \in \mathbb{R}^n"
SQUARE = r"A \in \mathbb{R}^{n \times n}; B \in \mathbb{R}^{n \times n}"
WIDE = r"W \in \mathbb{R}^{m \times n}"
NEURON = r"L = -y \ln p - (1-y) \ln(1-p); p = \sigma(z); z = \sum_{i=1}^n w_i x_i + b"
SOFTMAX = r"p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}; L = -\sum_i y_i \log p_i"
PAIR = r"\begin{bmatrix} 1 & 2 \end{bmatrix}"
LAYERS = r"z^{(l)} = w^{(l)} a^{(l-1)} + b^{(l)}; a^{(l)} = \sigma(z^{(l)})"

TRUE = [
    # declarations
    r"y^2 = y; y \in \{0, 1\}",
    r"x^2 \le x; x \in [0, 1]",
    r"|x| = x; x \in [0, \infty)",
    r"\lfloor m/2 \rfloor = n; n = m/2; n \in \mathbb{Z}",
    r"x > 0 \implies |x| = x",
    r"\forall x \in \mathbb{R}^n: x^T x \ge 0",
    r"x^2 > 0 \iff x \ne 0",
    r"\sum_{i=1}^n 1 = n",
    r"e^x < \infty",
    # approximation
    r"-0.33 \approx -1/3",
    r"e^{-10} \approx 4.5 \times 10^{-5}",
    rf"\mathrm{{softmax}}({PAIR}) \approx \begin{{bmatrix}} 0.269 & 0.73 \end{{bmatrix}}",
    # definitions
    r"c = 4x; c = 2b; b = 2x",
    r"|x| = x; y = \ln x",
    r"f(g(x)) = (x+1)^2; f(x) = x^2; g(x) = x + 1",
    r"f(k) = 3k; f(x) = \sum_{k=1}^2 k x",
    r"f(2) = 5; f(x) = y + 1; y = x^2",
    r"f(2) = 4; \forall x: f(x) = x^2",
    r"f(3) = 9; f(x) = x^2; x = 1",
    r"x^2 = 4; y = x^2; y = 4",
    r"\int_0^1 y \, dx = 1/3; y = x^2",
    r"\varphi_2(x) = x - x_2; \varphi_i(x) = x - x_i",
    r"x_{k+1} - x_k = h; x_i = a + i h",
    r"\sum_{i=0}^{2} x_i = a + 3; x_0 = a; x_i = i",
    r"\sum_{i=0}^{n} x_i = a + \sum_{i=1}^n x_i; x_0 = a; n \ge 0",
    r"\sum_{i=1}^n w_i = 1; w_i = 1/n; i = 1, \dots, n",
    r"\sum_{i=1}^n w_i = 1; w_i = 1/n, \forall i \in \{1, \dots, n\}; n \ge 1",
    r"\sum_{i=1}^n y_i z_i = z_c; y_c = 1; y_i = 0; i \ne c; 1 \le c \le n",
    r"\sigma(-1) = 0; \sigma(x) = \max(0, x)",
    r"e^2 = 9; e = 3",
    r"\pi + 1 = 4; \pi = 3",
    r"\delta_{12} = 0",
    r"\delta_{ij} = i + j; \delta_{kl} = k + l",
    r"W_{12} + W_{1,1} = 3 + 2; W_{ij} = i + j",
    # derivatives
    r"\frac{d}{dx} x^2 = 2; x = 1",
    rf"\frac{{\partial L}}{{\partial p}} = \frac{{p - y}}{{p(1-p)}}; {NEURON}",
    rf"\frac{{\partial p}}{{\partial z}} = p(1-p); {NEURON}",
    rf"\frac{{\partial L}}{{\partial w_i}} = (p - y) x_i; {NEURON}; 1 \le i \le n",
    rf"\frac{{\partial L}}{{\partial z_j}} = p_j - y_j; {SOFTMAX}; \sum_i y_i = 1",
    rf"\frac{{\partial L}}{{\partial p_j}} = -y_j / p_j; {SOFTMAX}",
    rf"\nabla_z L = p - y; {SOFTMAX}; \sum_i y_i = 1",
    r"\frac{\partial L}{\partial w} = 12; L = w^2 x; w = 2; x = 3",
    r"f'(2x) = 12 x^2; f(x) = x^3",
    r"f''(1) = 6; f(x) = x^3",
    r"\frac{df}{dx} = 2x; f(x) = x^2",
    r"\frac{dL}{dx} = 4; L = 2f; f(x) = x^2; x = 1",
    r"g(3) = 6; g(x) = \frac{d}{dx} x^2",
    r"g(x) = x; g(y) = \frac{d}{dx} (x y)",
    r"\frac{\partial h_t}{\partial h_{t-1}} = w (1 - h_t^2); h_t = \tanh(w h_{t-1} + x_t)",
    r"\frac{\partial x_i}{\partial x_j} = \delta_{ij}",
    r"\frac{\partial}{\partial \theta_j} \sum_{k=1}^d \theta_k x_k^{(i)} = x_j^{(i)}; 1 \le j \le d",
    r"\frac{d}{dx} f(g(x)) = f'(g(x)) g'(x)",
    rf"\nabla f(y) = 0; f(x) = \|x - y\|^2; {VEC}",
    rf"\nabla_x f(2y) = 4y; f(x) = x^T x; {VEC}",
    rf"\nabla^2 f(x) = A + A^T; f(x) = x^T A x; {VEC}; {SQUARE}",
    rf"\nabla_x (x^T A x) = 2 A x; A = A^T; {VEC}; {SQUARE}",
    rf"\nabla_W L = (z - t) x^T; L = \frac12 \|z - t\|^2; z = W x + b; {WIDE}; {VEC}; b, t \in \mathbb{{R}}^m",
    rf"\frac{{\partial L}}{{\partial z_j}} = 2 z_j; L = z^T z; z = W x; {WIDE}; {VEC}",
    r"\frac{\partial p}{\partial z} = \mathrm{diag}(p) - p p^T; p = \mathrm{softmax}(z); z \in \mathbb{R}^n",
    r"\nabla_w \sum_{i=1}^n w_i x_i = x",
    r"\nabla_{w_k} \sum_{j=1}^K w_j^T x = x; w_j \in \mathbb{R}^d; x \in \mathbb{R}^d; 1 \le k \le K",
    rf"\frac{{\partial z^{{(l)}}}}{{\partial w^{{(l)}}}} = a^{{(l-1)}}; {LAYERS}",
    rf"\frac{{\partial z^{{(l+1)}}}}{{\partial z^{{(l)}}}} = w^{{(l+1)}} \sigma'(z^{{(l)}}); {LAYERS}",
    # arrays
    rf"\mathbf{{1}}^T x = \sum_i x_i; {VEC}",
    rf"\mathrm{{ReLU}}(x) = x \odot \mathbb{{1}}[x > 0]; {VEC}",
    rf"|x| = \begin{{cases}} x & x \ge 0 \\ -x & \text{{otherwise}} \end{{cases}}; {VEC}",
    rf"x_i^2 \le \|x\|^2; {VEC}",
    rf"(Wx)_i = \sum_{{j=1}}^n W_{{ij}} x_j; {WIDE}; {VEC}",
    rf"z_1 = \sum_j W_{{1j}} x_j; z = Wx; {WIDE}; {VEC}",
    rf"\mathrm{{tr}}(A) = \sum_i a_{{ii}}; {SQUARE}",
    r"\mathbf{x}^T \mathbf{x} = \sum_i x_i^2; \mathbf{x} \in \mathbb{R}^n",
    r"\|\mathbf{x}\|^2 = \sum_{i=1}^n x_i^2",
    r"\|x - y\|^2 = \|x\|^2 - 2 x^T y + \|y\|^2",
    r"(AB)^T = B^T A^T",
    r"A^{-1} A = I",
    r"\|c x\| = |c| \|x\|",
    r"\nabla_w \|Xw - y\|^2 = 2 X^T (Xw - y)",
    r"\mathrm{softmax}(z + c) = \mathrm{softmax}(z)",
    r"\sum_i \mathrm{softmax}(z)_i = 1",
    rf"(W^T W + I) W^T = W^T (W W^T + I); {WIDE}",
    r"\mathrm{tr}(I_n) = n",
    rf"\sigma'(x) = \sigma(x) \odot (1 - \sigma(x)); {VEC}",
    rf"f(x) - f(-x) = x; f(u) = u \cdot \sigma(u); {VEC}",
    r"x^T y = y^T x; x \in \mathbb{R}^m; y \in \mathbb{R}^n; m = n",
    r"x^T y = y^T x; x \in \mathbb{R}^{m+1}; y \in \mathbb{R}^{n}; m + 1 = n",
    r"W_2 (W_1 x) = (W_2 W_1) x; W_1 \in \mathbb{R}^{h \times n}; W_2 \in \mathbb{R}^{m \times h}; x \in \mathbb{R}^n",
    r"(W^{(1)} x)_1 = \sum_j W^{(1)}_{1j} x_j; W^{(1)} \in \mathbb{R}^{h \times n}; x \in \mathbb{R}^n",
    r"\sum_{i=1}^N (x_i - \mu) = 0; \mu = \frac1N \sum_{i=1}^N x_i; x_i \in \mathbb{R}^d",
    r"w^T x^{(i)} = \sum_j w_j x_j^{(i)}; x^{(i)} \in \mathbb{R}^d; w \in \mathbb{R}^d",
    r"x^T x = x_1^2 + x_2^2; x \in \mathbb{R}^2",
    rf"x A x^T = 27; A = \begin{{pmatrix}} 1 & 2 \\ 3 & 4 \end{{pmatrix}}; x = {PAIR}",
    rf"x \ne x + 1; {VEC}",
    rf"\|x\| > 0; x \ne 0; {VEC}",
    r"N X^T X = X^T X N",
    # hypotheses about all entries
    r"x_2 = 5; x_1 = 2; x_{t+1} = x_t + 3; 0 \le t \le 3",
    r"\sum_{i=1}^n p_i > 0; p_i > 0; n \ge 1",
    r"\sum_i y_i^2 = \sum_i y_i; y_i \in \{0, 1\}",
    r"x_1 < x_3; x_{i-1} < x_i; 2 \le i \le 3",
    r"\sum_i x_i \ge \sum_i y_i; x_i \ge y_i",
    rf"\|x\|_1 = \sum_i x_i; x_i \ge 0; {VEC}",
    r"v_2 = \beta g_1 + g_2; v_t = \beta v_{t-1} + g_t; v_0 = 0; 1 \le t \le 2",
]

FALSE = [
    r"x^2 < x; x \in [0, 1]",
    r"x^2 > 0 \iff x > 0",
    r"1/3 \approx 0.35",
    r"e^{-10} \approx 4.7 \times 10^{-5}",
    rf"\mathrm{{softmax}}({PAIR}) \approx \begin{{bmatrix}} 0.267 & 0.73 \end{{bmatrix}}",
    r"\frac{d}{dx} x^2 = 0; x = 1",
    r"f(k) = 5; f(x) = \sum_{k=1}^2 k x",
    r"x_{4} = 4; x_i = i; 1 \le i \le 3",
    r"a = 0; x_0 = a; x_i = i h",
    r"f(a) = 1; f(a) = 0",
    r"x^{(1)} = x_1",
    r"x - x_i = 0",
    r"\sum_{i=1}^n 1 = n; n \in \mathbb{Z}",
    r"\sum_{j=1}^n \delta_{ij} a_j = a_i; i, n \in \mathbb{N}",
    rf"\frac{{\partial L}}{{\partial z_j}} = p_j - y_j; {SOFTMAX}",
    r"\frac{\partial h_t}{\partial h_{t-1}} = 0; h_t = \tanh(w h_{t-1} + x_t)",
    r"v_t = v_{t-1} + g_t; v_t = \beta v_{t-1} + g_t; t \ge 1",
    r"\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}",
    r"(AB)^T = A^T B^T",
    r"\mathrm{tr}(AB) = \mathrm{tr}(A) \mathrm{tr}(B)",
    r"\|x + y\|^2 = \|x\|^2 + \|y\|^2",
    r"\|x\| \|y\| = |x^T y|",
    r"\nabla_x (x^T A x) = 2 A x",
    r"(A + I)(B + I) = (B + I)(A + I)",
    rf"(A + B)^2 = A^2 + 2AB + B^2; {SQUARE}",
    r"x_1 \ne 0; x \ne 0; x \in \mathbb{R}^2",
    rf"\frac{{\partial z^{{(l)}}}}{{\partial a^{{(l-1)}}}} = 0; {LAYERS}",
    r"\sum_{i=1}^n p_i > 1; p_i > 0; n \ge 1",
    r"x_1 < x_4; x_{i-1} < x_i; 2 \le i \le 3",
    r"\sum_i x_i^2 = (\sum_i x_i)^2",
]

# Neither provable nor refutable: the answer turns on what the author meant.
DOUBTFUL = [
    r"f'(x) = 0; f(x) = c",
    r"\frac1n \sum_i (x_i - \mu) = \frac1n \sum_i x_i - \mu",
    r"\det(2A) = 2^n \det(A)",
    r"p_i + p_j > 0; p_i > 0",
    r"f(b) = f(a); f(a) = 0",
    r"f(0) \ge 0; f(x) \ge 0",
    r"\frac{\partial}{\partial w_j} \sum_{i=1}^n w_i x_i = x_j",
    r"\mathrm{softmax}(z + b) = \mathrm{softmax}(z); z \in \mathbb{R}^n",
    r"v_t + v_3 = \beta v_{t-1} + \beta v_2; v_t = \beta v_{t-1}; 2 \le t \le 3",
]

UNSUPPORTED = [
    "f'(x) = 1; f(x, y) = x y",
    r"\forall x: x > 0; x > 0",
    r"\mathrm{softmax}(z_i) > 0",
    rf"\frac{{\partial z^{{(l)}}}}{{\partial w^{{(l-1)}}}} = 0; {LAYERS}",
    rf"\frac{{\partial z^{{(l)}}}}{{\partial z^{{(l-1)}}}} = 0; {LAYERS}",
    r"\frac{dy}{dx} = 0",
    r"\frac{\partial L}{\partial p} = 0; L = \sigma(z)^2; p = \sigma(z)",
    r"\frac{\partial h_t}{\partial w} = h_{t-1}; h_t = w h_{t-1}",
    r"\frac{\partial}{\partial w} \sum_{t=1}^T h_t = 0; h_t = w h_{t-1}",
    r"\frac{\partial}{\partial w} \sum_{t=1}^T h_t = 0; h_1 = w",
    r"\frac{\partial}{\partial z} p^2 = 0; z > 0 \implies p = z",
    r"\frac{d}{dx} f(a) = 0; f(x) = x^2",
    r"f(y) = x; f(x) = x + h; h = x - y",
    r"\sin x \approx x",
    r"\mathbb{E}[X] = 0",
    r"\|x\|^2 = x_1^2 + x_2^2",
    r"\sum_i x_i = x_1 + x_2",
    rf"\|A\|_2 \ge 0; {SQUARE}",
    rf"A^T A \ge 0; {SQUARE}",
    rf"|A B| = |A| |B|; {SQUARE}",
    rf"e^{{A + B}} = e^A e^B; {SQUARE}",
    rf"\frac{{\partial}}{{\partial W}} (W x) = x^T; {WIDE}; {VEC}",
    rf"\mathbf{{1}}^T x = \sum_{{i=0}}^{{n-1}} x_i; {VEC}",
    rf"f(x) = f(y); {VEC}",
    r"X^T X = \sum_{i=1}^n x_i x_i^T; X \in \mathbb{R}^{n \times d}; x_i \in \mathbb{R}^d",
    r"\mathbf{x} \mathbf{y} = \mathbf{y} \mathbf{x}",
]

MISMATCHED = [
    (r"n = 0; n \in \mathbb{R}^n", "itself as a size"),
    (rf"W^T x = y; {WIDE}; {VEC}", r"\(n × m\) by x \(n × 1\); did you mean W, without the transpose"),
    (rf"x y = y x; {VEC}", "transpose one of them"),
    (rf"x + y^T = x; {VEC}", r"cannot add x \(n × 1\) and .* \(1 × n\)"),
    (rf"x x^T = x^T x; {VEC}", r"\(n × n\) and .* \(a scalar\)"),
    (rf"\mathrm{{tr}}(W) = 0; {WIDE}", r"W \(m × n\) has no trace"),
    (rf"W = I; {WIDE}", "cannot compare"),
    (rf"z = z; z = W x; z \in \mathbb{{R}}^n; {WIDE}; {VEC}", r"z \(n × 1\) and .* \(m × 1\)"),
    (r"x_3 = 0; x \in \mathbb{R}^2", "no entry 3"),
]


def meaning(row):
    claim, *given = row.split("; ")
    reading = read(claim, given)
    return problem(reading.claim, reading.given)


def searched(found):
    assert not any(t.mask & op.SURFACE for t in (found.claim, *found.hypotheses, *found.doubts))
    search = Search(found)
    search.probe(60)
    return search


@pytest.mark.parametrize("row", TRUE)
def test_true_claim_holds_somewhere_and_fails_nowhere(row):
    found = meaning(row)
    search = searched(replace(found, doubts=()))
    assert search.counterexample is None
    assert search.witness or search.find_witness()


@pytest.mark.parametrize("row", FALSE)
def test_false_claim_has_a_counterexample(row):
    assert searched(meaning(row)).counterexample is not None


@pytest.mark.parametrize("row", DOUBTFUL)
def test_doubts_rule_out_the_counterexamples(row):
    found = meaning(row)
    assert searched(found).counterexample is None
    assert searched(replace(found, doubts=())).counterexample is not None


@pytest.mark.parametrize("row", UNSUPPORTED)
def test_unclear_claim_is_not_guessed_at(row):
    with pytest.raises(Unsupported):
        meaning(row)


@pytest.mark.parametrize(("row", "message"), MISMATCHED)
def test_mismatch_names_the_shapes(row, message):
    with pytest.raises(ShapeError, match=message):
        meaning(row)
