"""Terms as LaTeX, and as Unicode text for terminals."""

import re
from itertools import count
from typing import ClassVar

from symneuron.errors import TooLarge
from symneuron.notation import vocabulary as known
from symneuron.notation.forms import is_reciprocal, may_look_applied, starts_with_bracket
from symneuron.notation.layout import (
    ANY,
    ATOM,
    FACTOR,
    FOLLOWED,
    INTERNAL,
    POWER,
    PRODUCT,
    SUM,
    Form,
    Layout,
    Piece,
    listed,
)
from symneuron.notation.names import SUBSCRIPTS, SUPERSCRIPTS, unicode_name
from symneuron.notation.numerals import written
from symneuron.notation.tokens import LONGEST_TEXT
from symneuron.terms import Term, op
from symneuron.terms.build import TRUE

# Each sign in LaTeX and in plain text.
_SIGNS: dict[int | str, tuple[str, str]] = {
    op.PI: (r"\pi", "π"),
    op.INFINITY: (r"\infty", "∞"),
    op.TRUE: (r"\text{true}", "true"),
    "false": (r"\text{false}", "false"),
    op.EQ: (" = ", " = "),
    op.NE: (r" \neq ", " ≠ "),
    op.LT: (" < ", " < "),
    op.LE: (r" \leq ", " ≤ "),
    op.GT: (" > ", " > "),
    op.GE: (r" \geq ", " ≥ "),
    op.APPROX: (r" \approx ", " ≈ "),
    op.DEFINE: (" := ", " := "),
    op.IN: (r" \in ", " ∈ "),
    "notin": (r" \notin ", " ∉ "),
    op.DEFINED: (r" \text{ exists}", " exists"),
    op.NOT: (r"\neg ", "not "),
    op.AND: (r" \;\land\; ", " and "),
    op.OR: (r" \;\lor\; ", " or "),
    op.IMPLIES: (r" \implies ", " ⇒ "),
    op.IFF: (r" \iff ", " ⇔ "),
    op.FORALL: (r"\forall ", "∀"),
    "such that": (r"\colon\; ", ": "),
    op.SUM: (r"\sum", "∑"),
    op.PRODUCT: (r"\prod", "∏"),
    op.GREATEST: (r"\max", "max"),
    op.LEAST: (r"\min", "min"),
    op.LIMIT: (r"\lim", "lim"),
    op.INTEGRAL: (r"\int", "∫"),
    op.FACTORIAL: ("!", "!"),
    op.TRANSPOSE: (r"^\top", "ᵀ"),
    op.HADAMARD: (r" \odot ", " ⊙ "),
    "cdot": (r" \cdot ", "·"),
    "times": (r" \times ", " × "),
    "mod": (r" \bmod ", " mod "),
    "dots": (r"\dots", "…"),
    "to": (r" \to ", "→"),
    "dx": (r" \, d", " d"),
    "partial": (r"\partial", "∂"),
    "nabla": (r"\nabla", "∇"),
}
_TEX_FUNCTIONS = re.compile("ln|log|exp|sec|(arc)?(sin|cos|tan)|(sin|cos|tan)h|max|min|det")
_TEX_BRACKETS = {
    "⟨": r"\langle ",
    "⟩": r" \rangle",
    "⌊": r"\lfloor ",
    "⌋": r" \rfloor",
    "⌈": r"\lceil ",
    "⌉": r" \rceil",
}
_TEX_BRACKETS |= {"‖": r"\|"}
_LETTERS_FOR = {"n": "n m N M d p q", "e": r"\varepsilon \delta", **dict.fromkeys("ijk", "i j k l m p q r")}
_CAPITALS = {"gelu": "GELU", "silu": "SiLU"}
_FRACTIONS = op.DIV | op.PARTIAL
_TALL = op.DIV | op.BINDERS | op.CASES | op.MATRIX | op.PARTIAL


