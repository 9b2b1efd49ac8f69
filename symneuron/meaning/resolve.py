"""From a claim and its givens to a Problem."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from symneuron.errors import ShapeError, SymneuronError, TooLarge, Unsupported
from symneuron.meaning import hypotheses
from symneuron.meaning.algebra import scalar, sized
from symneuron.meaning.arrays import COLUMN, ROW, entry_of, shape_of
from symneuron.meaning.frame import Context, Frame, Guesses, ReadAgain
from symneuron.meaning.givens import Declaration, Givens, conjuncts, subscript_letters
from symneuron.meaning.labels import name_labels
from symneuron.meaning.lowering import lower
from symneuron.meaning.names import (
    FILLED,
    IDENTITIES,
    Survey,
    finish,
    is_bold,
    is_capital,
    lower_superscripts,
    separate,
)
from symneuron.meaning.problem import Formula, Problem
from symneuron.meaning.sizes import Sizes
from symneuron.meaning.variances import name_variances
from symneuron.meaning.wording import text
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, node, symbol
from symneuron.terms.clock import check_time
from symneuron.terms.term import ARRAY_NAMES
from symneuron.terms.walk import free_symbols, rewrite

Result = TypeVar("Result")
_NOTATION = op.SURFACE | op.BINDERS | op.INDEX | op.APPLY | op.INFINITY | ARRAY_NAMES


def problem(claim: Term, given: Sequence[Term] = ()) -> Problem:
    """What the claim says under the givens. Raises ShapeError, Unsupported or TooLarge."""
    _require_statement(claim, "claim")
    return _as_it_stands(claim, given) or _settle(claim, given, _problem)


def _as_it_stands(claim: Term, given: Sequence[Term]) -> Problem | None:
    """A claim about plain numbers, with nothing to define or infer, needs no pass over its terms."""
    if claim.op == op.IMPLIES or claim.mask & _NOTATION & ~op.PARTIAL:
        return None
    assumed = conjuncts(given)
    for t in assumed:
        if t.mask & _NOTATION or not t.op & op.COMPARISONS or (t.op == op.EQ and t.args[0].op == op.SYMBOL):
            return None
        if t.op == op.EQ and claim.mask & op.PARTIAL and t.args[0].mask & t.args[1].mask & op.SYMBOL:
            return None  # it may tie another letter to the variable
    if claim.mask & op.PARTIAL:
        claim = rewrite(claim, _plain_derivative, having=op.PARTIAL)
    return None if claim.mask & op.PARTIAL else Problem(claim, tuple(assumed))


def _plain_derivative(t: Term) -> Term:
    """Not of a lone symbol, since dy/dx speaks of a y that depends on x."""
    if t.op == op.PARTIAL and len(t.args) == 2 and t.data != "hessian":
        body, x = t.args
        if x.op == op.SYMBOL and body.op != op.SYMBOL:
            return node(op.DERIVATIVE, body, x, x)
    return t


def formula(expression: Term, given: Sequence[Term] = ()) -> Formula:
    """What the expression stands for under the givens. Raises as `problem` does."""
    if expression.op & op.STATEMENTS:
        raise SymneuronError(f"{text(expression)} is a statement, but an expression is needed; pass one of its sides")
    return _settle(expression, given, _formula)


def _require_statement(t: Term, role: str) -> None:
    if t.op == op.FOREIGN:
        raise Unsupported(f"{t.data} has no meaning here")
    if not t.op & op.STATEMENTS:
        raise SymneuronError(f"the {role} {text(t)} is only an expression; compare it with something, as in x > 0")


def _problem(frame: Frame, claim: Term) -> Problem:
    context = frame.context
    core = scalar(frame, claim)
    assumed = hypotheses.gather(frame, core)
    implied = list(context.implied)
    doubts = [t for t in conjuncts(context.doubts) if t not in assumed]
    core, *rest = finish([core, *assumed, *doubts, *implied], context.shapes)
    doubted, taken = len(assumed), len(assumed) + len(doubts)
    return Problem(core, tuple(rest[:doubted]), context.shapes, tuple(rest[doubted:taken]), tuple(rest[taken:]))


def _formula(frame: Frame, expression: Term) -> Formula:
    value = sized(expression, frame.value(expression))
    axes = {index: size for index, size in zip((ROW, COLUMN), shape_of(value), strict=True) if size is not ONE}
    entry = entry_of(value, ROW, COLUMN)
    entry, *assumed = finish([entry, *hypotheses.gather(frame, entry)], frame.context.shapes)
    return Formula(entry, tuple(axes), tuple(axes.values()), tuple(assumed), frame.context.shapes)


def _settle(subject: Term, given: Sequence[Term], read: Callable[[Frame, Term], Result]) -> Result:
    """Read everything again until the shapes and sizes of undeclared arrays stop changing."""
    for statement in given:
        _require_statement(statement, "given")
    survey, origins = lower_superscripts(name_variances(name_labels(Survey([subject, *given]))))
    guesses = Guesses()
    while True:
        check_time()
        before = len(guesses.sizes.found), len(guesses.summed), len(guesses.results)
        complaints: list[SymneuronError] = []
        try:
            frame, claim = _prepare(survey, origins, guesses)
            complaints = frame.context.complaints
            result = read(frame, claim)
        except ReadAgain:
            guesses.sizes, guesses.summed = Sizes(), {}
            continue
        except RecursionError:
            raise TooLarge("sums, definitions or products of arrays are nested too deeply") from None
        except (ShapeError, Unsupported) as error:
            complaints.insert(0, error)
        if before[:2] != (len(guesses.sizes.found), len(guesses.summed)):
            continue
        if not complaints:
            return result
        if before[2] == len(guesses.results):
            raise _explained(complaints[0], guesses)


def _explained(error: SymneuronError, guesses: Guesses) -> SymneuronError:
    """A mismatch is the author's only if the shapes are."""
    if not isinstance(error, ShapeError) or not guesses.arrays:
        return error
    names = ", ".join(map(text, guesses.arrays))
    return Unsupported(f"{error} (the shapes of {names} were inferred; declare them, as in x \\in \\mathbb{{R}}^n)")


