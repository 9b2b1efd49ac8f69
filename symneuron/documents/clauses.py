"""Splits a formula into its chains of relations and the words between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symneuron.documents.formulas import Formula
from symneuron.documents.layout import without_layout
from symneuron.documents.macros import argument
from symneuron.documents.source import Directive, LineCounter, Place

# Connectives reach the prose as these words.
IMPLIES, FOR_ALL, SYSTEM = " ⇒ ", " ∀ ", " ⎨ "

_SPELLINGS = {
    "=": r"=",
    ":=": r":= \coloneqq \coloneq \triangleq \doteq \equiv \defeq ≔ ≜ ≡ \eqdef",
    "=:": r"=: \eqqcolon",
    "≈": r"\approx ≈ \thickapprox \approxeq",
    "<": r"< \lt",
    ">": r"> \gt",
    "≤": r"<= \le \leq \leqslant \leqq ≤",
    "≥": r">= \ge \geq \geqslant \geqq ≥",
    "≠": r"\ne \neq ≠",
    "∈": r"\in ∈",
    "←": r"\leftarrow \gets \longleftarrow ← += -= *= <- \Leftarrow",
    "→": r"\to \rightarrow \longrightarrow \mapsto \longmapsto → \uparrow \downarrow \leadsto",
    "~": r"\sim \simeq \cong \propto \ll \gg \lesssim \gtrsim \asymp \subset \subseteq \supset \supseteq \notin \succ"
    r" \succeq \prec \preceq \perp \ni \nleq \ngeq \nless \ngtr \gtrless == ∼ ≃ ∝ ⊂ ⊆ ≪ ≫ ∉",
}
_RELATIONS = {spelling: relation for relation, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_IMPLICATIONS = r"""\Rightarrow \implies \Longrightarrow \therefore ⇒ ⟹ => \impliedby
    \Leftrightarrow \iff \Longleftrightarrow \leftrightarrow ⇔ ⟺ <=>"""
_CONNECTIVES = {
    **dict.fromkeys(_IMPLICATIONS.split(), IMPLIES),
    **dict.fromkeys([r"\forall", "∀"], FOR_ALL),
    **dict.fromkeys([r"\exists", "∃", r"\nexists"], " such that "),
    r"\because": " because ",
}
_JOINERS = {r"\wedge": " and ", r"\land": " and ", r"\vee": " or ", r"\lor": " or "}
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\not(?![a-z])\s*(?:\\[A-Za-z]+|[=<>])|\\(?:left|right|[bB]igg?[lr]?)\s*\."
    r"|\\[A-Za-z]+|\\.|&(?:\s*&)*|<=>|[:<>=+*-]=|=[:>]|\d+(?:(?:\.|\{,\}|,)\d+)*|\.\.\.|[^\W\d_]+|\s+|.",
    re.DOTALL,
)
_OPENING = {"(", "[", "{", "⟨", r"\{", r"\langle", r"\lbrace", r"\lbrack", r"\lfloor", r"\lceil"}
_CLOSING = {")", "]", "}", "⟩", r"\}", r"\rangle", r"\rbrace", r"\rbrack", r"\rfloor", r"\rceil"}
_SMALL_SPACES = {"~", r"\,", r"\;", r"\:", r"\!", r"\>", r"\enspace", r"\thinspace", r"\space", "\\ ", "\\\n"}
_WIDE_SPACES = {r"\quad", r"\qquad"}
_TEXT = re.compile(r"\\(?:text(?:rm|it|bf|sf|normal)?|[mh]box|intertext|(?:math)?rm|emph)")
_OPERATOR = r"(?:[-+*/^_]|\\(?:cdot|times|pm|mp|div|odot|circ|ast|otimes|oplus|cup|cap)\b)"
_ENDS_OPEN, _STARTS_OPEN = re.compile(rf"{_OPERATOR}\s*\Z"), re.compile(_OPERATOR)
_LOOSE_WORDS = re.compile(
    r"if|for|and|or|where|with|when|then|so|since|as|otherwise|else|iff|s\.?t\.?|i\.e\.?|se|per|con|dove|quindi|si|y|et"
    r"|pour|para|und|für|mit|wenn|oder|thus|hence|.*:",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:\^\{?\*|[^-+*/()\[\]|]){1,40}")
_LIST_MEMBER = re.compile(r"[-+]?\s*[\d.]+|\\[lc]?dots[bc]?|\.\.\.|…")
_REMARK = re.compile(r"\A[^{}]*(?:[=<>]|\\(?:[lg]eq?|neq?|in|because)\b)|\A.\s*\\text\w*\s*\{[^{}]* ")
_AFTER_FULL_STOP = re.compile(r"(?:\s|\\[,;: !]|[~&])*(?:\Z|\\\\|\\q?quad|\\text|\\end|\(\d)")
_NUMBERING = re.compile(r"\(\s*(?:[\d.]+[a-z]?|[ivx]+|\\?\*+|\\star|\\dagger)\s*\)")


@dataclass
class Clause:
    """Sides with a relation between each two, or one side alone. An empty first side continues an earlier chain."""

    sides: list[str]
    places: list[Place]  # of the first side, and then of each relation
    display: bool
    relations: list[str] = field(default_factory=list)
    units: dict[int, str] = field(default_factory=dict)  # the words that follow a number, by side
    guessed: bool = False  # a row break may have been meant otherwise
    lines: Sequence[str] = ()  # of its file or cell, as typed
    silenced: bool = False
    assumptions: Sequence[Directive] = ()
    continued: bool = False  # its first side was taken from the formula before
    trailing: bool = False  # it belongs to a clause before it, as after "where"
    unread: bool = False  # a part of it has no meaning here


def clauses(formula: Formula) -> list[Clause | str]:
    if len(formula.text) < 3 and formula.text.isalnum():
        return [Clause([formula.text], [formula.place], formula.display)]
    return _Splitter(formula).split()


class _Splitter:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._text = without_layout(formula.text)
        self._lines = LineCounter(self._text, formula.place)
        self._items: list[Clause | str] = []
        self._clause: Clause | None = None  # the one being written
        self._side: list[str] = []
        self._chain: Clause | None = None  # the one that a row opening with a relation or an operator continues
        self._gap = ""  # the separator since the last token: "", "space", "comma" or "row"
        self._in_margin = False

    def split(self) -> list[Clause | str]:
        for token, offset in self._tokens():
            if token in _RELATIONS or token.startswith("\\not"):
                self._relation(token, offset)
            elif token in _CONNECTIVES or (token in _JOINERS and self._clause and self._clause.relations):
                self._words(_CONNECTIVES.get(token) or _JOINERS[token])
            elif token == "\\\\":
                self._gap, self._in_margin = "row", False
            elif token in (",", ";") or (token == ":" and self._items[-1:] != [self._clause]):
                self._gap = "row" if self._gap == "row" else "comma"
            elif token in _WIDE_SPACES or (token[0] == "&" and len(token) > 1):
                self._gap = self._gap or "space"
            elif token.isspace() or token in _SMALL_SPACES or token == "&":
                self._side.append(" ")
            elif token == "." and _AFTER_FULL_STOP.match(self._text, offset + 1):
                self._words(". ")
            elif token[0] == "\0":
                self._words(token[1:])
            else:
                self._operand(token, offset)
        self._close()
        return _with_lists_joined(self._items)

    def _tokens(self) -> Iterator[tuple[str, int]]:
        """The tokens outside all brackets. A bracketed part is one token, and words start with a null character."""
        text, position, spaces, system = self._text, 0, 0, False
        while match := _TOKEN.match(text, position):
            token, start, position = match[0], match.start(), match.end()
            spaces = spaces + 1 if token in _SMALL_SPACES else spaces if token.isspace() else 0
            if spaces == 3:
                token = r"\quad"
            elif token == "\\begin{cases}" and not self._clause:
                token, system = "\0" + SYSTEM, True
            elif token == "\\end{cases}" and system:
                token = "\\\\"
            elif token in _OPENING or token.startswith("\\begin"):
                token, position = _bracketed(text, start)
                if token.strip("{} ") in _RELATIONS or token == "{}":
                    token = token.strip("{} ") or " "
                elif self._gap and _NUMBERING.fullmatch(token):
                    continue
                elif (
                    self._gap
                    and token[0] in "(["
                    and _REMARK.search(token)
                    and not text[position:].strip(" .,\n")[:1].isalnum()
                ):
                    token = f"\0 for ${token[1:-1].replace('$', ' ')}$"
            elif token in ("\\stackrel", "\\overset", "\\underset", "\\xrightarrow"):
                note, position = argument(text, position)
                under, position = ("\\to", position) if token == "\\xrightarrow" else argument(text, position)
                token = _annotated(under.strip(), note) or text[start:position]
            elif _TEXT.fullmatch(token):
                words, end = argument(text, position)
                if not words.strip(" ~\\"):
                    token, position = " ", end
                elif self._is_prose(token, words, text[end : end + 60].lstrip(" \n&")):
                    token, position = f"\0 {words} ", end
            elif len(token) > 1 and token.islower() and _LOOSE_WORDS.fullmatch(token) and text[start - 1] in " ~":
                token = f"\0 {token} " if len(token) > 2 or token in ("if", "or") else token
            yield token, start

    def _is_prose(self, command: str, words: str, following: str) -> bool:
        """Whether `\\text{words}` is part of the sentence, and not the name of a quantity."""
        side = "".join(self._side[-8:]).strip()
        if len(words) > 1 and _LOOSE_WORDS.fullmatch(words.strip(" ~\\,")):
            return not side.endswith(("_", "^"))
        if following.startswith(("(", "_", "^", "\\left", "[")) and words == words.rstrip():
            return False
        if command in ("\\mathrm", "\\rm") and words == words.strip(" ~\\"):
            return False
        if _ENDS_OPEN.search(side) or (self._clause and not side):
            return False
        relation = _TOKEN.match(following)
        if relation and relation[0] in _RELATIONS and (self._gap or not side):
            return False
        if self._gap in ("space", "comma"):
            return not _STARTS_OPEN.match(following)
        if side and not self._gap:
            return words != words.strip() or " " in words or side[-1].isdigit() or "&" in self._side[-3:]
        return " " in words and not _STARTS_OPEN.match(following)

    def _relation(self, token: str, offset: int) -> None:
        relation = _RELATIONS.get(token, "≠" if token.startswith("\\not") and token.endswith("=") else "~")
        row = self._text[offset + len(token) : offset + 300].split("\\\\")[0]
        if relation == "→" and "=" in row and (self._gap == "row" or not self._clause or self._clause.relations):
            self._words(IMPLIES)
            return
        if self._gap == "row" or not self._clause:
            self._resume(offset)
        assert self._clause
        self._end_side()
        if self._clause.relations[-1:] == [relation] and not self._clause.sides[-1]:  # repeated after a row break
            self._clause.sides.pop()
        else:
            self._clause.relations.append(relation)
            self._clause.places.append(self._lines.at(offset))
        self._gap = ""

    def _operand(self, token: str, offset: int) -> None:
        if self._gap and self._clause:
            side = "".join(self._side).strip()
            if self._gap == "comma":
                self._words(", ")
            elif not side or _ENDS_OPEN.search(side[-12:]):
                if _STARTS_OPEN.match(token) and side.endswith(token):  # repeated after a row break
                    self._clause.guessed |= token == "-"
                    token = " "
            elif _STARTS_OPEN.match(token) and not self._has_own_relation(offset):
                if self._gap == "row":
                    self._resume(offset)
            else:
                if self._gap == "row" and self._clause.relations and not self._has_own_relation(offset):
                    self._clause.guessed = True
                self._words(" ; " if self._gap == "row" else ", ")
        elif self._gap == "row" and self._chain and _STARTS_OPEN.match(token) and not self._has_own_relation(offset):
            self._resume(offset)
        if not self._clause:
            self._open(offset)
        self._side.append(token)
        self._gap = ""

    def _has_own_relation(self, offset: int) -> bool:
        """Whether what starts here is the left side of a new equation, aligned at its relation or set well apart."""
        rest = self._text[offset : offset + 2000].split("\\\\")[0]
        if self._gap == "row" and self._text[self._text.rfind("\\\\", 0, offset) : offset].count("&"):
            return not _STARTS_OPEN.match(rest) and "=" in re.sub(r"\{[^{}]*\}", "", rest)
        return bool(re.search(r"[=<>]|\\(?:[lg]eq?|approx|in)\b", re.sub(r"\{[^{}]*\}", "", rest)))

    def _resume(self, offset: int) -> None:
        """Go on with the chain of the rows above, past any remark in their margin."""
        if self._chain and self._clause is not self._chain:
            self._close()
            self._clause, self._side = self._chain, [self._chain.sides.pop()]
        elif not self._clause:
            self._open(offset)

    def _open(self, offset: int) -> None:
        self._clause, self._side = Clause([], [self._lines.at(offset)], self._formula.display), []
        self._items.append(self._clause)
        if not self._in_margin:
            self._chain = self._clause

    def _end_side(self) -> None:
        assert self._clause
        self._clause.sides.append(" ".join("".join(self._side).split()))
        self._side = []

    def _close(self) -> None:
        if self._clause:
            self._end_side()
        self._clause = None

    def _words(self, words: str) -> None:
        clause = self._clause
        if clause and clause.relations and words != IMPLIES and self._gap != "row":
            self._in_margin |= words != ", " or self._gap == "space"
            follows_number = not self._gap and "".join(self._side[-4:]).rstrip()[-1:].isdigit()
            if follows_number and words.replace(" ", "").isalpha() and not _LOOSE_WORDS.fullmatch(words.split()[0]):
                clause.units[len(clause.sides)] = words.strip()
        self._close()
        # Mathematics inside \text{...} is mathematics again.
        for position, part in enumerate(words.split("$")):
            inner = Formula(self._lines.place, part, display=False)
            self._items += clauses(inner) if position % 2 else [part]
        self._gap = ""


def _bracketed(text: str, start: int) -> tuple[str, int]:
    """The bracketed part that opens at `start`, without the row breaks that only fold it; and where it ends."""
    parts: list[str] = []
    depth = environments = 0
    for match in _TOKEN.finditer(text, start):
        token = match[0]
        nesting = token.startswith("\\begin") - token.startswith("\\end")
        environments += nesting
        depth += nesting + (not environments) * ((token in _OPENING) - (token in _CLOSING))
        if token == "\\\\" and not environments and re.match(r"[\s&]*=", text[match.end() : match.end() + 40]):
            return "".join(parts), match.start()  # a bracket was left open, and the next row need not suffer
        folding = not environments and (token == "\\\\" or token[0] == "&") and "\\substack" not in parts[-40:]
        parts.append(" " if folding else token)
        if depth <= 0:
            return "".join(parts), match.end()
    return "".join(parts), len(text)


def _annotated(relation: str, note: str) -> str | None:
    """The spelling of a relation with a note above it. Only a reference to a reason leaves it as it was."""
    if relation in _CONNECTIVES:
        return relation
    if relation not in _RELATIONS:
        return None
    if re.search(r"def|\\Delta|\\triangle", note):
        return ":="
    return relation if re.fullmatch(r"(?:\\text\w*\s*\{)?\s*(?:\([\w.*]*\))?\s*\}?", note.strip()) else "\\sim"


def _with_lists_joined(items: list[Clause | str]) -> list[Clause | str]:
    """Undo the split at the commas of `a, b > 0` and of `i = 1, \\dots, n`."""
    joined: list[Clause | str] = []
    for item in items:
        before = joined[-2] if len(joined) > 1 and joined[-1] == ", " else None
        if not (isinstance(item, Clause) and isinstance(before, Clause) and _continues_list(before, item)):
            joined.append(item)
            continue
        joined.pop()
        before.sides[-1:] = [f"{before.sides[-1]}, {item.sides[0]}", *item.sides[1:]]
        before.relations += item.relations
        before.places += item.places[1:]
    return joined


def _continues_list(before: Clause, item: Clause) -> bool:
    last = before.sides[-1][-60:].rsplit(", ", 1)[-1]
    if not before.relations:
        return not item.relations or bool(_NAME.fullmatch(last) and _NAME.fullmatch(item.sides[0]))
    return not item.relations and bool(_LIST_MEMBER.fullmatch(last) or _LIST_MEMBER.fullmatch(item.sides[0]))
