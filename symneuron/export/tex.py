r"""LaTeX notes: a fragment for \input, which needs amsmath, amssymb and graphicx, or a whole document."""

from collections.abc import Callable, Sequence

from symneuron.export.arranging import GUTTER, Lines, Row, arranged
from symneuron.export.blocks import Block, Files, Grid, Heading, Lead, Math, Paragraph, Part, Picture, Text, Unit
from symneuron.export.measure import size, text_width
from symneuron.export.tex_text import escaped, stand_ins
from symneuron.export.words import Words

# Each width is in ems, and a little less than the true one, since the sizes of formulas are estimates.
_FRAGMENT_WIDTH = 30.0  # fits the standard classes
_DOCUMENT_WIDTH = 37.5
_MOST_ROWS = 24  # of a table on one page
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_PROVED = ("theorem", "proved")


def inline(text: Text) -> str:
    return "".join(map(_inline, text))


def _inline(piece: str | Math | Lead) -> str:
    if isinstance(piece, str):
        return escaped(f".{piece}.")[1:-1]  # the dots keep the spaces at its ends
    return f"${piece.tex}$" if isinstance(piece, Math) else rf"\textit{{{escaped(piece.text)}}}"


def mathematics(
    lines: Lines, width: float, show: Callable[[Row, str], str] = lambda row, tex: tex, end: str = ""
) -> str:
    """A display. `show` wraps each cell, and `end` goes at the right margin of the last row."""
    rows = [_row(row, lines, show) for row in lines.rows]
    body = " \\\\\n".join(f"  {row}" for row in rows)
    if lines.width > width + 0.01:  # it has no joint to break at
        inner = "aligned" if lines.aligned else "gathered"
        return f"\\begin{{center}}{_SHRINK}{{$\\begin{{{inner}}}\n{body}\n\\end{{{inner}}}$}}\\end{{center}}"
    name = "align*" if lines.aligned else "gather*" if len(rows) > 1 else "equation*"
    tag = rf" \tag*{{{end}}}" if end else ""
    return f"\\begin{{{name}}}\n{body}{tag}\n\\end{{{name}}}"


def _row(row: Row, lines: Lines, show: Callable[[Row, str], str]) -> str:
    if not lines.aligned:
        return row.right
    cells = f"{show(row, row.left)} &".lstrip() + show(row, row.right)
    if not row.reason:
        return cells
    reason = escaped(row.reason)
    if lines.lines_of(row.reason) > 1:
        reason = rf"\parbox[t]{{{lines.margin:.1f}em}}{{\small\raggedright {_breakable(reason)}}}"
    else:
        reason = rf"\small {reason}"
    return f"{cells} && " + show(row, rf"\text{{{reason}}}")


def _breakable(tex: str) -> str:
    return tex.replace(r"\_", r"\_\allowbreak{}").replace("/", r"/\allowbreak{}")


def tabular(grid: Grid, width: float) -> str:
    head, *body = ["  " + " & ".join(map(inline, row)) + r" \\" for row in (grid.head, *grid.rows)]
    table = "\n".join([rf"\begin{{tabular}}{{{'r' * len(grid.head)}}}", r"  \hline", head, r"  \hline", *body])
    table += "\n  \\hline\n\\end{tabular}"
    needed = sum(max(map(width_of, column)) + GUTTER for column in zip(grid.head, *grid.rows, strict=True))
    return r"\renewcommand{\arraystretch}{1.2}" + "\n" + (f"{_SHRINK}{{{table}}}" if needed > width else table)


def width_of(text: Text) -> float:
    return sum(
        size(p.tex).width if isinstance(p, Math) else text_width(p if isinstance(p, str) else p.text) for p in text
    )


def preamble(title: str, body: str, words: Words) -> list[str]:
    language = words["babel"]
    return [
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{lmodern}",
        r"\usepackage{amsmath,amssymb,graphicx}",
        *([rf"\IfFileExists{{{language}.ldf}}{{\usepackage[{language}]{{babel}}}}{{}}"] * (language != "english")),
        *stand_ins(escaped(title) + body),
        rf"\title{{{escaped(title)}}}",
        r"\author{}",
        r"\date{}",
    ]


def fragment(blocks: Sequence[Block], words: Words, files: Files, width: float = _FRAGMENT_WIDTH) -> str:
    body = "\n\n".join(_block(block, words, files, width) for block in blocks)
    if not any(isinstance(block, Unit) for block in blocks):
        return body + "\n"
    return f"\\begingroup\\sloppy\\allowdisplaybreaks\\jot=5pt\n\n{body}\n\n\\endgroup\n"


def document(title: str, blocks: Sequence[Block], words: Words, files: Files) -> str:
    body = fragment(blocks, words, files, _DOCUMENT_WIDTH)
    start = [r"\documentclass[11pt,a4paper]{article}", r"\usepackage[margin=2.6cm]{geometry}"]
    lines = [*start, *preamble(title, body, words), r"\setlength{\parindent}{0pt}", r"\raggedbottom"]
    return "\n".join([*lines, r"\begin{document}", r"\maketitle", "", body, r"\end{document}", ""])


def _block(block: Block, words: Words, files: Files, width: float) -> str:
    if isinstance(block, Heading):
        return rf"\section{{{escaped(block.title)}}}"
    if isinstance(block, Unit):
        heading = rf"\subsubsection*{{{_breakable(escaped(words.heading(block)))}}}"
        body = _parts([*block.statement, *block.argument], width, r"$\square$" if block.kind in _PROVED else "")
        return f"{heading}\n{body}"
    if isinstance(block, Picture):
        return _captioned(rf"\includegraphics[width=0.7\linewidth]{{{files(block, 'pdf')}}}", block.caption)
    if isinstance(block, Grid):
        return "\n\n".join(_captioned(tabular(page, width), block.caption) for page in block.pages(_MOST_ROWS))
    return _parts([block], width)


def _captioned(content: str, caption: str) -> str:
    below = rf"\par\medskip\small {escaped(caption)}" if caption else ""
    start, end = r"\begin{center}\begin{minipage}{\linewidth}\centering", r"\end{minipage}\end{center}"
    return f"{start}\n{content}\n{below}{end}"


def _parts(parts: Sequence[Part], width: float, end: str = "") -> str:
    """A blank line next to a display would add space, so only two paragraphs have one between them."""
    pieces: list[str] = []
    for k, part in enumerate(parts):
        mark = end if k == len(parts) - 1 else ""
        if isinstance(part, Paragraph):
            gap = "\n\\smallskip\\noindent " * bool(k and isinstance(parts[k - 1], Paragraph))
            pieces.append(
                gap + inline(part.text) + (rf"\nobreak\hfill\penalty50\quad\null\nobreak\hfill{mark}" if mark else "")
            )
        else:
            pieces += [mathematics(lines, width, end=mark) for lines in arranged(part, width - 2 * bool(mark))]
    return "\n".join(pieces)
