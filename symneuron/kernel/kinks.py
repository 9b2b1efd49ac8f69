"""Piecewise-linear terms in many variables, as linear forms in their variables and kinks.

relu(a - b) is read as max(a, b) - b, and a + b - max(a, b) as min(a, b). So however a network writes a comparison,
its result is one kink. Which a and b are meant is a guess, but every form is exact.
"""

from collections.abc import Callable, Hashable
from functools import partial
from heapq import heappop, heappush

from flint import fmpq

from symneuron.kernel.weights import LINEAR, Undecided, Weight, Weights, inverse, key_of
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

# Non-zero weights by key: variables count down from -1, the constant has key 0, and kinks count up from 1.
# A form is never changed once made. Its newest kink is max(form), if that is positive.
Form = dict[int, Weight]

_LONGEST = 80  # a longer form gets a key of its own where it is used, or else a chain of n sums would cost n²
_LONGEST_GUESSED = 3


def plus(form: Form, weight: Weight, other: Form) -> Form:
    """form + weight · other."""
    total = form.copy()
    add_to(total, weight, other)
    return total


def times(weight: Weight, form: Form) -> Form:
    if weight == 1:
        return form
    return {key: -value for key, value in form.items()} if weight == -1 else plus({}, weight, form)


def cost(form: Form) -> int:
    """The work of copying a form, in units of handling a short one."""
    return 1 + len(form) // 32


def add_to(total: Form, weight: Weight, other: Form) -> None:
    for key, value in other.items():
        value = total[key] + weight * value if key in total else weight * value
        if not value:
            total.pop(key, None)
        else:
            total[key] = value if type(value) is int or value.q != 1 else int(value.p)


def value_of(form: Form, values: dict[int, Weight]) -> Weight:
    return sum([weight * values[key] for key, weight in form.items()])


def kinks_in(form: Form) -> list[int]:
    return [key for key in form if key > 0]


def pivot_of(form: Form) -> int:
    """The newest kink, or else a variable; 0 for a constant."""
    return max(form, default=0) or min(form, default=0)


