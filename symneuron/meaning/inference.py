"""Telling which undeclared symbols are vectors and matrices, from where they stand."""

from collections.abc import Iterator, Sequence

from symneuron.meaning.arrays import Array, Value
from symneuron.meaning.frame import Frame, ReadAgain
from symneuron.meaning.names import is_bold, is_capital, split
from symneuron.terms import Term, op
from symneuron.terms.build import ONE
from symneuron.terms.functions import OF_ARRAYS

FUNCTIONS = op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.RELU | op.ABS | op.CALL
_SHAPE_OF_FIRST = FUNCTIONS | op.NEG | op.DIV | op.POW | op.SUM | op.OVER | op.MAX | op.MIN
_COUNTS = ("n", "N", "T")
_CONSTANTS = ("c", "\\epsilon", "\\varepsilon")


def _undeclared(frame: Frame, root: Term) -> Iterator[Term]:
    """The symbols that would be arrays if this scalar were one: in a product, capitals and the last factor."""
    givens, guesses = frame.context.givens, frame.context.guesses
    settled = (givens.declared, guesses.arrays, guesses.results, givens.counts, frame.context.constants)
    seen = set()
    pending = [root]
    while pending:
        t = pending.pop()
        if t in seen:
            continue
        seen.add(t)
        name, labels = split(t)
        if name.op == op.SYMBOL:
            definition = None if name in frame.values else givens.defined.get(name)
            if any(name in names for names in settled) or isinstance(frame.runs.get(name), tuple):
                continue
            if definition and len(definition.labels) == len(labels):
                pending.append(definition.body)
            else:
                yield t
        elif t.op & (op.ADD | op.HADAMARD):
            pending += t.args[::-1]
        elif t.op & (op.MUL | op.DOT) and not t.mask & op.TRANSPOSE and t.data != "angle":
            factors = [f for f in t.args if f.mask & op.SYMBOL]
            pending += [f for f in factors[::-1] if f is factors[-1] or _is_matrix_like(f)]
        elif t.op & _SHAPE_OF_FIRST and t.data not in OF_ARRAYS:
            pending += [arg for arg in t.args if arg.mask & op.SYMBOL][:1] if t.op & op.KINKS else t.args[:1]
        elif t.op == op.APPLY and t.args[0] in givens.defined:
            pending.append(givens.defined[t.args[0]].body)


def _is_matrix_like(t: Term) -> bool:
    while t.op & (op.INDEX | op.POW | op.NEG | op.ADD):
        t = t.args[0]
    return t.op == op.SYMBOL and is_capital(t) and "\\Delta" not in t.data


def guess(frame: Frame, references: Sequence[Term], axes: int | None = None, unsure: bool = False) -> None:
    """Take these for arrays, capitals for matrices unless `axes` says otherwise, and start again."""
    guesses = frame.context.guesses
    for name, labels in map(split, references):
        guesses.arrays.setdefault(name, (len(labels), axes or 1 + is_capital(name)))
        if unsure:
            guesses.maybe_scalars[name] = None
    if references:
        raise ReadAgain


def expect_array(frame: Frame, t: Term, axes: int | None = None) -> Value:
    """The value of a term that is transposed, traced, in a norm or the like. It may still be a declared scalar."""
    value = frame.value(t)
    if not isinstance(value, Array):
        guess(frame, list(_undeclared(frame, t)), axes)
    return value


def _unmarked(frame: Frame, t: Term) -> list[Term]:
    """Like `_undeclared`, on weaker evidence. An author who writes arrays in bold means scalars by the rest."""
    if any(is_bold(s) and s not in frame.context.constants for s in frame.context.survey.lone):
        return []
    return [u for u in _undeclared(frame, t) if u.data not in _COUNTS and not frame.context.givens.is_compared(u)]


def beside_array(frame: Frame, t: Term, other: Array) -> None:
    """Note that the scalar `t` is added to an array, and so may be an array too."""
    found = [u for u in _unmarked(frame, t) if u.data not in _CONSTANTS]
    if other.is_vector or any(map(_is_matrix_like, found)):
        guess(
            frame,
            found,
            1 if other.is_vector and len(found) == 1 else None,
            unsure=other.is_vector and not t.mask & op.MUL,
        )


def in_product(frame: Frame, factors: Sequence[Term], values: Sequence[Value]) -> None:
    """Beside an array, capitals are matrices; a symbol after a row, or last after a matrix, is a vector."""
    for k, (factor, value) in enumerate(zip(factors, values, strict=True)):
        if not isinstance(value, Array):
            before = values[k - 1] if k else None
            follows = isinstance(before, Array) and (
                before.rows is ONE or (not before.is_vector and k == len(values) - 1)
            )
            if follows or _is_matrix_like(factor):
                guess(frame, _unmarked(frame, factor))


def dotted_with_vector(frame: Frame, factor: Term) -> None:
    """In w · x, an undeclared w is a vector like x; in η · x, the η is not."""
    name, _ = split(factor)
    if name.op == op.SYMBOL and (name.data[0] in "uvwxyz" or name.data == "\\theta"):
        guess(frame, _unmarked(frame, factor), 1)
