import os

import pytest
from hypothesis import settings

from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from simulator import Simulator, embedder

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """No test sees the developer's settings or data."""
    for name in [name for name in os.environ if name.startswith("KNOWTREE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("KNOWTREE_HOME", str(tmp_path / ".home"))


@pytest.fixture
def quick_embedder(monkeypatch):
    monkeypatch.setattr(Embedder, "embed", embedder.embed)


@pytest.fixture
def server(monkeypatch):
    with Simulator() as simulator:
        monkeypatch.setenv("KNOWTREE_MODEL_URL", simulator.url)
        monkeypatch.setenv("KNOWTREE_MODEL", "simulated")
        monkeypatch.setenv("KNOWTREE_RETRY_DELAY", "0.001")
        yield simulator


@pytest.fixture
def kb(server, quick_embedder):
    """Real store, runner and HTTP; simulated models."""
    with KnowledgeBase() as base:
        yield base


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
