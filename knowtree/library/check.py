"""Verify the store: its blobs, its quotes, and that the view is what the facts say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from knowtree.knowledge.clusters import choose_leaders
from knowtree.shared.batches import batches
from knowtree.shared.errors import StoreError
from knowtree.shared.tree import Snapshot
from knowtree.shared.types import Chunk, Relation, pair
from knowtree.store import backlog, inventory, snapshot
from knowtree.store.bases import Base
from knowtree.store.blobs import AT_ONCE, Blobs
from knowtree.workers.context import Context


def faults(context: Context, base: Base) -> list[str]:
    kb_id, blobs = base.id, context.blobs(base.tenant_id)
    found = context.database.faults()
    with context.database.read() as transaction:
        at_rest = not backlog.by_stage(transaction, kb_id)
        found += inventory.view_faults(transaction, kb_id, at_rest=at_rest)
        found += _cluster_faults(snapshot.read(transaction, kb_id), at_rest=at_rest)
        names, quotes = inventory.blob_names(transaction, kb_id), inventory.quotes(transaction, kb_id)

    quoted: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for (document, content), some in quotes.items():
        quoted[content] += [(document, quote) for quote in some]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for batch in batches(sorted(names)):
            for some in pool.map(lambda name: _blob_faults(blobs, name, quoted.get(name, ())), batch):
                found += some
    return found


def _blob_faults(blobs: Blobs, name: str, quotes: Sequence[tuple[str, str]]) -> list[str]:
    try:
        if not quotes:
            blobs.get(name)
            return []
        text = _squeezed("".join(sentence.text for sentence in blobs.load(name, Chunk).sentences))
    except StoreError as error:
        return [str(error)]
    return [
        f"{document} does not hold the quote {quote!r}"
        for document, quote in quotes
        if not quote or _squeezed(quote) not in text
    ]


def _cluster_faults(view: Snapshot, *, at_rest: bool) -> Iterator[str]:
    rebuilt = choose_leaders(sorted(view.nodes, key=lambda id: view.nodes[id].rank), view.links)
    for id, shown in view.nodes.items():
        leader = view.nodes.get(shown.leader)
        if leader is None or leader.leader != shown.leader:
            yield f"{shown.key} follows something that leads no cluster"
        elif id != shown.leader and view.links.get(pair(id, shown.leader)) is not Relation.SAME:
            yield f"{shown.key} was merged into {leader.key} without a verdict"
        elif at_rest and rebuilt[id] != shown.leader:
            yield f"{shown.key} is not in the cluster that its verdicts give"


def _squeezed(text: str) -> str:
    return "".join(text.split())
