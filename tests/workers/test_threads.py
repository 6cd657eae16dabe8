"""On PostgreSQL transactions really overlap, so locks taken in the wrong order would show here."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Event

import pytest

from knowtree import KnowledgeBase
from knowtree.models.lineup import Models
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.reports import Stage
from knowtree.workers.execute import run_next, sweep
from tests.samples import deck
from tests.stores import on_both_databases
from tests.workers.test_invariants import SUBJECTS, WORDINGS, FickleJudge


@on_both_databases
# The short lease lapses under workers that are still alive.
@pytest.mark.parametrize("lease", [10, pytest.param(0.05, marks=pytest.mark.long)])
def test_users_and_workers_all_at_once_never_deadlock(
    lease, store, quick_embedder, write, monkeypatch, caplog
):
    monkeypatch.setattr(Models, "judge", lambda *_: FickleJudge())
    monkeypatch.setattr("knowtree.documents.records.CARDS_PER_CHUNK", 3)
    done = Event()

    def work(seed):
        chance = random.Random(seed)
        while not done.is_set():
            run_next(kb._backend.context, chance.choice(list(Stage)))
            sweep(kb._backend.context)

    def use(seed):
        chance = random.Random(seed)
        for step in range(25):
            name = f"deck{chance.randrange(5)}"
            cards = [
                (chance.choice(WORDINGS).format(s), f"by the {s} door") for s in chance.choices(SUBJECTS, k=7)
            ]
            base = other if seed == 2 else kb  # it shares blobs with the first, and no lock
            with suppress(NotFound, UsageError):
                if step % 3 == 2:
                    changes = [base.remove, base.restore, base.rollback, base.purge, base.purge]
                    chance.choice([base.cancel, *(partial(one, wait=False) for one in changes)])(name)
                    chance.choice([base.retry, base.retry, base.reindex])(wait=False)
            base.import_cards(write(f"{seed}.jsonl", deck(*cards)), name, wait=False)
            done.wait(chance.random() / 4)

    with KnowledgeBase(lease=lease) as kb, KnowledgeBase("other") as other, ThreadPoolExecutor(8) as pool:
        workers = [pool.submit(work, seed) for seed in range(5)]
        try:
            list(pool.map(use, range(3)))
        finally:
            done.set()
        assert [worker.result() for worker in workers] == [None] * 5
    for name in ("default", "other"):
        with KnowledgeBase(name) as kb:
            assert (kb.retry().ok, kb.check(), kb.status().cards > 0) == (True, [], True)
    errors = (getattr(record, "error", "") for record in caplog.records if record.result == "postponed")
    assert list(filter(None, errors)) == []
