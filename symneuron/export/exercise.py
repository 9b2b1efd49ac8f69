"""Exercises: a derivation with some steps left blank."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symneuron.derivation import Derivation, Theorem
from symneuron.derivation.chain import listed
from symneuron.derivation.context import Context
from symneuron.errors import SymneuronError
from symneuron.export import passages
from symneuron.export.blocks import Block, Unit
from symneuron.export.grading import Grade, Question
from symneuron.export.material import Material
from symneuron.export.numbering import open_steps, require_step, steps
from symneuron.export.words import Words
from symneuron.terms import Term
from symneuron.terms.walk import postorder


class Exercise(Material):
    r"""A theorem or derivation with the right sides of some steps hidden: by default the last. Steps count from 1.

    >>> exercise = Exercise(Derivation(r"\frac{d}{dx} (x + 1)^2").eq("2(x + 1)"))
    >>> [exercise.grade(answer).status.value for answer in ("2 + 2x", "2x", r"\frac{d}{dx} (1 + x)^2")]
    ['right', 'wrong', 'incomplete']
    """

    def __init__(
        self,
        source: Theorem | Derivation,
        blank: int | Iterable[int] | None = None,
        *,
        title: str | None = None,
        timeout: float = 2.0,
    ) -> None:
        if not isinstance(source, Theorem | Derivation):
            raise SymneuronError(f"an exercise is made from a theorem or a derivation, and {source!r} is neither")
        self.source = source if isinstance(source, Theorem) else source.theorem("derivation")
        self.title, self.timeout = source.title if title is None else title, timeout
        self.proof = self.source.proof
        self._steps, possible = steps(self.proof), open_steps(self.proof)
        chosen = possible[-1:] if blank is None else listed(blank)
        if not chosen:
            raise SymneuronError(f"{self.source.place}: an exercise needs a step with two sides to leave blank")
        for step in chosen:
            require_step(step, possible)
        self.blanks: tuple[int, ...] = tuple(sorted(set(chosen)))

    @property
    def start(self) -> Term:
        """The expression that the first blank goes on from."""
        return self._steps[self.blanks[0] - 1][0].left

    @property
    def given(self) -> tuple[Term, ...]:
        """The hypotheses at the first blank, its case included."""
        return (*self.proof.given, *self._steps[self.blanks[0] - 1][1])

    def blocks(self, words: Words) -> Sequence[Block]:
        hidden = [self._steps[k - 1][0] for k in self.blanks]
        is_direct = not self.proof.lines and not self.proof.cases
        proof = replace(self.proof, lines=(self._steps[0][0],), closing=None) if is_direct else self.proof
        prose = passages.Prose(words)
        prose.setting(proof)
        # The claim is worth stating if the chain does not spell it, unless it would give an answer away.
        if proof.closing is not None and not any(line.right in postorder(proof.claim) for line in hidden):
            prose.claim(words["fill_in_to_show"], proof.claim)
        else:
            prose.add(words["fill_in"])
        argument = passages.argument(proof, words, dict(zip(map(id, hidden), self.blanks, strict=True)))
        return [Unit("exercise", self.title, prose.parts, argument, self)]

    def solutions(self) -> Material:
        """The solution sheet."""
        return _Solution(self)

    def grade(self, answer: str, step: int | None = None, *, language: str = "en") -> Grade:
        """Mark a student's text for one blank, which `step` names if there are several."""
        if step is None and len(self.blanks) > 1:
            raise SymneuronError(f"say which blank this answers: step={' or '.join(map(str, self.blanks))}")
        step = self.blanks[0] if step is None else step
        require_step(step, self.blanks)
        return self._questions[step].grade(answer, Words(language))

    @cached_property
    def _questions(self) -> dict[int, Question]:
        return {step: self._question(step) for step in self.blanks}

    def _question(self, step: int) -> Question:
        line, within = self._steps[step - 1]
        context = Context(self.proof.claim, self.proof.given, self.timeout)
        # An answer is judged only where the question has a value, and only in the case that it belongs to.
        for condition in (*within, *self.proof.conditions):
            context = context.within(condition)
        earlier, later = [line.left], []
        for k, (other, cases) in enumerate(self._steps, 1):
            if other.relation and k < step and cases == within[: len(cases)]:
                earlier += [other.left] * (not other.continues) + [other.right] * (k not in self.blanks)
            elif other.relation and k > step and k not in self.blanks and cases[: len(within)] == within:
                later.append(other.right)
        after = [other.statement for other, cases in self._steps[step:][:1] if other.continues and cases == within]
        return Question(context, line, after[0] if after else None, earlier, later)


@dataclass(frozen=True)
class _Solution(Material):
    exercise: Exercise

    def blocks(self, words: Words) -> Sequence[Block]:
        return [replace(passages.theorem(self.exercise.source, words), kind="solution", title=self.exercise.title)]

    def step(self, number: int, words: Words) -> Sequence[Block]:
        return passages.one_step(self.exercise.proof, number, words)
