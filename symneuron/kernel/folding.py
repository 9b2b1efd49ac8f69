"""Decide claims about deep networks in one variable whose layers fold an interval onto itself.

A network of depth m may have 2^m pieces. Here each piece is a copy of [0, 1], and carries just the sums that later
nodes will read. Two pieces that carry the same polynomials have the same future, so only one of them is followed;
if they differ only in how near they have come to failing, the nearer one. All the functions are continuous, so the
pieces can be closed.
"""

from functools import reduce
from itertools import pairwise

from flint import fmpq, fmpq_poly

from symneuron.kernel.line import AFTER, BEFORE, TRUTH, Irrational, cut_at, plainest, signs
from symneuron.kernel.pieces import ZERO, X, power, times
from symneuron.kernel.weights import ARITHMETIC, LINEAR, Sum, Undecided, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time

_MOST_PIECES = 32
_LEAST_DEPTH = 3
_CLOSED = cut_at(fmpq(0), BEFORE), cut_at(fmpq(1), AFTER)
_OPEN = cut_at(fmpq(0), AFTER), cut_at(fmpq(1), BEFORE)

_Operand = tuple[Term, int]  # a node, and the place among its operands
_Sums = dict[_Operand, fmpq_poly]  # what has been added to each operand so far


def is_worthwhile(claim: Term) -> bool:
    """Whether the claim is in the fragment, and a look along its first and its last arguments finds nested kinks."""
    if claim.mask & op.ALL & ~(ARITHMETIC | op.COMPARISONS | op.AND):
        return False
    for step in (1, -1):
        t, depth = claim, 0
        while t.mask & op.KINKS:
            depth += bool(t.op & op.KINKS)
            if depth >= _LEAST_DEPTH:
                return True
            t = next((arg for arg in t.args[::step] if arg.mask & op.KINKS), t.args[0])
    return False


def failure(claim: Term, variable: Term, low: fmpq, high: fmpq) -> fmpq | None:
    """A point of [low, high] where the claim fails, or None if it is defined and true all over. Raises Undecided."""
    operands = _layers(claim)
    users: dict[Term, list[tuple[_Operand, Weight]]] = {t: [] for t in operands}
    for t, sums in operands.items():
        for place, (_, parts) in enumerate(sums):
            for part, weight in parts.items():
                users[part].append(((t, place), weight))

    pieces: list[tuple[fmpq_poly, _Sums]] = [(fmpq_poly([low, high - low]), {})]  # each with the variable on it
    for t, sums in operands.items():
        check_time()
        before, pieces = pieces, []
        for x, carried in before:
            args = [carried.pop((t, place), ZERO) for place in range(len(sums))]
            args = [p + constant if constant else p for p, (constant, _) in zip(args, sums, strict=True)]
            if t.op & op.COMPARISONS and (point := _where_false(t, args[0])) is not None:
                return x(point)
            for onto, value in [(X, x)] if t is variable else _values(t, args):
                own = carried if onto is X else {operand: p(onto) for operand, p in carried.items()}
                for operand, weight in users[t] if value else ():
                    share = value if weight == 1 else value * weight
                    own[operand] = own[operand] + share if operand in own else share
                if not any(_covers(other, own) for _, other in pieces):
                    pieces = [piece for piece in pieces if not _covers(own, piece[1])]
                    pieces.append((x if onto is X else x(onto), own))
        if len(pieces) > _MOST_PIECES:
            raise Undecided
    return None


def _covers(harder: _Sums, easier: _Sums) -> bool:
    """Whether the sums are the same, except that some inequalities have less to spare in the first."""
    if harder == easier:
        return True
    for operand in harder | easier:
        p, q = harder.get(operand, ZERO), easier.get(operand, ZERO)
        if p != q:
            if not operand[0].op & op.ORDERINGS:
                return False
            spare = p - q if operand[0].op & (op.LT | op.LE) else q - p
            if spare.degree() > 1 or spare(0) < 0 or spare(1) < 0:
                return False
    return True


def _layers(claim: Term) -> dict[Term, list[Sum]]:
    """The operands of each node, the shallowest nodes first, so that no value is carried longer than need be."""
    weights = Weights()
    operands: dict[Term, list[Sum]] = {}
    depths: dict[Term, int] = {}
    stack = [(claim, False)]
    while stack:
        t, is_ready = stack.pop()
        if is_ready:
            depths[t] = 1 + max([depths[part] for _, parts in operands[t] for part in parts], default=0)
        elif t not in operands:
            operands[t] = weights.operands(t)
            stack += [(t, True), *[(part, False) for _, parts in operands[t] for part in parts]]
    return {t: operands[t] for t in sorted(depths, key=depths.__getitem__)}


def _values(t: Term, args: list[fmpq_poly]) -> list[tuple[fmpq_poly, fmpq_poly]]:
    """Maps of [0, 1] onto parts of itself that together cover it, and the node's value along each."""
    if t.op == op.RELU:
        return _by_sign(args[0], args[0], ZERO)
    if t.op == op.ABS:
        return _by_sign(args[0], args[0], -args[0])
    if t.op & (op.MAX | op.MIN) and len(args) == 2:
        return _by_sign(args[0] - args[1], *(args if t.op == op.MAX else args[::-1]))
    if t.op & LINEAR:
        return [(X, reduce(times, args))]
    if t.op == op.POW:
        return [(X, power(*args))]
    if t.op & (op.COMPARISONS | op.AND):
        return [(X, ZERO)]
    raise Undecided


def _by_sign(p: fmpq_poly, if_positive: fmpq_poly, otherwise: fmpq_poly) -> list[tuple[fmpq_poly, fmpq_poly]]:
    stretches = signs(p, *_OPEN)
    if len(stretches) == 1:
        return [(X, if_positive if stretches[0][1] > 0 else otherwise)]
    points = [cut[1] for cut, _ in stretches[::2]]  # a root is a stretch of its own, between two others
    if any(isinstance(point, Irrational) for point in points):
        raise Undecided
    # The last part runs backwards, so that the two halves of a fold come out alike.
    maps = [fmpq_poly([a, b - a]) for a, b in [*pairwise(points), (1, points[-1])]]
    values = [if_positive if sign > 0 else otherwise for _, sign in stretches[::2]]
    return [(onto, value(onto)) for onto, value in zip(maps, values, strict=True)]


def _where_false(comparison: Term, gap: fmpq_poly) -> fmpq | None:
    stretches = signs(gap, *_CLOSED)
    for (left, sign), (right, _) in pairwise([*stretches, (_CLOSED[1], 0)]):
        if not TRUTH[comparison.op][sign]:
            if (point := plainest(left, right)) is None:
                raise Undecided
            return point
    return None
