"""Decide claims about piecewise polynomials in one real variable, by an exact sweep over their breakpoints."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import islice
from operator import itemgetter
from typing import Any

from flint import fmpq, fmpq_poly

from symneuron.kernel.line import END, START, Cut, plainest, signs
from symneuron.kernel.weights import ARITHMETIC, MAX_BITS, Undecided, Weight, Weights
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time

# A function on a window of the line: (cut, its value from there to the next cut), the first cut being the window's.
# The values are polynomials or, for a statement, 0 and 1.
Pieces = list[tuple[Cut, Any]]

MAX_PIECES = 1 << 21  # in all the functions of one claim
MAX_DEGREE = 64

_FRAGMENT = ARITHMETIC | op.CASES | op.COMPARISONS | op.TRUE | op.NOT | op.AND | op.OR | op.IMPLIES
_MAY_BE_UNDEFINED = op.DIV | op.POW | op.CASES
# Indexed by the sign of left minus right: 0, 1, -1.
_TRUTH = {op.EQ: (1, 0, 0), op.NE: (0, 1, 1), op.LT: (0, 0, 1), op.LE: (1, 0, 1), op.GT: (0, 1, 0), op.GE: (1, 1, 0)}
_ZERO, _X = fmpq_poly(), fmpq_poly([0, 1])
_cut = itemgetter(0)


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it fails, or False.

    Hypotheses outside the fragment are ignored, so the point is only a candidate.
    """
    symbols = claim.mask & ~op.ALL
    if claim.mask & op.ALL & ~_FRAGMENT or symbols.bit_count() != 1:
        return False
    variable = claim
    while variable.args:
        variable = next(arg for arg in variable.args if arg.mask & symbols)

    domain: Pieces = [(START, 1)]
    for hypothesis in hypotheses:
        if not hypothesis.mask & ~(_FRAGMENT | symbols):
            with suppress(Undecided):
                holds = _Sweep(variable, [(START, 1)]).function(hypothesis)
                domain = _joined((cut, a & b) for cut, a, b in _aligned(domain, holds))
    if not any(inside for _, inside in domain):
        return True
    sweep = _Sweep(variable, domain)
    try:
        truth = sweep.function(claim)
    except Undecided:
        return False
    failures = sweep.where_false(truth)
    points = [point for left, right in failures[:64] if (point := plainest(left, right)) is not None]
    if points:
        return {variable: min(points, key=lambda q: (q.q, abs(q), q < 0))}
    return not failures


