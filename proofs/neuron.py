"""The sigmoid neuron.

A weighted sum z goes through the sigmoid to give a probability p, and the binary cross-entropy L compares p with the
label y. The chain rule then gives the gradient of L.
"""

from symneuron import Derivation, FloatCheck, erratum, theorem

from .common import CANCELLING, numeric

NET = r"z = \sum_{k=1}^{n} w_k x_k + b"
PREDICTION = r"p = \sigma(z)"
LOSS = r"L = -(y \ln p + (1 - y) \ln(1 - p))"
BCE = r"L(y, p) = -(y \ln p + (1 - y) \ln(1 - p))"
INPUTS = [r"n \in \mathbb{N}", r"n \ge 1"]
ONE_INPUT = [r"n, i \in \mathbb{N}", r"1 \le i \le n"]
PROBABILITY, LABEL = "0 < p < 1", r"0 \le y \le 1"

SIGMOID = FloatCheck(lambda z: numeric.sigmoid(z), r"\sigma(z)")
SUM = FloatCheck(lambda x, w, b: numeric.net(x, w, b), "z", **CANCELLING)
SLOPE = FloatCheck(lambda z: numeric.sigmoid_gradient(z), r"\sigma'(z)")


# The sigmoid


@theorem("The sigmoid", r"\sigma(z) = \frac{1}{1 + e^{-z}}", floats=SIGMOID)
def sigmoid_definition() -> None:
    """The sigmoid, or logistic function, is a smooth step."""


@theorem("The sigmoid is a probability", r"0 < \sigma(z) < 1", floats=SIGMOID)
def sigmoid_range(d: Derivation) -> None:
    """Every real number goes strictly between 0 and 1."""
    d.start(r"\sigma(z)").use(sigmoid_definition, "by definition").gt("0", "the denominator is positive")
    d.start(r"\sigma(z)").use(sigmoid_definition, "by definition").lt("1", "the denominator exceeds 1")


@theorem("The sigmoid tends to 1", r"\lim_{z \to \infty} \sigma(z) = 1")
def sigmoid_tends_to_one(d: Derivation) -> None:
    """A large sum means near certainty."""
    d.use(sigmoid_definition, "by definition")
    d.eq("1", "the exponential tends to 0")


@theorem("The sigmoid tends to 0", r"\lim_{z \to -\infty} \sigma(z) = 0")
def sigmoid_tends_to_zero(d: Derivation) -> None:
    """A very negative sum means near impossibility."""
    d.use(sigmoid_definition, "by definition")
    d.eq("0", "the exponential grows without bound")


@theorem("The sigmoid is symmetric", r"1 - \sigma(z) = \sigma(-z)", floats=lambda z: numeric.sigmoid(-z))
def sigmoid_symmetry(d: Derivation) -> None:
    """Changing the sign of the sum swaps the two classes."""
    d.use(sigmoid_definition, "by definition")
    d.eq(r"\frac{1}{e^{z} + 1}", "common denominator")
    d.eq(r"\sigma(-z)", "by definition")


@theorem("The derivative of the sigmoid", r"\sigma'(z) = \sigma(z) (1 - \sigma(z))", floats=SLOPE)
def sigmoid_derivative(d: Derivation) -> None:
    """The slope comes from the value, with no further exponential."""
    d.eq(r"\frac{e^{-z}}{(1 + e^{-z})^2}", "differentiate")
    d.eq(r"\frac{1}{1 + e^{-z}} \left(1 - \frac{1}{1 + e^{-z}}\right)", "split the fraction")
    d.eq(r"\sigma(z) (1 - \sigma(z))", "by definition")


@theorem("The sigmoid always rises", r"\sigma'(z) > 0", floats=SLOPE)
def sigmoid_rises(d: Derivation) -> None:
    """Unlike a step, it has a slope everywhere."""
    d.use(sigmoid_derivative)
    d.gt("0", "both factors are positive")


