"""How the relations of a chain combine."""

from symneuron.derivation.failure import StepError
from symneuron.derivation.record import SIGNS, Place
from symneuron.terms import Term, op
from symneuron.terms.build import node

_MIRROR = {op.EQ: op.EQ, op.LE: op.GE, op.LT: op.GT, op.GE: op.LE, op.GT: op.LT}
_WEAKER = {op.EQ: op.LE | op.GE, op.LT: op.LE | op.NE, op.GT: op.GE | op.NE}


def joined(so_far: Term, link: Term, place: Place) -> Term:
    """From a R b and b S c, the statement about a and c. It follows unless R or S is ≈."""
    both = so_far.op | link.op
    if both & (op.LE | op.LT) and both & (op.GE | op.GT):
        problem = f"{SIGNS[link.op]} after {SIGNS[so_far.op]} shows nothing; begin a new chain with start(...)"
        raise StepError(problem, link, place)
    relation = next(r for r in (op.LT, op.GT, op.LE, op.GE, op.APPROX, op.EQ) if both & r)
    return node(relation, so_far.args[0], link.args[1])


def implies(shown: Term, claim: Term) -> bool:
    """Whether `claim` is `shown`, perhaps weakened or read from right to left."""
    if shown is claim or shown.op not in _MIRROR:
        return shown is claim
    readings = [(shown.op, shown.args), (_MIRROR[shown.op], shown.args[::-1])]
    return any(claim.args == sides and claim.op & (r | _WEAKER.get(r, 0)) for r, sides in readings)
