r"""Statements that are partly in words.

>>> in_symbols(r"n \text{ is a positive integer}"), in_symbols("A is m x n"), in_symbols("1/x -> 0 as x -> oo")
('n > 0, n in Z', 'A in R^{m * n}', 'lim_{x -> oo} (1/x) = 0')
"""

import re

_LONGEST = 200
_MEANINGS = {"integer": "# in Z", "natural": "# in N", "real": "# in R", "even": "# in Z, #/2 in Z"}
_MEANINGS |= {"odd": "# in Z, (# - 1)/2 in Z", "positive": "# > 0", "negative": "# < 0", "nonzero": "# != 0"}
_MEANINGS |= {"nonnegative": "# >= 0", "nonpositive": "# <= 0", "symmetric": "# = #^T"}
_FILLERS = ("is", "are", "a", "an", "number", "numbers", "matrix", "strictly")
_NAME = r"\\?[A-Za-z]+(?:_\w|_\{\w+\})?"
_NAMES = rf"{_NAME}(?:,\s*{_NAME})*"
_ARROW = r"(?:\\to\b|\\rightarrow|->|→)"
_ADJECTIVES = re.compile(rf"({_NAMES})(?:\s+|\s*\\text\{{)([a-z -]+)\}}?\.?")
_SHAPE = re.compile(rf"({_NAMES})(?::| is(?: an?)? | are )\s*(\d+|\w)\s*(?:x|×|\\times)\s*(\d+|\w)(?: matrix)?")
_LIMIT = re.compile(rf"([^=<>,]+?)\s*{_ARROW}([^=<>,]+?),?\s*(?:\\quad\s*)?(?:\\text\{{\s*as\s*\}}| as )(.+{_ARROW}.+)")


def in_symbols(statement: str) -> str:
    """The statement itself, unless it says what some names are, or what tends to what."""
    if len(statement) > _LONGEST:
        return statement
    text = statement.strip()
    if "as" in text and (match := _LIMIT.fullmatch(text)):
        return f"lim_{{{match[3].strip()}}} ({match[1]}) = {match[2].strip()}"
    if match := _SHAPE.fullmatch(text):
        return f"{match[1]} in R^{{{match[2]} * {match[3]}}}"
    if not (match := _ADJECTIVES.fullmatch(text)):
        return statement
    words = [word.replace("-", "").removesuffix("s") for word in match[2].split() if word not in _FILLERS]
    if not words or any(word not in _MEANINGS for word in words):
        return statement
    return ", ".join(_MEANINGS[word].replace("#", name.strip()) for name in match[1].split(",") for word in words)
