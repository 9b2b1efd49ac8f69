"""Using equations that are no substitutions: QᵀQ = I, A v = λ v, a recurrence, M M⁻¹ = I.

Each place where a term of an equation matches part of a term of the claim gives a multiple of that equation, and
perhaps new terms to match. Linear algebra then says whether these multiples add up to the claim.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from symneuron.errors import Unsupported
from symneuron.kernel import Goal, Step, rules, sums
from symneuron.kernel.context import Context
from symneuron.kernel.facts import Universal
from symneuron.kernel.polynomial import Monomial, Poly
from symneuron.kernel.rules import Multiple
from symneuron.kernel.sums import Range
from symneuron.tactics.span import Span, Vector
from symneuron.terms import Term, build, make, number, op
from symneuron.terms.build import ONE, node, symbol
from symneuron.terms.walk import depends_on, postorder, substitute

if TYPE_CHECKING:
    from symneuron.tactics.prover import Prover

_MOST_MULTIPLES = 150
_ROUNDS = 4


class _Network(NamedTuple):
    """A monomial with all its sums taken outside and its powers written out."""

    factors: list[Term]
    ranges: list[Range]


class _Pattern(NamedTuple):
    law: Universal
    variables: list[Term]
    network: _Network


def by_equations(prover: Prover, goal: Goal, depth: int) -> Step | None:
    context = goal.context
    gap = context.term(context.gap(goal.claim))
    known = [t for law in context.universals for t in postorder(law.body, having=op.INVERSE)]
    for t in postorder(gap, having=op.INVERSE):
        new = t.op == op.INVERSE and not any(u.args[:4] == t.args[:4] for u in known)
        if new and context.is_total(node(op.INVERSE, *t.args[:4], ONE, ONE)):
            return prover.apply(partial(rules.inverse_laws, goal, t), depth, partial(by_equations, prover))
    patterns = [pattern for law in _equations(context) for pattern in _patterns(goal, law)]
    if not patterns:
        return None
    outside, target = context.atoms.cleared(context.gap(goal.claim))
    multiples = _combination(context, patterns, target)
    if multiples is None:
        return None
    common = context.atoms.term({outside: ONE.value})
    multiples = [each._replace(factor=build.mul([common, each.factor])) for each in multiples]
    return prover.attempt(partial(rules.subtract_equations, goal, multiples), 0, prover.prove)


def _equations(context: Context) -> Iterator[Universal]:
    laws = [*context.universals, *(Universal(h, ()) for h in context.assumed if h not in context.instances)]
    return (
        law for law in laws if law.body.op == op.EQ and not law.body.mask & (op.LIMIT | op.INFINITY | op.DERIVATIVE)
    )


def _network(context: Context, m: Monomial) -> _Network:
    written, ranges = sums.opened(context, m)
    factors = []
    for t in written:
        times = t.args[1].value if t.op == op.POW and t.args[1].op == op.NUMBER else None
        factors += [t.args[0]] * int(times) if times and times.denominator == 1 and 0 < times <= 6 else [t]
    return _Network(factors, ranges)


def _patterns(goal: Goal, law: Universal) -> Iterator[_Pattern]:
    inner = goal.context
    names: dict[Term, Term] = {}
    for k, (i, *ends) in enumerate(law.ranges):
        ends = [substitute(end, names) for end in ends]
        names[i] = rules.new_symbol(goal, symbol(f"#p{k}"))
        inner = inner.over(names[i], *ends)
    for m in inner.atoms.flat(inner.gap(substitute(law.body, names))):
        network = _network(inner, m)
        if network.factors and all(any(depends_on(f, i) for f in network.factors) for i in names.values()):
            yield _Pattern(law, list(names.values()), network)


def _combination(context: Context, patterns: list[_Pattern], target: Poly) -> list[Multiple] | None:
    def vector(p: Poly) -> Vector:
        return {m: {(): c} for m, c in p.items()}

    span = Span(context)
    multiples: dict[Multiple, None] = {}
    seen = set(target)
    frontier = list(target)
    for round_ in range(_ROUNDS + 1):
        found = [each for m in frontier for pattern in patterns for each in _matches(context, pattern, m)]
        if not found or round_ == 1:
            found += _inserted_identities(context, patterns, target)
        frontier = []
        for multiple in found:
            if multiple in multiples or len(multiples) > _MOST_MULTIPLES:
                continue
            try:
                p = context.atoms.flat(context.normal(multiple.term(context)))
            except Unsupported:
                continue
            multiples[multiple] = None
            span.add(vector(p))
            frontier += [m for m in p if m not in seen]
            seen.update(p)
        if (weights := span.solve(vector(target))) is not None:
            listed = list(multiples)
            return [listed[k]._replace(factor=number(c[()]) * listed[k].factor) for k, c in weights.items()]
    return None


def _matches(context: Context, pattern: _Pattern, m: Monomial) -> Iterator[Multiple]:
    factors, ranges = _network(context, m)
    summed = [i for i, _, _ in pattern.network.ranges]
    unknowns = [*pattern.variables, *summed]
    for binding, rest in itertools.islice(_embeddings(context, pattern.network.factors, factors, unknowns, {}), 12):
        used = [binding[i] for i in summed]
        values = tuple(binding[i] for i in pattern.variables)
        left = tuple(r for r in ranges if r[0] not in used)
        if len(left) + len(used) == len(ranges) and not any(depends_on(t, i) for t in (*rest, *values) for i in used):
            yield Multiple(pattern.law, values, build.mul(rest), left)


def _embeddings(
    context: Context, wanted: list[Term], factors: list[Term], unknowns: list[Term], binding: dict[Term, Term]
) -> Iterator[tuple[dict[Term, Term], list[Term]]]:
    if not wanted:
        yield binding, factors
        return
    for k, factor in enumerate(factors):
        if factor not in factors[:k]:
            for form in _forms(context, factor):
                extended = dict(binding)
                if _unify(context, wanted[0], form, unknowns, extended):
                    yield from _embeddings(context, wanted[1:], factors[:k] + factors[k + 1 :], unknowns, extended)


def _forms(context: Context, t: Term) -> list[Term]:
    """An entry of a symmetric matrix may have been written either way round."""
    if t.op == op.INVERSE or (t.op == op.INDEX and len(t.args) == 3 and t.args[0] in context.symmetric):
        return [t, make(t.op, (*t.args[:-2], t.args[-1], t.args[-2]))]
    return [t]


def _unify(context: Context, pattern: Term, t: Term, unknowns: list[Term], binding: dict[Term, Term]) -> bool:
    if pattern in unknowns:
        return binding.setdefault(pattern, t) is t
    if not any(depends_on(pattern, i) for i in unknowns):
        return pattern is t
    if pattern.op == op.ADD and pattern.args[0] in unknowns and not any(u.mask & op.SYMBOL for u in pattern.args[1:]):
        value = context.term(context.normal(t - build.add(pattern.args[1:])))
        return binding.setdefault(pattern.args[0], value) is value
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (t.op, t.data, len(t.args))
    return same_head and all(
        _unify(context, p, u, unknowns, binding) for p, u in zip(pattern.args, t.args, strict=True)
    )


def _inserted_identities(context: Context, patterns: list[_Pattern], target: Poly) -> Iterator[Multiple]:
    """Multiply each term by M⁻¹ M or M M⁻¹ at an outer index, which is how one cancels a matrix."""
    laws = dict.fromkeys(p.law for p in patterns if p.law.body.mask & op.INVERSE and len(p.law.ranges) == 2)
    inverses = [t for m in target for t in _network(context, m).factors if t.op == op.INVERSE]
    for i in dict.fromkeys(i for t in inverses for i in t.args[4:] if i in context.integers):
        for m, law in itertools.product(target, laws):
            term = context.atoms.term({m: ONE.value})
            k = context.unused(term)
            inverse = law.body.args[0].args[0].args
            values = (i, k) if inverse[0].op == op.INVERSE else (k, i)
            yield Multiple(law, values, substitute(term, {i: k}), ((k, ONE, law.ranges[0][2]),))
