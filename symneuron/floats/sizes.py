"""Choosing the integers that set a formula's form: the sizes of its arrays, the lengths of its sums, its subscripts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import cycle, islice, product

from symneuron.errors import SymneuronError
from symneuron.floats.exact import constant
from symneuron.floats.unrolling import at
from symneuron.meaning import Formula
from symneuron.notation import plain
from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols, postorder

# Unequal sizes catch a missing transpose. The first pattern is small, for a plain witness.
# None is over 4: a plain sum of five terms can itself round by more than the bound allows.
PATTERNS = ((2, 3, 4), (3, 2, 2), (1, 1, 1), (4, 3, 2))
_LARGEST_CHOSEN = 64
_MOST_TRIED = 5000


class Structure:
    def __init__(self, formula: Formula) -> None:
        roots = (formula.entry, *formula.hypotheses)
        declared = [*formula.shape, *[size for shape in formula.shapes.values() for size in shape]]
        bounds = list(declared)
        places: list[Term] = []
        for t in postorder(*roots):
            if t.op & (op.RANGED | op.FORALL):
                bounds += t.args[2:]
            elif t.op & op.TWO_INDICES:
                bounds.append(t.args[3])
            elif t.op == op.INDEX:
                places += t.args[1:]
            elif t.op == op.DELTA:
                places += t.args
        free = free_symbols(*declared, *roots)
        integers = {h.args[0] for h in formula.hypotheses if h.op == op.INTEGER}
        self.sizes = [s for s in free_symbols(*bounds) if s in free and s not in formula.indices]
        others = [s for s in free_symbols(*places) if s in integers and s not in (*self.sizes, *formula.indices)]
        self.subscripts = sorted(others, key=lambda s: s.data)
        counted = {*self.sizes, *self.subscripts, *formula.indices}
        # Hypotheses on these integers alone select their values; the rest restrict the inputs.
        self.rules = [h for h in formula.hypotheses if (found := free_symbols(h)) and counted.issuperset(found)]
        self.hypotheses = [h for h in formula.hypotheses if h not in self.rules]

    def allows(self, values: Mapping[Term, int]) -> bool:
        """Whether no hypothesis on just these integers is against them."""
        applicable = [rule for rule in self.rules if all(s in values for s in free_symbols(rule))]
        return all(constant(at(rule, dict(values))) is True for rule in applicable)

    def choices(self, fixed: Mapping[Term, int], patterns: Sequence[Sequence[int]]) -> list[dict[Term, int]]:
        """For each pattern, the sizes nearest to it that the hypotheses allow."""
        found: list[dict[Term, int]] = []
        for pattern in patterns:
            choice = next(self._near(dict(fixed), pattern), None)
            if choice is None:
                rules = ", ".join(plain(rule) for rule in self.rules if rule.op != op.INTEGER)
                raise SymneuronError(f"found no sizes that satisfy {rules}; give some that do, as in fixed={{'n': 3}}")
            if choice not in found:
                found.append(choice)
        return found

    def _near(self, fixed: dict[Term, int], pattern: Sequence[int]) -> Iterator[dict[Term, int]]:
        open_sizes = [s for s in self.sizes if s not in fixed]
        options = [self._nearest(fixed, s, wanted) for s, wanted in zip(open_sizes, cycle(pattern))]
        for values in islice(product(*options), _MOST_TRIED):
            choice = fixed | dict(zip(open_sizes, values, strict=True))
            if self.allows(choice) and all(self.range_of(s, choice) for s in self.subscripts if s not in choice):
                yield choice

    def _nearest(self, fixed: dict[Term, int], size: Term, wanted: int) -> list[int]:
        ordered = sorted(range(_LARGEST_CHOSEN + 1), key=lambda k: (k == 0, abs(k - wanted), -k))
        return list(islice((k for k in ordered if self.allows(fixed | {size: k})), 6))

    def range_of(self, subscript: Term, values: Mapping[Term, int], wide: bool = False) -> list[int]:
        """The values of a subscript. Where no hypothesis stops it, it runs from 1 to the largest size.

        If `wide`, it goes one further each way.
        """
        top = max([values[s] for s in self.sizes], default=3) + wide
        beyond = top + _LARGEST_CHOSEN
        first = 0 if wide or not self.allows({**values, subscript: -1}) else 1
        last = beyond if not self.allows({**values, subscript: beyond}) else top
        found: list[int] = []
        for k in range(first, last + 1):
            if self.allows({**values, subscript: k}):
                found.append(k)
            elif found and k > top:
                break
        return found

    def combinations(
        self, subscripts: Collection[Term], values: dict[Term, int], wide: bool = False
    ) -> Iterator[dict[Term, int]]:
        for chosen in product(*[self.range_of(s, values, wide) for s in subscripts]):
            extended = values | dict(zip(subscripts, chosen, strict=True))
            if self.allows(extended):
                yield extended
