import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree import KnowledgeBase
from knowtree.knowledge.cleaning import clean_reply
from knowtree.prompts import replies
from knowtree.prompts.extraction import ExtractionReply
from knowtree.shared.types import Chunk, Draft, Outline, Relation, Sentence
from knowtree.training import curation, examples
from knowtree.training.examples import ExtractExample, JudgeExample
from simulator import Simulator
from simulator.server import saying
from tests.samples import article

VALVES = "# Valves\n\nThe red valve opens at 4 bar.\n\nThe blue valve is made of brass."


def loaded(folder):
    record = json.loads((folder / "record.json").read_text())
    return examples.load(folder, ExtractExample), examples.load(folder, JudgeExample), record


def test_labelled_files_become_examples_with_a_record(run, labelled, tmp_path):
    assert run("train", "data", *labelled, "-o", tmp_path / "data")[0] == 0
    extract, judge, record = loaded(tmp_path / "data")
    assert json.loads(extract[0].reply)["topics"] == [
        {
            "name": "Pump 10",
            "cards": [
                {"q": "Who built pump 10?", "a": "Ada Stone", "s": [1], "needs": []},
                {"q": "How fast does the rotor of pump 10 turn?", "a": "1000 rpm", "s": [2], "needs": []},
            ],
        }
    ]
    assert [one.relation for one in judge[:4]] == ["same", "none", "same", "related"]
    assert (record["counts"]["chunks"], len(judge), len(record["data"])) == (30, 24, 2)


def test_a_finished_folder_is_never_written_over(run, labelled, tmp_path):
    run("train", "data", labelled[0], "-o", tmp_path / "data")
    status, _, error = run("train", "data", labelled[1], "-o", tmp_path / "data")
    assert (status, "finished run" in error, len(loaded(tmp_path / "data")[0])) == (2, True, 30)


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"paragraph": "A pump."}', 'line 1: "qas"'), ("{", "not valid JSON"), ("", "nothing to learn from")],
)
def test_a_bad_file_is_named_with_its_cause(run, write, tmp_path, content, cause):
    status, _, error = run("train", "data", write("bad.jsonl", content + "\n"), "-o", tmp_path / "data")
    assert (status, cause in error) == (1, True)


def test_a_knowledge_base_gives_the_very_prompts_that_were_served(run, server, write, tmp_path):
    run("add", write("a.md", article(1, 2)))
    served = server.prompts("extract")
    assert run("train", "data", "-o", tmp_path / "data")[0] == 0
    extract, judge, _ = loaded(tmp_path / "data")
    assert sorted(one.request.text for one in extract) == sorted(served)
    for one in extract:  # and a reply that serving takes back unchanged
        reply, mended = replies.read(one.reply, ExtractionReply)
        assert (mended, set(clean_reply(reply, one.chunk, "").drafts)) == (False, set(one.drafts))
    assert {one.relation for one in judge} >= {"related", "none"}


def test_corrections_outrank_what_the_models_said(run, write, tmp_path):
    run("add", write("a.md", article(1, 1)))
    with KnowledgeBase() as kb:
        hidden, reworded, merged, into = kb.tree().cards[:4]
        kb.hide_card(hidden.id)
        kb.edit_card(reworded.id, question="What is the better question?")
        kb.merge_cards(merged.id, into.id)
    run("train", "data", "-o", tmp_path / "data")
    extract, judge, _ = loaded(tmp_path / "data")
    questions = {draft.question for draft in extract[0].drafts}
    assert not {hidden.question, reworded.question} & questions
    assert "What is the better question?" in questions
    pair = {merged.question, into.question}
    assert [one.relation for one in judge if {one.a.question, one.b.question} == pair] == [Relation.SAME]


def card(question, answer, sentence):
    return {"q": question, "a": answer, "s": [sentence], "needs": []}


