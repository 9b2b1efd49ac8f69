"""The campaign's own expressions. Arithmetic and `<` on them build expressions, and simplify nothing."""

from dataclasses import dataclass
from fractions import Fraction


def operator(op, reflected=False):
    return lambda *args: Expr(op, tuple(map(lift, args[::-1] if reflected else args)))


@dataclass(frozen=True, slots=True)
class Expr:
    """A binder has the arguments (body, variable, ...). `data` is the value of a number or the name of a symbol."""

    op: str
    args: tuple = ()
    data: object = None

    __add__, __radd__ = operator("add"), operator("add", True)
    __sub__, __rsub__ = operator("sub"), operator("sub", True)
    __mul__, __rmul__ = operator("mul"), operator("mul", True)
    __truediv__, __rtruediv__ = operator("div"), operator("div", True)
    __pow__, __rpow__ = operator("pow"), operator("pow", True)
    __lt__, __le__, __gt__, __ge__ = map(operator, ("lt", "le", "gt", "ge"))
    __and__, __or__, __invert__ = map(operator, ("and", "or", "not"))
    __neg__, __abs__, __matmul__, __call__ = map(operator, ("neg", "abs", "matmul", "apply"))
    T = property(operator("transpose"))

    def __getitem__(self, subscripts):
        return operator("entry")(self, *(subscripts if isinstance(subscripts, tuple) else [subscripts]))

    __iter__ = None  # or Python would iterate by __getitem__ for ever


def lift(value):
    if isinstance(value, Expr):
        return value
    return -lift(-value) if value < 0 else Expr("number", (), Fraction(value))


def symbols(names):
    return [Expr("symbol", (), name) for name in names.split()]


def operators(names):
    return map(operator, names.split())


def parts(e):
    yield e
    for arg in e.args:
        yield from parts(arg)


def free(e):
    """The symbols that no sum or quantifier binds."""
    inside = [free(arg) for arg in e.args]
    if e.op in ("sum", "product", "greatest", "least", "forall"):
        inside[:2] = [inside[0] - inside[1]]
    return {e} if e.op == "symbol" else set().union(*inside)


def replaced(e, old, new):
    return lift(new) if e == old else Expr(e.op, tuple(replaced(arg, old, new) for arg in e.args), e.data)


# A name always has the same role, so a point can be drawn from the names alone.
x, y, z, t = REALS = symbols("x y z t")
n, m, k, i, j = INTEGERS = symbols("n m k i j")
u, v = FAMILIES = symbols("u v")
f, g = FUNCTIONS = symbols("f g")
A, B, W, p, q, r = symbols("A B W p q r")
SHAPES = {A: (n, n), B: (n, n), W: (m, n), p: (n,), q: (n,), r: (m,)}
pi, oo, identity = Expr("pi"), Expr("infinity"), Expr("identity")
half = lift(Fraction(1, 2))

sqrt, exp, ln, sigmoid, softplus, tanh, erf = operators("sqrt exp ln sigmoid softplus tanh erf")
sin, cos, atan, relu, maximum, minimum = operators("sin cos atan relu max min")
floor, ceil, sign, factorial, binom = operators("floor ceil sign factorial binom")
cases, indicator, delta = operators("cases indicator delta")  # cases(condition, value, otherwise)
total, product, greatest, least = operators("sum product greatest least")  # (body, index, low, high)
diff, prime, gradient, integral = operators("diff prime gradient integral")  # diff(body, x), prime(f, point)
limit, above, below = operators("limit above below")  # (body, t, point)
tr, det, inv, diag, hadamard, softmax = operators("tr det inv diag hadamard softmax")
norm, norm1, norm_inf, frobenius = operators("norm norm1 norm_inf frobenius")
eq, ne, implies, integer, forall = operators("eq ne implies integer forall")  # forall(body, index, low, high)
define, shaped = operators("define shaped")  # define(z, value), define(g(t), value), shaped(W, m, n)
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
