"""What a document has said so far: the definitions, values and conditions in force, and how long each lasts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from symneuron.documents.quantities import COUNTERS, head, is_name, key, keys, letter, parameters, sources
from symneuron.documents.source import Place
from symneuron.notation import Scope
from symneuron.notation.names import FUNCTION_LETTERS
from symneuron.terms import Term, op
from symneuron.terms.build import node

_FORGOTTEN_AFTER = 150  # sentences
_CONDITIONS_LAST = 30
_TRUSTED_FOR = 15
_MOST_FORMS = 6
_MOST_CONSTRAINTS = 12
_MOST_NEEDED = 60  # names that one claim may draw on


class Kind(Enum):
    DEFINITION = "definition"  # z = wx + b
    VALUE = "value"  # w = 0.5, which ends with its section
    CONDITION = "condition"  # x > 0, or a shape
    CONSTRAINT = "constraint"  # p + q = 1: an equation that is neither an identity nor a definition


@dataclass(frozen=True)
class Fact:
    kind: Kind
    statement: Term
    place: Place | None
    sentence: int = 0
    section: int = 0
    alternatives: tuple[Term, ...] = ()  # other right sides that the document gave the same name
    doubtful: bool = False  # it may hold in one case only, or have been replaced in words
    arguments: tuple[Term, ...] = ()  # of a function that is kept as a plain name
    inputs: tuple[str, ...] = ()  # what a value was computed from

    @cached_property
    def needs(self) -> tuple[str, ...]:
        if self.kind in (Kind.CONDITION, Kind.CONSTRAINT):
            return keys(self.statement)
        name, body = self.statement.args
        bound = [letter(s.data) for s in parameters(name)]
        return tuple(k for k in keys(body) if letter(k) not in bound)


@dataclass
class Context:
    decimal_comma: bool = False
    sentence: int = 0
    section: int = 0
    scope: Scope = field(default_factory=lambda: Scope(words_are_functions=True))
    definitions: dict[str, Fact] = field(default_factory=dict)
    values: dict[str, Fact] = field(default_factory=dict)
    conditions: dict[str, list[Fact]] = field(default_factory=dict)
    constraints: list[Fact] = field(default_factory=list)
    assumptions: list[Fact] = field(default_factory=list)  # from comments
    opaque: dict[str, int] = field(default_factory=dict)  # names defined by something unreadable, and in which sentence
    rounded: set[Term] = field(default_factory=set)  # numerals that were results of rounding
    # π named alone, and letters with the superscript 1, which is no power; and in which sentence
    suspects: dict[Term, int] = field(default_factory=dict)
    evaluated: set[tuple[Term, ...]] = field(default_factory=set)  # expressions worked out, with the values put in
    varying: set[str] = field(default_factory=set)  # undefined names that have been differentiated, as in dy/dx or y'
    reused: set[str] = field(default_factory=set)  # names that have been defined more than once
    labelled: dict[Term, Term] = field(default_factory=dict)  # names such as K_y, whose subscript is part of them

    def advance(self, sentence: int, section: int) -> None:
        """Move on to the next sentence, and let go of what has run its course."""
        if section != self.section:
            self.values, self.constraints, self.assumptions, self.rounded, self.evaluated = {}, [], [], set(), set()
            self.conditions = {name: facts for name, facts in self.conditions.items() if self._lasts(name, facts)}
            self.varying = set()
            self.scope.variables &= {*self.definitions, *self.conditions} - {"e", "\\pi"}
        self.sentence, self.section = sentence, section
        if sentence % 20 == 0:
            oldest = sentence - _FORGOTTEN_AFTER
            for name in [name for name, fact in (self.definitions | self.values).items() if fact.sentence < oldest]:
                self.forget(name)
            self.conditions = {name: facts for name, facts in self.conditions.items() if facts[-1].sentence >= oldest}
            self.opaque = {name: when for name, when in self.opaque.items() if when >= oldest}
            self.scope.arrays &= set(self.conditions)
            self.reused &= set(self.definitions)
            self.suspects = {t: when for t, when in self.suspects.items() if when >= oldest}

    def _lasts(self, name: str, conditions: list[Fact]) -> bool:
        is_recent = name not in COUNTERS and self.sentence - conditions[-1].sentence < _CONDITIONS_LAST
        return is_recent or any(is_shape(fact.statement) for fact in conditions)

    def fact(self, kind: Kind, statement: Term, place: Place | None) -> Fact:
        return Fact(kind, statement, place, self.sentence, self.section)

    def is_definable(self, t: Term) -> bool:
        """Whether an equation with this on its left defines it. With Q_n and y* defined, Q_{n+1} and h(y*) are uses."""
        if not is_name(t):
            return False
        known = self.definition(key(t))
        if known and t.op == op.INDEX and any(s.args for s in t.args[1:]):
            return any(s.args for s in known.statement.args[0].args[1:])
        if known and t.op == op.APPLY:
            others = [s.data for s in t.args[1:] if s not in (*known.statement.args[0].args, *known.arguments)]
            return not any(self.definition(name) or (name in known.needs and self.is_local(known)) for name in others)
        return True

    def forget(self, name: str) -> None:
        """Drop the definition and the value of a name, and the values computed from them."""
        self.definitions.pop(name, None)
        self.opaque.pop(name, None)
        self.scope.functions.discard(name)
        self.forget_value(name)

    def forget_value(self, name: str) -> None:
        if self.values.pop(name, None):
            self.values = {other: fact for other, fact in self.values.items() if name not in fact.inputs}

    def define(self, fact: Fact) -> None:
        name = fact.statement.args[0]
        own = key(name)
        # The θ of L(θ) = ∏ θ_k, or the w of J(w) = (y - a)², is not a place to put a value in.
        if name.op == op.APPLY and name.args[0].op == op.SYMBOL and not _takes_values(name, fact.statement.args[1]):
            fact = replace(fact, statement=equation(name.args[0], fact.statement.args[1]), arguments=name.args[1:])
        if earlier := self.definitions.get(own):
            self.reused.add(own)
            self.doubt([other for other, user in self.definitions.items() if own in user.needs])
            if earlier.section == fact.section and earlier.statement.args[0] is name:
                fact = replace(fact, alternatives=(*fact.alternatives, earlier.statement.args[1]))
        # z = log(p / (1 - p)) after p = σ(z) turns the dependence round.
        reached = self.reach(fact.needs)
        for other in reached if own in reached else ():
            if other != own and other in self.definitions and own in self.reach([other]):
                self.forget(other)
        self.forget(own)
        self.definitions[own] = replace(fact, alternatives=fact.alternatives[:_MOST_FORMS])
        self._note_role(name)

    def restate(self, name: Term, bodies: list[Term]) -> None:
        """Note other forms of a definition that stays in force."""
        if (known := self.definitions.get(key(name))) and known.statement.args[0] is name:
            forms = dict.fromkeys(
                body for body in (*bodies, *known.alternatives) if body is not known.statement.args[1]
            )
            self.definitions[key(name)] = replace(known, alternatives=tuple(forms)[:_MOST_FORMS])

    def assign(self, fact: Fact) -> None:
        name = fact.statement.args[0]
        self.forget_value(key(name))
        self.values[key(name)] = fact
        if name.op == op.SYMBOL and name.data not in self.definitions:
            self.scope.variables.add(name.data)

    def hide(self, name: Term) -> None:
        self.forget(key(name))
        self.opaque[key(name)] = self.sentence

    def doubt(self, names: Iterable[str]) -> None:
        for name in names:
            for table in (self.definitions, self.values):
                if name in table:
                    table[name] = replace(table[name], doubtful=True)

    def restrict(self, fact: Fact, subject: Term) -> None:
        """A condition replaces those on the same name from earlier sentences, and its opposite in the same one."""
        name = key(subject)
        kept = [old for old in self.conditions.get(name, ()) if not _is_replaced(old, fact)]
        self.conditions[name] = [*kept, fact][-_MOST_FORMS:]
        if (value := self.values.get(name)) and value.sentence < fact.sentence and not is_shape(fact.statement):
            self.forget_value(name)
        if (known := self.definitions.get(name)) and known.statement.args[1] in fact.statement.args:
            self.forget(name)  # i ≠ j after i = j is the other case
        elif known and is_shape(fact.statement) and known.statement.args[0].op == op.APPLY and not self.is_local(known):
            self.forget(name)  # the letter of a function is now that of a vector
        if subject.op == op.SYMBOL:
            self._note_role(subject)
            (self.scope.arrays.add if is_shape(fact.statement) else self.scope.arrays.discard)(name)

    def constrain(self, fact: Fact) -> None:
        self.constraints = [*self.constraints[1 - _MOST_CONSTRAINTS :], fact]

    def _note_role(self, name: Term) -> None:
        own = head(name).data
        if name.op == op.APPLY:
            self.scope.functions.add(own)
            self.scope.variables.discard(own)
        elif name.op == op.SYMBOL and own not in FUNCTION_LETTERS:
            self.scope.variables.add(own)

    def is_local(self, fact: Fact) -> bool:
        return self.sentence - fact.sentence <= 2 and fact.section == self.section

    def is_recent(self, fact: Fact) -> bool:
        return self.sentence - fact.sentence <= 5 and fact.section == self.section

    def is_stale(self, fact: Fact) -> bool:
        """Whether a definition is too old, or its letter too often reused, to refute by."""
        if fact.kind is not Kind.DEFINITION:
            return False
        is_replaced = fact.doubtful or key(fact.statement.args[0]) in self.reused
        return self.sentence - fact.sentence > _TRUSTED_FOR or (fact.section != self.section and is_replaced)

    def definition(self, name: str, with_values: bool = False) -> Fact | None:
        tables = (self.values, self.definitions) if with_values else (self.definitions,)
        return next((table[k] for k in sources(name) for table in tables if k in table), None)

    def reach(self, names: Iterable[str], with_values: bool = False) -> dict[str, Fact | None]:
        """The names, and all that their definitions need, each with its definition."""
        pending = list(names)
        found: dict[str, Fact | None] = {}
        for name in pending:
            if name not in found and len(found) < _MOST_NEEDED:
                found[name] = fact = self.definition(name, with_values)
                pending += fact.needs if fact else ()
        return found

    def variables(self, t: Term, with_values: bool = False) -> set[str]:
        """The undefined names that a term comes down to."""
        return {name for name, fact in self.reach(keys(t), with_values).items() if not fact}

    def facts(self, claim: Term, with_values: bool = False) -> list[Fact]:
        """The definitions that the claim needs, and the conditions on what it comes down to."""
        reached = self.reach(keys(claim), with_values)
        found = [fact for fact in reached.values() if fact]
        bound = [s.data for fact in found for s in parameters(fact.statement.args[0])]
        for name in dict.fromkeys(source for used in [*reached, *bound] for source in sources(used)):
            # A condition on a defined name picks out a case, which does not last.
            conditions = self.conditions.get(name, ())
            found += [c for c in conditions if not reached.get(name) or is_shape(c.statement) or self.is_local(c)]
        found += [fact for fact in self.assumptions if not reached.keys().isdisjoint(fact.needs)]
        return list(dict.fromkeys(found))


def is_shape(statement: Term) -> bool:
    return statement.op == op.IN and statement.args[1].data == "R" and bool(statement.args[1].args)


def equation(name: Term, body: Term) -> Term:
    return node(op.EQ, name, body)


def _takes_values(function: Term, body: Term) -> bool:
    names = keys(body)
    absent = [s.data for s in function.args[1:] if s.data not in names]
    return len(absent) < len(function.args) - 1 and not any(letter(name) in map(letter, absent) for name in names)


def _is_replaced(old: Fact, new: Fact) -> bool:
    if is_shape(old.statement) or is_shape(new.statement):
        return is_shape(new.statement) or new.statement.args[-1].data == "R"
    return old.sentence != new.sentence or set(old.statement.args) == set(new.statement.args)
