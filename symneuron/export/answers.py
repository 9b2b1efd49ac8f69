r"""A student's text as numbered lines of mathematics.

>>> list(lines("$$x^2 + 2x\n  + 1 \\\\ &= (x + 1)^2.$$"))
[(1, 'x^2 + 2x + 1'), (3, '= (x + 1)^2')]
"""

import re
from collections.abc import Iterator

_FRAME = re.compile(r"\$|(?<!\\)\\[\[\]()]|\\(?:begin|end)\{(?:align|aligned|equation|gather|gathered|split)\*?\}")
_PIECE = re.compile(r"\\begin\{|\\end\{|\\\\|\\[{}&]|[{}&\n]")
_UNFINISHED = re.compile(r"(?:[-+*/=<>≤≥≈·×(]|\\(?:cdot|times|leq?|geq?|approx))$")
_CONTINUATION = re.compile(r"[+*/·×)]|\\(?:cdot|times)\b")
_RELATION = re.compile(r"[=<>≤≥≈]|\\(?:leq?|geq?|lt|gt|approx)(?![A-Za-z])")


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number among the lines that are not empty. A line that breaks off at an operator goes on."""
    held = (0, "")
    for number, row in enumerate(filter(None, map(str.strip, _rows(_FRAME.sub("", text)))), 1):
        if held[1] and (_UNFINISHED.search(held[1]) or _CONTINUATION.match(row)):
            held = held[0], f"{held[1]} {row}"
            continue
        if held[1]:
            yield held[0], _without_stop(held[1])
        held = number, row
    if held[1]:
        yield held[0], _without_stop(held[1])


def _rows(text: str) -> Iterator[str]:
    """Split at line ends and drop alignment marks, except inside braces, cases and matrices."""
    row, done, depth = "", 0, 0
    for match in _PIECE.finditer(text):
        piece = match[0]
        depth += {"{": 1, "}": -1, r"\begin{": 2, r"\end{": 0}.get(piece, 0)
        if depth <= 0 and piece in ("&", "\n", "\\\\"):
            row, done = row + text[done : match.start()], match.end()
            if piece != "&":
                yield row
                row = ""
    yield row + text[done:]


def _without_stop(line: str) -> str:
    return re.sub(r"(?<![.\\])(?<!\\right)[.,;]$", "", line)


def goes_on(line: str) -> bool:
    """Whether it starts with a relation, and so with the line before as its left side."""
    return bool(_RELATION.match(line))
