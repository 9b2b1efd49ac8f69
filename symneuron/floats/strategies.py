"""Hypothesis strategies whose every example satisfies the hypotheses."""

from collections.abc import Mapping
from typing import Any

from hypothesis import strategies as st

from symneuron.floats.domain import Pieces, nearest
from symneuron.floats.exact import Values
from symneuron.floats.formats import Format, format_of
from symneuron.floats.landmarks import edges
from symneuron.floats.request import Request
from symneuron.floats.sizes import PATTERNS
from symneuron.floats.target import Target, targets


def points(target: Target) -> st.SearchStrategy[Values]:
    """Each entry is drawn from the range that the earlier ones leave it."""
    domain = target.domain

    @st.composite
    def point(draw: st.DrawFn) -> Values:
        def choose(k: int, pieces: Pieces) -> float:
            scale = domain.scales[k]
            plainest_first = sorted(pieces, key=lambda piece: (abs(x := nearest([piece], 0)), x < 0))
            low, high = draw(st.sampled_from(plainest_first)) if len(pieces) > 1 else pieces[0]
            if not isinstance(scale, Format):
                return float(draw(st.integers(int(low), int(high))))
            if draw(st.integers(0, 7)) == 7:
                return nearest(pieces, draw(st.sampled_from(edges(scale))))
            width: Any = scale.bits
            return draw(st.floats(low + 0.0, high + 0.0, width=width)) + 0.0

        found = domain.build(choose) or domain.anchor
        assert found is not None  # a target is only made for a domain with a point
        return found

    return point()


def inputs(
    formula: Any,
    given: Any = (),
    dtype: Any = "float64",
    *,
    fixed: Mapping[str, float] | None = None,
    magnitudes: tuple[float, float] | None = None,
) -> st.SearchStrategy[dict[str, Any]]:
    """A strategy for the formula's inputs, as the keyword arguments that `check_float` would pass.

    Nothing is filtered, so a narrow domain costs no more than a wide one.

    >>> from hypothesis import find
    >>> point = find(inputs("b - a", given="5 < a < b < 5.001"), lambda point: True)
    >>> bool(5 < point["a"] < point["b"] < 5.001)
    True
    """

    request = Request.of(formula, given, fixed, magnitudes)
    wanted = list(request.fixed)

    def arguments(target: Target) -> st.SearchStrategy[dict[str, Any]]:
        names = target.passed(wanted)
        return points(target).map(lambda values: {n: x for n, x in target.arguments(values).items() if n in names})

    return st.one_of([arguments(target) for target in targets(request, format_of(dtype), wanted, PATTERNS)])
