"""Real arithmetic by Z3. Each atom becomes an unknown, tied to its arguments by laws that are true of it."""

from __future__ import annotations

import itertools

from flint import fmpq

from symneuron.kernel import order, powers, signs
from symneuron.kernel import polynomial as poly
from symneuron.kernel.context import Context
from symneuron.kernel.polynomial import ONE, UNIT, Exponent, Monomial, Poly
from symneuron.kernel.signs import NEGATIVE, NONZERO, POSITIVE, SIGNS
from symneuron.terms import Term, op
from symneuron.terms.build import MINUS_ONE, PI, is_infinite
from symneuron.terms.clock import check_time

_TESTS = {1: "(< {} 0)", 2: "(= {} 0)", 3: "(<= {} 0)", 4: "(> {} 0)", 5: "(distinct {} 0)", 6: "(>= {} 0)"}
CONNECTIVES = {op.AND: "and", op.OR: "or", op.NOT: "not", op.IMPLIES: "=>"}
_INCREASING = op.EXP | op.LOG | op.ERF | op.ATAN
_MOST_DEGREE = 64
_MOST_COMPARED = 7


def solve(context: Context, claim: Term, work: int, transcendental: bool) -> bool | dict[Term, fmpq]:
    """True if the claim follows. Otherwise False, or a point that is no more than a hint at a counterexample."""
    script = _Script(context)
    script.lines.append(f"(assert (not {script.statement(claim)}))")
    for h in list(context.assumed):
        taken_apart = h.op == op.AND or (h.op == op.IMPLIES and h not in context.open)
        if not taken_apart and (h.op != op.INTEGER or h.args[0].op != op.SYMBOL):
            script.lines.append(f"(assert {script.statement(h)})")
    script.define_atoms(transcendental)
    return _run(script, work)


def _run(script: _Script, work: int) -> bool | dict[Term, fmpq]:
    from symneuron.kernel import z3_call  # Z3 takes longer to import than most claims take to decide

    values = z3_call.ask(script.text(), script.nonlinear, work)
    if isinstance(values, bool):
        return values
    terms = script.context.atoms.terms
    wanted = [atom for atom in script.declared if _is_variable(terms[atom]) and f"a{atom}" in values]
    return {terms[atom]: values[f"a{atom}"] for atom in wanted}


def _is_variable(t: Term) -> bool:
    return t.op == op.SYMBOL or (t.op == op.INDEX and all(k.op == op.NUMBER for k in t.args[1:]))


def numeral(c: fmpq) -> str:
    text = f"(/ {abs(c.numerator)}.0 {c.denominator}.0)" if c.denominator != 1 else f"{abs(c.numerator)}.0"
    return f"(- {text})" if c < 0 else text


