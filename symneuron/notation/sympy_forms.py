"""Terms for what SymPy says in its own way."""

from decimal import Decimal
from fractions import Fraction

from flint import fmpq

from symneuron.errors import Unsupported
from symneuron.notation import numerals
from symneuron.notation.names import subscripted
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import node, symbol
from symneuron.terms.walk import depends_on, fresh, postorder, rewrite, substitute

_FLOAT_DIGITS, _SMALL = 15, 1000


def on_entries(body: Term, variable: Term, array: Term) -> Term:
    """The formula `body` on each entry of the array, so that its products become Hadamard products."""

    def rule(t: Term) -> Term:
        varying = [arg for arg in t.args if depends_on(arg, variable)]
        if t.op == op.POW and t.args[1].op == op.NUMBER and t.args[1].data in [(k, 1) for k in range(2, 9)]:
            varying = [t.args[0]] * int(t.args[1].value) if varying else []
        elif varying and t.op & (op.POW | op.CASES | op.BINDERS | op.PARTIAL):
            raise Unsupported("this function cannot be applied to each entry of a matrix")
        elif t.op != op.MUL:
            return t
        if len(varying) < 2:
            return t
        result = varying[0]
        for factor in varying[1:]:
            result = node(op.HADAMARD, result, factor)
        constants = [arg for arg in t.args if arg not in varying] if t.op == op.MUL else []
        return make(op.MUL, (*constants, result)) if constants else result

    if variable not in postorder(body):
        raise Unsupported("a constant function cannot be applied to each entry of a matrix")
    return substitute(rewrite(body, rule), {variable: array})


def flat(t: Term) -> Term:
    """One symbol for an entry such as x_1."""
    if t.op == op.SYMBOL:
        return t
    text = ",".join(str(i.value) if i.op == op.NUMBER else str(i.data) for i in t.args[1:])
    return symbol(subscripted(t.args[0].data, text))


def abstracted(body: Term, part: Term) -> tuple[Term, Term]:
    """The body with a new variable in place of `part`, and that variable."""
    variable = fresh(symbol("t"), body, part)
    return rewrite(body, lambda t: variable if t is part else t), variable


def decimal(text: str) -> Term:
    """The number that a float prints as, without trailing zeros; or the small fraction that Python rounded, as 1/3."""
    value = Decimal(text)
    if not value.is_finite():
        raise Unsupported(f"{text} is not a real number")
    sign, digits, exponent = value.as_tuple()
    kept = "".join(map(str, digits)).rstrip("0") or "0"
    if len(kept) >= _FLOAT_DIGITS and 1 / _SMALL < abs(value) < _SMALL:
        near = Fraction(value).limit_denominator(_SMALL)
        if abs(near / Fraction(value) - 1) < 10 ** (1 - _FLOAT_DIGITS) / 2 and len(kept) <= _FLOAT_DIGITS + 2:
            return number(fmpq(near.numerator, near.denominator))
    size = numerals.from_digits(f"{kept}e{int(exponent) + len(digits) - len(kept) if value else 0}")
    return -size if sign and value else size
