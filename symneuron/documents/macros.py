"""A document's own TeX macros, expanded as text and within limits."""

import re
from dataclasses import dataclass

from symneuron.documents.source import LineCounter, Place, Trouble, blank
from symneuron.errors import TooLarge

DEEPEST = 40
LONGEST_ARGUMENT = 50_000
LARGEST_EXPANSION = 200_000  # characters that one use may produce, its inner uses included
GROWTH = 50  # and all uses together, for each character read, after the first million

_COMMAND = re.compile(r"\\(?:(?:begin|end)\s*\{[A-Za-z*]+\}|[A-Za-z]+|.)", re.DOTALL)
_TOKEN = re.compile(r"[\s]*(\\[A-Za-z@]+|\\.|[^\s])", re.DOTALL)
_BRACES = re.compile(r"\\.|[{}\]]", re.DOTALL)
_STAR, _OPTION, _EQUALS = re.compile(r"\*"), re.compile(r"[ \t]*\["), re.compile(r"\s*=")
_PARAMETER_TEXT = re.compile(r"[^{}]{0,60}")
_PARAMETER = re.compile(r"#([1-9#])")
_PROGRAMMING = re.compile(r"\\(?:if(?!f\b)|csname|expandafter|futurelet|[A-Za-z]*@)")
_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")
_DEFS = ("\\def", "\\gdef", "\\edef", "\\xdef")
_ENVIRONMENTS = ("\\newenvironment", "\\renewenvironment")
_DEFINERS = {*_COMMANDS, *_DEFS, *_ENVIRONMENTS, "\\let", "\\DeclareMathOperator", "\\DeclarePairedDelimiter"}
# Documents restyle these, and their meaning stays.
_KEPT = re.compile(r"\\(?:(?:sub)*section|chapter|item|input|include|label|left|right|sqrt|frac|[\[\]()\\])")
UNREADABLE = "\\unexpanded "


@dataclass(frozen=True, slots=True)
class Macro:
    body: str
    arity: int = 0
    default: str | None = None  # of the first argument, which is then optional
    final: bool = False  # the body is not expanded again
    starred: bool = False  # a star after the name changes only the layout


