import json

import pytest

from tests.samples import MANUALS

KB = "/v1/kbs/plant"
QUESTION = {"question": "Where is the P7 positioner located?"}


@pytest.fixture
def manual(api, acme):
    content = (MANUALS / "v2/cv-200.md").read_bytes()
    acme.post(f"{KB}/documents", params={"name": "cv-200.md", "cards": False}, content=content)
    api.work()


def test_a_stream_gives_each_step_and_then_the_answer(acme, manual):
    sent = acme.post(f"{KB}/ask/stream", json=QUESTION).text
    *steps, last = (json.loads(line[5:]) for line in sent.splitlines() if line.startswith("data:"))
    assert [event["step"] for event in steps] == last["answer"]["steps"]
    assert last["answer"]["citations"] == acme.post(f"{KB}/ask", json=QUESTION).json()["citations"]
    refused = [QUESTION | {"document": "nope"}, QUESTION | {"documnet": "cv-200.md"}, {"question": " "}]
    assert [acme.post(f"{KB}/ask/stream", json=body).status_code for body in refused] == [404, 422, 422]


def test_another_tenant_finds_nothing_under_the_same_name(api, acme, manual):
    assert acme.post(f"{KB}/search", json={"query": "P7"}).json()["results"]
    other = api.tenant("other")
    other.post(f"{KB}/documents", params={"name": "a.md", "cards": False}, content="A P7 is a pen.")
    api.work()
    assert [hit["name"] for hit in other.post(f"{KB}/search", json={"query": "P7"}).json()["results"]] == [
        "a.md"
    ]
    assert "cabinet" not in other.post(f"{KB}/ask", json=QUESTION).text


def test_a_conversation_is_its_own_keys_even_in_a_backup(api, acme, manual):
    def seen(client, kb=KB):
        return [one["name"] for one in client.get(f"{kb}/conversations").json()["items"]]

    reader = api.key(acme, "reader")
    reader.post(f"{KB}/ask", json=QUESTION | {"conversation": "private"})
    acme.post(f"{KB}/ask", json=QUESTION | {"conversation": "own"})
    assert (seen(reader), seen(acme)) == (["private"], ["own"])
    assert acme.delete(f"{KB}/conversations/private").status_code == 404
    acme.put(f"{KB}2/backup", content=acme.get(f"{KB}/backup").content)
    assert (seen(reader, f"{KB}2"), seen(acme, f"{KB}2")) == ([], ["own"])


def test_questions_count_against_the_quota_and_search_does_not(api, acme, manual):
    api.account("acme").set_caps(monthly_tokens=10)
    assert [acme.post(f"{KB}/ask", json=QUESTION).status_code for _ in range(2)] == [200, 429]
    assert acme.post(f"{KB}/search", json={"query": "P7"}).status_code == 200


def test_a_model_that_is_down_does_not_show_its_address(acme, manual, server):
    server.fault = lambda _: "404"
    response = acme.post(f"{KB}/ask", json=QUESTION)
    assert (response.status_code, response.json()["detail"]) == (
        503,
        "the model is not available; if it is starting, ask again soon",
    )
