"""Whatever is printed reads back as the same term, and no text raises anything but our own errors."""

import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from math_core import LatexToMathML

from symneuron.errors import SymneuronError
from symneuron.notation import Scope, latex, learn, parse, plain, read, readings, vocabulary

words = str.split
SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

ATOMS = words(r"x y h a \alpha \hat{y} x_1 x_i W_{ij} x_j^{(i)} w^* \mathrm{net} \mathbf{v} 2 3 10 0.50 e \pi n")
FORMS = [
    *words(
        r"(@)+(@) (@)-(@) -(@) (@)*(@) \frac{@}{@} {(@)}^{@} e^{@} (@)\cdot(@) (@)\odot(@) (@+x)^\top (@)! \sqrt{@}"
    ),
    *words(r"\ln(@) \log(@) \log_2(@) \exp(@) \sigma(@) \sigma'(@) \tanh(@) relu(@) \max(@,@) f(@) f'(@) g(@,@)"),
    *words(r"\left|@\right| \left\|@\right\|_2 \lfloor{@}\rfloor \binom{@}{@} \langle{@},@\rangle [@>@] \sqrt[3]{@}"),
    *words(r"\sum_{i=1}^{n}(@) \prod_{k=0}^{@}(@) \sum_i(@) \lim_{x\to0^+}(@) \int_{@}^{@}(@)dx \frac{d}{dx}(@)"),
    *words(r"\nabla_{x}(@) \frac{\partial^2}{\partial{x}\partial{y}}(@) \begin{bmatrix}@&@\end{bmatrix}"),
    r"\begin{cases} @ & @ < @ \\ @ & \text{otherwise} \end{cases}",
]
STATEMENTS = ["@", "@ = @", r"@ < @ \le @", r"@ > @ \implies @ \ne @ \lor @ \approx @", r"\forall z \in [0, 1): @ = @"]


def filled(forms, parts):
    def fill(form):
        return st.tuples(*[parts] * form.count("@")).map(lambda texts: form.replace("@", "%s") % texts)

    return st.sampled_from(forms).flatmap(fill)


def expressions(depth):
    atoms = st.sampled_from(ATOMS)
    return st.one_of(atoms, *[filled(FORMS, expressions(depth - 1))] * 2) if depth else atoms


@pytest.mark.parametrize("printer", [latex, plain])
@settings(SEEDED, max_examples=400)
@given(filled(STATEMENTS, expressions(3)))
def test_what_is_printed_reads_back(printer, text):
    term = parse(text)
    assert parse(printer(term), learn(Scope(), [term])) is term, printer(term)


@settings(SEEDED, max_examples=100)
@given(filled(STATEMENTS, expressions(3)))
def test_latex_renders(text):
    assert "<math" in LatexToMathML().convert_with_local_state(latex(parse(text)), displaystyle=True)


PIECES = [*vocabulary.SIGNS, *ATOMS, *FORMS, *"{}{}()()^^__dddfeTEPI ", "\\", "\\left.", "\\right|", "\\text{if}"]
PIECES += [r"\log", r"\max", r"\mathbb{R}", r"\begin{cases}", r"\end{cases}", r"\Sigma", r"\Delta", "²", "₁", "old"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda parts: " ".join(parts).replace("@", "x"))


@settings(SEEDED, max_examples=1500)
@given(texts | st.text(max_size=20))
def test_only_our_own_errors_come_out(text):
    with contextlib.suppress(SymneuronError):
        for term in [*readings(text), read("x", [text]).claim]:
            assert latex(term) and plain(term)
