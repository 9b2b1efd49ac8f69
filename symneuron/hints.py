"""What would make a refuted claim true. Each guess is decided like any claim, and only proved ones are told."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations, islice

from flint import arb, fmpq

from symneuron import edits
from symneuron.errors import OutOfTime, SymneuronError
from symneuron.meaning import formula, problem
from symneuron.notation import Reading, plain
from symneuron.refute import NoValue, Point, evaluate
from symneuron.tactics.decision import decide
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, TWO, ZERO, call, node
from symneuron.terms.clock import time_limit
from symneuron.terms.precision import precision
from symneuron.terms.walk import exceeds, free_symbols, postorder, rewrite

Guess = tuple[str, Term, tuple[Term, ...]]  # what to tell, the new claim, and hypotheses to add

_MOST_HINTS = 2
_MOST_GUESSES = 120
_MOST_NODES = 150
_LIMIT_S = 3.0
_REVERSED = {op.LT: op.GT, op.GT: op.LT, op.LE: op.GE, op.GE: op.LE}
_EDITS = (edits.unmarked, edits.signs, edits.numerals, edits.reordered, edits.transposed)
_WEAKER = {op.LT: op.LE, op.GT: op.GE}


def repairs(reading: Reading) -> tuple[str, ...]:
    claim = reading.claim
    if not claim.op & (op.COMPARISONS | op.APPROX) or exceeds(claim, _MOST_NODES):
        return ()
    found = []
    with suppress(OutOfTime), time_limit(_LIMIT_S):
        for guesses in (chain(_whole_side(reading), _local_slips(claim)), _restrictions(reading)):
            for text, changed, extra in islice(guesses, _MOST_GUESSES):
                try:
                    proved = decide(problem(changed, reading.given + extra), patience=2).proof
                except OutOfTime:
                    raise
                except (SymneuronError, RecursionError):
                    continue
                if proved:
                    found.append(text)
                    break
    return tuple(found[:_MOST_HINTS])


def _whole_side(reading: Reading) -> Iterator[Guess]:
    claim = reading.claim
    left, right = claim.args
    if claim.op in _WEAKER:
        yield (
            f"true with {'≤' if claim.op == op.LT else '≥'}: the two sides can be equal",
            node(_WEAKER[claim.op], left, right),
            (),
        )
    if claim.op in _REVERSED:
        yield "the inequality is the wrong way round", node(_REVERSED[claim.op], left, right), ()
        return
    yield from _other_bases(claim)
    yield from _right_value(reading)
    yield "the right side has the wrong sign", node(claim.op, left, -right), ()
    sizes = [t.args[3] for t in postorder(claim, having=op.SUM) if t.op == op.SUM and t.args[3].op == op.SYMBOL]
    for factor in dict.fromkeys([TWO, number(4), number(3), *sizes]) if claim.op == op.EQ else ():
        for wording, scaled in (("too small", factor * right), ("too large", right / factor)):
            yield f"off by a factor of {plain(factor)}: the right side is {wording}", node(op.EQ, left, scaled), ()


def _other_bases(claim: Term) -> Iterator[Guess]:
    for base in (2, 10):
        if (changed := _to_base(claim, number(base))) is not claim:
            yield rf"true if log is to base {base}: write \log_{{{base}}}, as \log alone is ln", changed, ()


def _to_base(claim: Term, base: Term) -> Term:
    return rewrite(claim, lambda t: call("logbase", *t.args, base) if t.data == "log" else t)


def _right_value(reading: Reading) -> Iterator[Guess]:
    """For a computation, the left side to as many places as the right side has."""
    left, right = reading.claim.args
    literal = right.args[0] if right.op == op.NEG else right
    if not literal.op & (op.NUMBER | op.DECIMAL):
        return
    try:
        value = evaluate(formula(left, reading.given).entry, Point.of({}), 256)
    except (SymneuronError, NoValue, KeyError):
        return
    if isinstance(value, fmpq) and value.height_bits() < 16 and reading.claim.op == op.EQ:
        yield f"the value is {value}", node(op.EQ, left, number(value)), ()
    places = min(literal.data[1], 30) if literal.op == op.DECIMAL else 3
    with precision(256):
        ball = arb(value)
        digits = (ball * 10**places + fmpq(1, 2)).floor().unique_fmpz() if abs(ball) < 10**30 else None
    if digits is not None:
        size = make(op.DECIMAL, (), (abs(int(digits)), places))
        rounded = -size if digits < 0 else size
        yield f"the value is ≈ {plain(rounded)}", node(op.APPROX, left, rounded), ()


def _local_slips(claim: Term) -> Iterator[Guess]:
    """One small change to one part, the right side first."""
    for k in (1, 0):
        for side in dict.fromkeys(side for edit in _EDITS for side in edits.anywhere(claim.args[k], edit)):
            changed = make(claim.op, (claim.args[0], side) if k else (side, claim.args[1]))
            yield f"true with {plain(side, 120)} on the {'right' if k else 'left'}", changed, ()


def _restrictions(reading: Reading) -> Iterator[Guess]:
    """One more hypothesis, the weakest first."""
    arrays = {
        h.args[0]: h.args[1].args
        for g in reading.given
        for h in postorder(g)
        if h.op == op.IN and h.args[1].data == "R"
    }
    heads = [t.args[0] for t in postorder(reading.claim) if t.op & (op.INDEX | op.APPLY)]
    names = [s for s in free_symbols(reading.claim, *reading.given) if s not in heads][:6]
    sums = [t for t in postorder(reading.claim) if t.op & op.RANGED]
    sizes = free_symbols(*(size for shape in arrays.values() for size in shape), *(t.args[3] for t in sums))
    scalars = [s for s in names if not arrays.get(s) and s not in sizes]
    tests = ((op.NE, ZERO), (op.GE, ZERO), (op.GT, ZERO), (op.LE, ZERO), (op.GE, ONE), (op.LE, ONE), (op.GE, -ONE))
    conditions = [node(test, x, bound) for test, bound in tests for x in scalars]
    conditions += [node(test, a, b) for a, b in combinations(scalars, 2) for test in (op.LE, op.GE)]
    conditions += [node(op.EQ, s, node(op.TRANSPOSE, s)) for s in names if len(arrays.get(s, ())) == 2]
    conditions += [node(op.GE, n, least) for least in (ONE, TWO) for n in sizes]
    for condition in conditions:
        yield f"holds if {plain(condition)}", reading.claim, (condition,)
