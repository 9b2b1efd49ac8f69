"""Sorting the givens into declarations, definitions and conditions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from symneuron.meaning.names import shape_in, split
from symneuron.terms import Term, op
from symneuron.terms.build import TRUE, ascending
from symneuron.terms.walk import free_symbols, postorder

SIZE_LETTERS = ("n", "m", "d", "N", "M", "K", "D")
_LAST_LETTERS = (*SIZE_LETTERS, "L", "T")  # the last layer and step, but also a loss and a temperature


def conjuncts(statements: Iterable[Term]) -> list[Term]:
    found: dict[Term, None] = {}
    pending = list(statements)[::-1]
    while pending:
        t = pending.pop()
        if t.op == op.AND:
            pending += t.args[::-1]
        elif t is not TRUE:
            found[t] = None
    return list(found)


@dataclass(frozen=True)
class Declaration:
    """x_labels has these sizes: none for a scalar, one for a vector, two for a matrix."""

    labels: tuple[Term, ...]
    sizes: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Equation:
    """name_labels(parameters) = body"""

    name: Term
    labels: tuple[Term, ...]
    parameters: tuple[Term, ...]
    body: Term
    statement: Term
    guards: tuple[Term, ...] = ()  # the conditions of its own ∀, or before its ⇒
    quantified: tuple[Term, ...] = ()

    @cached_property
    def symbols(self) -> dict[Term, None]:
        return free_symbols(self.body)

    @cached_property
    def needs(self) -> list[Term]:
        """The symbols of the body that the left side does not bind."""
        own = free_symbols(*self.labels, *self.parameters) if self.labels + self.parameters else {}
        return [s for s in self.symbols if s not in own]


def _unwrapped(statement: Term) -> Iterator[tuple[Term, tuple[Term, ...], tuple[Term, ...]]]:
    """The parts of a statement inside its ∀ and ⇒, each with their conditions and variables."""
    guards: list[Term] = []
    letters: list[Term] = []
    while statement.op == op.IMPLIES or (statement.op == op.FORALL and len(statement.args) == 2):
        if statement.op == op.IMPLIES:
            guards += [g for g in conjuncts(statement.args[:1]) if g.op != op.IN or g.args[1].data != "R"]
        else:
            letters.append(statement.args[1])
        statement = statement.args[statement.op == op.IMPLIES]
    for part in conjuncts([statement]):
        yield part, tuple(guards), tuple(letters)


def _equations(statement: Term) -> Iterator[Equation]:
    for part, guards, letters in _unwrapped(statement):
        if part.op & (op.EQ | op.DEFINE):
            left, body = part.args
            head, parameters = (left.args[0], left.args[1:]) if left.op == op.APPLY else (left, ())
            name, labels = split(head)
            is_derivative = left.op == op.APPLY and left.data
            if name.op == op.SYMBOL and name not in letters and _distinct_symbols(parameters) and not is_derivative:
                yield Equation(name, labels, parameters, body, part, guards, letters)


def _limits(guard: Term, e: Equation) -> bool:
    """Whether the guard is a plain condition on the quantified subscripts of the equation."""
    return not guard.mask & op.INDEX and any(s in e.quantified and s in e.labels for s in free_symbols(guard))


def _distinct_symbols(terms: Sequence[Term]) -> bool:
    return all(t.op == op.SYMBOL for t in terms) and len(set(terms)) == len(terms)


def uses_in(*roots: Term) -> list[Term]:
    """Every entry of a family and every application of a function."""
    return [t for t in postorder(*roots, having=op.INDEX | op.APPLY) if t.op & (op.INDEX | op.APPLY)]


def subscript_letters(statement: Term) -> list[Term]:
    """The free symbols that stand in a subscript."""
    if not statement.mask & op.INDEX:
        return []
    subscripts = [s for t in postorder(statement, having=op.INDEX) if t.op == op.INDEX for s in t.args[1:]]
    inside = free_symbols(*subscripts)
    families = {t.args[0] for t in postorder(*subscripts, having=op.INDEX) if t.op == op.INDEX}
    return [s for s in free_symbols(statement) if s in inside and s not in families]


class Givens:
    """The givens of a claim. `premises` are the claim's own, and define no function or family."""

    def __init__(self, claim: Term, given: Sequence[Term], premises: Sequence[Term]) -> None:
        self._claim = [claim, *premises]
        self.statements = conjuncts([*given, *premises])
        self.declared: dict[Term, Declaration] = {}
        self.defined: dict[Term, Equation] = {}
        self.entries: dict[Term, list[Equation]] = {}  # definitions of single entries, such as x_0 = a
        self.conditions: list[Term] = []
        self.implicit: list[Equation] = []  # conditions that look like definitions, such as recurrences
        self._needed: set[Term] = set()
        self._equations = {s: list(_equations(s)) for s in self.statements}
        outer = set(conjuncts(given))
        for statement, equations in self._equations.items():
            parts = [part for part, _, _ in _unwrapped(statement)]
            for part in parts:
                if part.op == op.IN and (part is statement or part.args[0].op == op.INDEX):
                    self._declare(*part.args)
            e = equations[0] if len(equations) == len(parts) == 1 else None
            if not (e and (statement in outer or not e.labels + e.parameters) and self._define(e)):
                self.conditions.append(statement)
                self.implicit += [e for e in equations if not e.parameters]
        self.implicit = [e for e in self.implicit if e.name not in self.defined]

    def _declare(self, element: Term, domain: Term) -> None:
        name, labels = split(element)
        if name.op == op.SYMBOL and (shape_in(domain) or not labels or domain.data == "R"):
            known = self.declared.get(name)
            if known is None or (shape_in(domain) and not known.sizes):
                self.declared[name] = Declaration(labels, shape_in(domain))

    def _define(self, e: Equation) -> bool:
        """Take the equation as a definition, if it is one."""
        left = e.labels + e.parameters
        if any(s not in left for s in e.quantified) or any(not _limits(guard, e) for guard in e.guards):
            return False
        circular = e.name in e.symbols or (e.name in self._needed and e.name in self.reach(e.needs))
        if self._is_general(e, left) and not circular and e.name not in self.defined:
            self.defined[e.name] = e
        elif self._is_entry(e) and self._is_general(e, e.parameters) and e.statement.args[0] not in uses_in(e.body):
            self.entries.setdefault(e.name, []).append(e)
        else:
            return False
        self._needed.update(e.needs)
        return True

    def _is_general(self, e: Equation, letters: Sequence[Term]) -> bool:
        """Whether the letters stand for any value: f(a) = 0 and y_c = 1 may speak of one a or c."""
        if not _distinct_symbols(letters):
            return False
        absent = [s for s in letters if s not in e.symbols and s not in e.quantified]
        if not absent or e.statement.op == op.DEFINE:
            return True
        through = self._equations_reach(e.needs)
        restricted = free_symbols(*[t for t, equations in self._equations.items() if not equations])
        return not any(
            s in self.particular or (s in e.parameters and s in restricted) for s in absent if s not in through
        )

    def _is_entry(self, e: Equation) -> bool:
        """Whether the equation gives one entry a value for the first time."""
        if not e.labels or e.quantified or any(other.labels == e.labels for other in self.entries.get(e.name, ())):
            return False
        if e.name in self.defined and self._is_general(e, e.labels):
            return False
        return all(s in self.particular for s in free_symbols(*e.labels))

    def _equations_reach(self, symbols: Iterable[Term]) -> dict[Term, None]:
        """Like `reach`, before it is settled which equations define."""
        found = dict.fromkeys(symbols)
        pending = list(found)
        while pending:
            for e in self._by_name.get(pending.pop(), ()):
                new = [s for s in e.needs if s not in found]
                found.update(dict.fromkeys(new))
                pending += new
        return found

    @cached_property
    def _by_name(self) -> dict[Term, list[Equation]]:
        found: dict[Term, list[Equation]] = {}
        for e in chain(*self._equations.values()):
            found.setdefault(e.name, []).append(e)
        return found

    @cached_property
    def in_claim(self) -> dict[Term, None]:
        return free_symbols(*self._claim)

    @cached_property
    def counts(self) -> dict[Term, None]:
        """The symbols in sizes and in the bounds of sums, and the n of i <= n."""
        ends: list[Term] = []
        for t in postorder(*self._claim, *self.statements, having=op.RANGED | op.SET):
            ends += t.args[2:] if t.op & op.RANGED else shape_in(t)
        for low, high in [ascending(t) for t in self.statements if t.op & op.ORDERINGS]:
            ends += [s for s in free_symbols(high) if s.data in _LAST_LETTERS and low.op == op.SYMBOL]
        free = free_symbols(*self._claim, *self.statements) if ends else {}
        return {s: None for s in free_symbols(*ends) if s in free}

    @cached_property
    def particular(self) -> set[Term]:
        """The symbols that have one value throughout. Any other subscript letter in a given stands for all values."""
        named = [e.name for e in chain(*self._equations.values()) if not e.labels + e.parameters]
        return {*self._equations_reach(self.in_claim), *self.counts, *named}

    @cached_property
    def uses(self) -> list[Term]:
        return uses_in(*self._claim, *self.statements)

    @cached_property
    def bound(self) -> set[Term]:
        """The letters that are somewhere bound, or the parameters of a definition."""
        nodes = postorder(*self._claim, *self.statements, having=op.BINDERS)
        found = {t.args[1] for t in nodes if t.op & op.BINDERS}
        return found.union(*[e.labels + e.parameters for e in self.defined.values()])

    def is_compared(self, name: Term) -> bool:
        return any(t.op & (op.ORDERINGS | op.NE) and name in t.args for t in self.conditions)

    def is_mentioned(self, name: Term) -> bool:
        return any(name in symbols for symbols in self._plain.values())

    @cached_property
    def _plain(self) -> dict[Term, dict[Term, None]]:
        return {t: free_symbols(t) for t in self.conditions if not t.mask & (op.INDEX | op.APPLY | op.BINDERS)}

    def ranges_of(self, letters: Collection[Term]) -> list[Term]:
        """The conditions, such as 1 <= i <= n, that say which values these letters take."""
        return [
            t
            for t, symbols in self._plain.items()
            if any(s in letters for s in symbols)
            and all(s in letters or s not in self._running for s in symbols)
            and not (t.op == op.IN and shape_in(t.args[1]))
        ]

    @cached_property
    def _running(self) -> set[Term]:
        return {s for t in self.statements for s in subscript_letters(t) if s not in self.particular}

    def definitions(self, name: Term) -> Iterator[Equation]:
        if name in self.defined:
            yield self.defined[name]
        yield from self.entries.get(name, ())

    def reach(self, symbols: Iterable[Term], known: Collection[Term] = ()) -> dict[Term, None]:
        """The symbols and all that their definitions need, each after its own needs, stopping at `known` ones."""
        order: dict[Term, None] = {}
        seen = set()
        pending = [(s, False) for s in symbols][::-1]
        while pending:
            s, ready = pending.pop()
            if ready:
                order[s] = None
            elif s not in seen and s not in known:
                seen.add(s)
                pending.append((s, True))
                pending += [(other, False) for e in self.definitions(s) for other in e.needs]
        return order
