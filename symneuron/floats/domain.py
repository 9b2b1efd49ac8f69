"""The floats that satisfy the hypotheses. Each input is chosen from what the earlier ones leave it."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

from symneuron.floats.exact import Exact, Values, moved
from symneuron.floats.formats import Format, Scale
from symneuron.floats.landmarks import beside
from symneuron.floats.linear import Row, by_last_input, rows_of
from symneuron.floats.zeros import Switch, switches
from symneuron.terms import Term, op

Pieces = list[tuple[float, float]]  # closed intervals of members, in order
Choice = Callable[[int, Pieces], float]  # picks the k-th input from its pieces

_INTEGER_REACH = 32  # an integer stays this near to its plainest value
_ATTEMPTS = 60


def intersection(a: Pieces, b: Pieces) -> Pieces:
    overlaps = [(max(low, start), min(high, end)) for low, high in a for start, end in b]
    return [(low, high) for low, high in overlaps if low <= high]


def nearest(pieces: Pieces, x: float) -> float:
    candidates = [max(low, min(x, high)) for low, high in pieces]
    above, below = [y for y in candidates if y >= x][:1], [y for y in candidates if y < x][-1:]
    return min(above + below, key=lambda y: abs(y - x))


def scattered(pieces: Pieces, x: float, scale: Scale, random: Random) -> float:
    """x if it is allowed. Otherwise a point of the pieces, at any distance from their ends rather than on them."""
    x = scale.round(x)
    if any(low <= x <= high for low, high in pieces):
        return x
    low, high = random.choice(pieces)
    ends = [(end, way) for end, way in ((low, 1), (high, -1)) if abs(end) < scale.largest] or [(0.0, 1)]
    end, way = random.choice(ends)
    width = high - low
    share = random.random() if random.random() < 0.5 else 2 ** random.uniform(-53, 0)
    distance = abs(x) if abs(x) < width else share * min(width, scale.largest)
    return max(low, min(scale.round(end + way * distance), high))


class _Condition:
    """A hypothesis that is not linear."""

    def __init__(self, hypothesis: Term, symbols: Sequence[Term]) -> None:
        self.exact = Exact(hypothesis, symbols)
        self._switches = [Switch(term, symbols) for term in switches(hypothesis)]

    def pieces(self, base: Sequence[float], k: int, scale: Scale) -> Pieces:
        cuts: list[float] = []
        for switch in self._switches:
            if k in switch.affine:
                cuts += list(switch.crossings(base, k, scale, hints=cuts))
        marks = sorted({-scale.largest, 0.0, scale.largest, *[x for cut in cuts for x in beside(scale, cut)]})
        pieces: Pieces = []
        joined = False
        for x in marks:
            holds = self.exact.holds(moved(base, k, x))
            if holds:
                pieces.append((pieces.pop()[0] if joined else x, x))
            joined = holds
        return pieces


class Domain:
    def __init__(
        self, symbols: Sequence[Term], scales: Sequence[Scale], ranges: Sequence[Pieces], hypotheses: Sequence[Term]
    ) -> None:
        self.scales, self.ranges = scales, list(ranges)
        places = {symbol: k for k, symbol in enumerate(symbols)}
        rows, self._conditions = [], []
        self._tied: set[int] = set()  # inputs in an equation with others
        for hypothesis in hypotheses:
            found = rows_of(hypothesis, places)
            rows += found
            if not found:
                self._conditions.append(_Condition(hypothesis, symbols))
            elif hypothesis.op == op.EQ and len(found[0].inputs) > 1:
                self._tied.update(found[0].inputs)
        origin = (0.0,) * len(symbols)
        self._coupled: list[list[_Condition]] = [[] for _ in symbols]
        for condition in self._conditions:
            uses = condition.exact.uses
            if len(uses) == 1:
                k = uses[0]
                self.ranges[k] = intersection(self.ranges[k], condition.pieces(origin, k, scales[k]))
            elif uses:
                self._coupled[uses[-1]].append(condition)
        for k, pieces in enumerate(self.ranges):
            ends = ((pieces[0][0], 1), (pieces[-1][1], -1)) if pieces else ()
            rows += [Row.beyond(k, end, way) for end, way in ends if abs(end) < scales[k].largest]
        self._rows = by_last_input(rows, len(symbols))
        for k, scale in enumerate(scales):
            for row in [row for row in self._rows[k] if row.inputs == [k]]:
                self.ranges[k] = intersection(self.ranges[k], [row.limits((), scale)])
                self._rows[k].remove(row)
            if not isinstance(scale, Format) and self.ranges[k]:
                centre = nearest(self.ranges[k], 0)
                self.ranges[k] = intersection(self.ranges[k], [(centre - _INTEGER_REACH, centre + _INTEGER_REACH)])
        self.anchor = self._first_point()

    @property
    def is_slow(self) -> bool:
        """Whether a point may need a search for zeros."""
        return any(self._coupled)

    def vary_only(self, seen: Iterable[int]) -> None:
        """Hold still the inputs that no chain of hypotheses links to these, as a theorem may speak of many more."""
        links = [row.inputs for rows in self._rows for row in rows] + [c.exact.uses for c in self._conditions]
        linked = set(seen)
        while more := {k for link in links if not linked.isdisjoint(link) for k in link} - linked:
            linked |= more
        for k, x in enumerate(self.anchor or ()):
            if k not in linked:
                self.ranges[k], self._rows[k], self._coupled[k] = [(x, x)], [], []
                self._tied.discard(k)
        self._conditions = [c for c in self._conditions if not linked.isdisjoint(c.exact.uses)]

    def _first_point(self) -> Values | None:
        if not all(self.ranges):
            return None
        random = Random(0)

        def plain(k: int, pieces: Pieces) -> float:
            return scattered(
                pieces, random.choice([0, 0.25, 0.5, 1, 2, -1, random.gauss(0, 10)]), self.scales[k], random
            )

        for attempt in range(_ATTEMPTS):
            point = self.build(plain) if attempt % 4 else self.near([attempt / 4 % 3] * len(self.scales))
            if point is not None:
                return point
        return None

    def _linear_pieces(self, k: int, earlier: Sequence[float]) -> Pieces:
        pieces = self.ranges[k]
        for row in self._rows[k]:
            pieces = intersection(pieces, [row.limits(earlier, self.scales[k])])
        return pieces

    def build(self, choose: Choice) -> Values | None:
        """A point of the domain, or None if the earlier choices leave a later input no value."""
        point: list[float] = []
        for k, scale in enumerate(self.scales):
            pieces = self._linear_pieces(k, point) if self._rows[k] else self.ranges[k]
            if not pieces:
                return None
            x = choose(k, pieces)
            if not all(condition.exact.holds([*point, x]) for condition in self._coupled[k]):
                for condition in self._coupled[k]:
                    pieces = intersection(pieces, condition.pieces([*point, x], k, scale))
                if not pieces:
                    return None
                x = choose(k, pieces)
            if k in self._tied and isinstance(scale, Format) and abs(x) < 1:
                # Sums of these are exact, so an equation such as Σ pᵢ = 1 leaves its last input a float.
                x = nearest(pieces, round(x / scale.eps) * scale.eps)
            point.append(x)
        # The pieces of a nonlinear hypothesis come from a scan, which could pass over a thin gap.
        return tuple(point) if all(condition.exact.holds(point) for condition in self._conditions) else None

    def near(self, wanted: Sequence[float]) -> Values | None:
        """The point with each input as near to its wanted value as the earlier ones allow."""

        def choose(k: int, pieces: Pieces) -> float:
            x = self.scales[k].round(wanted[k])
            return x if pieces[0][0] <= x <= pieces[0][1] else nearest(pieces, x)  # the common case, kept quick

        return self.build(choose)

    def around(self, wanted: Sequence[float], random: Random) -> Values | None:
        """The wanted point, with the inputs that are out of range put somewhere at random."""
        return self.build(lambda k, pieces: scattered(pieces, wanted[k], self.scales[k], random))

    def edges(self, base: Values, k: int) -> list[float]:
        """The ends of the k-th input's range, given the inputs before it."""
        pieces = self._linear_pieces(k, base)
        return [x for piece in pieces for x in piece if abs(x) < self.scales[k].largest]