def latex(term: Term) -> str:
    """The term in LaTeX, with amsmath and amssymb commands only."""
    return _render(_Latex(), term, None)


def plain(term: Term, limit: int | None = None) -> str:
    """The term as one line of Unicode text, cut short with … past `limit` characters."""
    return _render(_Plain(), term, limit)


def _render(layout: Layout, term: Term, limit: int | None) -> str:
    out: list[str] = []
    room = LONGEST_TEXT if limit is None else limit
    pending: list[Piece] = [(term, ANY)]
    while pending and room >= 0:
        piece = pending.pop()
        if isinstance(piece, str):
            out.append(piece)
            room -= len(piece) if piece[:1] != INTERNAL else 1
        else:
            pending += reversed(layout.pieces(*piece))
    if room < 0 and limit is None:
        raise TooLarge(f"written out in full, this term has more than {LONGEST_TEXT:,} characters")
    clashes = {
        name for name, mask in (("e", op.EXP), (r"\sigma", op.SIGMOID)) if name in layout.names and term.mask & mask
    }
    if clashes - layout.taken:
        layout.taken |= clashes
        return _render(layout, term, limit)
    text = _with_ordinary_letters("".join(out), layout)
    return text if limit is None or (room >= 0 and len(text) <= limit) else text[: max(0, limit - 1)].rstrip() + "…"


def _with_ordinary_letters(text: str, layout: Layout) -> str:
    internal = [name for name in layout.names if name.startswith("#")]
    if not internal:
        return text
    letters = {}
    for name in internal:
        liked = _LETTERS_FOR.get(name[1:2], "t u v s z x y w").split()
        candidates = (letter + "'" * primes for primes in count() for letter in liked)
        letters[name] = next(letter for letter in candidates if letter not in layout.names)
        layout.names[letters[name]] = None
    return re.sub(f"{INTERNAL}(.*?){INTERNAL}", lambda match: layout.name(letters[match[1]]), text)


def _is_short(t: Term) -> bool:
    head = t.args[0] if t.op == op.INDEX else t
    return head.op == op.SYMBOL or (t.op == op.NUMBER and t.data[1] == 1 and t.data[0] >= 0)


def _is_one_letter(t: Term) -> bool:
    return t.op == op.SYMBOL and len(t.data) == 1


def _side_by_side(indices: tuple[Term, ...]) -> bool:
    """W_{ij} needs no comma, unless the letters spell a word."""
    is_short = all(t.op == op.SYMBOL and t.data.lstrip("#")[:1] in "ijklmnpqrst" for t in indices)
    is_short = is_short and all(len(t.data) == 1 or t.data[0] == "#" for t in indices)
    return (
        is_short and len(indices) <= 3 and "".join(t.data for t in indices) not in known.LABELS | known.WORDS | {"ln"}
    )


