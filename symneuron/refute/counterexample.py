"""A confirmed counterexample, as it is shown to a reader."""

from contextlib import suppress
from math import prod
from typing import Any

from flint import arb, fmpq

from symneuron.errors import OutOfTime
from symneuron.refute.machine import Values
from symneuron.refute.point import Cell, Named, Point, family_name, is_entry, name_of, owner, plain_number
from symneuron.refute.sampler import Sampler
from symneuron.refute.shrinking import Shrinker
from symneuron.refute.unknown_functions import describe
from symneuron.terms import Term, op
from symneuron.terms.precision import precision

_LARGEST_LISTED = 400  # entries of an array that is written out whole even if few of them matter


class Counterexample(Point):
    """It is shrunk when first shown, since most callers only ask whether there is one."""

    __slots__ = ("_bits", "_claim_values", "_sampler", "_shrunk")

    def __init__(self, sampler: Sampler, point: Point, claim_values: Values, bits: int) -> None:
        super().__init__(point.values, None, point.slopes, settled=point.settled)
        self._sampler, self._claim_values, self._bits, self._shrunk = sampler, claim_values, bits, False

    def shrink(self) -> None:
        with precision(self._bits):  # its lock also keeps two threads from shrinking at once
            if not self._shrunk:
                shrinker = Shrinker(self._sampler, self, self._claim_values)
                with suppress(OutOfTime):
                    shrinker.run()
                self.values, self._claim_values, self._shrunk = shrinker.point.values, shrinker.values, True

    def named(self) -> Named:
        """What to substitute: numbers, vectors as lists, matrices as lists of rows, and functions as text."""
        self.shrink()
        groups: dict[Term, dict[Cell, fmpq]] = {}
        for cell, value in self.values.items():
            groups.setdefault(owner(cell), {})[cell] = value
        judge = self._sampler.judge
        for symbol in judge.compiler.program(judge.problem.claim).free:  # one inside an empty sum was never read
            if not is_entry(symbol):
                groups.setdefault(symbol, {symbol: self._sampler.domain(symbol).plainest()})
        named: Named = {}
        for head, cells in groups.items():
            entries = {cell[1]: value for cell, value in cells.items() if isinstance(cell, tuple)}
            if head in judge.functions:
                named[head.data] = describe(entries)
            elif entries:
                named |= self._family(head, entries)
            elif not head.data.startswith("#"):
                named[head.data] = plain_number(cells[head])
        return named

    def _family(self, family: Term, entries: dict[tuple[int, ...], fmpq]) -> Named:
        named: Named = {}
        start = entries.pop((), None)
        shape = self._shape(family, max(_LARGEST_LISTED, 2 * len(entries)))
        if shape:
            filler = self._sampler.domain(family).plainest()

            def entry(*subscripts: int) -> Any:
                unread = filler if start is None else start + self.slopes[family] * sum(subscripts)
                return plain_number(entries.pop(subscripts, unread))

            rows, *columns = [range(1, size + 1) for size in shape]
            named[family.data] = [[entry(i, j) for j in columns[0]] if columns else entry(i) for i in rows]
        named |= {name_of((family, s)): plain_number(entries[s]) for s in sorted(entries)}
        if start is not None:
            slope = self.slopes[family]
            rule = f"{start} {'+' if slope > 0 else '-'} k" if start else "k" if slope > 0 else "-k"
            named[f"other {family_name(family)}_k"] = rule if slope else plain_number(start)
        return named

    def _shape(self, family: Term, most_entries: int) -> list[int]:
        sizes = self._sampler.judge.problem.shapes.get(family, ())
        with precision(self._bits):
            values = [self._sampler.judge.machine(self).outcome(size) for size in sizes]
        shape = [int(value.p) for value in values if isinstance(value, fmpq)]
        return shape if len(shape) == len(sizes) and 0 < prod(shape) <= most_entries else []

    def fails_early(self) -> bool:
        """Whether the claim is a conjunction that fails before its last part."""
        self.shrink()
        claim = self._sampler.judge.problem.claim
        return claim.op == op.AND and any(self._claim_values[part] is False for part in claim.args[:-1])

    def sides(self) -> tuple[str, str] | None:
        """The values of the two sides of the comparison that fails, with enough digits to tell them apart."""
        self.shrink()
        values, t = self._claim_values, self._sampler.judge.problem.claim
        while t.op & (op.AND | op.IMPLIES):
            t = next(part for part in t.args if values[part] is False)
        if not t.op & op.COMPARISONS:
            return None
        left, right = values[t.args[0]], values[t.args[1]]
        with precision(self._bits):
            digits = next((n for n in (4, 8, 16, 32, 64) if _decimal(left, n) != _decimal(right, n)), 4)
            return _text(left, digits), _text(right, digits)


def _decimal(value: fmpq | arb | float, digits: int) -> str:
    return arb(value).str(digits, radius=False)


def _text(value: fmpq | arb | float, digits: int) -> str:
    if isinstance(value, float):
        return "∞" if value > 0 else "-∞"
    if isinstance(value, fmpq) and value.height_bits() <= max(20, 4 * digits):
        return str(value)
    return "≈ " + _decimal(value, digits)
