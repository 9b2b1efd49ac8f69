"""`symneuron check`: the formulas of documents, reported as a compiler would."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from symneuron.errors import SymneuronError

if TYPE_CHECKING:
    from symneuron.documents.files import Document
    from symneuron.documents.findings import Finding, Report
    from symneuron.documents.source import Place

_STYLES = {"proved": "green", "refuted": "bold red", "unknown": "yellow", "skipped": "dim"}
Line = list[tuple[str, str]]  # pieces of text, each with its style


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a .md, .qmd, .tex, .ipynb or .txt file, or a folder")
    add("-v", "--verbose", action="count", default=0, help="list proved and unknown claims too; twice, every formula")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print every finding as JSON")
    output.add_argument("--github", action="store_true", help="add annotations for GitHub Actions")
    add("--html", type=Path, metavar="FILE", help="also write a page that colours each formula")
    add("--macros", type=Path, action="append", default=[], metavar="FILE", help="read LaTeX macros from FILE first")
    add("--root", type=Path, metavar="FOLDER", help="what \\input may read (default: the git repository or the folder)")
    add("-j", "--jobs", type=int, metavar="N", help="processes to use (default: all cores, for a large job)")


def run(arguments: argparse.Namespace) -> int:
    from symneuron.documents import files, findings

    if arguments.jobs is not None and arguments.jobs < 1:
        raise SymneuronError(f"--jobs is {arguments.jobs}; it must be at least 1")
    if arguments.root and not arguments.root.is_dir():
        raise SymneuronError(f"--root {arguments.root} is not a folder")
    if missing := [path for path in arguments.macros if not path.is_file()]:
        raise SymneuronError(f"--macros {missing[0]}: no such file")
    documents = files.documents(arguments.paths, arguments.root, arguments.macros)
    if not documents:
        where = ", ".join(map(str, arguments.paths))
        raise SymneuronError(f"no documents in {where}; a document's name ends in {', '.join(files.SUFFIXES)}")
    if arguments.html and any(arguments.html.resolve() == document.path.resolve() for document in documents):
        raise SymneuronError(f"--html {arguments.html} would overwrite a document; name another file")
    reports = _check(documents, arguments.jobs)
    troubles = [trouble for report in reports for trouble in report.troubles]
    if arguments.json:
        print(json.dumps(findings.to_json(reports), default=str))
    else:
        _show(_lines(reports, arguments.verbose))
    if arguments.github:
        print(*_annotations(reports), sep="\n")
    for trouble in troubles:
        kind = "warning" if trouble.warning else "error"
        print(_printable(f"{trouble.place}: {kind}: {trouble.message}"), file=sys.stderr)
    if arguments.html:
        from symneuron.documents.page import page

        arguments.html.write_text(page(reports), encoding="utf-8", errors="replace")
    if any(not trouble.warning for trouble in troubles):
        return 2
    return 1 if findings.counts(reports)[findings.REFUTED] else 0


def _check(documents: list[Document], jobs: int | None) -> list[Report]:
    from symneuron.documents.workers import check_all

    with closing(check_all(documents, jobs)) as finished:
        if len(documents) > 1 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            reports = dict(track(finished, "Checking", len(documents), console=Console(stderr=True), transient=True))
        else:
            reports = dict(finished)
    return [reports[position] for position in range(len(documents))]


def _lines(reports: list[Report], verbosity: int) -> Iterator[Line]:
    from symneuron.documents import findings

    shown = [("refuted",), ("refuted", "proved", "unknown"), findings.STATUSES][min(verbosity, 2)]
    for report in reports:
        for finding in report.findings:
            if finding.status in shown:
                yield from _finding(finding)
    summary: Line = [(f"{len(reports)} document{'s' * (len(reports) != 1)}: ", "")]
    for status, count in findings.counts(reports).items():
        summary += [(f"{count} {status}", _STYLES[status] if count else ""), (", ", "")]
    unread = sum(not finding.parsed for report in reports for finding in report.findings)
    yield [*summary[:-1], (f" ({unread} of them unreadable)" if unread else "", "dim")]


def _finding(finding: Finding) -> Iterator[Line]:
    head = [(f"{finding.place}: ", "bold"), (finding.status, _STYLES[finding.status])]
    if finding.status != "refuted":
        yield [*head, (f": {finding.reading or finding.claim}", ""), (f"   {finding.reason}".rstrip(), "dim")]
        return
    yield [*head, (f": {finding.reason}", "")]
    yield [(f"{finding.place.line:>10} | ", "blue"), (finding.source, "")]
    for label, text in finding.details():
        yield [(f"{label:>10}   ", "blue"), (text, "")]
    yield []


def _show(lines: Iterator[Line]) -> None:
    if not sys.stdout.isatty():
        for line in lines:
            print(_printable("".join(text for text, _ in line)))
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in lines:
        console.print(Text.assemble(*[(_printable(text), style) for text, style in line]))


def _printable(text: str) -> str:
    """A document's text must not drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _annotations(reports: list[Report]) -> Iterator[str]:
    for report in reports:
        for finding in report.findings:
            if finding.status == "refuted":
                details = [f"{label}: {text}" for label, text in finding.details()]
                yield _annotation("error", finding.place, "Refuted formula", "\n".join([finding.reason, *details]))
        for trouble in report.troubles:
            yield _annotation("warning" if trouble.warning else "error", trouble.place, "Not read", trouble.message)


def _annotation(level: str, place: Place, title: str, message: str) -> str:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)

    # A line within a cell is no line of the notebook's file.
    line, title = (place.line, title) if place.cell is None else (1, f"{title} in cell {place.cell}")
    file = place.file.replace(os.sep, "/")
    return f"::{level} file={escaped(file, ':,')},line={line},title={title}::{escaped(message)}"
