import re

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symneuron import Derivation, Lecture, StepError, SymneuronError, Table, Theorem, Training, theorem, verify
from symneuron.errors import TooLarge
from symneuron.export.breaking import broken
from symneuron.export.measure import size
from symneuron.export.words import languages
from symneuron.notation import latex, parse
from symneuron.proofs import neuron, relu


def test_a_chain_keeps_the_authors_order_and_symbols():
    d = Derivation(r"\hat y \, \mathrm{net} + a", r"\hat y > 0").eq(r"a + \mathrm{net} \, \hat y", "swap")
    assert r"Suppose that $\hat{y} > 0$." in d.latex()
    assert r"\hat{y} \, \mathrm{net} + a &= a + \mathrm{net} \, \hat{y} && \text{\small swap}" in d.latex()


def test_brackets_grow_around_sympys_fractions():
    x, y = sympy.symbols("x y")
    assert r"\left(" in Derivation(x * (1 + (x - 1) / (y + 1))).eq("x (x + y)/(y + 1)").latex()


def test_each_step_stands_alone():
    assert relu.identity.markdown(step=4).splitlines() == [
        r"In the case $x \leq 0$:",
        "",
        "$$",
        r"\begin{aligned}",
        "0 - (-x) &= x",
        r"\end{aligned}",
        "$$",
    ]
    assert Training().markdown(step=2).count("\n| 2 |") == 4
    assert Table("", ["a"], [[1], [2]]).markdown(step=2) == "| a |\n|--:|\n| $2$ |\n"
    assert verify("relu(x) = max(0, x)").latex(step=1).startswith(r"\textit{Proof.}")
    for step in (0, 5, True, "1"):
        with pytest.raises(SymneuronError, match="choose from 1 to 4"):
            relu.identity.latex(step)


def test_jupyter_shows_everything_and_says_what_is_unproved():
    @theorem("Slip", "x + x = 2x")
    def slip(d):
        d.eq("x x")

    for item in (neuron.sigmoid_range, relu.square_with_lost_exponent, Derivation("x + x").eq("2x"), verify("x > 0")):
        assert item._repr_markdown_() == item.markdown()
    assert "Not proved" in slip._repr_markdown_() and "$" not in slip._repr_markdown_()
    assert Derivation("x + 1")._repr_markdown_() == "    x + 1"
    for show in (slip.latex, slip.markdown, lambda: slip.latex(1)):
        with pytest.raises(StepError, match="step 1 is false"):
            show()


def test_side_conditions_are_shown_as_the_author_would_write_them():
    assert r"purché $x \neq 0$." in verify("x/x = 1").markdown(language="it")
    assert r"Suppose that $x \neq 0$." in Derivation("x/x").eq("1").markdown()
    assert r"provided $\det(A) \neq 0$" in verify("A A^{-1} = I", [r"A \in \mathbb{R}^{n \times n}"]).markdown()


def test_a_mistake_comes_with_its_evidence():
    assert "It is false for $x = -1$. The left side is $1$ and the right side is $-1$." in verify("|x| = x").markdown()
    assert "The left side is about $0.6201$." in verify(r"\sigma(0.49) \approx 0.66").markdown()
    assert "Not decided" in verify(r"\mathbb{E}[x] = 1").markdown()


def test_machine_proofs_are_short_and_in_the_readers_terms(library):
    told = relu.two_pieces.markdown()
    assert "In the case $x > 0$: both sides reduce to $x$." in told
    assert "vert" not in relu.definition.markdown()  # the kernel's own form of a ReLU
    proofs = [item for item in library.items if isinstance(item, Theorem)]
    for item in (item for item in proofs if not item.proof.lines and not item.proof.cases):
        assert len(item.markdown().partition("*Proof.*")[2]) < 900, item.name


def test_every_language_has_every_word():
    def blanks(table):
        return {
            key: blanks(v) if isinstance(v, dict) else v.count("{}") for key, v in table.items() if key != "reasons"
        }

    english = blanks(languages()["en"])
    assert all(blanks(table) == english for table in languages().values())
    assert all(f"{rule}, plain" in english["rules"] for rule, count in english["rules"].items() if count)
    assert "regola della catena" in neuron.weight_gradient.latex(language="it")
    with pytest.raises(SymneuronError, match="choose en or it"):
        Lecture("", language="fr")


def test_no_machine_artefacts(library):
    for item in library.items:
        if isinstance(item, Theorem):
            assert not re.search(r"\+ -|- -|(?<![\w.^_}])1 \\cdot \D|#", item.latex()), item.name


FORMULAS = st.recursive(
    st.sampled_from(["x_{i-1}", "-y", r"\sigma(z)", "0.25", r"\frac{a - b}{c}", "|u - v|"]),
    lambda parts: st.builds(
        str.format, st.sampled_from(["{} + ({})", "({}) - ({})", r"({}) \cdot ({})", r"\max({}, {})"]), parts, parts
    ),
    max_leaves=30,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(FORMULAS, FORMULAS)
def test_broken_lines_fit_and_read_back(left, right):
    claim = parse(f"{left} = {right}")
    lines = broken(latex(claim), 22)
    assert parse(" ".join(lines)) is parse(latex(claim))
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)
    assert max(size(line).width for line in lines) <= 22


@pytest.mark.parametrize("form", [r"\frac{@}{2}", r"-\frac{a}{@} b", r"\left(\frac{@}{a + b}\right)^2"])
def test_a_wide_fraction_is_broken_and_keeps_its_value(form):
    term = latex(parse(form.replace("@", " + ".join(f"x_{k}" for k in range(10)))))
    lines = broken(term, 15)
    assert max(size(line).width for line in lines) <= 15
    assert verify(f"{' '.join(lines)} = {term}")


def test_what_cannot_be_typeset_is_refused():
    total = " + ".join(f"x_{{{k}}}" for k in range(2000))
    with pytest.raises(TooLarge, match="too long to typeset"):
        Derivation(total).eq(f"0 + {total}").latex()
    with pytest.raises(SymneuronError, match="cannot typeset 3"):
        Lecture("", 3).export(to="md")
