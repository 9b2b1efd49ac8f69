"""cvc5 as a second oracle, on claims of piecewise rational arithmetic."""

import math

import cvc5

_WORK, _MILLISECONDS = 3000, 200
_TEMPLATES = {
    **{op: f"({sign} {{}} {{}})" for op, sign in {"add": "+", "sub": "-", "mul": "*", "div": "/", "eq": "="}.items()},
    **{op: f"({sign} {{}} {{}})" for op, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "define": "="}.items()},
    **{op: f"({op} {{}} {{}})" for op in ("and", "or", "max", "min")},
    **{op: f"({op} {{}})" for op in ("not", "sign")},
    "abs": "(size {})",
    "ne": "(distinct {} {})",
    "implies": "(=> {} {})",
    "neg": "(- {})",
    "relu": "(max {} 0.0)",
    "cases": "(ite {} {} {})",
    "indicator": "(ite {} 1.0 0.0)",
}
_PRELUDE = """(set-logic QF_NRA) (declare-const x Real) (declare-const y Real) (declare-const z Real)
(define-fun max ((a Real) (b Real)) Real (ite (> a b) a b))
(define-fun min ((a Real) (b Real)) Real (ite (< a b) a b))
(define-fun size ((a Real)) Real (max a (- a)))
(define-fun sign ((a Real)) Real (ite (> a 0.0) 1.0 (ite (< a 0.0) (- 1.0) 0.0)))
"""


class NotAlgebraic(Exception):
    pass


def _encoded(e):
    """The value, and the condition for it to be defined."""
    if e.op == "number":
        return f"(/ {e.data.numerator}.0 {e.data.denominator}.0)", "true"
    if e.data in ("x", "y", "z"):
        return e.data, "true"
    if e.op == "pow":
        return _encoded(_power(*e.args))
    if e.op not in _TEMPLATES:
        raise NotAlgebraic
    values, needs = map(list, zip(*map(_encoded, e.args), strict=True))
    if e.op == "div":
        needs.append(f"(distinct {values[1]} 0.0)")
    elif e.op in ("cases", "implies"):
        needs[1:] = [f"(ite {values[0]} {needs[1]} {[*needs, 'true'][2]})"]
    needs = [need for need in needs if need != "true"]
    return _TEMPLATES[e.op].format(*values), f"(and true {' '.join(needs)})" if needs else "true"


def _power(base, exponent):
    if exponent.op == "neg" and exponent.args[0].data:
        return 1 / _power(base, exponent.args[0])
    if exponent.op != "number" or exponent.data not in range(5):
        raise NotAlgebraic
    return math.prod([base] * int(exponent.data), start=1 + 0 * base)


def satisfiable(holding, failing=(), undefined=()):
    """Whether at some point these statements are true, false and undefined, as named. None if cvc5 gives up."""
    formulas = [f"(and {need} {value})" for value, need in map(_encoded, holding)]
    formulas += [f"(and {need} (not {value}))" for value, need in map(_encoded, failing)]
    formulas += [f"(not {need})" for _, need in map(_encoded, undefined)]
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("rlimit-per", str(_WORK))
    solver.setOption("tlimit-per", str(_MILLISECONDS))
    parser = cvc5.InputParser(solver)
    script = _PRELUDE + "".join(f"(assert {formula})" for formula in formulas)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    result = solver.checkSat()
    return None if result.isUnknown() else result.isSat()
