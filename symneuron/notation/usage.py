"""How formulas use their letters, surveyed before parsing: the evidence for telling f(x) from a(b + c)."""

import difflib
import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from symneuron.notation import vocabulary as known
from symneuron.notation.names import FUNCTION_LETTERS, GREEK, upright
from symneuron.notation.scope import Doubt, Scope
from symneuron.notation.tokens import Tokens
from symneuron.terms.clock import check_time

DIFFERENTIALS = frozenset(["d", r"\mathrm{d}"])
LAYERS = ("l", "L", r"\ell")
_REDEFINABLE = ("gelu", "silu", "mish", "softplus", "clip", "indicator")
_GLUED = re.compile(rf"([A-Za-z]{{1,2}}?)(ln|log|exp|sqrt|relu|ReLU|tanh|sin|cos|max|min|{'|'.join(GREEK)})")
_GLUED_ARGUMENT = re.compile(r"(ln|log|exp|tanh|sinh|cosh|sin|cos)([a-z])")
_GLUED_PRODUCT = re.compile(r"[npqtxyz]?(?:(?:ln|log|exp|tanh|sinh|cosh|sin|cos)[npqtxyz])+")  # xlogx, but not `sing`


class Usage:
    """Each set holds names, with "_" appended where they carry a subscript: f_0 may be a number beside f(x)."""

    def __init__(self, texts: Sequence[Tokens], scope: Scope) -> None:
        self.bare: set[str] = set()  # used as a value
        self.called: set[str] = set()  # written f(x, y), f'(x) or f(x) = ...
        self.enclosing: set[str] = set()  # before a bracket that would be pointless in a product, as in u(x)
        self.applied: set[str] = set()  # straight before any bracket
        self.declared: set[str] = set()  # given a value or a set
        self.redefined: set[str] = set()  # functions that a hypothesis defines
        self.arrays: set[str] = set()
        self.free: set[str] = set()  # seen outside any sum over them
        self.has_layers = False  # z^l is defined, or is the variable of a derivative
        for tokens in texts:
            if "word" in tokens.kinds:
                _resolve_words(tokens, texts, scope)
        for tokens in texts:
            self._survey(tokens)

    def _survey(self, tokens: Tokens) -> None:
        kinds, values = tokens.kinds, tokens.values
        seen: set[str] = set()
        if tokens.is_given and (kinds[0] == "name" or known.FUNCTIONS.get(values[0][8:-1].lower()) in _REDEFINABLE):
            self._note_definition(tokens)
        under_sum = -1  # where the current sum's subscript ends
        for at, kind in enumerate(kinds):
            if kind != "name":
                if kind == "_" and kinds[at - 1] in ("sum", "prod"):
                    under_sum = tokens.mates.get(at + 1, at + 1)
                elif kind == "=" and at > under_sum and kinds[at - 3] != "_":
                    seen.clear()
                continue
            name, after = values[at], at + 1
            if name not in seen:
                seen.add(name)
                if at > under_sum:
                    self.free.add(name)
            if (name in ("e", r"\pi") and _varies(tokens, at)) or (
                name == r"\Delta" and kinds[after] in known.RELATIONS
            ):
                self.declared.add(name)
            if (at == 0 and tokens.is_given) or kinds[at - 1] == "partial":
                self.has_layers |= _has_layer(tokens, at)
            primed = False
            while kinds[after] in ("_", "^", "'"):
                if kinds[after] == "'":
                    primed, after = True, after + 1
                elif kinds[after] == "^" and values[after + 1 + (kinds[after + 1] == "{")] in ("T", r"\top"):
                    break
                elif kinds[after] == "_" or name in FUNCTION_LETTERS or kinds[after + 2] in ("(", "'"):
                    name += "_" * (kinds[after] == "_")
                    after = tokens.mates.get(after + 1, after + 1) + 1
                else:
                    break
            if kinds[after] == "(":
                close = tokens.mates[after]
                lone = is_lone(tokens, after)
                if primed or after in tokens.commas or (lone and at == 0 and kinds[close + 1] in ("=", ":=")):
                    self.called.add(name)
                elif lone:
                    self.enclosing.add(name)
                if "^" not in kinds[at:after]:
                    self.applied.add(name)
            elif not (primed or _is_differentiated(tokens, at) or _is_mark(tokens, at)):
                self.bare.add(name)
                if kinds[after] == "in":
                    self._note_membership(tokens, at, after)

    def _note_definition(self, tokens: Tokens) -> None:
        kinds, values = tokens.kinds, tokens.values
        if kinds[1] in ("=", ":="):
            self.declared.add(values[0])
        elif kinds[1] == "(" and kinds[(close := tokens.mates[1]) + 1] in ("=", ":="):
            # σ(z) = p says something about z; σ(z) = max(0, z) says what σ is.
            listed = set(kinds[2:close]) <= {"name", ","}
            is_builtin = kinds[0] == "function" or values[0] in (r"\sigma", r"\Phi")
            if listed and (not is_builtin or (values[2] in values[close:] and not _is_alternative(tokens))):
                self.redefined.add(values[0])

    def _note_membership(self, tokens: Tokens, at: int, sign: int) -> None:
        names = [tokens.values[at]]
        while tokens.kinds[at - 1] == "," and tokens.kinds[at - 2] == "name" and tokens.kinds[at - 3] in (",", "eof"):
            at -= 2
            names.append(tokens.values[at])
        self.declared.update(names if sign == at + 2 * len(names) - 1 else [names[0] + "_"])
        if tokens.kinds[sign + 2] == "^":
            self.arrays.update(names)


