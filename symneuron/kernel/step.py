"""Goals, and the steps that prove them.

A rule turns a goal into a Reduction: a list of subgoals that together imply it. Closing the reduction with a proof
of each gives a Step. There is no other way to get one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property

from symneuron.errors import Unsupported
from symneuron.kernel.context import Context
from symneuron.notation import plain
from symneuron.terms import Term

_SEAL = object()


class Refused(Unsupported):
    """A rule does not apply to this goal."""


class Undetermined(Refused):
    """A rule would apply if it were known whether a statement holds."""

    def __init__(self, statement: Term) -> None:
        super().__init__(f"it depends on whether {plain(statement, 80)}")
        self.statement = statement


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


@dataclass(frozen=True, eq=False)
class Goal:
    """The claim is true at every point where the hypotheses are true and the claim is defined."""

    claim: Term
    hypotheses: tuple[Term, ...] = ()

    @cached_property
    def context(self) -> Context:
        parent: Goal | None = self.__dict__.pop("_parent", None)
        return parent.context.given(*self.hypotheses[len(parent.hypotheses) :]) if parent else Context(self.hypotheses)

    def then(self, claim: Term, *assuming: Term) -> Goal:
        """Another claim under these hypotheses and maybe more. What is known already is not worked out again."""
        goal = Goal(claim, self.hypotheses + assuming)
        goal.__dict__["_parent"] = self
        return goal


def _check_seal(seal: object) -> None:
    if seal is not _SEAL:
        raise TypeError("only a rule of the kernel can make a proof step")


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """A proof that `claim` holds under `hypotheses`. Iterating gives every step in it, parents first."""

    rule: str
    claim: Term
    hypotheses: tuple[Term, ...]
    premises: tuple[Step, ...]
    wording: str  # with a {} for each term in `about`
    about: tuple[Term, ...]
    trusts: str | None  # "Z3" or "Arb"
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _check_seal(seal)

    @property
    def reason(self) -> str:
        return self.wording.format(*(plain(t, 80) for t in self.about))

    def assumes(self, parent: Step) -> tuple[Term, ...]:
        """The hypotheses that this step has and its parent lacks, such as the case that it treats."""
        inherited = set(parent.hypotheses)
        return tuple(h for h in self.hypotheses if h not in inherited)

    def __iter__(self) -> Iterator[Step]:
        waiting = [self]
        while waiting:
            step = waiting.pop()
            yield step
            waiting += reversed(step.premises)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Step {self.rule}: {plain(self.claim, 60)}>"


@dataclass(frozen=True, eq=False)
class Reduction:
    rule: str
    goal: Goal
    subgoals: tuple[Goal, ...]
    wording: str
    about: tuple[Term, ...]
    trusts: str | None
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _check_seal(seal)

    def close(self, *proofs: Step) -> Step:
        proved = [(proof.claim, proof.hypotheses) for proof in proofs if type(proof) is Step]
        needed = [(goal.claim, goal.hypotheses) for goal in self.subgoals]
        require(len(proofs) == len(needed) and proved == needed, f"these are not the proofs that {self.rule} needs")
        return Step(
            self.rule, self.goal.claim, self.goal.hypotheses, proofs, self.wording, self.about, self.trusts, _SEAL
        )


def _reduces(
    rule: str, goal: Goal, subgoals: Sequence[Goal], wording: str, *about: Term, trusts: str | None = None
) -> Reduction:
    """For the kernel's rules alone: each call is a claim that the subgoals imply the goal."""
    return Reduction(rule, goal, tuple(subgoals), wording, about, trusts, _SEAL)
