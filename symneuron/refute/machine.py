"""Running compiled terms at one point."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from flint import fmpq

from symneuron.refute import unknown_functions
from symneuron.refute.arithmetic import (
    NULL,
    ONE,
    Dual,
    Parameter,
    Ray,
    Step,
    Truth,
    Value,
    certain,
    has_sign,
    integer,
    is_integer,
    product,
    signs,
    subtract,
    total,
)
from symneuron.refute.elementary import greatest, least
from symneuron.refute.failures import Imprecise, NoValue, TooLong, Undecided, Undefined
from symneuron.refute.matrices import determinant_and_inverse
from symneuron.refute.point import Point
from symneuron.refute.program import Compiler, Instruction, Program, conjunction
from symneuron.refute.quadrature import Integrand
from symneuron.terms import Term, op
from symneuron.terms.clock import check_time
from symneuron.terms.walk import bound_by

MOST_WORK = 2_000_000  # instructions under binders, in one evaluation
_FOLDS: dict[int, Callable[..., Any]] = {
    op.SUM: total,
    op.PRODUCT: product,
    op.GREATEST: greatest,
    op.LEAST: least,
    op.FORALL: conjunction,
}

_STRIDE = 128  # instructions between looks at the clock; at the top precision, one may take a millisecond

Values = dict[Term, Any]  # a Value, a Truth, or the NoValue that computing it raised


def need(value: Any) -> Any:
    if isinstance(value, NoValue):
        raise value
    return value


def worst(values: Iterable[Any]) -> NoValue | None:
    """The failure of something that needs all these values: undefined if one is, whatever the others are."""
    found = None
    for value in values:
        if isinstance(value, Undefined):
            return value
        if found is None and isinstance(value, NoValue):
            found = value
    return found


def _polling(instructions: list[Instruction]) -> Iterator[Instruction]:
    for start in range(0, len(instructions), _STRIDE):
        check_time()
        yield from instructions[start : start + _STRIDE]


def _token(value: Any) -> Hashable:
    """A key that two values share only if they are the same number. Equal balls need not be."""
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else (int(value.p), int(value.q))
    return value if isinstance(value, Dual | Ray | float) else object()


class Machine:
    """Evaluates at the current precision. It remembers binders, so the point must not change under it."""

    __slots__ = ("bound", "compiler", "failed", "level", "limit", "memo", "point", "tokens", "watch", "work")

    def __init__(self, compiler: Compiler, point: Point, limit: int = MOST_WORK) -> None:
        self.compiler, self.point, self.limit = compiler, point, limit
        self.bound: dict[Term, Value] = {}
        self.tokens: dict[Term, Hashable] = {}
        self.memo: dict[Hashable, Any] = {}
        self.level = 0  # of nested derivatives
        self.work = 0
        self.failed = False  # until something fails, operands need no checking
        self.watch: Callable[[list[Instruction], Values], None] | None = None

    def outcome(self, term: Term) -> Any:
        """The value of the term, or the reason why it has none."""
        return self.values(term)[term]

    def values(self, term: Term) -> Values:
        program = self.compiler.program(term)
        self.work += len(program.instructions) + 1
        self.limit += len(program.instructions) + 1
        return self._start(program, program.instructions)

    def bind(self, variable: Term, value: Value) -> None:
        self.bound[variable], self.tokens[variable] = value, _token(value)

    def _start(self, program: Program, instructions: list[Instruction]) -> Values:
        values = program.constants.copy()
        bound, read = self.bound, self.point.read
        for symbol in program.symbols:
            try:
                values[symbol] = bound[symbol] if symbol in bound else read(symbol)
            except NoValue as failure:
                values[symbol], self.failed = failure, True
        self._run(instructions, values)
        return values

    def _run(self, instructions: list[Instruction], values: Values) -> None:
        for t, function, args in instructions if len(instructions) <= _STRIDE else _polling(instructions):
            try:
                if function is None:
                    values[t] = self._special(t, [values[arg] for arg in args])
                elif self.failed and (failure := worst([values[arg] for arg in args])):
                    values[t] = failure
                elif len(args) == 2:
                    values[t] = function(values[args[0]], values[args[1]])
                elif len(args) == 1:
                    values[t] = function(values[args[0]])
                else:
                    values[t] = function(*[values[arg] for arg in args])
            except NoValue as raised:
                values[t], self.failed = raised.with_traceback(None), True
        if self.watch:
            self.watch(instructions, values)

    def _special(self, t: Term, operands: list[Any]) -> Any:
        kind = t.op
        if kind == op.CASES:
            for k in range(0, len(operands), 2):
                if certain(need(operands[k + 1]), "a case applies"):
                    return need(operands[k])
            raise Undefined("no case applies")
        if kind == op.DEFINED:
            if isinstance(operands[0], Undecided):
                raise operands[0]
            return not isinstance(operands[0], Undefined)
        if kind == op.IMPLIES:
            return _implies(need(operands[0]), operands[1])
        if self.failed and (failure := worst(operands)):
            raise failure
        if kind == op.INDEX:
            return self._entry(t.args[0], operands)
        if kind == op.APPLY:
            return self._apply(t, operands)
        if kind == op.INVERSE:
            size, row, column = [integer(operand, "a size or subscript") for operand in operands]
            inverse = self._binder(t, operands[:1])
            if not (1 <= row <= size and 1 <= column <= size):
                raise Undecided("an entry lies outside its matrix")
            return inverse[row - 1][column - 1]
        return self._binder(t, operands)

    def _entry(self, family: Term, subscripts: list[Value]) -> Value:
        if self.point.settled and any(isinstance(s, Ray) for s in subscripts) and all(map(is_integer, subscripts)):
            return self.point.read_far(family, subscripts)
        return self.point.read((family, tuple([integer(s, "a subscript") for s in subscripts])))

    def _apply(self, t: Term, arguments: list[Value]) -> Value:
        if t.args[0].op != op.SYMBOL:
            raise Undecided("a family of unknown functions cannot be evaluated")
        basis = unknown_functions.basis(len(arguments))
        self._spend(len(basis) * len(arguments))
        coefficients = [self.point.read((t.args[0], exponents)) for exponents in basis]
        return unknown_functions.apply(coefficients, t.data or [0] * len(arguments), arguments)

    def _spend(self, work: int) -> None:
        work *= 3**self.level  # what a product of nested expansions costs
        if self.work + work > self.limit:
            raise TooLong("too many terms to evaluate")
        self.work += work
        check_time()

    def _binder(self, t: Term, operands: list[Any]) -> Any:
        body, tokens = self.compiler.bodies[t], self.tokens
        shared = t.args[:3] if t.op == op.INVERSE else t  # all entries of an inverse come from one inversion
        key = (shared, *map(tokens.get, body.free), *map(_token, operands))
        if key not in self.memo:
            outer = self.bound
            self.bound, self.tokens = outer.copy(), tokens.copy()
            try:
                self.memo[key] = self._compute(t, body, operands)
            except NoValue as failure:
                self.memo[key] = failure
            finally:
                self.bound, self.tokens = outer, tokens
        return need(self.memo[key])

    def _compute(self, t: Term, body: Program, operands: list[Any]) -> Any:
        self._spend(len(body.fixed) + 4)
        values = self._start(body, body.fixed)
        variable = bound_by(t)[-1]

        def at(value: Value) -> Any:
            self.bind(variable, value)
            values[variable] = value
            self._run(body.varying, values)
            return values[body.root]

        cost = len(body.varying) + 1
        if t.op == op.DERIVATIVE:
            return self._derivative(at, operands[0], cost)
        if t.op == op.INTEGRAL:
            integrand = Integrand(body.root, variable, self.outcome, at)
            value, work = integrand.integral(operands[0], operands[1], self.limit - self.work)
            self.work += work
            return value
        if t.op & op.TWO_INDICES:
            size = integer(operands[0], "the size of a matrix")
            if size < 1:
                raise Undecided("a matrix has no rows")
            self._spend(size * size * (cost + size))
            rows = []
            for i in range(1, size + 1):
                values[t.args[1]] = row = fmpq(i)
                self.bind(t.args[1], row)
                rows.append(self._each(at, 1, size, 0))
            determinant, inverse = determinant_and_inverse(rows, invert=t.op == op.INVERSE)
            return inverse if t.op == op.INVERSE else determinant
        if not operands:
            return self._for_all_reals(at, cost)
        if isinstance(operands[0], float) or isinstance(operands[1], float):
            return self._for_all_integers(at, operands, body, cost)
        terms = self._each(at, integer(operands[0], "a bound"), integer(operands[1], "a bound"), cost)
        if not terms and t.op & (op.GREATEST | op.LEAST):
            raise Undefined("the extreme of no numbers")
        return _FOLDS[t.op](*terms)

    def _each(self, at: Callable[[Value], Any], low: int, high: int, cost: int) -> list[Any]:
        self._spend(max(0, high - low + 1) * cost)
        results = []
        for i in range(low, high + 1):
            if i & 255 == 255:
                check_time()
            results.append(at(fmpq(i)))
        if self.failed and (failure := worst(results)):
            raise failure
        return results

    def _derivative(self, at: Callable[[Value], Any], point: Value, cost: int) -> Value:
        def side(direction: fmpq) -> tuple[Step, Any, Value]:
            self.level += 1
            try:
                self._spend(cost)
                step = Step(self.level)
                result = at(Dual(step, point, direction))
            finally:
                self.level -= 1
            if isinstance(result, Dual) and result.step is step:
                return step, result.value, result.slope
            return step, result, fmpq(0)

        step, from_right, slope = side(ONE)
        if isinstance(from_right, Undefined):
            raise from_right
        if not step.kinked and not isinstance(from_right, NoValue):
            return slope  # everything on the way was smooth, so the other side is the mirror image
        _, from_left, backward = side(-ONE)
        value = at(point)
        if failure := worst([from_right, from_left, value]):
            raise failure
        gaps = [subtract(from_right, value), subtract(from_left, value), total(slope, backward)]
        if any(not signs(gap) & NULL for gap in gaps):
            raise Undefined("a derivative at a kink or a jump")
        if all(has_sign(gap, NULL) for gap in gaps):
            return slope
        raise Imprecise("cannot tell whether the derivatives from both sides agree")

    def _for_all_reals(self, at: Callable[[Value], Any], cost: int) -> Truth:
        self._spend(cost)
        line = Ray(fmpq(0), {Parameter(whole=False): ONE, Parameter(whole=False): -ONE})
        everywhere: Truth = need(at(line))
        if everywhere is None:
            self._spend(7 * cost)
            if any(at(fmpq(k, 2)) is False for k in (0, 2, -2, 1, -1, 20, -20)):
                return False
        return everywhere

    def _for_all_integers(self, at: Callable[[Value], Any], bounds: list[Any], body: Program, cost: int) -> Truth:
        """One by one as far as anything particular happens, and then each infinite end as a ray."""
        low, high = [bound if isinstance(bound, float) else integer(bound, "a bound") for bound in bounds]
        if low > high or low == high:
            return True
        nearby = [self.bound.get(s) or self.point.values.get(s) for s in body.free]
        marks = [x for x in (*nearby, *body.constants.values()) if isinstance(x, fmpq) and x.q == 1 and abs(x) < 100]
        self.point.settled = True  # what is said of all entries would not hold of one drawn later
        reach = self.point.horizon() + max([abs(int(x.p)) for x in marks], default=0) + 2
        first = min(-reach, high) if isinstance(low, float) else low
        last = max(reach, low) if isinstance(high, float) else high
        truths = self._each(at, int(first), int(last), cost)
        for bound, start, direction in ((low, first - 1, -ONE), (high, last + 1, ONE)):
            if isinstance(bound, float):
                truths.append(need(at(Ray(fmpq(int(start)), {Parameter(whole=True): direction}))))
        return conjunction(*truths)


def _implies(condition: Truth, conclusion: Any) -> Truth:
    if condition is False or conclusion is True:
        return True
    if condition:
        truth: Truth = need(conclusion)
        return truth
    if isinstance(conclusion, NoValue):
        raise Imprecise("cannot tell whether a condition holds")
    return None
