"""Names, versions, removal and merging across documents."""

import json
import os

import pytest

from knowtree import KnowledgeBase
from knowtree.documents import limits
from knowtree.shared.errors import NotFound, UsageError
from tests.samples import article, deck
from tests.stores import on_both_databases_and_over_http

pytestmark = [on_both_databases_and_over_http, pytest.mark.usefixtures("store")]


def names(kb):
    return {document.name: document.version for document in kb.status().documents}


def actions(report):
    return [(change.action, change.name) for change in report.changes]


def test_a_document_is_named_under_its_folder_and_never_by_its_path(kb, write, monkeypatch):
    folder = write("notes/deep/a.md", article(1)).parent.parent
    write("notes/.git/b.md", article(2))
    monkeypatch.chdir(folder)
    assert actions(kb.add(".", write("elsewhere/c.md", article(3)))) == [
        ("added", "notes/deep/a.md"),
        ("added", "c.md"),
    ]


def test_the_same_file_again_costs_nothing(kb, server, write):
    path = write("notes/a.md", article(1))
    kb.add(path.parent)
    calls = len(server.exchanges)
    assert actions(kb.add(path)) == [("unchanged", "notes/a.md")]
    assert len(server.exchanges) == calls


def test_an_edit_is_a_new_version_and_extracts_only_its_own_chunk(kb, server, write):
    text = article(1, sections=5)
    kb.add(write("a.md", text))
    before = kb.tree()
    report = kb.add(
        write(
            "a.md",
            text.replace("## Part C\n", "## Part C\n\nA new sentence comes first.\n") + "\n## Part Z\n",
        )
    )
    assert actions(report) == [("updated", "a.md")]
    assert names(kb) == {"a.md": 2}
    assert len(server.prompts("extract")) == kb.usage().chunks_extracted == 5 + 1
    assert len({card.id for card in before.cards} - {card.id for card in kb.tree().cards}) <= 1


def test_a_new_version_leaves_nothing_of_the_old_one_in_the_tree(kb, write):
    kb.add(write("v1/manual.md", "The valve closes below 0.4 MPa."))
    kb.add(write("v2/other.txt", "The valve closes below 0.5 MPa."), name="manual.md")
    assert [card.answer for card in kb.tree().cards] == ["The valve closes below 0.5 MPa."]
    assert (names(kb), kb.tree().edges) == ({"manual.md": 2}, ())


def test_a_namesake_from_elsewhere_is_kept_beside_it(kb, write):
    first, second = write("x/README.md", article(1)), write("y/README.md", article(2))
    kb.add(first, second)
    kb.add(write("y/README.md", article(3)))
    assert names(kb) == {"README.md": 1, "README (2).md": 2}


def test_a_copy_is_recognised_and_cannot_later_replace_the_original(kb, write):
    kb.add(write("x/a.md", article(1)))
    assert actions(kb.add(write("y/a.md", article(1)))) == [("unchanged", "a.md")]
    assert actions(kb.add(write("y/a.md", article(2)))) == [("added", "a (2).md")]


def test_each_line_of_a_collection_is_a_document(kb, write):
    rows = [
        {"title": "Pumps", "text": "A pump moves the water."},
        {"title": "Pumps", "text": "A pump needs some oil."},
    ]
    rows += [{"id": 7, "title": "Valves", "text": "A valve stops the water."}, {"title": "No text"}]
    path = write("corpus.jsonl", "\n".join(map(json.dumps, rows)) + "\n\n{broken\n")
    report = kb.add(path)
    assert [(d.name, d.title) for d in kb.tree().documents] == [
        ("Pumps", "Pumps"),
        ("Pumps (2)", "Pumps"),
        ("7", "Valves"),
    ]
    assert [refusal.cause[:22] for refusal in report.refused] == [
        'line 4: "text": field ',
        "line 6: it is not vali",
    ]
    assert {change.action for change in kb.add(path).changes} == {"unchanged"}


