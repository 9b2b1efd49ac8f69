"""The threshold neuron.

It fires when a weighted sum reaches zero. That is enough for AND but not for XOR, and it gives descent nothing
to follow.
"""

from symneuron import Derivation, FloatCheck, theorem

from .common import CANCELLING, numeric

STEP = r"H(z) = \begin{cases} 1 & z \ge 0 \\ 0 & \text{otherwise} \end{cases}"
NEURON = r"f(x, y) = H(ux + vy + b)"


@theorem("A step has no slope", "H'(z) = 0", [STEP, r"z \ne 0"], floats=FloatCheck(lambda z: numeric.step(z), "H(z)"))
def step_is_flat() -> None:
    """Away from the jump, no small change of a weight changes the output, so the gradient is zero."""


@theorem("A step has no derivative at its jump", r"\lim_{h \to 0^-} \frac{H(h) - H(0)}{h} = \infty", STEP)
def step_jumps(d: Derivation) -> None:
    """At the only place where the output changes, the difference quotient has no finite limit."""
    d.eq(r"\lim_{h \to 0^-} \frac{-1}{h}", "H is 0 to the left, and 1 at 0")
    d.eq(r"\infty", "h is negative and small")


@theorem(
    "A threshold neuron computes AND",
    "H(2x + 2y - 3) = xy",
    [STEP, r"x \in \{0, 1\}", r"y \in \{0, 1\}"],
    floats=lambda x, y: numeric.step(2 * x + 2 * y - 3),
)
def threshold_computes_and() -> None:
    """On bits, AND is the product. The weights 2, 2 and the bias −3 reach zero only when both bits are on."""


@theorem(
    "No threshold neuron computes XOR",
    r"\neg (f(0, 0) = 0 \land f(1, 0) = 1 \land f(0, 1) = 1 \land f(1, 1) = 0)",
    [STEP, NEURON],
    floats=FloatCheck(lambda u, b: numeric.step(u + b), "H(u + b)", **CANCELLING),
)
def no_threshold_computes_xor(d: Derivation) -> None:
    """Whatever its weights u, v and its bias b are, it gets one of the four inputs wrong."""
    eager, deaf, other = d.cases(r"b \ge 0", r"\min(u, v) + b < 0", r"b < 0 \le \min(u, v) + b")
    eager.have("f(0, 0) = 1", "the bias alone makes it fire")
    deaf.have(r"\min(f(1, 0), f(0, 1)) = 0", "one input alone does not make it fire")
    other.have("f(1, 1) = 1", "u + v + b = (u + b) + (v + b) − b is positive")
