"""The sawtooth, and the square from it.

Composing a tent with itself doubles its teeth, so depth buys exponentially many linear pieces. Subtracting ever
smaller teeth from x approximates x² on [0, 1], and each layer divides the error by four.
"""

from symneuron import Derivation, FloatCheck, Theorem, theorem

from .common import numeric, require_size

TENT = r"g(x) = 2 \mathrm{ReLU}(x) - 4 \mathrm{ReLU}\left(x - \frac{1}{2}\right) + 2 \mathrm{ReLU}(x - 1)"
UNIT = r"0 \le x \le 1"


def _composed(depth: int) -> str:
    return "g(" * depth + "x" + ")" * depth


@theorem(
    "The tent is three ReLUs",
    r"g(x) = 1 - |2x - 1|",
    [TENT, UNIT],
    floats=FloatCheck(lambda x: numeric.sawtooth(x), "g(x)"),
)
def tent(d: Derivation) -> None:
    """It rises from 0 to 1 and falls back, so it maps the unit interval onto itself."""
    rising, falling = d.cases(r"x \le \frac{1}{2}", r"x > \frac{1}{2}")
    rising.eq("2x", "only the first is active")
    falling.eq("2 - 2x", "the first two are active")


def teeth(depth: int) -> Theorem:
    """That `depth` tents make a sawtooth with 2^(depth − 1) teeth."""
    require_size(depth)
    n = 2 ** (depth - 1)
    tooth = r"\mathrm{{ReLU}}(1 - |{}x - {}|)"

    @theorem(
        f"{depth} tents make {n} teeth",
        f"{_composed(depth)} = " + " + ".join(tooth.format(2 * n, 2 * k + 1) for k in range(n)),
        [TENT, UNIT],
        floats=FloatCheck(lambda x: numeric.sawtooth(x, depth), _composed(depth)),
        name=f"teeth_{depth}",
    )
    def statement() -> None:
        """Each tent runs through the unit interval twice, and so doubles the teeth of the next."""

    return statement


teeth_3 = teeth(3)


@theorem(
    "One tooth quarters the parabola",
    r"x (1 - x) = \frac{g(x)}{4} + \frac{g(x) (1 - g(x))}{4}",
    [TENT, UNIT],
    floats=FloatCheck(lambda x: numeric.square_by_sawtooth(x, 1), r"x - \frac{g(x)}{4}"),
)
def parabola_repeats(d: Derivation) -> None:
    """What the tent leaves of x − x² is the same parabola again, in g(x) and a quarter the size."""
    rising, falling = d.cases(r"x \le \frac{1}{2}", r"x > \frac{1}{2}")
    rising.eq(r"\frac{2x}{4} + \frac{2x (1 - 2x)}{4}", "here g(x) = 2x")
    falling.eq(r"\frac{2 - 2x}{4} + \frac{(2 - 2x) (2x - 1)}{4}", "here g(x) = 2 − 2x")


def square_error(depth: int) -> Theorem:
    """That `depth` layers approximate x² from above, to within 4^(−depth − 1)."""
    require_size(depth)
    network = "x" + "".join(rf" - \frac{{{_composed(s)}}}{{{4**s}}}" for s in range(1, depth + 1))
    last = _composed(depth)

    @theorem(
        f"The square from {depth} tents",
        rf"0 \le f(x) - x^2 \le \frac{{1}}{{{4 ** (depth + 1)}}}",
        [TENT, f"f(x) = {network}", UNIT],
        floats=FloatCheck(lambda x: numeric.square_by_sawtooth(x, depth), "f(x)"),
        name=f"square_error_{depth}",
    )
    def statement(d: Derivation) -> None:
        """The error is a row of small parabolas, and a parabola t(1 − t) is at most a quarter."""
        d.start("f(x) - x^2")
        d.eq(rf"\frac{{{last} (1 - {last})}}{{{4**depth}}}", "each tooth quarters the parabola")

    return statement


square_error_3 = square_error(3)
