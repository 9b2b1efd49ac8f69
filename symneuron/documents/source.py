"""The files of a project, and the stretches of text that every format is reduced to."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from symneuron.errors import SymneuronError, TooLarge

LARGEST_FILE = 32 * 2**20

# Each reader writes the structure of its format into the text with these marks.
HEADING, END_OF_HEADING, ITEM, BREAK = "\x01", "\x02", "\x03", "\x04"
MARKS = HEADING + END_OF_HEADING + ITEM + BREAK

_PLAIN_FORMS = {
    **dict.fromkeys([*range(9), *range(11, 32), 0x85, 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F], " "),
    **dict.fromkeys([0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF, *range(0xD800, 0xE000)]),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([0x2018, 0x2019], "'"),
}
_UNUSUAL = re.compile(f"[{''.join(map(chr, _PLAIN_FORMS))}]")
_DIRECTIVE = re.compile(r"\s*symneuron:\s*(\S*)(.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Place:
    """Lines and cells count from 1; in a notebook, lines count within the cell."""

    file: str
    line: int = 1
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.cell is None else f"{self.file}:cell {self.cell}:{self.line}"

    def below(self, lines: int) -> "Place":
        return Place(self.file, self.line + lines, self.cell) if lines else self


@dataclass(frozen=True, slots=True)
class Directive:
    """A comment `symneuron: VERB ARGUMENT`."""

    place: Place
    verb: str
    argument: str


@dataclass(frozen=True, slots=True)
class Trouble:
    """Input that was not read. A mere warning leaves the exit status alone."""

    place: Place
    message: str
    warning: bool = False


@dataclass
class Passage:
    """Text with its code and comments taken out. Every line is where it was."""

    place: Place
    text: str
    lines: list[str]  # the whole file or cell, as typed
    markdown: bool = False
    directives: list[Directive] = field(default_factory=list)


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise SymneuronError("no such file")
        if path.stat().st_size > LARGEST_FILE:
            raise TooLarge(f"the file is larger than {LARGEST_FILE >> 20} MB; split it, or clear its outputs")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise SymneuronError(f"byte 0x{byte:02x} on line {line} is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise SymneuronError(f"cannot read the file: {error.strerror}") from None


def plain_forms(text: str) -> str:
    """The text with one kind of space, dash and apostrophe, and no invisible characters."""
    return _UNUSUAL.sub(lambda match: _PLAIN_FORMS[ord(match[0])] or "", text.replace("\r\n", "\n"))


def blank(text: str) -> str:
    """What stands in for removed text: as many lines, none of them empty, since an empty line ends a paragraph."""
    return "\f" + "\n\f" * text.count("\n")


def directive(comment: str, place: Place) -> list[Directive]:
    match = _DIRECTIVE.match(comment)
    return [Directive(place, match[1], match[2].strip())] if match else []


def project_of(path: Path) -> Path:
    """The enclosing git repository, or else the folder itself, or the folder of a file."""
    folder = Path(os.path.realpath(path if os.path.isdir(path) else path.parent))
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)


def find_included(names: list[str], folders: list[Path], root: Path) -> Path:
    """The first of these files that exists, provided that it lies within the project."""
    outside = False
    for path in (folder / name for folder in folders for name in names):
        try:
            if not path.resolve().is_relative_to(root):
                outside = True
            elif path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):  # too long a name, or a loop of links
            continue
    raise SymneuronError("it lies outside the project; --root widens that" if outside else "there is no such file")


class LineCounter:
    """Places of increasing offsets in a text, in linear time over all."""

    def __init__(self, text: str, start: Place) -> None:
        self._text, self.place, self._offset = text, start, 0

    def at(self, offset: int) -> Place:
        self.place = self.place.below(self._text.count("\n", self._offset, offset))
        self._offset = offset
        return self.place


class Closers:
    """Finds closing delimiters from increasing offsets. It remembers, so that unclosed openers cost one scan in all."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found: dict[str, re.Match[str] | None] = {}

    def after(self, pattern: str, offset: int) -> re.Match[str] | None:
        known = self._found.get(pattern)
        if pattern not in self._found or (known and known.start() < offset):
            known = self._found[pattern] = re.compile(pattern).search(self._text, offset)
        return known
