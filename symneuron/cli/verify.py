"""`symneuron verify`: one claim."""

import argparse
import json
import math

from symneuron.verifier import verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", type=_formula, metavar="CLAIM", help='LaTeX or plain text, as in "relu(x) >= x"')
    parser.add_argument(
        "--given",
        type=_formula,
        action="append",
        default=[],
        metavar="H",
        help="a hypothesis or definition; repeatable",
    )
    parser.add_argument("--timeout", type=_seconds, default=5.0, metavar="SECONDS", help="the time limit (default: 5)")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")


def run(arguments: argparse.Namespace) -> int:
    verdict = verify(arguments.claim, arguments.given, arguments.timeout)
    print(json.dumps(verdict.to_json(), indent=2) if arguments.json else verdict)
    return 0 if verdict else 1


def _formula(text: str) -> str:
    """The text as typed, without the space that hid its minus sign from argparse."""
    return text[1:] if text.startswith(" -") else text


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a positive number of seconds")
    return seconds
