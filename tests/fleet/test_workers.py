"""Celery workers in processes of their own."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from knowtree import KnowledgeBase
from knowtree.library import accounts
from knowtree.store.jobs import DIED
from simulator import Simulator
from tests.library.test_backups import fill
from tests.remains import holders
from tests.rig import eventually, is_alive
from tests.samples import article


def at_once(exchanges):
    return max(sum(other.started <= one.started < other.ended for other in exchanges) for one in exchanges)


def test_each_queue_has_its_own_worker_and_each_role_its_adapter(fleet, server, write, monkeypatch):
    monkeypatch.setenv("KNOWTREE_EXTRACT_MODEL", "writer")
    monkeypatch.setenv("KNOWTREE_JUDGE_MODEL", "referee")
    fleet.worker("parse extract", 1)
    kb = fleet.kb(fleet.tenant("acme"))
    document = kb.add(write("a.md", article(1)), wait=False).changes[0].document
    eventually(lambda: kb.status().jobs == {"embed": 6})
    fleet.worker("embed refd judge merge", 1)
    eventually(lambda: kb.status().documents[0].status == "ready")
    assert {(e.kind == "extract", e.body["model"]) for e in server.exchanges} == {
        (True, "writer"),
        (False, "referee"),
    }
    done = eventually(lambda: len(fleet.logged(stage="merge")) == 2 and fleet.logged(result="done"))
    assert {entry["stage"] for entry in done} == {"parse", "extract", "embed", "refd", "judge", "merge"}
    assert {entry["document"] for entry in done} == {document.id}
    assert len({entry["job"] for entry in done}) == len(done)


@pytest.mark.long
def test_one_document_sent_eight_times_at_once_leaves_no_duplicates(fleet, server, write):
    """A model words the same card differently each time, so the copies must find each other."""
    server.latency, server.reword = 0.2, True
    asked = []

    def hold_until_two_copies_ask(exchange):  # or one reply might be cached in time for all the others
        asked.append(exchange.prompt)
        if exchange.kind == "extract":
            eventually(lambda: len(set(asked)) < len(asked))

    server.fault = hold_until_two_copies_ask
    fleet.worker(processes=4).wait(120)
    key, path = fleet.tenant("acme"), write("a.md", article(1))
    kbs = [fleet.kb(key) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda n: kbs[n].add(path, name=f"copy {n}").ok, range(8)))
    cards = kbs[0].tree().cards
    assert len(cards) == len({card.answer for card in cards}) == 27
    assert {len({source.document for source in card.sources}) for card in cards} == {8}
    assert any(card.merged_from for card in cards)
    assert kbs[0].check() == []


@pytest.mark.long
def test_a_document_that_kills_or_hangs_its_worker_fails_alone(fleet, server, write, monkeypatch):
    monkeypatch.setenv("KNOWTREE_LEASE", "3")
    monkeypatch.setenv("KNOWTREE_JOB_TIMEOUT", "6")
    server.latency = 0.5
    fleet.worker()
    write("in/a-parse.md", "Kills the parser.")
    write("in/b-hang.md", "Hangs the parser.")
    write("in/c-extract.md", "# Kills the extractor\n\nIt has a sentence of its own.")
    for number in range(4):
        folder = write(f"in/good{number}.md", article(number)).parent
    kb = fleet.kb(fleet.tenant("acme"))
    documents = [change.document for change in kb.add(folder).changes]
    assert [document.status for document in documents] == ["failed"] * 3 + ["ready"] * 4
    assert [(failure.stage, failure.error) for document in documents for failure in document.failures] == [
        ("parse", DIED), ("parse", DIED), ("extract", DIED),
    ]  # fmt: skip
    bystanders = {entry["document"] for entry in fleet.logged(result="died")} - {d.id for d in documents[:3]}
    assert bystanders
    assert kb.check() == []


def test_a_pool_that_is_down_or_cold_is_waited_for_and_fails_nothing(fleet, write, monkeypatch):
    with Simulator() as gone:
        monkeypatch.setenv("KNOWTREE_MODEL_URL", gone.url)
    fleet.worker()
    notes = set()
    kb = fleet.kb(fleet.tenant("acme"), on_progress=lambda stages: notes.update(one.note for one in stages))
    with ThreadPoolExecutor(1) as pool:
        report = pool.submit(kb.add, write("a.md", article(1, sections=1)))
        eventually(lambda: "the model is not available" in notes)
        cold = Simulator(port=gone.port)
        cold.health, cold.fault = 502, lambda exchange: (502, {}, "Bad Gateway")

        def warm_but_busy(exchange):
            cold.health = 200  # not sooner: a 502 whose probe then finds the server well is a failed attempt
            return "503"

        with cold:
            eventually(lambda: len(cold.exchanges) >= 2)
            cold.fault = warm_but_busy
            eventually(lambda: sum(exchange.fault == "503" for exchange in cold.exchanges) >= 2)
            cold.fault = lambda exchange: None
            assert report.result().ok
    assert {entry["attempt"] for entry in fleet.logged(stage="extract")} == {1}
    assert not [note for note in notes if note and str(gone.port) in note]


def test_an_express_worker_serves_a_small_upload_and_leaves_a_backlog_alone(fleet, write):
    fleet.worker(more=["--express"])
    heavy, light = fleet.kb(fleet.tenant("heavy")), fleet.kb(fleet.tenant("light"))
    heavy.add(write("book.md", article(1, sections=40)), wait=False)
    eventually(lambda: "extract" in heavy.status().jobs)
    assert light.add(write("page.md", article(2))).ok
    assert heavy.status().jobs == {"extract": 40, "embed": 40}


def test_a_worker_that_was_busy_while_redis_was_down_goes_on(fleet, services, write):
    fleet.worker("parse", 1)
    kb = fleet.kb(fleet.tenant("acme"))
    kb.add(write("a.md", "Slows the parser."), write("b.md", "Waits its turn."), wait=False)
    eventually(lambda: fleet.sql("SELECT id FROM job WHERE state = 'running'"))
    services.redis.kill()
    try:
        eventually(lambda: fleet.logged(result="done"))
        time.sleep(0.5)  # for the acknowledgement
    finally:
        services.redis.start().wait()
    eventually(lambda: kb.status().jobs == {"extract": 2, "embed": 2}, 20)


def test_all_workers_keep_to_one_rate_limit(fleet, server, write, monkeypatch):
    monkeypatch.setenv("KNOWTREE_MODEL_CALLS_PER_MINUTE", "5")
    fleet.worker("parse extract", 1), fleet.worker("extract")
    fleet.kb(fleet.tenant("acme")).add(write("a.md", article(1, sections=25)), wait=False)
    eventually(lambda: fleet.sql("SELECT count(*) FROM job WHERE state = 'running'") == [(16,)])
    eventually(lambda: len(server.exchanges) >= 5)
    time.sleep(1)
    assert len(server.exchanges) == 5


def test_one_workers_refusal_pauses_them_all(fleet, server, write):
    arrivals = []

    def refuse_the_first(exchange):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": "3"}, "Slow down") if len(arrivals) == 1 else None

    server.fault = refuse_the_first
    for worker in (fleet.worker("parse extract", 1), fleet.worker("extract")):
        worker.wait(120)
    kb = fleet.kb(fleet.tenant("acme"))
    kb.add(write("a.md", article(1, sections=1)), wait=False)
    eventually(lambda: fleet.logged(result="postponed"))
    kb.add(write("b.md", article(2, sections=16)), wait=False)
    eventually(lambda: len(arrivals) == 18)
    assert arrivals[1] - arrivals[0] > 2.9


def test_a_tenant_keeps_to_its_concurrency_and_stops_at_its_quota(fleet, server, write):
    server.latency = 0.2
    fleet.worker()
    kb = fleet.kb(fleet.tenant("acme", concurrency=2, monthly_tokens=10_000))
    report = kb.add(write("a.md", article(1, sections=12)))
    assert ("10,000 tokens is spent" in report.stopped, report.changes[0].document.status) == (
        True,
        "working",
    )
    assert "is spent" in kb.add(write("b.md", article(2))).refused[0].cause
    eventually(lambda: set(kb.status().jobs) == {"extract"})
    assert len(server.exchanges) < 8

    accounts.named(fleet.database, "acme").set_caps(monthly_tokens=None)
    eventually(lambda: kb.status().documents[0].status == "ready")
    assert at_once([exchange for exchange in server.exchanges if exchange.kind == "extract"]) == 2


@pytest.mark.parametrize(("how", "finished"), [(signal.SIGTERM, 1), (signal.SIGKILL, 0)])
def test_a_worker_leaves_no_process_behind_and_finishes_its_job_if_asked(how, finished, fleet, server, write):
    server.latency = 2
    worker = fleet.worker("parse extract")
    fleet.kb(fleet.tenant("acme")).add(write("a.md", article(1, sections=1)), wait=False)
    eventually(lambda: server.exchanges)
    family = worker.process.children(recursive=True)
    worker.kill(how)
    eventually(lambda: not any(map(is_alive, family)))
    assert (len(family) >= 4, len(fleet.logged(stage="extract", result="done"))) == (True, finished)


def test_a_laptop_s_backup_goes_to_the_fleet_is_worked_on_there_and_comes_back(
    fleet, quick_embedder, write, tmp_path
):
    fleet.worker(processes=1)
    unset = dict.fromkeys(["database_url", "redis_url", "s3_url"])
    with KnowledgeBase(**unset) as laptop, KnowledgeBase("back", **unset) as back:
        fill(laptop, write)
        laptop.backup(tmp_path / "laptop.zip")
        kb = fleet.kb(fleet.tenant("acme"))
        kb.restore_backup(tmp_path / "laptop.zip")
        assert kb.export() == laptop.export()

        assert kb.add(write("c.md", "# Zorblatt\n\nThe zorblatt stands by the north door.")).ok
        for base in (laptop, kb):
            assert base.rollback("a.md").ok and base.restore("gone.jsonl").ok and base.reindex().ok
        assert kb.purge("c.md").ok
        assert holders("zorblatt") == []
        kb.backup(tmp_path / "fleet.zip")
        back.restore_backup(tmp_path / "fleet.zip")
        assert back.export() == kb.export() == laptop.export()
        assert back.check() == kb.check() == []
