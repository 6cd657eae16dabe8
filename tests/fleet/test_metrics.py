"""What a real Prometheus sees."""

import time
from collections import Counter
from itertools import count

import pytest

from infra.services import HOST, free_ports
from tests import rig
from tests.rig import eventually
from tests.samples import article


@pytest.fixture
def scrape(fleet, services, needed):
    def scrape(*ports):
        with needed():
            fleet.run(services.prometheus([f"{HOST}:{port}" for port in ports], seconds=1)).wait(60)
        client = fleet.enter_context(rig.client(services.url("prometheus")))

        def query(expression):
            results = client.get("/api/v1/query", params={"query": expression}).json()["data"]["result"]
            return sum(float(result["value"][1]) for result in results) if results else None

        eventually(lambda: query("sum(up)") == len(ports))
        return query

    return scrape


def test_prometheus_shows_the_injected_rate_and_all_the_work(fleet, scrape, server, write, monkeypatch):
    """One worker counts in the API's folder, and the other, as on another host, on a port of its own."""
    faults, number = {0: "garbage", 3: "fenced"}, count()
    server.fault = lambda exchange: faults.get(next(number) % 10)
    monkeypatch.setenv("KNOWTREE_PRICES", '{"simulated": {"prompt": 1, "output": 4}}')
    (port,) = free_ports(1)
    apart = fleet.fleet.worker("extract embed refd judge", 2, "apart", ["--metrics-port", port])
    apart.environment = {**apart.environment, "PROMETHEUS_MULTIPROC_DIR": ""}
    near = fleet.worker("parse extract embed judge merge")
    kb = fleet.kb(fleet.tenant("acme"))
    for worker in (fleet.run(apart), near):
        worker.wait(120)
    query = scrape(fleet.port, port)

    assert kb.add(*(write(f"{seed}.md", article(seed)) for seed in range(20))).ok
    sent, usage = Counter(exchange.fault for exchange in server.exchanges), kb.usage()
    near.kill()  # its counts stay
    expected = {
        "knowtree_model_replies_total": sent.total(),
        'knowtree_model_replies_total{outcome="invalid_json"}': sent["garbage"],
        'knowtree_model_replies_total{outcome="repaired"}': sent["fenced"],
        'knowtree_model_tokens_total{kind="prompt"}': usage.prompt_tokens,
        "knowtree_model_cost_total": pytest.approx(usage.cost),
        'knowtree_documents_total{status="ready"}': 20,
        "knowtree_document_seconds_count": 20,
        'knowtree_stage_seconds_count{stage="embed"}': 120,  # a chunk's passages, and its cards
        "knowtree_chunks_total": 60,
        "knowtree_cards_total": 20 * 27,
        "knowtree_pairs_total": fleet.sql("SELECT count(*) FROM verdict")[0][0],
        'knowtree_http_requests_total{operation="upload_document",status="202"}': 20,
        "knowtree:backlog_jobs": 0,
    }
    settled = time.time()
    eventually(lambda: query("min(timestamp(up))") > settled)
    eventually(lambda: query("knowtree:backlog_jobs") == 0)
    assert {name: query(name) for name in expected} == expected
    eventually(lambda: query("knowtree:invalid_json:ratio_rate5m") == pytest.approx(0.1, abs=0.01), 10)

    kb.add(write("late.md", article(99)), wait=False)
    eventually(lambda: query('knowtree:backlog_jobs{queue="parse"}') == 1)
    eventually(lambda: query('knowtree:oldest_job_seconds{queue="parse"}') > 1)
