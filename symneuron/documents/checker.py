"""Reads a document from start to end: what defines goes into the context, and what claims is judged in it."""

from collections.abc import Iterator
from dataclasses import replace

from symneuron.documents import files
from symneuron.documents.chains import OPERATORS, Chain, chain, written
from symneuron.documents.clauses import Clause
from symneuron.documents.context import FORGOTTEN_AFTER, Context, Fact, Kind, equation
from symneuron.documents.declarations import declarations
from symneuron.documents.findings import PROVED, REFUTED, SKIPPED, UNKNOWN, Finding, Report
from symneuron.documents.judge import judge
from symneuron.documents.language import Language
from symneuron.documents.link import Link
from symneuron.documents.macros import Macros
from symneuron.documents.naming import as_introduced, note_label, with_labels
from symneuron.documents.quantities import head, is_name, key, keys, nodes
from symneuron.documents.rounding import is_numeral
from symneuron.documents.sentences import Sentence, sentences, words_of
from symneuron.documents.source import Directive, Place, Trouble
from symneuron.documents.surroundings import Surroundings
from symneuron.errors import SymneuronError
from symneuron.meaning.givens import conjuncts
from symneuron.notation import parse
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, PI, ZERO, E, node

_EQUALS = ("=", ":=", "=:")
_INEQUALITIES = ("<", ">", "≤", "≥")
_CONSTANTS = {E: "e", PI: "\\pi"}
_BUILT_IN = {op.SIGMOID: "\\sigma"}
_LONGEST_QUOTE = 200


def check_document(document: files.Document) -> Report:
    report = Report(str(document.path))
    try:
        macros = Macros(report.troubles)
        text = sentences(files.passages(document, macros, report.troubles), macros, report.troubles)
    except SymneuronError as error:
        report.troubles.append(Trouble(Place(report.file), str(error)))
        return report
    report.findings = _Checker(text, report.troubles).run()
    return report


