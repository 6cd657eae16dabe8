"""The production overlay's own queries, under the role that KEDA has, against a live fleet."""

import math
from threading import Event

import psycopg
import pytest

from tests import rig
from tests.ops import manifests
from tests.rig import eventually
from tests.samples import article


@pytest.fixture
def wanted(fleet, monitor, needed):
    """The replicas that each autoscaler would ask for, if any: its query over its target, rounded up."""
    with needed():
        scaled = [one["spec"] for one in manifests.overlay("production").all("ScaledObject")]

    def replicas(spec):
        trigger = spec["triggers"][0]["metadata"]
        ((jobs,),) = rig.sql(monitor, trigger["query"])
        return min(math.ceil(jobs / float(trigger["targetQueryValue"])), spec["maxReplicaCount"])

    return lambda: {
        one["scaleTargetRef"]["name"].removeprefix("worker-"): n for one in scaled if (n := replicas(one))
    }


@pytest.mark.long
def test_replicas_follow_the_jobs_through_idle_burst_cold_pool_death_and_draining(
    fleet, wanted, monitor, server, write
):
    def send(tenant, count, **caps):
        kb = fleet.kb(fleet.tenant(tenant, **caps))
        kb.add(
            *(write(f"{tenant}/{n}.md", f"Pump {n} of {tenant} is oiled every week.") for n in range(count)),
            wait=False,
        )
        return kb

    def state(stage):
        return dict(fleet.sql("SELECT state, count(*) FROM job WHERE stage = %s GROUP BY 1", stage))

    assert wanted() == {}
    kbs = [send("small", 5)]
    assert wanted() == {"parse": 3}
    kbs.append(send("capped", 6, concurrency=2))
    assert wanted() == {"parse": 4}  # 5, and 2 of the 6
    large, spent = send("large", 58), send("spent", 3)
    assert wanted() == {"parse": 8}  # the most

    fleet.sql("UPDATE tenant SET monthly_tokens = 0 WHERE name = 'spent'")
    server.fault = lambda _: "404"  # the pool has no adapter yet
    computing, calling = fleet.worker("parse"), fleet.worker("extract")
    eventually(lambda: not state("parse") and fleet.logged(result="postponed"))
    assert wanted() == {"extract": 3, "embed": 16, "pool": 2}  # 5 + 2 + 58, over 32 and over 64

    released, holding = Event(), []
    server.fault = lambda exchange: holding.append(exchange) or (released.wait(60) and None)
    eventually(lambda: len(holding) == 8)
    calling.kill()
    computing.kill()
    fleet.sql("UPDATE job SET due_at = 0 WHERE state = 'running'")  # its leases end, and nobody sweeps
    assert (state("extract")["running"], wanted()) == (8, {"extract": 3, "embed": 16, "pool": 2})

    large.cancel()  # to save time
    released.set()
    fleet.worker()
    eventually(lambda: not wanted(), 120)
    assert {one.status for kb in kbs for one in kb.status().documents} == {"ready"}
    assert (state("extract"), spent.status().jobs) == ({"waiting": 3}, {"extract": 3})

    server.fault = lambda _: "404"
    with rig.client(fleet.url, fleet.tenant("asker")) as client:
        client.post("/v1/kbs/a/documents", params={"name": "a.md", "cards": False}, content=article(1, 1, 1))
        eventually(lambda: client.get("/v1/kbs/a/documents/a.md").json()["status"] == "ready")
        assert client.post("/v1/kbs/a/ask", json={"question": "Part A?"}).status_code == 503
    assert wanted() == {"pool": 1}
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        rig.sql(monitor, "SELECT question FROM node")
