"""Numerals, kept as they were typed."""

import re
from functools import lru_cache

from flint import fmpz

from symneuron.errors import TooLarge
from symneuron.notation.cursor import Cursor
from symneuron.terms import Term, make, number, op

MOST_DIGITS = 4000  # Python itself refuses to convert 4300


def numeral(p: Cursor) -> Term:
    text, p.digits_taken = p.values[p.at][p.digits_taken :], 0
    if "," in text and not re.fullmatch(r"\d{1,3}(\{,\}\d{3})+(\.\d+)?|\d+\{,\}\d+", text):
        raise p.error("cannot tell the decimal mark from the separators in this number")
    if not text[0].isdigit() and not re.match(r"\.\d", text):
        raise p.error("put braces around this number")
    if p.tokens.is_tex and re.fullmatch(r"[2-9]e[-+][12]", text):
        raise p.error(f"write '{text[:2]} {text[2]} {text[3]}' for Euler's number, or use a power of 10")
    p.at += 1
    return from_digits(text)


def digit(p: Cursor) -> Term:
    """One digit of the current numeral."""
    text = p.values[p.at]
    if not text.isdigit():
        raise p.error("put braces around this number")
    taken = text[p.digits_taken]
    p.digits_taken += 1
    if p.digits_taken == len(text):
        p.at, p.digits_taken = p.at + 1, 0
    return from_digits(taken)


@lru_cache(maxsize=1024)
def from_digits(text: str) -> Term:
    """An integer, or a DECIMAL that remembers its places."""
    thousands = re.fullmatch(r"[1-9]\d{0,2}(\{,\}\d{3})+(\.\d+)?", text)
    mantissa, _, exponent = text.replace("{,}", "" if thousands else ".").lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    if len(exponent) > 6 or len(mantissa) + abs(int(exponent or 0)) > MOST_DIGITS:
        raise TooLarge(f"a number may have {MOST_DIGITS:,} digits, and {text[:20]}{'…' * (len(text) > 20)} has more")
    digits, places = int(whole + fraction), len(fraction) - int(exponent or 0)
    return make(op.DECIMAL, (), (digits, places)) if places > 0 else number(digits * 10**-places)


def starts_with_numeral(t: Term) -> bool:
    """Whether, written straight after another factor, it would look like more digits or like a mixed number."""
    while t.op & (op.POW | op.FACTORIAL | op.DIV):
        if t.op == op.DIV and t.mask & op.SYMBOL:
            return False
        t = t.args[0]
    return bool(t.op & (op.NUMBER | op.DECIMAL))


def written(t: Term) -> str:
    """The digits of a NUMBER or DECIMAL, without its sign."""
    if t.op == op.NUMBER:
        return str(abs(t.value))  # FLINT has no limit on digits, as Python has
    digits, places = t.data
    text = str(fmpz(abs(digits))).rjust(places + 1, "0")
    return f"{text[:-places]}.{text[-places:]}" if places else text
