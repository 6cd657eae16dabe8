"""Check what a user asks to have changed against the tree as they see it, and record it."""

import re
from collections.abc import Callable
from itertools import combinations

from knowtree.documents.records import MAX_CARD_CHARACTERS
from knowtree.library.sources import checked_name
from knowtree.library.views import Views
from knowtree.shared.changes import Correction, Edit
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.text import clean
from knowtree.shared.tree import Card, EditKind, Tree, find_card
from knowtree.store import bases, edits
from knowtree.store.bases import Base
from knowtree.store.edits import Part
from knowtree.workers.context import Context

MAX_PAIRS = 1000  # of one split; past it each wording is parted from the leader only
_ID = re.compile("[0-9a-f]{20}")


def correct(context: Context, base: Base, views: Views, asked: Correction) -> Edit:
    if asked.kind is EditKind.RENAME or (asked.kind is EditKind.MOVE and _ID.fullmatch(asked.to or "")):
        view = views.current(base.id)  # the topic may be anywhere
    else:
        view = views.with_cards(base.id, filter(_ID.fullmatch, (asked.target, asked.to or "")))
    parts = _PARTS[asked.kind](view.tree, asked)
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        return edits.add(transaction, base.id, asked.kind, parts)


def undo(context: Context, base: Base, number: int) -> Edit:
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        return edits.undo(transaction, base.id, number)


def _reword(tree: Tree, asked: Correction) -> list[Part]:
    """Only the wording that was named: the others are their documents' own, perhaps in another language."""
    find_card(tree.cards, asked.target)
    question, answer = (
        None if text is None else clean(text).strip() for text in (asked.question, asked.answer)
    )
    given = [text for text in (question, answer) if text is not None]
    if not given or not all(0 < len(text) <= MAX_CARD_CHARACTERS for text in given):
        raise UsageError(f"give a question or an answer, of 1 to {MAX_CARD_CHARACTERS:,} characters")
    return [Part(asked.target, question=question, answer=answer)]


def _hide(tree: Tree, asked: Correction) -> list[Part]:
    return [Part(id) for id in _wordings(find_card(tree.cards, asked.target))]


def _move(tree: Tree, asked: Correction) -> list[Part]:
    to = checked_name(asked.to or "", "a topic's name")
    name = next((branch.topic.name for branch in tree.branches if branch.topic.id == to), to)
    return [Part(id, name=name) for id in _wordings(find_card(tree.cards, asked.target))]


def _merge(tree: Tree, asked: Correction) -> list[Part]:
    card, target = find_card(tree.cards, asked.target), find_card(tree.cards, asked.to or "")
    if card is target:
        raise UsageError("these two are one card already")
    return [Part(id, other) for id in _wordings(card) for other in _wordings(target)][:MAX_PAIRS]


def _split(tree: Tree, asked: Correction) -> list[Part]:
    """A merged wording leaves its card. Given the card itself, all of them do."""
    ids = _wordings(find_card(tree.cards, asked.target))
    if len(ids) == 1:
        raise UsageError("nothing has been merged into this card")
    if asked.target != ids[0]:
        return [Part(asked.target, other) for other in ids if other != asked.target]
    pairs = combinations(ids, 2) if len(ids) ** 2 < 2 * MAX_PAIRS else ((ids[0], id) for id in ids[1:])
    return [Part(later, earlier) for earlier, later in pairs]


def _rename(tree: Tree, asked: Correction) -> list[Part]:
    name = checked_name(asked.to or "", "a topic's name")
    topics = {
        branch.topic.id for branch in tree.branches if asked.target in (branch.topic.id, branch.topic.name)
    }
    if not topics:
        raise NotFound(f"no topic is called {asked.target}; `knowtree card list` shows them")
    if len(topics) > 1:
        raise UsageError(
            f"{len(topics)} topics are called {asked.target}; give one's id: {', '.join(sorted(topics)[:5])}"
        )
    branches = (branch for branch in tree.branches if branch.topic.id in topics)
    return [Part(document=branch.document, topic=branch.topic.name, name=name) for branch in branches]


def _wordings(card: Card) -> list[str]:
    """An edit is kept for each, and so outlasts the removal of the leader's document."""
    return [card.id, *(wording.id for wording in card.merged_from)]


_PARTS: dict[EditKind, Callable[[Tree, Correction], list[Part]]] = {
    EditKind.REWORD: _reword,
    EditKind.HIDE: _hide,
    EditKind.MOVE: _move,
    EditKind.MERGE: _merge,
    EditKind.SPLIT: _split,
    EditKind.RENAME: _rename,
}
