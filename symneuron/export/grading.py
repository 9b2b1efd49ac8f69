"""Marking an answer to one blank: line by line for truth, then the last line for progress."""

from __future__ import annotations

import re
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
from symneuron.export.numbers import places_of
from symneuron.export.words import Words
from symneuron.meaning import problem
from symneuron.narration import spell_point
from symneuron.notation import Scope, learn, plain, read
from symneuron.refute import NoValue, Search, Undefined, evaluate
from symneuron.terms import Term, op
from symneuron.terms.build import node
from symneuron.terms.clock import time_limit
from symneuron.terms.walk import free_symbols, postorder, substitute
from symneuron.verdict import Status

LONGEST_ANSWER, MOST_LINES = 20_000, 100
_QUOTED = 200  # characters of a formula in the feedback
# What a step may be asking to work out. An answer may keep a kind only if the solution does.
_TASKS = (op.PARTIAL | op.DERIVATIVE, op.LIMIT, op.INTEGRAL)
_SUMS = op.SUM | op.PRODUCT | op.OVER
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3,}")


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


class _Marking:
    def __init__(self, question: Question, words: Words) -> None:
        self.question, self.words, self.number = question, words, 1
        self.asked, self.answer, self.is_one_link = question.line.statement.op, question.line.left, True

    def result(self, mark: Mark, key: str, *details: object, point: dict[str, Any] | None = None) -> Grade:
        return Grade(mark, self.words[key].format(self.number, *details), self.number, point)

    def grade(self, text: str) -> Grade:
        if len(text) > LONGEST_ANSWER or len(lines := list(answers.lines(text))) > MOST_LINES:
            raise TooLarge(f"an answer may have {LONGEST_ANSWER:,} characters, in {MOST_LINES} lines")
        if not lines:
            return Grade(Mark.UNREADABLE, self.words["empty"])
        doubt, start = None, self.question.line.left
        for link in self._links(lines):
            # One step from the question is what the conclusion checks, and more cheaply.
            is_all = len(lines) == 1 and link is node(self.asked, start, self.answer) and self.is_one_link
            fault = None if is_all else self._fault(link)
            if fault is not None and fault.status is Mark.WRONG:
                return fault
            doubt = fault if doubt is None else doubt
        grade = self._conclusion(self.answer)
        return grade if doubt is None or grade.status is Mark.WRONG else doubt

    def _links(self, lines: Sequence[tuple[int, str]]) -> Iterator[Term]:
        """Each thing that the student asserts, keeping `answer` up to date. `u = ...` names a part for later lines."""
        start, names = self.question.line.left, dict[Term, Term]()
        current, relation, was_exact = start, self.asked, True
        for self.number, text in lines:
            goes_on = answers.goes_on(text)
            links = self._read(f"0 {text}" if goes_on else text)
            self.is_one_link = len(links) == 1
            for k, link in enumerate(links):
                link = link if link.op & op.STATEMENTS else node(relation, current, link)
                left, right = (substitute(side, names) for side in link.args)
                left, sign = current if goes_on and k == 0 else left, op.EQ if link.op == op.DEFINE else link.op
                if sign == op.EQ and self._is_new(left, right):
                    names[left] = self.answer = right
                    continue
                if sign == op.EQ and right is start and len(lines) == len(links) == 1:
                    left, right = right, left
                if sign == op.EQ and self.asked == op.APPROX and places_of(right):
                    sign = op.APPROX  # students write = before a rounded figure
                # Where an equal expression is asked for, a bound or a rounded figure after it is an extra.
                is_exact = sign == op.EQ or self.asked != op.EQ
                self.answer = right if is_exact else left if was_exact else self.answer
                current, relation, was_exact = right, op.EQ, is_exact
                yield node(sign, left, right)

    def _read(self, text: str) -> tuple[Term, ...]:
        """An expression, or the links of a chain."""
        said = read(text, (), self.question.scope).claim
        links = said.args if said.op == op.AND and said.data == "chain" else (said,)
        if any(link.op & op.STATEMENTS and link.op not in (*SIGNS, op.DEFINE) for link in links):
            raise NotationError("write a formula, or a chain of =, ≤ or ≈", text, 1)
        # A word would be read as a product of new letters, and so be found wrong.
        strangers = {s.data for s in free_symbols(said) if s not in self.question.symbols}
        for word in _WORD.finditer(text) if len(strangers) > 1 else ():
            if len(strangers.intersection(word[0])) > 1:
                raise NotationError(f"“{word[0]}” is a word; write only formulas", text, word.start() + 1)
        return links

    def _is_new(self, name: Term, value: Term) -> bool:
        return name.op == op.SYMBOL and name not in self.question.symbols and name not in free_symbols(value)

    def _conclusion(self, answer: Term) -> Grade:
        question, line = self.question, self.question.line
        if answer is line.right:
            return Grade(Mark.RIGHT, self.words["right"])
        step = node(self.asked, line.left, answer)
        if self.asked == op.APPROX and (wanted := places_of(line.right)) is not None:
            places = places_of(answer)
            if (fault := self._fault(step if places is not None else node(op.APPROX, answer, line.right))) is not None:
                return fault
            if places is None or places < wanted:
                return Grade(Mark.INCOMPLETE, self.words["more_places"].format(wanted), self.number)
        elif (fault := self._difference(answer)) is not None:
            # It is not the solution. Another bound will do if it holds, and leads on to the next line.
            if self.asked != op.EQ or fault.status is Mark.UNDECIDED:
                fault = self._fault(step)
            if fault is not None:
                return fault
            if self.asked != op.EQ and not self._leads_on(answer):
                return self._incomplete(question.shortfall(answer) or "other_bound")
        lack = question.shortfall(answer)
        return self._incomplete(lack) if lack else Grade(Mark.RIGHT, self.words["right"])

    def _difference(self, answer: Term) -> Grade | None:
        line = self.question.line
        try:
            return self._fault(node(op.EQ, line.right, answer))
        except ShapeError:  # its message would quote the solution
            return self._fault(node(op.EQ, line.left, answer))

    def _leads_on(self, answer: Term) -> bool:
        after = self.question.after
        return after is not None and self._fault(node(after.op, answer, after.args[1])) is None

    def _incomplete(self, key: str) -> Grade:
        return Grade(Mark.INCOMPLETE, self.words[key], self.number)

    def _fault(self, link: Term) -> Grade | None:
        """None if the link holds wherever the question has a value."""
        try:
            self.question.context.check(link, (), "it", self.question.line.place)
        except StepError as failure:
            verdict, answer = failure.verdict, plain(link.args[1], _QUOTED)
            # The left side may be the solution, of this blank or of the one before.
            is_ours = link.args[0] in self.question.line.statement.args
            quoted = f"… {SIGNS[link.op]} {answer}" if is_ours else plain(link, _QUOTED)
            if verdict is not None and verdict.status is Status.REFUTED:
                # If the claim that fell is not the link, it is a condition for the link to have a value.
                is_link = link in postorder(verdict.claim)
                return self._wrong(*(("wrong", quoted) if is_link else ("no_value", answer)), verdict.counterexample)
            if (point := self._point_without_value(link)) is not None:
                return self._wrong("no_value", answer, point)
            return self.result(Mark.UNDECIDED, "undecided", quoted)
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
