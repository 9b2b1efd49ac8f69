"""Comments that speak to the checker: `symneuron: assume x > 0`, `symneuron: ignore`, `off` and `on`."""

from collections import defaultdict, deque

from symneuron.documents.formulas import Formula
from symneuron.documents.source import Directive, Passage, Trouble

_VERBS = ("assume", "ignore", "off", "on")


class Directives:
    def __init__(self, troubles: list[Trouble]) -> None:
        self._troubles = troubles
        self._waiting: dict[str, deque[Directive]] = defaultdict(deque)
        self._off = self._ignore_next = False
        self._ignored_line: object = None

    def add(self, passage: Passage) -> None:
        for directive in passage.directives:
            if directive.verb in _VERBS:
                self._waiting[directive.place.file].append(directive)
            else:
                message = f"`symneuron: {directive.verb}` means nothing; write one of {', '.join(_VERBS)}"
                self._troubles.append(Trouble(directive.place, message))

    def reach(self, formula: Formula, has_relation: bool) -> tuple[bool, list[Directive]]:
        """Whether the formula is silenced, and the assumptions that begin with it."""
        waiting, assumed = self._waiting[formula.place.file], []
        last = (formula.place.cell or 0, formula.place.line + formula.text.count("\n"))
        while waiting and (waiting[0].place.cell or 0, waiting[0].place.line) <= last:
            directive = waiting.popleft()
            if directive.verb == "assume":
                assumed.append(directive)
            elif directive.verb == "ignore":
                self._ignore_next = True
            else:
                self._off = directive.verb == "off"
        if self._ignore_next and has_relation:
            self._ignore_next, self._ignored_line = False, formula.place
        return self._off or formula.place == self._ignored_line, assumed
