"""Statements. From loosest to tightest: trailing conditions, implication, commas, or, and, not, relations."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from symneuron.notation import brackets, derivatives, dots, numerals
from symneuron.notation import vocabulary as known
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import FALSE, ONE, TRUE, ZERO, all_of, node, symbol
from symneuron.terms.walk import depends_on

if TYPE_CHECKING:
    from symneuron.notation.parser import Parser

OPENING = frozenset(["forall", "exists", "not", "true", "false", "if"])
INTEGERS = make(op.SET, (), "Z")
_LINKS = known.RELATIONS | {"|", "‖", ":"}
_SETS = {rf"\{font}{{{name}}}": name for name in "RZN" for font in ("mathbb", "mathbf", "mathrm")}
_SETS |= {name: name for name in "RZN"} | {r"\mathcal{R}": "R"}
_MAY_BE_ONE_NUMBER = re.compile(r"=\s*-?\d+(,\d+|(,\d{3})+)\s*($|,\s)")  # x = 0,5 and n = 60,000
_AFTER_LIST = known.CLOSERS | {"eof", "row", "forall", "if", "&", "implies", "iff", "otherwise"}


def require(p: Parser, t: Term, start: int) -> Term:
    if not t.op & (op.STATEMENTS | op.FOREIGN):
        raise p.error("expected a statement, such as x > 0, not an expression", start)
    return t


def _connect(p: Parser, operator: int, parts: list[Term], start: int) -> Term:
    if len(parts) == 1:
        return parts[0]
    if all(part.op & (op.STATEMENTS | op.FOREIGN) for part in parts):
        return make(operator, tuple(parts))
    return p.foreign(start)  # a list of things, or events


def statement(p: Parser, first: Term | None = None, start: int = 0) -> Term:
    """A whole formula. `first` is its first expression, from token `start`, if that was read already."""
    result = implication(p, first, start, commas=True)
    while p.kinds[p.at] in ("forall", "if", ",", ";"):
        if p.kinds[p.at] in (",", ";") and p.kinds[p.at + 1] not in ("forall", "if"):
            p.at += 1
            if p.kinds[p.at] not in known.CLOSERS:
                result = _connect(p, op.AND, [result, implication(p, commas=True)], start)
            continue
        p.at += p.kinds[p.at] in (",", ";")
        if p.take("forall"):
            result = _for_all(p, _bindings(p), result, start)
        else:
            p.at += 1
            result = _connect(p, op.IMPLIES, [implication(p, commas=True), result], start)
    return result


def implication(p: Parser, first: Term | None = None, start: int = 0, commas: bool = False) -> Term:
    """A ⇒ B ⇒ C is an argument, not nested implications: it claims both B and C."""
    start = start if first else p.at
    p.descend()
    side = _listing if commas else _disjunction
    parts = [side(p, first, start)]
    arrow = p.kinds[p.at]
    while arrow in ("implies", "iff") and p.kinds[p.at] in ("implies", "iff"):
        arrow = "implies" if p.kinds[p.at] != arrow else arrow
        p.at += 1
        parts.append(side(p, None, p.at))
    p.depth -= 1
    if len(parts) == 1:
        return parts[0]
    if arrow == "implies":
        return _connect(p, op.IMPLIES, [parts[0], _connect(p, op.AND, parts[1:], start)], start)
    return _connect(p, op.AND, [_connect(p, op.IFF, [a, b], start) for a, b in pairwise(parts)], start)


def _listing(p: Parser, first: Term | None, start: int) -> Term:
    """Clauses between commas, where `a, b > 0` and `i = 1, …, n` span several."""
    first = _disjunction(p, first, start)
    if p.kinds[p.at] != ",":
        return first
    items = [first]
    while p.kinds[p.at] == "," and p.kinds[p.at + 1] not in _AFTER_LIST:
        p.at += 1
        p.take("and")
        is_aside = p.kinds[p.at] == "(" and p.values[p.at - 1] != "," and p.kinds[p.mates[p.at] + 1] == "eof"
        item = _disjunction(p, None, p.at)
        if is_aside and item.op & op.STATEMENTS:  # |x| = x \quad (x > 0)
            return _connect(p, op.IMPLIES, [item, _connect(p, op.AND, items, start)], start)
        items.append(item)
    if p.kinds[p.at] == "," and p.kinds[p.at + 1] in ("implies", "iff"):
        p.at += 1
    clauses: list[Term] = []
    at = end = 0
    while at < len(items):
        end = max(end, at + 1)
        while end < len(items) and not items[end].op & op.STATEMENTS:
            end += 1
        item = items[at]
        is_index = item.op == op.EQ and item.args[0].data in ("i", "j", "k")
        if item.op == op.EQ and not is_index and end > at + 1 and _MAY_BE_ONE_NUMBER.search(p.source(start)):
            return p.foreign(start)
        if item.op == op.EQ and (counted := _counting(item.args[0], [item.args[1], *items[at + 1 : end]])):
            clauses += counted
            at = end
        elif end == at + 2 < len(items) and items[at + 1] is dots.DOTS and (each := _of_each(item, items[end])):
            clauses.append(each)
            at = end + 1
        elif item.op & (op.SYMBOL | op.INDEX) and end < len(items) and (shared := _shared(items[at:end], items[end])):
            clauses += shared
            at = end + 1
        elif at + 1 < len(items) and (both := _between(item, items[at + 1])):
            clauses += both
            at += 2
        elif not item.op & (op.STATEMENTS | op.FOREIGN):
            return p.foreign(start)
        else:
            clauses.append(item)
            at += 1
    return _connect(p, op.AND, clauses, start)


def _between(lower: Term, upper: Term) -> list[Term] | None:
    """1 ≤ i, j ≤ n bounds both letters on both sides."""
    if not (lower.op & upper.op & (op.LT | op.LE) or {lower.op, upper.op} == {op.LT, op.LE}):
        return None
    (low, a), (b, high) = lower.args, upper.args
    if low.mask & op.SYMBOL or a is b or not (a.op & b.op & (op.SYMBOL | op.INDEX)) or high in (a, low):
        return None
    return [make(op.AND, (node(lower.op, low, x), node(upper.op, x, high)), "chain") for x in (a, b)]


def _counting(index: Term, values: list[Term]) -> list[Term] | None:
    """i = 1, 2, …, n, or i = 1, 2, 3."""
    if len(values) < 2 or index.op != op.SYMBOL:
        return None
    if dots.DOTS not in values:
        is_list = all(not value.mask & (op.SYMBOL | op.FOREIGN) for value in values)
        return [node(op.IN, index, make(op.SET, tuple(values), "{}"))] if is_list else None
    shown, rest = values[: values.index(dots.DOTS)], values[values.index(dots.DOTS) + 1 :]
    if not shown or dots.DOTS in rest or shown[0].mask & (op.INDEX | op.DECIMAL | op.DIV):
        return None
    if len(shown) > 1 and not (
        shown[0].op == op.NUMBER and shown == [number(shown[0].value + k) for k in range(len(shown))]
    ):
        return None
    return [node(op.IN, index, INTEGERS), node(op.LE, shown[0], index), *[node(op.LE, index, n) for n in rest[-1:]]]


def _of_each(first: Term, said: Term) -> Term | None:
    """x_1, …, x_n > 0"""
    if not said.op & (op.COMPARISONS | op.IN) or first.op != op.INDEX:
        return None
    series = dots.joined(op.ADD, [first, dots.DOTS, said.args[0]])
    if series.op != op.SUM or depends_on(said, series.args[1]):
        return None
    entry, i, low, high = series.args
    in_range = node(op.AND, node(op.IN, i, INTEGERS), node(op.LE, low, i), node(op.LE, i, high))
    return node(op.FORALL, node(op.IMPLIES, in_range, node(said.op, entry, said.args[1])), i)


def _shared(subjects: list[Term], said: Term) -> list[Term] | None:
    """What is said of the last subject, for each of them."""
    if not all(subject.op & (op.SYMBOL | op.INDEX) for subject in subjects):
        return None
    parts = said.args if said.op == op.AND and said.data != "chain" else (said,)
    last = parts[0].args[0] if parts[0].op & (op.COMPARISONS | op.IN) else None
    if last is None or not last.op & (op.SYMBOL | op.INDEX):
        return None
    return [
        make(part.op, tuple([subject if arg is last else arg for arg in part.args]), part.data)
        for subject in [*subjects, last]
        for part in parts
    ]


def _disjunction(p: Parser, first: Term | None, start: int) -> Term:
    clause = _clause(p, first, start)
    if p.kinds[p.at] not in ("and", "or"):
        return clause
    alternatives = [[clause]]
    while (word := p.kinds[p.at]) in ("and", "or"):
        p.at += 1
        if word == "or":
            alternatives.append([])
        alternatives[-1].append(_clause(p, None, p.at))
    return _connect(p, op.OR, [_connect(p, op.AND, parts, start) for parts in alternatives], start)


def _clause(p: Parser, first: Term | None, start: int) -> Term:
    kind = p.kinds[p.at]
    if first or kind not in OPENING:
        return _chain(p, first or p.sum(), start)
    p.at += 1
    if kind in ("true", "false"):
        return TRUE if kind == "true" else FALSE
    p.descend()
    if kind == "not":
        result = _clause(p, None, p.at)
        result = node(op.NOT, result) if result.op & op.STATEMENTS else p.foreign(start)
    elif kind == "if":
        result = statement(p, None, p.at)
        result = result if result.op == op.IMPLIES and "then" in p.values else p.foreign(start)
    else:
        bindings = _bindings(p, leading=True)
        has_body = p.take(":") or p.take(",") or p.take(".") or p.take(";") or p.kinds[p.at] == "forall"
        body = statement(p, None, p.at) if has_body else None
        result = _for_all(p, bindings, body, start) if body and kind == "forall" else p.foreign(start)
    p.depth -= 1
    return result


def _bindings(p: Parser, leading: bool = False) -> list[Term]:
    """What follows ∀: variables, and conditions on them. Before a body, the last comma introduces that."""
    start, end, comma = p.at, p.at, None
    while p.kinds[end] not in known.CLOSERS | {"eof", ":", ".", "forall", "implies"}:
        comma = end if p.kinds[end] == "," else comma
        end = p.mates.get(end, end) + 1
    if leading and p.kinds[end] not in (":", ".", "forall") and comma:
        end = comma
    hidden, p.kinds[end] = p.kinds[end], "eof"
    if set(p.kinds[start:end]) <= {"name", ","} and end > start:
        found = [make(op.SYMBOL, (), p.values[at]) for at in range(start, end) if p.kinds[at] == "name"]
        p.at = end
    else:
        said = _listing(p, None, start)
        found = list(said.args) if said.op == op.AND and said.data != "chain" else [said]
    p.kinds[end] = hidden
    return found


def _for_all(p: Parser, bindings: list[Term], body: Term, start: int) -> Term:
    variables: dict[Term, None] = {}
    for binding in bindings:
        if binding.op == op.AND and binding.data == "chain":
            variables.update(dict.fromkeys(link.args[0] for link in binding.args[1:] if link.args))
        elif binding.op & (op.COMPARISONS | op.IN):
            if not (binding.op == op.LE and binding.args[1] in variables):
                variables[binding.args[0]] = None
        else:
            variables[binding] = None
    if not body.op & (op.STATEMENTS | op.FOREIGN) or any(v.op != op.SYMBOL for v in variables):
        return p.foreign(start)
    conditions = [binding for binding in bindings if binding.op != op.SYMBOL]
    if conditions:
        body = node(op.IMPLIES, all_of(conditions), body)
    for variable in reversed(variables):
        body = node(op.FORALL, body, variable)
    return body


def _chain(p: Parser, left: Term, start: int) -> Term:
    links: list[Term] = []
    while (kind := p.kinds[p.at]) in _LINKS and kind != p.bar:
        sign = p.at
        if (
            kind == "to"
            and links
            and p.depth <= 2
            and not known.COMPARISONS.keys().isdisjoint(p.kinds[sign : sign + 50])
        ):
            p.kinds[sign] = "implies"  # x > 0 → |x| = x
            break
        p.at += 1
        if kind == "|" and p.kinds[p.at] == "_":
            left = derivatives.evaluated(p, p.value(left, start), start)
            continue
        if p.values[sign] == "!=" and not p.gap(sign) and "!" in p.kinds:
            raise p.error("write '! =' for a factorial, or ' != ' for unequal", sign)
        p.value(left, start)
        if kind == "=" and left.op & (op.SYMBOL | op.INDEX) and (values := _either_sign(p) or _span(p)):
            links += _counting(left, values) or [node(op.IN, left, make(op.SET, tuple(values), "{}"))]
            break
        if kind in ("in", "notin"):
            member = _membership(p, left, start)
            links.append(node(op.NOT, member) if kind == "notin" and member.op != op.FOREIGN else member)
            continue
        if kind not in known.COMPARISONS:
            p.take("|" if kind == "|" else "")
            p.skip_scripts()
        after = p.at
        right = p.expression()
        while p.kinds[p.at] == "|" and p.kinds[p.at + 1] == "_":
            p.at += 1
            right = derivatives.evaluated(p, right, after) if right.op != op.ADD else _unclear(p, after)
        if kind in known.COMPARISONS and not (kind == "equiv" and right.data == "mod"):
            links.append(make(known.COMPARISONS[kind], (left, right)))
        elif kind == "=:":
            links.append(node(op.DEFINE, right, left))
        elif kind in ("|", "‖") and not p.scope.words_are_functions and p.depth <= 1:
            raise p.error("this bar is never closed", sign)
        else:
            links.append(p.foreign(start))
        left, start = right, after
    if not links:
        return left
    return links[0] if len(links) == 1 else make(op.AND, tuple(links), "chain")


def _either_sign(p: Parser) -> list[Term] | None:
    """The two values of ±1."""
    if p.kinds[p.at : p.at + 2] != ["plus or minus", "number"] or p.kinds[p.at + 2] not in _AFTER_LIST | {","}:
        return None
    p.at += 1
    size = numerals.numeral(p)
    return [-size, size]


def _span(p: Parser) -> list[Term] | None:
    """1..n"""
    if p.kinds[p.at : p.at + 2] != ["number", "dots"] or p.values[p.at] not in "01" or p.kinds[p.at + 2] in _AFTER_LIST:
        return None
    low = numerals.numeral(p)
    p.at += 1
    return [low, dots.DOTS, p.expression()]


def _unclear(p: Parser, start: int) -> Term:
    p.skip_scripts()
    return p.foreign(start)


def _membership(p: Parser, element: Term, start: int) -> Term:
    at, kind = p.at, p.kinds[p.at]
    result = None
    if kind == "name" and p.values[at] in _SETS:
        result = _number_set(p, element)
    elif kind in ("(", "[") and p.level(at).count(",") == 1 and p.kinds[p.mates[at]] in ")]":
        p.at += 1
        low = p.expression()
        p.expect(",")
        high = p.expression()
        if p.at != p.mates[at]:
            raise p.unexpected()
        result = node(op.IN, element, make(op.SET, (low, high), kind + p.kinds[p.at]))
        p.at += 1
    elif kind == "[" and p.level(at) == ["name"]:
        p.at += 3
        result = all_of(_counting(element, [ONE, dots.DOTS, symbol(p.values[at + 1])]) or [p.foreign(start)])
    elif kind in (r"\{", "{") and p.level(at) == ["plus or minus", "number"]:
        p.at += 1
        result = node(op.IN, element, make(op.SET, tuple(_either_sign(p) or ()), "{}"))
        p.at += 1
    elif (
        (kind == r"\{" or (kind == "{" and at in p.tokens.commas))
        and not brackets.is_conditional(p, at)
        and ":" not in p.level(at)
        and p.level(at)
    ):
        members = [p.value(member, at) for member in brackets.arguments(p)]
        if dots.DOTS not in members:
            result = node(op.IN, element, make(op.SET, tuple(members), "{}"))
        elif counted := _counting(element, members):
            result = all_of(counted)
    if p.at == at:
        p.expression()
    elif result and p.kinds[p.at] not in ("^", "_", "times", "foreign operator", "-"):
        return result
    else:
        p.skip_scripts()
        if p.kinds[p.at] in ("times", "foreign operator", "-"):
            p.at += 1
            p.expression()
    return p.foreign(start)


def _number_set(p: Parser, element: Term) -> Term | None:
    """ℝ, ℤ or ℕ, perhaps with a shape or a sign."""
    name = _SETS[p.values[p.at]]
    p.at += 1
    shape: list[Term] = []
    sign = None
    while p.kinds[p.at] in ("^", "_"):
        script, at = p.kinds[p.at], p.at + 1
        p.at = at
        p.skip()
        said = "".join(p.kinds[k] if p.kinds[k] != "number" else p.values[k] for k in range(at, p.at)).strip("{}")
        if said in ("+", "++", ">0", ">=0", "*", ">=1") or (said == "0" and name == "N"):
            is_strict = said in ("++", ">0", ">=1") or (said in "+*" and (name != "R" or script == "^"))
            sign = op.NE if name != "N" and said == "*" else op.GT if is_strict else op.GE
        elif script == "_":
            return None
        else:
            shape = _shape(p, at)
    if (
        p.values[p.at] in (r"\setminus", r"\backslash")
        and p.values[p.at + 1 : p.at + 4] == [r"\{", "0", r"\}"]
        and not sign
    ):
        p.at, sign = p.at + 4, op.NE
    member = node(op.IN, element, make(op.SET, tuple(shape), name))
    if sign is None or (name == "N" and sign == op.GE):
        return member
    return None if shape else node(op.AND, member, node(sign, element, ZERO))


def _shape(p: Parser, at: int) -> list[Term]:
    end, p.at = p.at, at
    if p.kinds[at] not in ("{", "("):
        return [numerals.numeral(p) if p.kinds[at] == "number" else p.argument()]
    k = at + 1
    while k < end - 1:
        is_cross = p.values[k] == "x" and at + 1 < k < end - 2 and p.kinds[k - 1] in ("name", "number")
        if p.kinds[k] in ("times", "*") or is_cross:
            p.kinds[k] = ","
        k = p.mates.get(k, k) + 1
    return [p.value(size, at) for size in brackets.arguments(p)]
