"""What checking a document yields."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from symneuron.documents.source import Place, Trouble
from symneuron.narration import spell_point
from symneuron.notation.names import unicode_name

PROVED, REFUTED, UNKNOWN, SKIPPED = STATUSES = "proved", "refuted", "unknown", "skipped"


@dataclass(frozen=True, slots=True)
class Premise:
    """A definition or a hypothesis that a verdict rests on. It has no place if the notation implies it."""

    text: str
    place: Place | None


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome for one relation of a chain, or for a formula with no relation."""

    place: Place
    claim: str  # LaTeX, with the document's macros expanded
    status: str
    reason: str = ""
    parsed: bool = True
    source: str = ""  # the line as typed, for a refuted claim
    reading: str = ""
    given: tuple[Premise, ...] = ()
    provided: tuple[str, ...] = ()
    counterexample: Mapping[str, Any] | None = None
    hints: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            **_where(self.place),
            "claim": self.claim,
            "status": self.status,
            "reason": self.reason,
            "counterexample": self.counterexample,
            "parsed": self.parsed,
            "reading": self.reading or None,
            "given": [{"text": premise.text, **_where(premise.place)} for premise in self.given],
            "provided": list(self.provided),
            "hints": list(self.hints),
        }

    def details(self) -> list[tuple[str, str]]:
        """The evidence, as labelled lines."""
        rows = [("read as", self.reading)]
        for premise in self.given:
            where = premise.place and str(premise.place).removeprefix(f"{self.place.file}:")
            rows.append(("given", f"{premise.text}   ({'line ' * where.isdigit()}{where})" if where else premise.text))
        point = spell_point({unicode_name(name): value for name, value in (self.counterexample or {}).items()})
        rows += [("provided", ", ".join(self.provided)), ("fails at", point)]
        return [(label, text) for label, text in [*rows, *(("hint", hint) for hint in self.hints)] if text]


@dataclass
class Report:
    """The findings of one document, those of the files it includes among them, in reading order."""

    file: str
    findings: list[Finding] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)


def counts(reports: Iterable[Report]) -> dict[str, int]:
    found = Counter(finding.status for report in reports for finding in report.findings)
    return {status: found[status] for status in STATUSES}


def to_json(reports: list[Report]) -> dict[str, Any]:
    troubles = [trouble for report in reports for trouble in report.troubles]
    return {
        "findings": [finding.to_json() for report in reports for finding in report.findings],
        "counts": counts(reports),
        "errors": [{**_where(t.place), "message": t.message} for t in troubles if not t.warning],
        "warnings": [{**_where(t.place), "message": t.message} for t in troubles if t.warning],
    }


def _where(place: Place | None) -> dict[str, Any]:
    return {"file": place and place.file, "line": place and place.line, "cell": place and place.cell}
