"""A SymPy claim as an SMT-LIB script, with its derivatives worked out and its sharing kept."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import sympy as sp

from benchmarks.families import Problem

T = TypeVar("T")


def head(node: sp.Basic) -> str:
    return type(node).__name__.lower()


def fold(root: sp.Basic, visit: Callable[[sp.Basic, list[T]], T]) -> T:
    """Compute visit(node, results for its arguments) once per node, without recursion."""
    done: dict[int, T] = {}
    stack = [root]
    while stack:
        node = stack.pop()
        if id(node) in done:
            continue
        if waiting := [arg for arg in node.args if id(arg) not in done]:
            stack += [node, *reversed(waiting)]
        else:
            done[id(node)] = visit(node, [done[id(arg)] for arg in node.args])
    return done[id(root)]


# Derivatives, which the solvers do not have.


def product(*factors: sp.Expr | int) -> sp.Expr:
    return sp.Mul(*factors, evaluate=False)


def power(base: sp.Expr, exponent: sp.Rational | int) -> sp.Expr:
    return base if exponent == 1 else sp.Pow(base, exponent, evaluate=False)


def one_minus(u: sp.Expr) -> sp.Expr:
    return sp.Add(1, product(-1, u), evaluate=False)


SLOPES: dict[str, Callable[[sp.Expr], sp.Expr]] = {
    "exp": lambda f: f,
    "log": lambda f: power(f.args[0], -1),
    "sigmoid": lambda f: product(f, one_minus(f)),
    "tanh": lambda f: one_minus(power(f, 2)),
}


def differentiate(f: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """Forward-mode differentiation that keeps the sharing of f."""

    def visit(node: sp.Basic, slopes: list[sp.Expr]) -> sp.Expr:
        moving = [(i, slope) for i, slope in enumerate(slopes) if slope is not sp.S.Zero]
        if not moving:
            return sp.S.One if node.is_Symbol and node == variable else sp.S.Zero
        if node.is_Add:
            return sp.Add(*(slope for _, slope in moving), evaluate=False)
        if node.is_Mul:
            terms = (product(*node.args[:i], slope, *node.args[i + 1 :]) for i, slope in moving)
            return sp.Add(*terms, evaluate=False)
        if node.is_Pow and node.exp.is_Rational:
            return product(node.exp, power(node.base, node.exp - 1), slopes[0])
        if head(node) in SLOPES:
            return product(SLOPES[head(node)](node), slopes[0])
        raise NotImplementedError(f"no derivative for {head(node)}: add one to SLOPES")

    return fold(f, visit)


# SMT-LIB.


RANGES = {"exp": "(< 0.0 {})", "log": "", "sigmoid": "(< 0.0 {} 1.0)", "tanh": "(< (- 1.0) {} 1.0)"}


class Script(NamedTuple):
    text: str
    exact: bool  # No function was replaced by a constant, so "sat" is a counterexample.


class Terms:
    """SMT terms, each stored once and known by its index. Arguments precede their users."""

    def __init__(self) -> None:
        self.nodes: list[tuple[str, tuple[int, ...]]] = []
        self.index: dict[tuple[str, tuple[int, ...]], int] = {}
        self.numbers: set[int] = set()
        self.constants: dict[int, str] = {}  # term -> "symbol", or the function it replaces
        self.nonlinear: set[int] = set()
        self.definitions: dict[int, int] = {}  # a reciprocal or a root -> what defines it

    def make(self, operator: str, *args: int) -> int:
        key = (operator, args)
        if key not in self.index:
            self.index[key] = len(self.nodes)
            self.nodes.append(key)
        return self.index[key]

    def number(self, q: sp.Rational) -> int:
        text = f"{abs(q.p)}.0" if q.q == 1 else f"(/ {abs(q.p)}.0 {q.q}.0)"
        term = self.make(f"(- {text})" if q.p < 0 else text)
        self.numbers.add(term)
        return term

    def constant(self, name: str, kind: str) -> int:
        term = self.make(f"|{kind} {name}|")
        self.constants[term] = kind
        return term

    def times(self, factors: list[int]) -> int:
        term = self.make("*", *factors) if len(factors) > 1 else factors[0]
        unknowns = sum(factor not in self.numbers for factor in factors)
        if unknowns == 0:
            self.numbers.add(term)
        elif unknowns > 1:
            self.nonlinear.add(term)
        return term

    def reciprocal(self, b: int) -> int:
        """A constant r with r b = 1, which takes for granted that b is never 0.

        On the whole the solvers do better with this than with `/`.
        """
        r = self.constant(f"1/t{b}", "symbol")
        self.definitions[r] = self.make("=", self.times([r, b]), self.number(sp.S.One))
        return r

    def root(self, b: int) -> int:
        """A constant r >= 0 with r r = b."""
        r = self.constant(f"sqrt t{b}", "symbol")
        sign = self.make(">=", r, self.number(sp.S.Zero))
        self.definitions[r] = self.make("and", sign, self.make("=", self.times([r, r]), b))
        return r

    def extreme(self, comparison: str, terms: list[int]) -> int:
        """The maximum (">=") or minimum ("<="), as a balanced tree of `ite`."""
        if len(terms) == 1:
            return terms[0]
        half = len(terms) // 2
        a, b = self.extreme(comparison, terms[:half]), self.extreme(comparison, terms[half:])
        return self.make("ite", self.make(comparison, a, b), a, b)

    def translate(self, expression: sp.Basic) -> int:
        return fold(expression, self.visit)

    def visit(self, node: sp.Basic, args: list[int]) -> int:
        name, zero = head(node), self.number(sp.S.Zero)
        if node.is_Rational:
            return self.number(node)
        if node.is_Symbol:
            return self.constant(node.name, "symbol")
        if node is sp.true:
            return self.make("true")
        if node.is_Add:
            return self.make("+", *args)
        if node.is_Mul:
            return self.times(args)
        if node.is_Pow and node.exp.is_Rational and node.exp.q <= 2 and node.exp != 0:
            base = args[0] if node.exp.q == 1 else self.root(args[0])
            return self.times([base if node.exp > 0 else self.reciprocal(base)] * abs(node.exp.p))
        if node.is_Relational:
            return self.make({"==": "=", "!=": "distinct"}.get(node.rel_op, node.rel_op), *args)
        if name == "relu":
            return self.extreme(">=", [args[0], zero])
        if name == "abs":
            return self.make("ite", self.make(">=", args[0], zero), args[0], self.make("-", *args))
        if name in ("max", "min"):
            return self.extreme(">=" if name == "max" else "<=", args)
        if name in ("tuple", "exprcondpair"):
            return self.make("tuple", *args)  # Taken apart by its parent, never printed.
        if name == "piecewise" and node.args[-1].cond is sp.true:
            *pieces, (term, _) = (self.nodes[pair][1] for pair in args)
            for value, condition in reversed(pieces):
                term = self.make("ite", condition, value, term)
            return term
        if name == "derivative":
            f = node.expr
            for variable, order in node.variable_count:
                for _ in range(order):
                    f = differentiate(f, variable)
            return self.translate(f)
        if name in RANGES:
            return self.constant(str(args[0]), name)
        raise NotImplementedError(f"no SMT-LIB form for {name}: add a case to Terms.visit")

    def script(self, goal: int) -> Script:
        """Assert `goal`, with a `let` for every compound term that is used more than once."""
        uses = {goal: 1}
        for term in range(goal, -1, -1):
            if term in uses:
                for arg in self.nodes[term][1]:
                    uses[arg] = uses.get(arg, 0) + 1
        text: dict[int, str] = {}
        level: dict[int, int] = {}
        lets: dict[int, list[str]] = defaultdict(list)
        for term in sorted(uses):
            operator, args = self.nodes[term]
            parts = [text[arg] if uses[arg] > 1 else text.pop(arg) for arg in args]
            text[term] = f"({operator} {' '.join(parts)})" if args else operator
            level[term] = max((level[arg] for arg in args), default=0)
            if args and uses[term] > 1:
                level[term] += 1
                lets[level[term]].append(f"(t{term} {text[term]})")
                text[term] = f"t{term}"

        constants = {self.nodes[term][0]: k for term, k in self.constants.items() if term in uses}
        lines = [f"(set-logic {'QF_LRA' if self.nonlinear.isdisjoint(uses) else 'QF_NRA'})"]
        lines += [f"(declare-const {name} Real)" for name in constants]
        lines += [f"(assert {RANGES[k].format(n)})" for n, k in constants.items() if RANGES.get(k)]
        lines += ["(assert", *(f"(let ({' '.join(lets[k])})" for k in sorted(lets))]
        lines += [text[goal] + ")" * (len(lets) + 1), "(check-sat)"]
        return Script("\n".join(lines), exact=all(k == "symbol" for k in constants.values()))


def to_smtlib(problem: Problem) -> Script:
    """A script that asks for a point where the hypotheses hold and the claim fails."""
    claim, given, _ = problem
    terms = Terms()
    facts = [*map(terms.translate, given), terms.make("not", terms.translate(claim))]
    facts += terms.definitions.values()
    return terms.script(terms.make("and", *facts) if len(facts) > 1 else facts[0])
