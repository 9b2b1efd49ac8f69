"""A lecture, and its export to a file."""

import os
import re
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from symneuron.errors import SymneuronError
from symneuron.export import beamer, markdown, tex
from symneuron.export.blocks import Block, Files, Picture
from symneuron.export.exercise import Exercise
from symneuron.export.material import Item, Material, blocks_of
from symneuron.export.words import Words

FORMATS = ("tex", "beamer", "md", "html", "ipynb")
_BY_SUFFIX = {".tex": "tex", ".md": "md", ".qmd": "md", ".html": "html", ".htm": "html", ".ipynb": "ipynb"}


class Lecture(Material):
    """A title, then prose, sections, theorems, derivations, tables, plots and exercises, in the order given."""

    def __init__(self, title: str, *items: Item, language: str = "en") -> None:
        if not isinstance(title, str):
            raise SymneuronError(f"a lecture starts with its title, and {title!r} is not text")
        self.heading, self.items, self.language = title, items, Words(language).language

    def blocks(self, words: Words) -> Sequence[Block]:
        return [block for item in self.items for block in blocks_of(item, words)]

    def solutions(self) -> "Lecture":
        """The same, with each exercise solved."""
        solved = [item.solutions() if isinstance(item, Exercise | Lecture) else item for item in self.items]
        return Lecture(self.heading, *solved, language=self.language)

    def export(
        self, output: str | os.PathLike[str] | None = None, *, to: str | None = None, fragment: bool = False
    ) -> str:
        r"""The lecture in one of FORMATS, also written to `output`, whose suffix tells the format if `to` does not.

        `fragment` leaves out the title and the preamble, for \input. Nothing is written unless everything is proved.
        """
        path = None if output is None else Path(output)
        to, words, pictures = chosen_format(to, path, fragment), Words(self.language), _Pictures(path)
        text = _written(to, self.heading or words["lecture"], self.blocks(words), words, pictures, fragment)
        if path:
            _save({**pictures.files, path: text.encode(errors="replace")}, path)
        return text


def chosen_format(to: str | None, path: Path | None, fragment: bool) -> str:
    to = to or (_BY_SUFFIX.get(path.suffix.lower()) if path else None)
    if to not in FORMATS:
        problem = f"there is no format {to!r}" if to else "cannot tell the format"
        repair = f"choose one of {', '.join(FORMATS)} with --to (in Python, to=)"
        if path and path.suffix.lower() == ".pdf":
            repair += f"; for a PDF, export to {path.with_suffix('.tex')}, and run pdflatex on that"
        raise SymneuronError(f"{problem}; {repair}")
    if fragment and to not in ("tex", "md"):
        raise SymneuronError(f"a fragment is for tex or md; {to} is always a whole document")
    return to


def _written(to: str, title: str, blocks: Sequence[Block], words: Words, files: Files, fragment: bool) -> str:
    if to == "tex":
        return tex.fragment(blocks, words, files) if fragment else tex.document(title, blocks, words, files)
    if to == "beamer":
        return beamer.slides(title, blocks, words, files)
    if to == "md":
        return markdown.markdown(blocks, words, files, "" if fragment else title)
    if to == "html":
        from symneuron.export.page import page

        return page(title, blocks, words)
    from symneuron.export.notebook import notebook

    return notebook(title, blocks, words)


class _Pictures:
    """The files of a document's plots, in a folder beside it, held back until the whole export has succeeded."""

    def __init__(self, document: Path | None) -> None:
        self.document = document
        self.files: dict[Path, bytes] = {}

    def __call__(self, picture: Picture, kind: str) -> str:
        if self.document is None:
            raise SymneuronError("plots go into files beside the document; name it with -o (in Python, output=)")
        # The path goes into LaTeX and Markdown as it is.
        stem = re.sub(r"[^A-Za-z0-9]", lambda m: "-" if m[0].isascii() else f"{ord(m[0]):x}", self.document.stem)
        name = f"{stem}-figures/{len(self.files) + 1}.{kind}"
        self.files[self.document.parent / name] = picture.image(kind)
        return name


def _save(files: dict[Path, bytes], document: Path) -> None:
    """Write every file beside its place, and only then move them in, so that a full disk spoils none."""
    if document.is_dir() or not document.parent.is_dir():
        problem = "it is a folder" if document.is_dir() else f"there is no folder {document.parent}"
        raise SymneuronError(f"cannot write {document}: {problem}")
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            if path.exists() and not path.is_file():  # a device or a pipe
                path.write_bytes(content)
                continue
            target = path.resolve()
            target.parent.mkdir(exist_ok=True)
            draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
            drafts[draft] = target
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
        for draft, target in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise SymneuronError(f"cannot write {document}: {error.strerror}") from error
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
