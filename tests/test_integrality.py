"""What is an integer, and what is only known to be one as a whole."""

import pytest

from symneuron import verify


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"x \ge 1", [r"1009 x \in \mathbb{Z}", r"1009 x \ge 1008"]),
        ("(-1)^{2018 x} = 1", []),
        (r"\cos(2018 \pi x) = 1", [r"2018 x \in \mathbb{Z}"]),
    ],
)
def test_a_whole_multiple_does_not_make_its_variable_whole(claim, given):
    assert not verify(claim, given)


def test_integers_that_the_notation_forces_are_shown():
    assert verify(r"\sum_{i=1}^{n/2} 2 = n", ["n >= 2"]).provided == ("n/2 ∈ ℤ",)
    verdict = verify("a > 0", [r"\forall i \in \mathbb{Z}: x \le i \le y \implies i \ln a > 0", "x < y"])
    assert not verdict or "x ∈ ℤ" in verdict.provided


def test_an_integral_states_its_side_condition_once():
    assert verify(r"\int_0^b \frac1a dx = b/a").provided == ("a ≠ 0",)


def test_a_declared_identity_is_no_counterexample():
    assert verify("I x = x", [r"I \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n"]).status != "refuted"
