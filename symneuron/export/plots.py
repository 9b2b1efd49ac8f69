"""Graphs of formulas, drawn from the same terms that the theorems state."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from flint import fmpq

from symneuron.derivation.chain import listed
from symneuron.errors import SymneuronError
from symneuron.export.drawing import FONT, Drawing, label, legend
from symneuron.export.numbers import as_term, scalar
from symneuron.export.words import Words
from symneuron.notation import plain, read
from symneuron.refute import Evaluator, NoValue
from symneuron.refute.point import exact
from symneuron.terms import Term
from symneuron.terms.build import symbol
from symneuron.terms.walk import free_symbols

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INTERVALS = 480  # many divisors, so that the kinks of the usual examples fall on the grid


class Plot(Drawing):
    """Formulas in one variable, over an interval. `marks` are points to dot on the last curve, which is then black."""

    def __init__(
        self,
        title: str,
        formulas: object | Iterable[object],
        over: tuple[float, float] = (-3, 3),
        given: object | Iterable[object] = (),
        *,
        marks: Iterable[float] = (),
    ) -> None:
        self.title, self.formulas, self.given, self.marks = title, listed(formulas), listed(given), tuple(marks)
        self.over = listed(over)
        are_numbers = all(isinstance(end, int | float) and math.isfinite(end) for end in (*self.over, *self.marks))
        if not self.formulas or len(self.over) != 2 or not are_numbers or self.over[0] >= self.over[1]:
            raise SymneuronError(f"the plot {title!r} needs a formula, and finite ends in order, such as over=(-1, 1)")

    def caption(self, words: Words) -> str:
        return self.title

    def draw(self, axes: Axes, words: Words) -> None:
        given = read(self.formulas[0], self.given).given
        terms = [as_term(formula, given) for formula in self.formulas]
        entries = [scalar(term, given) for term in terms]
        variable, *others = free_symbols(*entries) or [symbol("x")]
        if others:
            names = ", ".join(map(plain, [variable, *others]))
            raise SymneuronError(f"the plot {self.title!r} depends on {names}; give all but one a value in `given`")
        low, high = map(exact, self.over)
        grid = [low + (high - low) * fmpq(k, _INTERVALS) for k in range(_INTERVALS + 1)]
        for term, entry in zip(terms, entries, strict=True):
            heights = _heights(entry, variable, grid)
            if all(map(math.isnan, heights)):
                raise SymneuronError(f"{plain(term, 200)} has no value from {self.over[0]} to {self.over[1]}")
            (curve,) = axes.plot([float(x) for x in grid], heights, label=label(term), linewidth=1.8)
        if self.marks:
            curve.set(color="black", linewidth=2.2)
        axes.plot(self.marks, _heights(entries[-1], variable, map(exact, self.marks)), "o", color=curve.get_color())
        axes.set_xlabel(label(variable), **FONT)
        axes.margins(x=0.02)
        legend(axes)


def _heights(entry: Term, variable: Term, grid: Iterable[fmpq]) -> list[float]:
    """With a gap wherever the formula has no value."""
    evaluator = Evaluator(entry)
    heights = []
    for x in grid:
        try:
            heights.append(float(evaluator.accurate({variable: x}, 24, tiny=-60)))
        except (NoValue, OverflowError):
            heights.append(math.nan)
    return heights
