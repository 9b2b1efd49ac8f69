"""Nothing outside the kernel makes or alters a Step."""

import ast
import copy
import dataclasses
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

import symneuron
from symneuron.kernel import Goal, Reduction, Refused, Step, rules
from symneuron.kernel.context import Context
from symneuron.terms.build import FALSE
from tests.refute.core import both, eq, gt, x, y

PACKAGE = Path(symneuron.__file__).parent
OUTSIDE = sorted(p for d in (PACKAGE, PACKAGE.parent / "proofs") for p in d.rglob("*.py") if p.parent.name != "kernel")
TRUTH, FALSEHOOD = Goal(eq(x, x)), Goal(eq(x, y))
REDUCTION = rules.evident(TRUTH)
STEP = REDUCTION.close()
each_value = pytest.mark.parametrize("sealed", [TRUTH, REDUCTION, STEP], ids=["goal", "reduction", "step"])


@pytest.mark.parametrize("kind", [Step, Reduction])
def test_there_is_no_constructor(kind):
    for arguments in ([], [None] * (len(kind.__slots__) + 1), [object()] * (len(kind.__slots__) + 1)):
        with pytest.raises(TypeError, match="only a rule"):
            kind(*arguments)


@each_value
def test_there_is_no_subclass(sealed):
    with pytest.raises(TypeError, match="sealed"):
        type("Forged", (type(sealed),), {})


@each_value
def test_nothing_can_be_changed(sealed):
    before = [getattr(sealed, name) for name in sealed.__slots__]
    for name in (*sealed.__slots__, "context", "__class__"):
        with pytest.raises(AttributeError):
            setattr(sealed, name, FALSE)
        with pytest.raises(AttributeError):
            delattr(sealed, name)
    for attempt in (vars, dataclasses.replace, pickle.dumps):
        with pytest.raises(TypeError):
            attempt(sealed)
    sealed.__init__(*[FALSE] * 8)
    assert [getattr(sealed, name) for name in sealed.__slots__] == before
    assert copy.copy(sealed) is copy.deepcopy(sealed) is sealed


def test_a_pickle_makes_no_step():
    with pytest.raises(TypeError, match="only a rule"):
        pickle.loads(b"\x80\x02csymneuron.kernel.step\nStep\n)\x81.")


def test_a_goal_keeps_its_own_copy_of_the_hypotheses():
    hypotheses = [gt(x, 0)]
    step = rules.evident(Goal(gt(x, 0), hypotheses)).close()
    hypotheses.clear()
    assert step.hypotheses == (gt(x, 0),)


def test_look_alikes_are_rejected():
    absurd = Context([FALSE])
    goal = SimpleNamespace(claim=FALSE, hypotheses=(), context=absurd)
    reduction = SimpleNamespace(rule="", goal=FALSEHOOD, subgoals=(), wording="", about=(), trusts=None)
    for attempt in (lambda: rules.evident(goal), lambda: Goal.then(goal, FALSE), lambda: Reduction.close(reduction)):
        with pytest.raises(TypeError, match="this is no"):
            attempt()
    with pytest.raises(TypeError):
        rules.PROCEDURES["mine"] = (lambda *_: True, "")


def test_a_reduction_takes_just_the_proofs_of_its_subgoals():
    reduction = rules.unfold(Goal(both(TRUTH.claim, FALSEHOOD.claim)))
    assumed = rules.evident(Goal(FALSEHOOD.claim, [FALSEHOOD.claim])).close()
    for proofs in ([], [STEP], [STEP, STEP], [STEP, assumed], [STEP, FALSEHOOD], [STEP, STEP, STEP]):
        with pytest.raises(Refused):
            reduction.close(*proofs)
    step = rules.unfold(Goal(both(TRUTH.claim, TRUTH.claim))).close(STEP, STEP)
    assert [each.rule for each in step] == ["conjunction", "algebra", "algebra"]
    with pytest.raises(Refused):
        REDUCTION.close(FALSEHOOD)


def _private_names():
    names = set()
    for path in (PACKAGE / "kernel").glob("*.py"):
        for t in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names.add(getattr(t, "attr", None) or getattr(t, "name", None) or getattr(t, "id", None) or "")
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


PRIVATE = _private_names()
KNOWLEDGE = {*vars(Context(())), *vars(Context(()).atoms)}  # what a goal's context has worked out
CHANGING = {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "setdefault", "sort", "update"}


def _is_knowledge(t):
    """Whether this is a field of a context or of its atoms, or an item of one."""
    while isinstance(t, ast.Subscript):
        t = t.value
    return isinstance(t, ast.Attribute) and t.attr in KNOWLEDGE and ast.unparse(t.value) != "self"


def trespasses(source):
    """Uses of the kernel's private names, and changes to what a context knows."""
    tree = ast.parse(source)
    imports = [t for t in ast.walk(tree) if isinstance(t, ast.ImportFrom | ast.Import) and "kernel" in ast.unparse(t)]
    found = [t for t in imports for a in t.names if a.name.startswith("_") or a.name == "learn"]
    own = {t.name for t in ast.walk(tree) if isinstance(t, ast.FunctionDef)}
    for t in ast.walk(tree) if imports else ():
        stored = isinstance(getattr(t, "ctx", None), ast.Store | ast.Del) and _is_knowledge(t)
        if stored or (isinstance(t, ast.Attribute) and _is_forbidden(t, own)):
            found.append(t)
    return [ast.unparse(t) for t in found]


def _is_forbidden(t, own):
    private = t.attr in PRIVATE - own and ast.unparse(t.value) != "self"
    return private or t.attr in ("__new__", "__setattr__", "learn") or (t.attr in CHANGING and _is_knowledge(t.value))


def test_no_module_reaches_into_the_kernel():
    sources = {path.name: text for path in OUTSIDE if "kernel" in (text := path.read_text(encoding="utf-8"))}
    assert "prover.py" in sources
    assert {name: found for name, text in sources.items() if (found := trespasses(text))} == {}


@pytest.mark.parametrize(
    "line",
    [
        "from symneuron.kernel.step import _reduces",
        "step._SEAL",
        "goal._known",
        "object.__setattr__(proof, 'claim', other)",
        "goal.context.absurd = True",
        "context.assumed[claim] = None",
        "context.universals.append(law)",
        "del context.atoms.laws[0]",
        "facts.learn(goal.context, [claim])",
    ],
)
def test_reaching_in_would_be_noticed(line):
    assert trespasses(f"from symneuron.kernel import facts, step\n{line}")
