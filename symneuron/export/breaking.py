r"""A long formula as several lines, broken where a typesetter would.

>>> broken("a + b + c = d + e", 6)
['a + b + c', '= d + e']
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from symneuron.export.measure import RELATIONS, TOKEN, size

_STRENGTH = {**dict.fromkeys(RELATIONS, 1), r"\land": 0, r"\lor": 0, r"\implies": 0, r"\iff": 0}
_STRENGTH |= {"+": 2, "-": 2, ",": 2, r"\cdot": 3, r"\odot": 3, r"\times": 3, r"\Big": 3}
_OPENING, _CLOSING = ("(", "[", r"\{", r"\langle"), (")", "]", r"\}", r"\rangle")


def broken(tex: str, width: float) -> list[str]:
    """Lines of at most this width, as far as the formula can be broken: at its loosest joints first."""
    if size(tex).width <= width:
        return [tex]
    joints = _joints(tex)
    if not joints:
        freed = _with_fixed_brackets(tex)
        freed = _with_a_slash(tex, width) if freed == tex else freed
        return [tex] if freed == tex else broken(freed, width)
    loosest = min(joints.values())
    cuts = [0, *(at for at, tightness in joints.items() if tightness == loosest), len(tex)]
    lines: list[str] = []
    short: list[str] = []
    for part in (tex[start:end].strip() for start, end in pairwise(cuts)):
        if size(part).width <= width:
            short.append(part)
        else:
            lines, short = [*lines, *packed(short, width, " "), *broken(part, width)], []
    return lines + packed(short, width, " ")


def packed(parts: Sequence[str], width: float, between: str) -> list[str]:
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


def _outermost(tex: str) -> Iterator[re.Match[str]]:
    r"""The tokens that no braces, environment or \left and \right enclose. TeX cannot end a line anywhere else."""
    depth = 0
    for match in TOKEN.finditer(tex):
        depth -= match[0] in ("}", r"\right") or match[0].startswith(r"\end")
        if not depth:
            yield match
        depth += match[0] in ("{", r"\left") or match[0].startswith(r"\begin")


def _joints(tex: str) -> dict[int, tuple[int, int]]:
    """Where a line may end, each with how deep in brackets it is and how tightly its operator binds."""
    joints, brackets, previous = {}, 0, ""
    for match in _outermost(tex):
        token, following = match[0], tex[match.end() : match.end() + 1]
        if previous != r"\right":  # its opening bracket was passed over
            brackets += (token in _OPENING) - (token in _CLOSING)
        is_binary = previous and previous not in _STRENGTH and following and (token != "-" or following == " ")
        if token in _STRENGTH and is_binary:
            joints[match.end() if token == "," else match.start()] = brackets, _STRENGTH[token]
        previous = token
    return joints


def _with_fixed_brackets(tex: str) -> str:
    for match in reversed(list(_outermost(tex))):
        if fixed := {r"\left": r"\biggl", r"\right": r"\biggr"}.get(match[0]):
            tex = tex[: match.start()] + fixed + tex[match.end() :]
    return tex


def _with_a_slash(tex: str, width: float) -> str:
    """A fraction that is wider than the line, as a quotient of two brackets."""
    tokens = list(_outermost(tex))
    for command, *braces in zip(*(tokens[k:] for k in range(5)), strict=False):
        if command[0] != r"\frac" or size(tex[command.start() : braces[3].end()]).width <= width:
            continue
        above, below = (tex[braces[k].end() : braces[k + 1].start()] for k in (0, 2))
        if below.startswith((r"\partial", "d")):
            continue
        before, after = tex[: command.start()], tex[braces[3].end() :]
        quotient = r" \Big/ ".join(part if part.isalnum() else rf"\Bigl({part}\Bigr)" for part in (above, below))
        stands_alone = RELATIONS.union("+-").issuperset(before.split()) and not after.strip(" ,.")
        return before + (quotient if stands_alone else rf"\biggl({quotient}\biggr)") + after
    return tex
