"""Parses a clause: a chain into its sides, and anything else into one statement."""

import re
from dataclasses import dataclass

from symneuron.documents.clauses import Clause
from symneuron.documents.sentences import LONGEST_FORMULA
from symneuron.errors import NotationError, SymneuronError
from symneuron.notation import Scope, parse, readings
from symneuron.terms import Term, op

OPERATORS = {"=": op.EQ, ":=": op.EQ, "=:": op.EQ, "≈": op.APPROX, "<": op.LT, ">": op.GT, "≤": op.LE, "≥": op.GE}
_LATEX = {"≈": r"\approx", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "←": r"\gets", "→": r"\to", "~": r"\sim"}
_THOUSANDS = re.compile(r"(?<![\d.,_])(?<![_^]\{)[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,_])(?<![_^]\{)\d+,\d+(?![\d,.])")
_LIST = re.compile(r"(?:(?!\\langle)[^(){}\[\]⟨])*, ")


@dataclass
class Chain:
    clause: Clause
    sides: list[Term | None]  # None where it is empty or unreadable
    statement: Term | None = None  # for a membership or a list, which is not read side by side
    problem: str = ""  # why a part is unreadable
    restated: bool = False  # its first link was proved, and so defines nothing


def written(clause: Clause, first: int = 0, last: int | None = None) -> str:
    """The LaTeX of the sides from `first` to `last`."""
    last = len(clause.relations) if last is None else last
    links = [
        f" {_LATEX.get(clause.relations[k], clause.relations[k])} {clause.sides[k + 1]}" for k in range(first, last)
    ]
    return (clause.sides[first] + "".join(links)).strip()


def chain(clause: Clause, scope: Scope) -> Chain:
    scope.ambiguities.clear()
    if sum(map(len, clause.sides)) > LONGEST_FORMULA:
        return Chain(clause, [None] * len(clause.sides), problem=f"it is longer than {LONGEST_FORMULA:,} characters")
    if clause.relations and ({"∈", "≠"} & set(clause.relations) or any(map(_LIST.match, clause.sides))):
        statement, problem = _attempt(written(clause), scope)
        if statement and (len(clause.relations) == 1 or "=" not in clause.relations):
            return Chain(clause, [None] * len(clause.sides), statement)
    # Read together, the sides agree on what is a function.
    if clause.relations and all(clause.sides):
        sides = _sides(_attempt(" = ".join(clause.sides), scope)[0])
        if len(sides) == len(clause.sides):
            return Chain(clause, list(sides))
    attempts = [_attempt(side, scope) if side else (None, "") for side in clause.sides]
    problem = next((problem for _, problem in attempts if problem), "")
    return Chain(clause, [term for term, _ in attempts], problem=problem)


def with_plain_numbers(side: str, decimal_comma: bool) -> str:
    """34,848 in English and 0,5 in Italian are numbers, except within brackets, where they may be lists."""

    def plain(match: re.Match[str]) -> str:
        before = side[: match.start()]
        if before.count("(") + before.count("[") + before.count("\\{") > before.count(")") + before.count("]"):
            return match[0]
        return match[0].replace(",", "." if decimal_comma else "")

    return (_DECIMAL_COMMA if decimal_comma else _THOUSANDS).sub(plain, side) if "," in side else side


def other_readings(left: str, right: str, scope: Scope) -> list[tuple[Term, Term]]:
    """The pairs of sides that the notation allows."""
    layered = scope.copy()
    layered.superscripts_are_labels = True
    found: list[Term] = []
    for variant, most in ((scope.copy(), 16), (layered, 1)):
        try:
            found += readings(f"{left} = {right}", variant, most)
        except SymneuronError:
            continue
    return [(t.args[0], t.args[1]) for t in dict.fromkeys(found) if t.op == op.EQ]


def _attempt(text: str, scope: Scope) -> tuple[Term | None, str]:
    try:
        return parse(text, scope), ""
    except NotationError as error:
        return None, f"{error.problem} in `{text[max(0, error.column - 16) : error.column + 15]}`"
    except SymneuronError as error:
        return None, str(error)


def _sides(statement: Term | None) -> tuple[Term, ...]:
    links = statement.args if statement and statement.op == op.AND and statement.data else (statement,)
    equations = [link for link in links if link and link.op == op.EQ]
    return (equations[0].args[0], *[link.args[1] for link in equations]) if len(equations) == len(links) else ()
