"""What a subscript, bound or size takes for granted."""

from flint import fmpq

from symneuron.errors import ShapeError, Unsupported
from symneuron.meaning.algebra import scalar
from symneuron.meaning.frame import Frame
from symneuron.meaning.sizes import at_most, folded, is_unknown, offset
from symneuron.meaning.wording import text
from symneuron.terms import Term, number, op
from symneuron.terms.build import ONE, ZERO, node
from symneuron.terms.walk import free_symbols, postorder

_ARITHMETIC = op.ADD | op.NEG | op.MUL | op.POW


def take_as_integer(frame: Frame, value: Term, shown: bool = False) -> Term:
    """Assume that the symbols of n - 1 are integers, or that n/2 is one. Only the first goes without saying."""
    context = frame.context
    if value.op == op.NUMBER and value.value.denominator != 1:
        raise Unsupported(f"{text(value)} stands where an integer is needed")
    for t in postorder(value, closed=~_ARITHMETIC):
        if not t.op & (_ARITHMETIC | op.NUMBER | op.FLOOR | op.INFINITY):
            frame.assume(node(op.INTEGER, t), context.implied if shown or t.op != op.SYMBOL else context.types)
        elif t.op == op.NUMBER and t.value.denominator != 1:
            frame.assume(node(op.INTEGER, value), context.implied)
    return value


def integer(frame: Frame, t: Term) -> Term:
    return take_as_integer(frame, folded(scalar(frame, t)))


def size(frame: Frame, t: Term) -> Term:
    value = integer(frame, t)
    if value.op != op.NUMBER:
        frame.assume(node(op.GE, value, ONE), frame.context.types)
    elif value.value < 1:
        raise ShapeError(f"a size is at least 1, but {text(t)} is not")
    return value


def within(frame: Frame, owner: Term, index: Term, length: Term) -> None:
    """Note that `index` picks one of the `length` places of `owner`."""
    context, run = frame.context, frame.runs.get(index)
    length = context.sizes.resolved(length)
    unsized = Unsupported(f"the size of {owner.data or 'an array'} is not clear from its subscripts; declare its shape")
    if isinstance(run, tuple):
        if run[0] is ONE:
            context.sizes.common(run[1], length)
        elif is_unknown(length):
            context.complaints.append(unsized)
        elif at_most(run[0], ZERO) and offset(run[1], length) is not None:
            raise Unsupported(f"the entries of {text(owner)} count from 1, but a sum starts at {text(run[0])}")
        return
    if index.op == op.NUMBER and is_unknown(length):
        context.complaints.append(unsized)
    elif at_most(index, ZERO):
        raise Unsupported(f"the entries of {text(owner)} count from 1, so it has no entry {text(index)}")
    elif at_most(length + 1, index):
        raise ShapeError(f"{text(owner)} has no entry {text(index)}, as its size is {text(length)}")
    # x_{i-1} may stand in a case that excludes i = 1.
    certain = index.op & (op.SYMBOL | op.NUMBER) or not any(t.mask & op.CASES for t in context.survey.roots)
    for low, high in ((ONE, index), (index, length)):
        if not at_most(low, high) and not (low is ONE and high is length):
            frame.assume(node(op.LE, low, high), context.implied if certain else context.doubts)


def along_family(frame: Frame, name: Term, axis: int, index: Term) -> None:
    """Note a subscript of a family that has no declared size. It gets one if a sum without bounds runs over it."""
    context, run = frame.context, frame.runs.get(index)
    if not context.has_open_sums:
        return
    sizes = context.sizes
    length = sizes.of((name, axis))
    if index.op == op.SYMBOL and not isinstance(run, tuple):
        sizes.common(length, sizes.of(index))
    elif isinstance(run, tuple) and run[0] is ONE:
        sizes.common(run[1], length)
    if any(sizes.resolved(total) is sizes.resolved(length) for total in context.guesses.summed):
        within(frame, name, index, length)


def note_bounds(frame: Frame, written: Term, low: Term, high: Term) -> None:
    """For an n that no given mentions, i = 1, ..., n takes n >= 1 for granted, and i = 0, ..., n - 1 takes n >= 0."""
    if high is not written or low.op != op.NUMBER or len(letters := list(free_symbols(high))) != 1:
        return
    n, gap = letters[0], offset(high, letters[0])
    if gap is not None and n not in frame.runs and not frame.context.givens.is_mentioned(n):
        frame.context.implied[node(op.GE, n, low if high is n else number(max(low.value - 1 - gap, fmpq(0))))] = None
