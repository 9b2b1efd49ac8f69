"""Earlier theorems, used in later ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from symneuron.derivation.context import QUANTIFIED, Context, Formula
from symneuron.derivation.record import SIGNS, Place, caller
from symneuron.derivation.rewriting import match, replace
from symneuron.errors import SymneuronError
from symneuron.meaning import formula, problem
from symneuron.notation import keyword, plain
from symneuron.terms import Term, op
from symneuron.terms.walk import free_symbols, postorder, substitute

if TYPE_CHECKING:
    from symneuron.derivation.statements import Instance, Theorem


def instance(lemma: Theorem | Instance) -> Instance:
    from symneuron.derivation.statements import Instance, Theorem

    cited = lemma if isinstance(lemma, Instance) else Instance(lemma)
    if not isinstance(cited.theorem, Theorem):
        raise SymneuronError(f"{caller()}: only a theorem can be cited, and {cited.theorem!r} is not one")
    return cited


def establish(
    cited: Instance, context: Context, facts: Sequence[Term], read: Callable[[Formula], Term], place: Place
) -> Term:
    """The cited statement, once it is shown to hold at every point of the context."""
    lemma, values = cited.theorem, _values(cited, read)
    proof = lemma.proof
    statement = substitute(proof.claim, values)
    # Substitution is sound in what a claim means, not in how it is written: ∂(xy)/∂x = y fails for y = x, and p may
    # be defined otherwise here. So the statement counts as an instance only if its meaning is one.
    general = problem(proof.claim, proof.given)
    meant = _meanings(general.claim, general.hypotheses, values, context)
    if statement.op & QUANTIFIED or substitute(general.claim, meant) is not context.meaning(statement):
        context.check(statement, facts, f"{lemma.name}, as cited,", place)
        return statement
    for hypothesis in (*general.hypotheses, *proof.conditions):
        if (needed := substitute(hypothesis, meant)) not in context.meant.hypotheses:
            context.check(needed, facts, f"this hypothesis of {lemma.name}", place)
    return statement


def _meanings(claim: Term, hypotheses: Sequence[Term], values: dict[Term, Term], context: Context) -> dict[Term, Term]:
    """What each variable of the lemma stands for here. Families and functions may only be renamed."""
    heads = {t.args[0] for t in postorder(claim, *hypotheses) if t.op & (op.INDEX | op.APPLY)}
    meant = {}
    for variable in free_symbols(claim, *hypotheses):
        value = values.get(variable, variable)
        if variable in heads:
            meant[variable] = value if value.op == op.SYMBOL else variable
        elif not (here := formula(value, context.given)).indices:
            meant[variable] = here.entry
    return meant


def _values(cited: Instance, read: Callable[[Formula], Term]) -> dict[Term, Term]:
    lemma = cited.theorem
    variables = {keyword(s.data): s for s in free_symbols(lemma.claim, *lemma.given)}
    for name, _ in cited.values:
        if name not in variables:
            raise SymneuronError(f"{caller()}: {lemma.name} has no variable {name}; it has {', '.join(variables)}")
    return {variables[name]: read(value) for name, value in cited.values}


def rewrite(line: Term, lemma: Theorem | Instance, read: Callable[[Formula], Term]) -> tuple[Instance, int, Term]:
    """The first instance of the lemma whose left side stands in the line, its relation, and the line rewritten."""
    cited = instance(lemma)
    claim, fixed = cited.theorem.claim, _values(cited, read)
    if claim.op not in SIGNS:
        raise SymneuronError(f"{caller()}: {cited.theorem.name} has no two sides to rewrite with; cite it in using=")
    variables = free_symbols(claim.args[0])
    for part in reversed(postorder(line)):
        found = match(claim.args[0], part, variables)
        if found is not None and all(found.get(s, value) is value for s, value in fixed.items()):
            break
    else:
        wanted = plain(substitute(claim.args[0], fixed), 200)
        raise SymneuronError(f"{caller()}: {wanted} is not in {plain(line, 200)}; write the line, and cite with using=")
    values = fixed | found
    right = substitute(claim.args[1], values)
    named = {keyword(s.data): value for s, value in values.items() if value is not s}
    return cited.theorem.at(**named), claim.op, replace(line, lambda t: right if t is part else t)
