"""The evidence for a verdict as plain text: a proof, or a point."""

from collections.abc import Iterator, Mapping
from typing import Any

from symneuron.kernel import Step
from symneuron.notation import plain
from symneuron.notation.names import unicode_name

_MOST_LINES = 60
_BOOKKEEPING = ("side conditions", "conjunction", "negation")


def spell_reason(step: Step) -> str:
    return step.reason + (f" (trusting {step.trusts})" if step.trusts else "")


def _narrate(step: Step, depth: int = 0) -> Iterator[tuple[int, str]]:
    if step.rule not in _BOOKKEEPING:
        yield depth, spell_reason(step)
    for premise in step.premises:
        if len(step.premises) == 1:
            yield from _narrate(premise, depth)
            continue
        case = premise.assumes(step) if step.rule == "cases" else ()
        yield depth, f"case {plain(case[-1], 100)}:" if case else f"to show {plain(premise.claim, 100)}:"
        yield from _narrate(premise, depth + 1)


def told(proof: Step) -> Iterator[str]:
    """A proof as indented lines, cut short if it is long."""
    for count, (depth, line) in enumerate(_narrate(proof)):
        if count == _MOST_LINES:
            yield f"… ({len(proof)} steps in all)"
            return
        yield "  " * depth + line


def spell_point(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{_shown(name)} = {_spelt(value)}" for name, value in point.items())


def _shown(name: str) -> str:
    return unicode_name(name) if "\\" in name else name


def _spelt(value: Any) -> str:
    return f"[{', '.join(map(_spelt, value))}]" if isinstance(value, list) else str(value)
