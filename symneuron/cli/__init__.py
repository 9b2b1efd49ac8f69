"""The `symneuron` command: choose a subcommand, and turn whatever stops it into a message and an exit status."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from symneuron.errors import SymneuronError

# Each is a module here with `add_arguments` and `run`, imported only when chosen, so that start-up stays short.
COMMANDS = {
    "prove": "prove the library or your own theorems, then check them in floats",
    "verify": "decide one claim, with its proof or a counterexample",
    "check": "check every formula in Markdown, LaTeX, notebooks or text",
    "export": "turn theorems into notes, slides, a web page or a notebook",
}
_OPTION = re.compile(r"-h|--|--[a-z][a-z-]+(=.*)?", re.DOTALL)


def main(argv: Sequence[str] | None = None) -> int:
    # Terms and modules are many and stay alive, so collecting often, or on the way out, finds next to nothing.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(sys.argv[1:] if argv is None else list(argv))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Python flushes again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        return _explain(error)


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="symneuron",
        description="A verifier for the mathematics of neural networks.",
        epilog="Exit status: 0 all is well, 1 something is wrong with the mathematics, 2 bad usage or input.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv[:1] == [name]:
            module = import_module(f"symneuron.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    if argv[:1] == ["verify"]:
        # A leading space keeps argparse from taking a claim such as -x<=|x| for an option.
        argv = [f" {word}" if word.startswith("-") and not _OPTION.fullmatch(word) else word for word in argv]
    arguments, extra = parser.parse_known_args(argv)
    if extra:
        is_formula = argv[0] == "verify" and not extra[0].startswith("-")
        repair = "; put the claim in quotes, and each hypothesis after its own --given" if is_formula else ""
        commands.choices.get(argv[0], parser).error(f"unrecognized arguments: {' '.join(extra)}{repair}")
    return int(arguments.run(arguments))


def _explain(error: Exception) -> int:
    from symneuron.cli.loading import blame
    from symneuron.derivation import StepError

    place = blame(error)
    if isinstance(error, SymneuronError):
        message = "\n  ".join([str(error), *getattr(error, "__notes__", ())])
        message += f"\n  in {place}" if place and place.file not in message else ""
    elif place:
        message = f"{place}: {type(error).__name__}: {error}"
    elif isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    else:
        raise error
    print(f"symneuron: {message}", file=sys.stderr)
    return 1 if isinstance(error, StepError) else 2
