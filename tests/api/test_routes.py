import json
import socket
from threading import Thread

import pytest

from knowtree.documents import limits
from knowtree.library import sources
from tests.rig import eventually
from tests.samples import article, deck

KB = "/v1/kbs/notes"


def upload(client, name, content, **params):
    return client.post(f"{KB}/documents", params={"name": name, **params}, content=content)


def actions(response):
    assert response.status_code == 202
    return [(receipt["action"], receipt["name"]) for receipt in response.json()["receipts"]]


def every(client, path, **params):
    pages = [client.get(path, params=params).json()]
    while pages[-1]["next"]:
        pages.append(client.get(path, params={**params, "after": pages[-1]["next"]}).json())
    assert all(0 < len(page["items"]) <= params["limit"] for page in pages)
    return [item for page in pages for item in page["items"]]


def test_an_upload_is_stored_before_it_is_answered_and_worked_on_after(api, acme):
    parts = iter(article(1).encode().splitlines(keepends=True))  # sent in chunks, with no length
    assert actions(upload(acme, "手册/a b.md", parts)) == [("added", "手册/a b.md")]
    assert acme.get(f"{KB}/check").json() == {"ok": True, "faults": []}
    assert acme.get(f"{KB}/documents/手册/a b.md").json()["status"] == "working"
    api.work()
    assert acme.get(f"{KB}/documents/a b.md").json()["cards"] == acme.get(KB).json()["cards"] == 27


def test_the_same_name_is_a_new_version_unless_the_client_says_otherwise(acme):
    assert actions(upload(acme, "a.md", "One text.")) == [("added", "a.md")]
    assert actions(upload(acme, "a.md", "Another.")) == [("updated", "a.md")]
    assert actions(upload(acme, "a.md", "A third.", replace=False)) == [("added", "a (2).md")]
    assert actions(upload(acme, "a.md", "A fourth.", replace=False)) == [("added", "a (3).md")]


def test_a_collection_is_a_document_a_line_and_a_deck_is_one(api, acme, monkeypatch):
    lines = '{"title": "Pumps", "text": "A pump moves the water."}\n{broken\n'
    response = upload(acme, "all.jsonl", lines)
    assert actions(response) == [("added", "Pumps")]
    assert "line 2" in response.json()["refused"][0]["cause"]
    assert actions(upload(acme, "all.jsonl", lines.replace("water", "oil"))) == [("updated", "Pumps")]
    assert actions(upload(acme, "cards.jsonl", deck(("Why?", "So")), format="deck")) == [
        ("added", "cards.jsonl")
    ]
    monkeypatch.setattr(sources, "MAX_SENT_RECORDS", 1)
    assert upload(acme, "more.jsonl", lines).status_code == 413


