"""Learning AND, in numbers.

A sigmoid neuron starts from the weights 0.5, 0.5 and the bias 1, and learns at the rate 0.5 from one example at a
time. Every figure is enclosed rigorously; ≈ allows one unit in the last digit.
"""

from collections.abc import Callable
from typing import Any

from symneuron import Derivation, FloatCheck, erratum, theorem

from .common import CANCELLING, numeric
from .neuron import LOSS, PREDICTION

EXAMPLES = [(0, 1, 0), (1, 0, 0), (0, 0, 0), (1, 1, 1)]  # the two inputs and the label, in the order of training

FIRST_EXAMPLE = ["x_1 = 0", "x_2 = 1", "y = 0", "w_1 = 0.5", "w_2 = 0.5", "b = 1"]
FORWARD = [*FIRST_EXAMPLE, "z = x_1 w_1 + x_2 w_2 + b", PREDICTION]
TOTAL = r"E(u, v, b) = -\ln(1 - \sigma(v + b)) - \ln(1 - \sigma(u + b)) - \ln(1 - \sigma(b)) - \ln \sigma(u + v + b)"
TOTAL_IN_FLOATS = FloatCheck(
    lambda u, v, b: sum(numeric.bce_from_logits(u * first + v * second + b, y) for first, second, y in EXAMPLES),
    "E(u, v, b)",
    **CANCELLING,
)


def training(epochs: int) -> list[str]:
    """Definitions of the weights u, v and the bias b after each update, four to an epoch, and of each error r."""
    definitions = ["u_0 = 0.5", "v_0 = 0.5", "b_0 = 1"]
    for k, (first, second, label) in enumerate(EXAMPLES * epochs):
        net = " + ".join([f"u_{{{k}}}"] * first + [f"v_{{{k}}}"] * second + [f"b_{{{k}}}"])
        definitions.append(rf"r_{{{k}}} = \sigma({net})" + " - 1" * label)
        for weight, signal in (("u", first), ("v", second), ("b", 1)):
            definitions.append(f"{weight}_{{{k + 1}}} = {weight}_{{{k}}}" + f" - 0.5 r_{{{k}}}" * signal)
    return definitions


def trained(formula: str, result: Callable[[Any], float]) -> FloatCheck:
    """Hold a result of the NumPy training run against its exact value. Each update adds a few roundings."""
    return FloatCheck(lambda: result(numeric.train()), formula, ulps=64)


# The first update


@theorem("The first weighted sum", "z = 1.5", FORWARD, floats=trained("z", lambda run: run[0].updates[0].z))
def first_net(d: Derivation) -> None:
    """The first example has the inputs 0 and 1, and the label 0."""
    d.substitute("z").substitute(reason="put in the numbers").eq("1.5")


@theorem(
    "The first prediction", r"p \approx 0.8176", FORWARD, floats=trained("p", lambda run: run[0].updates[0].before)
)
def first_prediction(d: Derivation) -> None:
    """Far too high, for a label of 0. Cutting it off after three places gives 0.817; rounding gives 0.818."""
    d.eq(r"\sigma(1.5)", "the sum is 1.5").approx("0.8176")


@theorem(
    "The first slope of the loss",
    r"\frac{\partial L}{\partial p} \approx 5.4817",
    [*FORWARD, LOSS],
    floats=FloatCheck(lambda: numeric.bce_gradient(numeric.sigmoid(1.5), 0.0), ulps=16),
)
def first_loss_slope(d: Derivation) -> None:
    """It takes the unrounded prediction to get this figure."""
    d.eq(r"\frac{1}{1 - \sigma(1.5)}", "the label is 0").approx("5.4817")


@theorem(
    "The same from a shortened prediction",
    r"\frac{0}{0.817} + \frac{1}{1 - 0.817} \approx 5.464",
    floats=FloatCheck(lambda: numeric.bce_gradient(0.817, 0.0), ulps=16),
)
def shortened_loss_slope() -> None:
    """Dividing by 1 − p magnifies the error in p thirtyfold."""


@erratum(
    "A figure that its own line does not give",
    r"\frac{0}{0.817} + \frac{1}{1 - 0.817} \approx 5.481",
    correction=shortened_loss_slope,
)
def mixed_precision_slope() -> None:
    """The left side has p cut to three places, and the right side was computed from the full p."""


@theorem(
    "The first slope of the sigmoid",
    r"\frac{\partial p}{\partial z} \approx 0.149",
    FORWARD,
    floats=FloatCheck(lambda: numeric.sigmoid_gradient(1.5)),
)
def first_sigmoid_slope(d: Derivation) -> None:
    """Here the shortened prediction does little harm."""
    d.eq("p (1 - p)", "the derivative of the sigmoid").approx("0.149")


@theorem(
    "The first gradient",
    r"\frac{\partial L}{\partial w_1} = 0"
    r" \land \frac{\partial L}{\partial w_2} = \frac{\partial L}{\partial b} \approx 0.8176",
    [*FORWARD, LOSS],
    floats=FloatCheck(lambda: numeric.bce_from_logits_gradient(1.5, 0.0), r"\frac{\partial L}{\partial b}"),
)
def first_gradient(d: Derivation) -> None:
    """The weight of an input that is 0 gets no blame."""
    d.have(r"\frac{\partial z}{\partial w_1} = 0", "the first input")
    d.have(r"\frac{\partial z}{\partial w_2} = 1", "the second input")
    d.start(r"\frac{\partial L}{\partial b}").eq("p - y", "the error").approx("0.8176")


