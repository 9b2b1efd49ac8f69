"""Softmax and cross-entropy.

With n classes, softmax turns the scores z into probabilities p, and the gradient of the cross-entropy is again the
prediction minus the label.
"""

from symneuron import Derivation, FloatCheck, theorem

from .common import CANCELLING, MODERATE, numeric

SOFTMAX = r"p_i = \frac{e^{z_i}}{\sum_{k=1}^{n} e^{z_k}}"
CLASSES = [r"n \in \mathbb{N}", r"n \ge 1"]
ONE_CLASS = [r"n, i \in \mathbb{N}", r"1 \le i \le n"]
TWO_CLASSES = [r"n, i, j \in \mathbb{N}", r"1 \le i \le n", r"1 \le j \le n"]
IN_FLOATS = FloatCheck(lambda z: numeric.softmax(z), "p_i")


@theorem("Softmax sums to one", r"\sum_{i=1}^{n} p_i = 1", [SOFTMAX, *CLASSES], floats=IN_FLOATS)
def sums_to_one(d: Derivation) -> None:
    """The outputs are a probability distribution."""
    d.eq(r"\frac{\sum_{i=1}^{n} e^{z_i}}{\sum_{k=1}^{n} e^{z_k}}", "the denominator is common").eq("1")


@theorem(
    "Softmax ignores a shift",
    r"\frac{e^{z_i - c}}{\sum_{k=1}^{n} e^{z_k - c}} = p_i",
    [SOFTMAX, *ONE_CLASS],
    floats=IN_FLOATS,
)
def shift_invariance(d: Derivation) -> None:
    """So code can subtract the largest score first, and never overflow."""
    d.eq(r"\frac{e^{-c} e^{z_i}}{e^{-c} \sum_{k=1}^{n} e^{z_k}}", "take out the common factor").eq("p_i", "cancel")


@theorem(
    "The gradient of log-sum-exp",
    r"\frac{\partial}{\partial z_i} \ln \sum_{k=1}^{n} e^{z_k} = p_i",
    [SOFTMAX, *ONE_CLASS],
    floats=FloatCheck(lambda z: numeric.logsumexp(z), r"\ln \sum_{k=1}^{n} e^{z_k}"),
)
def logsumexp_gradient() -> None:
    """Softmax is the gradient of a smooth maximum."""


@theorem(
    "The Jacobian of softmax",
    r"\frac{\partial p_i}{\partial z_j} = p_i (\delta_{ij} - p_j)",
    [SOFTMAX, *TWO_CLASSES],
    floats=FloatCheck(lambda z: numeric.softmax_jacobian(z), magnitudes=MODERATE),
)
def jacobian(d: Derivation) -> None:
    """Raising one score raises its own probability, and lowers all the others."""
    d.eq(
        r"\frac{\delta_{ij} e^{z_i}}{\sum_{k=1}^{n} e^{z_k}}"
        r" - \frac{e^{z_i} e^{z_j}}{\left(\sum_{k=1}^{n} e^{z_k}\right)^2}",
        "the quotient rule",
    )
    d.eq(r"p_i (\delta_{ij} - p_j)", "by definition")


@theorem(
    "The gradient of the cross-entropy",
    r"\frac{\partial L}{\partial z_j} = p_j - y_j",
    [SOFTMAX, r"L = -\sum_{i=1}^{n} y_i \ln p_i", r"\sum_{i=1}^{n} y_i = 1", r"n, j \in \mathbb{N}", r"1 \le j \le n"],
    floats=FloatCheck(lambda z, y: numeric.cross_entropy_gradient(z, y), **CANCELLING),
)
def cross_entropy_gradient(d: Derivation) -> None:
    """Prediction minus label, for one-hot and for soft labels alike."""
    d.eq(r"-\sum_{i=1}^{n} y_i (\delta_{ij} - p_j)", "the Jacobian, divided by the probability")
    d.eq(r"p_j \sum_{i=1}^{n} y_i - y_j", "the delta picks out one term")
    d.eq("p_j - y_j", "the labels sum to one")
