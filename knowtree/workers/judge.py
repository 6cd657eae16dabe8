"""The judge queue: a verdict for each pair of a neighbourhood. No lock is held meanwhile."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from knowtree.knowledge.clusters import neighbourhoods
from knowtree.shared import metrics
from knowtree.shared.reports import Stage
from knowtree.shared.types import Candidate, Kind, Pair, Relation
from knowtree.store import jobs, nodes, verdicts
from knowtree.store.database import Transaction, after_commit
from knowtree.store.jobs import Job
from knowtree.workers.caller import Caller
from knowtree.workers.context import Commit, Context

PAIRS_PER_JOB = 40


def queue_judging(
    transaction: Transaction, kb_id: int, version_id: int | None, pairs: Iterable[Pair]
) -> None:
    batches = neighbourhoods(verdicts.unjudged(transaction, pairs), PAIRS_PER_JOB)
    jobs.add(transaction, kb_id, version_id, Stage.JUDGE, ({"pairs": batch} for batch in batches))


def judge(context: Context, job: Job) -> Commit:
    listed: list[Pair] = [(a, b) for a, b in job.payload["pairs"]]
    with context.database.read() as transaction:
        still_open = verdicts.unjudged(transaction, listed)
        live = nodes.live(transaction, {id for ends in still_open for id in ends})
    ask = Caller(context, job, "judge", [one.node.key for one in live.values()])
    relations: dict[Pair, Relation] = {}
    for kind in Kind:
        pairs = [
            (a, b)
            for a, b in listed
            if (a, b) in still_open and a in live and b in live and live[a].node.kind is kind
        ]
        candidates = [
            Candidate(live[a].node, live[b].node, float(live[a].vector @ live[b].vector)) for a, b in pairs
        ]
        if candidates:
            relations.update(zip(pairs, context.models.judge(ask).judge(candidates), strict=True))

    def commit(transaction: Transaction) -> None:
        verdicts.add(
            transaction, job.kb_id, relations, context.models.identity("judge", job.document), ask.used
        )
        for relation, count in Counter(relations.values()).items():
            after_commit(transaction, partial(metrics.PAIRS.labels(relation).inc, count))

    return commit
