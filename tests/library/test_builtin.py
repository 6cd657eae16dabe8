"""The main job as a new user runs it, on the real built-in models."""

from functools import cache

from knowtree import KnowledgeBase
from knowtree.models import hub
from knowtree.models.builtin.extractor import BuiltinExtractor
from knowtree.shared.answers import Query
from knowtree.shared.text import BLANK
from tests.samples import EXAMPLES


def test_the_examples_become_one_tree_with_merges_a_conflict_and_links_across_languages():
    with KnowledgeBase(builtin_cards="questions") as kb:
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


def test_by_default_all_can_be_searched_first_and_blanks_give_way_to_questions(write, monkeypatch):
    paths = [
        write("a.md", "# Penicillin\n\nAlexander Fleming discovered penicillin in 1928."),
        write("b.md", "# Radium\n\nMarie Curie discovered radium in 1898."),
    ]
    with KnowledgeBase("fast") as kb:
        kb.add(paths[0])
        assert all(BLANK in card.question for card in kb.tree().cards)
    monkeypatch.delenv("KNOWTREE_BUILTIN_CARDS")
    monkeypatch.setattr(hub, "load", cache(hub.load))
    searchable, extract = [], BuiltinExtractor.extract

    def watched(*arguments):
        searchable.append({hit.name for hit in kb._backend.search(Query("Who discovered it?"), 5).results})
        return extract(*arguments)

    monkeypatch.setattr(BuiltinExtractor, "extract", watched)
    with KnowledgeBase() as kb:
        assert kb.add(*paths).ok
        assert "Who discovered radium in 1898?" in {card.question for card in kb.tree().cards}
    assert searchable[0] == {"a.md", "b.md"}
    for mode in ("questions", "blanks"):
        with KnowledgeBase("fast", builtin_cards=mode) as kb:
            kb.add(paths[0])
            assert [document.version for document in kb.tree().documents] == [2]
