"""An expression as a user would hand it over: in LaTeX, in plain text, or as a SymPy object."""

import operator

import sympy

import symneuron
from tests.soundness.expressions import FAMILIES, FUNCTIONS, INTEGERS, i, j, lift, oo, parts

STATEMENT, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)

# Operator: (template, how tightly it binds, how tightly each argument must bind to go without brackets).
LATEX = {
    "pi": (r"\pi", ATOM),
    "infinity": (r"\infty", ATOM),
    "identity": ("I", ATOM),
    "add": ("{} + {}", SUM, SUM, PRODUCT),
    "sub": ("{} - {}", SUM, SUM, PRODUCT),
    "neg": ("-{}", SUM, PRODUCT),
    "mul": (r"{} \cdot {}", PRODUCT, PRODUCT, POWER),
    "div": (r"\frac{{{}}}{{{}}}", POWER),
    "pow": ("{}^{{{}}}", POWER, ATOM),
    "exp": ("e^{{{}}}", POWER),
    "sqrt": (r"\sqrt{{{}}}", POWER),
    "abs": (r"\left|{}\right|", ATOM),
    "floor": (r"\lfloor {} \rfloor", ATOM),
    "ceil": (r"\lceil {} \rceil", ATOM),
    "factorial": ("{}!", POWER, ATOM),
    "binom": (r"\binom{{{}}}{{{}}}", ATOM),
    "sigmoid": (r"\sigma({})", ATOM),
    "atan": (r"\arctan({})", POWER),
    "relu": (r"\mathrm{{ReLU}}({})", ATOM),
    **{name: (f"\\{name}({{}})", POWER) for name in ("ln", "tanh", "sin", "cos", "det")},
    **{name: (rf"\mathrm{{{{{name}}}}}({{}})", ATOM) for name in ("erf", "sign", "softplus", "tr", "diag", "softmax")},
    "max": (r"\max({}, {})", POWER),
    "min": (r"\min\{{{}, {}\}}", POWER),
    "cases": (r"\begin{{cases}} {1} & \text{{if }} {0} \\ {2} & \text{{otherwise}} \end{{cases}}", SUM),
    "indicator": (r"\mathbb{{1}}[{}]", ATOM),
    "delta": (r"\delta_{{{}, {}}}", ATOM),
    "apply": ("{}({})", ATOM),
    "prime": ("{}'({})", POWER),
    "sum": (r"\sum_{{{1}={2}}}^{{{3}}} {0}", SUM, PRODUCT),
    "product": (r"\prod_{{{1}={2}}}^{{{3}}} {0}", SUM, POWER),
    "greatest": (r"\max_{{{1}={2}}}^{{{3}}} {0}", SUM, POWER),
    "least": (r"\min_{{{1}={2}}}^{{{3}}} {0}", SUM, POWER),
    "diff": (r"\frac{{\partial}}{{\partial {1}}} ({0})", SUM),
    "gradient": (r"\nabla_{1} ({0})", SUM),
    "integral": (r"\int_{{{2}}}^{{{3}}} {0} \, d{1}", SUM, PRODUCT),
    "limit": (r"\lim_{{{1} \to {2}}} {0}", SUM, POWER),
    "above": (r"\lim_{{{1} \to {2}^+}} {0}", SUM, POWER, ATOM, ATOM),
    "below": (r"\lim_{{{1} \to {2}^-}} {0}", SUM, POWER, ATOM, ATOM),
    "matmul": ("{} {}", PRODUCT, PRODUCT, POWER),
    "hadamard": (r"{} \odot {}", SUM, POWER, POWER),
    "transpose": (r"{}^\top", POWER, ATOM),
    "inv": ("{}^{{-1}}", POWER, ATOM),
    "norm": (r"\lVert {} \rVert", ATOM),
    "norm1": (r"\lVert {} \rVert_1", POWER),
    "norm_inf": (r"\lVert {} \rVert_\infty", POWER),
    "frobenius": (r"\lVert {} \rVert_F", POWER),
    **{op: (f"{{}} {sign} {{}}", RELATION) for op, sign in {"eq": "=", "define": "=", "lt": "<", "gt": ">"}.items()},
    **{op: (f"{{}} \\{op} {{}}", RELATION) for op in ("ne", "le", "ge")},
    "and": (r"{} \land {}", STATEMENT, RELATION, RELATION),
    "or": (r"{} \lor {}", STATEMENT, RELATION, RELATION),
    "not": (r"\neg ({})", RELATION),
    "implies": (r"{} \implies {}", STATEMENT, RELATION, RELATION),
    "integer": (r"{} \in \mathbb{{Z}}", RELATION),
    "forall": (r"\forall {1} \in \mathbb{{Z}}: {2} \le {1} \le {3} \implies {0}", STATEMENT, RELATION),
}
PLAIN = LATEX | {
    **{name: (name + "({})", ATOM) for name in ("exp", "sqrt", "abs", "floor", "ceil", "sigmoid", "atan", "relu")},
    **{name: (name + "({})", ATOM) for name in ("ln", "tanh", "sin", "cos", "erf", "sign", "softplus", "det", "tr")},
    **{name: (name + "({}, {})", ATOM) for name in ("max", "min")},
    **{op: (f"{{}} {sign} {{}}", RELATION) for op, sign in {"ne": "!=", "le": "<=", "ge": ">="}.items()},
    **{word: (f"{{}} {word} {{}}", STATEMENT, RELATION, RELATION) for word in ("and", "or")},
    "pi": ("pi", ATOM),
    "mul": ("{}*{}", PRODUCT, PRODUCT, POWER),
    "div": ("{}/{}", PRODUCT, PRODUCT, POWER),
    "pow": ("{}^({})", POWER, ATOM),
    "transpose": ("{}^T", POWER, ATOM),
}


