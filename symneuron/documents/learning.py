"""Enters in the context what a clause defines, updates or restricts."""

from dataclasses import replace

from symneuron.documents.chains import OPERATORS, Chain
from symneuron.documents.context import Context, Kind, equation
from symneuron.documents.quantities import COUNTERS, head, is_name, key, keys, nodes
from symneuron.documents.rounding import is_numeral
from symneuron.documents.source import Place
from symneuron.documents.surroundings import Surroundings
from symneuron.meaning.givens import conjuncts
from symneuron.meaning.names import FILLED
from symneuron.terms import Term, op
from symneuron.terms.build import node

_EQUALS = ("=", ":=", "=:")
_LONGEST_CHAIN = 30
_GIVING = (*_EQUALS, "≈", "←")
_INEQUALITIES = ("<", ">", "≤", "≥")


def learn_chain(context: Context, read: Chain, around: Surroundings) -> None:
    clause = read.clause
    if read.statement:
        learn_condition(context, read.statement, clause.places[0])
        return
    for k, relation in enumerate(clause.relations):
        name, right = read.sides[k : k + 2]
        if relation in _INEQUALITIES and name and right and (clause.trailing or is_name(name) or is_name(right)):
            learn_condition(context, node(OPERATORS[relation], name, right), clause.places[k + 1])
        if not name or not context.is_definable(name):
            continue
        if k and (clause.relations[k - 1] not in _EQUALS or context.definition(key(name))):
            continue
        # The p_K of p_1 = … = p_K = 1/K is one entry.
        if k and _is_one_entry(name) and right and right.mask & op.SYMBOL:
            continue
        if relation == "~":
            context.opaque[key(name)] = context.sentence
        elif relation in _GIVING:
            _learn_name(context, read, k, around)


def learn_condition(context: Context, statement: Term, place: Place) -> None:
    for part in conjuncts([statement]):
        if not part.op & (op.COMPARISONS | op.IN) or part.mask & op.FOREIGN:
            continue
        subjects = [side for side in part.args if side.op != op.APPLY and is_name(side)]
        others = [side for side in part.args if side not in subjects and side.op != op.SET]
        if subjects and not any(side.mask & op.SYMBOL for side in others):
            context.restrict(context.fact(Kind.CONDITION, part, place), subjects[0])
        elif part.op != op.IN:
            context.constrain(context.fact(Kind.CONSTRAINT, part, place))


def learn_assumption(context: Context, statement: Term, place: Place) -> None:
    for part in conjuncts([statement]):
        if part.op & (op.EQ | op.DEFINE) and is_name(part.args[0]) and key(part.args[0]) not in keys(part.args[1]):
            context.define(context.fact(Kind.DEFINITION, equation(*part.args), place))
        elif part.op == op.IN:
            learn_condition(context, part, place)
        else:
            context.assumptions.append(context.fact(Kind.CONDITION, part, place))


def _learn_name(context: Context, read: Chain, start: int, around: Surroundings) -> None:
    """The side at `start` is a name, and the sides after it are its formulas and its value."""
    name, relation, place = read.sides[start], read.clause.relations[start], read.clause.places[start]
    assert name
    own = key(name)
    formulas, numbers = _bodies(read, start)
    if name.op == op.APPLY and numbers and not formulas:  # f(x) = 0 is an equation more often than a function
        if not context.definition(own):
            context.opaque[own] = context.sentence
        return
    inputs = [
        used for body in formulas for used, fact in context.reach(keys(body), True).items() if fact and used != own
    ]
    if relation == "←" or any(own in keys(body) for body in formulas):
        if name.op == op.INDEX and not read.restated:  # a recurrence, which ties the entries to one another
            context.hide(name)
        elif name.op != op.APPLY and not read.restated:
            context.forget(own)
    elif formulas and (read.restated or _is_known(context, name, formulas[0])):
        context.restate(name, formulas)
    elif formulas:
        body, *others = sorted(formulas, key=lambda formula: _is_vague(context, formula))
        in_one_case = name.op == op.APPLY and bool(around.says("condition", around.tail))
        fact = context.fact(Kind.DEFINITION, equation(name, body), place)
        context.define(replace(fact, alternatives=tuple(others), doubtful=in_one_case))
    elif not numbers and relation in _EQUALS:
        context.hide(name)
    if numbers and name.op != op.APPLY:
        value = next((body for body in numbers[::-1] if is_numeral(body)), numbers[-1])
        fact = context.fact(Kind.VALUE, equation(name, value), place)
        context.assign(replace(fact, inputs=tuple(inputs)))


def _bodies(read: Chain, start: int) -> tuple[list[Term], list[Term]]:
    formulas, numbers, is_exact = [], [], True
    end = start + _LONGEST_CHAIN
    for relation, side in zip(read.clause.relations[start:end], read.sides[start + 1 : end + 1], strict=True):
        if relation not in _GIVING:
            break
        is_exact &= relation in _EQUALS
        if side is None or side.mask & op.FOREIGN:
            continue
        if not side.mask & op.SYMBOL or side in FILLED:
            numbers.append(side)
        elif is_exact:
            formulas.append(side)
    return formulas, numbers


def _is_one_entry(name: Term) -> bool:
    return name.op == op.INDEX and any(s.op == op.SYMBOL and s.data not in COUNTERS for s in name.args[1:])


def _is_known(context: Context, name: Term, body: Term) -> bool:
    known = context.definitions.get(key(name))
    return bool(known and known.statement.args[1] is body and head(known.statement.args[0]) is head(name))


def _is_vague(context: Context, body: Term) -> bool:
    """Whether it merely gives another name, or applies a function that is not defined."""
    unknown = [t for t in nodes(body, op.APPLY) if not context.definition(key(t))]
    return bool(unknown) or is_name(body) or bool(body.mask & op.PARTIAL)
