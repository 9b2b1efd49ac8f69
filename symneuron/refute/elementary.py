"""The elementary functions on values: exact where the result is rational, with the chain rule for expansions."""

from collections.abc import Callable
from functools import reduce

from flint import arb, fmpq, fmpz

from symneuron.refute.arithmetic import (
    EXACT_BITS,
    HALF,
    NEGATIVE,
    NULL,
    ONE,
    POSITIVE,
    TWO,
    ZERO,
    Dual,
    Ray,
    Value,
    add,
    ball,
    certain,
    divide,
    has_sign,
    integer,
    is_integer,
    is_zero,
    multiply,
    reciprocal,
    signs,
    subtract,
)
from symneuron.refute.failures import Imprecise, Undecided, Undefined


def _smooth(
    at_zero: fmpq, enclose: Callable[[arb], arb], derivative: Callable[[Value, Value], Value]
) -> Callable[[Value], Value]:
    """A function on the whole line, whose `derivative` is given its argument and its value."""

    def function(a: Value) -> Value:
        if isinstance(a, Dual):
            value = function(a.value)
            return Dual(a.step, value, multiply(derivative(a.value, value), a.slope))
        return at_zero if is_zero(a) else enclose(ball(a))

    return function


def _logistic(x: arb) -> arb:
    if x < 0:  # the exponential of a huge positive number has no finite enclosure
        small = x.exp()
        return small / (1 + small)
    value = 1 / (1 + (-x).exp())
    return value if value.is_finite() else arb(0).union(arb(1))


def _tanh_slope(x: Value, _: Value) -> Value:
    twice = multiply(TWO, x)  # 1 - tanh² would cancel far from zero
    return multiply(fmpq(4), multiply(sigmoid(twice), sigmoid(-twice)))


exp = _smooth(ONE, arb.exp, lambda _, y: y)
sigmoid: Callable[[Value], Value] = _smooth(HALF, _logistic, lambda x, y: multiply(y, sigmoid(-x)))
tanh = _smooth(ZERO, arb.tanh, _tanh_slope)
erf = _smooth(ZERO, arb.erf, lambda x, _: multiply(2 / arb.const_sqrt_pi(), exp(-power(x, TWO))))
sin: Callable[[Value], Value] = _smooth(ZERO, arb.sin, lambda x, _: cos(x))
cos: Callable[[Value], Value] = _smooth(ONE, arb.cos, lambda x, _: -sin(x))
atan = _smooth(ZERO, arb.atan, lambda x, _: reciprocal(add(ONE, power(x, TWO))))


def log(a: Value) -> Value:
    if not certain(has_sign(a, POSITIVE), "a logarithm has a positive argument"):
        raise Undefined("the logarithm of a number that is not positive")
    if isinstance(a, Dual):
        if is_zero(a.value):
            raise Undecided("the logarithm has no expansion at zero")
        return Dual(a.step, log(a.value), divide(a.slope, a.value))
    if isinstance(a, fmpq) and HALF < a < TWO:
        return ZERO if a == ONE else arb(a - ONE).log1p()
    return ball(a).log()


def log_of_one_plus(a: Value) -> Value:
    """ln(1 + a), which stays accurate for a ball too small for any precision to add to 1."""
    if isinstance(a, arb) and a > -1:
        return a.log1p()
    return log(add(ONE, a))


def _integer_power(a: Value, n: fmpz) -> Value:
    if n < 0:
        return _integer_power(reciprocal(a), -n)
    if n <= 1:
        return a if n else ONE
    if isinstance(a, Dual):
        slope = multiply(fmpq(n), _integer_power(a.value, n - 1))
        return Dual(a.step, _integer_power(a.value, n), multiply(slope, a.slope))
    odd = n % 2 == 1
    if isinstance(a, fmpq):
        bits = a.height_bits()
        if bits <= 1:
            return a if odd else a * a
        if n * (bits - 1) <= EXACT_BITS:
            return a ** int(n)
    x = ball(a)
    if x > 0:
        return x**n
    if x < 0:
        return -((-x) ** n) if odd else (-x) ** n
    bound = x.abs_upper() ** n  # Arb's own power of a ball around zero is NaN
    return (-bound).union(bound) if odd else arb(0).union(bound).nonnegative_part()


