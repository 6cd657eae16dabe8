"""The main job as a new user runs it, on the real built-in models."""

from knowtree import KnowledgeBase
from tests.samples import EXAMPLES


def test_the_examples_become_one_tree_with_merges_a_conflict_and_links_across_languages():
    with KnowledgeBase() as kb:
        assert kb.add(EXAMPLES).ok
        assert kb.check() == []
        assert kb.usage().model_calls == 0
        tree = kb.tree()
    texts = {document.id: KnowledgeBase.text(EXAMPLES.parent / document.name) for document in tree.documents}
    cards = {card.id: card for card in tree.cards}
    for source in (source for card in tree.cards for source in card.sources):
        assert "".join(source.quote.split()) in "".join(texts[source.document].split())

    gluten, salt = (
        next(c for c in tree.cards if c.question.startswith(start)) for start in ("What is gluten?", "Salt")
    )
    assert len({source.document for source in gluten.sources}) == 2
    assert {"2%", "2 percent"} == {salt.answer, *(other.answer for other in salt.merged_from)}

    linked = [({cards[edge.a].answer, cards[edge.b].answer}, edge.kind) for edge in tree.edges]
    assert [answers for answers, kind in linked if kind == "conflict"] == [{"230 °C", "250 °C"}]
    assert ({"hydration", "含水量（hydration）"}, "related") in linked
