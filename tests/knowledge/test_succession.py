from knowtree.knowledge.succession import successors
from knowtree.shared.types import Mention, Node, Relation

SENTENCE = "The boiler heats the water to {} degrees before the pump starts."


def card(question, answer, quote=""):
    return Mention(Node(question, answer), quote=quote)


def test_a_card_follows_the_one_from_its_source_sentence_and_not_its_neighbour():
    old = {
        1: card("What starts after the water is heated?", "The pump", SENTENCE.format(60)),
        2: card("How hot does the boiler make the water?", "60 degrees", SENTENCE.format(60)),
        3: card("Who owns the boiler?", "The town", "The town owns the boiler."),
    }
    new = {
        4: card("To what does the boiler heat the water?", "70 degrees", SENTENCE.format(70)),
        5: card("Who cleans the boiler?", "A sweep", "A sweep cleans the boiler in May."),
    }
    assert successors(old, new, {}) == {4: 2}


def test_the_judge_s_word_counts_across_languages_and_a_card_has_one_successor():
    old, new = (
        {1: card("Who owns it?", "The town")},
        {2: card("Who owns it?", "Nobody"), 3: card("归谁？", "镇上")},
    )
    assert successors(old, new, {}) == {2: 1}
    assert successors(old, new, {(1, 3): Relation.SAME}) == {3: 1}
