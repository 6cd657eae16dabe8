import pytest

from knowtree.shared.errors import NotFound, UsageError
from tests.samples import deck
from tests.stores import on_both_databases_and_over_http

VALVE = ("Where does the red valve stand?", "By the door", "Parts")
AGAIN = ("The red valve does stand where?", "By the door", "Places")
PUMP = ("What pressure does the pump hold?", "0.4 MPa", "Parts")
TANK = ("Who owns the tank?", "The town", "Parts")
SEAL = ("What is the seal made of?", "Rubber", "Parts")
CARE = [
    (f"When is the {part} changed?", f"In {month}", "Care")
    for part, month in (("oil", "May"), ("belt", "June"), ("lamp", "July"))
]


@pytest.fixture
def upload(kb, write):
    return lambda name, *cards: kb.import_cards(write(f"{name}.jsonl", deck(*cards)), name)


def id_of(kb, card):
    return next(one.id for c in kb.tree().cards for one in (c, *c.merged_from) if one.question == card[0])


def shown(kb):
    """Each card's question, with its answer, its topic and how many wordings it has."""
    tree = kb.tree()
    names = {topic.id: topic.name for topic in tree.topics}
    assert (kb.status().cards, kb.check()) == (len(tree.cards), [])
    return {card.question: (card.answer, names[card.topic], 1 + len(card.merged_from)) for card in tree.cards}


@on_both_databases_and_over_http
def test_every_kind_of_edit_shows_survives_a_new_version_and_can_be_undone(kb, upload):
    upload("a", VALVE, PUMP, TANK, SEAL, *CARE)
    upload("b", AGAIN)
    before = kb.export()
    made = [
        kb.edit_card(id_of(kb, PUMP), question="How high is the pressure?"),
        kb.hide_card(id_of(kb, TANK)),
        kb.move_card(id_of(kb, VALVE), "Care"),
        kb.split_card(id_of(kb, AGAIN)),
        kb.merge_cards(id_of(kb, CARE[0]), id_of(kb, CARE[1])),
        kb.rename_topic("Care", "Upkeep"),
    ]
    edited = {
        "How high is the pressure?": ("0.4 MPa", "Parts", 1),
        VALVE[0]: ("By the door", "Upkeep", 1),
        AGAIN[0]: ("By the door", "Upkeep", 1),
        SEAL[0]: ("Rubber", "Parts", 1),
        CARE[1][0]: ("In June", "Upkeep", 2),
        CARE[2][0]: ("In July", "Upkeep", 1),
    }
    assert (shown(kb), kb.edits()) == (edited, made)

    upload("a", ("What is new?", "This", "Care"), *CARE, SEAL, TANK, PUMP, VALVE)
    assert shown(kb) == edited | {"What is new?": ("This", "Upkeep", 1)}
    kb.remove("a")
    kb.restore("a")
    kb.rollback("a")
    assert shown(kb) == edited

    for edit in made:
        kb.undo(edit.number)
    assert (len(shown(kb)), kb.edits()) == (before.count('"sources"'), [])
    with pytest.raises(NotFound, match="no edit has the number"):
        kb.undo(made[0].number)


def test_edits_follow_a_card_that_a_new_version_words_anew(kb, upload):
    upload("a", VALVE, PUMP, TANK)
    kb.edit_card(id_of(kb, VALVE), answer="By the front door")
    kb.hide_card(id_of(kb, TANK))
    upload("a", AGAIN, PUMP, ("Who owns the tank?", "The county", "Parts"))
    assert {question: answer for question, (answer, _, _) in shown(kb).items()} == {
        AGAIN[0]: "By the front door",
        PUMP[0]: "0.4 MPa",
    }


def test_an_old_correction_or_merge_never_hides_a_new_value(kb, upload):
    other = ("What is the limit?", "0.4 MPa", "Parts")
    upload("a", PUMP, other)
    kb.edit_card(id_of(kb, PUMP), question="How high is the pressure?", answer="4 bar")
    kb.merge_cards(id_of(kb, ("How high is the pressure?",)), id_of(kb, other))
    upload("a", (PUMP[0], "0.5 MPa", "Parts"), other)
    assert shown(kb) == {
        "How high is the pressure?": ("0.5 MPa", "Parts", 1),
        other[0]: ("0.4 MPa", "Parts", 1),
    }
    kb.rollback("a")
    assert [one.answer for one in kb.tree().cards[0].merged_from] == ["4 bar"]


def test_a_hidden_card_stays_hidden_when_another_document_repeats_it_or_its_own_goes(kb, upload):
    upload("a", VALVE, PUMP)
    upload("b", AGAIN)
    kb.hide_card(id_of(kb, VALVE))
    upload("c", ("Does the red valve stand where?", "By the door"))
    assert shown(kb).keys() == {PUMP[0]}
    kb.remove("a")
    assert (shown(kb), kb.tree().branches, kb.tree().edges) == ({}, (), ())


def test_splitting_a_card_parts_all_its_wordings(kb, upload):
    upload("a", VALVE, AGAIN, ("Does the red valve stand where?", "By the door"))
    kb.split_card(kb.tree().cards[0].id)
    assert [wordings for _, _, wordings in shown(kb).values()] == [1, 1, 1]


@pytest.mark.parametrize("store", ["sqlite", "http"], indirect=True)
def test_a_wrong_edit_is_refused_with_its_cause(kb, upload):
    upload("a", VALVE)
    card = id_of(kb, VALVE)
    for cause, error, call in [
        ("no card has the id", NotFound, lambda: kb.hide_card("nothing")),
        ("no topic is called", NotFound, lambda: kb.rename_topic("Nothing", "Name")),
        ("a question or an answer", UsageError, lambda: kb.edit_card(card, answer=" ")),
        ("a topic's name", UsageError, lambda: kb.move_card(card, "two\nlines")),
        ("one card already", UsageError, lambda: kb.merge_cards(card, card)),
        ("nothing has been merged", UsageError, lambda: kb.split_card(card)),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert kb.edits() == []
