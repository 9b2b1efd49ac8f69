"""A document as sentences, in which clauses of mathematics stand among the words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from symneuron.documents import source
from symneuron.documents.clauses import Clause, clauses
from symneuron.documents.directives import Directives
from symneuron.documents.formulas import prose_and_formulas
from symneuron.documents.macros import Macros
from symneuron.documents.source import Passage, Trouble

LONGEST_FORMULA = 20_000
LONGEST_SENTENCE = 200  # items; a longer one is cut, since each clause looks at all of its sentence
FORMULA = "□"  # stands for a clause with a relation in the text of a sentence
MENTION = "○"  # and for one without

_BOUNDARY = re.compile(
    rf"(?P<heading>{source.HEADING})|(?P<body>{source.END_OF_HEADING})|(?P<item>{source.ITEM})"
    rf"|(?P<block>{source.BREAK})|(?P<gap>\n[ \t]*\n)"
    r"|(?P<stop>[。？！]|[.!?][*_)\"]{0,3}(?=\s|\Z)(?![ \t\n]{1,9}[a-zа-я]))"
)
_ABBREVIATION = re.compile(r"(?:\b(?:\w\.\w|[Ee]qn?s?|Fig|vs|cf|resp|w\.r\.t|es|ad es)|^\W*\d+|\.\.)\Z")
_NEW_SENTENCE = re.compile(r"\s+[A-ZÀ-Ý][a-zà-ÿ]+ [a-zà-ÿ]+ ")
_MARKUP = re.compile(r"\\[A-Za-z]+|<[^<>\n]{1,200}>|\]\([^()\n]{0,300}\)|:\w+:|[*_{}\f~]")


@dataclass
class Sentence:
    section: int
    paragraph: int
    heading: "Sentence | None"
    intro: "Sentence | None"  # the sentence that leads into the list that this one is in
    items: list[Clause | str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return words_of(self.items)


def words_of(items: Iterable[Clause | str]) -> str:
    """The words in lower case, with a mark for each clause."""
    parts = (item if isinstance(item, str) else f" {FORMULA if item.relations else MENTION} " for item in items)
    return " ".join(_MARKUP.sub(" ", "".join(parts)).lower().split())


def sentences(passages: Iterable[Passage], macros: Macros, troubles: list[Trouble]) -> list[Sentence]:
    writer, directives = _Writer(), Directives(troubles)
    for passage in passages:
        directives.add(passage)
        for part in prose_and_formulas(passage, macros):
            if isinstance(part, str):
                writer.prose(part)
                continue
            too_long = len(part.text) > LONGEST_FORMULA
            items: list[Clause | str] = [Clause([part.text], [part.place], part.display)] if too_long else clauses(part)
            own = [item for item in items if isinstance(item, Clause)]
            silenced, assumptions = directives.reach(part, any(c.relations for c in own)) if own else (False, [])
            for clause in own:
                clause.lines, clause.silenced, clause.assumptions = passage.lines, silenced, assumptions
                assumptions = []
            writer.formula(items, part.display)
        writer.prose("\n\n")
    return writer.done


class _Writer:
    def __init__(self) -> None:
        self.done: list[Sentence] = []
        self._open: Sentence | None = None
        self._section = self._paragraph = 0
        self._heading: Sentence | None = None
        self._intro: Sentence | None = None
        self._in_heading = self._after_gap = False

    def prose(self, text: str) -> None:
        done = 0
        for boundary in _BOUNDARY.finditer(text):
            kind, before = boundary.lastgroup, text[max(done, boundary.start() - 12) : boundary.start()]
            if kind == "stop" and (self._in_heading or _ABBREVIATION.search(before)):
                continue
            self._words(text[done : boundary.end() if kind == "stop" else boundary.start()])
            done = boundary.end()
            if kind == "gap":
                self._after_gap = True
                continue
            self._open = None
            if kind == "item":
                self._after_gap = False
                self._intro = self._intro or (self.done[-1] if self.done else None)
            elif kind != "stop":
                self._paragraph += 1
                self._intro, self._in_heading = None, kind == "heading"
            if kind == "heading":
                self._section += 1
                self._heading = None
                self._heading = self._sentence()
        self._words(text[done:])

    def formula(self, items: list[Clause | str], display: bool) -> None:
        # A display belongs to the words that lead to it, across a blank line.
        self._after_gap &= not display
        for item in items:
            if item == ". ":
                self._open = None
            elif self._open or isinstance(item, Clause) or item.strip(" ,;"):
                self._sentence().items.append(item)
        if self._open and display:
            self._open.items.append(" ")

    def _words(self, text: str) -> None:
        start = text.strip(" \t\n\f")[:1]
        if self._open and self._after_gap and (start.islower() or start in ",;"):
            self._after_gap = not start
        last = self._open.items[-1] if self._open and self._open.items else None
        if isinstance(last, Clause) and last.relations and _NEW_SENTENCE.match(text):  # the full stop was left out
            self._open = None
        if start:
            self._sentence().items.append(text)

    def _sentence(self) -> Sentence:
        if self._after_gap:
            self._paragraph += 1
            self._open, self._intro, self._after_gap = None, None, False
        if not self._open or len(self._open.items) > LONGEST_SENTENCE:
            self._open = Sentence(self._section, self._paragraph, self._heading, self._intro)
            self.done.append(self._open)
        return self._open
