"""Tables whose figures are computed, never typed."""

from collections.abc import Iterable, Mapping, Sequence

from symneuron.derivation.chain import listed
from symneuron.errors import SymneuronError
from symneuron.export.blocks import Block, Grid, Inline, Math, Text
from symneuron.export.material import Material
from symneuron.export.numbering import require_step
from symneuron.export.numbers import as_term, figure, require_names, require_places
from symneuron.export.words import Words
from symneuron.notation import read
from symneuron.terms import op
from symneuron.terms.build import node


class Table(Material):
    """Rows under a head. A cell that is a `str` is plain text; a number, a Term or a SymPy object is typeset."""

    def __init__(self, title: str, head: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
        self.title, self.head, self.rows = title, tuple(head), tuple(map(listed, rows))
        if not self.head or not self.rows or any(len(row) != len(self.head) for row in self.rows):
            raise SymneuronError(f"the table {title!r} needs a head, and rows of {len(self.head) or 'as many'} cells")

    def blocks(self, words: Words) -> Sequence[Block]:
        return [Grid(self.title, _cells(self.head), [_cells(row) for row in self.rows])]

    def step(self, number: int, words: Words) -> Sequence[Block]:
        require_step(number, range(1, len(self.rows) + 1))
        return Table(self.title, self.head, [self.rows[number - 1]]).blocks(words)


def _cells(row: Sequence[object]) -> list[Text]:
    return [[_cell(value)] for value in row]


def _cell(value: object) -> Inline:
    return value if isinstance(value, str) else Math.of(as_term(value))


def tabulate(
    title: str,
    formulas: object | Iterable[object],
    values: Mapping[str, Sequence[object]],
    given: object | Iterable[object] = (),
    *,
    places: int = 4,
) -> Table:
    r"""A column for each variable and each formula, correctly rounded.

    >>> print(tabulate("", r"\sigma(z)", {"z": [0, 1.5]}, places=3).markdown(), end="")
    | $z$ | $\sigma(z)$ |
    |--:|--:|
    | $0$ | $0.500$ |
    | $1.5$ | $0.818$ |
    """
    require_places(places)
    require_names(values)
    columns = [[as_term(value) for value in listed(column)] for column in values.values()]
    if len({len(column) for column in columns}) != 1:
        raise SymneuronError(f"the table {title!r} needs one or more variables, each with as many values as the others")
    known = read("0", listed(given)).given
    variables, terms = ([as_term(each, known) for each in group] for group in (values, listed(formulas)))
    rows = []
    for point in zip(*columns, strict=True):
        here = [*known, *(node(op.EQ, *pair) for pair in zip(variables, point, strict=True))]
        rows.append([*point, *(figure(term, here, places) for term in terms)])
    return Table(title, [*variables, *terms], rows)
