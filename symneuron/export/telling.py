"""A machine proof, told as a lecturer would: the ideas and the cases, without the bookkeeping."""

from collections.abc import Iterator, Sequence
from itertools import islice

from symneuron.export.blocks import Inline, Math, Paragraph, Text
from symneuron.export.words import Words, filled
from symneuron.kernel import Step
from symneuron.notation.layout import positive_part
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, add, node
from symneuron.terms.walk import exceeds, free_symbols

_BOOKKEEPING = ("side conditions", "negation", "smooth")
_MOST_CASES = 6
_MOST_IDEAS = 5
_LARGEST_SHOWN = 12  # nodes
_PLAIN = op.NUMBER | op.SYMBOL | op.ADD | op.NEG | op.MUL | op.DIV | op.POW | op.STATEMENTS

Leaf = tuple[tuple[Term, ...], Step]  # the conditions of a case, and its proof


def told(proof: Step, written: Sequence[Term], words: Words) -> list[Paragraph]:
    """One paragraph, and one more for each case. `written` is the claim with its hypotheses, as the author has them."""
    teller = _Teller(written, words)
    opening, split = teller.opening(proof)
    leaves = list(islice(_cases(split, ()), _MOST_CASES + 1)) if split else []
    cases = [(conditions, teller.sentence(teller.ideas(step))) for conditions, step in leaves]
    is_short = len(cases) <= _MOST_CASES and all(teller.can_show(c) for conditions, _ in cases for c in conditions)
    if split and is_short:
        texts = [teller.sentence([*opening, [words.rules["cases"]]])]
        for conditions, sentence in cases:
            named = words.listed([Math.of(_balanced(condition)) for condition in conditions])
            texts.append([f"{words['case']} ", *named, ". ", *sentence])
    elif split:
        texts = [teller.sentence([*opening, words.say("many_cases", str(sum(1 for _ in _cases(split, ()))))])]
    else:
        texts = [teller.sentence(teller.ideas(proof))]
    if trusted := list(dict.fromkeys(step.trusts for step in proof if step.trusts)):
        texts[-1] += [" ", *words.say("trusting", words.listed(trusted))]
    return [Paragraph(text) for text in texts]


def _cases(step: Step, conditions: tuple[Term, ...]) -> Iterator[Leaf]:
    """Nested cases as one list, without those that cannot occur."""
    waiting = [(conditions, step)]
    while waiting:
        conditions, step = waiting.pop()
        if step.rule == "cases":
            # The premises before the last two only show that the condition is defined.
            waiting += [((*conditions, *case.assumes(step)[-1:]), case) for case in step.premises[:-3:-1]]
        elif step.rule != "contradiction":
            yield conditions, step


def _balanced(condition: Term) -> Term:
    """t > x in place of t − x > 0."""
    if not condition.op & op.COMPARISONS or condition.args[1] is not ZERO or condition.args[0].op != op.ADD:
        return condition
    terms = {t: positive_part(t) for t in condition.args[0].args}
    return node(condition.op, add(t for t in terms if not terms[t]), add(filter(None, terms.values())))


class _Teller:
    def __init__(self, written: Sequence[Term], words: Words) -> None:
        self.words, self.symbols, self.operators = words, free_symbols(*written), _PLAIN
        for term in written:
            self.operators |= term.mask

    def can_show(self, t: Term) -> bool:
        """Whether it is small, and made of what the reader has seen: the kernel has letters and forms of its own."""
        is_familiar = not t.mask & op.ALL & ~self.operators and not t.mask & (op.BINDERS | op.DEFINED)
        return is_familiar and not exceeds(t, _LARGEST_SHOWN) and all(s in self.symbols for s in free_symbols(t))

    def opening(self, step: Step) -> tuple[list[Text], Step | None]:
        """What comes before the first split into cases, and that split if there is one."""
        ideas: list[Text] = []
        while step.rule != "cases" and len(step.premises) == 1:
            ideas, step = [*ideas, *self._idea(step)], step.premises[0]
        return ideas, step if step.rule == "cases" else None

    def ideas(self, proof: Step) -> list[Text]:
        """The line of the argument, which runs through the last premise of each step; the others are side issues."""
        ideas: list[Text] = []
        step: Step | None = proof
        while step and len(ideas) < _MOST_IDEAS:
            if step.rule in ("cases", "conjunction"):  # no branch speaks for the others
                ends = [self._idea(end, plainly=True) for end in step if not end.premises]
                same = ends[0] if all(end == ends[0] for end in ends) else [self._count(step)]
                return [*ideas, *self._idea(step), *same]
            ideas += [idea for idea in self._idea(step) if idea not in ideas]
            step = step.premises[-1] if step.premises else None
        return [*ideas, self._count(step)] if step else ideas

    def _count(self, step: Step) -> Text:
        return self.words.say("many_steps", str(len(step)))

    def _idea(self, step: Step, plainly: bool = False) -> list[Text]:
        rules = self.words.rules
        if step.rule in _BOOKKEEPING:
            return []
        wording = rules.get(step.rule, rules["other"])
        if "{}" not in wording:
            return [[wording]]
        if step.about and not plainly and self.can_show(step.about[0]):
            return [filled(wording, Math.of(step.about[0]))]
        return [[rules[f"{step.rule}, plain"]]]

    def sentence(self, ideas: Sequence[Text]) -> list[Inline]:
        pieces = [piece for idea in ideas or [[self.words.rules["other"]]] for piece in ("; ", *idea)][1:]
        first = str(pieces[0])
        return [first[0].upper() + first[1:], *pieces[1:], "."]
