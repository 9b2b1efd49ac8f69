"""A letter with its scripts: a variable, an entry of a family, a constant, or a function applied."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from symneuron.notation import binders, brackets, derivatives, functions, numerals, scripts
from symneuron.notation.names import FUNCTION_LETTERS
from symneuron.notation.scope import Doubt
from symneuron.notation.usage import DIFFERENTIALS, LAYERS, is_lone, suggestion
from symneuron.terms import Term, make, op
from symneuron.terms.build import ONE, PI, E, node, symbol

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

_CONSTANTS = {"e": E, r"\mathrm{e}": E, r"\pi": PI}
_BUILTIN: dict[str, int | str] = {r"\sigma": op.SIGMOID, r"\Phi": "Phi"}
_ONES = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", "I", r"\mathbf{I}", r"\mathrm{I}", r"\chi")
_OPERATORS = frozenset([r"\mathbb{E}", r"\mathbb{P}", r"\mathbb{V}", r"\mathrm{E}", r"\mathrm{P}"])
# Before a bracket these are probabilities, moments, distributions or orders of growth.
_FOREIGN_HEADS = frozenset([*"PEOo", r"\mathcal{O}", r"\mathcal{N}", r"\mathcal{U}", r"\Theta", r"\Omega", r"\Gamma"])
_SPECIAL = frozenset([*_CONSTANTS, *_ONES, *_OPERATORS, *DIFFERENTIALS, r"\Delta", r"\Sigma", r"\Pi"])
_ATTACHED = frozenset(["_", "^", "'", "(", "[", r"\{", "number"])
_COEFFICIENTS = frozenset([*"abcmn", r"\alpha", r"\beta", r"\eta", r"\lambda"])
_SETS = frozenset(rf"\mathbb{{{letter}}}" for letter in "RNZQC")


def named(p: Parser, letter: str) -> Term:
    """The meaning of a letter on its own."""
    if letter in _CONSTANTS and not p.is_variable(letter):
        return _CONSTANTS[letter]
    return symbol(letter)


def may_be_function(p: Parser, t: Term) -> bool:
    while t.op & (op.INDEX | op.MUL):
        t = t.args[0]
    is_letter = t.op == op.SYMBOL and not p.is_variable(t.data)
    return bool(t.op & (op.APPLY | op.FOREIGN)) or (
        is_letter and (t.data in FUNCTION_LETTERS or p.is_own_function(t.data))
    )


def name(p: Parser) -> Term:
    start = p.at
    letter = p.values[start]
    if letter in _SPECIAL and (special := _special(p, letter)):
        return special
    p.at = start + 1
    if letter in _SETS:
        p.skip_scripts()
        return p.foreign(start)
    if p.kinds[p.at] not in _ATTACHED:
        return symbol(letter)
    return with_scripts(p, letter, start)


def variable(p: Parser) -> Term:
    """A name with its subscripts and nothing more, as after ∂."""
    start = p.at
    if p.kinds[start] == "{":
        return p.argument()
    if p.kinds[start] != "name":
        raise p.unexpected("a variable")
    p.at += 1
    letter = p.values[start]
    return with_scripts(p, letter, start, may_apply=False)


def _special(p: Parser, letter: str) -> Term | None:
    start, following = p.at, p.kinds[p.at + 1]
    if letter in DIFFERENTIALS:
        return derivatives.slashed_derivative(p)
    if letter in _CONSTANTS:
        is_applied = following == "(" and (start + 1 in p.tokens.commas or brackets.is_conditional(p, start + 1))
        if letter == r"\pi" and letter in p.usage.enclosing and letter not in p.usage.bare:  # a policy, but not π(r)²
            is_applied = p.kinds[start + 2] == "name" and p.kinds[p.mates.get(start + 1, start) + 1] != "^"
        if following in ("_", "'") or is_applied or letter in p.scope.variables or p.is_own_function(letter):
            return None
        raised = p.kinds[start + 2 + (p.kinds[start + 2] == "{")] if following == "^" else None
        if raised in ("*", "top") or (raised and p.values[start + 2] == "T" and p.is_variable(letter)):
            return None
        is_exponential = letter != r"\pi" and raised not in (None, "number", "(") and letter not in p.usage.arrays
        is_certain = is_exponential and not p.is_variable(letter)
        if not is_certain and not p.scope.choose("constant", letter, is_exponential or not p.is_variable(letter)):
            return None
        p.at += 1
        if (
            letter == "e"
            and following == "("
            and not p.gap(p.at)
            and p.scope.choose("function", "e", False, Doubt.SOME)
        ):
            return functions.build(p, op.EXP, brackets.arguments(p), start)
        return _CONSTANTS[letter]
    if letter in _ONES:
        return functions.indicator(p)
    if letter in _OPERATORS:
        return functions.foreign_function(p)
    if letter == r"\Delta":
        if following != "name" or p.is_variable(letter) or not p.choose("word", start, not p.is_set_apart(start + 1)):
            return None
        p.at += 2
        return with_scripts(p, rf"\Delta {p.values[start + 1]}", start)
    if following == "_" and p.kinds[start + 2] == "{" and "=" in p.level(start + 2):
        return binders.big_operator(p)
    if following == "_" and p.kinds[start + 3] in ("name", "(", "function", "frac") and not p.is_variable(letter):
        ahead = list(takewhile(lambda value: value not in ("=", "+"), p.values[start + 3 : start + 12]))
        ahead += p.values[start + 3 : p.mates.get(start + 3, 0)]
        if p.choose("function", start, p.values[start + 2] in ahead and letter not in ahead, Doubt.SOME):  # Σ_j x_j
            return binders.big_operator(p)
    return None


def with_scripts(p: Parser, letter: str, start: int, may_apply: bool = True) -> Term:
    kinds = p.kinds
    below: list[Term] = []
    above: list[Term] = []
    low_label, high_labels, primes = "", [], 0
    raised = None  # where a power starts that is written before the subscript, as in x^2_i
    is_foreign = False
    if kinds[p.at] == "number" and not p.gap(p.at) and p.values[p.at].isdigit() and p.source(start)[-1:].isalpha():
        below.append(numerals.numeral(p))  # w1, beta2
    while True:
        kind = kinds[p.at]
        if kind == "'":
            primes, p.at = primes + 1, p.at + 1
        elif kind == "_" and not (below and not low_label and p.tokens.is_tex):
            if mark := scripts.label(p):
                low_label += f",{mark}" if low_label else mark
            elif (found := scripts.subscripts(p)) is None:
                is_foreign = True
            else:
                below += found
        elif kind != "^":
            break
        elif count := scripts.primes(p):
            primes += count
        elif mark := scripts.label(p):
            high_labels.append(mark)
        elif found := scripts.bracketed(p) or _layer(p):
            above += found
        elif raised is None and kinds[after := scripts.lone(p)[1]] == "_" and p.values[p.at] != "**":
            raised, p.at = p.at, after
        else:
            break
    if is_foreign:
        if may_apply and kinds[p.at] == "(":
            p.skip()
        return p.foreign(start)
    full = (
        letter + (f"_{{{low_label}}}" if low_label else "") + (f"^{{{','.join(high_labels)}}}" if high_labels else "")
    )
    if may_apply and raised is None and kinds[p.at] == "^" and _is_power_of_function(p, letter, full):
        raised, p.at = p.at, scripts.lone(p)[1]
    if may_apply and kinds[p.at] in ("(", "[", r"\{") and _is_foreign_head(p, full, letter):
        p.skip()
        return p.foreign(start)
    if may_apply and kinds[p.at] == "(" and _applies(p, full, letter + "_" * bool(below or low_label), primes):
        return _application(p, full, below, above, primes, raised, start)
    if may_apply and kinds[p.at] == "[" and not p.gap(p.at) and _is_entry(p):
        below += brackets.arguments(p)
    base = symbol(full + "'" * primes)
    is_transposed = kinds[p.at] == "^" and p.values[scripts.lone(p)[0]] in ("T", r"\top")
    if (is_transposed or raised is not None) and not above and _is_matrix_entry(p, base, below):
        if raised is None:
            raised, p.at = p.at, scripts.lone(p)[1]
        whole = _raised(p, base, raised, start)
        if whole in (base**-ONE, node(op.TRANSPOSE, base)) and p.scope.choose("entry", full, True, Doubt.SOME):
            return _indexed(whole, below, above)
    result = _indexed(base, below, above)
    return result if raised is None else _raised(p, result, raised, start)


def _is_matrix_entry(p: Parser, base: Term, below: list[Term]) -> bool:
    """A^T_{ij} and A^{-1}_{ij} are entries of the transpose and of the inverse."""
    if len(below) == 2 and all(s.op == op.SYMBOL and s.data in "ijkl" for s in below):
        is_matrix = base.data.lstrip("\\")[0].isupper() or scripts.is_array(p, base)
        return is_matrix and f"{base.data}_" not in p.usage.declared
    is_pair = len(below) == 2 or (len(below) == 1 and below[0].op == op.NUMBER and below[0].value > 10)
    return is_pair and base.data in p.usage.arrays and base.data in p.usage.declared


def _indexed(base: Term, below: list[Term], above: list[Term]) -> Term:
    return make(op.INDEX, (base, *below, *above), len(above) or None) if below or above else base


def _raised(p: Parser, base: Term, hat: int, start: int) -> Term:
    resume, p.at = p.at, hat
    result = scripts.power(p, base, start)
    p.at, p.digits_taken = resume, 0
    return p.foreign(start) if result.op == op.FOREIGN else result


def _layer(p: Parser) -> list[Term] | None:
    """Read the l of a^l, where such superscripts are known to be labels."""
    first = p.at + 1 + (p.kinds[p.at + 1] == "{")
    if not (p.scope.superscripts_are_labels or (p.usage.has_layers and p.values[first] in LAYERS)):
        return None
    if p.kinds[first] != "name" or p.values[first] in ("T", r"\mathrm{T}"):
        return None
    p.at += 1
    return [p.argument()]


def _is_entry(p: Parser) -> bool:
    """x[i] and W[i, j + 1], but not a[1 - b]."""
    inside = p.level(p.at)
    if not inside or not {"name", "number", ",", "+", "-"}.issuperset(inside):
        return False
    names = [p.values[at] for at in range(p.at, p.mates[p.at]) if p.kinds[at] == "name"]
    is_shift = inside[0] == "name" and len(names) == 1 and names[0] in "ijklmnt"
    return len(inside) == 1 or "," in inside or is_shift


def _is_power_of_function(p: Parser, letter: str, full: str) -> bool:
    """σ²(x) and f⁻¹(y), but not h²(1 - h)."""
    only, after = scripts.lone(p)
    if p.kinds[after] != "(" or p.kinds[only] == "top" or p.values[only] == "T" or p.is_variable(full):
        return False
    if p.kinds[p.at + 1] == "(":
        return False
    is_known = p.is_own_function(full) or letter in p.usage.called or letter in p.usage.enclosing
    is_likely = letter in ("f", "g") or letter in p.usage.applied or is_lone(p.tokens, after)
    return is_known or (letter in FUNCTION_LETTERS and letter not in p.usage.bare and is_likely)


def _is_foreign_head(p: Parser, full: str, letter: str) -> bool:
    if brackets.is_conditional(p, p.at):
        is_factor = p.kinds[p.at] == "[" and letter not in _FOREIGN_HEADS and letter not in ("p", "q")
        return not is_factor  # x [x > 0] has an Iverson bracket
    if p.is_own_function(full) or p.is_variable(full):
        return False
    if letter in _FOREIGN_HEADS:
        return p.kinds[p.at] != "(" or p.usage.bare.isdisjoint((letter, f"{letter}_")) or len(letter) > 1
    return p.kinds[p.at] == "[" and letter.startswith(r"\mathrm") and full not in p.usage.bare


def _applies(p: Parser, full: str, key: str, primes: int) -> bool:
    """Whether the name before this bracket is a function."""
    usage, letter = p.usage, key.rstrip("_")
    if p.values[p.at + 1 : p.at + 5] == ["1", "-", full, ")"] and not primes:  # g' = g(1 - g)
        return False
    if p.at in p.tokens.commas or (p.is_own_function(full) and key == letter):
        return True
    if p.is_own_function(full):  # f_i(x) too, but f_0 may be a number beside f
        return key not in usage.bare
    if full in p.scope.variables or full in p.scope.arrays:
        return False
    if key in usage.declared:  # L = w² is no factor in L(2)
        return letter in "fgFGJL" and is_lone(p.tokens, p.at) and not p.gap(p.at)
    if primes or key in usage.called:
        return True
    if p.is_set_apart(p.at):
        usually = letter == r"\sigma" and key not in usage.bare
    elif key in usage.bare:
        usually = letter in FUNCTION_LETTERS and p.kinds[p.at + 1] == "name" and is_lone(p.tokens, p.at)
    else:
        usually = letter in FUNCTION_LETTERS or key in usage.enclosing or letter.startswith(r"\mathrm")
    is_open = letter in _COEFFICIENTS or key in usage.bare
    if usually and not is_open and is_lone(p.tokens, p.at):
        return True
    return p.scope.choose("function", full, usually, Doubt.SOME if usually and is_open else Doubt.NONE)


def _application(
    p: Parser, full: str, below: list[Term], above: list[Term], primes: int, raised: int | None, start: int
) -> Term:
    if full.startswith(r"\mathrm") and not p.is_own_function(full) and not p.scope.words_are_functions:
        word = full[8:-1]
        if (meant := suggestion(word, 0.75)) and sorted(meant) == sorted(word.lower()):
            raise p.error(f"unknown function '{word}' (did you mean '{meant}'?)", start)
    args = brackets.arguments(p)
    if len(above) == 1 and not below and (full in (*_BUILTIN, "f", "g") or above[0].op == op.NUMBER):
        if above[0].op != op.NUMBER or above[0].value > 20:
            return p.foreign(start)  # a derivative of symbolic order, or a layer
        if p.choose("label", start, full in (*_BUILTIN, "f", "g") or full in p.usage.applied):
            primes, above = primes + int(above[0].value), []
    builtin = None if below or above or len(args) != 1 or p.is_own_function(full) else _BUILTIN.get(full)
    if builtin == "Phi" and not p.scope.choose("builtin", full, True):
        builtin = None
    if builtin == op.SIGMOID and p.kinds[p.at] == "_" and not p.scope.choose("softmax", full, True, Doubt.SOME):
        builtin = "softmax"
    is_inverse = raised is not None and p.kinds[raised + 1 + (p.kinds[raised + 1] == "{")] == "-"
    if builtin:
        if raised is not None and is_inverse:
            is_logit = builtin == op.SIGMOID and not primes and "1" in p.values[raised + 2 : raised + 4]
            return functions.build(p, "logit", args, start) if is_logit else p.foreign(start)
        result = functions.differentiated(p, builtin, args, primes, start)
    elif is_inverse or (primes and len(args) != 1) or any(arg.op & op.STATEMENTS for arg in args):
        return p.foreign(start)
    else:
        result = make(op.APPLY, (_indexed(symbol(full), below, above), *args), (primes,) if primes else None)
    return result if raised is None else _raised(p, result, raised, start)
