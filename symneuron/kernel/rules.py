"""The rules of logic and algebra. Each takes a goal, and returns a Reduction or raises Refused.

Closing:      evident, regroup, decide, arithmetic
Logic:        side_conditions, unfold, split, lemma, witness, induction
Comparisons:  scale, increasing, termwise, subtract_equations
Definitions:  differentiate, inverse_laws, attained
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from flint import fmpq

from symneuron.kernel import derivative, lattice, parameters, propagation, signs, solver, sweep, verbatim
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context, range_of
from symneuron.kernel.defined import conditions
from symneuron.kernel.facts import Universal
from symneuron.kernel.logic import negation, nonzero
from symneuron.kernel.regroup import same
from symneuron.kernel.signs import COMPARISON, NEGATIVE, POSITIVE, SIGNS
from symneuron.kernel.sorts import require_number, require_statement
from symneuron.kernel.step import Goal, Reduction, Refused, _reduces, require
from symneuron.kernel.sums import Range, nest
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import ONE, ZERO, add, all_of, is_infinite, node, symbol
from symneuron.terms.walk import depends_on, fresh, postorder, substitute

_INTEGERS, _REALS = "ijklrs", "xytuvz"
_TRANSCENDENTAL = op.PI | op.EXP | op.LOG | op.SIGMOID | op.TANH | op.ERF | op.SIN | op.COS | op.ATAN | op.POW


class Doubted(Refused):
    """A decision procedure saw a point where the goal may fail. Only the evaluator can confirm it."""

    def __init__(self, point: dict[Term, fmpq]) -> None:
        super().__init__("it may fail at a point")
        self.point = point


def _decided(answer: bool | dict[Term, fmpq]) -> None:
    if isinstance(answer, dict):
        raise Doubted(answer)
    require(answer, "the procedure cannot tell")


def sides(goal: Goal) -> tuple[Term, Term]:
    """The sides of a claim that compares two real numbers."""
    claim = goal.claim
    require(claim.op & op.COMPARISONS and not claim.mask & op.LIMIT, "the claim is no comparison of numbers")
    require(not any(map(is_infinite, claim.args)), "one side is infinite")
    return claim.args[0], claim.args[1]


def new_symbol(goal: Goal, like: Term, *avoiding: Term) -> Term:
    """A symbol of which the goal says nothing."""
    return fresh(like, goal.claim, *goal.hypotheses, *avoiding)


def _new_letter(goal: Goal, letters: str, *avoiding: Term) -> Term:
    """The same, for a reader: an internal name would be printed differently from line to line."""
    taken = set(postorder(goal.claim, *goal.hypotheses, *avoiding, having=op.SYMBOL))
    free = [s for s in map(symbol, letters) if s not in taken]
    return free[0] if free else new_symbol(goal, symbol(letters[0]), *avoiding)


def definedness(goal: Goal, t: Term) -> list[Goal]:
    """The subgoals, if any, that show `t` to be defined."""
    require(not t.mask & op.LIMIT, "the limit may not exist")
    subgoals = []
    for condition in conditions(t):
        if not goal.context.holds(condition):
            subgoals.append(goal.then(condition))
            goal = goal.then(goal.claim, condition)
    return subgoals


# Closing.


def evident(goal: Goal) -> Reduction:
    """The normal form and the signs that the hypotheses give settle the claim."""
    context, claim = goal.context, goal.claim
    if context.absurd:
        return _reduces("contradiction", goal, [], "this case cannot occur")
    require(context.holds(claim), "it is not evident")
    if claim in context.assumed:
        return _reduces("hypothesis", goal, [], "by hypothesis")
    if claim.op == op.EQ and not any(map(is_infinite, claim.args)):
        value = min(map(context.normal, claim.args), key=len)
        if len(value) > 4:
            return _reduces("algebra", goal, [], "both sides expand to the same")
        return _reduces("algebra", goal, [], "both sides are {}", context.atoms.term(value))
    if claim.mask & op.SYMBOL:
        return _reduces("sign", goal, [], "by the signs of its parts", trusts="Arb" if context.atoms.enclosed else None)
    return _reduces("computation", goal, [], "by computation", trusts="Arb" if claim.mask & _TRANSCENDENTAL else None)


def regroup(goal: Goal) -> Reduction:
    require(goal.claim.op == op.EQ, "the claim is no equation")
    require(same(*sides(goal), goal.hypotheses), "the sides differ as they are grouped")
    return _reduces("regroup", goal, [], "by regrouping the terms and factors")


PROCEDURES: Mapping[str, tuple[Callable[[Term, Sequence[Term]], bool | dict[Term, fmpq]], str]] = MappingProxyType(
    {
        "sweep": (sweep.decide, "it holds on each piece between the breakpoints"),
        "bounds": (propagation.decide, "by bounds carried through from the inputs"),
        "lattice": (partial(lattice.decide, effort=lattice.LITTLE), "by the laws of max and min"),
        "parameters": (parameters.decide, "each coefficient agrees on each piece between the breakpoints"),
        "linear": (partial(lattice.decide, effort=lattice.LITTLE), "by exact arithmetic on inequalities"),
        "exhaustion": (lattice.decide, "it holds whichever argument of each maximum or minimum is chosen"),
        "arithmetic": (verbatim.decide, "by real arithmetic"),
    }
)


def decide(goal: Goal, procedure: str) -> Reduction:
    """A procedure for piecewise claims shows that the claim is true, and defined as well."""
    method, wording = PROCEDURES[procedure]
    _decided(method(goal.claim, goal.hypotheses))
    return _reduces(procedure, goal, [], wording, trusts="Z3" if method is verbatim.decide else None)


def arithmetic(goal: Goal, work: int, transcendental: bool = False) -> Reduction:
    _decided(solver.solve(goal.context, goal.claim, work, transcendental))
    wording = "by real arithmetic" + ", with the tangents and the monotonicity of exp and ln" * transcendental
    return _reduces("arithmetic", goal, [], wording, trusts="Z3")


# Logic.


def side_conditions(goal: Goal, wanted: Callable[[Term], object], hypotheses_too: bool = False) -> Reduction | None:
    """Assume the wanted ones, if any, among the conditions for the claim to be defined."""
    statements = (*goal.hypotheses, goal.claim) if hypotheses_too else (goal.claim,)
    chosen = list(filter(wanted, dict.fromkeys(c for s in statements for c in _necessary(s))))
    return (
        _reduces("side conditions", goal, [goal.then(goal.claim, *chosen)], "where it is defined") if chosen else None
    )


def _necessary(s: Term) -> list[Term]:
    """A series or an integral that is compared with infinity need not converge."""
    compared = [t.args for t in postorder(s, having=op.INFINITY) if t.op & op.COMPARISONS]
    if any(is_infinite(side) for args in compared for side in args):
        return [c for c in conditions(s) if not c.mask & op.DEFINED]
    return conditions(s)


def unfold(goal: Goal) -> Reduction:
    """Take apart the claim's outermost connective or quantifier."""
    claim = goal.claim
    args = claim.args
    match claim.op:
        case op.AND:
            return _reduces("conjunction", goal, [goal.then(part) for part in args], "each part in turn")
        case op.IMPLIES:
            return _reduces("implication", goal, [goal.then(args[1], args[0])], "suppose that {}", args[0])
        case op.OR:
            require(not any(part.mask & op.LIMIT for part in args[:-1]), "the limit may not exist")
            return _reduces(
                "disjunction", goal, [goal.then(args[-1], *map(negation, args[:-1]))], "if no other part holds"
            )
        case op.NOT if negation(args[0]) is not claim:
            return _reduces("negation", goal, [goal.then(negation(args[0]))], "stated positively")
        case op.NOT:
            return _reduces("negation", goal, [goal.then(node(op.LT, ZERO, ZERO), args[0])], "suppose otherwise")
        case op.FORALL:
            body, i, *ends = args
            taken = i.data.startswith("#") or any(depends_on(t, i) for t in (*ends, *goal.hypotheses))
            j = _new_letter(goal, _INTEGERS if ends else _REALS) if taken else i
            return _reduces("any", goal, [goal.then(substitute(body, {i: j}), *range_of(j, *ends))], "take any {}", j)
        case op.LT | op.LE | op.GT | op.GE if parts := extremes(claim):
            return _reduces("conjunction", goal, [goal.then(part) for part in parts], "each part in turn")
    raise Refused("the claim has no parts")


