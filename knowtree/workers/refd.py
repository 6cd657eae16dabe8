"""The refd queue: find each node's candidates, by embedding and by RefD."""

from collections.abc import Iterable, Mapping

import numpy as np

from knowtree.knowledge.neighbours import FURTHER, MIN_COSINE, MIN_COSINE_ELSEWHERE, NEAREST, chosen
from knowtree.knowledge.refd import strongest
from knowtree.knowledge.terms import terms
from knowtree.shared.batches import batches
from knowtree.shared.reports import Stage
from knowtree.shared.types import Kind, pair
from knowtree.store import bases, jobs, nodes, postings, verdicts
from knowtree.store.database import Transaction
from knowtree.store.jobs import Job
from knowtree.store.nodes import Live
from knowtree.workers.context import Commit, Context
from knowtree.workers.judge import queue_judging

REFERENCES = 3
NODES_PER_JOB = 500


def queue_search(transaction: Transaction, kb_id: int, version_id: int | None, ids: Iterable[int]) -> None:
    """Search among the nodes admitted so far. A later one will find these in its own search."""
    up_to = bases.position(transaction, kb_id)
    payloads = ({"nodes": batch, "up_to": up_to} for batch in batches(ids, NODES_PER_JOB))
    jobs.add(transaction, kb_id, version_id, Stage.REFD, payloads)


def refd(context: Context, job: Job) -> Commit:
    up_to = job.payload["up_to"]
    with context.database.read() as transaction:
        live = nodes.live(transaction, job.payload["nodes"])
        lists = nodes.builds_on(transaction, live)
        for kind in Kind:
            alike = {id: one for id, one in live.items() if one.node.kind is kind}
            found = _nearest(context, transaction, job.kb_id, kind, alike, up_to) if alike else {}
            referred = _references(transaction, job.kb_id, alike, up_to) if kind is Kind.CARD else {}
            for id in alike:
                lists[id] |= {*found[id], *referred.get(id, ())}

    def commit(transaction: Transaction) -> None:
        # A removal may have come between the search and now.
        alive = nodes.live_ids(transaction, set(live).union(*lists.values()))
        sound = {id: lists[id] for id in live if id in alive and lists[id] <= alive}
        verdicts.set_candidates(transaction, sound)
        queue_search(transaction, job.kb_id, job.version_id, sorted(live.keys() & alive - sound.keys()))
        for kind in Kind:
            pairs = {pair(id, other) for id in sound if live[id].node.kind is kind for other in sound[id]}
            queue_judging(transaction, job.kb_id, job.version_id, pairs)

    return commit


def _nearest(
    context: Context, transaction: Transaction, kb_id: int, kind: Kind, live: Mapping[int, Live], up_to: int
) -> dict[int, list[int]]:
    queries = np.stack([one.vector for one in live.values()])
    hits = context.index.nearest(transaction, kb_id, kind, queries, NEAREST + FURTHER + 1, up_to)
    close = {
        id: [other for other, cosine in row if other != id and cosine >= MIN_COSINE]
        for id, row in zip(live, hits, strict=True)
    }
    wordings = nodes.wordings(transaction, {other for row in close.values() for other in row})
    return {
        id: chosen(live[id].node.question, [(n, wordings[n].question) for n in row if n in wordings], NEAREST)
        for id, row in close.items()
    }


def _references(
    transaction: Transaction, kb_id: int, cards: Mapping[int, Live], up_to: int
) -> dict[int, list[int]]:
    used = {id: terms(card.node.answer) for id, card in cards.items()}
    keys = {term for card in cards.values() for term in card.key_terms}
    asked_by = postings.find(transaction, kb_id, set().union(*used.values()), in_answer=False, up_to=up_to)
    used_by = postings.find(transaction, kb_id, keys, in_answer=True, up_to=up_to)
    found = {
        id: strongest(id, card.key_terms, used[id], asked_by, used_by, REFERENCES)
        for id, card in cards.items()
    }
    others = nodes.live(transaction, set().union(*found.values()))
    versions = nodes.versions(transaction, {*cards, *others})

    def is_likely(id: int, other: int) -> bool:
        together = not versions[id].isdisjoint(versions[other])
        return together or float(cards[id].vector @ others[other].vector) >= MIN_COSINE_ELSEWHERE

    return {id: [other for other in found[id] if is_likely(id, other)] for id in cards}
