"""The value of an expression at a point, by the definitions in docs/meaning.md and nothing of symneuron's."""

import math
import operator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import reduce

import numpy as np
from mpmath import iv

from tests.soundness import analysis, reals
from tests.soundness.analysis import NoLimit
from tests.soundness.expressions import n, parts, replaced, t
from tests.soundness.reals import HALF, ONE, ZERO, Real, Undefined, Unsure

_LONGEST_RANGE = 200
_SIGNS = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1)}
_ENTRYWISE = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "pow")},
    **{name: getattr(reals, name) for name in ("exp", "ln", "sigmoid", "erf", "sin", "cos", "atan")},
    "factorial": reals.factorial,
    "binom": reals.binom,
    "max": reals.maximum,
    "min": reals.minimum,
    "div": operator.truediv,
    "hadamard": operator.mul,
    "sqrt": lambda a: a**HALF,
    "softplus": lambda a: reals.ln(ONE + reals.exp(a)),
    "tanh": lambda a: Real(2) * reals.sigmoid(a + a) - ONE,
    "relu": lambda a: reals.maximum(a, ZERO),
    "floor": lambda a: Real(a.floor()),
    "ceil": lambda a: Real(-(-a).floor()),
    "sign": lambda a: Real(a.sign()),
    "delta": lambda a, b: ZERO if (a - b).sign() else ONE,
}
_RANGED = {
    "sum": (operator.add, [ZERO]),
    "product": (operator.mul, [ONE]),
    "greatest": (reals.maximum, []),
    "least": (reals.minimum, []),
}


def matrix(rows):
    """Vectors are columns, and what is 1 × 1 is a number."""
    array = np.array(rows, dtype=object)
    return array.item() if array.size == 1 else array.reshape(len(array), -1)


def _minor(a, row, column):
    return np.delete(np.delete(a, row, 0), column, 1)


def _det(a):
    return sum((Real((-1) ** c) * a[0, c] * _det(_minor(a, 0, c)) for c in range(len(a))), ZERO) if a.size else ONE


def _inverse(a):
    determinant, indices = _det(a), range(len(a))
    return [[Real((-1) ** (r + c)) * _det(_minor(a, c, r)) / determinant for c in indices] for r in indices]


def _diagonal(entries):
    return [[entry if r == c else ZERO for c in range(len(entries))] for r, entry in enumerate(entries)]


_OF_ARRAYS = {
    "matmul": operator.matmul,
    "transpose": np.transpose,
    "tr": np.trace,
    "det": _det,
    "inv": _inverse,
    "diag": lambda a: _diagonal(a[:, 0]),
    "softmax": lambda a: [reals.exp(entry) / sum(map(reals.exp, a.flat), ZERO) for entry in a.flat],
    "norm": lambda a: (a * a).sum() ** HALF,
    "frobenius": lambda a: (a * a).sum() ** HALF,
    "norm1": lambda a: abs(a).sum(),
    "norm_inf": lambda a: reduce(reals.maximum, abs(a).flat),
}


def _compare(op, a, b):
    if isinstance(a, float) or isinstance(b, float):
        a, b = (side if isinstance(side, float) else 0 for side in (a, b))
        return (a > b) - (a < b) in _SIGNS[op]
    if isinstance(a, Real) and isinstance(b, Real):
        return (a - b).sign() in _SIGNS[op]
    if op == "ne":
        return not _compare("eq", a, b)
    return _all([lambda pair=pair: _compare(op, *pair) for pair in np.broadcast(a, b)])


def _all(tests):
    """One certain failure outweighs any doubt."""
    truths = []
    for test in tests:
        with suppress(Tied):
            truths.append(test())
    if all(truths) and len(truths) < len(tests):
        raise Tied
    return all(truths)


class Tied(Unsure):
    """Both sides are defined, and agree as far as they were computed."""


