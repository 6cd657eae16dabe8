import json
import re
from collections import Counter
from functools import cache

import pytest

from benchmarks import faults
from knowtree import KnowledgeBase
from knowtree.documents import chunking, raw
from knowtree.models import hub
from knowtree.shared.types import Chunk
from simulator.server import saying
from tests.documents import files
from tests.samples import EXAMPLES, article

TEXT = "# Pumps\n\nPump P2 stands in the cellar.\n\nIt was built by Ada Stone. The seal is red."
BUILDER = {"q": "Who built pump P2?", "a": "Ada Stone", "s": [2]}
FACT = ("fact", "a.md", "Who built pump P2?", "--answer", "Ada Stone")


def explained(run, *arguments):
    status, printed, error = run("explain", *arguments, "--json")
    assert status == 0, error
    return json.loads(printed)


def writing(server, cards):
    """`cards` gives the extractor's cards for a prompt."""
    server.fault = lambda exchange: (
        saying(topics=[{"name": "Pumps", "cards": cards(exchange.prompt)}])
        if exchange.kind == "extract"
        else None
    )


@pytest.mark.long
def test_planted_faults_are_traced_to_their_stage(monkeypatch):
    monkeypatch.setattr(hub, "load", cache(hub.load))  # each of the dozen knowledge bases would load them
    trials = list(faults.trials(EXAMPLES, most=12))
    planted = Counter(stage for stage, _, _ in trials)
    right = Counter(stage for stage, _, blamed in trials if blamed == stage)
    assert planted.keys() == {"parsing", "chunking", "extraction", "candidates", "judging"}
    assert all(right[stage] >= 0.9 * count for stage, count in planted.items()), planted - right


@pytest.mark.parametrize(
    ("needs", "stage"), [("cellar", "chunking"), ("never there", "extraction"), ("", "extraction")]
)
def test_a_cut_is_blamed_only_if_joining_helps_and_trying_again_does_not(
    run, server, write, monkeypatch, needs, stage
):
    monkeypatch.setattr(chunking, "cut", lambda found: [Chunk(tuple(found[:1])), Chunk(tuple(found[1:]))])
    writing(server, lambda prompt: [])
    run("add", write("a.md", TEXT))

    def cards(prompt):
        cited = re.search(r"\[(\d)\] It was built", prompt)
        return [BUILDER | {"s": [int(cited[1])]}] if cited and needs in prompt else []

    writing(server, cards)
    assert explained(run, "fact", "a.md", "Who was it built by?", "--answer", "Ada Stone")["stage"] == stage


@pytest.mark.parametrize("store", ["sqlite", "postgres", "http"], indirect=True)
def test_a_fact_is_followed_to_its_card_and_to_the_edit_that_hid_it(kb, run, server, write):
    writing(server, lambda prompt: [BUILDER])
    kb.add(write("a.md", TEXT))
    (card,) = kb.tree().cards
    assert card.id in explained(run, *FACT)["reason"]
    assert explained(run, "card", card.id)["stage"] == "none"
    assert explained(run, "fact", "a.md", "The pump was sold to Finland in 1990.")["stage"] == "source"
    assert (
        kb.source("a.md").decode(),
        json.loads(kb.trace("a.md").chunks[0].replies[0])["topics"][0]["cards"],
    ) == (
        TEXT,
        [BUILDER],
    )
    kb.hide_card(card.id)
    assert run("explain", *FACT)[1].startswith(
        "edit: A user hid its card.\n  | Who built pump P2? → Ada Stone"
    )


def test_a_card_that_cleaning_dropped_is_shown(run, server, write):
    good = [{"q": "Where does pump P2 stand?", "a": "In the cellar", "s": [1]}]
    writing(server, lambda prompt: [*good, BUILDER | {"s": []}])
    run("add", write("a.md", TEXT))
    found = explained(run, *FACT)
    assert (found["stage"], found["reason"]) == ("extraction", "Its card was dropped: no quote.")


def test_an_audit_needs_no_reference(run, server, write):
    leaning = {"q": "What colour is this?", "a": "red", "s": [3]}
    writing(server, lambda prompt: [BUILDER, leaning] if "cellar" in prompt else [])
    run("add", write("a.md", TEXT), write("b.md", article(1, 1)))
    found = [explained(run, "document", name)["findings"] for name in ("a.md", "b.md")]
    assert [[(one["stage"], one["reason"]) for one in own] for own in found] == [
        [("extraction", "It leans on its context.")],
        [("extraction", "Chunk 1 has 900 words and no card.")],
    ]


def test_a_users_split_is_not_blamed_on_the_judge(run, write):
    run("import", write("a.jsonl", '{"question": "Where is the red valve?", "answer": "By the door"}'))
    run("import", write("b.jsonl", '{"question": "The red valve is where?", "answer": "By the door"}'))
    with KnowledgeBase() as kb:
        ids = [wording.id for wording in kb.tree().cards[0].wordings]
        assert explained(run, "edge", *ids)["stage"] == "judging"
        assert explained(run, "edge", *ids, "--expect", "same")["stage"] == "none"
        kb.split_card(ids[1])
    assert explained(run, "edge", *ids, "--expect", "same")["stage"] == "edit"


@pytest.mark.parametrize("arguments", [("card", "nothing"), ("document", "b.md"), ("fact", "a.md", " ? ")])
def test_what_is_not_there_is_an_error(run, write, arguments):
    run("add", write("a.md", TEXT))
    status, printed, error = run("explain", *arguments)
    assert (status > 0, printed, error.startswith("knowtree: ")) == (True, "", True)


def test_the_second_opinion_sees_what_a_parser_leaves_out():
    page = b"<nav>Opening hours</nav><script>var x</script><p>The seal</p><p>is red.</p>"
    assert raw.text(page, "html").split() == "Opening hours The seal is red.".split()
    assert raw.text(files.pdf([files.text("The seal is red.", 700)]), "pdf").strip() == "The seal is red."
    word = files.zipped({"word/document.xml": "<d><p><r>The se</r><r>al</r></p><p>is red.</p></d>"})
    assert raw.text(word, "docx").split() == "The seal is red.".split()
