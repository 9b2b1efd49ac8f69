"""Which case split would simplify a goal."""

from collections.abc import Iterator

from flint import fmpq

from symneuron.kernel import Goal
from symneuron.kernel.context import Context
from symneuron.kernel.normal import MOST_COMPARED
from symneuron.kernel.signs import NONZERO
from symneuron.terms import Term, number, op
from symneuron.terms.build import MINUS_ONE, ZERO, is_infinite, node
from symneuron.terms.walk import exceeds, free_symbols, postorder

_PIECEWISE = op.ABS | op.CASES | op.DELTA | op.POW | op.BINDERS


def residual(goal: Goal) -> Term:
    """The difference of the two sides, in normal form."""
    return goal.context.term(goal.context.gap(goal.claim))


def has_more_than(t: Term, kinks: int) -> bool:
    """A maximum of n arguments counts as n - 1 kinks."""
    branching = op.KINKS | op.CASES
    if exceeds(t, kinks, branching):
        return True
    return sum(max(1, len(u.args) - 1) for u in postorder(t, having=op.KINKS) if u.op & op.KINKS) > kinks


def kink_to_show(goal: Goal, most: int) -> Term | None:
    """The innermost open case of a short identity with a few kinks. A lecture writes those out, needed or not."""
    claim, context = goal.claim, goal.context
    if context.absurd or claim.op != op.EQ or claim.mask & (op.BINDERS | op.CASES | op.INFINITY) or exceeds(claim, 30):
        return None
    kinks = [t for t in postorder(claim, having=op.KINKS) if t.op & op.KINKS]
    for t in kinks if len(kinks) <= most else ():
        a, b = (*t.args, ZERO)[:2]
        case = node(op.GT, b, a) if a is ZERO else node(op.GT, a, b)
        if context.sign(context.gap(case)) & NONZERO == NONZERO and context.holds(case) is None and context.is_total(t):
            return case
    return None


def splits(context: Context, t: Term) -> list[Term]:
    """Statements on which the normal form `t` branches, innermost first."""
    outside = [u for u in postorder(t, having=_PIECEWISE, closed=op.BINDERS | op.CASES) if u.op & _PIECEWISE]
    found = [case for u in outside for case in _of_atom(context, u)]
    return [case for case in dict.fromkeys(found) if context.holds(case) is None]


def _of_atom(context: Context, t: Term) -> Iterator[Term]:
    u = t.args[0]
    if t.op == op.ABS:
        yield node(op.GT, u, ZERO)
    elif t.op == op.DELTA:
        yield node(op.EQ, *t.args)
    elif t.op == op.CASES:
        yield from undecided(context, t.args[1])
    elif t.op == op.POW and t.args[1].op != op.NUMBER and u is not MINUS_ONE:
        yield node(op.GT if context.sign_of(u) & NONZERO == NONZERO else op.EQ, u, ZERO)
    elif t.op & op.RANGED and not any(map(is_infinite, t.args[2:])):
        yield from _under_sum(context, t)


def undecided(context: Context, s: Term) -> Iterator[Term]:
    """The parts of an open statement, each after the splits that its sides call for."""
    if context.holds(s) is not None:
        return
    if s.op & op.COMPARISONS and not s.mask & (op.INFINITY | op.LIMIT):
        yield from splits(context, context.term(context.gap(s)))
    if s.op & (op.AND | op.OR | op.NOT | op.IMPLIES):
        for part in s.args[: 1 if s.op == op.IMPLIES else None]:
            yield from undecided(context, part)
    elif s.op != op.DEFINED:
        yield s


def _under_sum(context: Context, t: Term) -> Iterator[Term]:
    """Whether the range is empty, and the cases inside that do not depend on the index."""
    yield node(op.LE, t.args[2], t.args[3])
    if t.args[0].mask & (op.ABS | op.CASES | op.POW):
        free = free_symbols(t)
        for u in postorder(t.args[0], having=op.ABS | op.CASES | op.POW):
            part = u.args[1] if u.op == op.CASES else u.args[0] if u.op & (op.ABS | op.POW) else None
            if part is not None and all(s in free for s in free_symbols(part)) and context.is_total(part):
                yield from _of_atom(context, u)


def in_hypotheses(goal: Goal, t: Term) -> list[Term]:
    """Splits on the disjunctions, and on the branching equations, that speak of something in `t`."""
    context = goal.context
    symbols = free_symbols(t)
    found: list[Term] = []
    for h in context.open:
        if not symbols or any(s in symbols for s in free_symbols(h)):
            found += [case for case in undecided(context, h) if context.is_total(case)][:1]
    for h in goal.hypotheses:
        for part in h.args if h.op == op.AND else [h]:
            if part.op == op.EQ and part.mask & (op.KINKS | op.CASES) and not part.mask & (op.LIMIT | op.INFINITY):
                found += splits(context, context.term(context.gap(part)))[:1]
    return found


def parities(t: Term) -> list[Term]:
    """Whether each exponent of -1 is even. Such a split would spoil an induction, so it comes after."""
    powers = postorder(t, having=op.POW, closed=op.BINDERS | op.CASES)
    return [node(op.GT, u, ZERO) for u in powers if u.op == op.POW and u.args[0] is MINUS_ONE]


def among_rivals(context: Context, t: Term) -> list[Term]:
    """Splits that take an argument from a maximum that is an atom. The solver mostly does without them."""
    maxima = [u for u in postorder(t, having=op.MAX, closed=op.BINDERS | op.CASES) if u.op == op.MAX]
    found = [node(op.GT, *u.args[:2]) for u in maxima if len(u.args) <= MOST_COMPARED]
    return [case for case in found if context.holds(case) is None]


def around_fraction(context: Context, point: dict[Term, fmpq]) -> Term | None:
    """A split that excludes this point, if it gives a fraction to an integer."""
    fractions = ((n, value) for n, value in point.items() if n in context.integers and value.denominator != 1)
    return next((node(op.LE, n, number(fmpq(value.floor()))) for n, value in fractions), None)
