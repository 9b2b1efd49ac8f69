"""A Jupyter notebook: each statement typeset in a Markdown cell, then a code cell that checks it again."""

import base64
import json
from collections.abc import Iterator, Sequence
from typing import Any

from symneuron.export.blocks import Block, Picture, Unit
from symneuron.export.cells import IMPORTS, Program, call
from symneuron.export.exercise import Exercise
from symneuron.export.markdown import escaped, markdown
from symneuron.export.words import Words

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(title: str, blocks: Sequence[Block], words: Words) -> str:
    cells = [_cell("markdown", f"# {escaped(title)}"), _cell("code", IMPORTS), *_cells(blocks, words)]
    numbered = [{"id": f"cell-{k}", **cell} for k, cell in enumerate(cells, 1)]
    content = {"cells": numbered, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def _cells(blocks: Sequence[Block], words: Words) -> Iterator[dict[str, Any]]:
    program = Program()
    for block in blocks:
        cell = _cell("markdown", markdown([block], words, lambda picture, kind: "attachment:figure.png"))
        if isinstance(block, Picture):
            cell["attachments"] = {"figure.png": {"image/png": base64.b64encode(block.image("png")).decode()}}
        yield cell
        source = block.source if isinstance(block, Unit) else None
        if isinstance(source, Exercise):  # checking its own lines would give the answers away
            start = call("d = Derivation", source.start, given=source.given)
            yield _cell("code", f"{start}\n# {words['your_turn']}")
        elif code := program.check(source):
            yield _cell("code", code)


def _cell(kind: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "metadata": {}, "source": source.strip().splitlines(keepends=True)}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})
