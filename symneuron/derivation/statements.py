"""Named statements, checked the first time that anyone asks."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from textwrap import indent
from typing import Any

from symneuron.derivation import chain, text
from symneuron.derivation.context import Formula, located, read_statement
from symneuron.derivation.failure import StepError
from symneuron.derivation.record import SIGNS, Place, Proof, caller
from symneuron.display import Typeset
from symneuron.errors import SymneuronError
from symneuron.narration import spell_point
from symneuron.notation import Reading
from symneuron.terms import Term, op
from symneuron.verdict import Status, Verdict
from symneuron.verifier import verify


class FloatCheck:
    """Float code to hold against a theorem, or against a `formula` of it. `options` go to `check_float`."""

    def __init__(
        self,
        implementation: Callable[..., Any],
        formula: Formula | None = None,
        given: Formula | Iterable[Formula] = (),
        **options: Any,
    ) -> None:
        self.implementation, self.formula = implementation, formula
        self.given, self.options = chain.listed(given), options


Floats = Callable[..., Any] | FloatCheck | Iterable[Callable[..., Any] | FloatCheck]


@dataclass(frozen=True, eq=False, repr=False)
class Statement(Typeset):
    """What theorems and errata share."""

    name: str
    title: str
    prose: str
    place: Place
    written: tuple[Formula, tuple[Formula, ...]]  # the claim and the hypotheses, as the author gave them

    @cached_property
    def _reading(self) -> Reading:
        with located(self.place):
            return read_statement(*self.written)

    @property
    def claim(self) -> Term:
        return self._reading.claim

    @property
    def given(self) -> tuple[Term, ...]:
        return self._reading.given

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.title}>"


@dataclass(frozen=True, eq=False, repr=False)
class Theorem(Statement):
    """A claim with its derivation. It is true, as a bool, only if proved."""

    body: Callable[[chain.Derivation], object] = lambda d: None
    floats: tuple[FloatCheck, ...] = ()
    timeout: float = 5.0

    @cached_property
    def _outcome(self) -> Proof | StepError:
        try:
            derivation = chain.Derivation.towards(self.claim, self.given, self.timeout, self.place)
            self.body(derivation)
            return derivation.proof
        except StepError as failure:
            return failure

    @property
    def proof(self) -> Proof:
        """The checked proof. Raises the StepError of the first bad step."""
        if isinstance(self._outcome, StepError):
            raise self._outcome
        return self._outcome

    @property
    def failure(self) -> StepError | None:
        return self._outcome if isinstance(self._outcome, StepError) else None

    @cached_property
    def verdict(self) -> Verdict:
        """What `verify` makes of the bare claim, without the derivation."""
        with located(self.place):
            return verify(self.claim, self.given, self.timeout)

    @property
    def status(self) -> Status:
        """A false step does not make the claim false: that takes a counterexample to the claim itself."""
        if self.failure is None:
            return Status.PROVED
        return Status.REFUTED if self.verdict.status is Status.REFUTED else Status.UNKNOWN

    @property
    def provided(self) -> tuple[str, ...]:
        return () if self.failure else self.proof.provided

    def __bool__(self) -> bool:
        return self.failure is None

    def __str__(self) -> str:
        if self.failure:
            return f"{text.heading('Theorem', self)}\nNot proved: {self.failure}"
        end = f"Proved, provided {', '.join(self.provided)}." if self.provided else "Proved."
        return f"{text.heading('Theorem', self)}\nProof\n{indent(text.argument(self.proof), '  ')}\n{end}"

    @property
    def formula(self) -> Term:
        """The side that float code computes: the right one, unless that is a constant."""
        if self.claim.op not in SIGNS:
            raise SymneuronError(f"{self.place}: {self.name} has no two sides; give FloatCheck(code, formula=...)")
        left, right = self.claim.args
        return right if right.mask & op.SYMBOL else left

    def at(self, **values: Formula) -> Instance:
        """This theorem with formulas for some of its variables, to cite as `using=`."""
        return Instance(self, tuple(values.items()))


@dataclass(frozen=True)
class Instance:
    theorem: Theorem
    values: tuple[tuple[str, Formula], ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Erratum(Statement):
    """A claim that is printed somewhere and false. It is true, as a bool, only if refuted and corrected."""

    correction: Theorem

    @cached_property
    def verdict(self) -> Verdict:
        with located(self.place):
            return verify(self.claim, self.given, self.correction.timeout)

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def provided(self) -> tuple[str, ...]:
        return self.verdict.provided

    @property
    def failure(self) -> StepError | None:
        if self.status is Status.REFUTED:
            return self.correction.failure
        return StepError("this erratum is not refuted", self.claim, self.place, self.verdict)

    def __bool__(self) -> bool:
        return self.failure is None

    def __str__(self) -> str:
        if self.failure:
            return f"{text.heading('Erratum', self)}\n{self.failure}"
        point = self.verdict.counterexample
        where = f"False at {spell_point(point)}." if point else "False."
        return f"{text.heading('Erratum', self)}\n{where} The correction:\n\n{self.correction}"


def theorem(
    title: str,
    claim: Formula,
    given: Formula | Iterable[Formula] = (),
    *,
    floats: Floats = (),
    name: str | None = None,
    timeout: float = 5.0,
) -> Callable[[Callable[..., object]], Theorem]:
    """Turn a function into a theorem: its docstring is the prose, and its body writes the derivation `d`.

    A function without parameters leaves the whole proof to `verify`.
    """
    checks = tuple(check if isinstance(check, FloatCheck) else FloatCheck(check) for check in chain.listed(floats))
    place = caller()

    def define(function: Callable[..., object]) -> Theorem:
        body = function if inspect.signature(function).parameters else lambda d: function()
        written = claim, chain.listed(given)
        return Theorem(name or function.__name__, title, _prose(function), place, written, body, checks, timeout)

    return define


def erratum(
    title: str, claim: Formula, given: Formula | Iterable[Formula] = (), *, correction: Theorem
) -> Callable[[Callable[[], object]], Erratum]:
    """Turn a function with a docstring into an erratum: a claim that must stay refuted, beside its correction."""
    if not isinstance(correction, Theorem):
        raise SymneuronError(f"the correction of {title!r} must be a theorem, not {correction!r}")
    place, written = caller(), (claim, chain.listed(given))
    return lambda function: Erratum(function.__name__, title, _prose(function), place, written, correction)


def _prose(function: Callable[..., object]) -> str:
    return " ".join((function.__doc__ or "").split())
