"""What the symbols stand for at one place in a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from symneuron.errors import SymneuronError
from symneuron.meaning.arrays import COLUMN, ROW, Array, Value, entry_of
from symneuron.meaning.givens import Equation, Givens
from symneuron.meaning.names import Survey
from symneuron.meaning.sizes import Sizes
from symneuron.terms import Term, make, op
from symneuron.terms.build import symbol
from symneuron.terms.clock import check_time
from symneuron.terms.walk import depends_on, postorder

_OWN_ARGUMENTS = op.BINDERS | op.INDEX | op.APPLY | op.PARTIAL | op.IN | op.APPROX | op.FOREIGN
_NOT_PLAIN = op.SURFACE | _OWN_ARGUMENTS | op.SYMBOL | op.AND | op.INFINITY


@dataclass
class Guesses:
    """What the notation has revealed so far. The statements are read again until they reveal nothing new."""

    arrays: dict[Term, tuple[int, int]] = field(default_factory=dict)  # undeclared: numbers of labels and of axes
    maybe_scalars: dict[Term, None] = field(default_factory=dict)  # those of them that were only added to an array
    results: dict[Term, int] = field(default_factory=dict)  # defined as arrays: numbers of labels
    sizes: Sizes = field(default_factory=Sizes)
    summed: dict[Term, Term] = field(default_factory=dict)  # the size of each sum without bounds, and its letter

    def whole(self) -> list[Term]:
        """The symbols that are arrays without any label."""
        return [name for name, (labels, _) in self.arrays.items() if not labels] + [
            name for name, labels in self.results.items() if not labels
        ]


class ReadAgain(Exception):
    """A symbol turned out to be an array."""


class Context:
    """One reading of a claim and its givens, and the facts that it gathers."""

    def __init__(
        self, survey: Survey, givens: Givens, guesses: Guesses, rule: Callable[[Frame, Term], Value], mask: int
    ) -> None:
        self.survey, self.givens, self.guesses, self.rule = survey, givens, guesses, rule
        self.sizes = guesses.sizes
        self.has_open_sums = any(t.mask & op.OVER for t in survey.roots)
        self.constants: dict[Term, None] = {}  # those of I, 𝟏 and 𝟎 that mean the identity, ones and zeros
        self.types: dict[Term, None] = {}  # what is an integer, and that sizes are positive
        self.implied: dict[Term, None] = {}
        self.doubts: dict[Term, None] = {}
        self.equations: dict[Equation, None] = {}  # definitions of entries that could not be unfolded everywhere
        self.unfolding: set[Equation] = set()
        self.shapes: dict[Term, tuple[Term, ...]] = {}
        self.unfolded: dict[Equation, None] = {}
        self.complaints: list[SymneuronError] = []  # errors, unless a later reading knows more
        self.needs_masks: dict[Term, int] = {}
        self.mask = mask | _NOT_PLAIN & ~op.SYMBOL


@dataclass(frozen=True)
class Shift:
    """For a derivative: `step` is added to the member of a family that has these labels."""

    labels: tuple[Term, ...]
    step: Value


# How a bound variable runs: between two bounds; under ∀, which collects what is assumed of it; or freely.
Run = tuple[Term, Term] | dict[Term, None] | None


class Frame:
    """The parameters, bound variables and shifts in force. Definitions unfold in the frame that uses them."""

    def __init__(self, context: Context, parent: Frame | None = None) -> None:
        self.context, self.parent = context, parent
        self.values: dict[Term, Value] = dict(parent.values) if parent else {}
        self.shifts: dict[Term, tuple[Shift, ...]] = dict(parent.shifts) if parent else {}
        self.runs: dict[Term, Run] = dict(parent.runs) if parent else {}
        self.root: Frame = parent.root if parent else self
        self.level: int = parent.level + 1 if parent else 0
        self.mask: int = parent.mask if parent else context.mask
        self.own = 0  # the Bloom bits of the symbols that differ from the parent's
        self.done: dict[Term, Value] = {}

    def value(self, root: Term) -> Value:
        """The meaning of a surface term."""
        done, rule = self.done, self.context.rule
        if root not in done:
            for count, t in enumerate(postorder(root, having=self.mask, closed=_OWN_ARGUMENTS)):
                if count & 255 == 255:
                    check_time()
                if t in done:
                    continue
                args = () if t.op & _NOT_PLAIN else tuple([done.get(arg, arg) for arg in t.args])
                if not args or t.mask & (op.INFINITY | op.NORM) or t.op == op.CASES or Array in map(type, args):
                    done[t] = rule(self, t)
                else:
                    done[t] = t if args == t.args else make(t.op, args)  # type: ignore[arg-type]
        return done.get(root, root)

    def _child(self, names: Mapping[Term, object]) -> Frame:
        child = Frame(self.context, self)
        for name in names:
            child.own |= name.mask & ~op.ALL
        child.mask |= child.own
        return child

    def given(self, values: Mapping[Term, Value]) -> Frame:
        """With these symbols standing for these values."""
        child = self._child(values)
        child.values.update(values)
        for name in values:
            child.shifts.pop(name, None)
        return child

    def shifted(self, name: Term, shift: Shift) -> Frame:
        child = self._child({name: shift})
        child.shifts[name] = (*self.shifts.get(name, ()), shift)
        return child

    def binding(self, name: Term, run: Run = None) -> tuple[Frame, Term]:
        """The frame inside a binder, and its variable, renamed if it would capture."""
        held = [entry_of(value, ROW, COLUMN) for other, value in self.values.items() if other is not name]
        held += [label for entries in self.context.givens.entries.values() for e in entries for label in e.labels]
        variable = name
        while any(depends_on(t, variable) for t in held) or (variable is not name and self._is_taken(variable)):
            variable = symbol(variable.data + "'")
        child = self.given({name: variable})
        child.runs.pop(variable, None)
        child.runs[variable] = run
        return child, variable

    def _is_taken(self, name: Term) -> bool:
        survey = self.context.survey
        return name in self.runs or name in survey.lone or name in survey.entries or name in survey.functions

    def placeholders(self, runs: list[Run]) -> tuple[Frame, list[Term]]:
        """A frame with new internal variables, to be substituted later."""
        child = Frame(self.context, self)
        variables = [symbol(f"#p{child.level}.{k}") for k in range(len(runs))]
        child.runs.update(zip(variables, runs, strict=True))
        return child, variables

    def home(self, name: Term) -> Frame:
        """The outermost frame in which the defined symbol means what it means here."""
        masks, givens = self.context.needs_masks, self.context.givens
        frame = self
        if givens.entries:  # they may refer to each other in a circle, which the masks would miss
            return frame
        if frame.parent and name not in masks:
            for s in givens.reach([name], known=masks):
                mask = s.mask
                for e in givens.definitions(s):
                    for other in (*e.needs, *e.parameters):
                        mask |= masks.get(other, other.mask)
                masks[s] = mask
        while frame.parent and not frame.own & masks[name]:
            frame = frame.parent
        return frame

    def assume(self, fact: Term, facts: dict[Term, None]) -> None:
        """Add a fact to `facts`, or to its ∀ if it is about a bound variable. Other binders assume nothing.

        A mere doubt does not narrow a ∀, since that would change what the statement says.
        """
        for variable in reversed(self.runs):
            if depends_on(fact, variable):
                run = self.runs[variable]
                if isinstance(run, dict) and facts is not self.context.doubts:
                    run[fact] = None
                return
        facts[fact] = None
