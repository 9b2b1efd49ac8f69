"""The ReLU.

It keeps a positive number and sends the rest to zero. From that one kink come monomials, maxima and minima.
"""

from symneuron import Derivation, FloatCheck, erratum, theorem

from .common import MODERATE, numeric

RELU = FloatCheck(lambda x: numeric.relu(x), r"\mathrm{ReLU}(x)")
VECTOR = r"\mathbf{x} \in \mathbb{R}^d"
DEGREE = [r"q \in \mathbb{N}", r"q \ge 1"]


@theorem("The ReLU", r"\mathrm{ReLU}(x) = \max\{0, x\}", floats=RELU)
def definition() -> None:
    """The rectified linear unit."""


@theorem(
    "The ReLU has two linear pieces",
    r"\mathrm{ReLU}(x) = \begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}",
    floats=RELU,
)
def two_pieces() -> None:
    """It returns a positive input unchanged, and zero for any other."""


@theorem(
    "The ReLU of a vector",
    r"(\mathrm{ReLU}(\mathbf{x}))_i = \max\{0, x_i\}",
    [VECTOR, r"i \in \mathbb{N}", r"1 \le i \le d"],
    floats=FloatCheck(lambda x: numeric.relu(x)),
)
def componentwise() -> None:
    """It acts on each component."""


@theorem("The ReLU is continuous", r"\lim_{h \to 0} \mathrm{ReLU}(x + h) = \mathrm{ReLU}(x)", floats=RELU)
def continuity() -> None:
    """The two pieces meet at 0."""


@theorem("The slope to the right of 0", r"\lim_{h \to 0^+} \frac{\mathrm{ReLU}(h) - \mathrm{ReLU}(0)}{h} = 1")
def right_derivative(d: Derivation) -> None:
    """From the right, the ReLU is the identity."""
    d.eq(r"\lim_{h \to 0^+} \frac{h}{h}", "h is positive").eq("1")


@theorem("The slope to the left of 0", r"\lim_{h \to 0^-} \frac{\mathrm{ReLU}(h) - \mathrm{ReLU}(0)}{h} = 0")
def left_derivative(d: Derivation) -> None:
    """The two slopes differ, so there is no derivative at 0."""
    d.eq(r"\lim_{h \to 0^-} \frac{0}{h}", "h is negative").eq("0")


@theorem(
    "The ReLU is positively homogeneous",
    r"\mathrm{ReLU}(\alpha x) = \alpha \mathrm{ReLU}(x)",
    r"\alpha \ge 0",
    floats=lambda x, alpha: numeric.relu(alpha * x),
)
def homogeneity(d: Derivation) -> None:
    """A factor that is not negative changes no sign, so it passes through."""
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq(r"\alpha x", "the product is not negative").eq(r"\alpha \mathrm{ReLU}(x)", "x is positive")
    other.eq("0", "the product is not positive").eq(r"\alpha \mathrm{ReLU}(x)", "x is not positive")


@theorem(
    "The same for vectors",
    r"\mathrm{ReLU}(\alpha \mathbf{x}) = \alpha \mathrm{ReLU}(\mathbf{x})",
    [VECTOR, r"\alpha \ge 0"],
    floats=lambda x, alpha: numeric.relu(alpha * x),
)
def vector_homogeneity() -> None:
    """Component by component, in any dimension."""


# Monomials


@theorem(
    "The identity from two ReLUs", r"\mathrm{ReLU}(x) - \mathrm{ReLU}(-x) = x", floats=lambda x: numeric.monomial(x, 1)
)
def identity(d: Derivation) -> None:
    """One ReLU gives the right half of the line, and its mirror image the left."""
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq("x - 0", "only the first is active").eq("x")
    other.eq("0 - (-x)", "only the second is active").eq("x")


@theorem(
    "The square from two ReLUs",
    r"\mathrm{ReLU}(x)^2 + \mathrm{ReLU}(-x)^2 = x^2",
    floats=lambda x: numeric.monomial(x, 2),
)
def square(d: Derivation) -> None:
    """Each half of the parabola is a squared ReLU."""
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq("x^2 + 0^2", "only the first is active").eq("x^2")
    other.eq("0^2 + (-x)^2", "only the second is active").eq("x^2")


@erratum("The square with a lost exponent", r"\mathrm{ReLU}(x)^2 + \mathrm{ReLU}(-x) = x^2", correction=square)
def square_with_lost_exponent() -> None:
    """The left half is a straight line here."""


@theorem(
    "Every monomial from two ReLUs",
    r"x^q = \mathrm{ReLU}(x)^q + (-1)^q \mathrm{ReLU}(-x)^q",
    DEGREE,
    floats=[FloatCheck(lambda x, q: numeric.monomial(x, q), fixed={"q": q}) for q in (3, 8)],
)
def monomial(d: Derivation) -> None:
    """For every degree q from 1 on. At q = 0 the right side would be 2."""
    d.start(r"\mathrm{ReLU}(x)^q + (-1)^q \mathrm{ReLU}(-x)^q")
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq(r"x^q + (-1)^q \cdot 0^q", "only the first is active").eq("x^q", "q is at least 1")
    other.eq("0^q + (-1)^q (-x)^q", "only the second is active").eq("x^q", "the signs cancel")


