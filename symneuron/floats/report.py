"""What a check found, in words."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from symneuron.errors import SymneuronError
from symneuron.floats.calling import name_of
from symneuron.floats.exact import Values
from symneuron.floats.formats import Format
from symneuron.floats.judge import Judge
from symneuron.floats.stable import Suggestion, suggestion
from symneuron.floats.witness import Range, worst
from symneuron.notation import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEANINGS = {
    "overflow": "a value on the way is too large for the format, though the result is not",
    "underflow": "a value on the way is too small for the format, and loses its digits",
    "cancellation": "rounding on the way loses digits that the result needs",
    "wrong value": "more digits would not help; look for a clip, a threshold, a rounding or a slip in the formula",
    "only in arrays": "the entry is right on its own, so it depends on its neighbours or on the array's length",
    "low precision": "the result comes back in a narrower format than the inputs",
}


@dataclass(frozen=True)
class Failure:
    inputs: dict[str, Any]  # the simplest failing arguments: implementation(**inputs) shows the fault
    index: tuple[int, ...]  # of the failing entry in the result
    got: float
    exact: float
    ulps: float
    allowed: float  # in ulps
    kind: str  # one of _MEANINGS, or "raises", "wrong shape" or "wrong type"
    problem: str  # what happened, if there was no result to compare
    ranges: tuple[Range, ...]
    values: Values = field(repr=False)  # the inputs, entry by entry


def _shown(form: Format, value: Any) -> str:
    if np.ndim(value):
        return f"[{', '.join([*(_shown(form, row) for row in value[:8]), *['…'] * (len(value) > 8)])}]"
    return form.show(float(value))


def _inputs(form: Format, arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_shown(form, x)}" for name, x in arguments.items()) or "its only point"


def _count(ulps: float) -> str:
    return f"{ulps:,.0f}" if 100 <= ulps < 1e6 else f"{ulps:.2g}" if ulps >= 1e6 else f"{ulps:.3g}"


@dataclass(frozen=True, repr=False)
class Report:
    """True if the implementation kept within the bound at every point tried. That is evidence, not proof."""

    failure: Failure | None
    points: int  # how many were judged, not counting the examples of Hypothesis
    undecided: int  # how many were left out because their exact value could not be worked out
    judge: Judge = field(compare=False)  # the one that failed, or else the first

    def __bool__(self) -> bool:
        return self.failure is None

    def __getstate__(self) -> dict[str, Any]:
        """A pickle has the findings, but not the judge: the implementation is often a lambda."""
        kept = "failure", "points", "undecided", "bound", "suggestion", "summary", "_name", "_text"
        return {name: getattr(self, name) for name in kept}

    def __copy__(self, memo: object = None) -> Report:
        return self

    __deepcopy__ = __copy__

    @cached_property
    def _name(self) -> str:
        return name_of(self.judge.caller.implementation)

    @cached_property
    def bound(self) -> str:
        """Which bound was used."""
        return str(self.judge.bound)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        """A stable form, proved equal to the formula and checked in floats."""
        numerical = self.failure is not None and self.failure.kind not in ("wrong shape", "wrong type")
        return suggestion(self.judge.target, self.judge.bound) if numerical else None

    @cached_property
    def summary(self) -> str:
        """The finding in one line."""
        form, failure = self.judge.form, self.failure
        if failure is None:
            unknown = f" ({self.undecided:,} more had no reference value)" if self.undecided else ""
            return f"passed at {self.points:,} {form.name} point{'s' * (self.points != 1)}{unknown}, {self.bound}"
        if failure.problem:
            return f"{failure.problem} at {self._where(failure)}"
        error = f" ({_count(failure.ulps)} ulps)" if math.isfinite(failure.ulps) else ""
        got, exact = form.show(failure.got), form.show(form.round(failure.exact))
        return f"{failure.kind} at {self._where(failure)}: got {got}, exact {exact}{error}"

    def __repr__(self) -> str:
        return f"<{self._name}: {self.summary}>"

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        judge, form, request = self.judge, self.judge.form, self.judge.target.request
        verb = "agrees with" if self else "fails against"
        title = f"{self._name} {verb} {plain(request.formula, 100)} in {form.name}"
        rows = [("given", ", ".join(plain(h, 60) for h in request.given))]
        if request.magnitudes:
            rows.append(("inputs", "0, or from {:g} to {:g} in size".format(*request.magnitudes)))
        if order := judge.caller.guessed_order():
            rows.append(("called as", f"f({', '.join(order)})"))
        if self.failure:
            rows += self._findings(self.failure)
        else:
            rows.append(("tried", f"{self.points:,} points, under the {self.bound}"))
            rows.append(("left out", f"{self.undecided:,} whose exact value stayed unknown" * bool(self.undecided)))
        return "\n".join([title, *[f"  {label:10}{text}" for label, text in rows if text]])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _where(self, failure: Failure) -> str:
        return _inputs(self.judge.form, failure.inputs) + (f", entry {list(failure.index)}" if failure.index else "")

    def _findings(self, failure: Failure) -> list[tuple[str, str]]:
        form = self.judge.form
        rows = [
            ("at", self._where(failure)),
            ("got", failure.problem or form.show(failure.got)),
            ("exact", form.show(form.round(failure.exact))),
        ]
        if math.isfinite(failure.ulps):
            rows.append(
                ("error", f"{_count(failure.ulps)} ulps, where the {self.bound} allows {_count(failure.allowed)}")
            )
        if failure.kind in _MEANINGS:
            rows.append(("fault", f"{failure.kind}: {_MEANINGS[failure.kind]}"))
        for name in dict.fromkeys(part.name for part in failure.ranges):
            parts = " and ".join(self._range(part) for part in failure.ranges if part.name == name)
            others = ", with the other inputs as above" if len(self.judge.target.symbols) > 1 else ""
            rows.append(("fails for" if name == failure.ranges[0].name else "", parts + others))
        if failure.ranges and (trial := worst(self.judge)).ulps > 100 * failure.ulps:
            where = _inputs(form, self.judge.arguments(trial.values))
            got, exact = trial.misbehaviour or f"got {form.show(trial.got)}", form.show(form.round(float(trial.exact)))
            rows.append(("worst", f"{where}: {got}, exact {exact}"))
        if self.suggestion:
            rows += [("try", str(self.suggestion)), ("", "(proved equal to the formula, and passes this check)")]
        return rows

    def _range(self, part: Range) -> str:
        form, name = self.judge.form, part.name
        if part.low == part.high:
            return f"{name} = {form.show(part.low)}"
        digits = next(d for d in range(5, 18) if f"{part.low:.{d}g}" != f"{part.high:.{d}g}")
        low, high = f"{part.low:.{digits}g}", f"{part.high:.{digits}g}"
        # An end that was rounded outwards is not itself in the range.
        above, below = form.round(float(low)) < part.low, form.round(float(high)) > part.high
        far = 0.99 * form.largest
        if part.high >= far:
            text = f"every {name}" if part.low <= -far else f"{name} {'>' if above else '≥'} {low}"
        else:
            text = f"{name} {'<' if below else '≤'} {high}"
            text = text if part.low <= -far else f"{low} {'<' if above else '≤'} {text}"
        return text + (f" ({math.floor(100 * part.share)}% of those tried)" if part.share < 1 else "")

    def plot(self) -> Figure:
        """The error against each input, as a matplotlib figure."""
        from symneuron.floats.plot import error_plot

        if not hasattr(self, "judge"):
            raise SymneuronError("a pickled report has no implementation to plot; plot it where it was made")
        witness = self.failure.values if self.failure else None
        return error_plot(self.judge, witness, f"{self._name}: {self.summary}")
