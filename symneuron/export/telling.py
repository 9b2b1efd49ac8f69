"""A machine proof, told as a lecturer would: the ideas and the cases, without the bookkeeping."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

from symneuron.export.blocks import Inline, Math, Paragraph, Text
from symneuron.export.words import Words, filled
from symneuron.kernel import Step
from symneuron.notation import latex
from symneuron.notation.forms import positive_part
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, add, node
from symneuron.terms.walk import exceeds, free_symbols, postorder

_BOOKKEEPING = ("side conditions", "negation", "smooth")
_MOST_CASES, _MOST_CONDITIONS = 6, 3
_MOST_IDEAS = 5
_LARGEST_SHOWN = 12  # nodes
_PLAIN = op.NUMBER | op.SYMBOL | op.ADD | op.NEG | op.MUL | op.DIV | op.POW | op.STATEMENTS
_STRICT = {op.LE: op.LT, op.GE: op.GT}

Leaf = tuple[tuple[Term, ...], Step]  # the conditions of a case, and its proof


def told(proof: Step, written: Sequence[Term], words: Words) -> list[Paragraph]:
    """One paragraph, and one more for each case. `written` is the claim with its hypotheses, as the author has them."""
    teller = _Teller(written, words)
    opening, split = teller.opening(proof)
    leaves = list(islice(_cases(split, ()), _MOST_CASES + 1)) if split else []
    cases = [(conditions, teller.sentence(teller.ideas(step), opens=False)) for conditions, step in leaves]
    is_short = len(cases) <= _MOST_CASES and all(
        len(conditions) <= _MOST_CONDITIONS and all(map(teller.can_show, conditions)) for conditions, _ in cases
    )
    if split and is_short:
        texts = [teller.sentence([*opening, [words.rules["cases"]]])]
        texts += [[*case_label(list(map(_balanced, conditions)), words), " ", *end] for conditions, end in cases]
    elif split:
        texts = [teller.sentence([*opening, words.say("many_cases", str(sum(1 for _ in _cases(split, ()))))])]
    else:
        texts = [teller.sentence(teller.ideas(proof))]
    if trusted := list(dict.fromkeys(step.trusts for step in proof if step.trusts)):
        texts[-1] += [" ", *words.say("trusting", words.listed(trusted))]
    return [Paragraph(text) for text in texts]


def case_label(conditions: Sequence[Term], words: Words) -> list[Inline]:
    return [f"{words['case']} ", *words.listed([Math.of(condition) for condition in conditions]), ":"]


def _narrowed(conditions: tuple[Term, ...], new: Term) -> tuple[Term, ...]:
    """x < 0 in place of x ≤ 0 and x ≠ 0."""
    if conditions and new.op & (op.EQ | op.NE) and conditions[-1].op in _STRICT and conditions[-1].args == new.args:
        return (*conditions[:-1], new if new.op == op.EQ else node(_STRICT[conditions[-1].op], *new.args))
    return (*conditions, new)


def _cases(step: Step, conditions: tuple[Term, ...]) -> Iterator[Leaf]:
    """Nested cases as one list, without those that cannot occur."""
    waiting = [(conditions, step)]
    while waiting:
        conditions, step = waiting.pop()
        if step.rule == "cases":
            # The premises before the last two only show that the condition is defined.
            waiting += [(reduce(_narrowed, c.assumes(step)[-1:], conditions), c) for c in step.premises[:-3:-1]]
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
        self.words, self.operators = words, _PLAIN
        # By their spelling, since the kernel has one symbol for an entry such as x_1.
        self.names = {latex(t) for t in postorder(*written) if t.op & (op.SYMBOL | op.INDEX)}
        for term in written:
            self.operators |= term.mask

    def can_show(self, t: Term) -> bool:
        """Whether it is small, and made of what the reader has seen: the kernel has letters and forms of its own."""
        is_familiar = not t.mask & op.ALL & ~self.operators and not t.mask & (op.BINDERS | op.DEFINED)
        return is_familiar and not exceeds(t, _LARGEST_SHOWN) and all(s.data in self.names for s in free_symbols(t))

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

    def sentence(self, ideas: Sequence[Text], opens: bool = True) -> list[Inline]:
        pieces = [piece for idea in ideas or [[self.words.rules["other"]]] for piece in ("; ", *idea)][1:]
        first = str(pieces[0])
        return [first[0].upper() + first[1:] if opens else first, *pieces[1:], "."]
