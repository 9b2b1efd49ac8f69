"""Reads a document from start to end: what defines goes into the context, and what claims is judged in it."""

from dataclasses import replace

from symneuron.documents import files
from symneuron.documents.chains import OPERATORS, Chain, written
from symneuron.documents.clauses import Clause
from symneuron.documents.context import Context
from symneuron.documents.declarations import declarations
from symneuron.documents.findings import PROVED, REFUTED, SKIPPED, UNKNOWN, Finding, Report
from symneuron.documents.judge import judge
from symneuron.documents.language import Language
from symneuron.documents.learning import learn_assumption, learn_chain, learn_condition
from symneuron.documents.link import Link
from symneuron.documents.macros import Macros
from symneuron.documents.naming import as_introduced, read_in_context
from symneuron.documents.sentences import Sentence, sentences
from symneuron.documents.source import Directive, Place, Trouble
from symneuron.documents.surroundings import Surroundings
from symneuron.errors import SymneuronError
from symneuron.notation import parse
from symneuron.terms import Term, op
from symneuron.terms.build import PI
from symneuron.terms.collector import rare_collections

_LONGEST_QUOTE = 200
_SENTENCES_SAMPLED = 300


def check_document(document: files.Document) -> Report:
    report = Report(str(document.path))
    try:
        macros = Macros(report.troubles)
        text = sentences(files.passages(document, macros, report.troubles), macros, report.troubles)
    except SymneuronError as error:
        report.troubles.append(Trouble(Place(report.file), str(error)))
        return report
    with rare_collections():
        _Checker(text, report).run()
    return report


class _Checker:
    def __init__(self, text: list[Sentence], report: Report) -> None:
        self._sentences, self._findings, self._troubles = text, report.findings, report.troubles
        self._language = Language(" ".join(sentence.text for sentence in text[:: len(text) // _SENTENCES_SAMPLED + 1]))
        self._context = Context(decimal_comma=self._language.names != ("en",))
        self._previous: Clause | None = None  # what a formula that opens with = continues
        self._suspect: tuple[Term, int, int] | None = None  # the last refuted left side, its sentence and its finding

    def run(self) -> None:
        for number, sentence in enumerate(self._sentences):
            if sentence.section != self._context.section:
                self._previous = None
            self._context.advance(number, sentence.section)
            for statement, mention in declarations(sentence, self._language):
                learn_condition(self._context, statement, mention.places[0])
            for position, item in enumerate(sentence.items):
                if isinstance(item, Clause):
                    self._clause(item, Surroundings(self._sentences, number, position, self._language))

    def _clause(self, clause: Clause, around: Surroundings) -> None:
        for directive in clause.assumptions:
            self._assume(directive)
        if clause.relations and not clause.sides[0] and (clause.display or not around.lead):
            previous = around.adjoining() or self._previous
            clause.sides[0], clause.continued = previous.sides[-1] if previous else "", bool(previous)
        if clause.relations or clause.display:
            self._previous = clause
        if clause.relations and not clause.trailing:
            self._look_ahead(around)
        read = read_in_context(clause, self._context)
        if clause.silenced:
            self._skip(read, "silenced by a comment")
        elif not clause.relations:
            self._mention(read, around)
        elif read.statement:
            self._skip(read, "a declaration or a condition")
        else:
            for position in range(len(clause.relations)):
                self._link(read, position, around)
        learn_chain(self._context, read, around)

    def _look_ahead(self, around: Surroundings) -> None:
        """Take in what "where ..." or "for ..." goes on to say, since it holds for the clause before it."""
        for clause, later in around.trailers():
            if not clause.trailing:
                clause.trailing = True
                learn_chain(self._context, read_in_context(clause, self._context), later)

    def _assume(self, directive: Directive) -> None:
        try:
            statement = parse(directive.argument.strip("$ "), self._context.scope)
            if not statement.op & op.STATEMENTS or statement.mask & op.FOREIGN:
                raise SymneuronError("a hypothesis must be a statement about real numbers, such as x > 0")
        except SymneuronError as error:
            problem = str(error).partition("\n")[0]
            self._troubles.append(Trouble(directive.place, f"cannot assume `{directive.argument}`: {problem}"))
        else:
            learn_assumption(self._context, statement, directive.place)

    def _mention(self, read: Chain, around: Surroundings) -> None:
        term = read.sides[0]
        if term is PI:
            self._context.suspects[PI] = around.number
        is_defined = term and term.op == op.SYMBOL and self._context.definition(term.data, with_values=True)
        if term and is_defined and (around.says("afresh", around.whole) or around.says("naming", around.tail)):
            self._context.doubt([term.data])
        self._skip(read, "it states no relation")

    def _skip(self, read: Chain, reason: str) -> None:
        reason = f"unreadable: {read.problem}" if read.problem else reason
        self._findings.append(Finding(read.clause.places[0], written(read.clause), SKIPPED, reason, not read.problem))

    def _link(self, read: Chain, k: int, around: Surroundings) -> None:
        clause, context = read.clause, self._context
        left, right = read.sides[k : k + 2]
        if left is None or right is None:
            unread = any(clause.sides[j] and not read.sides[j] for j in (k, k + 1))
            reason = f"unreadable: {read.problem}" if unread else "one of its sides is missing"
            self._findings.append(Finding(clause.places[k + 1], written(clause, k, k + 1), SKIPPED, reason, not unread))
            return
        link = Link(clause, k, as_introduced(context, left), right, around, context)
        if link.relation in OPERATORS:
            finding = judge(link)
        else:
            finding = link.skipped("an update" if link.relation == "←" else "its relation cannot be checked")
        if link.is_open and not around.warning():
            learn_condition(context, link.claim, finding.place)
        if finding.status == PROVED and k == 0:
            read.restated = link.restates or not context.is_definable(left)
            self._withdraw(left)
        elif finding.status == REFUTED:
            finding = replace(finding, source=_quoted(clause, finding.place, k))
            self._suspect = (left, around.number, len(self._findings)) if k == 0 else None
        self._findings.append(finding)

    def _withdraw(self, left: Term) -> None:
        """A false formula that is at once followed by its correction was shown on purpose."""
        if self._suspect and self._suspect[0] is left and self._context.sentence - self._suspect[1] <= 2:
            reason = "false, but its correction follows, so it seems to be shown as a mistake"
            finding = self._findings[self._suspect[2]]
            self._findings[self._suspect[2]] = Finding(finding.place, finding.claim, UNKNOWN, reason)


def _quoted(clause: Clause, place: Place, position: int) -> str:
    """The line as typed, or the part of a long one around the link."""
    line = " ".join(clause.lines[min(place.line, len(clause.lines)) - 1].split())
    start = max(0, line.find(clause.sides[position][:12]) - 40) if len(line) > _LONGEST_QUOTE else 0
    end = start + _LONGEST_QUOTE
    return "…" * (start > 0) + line[start:end] + "…" * (len(line) > end)
