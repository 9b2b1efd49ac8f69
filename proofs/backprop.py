"""Backpropagation through layers.

A layer receives the gradient g of the loss with respect to its output. To first order the loss is then the inner
product of g with that output, so each backward formula is a gradient of that product.
"""

from symneuron import Derivation, FloatCheck, theorem

from .common import CANCELLING, numeric

DENSE = [r"W \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n", r"b, g \in \mathbb{R}^m", r"L = g^\top (Wx + b)"]


@theorem(
    "A dense layer: the weights",
    r"\nabla_W L = g x^\top",
    DENSE,
    floats=FloatCheck(lambda g, x: numeric.dense_backward(g[:, None] * x, x, g)[0], **CANCELLING),
)
def dense_weights() -> None:
    """The outer product of the incoming gradient and the input."""


@theorem(
    "A dense layer: the input",
    r"\nabla_x L = W^\top g",
    DENSE,
    floats=FloatCheck(lambda W, g: numeric.dense_backward(W, W[0], g)[1], **CANCELLING),
)
def dense_input() -> None:
    """The gradient travels back through the transposed weights."""


@theorem(
    "A dense layer: the bias",
    r"\nabla_b L = g",
    DENSE,
    floats=FloatCheck(lambda g: numeric.dense_backward(g[:, None], g[:1], g)[2], **CANCELLING),
)
def dense_bias() -> None:
    """The bias receives the gradient unchanged."""


@theorem(
    "A dense layer with its activation",
    r"\nabla_W \left(g^\top \sigma(Wx + b)\right) = (g \odot a \odot (1 - a)) x^\top",
    [*DENSE[:3], r"a = \sigma(Wx + b)"],
    floats=FloatCheck(
        lambda W, x, b, g: numeric.dense_backward(W, x, g * numeric.sigmoid_gradient(numeric.dense(W, x, b)))[0],
        bound="terms",
        magnitudes=(0.1, 4),
    ),
)
def dense_with_sigmoid() -> None:
    """Each component of the gradient is first scaled by the slope of its own activation."""


# Batch normalisation, of one feature over a batch of m examples

BATCH = [
    r"\mu = \frac{1}{m} \sum_{k=1}^{m} x_k",
    r"s = \sqrt{\frac{1}{m} \sum_{k=1}^{m} (x_k - \mu)^2 + \varepsilon}",
    r"\hat{x}_i = \frac{x_i - \mu}{s}",
    r"L = \sum_{i=1}^{m} g_i (\gamma \hat{x}_i + \beta)",
    r"\varepsilon > 0",
    r"m \in \mathbb{N}",
    r"m \ge 1",
]
ONE_EXAMPLE = [r"j \in \mathbb{N}", r"1 \le j \le m"]
INPUT_GRADIENT = (
    r"\frac{\gamma}{s} \left(g_j - \frac{1}{m} \sum_{i=1}^{m} g_i"
    r" - \frac{\hat{x}_j}{m} \sum_{i=1}^{m} g_i \hat{x}_i\right)"
)


@theorem(
    "Batch normalisation: the scale",
    r"\frac{\partial L}{\partial \gamma} = \sum_{i=1}^{m} g_i \hat{x}_i",
    BATCH,
    floats=FloatCheck(lambda x, g, epsilon: numeric.batch_norm_backward(x, g, 1.0, epsilon)[1], **CANCELLING),
)
def batch_norm_scale() -> None:
    """The scale multiplies each normalised value."""


@theorem(
    "Batch normalisation: the shift",
    r"\frac{\partial L}{\partial \beta} = \sum_{i=1}^{m} g_i",
    BATCH,
    floats=FloatCheck(lambda g: numeric.batch_norm_backward(g, g, 1.0, 1.0)[2], **CANCELLING),
)
def batch_norm_shift() -> None:
    """The shift is a bias that the whole batch shares."""


@theorem(
    "Batch normalisation: the input",
    r"\frac{\partial L}{\partial x_j} = " + INPUT_GRADIENT,
    [*BATCH, *ONE_EXAMPLE],
    floats=FloatCheck(lambda x, g, gamma, epsilon: numeric.batch_norm_backward(x, g, gamma, epsilon)[0], **CANCELLING),
)
def batch_norm_input(d: Derivation) -> None:
    """An input acts on the loss directly, through the mean and through the deviation: one term for each."""
    d.eq(
        r"\frac{\gamma}{s} \sum_{i=1}^{m} \left(\delta_{ij} - \frac{1}{m} - \frac{\hat{x}_i \hat{x}_j}{m}\right) g_i",
        "the chain rule, through each normalised value",
    )
    d.eq(INPUT_GRADIENT, "the delta picks out one term")
