from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from knowtree.library import accounts
from knowtree.library.service import Service
from knowtree.shared.tenancy import Caps
from knowtree.workers.local import LocalRunner
from tests import rig


@dataclass
class Api:
    """A fleet's server with no workers: nothing is done until `work` is called."""

    service: Service
    url: str
    stack: ExitStack

    def client(self, key=None):
        return self.stack.enter_context(rig.client(self.url, key))

    def tenant(self, name, **caps):
        """A client with its admin's key."""
        return self.client(accounts.create(self.service._context.database, name, Caps(**caps)).api_key)

    def account(self, name):
        return accounts.named(self.service._context.database, name)

    def key(self, admin, role, kbs=None):
        return self.client(admin.post("/v1/tenant/keys", json={"role": role, "kbs": kbs}).json()["api_key"])

    def work(self):
        LocalRunner(self.service._context, None).drain()


@pytest.fixture
def api(fleet_settings, server, quick_embedder, monkeypatch):
    monkeypatch.setenv("KNOWTREE_PRICES", '{"*": {"prompt": 1000, "output": 4000}}')
    with ExitStack() as stack:
        yield Api(*stack.enter_context(rig.served()), stack)


@pytest.fixture
def acme(api):
    return api.tenant("acme")
