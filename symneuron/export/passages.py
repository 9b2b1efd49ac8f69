"""Theorems, errata, derivations and verdicts as blocks. Reading a proof raises if one of its steps is bad."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from symneuron.derivation import Derivation, Erratum, Line, Proof, Theorem
from symneuron.derivation.rewriting import definitions
from symneuron.errors import NotationError, SymneuronError
from symneuron.export.blocks import Chain, Display, Inline, Lead, Link, Math, Paragraph, Part, Unit
from symneuron.export.measure import size
from symneuron.export.numbering import require_step, steps
from symneuron.export.numbers import figure, places_of
from symneuron.export.telling import case_label, told
from symneuron.export.words import Words
from symneuron.narration import spell_point
from symneuron.notation import Reading, parse
from symneuron.terms import Term, make, number, op
from symneuron.verdict import Status, Verdict
from symneuron.wording import restated

BLANK = r"\underline{\qquad \qquad \text{?} \qquad \qquad}"
_SIGNS = {op.EQ: "=", op.LE: r"\leq", op.LT: "<", op.GE: r"\geq", op.GT: ">", op.APPROX: r"\approx"}
_WIDEST_INLINE, _TALLEST_INLINE, _MOST_INLINE = 14.0, 1.5, 5


def theorem(item: Theorem, words: Words) -> Unit:
    proof = item.proof
    statement = _stated(item.prose, proof.claim, proof.given, proof.conditions, words)
    return Unit("theorem", item.title, statement, _led(words.lead("proof"), argument(proof, words)), item)


def derivation(item: Derivation, kind: str, words: Words) -> Unit:
    proof, prose = item.proof, Prose(words)
    prose.setting(proof)
    # Two displays in a row need a word between them.
    between = _prose(words["then"]) if prose.parts and isinstance(prose.parts[-1], Display) and proof.lines else []
    return Unit(kind, item.title, prose.parts, between + argument(proof, words), item)


def erratum(item: Erratum, words: Words) -> Unit:
    if item.failure:
        raise item.failure
    wrong, right = Prose(words), Prose(words)
    wrong.hypotheses(item.given)
    wrong.claim(words["false_formula"], item.claim)
    proof = item.correction.proof
    right.add(words.lead("correction"), " ", item.correction.title.removesuffix("."), ".")
    right.theorem(proof.claim, proof.given, proof.conditions, known=set(proof.given) == set(item.given))
    evidence = _evidence(item.verdict, words)
    return Unit("erratum", item.title, wrong.parts, [*evidence, *_prose(item.prose), *right.parts], item)


def verdict(item: Verdict, words: Words) -> Unit:
    if item.proof is not None:
        story = told(item.proof, (item.claim, *item.given), words)
        statement = _stated("", item.claim, item.given, item.conditions, words)
        return Unit("proved", "", statement, _led(words.lead("proof"), story), item)
    prose = Prose(words)
    prose.hypotheses(item.given)
    prose.claim(words["false_formula" if item.status is Status.REFUTED else "open_formula"], item.claim)
    hints = [Paragraph(words.say("hint", hint)) for hint in item.hints]
    evidence = _evidence(item, words) if item.status is Status.REFUTED else _prose(f"({item.reason})")
    return Unit(item.status.value, "", prose.parts, [*evidence, *hints], item)


def _stated(text: str, claim: Term, given: Sequence[Term], conditions: Sequence[Term], words: Words) -> list[Part]:
    prose = Prose(words)
    prose.parts += _prose(text)
    prose.theorem(claim, given, conditions)
    return prose.parts


def argument(proof: Proof, words: Words, blanks: Mapping[int, int] | None = None) -> list[Part]:
    """The lines and the cases. In an exercise, `blanks` has the step number of each hidden line by its id()."""
    return list(_argument(proof, words, blanks, (), None))


def _argument(
    proof: Proof, words: Words, blanks: Mapping[int, int] | None, within: tuple[Term, ...], before: Line | None
) -> Iterator[Part]:
    if within and (proof.lines or not proof.cases):
        yield Paragraph(case_label(within, words))
    if proof.lines:
        yield chain(proof.lines, words, blanks or {}, hide_first=before is not None and id(before) in (blanks or {}))
    for case in proof.cases:
        yield from _argument(case.proof, words, blanks, (*within, case.condition), (before, *proof.lines)[-1])
    if proof.cases or blanks is not None:
        return
    if proof.lines:
        yield from [Paragraph([words["claim_follows"]])] if proof.closing is not None and not within else []
    elif proof.closing is not None and proof.closing.proof is not None:
        yield from told(proof.closing.proof, (proof.claim, *proof.given), words)
    else:
        yield Paragraph([words["as_above"]])


def chain(lines: Sequence[Line], words: Words, blanks: Mapping[int, int], hide_first: bool = False) -> Chain:
    links = []
    for k, line in enumerate(lines):
        reason = words.reason(line.reason) or ", ".join(use.theorem.title for use in line.uses)
        if line.relation is None:
            links.append(Link("", "", Math.of(line.statement).tex, reason))
            continue
        left = "" if k and line.continues else BLANK if hide_first and line.continues else Math.of(line.left).tex
        right, reason = (
            (BLANK, f"({blanks[id(line)]}) {reason}") if id(line) in blanks else (Math.of(line.right).tex, reason)
        )
        links.append(Link(left, _SIGNS[line.statement.op], right, reason.strip()))
    return Chain(links)


def one_step(proof: Proof, step: int, words: Words) -> list[Part]:
    every = steps(proof)
    require_step(step, range(1, len(every) + 1))
    line, within = every[step - 1]
    return [*([Paragraph(case_label(within, words))] if within else []), chain([line], words, {})]


class Prose:
    """Sentences in the writing, with short formulas in the line and the others displayed."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.parts: list[Part] = []

    def add(self, *text: Inline) -> None:
        if self.parts and isinstance(last := self.parts[-1], Paragraph):
            self.parts[-1] = Paragraph([*last.text, " ", *text])
        else:
            self.parts.append(Paragraph(text))

    def formulas(self, opening: str, terms: Sequence[Term]) -> None:
        formulas = [Math.of(term) for term in terms]
        sizes = [size(formula.tex) for formula in formulas]
        if len(sizes) <= _MOST_INLINE and all(w <= _WIDEST_INLINE and h <= _TALLEST_INLINE for w, h in sizes):
            self.add(f"{opening} ", *self.words.listed(formulas), ".")
        else:
            self.add(opening)
            self.parts.append(Display(formulas))

    def hypotheses(self, given: Sequence[Term]) -> None:
        parts = list(dict.fromkeys(part for hypothesis in given for part in _conjuncts(hypothesis)))
        defining = [part for part in parts if part.op != op.AND and definitions([part])]
        for key, terms in (("let", defining), ("suppose", [part for part in parts if part not in defining])):
            if terms:
                self.formulas(self.words[key], terms)

    def claim(self, opening: str, claim: Term, end: str = ".") -> None:
        if opening:
            self.add(opening)
        self.parts.append(Display([Math.of(part) for part in _conjuncts(claim)], end))

    def theorem(self, claim: Term, given: Sequence[Term], conditions: Sequence[Term], known: bool = False) -> None:
        """`known` says that the hypotheses have just been stated."""
        self.hypotheses(() if known else given)
        self.claim(self.words["then"] if given and not known else "", claim, "," if conditions else ".")
        if conditions:
            self.formulas(self.words["provided"], restated(conditions, Reading(claim, tuple(given))))

    def setting(self, proof: Proof) -> None:
        """All that the lines of a proof take for granted, where its claim is not stated first."""
        self.hypotheses([*proof.given, *restated(proof.conditions, Reading(proof.claim, proof.given))])


