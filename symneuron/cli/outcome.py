"""One theorem proved and checked in floats, as `prove` reports it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symneuron.derivation import Erratum, Proof, Theorem
from symneuron.notation import latex
from symneuron.verdict import Verdict

if TYPE_CHECKING:
    from symneuron.floats import Report

_EFFORT = 0.1  # some 200 points a check; `check_float` on its own tries ten times as many


def float_reports(theorem: Theorem) -> tuple[Report, ...]:
    """Hold each of the theorem's float implementations against its formula."""
    from symneuron.floats import check_float

    return tuple(
        check_float(
            theorem.formula if check.formula is None else check.formula,
            check.implementation,
            given=(*theorem.given, *check.given),
            **{"effort": _EFFORT, **check.options},
        )
        for check in theorem.floats
    )


@dataclass(frozen=True)
class Outcome:
    item: Theorem | Erratum
    reports: tuple[Report, ...]

    @classmethod
    def of(cls, item: Theorem | Erratum, floats: bool) -> Outcome:
        return cls(item, float_reports(item) if item and floats and isinstance(item, Theorem) and item.floats else ())

    def __bool__(self) -> bool:
        return bool(self.item) and all(self.reports)

    @property
    def floats(self) -> str | None:
        return None if not self.reports else "passed" if all(self.reports) else "failed"

    def to_json(self) -> dict[str, Any]:
        item = self.item
        entry: dict[str, Any] = {
            "name": item.name,
            "title": item.title,
            "claim": latex(item.claim),
            "given": [latex(hypothesis) for hypothesis in item.given],
            "status": item.status.value,
            "provided": list(item.provided),
            "steps": _steps(item.proof) if isinstance(item, Theorem) and item else [],
            "floats": self.floats,
            "float_checks": [{"passed": bool(r), "bound": r.bound, "summary": r.summary} for r in self.reports],
            "file": item.place.file,
            "line": item.place.line,
        }
        if isinstance(item, Erratum):
            entry |= {"erratum": True, "correction": item.correction.name}
        if isinstance(item, Erratum) or not item:
            entry["counterexample"] = _counterexample(item.verdict)
        if failure := item.failure:
            entry["failure"] = {
                "problem": failure.problem,
                "step": latex(failure.statement),
                "file": failure.place.file,
                "line": failure.place.line,
                "counterexample": _counterexample(failure.verdict),
            }
        return entry


def _counterexample(verdict: Verdict | None) -> Any:
    return None if verdict is None else verdict.to_json()["counterexample"]


def _steps(proof: Proof, cases: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    steps = [(line.statement, line.reason) for line in proof.lines]
    if proof.closing is not None and not proof.cases:
        steps.append((proof.claim, "by the lines above" if proof.lines else "directly"))
    entries = [{"claim": latex(claim), "reason": reason, "cases": list(cases)} for claim, reason in steps]
    return entries + [entry for case in proof.cases for entry in _steps(case.proof, (*cases, latex(case.condition)))]
