"""Each function keeps within the bound of its formula, and a broken twin does not."""

import functools

import numpy as np
import pytest

from symneuron import SymneuronError, check_float, numeric

LABEL, PROBABILITY = r"0 \le y \le 1", "0 < p < 1"
BCE = r"-(y \ln(p) + (1 - y) \ln(1 - p))"
LOGITS = [r"p = \sigma(z)", LABEL]
Z = r"z \in \mathbb{R}^n"
DISTRIBUTION = [Z, r"y \in \mathbb{R}^n", r"y_i \ge 0", r"\sum_{i=1}^n y_i = 1"]
CROSS_ENTROPY = r"-\sum_{i=1}^n y_i \ln(\mathrm{softmax}(z)_i)"
DATA = [r"X \in \mathbb{R}^{m \times n}", r"w \in \mathbb{R}^n", r"y \in \mathbb{R}^m", r"\lambda \ge 0"]
RIDGE = r"\|Xw - y\|^2 + \lambda \|w\|^2"
NET = r"\sum_{i=1}^n w_i x_i + b"
NEURON = [rf"p = \sigma({NET})", LABEL]
LAYER = [r"W \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n", r"b \in \mathbb{R}^m", r"g \in \mathbb{R}^m"]
BATCH = [r"\mu = \frac{1}{n} \sum_{j=1}^n x_j", r"v = \frac{1}{n} \sum_{j=1}^n (x_j - \mu)^2", r"\epsilon > 0"]
NORMALISED = r"\gamma \frac{x_k - \mu}{\sqrt{v + \epsilon}} + \beta"
UPSTREAM = rf"\sum_{{k=1}}^n g_k \cdot ({NORMALISED})"
BY_X = r"\frac{\gamma}{n \sqrt{v + \epsilon}} \cdot (n g_k - \sum_{j=1}^n g_j - h_k \sum_{j=1}^n g_j h_j)"
HAT = r"\max(0, \min(\frac{x - a}{b - a}, \frac{c - x}{c - b}))"
HAT_BY_RELU = r"relu(x - a)/(b - a) - (1/(b - a) + 1/(c - b)) relu(x - b) + relu(x - c)/(c - b)"
NODES = [r"0 \le t \le 1", "a < 0", "b > 1"]
TOOTH = [r"g(t) = 2 \min(t, 1 - t)", r"0 \le x \le 1"]
# Beyond these, products of inputs overflow or underflow on the way.
MODERATE = {"magnitudes": (1e-3, 1e3)}
TERMS = {"bound": "terms"}