def text(e, style=LATEX, tightness=STATEMENT):
    if e.op == "symbol" or (e.op == "number" and e.data.denominator == 1):
        return str(e.data)
    if e.op == "number":
        return text(lift(e.data.numerator) / e.data.denominator, style, tightness)
    if e.op == "entry":
        return f"{text(e.args[0], style, ATOM)}_{{{', '.join(text(s, style) for s in e.args[1:])}}}"
    if e.op == "shaped":
        sizes = " × ".join(map(text, e.args[1:]))
        return rf"{text(e.args[0])} \in \mathbb{{R}}" + (f"^{{{sizes}}}" if sizes else "")
    is_whole = e.op == "mul" and e.args[1] in INTEGERS  # in a subscript, \cdot is a placeholder
    template, own, *needed = (PLAIN if is_whole else style)[e.op]
    needed += [STATEMENT] * (len(e.args) - len(needed))
    if e.op in ("add", "sub") and any(index in parts(e.args[1]) for index in (i, j)):
        needed[0] = PRODUCT  # a sum would reach on over terms that mention its index
    written = template.format(*(text(arg, style, need) for arg, need in zip(e.args, needed, strict=True)))
    return written if own >= tightness else f"({written})"


def _limit(direction):
    return lambda body, t, point: sympy.Limit(body, t, point, direction)


SYMPY = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "pow")},
    **{name: getattr(sympy, name) for name in ("exp", "sqrt", "ln", "tanh", "erf", "sin", "cos", "atan", "floor")},
    **{name: getattr(sympy, name.title()) for name in ("abs", "max", "min", "eq", "ne", "lt", "le", "gt", "ge")},
    **{name: getattr(sympy, name.title()) for name in ("and", "or", "not", "implies")},
    **{name: getattr(symneuron, name) for name in ("relu", "sigmoid", "softplus")},
    "pi": lambda: sympy.pi,
    "div": operator.truediv,
    "ceil": sympy.ceiling,
    "sign": sympy.sign,
    "factorial": sympy.factorial,
    "delta": sympy.KroneckerDelta,
    "define": sympy.Eq,
    "diff": sympy.Derivative,
    "entry": sympy.Indexed,
    "apply": operator.call,
    "integer": lambda e: sympy.Contains(e, sympy.Integers),
    "sum": lambda body, *ends: sympy.Sum(body, ends),
    "product": lambda body, *ends: sympy.Product(body, ends),
    "integral": lambda body, *ends: sympy.Integral(body, ends),
    "limit": _limit("+-"),
    "above": _limit("+"),
    "below": _limit("-"),
}


def to_sympy(e):
    """Unevaluated, since evaluating changes where a claim is defined. Raises KeyError on what is not in `SYMPY`."""
    if e.op == "number":
        return sympy.Rational(e.data)
    if e.op == "symbol":
        return (sympy.IndexedBase if e in FAMILIES else sympy.Function if e in FUNCTIONS else sympy.Symbol)(e.data)
    if e in (oo, -oo):
        return sympy.oo if e == oo else -sympy.oo
    if e.op in ("sum", "product") and (e.args[2].data not in (0, 1) or e.args[3].args):
        raise KeyError("SymPy counts a reversed range backwards")
    build, args = SYMPY[e.op], [to_sympy(arg) for arg in e.args]
    with sympy.evaluate(e.op in ("diff", "sum", "product", "integral")):  # these never evaluate
        built = build(*args)
    if isinstance(built, sympy.Eq) and e.op != "define" and built.lhs.is_Symbol:
        raise KeyError("SymPy may have simplified it into a definition")
    return built
