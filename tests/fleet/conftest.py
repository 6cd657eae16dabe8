import pytest

from tests.rig import Rig


@pytest.fixture
def fleet(fleet_settings, server, tmp_path):
    """Real processes and services. The chat model is simulated, and certain documents are poison."""
    with Rig(tmp_path / "fleet", fleet_settings, "tests.fleet.poisoned") as rig:
        yield rig
        assert not [entry for entry in rig.logged(logger="knowtree.workers.execute") if "exc_info" in entry]
