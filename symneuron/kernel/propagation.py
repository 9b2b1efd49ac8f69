"""Bounds carried through a network from its inputs: on its values, or on the difference of two of its values."""

from collections.abc import Iterator, Sequence
from functools import reduce

from flint import fmpq

from symneuron.kernel.comparators import rivals
from symneuron.kernel.weights import ARITHMETIC, LINEAR, MAX_BITS, Undecided, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, ZERO, ascending
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_ZERO, _ONE = fmpq(0), fmpq(1)
_RANGES = {op.SIGMOID: (_ZERO, _ONE), **dict.fromkeys((op.TANH, op.SIN, op.COS), (-_ONE, _ONE))}
_STEEPEST = {op.SIGMOID: fmpq(1, 4), **dict.fromkeys((op.RELU, op.ABS, op.TANH, op.SIN, op.COS), _ONE)}
_WAVERING = op.ABS | op.SIN | op.COS
_FRAGMENT = ARITHMETIC | op.SIGMOID | op.TANH | op.SIN | op.COS | op.ORDERINGS

_Range = tuple[fmpq, fmpq] | None  # None: unbounded
_Pair = tuple[Term, Term]


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether such bounds show that the inequality is defined and true wherever the hypotheses hold."""
    if not claim.op & op.ORDERINGS or claim.mask & op.ALL & ~_FRAGMENT:
        return False
    low, high = ascending(claim)
    strict = claim.op & (op.LT | op.GT)
    try:
        if not strict and (_is_lipschitz(low, high, hypotheses) or _is_monotone(low, high, hypotheses)):
            return all(map(_is_total, postorder(claim, having=op.DIV | op.POW)))
        ranges = _ranges(claim, hypotheses)
    except Undecided:
        return False
    a, b = ranges[low], ranges[high]
    return a is not None and b is not None and bool(a[1] < b[0] if strict else a[1] <= b[0])


def _is_total(t: Term) -> bool:
    """Whether the node is defined if its arguments are."""
    if not t.op & (op.DIV | op.POW):
        return True
    right = fmpq(Weights().constant(t.args[1]))
    return bool(right if t.op == op.DIV else right.q == 1 and right >= 0)


def _difference(t: Term) -> _Pair | None:
    """(a, b) if t is a - b."""
    if t.op == op.ADD and len(t.args) == 2:
        for a, b in (t.args, t.args[::-1]):
            if b.op == op.NEG:
                return a, b.args[0]
    return None


# Values.


def _ranges(claim: Term, hypotheses: Sequence[Term]) -> dict[Term, _Range]:
    """Closed intervals that hold the values of the claim's parts. Raises Undecided unless those are all defined."""
    ranges = _box(hypotheses)
    for t in postorder(*claim.args):
        check_time()
        if not _is_total(t):
            raise Undecided
        if t not in ranges:
            ranges[t] = found = _RANGES.get(t.op) or _mixture(t, ranges) or _range(t, [ranges[u] for u in t.args])
            if found and max(end.height_bits() for end in found) > MAX_BITS:
                raise Undecided
    return ranges


def _box(hypotheses: Sequence[Term]) -> dict[Term, _Range]:
    lows: dict[Term, fmpq] = {}
    highs: dict[Term, fmpq] = {}
    for h in hypotheses:
        if h.op & op.ORDERINGS and not h.mask & op.ALL & ~_FRAGMENT:
            low, high = ascending(h)
            if not low.mask & op.SYMBOL:
                lows[high] = fmpq(Weights().constant(low))
            elif not high.mask & op.SYMBOL:
                highs[low] = fmpq(Weights().constant(high))
    box: dict[Term, _Range] = {t.args[0]: (-high, high) for t, high in highs.items() if t.op == op.ABS}
    return box | {t: (lows[t], high) for t, high in highs.items() if t in lows}


def _mixture(t: Term, ranges: dict[Term, _Range]) -> _Range:
    """z a + (1 - z) b lies between a and b if 0 <= z <= 1, which bounds on its two terms would not show."""
    if t.op != op.ADD or len(t.args) != 2 or any(u.op != op.MUL or len(u.args) != 2 for u in t.args):
        return None
    for first, second in (t.args, t.args[::-1]):
        for z, a in (first.args, first.args[::-1]):
            for rest, b in (second.args, second.args[::-1]):
                if _difference(rest) == (ONE, z):
                    gate, p, q = ranges[z], ranges[a], ranges[b]
                    if gate and p and q and gate[0] >= 0 and gate[1] <= 1:
                        return min(p[0], q[0]), max(p[1], q[1])
    return None


