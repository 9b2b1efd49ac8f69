"""Hat functions.

The hat of a node is 1 there, 0 at every other node, and linear in between. Three ReLUs make a hat, and hats make
every continuous function that is linear between the nodes.
"""

from symneuron import Derivation, FloatCheck, Theorem, erratum, theorem

from .common import CANCELLING, MODERATE, numeric, require_size

GRID = [r"h = \frac{b - a}{K}", "a < b", r"K \in \mathbb{N}", r"K \ge 1"]
UNIFORM = [r"\varphi_i(x) = \mathrm{ReLU}\left(1 - \frac{|x - (a + ih)|}{h}\right)", "h > 0"]
THREE_RELUS = (
    r"\varphi_i(t) = \frac{\mathrm{ReLU}(t - x_{i-1})}{x_i - x_{i-1}}"
    r" - \left(\frac{1}{x_i - x_{i-1}} + \frac{1}{x_{i+1} - x_i}\right) \mathrm{ReLU}(t - x_i)"
    r" + \frac{\mathrm{ReLU}(t - x_{i+1})}{x_{i+1} - x_i}"
)
INTERVALS = [r"K \in \mathbb{N}", r"K \ge 1"]


@theorem("A uniform grid ends at b", "x_K = b", ["x_i = a + ih", *GRID])
def grid_ends_at_b(d: Derivation) -> None:
    """K steps of width h lead from a to b."""
    d.substitute("x").substitute("h").eq("b")


@erratum("A grid that forgets its start", "x_K = b", ["x_i = ih", *GRID], correction=grid_ends_at_b)
def grid_without_offset() -> None:
    """These nodes start at 0 and end at b − a."""


@theorem(
    "A hat is three ReLUs",
    r"\mathrm{ReLU}\left(1 - \frac{|x - c|}{h}\right)"
    r" = \frac{\mathrm{ReLU}(x - (c - h)) - 2 \mathrm{ReLU}(x - c) + \mathrm{ReLU}(x - (c + h))}{h}",
    "h > 0",
    floats=FloatCheck(lambda x, c, h: numeric.hat_by_relu(x, c - h, c, c + h), given=r"|c| \le 4h", **CANCELLING),
)
def uniform_hat() -> None:
    """With centre c and half-width h. The slope changes by 1/h, −2/h and 1/h."""


@theorem(
    "The same on any nodes",
    r"\begin{cases} \frac{x - a}{c - a} & a \le x \le c \\ \frac{b - x}{b - c} & c < x \le b"
    r" \\ 0 & \text{otherwise} \end{cases}"
    r" = \frac{\mathrm{ReLU}(x - a)}{c - a} - \left(\frac{1}{c - a} + \frac{1}{b - c}\right) \mathrm{ReLU}(x - c)"
    r" + \frac{\mathrm{ReLU}(x - b)}{b - c}",
    "a < c < b",
    floats=FloatCheck(lambda x, a, c, b: numeric.hat_by_relu(x, a, c, b), **CANCELLING),
)
def general_hat() -> None:
    """The hat of a node c between its neighbours a and b. Each ReLU carries the change of slope at its node."""


@theorem(
    "The first hat is one ReLU",
    r"\begin{cases} \frac{c - x}{c - a} & x \le c \\ 0 & \text{otherwise} \end{cases}"
    r" = \frac{\mathrm{ReLU}(c - x)}{c - a}",
    ["a < c", r"x \ge a"],
    floats=FloatCheck(lambda x, a, c: numeric.relu(c - x) / (c - a), magnitudes=MODERATE),
)
def first_hat() -> None:
    """From the left end a it falls to 0 at the next node c. Left of a the formula would go on growing."""


@theorem(
    "The last hat is one ReLU",
    r"\begin{cases} \frac{x - c}{b - c} & x \ge c \\ 0 & \text{otherwise} \end{cases}"
    r" = \frac{\mathrm{ReLU}(x - c)}{b - c}",
    ["c < b", r"x \le b"],
    floats=FloatCheck(lambda x, b, c: numeric.relu(x - c) / (b - c), magnitudes=MODERATE),
)
def last_hat() -> None:
    """It rises from the last inner node c to 1 at the right end b."""


@theorem(
    "A hat picks out its node",
    r"\varphi_i(a + jh) = \delta_{ij}",
    [*UNIFORM, r"i, j \in \mathbb{Z}"],
    floats=FloatCheck(
        lambda x, a, h: numeric.hat(x, a + h, a + 2 * h, a + 3 * h), r"\varphi_2(x)", given=r"|a| \le h", **CANCELLING
    ),
)
def hat_at_nodes(d: Derivation) -> None:
    """It is 1 at its own node and 0 at every other."""
    d.eq(r"\mathrm{ReLU}(1 - |j - i|)", "h cancels")
    same, other = d.cases("i = j", r"i \ne j")
    same.eq("1", "the distance is 0").eq(r"\delta_{ij}")
    other.eq("0", "different integers are at least 1 apart").eq(r"\delta_{ij}")


@theorem(
    "On any nodes, a hat picks out its own",
    r"\varphi_i(x_j) = \delta_{ij}",
    [
        THREE_RELUS,
        r"i, j \in \mathbb{Z}",
        "x_{i-1} < x_i < x_{i+1}",
        r"j < i \implies x_j \le x_{i-1}",
        r"j > i \implies x_j \ge x_{i+1}",
    ],
    floats=FloatCheck(lambda t, x: numeric.hat_by_relu(t, *x), r"\varphi_i(t)", fixed={"i": 1, "j": 1}, **CANCELLING),
)
def general_hat_at_nodes() -> None:
    """Before its node no ReLU is active, and after it the three cancel. The hypotheses put the nodes in order."""


