"""What is refuted and what is left alone, on whole documents."""

import re
from pathlib import Path

import pytest

from symneuron.documents.judge import INTERNAL_ERROR
from symneuron.meaning import problem
from symneuron.notation import parse
from symneuron.tactics.decision import decide

SLIP = re.compile("«(.*?)¦(.*?)»")


def cases(file):
    parts = re.split(r"^==== (.*)\n", Path(__file__).with_name(file).read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [pytest.param(name, text, id=name) for name, text in zip(parts[1::2], parts[2::2], strict=True)]


def having(report, status):
    return [finding for finding in report.findings if finding.status == status]


def statuses(report):
    return [finding.status for finding in report.findings if finding.status != "skipped"]


@pytest.mark.parametrize(("name", "text"), cases("errata.txt"))
def test_a_slip_is_refuted_at_its_place(check, name, text):
    before = text[: text.index("«")]
    cell = before.count("\n----\n") + 1 if name.endswith(".ipynb") else None
    line = before.rpartition("\n----\n")[2].count("\n") + 1
    places = [(f.place.cell, f.place.line) for f in having(check(SLIP.sub(r"\1", text), name), "refuted")]
    assert (cell, line) in places or name == "margin.md"  # whose slip is in a definition, and shows in its use
    assert places
    assert not having(check(SLIP.sub(r"\2", text), name), "refuted")


@pytest.mark.parametrize(("name", "text"), cases("quiet.txt"))
def test_a_correct_document_raises_no_alarm(check, name, text):
    report = check(text, name)
    assert report.findings or "price" in name
    assert not [finding for finding in report.findings if INTERNAL_ERROR in finding.reason]
    assert not having(report, "refuted")


def test_a_refutation_carries_its_evidence(check):
    [finding] = having(check("Let $f(x) = x^3 + x$.\n\nIts slope is $f'(x) = 3x^2 - 1$."), "refuted")
    assert (finding.place.line, finding.source) == (3, "Its slope is $f'(x) = 3x^2 - 1$.")
    assert [(premise.text, premise.place.line) for premise in finding.given] == [("f(x) = x³ + x", 1)]
    assert list(finding.counterexample) == ["x"]
    assert finding.hints == ("true with 3x² + 1 on the right",)


def test_a_chain_is_judged_link_by_link(check):
    text = "\\begin{align} (a+b)^2 &= (a+b)(a+b) \\\\\n &= a^2 + ab + b^2 \\\\\n &= a(a + b) + b^2 \\end{align}"
    assert [(f.place.line, f.status) for f in check(text).findings] == [(1, "proved"), (2, "refuted"), (3, "proved")]


def test_a_quantified_identity_is_refuted_on_its_stated_domain(check):
    claim = r"Possiamo scrivere $x^q = relu(x)^q + (-1)^q relu(-x)%s,\ \forall q\in\mathbb{N},\,x\in\mathbb{R}$"
    [finding] = having(check(claim % ""), "refuted")
    assert finding.counterexample["x"] < 0 < finding.counterexample["q"]
    assert not having(check(claim % "^q"), "refuted")


def test_sigma_is_the_sigmoid_only_if_the_text_says_so(check):
    assert statuses(check(r"La sigmoide dà $\sigma(0.49) \approx 0.66$.")) == ["refuted"]
    assert statuses(check(r"The activation gives $\sigma(0.49) \approx 0.66$.")) == ["unknown"]


def test_rounding_is_carried_through_an_example(check):
    text = "$$a = 1/3 = 0.33$$ and then $$b = 300 a = %s$$"
    assert statuses(check(text % "99")) == ["proved", "proved"]
    assert statuses(check(text % "100")) == ["proved", "unknown"]
    assert statuses(check(text % "110")) == ["proved", "refuted"]


def test_a_value_ends_with_its_section_and_a_definition_when_it_is_replaced(check):
    text = "# A\nWith $a = 3$ and $f(x) = x^2$, $f(a) = 9$.\n# B\nLet $f(x) = 2x$. Then $f(3) = 6$, but $2a = 6$?"
    assert [f.claim for f in having(check(text), "proved")] == ["f(a) = 9", "f(3) = 6"]


def test_a_condition_counts_before_or_after_in_formulas_or_in_words(check):
    for text in ("For $x > 0$, $|x| = x$.", "$|x| = x$ for $x > 0$.", "Se $x$ è positivo, allora $|x| = x$."):
        [finding] = having(check(text), "proved")
        assert [premise.text for premise in finding.given] == ["x > 0"]


def test_a_derivative_of_an_undefined_name_is_not_taken_for_zero(check):
    assert statuses(check(r"$\frac{\partial L}{\partial w} = 0$")) == []


def test_capitals_do_not_commute_where_the_text_speaks_of_matrices(check):
    assert "proved" not in statuses(check("For two matrices, $AB = BA$."))


def test_a_solution_is_put_back_into_its_equation(check):
    [finding] = having(check(r"Solving $2(w - a) + 2bw = 0$ gives $w = \frac{a}{1 + b}$."), "proved")
    assert finding.reason.startswith("it solves")


@pytest.mark.parametrize(
    ("name", "comment"), [("notes.md", "<!-- symneuron: %s -->"), ("notes.tex", "%% symneuron: %s")]
)
def test_comments_add_hypotheses_and_silence_findings(check, name, comment):
    wrong, other = "$2 + 2 = 5$", "$3 + 3 = 7$"
    assert statuses(check(f"{comment % 'assume x < 0'}\n$|x| = -x$", name)) == ["proved"]
    for text in (f"{comment % 'ignore'}\n{wrong}\n\n{other}", f"{wrong} {comment % 'ignore'}\n{other}"):
        assert [f.claim for f in having(check(text, name), "refuted")] == ["3 + 3 = 7"]
    text = f"{comment % 'off'}\n{wrong}\n{wrong}\n{comment % 'on'}\n{other}"
    assert statuses(check(text, name)) == ["refuted"]
    for mistaken in ("ignroe", "assume x +"):
        [trouble] = check(f"{comment % mistaken}\n{wrong}", name).troubles
        assert mistaken.removeprefix("assume ") in trouble.message


def test_a_search_for_a_proof_alone_skips_the_later_probes():
    thin = problem(parse(r"e^x \le 20 + x^2"), [])
    assert decide(thin, patience=1).counterexample is not None
    outcome = decide(thin, patience=1, refuting=False)
    assert (outcome.proof, outcome.counterexample) == (None, None)
    assert decide(problem(parse("(x + 1)^2 = x^2 + 2x + 1"), []), patience=1, refuting=False).proof
