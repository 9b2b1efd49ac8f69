"""Piecewise-linear terms in many variables, as linear forms in their variables and kinks."""

from collections import Counter
from collections.abc import Callable

from flint import fmpq

from symneuron.kernel.weights import LINEAR, Undecided, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

# Non-zero weights by key: variables count down from -1, the constant has key 0, and kinks count up from 1.
# A form is never changed once made. Its newest kink is max(form), if that is positive.
Form = dict[int, Weight]

# A longer form gets a key of its own, or else a chain of n comparisons would cost n². A shared sum gets it sooner,
# since that is likely a wire; a key for half a comparator would hide its terms from cancellation.
_LONGEST_WIRE, _LONGEST = 16, 80


def plus(form: Form, weight: Weight, other: Form) -> Form:
    """form + weight · other."""
    total = dict(form)
    _add_to(total, weight, other)
    return total


def cost(form: Form) -> int:
    """The work of copying a form, in units of handling a short one."""
    return 1 + len(form) // 32


def _add_to(total: Form, weight: Weight, other: Form) -> None:
    for key, value in other.items():
        value = total.get(key, 0) + weight * value
        if not value:
            total.pop(key, None)
        else:
            total[key] = value if type(value) is int or value.q != 1 else int(value.p)


class Kinks:
    """The kinks of one claim. Each is the MAX or MIN of some forms in older keys."""

    def __init__(self) -> None:
        self.variables: list[Term] = []  # the one with key k is variables[~k]
        self.kinks: list[tuple[int, list[Form]]] = [(op.MAX, [])]  # by key, so the first is no kink
        self.size = 0
        self._weights = Weights()
        self._forms: dict[Term, Form] = {}
        self._short_forms: dict[Term, Form] = {}
        self._uses: Counter[Term] = Counter()
        self._relus: dict[frozenset[tuple[int, Weight]], int] = {}
        self._rivals: dict[int, tuple[Form, Form]] = {}

    def read(self, *roots: Term) -> list[Form]:
        """The form of each term. Raises Undecided unless it is piecewise linear and defined everywhere."""
        forms = self._forms
        order = postorder(*roots, having=op.SYMBOL)
        self._uses = Counter([arg for t in order for arg in t.args])
        for count, t in enumerate(order):
            if t not in forms:
                forms[t] = self._read_node(t)
            if count & 255 == 255:
                check_time()
        return [self._form(t) for t in roots]

    def _form(self, t: Term) -> Form:
        return self._forms[t] if t.mask & op.SYMBOL else plus({}, self._weights.constant(t), {0: 1})

    def _short(self, t: Term) -> Form:
        form = self._form(t)
        if len(form) <= _LONGEST_WIRE:
            return form
        if len(form) <= _LONGEST and (self._uses[t] < 2 or t.op & (op.RELU | op.ABS)):
            return form
        if t not in self._short_forms:
            self._short_forms[t] = {self._kink(op.MAX, [form]): 1}
        return self._short_forms[t]

    def _kink(self, kind: int, forms: list[Form]) -> int:
        self.kinks.append((kind, forms))
        self.size += sum(map(cost, forms))
        return len(self.kinks) - 1

    def _read_node(self, t: Term) -> Form:
        if t.op == op.SYMBOL:
            self.variables.append(t)
            return {-len(self.variables): 1}
        if t.op == op.ADD:
            total = dict(self._short(t.args[0]))
            for arg in t.args[1:]:
                _add_to(total, 1, self._short(arg))
            return total
        if t.op & LINEAR and (scaled := self._weights.multiple(t)):
            return plus({}, scaled[0], self._short(scaled[1]))
        if t.op == op.RELU:
            return self._relu(self._short(t.args[0]))
        if t.op == op.ABS:
            inside = self._short(t.args[0])
            return plus(plus({}, -1, inside), 2, self._relu(inside))
        if t.op & (op.MAX | op.MIN):
            forms = [self._short(arg) for arg in t.args]
            if len(forms) != 2:
                return {self._kink(t.op, forms): 1}
            excess = self._relu(plus(forms[0], -1, forms[1]))
            return plus(forms[1], 1, excess) if t.op == op.MAX else plus(forms[0], -1, excess)
        raise Undecided

    def _relu(self, form: Form) -> Form:
        """Multiples of a form share one kink: relu(c u) = c relu(u) if c > 0, and c u - c relu(u) if c < 0."""
        pivot = max(form, default=0) or min(form, default=0)
        if not pivot:
            return form if form and form[0] > 0 else {}
        scale = form[pivot]
        unit = form if scale == 1 else plus({}, -1 if scale == -1 else 1 / fmpq(scale), form)
        name = frozenset(unit.items())
        key = self._relus.get(name) or self._relus.setdefault(name, self._kink(op.MAX, [unit, {}]))
        return {key: scale} if scale > 0 else {**form, key: -scale}

    def at(self, point: dict[Term, fmpq]) -> Callable[[Form], Weight]:
        """What gives the value of any form at this point."""
        values: dict[int, Weight] = {~i: point[variable] for i, variable in enumerate(self.variables)} | {0: fmpq(1)}

        def at_point(form: Form) -> Weight:
            return sum([weight * values[key] for key, weight in form.items()])

        for key, (kind, forms) in enumerate(self.kinks[1:], start=1):
            values[key] = (max if kind == op.MAX else min)(map(at_point, forms))
        return at_point

    # What follows guesses at the values that a network compares, its wires. Whatever the guess, the sums are exact.

    def difference(self, form: Form) -> tuple[Form, Form]:
        """(a, b) with form = a - b, each a single wire if possible."""
        self._find_rivals()
        return self._split(form)

    def wires(self, form: Form) -> list[tuple[Weight, Form]]:
        """The form as a weighted sum of wires, variables and a constant."""
        self._find_rivals()
        rest, found = dict(form), []
        for key in range(max(form, default=0), 0, -1):
            if key in rest:
                forms = self.kinks[key][1]
                if len(forms) == 1:
                    _add_to(rest, rest.pop(key), forms[0])
                else:
                    weight, wire = self._wire(rest, key)
                    found.append((weight, wire))
                    _add_to(rest, -weight, wire)
        check_time()
        return found + [(weight, {key: 1}) if key else (1, {0: weight}) for key, weight in rest.items()]

    def _find_rivals(self) -> None:
        if len(self._rivals) < len(self._relus):
            for key in self._relus.values():
                check_time()
                self._rivals[key] = self._split(self.kinks[key][1][0])

    def _split(self, form: Form) -> tuple[Form, Form]:
        if (newest := max(form, default=0)) > 0:
            weight, wire = self._wire(form, newest)
            if newest in self._rivals:
                # max - min of one pair is the only difference of wires in which both have the same newest kink.
                half, unit = form[newest] / fmpq(2), self.kinks[newest][1][0]
                if len(form) == len(unit) + 1 and plus(form, half, unit).keys() == {newest}:
                    weight, wire = half, {**self._rivals[newest][1], newest: 1}
            a = plus({} if weight > 0 else form, abs(weight), wire)
        else:
            a = {key: w for key, w in form.items() if key and w > 0} or ({0: form[0]} if 0 in form else {})
        return a, plus(a, -1, form)

    def _wire(self, form: Form, key: int) -> tuple[Weight, Form]:
        """The weighted wire that takes this kink out of the form and leaves least behind."""
        weight = form[key]
        if key not in self._rivals:
            return weight, {key: 1}

        def growth(choice: tuple[Weight, Form]) -> int:
            return sum([1 if k not in form else -(form[k] == choice[0] * w) for k, w in choice[1].items()])

        a, b = self._rivals[key]  # the kink is relu(a - b), so these are max(a, b) and min(a, b)
        return min((weight, {**b, key: 1}), (-weight, {**a, key: -1}), key=growth)
