"""Points at which a claim is likely to fail: zeros, ties, its own constants, empty ranges and singular matrices."""

import re
from fractions import Fraction

from tests.soundness.expressions import FAMILIES, INTEGERS, REALS, SHAPES, exp, lift, n, parts, sin, t
from tests.soundness.oracle import matrix
from tests.soundness.reals import ONE, Real, Unsure

_PLAIN = [0, 0, 0, 1, 1, -1, -1, 2, -2, 3, Fraction(1, 2), Fraction(-1, 2)]
_WILD = [Fraction(7, 5), Fraction(-3, 7), Fraction(1, 3), Fraction(1, 1000), Fraction(-1, 1000), 12, -12, 4]
_PALETTES = [_PLAIN, _PLAIN, _PLAIN + _WILD, _PLAIN + _WILD, [1, 2, 3, Fraction(1, 2), Fraction(1, 3)], [0, 1]]
_WHOLE = [-2, -1, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4]
_FUNCTIONS = [t**2 - t, exp(t), 1 - t**3, sin(t) + 2]
_SHAPES = {array.data: shape for array, shape in SHAPES.items()}


def _shape(point, name):
    sizes = [point[size.data].whole() for size in _SHAPES[name]]
    return (*[max(size, 1) for size in sizes], 1)[:2]


class RandomPoint(dict):
    """It draws each value when that is first read."""

    def __init__(self, random, constants, arrays):
        super().__init__()
        self.pick, self.whole = random.choice, [1, 2, 2, 3] if arrays else _WHOLE
        self.palette = self.pick([*_PALETTES, constants + _PLAIN[2:], constants + _PLAIN[2:]])

    def __missing__(self, name):
        if name in _SHAPES:
            rows, columns = _shape(self, name)
            value = matrix([[Real(self.pick(self.palette)) for _ in range(columns)] for _ in range(rows)])
            value = value + value.T if _SHAPES[name] == (n, n) and rows > 1 and self.pick([0, 0, 1]) else value
        elif name == "f":
            value = self.pick(_FUNCTIONS)
        elif any(name == s.data for s in INTEGERS):
            value = Real(self.pick(self.whole))
        elif isinstance(name, tuple) or any(name == s.data for s in REALS):
            value = Real(self.pick(self.palette))
        else:
            raise Unsure
        self[name] = value
        return value


def constants(statements):
    numbers = dict.fromkeys(e.data for s in statements for e in parts(s) if e.op == "number")
    nudges = [0, 0, 0, Fraction(1, 2 * 10**6)]  # into the narrowest interval that a hypothesis names
    return [sign * number + nudge for number in numbers if number > 1e-4 for sign in (1, -1) for nudge in nudges]


class ReportedPoint(dict):
    """A counterexample as `verify` words it. What it leaves out cannot matter, and is taken to be 1."""

    def __init__(self, named):
        super().__init__()
        self.rules = {family.data: named.get(f"other {family.data}_k") for family in FAMILIES}
        for name, value in named.items():
            if entry := re.fullmatch(r"([uv])_\{?(-?\d+)\}?", name):
                self[entry[1], int(entry[2])] = Real(value)
            elif isinstance(value, list):
                self[name] = matrix([[*map(Real, row)] if isinstance(row, list) else [Real(row)] for row in value])
            else:
                self[name] = _function(value) if isinstance(value, str) and "↦" in value else Real(value)

    def __missing__(self, name):
        if name in _SHAPES:
            rows, columns = _shape(self, name)
            return matrix([[ONE] * columns] * rows)
        if isinstance(name, tuple) and (rule := self.rules[name[0]]) is not None:
            if isinstance(rule, str):
                raise Unsure
            return Real(rule)
        return lift(1) if name == "f" else ONE


def _function(text):
    """Such as "t ↦ 3 t^2 - 1/2 exp(t)"."""
    body = lift(0)
    for minus, size, power in re.findall(r"(-?) ?(?=[\dte])([\d/]*) ?(exp\(t\)|t\^\d|t)?", text[2:]):
        factor = exp(t) if power.startswith("exp") else t ** int(power[2:] or len(power))
        body += Fraction(minus + (size or "1")) * factor
    return body
