"""A large tree is not built for the sake of a few cards."""

import random
from contextlib import suppress
from zlib import crc32

import pytest

from knowtree import KnowledgeBase, KnowtreeError
from knowtree.models.lineup import Models
from knowtree.shared.types import Kind, Relation
from knowtree.store import snapshot
from tests.parts import assert_parts_are_as_in_the_whole
from tests.samples import article, deck

TOPICS = ["Valves", "valves", "Pumps", "Tanks", "Filters", "Cables", "deck1", "deck2"]


class Joiner:
    """Many merges, of topics above all."""

    def judge(self, candidates):
        def odds(one):
            return crc32("".join(sorted((one.a.key, one.b.key))).encode()) % (
                3 if one.a.kind is Kind.TOPIC else 30
            )

        return [Relation.NONE if odds(one) else Relation.SAME for one in candidates]


@pytest.mark.parametrize("seed", range(6))
def test_a_card_is_the_same_however_little_is_read_with_it(seed, monkeypatch, quick_embedder, write):
    monkeypatch.setattr(Models, "judge", lambda *_: Joiner())
    chance = random.Random(seed)
    with KnowledgeBase() as kb:
        for n in range(10):
            parts = chance.sample(range(150), chance.randint(3, 14))
            own = chance.sample(TOPICS, 4)
            cards = [
                (f"What drives p{part}?", f"m{part} and w{part % 12}", chance.choice(own)) for part in parts
            ]
            kb.import_cards(write("deck.jsonl", deck(*cards)), f"deck{n}")
        kb.remove("deck0")
        for _ in range(4):
            assert_parts_are_as_in_the_whole(kb, chance, 20)
            tree = kb.tree()
            card, other, third = (one.id for one in chance.sample(tree.cards, 3))
            for edit, *arguments in (
                (kb.rename_topic, chance.choice(tree.topics).id, chance.choice([*TOPICS, "New"])),
                (kb.move_card, card, chance.choice([*TOPICS, "New"])),
                (kb.merge_cards, other, third),
                (chance.choice([kb.split_card, kb.hide_card]), chance.choice(tree.cards).id),
            ):
                with suppress(KnowtreeError):
                    edit(*arguments)


def test_edits_and_pages_during_an_ingest_build_no_whole_tree(kb, write, monkeypatch):
    kb.add(*(write(f"{n}.md", article(n, sections=1)) for n in range(3)))
    cards = sorted(kb.tree().cards, key=lambda card: card.id)
    kb.add(write("waiting.md", article(9)), wait=False)
    monkeypatch.setattr(snapshot, "read", None)

    kb.edit_card(cards[0].id, answer="Another")
    kb.hide_card(cards[1].id)

    assert kb.card(cards[0].id).answer == "Another"
    assert kb._backend.cards(cards[0].id, 5, None, None).items == tuple(cards[2:7])
    own = [card for card in cards[2:] if card.sources[0].document == cards[2].sources[0].document]
    assert list(kb._backend.cards(cards[1].id, 99, own[0].sources[0].document, None).items) == own
