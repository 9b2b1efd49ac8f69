"""The form of a Problem, which the kernel and the evaluator rely on."""

import pytest

from symneuron.errors import SymneuronError, TooLarge
from symneuron.meaning import formula, problem
from symneuron.notation import parse, read
from symneuron.terms import make, number, op
from symneuron.terms.build import ONE, ZERO, node, symbol
from symneuron.terms.walk import free_symbols, postorder

i, n, x, y = map(symbol, "inxy")


def meaning(claim, *given):
    reading = read(claim, given)
    return problem(reading.claim, reading.given)


def test_plain_claim_is_untouched():
    claim = node(op.EQ, x / x + ZERO * node(op.LOG, y), ONE)
    assert problem(claim, []).claim is claim


def test_expression_is_no_claim():
    with pytest.raises(SymneuronError, match="only an expression"):
        problem(x + y, [])


def test_statement_is_no_formula():
    with pytest.raises(SymneuronError, match="is a statement"):
        formula(node(op.EQ, x, y), [])


def test_numbered_families_are_flattened():
    found = meaning("x_1 + x_{12} = W_{1,2}")
    assert [s.data for s in free_symbols(found.claim)] == ["x_1", "x_{12}", "W_{1,2}"]


def test_family_is_flattened_once_definitions_leave_only_numerals():
    assert meaning("p_2 = 0", "p_i = x_{i-1}").claim is node(op.EQ, symbol("x_1"), ZERO)


def test_number_and_family_get_different_symbols():
    number_, entry = meaning("x = x_i").claim.args
    assert number_ is x and entry.op == op.INDEX and entry.args[0] is not x


def test_style_is_stripped_and_no_hypothesis_is_a_conjunction():
    found = meaning(r"0 \le x_1 + \dots + x_n \le n", r"0 < y < 1", r"n \in \mathbb{N}")
    assert all(t.data is None for t in postorder(found.claim) if t.args)
    assert found.hypotheses == (node(op.INTEGER, n), *parse("0 < y < 1").args, node(op.GE, n, ZERO))


def test_bound_letter_does_not_make_its_free_namesake_an_integer():
    assert node(op.INTEGER, i) not in meaning(r"i + \sum_{i=1}^3 x_i = 0").hypotheses


def test_subscript_of_a_vector_is_within_its_range():
    found = meaning("x_i = 0", r"x \in \mathbb{R}^n")
    assert found.shapes == {x: (n,)}
    assert found.implied == (node(op.LE, ONE, i), node(op.LE, i, n))
    assert set(found.implied) <= set(found.hypotheses)


def test_squared_norm_has_no_root():
    found = meaning(r"\|x\|^2 = 1", r"x \in \mathbb{R}^n").claim.args[0]
    assert found.op == op.SUM and found.args[0] is node(op.INDEX, x, found.args[1]) ** 2


def test_ones_take_their_size_from_what_they_meet():
    ones = make(op.TRANSPOSE, (symbol("\\mathbf{1}"),))
    found = formula(ones * x, [parse(r"x \in \mathbb{R}^n")]).entry
    assert found is node(op.SUM, node(op.INDEX, x, found.args[1]), found.args[1], ONE, n)


def test_hypothesis_about_all_entries_takes_the_given_range():
    found = meaning(r"\sum_{k=1}^n x_k > 0", "x_i > 0", r"1 \le i \le n")
    assert node(op.FORALL, node(op.GT, node(op.INDEX, x, i), ZERO), i, ONE, n) in found.hypotheses


def test_repeated_definition_is_dropped():
    assert meaning("f(1) = 1", "f(x) = x^2", "f(y) = y^2").hypotheses == ()


def test_unused_definition_must_be_defined():
    assert meaning("x > 0", r"y = \ln x").hypotheses == (node(op.EQ, node(op.LOG, x), node(op.LOG, x)),)


def test_formula_of_a_matrix():
    reading = read("x y^T", [r"x \in \mathbb{R}^2", r"y \in \mathbb{R}^n"])
    found = formula(reading.claim, reading.given)
    row, column = found.indices
    assert found.shape == (number(2), n)
    assert found.entry is node(op.INDEX, x, row) * node(op.INDEX, y, column)


def test_deep_shared_term():
    term, expected = node(op.INDEX, x, ONE), symbol("x_1")
    for _ in range(10_000):
        term, expected = node(op.RELU, term + term), node(op.RELU, expected + expected)
    assert problem(node(op.EQ, y, ZERO), [node(op.EQ, y, term)]).claim is node(op.EQ, expected, ZERO)


@pytest.mark.parametrize("step", [1, -1])
def test_long_chain_of_definitions_in_either_order(step):
    h = [symbol(f"h{k}") for k in range(3001)]
    given = [node(op.EQ, h[k + 1], node(op.TANH, h[k])) for k in range(3000)]
    expected = h[0]
    for _ in given:
        expected = node(op.TANH, expected)
    found = problem(node(op.EQ, make(op.PARTIAL, (h[-1], h[0]), "d"), ONE), given[::step])
    assert found.claim.args[0] is node(op.DERIVATIVE, expected, h[0], h[0])


def test_high_matrix_power_is_refused():
    with pytest.raises(TooLarge):
        meaning("A^{1000000} = A", r"A \in \mathbb{R}^{n \times n}")


def test_second_derivative_by_a_defined_variable():
    assert meaning(r"\frac{d^2y}{dx^2} = 4y", "y = e^{rx}", "x = e^{-t}").claim.mask & op.DERIVATIVE
