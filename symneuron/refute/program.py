"""Terms compiled to flat programs: one for the term itself, and one for the body of each binder."""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from flint import arb, fmpq

from symneuron.errors import TooLarge
from symneuron.refute import arithmetic, elementary
from symneuron.refute.arithmetic import NEGATIVE, NULL, POSITIVE, Truth, Value, has_sign, subtract
from symneuron.refute.failures import Undecided
from symneuron.terms import Term, op
from symneuron.terms.build import ONE, is_infinite
from symneuron.terms.clock import check_time
from symneuron.terms.walk import bound_by

DEEPEST_BINDERS = 110  # each takes six frames of the thousand that Python allows

# The node, the function that gives its value, and the nodes whose values that takes.
# There is no function where the point, a bound variable or a choice between operands is involved.
Instruction: TypeAlias = tuple[Term, Callable[..., Any] | None, tuple[Term, ...]]

# The signs of left - right for which a comparison holds.
SIGNS = {
    op.EQ: NULL,
    op.NE: NEGATIVE | POSITIVE,
    op.LT: NEGATIVE,
    op.LE: NEGATIVE | NULL,
    op.GT: POSITIVE,
    op.GE: POSITIVE | NULL,
}


def _comparison(wanted: int, exactly: Callable[[Any, Any], bool]) -> Callable[[Value, Value], Truth]:
    def compare(a: Value, b: Value) -> Truth:
        if isinstance(a, fmpq) and isinstance(b, fmpq):
            return exactly(a, b)
        if isinstance(a, float) or isinstance(b, float):  # an infinity, against which all real numbers are alike
            return exactly(*[side if isinstance(side, float) else 0 for side in (a, b)])
        return has_sign(subtract(a, b), wanted)

    return compare


def negation(a: Truth) -> Truth:
    return None if a is None else not a


def conjunction(*parts: Truth) -> Truth:
    return False if False in parts else None if None in parts else True


def disjunction(*parts: Truth) -> Truth:
    return True if True in parts else None if None in parts else False


def _beyond_evaluation(*_: object) -> Value:
    raise Undecided("a limit or an infinite quantity cannot be evaluated")


_FUNCTIONS: dict[int, Callable[..., Any]] = {
    op.PI: arb.pi,
    op.INFINITY: lambda: math.inf,
    op.TRUE: lambda: True,
    op.ADD: arithmetic.total,
    op.NEG: operator.neg,
    op.MUL: arithmetic.product,
    op.DIV: arithmetic.divide,
    op.POW: elementary.power,
    op.EXP: elementary.exp,
    op.LOG: elementary.log,
    op.SIGMOID: elementary.sigmoid,
    op.TANH: elementary.tanh,
    op.ERF: elementary.erf,
    op.SIN: elementary.sin,
    op.COS: elementary.cos,
    op.ATAN: elementary.atan,
    op.RELU: elementary.relu,
    op.ABS: elementary.absolute,
    op.MAX: elementary.greatest,
    op.MIN: elementary.least,
    op.FLOOR: elementary.floor,
    op.FACTORIAL: elementary.factorial,
    op.DELTA: elementary.delta,
    op.NOT: negation,
    op.AND: conjunction,
    op.OR: disjunction,
    op.INTEGER: arithmetic.is_integer,
    op.LIMIT: _beyond_evaluation,
    **{kind: _comparison(wanted, getattr(operator, op.NAMES[kind])) for kind, wanted in SIGNS.items()},
}

_SPECIAL = op.ADD | op.MUL | op.LOG | op.INDEX | op.APPLY | op.BINDERS | op.SURFACE


def _is_unbounded(t: Term) -> bool:
    """A sum reads through the minus of its term, so -(-∞) counts."""
    return is_infinite(t.args[0] if t.op == op.NEG else t)


