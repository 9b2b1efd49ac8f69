"""The reasons for which a false link with variables may still be what its author meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from symneuron.documents import special_cases
from symneuron.documents.clauses import IMPLIES
from symneuron.documents.context import Fact, Kind, equation, is_shape
from symneuron.documents.evidence import Evidence
from symneuron.documents.link import Link, shown, statements
from symneuron.documents.quantities import COUNTERS, head, is_name, is_quantity, keys, letter, nodes, subscript_letters
from symneuron.documents.slips import BLUNDERS, Nature, Slip
from symneuron.documents.trials import Trial, Truth
from symneuron.meaning.names import is_bold, is_capital
from symneuron.refute.point import family_name
from symneuron.terms import Term, op
from symneuron.terms.build import PI, ZERO, E, all_of, symbol
from symneuron.terms.walk import exceeds, free_symbols

_DERIVED = re.compile(r"\\(?:bar|hat|tilde|mu)|\*\}")  # names that usually stand for a mean, an estimate or an optimum
_DIFFERENTIAL = re.compile(r"(?<![A-Za-z{\\/])(?<!\{ )(?:d|\\Delta ) ?(?:[A-Za-z(]|\\(?!cdot|times|right|[,;]))")
_PLAIN_D = re.compile(r"(?<![A-Za-z\\])d\s*(?:[-+)=]|$)")
_EXPECTATION = re.compile(r"(?:\\math\w+\{)?E\b(?!\}? \d)|E_")
_IMAGINARY = (symbol("i"), symbol("j"), symbol("\\mathrm{i}"))
_TRANSPOSES = (symbol("T"), symbol("H"))
_FUNCTIONS = op.APPLY | op.CALL | op.SIGMOID | op.TANH | op.LOG | op.EXP
_ARRAYS = op.TRANSPOSE | op.NORM
_OF_ENTRIES = ("normalised", "binary", "centred")
_MOST_DEFINITIONS = 3
# Nodes. An equation to solve, or a textbook mistake, that is one slip from an identity is no larger than this.
_SHORT = 16


@dataclass(frozen=True)
class Case:
    """A link that failed its trial, with all that is known of it."""

    link: Link
    facts: Sequence[Fact]
    trial: Trial
    truth: Truth
    evidence: Evidence

    @property
    def definitions(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind is Kind.DEFINITION]

    def objection(self) -> str:
        """Why it may not be refuted, even if a slip would mend it."""
        return self.link.objection(self.facts) or self._in_words() or self._in_notation() or self._in_cases()

    def explanation(self, slip: Slip | None) -> str:
        """What, besides this slip, may account for it."""
        around = self.link.around
        if slip and slip.nature in BLUNDERS and not self._has_used_up_a_variable(slip):
            return ""
        if self.special_case:
            return self.special_case
        if whole := self._apart_from_its_entries():
            return f"it is not clear how {shown(symbol(whole))} and its entries belong together"
        if slip and slip.nature is Nature.NAME and any(map(is_quantity, keys(self.link.claim))):
            return "a letter in it may stand for a probability or a moment"
        if slip and slip.nature in (Nature.TERM, Nature.SURPLUS) and self.evidence.strays:
            return "a term with a name of its own is seldom there by mistake"
        if self._has_used_up_a_variable(slip) if slip else not self._is_plain():
            return "it may rest on something that is not written as a formula"
        words = "" if self.evidence.balanced else around.condition_in_words()
        if not slip or slip.nature is Nature.TERM or (slip.nature is Nature.PART and self.link.differentiates):
            words = words or self._leeway(not slip or slip.whole)
        return f"it may be an approximation or a special case (“{words}”)" if words else ""

    def _apart_from_its_entries(self) -> str:
        """A letter that stands both with subscripts and without, and has been read as two things."""
        entries = [t for t in nodes(self.link.claim, op.INDEX) if not t.data]
        for short, long in permutations(entries, 2):
            if short.args[0] is long.args[0] and len(short.args) < len(long.args):  # x_j may be a row or a column
                return str(short.args[0].data)
        core = self.trial.problem.claim
        spelt = {s: letter(family_name(s)) for s in free_symbols(core)}
        families = [spelt[t.args[0]] for t in nodes(core, op.INDEX) if t.args[0] in spelt]
        return next((name for name in families if name.islower() and [*spelt.values()].count(name) > 1), "")

    def _leeway(self, whole: bool) -> str:
        """Words that would excuse a missing term or factor; `whole` if that may be a factor of a whole side."""
        around = self.link.around
        texts = [around.whole, *[text for text in around.nearby(2, 1) if around.says("neglected", text)]]
        if self.link.differentiates and not whole:  # a constant term leaves no trace in a derivative
            texts = [text.replace(around.says("offset", text), "") for text in texts]
        tied = around.says("tied", *around.nearby(1, 0)) if self.link.differentiates else ""
        return around.says("approximation", *texts) or around.says("loosely", around.before, around.tail) or tied

    def _has_used_up_a_variable(self, slip: Slip) -> bool:
        """In real notes, a variable that goes missing from a lone equation has nearly always been given a value."""
        link, around, context = self.link, self.link.around, self.link.context
        kept = {letter(name) for side in slip.repaired.args for name in context.variables(side)}
        regained = {letter(name) for name in context.variables(slip.repaired.args[1])}
        gone = [name for name in self.evidence.vanishing if name in regained or name not in kept]
        if not gone or link.differentiates:  # it cancels in the identity too
            return False
        if any(letter(name) in gone for c in context.constraints if context.is_local(c) for name in c.needs):
            return True
        if slip.nature is Nature.NAME and exceeds(link.claim, _SHORT):
            return bool(around.says("special", *around.nearby(1, 0)))  # else another name stands in its place
        is_fresh = self.definitions and all(map(context.is_local, self.definitions))
        return not (link.in_chain or link.is_universal or (is_fresh and not around.says("valued", around.lead)))

    def _is_plain(self) -> bool:
        """Whether nothing at all speaks against an identity, so that it needs no slip to explain it."""
        link, around, context = self.link, self.link.around, self.link.context
        names = context.reach(keys(link.claim))
        if link.right.op == op.SYMBOL and not (link.differentiates or link.in_chain):
            return False
        # Whoever has just said what the variables range over speaks of all their values.
        variables = context.variables(link.claim)
        is_declared = all(any(map(context.is_local, context.conditions.get(name, ()))) for name in variables)
        is_offered = self.evidence.works_out or (is_declared and len(variables) > 1)
        if link.restates or not is_offered or not (self.evidence.balanced or self._is_full_derivative()):
            return False
        # Unknown functions, probabilities and estimates obey laws that no formula states.
        if self.trial.problem.claim.mask & op.APPLY or any(map(is_quantity, names)):
            return False
        if self._derived() and not (link.differentiates and len(self.definitions) == 1):
            return False
        if any(name in context.opaque or any(name in c.needs for c in context.constraints) for name in names):
            return False
        if len(self.definitions) > _MOST_DEFINITIONS:
            return False
        if any(fact.doubtful or fact.section != around.sentence.section for fact in self.definitions):
            return False
        if around.condition_in_words() or around.says("equation", *around.nearby(1, 0)):
            return False
        if link.claim.mask & _ARRAYS:
            return link.left.op == op.PARTIAL and not self._special_case(special_cases.CUES, ())
        if link.claim.mask & op.INDEX and not link.differentiates and self._special_case(_OF_ENTRIES, ()):
            return False  # with no slip to explain it, a property of the data does so better, whatever the words
        return len(variables) == 1 or not around.says("special", around.whole)

    def _is_full_derivative(self) -> bool:
        """A derivative may lose variables. So does one into which the words have put values, but that leaves traces."""
        link, around = self.link, self.link.around
        if link.left.op != op.PARTIAL or self.evidence.strays or link.right.mask & op.DECIMAL:
            return False
        has_values = around.says("valued", around.lead, around.tail) or re.search(r"\d", around.whole)
        return bool(link.right.mask & op.SYMBOL) and not has_values

    def _derived(self) -> list[str]:
        return [name for name in sorted(self.link.context.variables(self.link.claim)) if _DERIVED.search(name)]

    def _in_words(self) -> str:
        link, around = self.link, self.link.around
        has_cases = self.trial.problem.claim.mask & (op.KINKS | op.CASES) and not link.right.mask & op.CASES
        is_long = exceeds(link.claim, _SHORT)
        # No condition makes a step of a calculation, with the same variables after as before, true but for one slip.
        is_step = self.evidence.balanced and bool(link.right.args) and (link.in_chain or link.differentiates or is_long)
        is_general = is_step or (self.evidence.balanced and len(link.context.variables(link.claim)) > 1)
        if (words := around.condition_in_words()) and (not is_general or has_cases):
            return f"it has a condition in words (“{words}”)"
        conditions = [
            c for c in around.others() if c.unread and c.relations and not {"=", ":=", "≈"} & set(c.relations)
        ]
        if any(condition.sides[0].partition("_")[0] in link.text for condition in conditions):
            return "a condition beside it is not understood"
        words = around.says("equation", around.before, around.tail) or around.says("condition", around.lead)
        is_last = link.position == len(link.clause.relations) - 1
        is_evaluated = link.differentiates or (link.left.op == op.CALL and link.left.mask & op.MATRIX)
        is_worked = is_step or (is_general and not around.is_demanded()) or (is_evaluated and link.right.args)
        if link.is_universal and self.evidence.balanced and not self.definitions and around.says("describing", words):
            words = around.says("equation", around.before.replace(words, ""), around.tail)
        is_solving = not self.definitions or any(map(link.context.is_local, link.context.constraints))
        if around.is_step_of_argument() and (is_solving or IMPLIES.strip() in around.tail):
            words = words or IMPLIES.strip()
        if words and is_last and not (is_worked and link.claim.op == op.EQ):
            return f"it may be an equation to solve, or a premise (“{words}”)"
        if name := self._treated_as_unknown():
            return f"the equations before it do not keep to the definition of {shown(name)}"
        if not self.evidence.balanced and (words := around.says("existence", *around.nearby(1, 0))):
            return f"it may hold for one value only (“{words}”)"
        if words := around.says("overriding", *around.nearby(1, 0)):
            return f"it may set its definitions aside (“{words}”)"
        is_meeting = not (link.in_chain or is_long or link.is_universal) and _is_one_function(link.left, link.right)
        if is_meeting and not around.says("law", *around.nearby(1, 0)):
            return "it may say where a function takes the same value twice"
        has_lost = self.evidence.vanishing and not link.differentiates
        if has_lost and (words := around.says("property", *around.nearby(1, 1))):
            return f"it may use a property of what it leaves out (“{words}”)"
        is_law = not link.in_chain and not self.definitions and not is_long and not link.claim.mask & op.RANGED
        if is_law and (words := around.says("negation", around.phrase)):
            return f"the sentence may deny it (“{words}”)"
        # The mistakes that notes exhibit are short laws, and the words for doing so are endless.
        if not link.in_chain and not self.definitions and not exceeds(link.claim, 2 * _SHORT):
            following = around.nearby(0, 1, with_heading=False)[1:][-1:]
            words = around.says("reported", around.lead) or around.says("remark", *following)
            if words:
                return f"it may be shown as a mistake (“{words}”)"
        return ""

    def _treated_as_unknown(self) -> Term | None:
        """A name that has stood, since its definition, in an equation that the definition does not satisfy."""
        equations = [c for c in self.link.context.constraints if c.statement.op == op.EQ]
        equations = [c for c in equations if all(side.mask & op.SYMBOL for side in c.statement.args)]
        for fact in self.definitions:
            name = fact.statement.args[0]
            if name.op == op.SYMBOL and any(c.sentence > fact.sentence and name.data in c.needs for c in equations):
                return name
        return None

    def _in_notation(self) -> str:
        link, claim, around = self.link, self.link.claim, self.link.around
        free = free_symbols(claim)
        if any(s in free and s not in subscript_letters(claim, *statements(self.facts)) for s in _IMAGINARY):
            return "i may be the imaginary unit"
        if any(t.args[0] is symbol("e") for t in nodes(claim, op.POW)):
            return "e may be Euler's number here"
        has_product = "\\times" in link.text or ("\\cdot" in link.text and self._derived())
        if has_product and not link.differentiates and link.around.says("geometry", link.around.topic):
            return "its letters may be vectors in space"
        if any(map(is_quantity, self.evidence.vanishing)):
            return "it may use the value of a probability"
        factors = [factor for product in nodes(link.right, op.MUL | op.DOT) for factor in product.args]
        if self.evidence.vanishing and (ZERO in factors or symbol("\\mathbf{0}") in factors):
            return "a part of it seems to be known to be zero"
        everywhere = free_symbols(claim, *statements(self.definitions))
        if any(symbol(f"{s.data}'") in everywhere for s in everywhere) and any(
            map(is_capital, free_symbols(link.right))
        ):
            return "a prime in it may be a transpose"
        if any(t.data for t in nodes(claim, op.APPLY)) and "'" in link.text and around.says("prime", around.topic):
            return "a prime in it may not be a derivative"
        pieces = [fact for fact in self.definitions if fact.statement.mask & op.CASES]
        if not link.context.variables(claim) and not all(map(link.context.is_local, pieces)):
            return "it may speak of another function"
        deltas = [t for t in nodes(claim, op.INDEX) if t.args[0] is symbol("\\delta") and len(t.args) == 3]
        has_odd_delta = any(s.data not in COUNTERS for t in deltas for s in t.args[1:])
        if has_odd_delta and not link.around.says("kronecker", link.around.topic):
            return "δ may not be Kronecker's"
        summands = [t.args[0] if t.op == op.NEG else t for total in nodes(claim, op.ADD) for t in total.args]
        if PI in summands and not claim.mask & (op.SIN | op.COS | op.ATAN):
            return "π may be a variable"
        if E in [arg for t in nodes(claim, op.ADD | op.MUL) for arg in t.args]:
            return "e may be a variable"
        bars = [t.args[0] for t in nodes(claim, op.ABS)]
        barred = free_symbols(*[t for t in bars if not t.mask & op.INDEX or (is_name(t) and len(t.args) == 2)])
        if any(is_capital(s) or (is_bold(s) and not claim.mask & op.INDEX) for s in barred):
            return "its bars may mean a determinant, a length or a size"
        is_number = symbol("d") in self.trial.sizes or _PLAIN_D.search(link.text)
        has_d = (symbol("d") in free and not is_number) or symbol("\\Delta") in free
        if symbol("\\mathrm{d}") in free or (has_d and _DIFFERENTIAL.search(link.text)):
            return "it may speak of differentials"
        if any(t.args[1] in _TRANSPOSES and t.args[1] not in self.trial.sizes for t in nodes(claim, op.POW)):
            return "its superscript T or H may be a transpose"
        places = [u for t in nodes(self.trial.problem.claim, op.INDEX | op.RANGED) for u in t.args[1:]]
        if self.definitions and any(place.mask & (op.DIV | op.EXP) for place in places):
            return "a subscript or a bound in it has been given another meaning"
        if symbol("I") in free and symbol("I") in free_symbols(self.trial.problem.claim):
            return "I may be an identity matrix"
        if any(_EXPECTATION.match(name) and not is_quantity(name) for name in link.context.variables(claim)):
            return "its E may be an expectation"
        if any(name.startswith("|") for name in self.evidence.vanishing):
            return "it may use the size of a set"
        if _sums_over_repeated_index(link.left, link.right) or _sums_over_repeated_index(link.right, link.left):
            return "a repeated index may stand for a sum"
        letters = {letter(name) for name in link.context.variables(claim)}
        means = [name for name in self._derived() if name.startswith("\\bar{") and letter(name)[5:-1] in letters]
        if derived := means or (self._derived() if len(self.definitions) > _MOST_DEFINITIONS else []):
            return f"it may rest on what {shown(symbol(letter(derived[0])))} stands for"
        if claim.mask & (op.BINDERS | op.DOT | op.NORM) and any(
            map(is_quantity, keys(all_of(statements(self.definitions))))
        ):
            return "it is not clear what a probability in it varies with"
        is_rule = claim.mask & op.PARTIAL and any(t.data for t in nodes(link.right, op.APPLY | op.PARTIAL))
        applied = [set(nodes(side, op.APPLY)) for side in claim.args]
        is_algebra = applied[0] and applied[0] == applied[1] and (link.in_chain or exceeds(claim, _SHORT))
        if self.trial.problem.claim.mask & op.APPLY and not is_rule and not is_algebra:
            return "it may be a property of a function that is not defined"
        # Where y is defined and ŷ is not, the author has mixed them up.
        for name in self._derived() if link.differentiates else ():
            if (hat := re.fullmatch(r"\\hat\{(.*)\}(.*)", name)) and link.context.definition(hat[1] + hat[2]):
                return f"{shown(symbol(letter(name)))} may depend on the variable of the derivative"
        return ""

    def _in_cases(self) -> str:
        """Whether it holds in a region that the words may have singled out."""
        link = self.link
        if self._is_declared_general():
            return ""
        if self.truth is Truth.SOMEWHERE and not self._covers_cases():
            if not link.is_universal:
                return "it holds for some values, which the text may have meant"
            # "For all x" may mean all those of which the text has spoken.
            truths = [self.trial.truth(20, within=ends, hasty=True) for ends in ((0, 1), (1, 9))]
            if Truth.EVERYWHERE in truths and not link.left.mask & op.APPLY:
                return "it holds for positive values, which the text may have meant"
        if any(self._holds_somewhere(fact, body) for fact in self.definitions for body in fact.alternatives):
            return "it holds for some values by another form of a definition"
        return ""

    def _is_declared_general(self) -> bool:
        around = self.link.around
        is_declared = any(other.relations for other in around.others()) or around.says("real", around.whole)
        return self.link.is_universal and bool(is_declared)

    @cached_property
    def special_case(self) -> str:
        """A property that the words hint at, and under which it holds."""
        around = self.link.around
        if self._is_declared_general() and not self.evidence.vanishing:
            return ""
        valued = around.says("valued", around.lead, around.tail) or around.condition_in_words()
        return self._special_case(self._cues(), self.evidence.vanishing if valued else ())

    def _cues(self) -> Sequence[str]:
        """The kinds of special case that the words hint at. A condition in words may be any of them."""
        around = self.link.around
        if around.condition_in_words():
            return special_cases.CUES
        near = around.nearby(2, 1)
        cues = [
            c for c in special_cases.CUES if around.says(c, *(near if c in ("special", "uniform") else [around.topic]))
        ]
        shaped = [fact.statement.args[0] for fact in self.facts if is_shape(fact.statement)]
        if any(is_capital(s) and s not in shaped for s in self.trial.problem.shapes):  # nothing is said of a matrix
            cues.append("symmetric")
        return cues

    def _holds_somewhere(self, definition: Fact, body: Term) -> bool:
        """What looked like a new definition may have been one piece of the old one."""
        if not body.mask & (op.KINKS | op.CASES):
            return False
        others = statements([fact for fact in self.facts if fact is not definition])
        trial = Trial(self.link.claim, [*others, equation(definition.statement.args[0], body)])
        return trial.truth() is Truth.SOMEWHERE and not self._covers_cases()

    def _covers_cases(self) -> bool:
        """Whoever speaks of one case only resolves the cases and the kinks."""
        link = self.link
        left, right = (_kinks(side) for side in link.claim.args)
        is_kinked = left or any(_kinks(fact.statement) for fact in self.definitions)
        has_kinks = link.claim.op == op.EQ and (max(left, right) > 1 or bool(right and is_kinked))
        return bool(link.right.mask & op.CASES) or (has_kinks and not link.around.condition_in_words())

    def _special_case(self, cues: Sequence[str], vanishing: Sequence[str]) -> str:
        around = self.link.around
        if around.says("asymmetric", around.topic):
            cues = [cue for cue in cues if cue not in special_cases.SYMMETRIC]
        transposed = [head(t.args[0]).data for t in nodes(self.link.right, op.TRANSPOSE) if is_name(t.args[0])]
        found = special_cases.special_case(self.trial, cues, vanishing, transposed)
        return f"it holds with {' and '.join(map(shown, found[0]))} {found[1]}" if found else ""


def _kinks(t: Term) -> int:
    return sum(u.op != op.CALL or u.data in ("indicator", "sign") for u in nodes(t, op.KINKS | op.CALL))


def _is_one_function(left: Term, right: Term) -> bool:
    if left.op != right.op or left.data != right.data or not left.op & _FUNCTIONS:
        return False
    return left.args[:-1] == right.args[:-1] and any(side.args[-1].op == op.SYMBOL for side in (left, right))


def _sums_over_repeated_index(side: Term, other: Term) -> bool:
    alone = [s for s in subscript_letters(side) if s in free_symbols(side) and s not in free_symbols(other)]
    products = [[subscript_letters(factor) for factor in product.args] for product in nodes(side, op.MUL)]
    return any(sum(s in letters for letters in product) == 2 for s in alone for product in products)
