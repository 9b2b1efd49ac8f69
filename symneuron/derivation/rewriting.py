"""Proposing the next line by putting one side of an equation for the other. Nothing here is trusted."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from symneuron.errors import SymneuronError
from symneuron.notation import plain
from symneuron.terms import Term, make, op
from symneuron.terms.walk import fold, free_symbols, postorder, substitute


def match(pattern: Term, term: Term, variables: Collection[Term]) -> dict[Term, Term] | None:
    """The values of `variables` that turn `pattern` into `term`, letter for letter."""
    values: dict[Term, Term] = {}
    pairs, seen = [(pattern, term)], set()
    while pairs:
        p, t = pair = pairs.pop()
        if pair in seen:
            continue
        seen.add(pair)
        if p in variables:
            if values.setdefault(p, t) is not t:
                return None
        elif (p.op, p.data, len(p.args)) == (t.op, t.data, len(t.args)):
            pairs += zip(p.args, t.args, strict=True)
        else:
            return None
    return values


def head(t: Term) -> Term:
    """The symbol under the subscripts and arguments: φ for φ_i(x)."""
    while t.op & (op.APPLY | op.INDEX):
        t = t.args[0]
    return t


@dataclass(frozen=True)
class Definition:
    left: Term
    right: Term

    def names(self, name: Term) -> bool:
        return name is self.left or name is head(self.left)

    def unfolded(self, t: Term) -> Term:
        if head(t) is not head(self.left):
            return t
        values = match(self.left, t, [s for s in free_symbols(self.left) if s is not head(t)])
        return t if values is None else substitute(self.right, values)


def definitions(given: Sequence[Term]) -> list[Definition]:
    parts = [part for h in given for part in (h.args if h.op == op.AND else (h,))]
    return [Definition(*h.args) for h in parts if h.op & (op.EQ | op.DEFINE) and head(h.args[0]).op == op.SYMBOL]


def replace(root: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply `rule` from the leaves up, but not to the variables of derivatives and sums."""

    def visit(t: Term, args: list[Term]) -> Term:
        if t.op == op.PARTIAL:
            args[1:] = t.args[1:]
        elif t.op & op.BINDERS:
            args[1] = t.args[1]
        elif t.op == op.MUL:  # a product put in for a factor needs no brackets
            parts = [
                new.args if new.op == op.MUL and new is not old else [new]
                for new, old in zip(args, t.args, strict=True)
            ]
            args = [factor for part in parts for factor in part]
        return rule(make(t.op, tuple(args), t.data))

    return fold(root, visit)


def unfold_all(line: Term, chosen: Sequence[Definition]) -> Term:
    # A definition may use any other, so each round can uncover more; a circular one stops with the rounds.
    for _ in chosen:
        before = line
        for definition in chosen:
            line = replace(line, definition.unfolded)
        if line is before:
            break
    return line


def unfold(line: Term, given: Sequence[Term], names: Sequence[Term]) -> Term:
    known = definitions(given)
    if not names:
        variables = [v for t in postorder(line, having=op.PARTIAL) if t.op == op.PARTIAL for v in t.args[1:]]
        return unfold_all(line, [d for d in known if d.left not in variables])
    for name in names:
        chosen = [d for d in known if d.names(name)]
        if not chosen:
            defined = ", ".join(plain(d.left) for d in known) or "nothing"
            raise SymneuronError(f"`given` has no definition of {plain(name)}; it defines {defined}")
        for definition in chosen:
            line = replace(line, definition.unfolded)
    return line
