"""Moments that random runs seldom hit."""

import pytest
from sqlalchemy import select, update

from knowtree.shared.reports import Stage
from knowtree.store import jobs, tables, turns
from knowtree.workers.execute import HANDLERS, complete, run_next, sweep
from tests.samples import deck
from tests.stores import on_both_databases

pytestmark = on_both_databases

ASK = "Where in the old north pump house of the works does the big red valve stand"
TWIN, CARD = (f"{ASK} exactly?", "Door"), (f"{ASK}?", "Door")
# Each is nearer to CARD than its twin is, so together they fill its list of candidates.
CROWD = [(f"{ASK}{mark}", "Door") for mark in ("??", "?!", "!?")]


@pytest.fixture
def crowded(kb, write, monkeypatch):
    monkeypatch.setattr("knowtree.workers.refd.REFERENCES", 0)
    monkeypatch.setattr(
        "simulator.replies.relation",
        lambda a, b: "same" if "exactly" in a + b and "!" not in a + b and "??" not in a + b else "none",
    )
    kb.import_cards(write("twin.jsonl", deck(TWIN)))
    kb.import_cards(write("crowd.jsonl", deck(*CROWD)))
    kb.import_cards(write("card.jsonl", deck(CARD)), wait=False)
    return kb


def claim(context, stage):
    with context.database.write() as transaction:
        return turns.claim(transaction, stage, 1000, turns.Scope())


def merged(kb):
    return [
        (card.question, [other.question for other in card.merged_from])
        for card in kb.tree().cards
        if card.merged_from
    ]


def test_a_card_whose_candidates_are_removed_looks_again(crowded):
    crowded.retry()
    assert merged(crowded) == []
    crowded.remove("crowd.jsonl")
    assert merged(crowded) == [(TWIN[0], [CARD[0]])]


def test_a_search_that_a_removal_overtakes_is_made_again(crowded):
    context = crowded._backend.context
    for stage in (Stage.PARSE, Stage.EMBED, Stage.EXTRACT, Stage.EMBED, Stage.MERGE):
        assert run_next(context, stage)
    job = claim(context, Stage.REFD)
    commit = HANDLERS[Stage.REFD](context, job)
    crowded.remove("crowd.jsonl", wait=False)
    assert complete(context, job, commit)
    crowded.retry()
    assert merged(crowded) == [(TWIN[0], [CARD[0]])]


def test_a_removal_does_not_retire_a_card_that_an_unfinished_upload_has(kb, write):
    context = kb._backend.context
    kb.import_cards(write("old.jsonl", deck(CARD)))
    kb.import_cards(write("new.jsonl", deck(CARD)), wait=False)
    for stage in (Stage.PARSE, Stage.EMBED, Stage.EXTRACT, Stage.EMBED):
        assert run_next(context, stage)
    kb.remove("old.jsonl", wait=False)
    with context.database.read() as transaction:
        card = transaction.execute(select(tables.node).where(tables.node.c.kind == "card")).one()
    assert (card.position is not None, card.rank) == (True, None)


def test_a_file_that_keeps_killing_its_worker_fails_alone(kb, write):
    context = kb._backend.context
    kb.import_cards(write("poison.jsonl", deck(CARD)), wait=False)
    for _ in range(jobs.MAX_ATTEMPTS):
        assert claim(context, Stage.PARSE)
        with context.database.write() as transaction:
            transaction.execute(update(tables.job).values(due_at=0))
        sweep(context)
    assert kb.import_cards(write("good.jsonl", deck(TWIN))).ok
    poison = kb.status().documents[0]
    assert (poison.status, poison.failures[0].error) == ("failed", jobs.DIED)
