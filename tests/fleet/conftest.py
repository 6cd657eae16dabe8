import re
import subprocess
import sys

import pytest

from knowtree.store.monitoring import ROLE
from tests.rig import Rig


@pytest.fixture
def fleet(fleet_settings, server, tmp_path):
    """Real processes and services. The chat model is simulated, and certain documents are poison."""
    with Rig(tmp_path / "fleet", fleet_settings, "tests.fleet.poisoned") as rig:
        yield rig
        assert not [entry for entry in rig.logged(logger="knowtree.workers.execute") if "exc_info" in entry]


@pytest.fixture
def monitor(fleet):
    """The address of the fleet's database for the role that KEDA and Grafana have."""
    if not fleet.sql("SELECT 1 FROM pg_roles WHERE rolname = %s", ROLE):
        fleet.sql(f"CREATE ROLE {ROLE} LOGIN PASSWORD 'monitor'")
    subprocess.run([sys.executable, "-m", "knowtree", "migrate"], check=True, capture_output=True)
    return re.sub("//.*@", f"//{ROLE}:monitor@", fleet.settings["KNOWTREE_DATABASE_URL"])
