"""The values at which float code tends to go wrong, whatever the formula."""

import functools
import inspect
import math
from collections.abc import Iterable
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from symneuron.floats.formats import Format, Scale

PLAIN = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5)
_GOLDEN = (math.sqrt(5) - 1) / 2
# The grid's step between these powers of two, in octaves; the first that applies.
_SPACING = ((-1, 7, 1 / 40), (-4, 10, 1 / 10), (-28, 16, 1 / 2), (-64, 64, 1), (-math.inf, math.inf, 12))
_MOST_CONSTANTS = 32
_MOST_OBJECTS = 300


def signed(sizes: Iterable[float]) -> list[float]:
    return [sign * size for size in sizes for sign in (1, -1)]


def exponents(form: Format) -> list[float]:
    """The |t| at which e^t overflows, underflows, or is absorbed by 1."""
    return [abs(math.log(x)) for x in (form.largest, form.tiny, form.eps / 2)] + [math.log(2) - math.log(form.least)]


@functools.cache
def edges(form: Format) -> tuple[float, ...]:
    """Both sides of each point where a power or an exponential overflows, underflows or is absorbed."""
    limits = (form.largest, form.tiny, form.eps, 1 / form.eps)
    sizes = [*exponents(form), *limits, form.least, form.largest / 2, 1 / form.largest]
    sizes += [t / 2 for t in exponents(form)] + [math.sqrt(x) for x in limits]
    sizes += [math.log(form.largest) - math.log(2), math.log(form.largest) + math.log(2), math.cbrt(form.largest)]
    gap = 1 + 64 * form.eps
    return tuple(dict.fromkeys(form.round(x) for size in sizes for x in signed([size * gap, size / gap])))


@functools.cache
def grid(form: Format) -> tuple[float, ...]:
    """A logarithmic grid over the whole format, densest where activations bend, with round numbers among it."""
    sizes = [k / 2 for k in range(1, 21)] + [*range(11, 101)] + [2.0**k for k in range(-12, 13)]
    sizes += [10.0**k for k in range(-20, 21)] + [form.least, form.tiny, form.largest]
    power, top = math.log2(form.least), math.log2(form.largest)
    while power < top:
        gap = next(gap for low, high, gap in _SPACING if low <= power < high)
        # An irrational shift fills every digit: round numbers hide rounding errors.
        sizes.append(2 ** min(power + gap * (len(sizes) * _GOLDEN % 1), top - 0.01))
        power += gap
    return tuple(dict.fromkeys(form.round(x) for x in signed(sizes)))


def beside(scale: Scale, x: float) -> list[float]:
    """The member nearest to x, with its two neighbours."""
    return [scale.step(scale.round(x), count) for count in (0, 1, -1)]


def approaching(form: Format, x: float) -> list[float]:
    """Points on both sides of x, at distances that shrink from |x| to its last digit."""
    gaps = [abs(x) * _GOLDEN / 2.0**k for k in [*range(8), *range(8, form.digits, 3)]]
    return [form.round(x + gap) for gap in signed(gaps)] if x else []


def windows(numbers: Iterable[float]) -> list[float]:
    """The middle of each pair of close numbers, which may be the two ends of one branch."""
    return [a / 2 + b / 2 for a, b in pairwise(sorted(numbers)) if b - a < abs(a) / 8]


def constants(implementation: object) -> list[float]:
    """The numbers in the implementation's Python code, its defaults, its closure and the helpers of its module.

    A branch such as `if 5 < x < 5.0001` is too thin for any grid, but names its own place.
    """
    found: dict[float, None] = {}
    seen: set[int] = set()
    pending: list[Any] = [implementation]
    for item in pending:
        if len(seen) > _MOST_OBJECTS or len(found) >= _MOST_CONSTANTS:
            break
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, float | np.floating) or (type(item) is int and item.bit_length() < 1000):
            if math.isfinite(item) and float(item) not in PLAIN:
                found[abs(float(item))] = None
        elif isinstance(item, tuple | list) or (isinstance(item, np.ndarray) and item.ndim == 1):
            pending.extend(item[:_MOST_CONSTANTS])
        elif isinstance(item, CodeType):
            pending.extend(item.co_consts)
        elif isinstance(item, FunctionType):
            pending.extend(_reachable(item))
        elif isinstance(item, functools.partial):
            pending.extend([item.func, *item.args, *item.keywords.values()])
        elif inspect.ismethod(item):
            pending.extend([item.__func__, *getattr(item.__self__, "__dict__", {}).values()])
        elif callable(item) and not isinstance(item, type):
            pending.extend([type(item).__call__, *getattr(item, "__dict__", {}).values()])
    return signed(found)


def _reachable(function: FunctionType) -> list[Any]:
    try:
        names = inspect.getclosurevars(function)
    except ValueError:  # a variable of the closure is not yet assigned
        return [function.__code__]
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [function.__code__, *defaults, *names.nonlocals.values(), *names.globals.values()]
