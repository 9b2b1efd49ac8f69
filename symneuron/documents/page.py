"""The findings as one HTML page, each formula in the colour of its status. It needs no script and no network."""

from html import escape
from importlib import resources

from math_core import LatexError, LatexToMathML

from symneuron.documents.findings import REFUTED, STATUSES, Finding, Report, counts

_LONGEST_TYPESET = 3000


def page(reports: list[Report]) -> str:
    converter = LatexToMathML()
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    totals = counts(reports)
    switches = "".join(
        f'<label class="{status}"><input type="checkbox" id="{status}" checked> '
        f"<b>{totals[status]}</b> {status}</label>"
        for status in STATUSES
    )
    # Documents with something to mend come first.
    ordered = sorted(reports, key=lambda report: not (report.troubles or counts([report])[REFUTED]))
    sections = "\n".join(_section(report, converter) for report in ordered if report.findings or report.troubles)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>symneuron check</title>\n<style>\n{style}</style>\n"
        f"<header><h1>symneuron check</h1><nav>{switches}</nav></header>\n{sections}\n</html>\n"
    )


def _section(report: Report, converter: LatexToMathML) -> str:
    tally = ", ".join(f"{count} {status}" for status, count in counts([report]).items() if count)
    troubles = "".join(f'<p class="trouble">{escape(f"{t.place}: {t.message}")}</p>' for t in report.troubles)
    rows = "\n".join(_row(finding, report.file, converter) for finding in report.findings)
    return f"<section><h2>{escape(report.file)} <small>{tally}</small></h2>{troubles}\n{rows}</section>"


def _row(finding: Finding, file: str, converter: LatexToMathML) -> str:
    place = str(finding.place).removeprefix(f"{file}:")
    head = (
        f'<span class="place">{escape(place)}</span><span class="formula">{_typeset(finding.claim, converter)}</span>'
        f'<span class="reason"><b>{finding.status}</b> {escape(finding.reason)}</span>'
    )
    evidence = "".join(f"<dt>{label}</dt><dd>{escape(text)}</dd>" for label, text in finding.details())
    if not evidence:
        return f'<div class="{finding.status}"><div class="row">{head}</div></div>'
    opened = " open" * (finding.status == REFUTED)
    return (
        f'<details class="{finding.status}"{opened}><summary class="row">{head}</summary><dl>{evidence}</dl></details>'
    )


def _typeset(formula: str, converter: LatexToMathML) -> str:
    if len(formula) <= _LONGEST_TYPESET:
        try:
            return converter.convert_with_local_state(f"\\displaystyle {formula}", displaystyle=False)
        except LatexError:
            pass
    return f"<code>{escape(formula[:_LONGEST_TYPESET])}</code>"
