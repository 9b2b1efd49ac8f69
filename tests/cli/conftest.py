import pytest

from symneuron.cli import main


@pytest.fixture
def run(capsys):
    """Run the command in this process, and give its exit status, its output and its messages."""

    def run(*argv):
        try:
            status = main([str(word) for word in argv])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
