"""What is known about names before a formula is read."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Ambiguity(NamedTuple):
    """A question that the notation left open. Put it in `Scope.flipped` to get the other answer."""

    kind: str  # see `QUESTIONS`
    about: str  # a symbol's name, or the text concerned

    def __str__(self) -> str:
        return QUESTIONS[self.kind].format(self.about)


QUESTIONS = {
    "function": "is {} before a bracket a function or a factor?",
    "builtin": "is {} the usual function or the author's own?",
    "constant": "is {} the constant or a variable?",
    "word": "is {} one name or a product of letters?",
    "transpose": "is {} a transpose or a power?",
    "label": "is the superscript in {} a label or a power?",
    "digits": "does the script take all the digits of {}?",
    "division": "how far does the denominator reach in {}?",
    "reach": "how far does {} reach?",
    "power": "is the power inside or outside {}?",
    "exponent": "how far does the exponent reach in {}?",
    "entry": "are the subscripts of {} taken before its transpose or inverse?",
    "softmax": "is {}(z)_i a sigmoid or the softmax?",
    "differential": "is {} a differential or a factor?",
    "mixed": "is {} a product or a mixed number?",
    "bars": "is {} a length, or taken entry by entry?",
    "condition": "is {} claimed or assumed?",
}


class Doubt(IntEnum):
    """How reasonable the unusual answer to a question is."""

    NONE = 0  # convention settles it
    SOME = 1  # people do write it so: their claim is not to be refuted
    EVEN = 2  # nor proved


@dataclass
class Scope:
    r"""A symbol table for the parser. Names are canonical LaTeX without subscripts, such as "f" or "\sigma"."""

    functions: set[str] = field(default_factory=set)  # the author's own, even where a built-in has that name
    variables: set[str] = field(default_factory=set)  # never functions; "e", "\pi" and "T" here are ordinary numbers
    arrays: set[str] = field(default_factory=set)  # vectors and matrices: never functions, and their ^T transposes
    superscripts_are_labels: bool = False  # a^l and W^{l+1} name a layer; numerals are still powers
    words_are_functions: bool = False  # foo(x) is an unknown function, not an error
    flipped: set[Ambiguity] = field(default_factory=set)
    ambiguities: list[Ambiguity] = field(default_factory=list)  # parsing appends each new one that it meets
    doubts: dict[Ambiguity, Doubt] = field(default_factory=dict)  # those of them that convention does not settle

    def copy(self) -> "Scope":
        """The same knowledge, with no ambiguities met yet."""
        names = set(self.functions), set(self.variables), set(self.arrays)
        return Scope(*names, self.superscripts_are_labels, self.words_are_functions, set(self.flipped))

    def choose(self, kind: str, about: str, usually: bool, doubt: Doubt = Doubt.NONE) -> bool:
        ambiguity = Ambiguity(kind, about)
        if ambiguity not in self.ambiguities[-100:]:
            self.ambiguities.append(ambiguity)
        if doubt:
            self.doubts[ambiguity] = doubt
        return usually != (ambiguity in self.flipped)
