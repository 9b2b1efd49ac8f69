"""Finding the theorems that a NAME or a FILE.py stands for."""

import difflib
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from symneuron.derivation import Derivation, Erratum, Place, StepError, Theorem
from symneuron.display import Typeset
from symneuron.errors import SymneuronError

_LECTURE = "__lecture__"  # the module name under which a user's file runs
_PROVABLE = Theorem | Erratum | Derivation


@dataclass(frozen=True)
class Topic:
    """A module of the library or a user's file, with the theorems asked for, in the order written."""

    name: str
    title: str
    prose: str
    items: tuple[Theorem | Erratum, ...]
    singled_out: bool = False  # a theorem was asked for by its own name
    in_library: bool = False
    contents: tuple[Typeset, ...] = ()  # all that it defines for a lecture: its plots and exercises too


def load(names: Sequence[str], *, for_export: bool = False) -> list[Topic]:
    """Topics, theorems and files, in the order named; the whole library if there are no names."""
    return [_file(name, for_export) if _is_path(name) else _named(name) for name in dict.fromkeys(names or _topics())]


def blame(error: BaseException) -> Place | None:
    """The last line of a user's file that the error passed through."""
    frames = [
        (f, line) for f, line in traceback.walk_tb(error.__traceback__) if f.f_globals.get("__name__") == _LECTURE
    ]
    return Place(frames[-1][0].f_code.co_filename, frames[-1][1]) if frames else None


def _is_path(name: str) -> bool:
    return name.endswith(".py") or "/" in name or os.sep in name


def _topics() -> tuple[str, ...]:
    return tuple(import_module("symneuron.proofs").TOPICS)


def _library(topic: str) -> Topic:
    return replace(_topic(topic, vars(import_module(f"symneuron.proofs.{topic}"))), in_library=True)


def _named(name: str) -> Topic:
    if name in _topics():
        return _library(name)
    prefix, _, last = name.rpartition(".")
    for topic in map(_library, [t for t in _topics() if prefix in ("", t)]):
        if items := tuple(item for item in topic.items if item.name == last):
            return replace(topic, items=items, singled_out=True, contents=items)
    raise SymneuronError(f"there is no theorem or topic {name!r}; {_repair(name, last)}")


def _repair(name: str, last: str) -> str:
    if os.path.isfile(f"{name}.py"):
        return f"did you mean {name}.py?"
    if os.path.isfile(name):
        return "theorems are in .py files, and documents go to `symneuron check`"
    if any(sign in name for sign in "=<>≤≥≠\\"):
        return "a claim goes to `symneuron verify`"
    known = [*_topics(), *(item.name for topic in _topics() for item in _library(topic).items)]
    near = difflib.get_close_matches(last, known, n=3, cutoff=0.7) or [k for k in known if last and last in k][:3]
    return f"did you mean {' or '.join(near)}?" if near else f"the topics are {', '.join(_topics())}"


def _file(name: str, for_export: bool) -> Topic:
    path = Path(name)
    try:
        code = compile(path.read_bytes(), name, "exec", dont_inherit=True)
    except OSError as error:
        raise SymneuronError(f"cannot read {name}: {error.strerror}") from error
    except (SyntaxError, ValueError) as error:
        raise SymneuronError(
            f"{name} is not valid Python\n{''.join(traceback.format_exception_only(error))}".strip()
        ) from error
    # As under `python FILE.py`, the file is a module, and can import its neighbours.
    module = sys.modules[_LECTURE] = ModuleType(_LECTURE)
    module.__file__, namespace = name, vars(module)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        with redirect_stdout(sys.stderr):
            exec(code, namespace)
    except StepError as failure:
        _record(failure, namespace)
    except SystemExit as error:
        raise SymneuronError(f"{blame(error)}: the file calls exit() before its theorems can be proved") from error
    topic = _topic(path.stem, namespace)
    if not (topic.contents if for_export else topic.items):
        raise SymneuronError(f"{name} has no theorem; write one with @theorem, or keep a Derivation in a variable")
    return topic


def _record(failure: StepError, namespace: dict[str, Any]) -> None:
    """A bad step stopped the file: put it in the place of the derivation that it belongs to."""
    selves = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(failure.__traceback__)]
    broken = [d.whole for d in selves if isinstance(d, Derivation)]
    name = next((name for name, value in namespace.items() if broken and value is broken[0]), None)
    name = name or f"line_{failure.place.line}"
    namespace[name] = _failed(name, failure)


def _failed(name: str, failure: StepError) -> Theorem:
    def body(d: Derivation) -> None:
        raise failure

    given = () if failure.verdict is None else failure.verdict.given
    return Theorem(name, name, "", failure.place, (failure.statement, given), body)


def _topic(name: str, namespace: Mapping[str, Any]) -> Topic:
    title, _, prose = (namespace.get("__doc__") or name).strip().partition("\n")
    names: dict[Typeset, str] = {}
    for variable, value in _contents(namespace):
        names.setdefault(value, variable)
    items = [_frozen(variable, value) for value, variable in names.items() if isinstance(value, _PROVABLE)]
    return Topic(name, title.removesuffix("."), " ".join(prose.split()), tuple(items), contents=tuple(names))


def _contents(namespace: Mapping[str, Any]) -> Iterator[tuple[str, Typeset]]:
    named: list[tuple[str, Any]] = []
    for name, value in namespace.items():
        many = isinstance(value, list | tuple)
        named += [(f"{name}_{k}", member) for k, member in enumerate(value, 1)] if many else [(name, value)]
    seen = [value.place for _, value in named if isinstance(value, Theorem)]
    for name, value in named:
        if isinstance(value, Derivation):
            if value.whole is value and not any(value.place is place for place in seen):
                yield name, value
        elif isinstance(value, Typeset) and not (isinstance(value, Theorem | Erratum) and _imported(value, namespace)):
            yield name, value


def _frozen(name: str, value: Theorem | Erratum | Derivation) -> Theorem | Erratum:
    try:
        return value.theorem(name) if isinstance(value, Derivation) else value
    except StepError as failure:
        return _failed(name, failure)


def _imported(item: Theorem | Erratum, namespace: Mapping[str, Any]) -> bool:
    """Whether the item belongs to another module, and is here only to be cited."""
    if item.place.file == namespace.get("__file__"):
        return False
    homes = [vars(m) for m in list(sys.modules.values()) if isinstance(m, ModuleType)]
    return any(home.get("__file__") == item.place.file and home.get(item.name) is item for home in homes)
