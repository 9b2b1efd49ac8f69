"""What is written after an operand: subscripts, superscripts, factorials and per cent signs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symneuron.notation import numerals
from symneuron.notation import vocabulary as known
from symneuron.notation.names import upright
from symneuron.notation.scope import Doubt
from symneuron.notation.usage import looks_like_word
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, ZERO, E, symbol
from symneuron.terms.walk import postorder

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

POSTFIX = frozenset(["^", "_", "!", "%", "'"])
_TEXT = r"\\(?:text[a-z]*|math(?:rm|it|sf|tt)|mbox|operatorname)\s*\{([^{}\\$%#&^_~<>]*)\}"
_LABEL = re.compile(rf"\s*(\{{\s*)?(?:{_TEXT}|\\rm\s+(\w+)|\\(max|min)\b|([A-Za-z]{{2,}}+))(?(1)\s*\}})")
_MARKS = {"*": "*", "+": "+", "-": "-", r"\dagger": r"\dagger", "plus or minus": r"\pm", r"\perp": r"\perp"}
_TRANSPOSES = (r"\mathrm{T}", r"\mathbf{T}")
_COUNTERS = ("t", "l", "L", r"\ell", "i", "j")
_LONE_LABEL = re.compile(r"\^\{\(\w\)\}")
_RATES = (r"\gamma", r"\lambda", r"\rho", r"\eta")


def lone(p: Parser) -> tuple[int, int]:
    """Where the script at the cursor has its only token, and where it ends. The former is -1 if there are several."""
    at = p.at + 1
    if p.kinds[at] != "{":
        return at, at + 1
    return at + 1 if p.mates[at] == at + 2 else -1, p.mates[at] + 1


def label(p: Parser) -> str | None:
    r"""Read a script that is part of a name, as in w_{\text{new}} and x^*."""
    only, after = lone(p)
    kind, value = p.kinds[only], p.values[only]
    if mark := _MARKS.get(kind) or _MARKS.get(value):
        if (
            kind in ("+", "-")
            and only == p.at + 1
            and not p.gap(after)
            and p.kinds[after] not in known.CLOSERS | {"eof", "_", ","}
        ):
            return None  # x^-1
        p.at = after
        return mark
    match = _LABEL.match(p.tokens.text, p.tokens.ends[p.at])
    if not match or not p.values[p.at].isascii() or (kind == "name" and value[0] == "\\" and "{" not in value):
        return None
    word = next(group for group in match.groups()[1:] if group is not None).strip()
    if match[5] and not match[1] and p.tokens.is_tex and (len(word) < 3 or word not in known.LABELS):
        return None
    if match[5] and not (word in known.LABELS or looks_like_word(word) or _is_abbreviation(word)):
        return None
    if p.kinds[p.at] == "^" and (
        word == "T" or (match[5] and word.lower() in known.FUNCTIONS and word not in known.LABELS)
    ):
        return None
    while p.tokens.starts[p.at] < match.end():
        p.at += 1
    return upright(word) if word.isascii() and word.isalnum() else rf"\text{{{word}}}"


def _is_abbreviation(word: str) -> bool:
    return len(word) >= 3 and list(word) != sorted(word) and (word.isupper() or bool(re.search("[aeo]", word)))


def subscripts(p: Parser) -> list[Term] | None:
    """Read `_` and its script: W_{ij} and W_{i,j} both give i and j. None if they are no numbers, as in x_{1:t}."""
    p.at += 1
    at, kind = p.at, p.kinds[p.at]
    if kind == "name":
        p.at += 1
        found = [symbol(p.values[at])]
        while not p.tokens.is_tex and p.values[p.at] in "ijkl" and p.kinds[p.at] == "name" and not p.gap(p.at):
            if p.kinds[p.at + 1] == "_" or p.values[at] not in "ijkl":
                break
            found.append(symbol(p.values[p.at]))  # W_ij, in plain text
            p.at += 1
        return found
    if kind == "number":
        return [unbraced_numeral(p)]
    if kind not in ("{", "("):
        if kind not in ("infinity", "cdot", "top", "foreign", "function", "prose", "<", ">", ":", "dots"):
            raise p.unexpected("a subscript")
        p.at += 1
        return None
    if not _are_indices(p, at):
        p.skip()
        return None
    if p.level(at) == ["number"] and re.fullmatch(r"0\d", p.values[at + 1]):
        p.skip()
        return [ZERO, number(int(p.values[at + 1]))]
    return _listed(p)


def _are_indices(p: Parser, bracket: int) -> bool:
    inside = p.level(bracket)
    ordinary = {"name", "number", "+", "-", ",", "_", "^", "{", "(", "'", "*", "/", "frac", "⌊", "⌈"}
    is_whole = bool(inside) and inside[-1] not in "+-,*/" and inside[0] not in "*/,"
    return is_whole and ordinary.issuperset(inside) and (inside != ["("] or p.kinds[bracket] == "(")


def _listed(p: Parser) -> list[Term]:
    opened, bar = p.at, p.bar
    p.at, p.bar = opened + 1, ""
    inside = p.level(opened)
    found = []
    side_by_side = {"name", "number", "'", "("}.issuperset(inside) and len(inside) > 1
    if side_by_side and inside == ["number", "name"] and p.values[p.at] == "2":
        side_by_side = not p.choose("word", opened - 2, p.values[p.at + 1] in "nkmNK")  # x_{2n}, but W_{2j}
    while side_by_side and p.at < p.mates[opened]:
        if p.kinds[p.at] == "name":
            name = p.values[p.at]
            p.at += 1
            while p.take("'"):
                name += "'"
            found.append(symbol(name))
        else:
            found.append(numerals.numeral(p) if p.kinds[p.at] == "number" else p.argument())
    while not side_by_side and (not found or p.take(",")):
        found.append(p.expression())
    p.expect("}" if p.kinds[opened] == "{" else ")")
    p.bar = bar
    return found


def unbraced_numeral(p: Parser) -> Term:
    """2^10 is 1024 to whoever types it, though TeX would raise the 1 alone."""
    text = p.values[p.at]
    is_unclear = len(text) > 1 and text.isdigit() and p.tokens.is_tex
    if is_unclear and not p.choose("digits", p.at, p.kinds[p.at + 1] != p.kinds[p.at - 1]):
        return numerals.digit(p)
    return numerals.numeral(p)


def primes(p: Parser) -> int:
    r"""Read ^{\prime\prime}."""
    at = p.at + 1
    inside = p.level(at) if p.kinds[at] == "{" else [p.kinds[at]]
    if set(inside) != {"'"}:
        return 0
    p.at = p.mates.get(at, at) + 1
    return len(inside)


def bracketed(p: Parser) -> list[Term] | None:
    """Read ^{(i)} or ^{[l]}, which numbers an example or a layer."""
    at = p.at + 1
    if p.kinds[at] != "{" or p.kinds[at + 1] not in ("(", "["):
        return None
    close = p.mates[at + 1]
    transposed = close + 2 == p.mates[at] and (p.kinds[close + 1] == "top" or p.values[close + 1] == "T")
    inside = set(p.level(at + 1))
    if (close + 1 != p.mates[at] and not transposed) or not inside <= {"name", "number", "+", "-", ",", "'"}:
        return None
    start = p.at - 1
    is_counter = p.kinds[at + 2] != "-" and not (p.values[at + 2] == "1" and p.kinds[at + 3] == "-")
    if close > at + 3 and "," not in inside and p.values[at + 2] not in _COUNTERS:
        is_counter = is_counter and bool(_LONE_LABEL.search(p.tokens.text))
    if p.kinds[at + 1] == "(" and not is_counter and not p.choose("label", start, False):  # p^{(1-y)}, x^{(n-1)}
        return None
    p.at = at + 2
    found = [p.expression()]
    while p.take(","):
        found.append(p.expression())
    p.expect(")" if p.kinds[at + 1] == "(" else "]")
    if transposed:  # go on as if it were written ^{(i)}^T
        p.kinds[p.at : p.at + 2] = ["^", "top"]
    else:
        p.at += 1
    return found


def exponent(p: Parser) -> Term:
    """What follows `^`. Without braces, powers group to the right: e^-x^2 is exp(-(x²))."""
    kind = p.kinds[p.at]
    if kind == "{":
        return p.argument()
    p.descend()
    if kind in ("+", "-"):
        result = p.signed(lambda: exponent(p))
    elif kind == "function" or p.values[p.at - 1] == "**" or (kind == "name" and not p.tokens.is_tex and _goes_on(p)):
        result = p.value(p.factor(), p.at)
    else:
        start = p.at
        result = unbraced_numeral(p) if kind == "number" else p.argument()
        if p.kinds[p.at] == "^":
            result = power(p, result, start)
    p.depth -= 1
    return result


def _goes_on(p: Parser) -> bool:
    """e^z_i in plain text; but x^2_i and x^n_i have their scripts in the other order."""
    return p.kinds[p.at + 1] == "_" and (p.values[p.at - 2] == "e" or p.kinds[p.at - 2] != "name")


def power(p: Parser, base: Term, start: int) -> Term:
    only, after = lone(p)
    kind, value = p.kinds[only], p.values[only]
    if kind == "top" or value in _TRANSPOSES or (value == "T" and _transposes(p, base, start, after)):
        p.at = after
        return make(op.TRANSPOSE, (symbol(r"\mathbf{1}") if base is ONE else base,))
    if kind == "+" and only > p.at + 1 and base.op != op.NUMBER and p.kinds[start] != "name":
        p.at = after
        return p.foreign(start)  # a positive part or a pseudo-inverse
    if kind in ("circ", "'") or (base is not E and label(p)):
        p.at = max(p.at, after)
        return p.foreign(start)
    if p.kinds[p.at + 1] == "{" and (inside := p.level(p.at + 1)):
        if inside == ["-", "top"] or (inside == ["-", "name"] and p.values[p.at + 3] == "T" and is_array(p, base)):
            p.at = after
            return make(op.TRANSPOSE, (base ** -number(1),))
        if inside[0] in ("odot", "circ", "foreign operator") or (
            inside[0] in ("top", "*")
            or inside[-1] == "circ"
            or (inside == ["⟨"] and p.at + 2 not in p.tokens.commas)
            or {",", ":"} & set(inside)
            or (inside[-1] == "top" and inside[-2:-1] != ["^"])
        ):
            p.at = after
            return p.foreign(start)
    p.at += 1
    first = p.at
    raised = exponent(p)
    if p.kinds[first] not in ("{", "(") and p.values[first - 1] == "^" and not p.digits_taken:
        raised = _sloppy_exponent(p, base, raised, start)
    return make(op.EXP, (raised,)) if base is E and p.kinds[start] == "name" else make(op.POW, (base, raised))


def _sloppy_exponent(p: Parser, base: Term, raised: Term, start: int) -> Term:
    """People leave out the braces of e^{2x}, e^{-x/2}, x^{1/2} and x^{n-1}."""
    while not p.gap(p.at):
        kind, following = p.kinds[p.at], p.at + 1
        is_factor = base is E and kind == "name" and p.values[p.at] != "e"
        is_divisor = kind == "/" and p.kinds[following] in ("name", "number") and (base is E or raised is ONE)
        is_step = kind in ("+", "-") and p.values[following] == "1" and raised.op == op.SYMBOL and base is not E
        if not (is_factor or is_divisor or is_step) or not p.choose("exponent", start, False, Doubt.SOME):
            break
        p.at += not is_factor
        more = p.value(p.factor(), start) if base is E else p.argument()
        raised = (
            raised * more if is_factor else raised / more if is_divisor else raised + (more if kind == "+" else -more)
        )
    return raised


def is_array(p: Parser, t: Term) -> bool:
    names = [u.data for u in postorder(t, having=op.SYMBOL) if u.op == op.SYMBOL]
    declared = any(name in p.scope.arrays or name in p.usage.arrays or "mathbf" in name for name in names)
    return declared or bool(t.mask & op.MATRIX)


def _transposes(p: Parser, base: Term, start: int, after: int) -> bool:
    if is_array(p, base):
        return True
    if not base.mask & op.SYMBOL:
        return base is ONE and p.kinds[after] == "name"
    is_number = "T" in p.usage.bare or p.is_variable("T")
    followed = p.kinds[after] in ("name", "(")
    is_rate = base.op == op.SYMBOL and base.data in _RATES
    if not is_number and not is_rate:
        return True
    is_letter = p.kinds[start] == "name" and len(p.values[start]) == 1
    usually = is_letter and (followed or p.values[start].isupper()) if is_number else followed
    return p.scope.choose("transpose", p.tokens.source(start, after)[:80], usually)


def postfix(p: Parser, base: Term, start: int) -> Term:
    depth = p.depth
    while (kind := p.kinds[p.at]) in POSTFIX:
        p.descend()
        if kind == "^":
            base = power(p, base, start)
        elif kind == "_":
            base = _subscripted(p, base, start)
        elif kind == "!":
            p.at += 1
            base = p.foreign(start) if p.take("!") else make(op.FACTORIAL, (base,))
        elif kind == "%":
            p.at += 1
            if not base.op & (op.NUMBER | op.DECIMAL) or (p.kinds[p.at] in ("name", "number") and not p.tokens.is_tex):
                raise p.error("'%' is read only as per cent, after a number (for a remainder, write mod)", p.at - 1)
            digits, places = base.data if base.op == op.DECIMAL else (base.data[0], 0)
            base = make(op.DECIMAL, (), (digits, places + 2))
        else:
            p.at += 1
            base = _primed(p, base, start)
    p.depth = depth
    return base


def _subscripted(p: Parser, base: Term, start: int) -> Term:
    mark = label(p)
    if mark == "+" and p.kinds[start] in ("(", "["):
        return make(op.RELU, (base,))
    found = None if mark else subscripts(p)
    if found is None or base.op & (op.NUMBER | op.DECIMAL) or (p.kinds[start] == "[" and p.kinds[p.at] == "^"):
        p.skip_scripts()
        return p.foreign(start)
    if base.op == op.INDEX and p.kinds[start] == "name" and not base.data:
        raise p.error("a double subscript needs braces", p.at - 1)
    return make(op.INDEX, (base, *found))


def _primed(p: Parser, base: Term, start: int) -> Term:
    """(f(x) g(x))' differentiates by the only variable there is."""
    nodes = postorder(base)
    heads = {t.args[0] for t in nodes if t.op == op.APPLY}
    variables = [t for t in nodes if t.op == op.SYMBOL and t not in heads]
    if len(variables) != 1 or base.mask & (op.INDEX | op.BINDERS) or is_array(p, base) or base.op == op.SYMBOL:
        return p.foreign(start)
    return make(op.PARTIAL, (base, variables[0]), "d") if variables[0].data in "xtz" else p.foreign(start)
