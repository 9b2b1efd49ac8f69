"""Finds the formulas of a passage by their delimiters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from symneuron.documents.macros import Macros
from symneuron.documents.source import MARKS, Closers, LineCounter, Passage, Place

DISPLAYS = r"(?:equation|align|alignat|flalign|aligned|gather|gathered|multline|eqnarray|displaymath|math|dmath|split)"
_OPENER = re.compile(
    rf"\\begin\s*\{{(?P<environment>{DISPLAYS}\*?)\}}|\$\$?|\\\\\[(?=[\d.]+[a-z]{{2}}\])|\\\\?[(\[]"
    r"|(?P<liquid>\{%-?\s*(?:math|m|katex)\b[^%]{0,40}%\})|(?P<script><script type=.math/tex[^>]{0,40}>)|\\[\\$]"
)
_CLOSERS = {
    "$": r"(?<![^\\]\\)\$",
    "$$": r"\$\$",
    "\\(": r"\\\)",
    "\\[": r"\\\]",
    "\\\\(": r"\\\\\)",
    "\\\\[": r"\\\\\]",
}
_TEXT_WITH_MATH = re.compile(r"\\(?:text\w{0,6}|mbox)\s*\{[^{}]*\Z")
_LONGEST_NESTING = 2000
_PROSE = re.compile(r"[^\W\d_]{2,}[,.]?\s+[^\W\d_]{2,}|\s[^\W\d_]{2,}[,.]?\s+\Z")
_ESCAPES = {"\\_": "_", "\\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " ", "\\\\\\\\": "\\\\"}
_ESCAPE = re.compile(
    r"\\\\\\\\|\\\\[{}|,;!](?![A-Za-z]*\})|\\\\|\\[_*]|(?:(?<=\\left)|(?<=\\right))\\[()\[\]]|&(?:lt|gt|amp|nbsp);"
)
_UNMARKED = dict.fromkeys(map(ord, MARKS + "\f"), " ")


@dataclass(frozen=True, slots=True)
class Formula:
    place: Place
    text: str  # without its delimiters, and with macros expanded
    display: bool


def prose_and_formulas(passage: Passage, macros: Macros) -> Iterator[str | Formula]:
    text = passage.text
    counter, closers, done, position = LineCounter(text, passage.place), Closers(text), 0, 0

    def expanded(part: str, offset: int) -> str:
        return macros.expand(part, counter.at(offset)) if passage.markdown and "\\" in part else part

    while opener := _OPENER.search(text, position):
        position = opener.end()
        if not (closer := _closer(opener, closers, passage)):
            continue
        inside = text[position : closer.start()]
        if opener["environment"]:
            inside = text[opener.start() : closer.end()]
        elif passage.markdown and _is_prose(opener[0], inside, text[closer.end() : closer.end() + 1]):
            continue
        yield expanded(text[done : opener.start()], done)
        if passage.markdown:
            inside = expanded(_unescaped(inside), opener.start())
        if inside.strip():
            inline = opener[0] in ("$", "\\(", "\\\\(")
            yield Formula(counter.at(opener.start()), inside.translate(_UNMARKED), not inline)
        done = position = closer.end()
    yield expanded(text[done:], done)


def _closer(opener: re.Match[str], closers: Closers, passage: Passage) -> re.Match[str] | None:
    if opener["environment"]:
        return closers.after(rf"\\end\s*\{{{re.escape(opener['environment'])}\}}", opener.end())
    if opener["liquid"] or opener["script"]:
        return closers.after(r"\{%-?\s*(?:endmath|em|endkatex)\s*-?%\}|</script>", opener.end())
    if opener[0] not in _CLOSERS or (opener[0].startswith("\\\\") and not passage.markdown):
        return None
    closer = closers.after(_CLOSERS[opener[0]], opener.end())
    if closer and opener[0] == "$" and passage.text.find("{", opener.end(), closer.start()) >= 0:
        closer = _past_inner_mathematics(closer, opener.end())
    # A delimiter that was left open must not swallow the text up to the next formula.
    boundary = r"\n[ \t]*\n|\x01" if opener[0] in ("$", "\\(", "\\\\(") else r"\x01|\n[ \t]*\n[A-Z]?[a-z]+ [a-z]+ [a-z]"
    end = closers.after(boundary, opener.end())
    return None if closer and end and end.start() < closer.start() else closer


def _past_inner_mathematics(closer: re.Match[str], start: int) -> re.Match[str]:
    """Mathematics nests in \\text{...}, and its dollars close nothing."""
    text, end = closer.string, closer.end() + _LONGEST_NESTING
    candidates = closer.re.finditer(text, closer.start(), end)
    for candidate in islice(candidates, 0, 20, 2):
        if not _TEXT_WITH_MATH.search(text, max(start, candidate.start() - 200), candidate.start()):
            return candidate
    return closer


def _is_prose(opener: str, inside: str, following: str) -> bool:
    """Whether the delimiters are currency signs, or brackets that Markdown escaped."""
    if opener == "$" and following.isdigit() and inside[:1].isdigit():
        return "\\" not in inside
    spaced = inside[:1].isdigit() or inside[:1].isspace() or inside[-1:].isspace()
    return (opener == "\\[" or (opener == "$" and spaced)) and not re.search(r"[\\^_]", inside) and _has_words(inside)


def _has_words(text: str) -> bool:
    return bool(_PROSE.search(text[:300])) and ("=" not in text or bool(re.search(r"[^\W\d_]{3}", text)))


def _unescaped(formula: str) -> str:
    if re.search(r"\\\\[A-Za-z]{2}", formula) and not re.search(r"(?<!\\)\\[A-Za-z]", formula):
        formula = formula.replace("\\\\", "\\")
    return _ESCAPE.sub(lambda match: _ESCAPES.get(match[0], match[0][match[0] != "\\\\" :]), formula)
