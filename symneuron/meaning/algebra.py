"""The operations on vectors and matrices, with the shapes that each accepts."""

from collections.abc import Callable, Sequence
from functools import partial

from symneuron.errors import ShapeError, TooLarge, Unsupported
from symneuron.meaning import arrays
from symneuron.meaning.arrays import ANY, Array, Value, delta, entrywise, over, over_entries, shape_of, transposed
from symneuron.meaning.frame import Frame
from symneuron.meaning.inference import FUNCTIONS, beside_array, dotted_with_vector, expect_array, in_product
from symneuron.meaning.sizes import folded
from symneuron.meaning.wording import described, text
from symneuron.terms import Term, number, op
from symneuron.terms.build import HALF, ONE, TWO, ZERO, is_infinite, mul, node
from symneuron.terms.functions import DEFINITIONS

HIGHEST_MATRIX_POWER = 32


def scalar(frame: Frame, t: Term) -> Term:
    value = frame.value(t)
    if isinstance(value, Array):
        raise ShapeError(f"a scalar is needed in place of {described(t, value)}")
    return value


def is_square(a: Value) -> bool:
    return isinstance(a, Array) and a.rows is a.columns


def sized(t: Term, a: Value) -> Value:
    if ANY in shape_of(a):
        raise Unsupported(f"cannot tell the size of {text(t)}; write it as a subscript, as in I_n")
    return a


def _transposing(t: Term) -> str:
    if t.op == op.TRANSPOSE:
        return f"; did you mean {text(t.args[0])}, without the transpose?"
    return f"; did you mean the transpose of {text(t)}?"


def common_shape(frame: Frame, verb: str, terms: Sequence[Term], values: Sequence[Value]) -> tuple[Term, Term]:
    """The shape of the arrays among the values, which must agree."""
    common = frame.context.sizes.common
    shaped = [(t, a) for t, a in zip(terms, values, strict=True) if isinstance(a, Array)]
    rows, columns = shape_of(shaped[0][1]) if shaped else (ONE, ONE)
    for t, a in shaped[1:]:
        height, width = common(rows, a.rows), common(columns, a.columns)
        flexible = a.rows is a.columns is ANY or rows is columns is ANY
        if not height or not width or (flexible and not common(height, width)):
            repair = _transposing(t) if (a.columns, a.rows) == (rows, columns) else ""
            raise ShapeError(f"cannot {verb} {described(*shaped[0])} and {described(t, a)}{repair}")
        rows, columns = height, width
    return rows, columns


def pointwise(frame: Frame, t: Term, function: Callable[..., Term]) -> Value:
    """An operation that acts on each entry, where a scalar operand meets every entry."""
    values = [frame.value(arg) for arg in t.args]
    shaped = next((a for a in values if isinstance(a, Array)), None)
    if shaped is None:
        return function(*values)
    if t.op == op.ADD:
        for arg, value in zip(t.args, values, strict=True):
            if not isinstance(value, Array) and value.mask & op.SYMBOL:
                beside_array(frame, arg, shaped)
                if is_square(shaped):
                    raise Unsupported(f"the scalar {text(arg)} is added to a square matrix; did you mean it times I?")
    if is_square(shaped) and (t.op & (op.EXP | op.LOG | op.ABS) or t.data in ("exp", "log", "sqrt")):
        raise Unsupported(f"{text(t)} may be a function of the whole square matrix or of each entry")
    if t.op == op.DIV and is_square(values[1]):
        raise Unsupported(f"{text(t)} divides by a square matrix; write its inverse")
    return entrywise(function, common_shape(frame, "add" if t.op == op.ADD else "combine", t.args, values), *values)


def hadamard(frame: Frame, t: Term) -> Value:
    for arg in t.args:
        expect_array(frame, arg)
    return pointwise(frame, t, partial(node, op.MUL))


def _times(frame: Frame, left: Term, a: Value, right: Term, b: Value) -> Value:
    if not isinstance(a, Array) or not isinstance(b, Array):
        return entrywise(lambda *factors: mul(factors), shape_of(a if isinstance(a, Array) else b), a, b)
    inner = frame.context.sizes.common(a.columns, b.rows)
    if inner is ANY:
        raise Unsupported(f"cannot tell the size of {text(left)}; write it as a subscript, as in I_n")
    if inner is not None:
        return arrays.product(a, b, inner)
    repair = ""
    if a.is_vector and shape_of(a) == shape_of(b):
        repair = "; transpose one of them, or write ⊙ for the product of entries"
    elif a.rows is b.rows or a.columns is b.columns:
        repair = _transposing(left if a.rows is b.rows else right)
    raise ShapeError(f"cannot multiply {described(left, a)} by {described(right, b)}{repair}")