class _Latex(Layout):
    signs: ClassVar = {key: pair[0] for key, pair in _SIGNS.items()}

    def name(self, name: str) -> str:
        return name

    def function_name(self, name: str) -> str:
        if _TEX_FUNCTIONS.fullmatch(name):
            return f"\\{name}"
        return r"\mathrm{ReLU}" if name == "ReLU" else rf"\operatorname{{{_CAPITALS.get(name, name)}}}"

    def enclosed(self, opening: str, inside: list[Piece], closing: str, around: Term) -> list[Piece]:
        left, right = _TEX_BRACKETS.get(opening, opening), _TEX_BRACKETS.get(closing, closing)
        is_nested = opening in "|‖" and around.args[0].mask & around.op
        if is_nested or _is_tall(around):
            return [rf"\left{left}", *inside, f"{' ' * (right[0] == ' ')}\\right{right.strip()}"]
        return [left, *inside, right]

    def fraction(self, above: Term, below: Term, followed: int) -> Form:
        return FACTOR, [r"\frac{", (above, ANY), "}{", (below, ANY), "}"]

    def superscript(self, exponent: Term) -> list[Piece]:
        if exponent.op == op.NUMBER and exponent.data[1] != 1:
            return ["^{", "-" * (exponent.data[0] < 0), written(exponent), "}"]
        if _is_one_letter(exponent) or (exponent.op == op.NUMBER and 0 <= exponent.value <= 9):
            return ["^", (exponent, ANY)]
        is_word = exponent.op == op.SYMBOL and exponent.data.startswith(r"\mathrm")  # which would be taken for a label
        return ["^{{", (exponent, ANY), "}}"] if is_word else ["^{", (exponent, ANY), "}"]

    def subscript(self, indices: tuple[Term, ...]) -> list[Piece]:
        first = indices[0]
        if len(indices) == 1 and (_is_one_letter(first) or (first.op == op.NUMBER and first.data in _DIGITS)):
            return ["_", (first, ANY)]
        return _braced_subscript(indices)

    def leibniz(self, above: list[Piece], below: list[Piece]) -> list[Piece]:
        return [r"\frac{", *above, "}{", *below, "}"]

    def special_call(self, t: Term, followed: int) -> Form | None:
        if t.data == "sqrt":
            return ATOM, [r"\sqrt{", (t.args[0], ANY), "}"]
        if (t.op == op.LOG or t.data == "log") and not followed and _is_short(t.args[0]):
            return FACTOR, [self.head(t), " ", (t.args[0], ANY)]
        if t.data == "root":
            return ATOM, [r"\sqrt[{", (t.args[1], ANY), "}]{", (t.args[0], ANY), "}"]
        return (ATOM, [r"\binom{", *listed(t.args, "}{"), "}"]) if t.data == "binom" else None

    def cases(self, t: Term, followed: int) -> Form:
        found: list[Piece] = []
        for value, condition in zip(t.args[::2], t.args[1::2], strict=True):
            said: list[Piece] = [r"\text{otherwise}"] if condition is TRUE else [r"\text{if } ", (condition, ANY + 1)]
            found += [r" \\ ", (value, SUM), " & ", *said]
        return SUM if followed else FACTOR, [r"\begin{cases} ", *found[1:], r" \end{cases}"]

    def matrix(self, t: Term, followed: int) -> Form:
        found = [
            piece for at, entry in enumerate(t.args) for piece in (" & " if at % t.data[1] else r" \\ ", (entry, SUM))
        ]
        return ATOM, [r"\begin{bmatrix} ", *found[1:], r" \end{bmatrix}"]

    def space(self, before: Term, after: Term) -> str:
        if may_look_applied(before) and starts_with_bracket(after) and after.op != op.DIV:
            return r" \, "
        if before.op & _FRACTIONS and after.op & _FRACTIONS:
            return r" \, "  # or their bars would look like one
        is_word = any(t.op == op.SYMBOL and t.data.startswith(r"\mathrm") for t in (before, after))
        is_relu = op.RELU in (after.op, after.args[0].op if after.op == op.POW else 0)
        return r" \, " if is_word or is_relu or (before.op == op.SYMBOL and before.data == r"\Delta") else " "

    def foreign_text(self, source: str) -> str:
        return source


