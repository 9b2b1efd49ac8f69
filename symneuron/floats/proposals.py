"""Points worth trying: along lines through the domain, and scattered over it."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from random import Random

from symneuron.floats import landmarks
from symneuron.floats.domain import nearest
from symneuron.floats.exact import Values, moved
from symneuron.floats.formats import Format, Scale
from symneuron.floats.landmarks import PLAIN, approaching, beside, signed
from symneuron.floats.target import Target
from symneuron.floats.zeros import Switch, exponents_in, switches

_MOST_SWITCHES = 64
_CURVED_PER_LINE = 6  # each costs a scan and a bisection
_GENERIC = (0.7, -1.3, 0.3, 1.9, -0.6, 1.1, -2.3)


def _members(places: Iterable[float], scale: Scale, pieces: Sequence[tuple[float, float]]) -> list[float]:
    rounded = dict.fromkeys(map(scale.round, places))
    return [x for low, high in pieces for x in rounded if low <= x <= high]


@functools.lru_cache(maxsize=64)
def _grid(form: Format, scale: Scale, pieces: tuple[tuple[float, float], ...]) -> list[float]:
    return _members(landmarks.grid(form), scale, pieces)


class Proposals:
    def __init__(self, target: Target, constants: Sequence[float], random: Random) -> None:
        """`constants` are the numbers that the implementation mentions."""
        self.target, self.domain, self.form, self.random = target, target.domain, target.form, random
        self._thresholds = [c for c in constants if abs(c) <= self.form.largest]
        self._windows = landmarks.windows(self._thresholds)
        self.constants = [x for c in self._thresholds for x in beside(self.form, c)] + self._windows
        self._switches = [Switch(t, target.symbols) for t in switches(*target.entries)[:_MOST_SWITCHES]]
        self._exponents = [Switch(t, target.symbols) for t in exponents_in(*target.entries)[:_MOST_SWITCHES]]
        self.count = len(target.symbols)
        # The first entry of each variable comes before the second of any.
        order = {k: k - variable.places.start for variable in target.inputs for k in variable.places}
        varying = [k for k, pieces in enumerate(self.domain.ranges) if pieces[0][0] < pieces[-1][1]]
        self.axes = sorted(varying, key=order.__getitem__)

    def _combinations(self, values: Sequence[float], most: int) -> Iterator[Values | None]:
        """Every way to give these values to the inputs, or `most` of the ways."""
        options = [
            list(dict.fromkeys(nearest(pieces, scale.round(x)) for x in values))
            for pieces, scale in zip(self.domain.ranges, self.domain.scales, strict=True)
        ]
        if math.prod(map(len, options)) <= most:
            return map(self.domain.near, product(*options))
        return (self.domain.near([self.random.choice(option) for option in options]) for _ in range(most))

    def plain(self, most: int) -> Iterator[Values | None]:
        """Zeros, ones and the like."""
        yield from (self.domain.near([x] * self.count) for x in PLAIN)
        yield from self._combinations(PLAIN, most)

    def corners(self, most: int) -> Iterator[Values | None]:
        """All inputs at extremes at once, or all at numbers that the implementation mentions."""
        form = self.form
        extremes = [form.largest, form.largest / 2, math.sqrt(form.largest), form.least, form.tiny, 1]
        extremes += [math.sqrt(form.tiny) / 2, landmarks.exponents(form)[0] - 0.1]
        yield from self._combinations([0, *signed(extremes)], most // 2)
        diagonal = [*landmarks.edges(form), *self.constants]
        yield from (self.domain.near([x] * self.count) for x in self._some(diagonal, most // 2))
        if self._thresholds:
            yield from self._combinations([*PLAIN[:3], *self._windows, *self._thresholds], most // 2)

    def bases(self) -> Iterator[Values]:
        """Where the other inputs stand while one moves."""
        generic = [_GENERIC[k % len(_GENERIC)] for k in range(self.count)]
        first = [self.domain.around(generic, self.random), *[self.domain.near([x] * self.count) for x in (0, 1)]]
        yield from (point for point in dict.fromkeys(first) if point)
        yield from (point for point in islice(self.scattered(), 1000) if point)

    def kinks(self, base: Values, k: int, curved: int) -> list[float]:
        """The formula's own special places on the line through `base` along the k-th axis."""
        found = self.domain.edges(base, k)
        for switch in self._switches:
            if k in switch.affine and (switch.affine[k] or (curved := curved - 1) >= 0):
                found += list(switch.crossings(base, k, self.domain.scales[k], hints=found))
        return list(dict.fromkeys(found))

    def _exponent_edges(self, base: Values, k: int, curved: int) -> Iterator[float]:
        """Where an exponent, rather than the input itself, overflows or meets a threshold of the implementation."""
        levels = signed(landmarks.exponents(self.form)[:3])
        for switch in self._exponents:
            if k in switch.affine and (switch.affine[k] or (curved := curved - 1) >= 0):
                wanted = levels + (self._windows + self._thresholds)[: 16 if switch.affine[k] else 4]
                for x in switch.crossings(base, k, self.form, wanted):
                    yield from (self.form.step(x, count) for count in (-3, 0, 3))

    def line(self, base: Values, k: int, most: int) -> list[Values]:
        """Points along the k-th axis, the likeliest to fail first."""
        scale, pieces = self.domain.scales[k], tuple(self.domain.ranges[k])
        thorough = most >= 100
        kinks = self.kinks(base, k, _CURVED_PER_LINE * thorough)
        first = [x for kink in kinks for x in beside(scale, kink)] + self.constants + list(landmarks.edges(self.form))
        first += self._exponent_edges(base, k, int(thorough))
        rest = [x for kink in (*kinks[:8], *self._thresholds[:8]) for x in approaching(self.form, kink)]
        # A threshold may be written for x², e^x or 1/x.
        rest += signed(f(c) for c in self._thresholds[:16] if c > 0 for f in (math.sqrt, math.log, lambda c: 1 / c))
        for low, high in pieces[:4]:
            if high - low < scale.largest:
                rest += [low + (high - low) * self.random.random() for _ in range(most // 3 // len(pieces[:4]))]

        places = self._some(_members(first, scale, pieces), most * 2 // 3)
        places += self._some(_members(rest, scale, pieces) + _grid(self.form, scale, pieces), most - len(places))
        points = [self.domain.near(moved(base, k, x)) for x in places]
        return [point for point in dict.fromkeys(points) if point]

    def _some(self, places: list[float], count: int) -> list[float]:
        return places if len(places) <= count else self.random.sample(places, count)

    def _size(self) -> float:
        """A number of any size, though mostly of those that occur in practice."""
        random = self.random
        top = min(math.log2(self.form.largest) - 0.01, random.choice([4, 10, 10, 30, 70, 1024]))
        bottom = max(math.log2(self.form.least), -random.choice([4, 4, 10, 30, 70, 1074]))
        return float(random.choice([-1, 1]) * 2 ** random.uniform(bottom, top))

    def _special(self, scale: Scale) -> float:
        pools = [PLAIN, PLAIN, landmarks.edges(self.form), landmarks.edges(self.form)[:16], self.constants or PLAIN]
        return scale.round(self.random.choice(self.random.choice(pools)))

    def _group(self, count: int) -> list[float]:
        """Entries that belong together: ordinary, of one size, in a tight cluster, or each on its own."""
        random, kind = self.random, self.random.random()
        if kind < 0.15:
            return [random.gauss(0, 2) for _ in range(count)]
        centre = self._special(self.form) if random.random() < 0.4 else self._size()
        if kind < 0.3:
            return [centre * random.uniform(-1.5, 1.5) for _ in range(count)]
        if kind < 0.55:
            spread = random.choice([0, 1, 3, 30, abs(centre) * 2 ** random.uniform(-self.form.digits, 0)])
            signs = random.choice([(1,), (1,), (1, -1)])
            return [random.choice(signs) * centre + spread * random.uniform(-1, 1) for _ in range(count)]
        return [self._special(self.form) if random.random() < 0.45 else self._size() for _ in range(count)]

    def scattered(self) -> Iterator[Values | None]:
        random = self.random
        while True:
            if random.random() < 0.5:
                wanted = self._group(self.count)
            else:
                wanted = [x for variable in self.target.inputs for x in self._group(len(variable.places))]
            point = self.domain.around(wanted, random)
            if point and self.axes and random.random() < 0.25:
                k = random.choice(self.axes)
                kinks = self.kinks(point, k, 0) if random.random() < 0.6 else list(self._exponent_edges(point, k, 0))
                if kinks:
                    kink = random.choice(kinks)
                    place = random.choice([kink, random.choice([kink, *approaching(self.form, kink)])])
                    point = self.domain.near(moved(point, k, place))
            yield point
