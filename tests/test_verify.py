"""What a verdict holds and shows."""

import gc
import json
from fractions import Fraction

import pytest
import sympy

import symneuron
from symneuron import NotationError, Status, SymneuronError, relu, verify

VECTORS = [r"A \in \mathbb{R}^{n \times n}", r"x, y \in \mathbb{R}^n"]


def test_only_a_proof_is_true():
    statuses = [verify(claim) for claim in ("x + x = 2x", "x + x = x", r"\lim_{x \to \infty} f(x) = 0")]
    assert [verdict.status for verdict in statuses] == list(Status)
    assert [bool(verdict) for verdict in statuses] == [True, False, False]


def test_the_counterexample_is_small_and_exact():
    monomial = r"x^q = \mathrm{ReLU}(x)^q + (-1)^q \mathrm{ReLU}(-x)"
    assert verify(monomial, [r"q \in \mathbb{N}", "q >= 1"]).counterexample == {"x": -2, "q": 2}
    assert verify("(3x - 1)^2 > 0").counterexample == {"x": Fraction(1, 3)}
    assert verify("1 + 1 = 3").counterexample == {}


def test_sympy_symbols_keep_their_names_and_assumptions():
    alpha, x = sympy.Symbol("alpha", positive=True), sympy.Symbol("x", real=True)
    assert verify(sympy.Eq(relu(alpha * x), alpha * relu(x)))
    assert set(verify(sympy.Eq(relu(alpha * x), relu(x))).counterexample) == {"alpha", "x"}


@pytest.mark.parametrize(
    ("claim", "given", "provided"),
    [
        ("x/x = 1", [], ("x ≠ 0",)),
        ("x/x = 1", ["x > 0"], ()),
        (r"e^{\ln x} = x", [], ("x > 0",)),
        (r"0 \cdot \ln x = 0", [], ("x > 0",)),
        (r"\frac{d}{dx} \sqrt{x} = \frac{1}{2\sqrt{x}}", [], ("x > 0",)),
        (r"\frac{d}{dx} |x| = \operatorname{sign}(x)", [], ("x ≠ 0",)),
        (r"\frac{d}{dx} (relu(x) - relu(-x)) = 1", [], ()),
        (r"\tanh(a + b) = \frac{\tanh a + \tanh b}{1 + \tanh a \tanh b}", [], ()),
        ("A A^{-1} x = x", VECTORS, ("A is invertible",)),
        (r"\sum_{i=1}^n 1 = n", [], ("n ≥ 1",)),
        ("(Ax)_i = (Ax)_i + 0", VECTORS, ("1 ≤ i", "i ≤ n")),
        ("(Ax)_i = (Ax)_i + 0", [*VECTORS, r"1 \le i \le n"], ()),
    ],
)
def test_side_conditions(claim, given, provided):
    verdict = verify(claim, given)
    assert (verdict.status, verdict.provided) == ("proved", provided)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x = x + 1", ["x > 1", "x < 0"]),
        (r"\ln(-1 - x^2) = 7", []),
        ("1/0 = 1/0", []),
        ("n > 9", ["0 < 2n < 2", r"n \in \mathbb{Z}"]),
    ],
)
def test_a_vacuous_claim_is_unknown(claim, given):
    verdict = verify(claim, given)
    assert verdict.status == "unknown"
    assert "vacuous" in verdict.reason


@pytest.mark.parametrize(
    ("claim", "given", "hint"),
    [
        (r"\sqrt{x^2} = x", [], "holds if x ≥ 0"),
        (r"\frac{d}{dx} \ln \sigma(x) = \sigma(x) - 1", [], "the right side has the wrong sign"),
        (r"\frac{d}{dw} (wx - y)^2 = (wx - y) x", [], "off by a factor of 2: the right side is too small"),
        (r"\nabla_x (y^T A x) = A y", VECTORS, "true with Aᵀ y on the right"),
        (r"\nabla_x (x^T A x) = 2 A x", VECTORS, "holds if A = Aᵀ"),
        (r"\ln x \ge x - 1", [], "the inequality is the wrong way round"),
        ("x^2 > 0", [], "true with ≥: the two sides can be equal"),
        (r"\sigma(0.49) \approx 0.66", [], "the value is ≈ 0.62"),
    ],
)
def test_hints(claim, given, hint):
    assert hint in verify(claim, given).hints


