"""Beamer slides: a frame for each theorem, more if it needs them, and an overlay for each step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from symneuron.export import tex
from symneuron.export.arranging import Lines, Row, arranged
from symneuron.export.blocks import Block, Files, Grid, Heading, Paragraph, Part, Picture, Unit
from symneuron.export.measure import LINE, RELATIONS, text_width
from symneuron.export.tex_text import escaped
from symneuron.export.words import Words

_WIDTH, _HEIGHT = 36.5, 22.5  # ems that a frame offers below a title of one line
_TITLE_WIDTH, _TITLE_LINE = 31.0, 1.8
_AROUND_DISPLAY = 0.7
_MOST_ROWS = 12  # of a table
_STYLE = r"""\setbeamertemplate{navigation symbols}{}
\setbeamertemplate{footline}[frame number]
\usefonttheme[onlymath]{serif}
\definecolor{ink}{RGB}{24,72,128}
\setbeamercolor{structure}{fg=ink}
\newcommand{\tightdisplays}{\abovedisplayskip=5pt \belowdisplayskip=5pt
  \abovedisplayshortskip=2pt \belowdisplayshortskip=5pt \jot=5pt}"""


@dataclass(frozen=True)
class _Slice:
    """What stays together on one frame: a paragraph, or the rows of one step."""

    content: Paragraph | Lines
    is_step: bool  # it waits for a click
    whole: int  # slices of one display share this number

    def height(self, before: "_Slice | None") -> float:
        if isinstance(self.content, Paragraph):
            return LINE * math.ceil(tex.width_of(self.content.text) / _WIDTH) + 0.2
        rows = sum(map(self.content.height_of, self.content.rows))
        return rows + (0 if before and before.whole == self.whole else _AROUND_DISPLAY)


def slides(title: str, blocks: Sequence[Block], words: Words, files: Files) -> str:
    frames: list[str] = []
    topic = title
    for is_loose, group in groupby(blocks, lambda block: isinstance(block, Part)):
        run = list(group)
        if is_loose:
            frames += _frames(topic, [part for part in run if isinstance(part, Part)], (), words)
        for block in () if is_loose else run:
            if isinstance(block, Heading):
                topic = block.title
                frames.append(rf"\section{{{escaped(topic)}}}")
            elif isinstance(block, Unit):
                # An exercise is to be read whole.
                shown = [*block.statement, *block.argument] if block.kind == "exercise" else block.statement
                clicked = () if block.kind == "exercise" else block.argument
                frames += _frames(words.heading(block), shown, clicked, words)
            elif isinstance(block, Picture):
                fitted = r"width=\linewidth,height=0.72\textheight,keepaspectratio"
                picture = rf"\centering\includegraphics[{fitted}]{{{files(block, 'pdf')}}}"
                frames.append(_frame(block.caption, picture, ""))
            elif isinstance(block, Grid):
                tables = ["\\centering\\small\n" + tex.tabular(page, _WIDTH) for page in block.pages(_MOST_ROWS)]
                frames += [_frame(block.caption, table, "") for table in tables]
    body = "\n\n".join(frames)
    start = [r"\documentclass[10pt,aspectratio=169]{beamer}", *tex.preamble(title, body, words), _STYLE]
    return "\n".join([*start, r"\begin{document}", r"\frame{\titlepage}", "", body, "", r"\end{document}", ""])


def _frame(title: str, body: str, options: str) -> str:
    return f"\\begin{{frame}}{options}\n\\frametitle{{{escaped(title)}}}\n{body}\n\\end{{frame}}"


def _frames(title: str, statement: Sequence[Part], argument: Sequence[Part], words: Words) -> Iterator[str]:
    later = f"{title} ({words['continued']})"
    room = _HEIGHT - _TITLE_LINE * (math.ceil(text_width(later) / _TITLE_WIDTH) - 1)
    for k, page in enumerate(_pages(list(_slices(statement, argument)), room)):
        options = "[t,shrink]" if _height(page) > room else "[t]"
        yield _frame(later if k else title, "\\tightdisplays\n" + "\n".join(_contents(page)), options)


def _slices(statement: Sequence[Part], argument: Sequence[Part]) -> Iterator[_Slice]:
    whole = 0
    for k, part in enumerate([*statement, *argument]):
        for content in [part] if isinstance(part, Paragraph) else arranged(part, _WIDTH):
            whole += 1
            if isinstance(content, Paragraph):
                yield _Slice(content, k >= len(statement), whole)
                continue
            # Centred rows can part anywhere; those of a broken formula or of a step cannot.
            for _, rows in groupby(content.rows, attrgetter("step" if content.aligned else "right")):
                yield _Slice(replace(content, rows=list(rows)), k >= len(statement), whole)


def _height(page: Sequence[_Slice]) -> float:
    return sum(piece.height(before) for before, piece in zip([None, *page], page, strict=False))


def _pages(slices: list[_Slice], room: float) -> Iterator[list[_Slice]]:
    """Frames part before the argument if it then fits on one, else between displays, and only else inside one."""
    argument = next((k for k, piece in enumerate(slices) if piece.is_step), 0)
    if argument and _height(slices) > room >= max(_height(slices[:argument]), _height(slices[argument:])):
        yield from (slices[:argument], slices[argument:])
        return
    page: list[_Slice] = []
    for group in _groups(slices):
        if page and _height(page + group) > room >= _height(group):
            yield page
            page = []
        for piece in group:
            if page and _height([*page, piece]) > room:
                yield page
                # A chain that goes on shows the line that it had reached.
                last = replace(page[-1], is_step=False)
                goes_on = piece.is_step and piece.whole == last.whole and _height([last, piece]) <= room
                page = [last] if goes_on else []
            page.append(piece)
    yield page


def _groups(slices: list[_Slice]) -> Iterator[list[_Slice]]:
    """Each display, with the words that lead to it."""
    group: list[_Slice] = []
    for piece in slices:
        is_led = group and isinstance(group[-1].content, Paragraph) and isinstance(piece.content, Lines)
        if group and piece.whole != group[-1].whole and not is_led:
            yield group
            group = []
        group.append(piece)
    yield group


def _contents(page: Sequence[_Slice]) -> Iterator[str]:
    """A paragraph that leads to a chain appears together with its first step."""
    # A frame does not open with a bare line of words.
    overlay = int(any(not piece.is_step and isinstance(piece.content, Lines) for piece in page))
    after_words = words_wait = False
    for _, group in groupby(page, lambda piece: piece.whole):
        pieces = list(group)
        first = pieces[0]
        if isinstance(first.content, Paragraph):
            overlay += first.is_step
            text = tex.inline(first.content.text)
            gap = r"\par\smallskip " if after_words else ""
            yield gap + (_uncovered(overlay, text) if first.is_step else text)
        else:
            rows: list[Row] = []
            for k, piece in enumerate(pieces):
                overlay += piece.is_step and not (k == 0 and after_words and words_wait)
                assert isinstance(piece.content, Lines)
                rows += [replace(row, step=overlay if piece.is_step else 1) for row in piece.content.rows]
            lines = replace(first.content, rows=rows)
            display = tex.mathematics(lines, _WIDTH, _cell)
            yield display if lines.aligned else _uncovered(rows[0].step, display)
        after_words, words_wait = isinstance(first.content, Paragraph), first.is_step


def _cell(row: Row, cell: str) -> str:
    # In its own group, a relation has nothing on its left to keep a distance from.
    return _uncovered(row.step, "{}" * (row.step > 1 and cell.partition(" ")[0] in RELATIONS) + cell)


def _uncovered(overlay: int, content: str) -> str:
    return rf"\uncover<{overlay}->{{{content}}}" if content and overlay > 1 else content
