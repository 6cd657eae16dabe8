"""Take changes in: store an upload as a version, or take one back. Each is durable before any work starts."""

from itertools import count
from pathlib import PurePosixPath

from knowtree.documents.formats import DECK
from knowtree.library.sources import Upload, has_moved
from knowtree.shared.reports import Action, Receipt, Stage
from knowtree.store import bases, chunks, documents, erasures, jobs, reindexing, status, triples
from knowtree.store.bases import Base
from knowtree.store.database import Transaction
from knowtree.store.documents import DocumentRow
from knowtree.workers.context import Context
from knowtree.workers.merge import fan_in, withdraw


def submit(context: Context, base: Base, upload: Upload) -> Receipt:
    while True:  # again only if a purge may have taken the file for an unused one
        with context.database.read() as transaction:
            seen = erasures.count(transaction, base.tenant_id)
        source = context.blobs(base.tenant_id).put_file(upload.content)
        with context.database.write() as transaction:
            bases.lock(transaction, base.id)
            if erasures.hold(transaction, base.tenant_id) == seen:
                return _add_version(context, transaction, base.id, upload, source)


def _add_version(
    context: Context, transaction: Transaction, kb_id: int, upload: Upload, source: str
) -> Receipt:
    document, relations = _identify(transaction, kb_id, upload, source), triples.relations(transaction, kb_id)
    extractor = context.models.extractor_identity(relations, document.key) if upload.cards else ""
    if document.wanted_id is not None:
        wanted = documents.get_version(transaction, document.wanted_id)
        # Naming a chat model asks for its cards. Forgetting to name one does not throw them away.
        better = (
            wanted.extractor not in (extractor, "")
            and upload.cards
            and context.models.improves_on(wanted.extractor)
            and upload.format != DECK
        )
        if (wanted.source, wanted.format) == (source, upload.format) and not better:
            unfinished = jobs.exists(transaction, kb_id, wanted.id, jobs.WAITING, jobs.RUNNING, jobs.FAILED)
            jobs.retry(transaction, kb_id, [wanted.id])
            if upload.cards and not wanted.wants_cards:
                documents.change_version(transaction, wanted.id, extractor=extractor, complete=False)
                queue_cards(transaction, kb_id, wanted.id)
                return receipt("updated", document)
            return receipt("retried" if unfinished else "unchanged", document)
    version_id = documents.add_version(
        transaction, document.id, source=source, format=upload.format, title=upload.title, extractor=extractor
    )
    want(transaction, kb_id, document, version_id)
    jobs.add(transaction, kb_id, version_id, Stage.PARSE)
    return receipt("added" if document.wanted_id is None else "updated", document)


def remove(context: Context, base: Base, reference: str) -> Receipt:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        document = documents.resolve(transaction, base.id, reference)
        take_out(transaction, base.id, document)
    return receipt("removed", document)


def cancel(context: Context, base: Base, reference: str | None) -> list[Receipt]:
    """Each document goes back to the version that is shown, and one that has none leaves the list."""
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        if reference is None:
            ids = status.unfinished(transaction, base.id, jobs.WAITING, jobs.RUNNING)
            chosen = [documents.by_id(transaction, id) for id in ids]
        else:
            chosen = [documents.resolve(transaction, base.id, reference)]
        return [receipt(_cancel(transaction, base.id, document), document) for document in chosen]


def retry(context: Context, base: Base) -> list[Receipt]:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        ids = status.unfinished(transaction, base.id, jobs.WAITING, jobs.RUNNING, jobs.FAILED)
        jobs.retry(transaction, base.id)
        return [receipt("retried", documents.by_id(transaction, id)) for id in ids]


def reindex(context: Context, base: Base) -> None:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        reindexing.begin(transaction, base.id, context.models.embedder.name)
        jobs.add(transaction, base.id, None, Stage.MERGE)


def _cancel(transaction: Transaction, kb_id: int, document: DocumentRow) -> Action:
    if document.wanted_id != document.active_id:
        want(transaction, kb_id, document, document.active_id)
    elif document.active_id and jobs.exists(
        transaction, kb_id, document.active_id, jobs.WAITING, jobs.RUNNING
    ):
        jobs.halt(transaction, document.active_id)  # it is shown, and a retry is filling its gaps
        fan_in(transaction, kb_id, document.active_id)
    else:
        return "unchanged"
    return "cancelled"


def want(transaction: Transaction, kb_id: int, document: DocumentRow, version_id: int | None) -> None:
    """A version that was still on its way is given up. The shown one stays until this one replaces it."""
    documents.change(transaction, document.id, wanted_id=version_id)
    bases.take_positions(transaction, kb_id, 1)  # a document that shows nothing is searched at this version
    if document.wanted_id != document.active_id:
        withdraw(transaction, kb_id, [document.wanted_id])


def queue_cards(transaction: Transaction, kb_id: int, version_id: int) -> None:
    """For those of a version's chunks that have none."""
    for stage, ids in chunks.unfinished(transaction, version_id).items():
        jobs.add(transaction, kb_id, version_id, stage, ({"chunk": id} for id in ids))


def take_out(transaction: Transaction, kb_id: int, document: DocumentRow) -> None:
    last = document.active_id or document.wanted_id
    documents.change(transaction, document.id, wanted_id=None, active_id=None, removed_id=last)
    withdraw(transaction, kb_id, [document.wanted_id, document.active_id])


def receipt(action: Action, document: DocumentRow) -> Receipt:
    return Receipt(action, document.key, document.name)


def _identify(transaction: Transaction, kb_id: int, upload: Upload, source: str) -> DocumentRow:
    """The document that was named, the one from this file, a namesake with this content, or a new one."""
    if upload.named:
        document = documents.by_name(transaction, kb_id, upload.name) or documents.create(
            transaction, kb_id, upload.name, upload.name
        )
    elif known := _from_this_file(documents.by_origin(transaction, kb_id, upload.origin), upload):
        return known
    elif not (namesakes := documents.namesakes(transaction, kb_id, upload.name)):
        document = _under_a_free_name(transaction, kb_id, upload.name, namesakes)
    elif copy := documents.by_content(transaction, kb_id, upload.name, source):
        # A moved file takes its document along. A copy that is edited later must not replace the original.
        if copy.origin and not has_moved(copy.origin):
            return copy
        document = copy
    elif len(restored := documents.from_nowhere(transaction, kb_id, upload.name)) == 1:
        document = restored[0]
    else:
        document = _under_a_free_name(transaction, kb_id, upload.name, namesakes)
    documents.change(transaction, document.id, origin=upload.origin)
    return document


def _from_this_file(found: list[DocumentRow], upload: Upload) -> DocumentRow | None:
    """A file added with its folder one day and alone the next is still one document."""
    base_name = PurePosixPath(upload.name).name
    exact = (row for row in found if row.given_name == upload.name)
    alike = (row for row in found if row.wanted_id and PurePosixPath(row.given_name).name == base_name)
    return next(exact, None) or next(alike, None)


def _under_a_free_name(transaction: Transaction, kb_id: int, given: str, namesakes: int) -> DocumentRow:
    suffix = PurePosixPath(given).suffix if PurePosixPath(given).suffix[1:].isalpha() else ""
    numbers = count(max(2, namesakes))
    name = given
    while (holder := documents.by_name(transaction, kb_id, name)) and holder.wanted_id is not None:
        name = f"{given.removesuffix(suffix)} ({next(numbers)}){suffix}"
    return holder or documents.create(transaction, kb_id, name, given)
