import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symneuron import Derivation, Exercise, SymneuronError, Theorem
from symneuron.export.numbering import open_steps, steps
from symneuron.notation import latex
from symneuron.proofs import and_gate, backprop, neuron, relu

SQUARE = Derivation("(a + b)^2").eq("a^2 + 2ab + b^2")
# Each question with its blank, and answers by the mark that they earn.
QUESTIONS = {
    "square": (
        (SQUARE,),
        {
            "right": [
                "b² + 2ba + a²",
                "a(a + b) + b(a + b)",
                "$a**2 + 2*a*b + b**2$.",
                "y = a^2 + 2ab + b^2",
                "a^2 + 2ab + b^2 = (a + b)^2",
                "(a + b)(a + b)\n= a^2 + ab\n + ba + b^2\n\n= a^2 + 2ab + b^2",
                r"\begin{align*} (a + b)^2 &= a(a + b) + b(a + b) \\ &= a^2 + 2ab + b^2 \end{align*}",
                "u = 2ab\na^2 + u + b^2",
            ],
            "wrong": ["a^2 + b^2", "a^2 + 2ab + b^2 + 10^{-30}", "a^2 + 2ab + b^3/b", "1/0", r"0 \sqrt{-1 - a^2}", "c"],
            "incomplete": [
                "(a + b)^2",
                "(b + a)(a + b)",
                "1 (-a - b)^2 + x - x",
                r"\frac{(2a + 2b)^2}{4}",
                "|a + b|^2",
                r"\ln e^{(a + b)^2}",
                r"(a + b)^2 + \sin^2 a + \cos^2 a - 1",
                "u = a + b\nu^2",
                "a^2 + 2ab + b^2\n= (a + b)^2",
                r"(a + b)^2 \ge 0",
            ],
            "undecided": [r"\mathbb{E}[a]", "\\mathbb{E}[a]\n= a^2 + 2ab + b^2"],
            "unreadable": ["", " \n", "a^2 +", "I don't know", "a > 0 and b > 0", "a\0", "(" * 5000, "a\n" * 101],
        },
    ),
    "derivative": (
        (neuron.sigmoid_derivative, 1),
        {
            "right": [r"\sigma(z) \sigma(-z)", "exp(z)/(1 + exp(z))**2"],
            "wrong": [r"-\frac{e^{-z}}{(1 + e^{-z})^2}"],
            "incomplete": [
                r"\frac{d}{dz} \frac{1}{1 + e^{-z}}",
                r"\lim_{h \to 0} \frac{\sigma(z + h) - \sigma(z)}{h}",
                r"(1 - \sigma(z)) \sigma(z)",  # the last line, which the sheet shows
            ],
        },
    ),
    "definitions": (
        (Derivation("L", ["L = p (1 - p)", "p = 2x"]).eq("2x - 4x^2"),),
        {"right": ["p - p^2"], "incomplete": ["L + 0", "(1 - p) p", "2x (1 - 2x)"], "wrong": ["p"]},
    ),
    "where the question has a value": (
        (Derivation(r"\frac{x^2 - 1}{x - 1}").eq("x + 1"),),
        {"right": [r"\frac{(x - 1)(x + 1)}{x - 1}"], "wrong": ["(x^2 + x)/x"], "incomplete": ["(1 - x^2)/(1 - x)"]},
    ),
    "only there": ((Derivation(r"\sqrt{x}^2").eq("x"),), {"right": ["|x|", "|x|\n= x"], "wrong": ["-x"]}),
    "collecting": (
        (Derivation("2x + 3x").eq("5x"),),
        {"right": ["x * 5", "10x/2"], "incomplete": ["3x + 2x", "2x + 3x + 0"]},
    ),
    "a sum": (
        (Derivation(r"\sum_{k=1}^n k", r"n \in \mathbb{N}").eq("n(n + 1)/2"),),
        {"right": ["(n^2 + n)/2"], "incomplete": [r"\sum_{j=1}^n j", r"\sum_{j=0}^n (n - j)"], "wrong": ["n^2"]},
    ),
    "kinks": (
        (Derivation("max(x, y)").eq("x + relu(y - x)"),),
        {
            "right": ["(x + y + |x - y|)/2", "\\begin{cases} x & x > y \\\\\n y & \\text{otherwise} \\end{cases}"],
            "incomplete": ["max(y, x, y)", "-min(-x, -y)"],
        },
    ),
    "in a case": ((relu.identity, 3), {"right": ["-|x|", "-(-x)"], "wrong": ["|x|"]}),
    "a bound": ((neuron.sigmoid_slope_bound,), {"right": ["0.25"], "incomplete": ["1/3"], "wrong": ["1/5"]}),
    "another bound": (
        (Derivation("2ab").le("a^2 + b^2").le("3a^2 + 3b^2"), 1),
        {"right": ["2a^2 + 2b^2"], "incomplete": ["4a^2 + 4b^2"], "wrong": ["a^2"]},
    ),
    "a figure": (
        (and_gate.first_prediction,),
        {
            "right": ["0.81757", r"\sigma(1.5) = 0.8176"],
            "incomplete": ["0.82", "1/(1 + e^{-1.5})"],
            "wrong": ["0.8177"],
        },
    ),
    "matrices": (
        (backprop.dense_input,),
        {"right": ["(g^T W)^T"], "wrong": ["W g", "-W^T g", "g"], "incomplete": [r"\nabla_x L"]},
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_marks(name):
    arguments, answers = QUESTIONS[name]
    exercise = Exercise(*arguments)
    expected = {text: mark for mark, texts in answers.items() for text in texts}
    assert {text: exercise.grade(text).status.value for text in expected} == expected


def test_the_first_bad_line_is_found_even_if_the_end_is_right():
    grade = Exercise(SQUARE).grade("(a + b)(a + b)\n= a^2 + ab + b^2\n= a^2\n= a^2 + 2ab + b^2")
    assert (bool(grade), grade.line, grade.counterexample) == (False, 2, {"a": 1, "b": 1})
    assert Exercise(SQUARE).grade("a^2 + 2ab + b^2\n= a +").line == 2


def test_a_partly_defined_answer_gets_the_missing_point():
    grade = Exercise(SQUARE).grade("a^2 + 2ab + b^3/b", language="it")
    assert grade.counterexample == {"b": 0} and "non è definita per b = 0" in grade.feedback


def test_feedback_gives_no_solution_away():
    exercise = Exercise(Derivation("(x + 30)(x + 40)").eq("x^2 + 70x + 1200").eq("1200 + x (x + 70)"), [1, 2])
    assert all("1200" not in exercise.grade("x", step).feedback for step in (1, 2))
    assert "Wᵀ" not in Exercise(backprop.dense_input).grade("g").feedback


def test_every_step_of_the_library_accepts_its_solution_and_not_its_question(library):
    count = 0
    for item in (item for item in library.items if isinstance(item, Theorem) and item.proof.lines):
        exercise = Exercise(item, open_steps(item.proof))
        for step in exercise.blanks:
            line, count = steps(item.proof)[step - 1][0], count + 1
            assert exercise.grade(latex(line.right), step), (item.name, step)
            assert not exercise.grade(latex(line.left), step), (item.name, step)
    assert count > 100


PIECES = [*"ab12+-^/()=<\n&${}|'_,", r"\frac", r"\sqrt", r"\\", r"\approx", ":=", "u", "f(", r"\frac{d}{da}", r"\infty"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_any_text_gets_a_grade_and_scraps_are_not_right(text):
    grade = Exercise(SQUARE).grade(text)
    assert not grade and grade.feedback


def test_bad_usage_is_explained():
    with pytest.raises(SymneuronError, match="no step 2 here; choose from 1"):
        Exercise(SQUARE, 2)
    with pytest.raises(SymneuronError, match="step=1 or 3"):
        Exercise(relu.identity, [3, 1]).grade("x")
    with pytest.raises(SymneuronError, match="is not text"):
        Exercise(SQUARE).grade(None)
    with pytest.raises(SymneuronError, match="is neither"):
        Exercise("x + x = 2x")