@theorem("The slope of the sigmoid is at most a quarter", r"\sigma'(z) \le \frac{1}{4}", floats=SLOPE)
def sigmoid_slope_bound(d: Derivation) -> None:
    """Each sigmoid layer shrinks a gradient at least fourfold, which is why gradients vanish."""
    d.use(sigmoid_derivative)
    d.eq(r"\frac{1}{4} - \left(\sigma(z) - \frac{1}{2}\right)^2", "complete the square")
    d.le(r"\frac{1}{4}", "a square is not negative")


# The loss


@theorem("The loss is positive", "L(y, p) > 0", [BCE, PROBABILITY, LABEL], floats=lambda p, y: numeric.bce(p, y))
def loss_is_positive(d: Derivation) -> None:
    """No probability that a sigmoid can give has zero loss."""
    d.substitute("L")
    d.gt("0", "both logarithms are negative")


@theorem("A sure, right prediction costs nothing", r"\lim_{p \to 1^-} L(1, p) = 0", BCE)
def loss_of_right_one(d: Derivation) -> None:
    """L(1, 1) itself involves ln 0, so it is zero only as a limit."""
    d.eq(r"\lim_{p \to 1^-} (-\ln p)", "the second term vanishes")
    d.eq("0", "ln 1 = 0")


@theorem("The same for the label 0", r"\lim_{p \to 0^+} L(0, p) = 0", BCE)
def loss_of_right_zero(d: Derivation) -> None:
    """So zero is the infimum of the loss for either label."""
    d.eq(r"\lim_{p \to 0^+} (-\ln(1 - p))", "the first term vanishes")
    d.eq("0", "ln 1 = 0")


@theorem("Why 0 ln 0 counts as 0", r"\lim_{p \to 0^+} p \ln p = 0")
def zero_log_zero() -> None:
    """The convention makes p ln p continuous."""


@theorem("A sure, wrong prediction costs without bound", r"\lim_{p \to 1^-} L(0, p) = \infty", BCE)
def loss_of_wrong_one(d: Derivation) -> None:
    """The logarithm tends to −∞, and the minus sign in front turns that into +∞."""
    d.eq(r"\lim_{p \to 1^-} (-\ln(1 - p))", "the first term vanishes")
    d.eq(r"\infty", "1 − p tends to 0")


@erratum(
    "An infinite loss with the wrong sign", r"\lim_{p \to 1^-} L(0, p) = -\infty", BCE, correction=loss_of_wrong_one
)
def loss_with_lost_sign() -> None:
    """The minus sign in front of the bracket was dropped."""


@theorem("The same for the label 1", r"\lim_{p \to 0^+} L(1, p) = \infty", BCE)
def loss_of_wrong_zero(d: Derivation) -> None:
    """Certainty in the wrong answer is infinitely bad either way."""
    d.eq(r"\lim_{p \to 0^+} (-\ln p)", "the second term vanishes")
    d.eq(r"\infty", "p tends to 0")


@theorem(
    "One sure mistake makes the total infinite",
    r"\lim_{p \to 1^-} (L(0, p) + L(y, q)) = \infty",
    [BCE, "0 < q < 1"],
)
def total_loss_is_infinite() -> None:
    """The losses of the other examples cannot make up for it."""


@theorem(
    "The loss from the logit",
    r"L = \ln(1 + e^{z}) - yz",
    [PREDICTION, LOSS],
    floats=FloatCheck(lambda z, y: numeric.bce_from_logits(z, y), given=LABEL),
)
def loss_from_logit(d: Derivation) -> None:
    """This form never takes the logarithm of a rounded probability."""
    d.substitute()
    d.eq(r"y (\ln(1 + e^{z}) - z) + (1 - y) \ln(1 + e^{z})", "logarithms of quotients")
    d.eq(r"\ln(1 + e^{z}) - yz", "collect terms")


# The gradient


