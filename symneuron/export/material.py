"""What can go into a lecture, and the blocks that each such thing becomes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from symneuron.derivation import Derivation, Erratum, Theorem
from symneuron.display import Typeset
from symneuron.errors import SymneuronError
from symneuron.export import passages
from symneuron.export.blocks import Block, Heading, Paragraph
from symneuron.export.words import Words
from symneuron.export.worked import WorkedExample
from symneuron.verdict import Verdict


class Material(Typeset, ABC):
    """A table, a plot, an exercise or a whole lecture."""

    @abstractmethod
    def blocks(self, words: Words) -> Sequence[Block]: ...

    def step(self, number: int, words: Words) -> Sequence[Block]:
        raise SymneuronError(f"this {type(self).__name__} has no steps; leave out `step`")


class Section(Material):
    """A heading in a lecture."""

    def __init__(self, title: str) -> None:
        self.title = title

    def blocks(self, words: Words) -> Sequence[Block]:
        return [Heading(self.title)]


Item = str | Theorem | Erratum | Derivation | Verdict | Material


def blocks_of(item: object, words: Words) -> Sequence[Block]:
    match item:
        case Material():
            return item.blocks(words)
        case str():
            return [Paragraph([item])] if item.strip() else []
        case Theorem():
            return [passages.theorem(item, words)]
        case Erratum():
            return [passages.erratum(item, words)]
        case Derivation():
            return [passages.derivation(item, "example" if isinstance(item, WorkedExample) else "derivation", words)]
        case Verdict():
            return [passages.verdict(item, words)]
    raise SymneuronError(
        f"cannot typeset {item!r}; give prose, a theorem, a derivation, a table, a plot or an exercise"
    )