def _range(t: Term, args: list[_Range]) -> _Range:
    if t.op == op.NUMBER:
        return t.value, t.value
    bounded = [each for each in args if each]
    if not args or len(bounded) < len(args):
        return None
    lows, highs = zip(*bounded, strict=True)
    low, high = bounded[0]
    match t.op:
        case op.ADD:
            return sum(lows, _ZERO), sum(highs, _ZERO)
        case op.NEG:
            return -high, -low
        case op.MUL:
            return reduce(_product, bounded)
        case op.DIV if lows[1] == highs[1] != 0:
            return _product(bounded[0], (1 / lows[1], 1 / lows[1]))
        case op.POW if lows[1] == highs[1] == 2:
            return max(low, -high, _ZERO) ** 2, max(-low, high) ** 2
        case op.RELU:
            return max(low, _ZERO), max(high, _ZERO)
        case op.ABS:
            return max(low, -high, _ZERO), max(-low, high)
        case op.MAX:
            return max(lows), max(highs)
        case op.MIN:
            return min(lows), min(highs)
    return None


def _product(a: tuple[fmpq, fmpq], b: tuple[fmpq, fmpq]) -> tuple[fmpq, fmpq]:
    corners = [p * q for p in a for q in b]
    if max(corner.height_bits() for corner in corners) > MAX_BITS:
        raise Undecided
    return min(corners), max(corners)


# Distances.


def _radii(hypotheses: Sequence[Term]) -> Iterator[tuple[_Pair, Term]]:
    """((a, b), r) if a hypothesis says that |a - b| <= r."""
    for h in hypotheses:
        if h.op & op.ORDERINGS and not h.mask & op.ALL & ~_FRAGMENT:
            low, high = ascending(h)
            if low.op == op.ABS:
                yield _difference(low.args[0]) or (low.args[0], ZERO), high


def _is_lipschitz(low: Term, high: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether low is |f(u) - f(v)|, and high has enough of the distances |uᵢ - vᵢ|, their maxima or their radii."""
    outputs = _difference(low.args[0]) if low.op == op.ABS else None
    if outputs is None:
        return False
    weights = Weights()
    constant, allowed = weights.expand((1, high))
    allowed[ONE] = constant
    moves: dict[_Pair, dict[Term, Weight]] = {}  # |a - b| is at most this weighted sum of the parts of `high`
    nonnegative = {ONE}
    for inputs, radius in _radii(hypotheses):
        weight, part, shift = weights.affine(radius) if radius.mask & op.SYMBOL else (weights.constant(radius), ONE, 0)
        if weight > 0 and not shift and part in allowed:
            moves[inputs] = moves[inputs[::-1]] = {part: weight}
            nonnegative.add(part)
    for part, weight in allowed.items():
        if weight < 0:
            return False
        for distance in () if part in nonnegative else part.args if part.op == op.MAX else (part,):
            pair = _difference(distance.args[0]) if distance.op == op.ABS else None
            if pair is None:
                return False
            moves[pair] = moves[pair[::-1]] = {part: 1}
    stack = [outputs]
    while stack:
        check_time()
        pair = stack.pop()
        if pair not in moves:
            step = _step(*pair, weights)
            if step is None:
                return False
            factor, is_sum, inner = step
            if missing := [each for each in inner if each not in moves]:
                stack += [pair, *missing]
                continue
            total = moves.setdefault(pair, {})
            for each in inner:
                for part, weight in moves[each].items():
                    so_far = total.get(part, 0)
                    total[part] = so_far + abs(factor) * weight if is_sum else max(so_far, weight)
    return all(weight <= allowed[part] for part, weight in moves[outputs].items())


def _is_monotone(low: Term, high: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether the sides are one network, and each input has moved in the direction that raises its output."""
    known = {ascending(h) for h in hypotheses if h.op & op.ORDERINGS}
    weights = Weights()
    pending = [(low, high)]
    for pair in pending:
        check_time()
        if pair not in known:
            known.add(pair)  # by induction on the size, since its arguments are pending
            step = _step(*pair, weights)
            if step is None or (step[2] and pair[0].op & _WAVERING):
                return False
            pending += [each if step[0] > 0 else each[::-1] for each in step[2]]
    return True


def _step(a: Term, b: Term, weights: Weights) -> tuple[Weight, bool, list[_Pair]] | None:
    """(c, True, pairs) if |a - b| is at most |c| times the sum of their distances; with False, at most the largest.

    Unless a is one of `_WAVERING`, it rises with the first of each pair, or falls if c < 0.
    """
    if a is b:
        return 0, True, []
    if a.op == op.ADD and len(a.args) == 2 and b in a.args and not a.args[a.args[0] is b].mask & op.KINKS:
        return 1, True, [(a.args[a.args[0] is b], ZERO)]
    if b.op == op.ADD and len(b.args) == 2 and a in b.args and not b.args[b.args[0] is a].mask & op.KINKS:
        return 1, True, [(ZERO, b.args[b.args[0] is a])]
    if a.op != b.op or len(a.args) != len(b.args):
        return None
    if (p := rivals(a)) and (q := rivals(b)) and p[0] == q[0]:
        return 1, False, list(zip(p[1], q[1], strict=True))
    if a.op == op.ADD or a.op in _STEEPEST:
        return _STEEPEST.get(a.op, 1), True, list(zip(a.args, b.args, strict=True))
    if a.op & LINEAR and (u := weights.multiple(a)) and (v := weights.multiple(b)) and u[0] == v[0]:
        return u[0], True, [(u[1], v[1])]
    return None
