"""Model-labelled claims, true and false, one JSON object a line."""

import json
from pathlib import Path


def load(pattern="*"):
    files = sorted(Path(__file__).parent.glob(f"{pattern}.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