def _opened(claim: Term, given: Sequence[Term]) -> tuple[Term, list[Term]]:
    """The claim without its outer ∀ and premises, and those premises."""
    premises: list[Term] = []
    while claim.op & (op.IMPLIES | op.FORALL):
        if claim.op == op.IMPLIES:
            premises.append(claim.args[0])
        elif len(claim.args) > 2 or claim.args[1] in free_symbols(*premises):
            break
        elif narrowing := _narrowing(claim, given):
            raise Unsupported(f"it is not clear whether ∀{text(claim.args[1])} is limited by {text(narrowing)}")
        claim = claim.args[claim.op == op.IMPLIES]
    return claim, premises


def _narrowing(claim: Term, given: Sequence[Term]) -> Term | None:
    """A given that restricts the variable of this ∀, other than by a shape or the range of a subscript."""
    body, variable = claim.args
    is_subscript = variable in subscript_letters(body)
    for t in conjuncts(given):
        if t.op & (op.EQ | op.DEFINE):
            left = t.args[0]
            narrows = left is variable or not left.op & (op.SYMBOL | op.INDEX | op.APPLY)
        else:
            narrows = not (t.op == op.IN and t.args[1].data == "R")
        if narrows and variable in free_symbols(t) and not (is_subscript and t.op != op.EQ):
            return t
    return None


def _prepare(survey: Survey, origins: dict[Term, tuple[Term, int]], guesses: Guesses) -> tuple[Frame, Term]:
    bold = [s for s in survey.lone if is_bold(s)]
    subject, *given = separate(survey, {*survey.shaped, *bold, *guesses.whole()})
    claim, premises = _opened(subject, given)
    givens = Givens(claim, given, premises)
    for name, (letter, labels) in origins.items():
        known = givens.declared.get(letter)
        if known and known.sizes and not known.labels:
            givens.declared.setdefault(name, Declaration((ONE,) * labels, known.sizes))
    ours = [s for s in (*IDENTITIES, *FILLED) if s in survey.lone or s in survey.entries]
    constants = [
        s for s in ours if s not in givens.declared and s not in givens.defined and _is_constant(s, survey, guesses)
    ]
    if bold or any(map(is_bold, survey.entries)):
        _guess_bold(Survey([subject, *given]), givens, guesses, constants)
    mask = 0
    for name in (*givens.defined, *guesses.arrays, *constants, *[s for s, d in givens.declared.items() if d.sizes]):
        mask |= name.mask & ~op.ALL
    context = Context(survey, givens, guesses, lower, mask)
    context.constants = dict.fromkeys(constants)
    frame = Frame(context)
    if survey.shaped:
        hypotheses.note_equal_sizes(frame)
    hypotheses.find_defined_arrays(frame)
    return frame, claim


def _is_constant(name: Term, survey: Survey, guesses: Guesses) -> bool:
    """A plain I is the identity where there are matrices."""
    if name is not symbol("I") or survey.shaped or guesses.arrays or any(t.mask & op.MATRIX for t in survey.roots):
        return True
    return name in survey.lone and any(is_bold(s) or is_capital(s) for s in survey.lone if s is not name)


def _guess_bold(survey: Survey, givens: Givens, guesses: Guesses, constants: Sequence[Term]) -> None:
    """Bold symbols are arrays: x_i is an entry if x occurs too, and else one of a family of vectors."""
    uses = {name: min(len(t.args) - 1 for t in entries) for name, entries in survey.entries.items()}
    uses.update(dict.fromkeys(survey.lone, 0))
    for name, labels in uses.items():
        definition = givens.defined.get(name)
        if not is_bold(name) or name in constants or name in givens.declared:
            continue
        if not definition or len(definition.labels) > labels:
            guesses.arrays.setdefault(name, (labels, 1 + is_capital(name)))
