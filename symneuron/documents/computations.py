"""Judges a link between two numbers, such as a step of a worked example."""

import re
from collections.abc import Sequence
from fractions import Fraction

from symneuron.documents import rounding
from symneuron.documents.context import Fact, Kind
from symneuron.documents.findings import Finding
from symneuron.documents.link import SECONDS, Link, statements
from symneuron.documents.quantities import key, nodes
from symneuron.documents.readings import Reading, conceivable_readings, stated_readings
from symneuron.errors import OutOfTime, SymneuronError
from symneuron.terms import Term, op
from symneuron.terms.build import ZERO, node
from symneuron.verdict import Status
from symneuron.verifier import verify

_SIGNS = {op.LT: (-1,), op.LE: (-1, 0), op.GT: (1,), op.GE: (0, 1)}
_NUMBER = re.compile(r"\d+(?:\.\d+)?\b(?![:)]|\.\d)")  # but not the 2 of "step 2:"
_ROUNDED_UP = op.DIV | op.LOG | op.CALL  # what a count of batches, bits or rows comes from
_EXAMPLE_LASTS = 3  # sentences
_GROUPED = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:\.|,|\{,\})\d{3}(?!\d)")


def judge_computation(link: Link, facts: Sequence[Fact]) -> Finding:
    """A printed result counts as rounded from here on, but not where the same number went into it."""
    finding = _judged(link, facts)
    printed = [side for side in link.claim.args if rounding.is_numeral(side) and link.claim.op not in _SIGNS]
    link.context.rounded.update(nodes(printed[-1], op.DECIMAL) if printed else ())
    return finding


def _judged(link: Link, facts: Sequence[Fact]) -> Finding:
    main = Reading(link.claim, facts, stated=True)
    if finding := _agreement(link, main):
        return finding
    if not _may_be_refuted(link, facts):
        return link.skipped("an equation or a condition, not a computation")
    for reading in (*conceivable_readings(link, facts), *stated_readings(link, facts)):
        try:
            if finding := _agreement(link, reading):
                return finding
        except OutOfTime:
            raise
        except SymneuronError:
            continue
    if objection := link.objection(facts) or _objection(link, facts):
        return link.excused(objection, facts)
    verdict = verify(link.claim, statements(facts), SECONDS)
    if verdict.status is not Status.REFUTED:
        return link.unknown(verdict.reason, facts)
    # Some change to a long calculation gives any result.
    hints = [hint for hint in verdict.hints if not hint.endswith("on the left")]
    return link.refuted(_comparison(link, facts), facts, hints, verdict.counterexample)


def _comparison(link: Link, facts: Sequence[Fact]) -> str:
    sides = [rounding.entries(side, statements(facts)) for side in link.claim.args]
    position, pair = max(enumerate(zip(*sides, strict=True), 1), key=lambda entry: abs(entry[1][0] - entry[1][1]))
    left, right = map(rounding.spelt, pair)
    where = f"in entry {position}, counted by rows, " if len(sides[0]) > 1 else ""
    return f"{where}the left side is {left} and the right side is {right}"


def _agreement(link: Link, reading: Reading) -> Finding | None:
    """The finding if the sides agree under this reading, exactly or to their precision."""
    claim, facts, given = reading.claim, reading.facts, statements(reading.facts)
    left, right = (rounding.entries(side, given) for side in claim.args)
    if len(left) != len(right):
        return link.unknown("its sides have different shapes", facts)

    def holding(exact: Term, remark: str = "") -> Finding:
        if not reading.stated:
            return link.unknown(f"true only {reading.remark}", facts)
        return link.attempt(exact, facts, ", ".join(filter(None, [reading.remark, remark])))

    if claim.op in _SIGNS:
        signs = [0 if rounding.is_exact([a], [b]) else 1 if a > b else -1 for a, b in zip(left, right, strict=True)]
        if all(sign in _SIGNS[claim.op] for sign in signs):
            return holding(claim)
    elif rounding.is_exact(left, right):
        return holding(node(op.EQ, *claim.args))
    gaps = [abs(a - b) for a, b in zip(left, right, strict=True)]
    words = link.around.says("approximation", link.around.phrase) or link.around.says("about", link.around.lead)
    rough = claim.op == op.APPROX or bool(words)
    printed, value, other = (
        (claim.args[1], right, left) if rounding.is_numeral(claim.args[1]) else (claim.args[0], left, right)
    )
    is_lifted = rounding.is_lifted(printed, value[0], other[0])
    if claim.op not in _SIGNS and rounding.is_numeral(printed):
        is_rounded = claim.op == op.APPROX or printed.mask & op.DECIMAL
        if is_rounded and _within(gaps, rounding.units(printed, len(gaps))) and not is_lifted:
            return holding(node(op.APPROX, *claim.args), "to the printed digits")
    elif claim.op == op.APPROX:
        return link.unknown("it does not say how close its sides are", facts)
    slack = rounding.printed_slack(printed, value, other, rough)
    if [side.op for side in (claim.args[1], *claim.args[0].args)] == [op.NUMBER] * 3 and claim.args[0].op == op.DIV:
        slack = [max(slack[0], Fraction(1))]  # division of integers
    elif is_lifted and not rough and (printed.op == op.DECIMAL or not claim.mask & _ROUNDED_UP):
        slack = [slack[0] / 2]
    if not _within(gaps, slack):
        is_all_rounded = link.around.says("rounding", *link.around.nearby(1, 1))
        carried = rounding.input_slack(claim, given, link.context.rounded, rough, bool(is_all_rounded))
        if not _within(gaps, [a + b for a, b in zip(slack, carried, strict=True)]):
            return None
    return link.unknown("true only if its numbers are rounded", facts)


