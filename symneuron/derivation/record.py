"""What a checked derivation leaves behind: immutable lines, cases and proofs, in the author's notation."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple

from symneuron.errors import SymneuronError
from symneuron.notation import Reading, plain
from symneuron.terms import Term, op
from symneuron.wording import as_written

if TYPE_CHECKING:
    from symneuron.derivation.statements import Instance
    from symneuron.verdict import Verdict

SIGNS = {op.EQ: "=", op.LE: "≤", op.LT: "<", op.GE: "≥", op.GT: ">", op.APPROX: "≈"}


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def caller() -> Place:
    """Where the author called into this package."""
    here = os.path.dirname(__file__)
    frame: FrameType = sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == here:
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


@dataclass(frozen=True)
class Line:
    """A proved statement, with the author's reason for it."""

    statement: Term
    reason: str
    continues: bool  # its left side is the right side of the line before
    uses: tuple[Instance, ...]
    verdict: Verdict
    place: Place

    def __post_init__(self) -> None:
        if not self.verdict:
            raise SymneuronError(f"{plain(self.statement, 200)} is not proved, so it cannot be a line of a proof")

    @property
    def relation(self) -> str | None:
        """One of = ≤ < ≥ > ≈, or None for any other statement, which then has no sides."""
        return SIGNS.get(self.statement.op)

    @property
    def left(self) -> Term:
        return self.statement.args[0]

    @property
    def right(self) -> Term:
        return self.statement.args[1]


@dataclass(frozen=True)
class Case:
    condition: Term
    proof: Proof


@dataclass(frozen=True)
class Proof:
    """The lines, then the cases if there are any, and so the claim."""

    claim: Term
    given: tuple[Term, ...]
    lines: tuple[Line, ...]
    cases: tuple[Case, ...]
    # That the cases are exhaustive; without cases, that the claim follows. None if a chain spells out the claim.
    closing: Verdict | None
    conditions: tuple[Term, ...]  # what the claim needs, beyond `given`, to be defined

    @property
    def provided(self) -> tuple[str, ...]:
        return as_written(self.conditions, Reading(self.claim, self.given))

    def all_lines(self) -> Iterator[Line]:
        """The lines in reading order, those of the cases included."""
        yield from self.lines
        for case in self.cases:
            yield from case.proof.all_lines()
