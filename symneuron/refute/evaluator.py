"""The rigorous value of a core term at a point, at whatever precision that takes."""

from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from symneuron.refute.failures import Imprecise, Undecided
from symneuron.refute.machine import Machine, need
from symneuron.refute.point import Number, Point
from symneuron.refute.program import Compiler
from symneuron.terms import Term
from symneuron.terms.clock import check_time
from symneuron.terms.precision import precision

MOST_BITS = 8192


def is_open(outcome: Any) -> bool:
    """Whether more precision might give a better answer."""
    return outcome is None or isinstance(outcome, Imprecise) or (isinstance(outcome, arb) and not outcome.is_finite())


class Evaluator:
    """A term compiled once for many points.

    >>> from symneuron.terms.build import symbol
    >>> x = symbol("x")
    >>> Evaluator((x + 1) / x)({x: 2})
    3/2
    """

    def __init__(self, term: Term) -> None:
        self.term = term
        self._compiler = Compiler()
        self._compiler.program(term)

    def __call__(self, point: Point | Mapping[Term, Number], bits: int = 64) -> fmpq | arb | bool:
        """An exact value or a finite ball, computed with `bits` bits, or with more if those decide nothing.

        Raises Undefined if the term certainly has no value, and Undecided if that or its truth stays open.
        """
        point = point if isinstance(point, Point) else Point.of(point)
        while True:
            with precision(bits):
                outcome = Machine(self._compiler, point).outcome(self.term)
            if not is_open(outcome) and not isinstance(outcome, float):
                value: fmpq | arb | bool = need(outcome)
                return value
            if bits >= MOST_BITS:
                need(outcome)
                raise Undecided(f"{bits} bits do not settle it")
            check_time()
            bits = min(4 * bits, MOST_BITS)

    def accurate(self, point: Point | Mapping[Term, Number], bits: int, tiny: int = -1100) -> fmpq | arb | bool:
        """The same, with a ball narrowed to `bits` correct bits, or to a radius below 2^tiny, as far as can be."""
        point = point if isinstance(point, Point) else Point.of(point)
        working = bits + 32
        while True:
            value = self(point, working)
            if not isinstance(value, arb) or value.rel_accuracy_bits() >= bits or working >= MOST_BITS:
                return value
            if value.rad() < arb((1, tiny)):
                return value
            working = min(4 * working, MOST_BITS)


def evaluate(term: Term, point: Point | Mapping[Term, Number], bits: int = 64) -> fmpq | arb | bool:
    return Evaluator(term)(point, bits)
