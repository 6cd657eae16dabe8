"""The merge queue: the single writer of a knowledge base's view. It never waits for a model.

A version comes here whenever its other jobs have run out: first to be admitted, and once its
candidates are judged, to be activated.
"""

import time
from collections.abc import Collection, Iterable

from knowtree.knowledge.clusters import choose_leaders, open_questions
from knowtree.knowledge.refd import key_terms
from knowtree.knowledge.succession import successors
from knowtree.knowledge.terms import terms
from knowtree.shared import metrics
from knowtree.shared.reports import Stage
from knowtree.shared.types import Kind, Pair, Relation, pair
from knowtree.store import bases, chunks, documents, jobs, nodes, postings, status, verdicts, view
from knowtree.store.database import Transaction, after_commit
from knowtree.store.jobs import FAILED, RUNNING, WAITING, Job
from knowtree.store.postings import Posting
from knowtree.workers import reindex
from knowtree.workers.context import Commit, Context
from knowtree.workers.erase import erase
from knowtree.workers.index import catch_up
from knowtree.workers.judge import queue_judging
from knowtree.workers.refd import queue_search


def fan_in(transaction: Transaction, kb_id: int, version_id: int | None) -> None:
    """Queue a merge if that was the last job of a version, or of the upkeep."""
    if not jobs.exists(transaction, kb_id, version_id, WAITING, RUNNING):
        jobs.add(transaction, kb_id, version_id, Stage.MERGE)


def count_end(transaction: Transaction, version_id: int | None) -> None:
    """Tell the metrics if that merge was a version's last job."""
    if version_id is not None and (state := status.state_of(transaction, version_id)) != "working":
        version = documents.get_version(transaction, version_id)
        seconds = time.time() - (version.resumed_at or version.created_at)
        after_commit(transaction, metrics.DOCUMENTS.labels(state).inc)
        after_commit(transaction, lambda: metrics.DOCUMENT_SECONDS.observe(seconds))


def merge(context: Context, job: Job) -> Commit:
    if job.version_id is None:
        erase(context, job.tenant_id)

    def commit(transaction: Transaction) -> None:
        kb_id, version_id = job.kb_id, job.version_id
        if version_id is None:
            reindex.advance(transaction, kb_id)
            catch_up(transaction, kb_id)
            _regroup(transaction, kb_id, None, ())
        elif jobs.exists(transaction, kb_id, version_id, WAITING, RUNNING):
            return  # a retry has reopened it, and will come back here
        elif fresh := view.unadmitted(transaction, version_id):
            _admit(transaction, kb_id, version_id, fresh)
        else:
            _regroup(transaction, kb_id, version_id, _activate(transaction, kb_id, version_id))

    return commit


def withdraw(
    transaction: Transaction, kb_id: int, version_ids: Iterable[int | None], successor: int | None = None
) -> None:
    """Take versions that their document no longer points at out of the view."""
    hidden: set[int] = set()
    retired: set[int] = set()
    for version_id in {id for id in version_ids if id is not None}:
        jobs.abandon(transaction, version_id)
        hidden |= view.hide(transaction, version_id)
        retired |= view.retire(transaction, version_id)
    postings.drop(transaction, retired)
    queue_search(transaction, kb_id, successor, sorted(verdicts.drop_candidates(transaction, retired)))
    _regroup(transaction, kb_id, successor, hidden)


def _admit(transaction: Transaction, kb_id: int, version_id: int, fresh: Collection[int]) -> None:
    own = nodes.of_version(transaction, version_id)
    cards = {id: node for id, node in own.items() if node.kind is Kind.CARD}
    keys = dict(zip(cards, key_terms(list(cards.values())), strict=True))
    positions = view.admit(transaction, kb_id, {id: sorted(keys.get(id, ())) for id in own if id in fresh})
    entries = [
        Posting(term, in_answer, positions[id], id)
        for id in cards.keys() & positions.keys()
        for in_answer, found in ((False, keys[id]), (True, terms(cards[id].answer)))
        for term in found
    ]
    postings.add(transaction, kb_id, entries)
    queue_search(transaction, kb_id, version_id, positions)


def _activate(transaction: Transaction, kb_id: int, version_id: int) -> set[int]:
    """Show the version in place of the last, unless that loses something. Returns the nodes newly shown."""
    document = documents.by_id(transaction, documents.get_version(transaction, version_id).document_id)
    previous = document.active_id if document.active_id != version_id else None
    complete = not jobs.exists(transaction, kb_id, version_id, FAILED)
    if not complete and (
        not chunks.has_cards(transaction, version_id)
        or (previous and documents.get_version(transaction, previous).complete)
    ):
        return set()
    documents.change(transaction, document.id, active_id=version_id)
    documents.change_version(transaction, version_id, complete=complete)
    shown = view.show(transaction, kb_id, version_id)
    if previous:
        withdraw(transaction, kb_id, [previous], successor=version_id)
    if before := previous or (document.active_id is None and document.removed_id):
        _pass_on_notes(transaction, before, version_id, shown)
    return shown


def _pass_on_notes(transaction: Transaction, before: int, version_id: int, newly_shown: set[int]) -> None:
    """From the cards that have left the tree, to those that have come in their place."""
    old, new = nodes.cards_of(transaction, before), nodes.cards_of(transaction, version_id)
    staying = view.shown(transaction, old)
    gone = {id: card for id, card in old.items() if id not in staying}
    come = {id: card for id, card in new.items() if id in newly_shown and id not in old}
    nodes.pass_on_notes(transaction, successors(gone, come, verdicts.binding(transaction, come)))


def _regroup(transaction: Transaction, kb_id: int, version_id: int | None, touched: Iterable[int]) -> None:
    """Choose leaders again among the nodes that `same` verdicts tie to the touched ones, and to new verdicts.

    No other node's leader depends on these, so the result is what a whole rebuild would give.
    """
    bases.take_positions(transaction, kb_id, 1)  # outdates every copy of the view
    reached = {*touched, *verdicts.take_pending(transaction, kb_id)}
    shown = view.shown(transaction, reached)
    known: dict[Pair, Relation] = {}
    frontier = set(reached)
    while frontier:
        found = verdicts.binding(transaction, frontier)
        known |= found
        tied = {id for ends, relation in found.items() if relation is Relation.SAME for id in ends} - reached
        reached |= tied
        beyond = view.shown(transaction, tied)
        shown |= beyond
        frontier = set(beyond)

    order = sorted(shown, key=shown.__getitem__)
    leaders = choose_leaders(order, known)
    view.set_leaders(transaction, {id: leader for id, leader in leaders.items() if leader != shown[id][1]})

    # Members of a leader that is gone were never compared with each other: ask the earliest of them.
    heirs: dict[int, int] = {}
    orphans = [
        (heirs.setdefault(shown[id][1], leaders[id]), leaders[id])
        for id in order
        if shown[id][1] not in shown
    ]
    questions = open_questions(leaders, known) | {
        pair(heir, other) for heir, other in orphans if heir != other
    }
    queue_judging(transaction, kb_id, version_id, questions)
