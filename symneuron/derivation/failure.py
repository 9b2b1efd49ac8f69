"""The error that a bad step raises."""

from __future__ import annotations

from typing import Any

from symneuron.derivation.record import Place
from symneuron.errors import SymneuronError
from symneuron.narration import spell_point
from symneuron.notation import plain
from symneuron.terms import Term
from symneuron.verdict import Verdict
from symneuron.wording import LONGEST_LINE


class StepError(SymneuronError):
    """A step that is false, undecided, or does not follow. `verdict` is the evidence, where there is any."""

    def __init__(self, problem: str, statement: Term, place: Place, verdict: Verdict | None = None) -> None:
        super().__init__(problem, statement, place, verdict)
        self.problem, self.statement, self.place, self.verdict = problem, statement, place, verdict

    @property
    def counterexample(self) -> dict[str, Any] | None:
        return None if self.verdict is None else self.verdict.counterexample

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.problem}", plain(self.statement, LONGEST_LINE)]
        if self.counterexample:
            lines.append(f"counterexample: {spell_point(self.counterexample)}")
        if self.verdict is not None and not self.verdict:
            lines += (
                [self.verdict.reason] if self.counterexample is None else [f"hint: {h}" for h in self.verdict.hints]
            )
        return "\n  ".join(lines)