def multiply(frame: Frame, t: Term) -> Value:
    values = [frame.value(arg) for arg in t.args]
    if not any(isinstance(value, Array) for value in values):
        return node(op.MUL, *[scalar(frame, arg) for arg in t.args])
    in_product(frame, t.args, values)
    # Scalars commute, so they wait outside the sums.
    factors: list[Term] = []
    chain: list[Term] = []
    result: Value = ONE
    for arg, value in zip(t.args, values, strict=True):
        if isinstance(value, Array):
            value = _times(frame, mul(chain), result, arg, value) if chain else value
            chain, result = ([*chain, arg], value) if isinstance(value, Array) else ([], ONE)
        if not isinstance(value, Array):
            factors.append(value)
    return _times(frame, t, mul(factors), t, result)


def dot(frame: Frame, t: Term) -> Value:
    a, b = values = [expect_array(frame, arg) if t.data == "angle" else frame.value(arg) for arg in t.args]
    if t.data != "angle":
        vectors = [value for value in values if isinstance(value, Array) and value.is_vector]
        if len(vectors) == 1 and not all(isinstance(value, Array) for value in values):
            dotted_with_vector(frame, t.args[vectors[0] is a])
        if len(vectors) < 2 or (vectors[0].rows is ONE) != (vectors[1].rows is ONE):
            return multiply(frame, t)
    elif isinstance(a, Array) != isinstance(b, Array):
        raise ShapeError(f"cannot take the inner product of {described(t.args[0], a)} and {described(t.args[1], b)}")
    shape = common_shape(frame, "take the inner product of", t.args, values)
    return over_entries(op.SUM, sized(t, entrywise(partial(node, op.MUL), shape, a, b)))


def transpose(frame: Frame, t: Term) -> Value:
    (base,) = t.args
    value = expect_array(frame, base)
    if isinstance(value, Array):
        return transposed(value)
    if base.op == op.INDEX and base.args[0] in frame.context.shapes:
        raise Unsupported(f"{text(base)} is one entry of {text(base.args[0])}, yet it is transposed; declare its shape")
    return value


def _square(frame: Frame, t: Term, a: Array, purpose: str) -> Array:
    size = frame.context.sizes.common(a.rows, a.columns)
    if size is None:
        raise ShapeError(f"{described(t, a)} has no {purpose}, as it is not square")
    sized(t, a)
    return Array(size, size, a.at, a.height)


def power(frame: Frame, t: Term) -> Value:
    base, exponent = frame.value(t.args[0]), frame.value(t.args[1])
    if isinstance(exponent, Array) and not exponent.is_vector:
        raise Unsupported(f"the exponent of {text(t)} is a matrix")
    if not isinstance(base, Array) or base.is_vector or (t.args[0].op & FUNCTIONS and t.args[0].data != "diag"):
        return pointwise(frame, t, partial(node, op.POW))
    count = folded(scalar(frame, t.args[1]))
    if count.op != op.NUMBER or count.value.denominator != 1:
        raise Unsupported(f"the matrix power {text(t)} needs an integer numeral as its exponent")
    if abs(count.value) > HIGHEST_MATRIX_POWER:
        raise TooLarge(f"the exponent of the matrix power {text(t)} is above {HIGHEST_MATRIX_POWER}")
    base = _square(frame, t.args[0], base, "inverse" if count.value < 0 else "powers")
    factor = arrays.inverse(base) if count.value < 0 else base
    result = factor if count.value else entrywise(lambda one, a: one + ZERO * a, shape_of(base), identity(ANY), base)
    for _ in range(abs(int(count.value)) - 1):
        result = _times(frame, t, result, t, factor)
    return result


def identity(size: Term) -> Value:
    return arrays.array(size, size, delta)


def norm(frame: Frame, t: Term) -> Value:
    a = sized(t, expect_array(frame, t.args[0], 2 if t.data == "F" and t.args[0].op == op.SYMBOL else None))
    absolute = partial(node, op.ABS)
    if not isinstance(a, Array):
        return absolute(a)
    if not a.is_vector and t.data != "F":
        raise Unsupported(f"{text(t)} is a norm of a matrix; only the Frobenius norm, written with _F, is understood")
    if t.data in ("1", "inf"):
        return over_entries(op.SUM if t.data == "1" else op.GREATEST, a, absolute)
    return over_entries(op.SUM, a, lambda entry: entry**2) ** HALF


def power_of_norm(frame: Frame, t: Term) -> Value:
    """An even power of a Euclidean norm needs no root."""
    root, exponent = frame.value(t.args[0]), t.args[1]
    even = exponent.op == op.NUMBER and (exponent.value / 2).denominator == 1
    if even and isinstance(root, Term) and root.op == op.POW:
        return root.args[0] if exponent is TWO else root.args[0] ** number(exponent.value / 2)
    return power(frame, t)


def _exp(t: Term) -> Term:
    return node(op.EXP, t)


