"""The numbers that are proposed for the cells of the k-th point, before any hypothesis has its say."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from random import Random

from flint import fmpq

from symneuron.refute.arithmetic import ONE, ZERO


def rationals(text: str) -> list[fmpq]:
    return [fmpq(word) for word in text.split()]


# The first points take these in turn.
_FIRST_REALS = [
    rationals("-2 3 5 -1 4 3/2 2 -3 -5/2 1/2 -4 5/2 -3/2"),
    rationals("1/3 3/4 1/5 1/2 2/3 1/4 4/5 2/5 1/7 3/5 5/6"),
    rationals("3 -2 -1/2 -3 1 5/2 -4 2 1/3 -1 4"),
    rationals("-3 -1/2 2 2/3 -3/2 -1 3 -1/3 4 -2 1"),
]
_FIRST_SIZES = [rationals("2"), rationals("1"), rationals("3 2"), rationals("0 2 2")]
_FIRST_INDICES = [rationals("1 2 2"), rationals("1"), rationals("2 1 3"), rationals("2 2 0")]
FIRST_POINTS = len(_FIRST_REALS)
UNIFORM_POINT = FIRST_POINTS + 1  # all its reals are 1, as many inequalities are tight there

_SMALL = rationals("0 1 -1 2 -2 3 -3")
_MODERATE = rationals("1 -1 2 -2 3 -3 4 -4 5 -5 7 -7 1/2 -1/2 3/2 -3/2 1/3 -1/3 1/4 3/4 1/10 9/10 0")
_POSITIVE = rationals("1 2 3 4 5 10 1/2 1/3 2/3 1/4 3/4 1/10 9/10 99/100 1/100 3/2")
_WIDE = [sign * fmpq(10) ** k for k in (-30, -9, -6, -3, -2, -1, 0, 0, 1, 2, 3, 6, 9, 30) for sign in (1, -1)]
_LATER_REALS = [_SMALL, _MODERATE, _POSITIVE, _MODERATE, rationals("0 1 -1"), _WIDE, _MODERATE + _WIDE]
_LATER_INTEGERS = rationals("0 1 1 1 2 2 2 2 3 3 3 4 5 -1 -2")


def _in_turn_then_shuffled(numbers: list[fmpq]) -> Iterator[fmpq]:
    """Going round again would leave a large matrix with a low rank."""
    yield from numbers
    choice = Random(0).choice
    while True:
        yield choice(numbers)


def proposer(k: int, marks: Sequence[fmpq] = ()) -> tuple[Callable[[], fmpq], Callable[[], fmpq], Callable[[], fmpq]]:
    """Endless supplies of reals, of sizes, and of subscripts. `marks` are numbers that the problem makes special."""
    if k < FIRST_POINTS:
        return (
            _in_turn_then_shuffled(_FIRST_REALS[k]).__next__,
            cycle(_FIRST_SIZES[k]).__next__,
            cycle(_FIRST_INDICES[k]).__next__,
        )
    choice = Random(k).choice
    reals = [*marks, *_SMALL] if marks and k % 4 == 3 else _LATER_REALS[k % len(_LATER_REALS)]
    if k == UNIFORM_POINT:
        reals = [ONE]
    elif k % 10 == 9:
        reals = [choice(reals), choice(reals)]  # ties
    return lambda: choice(reals), lambda: choice(_LATER_INTEGERS), lambda: choice(_LATER_INTEGERS)


_ROTATION = {(1, 1): fmpq(3, 5), (1, 2): fmpq(-4, 5), (2, 1): fmpq(4, 5), (2, 2): fmpq(3, 5)}
_PROJECTION = {(1, 1): fmpq(1, 5), (1, 2): fmpq(2, 5), (2, 1): fmpq(2, 5), (2, 2): fmpq(4, 5)}


def _identity(subscripts: tuple[int, ...]) -> fmpq:
    return ONE if subscripts[0] == subscripts[1] else ZERO


# Matrices that meet the nonlinear hypotheses in common use, which no solving cell by cell would find.
MATRICES: list[Callable[[tuple[int, ...]], fmpq]] = [
    lambda s: _ROTATION.get((s[0], s[1]), _identity(s)),
    lambda s: fmpq(min(s)),  # symmetric and positive definite
    lambda s: _PROJECTION.get((s[0], s[1]), ZERO),
    lambda s: ONE if s in ((1, 2), (2, 1)) else _identity(s) if s[0] > 2 else ZERO,
    _identity,
]