@erratum(
    "The monomial with a lost exponent",
    r"x^q = \mathrm{ReLU}(x)^q + (-1)^q \mathrm{ReLU}(-x)",
    DEGREE,
    correction=monomial,
)
def monomial_with_lost_exponent() -> None:
    """The second ReLU lacks its power, which a check of q = 1 cannot reveal."""


# Maximum and minimum. In floats these forms cancel, so their error is measured against their largest term.


@theorem(
    "The maximum from a ReLU",
    r"\max\{x, y\} = x + \mathrm{ReLU}(y - x)",
    floats=FloatCheck(lambda x, y: numeric.max_by_relu(x, y), bound="terms"),
)
def maximum(d: Derivation) -> None:
    """Start from x, and add what y has over it."""
    y_wins, x_wins = d.cases("y > x", r"y \le x")
    y_wins.eq("x + (y - x)", "the maximum is y").eq(r"x + \mathrm{ReLU}(y - x)", "the difference is positive")
    x_wins.eq("x + 0", "the maximum is x").eq(r"x + \mathrm{ReLU}(y - x)", "the difference is not positive")


@theorem(
    "The maximum, starting from the other number",
    r"\max\{x, y\} = y + \mathrm{ReLU}(x - y)",
    floats=FloatCheck(lambda x, y: numeric.max_by_relu(y, x), bound="terms"),
)
def maximum_swapped(d: Derivation) -> None:
    """The two numbers play the same part."""
    d.eq(r"\max\{y, x\}", "symmetry").use(maximum)


@theorem(
    "The minimum from a ReLU",
    r"\min\{x, y\} = x - \mathrm{ReLU}(x - y)",
    floats=FloatCheck(lambda x, y: numeric.min_by_relu(x, y), bound="terms"),
)
def minimum(d: Derivation) -> None:
    """Start from x, and take away what it has over y."""
    d.eq(r"x + y - \max\{y, x\}", "the minimum and the maximum add up to x + y").use(maximum)
    d.eq(r"x - \mathrm{ReLU}(x - y)", "y cancels")


@theorem(
    "The minimum, starting from the other number",
    r"\min\{x, y\} = y - \mathrm{ReLU}(y - x)",
    floats=FloatCheck(lambda x, y: numeric.min_by_relu(y, x), bound="terms"),
)
def minimum_swapped(d: Derivation) -> None:
    """Again by symmetry."""
    d.eq(r"\min\{y, x\}", "symmetry").use(minimum)


# None of the three stretches distances.


@theorem("The ReLU is 1-Lipschitz", r"|\mathrm{ReLU}(x) - \mathrm{ReLU}(y)| \le |x - y|", floats=RELU)
def relu_is_lipschitz() -> None:
    """Its slopes are 0 and 1."""


@theorem(
    "The maximum is 1-Lipschitz",
    r"|\max\{x, y\} - \max\{u, v\}| \le \max\{|x - u|, |y - v|\}",
    floats=FloatCheck(lambda x, y: numeric.max_by_relu(x, y), r"x + \mathrm{ReLU}(y - x)", bound="terms"),
)
def maximum_is_lipschitz() -> None:
    """It moves no further than the argument that moves most."""


@theorem(
    "The minimum is 1-Lipschitz",
    r"|\min\{x, y\} - \min\{u, v\}| \le \max\{|x - u|, |y - v|\}",
    floats=FloatCheck(lambda x, y: numeric.min_by_relu(x, y), r"x - \mathrm{ReLU}(x - y)", bound="terms"),
)
def minimum_is_lipschitz() -> None:
    """Likewise."""


# A smooth ReLU

SOFTPLUS = FloatCheck(
    lambda x, beta: numeric.softplus(x, beta),
    r"\frac{\ln(1 + e^{\beta x})}{\beta}",
    given=r"\beta \ge 1",
    magnitudes=MODERATE,
)


@theorem(
    "Softplus stays close to the ReLU",
    r"\frac{\ln(1 + e^{\beta x})}{\beta} - \mathrm{ReLU}(x) \le \frac{\ln 2}{\beta}",
    r"\beta > 0",
    floats=SOFTPLUS,
)
def softplus_gap(d: Derivation) -> None:
    """The gap is widest at the kink, and the sharpness β closes it everywhere at once."""
    d.eq(r"\frac{\ln(1 + e^{-\beta |x|})}{\beta}", "take out the larger term")
    d.le(r"\frac{\ln 2}{\beta}", "the exponential is at most 1")


@theorem(
    "Softplus tends to the ReLU",
    r"\lim_{\beta \to \infty} \frac{\ln(1 + e^{\beta x})}{\beta} = \mathrm{ReLU}(x)",
    floats=SOFTPLUS,
)
def softplus_tends_to_relu(d: Derivation) -> None:
    """The ReLU is an infinitely sharp softplus."""
    positive, zero, negative = d.cases("x > 0", "x = 0", "x < 0")
    positive.eq("x", "the exponential outgrows the 1")
    zero.eq("0", "the numerator is ln 2")
    negative.eq("0", "the exponential tends to 0")