def of_array(frame: Frame, t: Term) -> Value:
    """tr, det, diag, softmax and logsumexp."""
    if len(t.args) > 1:
        a = arrays.literal(len(t.args), 1, [scalar(frame, arg) for arg in t.args])
    else:
        operand = t.args[0]
        if t.data == "softmax" and operand.op == op.INDEX and not isinstance(frame.value(operand), Array):
            raise Unsupported(f"{text(t)} needs a whole vector; write softmax(z)_i for one entry")
        if t.data in ("softmax", "logsumexp") and operand.op == op.ADD and not isinstance(frame.value(operand), Array):
            expect_array(frame, operand.args[0])  # the rest may be a scalar shift
        a = sized(t, expect_array(frame, operand, 2 if t.data in ("tr", "det") and operand.op == op.SYMBOL else None))
    if not isinstance(a, Array):
        if t.data in ("softmax", "logsumexp"):
            raise Unsupported(f"{text(t)} needs a whole vector; write softmax(z)_i for one entry")
        return a
    return _of_array(frame, t, a)


def _of_array(frame: Frame, t: Term, a: Array) -> Value:
    if t.data == "diag" and a.is_vector:
        return Array(a.length, a.length, lambda i, j: mul([delta(i, j), a.component(i)]), a.height)
    if t.data in ("softmax", "logsumexp"):
        if not a.is_vector:
            raise Unsupported(f"{text(t)} is taken of a matrix, which may mean its rows or its columns")
        total = over_entries(op.SUM, a, _exp)
        return node(op.LOG, total) if t.data == "logsumexp" else entrywise(lambda z: _exp(z) / total, shape_of(a), a)
    a = _square(frame, t.args[0], a, {"tr": "trace", "det": "determinant", "diag": "diagonal"}[t.data])
    if t.data == "diag":
        return Array(a.rows, ONE, lambda i, _: a.at(i, i), a.height)
    return arrays.determinant(a) if t.data == "det" else over(op.SUM, a.rows, lambda i: a.at(i, i), a.height)


def matrix(frame: Frame, t: Term) -> Value:
    if any(isinstance(frame.value(arg), Array) for arg in t.args):
        raise Unsupported(f"{text(t)} is a block matrix; only scalars can be listed as entries")
    rows, columns = t.data
    return arrays.literal(rows, columns, [scalar(frame, arg) for arg in t.args])


def compare(frame: Frame, t: Term) -> Term:
    """A relation between arrays holds of all entries, and ≠ is the negation of =."""
    a, b = values = [frame.value(arg) for arg in t.args]
    relation = op.EQ if t.op & (op.NE | op.DEFINE) else t.op
    if isinstance(a, Array) or isinstance(b, Array):
        if t.op & (op.EQ | op.NE | op.DEFINE):
            for arg, value, other in zip(t.args, values, (b, a), strict=True):
                if isinstance(other, Array) and not isinstance(value, Array) and value is not ZERO:
                    expect_array(frame, arg, 2 - other.is_vector if arg.op & (op.SYMBOL | op.INDEX) else None)
                    raise ShapeError(f"cannot compare {described(t.args[0], a)} and {described(t.args[1], b)}")
        elif is_square(a) or is_square(b):
            raise Unsupported(f"{text(t)} may compare the entries of a square matrix, or speak of its definiteness")
        shape = common_shape(frame, "compare", t.args, values)
        holds = over_entries(op.FORALL, sized(t, entrywise(partial(node, relation), shape, a, b)))
        return node(op.NOT, holds) if t.op == op.NE else holds
    return node(op.NE if t.op == op.NE else relation, a, b)


def _test(frame: Frame, t: Term) -> Value:
    """A condition that picks a case. An inequality between arrays picks one for each entry."""
    if t.op & op.ORDERINGS and not any(map(is_infinite, t.args)):
        return pointwise(frame, t, partial(node, t.op))
    if not t.op & (op.AND | op.OR | op.NOT):
        return frame.value(t)
    tests = [_test(frame, arg) for arg in t.args]
    return entrywise(partial(node, t.op), common_shape(frame, "combine", t.args, tests), *tests)


def cases(frame: Frame, t: Term) -> Value:
    values = [_test(frame, arg) if k % 2 else frame.value(arg) for k, arg in enumerate(t.args)]
    return entrywise(partial(node, op.CASES), common_shape(frame, "combine", t.args, values), *values)


def indicator(frame: Frame, t: Term) -> Value:
    (condition,) = t.args
    if condition.op & (op.EQ | op.NE) and any(isinstance(frame.value(side), Array) for side in condition.args):
        raise Unsupported(f"{text(t)} may test the arrays whole, or entry by entry")
    test = _test(frame, condition)
    return entrywise(DEFINITIONS["indicator"], shape_of(test), test)