def test_bad_files_are_named_with_their_cause_and_the_rest_go_on(kb, write, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    write("in/good.md", article(1, sections=1))
    write("in/empty.md", " \n")
    write("in/huge.txt", "word " * 30_000)
    write("in/song.mp3", b"ID3")
    write("in/binary.txt", bytes(range(256)) * 20)
    write("in/broken.pdf", b"%PDF-1.4 and no more")
    os.mkfifo(tmp_path / "in/pipe.md")
    report = kb.add(tmp_path / "in", tmp_path / "missing.md")

    causes = {refusal.name: refusal.cause for refusal in report.refused}
    causes |= {c.name: c.document.failures[0].error for c in report.changes if c.document.status == "failed"}
    expected = {
        "in/empty.md": "empty",
        "in/huge.txt": "larger than",
        "in/song.mp3": "not supported",
        "in/binary.txt": "binary",
        "in/broken.pdf": "not a valid PDF",
        "in/pipe.md": "not a regular file",
        "missing.md": "no such file",
    }
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items())
    assert report.cards > 0
    assert not report.ok


def test_an_unreadable_new_version_leaves_the_old_one_shown(kb, write):
    kb.add(write("a.md", article(1)))
    before = kb.export()
    document = kb.add(write("b.pdf", "not a PDF"), name="a.md").changes[0].document
    assert (document.status, document.version, document.shown_version) == ("failed", 2, 1)
    assert kb.export() == before


def test_the_card_that_the_user_has_stays_and_survives_its_document(kb, write):
    kb.import_cards(write("first.jsonl", deck(("Where does the red valve stand?", "By the door"))))
    kb.import_cards(write("second.jsonl", deck(("The red valve does stand where?", "By the door"))))
    kb.import_cards(write("third.jsonl", deck(("Does the red valve stand where?", "By the door"))))
    (card,) = kb.tree().cards
    assert (card.question[:5], len(card.merged_from), len(card.sources)) == ("Where", 2, 3)
    assert [branch.leaves[0].wording.question[:4] for branch in kb.tree().branches] == [
        "Wher",
        "The ",
        "Does",
    ]

    kb.remove("first.jsonl")
    (card,) = kb.tree().cards
    assert (card.question[:3], len(card.merged_from), len(card.sources)) == ("The", 1, 2)
    assert kb.check() == []


def test_identical_documents_share_their_cards_and_need_no_judge(kb, server, write):
    kb.add(write("a.md", article(1)))
    before, calls = kb.tree(), len(server.exchanges)
    document = kb.add(write("b.md", article(1))).changes[0].document
    assert document.merged == document.cards == len(before.cards) == len(kb.tree().cards)
    assert len(server.exchanges) == calls
    kb.remove("a.md")
    assert [card.id for card in kb.tree().cards] == [card.id for card in before.cards]


def test_no_judge_can_merge_cards_whose_numbers_differ(kb, write):
    kb.import_cards(write("old.jsonl", deck(("When does the valve close?", "Below 4 MPa"))))
    document = (
        kb.import_cards(write("new.jsonl", deck(("When does the valve close?", "Below 5 MPa"))))
        .changes[0]
        .document
    )
    assert (document.merged, document.conflicts) == (0, 1)
    assert [(edge.kind, edge.scope) for edge in kb.tree().edges] == [("conflict", "kb")]


def test_a_deck_with_a_bad_line_is_refused_whole(kb, write):
    report = kb.import_cards(write("deck.jsonl", deck(("Why?", "Because"), ("How?", " "))))
    assert [refusal.cause for refusal in report.refused] == ['line 2: "answer": it is empty']
    assert names(kb) == {}


def test_a_document_is_removed_by_id_name_or_unambiguous_base_name(kb, write, tmp_path):
    for number, name in enumerate(("in/x/a.md", "in/y/a.md", "in/b.md", "in/c.md")):
        write(name, article(number, sections=1))
    kb.add(tmp_path / "in")
    with pytest.raises(UsageError, match=r"in/x/a\.md or in/y/a\.md"):
        kb.remove("a.md")
    with pytest.raises(NotFound):
        kb.remove("%.md")
    for reference in (kb.status().documents[0].id, "c.md", "in/x/a.md"):
        kb.remove(reference)
    assert names(kb) == {"in/y/a.md": 1}
    assert [change.action for change in kb.add(tmp_path / "in").changes] == [
        "added",
        "added",
        "added",
        "unchanged",
    ]


def test_knowledge_bases_do_not_see_each_other(kb, write):
    kb.add(write("a.md", article(1)))
    with KnowledgeBase("other") as other:
        assert (other.tree().cards, other.usage().model_calls) == ((), 0)
        assert other.add(write("b.md", article(1))).changes[0].document.merged == 0
