import json

import pytest

from infra.services import free_ports
from knowtree.library import doctor
from simulator.server import saying


@pytest.fixture
def faults(run):
    def faults():
        status, output, _ = run("doctor", "--json")
        found = [one for one in json.loads(output)["findings"] if not one["ok"]]
        assert (status, all(one["mend"] for one in found)) == (int(bool(found)), True)
        return {one["subject"]: f"{one['detail']} {one['mend']}" for one in found}

    return faults


def test_a_laptop_is_told_of_its_settings_folder_and_models(faults, server, monkeypatch, write):
    assert faults() == {}
    monkeypatch.setenv("KNOWTREE_JUGDE_MODEL", "x")
    monkeypatch.setenv("KNOWTREE_EXTRACT_CANARY", "missing")
    monkeypatch.setenv("KNOWTREE_JUDGE_MODEL", "chatty")
    monkeypatch.setenv("KNOWTREE_HOME", str(write("a-file", "") / "home"))
    server.fault = lambda exchange: {"missing": "404", "chatty": saying(sure=1)}.get(exchange.body["model"])
    found = faults()
    assert list(found) == ["settings", "database", "blobs", "extract model missing", "judge model chatty"]
    assert "Write KNOWTREE_JUDGE_MODEL" in found["settings"]
    monkeypatch.delenv("KNOWTREE_JUGDE_MODEL")
    monkeypatch.setenv("KNOWTREE_LEASE", "soon")
    assert "KNOWTREE_LEASE" in faults()["settings"]


def test_a_built_in_model_that_cannot_be_loaded_is_named(faults, monkeypatch, tmp_path):
    monkeypatch.setenv("KNOWTREE_ANSWER_MODEL", "builtin")
    monkeypatch.setenv("KNOWTREE_RERANKER", str(tmp_path))
    assert str(tmp_path) in faults()["answer model builtin"]


def test_each_service_of_a_fleet_fails_by_itself_and_shows_no_secret(faults, fleet_settings, monkeypatch):
    assert faults() == {}
    secret, (port,) = fleet_settings["AWS_SECRET_ACCESS_KEY"], free_ports(1)
    monkeypatch.setenv("KNOWTREE_DATABASE_URL", fleet_settings["KNOWTREE_DATABASE_URL"].replace("@", "x@"))
    monkeypatch.setenv("KNOWTREE_REDIS_URL", f"redis://:{secret}@127.0.0.1:{port}/0")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    found = faults()
    assert (list(found), secret in str(found)) == (["database", "blobs", "redis"], False)
    assert "password authentication failed" in found["database"]


def test_a_queue_with_no_worker_and_a_bad_key_are_found(faults, api, acme, monkeypatch):
    acme.post("/v1/kbs/default/documents", params={"name": "a.md"}, content="Some words of a note.")
    assert faults() == {}
    monkeypatch.setattr(doctor, "UNSERVED_SECONDS", 0)
    monkeypatch.setenv("KNOWTREE_URL", api.url)
    found = faults()
    assert (list(found), "no worker takes parse" in found["workers"]) == (["server", "workers"], True)
    api.work()
    monkeypatch.setenv("KNOWTREE_API_KEY", acme.headers["Authorization"].split()[1])
    assert faults() == {}
