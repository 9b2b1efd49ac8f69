"""Wrong verdicts that were once given."""

import pytest

from symneuron import verify
from symneuron.errors import OutOfTime
from symneuron.refute import quadrature
from tests.soundness.campaign import blinded

VECTOR = r"x \in \mathbb{R}^n"
SQUARE = r"A \in \mathbb{R}^{n \times n}"
ONE_TO_N = r"\forall i \in \mathbb{Z}: 1 \le i \le n \implies "
ONE_TO_M = r"\forall i \in \mathbb{Z}: 1 \le i \le m \implies "


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        # The range of a definition or an array does not narrow a ∀.
        (rf"1 > 0 \land ({ONE_TO_N} u_i = 0)", [ONE_TO_M + "u_i = 0"]),
        (rf"1 > 0 \land ({ONE_TO_N} {{x_{{i-1}}^2 if i > 1; -1 otherwise}} \ge 0)", [VECTOR]),
        (
            r"1 > 0 \land (\forall i \in \mathbb{Z}: 0 \le i \le n \implies {x_i^2 if i \ge 1; -1 otherwise} \ge 0)",
            [VECTOR],
        ),
        # 2x may be an integer though x is none.
        (r"((-1)^2)^{1/\sqrt{x}} = (-1)^{2/\sqrt{x}}", []),
        (r"(-1)^{2x} = 1", [r"2x \in \mathbb{Z}"]),
        (r"\cos(14 \pi x) = 1", [r"14x \in \mathbb{Z}"]),
        (r"x \ge 1", [r"2x \in \mathbb{Z}", r"2x - 1 \ge 0"]),
    ],
)
def test_a_false_claim_is_not_proved_even_if_no_counterexample_is_found(claim, given):
    with blinded():
        assert verify(claim, given, timeout=0.3).status == "unknown"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\binom{x}{2} = x(x-1)/2", []),
        # An extremum over the reals, though its body has subscripts.
        (r"\max_{0 \le t \le 1} (t x_1 (1-t)) = x_1/4", ["x_1 > 0"]),
        (r"\min_c \sum_i (x_i - c)^2 = \sum_i (x_i - \frac{1}{n} \sum_j x_j)^2", [r"x \in \mathbb{R}^n"]),
        # A limit from the side that the hypothesis names.
        (r"\lim_{T \to 0} \sigma(1/T) = 1", ["T > 0"]),
        (r"\lim_{p \to 1} \mathrm{sign}(1-p) = 1", [r"p \in (0, 1)"]),
        # A derivative, not a new variable.
        ("y' = 2x", ["y = x^2"]),
        (r"\dot{y} = 2t", ["y = t^2"]),
        # An entry of the inverse, not the inverse of an entry.
        (r"\sum_j A_{ij} A^{-1}_{jk} = \delta_{ik}", [SQUARE]),
        # The case i = 0 counts, though there is no x_0.
        ("y > 0", [r"\forall i \in \mathbb{Z}: 0 \le i \le n \implies {x_i if i > 0; y otherwise} > 0", VECTOR]),
        # An equation in a disjunction defines nothing.
        (r"\sigma(0) = 1/2", [r"\sigma(y) = y \lor x = 1"]),
    ],
)
def test_a_claim_that_is_true_as_its_author_means_it_is_not_refuted(claim, given):
    assert verify(claim, given, timeout=0.3).status != "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        (r"\lim_{x \to 0} x \ln x = 0", ["x > 0"], "proved"),
        (r"\lim_{x \to 1} x = 2", ["x > 0"], "refuted"),
        (r"\lim_{T \to 0^+} \sigma(1/T) = 0", ["T > 0"], "refuted"),
        (r"\sum_j A_{ij} (A^{-1})_{jk} = \delta_{ik}", [SQUARE], "proved"),
        (r"\sum_{i=1}^n u_i < -n", [ONE_TO_N + "u_i < -1", r"n \ge 1", ONE_TO_M + "u_i = 0"], "proved"),
        ("y' - y = h", ["y = x^2", "y' = y + h"], "proved"),
    ],
)
def test_their_clear_neighbours_are_still_decided(claim, given, status):
    assert verify(claim, given).status == status


@pytest.mark.parametrize("claim", ["u_k = 0", "u_1 = 0"])
def test_a_counterexample_gives_no_other_value_to_a_defined_entry(claim):
    assert "u_1" not in verify(claim, [ONE_TO_M + "u_i = v_i^2 + 1", "k - 1 = 0"]).counterexample


@pytest.mark.parametrize("calls", [0, 5, 30])
def test_time_may_run_out_inside_the_integrator(monkeypatch, calls):
    left = iter(range(calls))

    def check_time():
        if next(left, None) is None:
            raise OutOfTime("out of time")

    monkeypatch.setattr(quadrature, "check_time", check_time)
    assert verify(r"\int_0^{20} \sin(e^{t/4}) / (1 + t^4) dt = 1").reason.startswith("out of time")


def test_a_case_is_not_split_for_ever():
    assert "vacuous" in verify(r"\sqrt{x^2} = |x|", ["y = (-2)^{-1/2}"]).reason
