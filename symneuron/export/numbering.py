"""The steps of a proof, as a reader counts them: from 1, through the cases in order."""

from collections.abc import Collection, Iterator

from symneuron.derivation import Line, Proof
from symneuron.derivation.record import caller
from symneuron.errors import SymneuronError
from symneuron.terms import Term


def steps(proof: Proof) -> list[tuple[Line, tuple[Term, ...]]]:
    """Each line in reading order, with the cases that it is in. A claim that is proved at one go is its own line."""
    if not proof.lines and not proof.cases and proof.closing is not None:
        return [(Line(proof.claim, "", False, (), proof.closing, caller()), ())]
    return list(_steps(proof, ()))


def _steps(proof: Proof, within: tuple[Term, ...]) -> Iterator[tuple[Line, tuple[Term, ...]]]:
    yield from ((line, within) for line in proof.lines)
    for case in proof.cases:
        yield from _steps(case.proof, (*within, case.condition))


def open_steps(proof: Proof) -> list[int]:
    """The numbers of the steps that can be left blank: those with two sides."""
    return [k for k, (line, _) in enumerate(steps(proof), 1) if line.relation]


def require_step(step: object, known: Collection[int]) -> None:
    if type(step) is not int or step not in known:
        choice = f"1 to {len(known)}" if isinstance(known, range) and len(known) > 1 else ", ".join(map(str, known))
        raise SymneuronError(f"there is no step {step!r} here; choose from {choice or 'none'}")
