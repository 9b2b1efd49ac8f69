import os
import re
import shutil
import subprocess

import pytest

from symneuron import Lecture, Section
from symneuron.cli.loading import load
from symneuron.proofs import figures


def program(name):
    """The path of a program that the test needs. Without it the test is skipped, except where all tests must run."""
    if path := shutil.which(name):
        return path
    stop = pytest.fail if os.environ.get("SYMNEURON_ALL_TESTS") else pytest.skip
    return stop(f"{name} is not installed")


@pytest.fixture(scope="session")
def library():
    topics = [(Section(t.title), t.prose, *figures.illustrated(t.items, plots=True)) for t in load([])]
    return Lecture("The library", *(item for topic in topics for item in topic))


@pytest.fixture
def pdflatex():
    """Compile a file, fail on any error or overfull box, and give the text of its pages."""
    compiler, reader = program("pdflatex"), program("pdftotext")

    def run(path):
        command = [compiler, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
        log = path.with_suffix(".log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        assert re.findall(r"(?:Overfull|Missing character).*", log) == []
        text = subprocess.run([reader, "-raw", path.with_suffix(".pdf"), "-"], capture_output=True, check=True).stdout
        return text.decode().split("\f")[:-1]

    return run


@pytest.fixture
def chromium(tmp_path):
    """Open a local page, and give the value of a JavaScript expression there, as text."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    command = [
        program("chromium"),
        *(f"--{flag}" for flag in flags.split()),
        "--disable-sync",
        "--window-size=1000,800",
    ]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def run(page, expression):
        # The page's own policy forbids scripts, so the probe comes before it.
        probe = f"<script>addEventListener('load', () => document.title = JSON.stringify({expression}))</script>"
        (file := tmp_path / "probed.html").write_text(page.replace("<head>", f"<head>{probe}", 1), encoding="utf-8")
        arguments = [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", file.as_uri()]
        dom = subprocess.run([*command, *arguments], capture_output=True, check=True, timeout=120).stdout.decode()
        return re.search(r"<title>(.*?)</title>", dom)[1]

    return run
