"""Chains: what they conclude, and what they refuse."""

import inspect

import pytest
import sympy

from symneuron import Derivation, NotationError, StepError, SymneuronError, relu
from symneuron.notation import parse
from symneuron.terms import op


def test_the_conclusion_has_the_strongest_relation_that_follows():
    d = Derivation("(a + b)^2").eq("a^2 + 2ab + b^2")
    assert d.claim is parse("(a + b)^2 = a^2 + 2ab + b^2")
    assert d.ge("4ab").claim is parse(r"(a + b)^2 \ge 4ab")
    assert d.gt("4ab - 1").eq("-1 + 4ab").claim is parse("(a + b)^2 > -1 + 4ab")
    assert [(line.relation, line.continues) for line in d.lines] == [
        ("=", False),
        ("≥", True),
        (">", True),
        ("=", True),
    ]


def test_a_bad_step_names_itself_its_place_and_a_counterexample():
    d = Derivation("(a + b)^2").eq("(a + b)(a + b)", "write out")
    line = inspect.currentframe().f_lineno + 2
    with pytest.raises(StepError) as caught:
        d.eq("a^2 + b^2", "a common dream")
    assert f"{__file__}:{line}: step 2 (“a common dream”) is false" in str(caught.value)
    point = caught.value.counterexample
    assert point["a"] * point["b"] != 0
    assert f"a = {point['a']}" in str(caught.value)
    assert len(d.lines) == 1


def test_an_undecided_step_is_refused():
    with pytest.raises(StepError, match="could not be proved"):
        Derivation(r"\mathbb{E}[x]").eq(r"\mathbb{E}[y]")


def test_inequalities_may_not_turn_round():
    with pytest.raises(StepError, match="≥ after ≤ shows nothing"):
        Derivation("x").le("x + 2").ge("x + 1")


def test_a_middle_line_may_not_narrow_the_domain():
    with pytest.raises(StepError, match="takes for granted") as caught:
        Derivation("x").eq(r"(\sqrt{x})^2").eq("|x|")
    assert caught.value.counterexample["x"] < 0
    assert Derivation("x", given=r"x \ge 0").eq(r"(\sqrt{x})^2").eq("|x|").proof.provided == ()


def test_the_conditions_of_the_first_line_are_shown():
    assert Derivation(r"\frac{x^2}{x}").eq(r"\frac{x}{x} x").eq("x").proof.provided == ("x ≠ 0",)


def test_a_middle_line_may_not_make_a_variable_an_integer():
    with pytest.raises(StepError):
        Derivation(r"\lfloor n \rfloor").eq("n + 0 x_n").eq("n")


def test_a_later_chain_may_not_lean_on_the_first_line():
    d = Derivation("x_n").start(r"\lfloor n \rfloor").eq("n + 0 x_n").eq("n")
    with pytest.raises(StepError):
        d.proof  # noqa: B018


def test_rounding_errors_do_not_pile_up():
    d = Derivation(r"\sigma(1.5)").approx("0.818")
    assert d.claim is parse(r"\sigma(1.5) \approx 0.818")
    with pytest.raises(StepError, match="after rounding"):
        d.approx("0.819")
    with pytest.raises(StepError, match="after rounding"):
        d.gt("0.8179")


def test_cases_conclude_what_they_all_reach():
    d = Derivation("|x|")
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq("x")
    other.ge("x")
    assert d.claim is parse(r"|x| \ge x")
    assert [case.condition for case in d.proof.cases] == [parse("x > 0"), parse(r"x \le 0")]
    with pytest.raises(SymneuronError, match="split into cases"):
        d.eq("|x| + 0")


def test_cases_must_be_exhaustive():
    with pytest.raises(StepError, match="one of the cases") as caught:
        Derivation("|x|").cases("x > 0", "x < 0")
    assert caught.value.counterexample == {"x": 0}


def test_cases_may_not_narrow_the_domain():
    with pytest.raises(StepError, match="takes for granted"):
        Derivation("|x|").cases(r"\ln x > 0", r"\ln x \le 0")


def test_cases_must_agree():
    d = Derivation("|x|")
    positive, other = d.cases("x > 0", r"x \le 0")
    positive.eq("x")
    other.eq("-x")
    with pytest.raises(StepError, match="same line"):
        d.proof  # noqa: B018


def test_a_case_is_no_definition():
    same, _ = Derivation(r"\frac{\partial}{\partial x} (xy)").cases("y = x", r"y \ne x")
    with pytest.raises(StepError):
        same.eq("2x")
    assert same.eq("x").lines


def test_a_fact_is_no_definition():
    d = Derivation("y", given="y - x = 0").have("y = x").start(r"\frac{\partial}{\partial x} (xy)")
    with pytest.raises(StepError):
        d.eq("2x")


def test_lines_can_be_sympy():
    x, y = sympy.symbols("x y", real=True)
    assert Derivation(x + relu(y - x)).eq(sympy.Max(x, y)).ge(x).proof.provided == ()


