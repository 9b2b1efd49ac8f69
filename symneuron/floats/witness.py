"""From one failing input to the simplest one, and to the ranges that fail around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal
from random import Random

from symneuron.floats.exact import Values, moved
from symneuron.floats.examples import lowest
from symneuron.floats.formats import Format
from symneuron.floats.judge import Judge, Trial
from symneuron.floats.landmarks import PLAIN
from symneuron.floats.proposals import Proposals

_ROUND = [*PLAIN, *[sign * x for x in (3, 4, 5, 0.1, 10, 20, 30, 40, 50, 0.01, 100, 0.001, 1000) for sign in (1, -1)]]
_MOST_AXES = 3
_MOST_LOWERED = 8
_LONGEST_GAP = 6  # passing points in a row that do not split a range: rounding errors vanish now and then by luck


def _complexity(form: Format, x: float) -> tuple[int, float, bool]:
    if not x:
        return 0, 0, False
    digits = len(Decimal(form.show(x)).normalize().as_tuple().digits)
    # A digit counts for as much as an exponent ten times as long.
    return digits + (not 1e-30 < abs(x) < 1e30), abs(math.log(abs(x))) + (abs(x) < 1) / 100, x < 0


def _ladder(form: Format, x: float) -> list[float]:
    """Numbers that are simpler than x and may fail as it does, the simplest first, and x itself last."""
    rungs = list(_ROUND)
    if x:
        decimal = Decimal(form.show(x))
        for digits in range(1, len(decimal.as_tuple().digits)):
            rungs += [float(Context(digits, way).plus(decimal)) for way in (ROUND_DOWN, ROUND_UP)]
        power = decimal.adjusted()
        nearer = [*range(min(abs(power), 20) + 1), *[abs(power) * k // 4 for k in (1, 2, 3, 4)], abs(power) + 1]
        rungs += [math.copysign(float(f"1e{k if power > 0 else -k}"), x) for k in nearer] + [-x]
    own = _complexity(form, x)
    ranked = sorted((_complexity(form, y), y) for y in dict.fromkeys(map(form.round, rungs)))
    return [y for complexity, y in ranked if complexity < own] + [x]


def complexity(form: Format, values: Values) -> tuple[float, ...]:
    return tuple(map(sum, zip(*[_complexity(form, x) for x in values], strict=True)))


class _Simplifier:
    def __init__(self, judge: Judge, values: Values, most: int) -> None:
        self.judge, self.form, self.near, self.best = judge, judge.form, judge.target.domain.near, values
        self._limit = len(judge.trials) + most

    @property
    def in_time(self) -> bool:
        return len(self.judge.trials) < self._limit

    def improves(self, point: Values | None) -> bool:
        if point is None or not (self.in_time or point in self.judge.trials):
            return False
        return complexity(self.form, point) < complexity(self.form, self.best) and self.judge.fails(point)

    def _move(self, places: Sequence[int]) -> None:
        """Put the first of these inputs on the simplest rung that still fails. The others keep their distance."""
        start = self.best[places[0]]
        for rung in _ladder(self.form, start)[:-1]:
            point = self.near([rung + (x - start) if k in places else x for k, x in enumerate(self.best)])
            if point and self.improves(point):
                self.best = point
                return

    def settle(self) -> None:
        before = None
        while before != self.best and self.in_time:
            before = self.best
            for k in range(len(before)):
                self._move([k])
                # Inputs that fail because they are close to each other have to move together.
                here = self.best[k]
                if close := [j for j, x in enumerate(self.best) if j > k and abs(x - here) < abs(here) / 8]:
                    self._move([k, *close])

    def shrink(self, seed: int) -> None:
        """Have Hypothesis lower several inputs at once."""
        places = [k for k, x in enumerate(self.best) if x not in PLAIN][:_MOST_LOWERED]

        def point(rungs: Values) -> Values | None:
            lowered = dict(zip(places, rungs, strict=True))
            return self.near([lowered.get(k, x) for k, x in enumerate(self.best)])

        def still_fails(rungs: Values) -> bool:
            return (there := point(rungs)) == self.best or self.improves(there)

        self.best = point(lowest([_ladder(self.form, self.best[k]) for k in places], still_fails, seed)) or self.best


def simplest(judge: Judge, values: Values, most: int, seed: int) -> Values:
    """A failing point with short decimals near 1 in size, found by judging about `most` others."""
    simplifier = _Simplifier(judge, values, most)
    simplifier.settle()
    if sum(x not in PLAIN for x in simplifier.best) > 1 and simplifier.in_time:
        simplifier.shrink(seed)
        simplifier.settle()
    return simplifier.best


def worst(judge: Judge) -> Trial:
    """The simplest of the points that miss the bound by about the most."""
    failed = [trial for trial in judge.judged() if trial.failed]
    top = max(trial.share for trial in failed)
    return min((t for t in failed if t.share >= top / 2), key=lambda trial: complexity(judge.form, trial.values))


@dataclass(frozen=True)
class Range:
    """An interval of one input, with the others as in the witness, in which most or all of the points tried fail."""

    name: str
    low: float
    high: float
    share: float  # of the points tried in it


def ranges(judge: Judge, values: Values, constants: Sequence[float], most: int) -> list[Range]:
    proposals = Proposals(judge.target, constants, Random(0))
    axes = sorted(proposals.axes, key=lambda k: _complexity(judge.form, values[k]), reverse=True)[:_MOST_AXES]
    found: list[Range] = []
    for k in sorted(axes):
        line = [values, *proposals.line(values, k, most // len(axes))]
        places = sorted({point[k] for point in line if point == moved(values, k, point[k]) and judge(point)})
        found += _failing_runs(judge, values, k, places)
    return found


def _failing_runs(judge: Judge, values: Values, k: int, places: list[float]) -> list[Range]:
    domain = judge.target.domain

    def fails(x: float) -> bool:
        point = moved(values, k, x)
        return domain.near(point) == point and judge.fails(point)

    def edge(inside: int, outside: int) -> float:
        if not 0 <= outside < len(places):
            return places[inside]
        return domain.scales[k].bisect(places[inside], places[outside], fails, steps=20)

    runs: list[list[int]] = []
    for i in (i for i, x in enumerate(places) if fails(x)):
        if runs and i - runs[-1][-1] <= _LONGEST_GAP:
            runs[-1].append(i)
        else:
            runs.append([i])
    largest = sorted(runs, key=lambda run: (not places[run[0]] <= values[k] <= places[run[-1]], -len(run)))[:3]
    name = judge.target.label(k)
    return [
        Range(name, edge(run[0], run[0] - 1), edge(run[-1], run[-1] + 1), len(run) / (run[-1] - run[0] + 1))
        for run in sorted(largest)
    ]
