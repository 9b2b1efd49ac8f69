"""A position in a formula's tokens, and what has been opened on the way there."""

from symneuron.errors import NotationError, TooLarge
from symneuron.notation import vocabulary as known
from symneuron.notation.scope import Doubt, Scope
from symneuron.notation.tokens import LONGEST_TEXT, Tokens
from symneuron.notation.usage import DIFFERENTIALS, Usage
from symneuron.terms import Term, make, op


class Cursor:
    def __init__(self, tokens: Tokens, scope: Scope, usage: Usage) -> None:
        self.tokens, self.scope, self.usage = tokens, scope, usage
        self.kinds, self.values, self.mates = tokens.kinds, tokens.values, tokens.mates
        self.at = 0
        self.depth = 0
        self.bar = ""  # the plain bar that is open in the current bracket
        self.integrals = 0  # how many are waiting for their dx
        self.differential: Term | None = None  # a dx met in a numerator
        self.bound: list[Term] = []  # the indices of the enclosing sums
        self._quoted = 0
        self.digits_taken = 0  # from the current numeral, as in \frac12

    def take(self, kind: str) -> bool:
        if self.kinds[self.at] != kind:
            return False
        self.at += 1
        return True

    def expect(self, kind: str) -> None:
        if not self.take(kind):
            raise self.unexpected(f"'{kind}'")

    def unexpected(self, wanted: str = "") -> NotationError:
        kind, found = self.kinds[self.at], self.tokens.source(self.at, self.at + 1)[:40]
        if kind == "unknown":
            return self.error(f"unknown {'command' if found.startswith(chr(92)) else 'character'} '{found}'")
        if kind == "eof":
            return self.error(f"expected {wanted or 'more'}, but the formula ends")
        return self.error(f"expected {wanted}, not '{found}'" if wanted else f"unexpected '{found}'")

    def error(self, problem: str, at: int | None = None) -> NotationError:
        return self.tokens.error(problem, self.at if at is None else at)

    def source(self, start: int) -> str:
        return self.tokens.source(start, self.at)

    def foreign(self, start: int) -> Term:
        """What was read since `start`, as notation without a meaning here."""
        source = self.source(start)
        self._quoted += len(source)
        if self._quoted > 10 * LONGEST_TEXT:  # each link of a ⊗ b ⊗ … quotes those before it
            raise TooLarge("this formula has too much notation without a meaning here")
        return make(op.FOREIGN, (), source)

    def choose(self, kind: str, start: int, usually: bool, doubt: Doubt = Doubt.NONE) -> bool:
        """Settle an ambiguity in the text from `start` to the current token."""
        first, last = self.tokens.starts[start], self.tokens.ends[self.at]
        return self.scope.choose(kind, self.tokens.text[first : min(last, first + 80)], usually, doubt)

    def gap(self, at: int) -> str:
        """The spacing before a token."""
        return self.tokens.text[self.tokens.ends[at - 1] : self.tokens.starts[at]]

    def is_set_apart(self, at: int) -> bool:
        r"""Whether a visible space such as \, precedes the token."""
        return bool(self.gap(at).replace(r"\!", "").strip())

    def skip(self) -> None:
        """Pass over one token, or one bracket with all that it holds."""
        if self.kinds[self.at] == "eof" or self.kinds[self.at] in known.CLOSERS:
            raise self.unexpected()
        self.at = self.mates.get(self.at, self.at) + 1

    def skip_scripts(self) -> None:
        while self.kinds[self.at] in ("_", "^", "'"):
            self.at += 1
            if self.kinds[self.at - 1] != "'":
                self.skip()

    def level(self, start: int) -> list[str]:
        """The kinds of the tokens directly inside the bracket at `start`."""
        found, at = [], start + 1
        while at < self.mates[start]:
            found.append(self.kinds[at])
            at = self.mates.get(at, at) + 1
        return found

    def at_differential(self) -> bool:
        at = self.at
        if self.values[at] not in DIFFERENTIALS or self.kinds[at + 1 + (self.kinds[at + 1] == "{")] != "name":
            return False
        after = at + 2
        while self.kinds[after] in ("_", "^"):
            after = self.mates.get(after + 1, after + 1) + 1
        return self.kinds[after] != "/" or self.values[after + 1] not in DIFFERENTIALS

    def is_variable(self, name: str) -> bool:
        return name in self.scope.variables or name in self.scope.arrays or name in self.usage.declared

    def is_own_function(self, name: str) -> bool:
        return name in self.scope.functions or name in self.usage.redefined