class Oracle:
    """`point` maps symbols to Reals or arrays, (family, subscript) to Reals, and functions to their value at t.

    Its `__missing__`, if any, supplies what is read. `definitions` map symbols and functions to expressions.
    """

    def __init__(self, point, definitions):
        self.point, self.definitions = point, definitions
        point.update({name: Real(e.data) for name, e in definitions.items() if e.op == "number"})  # sizes too
        self.bound, self.work, self.bits = {}, 0, 12

    def evaluate(self, e):
        outer, iv.prec = iv.prec, 200
        try:
            return self.value(e)
        finally:
            iv.prec = outer

    def truth(self, statement):
        """True, False, or one of the classes Undefined, Tied and Unsure."""
        try:
            return self.evaluate(statement)
        except NoLimit:
            other_side = self.truth(statement.args[1]) if statement.op == "eq" else Unsure
            return other_side if other_side in (Undefined, Unsure) else False
        except (Undefined, Unsure) as error:
            return type(error)

    def fill_in(self, hypothesis):
        """A counterexample leaves out the entries that a hypothesis such as ∀i: u_i = 0 defines."""
        if hypothesis.op == "forall" and (body := hypothesis.args[0]).op == "eq" and body.args[0].op == "entry":
            (family, _), value = body.args[0].args, body.args[1]
            if family not in parts(value):
                for k in self._range(*hypothesis.args[2:]):
                    self.point.setdefault((family.data, k), self._at(value, hypothesis.args[1].data, Real(k)))

    def value(self, e):
        self.work += self.bits // 24 + 1
        op = e.op
        if op == "number":
            return Real(e.data)
        if op == "symbol":
            if e.data in self.bound:
                return self.bound[e.data]
            return self.value(self.definitions[e.data]) if e.data in self.definitions else self.point[e.data]
        if op in _ENTRYWISE:
            args = [self.value(arg) for arg in e.args]
            if any(isinstance(arg, np.ndarray) for arg in args):
                self.work += 10
                return np.frompyfunc(_ENTRYWISE[op], len(args), 1)(*args)
            return _ENTRYWISE[op](*args)
        if op in _OF_ARRAYS:
            self.work += 20
            return matrix(_OF_ARRAYS[op](*(np.atleast_2d(self.value(arg)) for arg in e.args)))
        if op in _SIGNS:
            left, right = map(self.value, e.args)
            return self._tied(lambda: _compare(op, left, right))
        if op in _RANGED:
            return self._ranged(op, *e.args)
        return getattr(self, f"_{op}")(*e.args)

    def _tied(self, comparison):
        try:
            return comparison()
        except Unsure:
            raise Tied from None

    def _at(self, body, cell, value):
        outer, self.bound = self.bound, self.bound | {cell: value}
        try:
            return self.value(body)
        finally:
            self.bound = outer

    def _sure(self, condition):
        try:
            return self.value(condition)
        except Tied:
            raise Unsure from None

    def _pi(self):
        return Real(+iv.pi)

    def _infinity(self):
        return math.inf

    def _identity(self):
        return matrix(_diagonal([ONE] * self.value(n).whole()))

    def _table(self, body, i, j, size):
        """The square matrix with these entries."""
        places = [Real(k + 1) for k in range(self.value(size).whole())]
        if not places:
            raise Unsure
        return matrix([[self._at(replaced(body, j, c.value), i.data, r) for c in places] for r in places])

    def _entry(self, head, *subscripts):
        places = [self.value(s).whole() for s in subscripts]
        if head.data in ("u", "v"):
            cell = (head.data, *places)
            return self.bound[cell] if cell in self.bound else self.point[cell]
        array, places = np.atleast_2d(self.value(head)), [*places, 1][:2]
        if not all(1 <= place <= size for place, size in zip(places, array.shape, strict=True)):
            raise Unsure
        return array[places[0] - 1, places[1] - 1]

    def _apply(self, function, argument):
        return self._let(self._body(function), t, argument)

    def _let(self, body, variable, value):
        return self._at(body, variable.data, self.value(value))

    def _body(self, function):
        return self.definitions.get(function.data) or self.point[function.data]

    # Statements.

    def _cases(self, condition, value, otherwise):
        return self.value(value if self._sure(condition) else otherwise)

    def _indicator(self, condition):
        return ONE if self._sure(condition) else ZERO

    def _and(self, *parts):
        return _all([lambda part=part: self.value(part) for part in parts])

    def _or(self, *parts):
        return not self._and(*(~part for part in parts))

    def _not(self, a):
        return not self.value(a)

    def _implies(self, a, b):
        return not self._sure(a) or self.value(b)

    def _integer(self, a):
        value = self.value(a)
        return not (value - Real(value.floor())).sign()

    def _forall(self, body, i, low, high):
        return _all([lambda k=k: self._at(body, i.data, Real(k)) for k in self._range(low, high)])

    def _define(self, name, value):
        return name.op == "apply" or self._exists(value)

    def _shaped(self, array, *sizes):
        shape = [self.value(size).whole() for size in sizes] or [1]
        return min(shape) >= 1 and np.atleast_2d(self.value(array)).shape == (*shape, 1)[:2]

    def _exists(self, e):
        try:
            self.value(e)
        except Undefined:
            return False
        return True

    def _undefined(self):
        raise Undefined

    # Sums and calculus.

    def _range(self, low, high):
        ends = self.value(low), self.value(high)
        if any(isinstance(end, float) for end in ends) or (ends[1] - ends[0]).whole() > _LONGEST_RANGE:
            raise Unsure
        return range(ends[0].whole(), ends[1].whole() + 1)

    def _ranged(self, op, body, i, low, high):
        if op == "sum" and high.op == "infinity":
            return analysis.series(lambda k: self._at(body, i.data, Real(k)), self.value(low).whole())
        join, neutral = _RANGED[op]
        values = [self._at(body, i.data, Real(k)) for k in self._range(low, high)] or neutral
        if not values:
            raise Undefined
        return reduce(join, values)

    @contextmanager
    def _closer(self):
        """A limit inside a limit takes much smaller steps, at a precision to match."""
        outer = self.bits, iv.prec
        self.bits *= 4
        iv.prec = 3 * self.bits + 500
        try:
            yield
        finally:
            self.bits, iv.prec = outer

    def _slope(self, function, place):
        with self._closer():
            a = place()
            start = function(a)
            quotients = [lambda h, s=s: (function(a + s * h) - start) / (s * h) for s in (ONE, -ONE)]
            with suppress(NoLimit):
                slope = analysis.common(*[analysis.one_sided(quotient, self.bits) for quotient in quotients])
                if isinstance(slope, Real):
                    return slope
        raise Undefined

    def _derivative(self, body, variable, place):
        return self._slope(lambda a: self._at(body, variable.data, a), lambda: self.value(place))

    def _prime(self, function, place):
        return self._derivative(self._body(function), t, place)

    def _diff(self, body, by):
        cell = by.data or (by.args[0].data, self.value(by.args[1]).whole())
        return self._slope(lambda a: self._at(body, cell, a), lambda: self.value(by))

    def _gradient(self, body, by):
        array = np.atleast_2d(self.value(by))

        def by_entry(place):
            def moved(a):
                copy = array.copy()
                copy[place] = a
                return self._at(body, by.data, matrix(copy))

            return self._slope(moved, lambda: array[place])

        return matrix([[by_entry((r, c)) for c in range(array.shape[1])] for r in range(len(array))])

    def _limit(self, body, variable, place, sides=(ONE, -ONE)):
        """Taken within the domain, if the body is defined on one side only."""
        values = []
        with self._closer():
            a = self.value(place)
            ways = [lambda h, s=s: a + s * h for s in sides]
            for way in [lambda h: Real(1 if a > 0 else -1) / h] if isinstance(a, float) else ways:
                with suppress(Undefined):
                    values.append(analysis.one_sided(lambda h, w=way: self._at(body, variable.data, w(h)), self.bits))
            exponents = [e.args[1] for e in parts(body) if e.op == "pow" and e.args[1].op != "number"]
            if not values:  # with a negative base it is read as a sequence
                raise Unsure if any(variable in parts(e) for e in exponents) else Undefined
            swings = any(e.op in ("sin", "cos") for e in parts(body))
            if any(isinstance(v, float) for v in values) and (swings or exponents):
                raise Unsure  # three samples cannot tell growth from wide swings, nor ln t from t^ε ln t
            return analysis.common(values[0], values[-1])

    def _above(self, *args):
        return self._limit(*args, sides=[ONE])

    def _below(self, *args):
        return self._limit(*args, sides=[-ONE])

    def _integral(self, body, variable, low, high):
        """Generated integrands break only at ± their own numbers and parameters, and at integers."""
        leaves = [self.value(e).value for e in parts(body) if e.op in ("number", "symbol") and e != variable]
        stairs = range(-5, 6) if any(e.op in ("floor", "ceil") for e in parts(body)) else [0]
        cuts = [s * c for c in (*leaves, *stairs) if isinstance(c, Fraction | int) for s in (1, -1)]
        return analysis.integrate(
            lambda a: self._at(body, variable.data, a), self.value(low), self.value(high), map(Fraction, cuts)
        )
