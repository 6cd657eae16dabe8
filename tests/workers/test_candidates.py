"""Which pairs reach a chat model, and how many calls at once."""

import pytest

from tests.samples import article, deck

ASKS = ("What is a sprocket?", "a toothed wheel")
USES = ("Why did that old bicycle chain keep slipping off?", "its rear sprocket had worn very thin")


def judged_together(kb, document):
    return any({one.a.question, one.b.question} == {ASKS[0], USES[0]} for one in kb.trace(document).pairs)


def test_within_a_document_one_shared_term_makes_a_candidate(kb, write):
    kb.import_cards(write("both.jsonl", deck(ASKS, USES)))
    assert judged_together(kb, "both.jsonl")


@pytest.mark.parametrize(("least", "expected"), [(0.4, False), (0, True)])
def test_across_documents_the_two_must_also_be_somewhat_alike(least, expected, kb, write, monkeypatch):
    monkeypatch.setattr("knowtree.workers.refd.MIN_COSINE_ELSEWHERE", least)
    kb.import_cards(write("one.jsonl", deck(ASKS)))
    kb.import_cards(write("other.jsonl", deck(USES)))
    assert judged_together(kb, "other.jsonl") is expected


def test_every_slot_is_used_and_no_more(kb, server, write):
    server.latency = 0.3
    kb.add(write("long.md", article(1, sections=20, paragraphs=6)))
    at_once = (sum(b.started <= a.started < b.ended for b in server.exchanges) for a in server.exchanges)
    assert max(at_once) == kb.settings.model_concurrency
