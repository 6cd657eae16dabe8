"""Moments that random runs seldom hit."""

import pytest
from sqlalchemy import select, update

from knowtree.library import intake, sources
from knowtree.shared.reports import Stage
from knowtree.store import jobs, tables
from knowtree.workers.execute import HANDLERS, complete, run_next, sweep
from tests.samples import deck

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
    intake.submit(kb._context, sources.deck_at(write("card.jsonl", deck(CARD)), None))
    return kb


def claim(context, stage):
    with context.database.write() as transaction:
        return jobs.claim(transaction, context.base.id, stage, 1000)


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
    context = crowded._context
    for stage in (Stage.PARSE, Stage.EXTRACT, Stage.EMBED, Stage.MERGE):
        assert run_next(context, stage)
    job = claim(context, Stage.REFD)
    commit = HANDLERS[Stage.REFD](context, job)
    intake.remove(context, "crowd.jsonl")
    assert complete(context, job, commit)
    crowded.retry()
    assert merged(crowded) == [(TWIN[0], [CARD[0]])]


def test_a_removal_does_not_retire_a_card_that_an_unfinished_upload_has(kb, write):
    context = kb._context
    kb.import_cards(write("old.jsonl", deck(CARD)))
    intake.submit(context, sources.deck_at(write("new.jsonl", deck(CARD)), None))
    for stage in (Stage.PARSE, Stage.EXTRACT, Stage.EMBED):
        assert run_next(context, stage)
    intake.remove(context, "old.jsonl")
    with context.database.read() as transaction:
        card = transaction.execute(select(tables.node).where(tables.node.c.kind == "card")).one()
    assert (card.position is not None, card.rank) == (True, None)


def test_a_file_that_keeps_killing_its_worker_fails_alone(kb, write):
    context = kb._context
    intake.submit(context, sources.deck_at(write("poison.jsonl", deck(CARD)), None))
    for _ in range(jobs.MAX_ATTEMPTS):
        assert claim(context, Stage.PARSE)
        with context.database.write() as transaction:
            transaction.execute(update(tables.job).values(due_at=0))
        sweep(context, [])
    assert kb.import_cards(write("good.jsonl", deck(TWIN))).ok
    poison = kb.status().documents[0]
    assert (poison.status, poison.failures[0].error) == ("failed", "its worker died")
