"""A document's versions: list them, compare them, go back to one, or erase them all."""

import time
from collections.abc import Mapping

from knowtree.knowledge.succession import successors
from knowtree.library.intake import queue_cards, receipt, take_out, want
from knowtree.shared.changes import ChangedCard, Diff, QuotedCard, Version, one_back
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.reports import Receipt, Stage
from knowtree.shared.types import Mention
from knowtree.store import bases, chunks, documents, jobs, nodes, status, verdicts
from knowtree.store.bases import Base
from knowtree.store.database import Transaction
from knowtree.store.documents import DocumentRow
from knowtree.store.purge import delete_document
from knowtree.workers.context import Context
from knowtree.workers.erase import erase, owe
from knowtree.workers.index import queue_indexing
from knowtree.workers.merge import fan_in


def versions(context: Context, base: Base, reference: str) -> list[Version]:
    with context.database.read() as transaction:
        document = documents.resolve(transaction, base.id, reference, or_removed=True)
        return list(status.versions(transaction, document).values())


def diff(context: Context, base: Base, reference: str, old: int | None, new: int | None) -> Diff:
    """By default, the newest version that has cards against the one before it."""
    with context.database.read() as transaction:
        document = documents.resolve(transaction, base.id, reference, or_removed=True)
        listed = status.versions(transaction, document)
        done = [one.number for one in listed.values() if one.status in ("ready", "partial")]
        if new is None and not done:
            raise UsageError(f"{document.name} has no finished version yet")
        new = new or done[-1]
        old = old or max((number for number in done if number < new), default=None)
        before = nodes.cards_of(transaction, version_numbered(listed, old, document)) if old else {}
        after = nodes.cards_of(transaction, version_numbered(listed, new, document))
        heirs = successors(before, after, verdicts.binding(transaction, after.keys() - before.keys()))
    replaced = set(heirs.values())
    return Diff(
        old,
        new,
        tuple(_quoted(card) for id, card in after.items() if id not in before and id not in heirs),
        tuple(
            ChangedCard(_quoted(before[heirs[id]]), _quoted(card))
            for id, card in after.items()
            if id in heirs
        ),
        tuple(_quoted(card) for id, card in before.items() if id not in after and id not in replaced),
        len(before.keys() & after.keys()),
    )


def rollback(context: Context, base: Base, reference: str, number: int | None) -> Receipt:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        document = documents.resolve(transaction, base.id, reference, or_removed=True)
        listed = status.versions(transaction, document)
        target = version_numbered(listed, number or one_back(list(listed.values())), document)
        if target == document.wanted_id:
            return receipt("unchanged", document)
        _resume(transaction, base.id, document, target)
    return receipt("rolled back", document)


def restore(context: Context, base: Base, reference: str) -> Receipt:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        document = documents.resolve(transaction, base.id, reference, or_removed=True)
        if document.wanted_id is not None:
            return receipt("unchanged", document)
        _resume(
            transaction, base.id, document, document.removed_id or max(status.versions(transaction, document))
        )
    return receipt("restored", document)


def purge(context: Context, base: Base, reference: str) -> Receipt:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        document = documents.resolve(transaction, base.id, reference, or_removed=True)
        owe(transaction, base.id, base.tenant_id)
        take_out(transaction, base.id, document)
        delete_document(transaction, base.id, document.id)
    context.catalogue.forget(base.id)
    erase(context, base.tenant_id)
    return receipt("purged", document)


def _resume(transaction: Transaction, kb_id: int, document: DocumentRow, version_id: int) -> None:
    """Make a stored version the wanted one. Only what it never finished is done now."""
    want(transaction, kb_id, document, version_id)
    if version_id == document.active_id:
        return
    documents.change_version(transaction, version_id, resumed_at=time.time())
    version = documents.get_version(transaction, version_id)
    if version.outline is None:
        jobs.add(transaction, kb_id, version_id, Stage.PARSE)
    elif not version.complete:
        queue_indexing(transaction, kb_id, version_id, chunks.unindexed(transaction, version_id))
        if version.wants_cards:
            queue_cards(transaction, kb_id, version_id)
    fan_in(transaction, kb_id, version_id)


def version_numbered(listed: Mapping[int, Version], number: int, document: DocumentRow) -> int:
    for id, version in listed.items():
        if version.number == number:
            return id
    raise NotFound(f"{document.name} has no version {number}; `knowtree versions` lists them")


def _quoted(card: Mention) -> QuotedCard:
    return QuotedCard(card.node.key, card.node.question, card.node.answer, card.quote, card.page)
