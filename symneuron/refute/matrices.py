"""Determinants and inverses of matrices of values."""

from flint import fmpq, fmpq_mat

from symneuron.refute.arithmetic import EXACT_BITS, ONE, ZERO, Value, add, multiply, reciprocal, total
from symneuron.refute.failures import Undecided
from symneuron.terms.clock import check_time

Matrix = list[list[Value]]
LARGEST_INEXACT = 16


def determinant_and_inverse(matrix: Matrix, invert: bool) -> tuple[Value, Matrix]:
    """The inverse is left empty unless asked for."""
    n = len(matrix)
    exact = [entry for row in matrix for entry in row if isinstance(entry, fmpq)]
    if len(exact) == n * n and sum(entry.height_bits() for entry in exact) <= 4 * EXACT_BITS:
        rational = fmpq_mat(n, n, exact)
        determinant = rational.det()
        if not invert:
            return determinant, []
        reciprocal(determinant)  # undefined if singular
        inverse = rational.inv()
        return determinant, [[inverse[i, j] for j in range(n)] for i in range(n)]
    if n > LARGEST_INEXACT:
        raise Undecided("a matrix is too large")
    value, adjugate = _faddeev_leverrier(matrix)
    if not invert:
        return value, []
    scale = reciprocal(value)
    return value, [[multiply(scale, entry) for entry in row] for row in adjugate]


def _faddeev_leverrier(a: Matrix) -> tuple[Value, Matrix]:
    """The determinant and the adjugate. With no pivots to choose, it holds at singular matrices and for expansions."""
    indices = range(len(a))
    coefficient: Value = ONE
    m: Matrix = []
    am: Matrix = [[ZERO for _ in indices] for _ in indices]
    for k in indices:
        check_time()
        m = [[add(coefficient, -am[i][j]) if i == j else -am[i][j] for j in indices] for i in indices]
        am = [[total(*[multiply(a[i][l], m[l][j]) for l in indices]) for j in indices] for i in indices]
        coefficient = multiply(fmpq(1, k + 1), total(*[am[i][i] for i in indices]))
    return coefficient, m
