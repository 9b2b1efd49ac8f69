"""Writing a vector as a linear combination of others, by Gaussian elimination."""

from symneuron.kernel import polynomial as poly
from symneuron.kernel import powers
from symneuron.kernel.context import Context
from symneuron.kernel.polynomial import Monomial, Poly
from symneuron.terms.clock import check_time

Vector = dict[Monomial, Poly]  # the coefficients may hold parameters


class Span:
    """The span of the vectors added so far. A pivot with parameters is taken to be nonzero; the kernel will check."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.count = 0
        self._rows: list[tuple[Monomial, Vector]] = []

    def add(self, vector: Vector) -> None:
        # A coordinate of its own records how much of this vector each row holds.
        row = self._reduced({**vector, ((-1, self.count),): poly.ONE})
        self.count += 1
        if pivots := [m for m in row if not _is_record(m)]:
            pivot = max(pivots, key=lambda m: (poly.as_constant(row[m]) is not None, m))
            inverse = powers.power(self.context, row[pivot], -1)
            self._rows.append((pivot, {m: poly.times(c, inverse) for m, c in row.items()}))

    def solve(self, target: Vector) -> dict[int, Poly] | None:
        """Coefficients, by the order of adding, with which the vectors sum to the target."""
        rest = self._reduced(dict(target))
        return {int(m[0][1]): poly.scale(c, -1) for m, c in rest.items()} if all(map(_is_record, rest)) else None

    def _reduced(self, vector: Vector) -> Vector:
        check_time()
        for pivot, row in self._rows:
            if factor := vector.get(pivot):
                for m, c in row.items():
                    vector[m] = self._tidy(poly.minus(vector.get(m, {}), poly.times(factor, c)))
                    if not vector[m]:
                        del vector[m]
        return vector

    def _tidy(self, p: Poly) -> Poly:
        return p if len(p) < 2 else self.context.atoms.factored(p)


def _is_record(m: Monomial) -> bool:
    return bool(m) and m[0][0] == -1
