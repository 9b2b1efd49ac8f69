"""Terms to SymPy objects."""

from collections.abc import Sequence
from typing import Any

import sympy

from symneuron.errors import TooLarge, Unsupported
from symneuron.notation.activations import relu, sigmoid, softplus
from symneuron.notation.from_sympy import CALLS, OPERATORS
from symneuron.notation.printing import plain
from symneuron.notation.sympy_symbols import sympy_name
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, is_infinite
from symneuron.terms.functions import DEFINITIONS
from symneuron.terms.walk import fold, postorder

_CLASSES = {operator: cls for cls, operator in OPERATORS.items()}
_CLASSES |= {op.POW: sympy.Pow, op.LOG: sympy.log, op.RELU: relu, op.SIGMOID: sigmoid, op.DEFINE: sympy.Eq}
_CLASSES |= {op.MAX: sympy.Max, op.MIN: sympy.Min, op.DELTA: sympy.KroneckerDelta}
_FUNCTIONS = {name: cls for cls, name in CALLS.items()} | {"softplus": softplus, "exp": sympy.exp, "log": sympy.log}
_LOGIC = {op.AND: sympy.And, op.OR: sympy.Or, op.IFF: sympy.Equivalent}
_CONSTANTS = {op.PI: sympy.pi, op.INFINITY: sympy.oo, op.TRUE: sympy.true}
_SETS = {"R": sympy.S.Reals, "Z": sympy.S.Integers, "N": sympy.S.Naturals0}
_MOST_BITS = 1 << 20


class Exporter:
    """Converts terms consistently with each other. `context` holds them all, and any declarations of shapes."""

    def __init__(self, context: Sequence[Term], evaluate: bool) -> None:
        self.evaluate = evaluate
        self.families: set[Term] = set()  # those with a symbolic subscript; x_1 alone is a symbol
        self.integers: set[Term] = set()
        self.shapes: dict[Term, tuple[Term, ...]] = {}
        self.symbols: dict[Term, Any] = {}
        for t in postorder(*context, having=op.INDEX | op.RANGED | op.IN):
            if t.op == op.INDEX:
                if t.data or len(t.args) > 2 or t.args[1].op != op.NUMBER or t.args[1].value < 0:
                    self.families.add(t.args[0])
                self.integers.update(t.args[1:])
            elif t.op & op.RANGED:
                self.integers.update(t.args[1:])
            elif t.op == op.IN and t.args[1].data in _SETS and t.args[1].args:
                self.shapes[t.args[0]] = t.args[1].args
                self.integers.update(t.args[1].args)

    def expression(self, term: Term) -> Any:
        try:
            return fold(term, self._node)
        except (TypeError, ValueError) as error:  # SymPy's own refusals, as of shapes that do not fit
            raise Unsupported(f"SymPy cannot express {plain(term, 60)}: {error}") from error

    def _symbol(self, t: Term) -> Any:
        if t not in self.symbols:
            kind = {"integer" if t in self.integers else "real": True}
            if t in self.shapes:
                rows, columns, *_ = [self.expression(size) for size in (*self.shapes[t], ONE)]
                self.symbols[t] = sympy.MatrixSymbol(sympy_name(t.data), rows, columns)
            elif t.data.startswith("#"):
                self.symbols[t] = sympy.Dummy(t.data[1:], **kind)
            else:
                self.symbols[t] = sympy.Symbol(sympy_name(t.data), **kind)
        return self.symbols[t]

    def _node(self, t: Term, args: list[Any]) -> Any:
        if t.op == op.SYMBOL:
            return self._symbol(t)
        if t.op & (op.NUMBER | op.DECIMAL):
            return sympy.Rational(int(t.value.p), int(t.value.q))
        if t.op in _CONSTANTS:
            return _CONSTANTS[t.op]
        if t.op & (op.INDEX | op.APPLY):
            return self._entry(t, args) if t.op == op.INDEX else self._application(t, args)
        if t.op & (op.BINDERS | op.PARTIAL):
            return _binder(t, args)
        if t.op & (op.SET | op.IN | op.INTEGER):
            return _membership(t, args)
        if t.op == op.CASES:
            return sympy.Piecewise(*zip(args[::2], args[1::2], strict=True), evaluate=self.evaluate)
        if t.op in _LOGIC:
            return _LOGIC[t.op](*args)
        if t.op == op.MATRIX:
            return sympy.ImmutableMatrix(*t.data, args)
        if not t.op & op.STATEMENTS and any(arg.is_Matrix for arg in args):
            return self._of_matrices(t, args)
        return self._scalar(t, args)

    def _scalar(self, t: Term, args: list[Any]) -> Any:
        evaluate = self.evaluate
        if t.op == op.NEG:
            return -args[0] if evaluate or args[0].is_Atom else sympy.Mul(-1, args[0], evaluate=False)
        if t.op == op.DIV:
            if args[0].is_Integer and args[1].is_Integer and args[1]:
                return args[0] / args[1]
            below = sympy.Pow(args[1], -1, evaluate=evaluate)
            return below if args[0] is sympy.S.One else sympy.Mul(args[0], below, evaluate=evaluate)
        if t.op == op.POW and evaluate and _bits_of_power(*args) > _MOST_BITS:
            raise TooLarge(f"SymPy would work out {plain(t, 60)}, which takes over a million bits")
        if t.op == op.DOT and t.data == "cdot":
            return sympy.Mul(*args, evaluate=evaluate)
        if t.op in _CLASSES and t.op != op.TRANSPOSE:
            if t.op == op.DELTA or (t.op == op.EXP and t.args[0] is ONE):
                return _CLASSES[t.op](*args)
            return _CLASSES[t.op](*args, evaluate=evaluate and not t.op & op.STATEMENTS)
        if t.op == op.CALL and t.data in DEFINITIONS:
            if t.data in _FUNCTIONS:
                return _FUNCTIONS[t.data](*args, evaluate=evaluate)
            return self.expression(DEFINITIONS[t.data](*t.args))
        raise _unsupported(t)

    def _of_matrices(self, t: Term, args: list[Any]) -> Any:
        first = args[0]
        if t.op & (op.ADD | op.HADAMARD):
            return (sympy.MatAdd if t.op == op.ADD else sympy.HadamardProduct)(*args)
        if t.op == op.DOT and all(arg.is_Matrix and arg.cols == 1 for arg in args):
            return (first.T * args[1])[0, 0]
        if t.op & (op.MUL | op.DOT) and t.data != "angle":
            return sympy.MatMul(*args)
        if t.op & (op.NEG | op.TRANSPOSE):
            return -first if t.op == op.NEG else first.T
        if t.op & (op.DIV | op.POW) and not args[1].is_Matrix:
            return first / args[1] if t.op == op.DIV else first ** args[1]
        if t.op == op.NORM and (t.data == "F" or (t.data in (None, "2") and first.cols == 1)):
            return sympy.sqrt(sympy.Trace(first.T * first))
        if t.op == op.CALL and t.data in ("tr", "det"):
            return _FUNCTIONS[t.data](first)
        function = _CLASSES.get(t.op) or _FUNCTIONS.get(t.data)
        if function and len(args) == 1 and t.op != op.ABS and t.data != "diag":
            return first.applyfunc(function)
        raise _unsupported(t)

    def _entry(self, t: Term, args: list[Any]) -> Any:
        base, *indices = args
        if base.is_Matrix and len(indices) <= 2:
            row, column, *_ = [*indices, 1]
            return base[row - 1, column - 1]
        if t.args[0].op != op.SYMBOL:
            raise _unsupported(t)
        if t.args[0] in self.families:
            return sympy.IndexedBase(base.name, real=True)[tuple(indices)]
        name = f"{base.name}_{indices[0]}" if base.name.isalnum() else f"{base.name}_{{{indices[0]}}}"
        return sympy.Symbol(name, real=True)

    def _application(self, t: Term, args: list[Any]) -> Any:
        head, *points = args
        if not head.is_Symbol or head.is_Indexed:
            raise _unsupported(t)
        f = sympy.Function(head.name, real=True)
        if not t.data:
            return f(*points)
        if all(point.is_Symbol for point in points) and len(set(points)) == len(points):
            return sympy.Derivative(f(*points), *zip(points, t.data, strict=True))
        variables = sympy.symbols(f"xi_:{len(points)}", cls=sympy.Dummy, real=True)
        return sympy.Subs(sympy.Derivative(f(*variables), *zip(variables, t.data, strict=True)), variables, points)


