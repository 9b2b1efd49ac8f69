"""What shows only in a process of its own: imports, pipes and encodings."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def python(*argv, stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [sys.executable, *argv], cwd=ROOT, env=os.environ | variables, stdout=stdout, stderr=subprocess.PIPE
    )


@pytest.mark.parametrize(
    ("argv", "also_absent"),
    [
        (["--help"], {"flint"}),
        (["verify", "relu(x) - relu(-x) = x"], {"symneuron.derivation"}),
        (["prove", "relu.identity", "--no-floats"], {"symneuron.proofs.neuron"}),
    ],
)
def test_nothing_heavy_is_imported(argv, also_absent):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import symneuron.cli as c; c.main()"
    imported = set(python("-c", script, *argv).stdout.decode(errors="replace").splitlines()[-1].split())
    assert "symneuron.cli" in imported
    assert not imported & {"sympy", "numpy", "hypothesis", "rich", *also_absent}


def test_an_ascii_terminal():
    done = python("-m", "symneuron.prove", "sigmoid_range", "--no-floats", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Proved" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as an invalid argument")
def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = python("-m", "symneuron", "verify", "x = x", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
