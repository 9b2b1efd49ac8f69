"""The other things that an author may have meant by a link. It is refuted only if all of them are false."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symneuron.documents.chains import other_readings
from symneuron.documents.context import Fact, Kind, equation, is_shape
from symneuron.documents.link import Link, shown
from symneuron.documents.naming import as_introduced, with_quantities
from symneuron.documents.quantities import head, keys, nodes
from symneuron.meaning.names import is_bold, is_capital
from symneuron.terms import Term, make, number, op
from symneuron.terms.build import PI, add, call, mul, node, symbol
from symneuron.terms.walk import free_symbols, rewrite

_SIGMA = symbol("\\sigma")
_PROPERTIES = op.TRANSPOSE | op.SUM | op.OVER | op.NORM
_MOST_PRODUCTS = 8
_MOST_CONSTRAINTS = 3


@dataclass(frozen=True)
class Reading:
    claim: Term
    facts: Sequence[Fact]
    remark: str = ""
    stated: bool = False  # the document gives ground for it, so a proof under it counts


def stated_readings(link: Link, facts: Sequence[Fact]) -> Iterator[Reading]:
    """With more or less of what the document has said."""
    claim, context = link.claim, link.context
    if any(fact not in facts for fact in context.facts(claim)):
        facts = list(dict.fromkeys([*facts, *context.facts(claim)]))
        yield Reading(claim, facts, stated=True)
    valued = context.facts(claim, with_values=True)
    if any(fact not in facts for fact in valued):
        yield Reading(claim, valued, "for the values of the example", stated=True)
        values = [fact for fact in valued if fact.kind is Kind.VALUE]
        for value in values if len(values) > 1 else ():
            others = [fact for fact in facts if fact.statement.args[0] is not value.statement.args[0]]
            yield Reading(claim, [*others, value], "for a value of the example", stated=True)
    yield from bare_readings(link, facts)
    for k, fact in enumerate(facts):
        for body in fact.alternatives:
            other = replace(fact, statement=equation(fact.statement.args[0], body))
            needed = [f for f in context.facts(body) if f not in facts]
            yield Reading(claim, [*facts[:k], other, *facts[k + 1 :], *needed], "by another form of a definition", True)
    near = _constraints(link, facts)
    for chosen in [*[[c] for c in near[::-1]], *([near] if len(near) > 1 else [])]:
        yield Reading(claim, [*facts, *chosen], "from an earlier equation", stated=True)


def fuller_premises(link: Link, facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    """What else a link may rest on besides its slip: a starting value such as v_0 = 0, or a property such as Aᵀ = A."""
    context = link.context
    valued = context.facts(link.claim, with_values=True)
    values = [fact for fact in valued if fact.kind is Kind.VALUE]
    is_example = all(fact.sentence == context.sentence and fact.statement.mask & op.MATRIX for fact in values)
    if values and (is_example or context.variables(link.claim, with_values=True)):
        yield valued
    if properties := [c for c in _constraints(link, facts) if c.statement.mask & _PROPERTIES]:
        yield [*facts, *properties]


def _constraints(link: Link, facts: Sequence[Fact]) -> list[Fact]:
    """The latest equations that speak only of what the link does."""
    names = link.context.reach(keys(link.claim))
    near = [c for c in link.context.constraints if c not in facts and all(name in names for name in c.needs)]
    return near[-_MOST_CONSTRAINTS:]


def bare_readings(link: Link, facts: Sequence[Fact]) -> Iterator[Reading]:
    """With less of what the document has said, since letters are used again for other things."""
    recent = [fact for fact in facts if fact.section == link.around.sentence.section]
    choices = [recent]
    if not link.claim.mask & op.PARTIAL and not link.restates:
        choices += [[fact for fact in some if is_shape(fact.statement)] for some in (facts, recent)]
    for k, some in enumerate(choices):
        if len(some) < len(facts) and some not in choices[:k] and not (link.claim.mask & op.PARTIAL and not some):
            yield Reading(link.claim, some, stated=True)


def conceivable_readings(link: Link, facts: Sequence[Fact]) -> Iterator[Reading]:
    """With the notation taken in another way."""
    claim, k = link.claim, link.position
    if any(t.data == "log" for u in (claim, *[f.statement for f in facts]) for t in nodes(u, op.CALL)):
        for base, cue in ((2, "base_two"), (10, "base_ten")):
            stated = bool(link.around.says(cue, link.around.topic))
            yield _rewritten(claim, facts, _in_base(base), f"with logarithms to base {base}", stated)
    if claim.mask & (op.SIN | op.COS | op.ATAN | op.CALL) and not claim.mask & op.SYMBOL:
        yield _rewritten(claim, facts, _in_degrees, "with angles in degrees")
    if own := [fact for fact in facts if head(fact.statement.args[0]) is _SIGMA and fact.kind is Kind.DEFINITION]:
        yield _rewritten(claim, [f for f in facts if f not in own], _as_sigmoid, "if σ is the sigmoid")
    if any(_is_signed_power(t) for product in nodes(claim, op.MUL | op.DOT) for t in product.args[1:]):
        yield _rewritten(claim, facts, _with_sign_in_base, "with a minus sign inside a power")
    if any(_with_longer_sum(t) is not t for t in nodes(claim, op.DIV)):
        yield _rewritten(claim, facts, _with_longer_sum, "if a sum reaches over its whole numerator")
    if any(_is_mixed_number(t) for t in nodes(claim, op.MUL)):
        yield _rewritten(
            claim, facts, lambda t: t.args[0] + t.args[1] if _is_mixed_number(t) else t, "with mixed numbers"
        )
    for left, right in other_readings(link.clause.sides[k], link.clause.sides[k + 1], link.context.scope):
        other = as_introduced(link.context, node(claim.op, with_quantities(left), with_quantities(right)))
        if other is not claim:
            yield Reading(
                other, link.context.facts(other, any(f.kind is Kind.VALUE for f in facts)), f"as {shown(other)}"
            )
    if not claim.mask & op.PARTIAL and "\\nabla" not in link.text:
        return
    if not link.around.says("same_shape", link.around.topic):
        transposed = node(claim.op, node(op.TRANSPOSE, link.left), link.right)
        yield Reading(transposed, facts, "with the derivative laid out the other way", stated=True)
    differentiated = [head(t.args[0]) for t in nodes(claim, op.PARTIAL)]
    # A local derivative does not follow a name that its other side still shows.
    for fact in facts:
        name = fact.statement.args[0]
        if fact.kind is not Kind.DEFINITION or name.op == op.APPLY or head(name) in differentiated:
            continue
        if not link.right.args or head(name) in free_symbols(link.right):
            yield Reading(claim, [f for f in facts if f is not fact], f"with {shown(name)} held fixed")


def scalar_readings(link: Link, facts: Sequence[Fact], arrays: Iterable[Term]) -> Iterator[Reading]:
    """With a letter that was only guessed to be a vector taken for a number."""
    for name in arrays:
        if not (is_bold(name) or is_capital(name) or name.data in link.context.conditions):
            real = link.context.fact(Kind.CONDITION, node(op.IN, name, make(op.SET, (), "R")), None)
            yield Reading(link.claim, [*facts, real], f"if {shown(name)} is a number")


def loose_products(link: Link, facts: Sequence[Fact]) -> Iterator[Reading]:
    """Rows may be taken for columns, and two vectors side by side for their scalar or their entrywise product."""
    if not link.around.says("same_shape", link.around.topic):
        yield Reading(node(op.EQ, node(op.TRANSPOSE, link.left), link.right), facts, "with a row taken for a column")
    is_strict = link.claim.mask & op.TRANSPOSE  # whoever writes one scalar product with a transpose writes all so
    for product in nodes(link.claim, op.MUL | op.DOT)[:_MOST_PRODUCTS]:
        for k in range(1, len(product.args)):
            parts = mul(product.args[:k]), mul(product.args[k:])
            for meant, remark in (
                (make(op.DOT, parts, "angle"), "with a scalar product"),
                (make(op.HADAMARD, parts), "entry by entry"),
            ):
                if meant.op == op.HADAMARD or not (is_strict or any(map(is_capital, free_symbols(product)))):
                    yield Reading(_replaced(link.claim, product, meant), facts, remark)


def _replaced(t: Term, old: Term, new: Term) -> Term:
    return rewrite(t, lambda u: new if u is old else u)


def _rewritten(
    claim: Term, facts: Sequence[Fact], rule: Callable[[Term], Term], remark: str, stated: bool = False
) -> Reading:
    return Reading(
        rewrite(claim, rule), [replace(f, statement=rewrite(f.statement, rule)) for f in facts], remark, stated
    )


def _in_base(base: int) -> Callable[[Term], Term]:
    return lambda t: call("logbase", t.args[0], number(base)) if t.op == op.CALL and t.data == "log" else t


def _as_sigmoid(t: Term) -> Term:
    is_sigma = t.op == op.APPLY and t.args[0] is _SIGMA and len(t.args) == 2 and not t.data
    return node(op.SIGMOID, t.args[1]) if is_sigma else t


def _is_signed_power(t: Term) -> bool:
    return t.op == op.NEG and not t.mask & op.SYMBOL and bool(t.mask & op.POW)


def _with_sign_in_base(t: Term) -> Term:
    """6 × -0.4² for 6 × (-0.4)²."""
    return (-t.args[0].args[0]) ** t.args[0].args[1] if _is_signed_power(t) and t.args[0].op == op.POW else t


def _with_longer_sum(t: Term) -> Term:
    """The Σ x_i - μ above a fraction line for Σ (x_i - μ)."""
    if t.op != op.DIV or t.args[0].op != op.ADD:
        return t
    first, *rest = t.args[0].args
    is_sum = first.op == op.SUM or (first.op == op.OVER and first.data == op.SUM)
    return make(first.op, (add([first.args[0], *rest]), *first.args[1:]), first.data) / t.args[1] if is_sum else t


def _in_degrees(t: Term) -> Term:
    if t.op & (op.SIN | op.COS) or (t.op == op.CALL and t.data == "tan"):
        return make(t.op, (t.args[0] * PI / 180,), t.data)
    return t * 180 / PI if t.op == op.ATAN or (t.op == op.CALL and t.data in ("arcsin", "arccos")) else t


def _is_mixed_number(t: Term) -> bool:
    return (
        t.op == op.MUL and [a.op for a in t.args] == [op.NUMBER, op.DIV] and not t.mask & ~(op.MUL | op.DIV | op.NUMBER)
    )
