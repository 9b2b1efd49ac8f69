"""Reading formulas, alone or as a claim with its hypotheses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from symneuron.errors import NotationError, SymneuronError
from symneuron.notation.parser import Parser
from symneuron.notation.scope import Ambiguity, Scope
from symneuron.notation.tokens import Tokens, too_deep
from symneuron.notation.usage import Usage
from symneuron.terms import Term, op
from symneuron.terms.walk import postorder


@dataclass(frozen=True)
class Reading:
    claim: Term
    given: tuple[Term, ...] = ()
    names: dict[str, str] = field(default_factory=dict)  # the user's SymPy name for each symbol that we renamed
    ambiguities: tuple[Ambiguity, ...] = ()


def parse(text: str, scope: Scope | None = None) -> Term:
    """The expression or statement in a text, LaTeX or plain."""
    scope = scope or Scope()
    tokens = Tokens(text)
    return _parse(tokens, scope, Usage([tokens], scope))


def _parse(tokens: Tokens, scope: Scope, usage: Usage) -> Term:
    try:
        return Parser(tokens, scope, usage).formula()
    except RecursionError:  # the caller's own stack was deep already
        raise too_deep() from None


def readings(text: str, scope: Scope | None = None, most: int = 16) -> list[Term]:
    """The usual reading of a text, then the others that its ambiguities allow, fewest changes first.

    At most `most` are tried. `scope.ambiguities` tells how many questions were open.
    """
    scope = scope or Scope()
    usual = scope.copy()
    found = {parse(text, usual): None}
    scope.ambiguities += [a for a in usual.ambiguities if a not in scope.ambiguities]
    changes = (c for count in range(len(usual.ambiguities)) for c in combinations(usual.ambiguities, count + 1))
    for _, change in zip(range(most - 1), changes, strict=False):
        other = scope.copy()
        other.flipped ^= set(change)
        try:
            found[parse(text, other)] = None
        except NotationError:
            continue
    return list(found)


def read(claim: Any, given: Iterable[Any] = (), scope: Scope | None = None, alone: bool = False) -> Reading:
    """Read a claim and its hypotheses, each a text, a Term or a SymPy object, so that a name means one thing in all.

    `alone` says that the result will not be combined with other formulas.
    """
    items = [claim, *(given if isinstance(given, Iterable) and not isinstance(given, str) else [given])]
    scope = scope.copy() if scope else Scope()
    assumed: list[Term] = []
    names: dict[str, str] = {}
    if not all(isinstance(item, str | Term) for item in items):
        from symneuron.notation.from_sympy import Importer

        ours = [item for item in items if isinstance(item, str | Term)]
        importer = Importer(beside_text=any(isinstance(item, str) for item in ours), alone=alone and not ours)
        items = [item if isinstance(item, str | Term) else importer.term(item) for item in items]
        assumed, names = importer.hypotheses(), importer.names
    texts = {at: Tokens(item, is_given=at > 0) for at, item in enumerate(items) if isinstance(item, str)}
    if texts:
        if len(texts) < len(items):
            learn(scope, [item for item in items if isinstance(item, Term)] + assumed)
        usage = Usage(list(texts.values()), scope)
        for at, tokens in texts.items():
            items[at] = _parse(tokens, scope, usage)
            if at and not items[at].op & (op.STATEMENTS | op.FOREIGN):
                raise NotationError("a hypothesis must be a statement, such as x > 0", tokens.text, 1)
    if not all(item.op & (op.STATEMENTS | op.FOREIGN) for item in items[1:]):
        raise SymneuronError("a hypothesis must be a statement, such as x > 0, not an expression")
    return Reading(items[0], (*items[1:], *assumed), names, tuple(scope.ambiguities))


def learn(scope: Scope, terms: Sequence[Term]) -> Scope:
    """Enter in `scope` the role of each name in `terms`, so that further text is read to agree with them."""
    nodes = postorder(*terms, having=op.SYMBOL)
    values = [t for t in terms if t.op == op.SYMBOL]
    for t in nodes:
        if t.op == op.APPLY:
            head = t.args[0].args[0] if t.args[0].op == op.INDEX else t.args[0]
            scope.functions.add(head.data)
        elif t.op == op.IN and t.args[1].args and t.args[1].data in ("R", "Z", "N") and t.args[0].op == op.SYMBOL:
            scope.arrays.add(t.args[0].data)
        # σ_i and e_k say nothing about σ(x) and e^x.
        values += [arg for arg in t.args[bool(t.op & (op.APPLY | op.INDEX)) :] if arg.op == op.SYMBOL]
    has_sigmoid = any(t.mask & op.SIGMOID for t in terms)
    scope.variables.update({t.data for t in values} - scope.functions - ({r"\sigma"} if has_sigmoid else set()))
    return scope
