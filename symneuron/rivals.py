"""Second thoughts about a verdict on typed text: it stands only if no other reasonable reading would change it."""

from collections.abc import Iterator

from symneuron.errors import OutOfTime, SymneuronError
from symneuron.meaning import Problem, problem
from symneuron.meaning.conventions import unstated
from symneuron.meaning.names import Survey
from symneuron.notation import Reading, plain
from symneuron.notation.reading import rivals
from symneuron.tactics.decision import Outcome, decide
from symneuron.terms import Term, make, op
from symneuron.terms.build import node, symbol
from symneuron.terms.walk import exceeds, free_symbols, fresh
from symneuron.wording import LONGEST_LINE

_MOST_NODES = 500  # a larger formula was generated, not typed
_MATRIX_LETTERS = frozenset("ABCUVWXY")
_BEYOND_RINGS = op.ALL & ~(op.EQ | op.ADD | op.NEG | op.MUL | op.DOT | op.POW | op.NUMBER | op.SYMBOL)


def reconsidered(reading: Reading, meant: Problem, outcome: Outcome) -> Outcome:
    """The outcome, or else an unknown one that says what to make clear."""
    doubt = None
    if reading.sources and outcome.proof:
        doubt = next(_against_proof(reading, meant), None)
    elif (
        reading.sources
        and outcome.counterexample
        and not exceeds(node(op.AND, reading.claim, *reading.given), _MOST_NODES)
    ):
        doubt = unstated(reading.claim, reading.given, meant) or next(_against_refutation(reading, meant), None)
    return Outcome(reason=doubt) if doubt else outcome


def _decided(claim: Term, given: tuple[Term, ...]) -> Outcome:
    """A reading that makes no sense is no rival."""
    try:
        return decide(problem(claim, given), patience=2)
    except OutOfTime:
        raise
    except (SymneuronError, RecursionError):
        return Outcome(vacuous=True)


def _as_read(rival: Reading, usual: Reading) -> str:
    changed = [t for t in (rival.claim, *rival.given) if t is not usual.claim and t not in usual.given]
    return f"with the reading {', '.join(plain(t, LONGEST_LINE) for t in changed)}; write the one that is meant"


def _declared(names: list[Term], axes: int, reading: Reading) -> tuple[Term, ...]:
    size = fresh(symbol("n"), reading.claim, *reading.given)
    return (*reading.given, *[node(op.IN, name, make(op.SET, (size,) * axes, "R")) for name in names])


def _against_proof(reading: Reading, meant: Problem) -> Iterator[str]:
    for rival in rivals(reading, only_even=True):
        if _decided(rival.claim, rival.given).counterexample:
            yield f"it is true as read, but false {_as_read(rival, reading)}"
    if reading.claim.mask & _BEYOND_RINGS or meant.shapes or exceeds(reading.claim, _MOST_NODES):
        return
    said = free_symbols(*reading.given)
    capitals = [s for s in free_symbols(reading.claim) if s.data in _MATRIX_LETTERS and s not in said]
    if len(capitals) > 1 and _decided(reading.claim, _declared(capitals, 2, reading)).counterexample:
        names = ", ".join(map(plain, capitals))
        yield f"it is true of numbers, but false of matrices; declare {names} \\in \\mathbb{{R}}, or their shapes"


def _against_refutation(reading: Reading, meant: Problem) -> Iterator[str]:
    for rival in rivals(reading):
        outcome = _decided(rival.claim, rival.given)
        if not (outcome.counterexample or outcome.vacuous):
            yield f"it is false as read, but {'' if outcome.proof else 'perhaps '}true {_as_read(rival, reading)}"
    survey = Survey([reading.claim, *reading.given])
    wholes = [s for s in survey.lone if s in survey.entries and s not in meant.shapes]
    if wholes and _decided(reading.claim, _declared(wholes, 1, reading)).proof:
        names = ", ".join(map(plain, wholes))
        yield f"it is false of numbers, but true of vectors; declare {names} \\in \\mathbb{{R}}^n if those are meant"