def _bits_of_power(base: Any, exponent: Any) -> Any:
    """The length of the numbers in the expanded power. One power of Python's integers cannot be interrupted."""
    times = abs(exponent.as_coeff_Add(rational=True)[0])
    numbers = base.atoms(sympy.Rational) if times > 64 else [base.as_coeff_Mul(rational=True)[0]]
    return times * max((max(abs(c.p), c.q).bit_length() - 1 for c in numbers), default=0)


def _binder(t: Term, args: list[Any]) -> Any:
    body, variable, *rest = args
    if t.op & (op.SUM | op.PRODUCT | op.INTEGRAL):
        return {op.SUM: sympy.Sum, op.PRODUCT: sympy.Product, op.INTEGRAL: sympy.Integral}[t.op](
            body, (variable, *rest)
        )
    if t.op == op.LIMIT:
        direction = "+" if is_infinite(t.args[2]) else {1: "+", -1: "-", 0: "+-"}[t.data]
        return sympy.Limit(body, variable, rest[0], direction)
    if t.op == op.DERIVATIVE:
        slope = sympy.Derivative(body, variable)
        return slope if t.args[2] is t.args[1] else sympy.Subs(slope, variable, rest[0])
    if t.op == op.PARTIAL and t.data != "hessian":
        return sympy.Derivative(body, *reversed(args[1:]))
    raise _unsupported(t)


def _membership(t: Term, args: list[Any]) -> Any:
    if t.op != op.SET:
        return sympy.Contains(args[0], args[1] if t.op == op.IN else sympy.S.Integers, evaluate=False)
    if t.data in _SETS:
        if args:
            raise _unsupported(t)
        return _SETS[t.data]
    return sympy.FiniteSet(*args) if t.data == "{}" else sympy.Interval(*args, t.data[0] == "(", t.data[1] == ")")


def _unsupported(t: Term) -> Unsupported:
    return Unsupported(f"SymPy has no form for {plain(t, 60)}")
