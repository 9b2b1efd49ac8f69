"""The language of a document's prose, and the cues in it that tell how a formula is meant."""

import re
import tomllib
from collections import Counter
from functools import cache
from importlib import resources

_WORD = re.compile(r"[^\W\d_]+")
_FEW_WORDS = 12  # too few to tell the language by
_LEAST_SHARE = 0.07  # of common words; prose in a listed language has 20% or more


class Language:
    """English, which mixes into notes in every language, and whichever listed languages the prose is in."""

    def __init__(self, prose: str) -> None:
        words = Counter(_WORD.findall(prose.lower()))
        counts = {name: sum(words[word] for word in cues["common"].split()) for name, cues in _cues().items()}
        best = max(counts.values())
        self.names = tuple(name for name, count in counts.items() if name == "en" or count > best * 0.4)
        # A formula may be shown as a mistake, so nothing is refuted among words that are not understood.
        self.understood = best >= _LEAST_SHARE * words.total() or (
            words.total() < _FEW_WORDS and max("".join(words), default="a") <= "ÿ"
        )

    def find(self, cue: str, text: str) -> re.Match[str] | None:
        return _pattern(self.names, cue).search(text)

    def without(self, cue: str, text: str) -> str:
        return _pattern(self.names, cue).sub("", text)

    def starts(self, cue: str, text: str) -> re.Match[str] | None:
        return _pattern(self.names, cue).match(text.lstrip(" ,;:(["))


@cache
def _cues() -> dict[str, dict[str, str]]:
    return tomllib.loads(resources.files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))


@cache
def _pattern(languages: tuple[str, ...], cue: str) -> re.Pattern[str]:
    lines = [line for language in languages for line in _cues()[language].get(cue, "").splitlines()]
    # A cue starts a word, unless it starts with a mark or with the end of a contraction.
    return re.compile(rf"(?:(?<!\w)|(?=\W|n't))(?:{'|'.join(lines)})")
