"""Z3 on a piecewise polynomial claim as it stands, since a normal form would multiply out the sharing of a network."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from symneuron.kernel.solver import CONNECTIVES, numeral
from symneuron.kernel.sweep import FRAGMENT
from symneuron.kernel.weights import VARYING, Undecided, Weights
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import postorder

_HEADS = {op.ADD: "+", op.NEG: "-", op.MUL: "*", op.DIV: "/", op.EQ: "=", op.NE: "distinct", **CONNECTIVES}
_HEADS |= {op.LT: "<", op.LE: "<=", op.GT: ">", op.GE: ">="}
_LINEAR_WORK, _NONLINEAR_WORK = 40_000_000, 1_000_000  # in Z3's units; it decides every linear claim in the end
_MOST_EXPONENT = 16
_MOST_DEGREE = 256  # Z3 cannot be interrupted while it multiplies out
_MOST_DEPTH = 1000  # Z3 recurses, and a stack overflow would end the process


def decide(claim: Term, hypotheses: Sequence[Term]) -> bool | dict[Term, fmpq]:
    """True if the claim is defined and true wherever the hypotheses hold; else a point where it may fail, or False."""
    script = _Script()
    try:
        asserted = [f"(not {script.name(claim)})"]
    except Undecided:
        return False
    for hypothesis in hypotheses:
        with suppress(Undecided):
            asserted.append(script.name(hypothesis))
    from symneuron.kernel import z3_call  # Z3 takes longer to import than most claims take to decide

    work = _NONLINEAR_WORK if script.is_nonlinear else _LINEAR_WORK
    values = z3_call.ask(script.text(asserted), script.is_nonlinear, work)
    if isinstance(values, bool):
        return values
    return {x: values[name] for x, name in script.unknowns.items() if name in values}


class _Script:
    """Names terms that are defined everywhere, and raises Undecided for any other."""

    def __init__(self) -> None:
        self.unknowns: dict[Term, str] = {}
        self.is_nonlinear = False
        self._names: dict[Term, str] = {}
        self._sizes: dict[Term, tuple[int, int]] = {}  # depth and degree
        self._lets: list[str] = []
        self._weights = Weights()

    def text(self, asserted: list[str]) -> str:
        declarations = "".join([f"(declare-const {name} Real)" for name in self.unknowns.values()])
        return f"{declarations}(assert {''.join(self._lets)}(and {' '.join(asserted)}){')' * len(self._lets)})"

    def name(self, root: Term) -> str:
        if root.mask & op.ALL & ~FRAGMENT:
            raise Undecided
        names = self._names
        for t in postorder(root):
            if t not in names:
                check_time()
                self._sizes[t] = self._size(t)
                names[t] = self._node(t, [names[arg] for arg in t.args])
        return names[root]

    def _size(self, t: Term) -> tuple[int, int]:
        if not t.args or not t.mask & VARYING:
            return 0, int(t.op == op.SYMBOL)
        depths, degrees = zip(*[self._sizes[arg] for arg in t.args], strict=True)
        depth = max(depths) + (len(t.args) // 2 if t.op == op.CASES else 1)
        degree = sum(degrees) if t.op == op.MUL else max(1, *degrees)
        if t.op == op.POW:
            degree *= int(self._constant(t.args[1]).ceil())
        if depth > _MOST_DEPTH or degree > _MOST_DEGREE:
            raise Undecided
        return depth, degree

    def _let(self, formula: str) -> str:
        self._lets.append(f"(let ((t{len(self._lets)} {formula}))")
        return f"t{len(self._lets) - 1}"

    def _node(self, t: Term, args: list[str]) -> str:
        if not t.mask & (VARYING | op.STATEMENTS):
            return numeral(fmpq(self._weights.constant(t)))
        match t.op:
            case op.SYMBOL:
                return self.unknowns.setdefault(t, f"x{len(self.unknowns)}")
            case op.TRUE:
                return "true"
            case op.RELU | op.ABS:
                return self._extreme(">=", [args[0], "0.0" if t.op == op.RELU else f"(- {args[0]})"])
            case op.MAX | op.MIN:
                return self._extreme(">=" if t.op == op.MAX else "<=", args)
            case op.CASES:
                return self._cases(t, args)
            case op.POW:
                exponent = self._constant(t.args[1])
                if exponent.q != 1 or not 0 <= exponent <= _MOST_EXPONENT:
                    raise Undecided
                self.is_nonlinear = True
                return self._let(f"(* 1.0 {' '.join(args[:1] * int(exponent.p))})")
            case op.DIV if not self._constant(t.args[1]):
                raise Undecided
            case op.MUL:
                self.is_nonlinear |= sum([bool(arg.mask & VARYING) for arg in t.args]) > 1
        return self._let(f"({_HEADS[t.op]} {' '.join(args)})")

    def _constant(self, t: Term) -> fmpq:
        if t.mask & VARYING:
            raise Undecided
        return fmpq(self._weights.constant(t))

    def _extreme(self, order: str, args: list[str]) -> str:
        if len(args) == 1:
            return args[0]
        a, b = self._extreme(order, args[: len(args) // 2]), self._extreme(order, args[len(args) // 2 :])
        return self._let(f"(ite ({order} {a} {b}) {a} {b})")

    def _cases(self, t: Term, args: list[str]) -> str:
        if t.args[-1].op != op.TRUE:
            raise Undecided
        chosen = args[-2]
        for value, condition in zip(args[-4::-2], args[-3::-2], strict=True):
            chosen = self._let(f"(ite {condition} {value} {chosen})")
        return chosen