@pytest.mark.parametrize(
    ("name", "request_", "status", "cause"),
    [
        ("a.md", {"content": " \n"}, 415, "empty"),
        ("a.mp3", {"content": "x"}, 415, ".mp3 files are not supported"),
        ("a.md", {"files": {"file": b"Some text."}}, 415, "not a form"),
        ("a.md", {"content": "x", "headers": {"Content-Encoding": "gzip"}}, 415, "Content-Encoding"),
        ("a\0.md", {"content": "x"}, 422, "printable"),
        ("a.md", {"content": b"x" * (2**20 + 1)}, 413, "larger than 1 MB"),
        ("a.md", {"content": [b"x" * 2**19] * 3}, 413, "larger than 1 MB"),
    ],
)
def test_a_bad_upload_gets_its_cause_and_stores_nothing(name, request_, status, cause, acme, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    acme.put(KB)
    response = acme.post(f"{KB}/documents", params={"name": name}, **request_)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert acme.get(KB).json()["documents"] == 0


def raw_upload(api, client, length, body):
    connection = socket.create_connection(("127.0.0.1", int(api.url.rpartition(":")[2])), timeout=20)
    head = f"POST {KB}/documents?name=a.md HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n"
    connection.sendall(f"{head}Authorization: {client.headers['Authorization']}\r\n\r\n{body}".encode())
    return connection


def test_an_oversized_upload_is_refused_before_it_is_sent(api, acme):
    with raw_upload(api, acme, 10**10, "") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_an_upload_that_is_cut_short_is_not_kept(api, acme, caplog):
    caplog.set_level("INFO", "knowtree.api")
    raw_upload(api, acme, 1000, "Half of the text.").close()
    eventually(lambda: any(getattr(record, "status", None) == 400 for record in caplog.records))
    assert acme.get(KB).json()["documents"] == 0


def test_pages_hold_everything_once(api, acme):
    for number in range(5):
        upload(acme, f"{number}.md", article(number, sections=1))
        acme.put(f"/v1/kbs/kb{number}")
    api.work()
    export = acme.get(f"{KB}/export").json()
    assert [d["name"] for d in every(acme, f"{KB}/documents", limit=2)] == [f"{n}.md" for n in range(5)]
    assert every(acme, f"{KB}/cards", limit=9) == sorted(export["cards"], key=lambda card: card["id"])
    assert [kb["name"] for kb in every(acme, "/v1/kbs", limit=4)] == [*(f"kb{n}" for n in range(5)), "notes"]
    assert len(every(acme, f"{KB}/usage/documents", limit=1)) == 5

    first = export["cards"][0]
    assert acme.get(f"{KB}/cards/{first['id']}").json() == first
    assert len(every(acme, f"{KB}/cards", limit=4, document="0.md")) == 9
    assert {card["topic"] for card in every(acme, f"{KB}/cards", limit=4, topic=first["topic"])} == {
        first["topic"]
    }
    assert acme.get(f"{KB}/documents", params={"status": "failed"}).json()["items"] == []


def test_cards_follow_every_change_at_once(api, acme):
    def count():
        return len(acme.get(f"{KB}/cards").json()["items"])

    upload(acme, "a.md", article(1, sections=1))
    assert count() == 0
    api.work()
    assert count() == 9
    acme.delete(f"{KB}/documents/a.md")
    assert count() == 0


def test_progress_is_streamed_until_the_work_is_done(api, acme, server):
    server.latency = 0.3
    upload(acme, "a.md", article(1))
    worker, events = Thread(target=api.work), []
    with acme.stream("GET", f"{KB}/progress") as response:
        for line in filter(None, response.iter_lines()):
            events.append(json.loads(line.removeprefix("data:")))
            if len(events) == 1:
                worker.start()
    worker.join()
    assert (events[0]["jobs"], events[-1]["jobs"]) == ({"parse": 1}, {})
    assert {"extract": 3} in [event["jobs"] for event in events]
    assert [event["finished"] for event in events] == [False] * (len(events) - 1) + [True]


def test_cancel_keeps_what_is_shown_and_retry_mends_what_failed(api, acme, server):
    upload(acme, "a.md", article(1, sections=1))
    api.work()
    before = acme.get(f"{KB}/export").json()
    upload(acme, "a.md", article(2))
    upload(acme, "b.md", article(3))
    assert actions(acme.post(f"{KB}/cancel")) == [("cancelled", "a.md"), ("cancelled", "b.md")]
    assert (acme.get(KB).json()["jobs"], acme.get(f"{KB}/export").json()) == ({}, before)

    server.fault = lambda exchange: "garbage"
    upload(acme, "b.md", article(3, sections=1))
    api.work()
    assert [d["name"] for d in every(acme, f"{KB}/documents", limit=5, status="failed")] == ["b.md"]
    server.fault = lambda exchange: None
    assert actions(acme.post(f"{KB}/retry")) == [("retried", "b.md")]
    api.work()
    assert acme.get(f"{KB}/documents/b.md").json()["status"] == "ready"


def test_cost_adds_up_by_stage_document_and_tenant(api, acme):
    upload(acme, "a.md", article(1))
    upload(acme, "b.md", article(2, sections=1))
    acme.post("/v1/kbs/other/documents", params={"name": "c.md"}, content=article(3, sections=1))
    api.work()
    usage, other = acme.get(f"{KB}/usage").json(), acme.get("/v1/kbs/other/usage").json()
    assert usage["cost"] == pytest.approx(usage["prompt_tokens"] / 1000 + 4 * usage["output_tokens"] / 1000)
    assert [stage["stage"] for stage in usage["stages"] if stage["cost"] > 0] == ["extract", "judge"]
    costs = {one["name"]: one["cost"] for one in every(acme, f"{KB}/usage/documents", limit=9)}
    assert (sum(costs.values()), costs["a.md"] > costs["b.md"]) == (pytest.approx(usage["cost"]), True)
    whole = acme.get("/v1/tenant/usage").json()
    assert whole["cost"] == pytest.approx(usage["cost"] + other["cost"])
    assert (
        acme.get("/v1/tenant").json()["tokens_this_month"] == whole["prompt_tokens"] + whole["output_tokens"]
    )


def test_a_spent_quota_refuses_new_work_and_still_allows_reading_and_removing(api):
    small = api.tenant("small", monthly_tokens=10**6)
    upload(small, "a.md", article(1, sections=1))
    api.work()
    spent = small.get("/v1/tenant").json()["tokens_this_month"]
    api.account("small").set_caps(monthly_tokens=spent)
    for response in (upload(small, "b.md", "More text."), small.post(f"{KB}/retry")):
        assert (response.status_code, response.json()["error"]) == (429, "quota_spent")
        assert f"{spent:,} tokens is spent" in response.json()["detail"]
        assert int(response.headers["Retry-After"]) > 0
    assert len(small.get(f"{KB}/cards").json()["items"]) == 9
    assert actions(small.delete(f"{KB}/documents/a.md")) == [("removed", "a.md")]


def test_a_tenants_keys_share_its_rate_and_no_one_elses(api, acme):
    small = api.tenant("small", requests_per_minute=3)
    reader = api.key(small, "reader")
    assert [client.get("/v1/kbs").status_code for client in (small, reader, reader, acme)] == [
        200,
        200,
        429,
        200,
    ]
    refused = small.get("/v1/kbs")
    assert "3 requests a minute" in refused.json()["detail"]
    assert 50 < int(refused.headers["Retry-After"]) <= 60


def test_without_redis_uploads_go_on_and_without_s3_they_are_refused(api, services):
    capped = api.tenant("capped", requests_per_minute=100)
    try:
        services.redis.kill()
        assert actions(upload(capped, "a.md", "Some text.")) == [("added", "a.md")]
        assert capped.get("/readyz").status_code == 200
        services.s3.kill()
        assert upload(capped, "b.md", "Other text.").json()["error"] == "unavailable"
        ready = capped.get("/readyz")
        assert (ready.status_code, ready.json()["blobs"], capped.get("/healthz").status_code) == (
            503,
            False,
            200,
        )
        assert capped.get(KB).json()["documents"] == 1
    finally:
        services.redis.start().wait()
        services.s3.start().wait()
        services.wait_for_writes()