def taught(run, server, write, tmp_path, *faults, samples=1):
    run("add", "--no-cards", write("a.md", VALVES))
    script = iter(faults)
    server.fault = lambda exchange: next(script, None) if exchange.kind != "pair" else None
    status, _, error = run("train", "data", "--teacher", "big", "--samples", samples, "-o", tmp_path / "data")
    return loaded(tmp_path / "data") if status == 0 else error


GOOD = [
    card("At what pressure does the red valve open?", "4 bar", 1),
    card("What is the blue valve of?", "brass", 2),
]


def test_the_best_sample_is_kept(run, server, write, tmp_path):
    one, both = (saying(topics=[{"name": "Valves", "cards": cards}]) for cards in (GOOD[:1], GOOD))
    extract, _, record = taught(run, server, write, tmp_path, one, None, both, None, samples=2)
    assert [draft.answer for draft in extract[0].drafts] == ["4 bar", "brass"]
    assert record["settings"]["teacher"] == "big"


def test_a_reply_that_the_reviewer_faults_is_rejected(run, server, write, tmp_path):
    reply, review = (
        saying(topics=[{"name": "Valves", "cards": GOOD}]),
        saying(supported=[1], standalone=[1, 2]),
    )
    assert "no reply that passed review" in taught(run, server, write, tmp_path, reply, review)


def test_cards_in_the_wrong_language_are_translated_back(run, server, write, tmp_path):
    drifted = saying(topics=[{"name": "阀门", "cards": [card("红色阀门在什么压力下打开？", "4 bar", 1)]}])
    back = saying(translated=[{"topic": "Valves", "q": GOOD[0]["q"], "a": "4 bar"}])
    extract, _, record = taught(run, server, write, tmp_path, drifted, back)
    assert extract[0].drafts == (Draft("Valves", GOOD[0]["q"], "4 bar", (0,)),)
    assert record["counts"]["replies translated"] == 1


def test_a_teacher_elsewhere_gets_its_own_key_and_is_paid_once(run, server, write, tmp_path, monkeypatch):
    monkeypatch.setenv("KNOWTREE_MODEL_KEY", "ours")
    monkeypatch.setenv("KNOWTREE_TEACHER_KEY", "theirs")
    run("add", "--no-cards", write("a.md", article(1, 2)))
    with Simulator() as teacher:
        command = ["train", "data", "--teacher", "big", "--teacher-url", teacher.url, "-o", tmp_path / "data"]
        assert run(*command)[0] == 0
        first, calls = loaded(tmp_path / "data")[:2], len(teacher.exchanges)
        (tmp_path / "data" / "record.json").unlink()  # as if it had been cut short
        run(*command)
        assert (loaded(tmp_path / "data")[:2], len(teacher.exchanges)) == (first, calls)
        assert {exchange.authorization for exchange in teacher.exchanges} == {"Bearer theirs"}
    assert all(first) and not server.exchanges


def example(*topics):
    chunk = Chunk(tuple(Sentence("Text.", headings=("Seals",)) for _ in range(len(topics) + 1)))
    drafts = tuple(Draft(topic, f"Q{n}?", "A", (n,)) for n, topic in enumerate(topics))
    return ExtractExample(document="a", outline=Outline("Pumps"), chunk=chunk, drafts=drafts)


def test_vague_and_small_topics_are_repaired():
    repaired = curation.with_sound_topics(example(*["Overview"] * 3, "Odd one", "Odd two", *["Rotors"] * 3))
    assert [draft.topic for draft in repaired.drafts] == ["Seals"] * 4 + ["Rotors"] * 4


@given(st.integers(0, 40), st.integers(0, 40), st.floats(0, 0.9))
def test_empty_chunks_never_pass_their_share(full, empty, share):
    kept = curation.with_few_empty([example("T")] * full + [example()] * empty, share)
    left = len(kept) - full
    assert sum(bool(one.drafts) for one in kept) == full
    assert left <= share * len(kept) + 1e-6
    assert left == empty or left + 1 > share * (len(kept) + 1) - 1e-6
