"""Review: the schedule, and what happens to a card's history as the tree changes."""

from datetime import UTC, datetime, timedelta

import fsrs
import pytest

from knowtree import KnowledgeBase
from knowtree.library import studying
from knowtree.shared.errors import NotFound, UsageError
from tests.remains import holders
from tests.samples import deck
from tests.stores import on_both_databases, on_both_databases_and_over_http

START = datetime(2027, 1, 4, tzinfo=UTC)
WHERE, REWORDED = ("Where is the red valve?", "By the door"), ("The red valve is where?", "By the door")
OLD, NEW = ("The valve closes below ____.", "4 MPa"), ("The valve closes below ____.", "5 MPa")


@pytest.fixture(autouse=True)
def wait(monkeypatch):
    """The clock stands still but for this."""
    clock = [START]
    monkeypatch.setattr(studying, "now", lambda: clock[0])
    return lambda **span: clock.insert(0, clock[0] + timedelta(**span))


@pytest.fixture
def give(kb, write):
    return lambda name, *cards: kb.import_cards(write(f"{name}.jsonl", deck(*cards)))


def learn(kb, grade="easy", **scope):
    card = kb.lesson(**scope).card
    kb.review(card.id, grade)
    return card


def counts(kb, **scope):
    lesson = kb.lesson(**scope)
    return lesson.due, lesson.new, lesson.later


@on_both_databases_and_over_http
def test_a_card_comes_back_when_fsrs_and_its_button_say(kb, give, wait):
    give("a", WHERE)
    expected, now = fsrs.Card(card_id=1), START
    for number, grade in enumerate(("good", "good", "again", "hard", "easy")):
        card = kb.lesson().card
        scheduled = kb.review(card.id, grade)
        expected, _ = fsrs.Scheduler(enable_fuzzing=False).review_card(
            expected, fsrs.Rating[grade.title()], now
        )
        assert (card.reviews, scheduled.due) == (number, expected.due)
        wait(seconds=card.intervals[grade] - 1)
        assert (kb.lesson().card, kb.lesson().next_due) == (None, expected.due)
        wait(seconds=1)
        now = expected.due


@on_both_databases_and_over_http
def test_a_grade_can_be_taken_back_and_a_repeated_request_counts_once(kb, give):
    give("a", WHERE)
    card = kb.lesson().card
    first = kb.review(card.id, "good")
    assert kb._backend.grade(card.id, "easy", 0) == first
    kb.review(card.id, "easy")
    assert (kb.undo_review(card.id), kb._backend.grade(card.id, None, 2)) == (first, first)
    kb.undo_review(card.id)
    assert kb.lesson().card == card
    with pytest.raises(UsageError, match="again, hard, good, easy"):
        kb.review(card.id, "fine")


def test_due_cards_come_before_new_ones_and_a_scope_has_its_documents_wording(kb, give, wait):
    give("a", (*WHERE, "Valves"), (*OLD, "Valves"))
    give("b", (*REWORDED, "Places"), ("Who owns it?", "The town", "Places"))
    assert learn(kb, "again", document="b.jsonl").question == REWORDED[0]
    assert (counts(kb), counts(kb, topic="Valves"), kb.lesson(new=False).card) == ((0, 2, 1), (0, 1, 1), None)
    wait(minutes=1)
    assert kb.lesson().card.question == WHERE[0]
    with pytest.raises(NotFound, match="no topic is called Pumps"):
        kb.lesson(topic="Pumps")


def test_a_term_is_learnt_before_the_card_that_uses_it(kb, give, monkeypatch):
    monkeypatch.setattr("simulator.replies.relation", lambda a, b: "related")
    uses = ("Why is scoring done with a wet blade?", "So that dough does not stick")
    give("a", uses, ("What is scoring?", "Cutting the dough with a blade"), ("Who owns it?", "The town"))
    assert [learn(kb).question for _ in range(3)] == ["What is scoring?", uses[0], "Who owns it?"]


@on_both_databases
def test_history_survives_a_merge_a_split_and_the_leaders_removal(kb, give, wait):
    give("a", WHERE)
    first = learn(kb)
    give("b", REWORDED)
    assert counts(kb) == (0, 0, 1)
    kb.remove("a.jsonl")
    assert counts(kb) == (0, 0, 1)
    kb.restore("a.jsonl")
    wait(days=30)
    assert learn(kb).reviews == 1
    kb.split_card(first.id)
    assert counts(kb) == (0, 0, 2)


def test_cards_that_are_merged_by_hand_pool_their_histories(kb, give, wait):
    give("a", WHERE, ("Who owns it?", "The town"))
    one = learn(kb)
    wait(hours=1)
    kb.merge_cards(learn(kb).id, one.id)
    wait(days=30)
    assert (counts(kb), kb.lesson().card.reviews, kb.lesson().card.was) == ((1, 0, 0), 2, None)


@on_both_databases_and_over_http
def test_a_changed_answer_is_due_at_once_and_says_what_it_was(kb, give):
    give("a", OLD, WHERE)
    learn(kb), learn(kb)
    give("a", NEW, REWORDED)
    assert counts(kb) == (1, 0, 1)
    card = learn(kb)
    assert (card.answer, card.was.answer, card.reviews, counts(kb)) == ("5 MPa", "4 MPa", 1, (0, 0, 2))
    kb.rollback("a.jsonl")
    card = learn(kb)
    assert (card.answer, card.was.answer, card.reviews) == ("4 MPa", "5 MPa", 2)
    edit = kb.edit_card(card.id, answer="4 mPa")
    assert kb.lesson().card.was.answer == "4 MPa"
    kb.undo(edit.number)
    assert counts(kb) == (0, 0, 2)


def test_a_changed_figure_in_the_question_is_a_change_too(kb, give):
    give("a", ("What closes below 4 MPa?", "The red valve"))
    learn(kb)
    give("a", ("What closes below 5 MPa?", "The red valve"))
    assert kb.lesson().card.was.question == "What closes below 4 MPa?"


def test_two_cards_that_have_come_by_one_note_do_not_keep_each_other_due(kb, give):
    give("a", OLD)
    learn(kb)
    give("a", NEW)
    learn(kb)
    give("a", OLD, NEW)
    assert counts(kb) == (0, 0, 2)
    assert len(set(kb._backend.view().notes.values())) == 2


@on_both_databases
def test_reviews_are_in_a_backup_and_go_with_a_purge(kb, give, tmp_path):
    give("a", ("What is zorblatt?", "A secret"), WHERE)
    give("b", REWORDED)
    learn(kb), learn(kb)
    kb.backup(tmp_path / "kb.zip")
    kb.purge("a.jsonl")
    assert (holders("zorblatt"), counts(kb)) == ([], (0, 0, 1))
    with KnowledgeBase("copy") as copy:
        copy.restore_backup(tmp_path / "kb.zip")
        assert counts(copy) == (0, 0, 2)
