import json

import pytest

from symneuron.documents.checker import check_document
from symneuron.documents.files import documents


@pytest.fixture
def check(tmp_path):
    """Write a document and check it. In a notebook, a line ---- separates the Markdown cells."""

    def run(text, name="notes.md"):
        if name.endswith(".ipynb") and isinstance(text, str) and not text.startswith("{"):
            cells = [{"cell_type": "markdown", "source": part} for part in text.split("\n----\n")]
            text = json.dumps({"cells": cells})
        path = tmp_path / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return check_document(documents([path])[0])

    return run