def test_a_sympy_assumption_in_a_later_line_has_to_be_proved():
    positive = sympy.Symbol("x", positive=True)
    with pytest.raises(StepError, match="assumption"):
        Derivation("|x|").eq(positive)
    assert Derivation("|x|", given="x > 1").eq(positive).lines


def test_sympy_derives_the_chain_rule():
    d = Derivation(r"\frac{\partial c}{\partial t}", given=["a = t^2", r"b = \tanh(a)", "c = b^3"]).chain_rule("b", "a")
    factors = (rf"\frac{{\partial {top}}}{{\partial {bottom}}}" for top, bottom in ("cb", "ba", "at"))
    assert d.current is parse(" ".join(factors))
    assert d.differentiate().simplify(by="factor").eq("6 t b^2 (1 - b^2)").lines


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("h''(2x)", "h(t) = e^{t^2}"),
        (r"\sigma'(3x)", ()),
        (r"\nabla_x (x^\top A x)", [r"A \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n"]),
        (r"\frac{\partial^2}{\partial x \partial y} \tanh(xy)", ()),
        (r"\frac{\partial}{\partial w_j} \sum_{i=1}^n (w_i - y_i)^2", r"1 \le j \le n"),
        (r"\frac{\partial}{\partial w_i} \sum_{i=1}^n w_i^2", r"1 \le i \le n"),
    ],
)
def test_sympy_differentiates(line, given):
    worked_out = Derivation(line, given).differentiate().current
    assert not worked_out.mask & (op.PARTIAL | op.DERIVATIVE | op.APPLY | op.SUM)


def test_a_chain_rule_that_misses_a_path_is_refused():
    with pytest.raises(StepError):
        Derivation(r"\frac{\partial c}{\partial t}", given=["a = t^2", "b = 3t", "c = ab"]).chain_rule("a")


def test_what_sympy_proposes_is_checked():
    with pytest.raises(StepError, match="is false"):
        Derivation("(x + 1)^2").simplify(by=lambda line: line + 1)


def test_definitions_are_put_in():
    given = ["z = 2x", r"p = \sigma(z)", "f(t) = t^2"]
    assert Derivation("f(p)", given).substitute("p").current is Derivation(r"f(\sigma(z))", given).current
    assert Derivation("f(p)", given).substitute().current is parse(r"\sigma(2x)^2")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Derivation("x = 1"), "is a statement"),
        (lambda: Derivation("x").have("x + 1"), "states nothing"),
        (lambda: Derivation("x").proof, "no line yet"),
        (lambda: Derivation("x").cases("x > 0"), "two or more cases"),
        (lambda: Derivation("x").substitute("y"), "no definition of y"),
        (lambda: Derivation("x").differentiate(), "changes nothing"),
        (lambda: Derivation("x").chain_rule("y"), "needs one derivative"),
        (lambda: Derivation("x").simplify(by="magic"), "cannot simplify by 'magic'"),
        (lambda: Derivation("x").eq("x", using="a name"), "only a theorem can be cited"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(SymneuronError, match=message):
        misuse()


def test_unreadable_text_says_where_it_stands():
    with pytest.raises(NotationError) as caught:
        Derivation("x").eq("x + * 2")
    assert __file__ in caught.value.__notes__[0]


def test_numbers_may_not_turn_into_matrices():
    with pytest.raises(StepError, match="declare the shapes"):
        Derivation("AB").eq("BA").eq(r"(A^\top B^\top)^\top")
    with pytest.raises(StepError, match="is false"):
        Derivation(r"(B^\top A^\top)^\top").eq("AB").eq("BA")


def test_an_equation_about_one_entry_is_not_read_for_all():
    with pytest.raises(StepError):
        Derivation("y_c + y_k", given="y_c = 1").eq("1 + y_k").eq("2")


def test_a_reason_that_names_a_rewriting_chooses_it():
    assert Derivation("x^2 - 1").simplify("factor").current.op == op.MUL
    assert Derivation("(x + 1)^2").simplify("expand").current.op == op.ADD
    assert Derivation("x^2 - 1").simplify("expand", by="factor").current.op == op.MUL


def test_a_theorem_is_no_reason():
    lemma = Derivation("x + x").eq("2x").theorem("doubling")
    with pytest.raises(SymneuronError, match="using="):
        Derivation("y + y").eq("2y", lemma)


def test_the_interpreter_shows_the_lines():
    assert repr(Derivation("x + x").eq("2x", "collect")) == "x + x = 2x   (collect)"


def test_side_conditions_on_matrices_are_in_the_notation_of_the_author():
    d = Derivation("(AB)^{-1}", given=r"A, B \in \mathbb{R}^{n \times n}").eq("B^{-1} A^{-1}")
    assert d.proof.provided == ("A B is invertible",)
