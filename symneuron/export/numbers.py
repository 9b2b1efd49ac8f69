"""Correctly rounded figures, from exact values and rigorous balls."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import arb, fmpq

from symneuron.errors import SymneuronError
from symneuron.meaning import formula
from symneuron.notation import plain, read
from symneuron.notation.numerals import from_digits
from symneuron.refute import Evaluator, NoValue
from symneuron.refute.evaluator import MOST_BITS
from symneuron.terms import Term, make, number, op
from symneuron.terms.precision import precision
from symneuron.terms.walk import free_symbols

MOST_PLACES = 100
PRECISIONS = (128, 512, 2048, MOST_BITS)


def require_places(places: int) -> int:
    if type(places) is not int or not 0 <= places <= MOST_PLACES:
        raise SymneuronError(f"places is {places!r}; give a whole number from 0 to {MOST_PLACES}")
    return places


def require_names(values: object) -> None:
    if not isinstance(values, Mapping):
        raise SymneuronError(f'the values are {values!r}; give them by name, as in {{"x": ...}}')


def as_term(value: object, given: Sequence[Term] = ()) -> Term:
    """A formula or a number. A float stands for the decimal that Python prints for it."""
    if isinstance(value, int | Fraction):
        return number(fmpq(value.numerator, value.denominator))
    if isinstance(value, float) and value - value == 0:
        size = from_digits(repr(abs(float(value))))
        return -size if value < 0 else size
    return read(value, given).claim


def scalar(expression: Term, given: Sequence[Term]) -> Term:
    """What the expression means, with the definitions put in."""
    meant = formula(expression, given) if not expression.op & op.STATEMENTS else None
    if meant is None or meant.indices:
        raise SymneuronError(f"{plain(expression, 200)} is not a number; give one side, or one entry")
    return meant.entry


def rounded(value: fmpq | arb, places: int) -> Term | None:
    """To the nearest, with ties away from zero; None if the ball holds numbers that round differently.

    >>> plain(rounded(fmpq(-1, 8), 2)), plain(rounded(fmpq(1, 2), 3))
    ('-0.13', '0.500')
    """
    ends = (
        [value] if isinstance(value, fmpq) else [_exact(value.mid()) + side * _exact(value.rad()) for side in (-1, 1)]
    )
    digits = {int((abs(end) * 10**places + fmpq(1, 2)).floor()) * (-1 if end < 0 else 1) for end in ends}
    if len(digits) > 1:
        return None
    (whole,) = digits
    size = make(op.DECIMAL, (), (abs(whole), places)) if places else number(abs(whole))
    return -size if whole < 0 else size


def places_of(t: Term) -> int | None:
    """How many decimal places a numeral has; None for anything else."""
    size = t.args[0] if t.op == op.NEG else t
    return int(size.data[1]) if size.op == op.DECIMAL else 0 if size.op == op.NUMBER else None


def _exact(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    if abs(exponent) > 4 * MOST_BITS:  # no figure has that many digits, and the power of 2 could fill the memory
        if exponent > 0:
            raise SymneuronError(f"{point.str(3, radius=False)} has too many digits to be written out")
        return fmpq(0)
    return mantissa * fmpq(2) ** int(exponent)


def figure(expression: Term, given: Sequence[Term], places: int) -> Term:
    """The value of an expression whose every symbol is defined, correctly rounded."""
    entry = scalar(expression, given)
    if missing := free_symbols(entry):
        raise SymneuronError(f"{plain(expression, 200)} needs a value for {', '.join(map(plain, missing))}")
    evaluator = Evaluator(entry)
    for bits in PRECISIONS:
        try:
            value = evaluator({}, bits)
        except NoValue as error:
            raise SymneuronError(f"{plain(expression, 200)} has no value here: {error}") from error
        assert not isinstance(value, bool)
        with precision(bits):
            if (result := rounded(value, places)) is not None:
                return result
    raise SymneuronError(f"cannot tell which way {plain(expression, 200)} rounds; ask for another number of places")
