"""Precedence of arithmetic. From loosest to tightest: sums, written products and quotients, juxtaposition, scripts."""

from collections.abc import Callable

from symneuron.notation import binders, brackets, derivatives, dots, functions, numerals, scripts, symbols
from symneuron.notation import vocabulary as known
from symneuron.notation.cursor import Cursor
from symneuron.notation.scope import Doubt
from symneuron.notation.tokens import DEEPEST_NESTING, too_deep
from symneuron.terms import Term, make, op
from symneuron.terms.build import INFINITY, ONE, call
from symneuron.terms.clock import check_time

_PRODUCT_SIGNS = frozenset(["*", "times", "cdot", "/", "odot", "circ", "mod", "foreign operator"])
_SIGNS = frozenset(["+", "-", "plus or minus"])


class Parser(Cursor):
    def formula(self) -> Term:
        result = brackets.grouped(self)
        if self.kinds[self.at] != "eof":
            raise self.unexpected()
        return result

    def descend(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING + 1:
            raise too_deep()

    def value(self, t: Term, start: int) -> Term:
        if t.op & op.STATEMENTS:
            raise self.error("a statement stands where a number is needed (for 1 or 0, write [x > 0])", start)
        return t

    def expression(self) -> Term:
        start = self.at
        return self.value(self.sum(), start)

    def sum(self) -> Term:
        kinds, start = self.kinds, self.at
        first = self.signed() if kinds[start] in _SIGNS else self.product()
        if kinds[self.at] not in _SIGNS:
            return first
        terms = [self.value(first, start)]
        while kinds[self.at] in _SIGNS:
            check_time()
            terms.append(self.signed())
        return dots.joined(op.ADD, terms)

    def signed(self, operand: Callable[[], Term] | None = None) -> Term:
        start = self.at
        while self.kinds[self.at] in _SIGNS:
            self.at += 1
        signs = self.kinds[start : self.at]
        if len(signs) > 2 or signs[1:] == ["+"]:
            raise self.error("too many signs in a row", start + 1)
        result = self.value((operand or self.product)(), start + len(signs))
        if "plus or minus" in signs:
            return self.foreign(start)
        for _ in range(signs.count("-")):
            result = make(op.NEG, (result,))
        return result

    def product(self, factors: list[Term] | None = None) -> Term:
        """Left to right, perhaps after some factors that were read already."""
        kinds, start = self.kinds, self.at
        factors = self.juxtaposed(factors)
        while (sign := kinds[self.at]) in _PRODUCT_SIGNS:
            self.value(factors[0], start)
            self.at += 1
            first = self.at
            if sign == "/":
                factors = self._quotient(dots.joined(op.MUL, factors), start)
                continue
            right = [self.signed(self.run)] if kinds[first] in _SIGNS else self.juxtaposed()
            self.value(right[0], first)
            while right[0] is dots.DOTS and factors[0].op == op.DOT and factors[0].data == "cdot":
                factors[:1] = factors[0].args
            if sign in ("*", "times") or (sign == "cdot" and _only_separates(factors, right)):
                factors += right
                continue
            pair = dots.joined(op.MUL, factors), dots.joined(op.MUL, right)
            if sign == "cdot":
                factors = [make(op.DOT, pair, "cdot")]
            elif sign == "mod" and kinds[start - 1] not in _SIGNS:  # a + b mod n means two things
                factors = [call("mod", *pair)]
            elif sign == "odot" or (sign == "circ" and not any(symbols.may_be_function(self, t) for t in pair)):
                factors = [make(op.HADAMARD, pair)]
            else:
                factors = [self.foreign(start)]
        return factors[0] if len(factors) == 1 else dots.joined(op.MUL, factors)

    def _quotient(self, above: Term, start: int) -> list[Term]:
        """x/2a is x/(2a); but 1/2 x, 1/2(a + b) and 1/n Σ are fractions times something."""
        below = [self.signed(self.factor)]
        if self.at_factor():
            kind, glued = self.kinds[self.at], not self.gap(self.at)
            is_fraction = above.op == below[0].op == op.NUMBER
            usually = glued and (kind in ("name", "sqrt") or (kind == "(" and not is_fraction))
            is_even = is_fraction and kind == "name" and self.values[self.at] in "xyztw"  # 1/2x, but not 1/2π or 1/2n
            doubt = Doubt.NONE if not glued else Doubt.EVEN if is_even else Doubt.SOME
            if kind not in ("sum", "prod", "int", "frac") and self.choose("division", start, usually, doubt):
                below.append(self.factor())
                while self.at_factor() and not self.gap(self.at):
                    below.append(self.factor())
        return self.juxtaposed([make(op.DIV, (above, dots.joined(op.MUL, below)))])

    def run(self) -> Term:
        return dots.joined(op.MUL, self.juxtaposed())

    def juxtaposed(self, factors: list[Term] | None = None) -> list[Term]:
        start = self.at
        factors = factors or [self.factor()]
        while self.kinds[self.at] in _MAY_START and self.at_factor():
            self.value(factors[-1], start)
            start = self.at
            if self.kinds[start] == "number" == self.kinds[start - 1] and factors[-1].op & (op.NUMBER | op.DECIMAL):
                raise self.error("two numbers in a row (put an operator between them)")
            factors.append(self.value(self.factor(), start))
            if (
                _is_mixed_number(factors)
                and self.kinds[start] != "("
                and self.choose("mixed", start - 1, False, Doubt.SOME)
            ):
                factors = [factors[0] + factors[1]]
        return factors

    def at_factor(self) -> bool:
        """Whether another factor follows the one just read."""
        kind = self.kinds[self.at]
        if kind in ("|", "‖"):
            return brackets.bar_opens(self)
        return kind in _MAY_START and not (self.integrals and self.at_differential())

    def factor(self) -> Term:
        start = self.at
        reader = _READERS.get(self.kinds[start])
        if reader is None:
            raise self.unexpected("an expression")
        self.descend()
        result = reader(self)
        if self.kinds[self.at] in scripts.POSTFIX:
            result = scripts.postfix(self, self.value(result, start), start)
        self.depth -= 1
        return result

    def argument(self) -> Term:
        r"""What TeX takes as one argument of \frac or ^: a group, or a single character."""
        kind = self.kinds[self.at]
        if kind == "{":
            return self.value(brackets.group(self), self.at)
        if kind == "number":
            return numerals.digit(self)
        if kind == "name":
            self.at += 1
            return symbols.named(self, self.values[self.at - 1])
        if kind not in _READERS:
            raise self.unexpected("an expression")
        self.descend()
        result = self.value(_READERS[kind](self), self.at)
        self.depth -= 1
        return result


def _is_mixed_number(factors: list[Term]) -> bool:
    if len(factors) != 2 or factors[0].op != op.NUMBER or factors[1].op != op.DIV:
        return False
    above, below = factors[1].args
    return above.op == below.op == op.NUMBER and bool(above.value < below.value)


def _only_separates(left: list[Term], right: list[Term]) -> bool:
    """Whether a dot is there to keep numerals apart, or belongs to an ellipsis. Any other may be a dot product."""
    if dots.DOTS in (left[-1], right[0]) or dots.DOTS in left[-2:]:
        return True
    if any(t.mask & op.SYMBOL for t in right):
        return numerals.starts_with_numeral(right[0]) and not any(t.mask & op.SYMBOL for t in reversed(left))
    if right[0] is ONE or right[0].op == op.NEG:  # the printers drop the 1 of a mere product
        return not any(t.mask & op.SYMBOL for t in reversed(left))
    return numerals.starts_with_numeral(right[0])


def _token(result: Term) -> Callable[[Parser], Term]:
    def read(p: Parser) -> Term:
        p.at += 1
        return result

    return read


def _number(p: Parser) -> Term:
    if p.values[p.at] == "1" and p.kinds[p.at + 1] in ("(", "_", r"\{") and (indicator := functions.indicator(p)):
        return indicator
    if p.kinds[p.at + 1] == "!=" and not p.gap(p.at + 1) and p.values[p.at + 1] == "!=" and p.values[p.at].isdigit():
        raise p.error("write '! =' for a factorial, or ' != ' for unequal", p.at + 1)
    return numerals.numeral(p)


def _placeholder(p: Parser) -> Term:
    """The dot of f(·)."""
    if p.kinds[p.at + 1] not in known.CLOSERS | {",", ";", "|", "‖", "foreign relation"}:
        raise p.unexpected("an expression")
    p.at += 1
    return p.foreign(p.at - 1)


_READERS: dict[str, Callable[[Parser], Term]] = {
    "name": symbols.name,
    "number": _number,
    "function": functions.function,
    "sqrt": functions.root,
    "binom": functions.binomial,
    "frac": derivatives.fraction,
    "partial": derivatives.partial,
    "nabla": derivatives.gradient,
    "sum": binders.big_operator,
    "prod": binders.big_operator,
    "lim": binders.limit,
    "int": binders.integral,
    "infinity": _token(INFINITY),
    "dots": _token(dots.DOTS),
    "prose": functions.foreign_name,
    "foreign": functions.foreign_name,
    "foreign prefix": functions.foreign_function,
    "cdot": _placeholder,
    ".": _placeholder,
    "foreign relation": brackets.mid_bars,
    **brackets.READERS,
}
_MAY_START = frozenset(_READERS) - {"cdot", ".", "foreign relation"}
