"""Five tenants add 200 documents while everything that can break does."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from redis import Redis

from knowtree import KnowledgeBase
from tests.rig import eventually
from tests.samples import article, deck

TENANTS, WAVES, PER_WAVE = 5, 5, 8
THREADS = 8  # of each worker
BAD = ["garbage", "refusal", "empty", "500", "hang-up"]


@pytest.fixture
def waves(write):
    """The last file of each is a deck that says in other words what the earlier decks say."""

    def wave(number):
        words = "where does the big red valve of the old north pump house stand".split()
        random.Random(number).shuffle(words)
        cards = deck(*((f"{' '.join(words)} in {town}?", f"By the {town} door") for town in ("Oslo", "Rome")))
        seeds = range(number * PER_WAVE, (number + 1) * PER_WAVE - 1)
        return [write(f"{seed}.md", article(seed, 1, 3)) for seed in seeds], write(f"{number}.jsonl", cards)

    return [wave(number) for number in range(WAVES)]


def send(kb, wave):
    articles, cards = wave
    reports = kb.add(*articles, wait=False), kb.import_cards(cards, wait=False)
    assert [report.refused for report in reports] == [(), ()]


def contents(kb):
    """All that does not depend on the order in which documents were merged."""
    tree = kb.tree()
    names = {document.id: document.name for document in tree.documents}
    return (
        sorted((document.name, document.version, document.status) for document in tree.documents),
        sorted(
            (
                sorted([card.id, *(wording.id for wording in card.merged_from)]),
                sorted((names[source.document], source.quote) for source in card.sources),
            )
            for card in tree.cards
        ),
    )


def kill(fleet, server, worker, others):
    """For good. Gives the seconds until each of its jobs had been run again."""
    calling = "SELECT count(*) FROM job WHERE state = 'running' AND stage IN ('extract', 'judge')"
    eventually(lambda: fleet.sql(calling)[0][0] > others * THREADS)  # so some must be this worker's
    earlier, killed_at = fleet.logged(result="died"), time.time()
    worker.kill()
    server.latency = 0.3
    held = "SELECT id FROM job WHERE lease = ANY(%s)"
    leases = [lease for (lease,) in fleet.sql("SELECT lease FROM job WHERE state = 'running'")]
    eventually(lambda: not fleet.sql(held, leases))

    def recovery(death):
        later = (entry["time"] for entry in fleet.logged(job=death["job"]) if entry["time"] > death["time"])
        return (first := min(later, default=None)) and datetime.fromisoformat(first).timestamp() - killed_at

    def recoveries():
        found = [recovery(death) for death in fleet.logged(result="died") if death not in earlier]
        return all(found) and found

    return eventually(recoveries)


def flush(fleet, services):
    with Redis.from_url(fleet.settings["KNOWTREE_REDIS_URL"]) as redis:
        for _ in range(5):
            redis.flushall()
            time.sleep(0.2)
    restart(services.redis, signal.SIGKILL)


def restart(service, how):
    service.kill(how)
    time.sleep(2)
    service.start().wait(60)


@pytest.mark.long
def test_nothing_is_lost_or_doubled(fleet, services, server, waves, quick_embedder, monkeypatch):
    monkeypatch.delenv("KNOWTREE_RETRY_DELAY")
    workers = [fleet.worker(processes=1) for _ in range(3)]
    with KnowledgeBase(database_url=None, redis_url=None, s3_url=None) as laptop:
        for wave in waves:
            send(laptop, wave)
        laptop.retry()
        expected = contents(laptop)
    assert sum(len(ids) == WAVES for ids, _ in expected[1]) == 2

    chance = random.Random(0)
    server.exchanges.clear()
    server.fault = lambda exchange: chance.choice(BAD) if chance.random() < 0.1 else None
    kbs = [fleet.kb(fleet.tenant(f"tenant{number}")) for number in range(TENANTS)]
    for worker in workers:
        worker.wait(120)

    # Each strikes while a wave is being sent and worked on. A slow model keeps every worker's hands full.
    disasters = [
        (3, lambda: kill(fleet, server, workers[0], others=2)),
        (0.3, lambda: flush(fleet, services)),
        (0.3, lambda: restart(services.postgres, signal.SIGQUIT)),  # a crash, with recovery from its log
        (2, lambda: kill(fleet, server, workers[1], others=1)),
        (0.3, lambda: restart(services.s3, signal.SIGKILL)),
    ]
    recoveries = []
    with ThreadPoolExecutor(TENANTS) as pool:
        for number, (server.latency, disaster) in enumerate(disasters):
            sent = [pool.submit(send, kb, waves[number]) for kb in kbs]
            begun = (number * PER_WAVE + 2) * TENANTS
            eventually(lambda begun=begun: fleet.sql("SELECT count(*) FROM version")[0][0] >= begun)
            recoveries += disaster() or []
            for upload in sent:
                upload.result()

    eventually(lambda: not fleet.sql("SELECT id FROM job WHERE state <> 'failed'"), 300)
    assert [contents(kb) for kb in kbs] == [expected] * TENANTS
    assert [kb.check() for kb in kbs] == [[]] * TENANTS
    assert fleet.sql("SELECT count(*) FROM version") == fleet.sql("SELECT count(*) FROM chunk") == [(200,)]
    assert max(recoveries) < 30
    print(f"{sum(bool(one.fault) for one in server.exchanges)} of {len(server.exchanges)} replies were bad.")
    print(f"{len(recoveries)} jobs of dead workers were done again within {max(recoveries):.1f} s.")
