"""Running Hypothesis so that the seed alone decides the result.

When it makes up a number, Hypothesis scans the imported modules for literals to try, and caches them in `.hypothesis/`.
No setting turns that off. It does neither when it reads its choices from bytes, nor when it makes up a boolean.
Inside one of its own tests it refuses to run, and nothing is found.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from hypothesis import Phase, Verbosity, currently_in_test_context, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

T = TypeVar("T")

_BYTES = 8192  # for one example, which is as many as Hypothesis reads
_BITS = 7  # for one rung; three in four of their values lie past the longest ladder, and stand for its top
_RUNGS = 30


def _settings() -> settings:
    """The same whatever profile the user's tests have loaded."""
    return settings(
        settings.get_profile("default"),
        backend="hypothesis",
        max_examples=10,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        verbosity=Verbosity.quiet,
    )


def examples(strategy: st.SearchStrategy[T], count: int, seed: int) -> list[T]:
    drawn: list[T] = []
    if currently_in_test_context():
        return drawn

    @_settings()
    @given(strategy)
    def keep(example: T) -> None:
        drawn.append(example)

    random = Random(seed)
    for _ in range(count):
        keep.hypothesis.fuzz_one_input(random.randbytes(_BYTES))  # type: ignore[attr-defined]
    return drawn


def lowest(ladders: Sequence[Sequence[T]], condition: Callable[[tuple[T, ...]], bool], seed: int) -> tuple[T, ...]:
    """A rung of each ladder, as low as Hypothesis can shrink them while the condition holds. It holds of the tops."""
    tops = tuple(ladder[-1] for ladder in ladders)
    if currently_in_test_context():
        return tops

    def rungs(ladder: Sequence[T]) -> st.SearchStrategy[T]:
        def rung(bits: tuple[bool, ...]) -> T:
            return ladder[min(sum(bit << k for k, bit in enumerate(reversed(bits))), len(ladder) - 1)]

        return st.tuples(*[st.booleans()] * _BITS).map(rung)

    strategy = st.tuples(*[rungs(ladder[-_RUNGS:]) for ladder in ladders])
    try:
        return find(strategy, condition, settings=_settings(), random=Random(seed))
    except (NoSuchExample, Flaky):
        return tops
