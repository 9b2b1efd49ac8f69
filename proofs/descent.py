"""Gradient descent.

Each weight moves against its partial derivative, by a step that the learning rate η scales.
"""

from symneuron import Derivation, FloatCheck, erratum, theorem

from .common import CANCELLING, numeric
from .neuron import INPUTS, LABEL, LOSS, NET, ONE_INPUT, PREDICTION, bias_gradient, weight_gradient


@theorem(
    "The update of a weight",
    r"w_i - \eta \frac{\partial L}{\partial w_i} = w_i - \eta (p - y) x_i",
    [NET, PREDICTION, LOSS, *ONE_INPUT],
    floats=FloatCheck(
        lambda x, w, b, y, eta: numeric.descend(w, numeric.neuron_gradients(x, w, b, y)[0], eta),
        given=LABEL,
        **CANCELLING,
    ),
)
def weight_update(d: Derivation) -> None:
    """The new weight: too high a prediction lowers the weights of the positive inputs."""
    d.use(weight_gradient)


@theorem(
    "The update of the bias",
    r"b - \eta \frac{\partial L}{\partial b} = b - \eta (p - y)",
    [NET, PREDICTION, LOSS, *INPUTS],
    floats=FloatCheck(
        lambda x, w, b, y, eta: numeric.descend(b, numeric.neuron_gradients(x, w, b, y)[1], eta),
        given=LABEL,
        **CANCELLING,
    ),
)
def bias_update(d: Derivation) -> None:
    """The new bias."""
    d.use(bias_gradient)


@theorem(
    "A rate of zero learns nothing", r"w - \eta f'(w) = w", r"\eta = 0", floats=lambda w: numeric.descend(w, 1.0, 0.0)
)
def zero_rate_stands_still() -> None:
    """Whatever the loss f is, the weight stays where it was."""


@theorem(
    "The gradient of a total is the total of the gradients",
    r"\frac{\partial}{\partial w} \sum_{k=1}^{m} (\ln(1 + e^{w x_k}) - y_k w x_k)"
    r" = \sum_{k=1}^{m} (\sigma(w x_k) - y_k) x_k",
    [r"m \in \mathbb{N}", r"m \ge 1"],
    floats=FloatCheck(
        lambda w, x, y: numeric.bce_from_logits_gradient(w * x, y) @ x, given=r"0 \le y_k \le 1", **CANCELLING
    ),
)
def total_gradient(d: Derivation) -> None:
    """Descent on the total loss adds up what each of m examples asks for; online descent takes them one at a time."""
    d.eq(r"\sum_{k=1}^{m} \left(\frac{x_k e^{w x_k}}{1 + e^{w x_k}} - y_k x_k\right)", "term by term")
    d.eq(r"\sum_{k=1}^{m} (\sigma(w x_k) - y_k) x_k", "the fraction holds a sigmoid")


@theorem(
    "A small step lowers the loss",
    r"\lim_{\eta \to 0^+} \frac{f(w - \eta f'(w)) - f(w)}{\eta} < 0",
    r"f'(w) \ne 0",
)
def small_step_descends(d: Derivation) -> None:
    """For any smooth loss f. So a minimum, where no step can lower the loss, has a zero derivative."""
    d.eq("-f'(w)^2", "the chain rule")
    d.lt("0", "the derivative is not zero")


@theorem("A flat point need not be a minimum", r"f'(0) = 0 \land f(-h) < f(0)", ["f(w) = w^3", "h > 0"])
def flat_is_not_minimal(d: Derivation) -> None:
    """The cube is flat at 0, and lower just to the left."""
    d.have("f'(0) = 0", "the derivative is 3w²")
    d.start("f(-h)").eq("-h^3", "by definition").lt("f(0)", "h is positive")


@theorem(
    "The gradient is the steepest way up",
    r"g^\top u \le g^\top g",
    [r"g, u \in \mathbb{R}^n", r"\|u\|^2 \le \|g\|^2"],
)
def steepest_ascent(d: Derivation) -> None:
    """Along u the loss changes at the rate gᵀu, where g is the gradient. No direction of g's length beats g itself."""
    d.eq(r"\frac{1}{2} (\|g\|^2 + \|u\|^2 - \|g - u\|^2)", "expand the square")
    d.le(r"g^\top g - \frac{1}{2} \|g - u\|^2", "u is no longer than g")
    d.le(r"g^\top g", "a square is not negative")


@erratum(
    "The gradient does not say where the minimum is",
    r"f(w - f'(w)) \le f(w)",
    "f(w) = 2w^2",
    correction=small_step_descends,
)
def gradient_gives_the_minimum() -> None:
    """It gives a direction, not a place: a whole step against it can even raise the loss."""
