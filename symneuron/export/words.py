"""Our fixed words, in each language of words.toml."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from symneuron.errors import SymneuronError
from symneuron.export.blocks import Inline, Lead, Text, Unit


@cache
def languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


class Words:
    """
    >>> Words("it")["proof"], Words("en").listed(["a", "b", "c"])
    ('Dimostrazione', ['a', ', ', 'b', ' and ', 'c'])
    """

    def __init__(self, language: str) -> None:
        if language not in languages():
            raise SymneuronError(f"there is no language {language!r}; choose {' or '.join(languages())}")
        self.language, self._table = language, languages()[language]
        self.rules: dict[str, str] = self._table["rules"]

    def __getitem__(self, key: str) -> str:
        return str(self._table[key])

    def say(self, key: str, *values: Inline | Text) -> list[Inline]:
        return filled(self[key], *values)

    def listed(self, items: Sequence[Inline]) -> list[Inline]:
        between = [*[", "] * (len(items) - 2), f" {self['and']} "]
        return [*items[:1], *(piece for pair in zip(between, items[1:], strict=False) for piece in pair)]

    def reason(self, reason: str) -> str:
        """An author's reason stays as it is; those that a derivation supplies by itself are ours to translate."""
        return str(self._table["reasons"].get(reason, reason))

    def lead(self, key: str) -> Lead:
        return Lead(f"{self[key]}.")

    def heading(self, unit: Unit) -> str:
        return f"{self[unit.kind]}: {unit.title}" if unit.title else self[unit.kind]


def filled(template: str, *values: Inline | Text) -> list[Inline]:
    """The template with a value in place of each {}."""
    text: list[Inline] = []
    waiting = iter(values)
    for piece in filter(None, re.split(r"(\{\})", template)):
        value = next(waiting) if piece == "{}" else piece
        text += [value] if isinstance(value, Inline) else value
    return text
