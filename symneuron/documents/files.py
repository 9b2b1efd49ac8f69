"""Which reader takes which file, and which files a folder holds."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from symneuron.documents import latex, markdown, source
from symneuron.documents.macros import Macros
from symneuron.documents.source import Passage, Place, Trouble
from symneuron.errors import SymneuronError

MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".myst")
LATEX = (".tex", ".ltx", ".latex")
SUFFIXES = (*MARKDOWN, *LATEX, ".ipynb", ".txt")
_GENERATED = ("node_modules", "site-packages", "_build", "_site", "__pycache__")


@dataclass(frozen=True)
class Document:
    path: Path
    root: Path  # nothing outside this folder is included
    macro_files: tuple[Path, ...] = ()


def documents(paths: Iterable[Path], root: Path | None = None, macro_files: Iterable[Path] = ()) -> list[Document]:
    """The documents that these files and folders hold, each once: a chapter goes with the book that includes it."""
    found: dict[Path, Document] = {}
    macro_files = tuple(macro_files)
    for path in paths:
        project = root.resolve() if root else source.project_of(path)
        for file in _walk(path, project) if os.path.isdir(path) else [path]:
            found.setdefault(Path(os.path.realpath(file)), Document(file, project, macro_files))
    for key, document in list(found.items()) if len(found) > 1 else []:
        if key in found and document.path.suffix.lower() in LATEX:
            for included in latex.included_files(document.path, document.root):
                found.pop(included, None)
    return list(found.values())


def _walk(folder: Path, project: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _GENERATED)
        for path in (Path(parent, name) for name in sorted(files) if name.lower().endswith(SUFFIXES)):
            if not path.is_symlink() or Path(os.path.realpath(path)).is_relative_to(project):
                yield path


def passages(document: Document, macros: Macros, troubles: list[Trouble]) -> Iterator[Passage]:
    path, place = document.path, Place(os.path.normpath(document.path))
    reader = latex.LatexReader(path, document.root, macros, troubles)
    for file in document.macro_files:
        reader.learn_macros(file)
    suffix = path.suffix.lower()
    if suffix in LATEX:
        yield from reader.passages(path)
        return
    typed = source.read_text(path)
    if suffix == ".ipynb":
        yield from markdown.notebook(typed, place.file, macros)
    elif suffix in MARKDOWN:
        for match in markdown.INCLUDE.finditer(typed):
            name = (match[1] or match[2] or match[3]).lstrip("/")
            # An included page is checked on its own: only its macros matter here.
            with suppress(SymneuronError):
                folders = [path.parent, document.root, document.root / "_includes"]
                reader.learn_macros(source.find_included([name], folders, document.root))
        yield markdown.markdown(typed, place, macros)
    else:
        yield markdown.plain_text(typed, place)