@theorem(
    "The first update",
    r"u_1 = 0.5 \land v_1 \approx 0.091 \land b_1 \approx 0.591",
    training(1)[:7],
    floats=trained("v_1", lambda run: run[0].updates[0].w[1]),
)
def first_update(d: Derivation) -> None:
    """From here on u and v are the two weights, and a subscript counts the updates."""
    d.start("v_1").eq(r"0.5 - 0.5 \sigma(1.5)", "weight minus rate times gradient").approx("0.091")
    d.start("b_1").eq(r"1 - 0.5 \sigma(1.5)", "and so for the bias").approx("0.591")


# The epochs


@theorem(
    "The weights after one epoch",
    r"u_4 \approx 0.3561 \land v_4 \approx 0.3217 \land b_4 \approx 0.1703",
    training(1),
    floats=trained("b_4", lambda run: run[0].updates[3].b),
)
def first_epoch() -> None:
    """Each of the four examples has made one update."""


@theorem(
    "The first example, one epoch later",
    r"\sigma(0 \cdot 0.356 + 1 \cdot 0.3216 + 0.1703) \approx 0.62",
    floats=FloatCheck(lambda: numeric.sigmoid(0.4919)),
)
def second_prediction(d: Derivation) -> None:
    """The sum is about 0.49."""
    d.eq(r"\sigma(0.4919)", "add up").approx("0.62")


@erratum("A prediction from the wrong moment", r"\sigma(0.49) \approx 0.66", correction=second_prediction)
def misplaced_prediction() -> None:
    """0.66 is the prediction just after the very first update."""


@theorem(
    "The prediction falls from epoch to epoch",
    r"\sigma(v_{4} + b_{4}) \approx 0.6206 \land \sigma(v_{8} + b_{8}) \approx 0.5060"
    r" \land \sigma(v_{12} + b_{12}) \approx 0.4504",
    training(3),
    floats=trained(r"\sigma(v_{12} + b_{12})", lambda run: run[2].predictions[0]),
)
def prediction_falls() -> None:
    """For the inputs 0 and 1 it is still above one half after two epochs, and below after three."""


@erratum("Too small a fall", r"\sigma(v_4 + b_4) \approx 0.66", training(1), correction=prediction_falls)
def fall_in_one_epoch() -> None:
    """In the first epoch the prediction goes from 0.82 to 0.62."""


@theorem(
    "But not from update to update",
    r"\sigma(v_5 + b_5) < 0.5 < \sigma(v_8 + b_8)",
    training(2),
    floats=trained(r"\sigma(v_5 + b_5)", lambda run: run[1].updates[0].after),
)
def prediction_rises_again() -> None:
    """Within the second epoch it dips below one half, and the last example pulls it back."""


@theorem(
    "Three epochs are enough",
    r"\max(\sigma(v_{12} + b_{12}), \sigma(u_{12} + b_{12}), \sigma(b_{12})) < 0.5 < \sigma(u_{12} + v_{12} + b_{12})",
    training(3),
    floats=trained(r"\sigma(u_{12} + v_{12} + b_{12})", lambda run: run[2].predictions[3]),
)
def three_epochs_suffice() -> None:
    """Rounding each prediction now gives the truth table of AND."""


# The total loss


@theorem(
    "The total loss after one epoch",
    r"E(u_4, v_4, b_4) \approx 3.0981",
    [TOTAL, *training(1)],
    floats=trained("E(u_4, v_4, b_4)", lambda run: run[0].loss),
)
def total_loss() -> None:
    """All four examples are judged with the same weights."""


@erratum(
    "A total of losses under different weights",
    r"-\ln(1 - \sigma(v_1 + b_1)) - \ln(1 - \sigma(u_2 + b_2)) - \ln(1 - \sigma(b_3)) - \ln \sigma(u_4 + v_4 + b_4)"
    " = E(u_4, v_4, b_4)",
    [TOTAL, *training(1)],
    correction=total_loss,
)
def running_total() -> None:
    """Adding each loss just after its own update flatters the neuron: it gives 2.99."""


@theorem(
    "A large rate overshoots",
    r"S(0.5) < S(0) < S(5)",
    [
        TOTAL,
        r"g = \sigma(1.5) + \sigma(2) - 1",
        r"h = 2 \sigma(1.5) + \sigma(1) + \sigma(2) - 1",
        r"S(\eta) = E(0.5 - \eta g, 0.5 - \eta g, 1 - \eta h)",
    ],
    floats=TOTAL_IN_FLOATS,
)
def large_rate_overshoots(d: Derivation) -> None:
    """S(η) is the total loss after one step from the start, against the gradient (g, g, h) of the total."""
    d.have(r"S(0) \approx 4.843", "no step")
    d.have(r"S(0.5) \approx 2.655", "a moderate step")
    d.have(r"S(5) \approx 16.219", "ten times as far")


@theorem("The total loss is never zero", "E(u, v, b) > 0", TOTAL, floats=TOTAL_IN_FLOATS)
def total_is_positive() -> None:
    """Each of its four terms is positive."""


@theorem("The total loss has no minimum", r"\lim_{t \to \infty} E(2t, 2t, -3t) = 0", TOTAL)
def total_has_no_minimum(d: Derivation) -> None:
    """It stays positive, yet comes as close to zero as one likes: larger weights are always better."""
    d.eq(r"\lim_{t \to \infty} (3 \ln(1 + e^{-t}) + \ln(1 + e^{-3t}))", "by definition")
    d.eq("0", "each exponential tends to 0")
