"""Proofs as plain text, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import fill, indent
from typing import TYPE_CHECKING

from symneuron.derivation.record import Line, Proof
from symneuron.narration import spell_reason
from symneuron.notation import plain
from symneuron.terms import Term
from symneuron.wording import LONGEST_LINE

if TYPE_CHECKING:
    from symneuron.derivation.statements import Statement

_MARGIN = 70  # reasons line up, unless their formula reaches past this column


def heading(kind: str, statement: Statement) -> str:
    lines = [f"{kind} {statement.name}: {statement.title}", *([fill(statement.prose, 100)] if statement.prose else [])]
    lines += [f"  {'given' if k == 0 else '':5} {plain(h, LONGEST_LINE)}" for k, h in enumerate(statement.given)]
    return "\n".join([*lines, f"  claim {plain(statement.claim, LONGEST_LINE)}"])


def argument(proof: Proof) -> str:
    parts = [chains(proof.lines)] if proof.lines else []
    parts += [case(branch.condition, argument(branch.proof)) for branch in proof.cases]
    if proof.closing is not None and not proof.cases:
        parts.append(f"Hence {plain(proof.claim, LONGEST_LINE)}" if proof.lines else _machine_steps(proof))
    return "\n".join(parts) or "As above."


def case(condition: Term, lines: str) -> str:
    return f"Case {plain(condition, LONGEST_LINE)}:\n{indent(lines, '  ')}"


def chains(lines: Sequence[Line]) -> str:
    rows = list(_rows(lines))
    width = max((len(formula) for formula, reason in rows if reason and len(formula) <= _MARGIN), default=0)
    return "\n".join(f"{formula:{width}}   ({reason})" if reason else formula for formula, reason in rows)


def _rows(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    for k, line in enumerate(lines):
        reason = line.reason or ", ".join(use.theorem.title for use in line.uses)
        stands_alone = not line.continues and not (k + 1 < len(lines) and lines[k + 1].continues)
        if line.relation is None or stands_alone:
            yield plain(line.statement, LONGEST_LINE), reason
            continue
        if k == 0 or not line.continues:
            yield plain(line.left, LONGEST_LINE), ""
        yield f"  {line.relation} {plain(line.right, LONGEST_LINE)}", reason


def _machine_steps(proof: Proof) -> str:
    assert proof.closing is not None
    reasons = map(spell_reason, proof.closing.proof or ())
    return fill(f"Checked directly: {'; '.join(dict.fromkeys(reasons))}.", 100)
