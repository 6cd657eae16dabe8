"""Cards that are built without the rest of the tree."""

from knowtree.library.views import View
from knowtree.store import surroundings


def assert_parts_are_as_in_the_whole(kb, chance, count):
    cards, kb_id = sorted(kb.tree().cards, key=lambda card: card.id), kb._backend.base.id
    with kb._backend.context.database.read() as transaction:
        for card in chance.sample(cards, min(count, len(cards))):
            id = chance.choice(card.wordings).id
            assert View(surroundings.of_cards(transaction, kb_id, [id])).card(id) == card
        start = chance.randint(0, len(cards))
        after = cards[start - 1].id if start else ""
        keys = surroundings.keys_after(transaction, kb_id, after, 4)
        page = View(surroundings.of_cards(transaction, kb_id, keys)).page(after, 3, None, None)
    assert list(page.items) == cards[start : start + 3]
    assert (page.next is None) == (start + 3 >= len(cards))
