"""Theorems, errata and lemmas."""

from dataclasses import FrozenInstanceError, replace

import pytest

from symneuron import Derivation, StepError, SymneuronError, erratum, theorem, verify
from symneuron.notation import parse


def stated(claim, given=(), body=lambda d: None):
    return theorem("A title", claim, given, name="lemma")(body)


def test_nothing_is_proved_until_asked_and_then_once():
    calls = []
    square = stated(r"x^2 \ge 0", body=calls.append)
    assert (square.claim, calls) == (parse(r"x^2 \ge 0"), [])
    assert square.status == "proved"
    assert square.proof.closing
    assert len(calls) == 1


def test_the_function_gives_the_name_and_the_prose():
    @theorem("Doubling", "x + x = 2x")
    def doubling():
        """Two of
        a kind."""

    assert (doubling.name, doubling.title, doubling.prose, doubling.place.file) == (
        "doubling",
        "Doubling",
        "Two of a kind.",
        __file__,
    )


def test_good_lines_do_not_prove_another_claim():
    wrong = stated("x < x + x^2", body=lambda d: d.le("x + x^2"))
    assert not wrong
    assert wrong.status == "refuted"
    assert wrong.failure.counterexample == {"x": 0}
    with pytest.raises(StepError, match="the claim is false"):
        wrong.proof  # noqa: B018


def test_a_bad_step_leaves_a_true_claim_unknown():
    assert stated("x + x = 2x", body=lambda d: d.eq("x^2").eq("2x")).status == "unknown"


def test_swallowing_the_error_admits_nothing():
    def body(d):
        with pytest.raises(StepError):
            d.eq("x")

    assert stated("|x| = x", body=body).status == "refuted"


def test_a_case_left_empty_has_to_hold_too():
    assert stated("|x| = x", body=lambda d: d.cases("x > 0", r"x \le 0")[0].eq("x")).status == "refuted"


def test_a_chain_may_run_from_right_to_left():
    assert stated(r"0 \le x^2 + 1", body=lambda d: d.start("x^2 + 1").gt("0")).proof.closing is None


def test_side_conditions_of_the_claim_are_shown():
    assert stated(r"1 = \frac{x}{x}", body=lambda d: d.eq(r"\frac{2x}{2x}").eq(r"\frac{x}{x}")).provided == ("x ≠ 0",)


def test_results_cannot_be_altered():
    proved = stated("x + x = 2x", body=lambda d: d.eq("2x"))
    line = proved.proof.lines[0]
    for target, name in [(proved, "written"), (proved, "_outcome"), (proved.proof, "claim"), (line, "statement")]:
        with pytest.raises(FrozenInstanceError):
            setattr(target, name, None)
    with pytest.raises(SymneuronError, match="not proved"):
        replace(line, verdict=verify("x = 2x"))
    assert not replace(proved, written=("x + x = 3x", ()))


def test_a_derivation_becomes_a_theorem_as_it_stood():
    d = Derivation("|x|", title="Size")
    for case in d.cases("x > 0", r"x \le 0"):
        case.ge("x", "either way")
    frozen = d.theorem("size")
    case.ge("x - 1")
    assert frozen.claim is parse(r"|x| \ge x")
    assert [line.reason for line in frozen.proof.all_lines()] == ["either way"] * 2
    assert "Case x > 0" in str(frozen)


def test_an_erratum_needs_a_counterexample_and_a_proved_correction():
    def slip(claim, correction):
        return erratum("A slip", claim, correction=stated(correction))(lambda: None)

    assert slip("|x| = x", r"|x| \ge x")
    assert not slip(r"|x| \ge 0", r"|x| \ge x")
    assert not slip("|x| = x", "|x| > x")


def test_a_lemma_is_matched_and_its_hypotheses_are_proved():
    size = stated("|a| = a", r"a \ge 0")
    d = Derivation("1 + |x^2 + 1|").use(size)
    assert d.current is parse("1 + (x^2 + 1)")
    assert d.lines[0].uses[0].theorem is size
    with pytest.raises(StepError, match="hypothesis of lemma is false"):
        Derivation("1 + |x + 1|").use(size)


def test_a_lemma_gets_past_what_one_step_cannot():
    hard = r"e^{a} \ge 1 + a"
    d = Derivation(r"e^{f(x) g(y)} + e^{-f(x) g(y)}", given=["f(x) > -5", "g(y) < 5"])
    assert d.ge("2", using=[stated(hard).at(a="f(x) g(y)"), stated(hard).at(a="-f(x) g(y)")]).lines


def test_an_unproved_lemma_stops_its_user():
    with pytest.raises(StepError):
        Derivation("|x|").use(stated("|a| = a"))


def test_a_lemma_about_integers_is_not_used_for_reals():
    whole = stated(r"\lfloor n \rfloor = n", r"n \in \mathbb{Z}")
    with pytest.raises(StepError):
        Derivation(r"\lfloor x \rfloor").use(whole)


@pytest.mark.parametrize(("given", "values"), [((), {"y": "x"}), ("y = x", {})])
def test_a_lemma_is_not_instantiated_under_its_derivative(given, values):
    product = stated(r"\frac{\partial}{\partial x} (xy) = y").at(**values)
    with pytest.raises(StepError):
        Derivation(r"\frac{\partial}{\partial x} (x x)", given).eq("x", using=product)


def test_a_lemma_about_numbers_is_not_used_for_matrices():
    with pytest.raises(StepError):
        Derivation("AB", r"A, B \in \mathbb{R}^{n \times n}").use(stated("ab = ba"))


def test_a_lemma_keeps_its_own_definitions():
    with pytest.raises(StepError):
        Derivation("p", "p = -x^2 - 1").ge("0", using=stated(r"p \ge 0", "p = x^2"))


def test_citing_a_variable_that_the_lemma_lacks():
    with pytest.raises(SymneuronError, match="has no variable b; it has a"):
        Derivation("x").eq("x", using=stated("a = a + 0").at(b="x"))


def test_premises_belong_among_the_hypotheses():
    assert stated(r"x > 1 \implies x^2 > 1")
    with pytest.raises(SymneuronError, match="move its premises"):
        bool(stated(r"x > 1 \implies x^2 > 1", body=lambda d: d.have("x^2 >= 0")))


def test_the_last_link_is_checked():
    assert stated(r"x + x \le 2x + 1", body=lambda d: d.eq("2x"))
    assert stated("x + x = 3x", body=lambda d: d.eq("2x")).status == "refuted"


def test_a_false_line_is_refuted_behind_a_lemma():
    with pytest.raises(StepError, match="is false"):
        Derivation(r"1 - \sigma(z)").eq(r"\sigma(z)", using=stated(r"\sigma(z) + \sigma(-z) = 1"))
