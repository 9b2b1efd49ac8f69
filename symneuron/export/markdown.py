r"""Markdown that GitHub, Quarto, MyST and Jupyter all read alike.

GitHub applies Markdown's rules inside a formula before it typesets it. So formulas are written with nothing that those
rules change: no backslash before punctuation, no *, and no _ that could open an emphasis.

>>> print(formula(r"\|\hat{y}_{i}\| \, x^{*}"))
\Vert \hat{y} _ {i}\Vert \thinspace x^{\ast }
"""

import base64
import re
from collections.abc import Iterator, Sequence

from symneuron.export.arranging import Lines, arranged
from symneuron.export.blocks import Block, Files, Grid, Heading, Lead, Math, Paragraph, Picture, Text, Unit
from symneuron.export.words import Words

_WIDTH = 42.0
_COMMANDS = {r"\\": r"\cr", r"\{": r"\lbrace", r"\}": r"\rbrace", r"\|": r"\Vert", r"\,": r"\thinspace", "*": r"\ast"}
_COMMANDS |= {r"\;": "", "|": r"\vert"}
_FRAGILE = re.compile(r"(\\[\\{}|,;]|[*|]) ?")
_MARKUP = re.compile(r"[\\`*_{}\[\]<>#&$|~@^]")
# What opens a list, a rule, or one of MyST's comments, fences and targets: the last character of each match is escaped.
_BLOCK_START = re.compile(r"^(?:[-+=%:]|\d+[.)](?= |$)|\(.*\)=$)")
# \[ and \\ open formulas in some readers, and Jupyter pairs up even escaped dollars unless a tag stands between them.
_ESCAPES = {"[": "&#91;", "]": "&#93;", "\\": "&#92;", "<": "&lt;", ">": "&gt;", "&": "&amp;"}
_ESCAPES |= {"$": r"<span>\$</span>"}
_SAFE_IN_TEXT = re.compile(r"[^\\`*_{}\[\]<>#&$|~^%]*")


def data_address(picture: Picture, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture.image(kind)).decode()}"


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: _ESCAPES.get(match[0], f"\\{match[0]}"), re.sub(r"\s+", " ", text))


def formula(tex: str) -> str:
    tex = _FRAGILE.sub(lambda match: f"{_COMMANDS[match[1]]} ", tex)
    return re.sub(r" +", " ", re.sub(r"(?<![A-Za-z0-9])_", " _ ", tex)).strip()


def inline(text: Text) -> str:
    return _BLOCK_START.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", "".join(map(_inline, text)).strip())


def _inline(piece: str | Math | Lead) -> str:
    if isinstance(piece, str):
        return escaped(piece)
    return f"${formula(piece.tex)}$" if isinstance(piece, Math) else f"*{escaped(piece.text)}*"


def markdown(blocks: Sequence[Block], words: Words, files: Files = data_address, title: str = "") -> str:
    heading = [f"# {escaped(title)}"] if title else []
    level = 2 if title and not any(isinstance(block, Heading) for block in blocks) else 3
    return "\n\n".join([*heading, *(text for block in blocks for text in _block(block, words, files, level))]) + "\n"


def _block(block: Block, words: Words, files: Files, level: int) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"## {escaped(block.title)}"
    elif isinstance(block, Unit):
        yield f"{'#' * level} {escaped(words.heading(block))}"
        for part in (*block.statement, *block.argument):
            yield from _block(part, words, files, level)
    elif isinstance(block, Paragraph):
        yield inline(block.text)
    elif isinstance(block, Picture):
        yield f"![{escaped(block.caption)}]({files(block, 'png')})"
    elif isinstance(block, Grid):
        if block.caption.strip():
            yield f"**{escaped(block.caption.strip())}**"
        head, *rows = [f"| {' | '.join(map(inline, row))} |" for row in (block.head, *block.rows)]
        yield "\n".join([head, "|" + "--:|" * len(block.head), *rows])
    else:
        for lines in arranged(block, _WIDTH):
            yield from _display(lines)


def _display(lines: Lines) -> Iterator[str]:
    r"""Readers disagree about special characters in \text, so such a reason goes below, as does a long one."""
    rows, notes = list[str](), list[str]()
    for row in lines.rows:
        reason = " ".join(row.reason.split())
        if lines.lines_of(reason) > 2 or not _SAFE_IN_TEXT.fullmatch(reason):
            notes.append(f"{'†' * (len(notes) + 1)} {escaped(reason)}")
            reason = "†" * len(notes)
        cells = f"{formula(row.left)} &{formula(row.right)}".strip() if lines.aligned else formula(row.right)
        rows.append(cells + (rf" && \text{{{reason}}}" if reason else ""))
    body = " \\cr\n".join(rows)
    if lines.aligned or len(rows) > 1:
        name = "aligned" if lines.aligned else "gathered"
        body = f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"
    yield f"$$\n{body}\n$$"
    yield from notes
