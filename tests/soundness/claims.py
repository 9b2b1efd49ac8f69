"""Random claims. Each is made from its seed and its number alone."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from tests.soundness import printing
from tests.soundness.expressions import *  # noqa: F403 (the whole vocabulary)
from tests.soundness.laws import SLIPS, TRUE
from tests.soundness.oracle import Oracle
from tests.soundness.reals import Real, Undefined, Unsure
from tests.soundness.terms import Terms

# ruff: noqa: F405

KINDS = {
    **{"algebra": 12, "kinks": 14, "powers": 14, "transcendental": 8, "integers": 8},
    **{"sums": 16, "derivatives": 14, "arrays": 6, "limits": 6, "integrals": 2},
}
ORIGINS = {"true": 35, "twin": 30, "slip": 20, "guess": 15}
_MARGINS = [Fraction(1, 10**digits) for digits in (2, 6, 12)]
_NEIGHBOURS = [
    *(["add", "sub"], ["mul", "div"], ["max", "min"], ["relu", "abs"], ["floor", "ceil"], ["sin", "cos"]),
    *(["lt", "le"], ["gt", "ge"], ["and", "or"], ["greatest", "least"], ["above", "below", "limit"]),
    *(["sigmoid", "tanh"], ["norm", "norm1"], ["transpose", "inv"]),
]


@dataclass(frozen=True)
class Claim:
    statement: Expr
    given: tuple = ()
    kind: str = "algebra"
    origin: str = "guess"  # only "true" says anything about its truth
    form: str = "latex"

    @property
    def definitions(self):
        defined = [h.args for h in self.given if h.op == "define"]
        return {name.data or name.args[0].data: value for name, value in defined}

    @property
    def hypotheses(self):
        """The premise of a claim counts as given."""
        return (*self.given, *self.statement.args[:1]) if self.statement.op == "implies" else self.given

    def posed(self):
        """The arguments of `verify`. What has no SymPy form is given as text."""

        def written(e):
            if self.form == "sympy":
                with suppress(Exception):  # SymPy refuses in many ways
                    return printing.to_sympy(e)
            return printing.text(e, printing.PLAIN if self.form == "plain" else printing.LATEX)

        return written(self.statement), [written(h) for h in self.given]


def generate(seed, number):
    random = Random(f"{seed}/{number}")
    kind, origin = (random.choices(list(table), list(table.values()))[0] for table in (KINDS, ORIGINS))
    maker = _Maker(random, kind)
    statement, *premises = getattr(maker, origin)()
    if kind not in ("limits", "integrals", "arrays") and random.random() < 0.4:
        statement, *premises = maker.disguised(statement, premises)
    premises += [maker.odd_hypothesis(statement) for _ in range(random.choice([0, 0, 0, 1, 1, 2]))]
    if premises and premises[-1].op in COMPARISONS and kind not in ("limits", "integrals") and random.random() < 0.1:
        statement = implies(_restricting(premises.pop()), statement)
    given = [*map(_restricting, _one_definition_each(premises))]
    form = random.choice(["latex"] * 6 + ["plain"] * 3 + ["sympy"])
    declarations = maker.declarations([statement, *given], natural=1 if form == "sympy" else 0.3)
    return Claim(statement, (*declarations, *given), kind, origin, form)


def _restricting(h):
    """With a lone name on its left, an equation would be a definition."""
    defines = h.op == "eq" and h.args[0].op in ("symbol", "entry", "apply", "sigmoid", "softplus")
    return eq(h.args[0] - h.args[1], 0) if defines else h


def _one_definition_each(premises):
    names = [h.args[0] if h.op == "define" else None for h in premises]
    return [h for place, h in enumerate(premises) if names[place] is None or names[place] not in names[:place]]


class _Maker(Terms):
    def __init__(self, random, kind):
        super().__init__(random, kind)
        self.kind = kind

    def true(self):
        return self.instance(self.pick(TRUE[self.kind]))

    def slip(self):
        """A true law less one premise, or else a false one."""
        for _ in range(3):
            statement, *premises = self.true()
            if droppable := [h for h in premises if h.op != "define"]:
                premises.remove(self.pick(droppable))
                return [statement, *premises]
        return self.instance(self.pick(SLIPS.get(self.kind, TRUE[self.kind])))

    def twin(self):
        """A true claim, changed by a hair, at one point, or in one place."""
        statement, *premises = self.true()
        roll = self.random.random()
        if roll > 0.85 and (shadowed := self.shadowed([statement, *premises])):
            return shadowed
        if roll < 0.4 and statement.op in COMPARISONS and not any(e == oo for e in statement.args):
            place = self.number() + self.pick([0, Fraction(1, 7), 40])
            spikes = [relu(x - place), relu(Fraction(1, 100) - abs(x - place)), indicator(eq(x, place))]
            bump = self.pick([1, 1, 1, *spikes, delta(n, self.pick([0, 1, 5]))])
            left, right = statement.args
            margin = self.pick(_MARGINS) * self.pick([1, -1]) * lift(bump)
            thin = right * (1 + margin) if self.kind == "arrays" else right + margin
            return [operator(statement.op)(left, thin), *premises]
        statements = [statement, *premises]
        place = self.random.randrange(len(statements))
        if statements[place].op != "define":
            statements[place] = self.mutated(statements[place])
        return statements

    def shadowed(self, statements):
        """Two variables get one name, so that a binder may capture or hide the other."""
        used = [e for s in statements for e in parts(s)]
        clashes = [(old, new) for old, new in ((k, i), (j, i), (t, x), (m, j)) if old in used and new in used]
        if not clashes or any(e.op in ("define", "forall") or e in SHAPES for e in used):
            return None
        old, new = self.pick(clashes)
        return [replaced(s, old, new) for s in statements]

    def mutated(self, e):
        changes = []
        for part in parts(e):
            changes += [(part, replace(part, op=op)) for ops in _NEIGHBOURS if part.op in ops for op in ops]
            if self.kind != "arrays" and part.op == "number":
                changes += [(part, lift(part.data + self.pick([1, -1])))]
            changes += [(part, arg) for arg in part.args if part.op in ("abs", "relu", "neg", "floor")]
        changes = [(old, new) for old, new in changes if old != new and old != -oo and _fits(e, old, new)]
        return _replaced_once(e, *self.pick(changes), self.random) if changes else e

    def guess(self):
        """A random term, and what the oracle finds it to be at one point, or a simpler term."""
        point = {s.data: Real(self.pick([0, 0, 1, -1, 2])) for s in (x, y)}
        point |= {s.data: Real(self.pick([0, 1, 2, 3])) for s in (n, m, k)}
        term = self.of_kind()
        value = _rounded(term, point)
        if value is None or (self.kind not in ("limits", "integrals") and self.random.random() < 0.4):
            other = self.pick([lift(0), lift(0), lift(1), self.mutated(term)])
            return [self.comparison(term, other) if self.kind != "limits" else eq(term, self.number())]
        pins = [self.pinned(s, point[s.data].value) for s in (x, y, n, m, k) if s in parts(term)]
        return [eq(term, value), *(pin for pin in pins if self.random.random() < 0.85)]

    def pinned(self, s, value):
        return self.pick([eq(s, value), (s >= value) & (s <= value), s >= value, s <= value])

    def of_kind(self):
        depth = self.pick([1, 2, 2, 3])
        if self.kind == "derivatives":
            ranged = self.pick([total, product, greatest])(self.real(depth, [x, x - i, u[i]]), i, 1, n)
            first = diff(self.pick([self.real(depth + 1)] * 5 + [ranged]), x)
            return diff(first, self.pick(self.leaves)) if depth < 3 and self.random.random() < 0.2 else first
        if self.kind == "limits":
            body = self.real(depth, [t, t, x]) * self.pick([1, 1 / t, 1 / t**2, t, self.real(1, [t])])
            finite = self.pick([limit, above, below])(body, t, self.pick([0, 0, 1, -1]))
            return self.pick([finite, finite, limit(body, t, oo), limit(body, t, -oo)])
        if self.kind == "integrals":
            shapes = [abs(t), relu(t - 1), 1 / t, sqrt(t), ln(abs(t)), exp(-t), sign(t), t, floor(t), 1 / (1 + t**2)]
            return integral(self.pick(shapes) * self.pick([1, *shapes]), t, *self.random.sample([-1, 0, 1, 2, x], 2))
        if self.kind == "sums":
            binder = self.pick([total, total, product, greatest, least])
            inner = self.pick([total, product])(self.summand(i, j), j, self.pick([0, 1, i]), self.pick([n, i, m]))
            body = self.pick([self.summand(i), self.real(1, [i, i, x]), inner])
            return binder(body, i, self.pick([0, 1, 1, self.whole()]), self.whole())
        if self.kind == "arrays":
            return self.pick([tr(self.square(2)), det(self.square(depth)), self.vector(1).T @ self.vector(1)])
        return self.real(depth)

    def disguised(self, statement, premises):
        """The same step on both sides, a second law on top, or a name for a part. A true claim stays true."""
        if statement.op not in COMPARISONS:
            return [statement, *premises]
        relation, (left, right) = operator(statement.op), statement.args
        roll = self.random.random()
        if roll < 0.45 and statement.op == "eq":
            context = self.real(self.pick([1, 1, 2]), [t, t, *self.leaves])
            return [eq(replaced(context, t, left), replaced(context, t, right)), *premises]
        if roll < 0.75:
            second, *more = self.true()
            if second.op == "eq" and not any(h.op == "define" for h in more):
                return [relation(left + second.args[0], second.args[1] + right), *premises, *more]
        named = [e for e in parts(left) if e.op in ("add", "mul", "div", "abs", "ln", "sqrt") and _is_closed(e)]
        if named and not any(e in (z, g) for s in (statement, *premises) for e in parts(s)):
            part = self.pick(named)
            return [relation(replaced(left, part, z), right), *premises, define(z, part)]
        return [relation(left - right, 0), *premises]

    def odd_hypothesis(self, statement):
        a, c = self.pick(self.leaves), self.number()
        options = [self.comparison(a, c), self.comparison(a, c), self.condition(), eq(a**2, c**2), eq(a * y, 0)]
        options += [self.condition() | self.condition(), (a > c) & (a < c + self.pick([1, 0, _MARGINS[1]]))]
        options += [
            integer(a),
            integer(2 * a) & (2 * a >= 2 * c),
            implies(self.condition(), self.condition()),
            ~self.condition(),
        ]
        if not any(e.op == "diff" or e == t for e in parts(statement)):
            options += [define(y, self.real(1, [x]))]
        if any(e in INTEGERS for e in parts(statement)):
            options += [self.comparison(self.pick([n, m, k]), self.whole()) for _ in range(6)] + [integer(n / 2)]
        if any(e == n or e in SHAPES for e in parts(statement)):
            options += [define(n, self.pick([1, 2, 2, 3]))] * 3
        if any(e in FAMILIES for e in parts(statement)):
            bodies = [self.comparison(u[i], self.pick([lift(0), v[i], u[i + 1], u[1]])), eq(u[i] ** 2, u[i])]
            options += [forall(body, i, self.pick([0, 1, 2]), self.pick([n, m])) for body in bodies * 3]
            options += [eq(total(u[i], i, 1, n), 1)]
        return self.pick(options)

    def declarations(self, statements, natural):
        """`natural` is the chance that an integer is not negative. SymPy's sums take that for granted."""
        used = dict.fromkeys(e for s in statements for e in parts(s) if not e.args)
        arrays = [shaped(array, *shape) for array, shape in SHAPES.items() if array in used]
        arrays += [shaped(x)] if arrays and x in used else []  # or x · p would make x a vector
        integers = [integer(s) for s in INTEGERS if any(s in free(statement) for statement in statements)]
        bounds = [s.args[0] >= self.pick([0, 1]) for s in integers if self.random.random() < natural]
        return [*integers, *arrays, *bounds]


def _is_closed(e):
    return all(part in (x, y) for part in parts(e) if part.op == "symbol")


def _fits(e, old, new):
    """Whether the change keeps subscripts and bounds whole, and arrays in shape."""
    if old.op in ("mul", "transpose", "div"):
        return not any(part in INTEGERS or part in SHAPES for part in parts(old))
    return old.op not in ("limit", "above", "below") or old.args[2] not in (oo, -oo)


def _replaced_once(e, old, new, random):
    if e == old:
        return new
    place = random.choice([place for place, arg in enumerate(e.args) if old in parts(arg)])
    return replace(e, args=(*e.args[:place], _replaced_once(e.args[place], old, new, random), *e.args[place + 1 :]))


def _rounded(term, point):
    """The value of the term, if it is infinite or close to a short fraction."""
    try:
        value = Oracle(point, {}).evaluate(term)
    except (KeyError, Undefined, Unsure):
        return None
    if isinstance(value, float):
        return oo if value > 0 else -oo
    return lift(Fraction(float(value.ends[0])).limit_denominator(100)) if value.size < 1e6 else None
