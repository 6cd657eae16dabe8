"""Gather the notes of an Anki package."""

from time import time

from knowtree.knowledge.order import learning_order
from knowtree.library.views import View
from knowtree.shared.tree import Card
from knowtree.store import origins
from knowtree.store.bases import Base
from knowtree.workers.context import Context

MAX_SOURCES = 5  # on one note


def to_anki(context: Context, base: Base, view: View) -> bytes:
    """A deck for each topic, inside one for its document. A merged card stands once."""
    from knowtree.study.anki import Note, to_apkg

    with context.database.read() as transaction:
        first = origins.first_wordings(transaction, base.id)
    documents = {document.id: document for document in view.tree.documents}
    homes = {
        leaf.card: (branch, leaf.wording)
        for branch in view.tree.branches
        for leaf in branch.leaves
        if branch.document == view.cards[leaf.card].sources[0].document
    }

    def note(card: Card) -> Note:
        (branch, wording), guid = homes[card.id], view.notes[card.id]
        sources = [
            (one.quote, documents[one.document].name + (f", page {one.page}" if one.page else ""))
            for one in card.sources[:MAX_SOURCES]
        ]
        deck = (
            "Knowtree" if base.name == "default" else base.name,
            documents[branch.document].title,
            branch.topic.name,
        )
        return Note(guid, deck, card.question, card.answer, first.get(guid, wording.node).is_cloze, sources)

    order = learning_order({id: wording for id, (_, wording) in homes.items()}, view.related)
    return to_apkg((note(view.cards[id]) for id in order), time())
