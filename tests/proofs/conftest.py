import pytest

from symneuron.cli.loading import load


def pytest_generate_tests(metafunc):
    """A test that takes `item` runs on each theorem and erratum, one that takes `theorem` on each theorem."""
    items = [item for topic in load([]) for item in topic.items]
    theorems = [item for item in items if not hasattr(item, "correction")]
    chosen = {"item": items, "theorem": theorems, "numerical": [theorem for theorem in theorems if theorem.floats]}
    for name in chosen.keys() & metafunc.fixturenames:
        metafunc.parametrize(name, chosen[name], ids=lambda item: item.name)


@pytest.fixture(scope="session")
def library():
    return {f"{topic.name}.{item.name}": item for topic in load([]) for item in topic.items}