class _Plain(Layout):
    signs: ClassVar = {key: pair[1] for key, pair in _SIGNS.items()}

    def name(self, name: str) -> str:
        return unicode_name(name).replace("Δ ", "Δ")

    def function_name(self, name: str) -> str:
        return _CAPITALS.get(name, name)

    def enclosed(self, opening: str, inside: list[Piece], closing: str, around: Term) -> list[Piece]:
        if opening in "|‖" and around.args[0].mask & around.op and not around.data:
            return ["abs(" if opening == "|" else "norm(", *inside, ")"]
        return ["(", *inside, ")|"] if opening == "." else [opening.lstrip("\\"), *inside, closing.lstrip("\\")]

    def fraction(self, above: Term, below: Term, followed: int) -> Form:
        return PRODUCT, [(above, PRODUCT + 1 | FOLLOWED), "/", (below, POWER | FOLLOWED)]

    def superscript(self, exponent: Term) -> list[Piece]:
        size = exponent.args[0] if exponent.op == op.NEG else exponent
        if size.op == op.NUMBER and size.data[1] == 1 and (size is exponent or size.value >= 0):
            digits = "-" * (size is not exponent or size.data[0] < 0) + written(size)
            return ["".join(SUPERSCRIPTS[c] for c in digits)]
        if exponent.op == op.SYMBOL and len(self.name(exponent.data)) == 1 and exponent.data != "T":
            return ["^", (exponent, ANY)]
        return ["^(", (exponent, ANY), ")"]

    def subscript(self, indices: tuple[Term, ...]) -> list[Piece]:
        first = indices[0]
        if len(indices) == 1 and first.op == op.NUMBER and first.data[1] == 1 and first.value >= 0:
            return ["".join(SUBSCRIPTS[c] for c in written(first))]
        if all(_is_one_letter(t) and t.data in SUBSCRIPTS for t in indices):
            self.names |= dict.fromkeys(t.data for t in indices)
            return ["".join(SUBSCRIPTS[t.data] for t in indices)]
        is_short = len(indices) == 1 and first.op == op.SYMBOL and (len(first.data) == 1 or first.data[0] == "#")
        return ["_", (first, ANY)] if is_short else _braced_subscript(indices)

    def leibniz(self, above: list[Piece], below: list[Piece]) -> list[Piece]:
        return [*above, "/", *below]

    def special_call(self, t: Term, followed: int) -> Form | None:
        return self.applied("√", t) if t.data == "sqrt" else None

    def cases(self, t: Term, followed: int) -> Form:
        found: list[Piece] = []
        for value, condition in zip(t.args[::2], t.args[1::2], strict=True):
            is_last = condition is TRUE and found
            found += ["; ", (value, SUM), *([" otherwise"] if is_last else [" if ", (condition, ANY + 1)])]
        return ATOM, ["{", *found[1:], "}"]

    def matrix(self, t: Term, followed: int) -> Form:
        found = [
            piece for at, entry in enumerate(t.args) for piece in (", " if at % t.data[1] else "], [", (entry, SUM))
        ]
        return ATOM, ["[[", *found[1:], "]]"]

    def space(self, before: Term, after: Term) -> str:
        if may_look_applied(before) and starts_with_bracket(after):
            return self.signs["times"]
        letter = after.args[0] if after.op & (op.POW | op.INDEX) else after
        is_coefficient = before.op == op.DECIMAL or (before.op == op.NUMBER and before.data[1] == 1)
        return (
            ""
            if is_coefficient and (after.op == op.ADD or (_is_one_letter(letter) and letter.data not in "eE"))
            else " "
        )

    def foreign_text(self, source: str) -> str:
        return " ".join(source.split())


_DIGITS = [(digit, 1) for digit in range(10)]


def _braced_subscript(indices: tuple[Term, ...]) -> list[Piece]:
    if len(indices) == 1 and (
        indices[0].op == op.MUL or (indices[0].op == op.SYMBOL and r"\mathrm" in indices[0].data)
    ):
        coefficient, *rest = indices[0].args or indices
        is_even = coefficient.data == (2, 1) and len(rest) == 1 and rest[0].data in ("n", "k", "m")
        return ["_{", (indices[0], ANY), "}"] if is_even else ["_{{", (indices[0], ANY), "}}"]  # not two subscripts
    return ["_{", *listed(indices, "" if _side_by_side(indices) else ","), "}"]


def _is_tall(t: Term) -> bool:
    near = [t, *t.args[:8], *[grandchild for child in t.args[:8] for grandchild in child.args[:2]]]
    near += [factor for u in near if u.op == op.MUL for factor in u.args[:8]]
    return bool(t.mask & _TALL) or any(is_reciprocal(u) or (u.op == op.NUMBER and u.data[1] != 1) for u in near)