def _exact_root(a: fmpq, n: fmpz) -> fmpq | None:
    if n > a.height_bits():
        return a if a == ONE else None
    root = fmpq(a.p.root(int(n)), a.q.root(int(n)))
    return root if root ** int(n) == a else None


def power(a: Value, b: Value) -> Value:
    if isinstance(b, fmpq) and b.q == 1:
        return _integer_power(a, b.p)
    if isinstance(b, arb) and b.is_integer() and abs(b) < 1 << 64:
        return _integer_power(a, b.fmpz())
    found = signs(a)
    if found == POSITIVE:
        return _positive_power(a, b)
    if found == NEGATIVE and is_integer(b) is False:
        raise Undefined("a negative number to a power that is not an integer")
    if found == NULL and signs(b) == NEGATIVE:
        raise Undefined("division by zero")
    if not found & NEGATIVE and signs(b) == POSITIVE:
        if found == NULL:
            return ZERO
        if isinstance(a, arb) and isinstance(b, fmpq | arb):
            return arb(0).union(a.abs_upper() ** b).nonnegative_part()
    raise Imprecise("cannot tell whether a power is defined")


def _positive_power(a: Value, b: Value) -> Value:
    if isinstance(a, Dual) and is_zero(a.value):
        if signs(subtract(b, ONE)) == POSITIVE and isinstance(b, fmpq | arb):
            return Dual(a.step, ZERO, ZERO)
        raise Undecided("a root has no expansion at zero")
    if isinstance(b, fmpq):
        if isinstance(a, Dual):
            value = _positive_power(a.value, b)
            return Dual(a.step, value, multiply(multiply(b, divide(value, a.value)), a.slope))
        if isinstance(a, fmpq) and (root := _exact_root(a, b.q)) is not None:
            return _integer_power(root, b.p)
        if b == HALF:
            return ball(a).sqrt()
    return exp(multiply(b, log(a)))


def maximum(a: Value, b: Value) -> Value:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return b if a < b else a
    gap = subtract(a, b)
    found = signs(gap)
    if not found & NEGATIVE:
        return a
    if not found & POSITIVE:
        return b
    if not isinstance(a, Dual) and not isinstance(b, Dual):
        return ball(a).max(ball(b))
    if isinstance(gap, Dual) and is_zero(gap.value):  # the maximum is Lipschitz, so the remainder stays o(ε)
        return add(b, Dual(gap.step, ZERO, relu(gap.slope)))
    raise Imprecise("cannot tell on which side of a kink the point lies")


def minimum(a: Value, b: Value) -> Value:
    return a if a is b else -maximum(-a, -b)


def greatest(*values: Value) -> Value:
    return reduce(maximum, values)


def least(*values: Value) -> Value:
    return reduce(minimum, values)


def relu(a: Value) -> Value:
    if isinstance(a, fmpq):
        return a if a.p > 0 else ZERO
    value = maximum(a, ZERO)
    return value.nonnegative_part() if isinstance(value, arb) else value


def absolute(a: Value) -> Value:
    if isinstance(a, fmpq):
        return abs(a)
    value = maximum(a, -a)
    return value.nonnegative_part() if isinstance(value, arb) else value


def floor(a: Value) -> Value:
    if isinstance(a, fmpq):
        return fmpq(a.floor())
    if isinstance(a, Dual):
        below = floor(a.value)
        if not isinstance(below, fmpq):
            raise Imprecise("cannot tell on which side of a jump the point lies")
        return below - ONE if certain(has_sign(subtract(a, below), NEGATIVE), "a jump is passed") else below
    if isinstance(a, Ray) or not abs(a) < 1 << EXACT_BITS:
        return ball(a) - arb(0).union(arb(1))
    rounded = a.floor()
    return fmpq(rounded.fmpz()) if rounded.is_integer() else rounded


def factorial(a: Value) -> Value:
    n = integer(a, "the argument of a factorial")
    if n < 0:
        raise Undefined("the factorial of a negative number")
    if n * n.bit_length() <= EXACT_BITS:
        return fmpq(fmpz.fac_ui(fmpz(n)))
    if n.bit_length() > 64:
        raise Undecided("a factorial is too large")
    return arb(n + 1).gamma()


def delta(a: Value, b: Value) -> Value:
    return ONE if certain(has_sign(subtract(a, b), NULL), "two subscripts are equal") else ZERO