# Every number of nodes at once


@theorem(
    "Hats sum to one",
    r"\sum_{i=0}^{K} \varphi_i(t) = 1",
    [
        THREE_RELUS,
        r"s_i(t) = \frac{\mathrm{ReLU}(t - x_{i-1}) - \mathrm{ReLU}(t - x_i)}{x_i - x_{i-1}}",
        r"\forall i \in \mathbb{Z}: -1 \le i \le K \implies x_i < x_{i+1}",
        *INTERVALS,
        r"x_0 \le t \le x_K",
    ],
    floats=FloatCheck(lambda t, x: numeric.hat_by_relu(t, x[:-2], x[1:-1], x[2:]).sum(), fixed={"K": 2}, **CANCELLING),
)
def hats_sum_to_one(d: Derivation) -> None:
    """For every number K of intervals, on any increasing nodes. The ramp s rises from 0 to 1 on the way to its node."""
    d.eq("s_0(t) - s_{K+1}(t)", "each hat is a difference of two ramps, so the sum telescopes")
    d.eq("1", "the first ramp is finished, and the last has not begun")


@theorem(
    "Hats interpolate",
    r"\sum_{i=0}^{K} y_i \varphi_i(a + jh) = y_j",
    [*UNIFORM, *INTERVALS, r"j \in \mathbb{N}", r"j \le K"],
    floats=FloatCheck(
        lambda x, a, h, y: numeric.interpolate(x, [a + i * h for i in range(4)], y),
        r"\sum_{i=0}^{K} y_i \varphi_i(x)",
        given=[r"a \le x \le a + Kh", r"|a| \le 4h", "j = 0"],
        fixed={"K": 3},
        **CANCELLING,
    ),
)
def hats_interpolate(d: Derivation) -> None:
    """For every K, weighting each hat with a value gives a function that takes those values at the nodes."""
    d.eq(r"\sum_{i=0}^{K} y_i \delta_{ij}", "a hat picks out its node")
    d.eq("y_j", "one term is left")


# Any given number of nodes


def _hat(i: int, K: int) -> str:
    """The hat of node i among x_0 < … < x_K, at t."""
    before, here, after = (f"x_{{{k}}}" for k in (i - 1, i, i + 1))
    if i == 0:
        return rf"\frac{{\mathrm{{ReLU}}({after} - t)}}{{{after} - {here}}}"
    rise = rf"\frac{{\mathrm{{ReLU}}(t - {before})}}{{{here} - {before}}}"
    if i == K:
        return rise
    turn = rf"\left(\frac{{1}}{{{here} - {before}}} + \frac{{1}}{{{after} - {here}}}\right) \mathrm{{ReLU}}(t - {here})"
    return rf"{rise} - {turn} + \frac{{\mathrm{{ReLU}}(t - {after})}}{{{after} - {here}}}"


def _nodes(K: int) -> list[str]:
    require_size(K)
    hats = [rf"\varphi_{{{i}}}(t) = {_hat(i, K)}" for i in range(K + 1)]
    return [*hats, " < ".join(f"x_{{{i}}}" for i in range(K + 1)), rf"x_0 \le t \le x_{{{K}}}"]


def _numbered(values: dict[str, float], letter: str) -> list[float]:
    return [values[name] for name in sorted((n for n in values if n[0] == letter), key=lambda n: int(n[2:]))]


def partition_of_unity(K: int) -> Theorem:
    """That the hats of any K + 1 nodes sum to one."""
    given = _nodes(K)

    @theorem(
        f"Hats on any {K + 1} nodes sum to one",
        " + ".join(rf"\varphi_{{{i}}}(t)" for i in range(K + 1)) + " = 1",
        given,
        floats=FloatCheck(lambda t, **x: numeric.hats(t, _numbered(x, "x")).sum(), **CANCELLING),
        name=f"partition_of_unity_{K}",
    )
    def statement() -> None:
        """Between two nodes only their two hats are above zero, and one falls as the other rises."""

    return statement


def interpolation(K: int) -> Theorem:
    """That the hats of any K + 1 nodes give every continuous function that is linear between them."""
    given = _nodes(K)

    @theorem(
        f"Hats on any {K + 1} nodes join the dots",
        " + ".join(rf"y_{{{i}}} \varphi_{{{i}}}(t)" for i in range(K + 1))
        + r" = \begin{cases} "
        + r" \\ ".join(rf"{_chord(i)} & t \le x_{{{i + 1}}}" for i in range(K))
        + r" \end{cases}",
        given,
        floats=FloatCheck(lambda t, **v: numeric.interpolate(t, _numbered(v, "x"), _numbered(v, "y")), **CANCELLING),
        name=f"interpolation_{K}",
    )
    def statement() -> None:
        """Weighted with the values y at the nodes, the hats add up to the chord over each interval."""

    return statement


def _chord(i: int) -> str:
    return rf"y_{{{i}}} + \frac{{t - x_{{{i}}}}}{{x_{{{i + 1}}} - x_{{{i}}}}} (y_{{{i + 1}}} - y_{{{i}}})"


partition_of_unity_3, interpolation_3 = partition_of_unity(3), interpolation(3)


@erratum(
    "Hats do not give every piecewise linear function",
    r"f(t) = f(0) \mathrm{ReLU}(1 - t) + f(1) \mathrm{ReLU}(t)",
    [r"f(t) = \begin{cases} 0 & t < 1 \\ 1 & \text{otherwise} \end{cases}", r"0 \le t \le 1"],
    correction=interpolation_3,
)
def hats_without_continuity() -> None:
    """The function has to be continuous, with its kinks at the nodes. This one jumps at the node 1."""
