"""The commands as a client of a server, and an operator's commands."""

import json

import pytest

from infra.services import free_ports
from knowtree.models import pool
from tests import rig
from tests.samples import article, deck


@pytest.fixture
def url(run):
    with rig.served() as (_, url):
        yield url


@pytest.fixture
def operate(run, url, monkeypatch):
    """Runs a `tenant` command on the server's own store, and leaves the next commands its clients."""

    def operate(*arguments):
        monkeypatch.delenv("KNOWTREE_URL", raising=False)
        status, out, errors = run("tenant", *arguments, "--json")
        assert (status, errors) == (0, "")
        monkeypatch.setenv("KNOWTREE_URL", url)
        if "api_key" in (printed := json.loads(out)):
            monkeypatch.setenv("KNOWTREE_API_KEY", printed["api_key"])
        return printed

    return operate


def test_a_client_prints_what_a_laptop_prints(run, operate, write, monkeypatch, tmp_path):
    write("in/a b?#%.md", article(1, sections=1))
    write("in/深/坏.pdf", "not a PDF")
    folder = write("in/empty.txt", "").parent
    cards = write("cards.jsonl", deck(("Where is the valve?", "Door"), ("The valve is where?", "Door")))
    commands = [
        ["status"],
        ["add", folder],
        ["add", folder],
        ["import", cards],
        ["status"],
        ["check"],
        ["retry"],
    ]
    commands += [["export", "--format", format] for format in ("json", "markdown", "html")]
    commands += [["cancel", "坏.pdf"], ["remove", "a b?#%.md"], ["remove", ".."], ["status", "--json"]]

    with monkeypatch.context() as laptop:
        laptop.setenv("KNOWTREE_HOME", str(tmp_path / "other"))
        expected = [run(*command, "--kb", "我的 kb?") for command in commands]
    operate("create", "acme")
    assert [run(*command, "--kb", "我的 kb?") for command in commands] == expected
    assert {status for status, _, _ in expected} == {0, 1}


def test_no_wait_returns_once_the_file_is_stored(run, operate, server, write):
    operate("create", "acme")
    server.fault = lambda exchange: "hang"
    assert run("add", write("a.md", article(1)), "--no-wait")[:2] == (
        0,
        "waiting   a.md: no cards yet\n1 waiting. The tree has 0 cards.\n",
    )
    assert run("cancel")[:2] == (0, "cancelled a.md\n1 cancelled. The tree has 0 cards.\n")
    server.closing.set()


def test_keys_are_made_limited_listed_and_revoked(run, operate, write):
    operate("create", "acme")
    path = write("a.md", article(1, sections=1))
    run("add", path, "--kb", "manuals")
    key = operate(
        "key", "create", "acme", "--role", "reader", "--kb", "manuals", "--kb", "new", "--label", "kiosk"
    )
    assert run("status", "--kb", "manuals")[0] == 0
    assert "needs the role writer" in run("add", path, "--kb", "manuals")[2]
    assert "opens only these knowledge bases: manuals, new" in run("status")[2]
    assert "no knowledge base is called new" in run("status", "--kb", "new")[2]
    operate("key", "revoke", "acme", key["id"])
    assert run("status", "--kb", "manuals") == (
        1,
        "",
        "knowtree: the API key is unknown or has been revoked\n",
    )
    listed = operate("key", "list", "acme")
    assert sorted((one["label"], one["revoked"]) for one in listed) == [("", False), ("kiosk", True)]
    assert key["api_key"] not in json.dumps(listed)


def test_caps_are_set_and_lifted_one_by_one(run, operate, write):
    operate("create", "acme", "--concurrency", "4", "--monthly-tokens", "0")
    status, _, errors = run("add", write("a.md", article(1, sections=1)))
    assert (status, errors[:43]) == (1, "a.md: the monthly quota of 0 tokens is spen")
    caps = operate("set", "acme", "--monthly-tokens", "none", "--requests-per-minute", "600")["caps"]
    assert caps == {"concurrency": 4, "requests_per_minute": 600, "monthly_tokens": None}
    assert run("add", write("a.md", article(1, sections=1)))[0] == 0
    usage, tenants = operate("usage", "acme"), operate("list")
    assert [(one["name"], one["tokens_this_month"]) for one in tenants] == [
        ("acme", usage["prompt_tokens"] + usage["output_tokens"]),
        ("local", 0),
    ]
    assert "a.md\n  extract by simulated: 1 model call" in run("usage", "--by-document")[1]


def test_a_client_waits_out_a_rate_limit(run, operate, monkeypatch):
    operate("create", "acme", "--requests-per-minute", "5")
    waits = iter([0, 0.2, 0, 0.2])
    monkeypatch.setattr("knowtree.workers.throttle.Throttle.take", lambda *_: next(waits, 0))
    assert (run("status")[0], list(waits)) == (0, [])


def test_a_wrong_address_is_reported_at_once(run, server, monkeypatch):
    for url, message in (
        (f"http://127.0.0.1:{free_ports(1)[0]}", "does not answer"),
        (server.url, "no Knowtree"),
    ):
        monkeypatch.setenv("KNOWTREE_URL", url)
        status, _, errors = run("status")
        assert (status, "KNOWTREE_URL" in errors, message in errors) == (1, True, True)


def test_the_pool_has_room_for_every_adapter_at_once(write):
    adapters = {
        name: write(f"{name}/adapter_config.json", json.dumps({"r": rank})).parent
        for name, rank in (("extract", 24), ("judge", 8))
    }
    line = " ".join(pool.arguments("gemma", adapters))
    assert "--max-loras 2 --max-lora-rank 32 --lora-modules extract=/" in line
