"""What both printers share: the order of a term's parts, and where it needs brackets.

Each rule turns one node into pieces, which are strings or (term, context) pairs still to be laid out.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import ClassVar

from symneuron.notation import dots
from symneuron.notation.forms import NAMED, captures, is_reciprocal, left_factors, positive_part, reciprocal
from symneuron.notation.numerals import starts_with_numeral, written
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import HALF, MINUS_ONE, ONE, TRUE, ZERO, all_of, is_infinite, mul, node
from symneuron.terms.walk import substitute

# How tightly a form holds together. A context is the least level that needs no brackets there.
ANY, IMPLICATION, OR, AND, NOT, RELATION, SUM, SIGNED, PRODUCT, FACTORS, FACTOR, POWER, ATOM = range(13)
OPEN = 13  # a factor that would swallow any factor after it, as Σ does
FOLLOWED = 16  # added to a context when a factor comes next
INTERNAL = "\0"  # encloses an internal symbol's name until all the others are known

Piece = str | tuple[Term, int]
Form = tuple[int, list[Piece]]

_OWN_NOTATION = ("sqrt", "root", "logbase", "ceil", "mod", "binom", "indicator")


def listed(terms: Iterable[Term], between: str = ", ", context: int = IMPLICATION) -> list[Piece]:
    return [piece for t in terms for piece in (between, (t, context))][1:]


class Layout(ABC):
    signs: ClassVar[dict[int | str, str]]

    def __init__(self) -> None:
        self.names: dict[str, None] = {}  # the symbols written so far
        self.taken: set[str] = set()  # e and σ, where the author has variables of these names

    # What each printer spells in its own way.

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def function_name(self, name: str) -> str: ...

    @abstractmethod
    def enclosed(self, opening: str, inside: list[Piece], closing: str, around: Term) -> list[Piece]: ...

    @abstractmethod
    def fraction(self, above: Term, below: Term, followed: int) -> Form: ...

    @abstractmethod
    def superscript(self, exponent: Term) -> list[Piece]: ...

    @abstractmethod
    def subscript(self, indices: tuple[Term, ...]) -> list[Piece]: ...

    @abstractmethod
    def leibniz(self, above: list[Piece], below: list[Piece]) -> list[Piece]: ...

    @abstractmethod
    def special_call(self, t: Term, followed: int) -> Form | None: ...

    @abstractmethod
    def cases(self, t: Term, followed: int) -> Form: ...

    @abstractmethod
    def matrix(self, t: Term, followed: int) -> Form: ...

    @abstractmethod
    def space(self, before: Term, after: Term) -> str: ...

    @abstractmethod
    def foreign_text(self, source: str) -> str: ...

    def pieces(self, t: Term, context: int) -> list[Piece]:
        followed, least = context & FOLLOWED, context & ~FOLLOWED
        rule = _RULES[t.op]
        level, found = rule(self, t, followed)
        if level >= least and (level != OPEN or (not followed and least <= FACTOR)):
            return found
        return self.enclosed("(", rule(self, t, 0)[1] if followed else found, ")", t)

    # Arithmetic.

    def number(self, t: Term, followed: int) -> Form:
        if t.value < 0:
            return self.signed(t, followed)
        if t.op == op.NUMBER and t.data[1] != 1:
            return self.fraction(number(t.data[0]), number(t.data[1]), followed)
        return ATOM, [written(t)]

    def signed(self, t: Term, followed: int) -> Form:
        size = positive_part(t) or make(op.DECIMAL, (), (-t.data[0], t.data[1]))
        return SIGNED, ["-", (size, PRODUCT | followed)]

    def add(self, t: Term, followed: int) -> Form:
        found: list[Piece] = []
        for at, term in enumerate(t.args):
            size = positive_part(term)
            is_flat = (term.op == op.SUM and term.data == "dots") or (at == 0 and term.op == op.ADD and not term.data)
            context = SUM if is_flat else PRODUCT
            if term.mask & (op.SUM | op.OVER | op.LIMIT) and at + 1 < len(t.args) and captures(term, t.args[at + 1]):
                context |= FOLLOWED
            found += [("-" if size else "") if at == 0 else " - " if size else " + ", (size or term, context)]
        return SUM, found

    def mul(self, t: Term, followed: int) -> Form:
        factors = list(t.args)
        if factors[0].op == op.MUL and not factors[0].data:
            factors[:1] = left_factors(factors[0])
        if t.mask & op.SYMBOL and not t.mask & op.DECIMAL:
            factors = [factor for factor in factors if factor is not ONE] or [ONE]
        if factors[0].op == op.NUMBER and factors[0].value < 0 and len(factors) > 1:
            return SIGNED, ["-", (mul([number(-factors[0].value), *factors[1:]]), PRODUCT | followed)]
        if below := [reciprocal(factor) for factor in factors if is_reciprocal(factor)]:
            above = [factor for factor in factors if not is_reciprocal(factor)]
            if above and above[0].op == op.NUMBER:
                above[0], below = number(above[0].data[0]), [number(above[0].data[1]), *below]
            return self.fraction(mul(above), mul(below), followed)
        level, found = FACTORS, list[Piece]()
        last_symbol = max((at for at, factor in enumerate(factors) if factor.mask & op.SYMBOL), default=-1)
        has_symbol = False
        for at, factor in enumerate(factors):
            if at and (starts_with_numeral(factor) or (last_symbol < 0 and positive_part(factor))):
                level = PRODUCT
                found.append(self.signs["times" if has_symbol and at <= last_symbol else "cdot"])
            elif at:
                found.append(self.space(factors[at - 1], factor))
                level = PRODUCT if found[-1] == self.signs["times"] else level
            has_symbol = has_symbol or bool(factor.mask & op.SYMBOL)
            is_dotted = factor.op == op.PRODUCT and factor.data == "dots"
            found.append(
                (factor, (FACTORS if is_dotted else FACTOR) | (FOLLOWED if at + 1 < len(factors) else followed))
            )
        return level, found

    def div(self, t: Term, followed: int) -> Form:
        return self.signed(t, followed) if positive_part(t) else self.fraction(t.args[0], t.args[1], followed)

    def dot(self, t: Term, followed: int) -> Form:
        if t.data == "angle":
            return ATOM, self.enclosed("⟨", listed(t.args), "⟩", t)
        return self.infix(t, self.signs["cdot" if t.op == op.DOT else op.HADAMARD], followed)

    def infix(self, t: Term, sign: str, followed: int) -> Form:
        left, right = t.args
        is_same = left.op == op.MUL or (left.op, left.data) == (t.op, t.data)
        return PRODUCT, [(left, (PRODUCT if is_same else FACTORS) | FOLLOWED), sign, (right, FACTORS | followed)]

    def pow(self, t: Term, followed: int) -> Form:
        base, exponent = t.args
        if exponent is HALF:
            return self.call(make(op.CALL, (base,), "sqrt"), followed)
        if exponent is MINUS_ONE:
            return self.fraction(ONE, base, followed)
        return POWER, self.base(base) + self.superscript(exponent)

    def base(self, t: Term) -> list[Piece]:
        """Readers disagree about log(x)², so that gets brackets too."""
        if t.op & (op.LOG | op.EXP) or (t.op == op.CALL and t.data in ("log", "logbase")):
            return self.enclosed("(", [(t, ANY)], ")", t)
        return [(t, ATOM | FOLLOWED)]

    def exp(self, t: Term, followed: int) -> Form:
        if "e" in self.taken:
            return self.applied(self.function_name("exp"), t)
        return (ATOM, ["e"]) if t.args[0] is ONE else (POWER, ["e", *self.superscript(t.args[0])])

    def postfix(self, t: Term, followed: int) -> Form:
        return POWER, [*self.base(t.args[0]), self.signs[t.op]]

    def constant(self, t: Term, followed: int) -> Form:
        return ATOM, [self.signs[t.op]]

    def foreign(self, t: Term, followed: int) -> Form:
        if t is dots.DOTS:
            return ATOM, [self.signs["dots"]]
        outside = t.data
        for _ in range(8):
            outside = re.sub(r"[({\[][^(){}\[\]]*[)}\]]", "", outside)
        is_relation = re.search(r"[=<>|,]|\\(sim|propto|in|to|mid|(left|right)arrow|subset|le|ge)(eq|q)?\b", outside)
        level = RELATION if is_relation else SUM if re.search(r"[-+]|\\(pm|mp|otimes|circ|cup|cap)", outside) else ATOM
        return level, [self.foreign_text(t.data)]

    # Names and functions.

    def symbol(self, t: Term, followed: int) -> Form:
        self.names[t.data] = None
        if t.data.startswith("#"):
            return ATOM, [f"{INTERNAL}{t.data}{INTERNAL}"]
        return POWER if "^" in t.data or "'" in t.data else ATOM, [self.name(t.data)]

    def index(self, t: Term, followed: int) -> Form:
        base, split = t.args[0], len(t.args) - (t.data or 0)
        is_plain = base.op == op.SYMBOL and not (split > 1 and "_" in base.data) and not (t.data and "^" in base.data)
        found: list[Piece] = [(base, POWER)] if is_plain else self.enclosed("(", [(base, ANY)], ")", base)
        if (base.op == op.CALL and base.data == "softmax") or base.op == op.APPLY:
            found = [(base, POWER)]
        found += self.subscript(t.args[1:split]) if split > 1 else []
        if t.data:
            return POWER, [*found, "^{(", *listed(t.args[split:], ","), ")}"]
        return POWER if is_plain and self.symbol(base, 0)[0] == POWER else ATOM, found

    def delta(self, t: Term, followed: int) -> Form:
        return ATOM, [self.name(r"\delta"), *self.subscript(t.args)]

    def applied(self, name: str, t: Term, args: tuple[Term, ...] | None = None) -> Form:
        return ATOM, [name, *self.enclosed("(", listed(args or t.args), ")", t)]

    def head(self, t: Term) -> str:
        name = t.data if t.op == op.CALL else op.NAMES[t.op]
        if name == "Phi" or (name == "sigmoid" and r"\sigma" not in self.taken):
            return self.name(r"\Phi" if name == "Phi" else r"\sigma")
        return self.function_name({op.LOG: "ln", op.ATAN: "arctan", op.RELU: "ReLU"}.get(t.op, name))

    def call(self, t: Term, followed: int) -> Form:
        if t.data == "mod":
            return SIGNED, self.infix(t, self.signs["mod"], followed)[1]
        if t.data == "ceil":
            return ATOM, self.enclosed("⌈", listed(t.args), "⌉", t)
        if t.data == "indicator":
            return ATOM, [self.name(r"\mathbf{1}"), *self.enclosed("[", listed(t.args), "]", t)]
        if t.data == "logbase":
            base = t.args[1]
            below = self.subscript((base,)) if base.op == op.NUMBER else ["_{", (base, ANY), "}"]
            return ATOM, [self.function_name("log"), *below, *self.applied("", t, t.args[:1])[1]]
        return self.special_call(t, followed) or self.applied(self.head(t), t)

    def apply(self, t: Term, followed: int) -> Form:
        arguments = self.enclosed("(", listed(t.args[1:]), ")", t)
        orders: list[int] = list(t.data or ())
        head: list[Piece] = [(t.args[0], POWER)]
        if len(orders) == 1:
            return ATOM, [
                *head,
                "'" * orders[0] if orders[0] < 4 or t.args[0].args else f"^{{({orders[0]})}}",
                *arguments,
            ]
        marks = "".join(f"{self.signs['partial']}_{k} " * count for k, count in enumerate(orders, 1))
        return FACTOR if marks else ATOM, [marks, *head, *arguments]

    def bars(self, t: Term, followed: int) -> Form:
        opening, closing = {op.ABS: ("|", "|"), op.NORM: ("‖", "‖"), op.FLOOR: ("⌊", "⌋")}[t.op]
        found = self.enclosed(opening, [(t.args[0], ANY)], closing, t)
        if t.data in ("1", "2"):
            return ATOM, found + self.subscript((number(int(t.data)),))
        return ATOM, [*found, {None: "", "F": "_F", "inf": f"_{self.signs[op.INFINITY]}"}[t.data]]

    # Calculus.

    def ranged(self, t: Term, followed: int) -> Form:
        body, index, low, high = t.args
        if t.data == "dots" and low.op == op.NUMBER:
            firsts = [low] if body.mask & op.INDEX else [low, number(low.value + 1)]
            shown = [
                *[dots.instance(body, index, value) for value in firsts],
                dots.DOTS,
                substitute(body, {index: high}),
            ]
            if t.op == op.PRODUCT:
                return FACTORS, self.mul(make(op.MUL, tuple(shown)), followed)[1]
            spelled = make({op.SUM: op.ADD, op.GREATEST: op.MAX, op.LEAST: op.MIN}[t.op], tuple(shown))
            return _RULES[spelled.op](self, spelled, followed)
        bounds: list[Piece] = ["_{", (index, ANY), "=", (low, SUM), "}^{", (high, ANY), "} "]
        return OPEN, [self.signs[t.op], *bounds, (body, PRODUCT)]

    def over(self, t: Term, followed: int) -> Form:
        body, below = t.args
        neutral = {op.SUM: ZERO, op.PRODUCT: ONE}.get(t.data)
        skips = body.op == op.CASES and body.args[2:] == (neutral, TRUE)
        if skips and body.args[1].op == op.NE and body.args[1].args[0] is below:
            body, below = body.args[:2]
        return OPEN, [self.signs[t.data], "_{", (below, ANY), "} ", (body, PRODUCT)]

    def limit(self, t: Term, followed: int) -> Form:
        body, x, point = t.args
        side = "" if not t.data or is_infinite(point) else "^{+}" if t.data > 0 else "^{-}"
        below: list[Piece] = [(x, ANY), self.signs["to"], (point, ATOM if side else ANY), side]
        return OPEN, [self.signs[op.LIMIT], "_{", *below, "} ", (body, PRODUCT)]

    def integral(self, t: Term, followed: int) -> Form:
        body, x, low, high = t.args
        bounds: list[Piece] = ["_{", (low, ANY), "}^{", (high, ANY), "} "]
        return FACTOR, [self.signs[op.INTEGRAL], *bounds, (body, PRODUCT), self.signs["dx"], (x, ANY)]

    def partial(self, t: Term, followed: int) -> Form:
        body, *variables = t.args
        if t.data in ("nabla", "hessian"):
            mark = self.superscript(number(2)) if t.data == "hessian" else []
            if body.op == op.APPLY and body.args[1:] == t.args[1:] and variables[0].op != op.SYMBOL:
                return FACTOR, [self.signs["nabla"], *mark, " ", (body, ANY)]
            return OPEN, [self.signs["nabla"], "_{", (variables[0], ANY), "}", *mark, " ", _operand(body)]
        d = "d" if t.data == "d" else self.signs["partial"]
        gap = " " * (d[0] == "\\")
        above: list[Piece] = [d, *(self.superscript(number(len(variables))) if len(variables) > 1 else [])]
        below: list[Piece] = []
        if len(variables) > 1 and len(set(variables)) == 1 and self.pieces(variables[0], ATOM)[0] != "(":
            below = [d + gap, (variables[0], ANY), *self.superscript(number(len(variables)))]
        else:
            below = [piece for v in variables for piece in (" ", d + gap, (v, POWER))][1:]
        if body.op & (op.SYMBOL | op.INDEX):
            is_word = body.op == op.INDEX or len(body.data) > 1
            return FACTOR, self.leibniz([*above, gap or " " * (is_word and d == "d"), (body, ANY)], below)
        return OPEN, [*self.leibniz(above, below), self.space(t, body) if body.op == op.DIV else " ", _operand(body)]

    def derivative(self, t: Term, followed: int) -> Form:
        body, x, point = t.args
        order = 1
        while body.op == op.DERIVATIVE and body.args[1:] == (x, x):
            body, order = body.args[0], order + 1
        is_named = body.op & NAMED or (body.op == op.CALL and body.data not in _OWN_NOTATION)
        if is_named and body.args == (x,) and point is not x:
            return self.applied(self.head(body) + "'" * order, point, (point,))
        slope = make(op.PARTIAL, (body, *[x] * order), "d" if x.op == op.SYMBOL else "partial")
        if point is x:
            return self.partial(slope, followed)
        return FACTOR, [*self.enclosed(".", [(slope, ANY)], "|", slope), "_{", (x, ANY), " = ", (point, SUM), "}"]

    def of_matrix(self, t: Term, followed: int) -> Form:
        body, i, j, size = t.args[:4]
        matrix = [*self.enclosed("[", [(body, ANY)], "]", body), "_{", *listed((i, j), ","), "=1}^{", (size, ANY), "}"]
        if t.op == op.DETERMINANT:
            return FACTOR, [self.function_name("det"), *matrix]
        return POWER, [*self.enclosed("(", matrix, ")", t), "^{-1}", *self.subscript(t.args[4:])]

    # Statements.

    def relation(self, t: Term, followed: int) -> Form:
        if t.op == op.INTEGER:
            t = node(op.IN, t.args[0], make(op.SET, (), "Z"))
        return RELATION, [(t.args[0], SUM), self.signs[t.op], (t.args[1], SUM)]

    def conjunction(self, t: Term, followed: int) -> Form:
        links = t.args
        are_relations = all(link.op & (op.COMPARISONS | op.APPROX | op.DEFINE | op.IN) for link in links)
        if t.data == "chain" and are_relations and all(a.args[1] is b.args[0] for a, b in pairwise(links)):
            rest = [piece for link in links for piece in (self.signs[link.op], (link.args[1], SUM))]
            return RELATION, [(links[0].args[0], SUM), *rest]
        return AND, listed(links, self.signs[op.AND], NOT)

    def connective(self, t: Term, followed: int) -> Form:
        level = OR if t.op == op.OR else IMPLICATION
        return level, listed(t.args, self.signs[t.op], level + 1)

    def negation(self, t: Term, followed: int) -> Form:
        inside = t.args[0]
        if inside is TRUE:
            return ATOM, [self.signs["false"]]
        if inside.op & (op.IN | op.INTEGER):
            element, _, members = self.relation(inside, 0)[1]
            return RELATION, [element, self.signs["notin"], members]
        return NOT, [self.signs[op.NOT], (inside, ATOM)]

    def for_all(self, t: Term, followed: int) -> Form:
        body, binding = t.args[:2]
        if len(t.args) == 4:
            low, high = t.args[2:]
            bounds = [
                node(op.LE, *pair) for pair in ((low, binding), (binding, high)) if not any(map(is_infinite, pair))
            ]
            body = node(op.IMPLIES, make(op.AND, tuple(bounds), "chain") if len(bounds) > 1 else all_of(bounds), body)
            body, binding = body if bounds else t.args[0], node(op.INTEGER, binding)
        elif body.op == op.IMPLIES and body.args[0].op & (op.IN | op.GT | op.GE) and body.args[0].args[0] is binding:
            binding, body = body.args
        return ANY, [self.signs[op.FORALL], (binding, ANY), self.signs["such that"], (body, ANY)]

    def members(self, t: Term, followed: int) -> Form:
        if t.data == "{}":
            return ATOM, self.enclosed(r"\{", listed(t.args), r"\}", t)
        if len(t.data) == 2:
            return ATOM, self.enclosed(t.data[0], listed(t.args), t.data[1], t)
        found: list[Piece] = [self.name(rf"\mathbb{{{t.data}}}")]
        if len(t.args) > 1:
            return ATOM, [*found, "^{", *listed(t.args, self.signs["times"], FACTORS), "}"]
        return ATOM, found + (self.superscript(t.args[0]) if t.args else [])


def _operand(body: Term) -> Piece:
    """After d/dx, a product is bracketed: readers disagree about how far the operator reaches."""
    return body, ATOM if body.op & (op.PARTIAL | op.DERIVATIVE | op.TRANSPOSE) else FACTOR


def _rules() -> dict[int, Callable[[Layout, Term, int], Form]]:
    table: dict[int, Callable[[Layout, Term, int], Form]] = {
        op.NUMBER | op.DECIMAL: Layout.number,
        op.SYMBOL: Layout.symbol,
        op.PI | op.INFINITY | op.TRUE: Layout.constant,
        op.INDEX: Layout.index,
        op.ADD: Layout.add,
        op.NEG: Layout.signed,
        op.MUL: Layout.mul,
        op.DIV: Layout.div,
        op.POW: Layout.pow,
        op.EXP: Layout.exp,
        NAMED | op.CALL: Layout.call,
        op.ABS | op.NORM | op.FLOOR: Layout.bars,
        op.FACTORIAL | op.TRANSPOSE: Layout.postfix,
        op.CASES: lambda layout, t, followed: layout.cases(t, followed),
        op.MATRIX: lambda layout, t, followed: layout.matrix(t, followed),
        op.DELTA: Layout.delta,
        op.APPLY: Layout.apply,
        op.RANGED: Layout.ranged,
        op.OVER: Layout.over,
        op.DERIVATIVE: Layout.derivative,
        op.PARTIAL: Layout.partial,
        op.LIMIT: Layout.limit,
        op.INTEGRAL: Layout.integral,
        op.TWO_INDICES: Layout.of_matrix,
        op.COMPARISONS | op.APPROX | op.DEFINE | op.IN | op.INTEGER: Layout.relation,
        op.DEFINED: lambda layout, t, followed: (RELATION, [(t.args[0], SUM), layout.signs[op.DEFINED]]),
        op.NOT: Layout.negation,
        op.AND: Layout.conjunction,
        op.OR | op.IMPLIES | op.IFF: Layout.connective,
        op.FORALL: Layout.for_all,
        op.SET: Layout.members,
        op.DOT | op.HADAMARD: Layout.dot,
        op.FOREIGN: Layout.foreign,
    }
    return {bit: rule for mask, rule in table.items() for bit in op.NAMES if bit & mask}


_RULES = _rules()