class Kinks:
    """The kinks of one claim. Each is the MAX or MIN of some forms in older keys."""

    def __init__(self) -> None:
        self.variables: list[Term] = []  # the one with key k is variables[~k]
        self.kinks: list[tuple[int, list[Form]]] = [(op.MAX, [])]  # by key, so the first is no kink
        self.size = 0
        self._weights = Weights()
        self._forms: dict[Term, Form] = {}
        self._short_forms: dict[Term, Form] = {}
        self._maxima: dict[Hashable, int] = {}  # of a and b, by a - b
        self._vanishing: dict[int, tuple[Form, int]] = {}  # max + min - a - b and the other key, by either key

    def read(self, *roots: Term) -> list[Form]:
        """The form of each term. Raises Undecided unless it is piecewise linear and defined everywhere."""
        forms = self._forms
        for count, t in enumerate(postorder(*roots, having=op.SYMBOL)):
            if t not in forms:
                forms[t] = self._read_node(t)
            if count & 255 == 255:
                check_time()
        return [self._form(t) for t in roots]

    def _form(self, t: Term) -> Form:
        return self._forms[t] if t.mask & op.SYMBOL else plus({}, self._weights.constant(t), {0: 1})

    def _short(self, t: Term) -> Form:
        form = self._forms.get(t) or self._form(t)
        if len(form) <= _LONGEST:
            return form
        if t not in self._short_forms:
            self._short_forms[t] = {self._kink(op.MAX, [form]): 1}
        return self._short_forms[t]

    def _kink(self, kind: int, forms: list[Form]) -> int:
        self.kinks.append((kind, forms))
        self.size += sum(map(cost, forms))
        return len(self.kinks) - 1

    def _read_node(self, t: Term) -> Form:
        kind = t.op
        if kind == op.ADD:
            total = self._short(t.args[0]).copy()
            for arg in t.args[1:]:
                add_to(total, 1, self._short(arg))
            return self._tidied(total)
        if kind == op.SYMBOL:
            self.variables.append(t)
            return {-len(self.variables): 1}
        if kind == op.NEG:
            return times(-1, self._short(t.args[0]))
        if kind & LINEAR and (scaled := self._weights.multiple(t)):
            return times(scaled[0], self._short(scaled[1]))
        if kind & (op.RELU | op.ABS):
            (u,) = t.args
            inside = self._short(u)
            excess = self._relu(inside, self._short(u.args[0]) if u.op == op.ADD and len(u.args) == 2 else None)
            return excess if kind == op.RELU else plus(times(-1, inside), 2, excess)
        if kind & (op.MAX | op.MIN):
            forms = [self._short(arg) for arg in t.args]
            if len(forms) != 2:
                return {self._kink(kind, forms): 1}
            excess = self._relu(plus(forms[0], -1, forms[1]), forms[0])
            return self._tidied(plus(forms[1], 1, excess) if kind == op.MAX else plus(forms[0], -1, excess))
        if kind == op.CASES:
            return self._tidied(self._continuous(t.args))
        if kind & op.STATEMENTS:
            return {}  # a condition, which `_continuous` reads
        raise Undecided

    def _continuous(self, args: tuple[Term, ...]) -> Form:
        """Two branches that meet where the condition changes differ by a multiple of a ReLU."""
        if len(args) != 4 or not args[1].op & op.ORDERINGS or args[3].op != op.TRUE:
            raise Undecided
        first, otherwise, left, right = map(self._short, (args[0], args[2], *args[1].args))
        high, low = (left, right) if args[1].op & (op.GT | op.GE) else (right, left)
        margin, gain = plus(high, -1, low), plus(first, -1, otherwise)
        pivot = next(iter(margin), None)
        slope = gain.get(pivot, 0) * inverse(margin[pivot]) if pivot is not None else 0
        if plus(gain, -slope, margin):
            raise Undecided
        return plus(otherwise, slope, self._relu(margin, high))

    def _relu(self, form: Form, side: Form | None) -> Form:
        """Multiples of a - b share the kink max(a, b). `side` is one of two terms of which the form is the sum."""
        pivot = pivot_of(form)
        if not pivot:
            return form if form and form[0] > 0 else {}
        scale = form[pivot]
        unit = times(inverse(scale), form)
        name = key_of(unit)
        key = self._maxima.get(name)
        if key is None:
            a, b = sides = halves(unit, pivot, side and times(inverse(scale), side))
            key = self._maxima[name] = self._kink(op.MAX, [a, b])
            self.kinks.append((op.MIN, list(sides)))
            zero = {key: 1, key + 1: 1}
            for option in sides:
                add_to(zero, -1, option)
            self._vanishing[key], self._vanishing[key + 1] = (zero, key + 1), (zero, key)
        a, b = self.kinks[key][1]
        return plus({key: scale}, -scale, b) if scale > 0 else plus({key: -scale}, scale, a)

    def _tidied(self, form: Form) -> Form:
        """With a maximum for the newest minimum, or a minimum for the newest maximum, if that is shorter."""
        if len(form) < 2 or (newest := max(form)) not in self._vanishing:
            return form
        zero, twin = self._vanishing[newest]
        for key in (newest, twin):
            # Unless three of its terms are there, adding a zero of four or more cannot shorten the form.
            if key in form and (len(zero) < 4 or len(zero.keys() & form.keys()) > 2):
                other = plus(form, -form[key], zero)
                form = other if (len(kinks_in(other)), len(other)) < (len(kinks_in(form)), len(form)) else form
        return form

    def opened(self, form: Form) -> Form:
        """With the long forms written out, and without a minimum beside its maximum."""
        if len(self.kinks) == 1:
            return form
        form, newest_first = dict(form), sorted([-key for key in kinks_in(form)])
        while newest_first:
            key = -heappop(newest_first)
            forms = self.kinks[key][1]
            if key in form and (zero := plus({key: 1}, -1, forms[0]) if len(forms) == 1 else self.pair_in(form, key)):
                check_time()
                add_to(form, -form[key], zero)
                for older in kinks_in(zero):
                    heappush(newest_first, -older)
        return form

    def pair_in(self, form: Form, key: int) -> Form | None:
        """max + min - a - b, if the key is one of these two and the form has the other."""
        zero, twin = self._vanishing.get(key, (None, 0))
        return zero if twin in form else None

    def at(self, point: dict[Term, fmpq]) -> Callable[[Form], Weight]:
        """What gives the value of any form at this point."""
        values: dict[int, Weight] = {~i: point[variable] for i, variable in enumerate(self.variables)} | {0: fmpq(1)}
        at_point = partial(value_of, values=values)
        for key, (kind, forms) in enumerate(self.kinks[1:], start=1):
            values[key] = (max if kind == op.MAX else min)(map(at_point, forms))
        return at_point


def halves(form: Form, pivot: int, side: Form | None = None) -> tuple[Form, Form]:
    """(a, b) with form = a - b and the pivot in a. If the form compares two values, those."""
    if side is not None:
        side = {key: weight for key, weight in side.items() if key in form}  # what both have is no part of either
        other = plus(form, -1, side)
        if len(kinks_in(side)) < 2 and len(kinks_in(other)) < 2 and (pivot in side) != (pivot in other):
            return (side, times(-1, other)) if pivot in side else (other, times(-1, side))
    count = len(kinks_in(form))
    if count > 2 or (count < 2 and len(form) > _LONGEST_GUESSED):
        return form, {}
    rises = form[pivot] > 0
    a = {key: weight for key, weight in form.items() if key == pivot or (key < 0 and (weight > 0) == rises)}
    return a, plus(a, -1, form)
