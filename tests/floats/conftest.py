import logging

import pytest


@pytest.fixture
def unlogged(caplog):
    """Writing out a failed report searches for a stable form, which most tests do not look at."""
    caplog.set_level(logging.ERROR, "symneuron.floats")
