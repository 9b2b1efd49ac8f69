"""What `verify` answers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any

from symneuron.display import Typeset
from symneuron.errors import SymneuronError
from symneuron.hints import repairs
from symneuron.kernel import Step
from symneuron.meaning import problem
from symneuron.narration import spell_point, told
from symneuron.notation import Reading, latex, plain
from symneuron.tactics.decision import Outcome, decide
from symneuron.terms import Term, op
from symneuron.terms.build import FALSE
from symneuron.terms.clock import time_limit
from symneuron.terms.precision import precision
from symneuron.wording import LONGEST_LINE, as_written

_SHRINKING_S = 1.0


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


class Verdict(Typeset):
    """True only if the claim is proved. What is costly to show is worked out when someone first looks."""

    def __init__(self, reading: Reading, outcome: Outcome) -> None:
        self._reading, self._outcome = reading, outcome

    @property
    def status(self) -> Status:
        if self._outcome.proof is not None:
            return Status.PROVED
        return Status.UNKNOWN if self._outcome.counterexample is None else Status.REFUTED

    def __bool__(self) -> bool:
        return self.status is Status.PROVED

    @property
    def claim(self) -> Term:
        """The claim as it was read."""
        return self._reading.claim

    @property
    def given(self) -> tuple[Term, ...]:
        return self._reading.given

    @property
    def proof(self) -> Step | None:
        return self._outcome.proof

    @property
    def conditions(self) -> tuple[Term, ...]:
        """What must hold, beyond the hypotheses, for a proved claim to be defined."""
        return tuple(self._outcome.conditions)

    @cached_property
    def provided(self) -> tuple[str, ...]:
        return as_written(self.conditions, self._reading)

    @cached_property
    def counterexample(self) -> dict[str, Any] | None:
        """Exact values by name: ints, Fractions, lists for vectors and matrices, and text for functions."""
        if self._outcome.counterexample is None:
            return None
        with precision(64), time_limit(_SHRINKING_S):  # the clock starts once other threads are done with Arb
            named = self._outcome.counterexample.named()
        return {self._reading.names.get(name, name): value for name, value in named.items()}

    @cached_property
    def hints(self) -> tuple[str, ...]:
        """Small changes that make a refuted claim true. Each has been proved."""
        return repairs(self._reading) if self.status is Status.REFUTED else ()

    @property
    def sides(self) -> tuple[str, str] | None:
        """The values of the two sides of a refuted comparison, at the counterexample."""
        point = self._outcome.counterexample
        return point.sides() if point and self.counterexample is not None and self.claim.op & op.COMPARISONS else None

    @property
    def reason(self) -> str:
        """Why the answer is unknown, or how the counterexample fails."""
        if self.counterexample is None:
            return self._outcome.reason
        if self.claim is FALSE:
            return "it was False already; SymPy may have judged by form alone, unless Eq is given evaluate=False"
        if (sides := self.sides) is None:
            return "it fails there" if self.counterexample else "it does not hold"
        point = self._outcome.counterexample
        if self.claim.mask & op.LIMIT and point and point.fails_early():  # that its two sides agree is stated first
            return f"the limit is {sides[0]} from above and {sides[1]} from below"
        return f"the left side is {sides[0]} and the right side is {sides[1]}"

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": latex(self.claim),
            "given": [latex(h) for h in self.given],
            "status": self.status.value,
            "provided": list(self.provided),
            "counterexample": _jsonable(self.counterexample),
            "reason": self.reason,
            "hints": list(self.hints),
            "steps": [
                {
                    "rule": step.rule,
                    "claim": plain(step.claim, LONGEST_LINE),
                    "reason": step.reason,
                    "trusts": step.trusts,
                }
                for step in self.proof or ()
            ],
        }

    def _details(self) -> Iterator[str]:
        if self.provided:
            yield "provided " + ", ".join(self.provided)
        if self.counterexample:
            yield f"at {spell_point(self.counterexample)}: {self.reason}"
        elif self.proof is None:
            yield self.reason
        yield from (f"hint: {hint}" for hint in self.hints)

    def __str__(self) -> str:
        lines = [f"{self.status.value}: {plain(self.claim, LONGEST_LINE)}"]
        if self.given:
            lines.append("  given " + ", ".join(plain(h, LONGEST_LINE) for h in self.given))
        lines += [f"  {line}" for line in self._details()]
        if self.proof is not None:
            lines += ["  proof:", *(f"    {line}" for line in told(self.proof))]
        return "\n".join(lines)

    __repr__ = __str__

    def __copy__(self, memo: object = None) -> Verdict:
        return self

    __deepcopy__ = __copy__

    def __reduce__(self) -> tuple[Any, ...]:
        answer = {name: getattr(self, name) for name in ("status", "conditions", "counterexample", "sides", "reason")}
        return _Unpickled, (replace(self._reading, sources=()), Outcome()), answer


class _Unpickled(Verdict):
    """A pickle holds the answer but no Step, so the kernel makes the proof again when it is asked for."""

    # These stand in for the properties, so that the pickle can set them.
    status = Status.UNKNOWN
    conditions: tuple[Term, ...] = ()
    sides: tuple[str, str] | None = None
    reason = ""

    @cached_property
    def proof(self) -> Step | None:
        if self.status is not Status.PROVED:
            return None
        if (step := decide(problem(self.claim, self.given)).proof) is None:
            raise SymneuronError(f"the pickle says that {plain(self.claim, 200)} is proved, but no proof was found")
        return step


def _jsonable(value: Any) -> Any:
    """Fractions become text such as "1/3", since a float would not be exact."""
    if isinstance(value, dict):
        return {name: _jsonable(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_jsonable, value))
    return str(value) if isinstance(value, Fraction) else value
