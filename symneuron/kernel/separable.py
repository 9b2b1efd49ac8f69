"""Split a comparison of two sums into comparisons that have no variable in common."""

from collections.abc import Sequence

from symneuron.kernel.weights import Weights
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import add
from symneuron.terms.walk import free_symbols, postorder


def separate(claim: Term, hypotheses: Sequence[Term]) -> list[tuple[Term, list[Term]]]:
    """Claims that add up to an EQ, LE or GE, each with the hypotheses about its variables; none if there is no split.

    A constant is moved into each so that its sides agree at the origin, and the first keeps what is left over.
    """
    if not claim.op & (op.EQ | op.LE | op.GE):
        return []
    sides = [Weights().expand((1, side)) for side in claim.args]
    leaders: dict[Term, Term] = {}

    def leader(t: Term) -> Term:
        while (above := leaders.get(t, t)) is not t:
            leaders[t] = leaders.get(above, above)
            t = leaders[t]
        return t

    nodes = postorder(*sides[0][1], *sides[1][1], having=op.SYMBOL)
    for t in nodes:
        for arg in t.args:
            if arg.mask & op.SYMBOL:
                leaders[leader(t)] = leader(arg)
    if len({leader(part) for _, parts in sides for part in parts}) < 2:
        return []
    groups: dict[Term, tuple[list[Term], list[Term], list[Term]]] = {}  # left side, right side, hypotheses
    for place, (_, parts) in enumerate(sides):
        for part, weight in parts.items():
            groups.setdefault(leader(part), ([], [], []))[place].append(part if weight == 1 else number(weight) * part)
    for hypothesis in hypotheses:
        for owner in dict.fromkeys(map(leader, free_symbols(hypothesis))):
            if owner in groups:
                groups[owner][2].append(hypothesis)

    origin = Weights(zeros=[t for t in nodes if t.op == op.SYMBOL])
    gaps = [origin.constant(add(left)) - origin.constant(add(right)) for left, right, _ in groups.values()]
    gaps[0] = sides[1][0] - sides[0][0] - sum(gaps[1:])
    return [
        (make(claim.op, (add(left), add([*right, number(gap)]))), given)
        for (left, right, given), gap in zip(groups.values(), gaps, strict=True)
    ]
