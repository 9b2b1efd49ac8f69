"""σ² as one name, where it is the variable of a derivative or is defined beside one."""

from symneuron.meaning.givens import conjuncts
from symneuron.meaning.names import Survey
from symneuron.terms import Term, number, op
from symneuron.terms.build import TWO, ZERO, call, node, symbol
from symneuron.terms.walk import postorder, rewrite


def _is_variance(t: Term) -> bool:
    return t.op == op.POW and t.args[1] is TWO and t.args[0].op == op.SYMBOL and t.args[0].data.startswith("\\sigma")


def name_variances(survey: Survey) -> Survey:
    """Then σ is the standard deviation: the root of σ²."""
    if not any(t.mask & op.PARTIAL for t in survey.roots) or not any("sigma" in s.data for s in survey.lone):
        return survey
    places = [x for t in postorder(*survey.roots, having=op.PARTIAL) if t.op == op.PARTIAL for x in t.args[1:]]
    deviations = [x for x in places if x.op == op.SYMBOL]
    places += [t.args[0] for t in conjuncts(survey.roots[1:]) if t.op & (op.EQ | op.DEFINE)]
    variances = {
        t.args[0]: symbol(f"{t.args[0].data}^2")
        for t in places
        if _is_variance(t) and t.args[0] not in deviations and t.args[0] not in places
    }
    roots = {call("sqrt", variance): variance for variance in variances.values()}

    def rule(t: Term) -> Term:
        if t.op == op.POW and t.args[0] in roots and t.args[1].op == op.NUMBER and (t.args[1].value / 2).q == 1:
            return roots[t.args[0]] if t.args[1] is TWO else roots[t.args[0]] ** number(t.args[1].value / 2)
        return call("sqrt", variances[t]) if t in variances else t

    signs = [node(op.GE, variance, ZERO) for variance in variances.values()]
    return Survey([*rewrite(node(op.AND, *survey.roots), rule).args, *signs]) if variances else survey
