import os
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import settings
from redis import Redis

from infra.programs import Missing
from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from simulator import Simulator, embedder
from tests import rig

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
SLOWEST = ["fleet", "workers", "training", "builtin", "answering", "cli", "api", "library"]
# `make test-vllm` and `make test-k8s` set these.
collect_ignore = [
    name for name, needs in (("vllm", "VLLM_PROGRAM"), ("cluster", "KEDA")) if needs not in os.environ
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process runs a whole file, or all of tests/fleet: two fleets would starve each other."""
    # The slowest start first, so that both processes end together.
    items.sort(
        key=lambda item: SLOWEST.index(name) if (name := item.path.parent.name) in SLOWEST else len(SLOWEST)
    )
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("fleet" if item.path.parent.name == "fleet" else item.path.stem)
        )


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """No test sees the developer's settings or data."""
    for name in [name for name in os.environ if name.startswith(("KNOWTREE_", "AWS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("KNOWTREE_HOME", str(tmp_path / ".home"))
    monkeypatch.setenv("KNOWTREE_BUILTIN_CARDS", "blanks")  # a test of the trained models asks for them


@contextmanager
def _needed():
    try:
        yield
    except Missing as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def needed():
    """Around what may find a service missing: that skips the test, and in CI fails it."""
    return _needed


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    with _needed(), rig.running_services(tmp_path_factory.mktemp("services")) as running:
        yield running


@pytest.fixture
def fleet_settings(services, own_home, monkeypatch):
    """An empty PostgreSQL database, S3 prefix and Redis, set in the environment."""
    with rig.empty_store(services) as found, Redis.from_url(found["KNOWTREE_REDIS_URL"]) as redis:
        redis.flushall()
        for name, value in found.items():
            monkeypatch.setenv(name, value)
        yield found


@pytest.fixture
def store(request, own_home, monkeypatch):
    """A laptop's, unless the test is parametrized with "postgres": then PostgreSQL and S3, with no Celery."""
    kind = getattr(request, "param", "sqlite")
    if kind == "postgres":
        request.getfixturevalue("fleet_settings")
        monkeypatch.delenv("KNOWTREE_REDIS_URL")
    return kind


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
def kb(store, server, quick_embedder, monkeypatch):
    """Real store, runner and HTTP; simulated models. The store "http" is a laptop's, behind its server."""
    with ExitStack() as stack:
        if store == "http":
            monkeypatch.setenv("KNOWTREE_URL", stack.enter_context(rig.served())[1])
        yield stack.enter_context(KnowledgeBase())


@pytest.fixture(scope="module")
def browser():
    with _needed(), rig.chromium() as found:
        yield found


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
