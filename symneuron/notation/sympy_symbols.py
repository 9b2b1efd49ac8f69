"""SymPy's symbols: our names for them, and what their assumptions say."""

import re
from collections.abc import Mapping
from functools import lru_cache

from symneuron.errors import SymneuronError, Unsupported
from symneuron.notation.names import ACCENTS, GREEK, upright
from symneuron.notation.reading import parse
from symneuron.notation.scope import Scope
from symneuron.notation.statements import INTEGERS
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ZERO, node, symbol

_LETTER = "|".join([*GREEK, "lamda", "[A-Za-z]"])
_WORD, _NUMERAL = "[A-Za-z][A-Za-z0-9]*", "(?:0|[1-9][0-9]{0,17})"
_NUMBERED = re.compile(  # x_1 and x_1_2, x_{1,2}, x1
    rf"({_WORD})_({_NUMERAL}(?:_{_NUMERAL})*)|([A-Za-z])_\{{({_NUMERAL}(?:,{_NUMERAL})*)\}}|({_LETTER})({_NUMERAL})"
)
_DECORATED = re.compile(rf"({_LETTER})_?({'|'.join(ACCENTS)})")
_SUBSCRIPTED = re.compile(rf"({_LETTER})_([A-Za-z]+)")
# What is left when a symbol cannot be negative, zero, positive.
_SIGNS = {(0, 1, 1): op.LT, (1, 0, 1): op.EQ, (1, 1, 0): op.GT, (1, 0, 0): op.GE, (0, 1, 0): op.NE, (0, 0, 1): op.LE}


@lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    if name in GREEK or name.rstrip("_") in ("lamda", "lambda"):
        return f"\\{name}" if name in GREEK else r"\lambda"
    return name if len(name) == 1 else upright(name)


def numbered(name: str) -> tuple[str, str] | None:
    """Our name for the letter, and the list of subscripts, if those are all numerals: ("w", "1,2") for w_1_2."""
    match = _NUMBERED.fullmatch(name)
    if match is None:
        return None
    last = match.lastindex or 0
    return _stem(match[last - 1]), match[last].replace("_", ",")


def term_for(name: str, has_indices: bool) -> Term:
    """What the name would mean in a text. In SymPy alone, x_i is a symbol that has nothing to do with i."""
    if parts := numbered(name):
        return make(op.INDEX, (symbol(parts[0]), *[number(int(k)) for k in parts[1].split(",")]))
    return _unnumbered(name, has_indices)


@lru_cache(maxsize=4096)
def _unnumbered(name: str, has_indices: bool) -> Term:
    if decorated := _DECORATED.fullmatch(name):
        return symbol(rf"\{decorated[2]}{{{_stem(decorated[1])}}}")
    if (name.isascii() and name.isalnum() and name[0].isalpha()) or name == "lambda_":
        return symbol(_stem(name))
    try:
        read = parse(name, Scope(variables={"e", r"\pi"}))
    except SymneuronError:
        read = ZERO
    if read.op == op.SYMBOL or (read.op == op.INDEX and read.args[0].op == op.SYMBOL):
        if has_indices or not any(index.mask & op.SYMBOL for index in read.args[1:]):
            return read
        if subscripted := _SUBSCRIPTED.fullmatch(name):
            return symbol(f"{_stem(subscripted[1])}_{{{subscripted[2]}}}")
    return symbol(upright(re.sub(r"[\W_]+", r"\\_", name) or "x"))


def sympy_name(name: str) -> str:
    r"""The shortest name that `term_for` takes back to ours: alpha for \alpha, net for \mathrm{net}."""
    short = name.removeprefix(r"\mathrm{").removesuffix("}") if name.startswith(r"\mathrm") else name.lstrip("\\")
    return short if term_for(short, False) is symbol(name) else name


def assumed(value: Term, facts: Mapping[str, bool | None], name: str) -> list[Term]:
    """SymPy's assumptions as statements about `value`. One that cannot be stated is refused, never dropped."""
    fact = facts.get
    is_complex = fact("complex") and fact("real") is None
    if is_complex or False in (fact("real"), fact("commutative"), fact("finite")):
        raise Unsupported(f"{name} is not a real number, and only real numbers are supported")
    is_integer = fact("integer")
    for kind in ("prime", "composite") if is_integer else ("rational", "irrational", "algebraic", "transcendental"):
        if fact(kind):
            raise Unsupported(f"{name} is assumed to be {kind}, which has no meaning here")
    found = []
    if is_integer is not None:
        found.append(node(op.IN, value, INTEGERS) if is_integer else node(op.NOT, node(op.IN, value, INTEGERS)))
    if is_integer and fact("even") is not None and not fact("zero"):
        found.append(node(op.IN, (value if fact("even") else value - 1) / 2, INTEGERS))
    sign = _SIGNS.get((fact("negative") is False, fact("zero") is False, fact("positive") is False))
    if sign and not (sign == op.NE and (is_integer is False or fact("odd"))):
        found.append(node(sign, value, ZERO))
    return found
