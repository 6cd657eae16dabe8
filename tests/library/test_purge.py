import pytest

from knowtree import KnowledgeBase
from knowtree.shared.errors import NotFound
from knowtree.shared.reports import Stage
from knowtree.store import erasures
from knowtree.store.blobs import Blobs
from knowtree.workers import execute
from knowtree.workers.erase import erase
from tests.remains import holders
from tests.samples import article
from tests.stores import on_both_databases, on_both_databases_and_over_http

SECRETS = ("zorblatt", "quixel")
KNOWN = article(1, sections=1)


def secret(word):
    """The article that stays, and a section in which every sentence has the word."""
    return (
        KNOWN
        + "\n"
        + article(1, sections=1).split("\n", 2)[2].replace("Part A", word).replace(".", f" {word}.")
    )


@on_both_databases_and_over_http
def test_nothing_holds_a_purged_document_s_text_and_others_keep_every_card(kb, server, write):
    kb.add(write("zorblatt.md", secret("quixel")))
    kb.add(write("zorblatt.md", secret("zorblatt")))
    kb.add(write("b.md", KNOWN), write("c.md", article(1, sections=1).replace(".", " too.")))
    assert any("zorblatt" in prompt and " too." in prompt for prompt in server.prompts("batch"))
    cards = {card.answer: card for card in kb.tree().cards}
    kb.edit_card(next(card.id for answer, card in cards.items() if "zorblatt" in answer), answer="Quixel!")
    kb.move_card(next(card.id for answer, card in cards.items() if " too." in answer), "zorblatt")
    paid = kb.usage().prompt_tokens
    assert holders(*SECRETS)

    assert kb.purge("zorblatt.md").ok
    assert (holders(*SECRETS), kb.check(), kb.edits()) == ([], [], [])
    assert [document.cards for document in kb.status().documents] == [9, 9]
    assert kb.usage().prompt_tokens >= paid
    with pytest.raises(NotFound):
        kb.restore("zorblatt.md")
    assert kb.add(write("zorblatt.md", secret("zorblatt"))).ok


def test_another_knowledge_base_keeps_its_own_copy(kb, write):
    path = write("a.md", secret("zorblatt"))
    with KnowledgeBase("other") as other:
        kb.add(path)
        other.add(path)
        before = other.export()
        kb.purge("a.md")
        assert (other.export(), other.check()) == (before, [])
        other.remove("a.md")
        other.purge("a.md")
    assert holders(*SECRETS) == []


def test_a_purge_that_is_cut_short_is_finished_by_the_next_run(kb, write, monkeypatch):
    kb.add(write("a.md", secret("zorblatt")))
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(Blobs, "delete", lambda *_: 1 / 0)
        kb.purge("a.md")
    assert holders(*SECRETS)
    assert kb.retry().ok
    assert holders(*SECRETS) == []


@on_both_databases
@pytest.mark.parametrize("stage", [Stage.PARSE, Stage.EXTRACT, Stage.JUDGE])
def test_an_attempt_under_way_leaves_nothing_of_a_purged_document(stage, kb, write, monkeypatch):
    context, put = kb._backend.context, Blobs.put
    kb.add(write("a.md", secret("zorblatt")), wait=False)
    for earlier in [Stage.PARSE, Stage.EXTRACT, Stage.EMBED, Stage.MERGE, Stage.REFD]:
        if earlier is stage:
            break
        while execute.run_next(context, earlier):
            pass

    def purge_first(self, data):
        if b"zorblatt" in data:
            monkeypatch.setattr(Blobs, "put", put)
            kb.purge("a.md", wait=False)
        return put(self, data)

    monkeypatch.setattr(Blobs, "put", purge_first)
    while Blobs.put is not put:
        execute.run_next(context, stage)
    assert kb.retry().ok
    assert (holders(*SECRETS), kb.check()) == ([], [])


@on_both_databases
@pytest.mark.parametrize("nth", range(7))
def test_a_purge_never_takes_a_blob_that_is_about_to_be_named(nth, kb, write, monkeypatch):
    """It comes just after the upload, a chunk, the text, the outline, a trace or an extraction is written."""
    context, base, put_file, written = kb._backend.context, kb._backend.base, Blobs.put_file, []

    def then_erase(self, content):
        written.append(put_file(self, content))
        if len(written) == nth + 1:
            with context.database.write() as transaction:
                erasures.begin(transaction, base.tenant_id, owes=True)
            erase(context, base.tenant_id)
        return written[-1]

    monkeypatch.setattr(Blobs, "put_file", then_erase)
    assert kb.add(write("a.md", KNOWN)).ok
    assert (len(written) > nth + 1, kb.check()) == (True, [])
