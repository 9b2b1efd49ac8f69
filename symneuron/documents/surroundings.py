"""The words around a clause, and what they say about how it is meant."""

import re
from collections.abc import Iterator
from functools import cached_property

from symneuron.documents.clauses import IMPLIES, Clause
from symneuron.documents.language import Language
from symneuron.documents.sentences import FORMULA, Sentence, words_of

_WARNING_REACH = 6  # sentences before; a warning that follows comes within three
_TOPIC_REACH = 30
_CONJUNCTION = re.compile(r"[^\w.]*(?:and|or|e|ed|o|y|et|ou|und|oder|и|или)?[^\w.]*")


class Surroundings:
    def __init__(self, sentences: list[Sentence], number: int, position: int, language: Language) -> None:
        self._sentences, self.number, self._position = sentences, number, position
        self.sentence = sentences[number]
        self.language = language

    @cached_property
    def before(self) -> str:
        """The sentence up to the clause. A clause that opens its sentence is introduced by the one before."""
        text = words_of(self.sentence.items[: self._position])
        opening = self.sentence.intro or (self._sentences[self.number - 1] if self.number else None)
        if opening and (self.sentence.intro or not re.search(r"[^\W\d]{2}", text)):
            return f"{opening.text}. {text}"
        return text

    @cached_property
    def lead(self) -> str:
        """The words since the last relation, or, after a mere "and", those that led to it."""
        parts = self.before.split(FORMULA)
        return next((part for part in parts[::-1] if not _CONJUNCTION.fullmatch(part) or IMPLIES.strip() in part), "")

    @cached_property
    def after(self) -> str:
        return words_of(self.sentence.items[self._position + 1 :])

    @cached_property
    def tail(self) -> str:
        """The words up to the next relation."""
        return self.after.partition(FORMULA)[0]

    @cached_property
    def phrase(self) -> str:
        """The clause between its lead and its tail."""
        return f"{self.lead} {FORMULA} {self.tail}"

    @cached_property
    def whole(self) -> str:
        return f"{self.before} {FORMULA} {self.after}"

    def nearby(self, before: int, after: int, with_heading: bool = True) -> list[str]:
        """The sentences around, within the section, with its heading and the lead to its list."""
        around = self._sentences[max(0, self.number - before) : self.number + after + 1]
        heading = self.sentence.heading
        own = [s for s in around if s.section == self.sentence.section and s is not heading]
        return [s.text for s in (heading if with_heading else None, self.sentence.intro, *own) if s]

    @cached_property
    def topic(self) -> str:
        return " ".join(s.text for s in self._sentences[max(0, self.number - _TOPIC_REACH) : self.number + 3])

    def in_its_own_language(self) -> "Surroundings":
        """A document may quote another language."""
        return Surroundings(self._sentences, self.number, self._position, Language(" ".join(self.nearby(2, 2))))

    def says(self, cue: str, *texts: str) -> str:
        """The words of the cue, in the first text that has it."""
        found = (self.language.find(cue, text) for text in texts)
        return next((match[0].strip() for match in found if match), "")

    def warning(self) -> str:
        """The words, if any, that present the clause as a mistake or as a question."""
        if self.after.rstrip(' )"').endswith(("?", "？")) or self.lead.rstrip(" ):").endswith(("?", "？")):
            return "?"
        title = self._sentences[0].text
        near, neighbours = [*self.nearby(_WARNING_REACH, 3), title], self.nearby(1, 2, with_heading=False)
        return self._accuses("mistake", near) or self._accuses("fault", neighbours) or self.says("doubt", self.phrase)

    def _accuses(self, cue: str, texts: list[str]) -> str:
        return self.says(cue, *[self.language.without("harmless", text) for text in texts if self.says(cue, text)])

    def is_one_of_several_answers(self) -> bool:
        """Whether it is an item of a list whose other items give its left side other values."""
        own = self.sentence.items[self._position]
        siblings = self._sentences[max(0, self.number - 4) : self.number + 5] if self.sentence.intro else []
        items = [item for s in siblings if s.intro is self.sentence.intro and len(s.text) < 12 for item in s.items]
        assert isinstance(own, Clause)
        return any(isinstance(item, Clause) and item is not own and item.sides[0] == own.sides[0] for item in items)

    def shares_list_with(self, number: int) -> bool:
        return self._sentences[number].intro is self.sentence.intro

    def condition_in_words(self) -> str:
        """A word such as "if" or "when" whose condition is not a formula."""
        first, *later = re.split(r"[,;:]", self.after)
        if self.language.starts("consequence", first):  # its condition is its own
            first = ""
        parts = [*re.split(r"[,;:]", self.before), first, *[p for p in later if self.language.starts("condition", p)]]
        for part in parts:
            found = self.language.find("condition", part)
            if found and FORMULA not in part[found.end() : found.end() + 30]:
                return found[0].strip()
        return self.says("case", *[text for text in self.nearby(2, 0) if FORMULA not in text])

    def is_demanded(self) -> bool:
        """Whether the last few words, such as "when" or "requires", make the clause itself a condition."""
        last = " ".join(re.split(r"[,;.]", self.lead)[-1].split()[-3:])
        return bool(self.says("equation", last) or self.says("condition", last))

    def is_step_of_argument(self) -> bool:
        return IMPLIES.strip() in self.lead or IMPLIES.strip() in self.tail

    def adjoining(self) -> Clause | None:
        """The clause just before this one, if only space lies between them."""
        items = self.sentence.items[: self._position]
        last = next((item for item in items[::-1] if isinstance(item, Clause) or item.strip()), None)
        return last if isinstance(last, Clause) and not last.relations else None

    def others(self) -> list[Clause]:
        """The other clauses of the sentence."""
        items = self.sentence.items
        return [item for k, item in enumerate(items) if k != self._position and isinstance(item, Clause)]

    def trailers(self) -> Iterator[tuple[Clause, "Surroundings"]]:
        """The clauses that "where", "for" or the like ties to this one, here or in the next sentence."""
        tied, own = False, self.sentence.items[self._position]
        assert isinstance(own, Clause)
        for number in range(self.number, min(self.number + 2, len(self._sentences))):
            items = self._sentences[number].items
            start = self._position + 1 if number == self.number else 0
            if number > self.number and not self.language.starts("where", self._sentences[number].text):
                return
            for position in range(start, len(items)):
                clause = items[position]
                if not isinstance(clause, Clause) or not clause.relations:
                    continue
                words, start = words_of(items[start:position]), position + 1
                is_condition = not {"=", ":=", "≈"} & set(clause.relations)
                # A condition that leads to a consequence belongs to that.
                following = words_of(items[position + 1 : position + 6]).partition(FORMULA)
                if IMPLIES.strip() in words or self.says("consequence", words) or self.says("rewriting", words):
                    return
                if re.search(r";\W*[○\w]", words) and not self.language.starts("trailing", words.rpartition(";")[2]):
                    return
                if following[1] and (
                    IMPLIES.strip() in following[0] or self.language.starts("consequence", following[0])
                ):
                    return
                if self.language.find("trailing", words) or (is_condition and not words.strip(" ,") and own.display):
                    tied = True
                if tied or (is_condition and not words.strip(" ,")):
                    yield clause, Surroundings(self._sentences, number, position, self.language)
                elif not _CONJUNCTION.fullmatch(words):
                    return