CHECKS = {
    "relu": (r"\max(0, x)", numeric.relu, [], {}),
    "step": (r"\begin{cases} 1 & x \ge 0 \\ 0 & x < 0 \end{cases}", numeric.step, [], {"ulps": 0.5}),
    "sigmoid": (r"\sigma(x)", numeric.sigmoid, [], {"ulps": 4}),
    "sigmoid_gradient": (r"\sigma'(x)", numeric.sigmoid_gradient, [], {}),
    "tanh_gradient": (r"\frac{d}{dx} \tanh(x)", numeric.tanh_gradient, [], {}),
    "softplus": (r"\ln(1 + e^x)", numeric.softplus, [], {"ulps": 4}),
    "softplus_beta": (r"\ln(1 + e^{\beta x}) / \beta", numeric.softplus, [r"\beta \ge 1"], {}),
    "log_sigmoid": (r"\ln(\sigma(x))", numeric.log_sigmoid, [], {"ulps": 4}),
    "logit": (r"\ln(p / (1 - p))", numeric.logit, [PROBABILITY], {"ulps": 4}),
    "elu": (r"\max(0, x) + \min(0, e^x - 1)", numeric.elu, [], {"ulps": 4}),
    "silu": (r"x \sigma(x)", numeric.silu, [], {}),
    "bce": (BCE, numeric.bce, [PROBABILITY, LABEL], {}),
    "bce_gradient": (rf"\frac{{\partial}}{{\partial p}} ({BCE})", numeric.bce_gradient, [PROBABILITY, LABEL], {}),
    "bce_from_logits": (BCE, numeric.bce_from_logits, LOGITS, {}),
    "bce_from_logits_gradient": (
        rf"\frac{{\partial}}{{\partial z}} ({BCE})",
        numeric.bce_from_logits_gradient,
        LOGITS,
        {},
    ),
    "softmax": (r"\mathrm{softmax}(z)", numeric.softmax, [Z], {}),
    "log_softmax": (r"\ln(\mathrm{softmax}(z))", numeric.log_softmax, [Z], {}),
    "logsumexp": (r"\ln(\sum_{i=1}^n e^{z_i})", numeric.logsumexp, [], {}),
    "softmax_jacobian": (r"\frac{\partial}{\partial z} \mathrm{softmax}(z)", numeric.softmax_jacobian, [Z], {}),
    "cross_entropy": (CROSS_ENTROPY, numeric.cross_entropy, DISTRIBUTION, MODERATE),
    "cross_entropy_gradient": (rf"\nabla_z ({CROSS_ENTROPY})", numeric.cross_entropy_gradient, DISTRIBUTION, {}),
    "least_squares": (r"\|Xw - y\|^2", numeric.least_squares, DATA[:3], MODERATE),
    "least_squares_gradient": (r"\nabla_w \|Xw - y\|^2", numeric.least_squares_gradient, DATA[:3], MODERATE),
    "ridge": (RIDGE, numeric.ridge, DATA, MODERATE),
    "ridge_gradient": (rf"\nabla_w ({RIDGE})", numeric.ridge_gradient, DATA, MODERATE),
    "net": (NET, numeric.net, [], MODERATE),
    "predict": (rf"\sigma({NET})", numeric.predict, [], MODERATE),
    "neuron_by_w": (
        rf"\frac{{\partial}}{{\partial w_j}} ({BCE})",
        lambda x, w, b, y: numeric.neuron_gradients(x, w, b, y)[0],
        [*NEURON, r"1 \le j \le n"],
        {"magnitudes": (1e-3, 1)},
    ),
    "neuron_by_b": (
        rf"\frac{{\partial}}{{\partial b}} ({BCE})",
        lambda x, w, b, y: numeric.neuron_gradients(x, w, b, y)[1],
        NEURON,
        MODERATE,
    ),
    "descend": (r"w - \eta g", lambda w, g, eta: numeric.descend(w, g, eta), [], MODERATE),
    "dense": ("Wx + b", numeric.dense, LAYER[:3], MODERATE),
    "dense_by_W": (r"\nabla_W (g^T (Wx + b))", lambda W, x, b, g: numeric.dense_backward(W, x, g)[0], LAYER, MODERATE),
    "dense_by_x": (r"\nabla_x (g^T (Wx + b))", lambda W, x, b, g: numeric.dense_backward(W, x, g)[1], LAYER, MODERATE),
    "dense_by_b": (r"\nabla_b (g^T (Wx + b))", lambda W, x, b, g: numeric.dense_backward(W, x, g)[2], LAYER, MODERATE),
    "batch_norm": (NORMALISED, numeric.batch_norm, BATCH, MODERATE),
    "batch_norm_by_x": (
        BY_X,
        lambda x, g, gamma, epsilon: numeric.batch_norm_backward(x, g, gamma, epsilon)[0],
        [*BATCH, r"h_i = (x_i - \mu) / \sqrt{v + \epsilon}"],
        MODERATE | TERMS,
    ),
    "batch_norm_by_gamma": (
        rf"\frac{{\partial}}{{\partial \gamma}} {UPSTREAM}",
        lambda x, g, gamma, beta, epsilon: numeric.batch_norm_backward(x, g, gamma, epsilon)[1],
        BATCH,
        MODERATE,
    ),
    "monomial": ("x^q", numeric.monomial, [r"q \in \mathbb{N}", r"q \ge 1"], {}),
    "max_by_relu": ("x + relu(y - x)", numeric.max_by_relu, [], TERMS),
    "min_by_relu": ("x - relu(x - y)", numeric.min_by_relu, [], TERMS),
    "hat": (HAT, numeric.hat, ["a < b < c"], MODERATE),
    "hat_by_relu": (HAT_BY_RELU, numeric.hat_by_relu, ["a < b < c"], MODERATE | TERMS),
    "interpolate": (
        r"u \frac{b - t}{b - a} + v \frac{t - a}{b - a}",
        lambda t, a, b, u, v: numeric.interpolate(t, np.array([a, b]), np.array([u, v])),
        NODES,
        MODERATE,
    ),
    "sawtooth": ("g(g(g(x)))", lambda x: numeric.sawtooth(x, 3), TOOTH, {"ulps": 0.5}),
    "square_by_sawtooth": ("x - g(x)/4 - g(g(x))/16", lambda x: numeric.square_by_sawtooth(x, 2), TOOTH, TERMS),
}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", CHECKS)
def test_within_the_bound(name, dtype):
    formula, function, given, options = CHECKS[name]
    report = check_float(formula, function, given, dtype, effort=0.1, **options)
    assert report
    assert report.judge.caller.width == np.finfo(dtype).bits


@pytest.mark.parametrize("name", CHECKS)
def test_a_twin_with_nine_digits_fails(name, caplog):
    caplog.set_level("ERROR")  # writing out the report would search for a stable form
    formula, function, given, options = CHECKS[name]

    @functools.wraps(function)
    def twin(*args, **keywords):
        return function(*args, **keywords) * (1 + 1e-9)

    assert not check_float(formula, twin, given, effort=0.02, **options)


def test_hats_are_one_at_their_own_node_and_sum_to_one():
    nodes = np.array([-1.0, 0.25, 0.5, 4.0])
    assert numeric.hats(nodes, nodes).tolist() == np.eye(4).tolist()
    assert numeric.hats(np.linspace(-1, 4, 41), nodes).sum(axis=1) == pytest.approx(1, abs=1e-15)


def test_a_batch_through_a_dense_layer_sums_its_examples():
    W, x, delta = np.arange(6.0).reshape(2, 3), np.arange(12.0).reshape(3, 4), np.arange(8.0).reshape(2, 4)
    each = [numeric.dense_backward(W, x[:, k], delta[:, k]) for k in range(4)]
    by_W, by_x, by_b = numeric.dense_backward(W, x, delta)
    assert by_W.tolist() == sum(parts[0] for parts in each).tolist()
    assert by_x.T.tolist() == [parts[1].tolist() for parts in each]
    assert by_b.tolist() == [6, 22]
    assert numeric.dense(W, x, [1, 2])[:, 3].tolist() == numeric.dense(W, x[:, 3], [1, 2]).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.monomial(2.0, 0), "q ≥ 1"),
        (lambda: numeric.hats(0.5, [0, 1, 1]), "increasing"),
        (lambda: numeric.interpolate(0.5, [0, 1], [1, 2, 3]), "one value a node"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(SymneuronError, match=message):
        call()