def extremes(claim: Term) -> list[Term]:
    """If the lesser side is a maximum or the greater a minimum, the same inequality for each of its arguments."""
    if claim.op & op.ORDERINGS:
        a, b = claim.args
        left, right = (op.MAX, op.MIN) if claim.op & (op.LT | op.LE) else (op.MIN, op.MAX)
        if a.op == left or b.op == right:
            pairs = [(u, b) for u in a.args] if a.op == left else [(a, u) for u in b.args]
            return [make(claim.op, pair) for pair in pairs]
    return []


def split(goal: Goal, case: Term) -> Reduction:
    require_statement(case)
    cases = [goal.then(goal.claim, case), goal.then(goal.claim, negation(case))]
    return _reduces("cases", goal, [*definedness(goal, case), *cases], "by cases on whether {}", case)


def lemma(goal: Goal, statement: Term) -> Reduction:
    require_statement(statement)
    subgoals = [*definedness(goal, statement), goal.then(statement), goal.then(goal.claim, statement)]
    return _reduces("lemma", goal, subgoals, "first show that {}", statement)


def _instance(context: Context, law: Universal, values: Sequence[Term]) -> Term:
    """The instance is taken of the context's own copy of the law, so a look-alike gains nothing."""
    values = tuple(values)
    require_number(*values)
    laws = context.universals if law.ranges else [Universal(h, ()) for h in (*context.assumed, *context.instances)]
    for known in laws:
        if known == law and len(values) == len(known.ranges) and (instance := known.at(context, values)):
            return instance
    raise Refused("this is no instance of a hypothesis")


