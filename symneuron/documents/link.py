"""One relation between two neighbouring sides of a chain, and the findings that it can lead to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from symneuron.documents.chains import OPERATORS, written
from symneuron.documents.clauses import Clause
from symneuron.documents.context import Context, Fact, Kind, is_shape
from symneuron.documents.findings import PROVED, REFUTED, SKIPPED, UNKNOWN, Finding, Premise
from symneuron.documents.quantities import head, is_quantity, key, keys, letter, nodes
from symneuron.documents.surroundings import Surroundings
from symneuron.documents.trials import Truth, truth_of
from symneuron.errors import OutOfTime, Unsupported
from symneuron.meaning import problem
from symneuron.meaning.names import is_capital
from symneuron.notation import Reading, plain
from symneuron.notation.names import FUNCTION_LETTERS
from symneuron.tactics.decision import Outcome, decide
from symneuron.terms import Term, op
from symneuron.terms.build import node
from symneuron.terms.clock import time_limit, work_limit
from symneuron.terms.walk import exceeds, substitute
from symneuron.verdict import Status, Verdict

# Work is counted in polls of the clock, so that a busy machine gives the same verdicts. The seconds are a last resort.
_PROOF_WORK = 12_000
SECONDS = 10.0
# A name, or a bracket, and then in brackets a lone name or a numeral.
_APPLICATION = re.compile(
    r"(?<![_^A-Za-z\\])(\\?[A-Za-z]+)(\)?)[\s}']*(?:_\w|\^\{?2\}?)?[\s']*(?:\\left)?[(\[]"
    r"(?:(?:[\s{]|\\[a-z]+(?=[\s{]))*\\?[A-Za-z]+(?:_\{\\text\{\w+\})?|\s*(-?\d+))[\s}]*(?:\\right)?[)\]]"
)
_SHAPES = re.compile(r"[(\[]\s*\w+\s*\\times\s*\w+\s*[)\]](?:\s|\\[,;]|\\cdot|\\times)*[(\[]\s*\w+\s*\\times")
_OPERATOR = re.compile(r"\\(?:mathbf|boldsymbol|bm)\s*\{\s*[EPV]\s*\}\s*(?:\\left)?\[")
_CORE_OF_A_NAME = re.compile(r"(?:\\[a-z]+\{)*(\\?[A-Za-z]+)")
_REAL_ONLY = op.DECIMAL | op.DIV | op.KINKS | op.EXP | op.LOG | op.CALL | op.SIGMOID | op.TANH | op.PARTIAL
_FRESH_FOR = 6  # sentences, after which an example that has not gone on may have been changed in words
_LONGEST_SHOWN = 300


@dataclass
class Link:
    clause: Clause
    position: int  # of the relation in its chain
    left: Term
    right: Term
    around: Surroundings
    context: Context
    restates: bool = False  # the left side is a name that has been defined, and this may define it anew
    is_open: bool = False  # it was found to be no identity, and so restricts its variables

    @cached_property
    def claim(self) -> Term:
        return node(OPERATORS[self.relation], self.left, self.right)

    @property
    def text(self) -> str:
        return written(self.clause, self.position, self.position + 1)

    @property
    def relation(self) -> str:
        return self.clause.relations[self.position]

    @property
    def in_chain(self) -> bool:
        return len(self.clause.relations) > 1 or self.clause.continued

    @cached_property
    def differentiates(self) -> bool:
        """Whether its left side is there to be worked out by calculus."""
        calculus = op.PARTIAL | op.DERIVATIVE | op.INTEGRAL | op.LIMIT
        return bool(self.left.mask & calculus) or any(t.data for t in nodes(self.left, op.APPLY))

    @cached_property
    def is_universal(self) -> bool:
        """Whether the words claim it for all values. "For all i" may as well introduce a constraint."""
        around = self.around
        return not self.claim.mask & op.INDEX and bool(around.says("universal", around.before, around.after))

    def open_equation(self) -> Finding:
        self.is_open = True
        return self.skipped("an equation or a condition, not an identity")

    def excused(self, objection: str, facts: Sequence[Fact]) -> Finding:
        self.is_open = bool(self.context.variables(self.claim, with_values=True))
        return self.unknown(f"not true as it stands, but {objection}", facts)

    def skipped(self, reason: str) -> Finding:
        return self._finding(SKIPPED, reason)

    def unknown(self, reason: str, facts: Sequence[Fact] = ()) -> Finding:
        return self._finding(UNKNOWN, reason, reading=shown(self.claim), given=self._premises(facts))

    def failed(self, reason: str) -> Finding:
        """It does not show the reading, since that may be what failed."""
        return self._finding(UNKNOWN, reason)

    def attempt(self, claim: Term, facts: Sequence[Fact], remark: str = "", brisk: bool = False) -> Finding:
        """Try for a proof of a claim that held where it was tried."""
        verdict = brief_verdict(claim, statements(facts), brisk)
        if verdict.status is Status.REFUTED:
            return self.unknown("it fails at some points, but a hypothesis may have been left out", facts)
        if not verdict:
            return self.unknown(verdict.reason, facts)
        given = self._premises(facts)
        return self._finding(PROVED, remark, reading=shown(claim), given=given, provided=verdict.provided)

    def refuted(
        self, reason: str, facts: Sequence[Fact], hints: Sequence[str], point: dict[str, Any] | None
    ) -> Finding:
        details = {"reading": shown(self.claim), "given": self._premises(facts), "hints": tuple(hints)}
        return self._finding(REFUTED, reason, counterexample=point or {}, **details)

    def objection(self, facts: Sequence[Fact]) -> str:
        """Why the link may not be refuted, whatever its kind, however false it is."""
        around, terms = self.around, (self.claim, *statements(facts))
        local = around.in_its_own_language()
        if not around.language.understood or not local.language.understood:
            return "the language around it is not understood"
        if warning := around.warning() or local.warning():
            return f"it is shown as a mistake or a question (“{warning}”)"
        if around.is_one_of_several_answers():
            return "it seems to be one of several answers to choose from"
        if any(t.mask & op.MATRIX for t in terms) and re.search(r"(?<![_^])(?<![_^]\{)(?:\*|\\ast)", self.text):
            return "* between arrays may be a convolution, or act entry by entry"
        if any(_is_array(t.args[1]) for t in nodes(self.claim, op.DIV)):
            return "it is not clear what dividing by an array means"
        identities = [u for t in terms for u in nodes(t, op.INDEX) if letter(key(u)) == "I"]
        if any(len(u.args) == 2 and not self.context.definition(key(u), with_values=True) for u in identities):
            return "an I with a subscript may be an identity matrix"
        angles = [u for t in terms for u in nodes(t, op.DOT) if u.data == "angle"]
        if any(not u.mask & (op.MATRIX | op.SYMBOL) for u in angles):
            return "its angle brackets may hold vectors"
        if any(map(self._has_operator, angles)):
            return "its capitals may be operators"
        if _SHAPES.search(self.text):
            return "it may speak of the shapes of arrays"
        has_list = any(fact.kind is Kind.DEFINITION and fact.statement.mask & op.MATRIX for fact in facts)
        if has_list and any(t.data in ("1", "inf") for t in nodes(self.claim, op.NORM)):
            return "its norm may be that of a matrix with one row"
        if not self.claim.mask & _REAL_ONLY and (arithmetic := around.says("arithmetic", *around.nearby(4, 2))):
            return f"the arithmetic may not be that of the real numbers (“{arithmetic}”)"
        if self.clause.guessed:
            return "it is not clear how its rows belong together"
        if any(t.mask & op.SIGMOID for t in terms) and not around.says("sigmoid", around.topic, self.text):
            return "the text does not say that σ is the sigmoid"
        if any(self.context.is_stale(fact) for fact in facts):
            return "a definition that it needs may no longer be in force"
        is_closed = not self.context.variables(self.claim, with_values=True)
        kinds = (Kind.VALUE, Kind.DEFINITION) if is_closed else (Kind.VALUE,)
        ages = [around.number - fact.sentence for fact in facts if fact.kind in kinds]
        if ages and (min(ages) > _FRESH_FOR or max(ages) > 3 * _FRESH_FOR):
            return "it may speak of another function, or of other values"
        if self._may_apply_a_function(terms):
            return "a letter before a bracket may be a function"
        if self._is_outside_its_domain(facts):
            return "it applies a function outside the range of its definition"
        suspects = self.context.suspects
        if any(
            u in suspects or u.args[:1] in [(s,) for s in suspects] for t in terms for u in nodes(t, op.POW | op.PI)
        ):
            return "a superscript or a constant in it may be an ordinary name"
        return ""

    def _has_operator(self, t: Term) -> bool:
        """Whether a capital, of which nothing is known, multiplies something."""
        capitals = [u.args[0] for u in nodes(t, op.MUL) if u.args[0].op == op.SYMBOL and is_capital(u.args[0])]
        context = self.context
        return any(s.data not in context.conditions and not context.definition(s.data, True) for s in capitals)

    def _may_apply_a_function(self, terms: Sequence[Term]) -> bool:
        """Nobody writes the product of p and j as p(j), but the parser does read it so if p is also a number."""
        context = self.context
        applied = {head(t).data for u in terms for t in nodes(u, op.APPLY)}
        applied |= {name for name, fact in context.definitions.items() if fact.arguments or name in FUNCTION_LETTERS}
        names = [name for name in keys(self.claim) if letter(name) not in applied and not is_quantity(name)]
        shapes = {
            name: c.statement.args[1]
            for name in names
            for c in context.conditions.get(name, ())
            if is_shape(c.statement)
        }
        names = [name for name in names if name not in shapes or len(shapes[name].args) < 2]  # a matrix multiplies
        factors = {match[1] for match in map(_CORE_OF_A_NAME.match, names) if match}
        for match in _APPLICATION.finditer(self.text):
            name, is_bracketed, numeral = match.groups()
            is_product = numeral and name in context.values and match[0] not in self.clause.sides
            if name in context.scope.functions if is_bracketed else (name in factors and not is_product):
                return True
        capitals = [name for name in factors if name.isupper() and len(name) == 1 and name not in context.conditions]
        is_applied = any(
            not re.search(rf"[_^]{name}|{name}(?!(?:_\w)?\s*(?:\\left)?\()", self.text) for name in capitals
        )
        return is_applied or bool(_OPERATOR.search(self.text))

    def _is_outside_its_domain(self, facts: Sequence[Fact]) -> bool:
        functions = {head(name): name for name in (fact.statement.args[0] for fact in facts) if name.op == op.APPLY}
        conditions = statements([fact for fact in facts if fact.kind in (Kind.CONDITION, Kind.CONSTRAINT)])
        for use in nodes(self.claim, op.APPLY):
            arguments = dict(zip(functions.get(head(use), use).args[1:], use.args[1:], strict=False))
            for condition in conditions:
                there = substitute(condition, arguments)
                if not there.mask & op.SYMBOL and truth_of(there, ()) is Truth.NOWHERE:
                    return True
                if there is not condition and all(side.op == op.SYMBOL for side in condition.args):  # as x < a is
                    return True
        return False

    def _premises(self, facts: Sequence[Fact]) -> tuple[Premise, ...]:
        premises = [Premise(shown(fact.statement), fact.place) for fact in facts]
        if any(t.mask & op.SIGMOID for t in (self.claim, *statements(facts))):
            premises.append(Premise("σ is the sigmoid", None))
        return tuple(premises)

    def _finding(self, status: str, reason: str, **details: Any) -> Finding:
        return Finding(self.clause.places[self.position + 1], self.text, status, reason, **details)


def brief_verdict(claim: Term, given: Sequence[Term], brisk: bool = False) -> Verdict:
    """`verify` with a smaller allowance of work, since a document has thousands of claims."""
    try:
        with time_limit(SECONDS), work_limit(_PROOF_WORK):
            meaning = problem(claim, given)
            # An author who differentiates by w_j means a j within the sum.
            ranges = meaning.doubts
            meaning = replace(meaning, hypotheses=(*meaning.hypotheses, *ranges), doubts=())
            outcome = decide(meaning, 1 if brisk else _patience(meaning.claim), refuting=False)
            outcome.conditions = [*ranges, *outcome.conditions]
    except (OutOfTime, Unsupported) as error:
        outcome = Outcome(reason=str(error))
    return Verdict(Reading(claim, tuple(given)), outcome)


def _patience(claim: Term) -> int:
    """On real notes, a second round of search proves little but short claims, and takes most of the time."""
    is_bound = bool(claim.op & op.COMPARISONS & ~op.EQ)
    return 1 if exceeds(claim, 20 if is_bound else 40) or (is_bound and claim.mask & (op.SIN | op.COS)) else 2


def _is_array(t: Term) -> bool:
    return t.op == op.MATRIX or (t.op == op.CALL and t.data == "sqrt" and t.args[0].op == op.MATRIX)


def statements(facts: Sequence[Fact]) -> list[Term]:
    return [fact.statement for fact in facts]


def shown(t: Term) -> str:
    return plain(t, _LONGEST_SHOWN)