def _instruction(t: Term) -> Instruction:
    kind, args = t.op, t.args
    if t.mask & op.INFINITY and not kind & (op.COMPARISONS | op.FORALL) and any(map(_is_unbounded, args)):
        return (t, operator.neg, args) if is_infinite(t) else (t, _beyond_evaluation, ())
    if not kind & _SPECIAL:
        return t, _FUNCTIONS.get(kind), args
    if kind == op.ADD:
        return _addition(t)
    if kind == op.MUL:
        return t, arithmetic.multiply if len(args) == 2 else arithmetic.product, args
    if kind == op.LOG:
        inner = args[0].args
        if args[0].op == op.ADD and len(inner) == 2 and ONE in inner:
            return t, elementary.log_of_one_plus, (inner[inner[0] is ONE],)
        return t, elementary.log, args
    if kind & (op.INDEX | op.APPLY):
        return t, None, args[1:]
    if kind & op.SURFACE:
        raise ValueError(f"{op.NAMES[kind]} is not a core operator")
    return t, _FUNCTIONS.get(kind), args[1 + len(bound_by(t)) :]


def _addition(t: Term) -> Instruction:
    """u - u is exactly 0 even if u is a ball, though u must still be defined."""
    args = t.args
    if len(args) == 2:
        if args[1].op == op.NEG:
            return t, subtract, (args[0], args[1].args[0])
        if args[0].op == op.NEG:
            return t, subtract, (args[1], args[0].args[0])
        return t, arithmetic.add, args
    places = {arg: k for k, arg in enumerate(args)}
    cancelled: set[int] = set()
    for arg, k in places.items():
        if arg.op == op.NEG and (other := places.get(arg.args[0])) is not None and not {k, other} & cancelled:
            cancelled |= {k, other}
    if not cancelled:
        return t, arithmetic.total, args
    return t, lambda *values: arithmetic.total(*[v for k, v in enumerate(values) if k not in cancelled]), args


class Program:
    """The nodes of a term outside the bodies of its binders, operands first."""

    __slots__ = ("constants", "fixed", "free", "instructions", "root", "symbols", "varying")

    def __init__(self, root: Term) -> None:
        self.root = root
        self.constants: dict[Term, Any] = {}
        self.symbols: list[Term] = []
        self.instructions: list[Instruction] = []
        self.free: tuple[Term, ...] = ()  # the scalar symbols, those inside binders too
        # For the body of a binder: the instructions to run once, and those to run for each value of its variables.
        self.fixed: list[Instruction] = []
        self.varying: list[Instruction] = []

        seen: set[Term] = set()
        parents: list[Instruction] = []
        pending = [iter((root,))]
        while pending:
            for t in pending[-1]:
                if t in seen:
                    continue
                seen.add(t)
                if t.op == op.SYMBOL:
                    self.symbols.append(t)
                elif t.op == op.NUMBER:
                    self.constants[t] = t.value
                else:
                    parents.append(instruction := _instruction(t))
                    pending.append(iter(instruction[2]))
                    break
            else:
                pending.pop()
                if parents:
                    self.instructions.append(parents.pop())


class Compiler:
    """The programs of terms that may share binders."""

    def __init__(self) -> None:
        self._programs: dict[Term, Program] = {}
        self.bodies: dict[Term, Program] = {}  # by binder
        self.size = 0

    def program(self, term: Term) -> Program:
        found = self._programs.get(term)
        if found is None:
            found = self._programs[term] = self._compile(term, 0)
        return found

    def _compile(self, term: Term, depth: int) -> Program:
        if depth > DEEPEST_BINDERS:
            raise TooLarge(f"sums, derivatives and other binders are nested more than {DEEPEST_BINDERS} deep")
        program = Program(term)
        self.size += len(program.instructions)
        free = dict.fromkeys(program.symbols)
        if term.mask & op.BINDERS:
            for t, function, _ in program.instructions:
                if t.op & op.BINDERS and function is None:
                    free.update(dict.fromkeys((self.bodies.get(t) or self._body(t, depth)).free))
        program.free = tuple(free)
        return program

    def _body(self, binder: Term, depth: int) -> Program:
        check_time()
        body = self.bodies[binder] = self._compile(binder.args[0], depth + 1)
        variables = bound_by(binder)
        bits = (variables[0].mask | variables[-1].mask) & ~op.ALL
        for instruction in body.instructions:
            (body.varying if instruction[0].mask & bits else body.fixed).append(instruction)
        body.free = tuple([s for s in body.free if s not in variables])
        body.symbols = [s for s in body.symbols if s not in variables]
        return body