def witness(goal: Goal, hypothesis: Term) -> Reduction:
    """What is known not to hold everywhere fails somewhere."""
    denial = hypothesis.op == op.NOT and hypothesis.args[0].op == op.FORALL and not hypothesis.mask & op.LIMIT
    require(denial and hypothesis in goal.context.assumed, "no hypothesis denies this of all values")
    body, i, *ends = hypothesis.args[0].args
    j = _new_letter(goal, _INTEGERS if ends else _REALS, hypothesis)
    failure = negation(substitute(body, {i: j}))
    subgoal = goal.then(goal.claim, *range_of(j, *ends), failure)
    return _reduces("witness", goal, [subgoal], "take {} such that {}", j, failure)


def induction(goal: Goal, n: Term, base: int) -> Reduction:
    """Up to `base`, and from any n >= base to n + 1. The hypotheses on n are part of what is carried up."""
    require(n.op == op.SYMBOL and node(op.INTEGER, n) in goal.hypotheses, "induction is on an integer")
    require(type(base) is int, "induction starts at an integer")
    require(not goal.claim.mask & op.LIMIT, "the limit may not exist")
    start = number(base)
    carried = goal.claim
    for premise in reversed(conditions(goal.claim)):
        carried = node(op.IMPLIES, premise, carried)
    moving = [h for h in goal.hypotheses if depends_on(h, n)]
    for h in reversed(moving):
        require(not h.mask & op.LIMIT, "the limit may not exist")
        for premise in reversed([*conditions(h), h]):
            carried = node(op.IMPLIES, premise, carried)
    shifted = [substitute(h, {n: n + 1}) for h in goal.hypotheses]
    step = Goal(substitute(goal.claim, {n: n + 1}), (node(op.INTEGER, n), node(op.GE, n, start), *shifted, carried))
    return _reduces("induction", goal, [goal.then(goal.claim, node(op.LE, n, start)), step], "by induction on {}", n)


# Comparisons.


def scale(goal: Goal, factor: Term = ONE) -> Reduction:
    """Bring everything to the left, multiply by a factor of known sign, and simplify."""
    context = goal.context
    sides(goal)
    require_number(factor)
    sign = context.sign_of(factor) if context.is_total(factor) else signs.ANY
    allowed = SIGNS[goal.claim.op]
    symmetric = allowed == signs.negated(allowed)
    require(sign in (POSITIVE, NEGATIVE) or (symmetric and sign == signs.NONZERO), "the factor may be 0 or change sign")
    gap = context.term(poly.times(context.gap(goal.claim), context.atoms.factored(context.normal(factor))))
    subgoal = goal.then(node(COMPARISON[signs.of_product(sign, allowed)], gap, ZERO))
    return _reduces(
        "simplify", goal, [subgoal], *(("collect the terms",) if factor is ONE else ("multiply by {}", factor))
    )


def increasing(goal: Goal, left: Term, function: int) -> Reduction:
    """Write the claim with `left` as its left side, and apply EXP, LOG or POW (the square) to both sides."""
    context = goal.context
    sides(goal)
    require_number(left)
    require(function in (op.EXP, op.LOG, op.POW) and context.is_total(left), "the function or the side will not do")
    both = left, context.term(poly.minus(context.normal(left), context.gap(goal.claim)))
    domain = [
        goal.then(node(op.GT if function == op.LOG else op.GE, side, ZERO)) for side in both if function != op.EXP
    ]
    images = [side**2 if function == op.POW else node(function, side) for side in both]
    wording = {op.EXP: "exponentiate", op.LOG: "take logarithms of", op.POW: "square"}[function] + " both sides"
    return _reduces("increasing", goal, [*domain, goal.then(node(goal.claim.op, *images))], wording)


def termwise(goal: Goal) -> Reduction:
    """A finite sum compares with 0, or with another sum over the same range, as all its terms do."""
    total, other = sides(goal)
    require(total.op == op.SUM and goal.claim.op != op.NE, "the claim does not order a sum")
    body, i, low, high = total.args
    require(not is_infinite(low) and not is_infinite(high), "the sum is infinite")
    if other is not ZERO:
        require(other.op == op.SUM and other.args[2:] == (low, high), "the other side is no sum over the same range")
        j = fresh(i, total, other) if depends_on(other, i) else i
        body, other, i = substitute(body, {i: j}), substitute(other.args[0], {other.args[1]: j}), j
    subgoals = [goal.then(node(op.FORALL, node(goal.claim.op, body, other), i, low, high))]
    if goal.claim.op & (op.LT | op.GT):
        subgoals.append(goal.then(node(op.LE, low, high)))
    return _reduces("termwise", goal, subgoals, "term by term")


