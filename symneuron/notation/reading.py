"""Reading formulas, alone or as a claim with its hypotheses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import Any

from symneuron.errors import NotationError, SymneuronError, Unsupported
from symneuron.notation.parser import Parser
from symneuron.notation.scope import Ambiguity, Doubt, Scope
from symneuron.notation.sentences import in_symbols
from symneuron.notation.tokens import Tokens, require_backslashes, too_deep
from symneuron.notation.usage import Usage
from symneuron.terms import Term, op
from symneuron.terms.build import all_of, node
from symneuron.terms.walk import free_symbols, postorder

_MOST_RIVALS = 15


@dataclass(frozen=True)
class Reading:
    claim: Term
    given: tuple[Term, ...] = ()
    names: dict[str, str] = field(default_factory=dict)  # the user's SymPy name for each symbol that we renamed
    ambiguities: tuple[Ambiguity, ...] = ()
    doubts: dict[Ambiguity, Doubt] = field(default_factory=dict)
    sources: tuple[Any, ...] = field(default=(), compare=False)  # the claim and hypotheses as passed, if any was text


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
    for change in _changes(usual.ambiguities, most - 1):
        other = scope.copy()
        other.flipped ^= change
        try:
            found[parse(text, other)] = None
        except NotationError:
            continue
    return list(found)


def _changes(questions: Sequence[Ambiguity], most: int) -> Iterator[set[Ambiguity]]:
    return islice((set(c) for count in range(len(questions)) for c in combinations(questions, count + 1)), most)


def rivals(usual: Reading, only_even: bool = False) -> Iterator[Reading]:
    """The other reasonable readings of what was read with no scope, fewest changes first."""
    questions = [a for a, doubt in usual.doubts.items() if doubt is Doubt.EVEN or not only_even]
    for change in _changes(questions, _MOST_RIVALS):
        try:
            other = read(usual.sources[0], usual.sources[1:], Scope(flipped=change))
        except NotationError:
            continue
        if (other.claim, other.given) != (usual.claim, usual.given):
            yield other


def read(claim: Any, given: Iterable[Any] = (), scope: Scope | None = None, alone: bool = False) -> Reading:
    """Read a claim and its hypotheses, each a text, a Term or a SymPy object, so that a name means one thing in all.

    `alone` says that the result will not be combined with other formulas.
    """
    if isinstance(given, Mapping):
        raise SymneuronError('given is a mapping; pass a list of statements, such as ["x = 1"]')
    items = [claim, *(given if isinstance(given, Iterable) and not isinstance(given, str) else [given])]
    if any(item is False for item in items):
        raise Unsupported("Python's == compares the form of two expressions, and gave False; write sympy.Eq(a, b)")
    for item in items:
        if isinstance(item, str):
            require_backslashes(item)
    sources = tuple(items)
    scope = scope.copy() if scope else Scope()
    assumed: list[Term] = []
    names: dict[str, str] = {}
    if not all(isinstance(item, str | Term) for item in items):
        from symneuron.notation.from_sympy import Importer

        ours = [item for item in items if isinstance(item, str | Term)]
        importer = Importer(beside_text=any(isinstance(item, str) for item in ours), alone=alone and not ours)
        items = [item if isinstance(item, str | Term) else importer.term(item) for item in items]
        assumed, names = importer.hypotheses(), importer.names
    texts = {at: Tokens(in_symbols(item), is_given=at > 0) for at, item in enumerate(items) if isinstance(item, str)}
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
    hypotheses = (*items[1:], *assumed)
    if 0 in texts and items[0].op == op.AND and not items[0].data and "and" not in texts[0].kinds:
        items[0] = _with_conditions(items[0], hypotheses, scope)
    return Reading(items[0], hypotheses, names, tuple(scope.ambiguities), scope.doubts, sources if texts else ())


def _with_conditions(claim: Term, given: Sequence[Term], scope: Scope) -> Term:
    """In `|x| = x, x ≥ 0` the second part is a condition, unless the givens speak of x: then it may be claimed too."""
    subjects = [_subject(part) for part in claim.args]
    count = next((k for k in range(len(subjects), 0, -1) if subjects[k - 1] is None), 0)
    if count in (0, len(subjects)):
        return claim
    said = free_symbols(*given)
    is_new = not any(s in said for s in subjects[count:])
    if not scope.choose("condition", "the last part", is_new, Doubt.NONE if is_new else Doubt.SOME):
        return claim
    return node(op.IMPLIES, all_of(claim.args[count:]), all_of(claim.args[:count]))


def _subject(statement: Term) -> Term | None:
    """The lone symbol that is compared, or put in a set."""
    first = statement.args[0] if statement.data == "chain" else statement
    if not first.op & (op.COMPARISONS | op.IN | op.DEFINE):
        return None
    left, right = first.args
    return left if left.op == op.SYMBOL else right if right.op == op.SYMBOL and not left.mask & op.SYMBOL else None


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
