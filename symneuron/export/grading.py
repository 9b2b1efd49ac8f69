"""Marking an answer to one blank: line by line for truth, then the last line for progress."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from symneuron.derivation import Line, StepError
from symneuron.derivation.context import Context
from symneuron.derivation.record import SIGNS
from symneuron.derivation.rewriting import definitions, unfold_all
from symneuron.errors import NotationError, OutOfTime, ShapeError, SymneuronError, TooLarge
from symneuron.export import answers
from symneuron.export.disguises import restates, wraps
from symneuron.export.words import Words
from symneuron.meaning import problem
from symneuron.notation import Scope, learn, plain, read
from symneuron.refute import NoValue, Search, Undefined, evaluate
from symneuron.terms import Term, op
from symneuron.terms.build import node
from symneuron.terms.clock import time_limit
from symneuron.terms.walk import free_symbols, postorder, substitute
from symneuron.verdict import Status, spell_point

LONGEST_ANSWER, MOST_LINES = 20_000, 100
_QUOTED = 200  # characters of a formula in the feedback
# What a step may be asking to work out. An answer may keep a kind only if the solution does.
_TASKS = (op.PARTIAL | op.DERIVATIVE, op.LIMIT, op.INTEGRAL)
_SUMS = op.SUM | op.PRODUCT | op.OVER


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"  # a line is certainly false, or has no value where the question has one
    INCOMPLETE = "incomplete"  # true, but it does not take the step
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Grade:
    """True only if the answer is right. `line` counts the answer's lines from 1."""

    status: Mark
    feedback: str
    line: int | None = None
    counterexample: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return self.status is Mark.RIGHT

    def __str__(self) -> str:
        return self.feedback


@dataclass(frozen=True)
class Question:
    context: Context
    line: Line  # the step that is blank
    after: Term | None  # the step that goes on from it
    earlier: Sequence[Term]  # the lines that the student can see
    later: Sequence[Term]

    def grade(self, answer: str, words: Words) -> Grade:
        if not isinstance(answer, str):
            raise SymneuronError(f"an answer is the student's text, and {answer!r} is not text")
        marking = _Marking(self, words)
        try:
            with time_limit(4 * self.context.timeout):
                return marking.grade(answer)
        except (NotationError, TooLarge) as error:
            return marking.result(Mark.UNREADABLE, "unreadable", error)
        except ShapeError as error:
            return marking.result(Mark.WRONG, "wrong_shape", error)
        except (SymneuronError, RecursionError) as error:
            return marking.result(Mark.UNDECIDED, "undecided", error)

    @cached_property
    def scope(self) -> Scope:
        return learn(Scope(), [self.context.goal, self.line.statement, *self.context.given])

    @cached_property
    def symbols(self) -> dict[Term, None]:
        known = postorder(self.context.goal, self.line.statement, *self.context.given, *self.earlier)
        return dict.fromkeys(t for t in known if t.op == op.SYMBOL)

    def shortfall(self, answer: Term) -> str | None:
        """Why a true answer is not enough, as a key of the words."""
        solution = self.line.right
        if answer is solution:
            return None
        known = definitions(self.context.given)
        lines = [answer, solution, *self.earlier]
        for mine, wanted, *shown in [lines, *([[unfold_all(t, known) for t in lines]] if known else [])]:
            is_telling = mine is answer and wanted is solution
            for line in shown:
                # With the definitions put in, the solution itself may be the question: then that view tells nothing.
                if (is_telling or not restates(line, wanted, line)) and (
                    restates(mine, line, wanted) or wraps(mine, line, wanted)
                ):
                    return "restated"
        if any(restates(answer, line, solution) for line in self.later):
            return "restated"
        tasks = [*_TASKS, *([_SUMS] if self.line.left.mask & _SUMS else [])]
        left_over = any(answer.mask & task and not solution.mask & task for task in tasks)
        return "unfinished" if left_over or (_primed(answer) - _primed(solution)) else None


def _primed(term: Term) -> set[Term]:
    """The functions whose derivatives it names, as in f'(x)."""
    return {t.args[0] for t in postorder(term, having=op.APPLY) if t.op == op.APPLY and t.data}


def _places(t: Term) -> int | None:
    size = t.args[0] if t.op == op.NEG else t
    return int(size.data[1]) if size.op == op.DECIMAL else 0 if size.op == op.NUMBER else None


