"""What a real Prometheus sees."""

import json
import math
import re
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from threading import Thread

import pytest

from infra.services import HOST, free_ports
from tests import rig
from tests.ops.manifests import ROOT
from tests.rig import eventually
from tests.samples import article

DASHBOARDS = ROOT / "infra/grafana/dashboards"
PERIOD = {"__rate_interval": "5m", "__range": "5m", "__interval_ms": "1000", "__interval": "1s"}


@pytest.fixture
def pool():
    """It serves what a real vLLM said of itself, at the `moment` before or after some work."""

    class Recording(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(Path(__file__).with_name(f"vllm-{self.server.moment}.prom").read_bytes())

    with HTTPServer((HOST, 0), Recording) as server:
        server.moment = "before"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def scrape(fleet, services, needed):
    def scrape(**ports):
        with needed():
            targets = {job: [f"{HOST}:{port}"] for job, port in ports.items()}
            fleet.run(services.prometheus(targets, seconds=1)).wait(60)
        client = fleet.enter_context(rig.client(services.url("prometheus")))

        def query(expression):
            results = client.get("/api/v1/query", params={"query": expression}).json()["data"]["result"]
            numbers = [n for result in results if math.isfinite(n := float(result["value"][1]))]
            return sum(numbers) if numbers else None

        eventually(lambda: query("sum(up)") == len(ports))
        return query

    return scrape


def panels(query, monitor):
    """What each query of each dashboard gives, by its panel's title, with Grafana's variables filled in."""
    variables = PERIOD | {"__from": "0", "__to": str(round(1000 * time.time()) + 1000)}

    def result(target):
        text = re.sub(r"\$(__\w+)", lambda found: variables[found[1]], target.get("expr") or target["rawSql"])
        return query(text) if "expr" in target else rig.sql(monitor, text) or None

    every = (panel for file in DASHBOARDS.iterdir() for panel in json.loads(file.read_text())["panels"])
    return {panel["title"]: list(map(result, panel["targets"])) for panel in every}


def test_prometheus_shows_the_injected_rate_and_all_the_work_and_fills_every_dashboard(
    fleet, scrape, pool, monitor, server, write, monkeypatch
):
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
    query = scrape(api=fleet.port, workers=port, pool=pool.server_port)
    pool.moment = "after"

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

    shown = panels(query, monitor)
    assert [title for title, results in shown.items() if None in results] == []
    assert shown["By tenant"] == [
        [("acme", sent.total(), usage.prompt_tokens, usage.output_tokens, pytest.approx(usage.cost))]
    ]
    assert shown["Per document"] == [pytest.approx(usage.cost / 20, rel=0.1)]
    assert shown["Per 1,000 cards"] == [pytest.approx(1000 * usage.cost / (20 * 27), rel=0.1)]
    assert shown["Pool: KV cache used, and prefix-cache hits"][1] == pytest.approx(256 / (830 - 168), rel=0.1)

    kb.add(write("late.md", article(99)), wait=False)
    eventually(lambda: query('knowtree:backlog_jobs{queue="parse"}') == 1)
    eventually(lambda: query('knowtree:oldest_job_seconds{queue="parse"}') > 1)
