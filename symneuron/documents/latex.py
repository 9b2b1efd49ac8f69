"""LaTeX files as passages: what is typeset, with macros expanded and included files in their place."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from symneuron.documents import source
from symneuron.documents.macros import Macros, argument, option
from symneuron.documents.source import Closers, Directive, LineCounter, Passage, Place, Trouble, blank
from symneuron.errors import SymneuronError

DEEPEST_INPUT = 20
MOST_READINGS = 10  # of one file, which bounds a tree of files that each include the next many times

_VERBATIM = r"(?:[vV]erbatim|BVerbatim|lstlisting|minted|comment|alltt|filecontents|tikzpicture|algorithmic|pycode)\*?"
_HIDDEN = re.compile(
    rf"\\begin\s*\{{(?P<environment>{_VERBATIM})\}}"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?|mintinline\{\w+\}|url|href)(?P<fence>[^A-Za-z\s])"
    r"|(?P<off>\\iffalse\b|\\if0)|\\let\s*\\[A-Za-z@]+\s*=?\s*\\iffalse|(?P<comment>%.*)|\\[\\%]"
)
_CONDITIONAL = re.compile(r"\\[\\%]|%.*|\\(?:if(?!f\b|thenelse)[A-Za-z]*|fi\b|else\b)")
_INCLUDE = re.compile(
    r"\\(?P<how>input|include|subfile|usepackage|RequirePackage)(?:\[[^\]]{0,200}\])?\s*\{(?P<name>[^{}#\\]{1,300})\}"
    r"|\\input[ \t]+(?P<bare>[\w./-]{1,300})"
)
_STRUCTURE = re.compile(
    r"\\(?:(?P<heading>part|chapter|(?:sub)*section|paragraph|frametitle)\b\*?|(?P<frame>begin\s*\{frame\})"
    r"|(?P<item>item\b)|(?P<code>texttt|sout|st)\b|par\b"
    r"|(?:begin|end)\s*\{(?P<block>theorem|lemma|proof|example|exercise|problem|question|solution|remark|frame)\*?\})"
)
_BEGIN, _END = re.compile(r"\\begin\s*\{document\}"), re.compile(r"\\end\s*\{document\}|^\\endinput\b", re.MULTILINE)


class LatexReader:
    def __init__(self, main: Path, root: Path, macros: Macros, troubles: list[Trouble]) -> None:
        self._root, self._macros, self._troubles = root, macros, troubles
        self._folders = [main.parent]
        self._open: list[Path] = []
        self._readings: dict[Path, int] = {}

    def passages(self, path: Path) -> Iterator[Passage]:
        typed = source.read_text(path)
        if not self._open and "\\documentclass" not in typed and (main := _main_file(path, self._root)):
            self._folders.append(main.parent)
            self.learn_macros(main)
        return self._read(path, typed, preamble_only=False)

    def learn_macros(self, path: Path) -> None:
        for _ in self._read(path, source.read_text(path), preamble_only=True):
            pass

    def _read(self, path: Path, typed: str, preamble_only: bool) -> Iterator[Passage]:
        start = Place(os.path.normpath(path))
        text, directives = typeset(source.plain_forms(typed), start)
        begin, end = _BEGIN.search(text), _END.search(text)
        body = begin.end() if begin else 0
        text = text[: body if preamble_only and begin else end.start() if end else len(text)]
        lines, counter, done = typed.split("\n"), LineCounter(text, start), 0
        stops = sorted([*_INCLUDE.finditer(text), *filter(None, [begin])], key=re.Match.start)
        self._open.append(path.resolve())
        for stop in [*stops, None]:
            place = counter.at(done)
            expanded = self._macros.expand(text[done : stop.start() if stop else None], place)
            if done >= body:
                yield Passage(place, _marked(expanded), lines, directives=directives)
                directives = []
            if stop and stop is not begin:
                for passage in self._included(stop, path, counter.at(stop.start())):
                    if done >= body:
                        yield passage
            done = stop.end() if stop else done
        self._open.pop()

    def _included(self, command: re.Match[str], parent: Path, place: Place) -> Iterator[Passage]:
        package = command["how"] in ("usepackage", "RequirePackage")
        for names in _file_names(command):
            try:
                path = source.find_included(names, [*self._folders, parent.parent], self._root)
            except SymneuronError as error:
                if not package:  # most packages belong to the TeX installation
                    self._troubles.append(Trouble(place, f"{command[0]} is not read: {error}", warning=True))
                continue
            resolved = path.resolve()
            self._readings[resolved] = self._readings.get(resolved, 0) + 1
            if self._readings[resolved] > (1 if package else MOST_READINGS):
                continue
            try:
                if resolved in self._open:
                    circle = " → ".join(file.name for file in [*self._open[self._open.index(resolved) :], path])
                    raise SymneuronError(f"it is circular: {circle}")
                if len(self._open) > DEEPEST_INPUT:
                    raise SymneuronError(f"files are nested more than {DEEPEST_INPUT} deep")
                passages = self._read(path, source.read_text(path), preamble_only=False)
            except SymneuronError as error:
                self._troubles.append(Trouble(place, f"{command[0]} is not read: {error}"))
                continue
            yield from (passage for passage in passages if not package)


def typeset(text: str, start: Place) -> tuple[str, list[Directive]]:
    """The text without comments, verbatim material and what is switched off; and the directives in its comments."""
    parts: list[str] = []
    directives: list[Directive] = []
    counter, closers, done, position = LineCounter(text, start), Closers(text), 0, 0
    while match := _HIDDEN.search(text, position):
        position = match.end()
        if match["comment"]:
            directives += source.directive(match[0].lstrip("%"), counter.at(match.start()))
        elif match["off"]:
            position = _end_of_branch(text, position)
        elif match["environment"] or match["fence"]:
            fence = rf"{re.escape(match['fence'].replace('{', '}'))}|(?=\n)" if match["fence"] else None
            closer = closers.after(fence or rf"\\end\s*\{{{re.escape(match['environment'])}\}}", position)
            position = closer.end() if closer else len(text)
        else:
            continue
        parts += [text[done : match.start()], blank(text[match.start() : position])]
        done = position
    return "".join([*parts, text[done:]]), directives


def _end_of_branch(text: str, start: int) -> int:
    depth = 0
    for match in _CONDITIONAL.finditer(text, start):
        if depth == 0 and match[0] in ("\\fi", "\\else"):
            return match.end()
        depth += match[0].startswith("\\if") - (match[0] == "\\fi")
    return len(text)


def _marked(text: str) -> str:
    parts, done = [], 0
    while match := _STRUCTURE.search(text, done):
        end, title = match.end(), ""
        if match["heading"] or match["frame"]:
            end = option(text, end)[1]
            if match["heading"] or text.startswith("{", end):
                title, end = argument(text, end)
            mark = source.HEADING + title + source.END_OF_HEADING
        elif match["code"]:
            mark, end = "", argument(text, end)[1]
        elif match["block"] and match[0].startswith("\\begin"):
            mark = f"{source.BREAK}{match['block']}: "
        else:
            mark = source.ITEM if match["item"] else source.BREAK
        parts += [text[done : match.start()], mark, "\n\f" * (text.count("\n", match.start(), end) - title.count("\n"))]
        done = end
    return "".join([*parts, text[done:]])


def _file_names(command: re.Match[str]) -> list[list[str]]:
    """For each file that the command asks for, the names that it may have."""
    if command["how"] in ("usepackage", "RequirePackage"):
        return [[f"{name.strip()}.sty"] for name in command["name"].split(",")]
    name = (command["name"] or command["bare"]).strip()
    return [[f"{name}.tex", name]]


def included_files(path: Path, root: Path) -> list[Path]:
    """The files that reading this one brings in, directly or not. Reading it reports what goes wrong."""
    found = [path.resolve()]
    for file in found:
        try:
            text = source.read_text(file)
        except SymneuronError:
            continue
        for command in _INCLUDE.finditer(typeset(text, Place(""))[0] if _INCLUDE.search(text) else ""):
            for names in _file_names(command):
                try:
                    included = source.find_included(names, [path.parent, file.parent], root).resolve()
                except SymneuronError:
                    continue
                if included not in found:
                    found.append(included)
    return found[1:]


def _main_file(chapter: Path, root: Path) -> Path | None:
    """The document, in this folder or above, that includes the chapter: its preamble has the chapter's macros."""
    for folder in chapter.resolve().parents:
        if not folder.is_relative_to(root):
            break
        for path in sorted(folder.glob("*.tex")):
            try:
                is_main = path.resolve().is_relative_to(root) and "\\documentclass" in source.read_text(path)
            except SymneuronError:
                continue
            if is_main and chapter.resolve() in included_files(path, root):
                return path
    return None