def test_a_claim_that_no_small_change_mends_has_no_hint():
    assert verify("e^x = x^3 - 17").hints == ()


def test_unknown_names_the_part_that_stuck():
    verdict = verify(r"x^2 - x^2 + \sum_{k=1}^{n} \sin(k) \le 2", [r"n \in \mathbb{N}"], timeout=60)
    assert verdict.status == "unknown"
    assert "sin" in verdict.reason
    assert "x" not in verdict.reason


def test_relu_cases_are_written_out():
    verdict = verify("relu(x) - relu(-x) = x")
    assert [step.rule for step in verdict.proof] == ["cases", "algebra", "algebra"]
    assert "case x > 0:" in str(verdict)
    assert "case x ≤ 0:" in str(verdict)


def test_a_step_that_trusts_a_solver_says_so():
    assert "trusting Z3" in str(verify("x^4 + y^4 + 1 >= x y"))
    assert "trusting Arb" in str(verify(r"e < \pi"))


def test_json_is_exact():
    shown = json.loads(json.dumps(verify("(3x - 1)^2 > 0").to_json()))
    assert (shown["status"], shown["counterexample"]) == ("refuted", {"x": "1/3"})


def test_out_of_time_is_unknown():
    verdict = verify(
        r"\sum_{i=1}^{900}\sum_{j=1}^{900}\sum_{k=1}^{900} x_{ijk} x_{kji} \ge x_{111}^2 - 1", timeout=1e-4
    )
    assert (verdict.status, verdict.reason) == ("unknown", "out of time after 0.0001 s")


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5", None, True])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(SymneuronError, match="positive number of seconds"):
        verify("x = x", timeout=timeout)


def test_unreadable_text_points_at_the_column():
    with pytest.raises(NotationError) as caught:
        verify("x + = 2")
    assert caught.value.column == 5


def test_the_collector_is_left_as_it_was():
    before = gc.get_threshold()
    verify("x = x")
    assert gc.get_threshold() == before


def test_a_limit_that_does_not_exist_is_told_from_both_sides():
    assert verify(r"\lim_{x \to 0} |x|/x = 1").reason == "the limit is 1 from above and -1 from below"
    assert verify(r"\lim_{x \to 0} (x + 2) = 1").reason == "the left side is 2 and the right side is 1"


def test_a_defined_function_needs_no_rule_of_its_own():
    assert verify(r"mish(x) = x \frac{e^{2x} + 2e^x}{e^{2x} + 2e^x + 2}")
    assert verify("mish(x) = silu(x)").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [("p_i + p_j > 0", ["p_i > 0"], "may be meant more widely"), (r"I_{ij} = \delta_{ij}", [], "the identity")],
)
def test_a_counterexample_that_may_miss_the_meaning_is_withheld(claim, given, words):
    verdict = verify(claim, given)
    assert verdict.status == "unknown"
    assert words in verdict.reason


def test_every_public_name_loads_and_is_offered_for_completion():
    assert "TooLarge" in symneuron.__all__
    assert set(symneuron.__all__) <= set(symneuron.__dir__())
    assert all(getattr(symneuron, name).__name__ == name for name in symneuron.__all__)


def test_a_definition_is_defined_even_in_a_case_that_is_not_taken():
    claim = r"\frac{\partial}{\partial x} \begin{cases} z x & x > 0 \\ x & \text{otherwise} \end{cases} = y^2 + 1"
    assert verify(claim, ["z = 1/y", "x < 0"]).counterexample["y"] != 0
    assert verify(claim.replace("= y^2 + 1", r"= |\operatorname{sign}(y)|"), ["z = 1/y", "x < 0"])


def test_logarithms_are_ordered_as_their_arguments():
    assert verify(r"\ln a \ge \ln b", ["a >= b", "b > 0"])
    assert verify(r"2 \ln a \ge \ln b", ["a >= b", "b > 0"]).status == "refuted"
    assert verify(r"-\ln \sigma(x) - \ln(1 - \sigma(y)) > 0")


def test_a_definition_is_defined_even_in_an_empty_product():
    claim = r"\frac{\partial}{\partial x} \prod_{i=1}^n (x - z) \ne 0"
    assert verify(claim, [r"n \in \mathbb{Z}", r"z = \sqrt{-1}"]).status == "unknown"


def test_subtracting_minus_infinity_is_no_arithmetic():
    assert verify(r"b - (-\infty) = \infty").status == "unknown"
