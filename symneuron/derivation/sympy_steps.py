"""SymPy proposes the next line. It is sometimes wrong, so nothing here is trusted."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
import sympy.tensor.tensor  # SymPy loads this at its first sum, and would do so slowly while the clock is polled

from symneuron.derivation.rewriting import Definition, definitions, head, replace, unfold_all
from symneuron.errors import SymneuronError
from symneuron.notation import plain
from symneuron.notation.sympy_terms import from_sympy, to_sympy
from symneuron.terms import Term, make, op
from symneuron.terms.build import add, mul, symbol
from symneuron.terms.walk import depends_on, fresh, rewrite, substitute

REWRITINGS = ("simplify", "factor", "expand", "cancel")


def simplify(line: Term, given: Sequence[Term], by: str | Callable[[Any], Any]) -> Term:
    if not callable(by) and by not in REWRITINGS:
        raise SymneuronError(f"cannot simplify by {by!r}; give one of {', '.join(REWRITINGS)}, or a function")
    return from_sympy(
        _without_leading_minus((by if callable(by) else getattr(sympy, by))(to_sympy(line, given, evaluate=True)))
    )


def differentiate(line: Term, given: Sequence[Term]) -> Term:
    """Work out each derivative, unfolding only the definitions that involve its variable, and folding them back."""
    known = definitions(given)
    names = {d.right: d.left for d in known if d.left.op == op.SYMBOL and d.right.args and d.right.mask & op.SYMBOL}

    def derivative(body: Term, variable: Term) -> Term:
        opened = _apart(unfold_all(body, _involving(variable, known)), variable)
        function, argument = (to_sympy(t, [opened, variable, *given], evaluate=True) for t in (opened, variable))
        result = from_sympy(_collapse_deltas(function.diff(argument)))
        return replace(result, lambda t: names.get(t, t))

    def prime(t: Term) -> Term:
        """f''(u) for a defined f; that of an unknown function stays as it is."""
        function, *arguments = t.args
        for definition in known:
            body, parameters = definition.right, definition.left.args[1:]
            if definition.left is make(op.APPLY, (function, *parameters)) and len(parameters) == len(arguments):
                for parameter, times in zip(parameters, t.data, strict=True):
                    for _ in range(times):
                        body = derivative(body, parameter)
                return substitute(body, dict(zip(parameters, arguments, strict=True)))
        return t

    def visit(t: Term) -> Term:
        if t.op == op.APPLY and t.data:
            return prime(t)
        if t.op == op.DERIVATIVE:
            body, variable, point = t.args
            return substitute(derivative(body, variable), {variable: point})
        if t.op != op.PARTIAL:
            return t
        result = t.args[0]
        for variable in reversed(t.args[1:]):
            result = derivative(result, variable)
        return result

    return replace(line, visit)


def chain_rule(line: Term, through: Sequence[Term]) -> Term:
    """Differentiate a composition of unknown functions, one for each variable, and name each factor after them."""
    if line.op != op.PARTIAL or len(line.args) != 2 or not through:
        example = 'as in chain_rule("p", "z") for ∂L/∂w'
        raise SymneuronError(f"the chain rule needs one derivative and its links, {example}; got {plain(line, 200)}")
    links = [line.args[0], *through, line.args[1]]
    composed = [sympy.Dummy()]
    for depth in range(len(links) - 1):
        composed.insert(0, sympy.Function(f"f{depth}")(composed[0]))
    names = dict(zip(composed, links, strict=True))
    paths = []
    for path in sympy.Add.make_args(composed[0].diff(composed[-1])):
        factors = sorted(sympy.Mul.make_args(path), key=lambda factor: composed.index(factor.expr))
        paths.append(mul(make(op.PARTIAL, (names[f.expr], names[f.variables[0]]), line.data) for f in factors))
    return add(paths)


def _involving(variable: Term, known: Sequence[Definition]) -> list[Definition]:
    others = [d for d in known if d.left is not variable]
    return [d for d in others if d.left.op == op.APPLY or depends_on(unfold_all(d.right, others), head(variable))]


def _apart(body: Term, variable: Term) -> Term:
    """Rename the index of a sum that is also the variable's subscript, as in ∂/∂w_i Σ_i: SymPy would confuse them."""

    def rename(t: Term) -> Term:
        if not t.op & op.RANGED or not depends_on(variable, t.args[1]):
            return t
        term, index, *ends = t.args
        other = fresh(symbol("k"), body, variable)
        return make(t.op, (substitute(term, {index: other}), other, *ends), t.data)

    return rewrite(body, rename, having=op.RANGED)


def _collapse_deltas(expression: Any) -> Any:
    """Σ_k δ_ik f(k) is f(i) if i is in range. SymPy would ask by cases; the kernel has the hypotheses to tell."""

    def collapse(total: Any) -> Any:
        k = total.variables[0]
        for factor in sympy.Mul.make_args(total.function):
            if isinstance(factor, sympy.KroneckerDelta) and k in factor.args and len(total.limits) == 1:
                (other,) = set(factor.args) - {k}
                return total.function.subs(k, other)
        return total

    return expression.replace(lambda part: isinstance(part, sympy.Sum), collapse)


def _without_leading_minus(expression: Any) -> Any:
    """(p − y) x reads better than −(y − p) x."""
    factors = list(sympy.Mul.make_args(expression))
    for k, factor in enumerate(factors):
        if factors[0] == -1 and factor.is_Add:
            return sympy.Mul(*factors[1:k], -factor, *factors[k + 1 :])
    return expression
