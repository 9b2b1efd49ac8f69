"""Whatever opens and closes: brackets, bars, matrices and cases."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from symneuron.notation import derivatives, dots, scripts, statements, symbols
from symneuron.notation import vocabulary as known
from symneuron.notation.scope import Doubt
from symneuron.terms import Term, make, op
from symneuron.terms.build import TRUE, call, node

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

_CLOSING = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_CLOSING |= {r"\lvert": r"\rvert", r"\lVert": r"\rVert", r"\left.": r"\rvert"}
_NORMS = {"1": "1", "2": "2", "F": "F", r"\mathrm{F}": "F", r"\infty": "inf", "∞": "inf", "inf": "inf", "oo": "inf"}
_ARITHMETIC = frozenset([*",+-/_^({", "name", "number", "function", "frac", "sqrt"])
_MATRICES = ("matrix", "bmatrix", "pmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix")


def is_conditional(p: Parser, bracket: int) -> bool:
    """Whether the bracket holds an event or a "given" bar, as those of probabilities do."""
    inside = p.level(bracket)
    bars = inside.count("|")
    is_divergence = bars == 2 and inside[inside.index("|") + 1] == "|"
    return bool(bars % 2 or inside.count("‖") % 2 or is_divergence or not known.RELATIONS.isdisjoint(inside))


def arguments(p: Parser) -> list[Term]:
    """The expressions or statements listed in a bracket."""
    opened, outer = p.at, (p.bar, p.integrals)
    p.at, p.bar, p.integrals = opened + 1, "", 0
    found = []
    while True:
        start = p.at
        first = None if p.kinds[start] in statements.OPENING else p.sum()
        found.append(first if first and p.at == p.mates[opened] else statements.implication(p, first, start))
        if not (p.take(",") or p.take(";")):
            break
    p.expect(_CLOSING[p.kinds[opened]])
    p.bar, p.integrals = outer
    return found


def _single(p: Parser) -> Term:
    start = p.at
    found = arguments(p)
    return p.value(found[0], start) if len(found) == 1 else p.foreign(start)


def _bracket(p: Parser) -> Term:
    start = p.at
    kind, close = p.kinds[start], p.mates[start]
    if p.kinds[start + 1] == "begin" and p.mates[start + 1] + 1 == close:
        p.at += 1
        result = _cases(p) if p.kinds[close] == r"\right." else _environment(p)
        p.at += 1
        return result
    is_list = start in p.tokens.commas
    if kind == "[" == p.kinds[start + 1] and set(p.level(start)) <= {"[", ","}:
        return _nested_lists(p)
    if is_list and p.kinds[close] == _CLOSING[kind] and _ARITHMETIC.issuperset(p.level(start)):
        mark = close + 2 + (p.kinds[close + 2] == "{")
        is_row = p.kinds[close + 1] == "^" and (p.kinds[mark] == "top" or p.values[mark] in ("T", r"\mathrm{T}"))
        is_given_vector = p.tokens.is_given and p.kinds[:start] == ["name", "="] and p.kinds[close + 1] == "eof"
        if kind == "[" or (kind == "(" and (is_row or is_given_vector)):
            entries = arguments(p)
            return _matrix(p, [entries] if is_row else [[entry] for entry in entries], start)
    if kind == r"\{" or is_list:
        inside = set(p.level(start))
        is_set = kind == r"\{" and (is_list or not inside & {"+", "-"} or is_conditional(p, start))
        if is_set or ":" in inside or (is_list and p.kinds[close] in ")]" and inside.isdisjoint(known.RELATIONS)):
            p.skip()  # a set, a tuple or an interval
            if is_set:
                p.skip_scripts()
            return p.foreign(start)
    found = arguments(p)
    if len(found) > 1:
        return make(op.AND, tuple(found)) if all(t.op & op.STATEMENTS for t in found) else p.foreign(start)
    return call("indicator", found[0]) if kind == "[" and found[0].op & op.STATEMENTS else found[0]


def group(p: Parser) -> Term:
    """Braces, which TeX does not show."""
    outer = p.bar, p.integrals
    p.at, p.bar, p.integrals = p.at + 1, "", 0
    result = grouped(p)
    p.expect("}")
    p.bar, p.integrals = outer
    return result


def grouped(p: Parser) -> Term:
    """The inside of braces, or a whole formula."""
    start = p.at
    first = None if p.kinds[start] in statements.OPENING else p.sum()
    if first and p.kinds[p.at] in ("over", "choose"):
        p.at, is_fraction = p.at + 1, p.kinds[p.at] == "over"
        pair = p.value(first, start), p.expression()
        return make(op.DIV, pair) if is_fraction else call("binom", *pair)
    if first and start and p.kinds[p.at] == "if":
        return _listed_cases(p, first)
    return first if first and p.kinds[p.at] in ("}", "eof") else statements.statement(p, first, start)


def _braces(p: Parser) -> Term:
    start = p.at
    is_letter = p.kinds[start + 1] == "name" and p.kinds[start + 2] == "}"
    if is_letter and symbols.named(p, p.values[start + 1]).op == op.SYMBOL:
        p.at += 3
        return symbols.with_scripts(p, p.values[start + 1], start)
    if "over" in p.level(start) and (derivative := derivatives.over_derivative(p)):
        return derivative
    return group(p)


def _angles(p: Parser) -> Term:
    start = p.at
    found = arguments(p)
    if len(found) != 2 or p.kinds[p.at] == "_":
        p.skip_scripts()
        return p.foreign(start)
    return make(op.DOT, (p.value(found[0], start), p.value(found[1], start)), "angle")


def _bars_ahead(p: Parser) -> list[int]:
    """The next few bars of the current kind, up to the end of this side of the formula."""
    found: list[int] = []
    at = p.at
    while len(found) < 4 and (kind := p.kinds[at]) != "eof" and kind not in known.CLOSERS:
        if kind == p.kinds[p.at]:
            found.append(at)
        elif kind in known.RELATIONS:
            break
        at = p.mates.get(at, at) + 1
    return found


def bar_opens(p: Parser) -> bool:
    """Whether a bar after an operand starts another factor, as the third does in |a| b |c|."""
    at = p.at
    if p.kinds[at + 1] == "_":
        return False
    if p.bar != p.kinds[at]:
        return len(ahead := _bars_ahead(p)) > 1 and (ahead[1] > at + 1 or len(ahead) > 3)
    if p.kinds[at - 1] != "number" or p.kinds[at + 1] != "name" or len(ahead := _bars_ahead(p)) < 3:
        return False
    return p.kinds[at - 2] == p.bar or ahead[2] == ahead[1] + 1  # |2|x| - 1| and |1 - 2|x||


def _plain_bars(p: Parser) -> Term:
    start, outer = p.at, p.bar
    p.bar = kind = p.kinds[start]
    ahead = _bars_ahead(p) if p.kinds[start + 1] == "|" == kind else []
    doubled = len(ahead) > 3 and ahead[3] == ahead[2] + 1 and not p.gap(start + 1)  # ||x||, but not ||x| - |y||
    p.at += 1 + doubled
    inside = p.expression()
    for _ in range(1 + doubled):
        p.expect(kind)
    p.bar = outer
    return _norm(p, inside, start) if doubled or kind == "‖" else _absolute(p, inside, start)


def mid_bars(p: Parser) -> Term:
    r"""\mid x \mid, which some write for |x|."""
    ahead = _bars_ahead(p)
    bar = {r"\mid": "|", r"\parallel": "‖"}.get(p.values[p.at])
    if not bar or len(ahead) < 2 or p.values[ahead[1]] != p.values[p.at]:
        raise p.unexpected("an expression")
    p.kinds[p.at] = p.kinds[ahead[1]] = bar
    return _plain_bars(p)


def _absolute(p: Parser, inside: Term, start: int) -> Term:
    is_length = scripts.is_array(p, inside) and p.scope.choose("bars", "|x|", False, Doubt.SOME)
    return _norm(p, inside, start) if p.kinds[p.at] == "_" or is_length else make(op.ABS, (inside,))


def _norm(p: Parser, inside: Term, start: int) -> Term:
    hat = None
    if p.kinds[p.at] == "^" and p.kinds[p.mates.get(p.at + 1, p.at + 1) + 1] == "_":
        p.at += 1
        hat = p.argument()
    which = None
    if p.take("_"):
        braced = p.kinds[p.at] == "{"
        which = _NORMS.get(p.values[p.at + braced]) if not braced or p.mates[p.at] == p.at + 2 else None
        p.skip()
        if which is None:
            return p.foreign(start)
    result = make(op.NORM, (inside,), which)
    return result if hat is None else make(op.POW, (result, hat))


def _evaluated(p: Parser) -> Term:
    r"""\left. f \right|_{x = 0}"""
    start = p.at
    if p.kinds[p.mates[start]] != r"\rvert":
        p.skip()
        return p.foreign(start)
    return derivatives.evaluated(p, _single(p), start)


def _nested_lists(p: Parser) -> Term:
    start = p.at
    p.at += 1
    rows = [arguments(p)]
    while p.take(",") and p.kinds[p.at] == "[":
        rows.append(arguments(p))
    p.expect("]")
    return _matrix(p, rows, start)


def _matrix(p: Parser, rows: list[list[Term]], start: int) -> Term:
    entries = tuple(p.value(entry, start) for row in rows for entry in row)
    if dots.DOTS in entries:
        return p.foreign(start)
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise p.error("the rows of this matrix differ in length" if rows else "this matrix is empty", start)
    return make(op.MATRIX, entries, (len(rows), len(rows[0])))


def _environment(p: Parser) -> Term:
    start, name = p.at, p.values[p.at]
    if p.values[p.mates[start]] != name and name != "array":
        raise p.error(rf"expected \end{{{name}}}", p.mates[start])
    if name in ("cases", "dcases"):
        return _cases(p)
    if name not in _MATRICES:
        raise p.error(f"'{name}' lays out several formulas; give them one at a time")
    inside = p.level(start)
    has_gaps = any(a in ("&", "row") and b == "&" for a, b in zip(["&", *inside], inside, strict=False))
    has_statements = not known.RELATIONS.isdisjoint(p.kinds[start : p.mates[start]]) and name == "array"
    if "dots" in inside or has_gaps or has_statements or not known.RELATIONS.isdisjoint(inside):
        p.skip()
        return p.foreign(start)
    p.at, outer, p.bar = start + 1, p.bar, ""
    rows = []
    while not p.take("end"):
        rows.append([p.expression()])
        while p.take("&"):
            rows[-1].append(p.expression())
        if p.kinds[p.at] != "end" and not p.take("row"):
            raise p.unexpected()
    p.bar = outer
    matrix = _matrix(p, rows, start)
    return call("det", matrix) if name == "vmatrix" else matrix


def _cases(p: Parser) -> Term:
    start, outer = p.at, (p.bar, p.integrals)
    inside = p.level(start)
    ends = [kind for kind in inside if kind in known.RELATIONS or kind in ("&", ",", "if", "row")]
    has_asides = any(a in ("name", "number") and b == "if" for a, b in pairwise(inside)) and "&" in inside
    if "prose" in inside or has_asides or not ends or ends[0] in known.RELATIONS:
        p.skip()  # conditions in words, or a system of equations
        return p.foreign(start)
    p.at, p.bar, p.integrals = start + 1, "", 0
    parts: list[Term] = []
    while not p.take("end"):
        while p.take("&"):
            pass
        parts += [p.expression(), _condition(p)]
        while p.kinds[p.at] in (",", ";", "."):
            p.at += 1
        if p.kinds[p.at] != "end" and not p.take("row"):
            raise p.unexpected()
    p.bar, p.integrals = outer
    is_clear = all(condition.op & op.STATEMENTS for condition in parts[1::2])
    return make(op.CASES, tuple(parts)) if is_clear else p.foreign(start)


def _condition(p: Parser) -> Term:
    start = p.at
    while p.kinds[p.at] in (",", "&", "if", ":", ";"):
        p.at += 1
    if p.take("otherwise"):
        return TRUE
    if p.at == start:
        raise p.unexpected("'&' and a condition")
    return statements.implication(p, commas=True)


def _listed_cases(p: Parser, first: Term) -> Term:
    """{x if x > 0; 0 otherwise}"""
    start = p.at
    parts = [p.value(first, start), _condition(p)]
    while p.take(";"):
        parts += [p.expression(), _condition(p)]
    for condition in parts[1::2]:
        statements.require(p, condition, start)
    return make(op.CASES, tuple(parts))


def _sized_bars(p: Parser) -> Term:
    start = p.at
    return (_absolute if p.kinds[start] == r"\lvert" else _norm)(p, _single(p), start)


READERS: dict[str, Callable[[Parser], Term]] = {
    "(": _bracket,
    "[": _bracket,
    r"\{": _bracket,
    "{": _braces,
    "⟨": _angles,
    "⌊": lambda p: node(op.FLOOR, _single(p)),
    "⌈": lambda p: call("ceil", _single(p)),
    "|": _plain_bars,
    "‖": _plain_bars,
    r"\lvert": _sized_bars,
    r"\lVert": _sized_bars,
    r"\left.": _evaluated,
    "begin": _environment,
}