class _Sweep:
    """Works out terms as Pieces, on the least interval that holds the domain."""

    def __init__(self, variable: Term, domain: Pieces) -> None:
        self._domain = domain if domain[0][1] else domain[1:]
        self._start, self._end = self._domain[0][0], END
        if not domain[-1][1]:
            self._domain, self._end = self._domain[:-1], domain[-1][0]
        self._known: dict[Term, Pieces] = {variable: [(self._start, _X)]}
        self._weights = Weights()
        self._room = MAX_PIECES

    def function(self, root: Term) -> Pieces:
        """The term on the window. Raises Undecided unless it is defined all over the domain."""
        known = self._known
        stack: list[tuple[Term, Any]] = [(root, None)]
        while stack:
            t, sums = stack.pop()
            if t in known:
                continue
            if sums is None:
                sums = self._operands(t)
                if missing := [(part, None) for _, parts in sums for part in parts if part not in known]:
                    stack.append((t, sums))
                    stack += missing
                    continue
            check_time()
            known[t] = f = self._apply(t, [self._sum(constant, parts) for constant, parts in sums])
            self._room -= len(f)
            if self._room < 0:
                raise Undecided
        return known[root]

    def where_false(self, truth: Pieces) -> list[tuple[Cut, Cut]]:
        """The intervals of the domain on which a statement fails."""
        failing = _joined((cut, inside > holds) for cut, inside, holds in _aligned(self._domain, truth))
        return [(left, right) for (left, fails), right in zip(failing, self._ends(failing), strict=True) if fails]

    def _ends(self, f: Pieces) -> list[Cut]:
        return [self._end] if len(f) == 1 else [*map(_cut, islice(f, 1, None)), self._end]

    def _operands(self, t: Term) -> list[tuple[Weight, dict[Term, Weight]]]:
        """The weighted sums from which `_apply` makes t."""
        expand, args = self._expand, t.args
        if t.op & op.COMPARISONS:
            return [expand([(1, args[0]), (-1, args[1])])]
        if t.op == op.ADD:
            return [expand([(1, arg) for arg in args])]
        if t.op & (op.NEG | op.MUL | op.DIV) and (scaled := self._weights.multiple(t)):
            return [expand([scaled])]
        if t.op == op.CASES:
            branches = list(args)
            while branches[-1].op == op.TRUE and branches[-2].op == op.CASES:  # a chain of "else if" is one sweep
                branches[-2:] = branches[-2].args
            args = tuple(branches)
        return [(0, {arg: 1}) if arg.op & op.STATEMENTS else expand([(1, arg)]) for arg in args]

    def _expand(self, terms: list[tuple[Weight, Term]]) -> tuple[Weight, dict[Term, Weight]]:
        """Parts that cancel are never worked out, unless that is needed to know that they are defined."""
        constant, parts = self._weights.expand(terms)
        if not all(parts.values()):
            parts = {part: weight for part, weight in parts.items() if weight or part.mask & _MAY_BE_UNDEFINED}
        return constant, parts

    def _sum(self, constant: Weight, parts: dict[Term, Weight]) -> Pieces:
        """Adds up the changes at each cut, so that many functions of few pieces cost their size."""
        known = self._known
        if len(parts) == 1:
            ((part, weight),) = parts.items()
            f = known[part] if weight == 1 else [(cut, p * weight) for cut, p in known[part]]
            return [(cut, p + constant) for cut, p in f] if constant else f
        total = _ZERO + constant
        changes: Pieces = []
        for part, weight in parts.items():
            f = known[part]
            before = f[0][1]
            total += before * weight
            for cut, p in f[1:]:
                changes.append((cut, (p - before) * weight))
                before = p
            check_time()
            if len(changes) > self._room:
                raise Undecided
        return _joined(_accumulated(self._start, total, changes)) if changes else [(self._start, total)]

    def _apply(self, t: Term, args: list[Pieces]) -> Pieces:
        if t.op & op.COMPARISONS:
            truth, (f,) = _TRUTH[t.op], args
            return _joined(
                (cut, truth[sign])
                for (left, p), right in zip(f, self._ends(f), strict=True)
                for cut, sign in signs(p, left, right)
            )
        match t.op:
            case op.ADD | op.NEG | op.DIV:
                return args[0]
            case op.RELU:
                return self._rectified(args[0], lambda p: _ZERO)
            case op.ABS:
                return self._rectified(args[0], fmpq_poly.__neg__)
            case op.MAX | op.MIN:
                return _in_pairs(args, lambda f, g: self._extreme(f, g, 1 if t.op == op.MAX else -1))
            case op.MUL:
                return _in_pairs(args, lambda f, g: _joined((cut, _times(p, q)) for cut, p, q in _aligned(f, g)))
            case op.POW:
                return _joined((cut, _power(p, n)) for cut, p, n in _aligned(*args))
            case op.CASES:
                return self._cases(args[0::2], args[1::2])
            case op.TRUE:
                return [(self._start, 1)]
            case op.NOT:
                return [(cut, 1 - a) for cut, a in args[0]]
            case op.AND:
                return _in_pairs(args, lambda f, g: _joined((cut, a & b) for cut, a, b in _aligned(f, g)))
            case op.OR:
                return _in_pairs(args, lambda f, g: _joined((cut, a | b) for cut, a, b in _aligned(f, g)))
            case op.IMPLIES:
                return _joined((cut, int(a <= b)) for cut, a, b in _aligned(*args))
        raise Undecided  # a second symbol

    def _rectified(self, f: Pieces, if_negative: Callable[[fmpq_poly], fmpq_poly]) -> Pieces:
        found: Pieces = []
        for (left, p), right in zip(f, self._ends(f), strict=True):
            stretches, first = signs(p, left, right), True
            for cut, sign in stretches:
                # Either formula is right at a root, so the stretch before it, or else the one after, takes it in.
                if sign or len(stretches) == 1:
                    value = p if sign > 0 else if_negative(p)
                    if not found or value != found[-1][1]:
                        found.append((left if first else cut, value))
                    first = False
            check_time()
        return found

    def _extreme(self, f: Pieces, g: Pieces, direction: int) -> Pieces:
        both = [(cut, (p, q)) for cut, p, q in _aligned(f, g)]
        return _joined(
            (cut, p if sign == direction else q)
            for (left, (p, q)), right in zip(both, self._ends(both), strict=True)
            for cut, sign in signs(p - q, left, right)
        )

    def _cases(self, values: list[Pieces], conditions: list[Pieces]) -> Pieces:
        """Moves to the right with a heap of the branches whose condition holds, the first branch on top."""
        waiting = [
            (left, branch, right)
            for branch, condition in enumerate(conditions)
            for (left, holds), right in zip(condition, self._ends(condition), strict=True)
            if holds
        ]
        waiting.sort(key=_cut, reverse=True)
        active: list[tuple[int, Cut]] = []
        found: Pieces = []
        covered: Pieces = []
        here = self._start
        while here < self._end:
            while waiting and waiting[-1][0] <= here:
                heappush(active, waiting.pop()[1:])
            while active and active[0][1] <= here:
                heappop(active)
            stop = waiting[-1][0] if waiting else self._end
            covered.append((here, int(bool(active))))
            if active:
                f, stop = values[active[0][0]], min(stop, active[0][1])
                i = bisect_right(f, here, 1, key=_cut)
                found.append((here, f[i - 1][1]))
                while i < len(f) and f[i][0] < stop:
                    found.append(f[i])
                    i += 1
            else:
                found.append((here, _ZERO))  # any value serves outside the domain
            here = stop
        if self.where_false(_joined(covered)):
            raise Undecided
        return _joined(found)


