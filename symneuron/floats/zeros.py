"""Where a term changes its behaviour as one input moves: its kinks, its poles and the edges of its domain."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from flint import arb

from symneuron.floats.exact import Exact, moved
from symneuron.floats.formats import Scale
from symneuron.floats.landmarks import beside, signed
from symneuron.terms import Term, op
from symneuron.terms.precision import precision
from symneuron.terms.walk import fold, postorder, rewrite, substitute

_EXPONENTIALS = op.EXP | op.SIGMOID | op.TANH
_SCAN = [0.0, *signed([0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 30, 100, 1e3, 1e5, 1e9, 1e30, 1e300, 1e-2, 1e-5, 1e-20, 1e-300])]


def _undifferentiated(t: Term) -> Term:
    return substitute(t.args[0], {t.args[1]: t.args[2]}) if t.op == op.DERIVATIVE else t


def switches(*roots: Term) -> list[Term]:
    """The terms at whose zeros something changes, inner ones first."""
    found: list[Term] = []
    for t in _nodes(roots):
        if t.op & (op.RELU | op.ABS | op.LOG | op.POW | _EXPONENTIALS):
            found.append(t.args[0])
        elif t.op == op.DIV:
            found.append(t.args[1])
        elif t.op & (op.MAX | op.MIN | op.COMPARISONS | op.DELTA):
            found += [a - b for a, b in combinations(t.args[:8], 2)]
    return [t for t in dict.fromkeys(found) if t.mask & op.SYMBOL]


def exponents_in(*roots: Term) -> list[Term]:
    """The terms that an implementation is likely to pass to exp."""
    return list(dict.fromkeys(t.args[0] for t in _nodes(roots) if t.op & _EXPONENTIALS))


def _nodes(roots: Sequence[Term]) -> list[Term]:
    plain = [rewrite(root, _undifferentiated, having=op.DERIVATIVE) for root in roots]
    return postorder(*plain, closed=op.BINDERS)


def is_affine(term: Term, variable: Term) -> bool:
    def degree(t: Term, below: list[int]) -> int:
        if t is variable or not any(below):
            return int(t is variable)
        if t.op & (op.ADD | op.NEG):
            return max(below)
        return sum(below) if t.op == op.MUL else below[0] if t.op == op.DIV and not below[1] else 2

    return fold(term, degree) < 2


class Switch:
    """Finds where a term takes given values along one axis."""

    def __init__(self, term: Term, symbols: Sequence[Term]) -> None:
        self.exact = Exact(term, symbols)
        self.affine = {k: is_affine(term, symbols[k]) for k in self.exact.uses}

    def crossings(
        self, base: Sequence[float], k: int, scale: Scale, levels: Sequence[float] = (0,), hints: Sequence[float] = ()
    ) -> Iterator[float]:
        """Members of the scale within one step of a crossing. `hints` are places where the term may turn round."""

        def value(x: float) -> arb | None:
            return self.exact.estimate(moved(base, k, x))

        if self.affine[k]:
            # A second point as far out as the others keeps the slope from drowning in them.
            reach = max(1.0, *map(abs, base))
            start, end = value(0.0), value(reach)
            if start is not None and end is not None and start != end:
                with precision(128):
                    roots = [float((level - start) * reach / (end - start)) for level in levels]
                yield from (scale.round(root) for root in roots if abs(root) <= scale.largest)
            return
        places = sorted({*map(scale.round, _SCAN), *[x for hint in hints for x in beside(scale, hint)]})
        scan = [(x, y) for x in places if (y := value(x)) is not None]
        for level in levels:
            for (a, here), (b, there) in pairwise(scan):
                if (here > level) != (there > level) or (here < level) != (there < level):
                    inside, outside, side = (a, b, here > level) if here != level else (b, a, there > level)

                    def same_side(x: float, level: float = level, side: bool = side) -> bool:
                        y = value(x)
                        return y is not None and (y > level if side else y < level)

                    yield scale.bisect(inside, outside, same_side)
