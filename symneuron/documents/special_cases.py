"""The hypotheses that notes leave to their words, such as "symmetric" or "one-hot", as points to try a claim at."""

from collections.abc import Callable, Collection
from itertools import combinations

from flint import fmpq

from symneuron.documents.quantities import letter, nodes
from symneuron.documents.trials import Style, Trial, Truth
from symneuron.refute.point import Cell, owner
from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols

Pattern = Callable[[tuple[int, ...]], fmpq | None]  # an entry from its subscripts; there are three along each axis
_MOST_NAMES = 8


def _cyclic(denominator: int, *numerators: int) -> Pattern:
    return lambda at: fmpq(numerators[(at[-1] - sum(at[:-1])) % 3], denominator) if at else None


def _either(first: int, second: int, shift: int) -> Pattern:
    return lambda at: fmpq(first if (sum(at) + (at[:1] > at[-1:]) + shift) % 2 else second)


def _symmetric(at: tuple[int, ...]) -> fmpq | None:
    return fmpq(1 + at[-1] * at[-2], 7 + at[-1] + at[-2]) + 2 * (at[-1] == at[-2]) if len(at) > 1 else None


def _diagonal(at: tuple[int, ...]) -> fmpq | None:
    return fmpq(2 + at[-1], 7) * (at[-1] == at[-2]) if len(at) > 1 else None


def _projection(at: tuple[int, ...]) -> fmpq | None:
    return (at[-1] == at[-2]) - fmpq(1, 3) if len(at) > 1 else None


# For each cue, the properties that it may stand for. The claim must hold for all patterns of a property.
_PROPERTIES: dict[str, dict[str, list[Pattern]]] = {
    "symmetric": {"symmetric": [_symmetric]},
    "orthogonal": {"orthogonal": [_cyclic(3, 2, 2, -1)]},
    "normalised": {
        "summing to one": [_cyclic(6, 1, 2, 3)],
        "of length one": [_cyclic(7, 2, 3, 6)],
        "one-hot": [_cyclic(1, 0, 1, 0), _cyclic(1, 1, 0, 0)],
    },
    "binary": {"0 or 1": [_either(0, 1, 0), _either(0, 1, 1)], "±1": [_either(-1, 1, 0), _either(-1, 1, 1)]},
    "centred": {"of mean zero": [_cyclic(4, 1, 2, -3)]},
    "diagonal": {"diagonal": [_diagonal]},
    "projection": {"a projection": [_projection]},
    "uniform": {"constant": [lambda at: fmpq(1, 3) if at else None]},
}
SYMMETRIC = ("symmetric", "diagonal", "projection", "uniform")  # their patterns are symmetric matrices
_KNOWN = {"normalised": 1, "centred": 0}
CUES = (*_PROPERTIES, "special")


def special_case(
    trial: Trial, cues: Collection[str], vanishing: Collection[str], transposed: Collection[str]
) -> tuple[tuple[Term, ...], str] | None:
    """Some names and a property, among those that the cues suggest, under which the claim holds.

    Whoever knows that a sum or a length is 1, or a mean 0, does not write it out in the result,
    and whoever knows that a matrix is symmetric does not leave it `transposed` there.
    The `vanishing` names, which only the left side has, may have been given plain values in words.
    """
    claim, shapes = trial.problem.claim, trial.problem.shapes
    moving = [point for t in nodes(claim, op.DERIVATIVE) for point in free_symbols(t.args[2])]
    names = [s for s in free_symbols(claim) if s not in trial.sizes and s not in trial.indices][:_MOST_NAMES]
    groups = [*[(name,) for name in names], *combinations(names, 2), tuple(names)]
    gone = [name for name in names if name not in moving and letter(name.data.partition("_")[0]) in vanishing]
    for group in dict.fromkeys([*[(name,) for name in gone], tuple(gone)] if gone else []):
        for value in (0, 1, -1):
            if _holds(trial, _style(group, _either(value, value, 0))):
                return group, f"equal to {value}"
    matrices = {name for name, shape in shapes.items() if len(shape) == 2}
    turned = {name for name in names if name.data.partition("_")[0] in transposed}
    for cue in cues:
        for description, patterns in _PROPERTIES.get(cue, {}).items():
            for group in groups:
                if cue == "binary" and (len(group) > 2 or any(name in moving for name in group)):
                    continue
                if cue in SYMMETRIC and set(group) & matrices and set(group) & matrices <= turned:
                    continue
                styles = [_style(group, pattern) for pattern in patterns]
                if cue in ("normalised", "binary") and len(group) > 1:  # two such vectors need not be orthogonal
                    styles.append(_style(group, patterns[0], apart=False))
                if cue == "binary" and len(group) > 1:  # nor need two such numbers be equal
                    styles += [_mixed(group, *patterns), _mixed(group[::-1], *patterns)]
                if _holds(trial, *styles) and not (cue in _KNOWN and trial.collapses(styles[0], _KNOWN[cue])):
                    return group, description
    if "special" in cues and len(trial.indices) > 1 and _holds(trial, dict.fromkeys(trial.indices, fmpq(2)).get):
        return tuple(trial.indices), "equal"
    for a, b in combinations(names, 2):
        shares: dict[Cell, fmpq] = {a: fmpq(2, 7), b: fmpq(5, 7)}
        if "normalised" in cues and _holds(trial, shares.get) and not trial.collapses(shares.get, 1):
            return (a, b), "summing to one"
        is_alike = len(shapes.get(a, ())) == len(shapes.get(b, ()))
        # Whoever uses a = b drops one of the two.
        is_kept = all(a in free_symbols(side) and b in free_symbols(side) for side in _sides(claim))
        if "special" in cues and is_alike and not is_kept and _holds(trial, _equal(a, b)):
            return (a, b), "equal"
    return None


def _sides(claim: Term) -> tuple[Term, ...]:
    while claim.op & (op.FORALL | op.IMPLIES):
        claim = claim.args[claim.op == op.IMPLIES]
    return claim.args


def _style(names: tuple[Term, ...], pattern: Pattern, apart: bool = True) -> Style:
    def style(cell: Cell) -> fmpq | None:
        if owner(cell) not in names:
            return None
        # Two vectors get different entries.
        at = cell[1] if isinstance(cell, tuple) else ()
        return pattern((at[0] + names.index(owner(cell)),) if len(at) == 1 and apart else at)

    return style


def _mixed(names: tuple[Term, ...], first: Pattern, others: Pattern) -> Style:
    return lambda cell: _style(names, first if owner(cell) is names[0] else others)(cell)


def _equal(a: Term, b: Term) -> Style:
    return lambda cell: fmpq(2 + sum(cell[1] if isinstance(cell, tuple) else ()), 11) if owner(cell) in (a, b) else None


def _holds(trial: Trial, *styles: Callable[..., fmpq | None]) -> bool:
    truths = {trial.truth(3, style, hasty=True) for style in styles}
    return Truth.EVERYWHERE in truths and truths <= {Truth.EVERYWHERE, Truth.IDLY}