def _joined(pieces: Iterable[tuple[Cut, Any]]) -> Pieces:
    """Without the cuts at which nothing changes."""
    found: Pieces = []
    for count, piece in enumerate(pieces):
        if not count or piece[1] != found[-1][1]:
            found.append(piece)
        if count & 255 == 255:
            check_time()
    return found


def _accumulated(start: Cut, total: fmpq_poly, changes: Pieces) -> Iterator[tuple[Cut, fmpq_poly]]:
    for cut, change in sorted(changes, key=_cut):
        if cut != start:
            yield start, total
            start = cut
        total += change
    yield start, total


def _aligned(f: Pieces, g: Pieces) -> Iterator[tuple[Cut, Any, Any]]:
    """Each cut of either function, with both values from there on."""
    i = j = 0
    cut = f[0][0]
    while cut is not END:
        yield cut, f[i][1], g[j][1]
        in_f = f[i + 1][0] if i + 1 < len(f) else END
        in_g = g[j + 1][0] if j + 1 < len(g) else END
        cut = min(in_f, in_g)
        i += in_f == cut
        j += in_g == cut


def _in_pairs(functions: list[Pieces], combine: Callable[[Pieces, Pieces], Pieces]) -> Pieces:
    """Combines in a balanced tree, which costs n log n where one after another costs n²."""
    queue = deque(functions)
    while len(queue) > 1:
        check_time()
        queue.append(combine(queue.popleft(), queue.popleft()))
    return queue[0]


def _bits(p: fmpq_poly) -> int:
    return int(p.numer().height_bits() + p.denom().bit_length())


def _times(p: fmpq_poly, q: fmpq_poly) -> fmpq_poly:
    if p.degree() + q.degree() > MAX_DEGREE or _bits(p) + _bits(q) > MAX_BITS:
        raise Undecided
    return p * q


def _power(p: fmpq_poly, exponent: fmpq_poly) -> fmpq_poly:
    n = exponent[0]
    if exponent.degree() > 0 or n.q != 1 or n < 0 or n * p.degree() > MAX_DEGREE or n * _bits(p) > MAX_BITS:
        raise Undecided
    return p ** int(n.p) if n else _ZERO + 1
