"""Shapes and signs that a sentence gives in words: "u and v are in ℝⁿ", "an m × n matrix A", "x is positive"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from symneuron.documents.clauses import Clause
from symneuron.documents.language import Language
from symneuron.documents.sentences import Sentence, words_of
from symneuron.errors import SymneuronError
from symneuron.meaning.names import is_capital
from symneuron.notation import parse
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, node

_SPACE = re.compile(r"(?:\\mathbb\s*(?:\{\s*R\s*\}|R)|\\R|ℝ)\s*\^")
_SIZE = re.compile(r"\(?\s*\w+\s*(?:\\times|×)\s*\w+\s*\)?")
_NAME = re.compile(r"(?:\\[A-Za-z]+|[\s{}])*[^\W\d_]?[\s}]*")
_COPULA = r"(?:is|are|be|è|sono|sia|siano|es|son|é|são|est|sont|ist|sind)"
_JOINING = re.compile(r",?\s*(?:and|e|ed|y|et|und)?")
_IS = re.compile(rf"{_COPULA}(?: (?:an?|all|both|una?|une|eine?|uma?|entrambi))?\b\s*")
_SYMMETRIC = re.compile(r"\b(?:s[iy]mm?[eé]tri[cqs])")
_BEING = re.compile(rf"\b{_COPULA}\b")


def declarations(sentence: Sentence, language: Language) -> Iterator[tuple[Term, Clause]]:
    """Each statement, with the mention of its subject."""
    yield from _symmetries(sentence, language)
    mentions = [k for k, item in enumerate(sentence.items) if isinstance(item, Clause) and not item.relations]
    if not mentions:
        return
    items = sentence.items
    stops = [-1, *[k for k, item in enumerate(items) if isinstance(item, Clause)], len(items)]
    following = dict(pairwise(stops))
    subjects: list[Clause] = []  # the names since the last declaration
    listed: list[Clause] = []  # those joined by "and"
    before = ""
    for k in mentions:
        mention, after = items[k], words_of(items[k + 1 : following[k]])
        assert isinstance(mention, Clause)
        text = mention.sides[0]
        if _SPACE.match(text) and _BEING.search(before) and re.search(r"\b(?:in|di|de|en|dans|aus|em)$", before):
            yield from _members(subjects, text)
            subjects = []
        elif _SIZE.fullmatch(text) and (language.starts("matrix", after) or language.find("matrix", before[-30:])):
            after_it = items[following[k]] if following[k] in mentions and len(after.split()) <= 2 else None
            owners = listed if _IS.match(before) else [after_it] if isinstance(after_it, Clause) else []
            yield from _members(owners, f"\\mathbb{{R}}^{{{text.strip('() ')}}}")
        elif all(_NAME.fullmatch(name) for name in text.split(", ")):
            listed = [*listed, mention] if _JOINING.fullmatch(before) else [mention]
            subjects.append(mention)
            if verb := _IS.match(after):
                yield from _signs(listed, after[verb.end() :], language)
        before = after


def _symmetries(sentence: Sentence, language: Language) -> Iterator[tuple[Term, Clause]]:
    text, items = sentence.text, sentence.items
    if not _SYMMETRIC.search(text) or language.find("asymmetric", text) or language.find("condition", text):
        return
    for k, clause in enumerate(items):
        if not isinstance(clause, Clause) or clause.relations not in ([], ["∈"]):
            continue
        before, after = words_of(items[max(k - 1, 0) : k]), words_of(items[k + 1 : k + 2])
        verb = _IS.match(after)
        predicate = after[verb.end() :] if verb else ""
        if _SYMMETRIC.search(" ".join([*before.split(",")[-1].split()[-3:], *predicate.split()[:2]])):
            matrices = [name for name in _names(clause) if is_capital(name)]
            yield from ((node(op.EQ, node(op.TRANSPOSE, name), name), clause) for name in matrices)


def _members(mentions: list[Clause], space: str) -> Iterator[tuple[Term, Clause]]:
    for mention in mentions:
        for name in _names(mention):
            if statement := _parsed(f"{name.data} \\in {space}", op.IN):
                yield statement, mention


def _signs(mentions: list[Clause], predicate: str, language: Language) -> Iterator[tuple[Term, Clause]]:
    for cue, relation in (("positive", op.GT), ("negative", op.LT)):
        found = language.starts(cue, predicate)
        if found and not re.match(r" (?:or|o|ou|oder)\b", predicate[found.end() :]):
            yield from ((node(relation, name, ZERO), mention) for mention in mentions for name in _names(mention))


def _names(mention: Clause) -> list[Term]:
    return [name for text in mention.sides[0].split(", ") if (name := _parsed(text, op.SYMBOL))]


def _parsed(text: str, kind: int) -> Term | None:
    try:
        term = parse(text)
    except SymneuronError:
        return None
    return term if term.op == kind else None