def argument(text: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, and where it ends."""
    token = _TOKEN.match(text, start)
    if not token:
        return "", start
    return _until("}", text, token.end()) if token[1] == "{" else (token[1], token.end())


def option(text: str, start: int) -> tuple[str | None, int]:
    """The argument in square brackets at `start`, if there is one."""
    bracket = _OPTION.match(text, start)
    return _until("]", text, bracket.end()) if bracket else (None, start)


def _until(closer: str, text: str, start: int) -> tuple[str, int]:
    depth = 0
    for match in _BRACES.finditer(text, start, start + LONGEST_ARGUMENT):
        if match[0] == closer and depth == 0:
            return text[start : match.start()], match.end()
        depth += (match[0] == "{") - (match[0] == "}")
    end = min(len(text), start + LONGEST_ARGUMENT)
    return text[start:end], end


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


class Macros:
    """The macros defined so far. Expanding a text learns its definitions, and keeps its number of lines."""

    def __init__(self, troubles: list[Trouble]) -> None:
        self._known: dict[str, Macro] = {}
        self._troubles = troubles
        self._allowance = 1_000_000
        self._room = 0

    def define(self, name: str, macro: Macro) -> None:
        if _PROGRAMMING.search(macro.body):
            self._known[name] = Macro(UNREADABLE, final=True)
        elif not _KEPT.fullmatch(name):
            self._known[name] = macro

    def expand(self, text: str, place: Place) -> str:
        self._allowance += GROWTH * len(text)
        return self._expand(text, 0, LineCounter(text, place))

    def _expand(self, text: str, depth: int, lines: LineCounter) -> str:
        parts, done, position = [], 0, 0
        while match := _COMMAND.search(text, position):
            name, position = match[0], match.end()
            if name in _DEFINERS:
                position = self._learn(name, text, position)
                replacement = blank(text[match.start() : position])
            elif macro := self._known.get(name):
                body, position = self._fill(macro, text, position)
                if macro.final:
                    replacement = body
                elif depth:
                    replacement = self._inner(body, depth, lines)
                else:
                    replacement = self._outermost(name, body, lines, match.start())
                lost = text.count("\n", match.start(), position) - replacement.count("\n")
                replacement = _separated(replacement) + "\n\f" * lost
            else:
                continue
            parts += [_separated(text[done : match.start()]), replacement]
            done = position
        return "".join([*parts, text[done:]])

    def _inner(self, body: str, depth: int, lines: LineCounter) -> str:
        cost = len(body) + 10
        self._room -= cost
        self._allowance -= cost
        if depth > DEEPEST:
            raise TooLarge(f"is recursive, or nested more than {DEEPEST} deep")
        if self._room < 0 or self._allowance < 0:
            raise TooLarge("is recursive, or expands to too much text")
        return self._expand(body, depth + 1, lines)

    def _outermost(self, name: str, body: str, lines: LineCounter, offset: int) -> str:
        self._room = LARGEST_EXPANSION
        try:
            return self._inner(body, 0, lines)
        except TooLarge as error:
            self._known[name] = Macro(UNREADABLE, final=True)
            self._troubles.append(Trouble(lines.at(offset), f"the macro {name} {error}; its uses are not read"))
            return UNREADABLE

    def _fill(self, macro: Macro, text: str, position: int) -> tuple[str, int]:
        """The body with the arguments at `position` put in, and where those end."""
        if not macro.arity and not macro.final and (alias := self._known.get(macro.body.strip())) and alias.arity:
            macro = alias
        if macro.starred:
            position = option(text, _skip(_STAR, text, position))[1]
        arguments = []
        if macro.default is not None:
            chosen, position = option(text, position)
            arguments.append(macro.default if chosen is None else chosen)
        while len(arguments) < macro.arity:
            value, position = argument(text, position)
            arguments.append(value)
        if macro.body.count("#") * max(map(len, arguments), default=0) > LARGEST_EXPANSION:
            return UNREADABLE, position

        def put(match: re.Match[str]) -> str:
            if match[1] == "#" or int(match[1]) > len(arguments):
                return "#"
            value = arguments[int(match[1]) - 1]
            arguments[int(match[1]) - 1] = value.replace("\n", " ")  # its lines count once
            return f" {value} " if value[:1].isalpha() or "\\" in value else value

        return _PARAMETER.sub(put, macro.body), position

    def _learn(self, definer: str, text: str, start: int) -> int:
        name, position = argument(text, _skip(_STAR, text, start))
        name = name.strip()
        if definer == "\\let":
            other, position = argument(text, _skip(_EQUALS, text, position))
            if other == "\\relax":
                self._known.pop(name, None)
            else:
                self.define(name, self._known.get(other, Macro(other, final=True)))
        elif definer == "\\DeclareMathOperator":
            body, position = argument(text, position)
            self.define(name, Macro(f"\\operatorname{{{_one_line(body)}}}", final=name in body))
        elif definer == "\\DeclarePairedDelimiter":
            left, position = argument(text, position)
            right, position = argument(text, position)
            self.define(name, Macro(_one_line(f"\\left{left} #1 \\right{right}"), 1, starred=True))
        elif definer in _DEFS:
            end = _skip(_PARAMETER_TEXT, text, position)
            parameters = text[position:end].strip()
            body, position = argument(text, end)
            undelimited = "#1#2#3#4#5#6#7#8#9".startswith(parameters)
            self.define(name, Macro(_one_line(body) if undelimited else UNREADABLE, parameters.count("#")))
        else:
            count, position = option(text, position)
            default, position = option(text, position)
            body, position = argument(text, position)
            arity = int(count) if count and re.fullmatch(r" *[0-9] *", count) else 0
            macro = Macro(_one_line(body), arity, default and _one_line(default))
            if definer in _ENVIRONMENTS:
                closing, position = argument(text, position)
                if re.search(r"\\begin\{(?:equation|align|eqnarray|gather)|\\\[|\$\$", body):
                    self.define(f"\\begin{{{name}}}", macro)
                    self.define(f"\\end{{{name}}}", Macro(_one_line(closing)))
            elif definer != "\\providecommand" or name not in self._known:
                self.define(name, macro)
        return position


def _one_line(body: str) -> str:
    return body.replace("\n", " ")


def _separated(text: str) -> str:
    """Keep a final command name from running into the letters that follow."""
    return text + " " if re.search(r"\\[A-Za-z]+\Z", text[-40:]) else text