class _Checker:
    def __init__(self, text: list[Sentence], troubles: list[Trouble]) -> None:
        self._sentences, self._troubles = text, troubles
        self._language = Language(" ".join(sentence.text for sentence in text[:: len(text) // 300 + 1]))
        self._context = Context()
        self._findings: list[Finding] = []
        self._number = self._section = 0
        self._previous: Chain | None = None  # the last chain, which a formula that opens with = continues
        self._suspect: tuple[Term, int, int] | None = None  # the last refuted left side, its sentence and its finding

    def run(self) -> list[Finding]:
        for self._number, sentence in enumerate(self._sentences):
            if sentence.section != self._section:
                self._section, self._previous = sentence.section, None
                self._context.new_section(self._number)
            if self._number % 20 == 0:
                self._context.forget_before(self._number - FORGOTTEN_AFTER)
            for statement, mention in declarations(sentence, self._language):
                self._context.restrict(self._fact(Kind.CONDITION, statement, mention.places[0]), statement.args[0])
            for position, item in enumerate(sentence.items):
                if isinstance(item, Clause):
                    self._clause(item, Surroundings(self._sentences, self._number, position, self._language))
        return self._findings

    def _fact(self, kind: Kind, statement: Term, place: Place) -> Fact:
        return Fact(kind, statement, place, self._number, self._section)

    def _clause(self, clause: Clause, around: Surroundings) -> None:
        for directive in clause.assumptions:
            self._assume(directive)
        if clause.silenced:
            self._findings.append(Finding(clause.places[0], written(clause), SKIPPED, "silenced by a comment"))
            return
        if clause.relations and not clause.sides[0] and self._previous and (clause.display or not around.lead):
            clause.sides[0], clause.continued = self._previous.clause.sides[-1], True
        if clause.relations and not clause.trailing:
            self._look_ahead(around)
        read = self._read(clause)
        if clause.relations or clause.display:
            self._previous = read
        if not clause.relations:
            self._mention(read, around)
        elif read.statement:
            self._statement(read)
        else:
            for finding in self._chain(read, around):
                self._findings.append(self._quoted(finding, clause))
            self._absorb(read, around)

    def _read(self, clause: Clause) -> Chain:
        """Parse the clause, again if it turns out to give e, π or σ a meaning of its own."""
        context = self._context
        read = chain(clause, context.scope)
        first = read.statement.args[0] if read.statement and read.statement.op == op.IN else read.sides[0]
        if (
            clause.relations
            and first in _CONSTANTS
            and not clause.sides[-1].startswith(("2.7", "3.1", "\\lim", "\\sum"))
        ):
            context.scope.variables.add(_CONSTANTS[first])
            read = chain(clause, context.scope)
        elif first and first.op in _BUILT_IN and clause.relations[:1] in (["="], [":="]):
            body = read.sides[1]
            if first.args[0].op == op.SYMBOL and body and not body.mask & first.op and first.args[0].data in keys(body):
                context.scope.functions.add(_BUILT_IN[first.op])
                read = chain(clause, context.scope)
        if first and clause.relations[:1] in (["="], [":="]) and read.sides[1]:
            note_label(context, first, read.sides[1])
        # A name on the left may be about to be defined anew.
        named = [k == 0 and side and is_name(side) for k, side in enumerate(read.sides)]
        read.sides = [
            t and (with_labels if keep else as_introduced)(context, t)
            for t, keep in zip(read.sides, named, strict=True)
        ]
        clause.unread = any(
            t is None or t.mask & op.FOREIGN for t in ([read.statement] if read.statement else read.sides)
        )
        clause.unread |= any(relation in "→~" for relation in clause.relations)
        for power in (u for side in read.sides if side for u in nodes(side, op.POW)):
            if power.args[1] in (ZERO, ONE) and head(power.args[0]).op == op.SYMBOL:
                context.suspects.add(power.args[0])
        return read

    def _look_ahead(self, around: Surroundings) -> None:
        """Take in what "where ..." or "for ..." goes on to say, since it holds for the clause before it."""
        for clause, later in around.trailers():
            clause.trailing = True
            read = self._read(clause)
            if read.statement:
                self._restrict(read.statement, clause.places[0])
            else:
                self._absorb(read, later)
        for other in around.others():
            if not other.trailing and {"∈", "→", "~"} & set(other.relations):
                self._read(other)

    def _assume(self, directive: Directive) -> None:
        try:
            statement = parse(directive.argument.strip("$ "), self._context.scope)
            if not statement.op & op.STATEMENTS:
                raise SymneuronError("a hypothesis must be a statement, such as x > 0")
        except SymneuronError as error:
            self._troubles.append(Trouble(directive.place, f"cannot assume `{directive.argument}`: {error}"))
            return
        for part in conjuncts([statement]):
            if part.op & (op.EQ | op.DEFINE) and is_name(part.args[0]) and key(part.args[0]) not in keys(part.args[1]):
                self._context.define(self._fact(Kind.DEFINITION, equation(*part.args), directive.place))
            elif part.op == op.IN:
                self._restrict(part, directive.place)
            else:
                self._context.assumptions.append(self._fact(Kind.CONDITION, part, directive.place))

    def _mention(self, read: Chain, around: Surroundings) -> None:
        term, clause = read.sides[0], read.clause
        if term is PI:
            self._context.suspects.add(PI)
        elif term and term.op == op.SYMBOL and self._context.definition(key(term), with_values=True):
            if around.says("afresh", around.whole):
                self._context.doubt([key(term)])
        self._skip(read, "it states no relation")

    def _statement(self, read: Chain) -> None:
        assert read.statement
        self._restrict(read.statement, read.clause.places[0])
        self._skip(read, "a declaration or a condition")

    def _skip(self, read: Chain, reason: str) -> None:
        reason = f"unreadable: {read.problem}" if read.problem else reason
        self._findings.append(Finding(read.clause.places[0], written(read.clause), SKIPPED, reason, not read.problem))

    def _restrict(self, statement: Term, place: Place) -> None:
        for part in conjuncts([statement]):
            if not part.op & (op.COMPARISONS | op.IN) or part.mask & op.FOREIGN:
                continue
            subjects = [side for side in part.args if side.op & (op.SYMBOL | op.INDEX) and is_name(side)]
            if subjects and all(
                side in subjects or side.op == op.SET or not side.mask & op.SYMBOL for side in part.args
            ):
                self._context.restrict(self._fact(Kind.CONDITION, part, place), subjects[0])
            elif part.op != op.IN:
                self._context.constrain(self._fact(Kind.CONSTRAINT, part, place))

    def _chain(self, read: Chain, around: Surroundings) -> Iterator[Finding]:
        clause = read.clause
        for k, relation in enumerate(clause.relations):
            left, right = read.sides[k : k + 2]
            if left is None or right is None:
                unread = any(clause.sides[j] and not read.sides[j] for j in (k, k + 1))
                reason = f"unreadable: {read.problem}" if unread else "one of its sides is missing"
                yield Finding(clause.places[k + 1], written(clause, k, k + 1), SKIPPED, reason, not unread)
                continue
            link = Link(clause, k, as_introduced(self._context, left), right, around, self._context)
            if relation not in OPERATORS:
                yield link.skipped("an update" if relation == "←" else "its relation is not one that can be checked")
                continue
            finding = judge(link)
            if finding.status not in (PROVED, REFUTED) and link.is_open and not around.warning():
                self._restrict(link.claim, clause.places[k + 1])
            if finding.status == PROVED and k == 0:
                read.restated = True
                self._withdraw(left)
            elif finding.status == REFUTED and k == 0:
                self._suspect = left, self._number, len(self._findings)
            yield finding

    def _withdraw(self, left: Term) -> None:
        """A false formula that is at once followed by its correction was shown on purpose."""
        if self._suspect and self._suspect[0] is left and self._number - self._suspect[1] <= 2:
            position = self._suspect[2]
            reason = "false, but its correction follows, so it seems to be shown as a mistake"
            self._findings[position] = replace(
                self._findings[position], status=UNKNOWN, reason=reason, counterexample=None
            )

    def _absorb(self, read: Chain, around: Surroundings) -> None:
        """Enter the names that the chain defines, updates or restricts."""
        clause, context = read.clause, self._context
        for k, relation in enumerate(clause.relations):
            name, right = read.sides[k : k + 2]
            if relation in _INEQUALITIES and name and right and (clause.trailing or is_name(name) or is_name(right)):
                self._restrict(node(OPERATORS[relation], name, right), clause.places[k + 1])
            if not name or not is_name(name) or (k and clause.relations[k - 1] not in _EQUALS):
                continue
            if relation == "~":
                context.opaque[key(name)] = self._number
            elif relation in (*_EQUALS, "≈", "←") and not (k and context.definition(key(name))):
                self._define(name, read, k, around)

    def _define(self, name: Term, read: Chain, k: int, around: Surroundings) -> None:
        clause, context, own = read.clause, self._context, key(name)
        count = next(
            (j for j in range(k, len(clause.relations)) if clause.relations[j] not in (*_EQUALS, "≈", "←")), None
        )
        bodies = [side for side in read.sides[k + 1 : count and count + 1] if side and not side.mask & op.FOREIGN]
        exact = [side for j, side in enumerate(read.sides) if j > k and set(clause.relations[k:j]) <= set(_EQUALS)]
        numbers = [body for body in bodies if not body.mask & op.SYMBOL]
        formulas = [body for body in bodies if body in exact and body not in numbers]
        place = clause.places[k]
        if name.op == op.APPLY and numbers and not formulas:
            if not context.definition(own):  # f(x) = 0 is an equation more often than a function
                context.opaque[own] = self._number
            return
        inputs = tuple(n for body in bodies for n, f in context.reach(keys(body), True).items() if f and n != own)
        if any(own in keys(body) for body in formulas) or clause.relations[k] == "←":
            if name.op != op.APPLY and not read.restated:
                context.forget(own)
        elif formulas and (read.restated or self._is_known(name, formulas[0])):
            context.restate(name, formulas)
        elif formulas:
            formulas.sort(key=lambda body: self._is_vague(body))
            fact = self._fact(Kind.DEFINITION, equation(name, formulas[0]), place)
            in_one_case = name.op == op.APPLY and bool(around.says("condition", around.tail))
            context.define(replace(fact, alternatives=tuple(formulas[1:6]), doubtful=in_one_case))
        elif not numbers and clause.relations[k] in _EQUALS:
            context.hide(name, self._number)
        if numbers and name.op != op.APPLY:
            value = next((body for body in numbers[::-1] if is_numeral(body)), numbers[-1])
            context.assign(replace(self._fact(Kind.VALUE, equation(name, value), place), inputs=inputs))

    def _is_known(self, name: Term, body: Term) -> bool:
        known = self._context.definitions.get(key(name))
        return bool(known and known.statement.args[1] is body and head(known.statement.args[0]) is head(name))

    def _is_vague(self, body: Term) -> bool:
        """Whether it merely gives another name, or applies a function that is not defined."""
        unknown = [t for t in nodes(body, op.APPLY) if not self._context.definition(key(t))]
        return bool(unknown) or is_name(body) or bool(body.mask & op.PARTIAL)

    def _quoted(self, finding: Finding, clause: Clause) -> Finding:
        if finding.status != REFUTED:
            return finding
        line = " ".join(clause.lines[min(finding.place.line, len(clause.lines)) - 1].split())
        found = line.find(finding.claim[:12]) if len(line) > _LONGEST_QUOTE else 0
        start = max(0, found - 40)
        return replace(
            finding,
            source="…" * bool(start)
            + line[start : start + _LONGEST_QUOTE]
            + "…" * (len(line) > start + _LONGEST_QUOTE),
        )
