"""Schemathesis sends every route what its schema allows, and what it does not."""

import subprocess
import sys

import pytest

from tests.samples import article

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.long
def test_no_request_gets_a_server_error_or_an_undocumented_answer(api, acme, tmp_path, monkeypatch):
    monkeypatch.setattr("knowtree.api.routes.bases.STREAM_SECONDS", 0.01)  # nothing does the uploads' work
    acme.post("/v1/kbs/default/documents", params={"name": "notes.md"}, content=article(1, sections=1))
    api.work()
    # Half of the requests go to a knowledge base that exists, and so get past their 404.
    (tmp_path / "schemathesis.toml").write_text(
        '[dictionaries.kbs]\nvalues = ["default"]\n'
        '[parameters]\n"path.kb" = { dictionary = "kbs", probability = 0.5 }\n'
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json", "--seed", "1"]
    command += ["--checks", CHECKS, "--max-examples", "40", "--phases", "examples,coverage,fuzzing"]
    command += ["--header", f"Authorization: {acme.headers['Authorization']}"]
    for choice in (
        "--exclude-operation-id",
        "--include-operation-id",
    ):  # together, it would revoke its own key
        done = subprocess.run(
            [*command, choice, "revoke_key"], cwd=tmp_path, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
    assert len(acme.get("/v1/kbs").json()["items"]) > 1
