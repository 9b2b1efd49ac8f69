"""Text to tokens: spellings are unified, layout is dropped, and a decorated letter becomes one name."""

import re
import unicodedata
from functools import lru_cache

from symneuron.errors import NotationError, TooLarge
from symneuron.notation import vocabulary as known
from symneuron.notation.names import ACCENTS, GREEK, SUBSCRIPTS, SUPERSCRIPTS, upright
from symneuron.terms.clock import check_time

LONGEST_TEXT = 1_000_000
DEEPEST_NESTING = 100

Token = tuple[str, str]  # its kind, and for a "name", "number", "function" or "word" which one

_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_SUB = "".join(SUBSCRIPTS.values()) + "ₐₑₕₒᵣₛᵤᵥ₌₍₎"
_SUPER = "".join(SUPERSCRIPTS.values()) + "ᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴷᴸᴹᴺ⁽⁾"
_MODULE = r"(?:(?:np|numpy|jnp|math|torch|tf|sp|sympy|F|nn|functional|linalg)\.)++"
_ACCENTED = rf"(?:{'|'.join(GREEK)}|[A-Za-z])_?(?:hat|bar|tilde)(?![A-Za-z])"
_TOKEN = re.compile(
    rf"""[_^]\{{(?:\s|\\[,;!\ ])*+\}} | [(){{}}^_,\[\]]
    | {_MODULE}(?=[a-z]{{2}}|e\b) | d(?={_ACCENTED}) | \.T\b | \.\* | {_ACCENTED} | (?<=\d\ )x\ (?=\d)
    | log(?:2|10|1p)(?=\(|\ [a-z]\b) | expm1(?=\() | for\ (?:all|every|each|any)\b
    | [A-Za-z]+(?![\u0300-\u030c]) | [^\W\d_][\u0300-\u030c]
    | (?: [0-9]++ (?:\{{,\}}[0-9]++)*+ (?:\.[0-9]++)? | (?<!\.)\.[0-9]++ ) (?:[eE][-+−]?[0-9]++)?
    | \\(?: left\s*+\\(?:\{{|lbrace)\s*+\\begin\{{(?:array\}}\s*+{_BRACED}|(?:matrix|aligned)\}})
          | (?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*+(?:\\[A-Za-z]++|\\?.)
          | (?:text(?:rm|it|bf|sf|tt|normal|sc|up)?|[mh]box)\s*+{_BRACED}
          | (?:math(?:rm|it|sf|tt)|operatorname(?:\*|withlimits)?)\s*+\{{(?:[A-Za-z0-9\s.-]|\\[,;!_\ ])*+\}}
          | (?:[hv]space\*?|[hv]?phantom|label|textcircled|tag\*?|(?:text)?color)\s*+{_BRACED}
          | begin\s*+\{{array\}}\s*+{_BRACED} | (?:begin|end)\s*+\{{[A-Za-z*]++\}}
          | not\s*+(?:=|\\[a-z]++) | rm\s++[A-Za-z]++ | [A-Za-z]++ | \\(?:\[[0-9.]++[a-z]{{2}}\])? | . )
    | <=> | ==> | \*\* | [<>=:~+*-]= | (?<![\w)}}])!= | !=(?!\s) | =[>:] | :\ = | -> | && | \.{{2,}} | =< | <>
    | [{_SUB}]++ | [{_SUPER}]++ | \S""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))
_SWALLOWED = re.compile(r"[\a\b\f\n\r\t\v](?=[a-z]{2})")  # a line may well start with the e of \ne or the u of \nu
_BARE_COMMAND = re.compile(r"frac(?=\{)|cdot|(?<= )(?:times|[lgn]eq)(?= )")
_SIZED = re.compile(r"\\(left|right|middle|[bB]igg?([lrm]?))(?![A-Za-z])\s*(.+)", re.DOTALL)
_WITH_ARGUMENT = re.compile(r"\\([a-z]+)\*?\s*\{(.*)\}", re.DOTALL)
_SIDED = {("l", "|"): r"\lvert", ("r", "|"): r"\rvert", ("l", "‖"): r"\lVert", ("r", "‖"): r"\rVert"}
_SIDED |= {("l", "."): r"\left.", ("r", "."): r"\right.", ("l", "<"): "⟨", ("r", ">"): "⟩"}
_OUTSIDE_TEX = {"~": "∼", "&": "&&"}
_SAME_FONT = {"mathscr": "mathcal", "mathbbm": "mathbb", "mathds": "mathbb", "Bbb": "mathbb"}
_SAME_ACCENT = {"widehat": "hat", "overline": "bar", "widetilde": "tilde"}
_PLAIN_SCRIPT = {small: unicodedata.normalize("NFKC", small) for small in _SUB + _SUPER}
_NEEDS_TIDYING = frozenset(["bold", "font", "accent", "wrapper", "stacked", "switch", "quad"])
_ENDS_OPERAND = known.CLOSERS | {"name", "number", "word", "infinity", "|", "‖", "!", "'", "top", "%", "dots", "prose"}
_JOINS = known.RELATIONS | known.CLOSERS | {*"+,;.&*/:^_", "times", "cdot", "row", "quad", *known.PHRASES.values()}


class Tokens:
    """Parallel lists, which end with a few tokens of kind "eof" so that looking ahead is always safe."""

    __slots__ = ("commas", "ends", "is_given", "is_tex", "kinds", "mates", "starts", "text", "values")

    def __init__(self, text: str, is_given: bool = False) -> None:
        if len(text) > LONGEST_TEXT:
            raise TooLarge(f"a formula may have {LONGEST_TEXT:,} characters, and this one has {len(text):,}")
        self.text, self.is_given, self.is_tex = text, is_given, "\\" in text
        found: list[tuple[str, str, int, int]] = []
        for match in _TOKEN.finditer(text):
            raw, span = match[0], match.span()
            if len(raw) > 1 and self.is_tex and found and found[-1][1] in ("^", "_") and _is_glued(raw):
                found.append(("name", raw[0], span[0], span[0] + 1))
                raw, span = raw[1:], (span[0] + 1, span[1])
            for token in _tokens_of(raw if self.is_tex else _OUTSIDE_TEX.get(raw, raw)):
                found.append(token + span)
        if not _NEEDS_TIDYING.isdisjoint([token[0] for token in found]):
            found = _tidy(found)
        while found and found[-1][0] in (".", ",", ";", "row"):
            found.pop()
        self.replace(found + [("eof", "", len(text), len(text))] * 6)

    def replace(self, found: list[tuple[str, str, int, int]]) -> None:
        self.kinds: list[str]
        self.values: list[str]
        self.starts: list[int]
        self.ends: list[int]
        self.kinds, self.values, self.starts, self.ends = map(list, zip(*found, strict=True))
        self.mates: dict[int, int] = {}  # where each bracket closes
        self.commas: set[int] = set()  # the brackets that hold a list
        self._pair_brackets()

    def error(self, problem: str, at: int) -> NotationError:
        return NotationError(problem, self.text, self.starts[at] + 1)

    def source(self, first: int, after: int) -> str:
        return self.text[self.starts[first] : self.ends[after - 1]]

    def _pair_brackets(self) -> None:
        """Pair by depth alone, as an interval may be [0, 1). The parser checks that the two fit."""
        opened: list[int] = []
        for at, kind in enumerate(self.kinds):
            if kind in known.OPENERS:
                opened.append(at)
                if len(opened) > DEEPEST_NESTING:
                    raise too_deep()
            elif kind == r"\rvert" and not (opened and self.kinds[opened[-1]] in (r"\lvert", r"\left.")):
                self.kinds[at] = "|"  # it means "given", or "evaluated at"
            elif kind in known.CLOSERS:
                if opened and self.values[opened[-1]] == r"\lvert" and kind in (")", "]", "}"):
                    self.kinds[opened.pop()] = "|"
                if not opened:
                    raise self.error(f"'{self.source(at, at + 1)}' closes nothing", at)
                self.mates[opened.pop()] = at
            elif kind in (",", ";") and opened:
                self.commas.add(opened[-1])
        if opened:
            raise self.error(f"'{self.source(opened[-1], opened[-1] + 1)}' is never closed", opened[-1])


def _is_glued(script: str) -> bool:
    r"""TeX raises only the t of \gamma^tr. Still, nobody means w_n e w by w_new."""
    return script.isalpha() and script.isascii() and not (len(script) > 2 and script in known.LABELS)


def too_deep() -> TooLarge:
    return TooLarge(f"a formula may be nested {DEEPEST_NESTING} levels deep; name its parts with definitions")


def require_backslashes(text: str) -> None:
    r"""Outside a raw string, Python makes "\frac" a form feed and "rac", which would be read as r·a·c.

    Outside quotes, a shell makes it "frac".
    """
    if "\\" not in text and (bare := _BARE_COMMAND.search(text, 0, LONGEST_TEXT)):
        problem = f"write \\{bare[0]} with its backslash, which a shell keeps only inside quotes"
        raise NotationError(problem, text, bare.start() + 1)
    for match in _SWALLOWED.finditer(text, 0, LONGEST_TEXT):
        letter = _ESCAPES[match[0]]
        token = _TOKEN.match(f"\\{letter}{text[match.end() : match.end() + 100]}")
        if token and all(kind != "unknown" for kind, _ in _tokens_of(token[0])):
            problem = f'write LaTeX in a raw string, r"...": Python took the \\{letter} of {token[0]} for an escape'
            raise NotationError(problem, text, match.end())


def _tokens_of(raw: str) -> tuple[Token, ...]:
    return _COMMON.get(raw) or (_classify(raw) if len(raw) < 100 else _classify.__wrapped__(raw))


@lru_cache(maxsize=4096)
def _classify(raw: str) -> tuple[Token, ...]:
    if raw == ": =":
        return ((":=", raw),)
    if raw == ".T":
        return ("^", "^"), ("top", raw)
    if raw == "x ":  # 2 x 3
        return (("times", raw),)
    if re.fullmatch(_ACCENTED, raw) and raw not in GREEK:
        letter, accent = re.split("_?(hat|bar|tilde)$", raw)[:2]
        return ("accent", f"\\{accent}"), *_letters(letter)
    if raw in known.SIGNS:
        return ((known.SIGNS[raw], raw),)
    if raw in known.LAYOUT or raw in known.SPACES or raw[0] in "_^" or re.fullmatch(_MODULE, raw):  # x^{}, np.
        return ()
    if raw[0] == "\\":
        return _command(raw)
    if not raw.isascii() and raw[0] not in "0123456789.":
        return _unicode(raw)
    if raw[0].isalpha():
        return _letters(raw)
    if raw[-1].isdigit():
        return (("number", raw.replace("−", "-")),)
    return (("dots" if raw.startswith("..") else "unknown", raw),)


def _letters(raw: str) -> tuple[Token, ...]:
    if len(raw) == 1:
        return (("name", raw),)
    if raw in GREEK:
        return (("name", f"\\{raw}"),)
    if kind := known.WORD_SIGNS.get(raw) or known.PHRASES.get(raw.replace(" ", "_")):
        return ((kind, raw),)
    if raw.lower() in known.FUNCTIONS and (len(raw) > 2 or not raw.isupper()):
        return (("function", upright(raw)),)
    return (("word", raw),)


def _command(raw: str) -> tuple[Token, ...]:
    name = raw[1:]
    if name in GREEK:
        return (("name", raw),)
    if name.isspace() or name in ("(", ")", "[", "]"):
        return ()
    if name.lower() in known.FUNCTIONS or name.lower() in known.FOREIGN_FUNCTIONS:
        return (("function", upright(name)),)
    if name in ("R", "N", "Z", "E"):
        return (("name", rf"\mathbb{{{name}}}"),)
    if name in ("bf", "cal"):
        return (("switch", r"\mathbf" if name == "bf" else r"\mathcal"),)
    if name.startswith("\\"):
        return (("row", raw),)
    if negated := re.fullmatch(r"not\s*(=|\\[a-z]+)", name):
        return (({"=": "!=", r"\in": "notin"}.get(negated[1], "foreign relation"), raw),)
    if re.match(r"rm\s", name):
        return _upright(name[2:], is_text=False)
    if sized := _SIZED.fullmatch(raw):
        return _delimiter(sized[2] or sized[1][0], sized[3])
    if not (match := _WITH_ARGUMENT.fullmatch(raw)):
        return (("unknown", raw),)
    command, argument = match.groups()
    if command in ("begin", "end"):
        return ((command, argument.partition("}")[0].rstrip("*")),)
    if command.endswith(("space", "phantom", "label", "circled", "tag", "color")):
        return ()
    return _upright(argument, is_text=not command.startswith(("math", "operator")))


def _delimiter(side: str, delimiter: str) -> tuple[Token, ...]:
    if r"\begin" in delimiter:
        return ((r"\{", r"\{"), ("begin", "array"))
    kind = known.SIGNS.get(delimiter, "unknown")
    if side == "m" and kind == "|":
        return (("foreign relation", delimiter),)
    return () if kind == "." and side in "bB" else ((_SIDED.get((side, kind), kind), delimiter),)


def _upright(argument: str, is_text: bool) -> tuple[Token, ...]:
    r"""The inside of \text{...} or \mathrm{...}: a function, a joining word, a name, or prose."""
    words = re.sub(r"\\[,;! ]|~", " ", argument).split()
    phrase = "_".join(words).strip(",.:;_")
    if not phrase:
        return ((",", ","),) if "," in words else ()
    if kind := known.PHRASES.get(phrase.lower()) or (phrase in ("lim", "mod") and phrase):
        return ((kind, phrase),)
    joined = "".join(words)
    if joined.lower() in known.FUNCTIONS or joined.lower() in known.FOREIGN_FUNCTIONS:
        return (("function", upright(joined)),)
    if not is_text and re.fullmatch(r"d[a-z]", joined):
        return ("name", upright("d")), ("name", joined[1])
    is_name = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", argument if is_text else argument.strip())
    if is_name and joined.lower() not in ("const", "constant", "cst"):
        return (("name", upright(joined)),)
    return (("prose", argument),)


def _unicode(raw: str) -> tuple[Token, ...]:
    if raw in known.LETTERS:
        return (("name", known.LETTERS[raw]),)
    if raw[0] in _PLAIN_SCRIPT and raw[-1] in _PLAIN_SCRIPT:
        inside = re.findall(r"\d+|.", "".join(_PLAIN_SCRIPT[c] for c in raw))
        tokens = [("top", "T") if part == "T" else _tokens_of(part)[0] for part in inside]
        return ("_" if raw[0] in _SUB else "^", raw), ("{", raw), *tokens, ("}", raw)
    letter, *marks = list(unicodedata.normalize("NFD", raw))
    for accent, mark in ACCENTS.items():
        if marks == [mark]:
            return ("accent", f"\\{accent}"), *_tokens_of(letter)
    if unicodedata.category(raw[0]) == "Cf":  # byte order marks, zero-width spaces
        return ()
    if raw in "½⅓⅔¼¾":
        above, below = unicodedata.normalize("NFKC", raw).split("⁄")
        return ("{", raw), ("number", above), ("/", raw), ("number", below), ("}", raw)
    described, (_, _, code) = unicodedata.name(raw[0], ""), unicodedata.decomposition(raw[0]).partition("> ")
    ordinary = chr(int(code, 16)) if len(code) in (4, 5) and len(raw) == 1 else raw  # NFKC would turn 𝛟 into φ
    if ordinary != raw:
        fonts = {"BOLD": ("bold", r"\mathbf"), "SCRIPT": ("font", r"\mathcal"), "DOUBLE-STRUCK": ("font", r"\mathbb")}
        return *[token for word, token in fonts.items() if word in described][:1], *_tokens_of(ordinary)
    return (("unknown", raw),)


_COMMON = {raw: _classify(raw) for raw in [*known.SIGNS, *"abcdefghijklmnopqrstuvwxyz0123456789"]}

_Placed = tuple[str, str, int, int]


def _tidy(tokens: list[_Placed]) -> list[_Placed]:
    """Apply the commands that act on what follows them. Going from right to left, that is always tidy already."""
    after: list[_Placed] = []  # reversed
    nested = stacked = 0
    for at in range(len(tokens) - 1, -1, -1):
        kind, value, start, end = token = tokens[at]
        nested += (kind == "}") - (kind == "{")
        stacked = stacked + 1 if kind in _NEEDS_TIDYING else 0
        if stacked:
            check_time()
        if nested + stacked > DEEPEST_NESTING + 1:
            raise too_deep()
        if kind not in _NEEDS_TIDYING or (not after and kind != "quad"):
            after.append(token)
        elif kind == "quad":  # between two operands, it separates statements
            if at and after and tokens[at - 1][0] in _ENDS_OPERAND and after[-1][0] not in _JOINS | {"-"}:
                after.append((",", value, start, end))
        elif kind == "switch":
            after.extend(reversed(_decorated(("bold" if value == r"\mathbf" else "font", value, start, end), after)))
        elif kind == "stacked":
            after.extend(reversed(_stacked(token, _argument(after), _argument(after))))
        elif kind == "wrapper":
            inside = _argument(after)
            if value.endswith("brace") and after and after[-1][0] in ("_", "^"):
                after.pop()
                _argument(after)
            bare = value in (r"\mathop", r"\mathrel", r"\mathbin") or len(inside) == 3
            after.extend(reversed(_unbraced(inside) if bare else inside))
        else:
            after.extend(reversed(_decorated(token, after)))
    return after[::-1]


def _argument(after: list[_Placed]) -> list[_Placed]:
    """Take one token, or one group with its braces."""
    taken: list[_Placed] = []
    depth = 0
    while after and (depth > 0 or not taken):
        taken.append(after.pop())
        depth += (taken[-1][0] == "{") - (taken[-1][0] == "}")
    return taken


def _unbraced(group: list[_Placed]) -> list[_Placed]:
    return group[1:-1] if len(group) > 1 and group[-1][0] == "}" else group


def _stacked(command: _Placed, note: list[_Placed], base: list[_Placed]) -> list[_Placed]:
    inside, start = _unbraced(base), command[2]
    if not inside:
        return [command]
    if command[1] == r"\underset" and inside[0][0] in ("function", "lim", "sum", "prod"):
        return [*[(kind, value, start, base[-1][3]) for kind, value, _, _ in inside], ("_", "_", start, start), *note]
    if len(inside) == 1 and inside[0][0] in known.RELATIONS:
        said = "".join(token[1] for token in note).lower()
        kind = ":=" if inside[0][0] == "=" and re.search("def|delta|triangle", said) else inside[0][0]
        return [("foreign relation" if re.search("[!?]|set", said) else kind, inside[0][1], start, base[-1][3])]
    return [("foreign", "", start, base[-1][3])]


def _decorated(command: _Placed, after: list[_Placed]) -> list[_Placed]:
    kind, value, start, _ = command
    if after[-1][0] == "word":  # \hat yx is ŷ x
        _, word, left, right = after.pop()
        after.extend([(*token, left + 1, right) for token in _letters(word[1:])] + [("name", word[0], left, left + 1)])
    group = _argument(after)
    inside, end = _unbraced(group), group[-1][3]
    if not inside or inside[0][0] in known.CLOSERS:
        return [command, *group]
    if kind == "accent":
        accent = _SAME_ACCENT.get(value[1:], value[1:])
        rest = inside[:0:-1]
        while rest and rest[-1][0] == "_":
            rest.pop()
            _argument(rest)
        if rest or inside[0][0] not in ("name", "word") or len(inside[0][1]) > 100:
            return [("foreign", "", start, end)]  # the mean of x² is not the square of a mean
        name = inside[0][1] if inside[0][0] == "name" else upright(inside[0][1])
        result = [("name", rf"\{accent}{{{name}}}", start, end), *inside[1:]]
    else:
        font = "mathbf" if kind == "bold" else _SAME_FONT.get(value[1:], value[1:])
        result = _in_font(font, inside)
    if len(inside) == 1 or (len(result) > 1 and result[0][0] == "name" and result[1][0] == "_"):
        result[0] = (*result[0][:2], start, result[0][3])
        result[-1] = (*result[-1][:3], end)
        return result
    return [("{", "{", start, start), *result, ("}", "}", end, end)]


def _in_font(font: str, tokens: list[_Placed]) -> list[_Placed]:
    """Set the letters in a font, except those in scripts, which are the same indices as elsewhere."""
    result: list[_Placed] = []
    rest = tokens[::-1]
    while rest:
        kind, value, start, end = token = rest.pop()
        if kind in ("_", "^"):
            result += [token, *_argument(rest)]
        elif kind == "word" and len(value) <= 3 and value not in known.WORDS:
            result += [("name", rf"\{font}{{{letter}}}", start, end) for letter in value]
        elif (kind == "name" and rf"\{font}" not in value) or (value in ("0", "1") and len(tokens) == 1):
            result.append(("name", re.sub(r"\\?\w+(?=\}|$)", rf"\\{font}{{\g<0>}}", value, count=1), start, end))
        else:
            result.append(token)
    return result