def _conjuncts(statement: Term) -> tuple[Term, ...]:
    return statement.args if statement.op == op.AND and statement.data != "chain" else (statement,)


def _prose(text: str) -> list[Part]:
    return [Paragraph([text])] if text else []


def _led(lead: Lead, parts: Sequence[Part]) -> list[Part]:
    first, *rest = parts
    return [Paragraph([lead, " ", *first.text]), *rest] if isinstance(first, Paragraph) else [Paragraph([lead]), *parts]


def _evidence(refuted: Verdict, words: Words) -> list[Part]:
    sentences = []
    if point := refuted.counterexample:
        values = [_assignment(name, value) for name, value in point.items()]
        sentences.append([words.lead("counterexample"), " ", *words.say("fails_at", words.listed(values))])
    if refuted.sides:
        sentences.append(words.say("sides", *(_side(side, words) for side in refuted.sides)))
    elif refuted.claim.op == op.APPROX and not point and (places := places_of(refuted.claim.args[1])) is not None:
        with suppress(SymneuronError):
            value = figure(refuted.claim.args[0], refuted.given, places + 2)
            sentences.append(words.say("left_side", words.say("about", Math.of(value))))
    return [Paragraph([piece for sentence in sentences for piece in (" ", *sentence)][1:])] if sentences else []


def _side(value: str, words: Words) -> list[Inline]:
    digits = re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", value.removeprefix("≈ ")).replace("∞", r"\infty")
    return words.say("about", Math(digits)) if value.startswith("≈") else [Math(digits)]


def _assignment(name: str, value: Any) -> Inline:
    if not isinstance(value, str):
        try:
            return Math.of(make(op.EQ, (parse(name), _exact(value))))
        except NotationError:
            pass  # the name of a SymPy symbol can be any text
    return spell_point({name: value})


def _exact(value: int | Fraction | list[Any]) -> Term:
    if not isinstance(value, list):
        return number(fmpq(value.numerator, value.denominator))
    rows = [row if isinstance(row, list) else [row] for row in value]
    return make(op.MATRIX, tuple(_exact(entry) for row in rows for entry in row), (len(rows), len(rows[0])))
