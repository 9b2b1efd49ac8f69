r"""How much room printed LaTeX takes, in ems of Computer Modern, without running TeX.

>>> size(r"\frac{a + b}{2}").width < size("a + b + 2").width
True
>>> size(r"\frac{a + b}{2}").height > size("a + b + 2").height
True
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from symneuron.errors import TooLarge
from symneuron.notation.names import ACCENTS

TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
RELATIONS = frozenset([*"=<>", r"\leq", r"\geq", r"\neq", r"\approx", r"\in", r"\notin", r"\to", r"\implies", r"\iff"])
LINE = 1.2  # the height of a line of text
_LETTER = 0.5  # the mean width of a character of text
_SCRIPT = 0.78
_DEEPEST = 100  # TeX itself gives up at 255 groups

_OPERATORS = frozenset([*"+-", r"\times", r"\odot", r"\land", r"\lor", r"\cdot"])
_WIDTHS = {
    **dict.fromkeys("()[]", 0.39),
    **dict.fromkeys("ijlt", 0.38),
    **dict.fromkeys("|!.':", 0.28),
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys((r"\quad", r"\infty", r"\dots", "M", "W"), 1.08),
    **{",": 0.45, "m": 0.88, "w": 0.74, r"\,": 0.17, r"\;": 0.28, r"\qquad": 2.0, r"\nabla": 0.83, "&": 1.0},
    **{r"\implies": 2.2, r"\iff": 2.4, r"\to": 1.0, r"\cdot": 0.28, r"\ln": 1.0, r"\bmod": 2.4},
    **dict.fromkeys((r"\max", r"\min", r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\det", r"\lim"), 1.7),
    **dict.fromkeys((r"\tanh", r"\sinh", r"\cosh"), 2.1),
    **dict.fromkeys((r"\arctan", r"\arcsin", r"\arccos"), 2.9),
}
_WRAPPERS = frozenset(
    rf"\{name}" for name in ("mathrm", "mathbf", "mathbb", "mathcal", "operatorname", "text", "underline", *ACCENTS)
)


class Size(NamedTuple):
    width: float
    height: float = LINE


def text_width(text: str) -> float:
    return _LETTER * len(text)


@lru_cache(maxsize=4096)
def size(tex: str) -> Size:
    return _row(iter(TOKEN.findall(tex)), False, 0)[0]


def _row(tokens: Iterator[str], small: bool, depth: int) -> tuple[Size, str]:
    """The size up to the end of the group or cell, and the token that ends it."""
    if depth > _DEEPEST:
        raise TooLarge(f"a formula nested more than {_DEEPEST} deep cannot be typeset; give names to its parts")
    width, height, under, limits = 0.0, LINE, 0.0, False
    for token in tokens:
        if token in ("}", "&", "\\\\") or token.startswith(r"\end"):
            return Size(width, height), token
        if token in "^_":
            script = _atom(next(tokens, ""), tokens, True, depth)
            # Both scripts of a letter share their room, and the limits of a sum share it with the sign.
            width += max(0.0, _SCRIPT * script.width + 0.05 - under)
            under, height = max(under, _SCRIPT * script.width), max(height, LINE + 0.2)
            continue
        part = _atom(token, tokens, small, depth)
        limits = token in (r"\sum", r"\prod", r"\lim") and not small
        width, height, under = width + part.width, max(height, part.height), (part.width - 0.2) * limits
    return Size(width, height), ""


def _atom(token: str, tokens: Iterator[str], small: bool, depth: int) -> Size:
    if token == "{":
        return _row(tokens, small, depth + 1)[0]
    if token in _WRAPPERS:
        return _atom(next(tokens, ""), tokens, small, depth + 1)
    if token in (r"\frac", r"\binom"):
        above, below = (_atom(next(tokens, ""), tokens, small, depth + 1) for _ in range(2))
        # Its parts are in text style, where fractions and sums are hardly taller than a line.
        height = sum(LINE + (part.height - LINE) / 4 for part in (above, below))
        return Size(max(above.width, below.width) + (0.24 if token == r"\frac" else 1.5), height)
    if token.startswith(r"\begin"):
        return _array(tokens, depth + 1)
    if token in (r"\sum", r"\prod", r"\int"):
        return Size(1.65, 3.1)
    if token == r"\lim":
        return Size(1.6, 1.9)
    if token in (r"\left", r"\right", r"\biggl", r"\biggr", r"\Bigl", r"\Bigr", r"\Big"):
        return Size(0.45, 2.4)
    if token in RELATIONS or token in _OPERATORS:
        return Size(_WIDTHS.get(token, 0.78) + (0 if small else 0.56 if token in RELATIONS else 0.45))
    return Size(_WIDTHS.get(token, 0.85 if token == r"\sqrt" else 0.76 if token.isupper() else 0.56))


def _array(tokens: Iterator[str], depth: int) -> Size:
    columns: dict[int, float] = {}
    height, column, ending = 0.0, 0, "&"
    while ending in ("&", "\\\\"):
        cell, ending = _row(tokens, False, depth)
        columns[column] = max(columns.get(column, 0.0), cell.width)
        height += 0 if column else 1.5 + 0.2 * (cell.height - LINE)
        column = column + 1 if ending == "&" else 0
    return Size(sum(columns.values()) + len(columns) + 0.4, height + 0.3)