def _within(gaps: Sequence[Fraction], slack: Sequence[Fraction]) -> bool:
    return all(gap < allowed or not gap for gap, allowed in zip(gaps, slack, strict=True))


def _may_be_refuted(link: Link, facts: Sequence[Fact]) -> bool:
    """Whether it is asserted at all. With the values of an example put in, any equation is a false computation."""
    around = link.around
    values = [fact for fact in facts if fact.kind is Kind.VALUE]
    if all(map(rounding.is_numeral, link.claim.args)):
        return False
    if link.restates:  # a name is given a value anew, unless that is said to follow from values just given
        is_worked_out = bool(values) and all(fact.sentence == around.number for fact in values)
        return is_worked_out and link.claim.op not in _SIGNS and bool(around.says("result", around.lead))
    if not values and link.claim.op not in _SIGNS:
        is_demanded = around.says("demand", around.lead) or around.says("afresh", around.lead)
        is_demanded = "" if around.says("consequence", around.lead) else is_demanded
        return link.in_chain or not facts or not is_demanded
    is_result = link.position > 0 and link.right is not ZERO and link.claim.op not in _SIGNS and bool(values)
    if around.says("equation", around.phrase) or (around.says("condition", around.phrase) and not is_result):
        return False
    if not values:
        return not around.says("equation", *around.nearby(2, 0))
    if link.claim.op in _SIGNS or (link.right is ZERO and not link.left.mask & (op.NUMBER | op.DECIMAL)):
        return False
    latest = max(fact.sentence for fact in values)
    looks_computed = link.claim.op == op.APPROX or any(t.data[1] > 1 for t in nodes(link.right, op.DECIMAL))
    is_near = around.number - latest <= (1 if around.says("valued", around.lead) else _EXAMPLE_LASTS)
    return (link.in_chain and link.right is not ZERO) or is_near or looks_computed


def _objection(link: Link, facts: Sequence[Fact]) -> str:
    around, clause, k = link.around, link.clause, link.position
    text = " ".join(clause.sides[k : k + 2])
    unit = clause.units.get(k + 1) or clause.units.get(k) or ""
    if around.says("unit", " ".join(around.tail.split()[:1])) or (unit and not around.says("count", unit.lower())):
        return "its units may account for that"
    if "%" in text and re.search(r"(?<![\d.])100(?![\d.])", text):
        return "it may be meant in per cent"
    grouped = [match[0] for match in _GROUPED.finditer(text)]
    if any(n.endswith(".000") or (n.endswith("00") and around.language.names != ("en",)) for n in grouped):
        return "a point or a comma in it may separate thousands"
    is_count = not link.claim.mask & ~(op.EQ | op.NUMBER | op.ADD | op.MUL | op.DOT)
    if not is_count and (words := around.says("floating", *around.nearby(2, 1))):
        return f"it may be meant in floating point (“{words}”)"
    if link.in_chain and _goes_on_from(link):
        return "it may carry on from its last result, as on a calculator"
    if any(
        fact.doubtful or fact.section != around.sentence.section for fact in facts if fact.kind is not Kind.CONDITION
    ):
        return "a definition that it needs may no longer be in force"
    old = [fact for fact in facts if fact.kind is Kind.DEFINITION and not link.context.is_local(fact)]
    is_reused = any(key(fact.statement.args[0]) in link.context.reused for fact in old)
    if is_reused or (not link.in_chain and any(fact.statement.mask & op.CASES for fact in old)):
        return "it may speak of another function"
    # "The new estimate is" names the result, while "with the new weights" changes what goes in.
    names_result = around.says("copula", around.lead) and not around.says("valued", around.lead)
    is_worked_out = link.left.op == op.ADD and any(f.sentence == around.number for f in facts if f.kind is Kind.VALUE)
    # New numbers in the words are accounted for if the formula has them.
    spoken = set(_NUMBER.findall(around.lead))
    is_put_in = bool(spoken) and spoken <= set(re.findall(r"\d+(?:\.\d+)?", clause.sides[k]))
    if facts and around.says("afresh", around.lead) and not (names_result and is_worked_out) and not is_put_in:
        return "it may speak of other values"
    if facts and not link.in_chain and rounding.is_numeral(link.right) and (link.left,) in link.context.evaluated:
        return "it has been given another value, and so may speak of another function"
    if facts and not link.in_chain and (words := around.says("supposing", around.lead)):
        return f"it may be supposed, and not worked out (“{words}”)"
    if link.differentiates and (words := around.says("approximation", *around.nearby(1, 0))):
        return f"it may be an approximation (“{words}”)"
    values = [fact for fact in facts if fact.kind is Kind.VALUE]
    mentioned = {other.sides[0] for other in around.others() if not other.relations}
    if values and (
        any(key(f.statement.args[0]) in mentioned for f in values)
        or (link.left, *statements(values)) in link.context.evaluated
        or (_NUMBER.search(around.sentence.text if _follows_intro(link, values) else around.lead) and not is_put_in)
        or around.says("universal", around.lead)
    ):
        return "it may speak of other values"
    return ""


def _follows_intro(link: Link, values: Sequence[Fact]) -> bool:
    """Whether the values come from earlier items of the link's list, and so are newer than the words leading to it."""
    around = link.around
    return bool(around.sentence.intro) and all(around.shares_list_with(fact.sentence) for fact in values)


def _goes_on_from(link: Link) -> bool:
    """As the middle of 3 · 2 = 6 + 1 = 7 does."""
    first = link.right
    while first.op & (op.ADD | op.MUL | op.DOT | op.DIV):
        first = first.args[0]
    if first is link.right or not rounding.is_numeral(first) or link.left.mask & op.SYMBOL:
        return False
    return rounding.entries(first, ()) == rounding.entries(link.left, ())
