"""Whether two numbers agree, given that the decimals in them are only as precise as they are printed."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product

from flint import arb, fmpq

from symneuron.documents.quantities import nodes
from symneuron.errors import Unsupported
from symneuron.meaning import formula
from symneuron.meaning.statements import last_digit
from symneuron.refute import Evaluator
from symneuron.terms import Term, number, op
from symneuron.terms.build import node
from symneuron.terms.walk import rewrite

_MOST_ENTRIES = 400
_MOST_LOOSE = 30
_NOISE = Fraction(1, 10**25)
_ROUGH = Fraction(3, 100)  # what ≈ allows besides the last digit; a tenth of it, from three digits on
_UNPRINTED = Fraction(1, 10_000)  # two expressions this close are not one slip apart
_LARGE = 100_000  # a count from here on may be rounded to its leading digits, even after =
_FLOAT = Fraction(1, 10**15)  # digits past these come from floating point


def entries(t: Term, given: Sequence[Term]) -> list[Fraction]:
    """The value of a closed term, or its entries by rows. Raises a SymneuronError if it has none."""
    meaning = formula(t, given)
    sizes = [int(size.value) if size.op == op.NUMBER else _MOST_ENTRIES + 1 for size in meaning.shape]
    if (sizes or [1])[0] * (sizes[1:] or [1])[0] > _MOST_ENTRIES:
        raise Unsupported("its size is not a small number")
    evaluator = Evaluator(meaning.entry)
    places = product(*[range(1, size + 1) for size in sizes])
    return [_fraction(evaluator(dict(zip(meaning.indices, at, strict=True)), 192)) for at in places]


def _fraction(value: fmpq | arb | bool) -> Fraction:
    if isinstance(value, arb) and abs(value) < arb(10) ** 400 and value.rad() < 1e-9 * (1 + abs(value.mid())):
        if value.contains(0):
            return Fraction(0)
        mantissa, exponent = value.mid().man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent) if exponent > -2000 else Fraction(0)
    if isinstance(value, fmpq) and value.height_bits() < 10_000:
        return Fraction(int(value.p), int(value.q))
    raise Unsupported("its value is too large, or not known closely enough")


def spelt(value: Fraction) -> str:
    if value.denominator == 1 and abs(value) < 10**30:
        return str(value)
    digits = Decimal(value.numerator) / value.denominator
    return f"{digits:.7g}" if Fraction(f"{digits:.7g}") == value else f"≈ {digits:.7g}"


def is_exact(left: Sequence[Fraction], right: Sequence[Fraction]) -> bool:
    return all(abs(a - b) <= _NOISE * abs(a) for a, b in zip(left, right, strict=True))


def is_numeral(t: Term) -> bool:
    """Whether this is a number as printed, such as -0.50 or 4.5 × 10^{-5}, or an array of them."""
    return all(last_digit(cell) for cell in _cells(t))


def _cells(t: Term) -> tuple[Term, ...]:
    t = t.args[0] if t.op == op.TRANSPOSE else t
    return t.args if t.op == op.MATRIX else (t,)


def units(printed: Term, count: int) -> list[Fraction]:
    """One unit of the last digit of each entry."""
    found = [Fraction(str(last_digit(cell))) for cell in _cells(printed)]
    return found if len(found) == count else [Fraction(0)] * count


def is_lifted(printed: Term, value: Fraction, exact: Fraction) -> bool:
    """Whether an integer or a single digit was rounded up by over half a unit. Rounding on the way does not do that."""
    if not printed.op & (op.NUMBER | op.DECIMAL) or (printed.op == op.DECIMAL and printed.data[0] >= 10):
        return False
    return 2 * (value - exact) > units(printed, 1)[0]


def printed_slack(printed: Term, values: Sequence[Fraction], exact: Sequence[Fraction], rough: bool) -> list[Fraction]:
    """How far each entry of a printed result may lie from the exact one, through rounding or truncation."""
    cells = _cells(printed)
    if not is_numeral(printed) or len(cells) != len(values):
        return [abs(value) * _UNPRINTED for value in values]
    slack = []
    for cell, value, true in zip(cells, values, exact, strict=True):
        unit = Fraction(str(last_digit(cell)))
        if not cell.mask & (op.DECIMAL | op.POW):
            zeros = len(str(abs(value))) - len(str(abs(value)).rstrip("0")) if value else 0
            if rough or (zeros > 1 and (true.denominator > 1 or abs(value) >= _LARGE)):
                unit = Fraction(10**zeros, 1 if rough else 2)
            elif true.denominator == 1:
                unit = Fraction(0)
            elif abs(value) < 2:
                unit = Fraction(1, 20)
        digits = len(str(abs(value) / unit).rstrip("0")) if unit else 0
        share = _ROUGH / (10 if digits > 2 else 1) if rough else _FLOAT if cell.mask & op.DECIMAL else 0
        slack.append(unit + abs(value) * share)
    return slack


def _looks_rounded(decimal: Term, rough: bool) -> bool:
    """0.73 does, but 0.1, 1.5 and 0.99 look chosen."""
    digits, places = decimal.data
    return bool(digits >= 10 and (rough or places > 1) and digits != 10**places - 1)


def input_slack(
    claim: Term, given: Sequence[Term], rounded: Collection[Term], rough: bool, all_rounded: bool
) -> list[Fraction]:
    """How far the sides may differ because numerals within them were rounded."""
    computed = [side for side in claim.args if not is_numeral(side)]
    numerals = dict.fromkeys(u for t in (*computed, *given) for u in nodes(t, op.DECIMAL | op.NUMBER))
    bases = [u.args[0] for t in computed for u in nodes(t, op.POW)]
    known = [u for t in (claim.args[0], *given) for u in nodes(t, op.DECIMAL)]
    # Beside a number such as 6.21, one of two digits may be rounded too.
    rough = rough or any(t.op == op.DECIMAL and t.data[0] >= 100 and t.data[1] > 1 for t in numerals)
    doubt: dict[Term, fmpq] = {}
    for t in numerals:
        unit = last_digit(t)
        if not unit:
            continue
        if t in rounded or (t.op == op.DECIMAL and t not in known):  # a result, or an intermediate one
            doubt[t] = unit
        elif t.op == op.DECIMAL and t not in bases and (all_rounded or _looks_rounded(t, rough)):
            doubt[t] = unit / 2
    if len(doubt) > _MOST_LOOSE:
        raise Unsupported("it has too many rounded numbers")

    def gaps(changed: Term | None, step: fmpq) -> list[Fraction]:
        def rule(u: Term) -> Term:
            return number(u.value + step) if u is changed else u

        sides = [rewrite(side, rule, op.DECIMAL | op.NUMBER) if side in computed else side for side in claim.args]
        values = [node(op.EQ, t.args[0], rewrite(t.args[1], rule)) if t.op == op.EQ else t for t in given]
        return [a - b for a, b in zip(*[entries(side, values) for side in sides], strict=True)]

    centre = gaps(None, fmpq(0))
    slack = [Fraction(0)] * len(centre)
    for t, step in doubt.items():
        moved = zip(slack, centre, gaps(t, step), gaps(t, -step), strict=True)
        slack = [total + max(abs(up - middle), abs(down - middle)) for total, middle, up, down in moved]
    return slack
