"""SymPy objects to terms, at the cost of the graph and never of the tree.

SymPy's hashing, comparing and printing all walk the tree, so nodes are told apart by `id` alone.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy import S
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from symneuron.errors import SymneuronError, TooLarge, Unsupported
from symneuron.notation.activations import relu, sigmoid
from symneuron.notation.names import subscripted, upright
from symneuron.notation.statements import INTEGERS
from symneuron.notation.sympy_forms import abstracted, decimal, flat, on_entries
from symneuron.notation.sympy_symbols import assumed, numbered, term_for
from symneuron.notation.tokens import too_deep
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import FALSE, INFINITY, MINUS_ONE, ONE, PI, TRUE, ZERO, E, call, is_infinite, node, symbol
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on, free_symbols, fresh, rewrite, substitute

Builder = Callable[["Importer", Any, Any], Any]  # from the object and its converted arguments
_HIGHEST_ORDER = 100
_STRETCH = 60  # levels


class _Deeper(Exception):
    """Names the node at which a stretch of recursion ends, and then others that are to be converted after it."""


class _Plans(dict[type, tuple[bool, Any]]):
    def __missing__(self, cls: type) -> tuple[bool, Any]:
        return self.setdefault(cls, _plan(cls))


class Importer:
    """Converts several objects consistently, and gathers what their symbols assume."""

    def __init__(self, beside_text: bool = False, alone: bool = False) -> None:
        """`alone` says that no other formula will refer to these, so x_1 need not be an entry of a family x."""
        self.names: dict[str, str] = {}
        self._beside_text, self._alone = beside_text, alone
        self._plans = _Plans(_PLANS)
        self._done: dict[int, Any] = {}
        self._alive: list[Any] = []  # so that no id is used twice
        self._terms: list[Term] = []
        self._owners: dict[Term, Any] = {}
        self._named: dict[Any, Term] = {}
        self._has_entries: dict[str, bool] = {}  # by letter: False if it names a family of SymPy's, True if x_1 does
        self._assumed: dict[Term, None] = {}
        self._bound: dict[Term, None] = {}
        self._unconstrained: Any = None  # the last assumptions that said nothing: symbols made alike share them

    def term(self, expression: Any) -> Term:
        try:
            result = self.convert(expression)
        except RecursionError:
            raise too_deep() from None
        except AttributeError as error:  # looking for tuples beforehand would slow every node
            result = error.obj
            if not isinstance(result, tuple):
                raise
        if not isinstance(result, Term):
            raise SymneuronError("expected one expression or relation, not a tuple")
        self._terms.append(result)
        return result

    def hypotheses(self) -> list[Term]:
        """What was assumed of the free symbols of all the terms so far."""
        if not self._bound:
            return list(self._assumed)
        free = free_symbols(*self._terms)
        dummies = [variable for variable in self._bound if variable not in free]
        return [fact for fact in self._assumed if not any(depends_on(fact, dummy) for dummy in dummies)]

    def convert(self, root: Any) -> Any:
        """Recursion is the quickest walk, so it is used in stretches: what lies deeper is converted first."""
        self._alive.append(root)
        waiting = [root]
        while waiting:
            try:
                result = self._done.get(id(waiting[-1])) or self._node(waiting[-1], _STRETCH)
                waiting.pop()
            except _Deeper as deeper:
                waiting += reversed(deeper.args)
        return result

    def _node(self, e: Any, room: int) -> Any:
        done = self._done
        is_leaf, how = self._plans[type(e)]
        if is_leaf:
            t = done[id(e)] = how(self, e, None)
            return t
        if not room:
            if id(e) in done:  # an empty tuple, which the callers take for nothing
                return done[id(e)]
            raise _Deeper(e)
        room -= 1
        children = e._args
        args: tuple[Any, ...]
        if len(children) == 2:
            a, b = children
            args = (done.get(id(a)) or self._node(a, room), done.get(id(b)) or self._node(b, room))
        elif len(children) == 1:
            args = (done.get(id(children[0])) or self._node(children[0], room),)
        else:
            listed = []
            try:
                for child in children:  # a comprehension would make the locals cells, which slows every call
                    listed.append(done.get(id(child)) or self._node(child, room))
            except _Deeper as deeper:  # to come back for each child would cost the square of their number
                deeper.args += tuple(children[len(listed) :])
                raise
            args = tuple(listed)
        if type(how) is not int:
            t = how(self, e, args)
        elif args[0] is MINUS_ONE and how == op.MUL and len(args) == 2:
            t = make(op.NEG, args[1:])
        else:
            t = make(how, args)
        done[id(e)] = t
        if not len(done) % 251:  # a prime, so that no regular pattern of leaves steps over it
            check_time()
        return t

    # Symbols.

    def name(self, owner: Any, name: str, is_scalar: bool = False) -> Term:
        """The term for a named object. Another object of the same name gets a prime."""
        if (t := self._named.get(owner)) is not None:
            return t
        t = term_for(name, self._beside_text)
        if t.op == op.INDEX and not is_scalar:
            t = flat(t)
        elif t.op == op.INDEX and not self._has_entries.setdefault(t.args[0].data, True):
            t = symbol(flat(t).data + "'")  # a symbol x_1 is no entry of an IndexedBase x
        elif t.op == op.INDEX and self._alone and not t.data:
            t = flat(t)
        if not self._beside_text and t.data in (("I",) if is_scalar else ("I", r"\delta")):
            t = symbol(upright(t.data.lstrip("\\")))  # neither the identity nor Kronecker's delta
        while t in self._owners or (not is_scalar and self._has_entries.setdefault(t.data, False)):
            t = symbol(flat(t).data + "'")
        self._owners[t], self._named[owner] = owner, t
        ours = flat(t).data
        if ours != name and not ours.endswith("'"):
            self.names[ours] = name
        return t

    def assume(self, *facts: Term) -> None:
        self._assumed.update(dict.fromkeys(facts))

    def assume_everywhere(self, operator: int, head: Term, arity: int, source: Any) -> None:
        """The assumptions of a family or a function hold for each of its values."""
        variables = [fresh(symbol(("i" if operator == op.INDEX else "t") + "'" * k), head) for k in range(arity)]
        for fact in assumed(node(operator, head, *variables), source, head.data):
            for variable in variables:
                fact = node(op.FORALL, fact, variable)
            self.assume(fact)

    def symbol(self, e: Any, _: None) -> Term:
        t = (self._alone and self._numbered(e)) or self.name(e, e.name, is_scalar=True)
        if e._assumptions is not self._unconstrained:
            facts = assumed(t, e._assumptions, e.name)
            self._unconstrained = self._unconstrained if facts else e._assumptions
            self.assume(*facts)
        return t

    def _numbered(self, e: Any) -> Term | None:
        """What `name` gives for a symbol such as x_1 that clashes with nothing. Networks have thousands of them."""
        parts = numbered(e.name)
        if parts is None or not self._has_entries.setdefault(parts[0], True):
            return None
        ours = subscripted(*parts)
        t = make(op.SYMBOL, (), ours)
        if self._owners.setdefault(t, e) is not e:
            return t if self._owners[t] == e else None
        if ours != e.name:
            self.names[ours] = e.name
        return t

    def index(self, e: Any, _: None) -> Term:
        i: Term = self.convert(e.label)
        self.assume(node(op.IN, i, INTEGERS))
        for sign, end in ((op.GE, e.lower), (op.LE, e.upper)):
            if end is not None and not is_infinite(bound := self.convert(end)):
                self.assume(node(sign, i, bound))
        return i

    def entry(self, e: Any, args: list[Term]) -> Term:
        self.assume_everywhere(op.INDEX, args[0], len(args) - 1, e.base.assumptions0)
        return make(op.INDEX, tuple(args))

    def application(self, e: Any, args: list[Term]) -> Term:
        if not args:
            return self.name(e, e.name, is_scalar=True)
        head = self.name(e.func, e.name)
        self.assume_everywhere(op.APPLY, head, len(args), e.func.default_assumptions)
        return node(op.APPLY, head, *args)

    def array(self, e: Any, _: None) -> Term:
        t = self.name(e, e.name)
        rows, columns = [self.convert(size) for size in e.shape]
        shape = (rows, columns) if columns is not ONE else (rows,) if rows is not ONE else ()
        self.assume(node(op.IN, t, make(op.SET, shape, "R")))
        return t

    def identity(self, e: Any, _: None) -> Term:
        return node(op.INDEX, symbol(r"\mathbf{I}"), self.convert(e.rows))

    # Binders.

    def binding(self, operator: int, body: Term, variable: Term, *rest: Term, data: Any = None) -> Term:
        if variable.op != op.SYMBOL:  # x_1, or the g(x) of a chain rule
            body, variable = abstracted(body, variable)
        self._bound[variable] = None
        return make(operator, (body, variable, *rest), data)

    def ranged(self, e: Any, args: list[Any]) -> Term:
        """Where high < low - 1, SymPy counts backwards and our sum is empty. Both agree on the points that we keep."""
        operator = op.SUM if isinstance(e, sympy.Sum) else op.PRODUCT
        body: Term = args[0]
        for (i, low, high), limits in zip(args[1:], e.limits, strict=True):
            length = limits[2] - limits[1] + 1
            if length.is_negative:
                backwards = self.binding(operator, body, i, self.convert(limits[2] + 1), self.convert(limits[1] - 1))
                body = -backwards if operator == op.SUM else 1 / backwards
                continue
            if not (length.is_extended_nonnegative or is_infinite(low) or is_infinite(high)):
                self.assume(node(op.GE, high, self.convert(limits[1] - 1)))
            body = self.binding(operator, body, i, low, high)
        return body

    def integral(self, e: Any, args: list[Any]) -> Term:
        body: Term = args[0]
        for limits in args[1:]:
            if len(limits) != 3:
                raise Unsupported("an integral needs both its bounds")
            body = self.binding(op.INTEGRAL, body, *limits)
        return body

    def limit(self, e: Any, _: None) -> Term:
        body, x, point = [self.convert(arg) for arg in e.args[:3]]
        side = 0 if is_infinite(point) else {"+": 1, "-": -1, "+-": 0}[e.args[3].name]
        return self.binding(op.LIMIT, body, x, point, data=side)

    def derivative(self, e: Any, args: list[Any]) -> Term:
        body: Term = args[0]
        variables: list[Term] = []
        for x, order in args[1:]:
            if order.op != op.NUMBER or order.value > _HIGHEST_ORDER:
                raise Unsupported(f"the order of a derivative must be a numeral up to {_HIGHEST_ORDER}")
            variables += [x] * int(order.value)
        if all(x.op & (op.SYMBOL | op.INDEX) for x in variables):
            return make(op.PARTIAL, (body, *reversed(variables)), "partial") if variables else body
        for x in variables:
            body = self.binding(op.DERIVATIVE, body, x, x)
        return body

    def substitution(self, e: Any, args: list[Any]) -> Term:
        def bind(t: Term) -> Term:
            if t.op != op.PARTIAL:
                return t
            body = t.args[0]
            for x in reversed(t.args[1:]):
                body = self.binding(op.DERIVATIVE, body, x, x)
            return body

        body, values = rewrite(args[0], bind, op.PARTIAL), {}
        for variable, value in zip(args[1], args[2], strict=True):
            body, variable = (body, variable) if variable.op == op.SYMBOL else abstracted(body, variable)
            values[variable] = value
            self._bound[variable] = None
        return substitute(body, values)


def _power(_: Importer, e: Any, args: list[Term]) -> Term:
    return make(op.EXP, (args[1],)) if args[0] is E else make(op.POW, tuple(args))


def _element(_: Importer, e: Any, args: list[Term]) -> Term:
    """SymPy counts rows and columns from 0, and we from 1."""
    rows, columns = e.parent.shape
    indices = args[1:] if columns != 1 else args[1:2] if rows != 1 else []
    shifted = [number(i.value + 1) if i.op == op.NUMBER else i + 1 for i in indices]
    return make(op.INDEX, (args[0], *shifted)) if shifted else args[0]


def _entrywise(importer: Importer, e: Any, _: None) -> Term:
    (x,), formula = e.function.args
    variable, body = importer.convert(x), importer.convert(formula)
    importer._bound[variable] = None
    return on_entries(body, variable, importer.convert(e.expr))


def _folded(operator: int, args: Sequence[Term]) -> Term:
    result = args[0]
    for arg in args[1:]:
        result = node(operator, result, arg)
    return result


def _equivalence(importer: Importer, e: Any, _: None) -> Term:
    first, *others = map(importer.convert, e.args)
    return _folded(op.AND, [node(op.IFF, first, other) for other in others])


def _membership(importer: Importer, e: Any, _: None) -> Term:
    element, members = importer.convert(e.args[0]), e.args[1]
    names = {sympy.S.Reals: "R", sympy.S.Integers: "Z", sympy.S.Naturals0: "N", sympy.S.Naturals: "N"}
    if members in names:
        member = node(op.IN, element, make(op.SET, (), names[members]))
        return node(op.AND, member, node(op.GE, element, ONE)) if members is sympy.S.Naturals else member
    if isinstance(members, sympy.Interval):
        ends = "[("[bool(members.left_open)] + "])"[bool(members.right_open)]
        return node(op.IN, element, make(op.SET, tuple(map(importer.convert, members.args[:2])), ends))
    if isinstance(members, sympy.FiniteSet):
        return node(op.IN, element, make(op.SET, tuple(map(importer.convert, members.args)), "{}"))
    raise Unsupported(f"membership of a {type(members).__name__} has no meaning here")


def _explicit(importer: Importer, e: Any, _: None) -> Term:
    if not 0 < e.rows * e.cols <= 10**6:
        raise TooLarge(f"a matrix may have from 1 to 1,000,000 entries, not {e.rows} × {e.cols}")
    return make(op.MATRIX, tuple(map(importer.convert, e.flat())), (e.rows, e.cols))


def _from_args(build: Callable[..., Any]) -> Builder:
    return lambda importer, e, args: build(*args)


def _from_object(build: Callable[[Any], Any]) -> Builder:
    return lambda importer, e, args: build(e)


def _joining(operator: int) -> Builder:
    return lambda importer, e, args: make(operator, tuple(args)) if len(args) > 1 else args[0]


def _calling(name: str) -> Builder:
    return lambda importer, e, args: make(op.CALL, tuple(args), name)


def _step(x: Term, at_zero: Term) -> Term:
    return node(op.CASES, ZERO, node(op.LT, x, ZERO), at_zero, node(op.EQ, x, ZERO), ONE, TRUE)


_LEAVES: dict[type, Builder] = {
    sympy.Symbol: Importer.symbol,
    sympy.Rational: lambda importer, e, _: make(op.NUMBER, (), (int(e.p), int(e.q))),
    sympy.Float: _from_object(lambda e: decimal(str(e))),
    type(sympy.pi): _from_object(lambda e: PI),
    type(sympy.E): _from_object(lambda e: E),
    type(sympy.oo): _from_object(lambda e: INFINITY),
    type(-sympy.oo): _from_object(lambda e: -INFINITY),
    sympy.logic.boolalg.BooleanAtom: _from_object(lambda e: TRUE if e else FALSE),
    bool: _from_object(lambda e: TRUE if e else FALSE),
    int: _from_object(number),
    Fraction: _from_object(number),
    float: _from_object(lambda e: decimal(repr(float(e)))),
    sympy.Idx: Importer.index,
    sympy.IndexedBase: lambda importer, e, _: importer.name(e, e.name),
    sympy.MatrixSymbol: Importer.array,
    sympy.Identity: Importer.identity,
    sympy.ZeroMatrix: _from_object(lambda e: ZERO),
    sympy.MatrixBase: _explicit,
    ElementwiseApplyFunction: _entrywise,
    sympy.Limit: Importer.limit,
    sympy.Contains: _membership,
    sympy.Equivalent: _equivalence,
    sympy.Poly: lambda importer, e, _: importer.convert(e.as_expr()),
}
_CALLS = {"sinh": "sinh", "cosh": "cosh", "sech": "sech", "tan": "tan", "sec": "sec", "erfc": "erfc", "sign": "sign"}
_CALLS |= {"asin": "arcsin", "acos": "arccos", "asinh": "arsinh", "atanh": "artanh", "ceiling": "ceil", "Mod": "mod"}
_CALLS |= {"binomial": "binom", "Trace": "tr", "Determinant": "det", "DiagMatrix": "diag"}
OPERATORS = {sympy.Add: op.ADD, sympy.Mul: op.MUL, sympy.exp: op.EXP, sympy.tanh: op.TANH, sympy.erf: op.ERF}
OPERATORS |= {sympy.sin: op.SIN, sympy.cos: op.COS, sympy.atan: op.ATAN, sympy.Abs: op.ABS, sympy.floor: op.FLOOR}
OPERATORS |= {sympy.Eq: op.EQ, sympy.Ne: op.NE, sympy.Lt: op.LT, sympy.Le: op.LE, sympy.Gt: op.GT, sympy.Ge: op.GE}
OPERATORS |= {sympy.Not: op.NOT, sympy.Implies: op.IMPLIES, sympy.factorial: op.FACTORIAL}
OPERATORS |= {sympy.Transpose: op.TRANSPOSE}
CALLS = {getattr(sympy, name): ours for name, ours in _CALLS.items()}
_BRANCHES: dict[type, Builder | int] = {
    **OPERATORS,
    **{cls: _calling(name) for cls, name in CALLS.items()},
    sympy.Pow: _power,
    sympy.log: _from_args(lambda x, *base: call("logbase", x, *base) if base else make(op.LOG, (x,))),
    sympy.cot: _from_args(lambda x: node(op.COS, x) / node(op.SIN, x)),
    sympy.csc: _from_args(lambda x: 1 / node(op.SIN, x)),
    sympy.coth: _from_args(lambda x: 1 / node(op.TANH, x)),
    sympy.Max: _joining(op.MAX),
    sympy.Min: _joining(op.MIN),
    sympy.And: _joining(op.AND),
    sympy.Or: _joining(op.OR),
    sympy.ITE: _from_args(lambda c, a, b: node(op.AND, node(op.IMPLIES, c, a), node(op.IMPLIES, node(op.NOT, c), b))),
    sympy.Tuple: lambda importer, e, args: tuple(args),
    sympy.Piecewise: _from_args(lambda *pairs: make(op.CASES, tuple([part for pair in pairs for part in pair]))),
    sympy.Heaviside: _from_args(_step),
    sympy.KroneckerDelta: _from_args(lambda i, j, *limits: node(op.DELTA, i, j)),
    sympy.UnevaluatedExpr: _from_args(lambda x: x),
    sympy.Indexed: Importer.entry,
    AppliedUndef: Importer.application,
    sympy.Sum: Importer.ranged,
    sympy.Product: Importer.ranged,
    sympy.Integral: Importer.integral,
    sympy.Derivative: Importer.derivative,
    sympy.Subs: Importer.substitution,
    sympy.MatAdd: _joining(op.ADD),
    sympy.MatMul: _joining(op.MUL),
    sympy.MatPow: _from_args(lambda a, n: a ** (-number(-n.value) if n.op == op.NUMBER and n.value < 0 else n)),
    sympy.Inverse: _from_args(lambda a, *_: a ** (-ONE)),
    sympy.Adjoint: op.TRANSPOSE,
    sympy.HadamardProduct: _from_args(lambda *factors: _folded(op.HADAMARD, factors)),
    sympy.HadamardPower: _from_args(lambda a, n: on_entries(symbol("#x") ** n, symbol("#x"), a)),
    MatrixElement: _element,
}
_ACTIVATIONS: dict[str, Builder | int] = {"relu": op.RELU, "sigmoid": op.SIGMOID, "softplus": _calling("softplus")}


@lru_cache(maxsize=1024)
def _plan(cls: Any) -> tuple[bool, Any]:
    """Whether objects of this class are converted whole, and how."""
    if issubclass(cls, sympy.Function) and cls.__name__.lower() in _ACTIVATIONS:
        how = _ACTIVATIONS[cls.__name__.lower()]
        return False, how if cls.nargs == sympy.FiniteSet(1) else _unary(how)
    for base in cls.__mro__:
        if base in _LEAVES or base in _BRANCHES:
            return base in _LEAVES, _LEAVES.get(base) or _BRANCHES[base]
    if not issubclass(cls, sympy.Basic):
        raise SymneuronError(f"expected text or a SymPy expression, not a {cls.__name__}")
    if cls.__name__ in ("ImaginaryUnit", "ComplexInfinity", "NaN", "re", "im", "arg", "conjugate"):
        raise Unsupported(f"SymPy's {cls.__name__} is not about real numbers (declare symbols with real=True)")
    raise Unsupported(f"SymPy's {cls.__name__} has no meaning here")


def _unary(how: Builder | int) -> Builder:
    def build(importer: Importer, e: Any, args: list[Term]) -> Any:
        if len(args) != 1:
            raise Unsupported(f"{type(e).__name__} takes one argument, not {len(args)}")
        return make(how, (args[0],)) if isinstance(how, int) else how(importer, e, args)

    return build


# Planning asks SymPy about the class, which takes longer than converting a short claim.
_COMMON = [
    *map(type, (S.Zero, S.One, S.NegativeOne, S.Half, S(2), S.true)),
    ExprCondPair,
    relu,
    sigmoid,
    *_LEAVES,
    *_BRANCHES,
]
_PLANS = {cls: _plan(cls) for cls in _COMMON}
