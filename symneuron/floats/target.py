"""A formula at fixed sizes: scalar terms over numbered input entries, with the domain of those entries."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from symneuron.errors import SymneuronError, TooLarge
from symneuron.floats.domain import Domain, Pieces, intersection
from symneuron.floats.exact import Exact, Values
from symneuron.floats.formats import INTEGERS, Format, Scale
from symneuron.floats.request import Request
from symneuron.floats.sizes import Structure
from symneuron.floats.unrolling import Unroller, at, whole
from symneuron.meaning import Formula
from symneuron.meaning import formula as resolve
from symneuron.meaning.givens import conjuncts
from symneuron.notation import plain
from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols, postorder

MOST_ENTRIES = 256  # of the inputs together, and of the result
_MOST_SUBSCRIPTS = 3  # values tried for the subscripts that the implementation takes


@dataclass(frozen=True)
class Input:
    name: str
    symbol: Term
    shape: tuple[int, ...]
    places: range  # of its entries among all the values
    needed: bool  # by the formula, and not just named in a hypothesis or fixed


class Target:
    def __init__(
        self, request: Request, formula: Formula, structure: Structure, counts: dict[Term, int], form: Format
    ) -> None:
        self.request, self.form = request, form
        self.counts = {request.keyword(s): value for s, value in counts.items()}
        self._unroll = unroll = Unroller()
        axes = [s for s in structure.subscripts if s not in counts and s in free_symbols(formula.entry)]
        ranges: list[Sequence[int]] = [structure.range_of(s, counts) for s in axes]
        ranges += [range(1, size + 1) for size in _sizes(formula.shape, counts)]
        self.shape = tuple(map(len, ranges))
        _limit(math.prod(self.shape))
        self.entries = [
            unroll(at(formula.entry, counts | dict(zip([*axes, *formula.indices], place, strict=True))))
            for place in product(*ranges)
        ]
        self.symbols: list[Term] = []
        self.inputs: list[Input] = []
        hypotheses = self._hypotheses(formula, structure, counts)
        integers = [h.args[0] for h in hypotheses if h.op == op.INTEGER and h.args[0] in self.symbols]
        self.scales: list[Scale] = [INTEGERS if s in integers else form for s in self.symbols]
        self.domain = Domain(
            self.symbols,
            self.scales,
            [self._range(variable.name, self.scales[k]) for variable in self.inputs for k in variable.places],
            [h for h in hypotheses if not (h.op == op.INTEGER and h.args[0] in integers)],
        )
        self.exact = [Exact(entry, self.symbols) for entry in self.entries]

    def _hypotheses(self, formula: Formula, structure: Structure, counts: dict[Term, int]) -> list[Term]:
        """The hypotheses entry by entry. The inputs are gathered on the way."""
        unroll = self._unroll
        general = [*[s for s in structure.subscripts if s not in counts], *formula.indices]
        each = {h: [s for s in free_symbols(h) if s in general] for h in structure.hypotheses}
        hypotheses = [unroll(at(h, counts)) for h in each if not each[h] and not h.mask & op.INFINITY]
        self._gather(formula, counts, hypotheses)
        # A hypothesis with a free or unbounded subscript speaks of every entry that there is.
        unroll.existing = {s: None for s in self.symbols if s in unroll.cells}
        for h in [h for h in each if each[h] or h.mask & op.INFINITY]:
            instances = (unroll(at(h, chosen)) for chosen in structure.combinations(each[h], counts, wide=True))
            hypotheses += filter(unroll.names_only_entries, instances)
        self._gather(formula, counts, hypotheses)
        return conjuncts(hypotheses)

    def _gather(self, formula: Formula, counts: dict[Term, int], hypotheses: Sequence[Term]) -> None:
        """Number the entries of the inputs, in alphabetical order."""
        cells, request = self._unroll.cells, self.request
        if any(t.mask & op.INDEX for t in (*self.entries, *hypotheses)):
            raise SymneuronError("a subscript varies with the inputs or has no end, so the entries cannot be listed")
        used: dict[Term, list[tuple[int, ...]]] = {family: [] for family in formula.shapes}
        for s in free_symbols(*self.entries, *hypotheses):
            family, subscripts = cells.get(s, (s, ()))
            used.setdefault(family, []).append(subscripts)
        needed = free_symbols(formula.entry)
        self.symbols, self.inputs = [], []
        for family in sorted(used, key=request.keyword):
            if family in formula.shapes:
                axes = [range(1, size + 1) for size in _sizes(formula.shapes[family], counts)]
            else:
                axes = [range(min(column), max(column) + 1) for column in zip(*used[family], strict=True)]
            name, shape, start = request.keyword(family), tuple(map(len, axes)), len(self.symbols)
            if self.inputs and self.inputs[-1].name == name:
                raise SymneuronError(f"two of the formula's variables would both be passed as {name}; rename one")
            _limit(start + math.prod(shape))
            self.symbols += [self._unroll.entry(family, place) for place in product(*axes)] if axes else [family]
            places = range(start, len(self.symbols))
            self.inputs.append(Input(name, family, shape, places, family in needed and name not in request.fixed))

    def _range(self, name: str, scale: Scale) -> Pieces:
        if name in self.request.fixed:
            value = scale.round(self.request.fixed[name])
            return [(value, value)] if scale is not INTEGERS or value == self.request.fixed[name] else []
        everything = [(-scale.largest, scale.largest)]
        if self.request.magnitudes is None or scale is INTEGERS:
            return everything
        low, high = map(scale.round, self.request.magnitudes)
        return intersection(everything, [(-high, -low), (0.0, 0.0), (low, high)] if low else [(-high, high)])

    def passed(self, wanted: Collection[str]) -> list[str]:
        """The names of the arguments, for an implementation with these parameters."""
        inputs = [variable.name for variable in self.inputs if variable.needed or variable.name in wanted]
        return inputs + [name for name in self.counts if name in wanted]

    def arguments(self, values: Values, dtype: Any = None) -> dict[str, Any]:
        """The point as NumPy scalars and arrays, with integers as Python's."""
        dtype = dtype or self.form.type
        arguments: dict[str, Any] = {}
        for variable in self.inputs:
            start, stop = variable.places.start, variable.places.stop
            integer = start < stop and self.scales[start] is INTEGERS
            if variable.shape:
                array = np.array(values[start:stop], dtype=int if integer else dtype)
                arguments[variable.name] = array.reshape(variable.shape)
            else:
                arguments[variable.name] = int(values[start]) if integer else dtype(values[start])
        return arguments | self.counts

    def label(self, k: int) -> str:
        """The k-th entry, as Python would subscript it."""
        variable = next(variable for variable in self.inputs if k in variable.places)
        return variable.name + subscript(k - variable.places.start, variable.shape)