class _Script:
    """Every atom that gets here is defined at the point in question, so its laws hold there."""

    def __init__(self, context: Context) -> None:
        self.context, self.atoms = context, context.atoms
        self.declared: list[int] = []
        self.names: dict[str, str] = {}  # -> sort
        self.lines: list[str] = []
        self.nonlinear = False
        self.exponentials: dict[Monomial, None] = {}
        self.opaque: dict[Term, str] = {}

    def text(self) -> str:
        declarations = [f"(declare-const {name} {sort})" for name, sort in self.names.items()]
        # Z3's procedure for polynomials is complete over the reals only.
        whole = [] if self.nonlinear else [a for a in self.declared if self.context.is_integer({((a, 1),): UNIT})]
        return "\n".join([*declarations, *self.lines, *(f"(assert (is_int a{atom}))" for atom in whole)])

    def statement(self, s: Term) -> str:
        context = self.context
        if s.op == op.TRUE:
            return "true"
        if s.op & op.COMPARISONS and not s.mask & op.LIMIT and not any(map(is_infinite, s.args)):
            return self.has_sign(context.gap(s), SIGNS[s.op])
        if s.op in CONNECTIVES and (s.op != op.IMPLIES or context.is_total(s.args[1]) or context.holds(s.args[0])):
            return f"({CONNECTIVES[s.op]} {' '.join(map(self.statement, s.args))})"
        name = self.opaque.setdefault(s, f"p{len(self.opaque)}")
        if name not in self.names:
            self.names[name] = "Bool"
            if s.op == op.INTEGER and not self.nonlinear:
                self.lines.append(f"(assert (= {name} (is_int {self.value(context.normal(s.args[0]))})))")
        return name

    def has_sign(self, p: Poly, allowed: int) -> str:
        if allowed not in _TESTS:
            return "true" if allowed else "false"
        if not poly.is_linear(p):
            for m in p:
                self.exponentials[tuple(f for f in m if self.atoms.terms[f[0]].op == op.EXP)] = None
            outside, p = self.atoms.cleared(p)
            for atom, e in outside:
                self.unknown(atom)
                s = order.of_term(self.context, ((atom, e),))
                if s in (POSITIVE, NEGATIVE):
                    allowed = signs.of_product(s, allowed)
                else:  # u^e has the sign of u or of u²
                    self.lines += [f"(assert (distinct a{atom} 0))"] * (e < 0)
                    p = poly.times(p, {((atom, 1 if isinstance(e, fmpq) or e % 2 else 2),): UNIT})
        if not allowed & signs.ZERO_SIGN and self.context.is_integer(p):
            sides = [f"(>= {self.value(poly.scale(p, k))} 1)" for k in (1, -1) if allowed & signs.of_number(k)]
            return f"(or {' '.join(sides)})"
        return _TESTS[allowed].format(self.value(p))

    def value(self, p: Poly) -> str:
        terms = []
        for m, c in p.items():
            factors = [self.power(atom, e) for atom, e in m]
            self.nonlinear |= len(m) > 1
            terms.append(f"(* {numeral(c)} {' '.join(factors)})" if m else numeral(c))
        return f"(+ 0.0 {' '.join(terms)})"

    def unknown(self, atom: int) -> str:
        name = f"a{atom}"
        if name not in self.names:
            self.names[name] = "Real"
            self.declared.append(atom)
        return name

    def power(self, atom: int, e: Exponent) -> str:
        base = self.unknown(atom)
        if e == 1:
            return base
        self.nonlinear = True
        times, root = int(e.numerator), int(e.denominator)
        if max(abs(times), root) > _MOST_DEGREE:
            raise poly.Overgrown
        if root > 1:
            base = self.auxiliary(f"{base}r{root}", f"(and (>= @ 0) (= (* {'@ ' * root}) {base}))")
        if times < 0:
            base = self.auxiliary(f"{base}i", f"(= (* @ {base}) 1)")
        return f"(* 1.0 {f'{base} ' * abs(times)})"

    def auxiliary(self, name: str, law: str) -> str:
        if name not in self.names:
            self.names[name] = "Real"
            self.lines.append(f"(assert {law.replace('@', name)})")
        return name

    def define_atoms(self, transcendental: bool) -> None:
        done = 0
        while done < len(self.declared):
            check_time()
            laws = self.laws(self.declared[done])
            done += 1
            if transcendental and done == len(self.declared):
                transcendental = False
                laws += self.transcendental_laws()
            self.lines += [f"(assert {law})" for law in laws]
        entries = [atom for atom in self.declared if self.atoms.terms[atom].op & (op.INDEX | op.APPLY)]
        if len(entries) <= 2 * _MOST_COMPARED:
            for a, b in itertools.combinations(entries, 2):
                self.congruence(a, b)

    def congruence(self, a: int, b: int) -> None:
        s, t = self.atoms.terms[a], self.atoms.terms[b]
        if (s.args[0], s.data, len(s.args)) == (t.args[0], t.data, len(t.args)):
            gaps = [poly.minus(self.atoms.argument(a, k), self.atoms.argument(b, k)) for k in range(1, len(s.args))]
            if not any(map(poly.as_constant, gaps)):
                tests = " ".join(self.has_sign(gap, signs.ZERO_SIGN) for gap in gaps)
                self.lines.append(f"(assert (=> (and {tests}) (= a{a} a{b})))")

    def laws(self, atom: int) -> list[str]:
        context, t, name = self.context, self.atoms.terms[atom], f"a{atom}"
        if t.op == op.ABS and t.mask & op.SYMBOL:
            u = self.value(self.atoms.argument(atom))
            return [f"(= {name} (ite (>= {u} 0) {u} (- {u})))"]
        s = order.of_atom(context, atom)
        laws = [_TESTS[s].format(name)] if s in _TESTS else []
        laws += [f"({'>' if strict else '>='} {self.value(p)} 0)" for p, strict in order.axioms(context, atom)]
        if t.op == op.DELTA:
            laws.append(f"(= {name} (ite {self.has_sign(self.atoms.argument(atom), signs.ZERO_SIGN)} 1.0 0.0))")
        elif t.op == op.MAX:
            ties = [f"(= {name} {self.value(self.atoms.argument(atom, k))})" for k in range(len(t.args))]
            laws.append(f"(or {' '.join(ties)})")
        elif t.op == op.POW and t.args[0] is MINUS_ONE:
            laws.append(f"(or (= {name} 1) (= {name} (- 1)))")
        elif t.op == op.CASES and all(map(context.is_total, t.args)):
            chosen = self.value(context.normal(t.args[-2]))
            for value, condition in zip(t.args[-4::-2], t.args[-3::-2], strict=True):
                chosen = f"(ite {self.statement(condition)} {self.value(context.normal(value))} {chosen})"
            laws.append(f"(= {name} {chosen})")
        elif atom in self.atoms.laws:
            k, p = self.atoms.laws[atom]
            laws.append(f"(= {self.power(atom, k)} {self.value(p)})")
        elif t.op == op.ATAN:
            bound = self.value(poly.scale(self.atoms.atom(PI), fmpq(1, 2)))
            laws.append(f"(< (- {bound}) {name} {bound})")
        return laws

    def transcendental_laws(self) -> list[str]:
        """Tangents of exp and ln, and that each increasing function keeps the order of its arguments."""
        context, atoms = self.context, self.atoms
        kinds = {atom: atoms.terms[atom].op for atom in self.declared if atoms.terms[atom].op & _INCREASING}
        monomials = dict.fromkeys([*(((a, 1),) for a, kind in kinds.items() if kind == op.EXP), *self.exponentials])
        graphs: dict[int, list[tuple[Poly, Poly]]] = {op.EXP: [({}, ONE)], op.ERF: [({}, {})], op.ATAN: [({}, {})]}
        graphs[op.EXP] += [(powers.log(context, {m: UNIT}), {m: UNIT}) for m in monomials if m]
        for atom, kind in kinds.items():
            pair = atoms.argument(atom), atoms.atom(atoms.terms[atom])
            if kind != op.EXP:
                graphs[op.EXP if kind == op.LOG else kind].append(pair[::-1] if kind == op.LOG else pair)
        laws = []
        for u, value in graphs[op.EXP][1 : 2 * _MOST_COMPARED]:
            apart = self.has_sign(u, NONZERO)
            above_tangent = poly.minus(value, poly.plus(u, 1))
            for gap in (above_tangent, poly.minus(ONE, poly.times(value, poly.minus(ONE, u)))):
                laws.append(f"(=> {apart} {self.has_sign(gap, POSITIVE)})")
        for points in graphs.values():
            for (u, a), (v, b) in itertools.combinations(points[:_MOST_COMPARED], 2):
                for s in (POSITIVE, NEGATIVE):
                    laws.append(f"(= {self.has_sign(poly.minus(u, v), s)} {self.has_sign(poly.minus(a, b), s)})")
        return laws
