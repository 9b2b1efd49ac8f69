"""How far a result may lie from the exact value, in ulps of that value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from flint import arb, fmpq

from symneuron.errors import SymneuronError
from symneuron.floats.exact import Exact, Values
from symneuron.floats.formats import Format
from symneuron.floats.target import Target
from symneuron.refute import Undefined
from symneuron.refute.point import exact
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ZERO, if_else, node
from symneuron.terms.walk import fold

FACTOR = 4
_GUARD_BITS = 10  # the reference is this much finer than the format


@dataclass(frozen=True)
class Bound:
    """|got − f(x)| ≤ factor · [ulp(f(x)) + conditioning + terms], where the last two may be left out."""

    factor: float = FACTOR
    conditioning: bool = True
    terms: bool = False

    @staticmethod
    def of(bound: str, ulps: float | None) -> "Bound":
        if bound not in ("conditioning", "terms"):
            raise SymneuronError(f"bound is {bound!r}; use 'conditioning' or 'terms', or give ulps=2 for a strict one")
        if ulps is None:
            return Bound(terms=bound == "terms")
        if bound == "terms" or not isinstance(ulps, int | float) or not 0.5 <= ulps < math.inf:
            raise SymneuronError(
                f"ulps is {ulps!r}; give a number from 0.5 (correct rounding) up, without bound='terms'"
            )
        return Bound(ulps, conditioning=False)

    def __str__(self) -> str:
        if not self.conditioning:
            return f"strict bound of {self.factor:g} ulp{'s' * (self.factor != 1)}"
        return "bound scaled by the largest term" if self.terms else "conditioning-aware bound"


def size_of_terms(term: Term, form: Format) -> Term:
    """The term with its signs dropped, so that nothing in it cancels."""
    nearly_active = -number(exact(FACTOR * form.eps))

    def visit(t: Term, sizes: list[Term]) -> Term:
        if t.op & (op.ADD | op.MUL):
            return make(t.op, tuple(sizes))
        if t.op & (op.NEG | op.ABS):
            return sizes[0]
        if t.op == op.RELU:
            return if_else(node(op.GE, t.args[0], nearly_active * sizes[0]), sizes[0], ZERO)
        if t.op & (op.MAX | op.MIN):
            return node(op.MAX, *sizes)
        if t.op == op.DIV:
            return sizes[0] / node(op.ABS, t.args[1])
        if t.op == op.POW and t.args[1].op == op.NUMBER and t.args[1].value >= 1:
            return sizes[0] ** t.args[1]
        if t.op == op.CASES:
            return node(op.CASES, *[t.args[k] if k % 2 else size for k, size in enumerate(sizes)])
        return node(op.ABS, t)

    return fold(term, visit)


class Reference:
    """One entry of the formula: its exact value, and the parts of the bound."""

    def __init__(self, target: Target, entry: Exact) -> None:
        self._target, self._entry, form = target, entry, target.form
        self._accuracy = form.digits + _GUARD_BITS, int(math.log2(form.least)) - _GUARD_BITS
        # An integer that selects a case would, if scaled, excuse the value of any other case.
        jumps = entry.term.mask & (op.CASES | op.DELTA | op.FLOOR)
        self._scaled = [k for k in entry.uses if target.scales[k] is form or not jumps]
        self._scalings = exact(1 + form.eps), exact(1 - form.eps)

    def value(self, values: Values) -> arb:
        return self._entry.enclosure(values, *self._accuracy)

    @cached_property
    def _terms(self) -> Exact:
        return Exact(size_of_terms(self._entry.term, self._target.form), self._target.symbols)

    def terms(self, values: Values) -> arb:
        return self._terms.enclosure(values, _GUARD_BITS, self._accuracy[1]).abs_upper()

    def changes(self, values: Values, value: arb) -> Iterator[arb]:
        """For each input, the most that scaling it by 1 ± eps changes the value, rounded up. Raises Undecided."""
        # The largest inputs usually move it most, and the caller stops as soon as it has enough.
        for k in sorted((k for k in self._scaled if values[k]), key=lambda k: -abs(values[k])):
            change = arb(0)
            for scaling in self._scalings:
                scaled: list[float | fmpq] = list(values)
                scaled[k] = exact(values[k]) * scaling
                try:
                    change = change.max((self._entry.enclosure(scaled, *self._accuracy) - value).abs_upper())
                except Undefined:
                    continue
            yield change.abs_upper()
