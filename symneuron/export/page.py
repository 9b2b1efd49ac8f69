"""One HTML page, with MathML and its pictures inside it. It needs no script and no network."""

from collections.abc import Sequence
from html import escape
from importlib import resources

from math_core import LatexError, LatexToMathML

from symneuron.errors import SymneuronError
from symneuron.export.arranging import Lines, arranged
from symneuron.export.blocks import Block, Grid, Heading, Inline, Math, Paragraph, Picture, Text, Unit
from symneuron.export.markdown import data_address
from symneuron.export.words import Words

_WIDTH = 38.0
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def page(title: str, blocks: Sequence[Block], words: Words) -> str:
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    topics = [(k, block.title) for k, block in enumerate(blocks) if isinstance(block, Heading)]
    contents = "".join(f'<li><a href="#part-{k}">{escape(topic)}</a></li>' for k, topic in topics)
    writer = _Writer(words, 3 if topics else 2)
    lines = [
        f'<!DOCTYPE html>\n<html lang="{words.language}">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{escape(title)}</h1>",
        *([f"<nav><ol>{contents}</ol></nav>"] if len(topics) > 2 else []),
        *(writer.block(block, f"part-{k}") for k, block in enumerate(blocks)),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


class _Writer:
    def __init__(self, words: Words, level: int) -> None:
        self.words, self.level, self.converter = words, level, LatexToMathML(fancy_error=False)

    def math(self, tex: str, large: bool = False) -> str:
        try:
            return self.converter.convert_with_local_state(r"\displaystyle " * large + tex, displaystyle=False)
        except LatexError as error:
            raise SymneuronError(f"cannot write {tex[:200]} as MathML: {error}") from error

    def inline(self, text: Text) -> str:
        return "".join(map(self.piece, text))

    def piece(self, piece: Inline) -> str:
        if isinstance(piece, str):
            return escape(piece)
        return self.math(piece.tex) if isinstance(piece, Math) else f"<i>{escape(piece.text)}</i>"

    def block(self, block: Block, anchor: str = "") -> str:
        if isinstance(block, Heading):
            return f'<h2 id="{anchor}">{escape(block.title)}</h2>'
        if isinstance(block, Unit):
            statement, argument = ("\n".join(map(self.block, parts)) for parts in (block.statement, block.argument))
            heading = f'<h{self.level} class="title">{escape(self.words.heading(block))}</h{self.level}>'
            stated = f'<div class="statement">{heading}\n{statement}</div>'
            argued = f'<div class="argument">{argument}</div>'
            return f'<section class="{block.kind}" id="{anchor}">{stated}\n{argued}</section>'
        if isinstance(block, Paragraph):
            return f"<p>{self.inline(block.text)}</p>"
        if isinstance(block, Picture):
            caption = escape(block.caption)
            image = f'<img src="{data_address(block, "png")}" alt="{caption}">'
            return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
        if isinstance(block, Grid):
            head = "".join(f"<th>{self.inline(cell)}</th>" for cell in block.head)
            rows = "\n".join(
                f"<tr>{''.join(f'<td>{self.inline(cell)}</td>' for cell in row)}</tr>" for row in block.rows
            )
            table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table>"
            return f"<figure>{table}<figcaption>{escape(block.caption)}</figcaption></figure>"
        return "\n".join(map(self.display, arranged(block, _WIDTH)))

    def display(self, lines: Lines) -> str:
        if not lines.aligned:
            return "\n".join(f'<div class="display">{self.math(row.right, True)}</div>' for row in lines.rows)
        rows = [
            f"<span>{self.math(row.left, True) if row.left else ''}</span>"
            f"<span>{self.math('{} ' + row.right, True)}</span><small>{escape(row.reason)}</small>"
            for row in lines.rows
        ]
        return '<div class="chain">' + "\n".join(rows) + "</div>"