def subscript(k: int, shape: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, np.unravel_index(k, shape)))}]" if shape else ""


def _limit(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise TooLarge(f"{entries:,} entries are over the limit of {MOST_ENTRIES}; give smaller sizes in `fixed`")


def _sizes(shape: Sequence[Term], counts: dict[Term, int]) -> list[int]:
    sizes = [whole(at(size, counts)) or 0 for size in shape]
    _limit(max(sizes, default=0))
    return sizes


def targets(request: Request, form: Format, wanted: Collection[str], patterns: Sequence[Sequence[int]]) -> list[Target]:
    """The formula at each of the sizes to be tried. `wanted` are the implementation's parameters."""
    request = request.keeping(wanted)
    formula = resolve(request.formula, request.given)
    if formula.entry.mask & op.APPLY:
        function = next(t for t in postorder(formula.entry) if t.op == op.APPLY).args[0]
        raise SymneuronError(f"{plain(function)} is an unknown function, so it has no values; define it in `given`")
    structure = Structure(formula)
    known = [request.keyword(s) for s in free_symbols(formula.entry, *formula.hypotheses)]
    known += [request.keyword(s) for s in structure.sizes]
    if strangers := [name for name in request.fixed if name not in known and name not in wanted]:
        raise SymneuronError(f"fixed has {strangers[0]!r}, but the variables are {', '.join(sorted(set(known)))}")
    fixed = {}
    for s in (*structure.sizes, *structure.subscripts):
        if (value := request.fixed.get(request.keyword(s))) is not None:
            if value != int(value):
                raise SymneuronError(f"fixed[{request.keyword(s)!r}] is {value}; a size or subscript is an integer")
            _limit(int(value))
            fixed[s] = int(value)
    taken = [s for s in structure.subscripts if s not in fixed and request.keyword(s) in wanted]
    found = []
    for sizes in structure.choices(fixed, patterns):
        options = list(structure.combinations(taken, sizes))
        for counts in options[: _MOST_SUBSCRIPTS - 1] + options[_MOST_SUBSCRIPTS - 1 :][-1:]:
            target = Target(request, formula, structure, counts, form)
            if target.domain.anchor is not None and target.entries:
                passed = target.passed(wanted)
                target.domain.vary_only(k for v in target.inputs if v.name in passed for k in v.places)
                found.append(target)
    if not found:
        hypotheses = [plain(h, 60) for h in request.given] + [f"{name} = {x}" for name, x in request.fixed.items()]
        hypotheses += [f"magnitudes={request.magnitudes}"] if request.magnitudes else []
        raise SymneuronError(f"the domain is empty: found no {form.name} input with {', '.join(hypotheses)}")
    return found
