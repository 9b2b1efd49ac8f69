"""Whole claims about maxima of many arguments, which the normal form keeps closed."""

import pytest

from symneuron import verify


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sin(max(a, b, c, x, y)) = sin(max(max(a, b), c, x, y))", []),
        ("sin(max(a, b, c, x, y) + t) = sin(max(a + t, b + t, c + t, x + t, y + t))", []),
        ("floor(max(a, b, c, x, y)) = max(a, b, c, x, y)", [r"a, b, c, x, y \in \mathbb{Z}"]),
        (r"\sum_{i=1}^\infty max(i, 0, -1, -2, -i)/2^i = 2", []),
    ],
)
def test_a_maximum_is_opened_where_that_is_needed(claim, given):
    assert verify(claim, given, timeout=60).status == "proved"


def test_each_argument_keeps_the_conditions_of_the_others():
    verdict = verify("max(-x, -1, -sqrt(x)) <= 0")
    assert (verdict.status, verdict.provided) == ("proved", ("x ≥ 0",))
    assert verify("max(-x, -1, -sqrt(x + 1)) <= 0").status == "refuted"
