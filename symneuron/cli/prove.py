"""`symneuron prove`: the library, or a user's own theorems."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from textwrap import indent

from symneuron.cli.loading import load
from symneuron.cli.outcome import Outcome
from symneuron.cli.terminal import coloured, progress
from symneuron.derivation import Erratum
from symneuron.narration import spell_point
from symneuron.notation import plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME or FILE.py", help="a topic, a theorem or a file (default: the whole library)"
    )
    parser.add_argument("--no-floats", action="store_true", help="skip the checks in floating point")
    parser.add_argument("--full", action="store_true", help="show every derivation, as for a theorem that is named")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(arguments: argparse.Namespace) -> int:
    topics = load(arguments.names)
    total = sum(len(topic.items) for topic in topics)
    outcomes: list[tuple[str, Outcome]] = []
    for topic in topics:
        if not arguments.json and not topic.singled_out:
            print(f"{topic.name}: {topic.title}" if topic.title != topic.name else topic.name)
        width = max(len(item.name) for item in topic.items)
        for item in topic.items:
            # What a user's theorem prints must not end up in the JSON.
            with progress(f"[{len(outcomes) + 1}/{total}] {item.name}"), redirect_stdout(sys.stderr):
                outcome = Outcome.of(item, floats=not arguments.no_floats)
            outcomes.append((topic.name, outcome))
            if not arguments.json:
                print(_in_full(outcome) if arguments.full or topic.singled_out else _line(outcome, width), flush=True)
    if arguments.json:
        print(json.dumps({"theorems": [outcome.to_json() | {"topic": name} for name, outcome in outcomes]}, indent=2))
    else:
        print(_tally([outcome for _, outcome in outcomes]))
    return 0 if all(outcome for _, outcome in outcomes) else 1


def _line(outcome: Outcome, width: int) -> str:
    item, notes = outcome.item, []
    if item and isinstance(item, Erratum):
        where = f"at {spell_point(point)}" if (point := item.verdict.counterexample) else "as it stands"
        notes.append(f"erratum: false {where}; see {item.correction.name}")
    elif item.provided:
        notes.append(f"provided {', '.join(item.provided)}")
    if outcome.floats:
        notes.append(f"floats {outcome.floats}: {' and '.join(dict.fromkeys(r.bound for r in outcome.reports))}")
    status = coloured(f"{item.status.value if item else 'FAILED':7}", bool(outcome))
    line = f"  {status} {item.name:{width}}  {plain(item.claim, 90)}" + (f"  [{'; '.join(notes)}]" if notes else "")
    troubles = [item.failure] if item.failure else [report for report in outcome.reports if not report]
    return "\n".join([line, *(indent(str(trouble), " " * 10) for trouble in troubles)])


def _in_full(outcome: Outcome) -> str:
    floats = [f"Floats: {report.summary if report else report}" for report in outcome.reports]
    return "\n".join([str(outcome.item), *floats, ""])


def _tally(outcomes: Sequence[Outcome]) -> str:
    errata = sum(bool(o.item) and isinstance(o.item, Erratum) for o in outcomes)
    proved = sum(bool(o.item) for o in outcomes) - errata
    counts = {
        "theorem proved" if proved == 1 else "theorems proved": proved,
        "erratum refuted" if errata == 1 else "errata refuted": errata,
        "failed": sum(not o.item for o in outcomes),
        "passed in floats": sum(o.floats == "passed" for o in outcomes),
        "failed in floats": sum(o.floats == "failed" for o in outcomes),
    }
    return coloured(", ".join(f"{count} {words}" for words, count in counts.items() if count), all(outcomes))
