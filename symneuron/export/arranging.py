r"""Displays and chains as rows that fit a given width, with long formulas broken where a typesetter would.

>>> broken("a + b + c = d + e", 6)
['a + b + c', '= d + e']
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from symneuron.export.blocks import Chain, Display, Link
from symneuron.export.measure import LINE, RELATIONS, TOKEN, size, text_width

GUTTER = 1.5  # between a formula and its reason
SMALL = 0.92  # reasons are set in smaller type
_MARGIN_SHARE = 0.27  # of the width: what a long reason may take from the formulas
_INDENT = 2.3
_STRENGTH = {**dict.fromkeys(RELATIONS, 1), r"\land": 0, r"\lor": 0, r"\implies": 0, r"\iff": 0}
_STRENGTH |= {"+": 2, "-": 2, ",": 2, r"\cdot": 3, r"\odot": 3, r"\times": 3}
_OPENING, _CLOSING = ("(", "[", r"\{", r"\langle"), (")", "]", r"\}", r"\rangle")


@dataclass(frozen=True)
class Row:
    left: str
    right: str
    reason: str = ""
    step: int = 0  # the rows of one link share it


@dataclass(frozen=True)
class Lines:
    rows: Sequence[Row]
    aligned: bool  # between `left` and `right`; otherwise each `right` is centred
    margin: float = 0.0  # the width of the reasons

    @property
    def width(self) -> float:
        formulas = max(size(row.left).width for row in self.rows) + max(size(row.right).width for row in self.rows)
        return formulas + (self.margin + GUTTER if self.margin else 0)

    def lines_of(self, reason: str) -> int:
        """How many lines the reason takes in the margin. Ragged lines are not full."""
        width = SMALL * text_width(reason)
        return 1 if width <= self.margin else math.ceil(width / (0.85 * self.margin))

    def height_of(self, row: Row) -> float:
        formula = max(size(row.left).height, size(row.right).height)
        return max(formula, formula / 2 + LINE * (self.lines_of(row.reason) - 0.5)) + 0.35


def arranged(block: Display | Chain, width: float) -> list[Lines]:
    return [_chain(block.links, width)] if isinstance(block, Chain) else _display(block, width)


def _display(block: Display, width: float) -> list[Lines]:
    """As many formulas to a line as fit; one that needs several lines stands by itself."""
    marks = [*[","] * (len(block.formulas) - 1), block.end]
    texts = [f.tex + mark * (not f.tex.endswith("{cases}")) for f, mark in zip(block.formulas, marks, strict=True)]
    found: list[Lines] = []
    short: list[str] = []
    for text in [*texts, ""]:
        if text and size(text).width <= width:
            short.append(text)
            continue
        if short:
            found.append(Lines([Row("", line) for line in _packed(short, width, r" \qquad ")], aligned=False))
            short = []
        if text:
            found.append(_long(text, width))
    return found


def _long(tex: str, width: float) -> Lines:
    first, *rest = broken(tex, width - _INDENT)
    if rest and rest[0].split()[0] in RELATIONS and (left := size(first).width) < width / 4:
        right, *rest = broken(tex.removeprefix(first).strip(), width - left - _INDENT)
        return Lines([Row(first, right), *(Row("", _indented(line, 0)) for line in rest)], aligned=True)
    return Lines([Row("", first), *(Row("", _indented(line)) for line in rest)], aligned=bool(rest))


def _chain(links: Sequence[Link], width: float) -> Lines:
    longest = SMALL * max(text_width(link.reason) for link in links)
    room = width - (min(longest, _MARGIN_SHARE * width) + GUTTER if longest else 0)
    left = max(size(link.left).width for link in links)
    right = max(size(f"{link.sign} {link.right}").width for link in links)
    # A wide left side takes a row of its own, and the steps hang below it.
    hanging = left > _INDENT and left + right > room
    room -= 1 if hanging else left
    rows: list[Row] = []
    for step, link in enumerate(links, 1):
        if hanging and link.left:
            first, *rest = broken(link.left, room - _INDENT)
            rows += [Row("", line, "", step) for line in (first, *map(_indented, rest))]
        whole = f"{link.sign} {link.right}".strip()
        first, *rest = [whole] if size(whole).width <= room else broken(whole, room - 1)
        indent = r"\quad " if hanging and link.sign else ""
        rows.append(Row("" if hanging else link.left, indent + first, link.reason, step))
        rows += [Row("", indent + _indented(line, 0), "", step) for line in rest]
    lines = Lines(rows, aligned=True)
    return replace(lines, margin=min(longest, max(width - lines.width - GUTTER, 0.2 * width)))


def _indented(line: str, quads: int = 1) -> str:
    """A line that goes on with a sum or a product stands further in than one that starts with a relation."""
    return ("", r"\quad ", r"\qquad ")[quads + (line.split()[0] not in RELATIONS)] + line


def broken(tex: str, width: float) -> list[str]:
    """Lines of at most this width, as far as the formula can be broken: at its loosest joints first."""
    if size(tex).width <= width:
        return [tex]
    joints = _joints(tex)
    if not joints:
        freed = _with_fixed_brackets(tex)
        return broken(freed, width) if _joints(freed) else [tex]
    loosest = min(joints.values())
    cuts = [0, *(at for at, tightness in joints.items() if tightness == loosest), len(tex)]
    lines: list[str] = []
    short: list[str] = []
    for part in (tex[start:end].strip() for start, end in pairwise(cuts)):
        if size(part).width <= width:
            short.append(part)
        else:
            lines, short = [*lines, *_packed(short, width, " "), *broken(part, width)], []
    return lines + _packed(short, width, " ")


def _packed(parts: Sequence[str], width: float, between: str) -> list[str]:
    """As few lines as possible, and then as even as possible."""

    def fill(room: float) -> list[str]:
        lines: list[list[str]] = []
        used = math.inf
        for part in parts:
            used += size(between).width + size(part).width
            if used > room:
                lines.append([])
                used = size(part).width
            lines[-1].append(part)
        return [between.join(line) for line in lines]

    lines = fill(width)
    while len(lines) > 1 and width > 1 and len(narrower := fill(width := 0.93 * width)) == len(lines):
        lines = narrower
    return lines


def _joints(tex: str) -> dict[int, tuple[int, int]]:
    """Where a line may end, each with how deep in brackets it is and how tightly its operator binds."""
    joints = {}
    sealed = brackets = 0
    previous = ""
    for match in TOKEN.finditer(tex):
        token = match[0]
        sealed += (token in ("{", r"\left") or token.startswith(r"\begin")) - (
            token in ("}", r"\right") or token.startswith(r"\end")
        )
        brackets += (token in _OPENING) - (token in _CLOSING)
        is_binary = previous and previous not in _STRENGTH and tex[match.end() : match.end() + 1] in (" ", "\\")
        if not sealed and token in _STRENGTH and is_binary and (token != "-" or tex[match.end()] == " "):
            joints[match.end() if token == "," else match.start()] = brackets, _STRENGTH[token]
        previous = token
    return joints


def _with_fixed_brackets(tex: str) -> str:
    r"""The outermost \left and \right at a fixed size, since a line cannot end between those two."""
    depth = 0

    def fixed(match: re.Match[str]) -> str:
        nonlocal depth
        opens = match[0] in ("{", r"\left") or match[0].startswith(r"\begin")
        closes = match[0] in ("}", r"\right") or match[0].startswith(r"\end")
        depth += opens - closes
        is_outermost = depth == opens and match[0] in (r"\left", r"\right")
        return (r"\biggl" if opens else r"\biggr") if is_outermost else match[0]

    return TOKEN.sub(fixed, tex)
