"""SymPy nodes that are made and printed at the cost of the graph, and never of the tree."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, Symbol

from symneuron.errors import SymneuronError, TooLarge

Value = Any  # a SymPy expression, an int or a Fraction
Statement = Any  # a SymPy relation

MAX_SIZE = 1_000_000
_LARGEST_PRINTED = 400  # nodes of the tree


class _Large(Expr):  # type: ignore[misc]
    """An expression whose tree is too large to print."""

    __slots__ = ()

    def _graph(self) -> list[Basic]:
        """Each node once. Binders are not entered."""
        seen, pending = {id(self)}, [self]
        for expression in pending:
            for arg in () if hasattr(expression, "bound_symbols") else expression.args:
                if id(arg) not in seen:
                    seen.add(id(arg))
                    pending.append(arg)
        return pending

    @property
    def free_symbols(self) -> set[Basic]:
        leaves = [e for e in self._graph() if not e.args or hasattr(e, "bound_symbols")]
        return {symbol for leaf in leaves for symbol in leaf.free_symbols}

    def _summary(self) -> str:
        shape = f"a sum of {len(self.args)} terms" if self.is_Add else f"a product of {len(self.args)} factors"
        return f"{shape}, {len(self._graph())} nodes in all"

    def _sympystr(self, printer: Any) -> str:
        return f"<{self._summary()}>"

    def _latex(self, printer: Any) -> str:
        return rf"\langle\text{{{self._summary()}}}\rangle"

    def _pretty(self, printer: Any) -> Any:
        return printer._print(self._sympystr(printer))

    def sort_key(self, order: Any = None) -> Any:
        # Printers sort the terms around this one, and SymPy's key is as large as the tree.
        return Symbol(self._sympystr(None)).sort_key(order)


class LargeSum(_Large, Add):  # type: ignore[misc]
    __slots__ = ()


class LargeProduct(_Large, Mul):  # type: ignore[misc]
    __slots__ = ()


def exact(value: Value) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, int | Fraction):
        return Rational(value.numerator, value.denominator)
    raise SymneuronError(f"{value!r} is not an exact value: give a SymPy expression, an int or a Fraction")


def require_count(name: str, count: int, least: int, most: int = MAX_SIZE) -> int:
    if not isinstance(count, int) or count < least:
        raise SymneuronError(f"{name} is {count!r}: it must be a whole number, at least {least}")
    if count > most:
        raise TooLarge(f"{name} is {count}: the limit is {most}")
    return count


def paired(first: Iterable[Value], second: Iterable[Value], names: str) -> list[tuple[Expr, Expr]]:
    a, b = [*map(exact, first)], [*map(exact, second)]
    if len(a) != len(b):
        raise SymneuronError(f"there are {len(a)} and {len(b)} {names}: give as many of each")
    return list(zip(a, b, strict=True))


def unevaluated(kind: type, *args: Basic) -> Any:
    """SymPy's constructors walk or compare the trees of their arguments, even with evaluate=False."""
    expression = Basic.__new__(kind, *args)
    if issubclass(kind, Add | Mul):
        expression.is_commutative = True
    elif kind in (sympy.Max, sympy.Min):
        expression._argset = frozenset(args)
    hash(expression)  # kept from now on, so that hashing never recurses
    return expression


def is_large(terms: list[Expr]) -> bool:
    tree = list(terms)
    for expression in tree:
        if isinstance(expression, _Large) or len(tree) > _LARGEST_PRINTED:
            return True
        tree += expression.args
    return False