@theorem(
    "The loss against the prediction",
    r"\frac{\partial L}{\partial p} = \frac{p - y}{p (1 - p)}",
    [LOSS, PROBABILITY],
    floats=FloatCheck(lambda p, y: numeric.bce_gradient(p, y), given=LABEL),
)
def loss_derivative(d: Derivation) -> None:
    """The loss falls as p moves towards y."""
    d.eq(r"-\frac{y}{p} + \frac{1 - y}{1 - p}", "differentiate each logarithm")
    d.eq(r"\frac{p - y}{p (1 - p)}", "common denominator")


@erratum(
    "The derivative of the loss without its minus sign",
    r"\frac{\partial L}{\partial p} = \frac{y}{p} + \frac{1 - y}{1 - p}",
    [LOSS, PROBABILITY],
    correction=loss_derivative,
)
def loss_derivative_with_lost_sign() -> None:
    """It is off by 2y/p, so an example with y = 0 does not show the slip."""


@theorem(
    "The weighted sum against a weight",
    r"\frac{\partial z}{\partial w_i} = x_i",
    [NET, *ONE_INPUT],
    floats=SUM,
)
def net_weight_derivative(d: Derivation) -> None:
    """A weight matters as much as the input that it multiplies, however many inputs there are."""
    d.substitute("z")
    d.differentiate("only the term k = i involves the weight")


@theorem("The weighted sum against the bias", r"\frac{\partial z}{\partial b} = 1", [NET, *INPUTS], floats=SUM)
def net_bias_derivative(d: Derivation) -> None:
    """The bias is a weight whose input is always 1."""
    d.substitute("z")
    d.differentiate("the sum does not involve the bias")


@theorem(
    "The loss against the weighted sum",
    r"\frac{\partial L}{\partial z} = p - y",
    [PREDICTION, LOSS],
    floats=FloatCheck(lambda z, y: numeric.bce_from_logits_gradient(z, y), given=LABEL),
)
def logit_gradient(d: Derivation) -> None:
    """The slope of the sigmoid cancels the denominator, and leaves the error of the prediction."""
    d.chain_rule("p")
    d.eq(r"\frac{p - y}{p (1 - p)} \cdot p (1 - p)", "the two derivatives", using=[loss_derivative, sigmoid_derivative])
    d.eq("p - y", "cancel")


@theorem(
    "The gradient for a weight",
    r"\frac{\partial L}{\partial w_i} = (p - y) x_i",
    [NET, PREDICTION, LOSS, *ONE_INPUT],
    floats=FloatCheck(lambda x, w, b, y: numeric.neuron_gradients(x, w, b, y)[0], given=LABEL, **CANCELLING),
)
def weight_gradient(d: Derivation) -> None:
    """Error times input. SymPy works out every line, and each is checked."""
    d.chain_rule("p", "z")
    d.differentiate("work out each factor")
    d.simplify("cancel", by="factor")


@theorem(
    "The gradient for the bias",
    r"\frac{\partial L}{\partial b} = p - y",
    [NET, PREDICTION, LOSS, *INPUTS],
    floats=FloatCheck(lambda x, w, b, y: numeric.neuron_gradients(x, w, b, y)[1], given=LABEL, **CANCELLING),
)
def bias_gradient(d: Derivation) -> None:
    """The error itself."""
    d.chain_rule("p", "z")
    d.differentiate("work out each factor")
    d.simplify("cancel", by="factor")


@theorem(
    "The loss is convex in the logit",
    r"\frac{\partial^2 L}{\partial z^2} > 0",
    [PREDICTION, LOSS],
    floats=FloatCheck(lambda z, y: numeric.sigmoid_gradient(z), given=LABEL),
)
def loss_is_convex(d: Derivation) -> None:
    """So a sigmoid neuron has no local minimum to get stuck in."""
    d.eq(r"\frac{\partial}{\partial z} (\sigma(z) - y)", "the first derivative is the error")
    d.eq(r"\sigma'(z)", "y is constant")
    d.gt("0", using=sigmoid_rises)
