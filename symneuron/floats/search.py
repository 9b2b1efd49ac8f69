"""The search for an input at which the implementation fails. It stops at the first."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from random import Random

from symneuron.floats.exact import Values, moved
from symneuron.floats.judge import Judge, Trial
from symneuron.floats.landmarks import constants
from symneuron.floats.proposals import Proposals

_POINTS = 3600  # at effort 1, for a small formula
_SMALL = 40  # nodes; a larger formula gets fewer points
_SHORTEST_LINE = 24
_LINES_AN_AXIS = 6
_BISECTIONS = 24


def budget(judge: Judge, effort: float) -> int:
    """How many points to try."""
    target = judge.target
    cost = sum(entry.size for entry in target.exact) * (4 if target.domain.is_slow else 1)
    several = 1.25 if len(target.symbols) > 1 else 1
    return math.ceil(effort * _POINTS * several * min(1, max(0.01, (_SMALL / cost) ** 0.75)))


def _manner(trial: Trial) -> tuple[bool, ...]:
    """What shows from outside of the branch that the implementation took."""
    got = abs(trial.got)
    return got == 0, got == 1, any(got == abs(x) for x in trial.values), trial.share > 0.5


class Search:
    def __init__(self, judge: Judge, points: int, seed: int) -> None:
        self.judge, self.domain, self.points, self.random = judge, judge.target.domain, points, Random(seed)
        self.proposals = Proposals(judge.target, constants(judge.caller.implementation), self.random)
        self._lines: list[tuple[int, list[Values]]] = []

    def run(self) -> Values | None:
        alone = len(self.proposals.axes) == 1
        stages = [
            ([self.domain.anchor], 1),
            (self.proposals.plain(max(8, self.points // 50)), 1),
            (self._along_lines(int(self.points * (0.7 if alone else 0.45))), 1),
            (self.proposals.corners(self.points // 7), 1),
            (self.proposals.scattered(), 0.1 if alone else 0.3),
            (self._at_jumps(), 0.12),
            (self._uphill(), 0.08),
        ]
        for points, share in stages:
            for point in islice(points, math.ceil(share * self.points) + 16):
                if self.judge.fails(point):
                    return point
        return None

    def _along_lines(self, points: int) -> Iterator[Values]:
        axes = self.proposals.axes
        count = len(axes) if len(axes) < 2 else min(_LINES_AN_AXIS * len(axes), max(2, points // _SHORTEST_LINE))
        for base, k in islice(((base, k) for base in self.proposals.bases() for k in axes), count):
            line = self.proposals.line(base, k, max(points // count, _SHORTEST_LINE // 2))
            self._lines.append((k, line))
            yield from line

    def _at_jumps(self) -> Iterator[Values | None]:
        """Bisect between neighbours that were computed in different ways: a fault may lie where the ways meet."""
        gaps = []
        for k, line in self._lines:
            trials = sorted(filter(None, map(self.judge, line)), key=lambda trial: trial.values[k])
            gaps += [(k, a, b) for a, b in pairwise(trials) if _manner(a) != _manner(b)]
        self.random.shuffle(gaps)
        gaps.sort(key=lambda gap: _manner(gap[1])[:3] == _manner(gap[2])[:3])  # a change of error alone may be noise
        for k, a, b in gaps:
            yield from self._between(k, a, b)

    def _between(self, k: int, start: Trial, end: Trial) -> Iterator[Values | None]:
        scale = self.domain.scales[k]
        low, high = scale.rank(start.values[k]), scale.rank(end.values[k])
        for _ in range(_BISECTIONS):
            if high - low < 2:
                return
            middle = (low + high) // 2
            point = self.domain.near(moved(start.values, k, scale.member(middle)))
            yield point
            trial = point and self.judge(point)
            low, high = (middle, high) if trial and _manner(trial) == _manner(start) else (low, middle)

    def _uphill(self) -> Iterable[Values | None]:
        """Wander from the points that came nearest to failing, keeping each move that comes nearer."""
        worst = sorted(self.judge.judged(), key=lambda trial: -trial.share)[:4]
        random = self.random
        while worst and self.proposals.axes:
            place, k = random.randrange(len(worst)), random.choice(self.proposals.axes)
            here = worst[place].values
            x = here[k] * 2 ** (random.gauss(0, 1) * random.choice([4, 1, 0.1, 0.001]))
            point = self.domain.near(moved(here, k, x))
            yield point
            if point and (trial := self.judge(point)) and trial.share > worst[place].share:
                worst[place] = trial
