"""`symneuron export`: the library, or a lecturer's own file, as lecture material."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from symneuron.cli.loading import Topic, load
from symneuron.cli.terminal import progress
from symneuron.derivation import Derivation, Theorem
from symneuron.errors import SymneuronError
from symneuron.export import FORMATS, Exercise, Lecture, Section
from symneuron.export.lecture import chosen_format
from symneuron.export.material import Item
from symneuron.export.numbering import open_steps
from symneuron.export.words import languages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME or FILE.py", help="a topic, a theorem or a file (default: the whole library)")
    add("--to", choices=FORMATS, help="the format (default: by the suffix of FILE)")
    add("-o", "--output", type=Path, metavar="FILE", help="where to write (default: standard output)")
    add("--fragment", action="store_true", help="leave out the title and the preamble, for \\input (tex and md)")
    add("--language", choices=list(languages()), help="of the fixed words, such as “Proof” (default: en)")
    add("--title", help="of the whole document")
    add("--plots", action="store_true", help="add the library's plots, which need matplotlib")
    add("--blank", type=_steps, metavar="STEPS", help="make exercises: leave blank the last, all, or steps such as 1,3")
    add("--solutions", action="store_true", help="show each exercise solved")


def _steps(text: str) -> str | list[int]:
    try:
        return text if text in ("last", "all") else [int(step) for step in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not last, all, or step numbers such as 1,3") from None


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    to = chosen_format(arguments.to, output, arguments.fragment)
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in arguments.names):
        raise SymneuronError(f"-o {output} would overwrite the source; name another file")
    # What a user's theorem prints must not end up in the document.
    with redirect_stdout(sys.stderr):
        lecture = _lecture(load(arguments.names, for_export=True), arguments)
        with progress("typesetting"):
            text = lecture.export(output, to=to, fragment=arguments.fragment)
    if output is None:
        sys.stdout.buffer.write(text.encode(errors="replace"))
    return 0


def _lecture(topics: Sequence[Topic], arguments: argparse.Namespace) -> Lecture:
    parts = [_part(topic, arguments.plots) for topic in topics]
    items: list[Item] = []
    for topic, part in zip(topics, parts, strict=True):
        own = part.items if arguments.blank is None else list(_exercises(part.items, arguments.blank))
        items += [Section(part.heading), *own] if own and len(parts) > 1 and not topic.singled_out else own
    if not items:
        raise SymneuronError("no derivation here has the steps that --blank names; they count from 1")
    title = arguments.title or (parts[0].heading if len(parts) == 1 else "")
    lecture = Lecture(title, *items, language=arguments.language or parts[0].language)
    return lecture.solutions() if arguments.solutions else lecture


def _part(topic: Topic, plots: bool) -> Lecture:
    """A file's Lecture, or else all that it defines. Any bad step stops the export: it may have cut the file short."""
    for item in topic.items:
        with progress(item.name):
            if item.failure:
                raise item.failure
    if lectures := [item for item in topic.contents if isinstance(item, Lecture)]:
        return lectures[-1]
    prose = "" if topic.singled_out else topic.prose
    # An exercise stands in for its derivation, which would give the answer away.
    hidden = {id(item.source.place) for item in topic.contents if isinstance(item, Exercise)}
    shown = [i for i in topic.contents if isinstance(i, Item) and id(getattr(i, "place", None)) not in hidden]
    if topic.in_library:
        shown = import_module("symneuron.proofs.figures").illustrated(shown, plots)
    return Lecture(topic.title, prose, *shown)


def _exercises(items: Sequence[Item], steps: str | list[int]) -> Iterator[Exercise]:
    for item in items:
        if isinstance(item, Exercise):
            yield item
        elif isinstance(item, Theorem | Derivation):
            possible = open_steps(item.proof)
            chosen = [k for k in possible if k in steps] if isinstance(steps, list) else possible
            if chosen:
                yield Exercise(item, chosen[-1:] if steps == "last" else chosen)
