"""One theorem, derivation, verdict or table as LaTeX or Markdown, whole or by step."""

from collections.abc import Sequence
from textwrap import indent

from symneuron.derivation import Derivation, Erratum, StepError, Theorem
from symneuron.errors import SymneuronError
from symneuron.export import markdown, passages, tex
from symneuron.export.blocks import Block, Picture, Unit
from symneuron.export.material import Material, blocks_of
from symneuron.export.numbering import require_step
from symneuron.export.words import Words


def as_latex(item: object, step: int | None, language: str) -> str:
    words = Words(language)
    return tex.fragment(_blocks(item, step, words), words, _no_files)


def as_markdown(item: object, step: int | None, language: str) -> str:
    words = Words(language)
    return markdown.markdown(_blocks(item, step, words), words, title=getattr(item, "heading", ""))


def for_jupyter(item: object) -> str:
    """What is unproved, unfinished or too long is shown as plain text, which says so."""
    try:
        return as_markdown(item, None, getattr(item, "language", "en"))
    except SymneuronError as error:
        has_text = isinstance(item, Theorem | Erratum | Derivation) or not isinstance(item, Material)
        failed = f"\n{error}" if isinstance(item, Derivation) and isinstance(error, StepError) else ""
        return indent(f"{item}{failed}" if has_text else str(error), "    ")


def _blocks(item: object, step: int | None, words: Words) -> Sequence[Block]:
    if step is None:
        return blocks_of(item, words)
    if isinstance(item, Material):
        return item.step(step, words)
    if isinstance(item, Theorem | Derivation):
        return passages.one_step(item.proof, step, words)
    (unit,) = blocks_of(item, words)
    assert isinstance(unit, Unit)
    require_step(step, range(1, len(unit.argument) + 1))
    return [unit.argument[step - 1]]


def _no_files(picture: Picture, kind: str) -> str:
    raise SymneuronError("in LaTeX a plot is a file of its own; write both with Lecture(...).export('notes.tex')")