class _Marking:
    def __init__(self, question: Question, words: Words) -> None:
        self.question, self.words, self.number = question, words, 1
        self.asked = question.line.statement.op

    def result(self, mark: Mark, key: str, *details: object, point: dict[str, Any] | None = None) -> Grade:
        return Grade(mark, self.words[key].format(self.number, *details), self.number, point)

    def grade(self, text: str) -> Grade:
        if len(text) > LONGEST_ANSWER or len(lines := list(answers.lines(text))) > MOST_LINES:
            raise TooLarge(f"an answer may have {LONGEST_ANSWER:,} characters, in {MOST_LINES} lines")
        if not lines:
            return Grade(Mark.UNREADABLE, self.words["empty"])
        doubt, answer = None, self.question.line.left
        for link, answer in self._links(lines):
            # A lone step from the question is what the conclusion checks, and more cheaply.
            is_last = len(lines) == 1 and link is node(self.asked, self.question.line.left, answer)
            fault = None if link is None or (is_last and not self._is_chain) else self._fault(link)
            if fault is not None and fault.status is Mark.WRONG:
                return fault
            doubt = fault if doubt is None else doubt
        grade = self._conclusion(answer)
        return grade if doubt is None or grade.status is Mark.WRONG else doubt

    def _links(self, lines: Sequence[tuple[int, str]]) -> Iterator[tuple[Term | None, Term]]:
        """Each thing that the student asserts, with the expression reached. `u = ...` names a part, for later lines."""
        question, names = self.question, dict[Term, Term]()
        current, relation = question.line.left, self.asked
        for self.number, text in lines:
            goes_on = answers.goes_on(text)
            said = read(f"0 {text}" if goes_on else text, (), question.scope).claim
            links = said.args if said.op == op.AND and said.data == "chain" else (said,)
            self._is_chain = len(links) > 1
            for k, link in enumerate(links):
                if not link.op & op.STATEMENTS:
                    link = node(relation, current, link)
                elif link.op not in SIGNS and link.op != op.DEFINE:
                    raise NotationError("write a formula, or a chain of =, ≤ or ≈", text, 1)
                left, right = (substitute(side, names) for side in link.args)
                left = current if goes_on and k == 0 else left
                if link.op & (op.EQ | op.DEFINE) and self._is_new(left, right):
                    names[left] = right
                    yield None, right
                    continue
                # Students write = before a rounded figure.
                is_rounded = self.asked == op.APPROX and link.op == op.EQ and _places(right)
                yield node(op.APPROX if is_rounded else op.EQ if link.op == op.DEFINE else link.op, left, right), right
                current, relation = right, op.EQ

    def _is_new(self, name: Term, value: Term) -> bool:
        return name.op == op.SYMBOL and name not in self.question.symbols and name not in free_symbols(value)

    def _conclusion(self, answer: Term) -> Grade:
        question, line = self.question, self.question.line
        if answer is line.right:
            return Grade(Mark.RIGHT, self.words["right"])
        step = node(self.asked, line.left, answer)
        if self.asked == op.APPROX and (wanted := _places(line.right)) is not None:
            places = _places(answer)
            if (fault := self._fault(step if places is not None else node(op.APPROX, answer, line.right))) is not None:
                return fault
            if places is None or places < wanted:
                return Grade(Mark.INCOMPLETE, self.words["more_places"].format(wanted), self.number)
        elif (fault := self._fault(node(op.EQ, line.right, answer), step)) is not None:
            # It is not the solution. Another bound will do if it holds, and leads on to the next line.
            if self.asked != op.EQ or fault.status is Mark.UNDECIDED:
                fault = self._fault(step)
            if fault is not None:
                return fault
            if self.asked != op.EQ and not self._leads_on(answer):
                return self._incomplete(question.shortfall(answer) or "other_bound")
        lack = question.shortfall(answer)
        return self._incomplete(lack) if lack else Grade(Mark.RIGHT, self.words["right"])

    def _leads_on(self, answer: Term) -> bool:
        after = self.question.after
        return after is not None and self._fault(node(after.op, answer, after.args[1])) is None

    def _incomplete(self, key: str) -> Grade:
        return Grade(Mark.INCOMPLETE, self.words[key], self.number)

    def _fault(self, link: Term, shown: Term | None = None) -> Grade | None:
        """None if the link holds wherever the question has a value. Feedback quotes `shown`, to keep the solution back."""
        try:
            self.question.context.check(link, (), "it", self.question.line.place)
        except StepError as failure:
            verdict, answer = failure.verdict, plain(link.args[1], _QUOTED)
            if verdict is not None and verdict.status is Status.REFUTED:
                # If the claim that fell is not the link, it is a condition for the link to have a value.
                is_link = link in postorder(verdict.claim)
                quoted = plain(shown or link, _QUOTED) if is_link else answer
                return self._wrong("wrong" if is_link else "no_value", quoted, verdict.counterexample)
            if (point := self._point_without_value(link)) is not None:
                return self._wrong("no_value", answer, point)
            return self.result(Mark.UNDECIDED, "undecided", plain(shown or link, _QUOTED))
        return None

    def _wrong(self, key: str, quoted: str, point: dict[str, Any] | None) -> Grade:
        if point:
            return self.result(Mark.WRONG, f"{key}_at", quoted, spell_point(point), point=point)
        return self.result(Mark.WRONG, key, quoted, point=point)

    def _point_without_value(self, link: Term) -> dict[str, Any] | None:
        """A line that is defined nowhere has no counterexample, so look at it where the question is defined."""
        context = self.question.context
        try:
            with time_limit(context.timeout):
                witness = Search(context.meant).find_witness()
                if witness is not None:
                    evaluate(problem(link, context.given).claim, witness)
        except Undefined:
            return dict(witness.named()) if witness is not None else None
        except (NoValue, OutOfTime):
            pass
        return None
