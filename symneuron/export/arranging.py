"""Displays and chains as rows that fit a given width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symneuron.export.blocks import Chain, Display, Link
from symneuron.export.breaking import broken, packed
from symneuron.export.measure import LINE, RELATIONS, size, text_width

GUTTER = 1.5  # between a formula and its reason
SMALL = 0.92  # reasons are set in smaller type
_MARGIN_SHARE = 0.27  # of the width: what a long reason may take from the formulas
_INDENT = 2.3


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
        return max(formula, formula / 2 + LINE * (self.lines_of(row.reason) - 0.5)) + 0.5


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
            found.append(Lines([Row("", line) for line in packed(short, width, r" \qquad ")], aligned=False))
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
        rows.append(Row("" if hanging else link.left, indent + first, "", step))
        rows += [Row("", indent + _indented(line, 0), "", step) for line in rest]
        rows[-1] = replace(rows[-1], reason=link.reason)
    lines = Lines(rows, aligned=True)
    return replace(lines, margin=min(longest, max(width - lines.width - GUTTER, 0.2 * width)))


def _indented(line: str, quads: int = 1) -> str:
    """A line that goes on with a sum or a product stands further in than one that starts with a relation."""
    return ("", r"\quad ", r"\qquad ")[quads + (line.split()[0] not in RELATIONS)] + line
