"""A derivation in the writing: lines, each checked as it is added."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from symneuron.derivation import lemmas, rewriting, text
from symneuron.derivation.context import QUANTIFIED, Context, Formula, located, read_statement
from symneuron.derivation.failure import StepError
from symneuron.derivation.record import SIGNS, Case, Line, Place, Proof, caller
from symneuron.derivation.relations import implies, joined
from symneuron.display import Typeset
from symneuron.errors import OutOfTime, SymneuronError
from symneuron.notation import plain, read
from symneuron.terms import Term, number, op
from symneuron.terms.build import any_of, node
from symneuron.terms.clock import polled, time_limit
from symneuron.verdict import Verdict

if TYPE_CHECKING:
    from symneuron.derivation.statements import Instance, Theorem

    Using = Theorem | Instance | Iterable[Theorem | Instance]


def listed(items: Any) -> tuple[Any, ...]:
    """One item or many, as a tuple."""
    if items is None:
        return ()
    return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else (items,)


class Derivation(Typeset):
    r"""A chain of lines. Each method checks its line, raises StepError if it is bad, and returns the derivation.

    >>> d = Derivation("(a + b)^2").eq("a^2 + 2ab + b^2", "expand").ge("4ab", "a square is not negative")
    >>> len(d.lines), d.lines[-1].relation
    (2, '≥')
    """

    def __init__(
        self, start: Formula, given: Formula | Iterable[Formula] = (), *, title: str = "", timeout: float = 5.0
    ) -> None:
        place = caller()
        with located(place):
            reading = read(_formula(start), listed(given))
        first = _expression(reading.claim, place)
        self._begin(Context(node(op.EQ, first, first), reading.given, timeout), None, first, place)
        self.title = title

    def _begin(self, context: Context, claim: Term | None, first: Term | None, place: Place) -> None:
        self.title, self.place = "", place
        self.whole: Derivation = self  # for a case, the derivation that it is a part of
        self._context, self._claim, self._given = context, claim, context.given
        self._current = first  # the expression that the next line starts from
        self._so_far: Term | None = None  # what the running chain has shown
        self._facts: tuple[Term, ...] = ()  # what the finished chains have shown
        self._lines: tuple[Line, ...] = ()
        self._cases: dict[Term, Derivation] = {}
        self._exhaustive: Verdict | None = None

    @classmethod
    def towards(cls, claim: Term, given: tuple[Term, ...], timeout: float, place: Place) -> Self:
        """The derivation of a theorem, which starts from the left side of its claim."""
        self = cls.__new__(cls)
        self._begin(Context(claim, given, timeout), claim, claim.args[0] if claim.op in SIGNS else None, place)
        return self

    @property
    def given(self) -> tuple[Term, ...]:
        return self._given

    @property
    def lines(self) -> tuple[Line, ...]:
        return self._lines

    @property
    def current(self) -> Term:
        """The expression that the chain has reached."""
        if self._current is None:
            raise SymneuronError(f"{caller()}: there is no line to go on from; give one with start(...)")
        return self._current

    @property
    def claim(self) -> Term:
        return self.proof.claim

    # Lines that the author writes.

    def eq(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.EQ, line, reason, using)

    def le(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.LE, line, reason, using)

    def lt(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.LT, line, reason, using)

    def ge(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.GE, line, reason, using)

    def gt(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.GT, line, reason, using)

    def approx(self, line: Formula, reason: str = "", using: Using = ()) -> Self:
        return self._link(op.APPROX, line, reason, using)

    def start(self, line: Formula) -> Self:
        """Begin a new chain. What the last one showed stays available to later lines."""
        self._end_chain(_expression(self._read(line), caller()))
        return self

    def have(self, statement: Formula, reason: str = "", using: Using = ()) -> Self:
        """Prove a whole statement, for later lines to use. If it has two sides, the chain goes on from it."""
        return self._have(self._read_statement(statement), reason, using, caller())

    def cases(self, *conditions: Formula) -> tuple[Derivation, ...]:
        """Check that the conditions leave nothing out, and return a derivation for each, going on from here."""
        place, terms = caller(), [self._read_statement(condition) for condition in conditions]
        self._require_open()
        if len(dict.fromkeys(terms)) < max(2, len(terms)):
            raise SymneuronError(f"{place}: give two or more cases, all different")
        with located(place):
            self._exhaustive = self._context.check(any_of(terms), self._known(), "that one of the cases holds", place)
        for condition in terms:
            branch = self._cases[condition] = Derivation.__new__(Derivation)
            branch._begin(self._context.within(condition), self._claim, self._current, place)
            branch.whole = self.whole
            branch._given, branch._so_far, branch._facts = (*self._given, condition), self._so_far, self._facts
        return tuple(self._cases.values())

    # Lines that are worked out for the author, and checked like any other.

    def substitute(self, *names: Formula, reason: str = "") -> Self:
        """Put in the definitions of these symbols or functions, in turn; of all of them if none is named."""
        heads = [self._read(name) for name in names]
        line = rewriting.unfold(self.current, self._context.given, heads)
        return self._propose(line, reason or "by definition")

    def use(self, lemma: Theorem | Instance, reason: str = "") -> Self:
        """Replace the left side of an earlier theorem by its right side."""
        instance, relation, line = lemmas.rewrite(self.current, lemma, self._read)
        return self._link(relation, line, reason or instance.theorem.title, instance)

    def chain_rule(self, *through: Formula, reason: str = "the chain rule") -> Self:
        """Have SymPy differentiate through these intermediate variables, the outermost first."""
        from symneuron.derivation import sympy_steps

        return self._work_out(reason, sympy_steps.chain_rule, [self._read(name) for name in through])

    def differentiate(self, reason: str = "differentiate") -> Self:
        """Have SymPy work out each derivative in the line."""
        from symneuron.derivation import sympy_steps

        return self._work_out(reason, sympy_steps.differentiate, self._context.given)

    def simplify(self, reason: str = "simplify", by: str | Callable[[Any], Any] | None = None) -> Self:
        """Have SymPy rewrite the line: `by` is "simplify", "factor", "expand", "cancel" or any function of yours.

        A reason that is one of those four words says how, unless `by` does.
        """
        from symneuron.derivation import sympy_steps

        if by is None:
            by = reason if reason in sympy_steps.REWRITINGS else "simplify"
        return self._work_out(reason, sympy_steps.simplify, self._context.given, by)

    # The result.

    @property
    def proof(self) -> Proof:
        """The proof as it stands. Raises StepError unless the claim follows."""
        claim = self._claim or self._reached()
        with located(self.place):
            proof = self._conclude(claim)
            if self._claim or self._context.covers(claim):
                return proof
        # The lines may have taken for granted what the very first one does, and that is no part of this claim.
        again = Derivation.towards(claim, self._given, self._context.timeout, self.place)
        _replay(proof)(again)
        return again.proof

    def theorem(self, name: str, prose: str = "") -> Theorem:
        """What has been shown so far, as a theorem to cite or to export."""
        from symneuron.derivation.statements import Theorem

        proof = self.proof
        written = proof.claim, proof.given
        return Theorem(name, self.title or name, prose, self.place, written, _replay(proof), (), self._context.timeout)

    def __str__(self) -> str:
        parts = [text.chains(self._lines)] if self._lines else [plain(self.current)] if self._current else []
        for condition, branch in self._cases.items():
            parts.append(text.case(condition, str(branch)))
        return "\n".join(parts)

    __repr__ = __str__

    def _reached(self) -> Term:
        if not self._cases:
            if self._so_far is None:
                raise SymneuronError(f"{self.place}: the derivation has no line yet; add one with eq(...)")
            return self._so_far
        ends = [branch._reached() for branch in self._cases.values()]
        for relation in (op.EQ, op.LT, op.GT, op.LE, op.GE, op.APPROX):
            common = node(relation, *ends[0].args[:2])
            if all(implies(end, common) for end in ends):
                return common
        raise StepError("the cases do not all reach the same line; the first reaches", ends[0], self.place)

    def _conclude(self, claim: Term) -> Proof:
        cases = tuple(Case(condition, branch._conclude(claim)) for condition, branch in self._cases.items())
        closing = self._exhaustive
        if not cases and not (self._so_far and implies(self._so_far, claim)):
            closing = self._close(claim)
        if closing is not None and closing.claim is claim:
            conditions = closing.conditions
        elif any(v and v.conditions for v in [closing, *(line.verdict for line in self._lines)]) or any(
            case.proof.conditions for case in cases
        ):
            conditions = self._context.conditions
        else:
            conditions = ()
        return Proof(claim, self._given, self._lines, cases, closing, conditions)

    def _close(self, claim: Term) -> Verdict:
        shown = self._so_far
        if shown and shown.op == op.EQ and claim.op & op.COMPARISONS and shown.args[0] is claim.args[0]:
            last_link = node(claim.op, shown.args[1], claim.args[1])
            return self._context.check(last_link, self._facts, "the step from the last line to the claim", self.place)
        return self._context.check(claim, self._known(), "the claim", self.place)

    def _read(self, formula: Formula) -> Term:
        known = (*self._context.given, self._context.goal)
        with located(place := caller()):
            reading = read(_formula(formula), known)
            for assumption in reading.given[len(known) :]:
                self._context.check(assumption, (), "this assumption of a SymPy symbol", place)
        return reading.claim

    def _read_statement(self, formula: Formula) -> Term:
        return read_statement(self._read(formula), ()).claim

    def _work_out(self, reason: str, method: Callable[..., Term], *arguments: Any) -> Self:
        timeout = self._context.timeout
        try:
            with time_limit(timeout), polled():
                line = method(self.current, *arguments)
        except OutOfTime:
            raise OutOfTime(f"SymPy did not finish “{reason}” in {timeout:g} s; write the next line yourself") from None
        return self._propose(line, reason)

    def _propose(self, line: Term, reason: str) -> Self:
        if line is self.current:
            raise SymneuronError(f"{caller()}: “{reason}” changes nothing in {plain(line, 200)}; write the next line")
        return self._link(op.EQ, line, reason, ())

    def _have(self, statement: Term, reason: str, using: Using, place: Place) -> Self:
        line = self._check(statement, reason, using, place, continues=False)
        self._end_chain(statement.args[1] if statement.op in SIGNS else None)
        self._so_far, self._lines = statement, (*self._lines, line)
        return self

    def _link(self, relation: int, line: Formula, reason: str, using: Using, place: Place | None = None) -> Self:
        place = place or caller()
        right = _expression(self._read(line), place)
        so_far = link = node(relation, self.current, right)
        checked = self._check(link, reason, using, place, continues=self._so_far is not None)
        if self._so_far is not None:
            so_far = joined(self._so_far, link, place)
            # Rounding errors add up, so ≈ is not transitive: the ends are compared afresh.
            if op.APPROX in (self._so_far.op, relation):
                self._context.check(so_far, self._facts, f"after rounding, what {self._name(reason)} leads to", place)
        self._current, self._so_far, self._lines = right, so_far, (*self._lines, checked)
        return self

    def _check(self, statement: Term, reason: str, using: Using, place: Place, continues: bool) -> Line:
        self._require_open()
        if not isinstance(reason, str):
            raise SymneuronError(f"{place}: a reason is text, and {reason!r} is not; cite a theorem with using=")
        uses = tuple(lemmas.instance(lemma) for lemma in listed(using))
        known = self._facts if continues else self._known()
        with located(place):
            cited = [lemmas.establish(use, self._context, known, self._read, place) for use in uses]
            verdict = self._context.check(statement, [*known, *cited], self._name(reason), place)
        return Line(statement, reason, continues, uses, verdict, place)

    def _name(self, reason: str) -> str:
        return f"step {len(self._lines) + 1}" + (f" (“{reason}”)" if reason else "")

    def _known(self) -> tuple[Term, ...]:
        exact = self._so_far is not None and not self._so_far.mask & op.APPROX
        return (*self._facts, self._so_far) if self._so_far and exact else self._facts

    def _end_chain(self, first: Term | None) -> None:
        self._require_open()
        self._facts, self._so_far, self._current = self._known(), None, first

    def _require_open(self) -> None:
        if self._context.goal.op & QUANTIFIED:
            raise SymneuronError(f"{caller()}: to derive a claim with ⇒ or ∀ in lines, move its premises to `given`")
        if self._cases:
            raise SymneuronError(f"{caller()}: the derivation has split into cases; add this line to one of them")


def _formula(formula: Formula) -> Formula:
    return number(formula) if type(formula) is int else formula


def _expression(term: Term, place: Place) -> Term:
    if term.op & op.STATEMENTS:
        raise SymneuronError(f"{place}: {plain(term, 200)} is a statement; give one side of it, or use have(...)")
    return term


def _replay(proof: Proof) -> Callable[[Derivation], None]:
    """A body that writes the same lines again, so that a theorem never holds a proof that it did not check."""

    def body(d: Derivation) -> None:
        for line in proof.lines:
            if line.continues:
                d._link(line.statement.op, line.right, line.reason, line.uses, line.place)
            else:
                d._have(line.statement, line.reason, line.uses, line.place)
        branches: Sequence[Derivation] = d.cases(*(case.condition for case in proof.cases)) if proof.cases else ()
        for case, branch in zip(proof.cases, branches, strict=True):
            _replay(case.proof)(branch)

    return body
