"""Markdown, notebooks and plain text as passages: the prose and its mathematics, without the code."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from symneuron.documents import source
from symneuron.documents.macros import Macro, Macros
from symneuron.documents.source import Closers, Directive, LineCounter, Passage, Place, blank
from symneuron.errors import SymneuronError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#\"'-]+:|#).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_MYST_MACRO = re.compile(r"""^[ \t]+['"]?(\\[A-Za-z]+)['"]?:[ \t]*['"]?(.*?)['"]?$""", re.MULTILINE)
_MAY_HOLD_BLOCKS = re.compile(r"```|~~~|^(?: {4}| {0,3}\t| {0,3}>)|^ {0,3}(?:===|---)|^ *(?:[-*+]|\d+[.)]) {5}", re.M)
_MATH_FENCE = re.compile(r"\{?math\}?(?:\s|$)|\{=(?:la)?tex\}")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:(?!algorithm)\w+|admonition|note|tip|hint|important|warning|caution|attention|danger|error|seealso"
    r"|dropdown|margin|sidebar|exercise|solution|tab-item|tab-set|card)\}"
)
_OPTION = re.compile(r"\s*(?::[\w-]+:|label:|---\s*$)")
_HIDDEN = re.compile(
    r"(?P<math>\$`(?P<github>[^`]{1,5000})`\$|(?:\{math\}|:math:)`(?P<role>[^`]{1,5000})`)"
    r"|(?P<ticks>`{1,20})|(?P<comment><!--)|(?P<struck>~~(?=[^\s~]))"
    r"|<(?P<tag>pre|code|script|style|del|s|strike)(?=[\s>])(?![^>]{0,40}math/tex)"
    r"|\{%-?\s*(?P<liquid>highlight|comment)\b|^(?P<remark>%[ \t].*|\[//\]:.*)|\\[\\`]",
    re.MULTILINE,
)
_HEADING = re.compile(r"^ {0,3}(?:#{1,6}[ \t](.*)|<h[1-6][^>\n]{0,200}>(.*))", re.MULTILINE)
_ITEM = re.compile(r"^[ \t]{0,20}(?=[-*+•|][ \t]|\d{1,3}[.)][ \t])", re.MULTILINE)
INCLUDE = re.compile(r"\{\{<\s*include\s+([^\s>]+)|\{%-?\s*include(?:_relative)?\s+([^\s%]+)|\{include\}[ \t]+(\S+)")


def markdown(typed: str, place: Place, macros: Macros) -> Passage:
    text = source.plain_forms(typed)
    if front := _FRONT_MATTER.match(text):
        for name, body in _MYST_MACRO.findall(front[0]):
            macros.define(name, Macro(body, max(map(int, re.findall(r"#([1-9])", body)), default=0)))
        macros.expand(front[0], place)
        text = blank(front[0]) + text[front.end() :]
    text, directives = _without_inline_code(_without_code_blocks(text), place)
    text = _HEADING.sub(lambda match: source.HEADING + (match[1] or match[2] or "") + source.END_OF_HEADING, text)
    return Passage(place, _ITEM.sub(source.ITEM, text), typed.split("\n"), True, directives)


def plain_text(typed: str, place: Place) -> Passage:
    text, directives = _without_inline_code(source.plain_forms(typed), place)
    return Passage(place, _ITEM.sub(source.ITEM, text), typed.split("\n"), True, directives)


def notebook(typed: str, file: str, macros: Macros) -> Iterator[Passage]:
    try:
        content = json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise SymneuronError(f"not a notebook: its JSON is broken ({error})") from None
    cells = content.get("cells") if isinstance(content, dict) else None
    if not isinstance(cells, list):
        raise SymneuronError("not a notebook of format 4: it has no list of cells")
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise SymneuronError(f"not a notebook: cell {number} is not an object")
        if cell.get("cell_type") == "markdown":
            lines = cell.get("source")
            if not isinstance(lines, str | list) or not all(isinstance(line, str) for line in lines):
                raise SymneuronError(f"not a notebook: the source of cell {number} is not text")
            yield markdown("".join(lines), Place(file, 1, number), macros)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")


def _without_code_blocks(text: str, depth: int = 0) -> str:
    if not _MAY_HOLD_BLOCKS.search(text):
        return text
    lines = text.split("\n")
    seen, in_display = 0, False
    for token in _block_parser().parse(text):
        if not token.map:
            continue
        first, end = token.map
        # Markdown knows nothing of $$: an indented or underlined row of a display is neither code nor a heading.
        in_display ^= sum(line.count("$$") for line in lines[seen:first]) % 2 == 1
        seen = max(seen, first)
        block = lines[first:end]
        if token.type == "fence":
            inside = token.content.split("\n")[: token.content.count("\n") + (not token.content.endswith("\n"))]
            lines[first:end] = [*_fence(token.info.strip(), inside, depth), *["\f"] * len(block)][: len(block)]
        elif in_display:
            continue
        elif token.type == "code_block" and not re.match(r"\s*(?:\\begin\{|\\end\{|&)", block[0]):
            lines[first:end] = ["\f"] * len(block)
        elif token.type == "blockquote_open":
            lines[first:end] = [re.sub(r"^ {0,3}> ?", "", line) for line in block]
        elif token.type == "heading_open" and token.markup in "=-" and len(block) == 2 and "$" not in block[0]:
            lines[first:end] = [f"# {block[0]}", ""]
    return "\n".join(lines)


def _fence(info: str, inside: list[str], depth: int) -> list[str]:
    """What stands for a fenced block, from its opening line on."""
    inside = ["\f" if _OPTION.match(line) else line for line in inside]
    if _MATH_FENCE.match(info) and inside:
        opener, closer = ("", "") if info.startswith("{=") else ("$$", "$$")
        return [opener, *inside[:-1], inside[-1], closer]
    if (kind := _PROSE_FENCE.match(info)) and depth < 5:
        title = f"{source.BREAK}{kind[0][1:-1].removeprefix('prf:')}{info[kind.end() :]}:"
        return [title, *_without_code_blocks("\n".join(inside), depth + 1).split("\n")]
    return []


def _without_inline_code(text: str, start: Place) -> tuple[str, list[Directive]]:
    parts: list[str] = []
    directives: list[Directive] = []
    counter, closers, done, position = LineCounter(text, start), Closers(text), 0, 0
    while match := _HIDDEN.search(text, position):
        position, replacement = match.end(), None
        if match["math"]:
            replacement = f"\\({match['github'] or match['role']}\\)"
        elif match["remark"]:
            directives += source.directive(match[0].lstrip("%"), counter.at(match.start()))
        elif match["ticks"] or match["struck"]:
            closer = closers.after(f"(?<!`){match[0]}(?!`)" if match["ticks"] else r"(?<=[^\s~])~~", position)
            paragraph = closers.after(r"\n[ \t]*\n", position)
            if not closer or (paragraph and paragraph.start() < closer.start()):
                continue
            position = closer.end()
        elif match["comment"] or match["tag"] or match["liquid"]:
            ending = "-->" if match["comment"] else f"</{match['tag']}>" if match["tag"] else r"\{%-?\s*end[hc]\w+"
            if not (closer := closers.after(ending, position)):
                continue
            directives += source.directive(text[position : closer.start()], counter.at(match.start()))
            position = closer.end()
        else:
            continue
        parts += [text[done : match.start()], replacement or blank(text[match.start() : position])]
        done = position
    return "".join([*parts, text[done:]]), directives