def _is_alternative(tokens: Tokens) -> bool:
    """Whether the formula's first statement is only one of several cases, or a premise."""
    at = 0
    while tokens.kinds[at] not in ("eof", "or", "implies", "iff"):
        at = tokens.mates.get(at, at) + 1
    return tokens.kinds[at] != "eof"


def _has_layer(tokens: Tokens, at: int) -> bool:
    hat = tokens.mates.get(at + 2, at + 2) + 1 if tokens.kinds[at + 1] == "_" else at + 1
    is_raised = tokens.kinds[hat] == "^" and tokens.values[hat + 1 + (tokens.kinds[hat + 1] == "{")] in LAYERS
    return is_raised and tokens.values[at] in (*"abhwzAWZ", r"\delta")


def _is_differentiated(tokens: Tokens, at: int) -> bool:
    before = at - 1 - (tokens.kinds[at - 1] == "{")
    return tokens.kinds[before] in ("partial", "nabla") or tokens.values[before] in DIFFERENTIALS


def _varies(tokens: Tokens, at: int) -> bool:
    """∂e, eᵀe or e → 0, but not ∂e^x."""
    following = tokens.kinds[at + 1]
    mark = at + 2 + (tokens.kinds[at + 2] == "{")
    if following == "^" and (tokens.kinds[mark] == "top" or tokens.values[mark : mark + 2] == ["T", "e"]):
        return True
    if tokens.values[at - 1] in DIFFERENTIALS:
        return following in ("}", "/") and tokens.kinds[at - 2] == "{"
    return following == "to" or (following != "^" and _is_differentiated(tokens, at))


def is_lone(tokens: Tokens, bracket: int) -> bool:
    """Whether the bracket holds one symbol, perhaps with a subscript, or one numeral."""
    kinds, at = tokens.kinds, bracket + 1
    if kinds[at] == "name" and kinds[at + 1] == "_":
        at = tokens.mates.get(at + 2, at + 2)
    return kinds[bracket + 1] in ("name", "number") and tokens.mates[bracket] == at + 1


def _is_mark(tokens: Tokens, at: int) -> bool:
    """Whether this is the T of x^T, which says nothing about T being a number. That of a sum's bound does."""
    if tokens.values[at] != "T":
        return False
    kinds = tokens.kinds
    hat = at - 2 if kinds[at - 1] == "{" and kinds[at + 1] == "}" else at - 1
    if kinds[hat] != "^":
        return False
    return not {"sum", "prod", "int"} & {kinds[k - 2] for k in range(max(0, hat - 12), hat) if _ends(tokens, k, hat)}


def _ends(tokens: Tokens, script: int, at: int) -> bool:
    return tokens.kinds[script - 1] == "_" and tokens.mates.get(script, script) + 1 == at


@lru_cache(maxsize=256)
def suggestion(word: str, cutoff: float = 0.7) -> str | None:
    """The built-in function that `word` may be a misspelling of."""
    close = difflib.get_close_matches(word.lower()[:40], sorted(known.FUNCTIONS), 1, cutoff)
    return close[0] if close else None


def looks_like_word(letters: str) -> bool:
    """Tell `loss` from `abcd`, `ywx` and `XWWX`."""
    if letters in known.WORDS:
        return True
    return (
        len(letters) >= 4
        and letters not in ascii_lowercase
        and letters[1:3].islower()
        and bool(re.search("[aeiou]", letters))
    )


