"""Versions, rollback, restore, reindex and estimates."""

import numpy as np
import pytest

from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from knowtree.shared.errors import NotFound, UsageError
from simulator import embedder
from tests.samples import article, deck
from tests.stores import on_both_databases, on_both_databases_and_over_http

VALVE = ("Where does the red valve stand?", "By the door")
OLD = [VALVE, ("What pressure does the pump hold?", "0.4 MPa"), ("Who owns the tank?", "The town")]
NEW = [VALVE, ("What pressure does the pump hold?", "0.5 MPa"), ("When is the filter changed?", "In May")]


def standing(kb, name):
    return [(one.number, one.status, one.shown) for one in kb.versions(name)]


@on_both_databases_and_over_http
def test_a_diff_lists_what_was_added_changed_and_is_gone(kb, write):
    kb.import_cards(write("a.jsonl", deck(*OLD)))
    assert (kb.diff("a.jsonl").old, len(kb.diff("a.jsonl").added)) == (None, 3)
    kb.import_cards(write("a.jsonl", deck(*NEW)))
    found = kb.diff("a.jsonl")
    assert (found.old, found.new, found.unchanged) == (1, 2, 1)
    assert [(change.old.answer, change.new.answer) for change in found.changed] == [("0.4 MPa", "0.5 MPa")]
    assert [card.answer for card in found.added + found.gone] == ["In May", "The town"]
    assert kb.diff("a.jsonl", 2, 1).added == found.gone
    with pytest.raises(NotFound, match="no version 3"):
        kb.diff("a.jsonl", 1, 3)


@on_both_databases_and_over_http
def test_a_rollback_brings_the_old_tree_back_and_calls_no_extractor(kb, server, write):
    kb.add(write("a.md", article(1, sections=2)))
    first = kb.export()
    kb.add(write("a.md", article(2, sections=2)))
    second = kb.export()
    server.exchanges.clear()

    assert kb.rollback("a.md").ok
    assert (kb.export(), standing(kb, "a.md")) == (first, [(1, "ready", True), (2, "ready", False)])
    with pytest.raises(UsageError, match="no finished version before version 1"):
        kb.rollback("a.md")
    assert [kb.rollback("a.md", 2).changes[0].action for _ in range(2)] == ["rolled back", "unchanged"]
    assert (kb.export(), server.prompts("extract"), kb.check()) == (second, [], [])


def test_a_rollback_from_a_failed_version_stays_at_the_one_that_is_shown(kb, write):
    for seed in (1, 2):
        kb.add(write("a.md", article(seed, sections=1)))
    kb.add(write("b.pdf", "not a PDF"), name="a.md")
    assert kb.rollback("a.md").ok
    assert standing(kb, "a.md") == [(1, "ready", False), (2, "ready", True), (3, "unfinished", False)]


@on_both_databases_and_over_http
def test_a_removed_document_is_restored_as_it_was_shown(kb, server, write):
    for seed in (1, 2):
        kb.add(write("a.md", article(seed, sections=1)))
    kb.rollback("a.md")
    before = kb.export()
    kb.remove("a.md")
    server.exchanges.clear()
    with pytest.raises(NotFound, match=r"removed ones such as a\.md"):
        kb.restore("b.md")
    assert [kb.restore("a.md").changes[0].action for _ in range(2)] == ["restored", "unchanged"]
    assert (kb.export(), server.exchanges, kb.check()) == (before, [], [])


def test_a_document_that_was_removed_half_done_is_finished_when_it_is_restored(kb, server, write):
    server.fault = lambda exchange: "garbage" if "# Part B" in exchange.prompt else None
    assert kb.add(write("a.md", article(1))).changes[0].document.status == "partial"
    kb.remove("a.md")
    server.fault, server.exchanges[:] = lambda exchange: None, []
    assert (kb.restore("a.md").cards, len(server.prompts("extract")), kb.check()) == (27, 1, [])


@pytest.mark.parametrize(("paragraphs", "share"), [(54, 1 / 4), (200, 1 / 10)], ids=["8,000 words", "30,000"])
def test_an_inserted_paragraph_costs_few_chunks_and_no_other_card_its_id(
    paragraphs, share, kb, server, write
):
    parts = article(3, sections=1, paragraphs=paragraphs).split("\n\n")
    kb.add(write("a.md", "\n\n".join(parts)))
    chunks, before = len(server.prompts("extract")), kb.tree().cards
    server.exchanges.clear()
    parts.insert(paragraphs // 2, "A new paragraph says something else entirely, and at some length.")
    kb.add(write("a.md", "\n\n".join(parts)))
    redone = server.prompts("extract")
    assert 0 < len(redone) <= share * chunks
    untouched = {card.id for card in before if not any(card.sources[0].quote in prompt for prompt in redone)}
    assert untouched <= {card.id for card in kb.tree().cards}


@pytest.fixture
def two_embedders(monkeypatch):
    """The one called "short" gives shorter vectors."""

    def embed(self, texts):
        vectors = embedder.embed(self, texts)
        if self.name != "short":
            return vectors
        halves = vectors[:, :192] + vectors[:, 192:]
        return halves / np.linalg.norm(halves, axis=1, keepdims=True)

    monkeypatch.setattr(Embedder, "embed", embed)


@on_both_databases
def test_another_embedder_is_refused_until_a_reindex_and_then_links_old_cards_to_new(
    kb, two_embedders, server, write
):
    kb.import_cards(write("a.jsonl", deck(*OLD)))
    kb.import_cards(write("a.jsonl", deck(*NEW)))
    kb.add(write("c.md", article(1, sections=1)), wait=False)
    again = write("b.jsonl", deck(("The red valve does stand where?", "By the door")))
    with KnowledgeBase(embedder="short") as changed:
        with pytest.raises(UsageError, match="knowtree reindex"):
            changed.import_cards(again)
        before = changed.export()
        changed.reindex(wait=False)
        assert changed.export() == before
        assert changed.import_cards(again).ok
        assert [card.answer for card in changed.tree().cards if card.merged_from] == ["By the door"]
        assert (changed.rollback("a.jsonl").cards, changed.check()) == (3 + 9, [])
    with pytest.raises(UsageError, match="embedded with short"):
        kb.retry()


@on_both_databases_and_over_http
def test_a_reindex_with_the_same_embedder_changes_nothing(kb, server, write):
    kb.add(write("a.md", article(1)))
    before, calls = kb.export(), len(server.exchanges)
    assert kb.reindex().ok
    assert (kb.export(), len(server.exchanges), kb.check()) == (before, calls, [])


@pytest.mark.parametrize("store", ["sqlite", "http"], indirect=True)
def test_an_estimate_stores_nothing_and_knows_what_was_extracted_before(kb, server, write):
    paths = write("a.md", article(1)), write("b.pdf", "not a PDF"), write("c.md", "")
    found = kb.estimate(*paths)
    assert (found.documents, found.chunks, found.new_chunks, len(found.refused)) == (1, 3, 3, 2)
    assert (kb.status().documents, server.exchanges) == ((), [])
    kb.add(paths[0])
    usage = kb.usage()
    assert found.source_tokens == usage.source_tokens
    assert 0.5 < found.prompt_tokens / usage.prompt_tokens < 2
    assert kb.estimate(write("a.md", article(1, sections=4))).new_chunks == 1
