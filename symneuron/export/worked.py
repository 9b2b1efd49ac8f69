"""A worked example: definitions, then values, then arithmetic, as a derivation whose every line is checked."""

from collections.abc import Iterable, Mapping, Sequence

from flint import fmpq

from symneuron.derivation import Derivation, Theorem
from symneuron.derivation.chain import listed
from symneuron.derivation.rewriting import definitions, replace
from symneuron.errors import SymneuronError
from symneuron.export.numbers import as_term, figure, require_names, require_places, rounded, scalar
from symneuron.notation import keyword, latex, read
from symneuron.refute import NoValue, evaluate
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ZERO, add, mul, node
from symneuron.terms.walk import postorder

_NUMERALS = op.NUMBER | op.DECIMAL
_ARITHMETIC = _NUMERALS | op.ADD | op.NEG | op.MUL | op.DIV | op.POW | op.DOT | op.KINKS
_MOST_EXACT_PLACES = 8


class WorkedExample(Derivation):
    """It is headed “Example”."""


def worked_example(
    formula: object,
    values: Mapping[str, object],
    given: object | Iterable[object] = (),
    *,
    places: int = 4,
    title: str = "",
) -> Derivation:
    r"""Work a formula, or the left side of a proved equation, down to a number.

    >>> print(worked_example("p", {"x": 2, "w": -0.25}, [r"p = \sigma(z)", "z = w x + 2"], places=3))
    p
      = σ(z)               (by definition)
      = σ(w x + 2)         (by definition)
      = σ((-0.25)·2 + 2)   (put in the numbers)
      = σ(1.5)             (compute)
      ≈ 0.818              (round)
    """
    require_places(places)
    require_names(values)
    theorem = formula if isinstance(formula, Theorem) else None
    if theorem is not None and theorem.proof.claim.op != op.EQ:
        raise SymneuronError(f"{theorem.name} is not an equation; give the formula to work out")
    reading = read(theorem.claim.args[0] if theorem else formula, (*(theorem.given if theorem else ()), *listed(given)))
    names = _names(reading.claim, reading.given)
    if unknown := [name for name in values if name not in names and as_term(name) not in names.values()]:
        raise SymneuronError(f"the formula has no {unknown[0]}; it has {', '.join(names) or 'no variable'}")
    numbers = {names.get(name) or as_term(name): as_term(value) for name, value in values.items()}
    # A value takes the place of a definition of the same name.
    kept = [h for h in reading.given if not (h.op & (op.EQ | op.DEFINE) and h.args[0] in numbers)]
    d = WorkedExample(reading.claim, [*kept, *(node(op.EQ, *pair) for pair in numbers.items())], title=title)
    result = figure(reading.claim, d.given, places)
    if theorem:
        d.eq(theorem.claim.args[1], theorem.title)
    if d.current.mask & (op.PARTIAL | op.DERIVATIVE):
        d.differentiate()
    _put_in(d, numbers)
    _compute(d, result)
    return d


def _names(claim: Term, given: Sequence[Term]) -> dict[str, Term]:
    symbols = [t for t in postorder(claim, *given) if t.op == op.SYMBOL]
    entries = [t for t in postorder(claim, *given) if t.op == op.INDEX and t.args[0].op == op.SYMBOL]
    return {keyword(latex(t)): t for t in (*symbols, *entries)}


def _put_in(d: Derivation, numbers: Mapping[Term, Term]) -> None:
    """One layer of definitions a line, then all the numbers at once."""
    known = definitions(d.given)
    constants = {each.left: each.right for each in known if not each.right.mask & op.SYMBOL} | dict(numbers)
    formulas = [each for each in known if each.left not in constants]

    def unfolded(t: Term) -> Term:
        return next((u for each in formulas if t not in constants and (u := each.unfolded(t)) is not t), t)

    for _ in formulas:
        _go_on(d, replace(d.current, unfolded), "by definition")
    _go_on(d, replace(d.current, lambda t: constants.get(t, t)), "put in the numbers")


def _compute(d: Derivation, result: Term) -> None:
    """The rational parts exactly, and only the last line rounded, so that no error is carried along."""
    line = d.current
    if _is_arithmetic(line) and line.args:
        _go_on(d, make(line.op, tuple(map(_computed, line.args)), line.data), "compute")
    _go_on(d, replace(d.current, lambda t: _computed(_without_neutrals(t))), "compute")
    exact = _value(d.current)
    if exact is None or exact != _value(result):
        d.approx(result, "round")
    elif not d.lines:
        d.eq(result, "compute")


def _go_on(d: Derivation, line: Term, reason: str) -> None:
    if latex(line) != latex(d.current):
        d.eq(line, reason)


def _is_arithmetic(t: Term) -> bool:
    return not t.mask & ~_ARITHMETIC


def _value(t: Term) -> fmpq | None:
    if not _is_arithmetic(t):
        return None
    try:
        value = evaluate(scalar(t, ()), {})
    except NoValue:
        return None
    return value if isinstance(value, fmpq) else None


def _without_neutrals(t: Term) -> Term:
    if t.op == op.MUL:
        return ZERO if ZERO in t.args else mul(t.args)
    return add(t.args) if t.op == op.ADD else t


def _computed(t: Term) -> Term:
    """A rational expression as an integer, a short decimal or a fraction."""
    value = None if t.op & _NUMERALS else _value(t)
    if value is None or value.height_bits() > 64:
        return t
    places = next((k for k in range(_MOST_EXACT_PLACES + 1) if (value * 10**k).q == 1), None)
    return (None if places is None else rounded(value, places)) or (number(value) if value > 0 else -number(-value))
