"""Goals, and the steps that prove them.

A rule turns a goal into a Reduction: a list of subgoals that together imply it. Closing the reduction with a proof
of each gives a Step. There is no other way to get one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NoReturn, Self

from symneuron.errors import Unsupported
from symneuron.kernel.context import Context
from symneuron.notation import plain
from symneuron.terms import Term

_SEAL = object()


class Refused(Unsupported):
    """A rule does not apply to this goal."""


class Undetermined(Refused):
    """A rule would apply if it were known whether a statement holds."""

    def __init__(self, statement: Term, message: str = "") -> None:
        super().__init__(message or f"it depends on whether {plain(statement, 80)}")
        self.statement = statement


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


class _Sealed:
    """A value that only this module makes, and that cannot be changed, subclassed or unpickled."""

    __slots__: tuple[str, ...] = ()

    def __new__(cls, seal: object = None, *values: object) -> Self:
        if seal is not _SEAL:
            raise TypeError(f"only a rule of the kernel can make a {cls.__name__}")
        self = object.__new__(cls)
        for name, value in zip(cls.__slots__, values, strict=True):
            object.__setattr__(self, name, value)
        return self

    def __init_subclass__(cls) -> None:
        if cls.__bases__ != (_Sealed,):
            raise TypeError(f"{cls.__name__} would be a subclass of a sealed class of the kernel")

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    __delattr__ = __setattr__

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled, as nothing would check it when it is read back")

    def __copy__(self, memo: object = None) -> Self:
        return self

    __deepcopy__ = __copy__


class Goal(_Sealed):
    """The claim is true at every point where the hypotheses are true and the claim is defined."""

    __slots__ = ("claim", "hypotheses", "_known")  # noqa: RUF023
    claim: Term
    hypotheses: tuple[Term, ...]
    _known: Goal | Context | None  # its context or, until that is needed, a goal with the first of its hypotheses

    def __new__(cls, claim: Term, hypotheses: Sequence[Term] = ()) -> Self:
        return super().__new__(cls, _SEAL, claim, tuple(hypotheses), None)

    @property
    def context(self) -> Context:
        known = self._known
        if not isinstance(known, Context):
            known = (
                known.context.given(*self.hypotheses[len(known.hypotheses) :]) if known else Context(self.hypotheses)
            )
            object.__setattr__(self, "_known", known)
        return known

    def then(self, claim: Term, *assuming: Term) -> Goal:
        """Another claim under these hypotheses and maybe more. What is known already is not worked out again."""
        _check_type(self, Goal)
        return _Sealed.__new__(Goal, _SEAL, claim, self.hypotheses + assuming, self)

    def __repr__(self) -> str:
        return f"Goal({self.claim!r}, {self.hypotheses!r})"


class Step(_Sealed):
    """A proof that `claim` holds under `hypotheses`. Iterating gives every step in it, parents first."""

    __slots__ = ("rule", "claim", "hypotheses", "premises", "wording", "about", "trusts")  # noqa: RUF023
    rule: str
    claim: Term
    hypotheses: tuple[Term, ...]
    premises: tuple[Step, ...]
    wording: str  # with a {} for each term in `about`
    about: tuple[Term, ...]
    trusts: str | None  # "Z3" or "Arb"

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


class Reduction(_Sealed):
    """The subgoals together imply the goal."""

    __slots__ = ("rule", "goal", "subgoals", "wording", "about", "trusts")  # noqa: RUF023
    rule: str
    goal: Goal
    subgoals: tuple[Goal, ...]
    wording: str
    about: tuple[Term, ...]
    trusts: str | None

    def close(self, *proofs: Step) -> Step:
        _check_type(self, Reduction)
        proved = [(proof.claim, proof.hypotheses) for proof in proofs if type(proof) is Step]
        needed = [(goal.claim, goal.hypotheses) for goal in self.subgoals]
        require(len(proofs) == len(needed) and proved == needed, f"these are not the proofs that {self.rule} needs")
        goal = self.goal
        return Step(_SEAL, self.rule, goal.claim, goal.hypotheses, proofs, self.wording, self.about, self.trusts)


def _check_type(value: object, kind: type) -> None:
    """A look-alike could bring a context or subgoals of its own making."""
    if type(value) is not kind:
        raise TypeError(f"this is no {kind.__name__}")


def _reduces(
    rule: str, goal: Goal, subgoals: Sequence[Goal], wording: str, *about: Term, trusts: str | None = None
) -> Reduction:
    """For the kernel's rules alone: each call is a claim that the subgoals imply the goal."""
    _check_type(goal, Goal)
    return Reduction(_SEAL, rule, goal, tuple(subgoals), wording, about, trusts)
