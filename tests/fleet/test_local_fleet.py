"""`make fleet` as an operator uses it, with the real built-in models."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from infra import fleet
from infra.services import Services
from tests import rig
from tests.samples import EXAMPLES, MANUALS


@pytest.fixture
def folder(tmp_path, needed):
    folder = tmp_path / ".fleet"
    try:
        with needed():
            fleet.start(folder)
        yield folder
    finally:
        fleet.stop(folder)
        Services(folder).erase()


def test_the_fleet_starts_on_loopback_serves_the_same_commands_and_stops(folder, monkeypatch):
    settings = dict(line.split("=", 1) for line in (folder / "env").read_text().splitlines())

    def knowtree(*arguments):
        command = [sys.executable, "-m", "knowtree", *map(str, arguments), "--json"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=300)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    assert "KNOWTREE_API_KEY" in knowtree("status")
    settings["KNOWTREE_API_KEY"] = knowtree("tenant", "create", "acme")["api_key"]
    assert knowtree("add", EXAMPLES)["cards"] > 30
    assert {edge["kind"] for edge in knowtree("export")["edges"]} == {"related", "conflict"}
    assert knowtree("check")["ok"]
    assert knowtree("add", MANUALS / "v2/cv-200.md", "--no-cards")["ok"]
    assert knowtree("ask", "Below what supply pressure does the CV-200 close?")["answer"] == "0.5 MPa"
    with rig.client(settings["PROMETHEUS_URL"]) as prometheus:
        query = {"query": 'knowtree_documents_total{status="ready"} == 4'}
        rig.eventually(lambda: prometheus.get("/api/v1/query", params=query).json()["data"]["result"])

    started = [psutil.Process(int(record.read_text().split()[0])) for record in folder.glob("*.pid")]
    monkeypatch.setenv("KNOWTREE_JUDGING", "pairwise")
    assert "KNOWTREE_JUDGING" not in fleet.start(folder)  # a second start changes nothing
    assert all(process.is_running() for process in started)
    started += [child for process in started for child in process.children(recursive=True)]
    listening = {
        c.laddr.ip for p in started if rig.is_alive(p) for c in p.net_connections() if c.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    fleet.stop(folder)
    rig.eventually(lambda: not any(map(rig.is_alive, started)))
