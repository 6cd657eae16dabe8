"""The simulation, where arithmetic gives the answer."""

from dataclasses import replace

import pytest

from benchmarks.capacity import sizing
from benchmarks.capacity.model import Costs, Simulation


@pytest.mark.parametrize("scarce", ["pool", "embed", "database"])
def test_a_fleet_goes_as_fast_as_its_scarcest_resource(scarce):
    costs = replace(Costs.load(), claim=0)
    replicas = dict.fromkeys(sizing.needs(costs), 200) | {scarce: 1}
    fleet = sizing.fleet_of(costs, replicas)
    fleet = replace(fleet, call_seconds=fleet.call_seconds if scarce == "pool" else lambda *_: 0)
    outcome = Simulation(costs, fleet).run((0, n) for n in range(300))
    assert outcome.seconds / 300 == pytest.approx(sizing.replicas_for(costs, 1)[scarce], rel=0.1)
