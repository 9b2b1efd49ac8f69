"""What clipping and rounding do to a neuron.

Code often clips its inputs against overflow, and sometimes rounds its outputs. The first is harmless for the sigmoid;
the second can stop learning altogether.
"""

from symneuron import Derivation, FloatCheck, erratum, theorem

from .common import numeric
from .neuron import LOSS, PREDICTION, SIGMOID, sigmoid_rises

ROUND = r"r(p) = 10^{-5} \lfloor 10^5 p + \frac{1}{2} \rfloor"
CLIPPED_LOSS = [r"C(p) = -\ln \max(p, \varepsilon)", r"\varepsilon > 0"]


@theorem("Clipping at 700 is harmless", r"|\sigma(z) - \sigma(\min(\max(z, -700), 700))| < 10^{-304}", floats=SIGMOID)
def clipping_is_harmless(d: Derivation) -> None:
    """Beyond ±700 the sigmoid has all but reached its limits."""
    low, middle, high = d.cases("z < -700", r"-700 \le z \le 700", "z > 700")
    low.eq(r"\sigma(-700) - \sigma(z)", "the sigmoid rises").lt(r"\sigma(-700)").lt("10^{-304}")
    middle.eq("0", "nothing is clipped").lt("10^{-304}")
    high.eq(r"\sigma(z) - \sigma(700)", "the sigmoid rises").lt(r"1 - \sigma(700)").lt("10^{-304}")


@theorem("Rounding to five places", r"|r(p) - p| \le 5 \cdot 10^{-6}", ROUND)
def rounding_error() -> None:
    """The error is small in absolute terms, for a probability or for a loss."""


@erratum("A rounded sigmoid is not the sigmoid", r"r(\sigma(z)) = \sigma(z)", ROUND, correction=rounding_error)
def rounded_sigmoid() -> None:
    """It only comes close."""


@theorem("What rounds to 1", "r(p) = 1", [ROUND, r"0.999995 \le p \le 1"])
def rounds_to_one() -> None:
    """Every probability that is within half a unit of the last place."""


@theorem("A rounded sigmoid reaches 1", r"r(\sigma(z)) = 1", [ROUND, r"z > \ln 199999"], floats=SIGMOID)
def rounding_saturates(d: Derivation) -> None:
    """From about z = 12.206 on, the factor 1 − p of the gradient is exactly 0."""
    d.have(r"\sigma(z) > 0.999995", "the sigmoid rises")
    d.start(r"r(\sigma(z))").use(rounds_to_one)


@erratum(
    "A rounded sigmoid has no slope",
    r"r(\sigma(13)) (1 - r(\sigma(13))) > 0",
    ROUND,
    correction=sigmoid_rises,
)
def rounded_slope() -> None:
    """Computed from the rounded value, the derivative is 0 where the true one is positive."""


@theorem(
    "A sure mistake has the largest gradient",
    r"\frac{\partial L}{\partial z} \approx 0.999998",
    ["z = 13", "y = 0", PREDICTION, LOSS],
    floats=FloatCheck(lambda: numeric.bce_from_logits_gradient(13.0, 0.0)),
)
def sure_mistake_gradient(d: Derivation) -> None:
    """This is the example with most to teach, and the one from which the rounded neuron learns nothing."""
    d.eq(r"\sigma(13)", "the error of the prediction").approx("0.999998")


@theorem(
    "Clipping caps the loss",
    r"C(p) \le -\ln \varepsilon",
    CLIPPED_LOSS,
    floats=FloatCheck(
        lambda p, varepsilon: numeric.bce(max(p, varepsilon), 1.0), "C(p)", given=["0 < p < 1", r"\varepsilon < 1"]
    ),
)
def clipped_loss_is_capped() -> None:
    """C is the loss for the label 1, with the prediction kept from falling below ε."""


@theorem("A clipped loss is flat outside the clip", "C'(p) = 0", [*CLIPPED_LOSS, r"p < \varepsilon"])
def clipped_loss_is_flat() -> None:
    """There the loss no longer depends on the prediction."""


@erratum(
    "The slope at the clipped value is not the slope of the clipped loss",
    r"C'(p) = -\frac{1}{\varepsilon}",
    [*CLIPPED_LOSS, r"0 < p < \varepsilon"],
    correction=clipped_loss_is_flat,
)
def slope_at_the_clip() -> None:
    """Code that clips in both the loss and its derivative returns two functions that do not belong together."""
