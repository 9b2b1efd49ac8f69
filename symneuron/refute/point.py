"""A point: the numbers given to symbols, to the entries of families and to the coefficients of unknown functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

from symneuron.refute.arithmetic import NULL, Value, add, multiply, signs, subtract, total
from symneuron.refute.failures import Undecided
from symneuron.terms import Term, op

Cell: TypeAlias = Term | tuple[Term, tuple[int, ...]]  # a symbol, or a family with subscripts
Number: TypeAlias = int | float | Fraction | fmpz | fmpq | arb
Named: TypeAlias = dict[str, int | Fraction | list[Any] | str]


def owner(cell: Cell) -> Term:
    return cell if isinstance(cell, Term) else cell[0]


def is_entry(cell: Cell) -> bool:
    """An entry whose family has only numerals as subscripts is a symbol, such as x_1."""
    return isinstance(cell, tuple) or re.search(r"_\{?-?\d", cell.data) is not None


def cell_of(term: Term) -> Cell:
    """The cell of a symbol, or of an entry whose subscripts are numerals."""
    if term.op != op.INDEX:
        return term
    numerals = [-s.args[0].value if s.op == op.NEG else s.value for s in term.args[1:]]
    return term.args[0], tuple([int(numeral.p) for numeral in numerals])


def exact(number: Number) -> Any:
    """A rational as FLINT's; a ball stays a ball."""
    if isinstance(number, fmpq):
        return number
    if isinstance(number, arb):
        return arb(number)  # a copy: two symbols given the same ball need not be equal
    return fmpq(number) if isinstance(number, int | fmpz) else fmpq(*number.as_integer_ratio())


class Point:
    """A cell with no value yet is asked of `source`, and kept.

    A family in `slopes` has infinitely many entries to account for. Once the point is settled, those without a value
    of their own are start + slope·(sum of the subscripts), where `start` is the family's cell with no subscripts.
    """

    __slots__ = ("log", "settled", "slopes", "source", "values")

    def __init__(
        self,
        values: dict[Cell, fmpq],
        source: Callable[[Cell], fmpq] | None = None,
        slopes: Mapping[Term, fmpq] | None = None,
        settled: bool = False,
    ) -> None:
        self.values, self.source, self.slopes, self.settled = values, source, slopes or {}, settled
        self.log: dict[Cell, fmpq] | None = None  # if a dict, it records the cells that are read

    @staticmethod
    def of(values: Mapping[Term, Number]) -> Point:
        return Point({cell_of(term): exact(number) for term, number in values.items()})

    def read(self, cell: Cell) -> fmpq:
        value = self.values.get(cell)
        if value is None:
            if self.settled and isinstance(cell, tuple) and cell[1] and cell[0] in self.slopes:
                return self.read((cell[0], ())) + self.slopes[cell[0]] * sum(cell[1])
            if self.source is None:
                raise Undecided(f"{name_of(cell)} has no value")
            value = self.values[cell] = self.source(cell)
        if self.log is not None:
            self.log[cell] = value
        return value

    def read_far(self, family: Term, subscripts: list[Value]) -> Value:
        """The entries along a ray of subscripts, which must pass by every entry that has a value of its own."""
        if not self.settled or family not in self.slopes:
            raise Undecided(f"{family.data} has no value for some subscripts")
        for cell in self.values:
            if isinstance(cell, tuple) and cell[0] is family and len(cell[1]) == len(subscripts):
                pairs = zip(subscripts, cell[1], strict=True)
                if all(signs(subtract(subscript, fmpq(k))) & NULL for subscript, k in pairs):
                    raise Undecided(f"cannot tell which entry of {family.data} is meant")
        return add(self.read((family, ())), multiply(self.slopes[family], total(*subscripts)))

    def horizon(self) -> int:
        """A bound on the subscripts of the entries that have values of their own."""
        return max([abs(k) for cell in self.values if isinstance(cell, tuple) for k in cell[1]], default=0)

    def changed(self, changes: Mapping[Cell, fmpq]) -> Point:
        return Point({**self.values, **changes}, self.source, self.slopes, self.settled)

    def named(self) -> Named:
        """The values by name, as Python's numbers."""
        return {name_of(c): plain_number(x) if isinstance(x, fmpq) else str(x) for c, x in self.values.items()}


def plain_number(value: fmpq) -> int | Fraction:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def family_name(family: Term) -> str:
    """Without the braces that set a family apart from a number of the same name."""
    name: str = family.data
    return name[1:-1] if name.startswith("{") and name.endswith("}") else name


def name_of(cell: Cell) -> str:
    if isinstance(cell, Term):
        return str(cell.data)
    subscript = ",".join(map(str, cell[1]))
    return f"{family_name(cell[0])}_{subscript if len(subscript) == 1 else '{' + subscript + '}'}"
