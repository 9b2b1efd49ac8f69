"""Claims about sums that their normal form leaves open: term by term, by the largest term, or by induction."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from symneuron.kernel import Goal, Step, order, rules, signs, sums
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context
from symneuron.kernel.derivative import slope
from symneuron.kernel.logic import negation
from symneuron.kernel.polynomial import Poly
from symneuron.kernel.signs import NEGATIVE, POSITIVE
from symneuron.kernel.sums import Range
from symneuron.tactics.cases import residual, splits
from symneuron.terms import Term, build, number, op
from symneuron.terms.build import ZERO, is_infinite, node, symbol
from symneuron.terms.walk import depends_on, free_symbols, fresh, postorder, rewrite, substitute

if TYPE_CHECKING:
    from symneuron.tactics.prover import Prover

_MOST_SUMMANDS = 24
_COUNTED = op.RANGED | op.POW | op.EXP | op.FACTORIAL | op.INDEX | op.APPLY


def _finite_sums(t: Term) -> list[Term]:
    found = postorder(t, having=op.SUM, closed=op.BINDERS | op.CASES)
    return [u for u in found if u.op == op.SUM and not any(map(is_infinite, u.args[2:]))]


def as_written(prover: Prover, goal: Goal) -> Step | None:
    """Two sums of piecewise terms over one range are compared term by term, before normal forms tangle them."""
    claim = goal.claim
    if claim.op & op.COMPARISONS and claim.mask & (op.KINKS | op.CASES) and all(t.op == op.SUM for t in claim.args):
        return prover.attempt(partial(rules.termwise, goal), 0)
    return None


def unused_denial(goal: Goal) -> Term | None:
    """A hypothesis such as v ≠ 0, for which no place where it holds has been named yet."""
    denials = [h for h in goal.context.assumed if h.op == op.NOT and h.args[0].op == op.FORALL]
    for denial in denials:
        body, i = denial.args[0].args[:2]
        if not any(negation(substitute(body, {i: j})) in goal.hypotheses for j in goal.context.integers):
            return denial if denial.args[0].args[2:] else None
    return None


def by_terms(prover: Prover, goal: Goal, depth: int) -> Step | None:
    """Write the whole claim as one sum, whose terms each compare with 0 as it should."""
    context = goal.context
    if goal.claim.op == op.NE:
        return None
    gap = context.atoms.flat(context.gap(goal.claim))
    outside, numerator = context.atoms.cleared(gap)
    forms = [(gap, goal.claim.op)]
    if outside and (s := order.of_term(context, outside)) in (POSITIVE, NEGATIVE):
        forms.append((numerator, signs.COMPARISON[signs.of_product(s, signs.SIGNS[goal.claim.op])]))
    candidates = (
        node(comparison, total, ZERO) for p, comparison in forms for total in _as_one_sum(goal, p, comparison != op.EQ)
    )
    for statement in itertools.islice(candidates, _MOST_SUMMANDS):
        if step := prover.attempt(partial(rules.lemma, goal, statement), depth, partial(_summed, prover, statement)):
            return step
    return None


def _summed(prover: Prover, statement: Term, goal: Goal, depth: int) -> Step | None:
    if statement in goal.hypotheses:
        return prover.apply(partial(rules.evident, goal), 0) or prover.by_solver(goal)
    if goal.claim is statement:
        return _through_sums(prover, goal, depth)
    return prover.prove(goal, 0)


def _through_sums(prover: Prover, goal: Goal, depth: int) -> Step | None:
    claim = goal.claim
    if claim.op == op.FORALL:
        return prover.apply(partial(rules.unfold, goal), depth, partial(_through_sums, prover))
    if claim.args[0].op == op.SUM and claim.args[0].args[1].data.startswith("#s") and claim.args[1] is ZERO:
        if claim.args[0].args[0].op == op.SUM:
            return prover.apply(partial(rules.termwise, goal), depth, partial(_through_sums, prover))
        # With the last sum gone the claim is a new, smaller one, and deserves the depth that was spent on it.
        return prover.attempt(partial(rules.termwise, goal), depth + (not claim.args[0].args[0].mask & op.SUM))
    return prover.prove(goal, depth)


def _as_one_sum(goal: Goal, p: Poly, ordering: bool) -> Iterator[Term]:
    """Single and double sums that equal p. What is no sum is spread over the terms, evenly or by given weights."""
    context = goal.context
    opened = {m: sums.opened(context, m) for m in p}
    for ends in dict.fromkeys((low, high) for _, ranges in opened.values() for _, low, high in ranges):
        width = max(sum(r[1:] == ends for r in ranges) for _, ranges in opened.values())
        for count in range(1, min(width, 2) + 1):
            ranges = [(rules.new_symbol(goal, symbol(f"#s{k}")), *ends) for k in range(count)]
            i = ranges[0][0]
            weights = [
                term / total for term, total in _known_sums(context, ranges[0]) if ordering and total is not ZERO
            ]
            for weight in [1 / (ends[1] - ends[0] + 1), *weights[:2]]:
                spread = [substitute(weight, {i: j}) for j, _, _ in ranges]
                body = build.add(number(c) * _summand(*opened[m], ranges, spread) for m, c in p.items())
                yield _tidy_sum(context, body, ranges)
                if ordering and count == 1:
                    yield from (
                        _tidy_sum(context, each, ranges) for each in _rebalanced(context, p, body, weight, ranges[0])
                    )


def _tidy_sum(context: Context, body: Term, ranges: Sequence[Range]) -> Term:
    for each in ranges:
        context = context.over(*each)
    return sums.nest(context.term(context.normal(body)), ranges)


def _summand(factors: list[Term], own: list[Range], ranges: Sequence[Range], spread: list[Term]) -> Term:
    """A term whose sum over `ranges` is the given nest of sums: the mean over all ways to match up their indices."""
    matching = [r for r in own if r[1:] == ranges[0][1:]]
    taken = min(len(matching), len(ranges))
    if len(matching) == 3 and taken == 1:  # a chain such as v_j X_ij X_ik v_k is a square at its middle
        matching = sorted(matching, key=lambda r: _distance_from_ends(factors, r[0]))[-1:]
    terms = []
    for chosen in itertools.combinations(matching, taken):
        inner = sums.nest(build.mul(factors), [r for r in own if r not in chosen])
        for places in itertools.permutations(range(len(ranges)), taken):
            named = substitute(inner, {r[0]: ranges[k][0] for r, k in zip(chosen, places, strict=True)})
            terms.append(build.mul([named, *(weight for k, weight in enumerate(spread) if k not in places)]))
    return build.add(terms) / len(terms)


def _distance_from_ends(factors: list[Term], i: Term) -> int:
    return sum(len(free_symbols(factor)) for factor in factors if depends_on(factor, i))


def _known_sums(context: Context, over: Range) -> Iterator[tuple[Term, Term]]:
    """(term, total) for each sum over this range that a hypothesis gives."""
    for t, total in context.solved.items():
        if t.op == op.SUM and t.args[2:] == over[1:]:
            yield substitute(t.args[0], {t.args[1]: over[0]}), total


def _rebalanced(context: Context, p: Poly, body: Term, weight: Term, over: Range) -> Iterator[Term]:
    """`body` plus terms that sum to 0: Lagrange's multipliers for the given sums, and Jensen's tangent at a mean."""
    i, *ends = over
    zeros = [term - total / (ends[1] - ends[0] + 1) for term, total in _known_sums(context, over)][:2]
    for choice in itertools.product((0, 1, -1), repeat=len(zeros)):
        if any(choice):
            yield build.add([body, *(k * zero for k, zero in zip(choice, zeros, strict=True) if k)])
    atoms = context.atoms
    nested = [t for atom in poly.atoms_of(p) if atoms.terms[atom].op != op.SUM for t in _finite_sums(atoms.terms[atom])]
    for total in dict.fromkeys(t for t in nested if list(t.args[2:]) == ends):
        term = substitute(total.args[0], {total.args[1]: i})
        moving = [t for t in postorder(term, having=op.INDEX) if t.op == op.INDEX and t not in postorder(weight)]
        if len(moving) == 1:
            x = context.unused(body, total)

            def at(t: Term, value: Term, entry: Term = moving[0]) -> Term:
                return rewrite(t, lambda u: value if u is entry else u, having=op.INDEX)

            rate = slope(at(term, x), x)
            if not depends_on(rate, x):
                tangent = substitute(slope(at(body, x), x), {x: total * weight / rate}) / rate
                yield body - tangent * (term - total * weight)


def by_largest_term(prover: Prover, goal: Goal, gap: Term, depth: int) -> Step | None:
    """A sum of terms that are not negative is at least each of them."""
    context = goal.context
    given = [
        t for t in context.solved if t.op == op.SUM and any(s in free_symbols(gap) for s in free_symbols(t.args[0]))
    ]
    for total in [*_finite_sums(gap), *given]:
        body, i, low, high = total.args
        k = fresh(symbol("#s"), gap, total)
        for j in free_symbols(gap, *(h for h in goal.hypotheses if h.op == op.NE)):
            if j not in context.integers or j is high or not context.in_range(j, low, high):
                continue
            # A strict claim needs a second term, and one of the two ends is not j.
            singled = [j, low, high] if goal.claim.op & (op.LT | op.GT) else [j]
            rest = build.mul([substitute(body, {i: k}), *(1 - node(op.DELTA, k, place) for place in singled)])
            statement = node(op.GE, node(op.SUM, rest, k, low, high), ZERO)
            tactic = partial(_with_bound, prover, statement)
            new = statement not in goal.hypotheses
            if new and (step := prover.attempt(partial(rules.lemma, goal, statement), depth, tactic)):
                return step
    return None


def _with_bound(prover: Prover, statement: Term, goal: Goal, depth: int) -> Step | None:
    if goal.claim is statement:
        return _through_sums(prover, goal, 0)
    coincidences = [case for case in splits(goal.context, residual(goal.then(statement))) if case.op == op.EQ]
    if coincidences and not goal.context.absurd:
        return prover.apply(partial(rules.split, goal, coincidences[0]), depth, partial(_with_bound, prover, statement))
    return prover.prove(goal, 0) or by_largest_term(prover, goal, residual(goal), depth)


def by_maximum(prover: Prover, goal: Goal, gap: Term, depth: int) -> Step | None:
    for t in postorder(gap, having=op.GREATEST):
        if t.op == op.GREATEST and t not in goal.context.solved and goal.context.is_total(t):
            return prover.apply(partial(rules.attained, goal, t), depth)
    return None


def by_induction(prover: Prover, goal: Goal, gap: Term, depth: int) -> Step | None:
    """On an integer that bounds a sum, stands in an exponent or a factorial, or counts a recurrence."""
    context = goal.context
    places = [part for t in postorder(gap, having=_COUNTED) if t.op & _COUNTED for part in _counts(context, t)]
    for n in [s for s in free_symbols(*places) if node(op.INTEGER, s) in goal.hypotheses][:2]:
        low, _ = order.bounds(context, context.atoms.atom(n)) or (None, None)
        if low and n not in prover.inducting:
            prover.inducting.append(n)
            try:
                step = prover.attempt(partial(rules.induction, goal, n, int(low[0].ceil())), depth)
            finally:
                prover.inducting.pop()
            if step:
                return step
    return None


def _counts(context: Context, t: Term) -> Sequence[Term]:
    if t.op & (op.INDEX | op.APPLY):
        uses = (
            [u for u in postorder(law.body) if u.args[:1] == t.args[:1] and u.op == t.op] for law in context.universals
        )
        return t.args[1:] if any(len(entries) > 1 for entries in uses) else ()
    return t.args[2:] if t.op & op.RANGED else t.args[-1:]
