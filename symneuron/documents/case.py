"""A link that failed its trial, and the special cases in which it would hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symneuron.documents import special_cases
from symneuron.documents.context import Fact, Kind, is_shape
from symneuron.documents.evidence import Evidence
from symneuron.documents.link import Link, shown
from symneuron.documents.quantities import head, is_name, nodes
from symneuron.documents.trials import Trial, Truth
from symneuron.meaning.names import is_capital
from symneuron.terms import op

_DERIVED = re.compile(r"\\(?:bar|hat|tilde|mu)|\*\}")
# Nodes. An equation to solve, or a textbook mistake, that is one slip from an identity is no larger than this.
SHORT = 16
MOST_DEFINITIONS = 3  # that a link may rest on and still be taken at face value


@dataclass(frozen=True)
class Case:
    """A link that failed its trial, with all that is known of it."""

    link: Link
    facts: Sequence[Fact]
    trial: Trial
    truth: Truth
    evidence: Evidence

    @property
    def definitions(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind is Kind.DEFINITION]

    @cached_property
    def derived(self) -> list[str]:
        """Its variables that look like a mean, an estimate or an optimum."""
        return [name for name in sorted(self.link.context.variables(self.link.claim)) if _DERIVED.search(name)]

    @property
    def is_declared_general(self) -> bool:
        """Whether it is claimed for all values, and the text says what each variable ranges over."""
        link, around = self.link, self.link.around
        ranges = [f for f in self.facts if f.kind is Kind.CONDITION and (f.statement.op == op.IN or len(f.needs) == 1)]
        is_declared = all(any(name in f.needs for f in ranges) for name in link.context.variables(link.claim))
        return link.is_universal and bool(is_declared or around.says("real", around.whole))

    @cached_property
    def special_case(self) -> str:
        """A property that the words hint at, and under which it holds."""
        around = self.link.around
        if self.is_declared_general and not self.evidence.vanishing:
            return ""
        valued = around.says("valued", around.lead, around.tail) or around.condition_in_words()
        return self.special_among(self._cues(), self.evidence.vanishing if valued else ())

    def _cues(self) -> Sequence[str]:
        """The kinds of special case that the words hint at. A condition in words may be any of them."""
        around = self.link.around
        if around.condition_in_words():
            return special_cases.CUES
        near = around.nearby(2, 1)
        cues = [
            c for c in special_cases.CUES if around.says(c, *(near if c in ("special", "uniform") else [around.topic]))
        ]
        shaped = [fact.statement.args[0] for fact in self.facts if is_shape(fact.statement)]
        if any(is_capital(s) and s not in shaped for s in self.trial.problem.shapes):  # nothing is said of a matrix
            cues.append("symmetric")
        return cues

    def special_among(self, cues: Sequence[str], vanishing: Sequence[str]) -> str:
        around = self.link.around
        if around.says("asymmetric", around.topic):
            cues = [cue for cue in cues if cue not in special_cases.SYMMETRIC]
        transposed = [head(t.args[0]).data for t in nodes(self.link.right, op.TRANSPOSE) if is_name(t.args[0])]
        found = special_cases.special_case(self.trial, cues, vanishing, transposed)
        return f"it holds with {' and '.join(map(shown, found[0]))} {found[1]}" if found else ""
