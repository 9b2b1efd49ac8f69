"""A statement about piecewise rational functions, as one about piecewise polynomials."""

from collections.abc import Callable

from symneuron.kernel.weights import VARYING, Undecided, Weights
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, add, mul
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_DIVIDING = op.DIV | op.POW
_MOST_DENOMINATORS = 8  # in one sum

_Fraction = tuple[Term, Term]  # the second is positive


def cleared(statement: Term, sign: Callable[[Term], int]) -> Term:
    """The same statement, dividing only by constants. `sign` gives 1 or -1 if a term has that sign throughout."""
    fractions: dict[Term, _Fraction] = {}
    for t in postorder(statement, having=_DIVIDING):
        divides = t.op & _DIVIDING and t.args[t.op == op.DIV].mask & VARYING
        if divides or not fractions.keys().isdisjoint(t.args):
            check_time()
            if (found := _fraction(t, [fractions.get(arg, (arg, ONE)) for arg in t.args], sign)) != (t, ONE):
                fractions[t] = found
    return fractions.get(statement, (statement, ONE))[0]


def _fraction(t: Term, args: list[_Fraction], sign: Callable[[Term], int]) -> _Fraction:
    def inverse(above: Term, below: Term) -> _Fraction:
        return (below, above) if sign(above) > 0 else (-below, -above)

    if t.op == op.POW:
        if t.args[1].mask & VARYING or (n := Weights().constant(t.args[1])).denominator != 1:
            raise Undecided
        above, below = inverse(*args[0]) if n < 0 else args[0]
        return (
            (above, below) if n == -1 else (above ** number(abs(n)), ONE if below is ONE else below ** number(abs(n)))
        )
    if t.op & (op.MUL | op.DIV):
        factors = args if t.op == op.MUL else [args[0], inverse(*args[1])]
        return mul([above for above, _ in factors]), mul([below for _, below in factors])
    # The other operators are positively homogeneous in those of their arguments that are numbers.
    belows = list(dict.fromkeys([below for _, below in args if below is not ONE]))
    if len(belows) > _MOST_DENOMINATORS:
        raise Undecided
    scaled = [
        above if above.op & op.STATEMENTS else mul([above, *[other for other in belows if other is not below]])
        for above, below in args
    ]
    if t.op == op.ADD and len(args) > len(belows) + 1:  # one product for all the terms without a denominator
        scaled = [each for each, (_, below) in zip(scaled, args, strict=True) if below is not ONE]
        scaled.append(mul([add([above for above, below in args if below is ONE]), *belows]))
    return make(t.op, tuple(scaled)), ONE if t.op & op.STATEMENTS else mul(belows)
