"""The parts of a document, before any format is chosen. A `str` in them is always plain text, never markup."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symneuron.errors import TooLarge
from symneuron.notation import latex
from symneuron.terms import Term

LONGEST_FORMULA = 10_000  # characters of LaTeX: some ten pages


@dataclass(frozen=True)
class Math:
    tex: str

    @classmethod
    def of(cls, term: Term) -> Math:
        tex = latex(term)
        if len(tex) > LONGEST_FORMULA:
            raise TooLarge(f"{tex[:60]}… is too long to typeset; give names to its parts in `given`")
        return cls(tex)


@dataclass(frozen=True)
class Lead:
    """The words that open a paragraph, such as “Proof.”"""

    text: str


Inline = str | Math | Lead
Text = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Display:
    """Formulas set off from the text, with commas between them."""

    formulas: Sequence[Math]
    end: str = "."


@dataclass(frozen=True)
class Link:
    """One step of a chain, in LaTeX. It goes on from the step before if `left` is empty."""

    left: str
    sign: str  # empty for a statement that has no two sides
    right: str
    reason: str = ""


@dataclass(frozen=True)
class Chain:
    links: Sequence[Link]


@dataclass(frozen=True)
class Grid:
    caption: str
    head: Sequence[Text]
    rows: Sequence[Sequence[Text]]

    def pages(self, most: int) -> list[Grid]:
        """In parts of at most this many rows, each under the same head."""
        return [replace(self, rows=self.rows[k : k + most]) for k in range(0, len(self.rows), most)]


@dataclass(frozen=True)
class Picture:
    caption: str
    image: Callable[[str], bytes]  # from "png" or "pdf" to the contents of such a file


Files = Callable[[Picture, str], str]  # keeps a picture as a file of this type, and gives its path
Part = Paragraph | Display | Chain


@dataclass(frozen=True)
class Unit:
    """A theorem, an erratum, an exercise or the like: what it states, then its argument."""

    kind: str  # a key of words.toml
    title: str
    statement: Sequence[Part]
    argument: Sequence[Part] = ()
    source: object = None  # what a notebook checks again


Block = Heading | Part | Grid | Picture | Unit