class Multiple(NamedTuple):
    """The sum over `ranges` of `factor` times the gap of an equation at `values`. It is 0."""

    law: Universal
    values: tuple[Term, ...]
    factor: Term
    ranges: tuple[Range, ...]

    def term(self, context: Context) -> Term:
        ranges = [(i, low, high) for i, low, high in self.ranges]
        for i, *ends in ranges:
            require_number(i, *ends)
            require(i.op == op.SYMBOL and not context.mentions(i), "the index is not new")
            for end in ends:
                whole = context.is_total(end) and context.holds(node(op.INTEGER, end))
                require(whole and not depends_on(end, i), "a bound may be no integer")
            context = context.over(i, *ends)
        equation = _instance(context, self.law, self.values)
        require(equation.op == op.EQ and not equation.mask & (op.INFINITY | op.LIMIT), "this is no equation of numbers")
        require_number(self.factor)
        require(context.is_total(self.factor), "the factor may be undefined")
        return nest(self.factor * (equation.args[0] - equation.args[1]), ranges)


def subtract_equations(goal: Goal, multiples: Sequence[Multiple]) -> Reduction:
    left, right = sides(goal)
    zero = add(Multiple(*multiple).term(goal.context) for multiple in multiples)  # a subclass would have its own `term`
    return _reduces("equations", goal, [goal.then(node(goal.claim.op, left, right + zero))], "use the given equations")


# Definitions.


def differentiate(goal: Goal, forwards: bool = False) -> Reduction:
    """Replace each derivative by its formula. That it exists becomes: its two one-sided values agree."""

    def rewritten(h: Term) -> Term:
        if h.op == op.DEFINED and h.args[0].op == op.DERIVATIVE:
            return all_of(derivative.agreement(h.args[0]))
        if h.op == op.IMPLIES:
            return node(op.IMPLIES, derivative.without_derivatives(h.args[0]), rewritten(h.args[1]))
        if h.op == op.FORALL:
            return make(op.FORALL, (rewritten(h.args[0]), *h.args[1:]))
        return derivative.without_derivatives(h)

    claim = derivative.without_derivatives(goal.claim, forwards, nonzero(goal.hypotheses))
    facts = [rewritten(h) for h in goal.hypotheses if h.mask & op.DERIVATIVE]
    return _reduces("differentiate", goal, [goal.then(claim, *facts)], "by the rules of differentiation")


def inverse_laws(goal: Goal, inverse: Term) -> Reduction:
    """M M⁻¹ = M⁻¹ M = I, for the matrix of which `inverse` is an entry."""
    require_number(inverse)
    require(inverse.op == op.INVERSE, "this is no inverse")
    body, i, j, n = matrix = inverse.args[:4]
    require(goal.context.is_total(node(op.INVERSE, *matrix, ONE, ONE)), "the matrix may be singular")
    a, b, k = (new_symbol(goal, symbol(name), inverse) for name in ("#a", "#b", "#c"))
    products = [
        substitute(body, {i: a, j: k}) * node(op.INVERSE, *matrix, k, b),
        node(op.INVERSE, *matrix, a, k) * substitute(body, {i: k, j: b}),
    ]
    entries = [node(op.EQ, node(op.SUM, product, k, ONE, n), node(op.DELTA, a, b)) for product in products]
    laws = [node(op.FORALL, node(op.FORALL, entry, b, ONE, n), a, ONE, n) for entry in entries]
    return _reduces("inverse", goal, [goal.then(goal.claim, *laws)], "a matrix times its inverse is the identity")


def attained(goal: Goal, greatest: Term) -> Reduction:
    """A maximum is one of its terms, and no term is larger."""
    require_number(greatest)
    require(greatest.op == op.GREATEST and not greatest.mask & op.INFINITY, "this is no finite maximum")
    require(goal.context.is_total(greatest), "the maximum may be undefined")
    body, i, low, high = greatest.args
    k, j = _new_letter(goal, _INTEGERS, greatest), new_symbol(goal, symbol("#j"), greatest)
    top = substitute(body, {i: k})
    bound = node(op.FORALL, node(op.LE, substitute(body, {i: j}), top), j, low, high)
    facts = [*range_of(k, low, high), node(op.EQ, greatest, top), bound]
    return _reduces("maximum", goal, [goal.then(goal.claim, *facts)], "let the maximum be reached at {}", k)