def _resolve_words(tokens: Tokens, texts: Sequence[Tokens], scope: Scope) -> None:
    """Turn each run of letters into one name, or into one name a letter."""
    result: list[tuple[str, str, int, int]] = []
    settled: dict[tuple[str, str, str], list[str]] = {}
    for at, token in enumerate(zip(tokens.kinds, tokens.values, tokens.starts, tokens.ends, strict=True)):
        if token[0] != "word":
            result.append(token)
            continue
        start = token[2]
        place = token[1], tokens.kinds[at - 1], tokens.kinds[at + 1]
        parts = settled[place] = settled.get(place) or _parts(tokens, at, texts, scope)
        for part in parts:
            end = token[3] if len(parts) == 1 else min(start + len(part), token[3])
            if len(part) == 1 or part in GREEK:
                result.append(("name", part if len(part) == 1 else f"\\{part}", start, end))
            elif part in ("const", "constant"):
                result.append(("prose", part, start, end))
            else:
                is_function = part.lower() in known.FUNCTIONS or part.lower() in known.FOREIGN_FUNCTIONS
                result.append(("function" if is_function else "name", upright(part), start, end))
            start = end
    tokens.replace(result)


def _parts(tokens: Tokens, at: int, texts: Sequence[Tokens], scope: Scope) -> list[str]:
    word, kinds = tokens.values[at], tokens.kinds
    name, bracket = upright(word), kinds[at + 1] == "("
    if name in scope.functions or name in scope.variables or name in scope.arrays or word in known.WORDS:
        return [word]
    if len(word) > 2 and word.lower() in known.FOREIGN_FUNCTIONS:
        return [word]
    if _is_named(word, texts, scope):
        return [word]
    is_known = word[1:] in known.WORDS or word[1:] in GREEK
    if word[0] == "d" and len(word) > 2 and (is_known or _is_named(word[1:], texts, scope)):
        return ["d", word[1:]]
    if (glued := _GLUED.fullmatch(word)) and (len(glued[1]) == 1 or len(glued[2]) > 3):
        return [*glued[1], glued[2]]
    if _GLUED_PRODUCT.fullmatch(word) and not bracket:
        return [part for part in _GLUED_ARGUMENT.split(word) if part]
    if glued := _GLUED_ARGUMENT.fullmatch(word):
        if not bracket:
            return [glued[1], glued[2]]
    elif len(word) == 2 or kinds[at - 1] in ("_", "^"):
        return list(word)
    if not bracket:
        return [word] if looks_like_word(word) and scope.choose("word", word, True) else list(word)
    check_time()
    if any(_defines(text, word) for text in texts) or scope.words_are_functions:
        return [word]
    others = {value for text in texts for kind, value in zip(text.kinds, text.values, strict=True) if kind == "name"}
    others |= {letter for value in tokens.values if value != word and len(value) <= 3 for letter in value}
    if not looks_like_word(word) and all(c in others or c in scope.variables for c in word[:-1]):
        return list(word)
    meant = suggestion(word)
    advice = f"did you mean '{meant}'?" if meant else f"define it with '{word}(x) = ...', or put * in a product"
    raise tokens.error(f"unknown function '{word[:40]}' ({advice})", at)


def _is_named(word: str, texts: Sequence[Tokens], scope: Scope) -> bool:
    """CE = -log p gives a name; Ax = b does not, if A or x occurs apart from it."""
    if not any(t.is_given and t.kinds[1] in ("=", ":=") and t.source(0, 1) == word for t in texts):
        return False
    others = {t.source(at, at + 1) for t in texts for at, kind in enumerate(t.kinds) if kind in ("name", "word")}
    apart = "".join(
        other for other in others if len(other) <= 4 and other not in (word, f"d{word}") and other.isalpha()
    )
    is_apart = any(letter in apart or letter in scope.variables or letter in scope.arrays for letter in word)
    if is_apart and word.islower() and not looks_like_word(word):  # xy = 1 is a constraint
        return False
    return looks_like_word(word) or scope.choose("word", word, not is_apart, Doubt.SOME)


def _defines(tokens: Tokens, word: str) -> bool:
    """Whether the formula is word(x, y) = ..., unless that looks like a slip of the fingers."""
    if tokens.values[0] not in (word, upright(word)) or tokens.kinds[1] != "(":
        return False
    close = tokens.mates[1]
    listed = set(tokens.kinds[2:close]) <= {"name", "word", ","}
    return listed and tokens.kinds[close + 1] in ("=", ":=") and (tokens.is_given or not suggestion(word))
