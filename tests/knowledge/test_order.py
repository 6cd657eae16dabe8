from hypothesis import given
from hypothesis import strategies as st

from knowtree.knowledge.order import learning_order
from knowtree.knowledge.refd import builds_on
from knowtree.shared.tree import Wording
from knowtree.shared.types import Node

WORDS = "gluten starter crumb crust steam yeast".split()


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.lists(st.sampled_from(WORDS), max_size=3)), max_size=8))
def test_every_card_comes_once_even_if_they_build_on_each_other_in_a_circle(said):
    cards = {
        str(n): Wording("", f"What is {term}?", " ".join(["Bread", *uses]))
        for n, (term, uses) in enumerate(said)
    }
    assert sorted(learning_order(cards, dict.fromkeys(cards, (*cards, "elsewhere")))) == sorted(cards)
    assert list(learning_order(cards, {})) == list(cards)


def test_a_long_chain_is_learnt_from_its_foot():
    cards = {str(n): Wording("", f"What is t{n}x?", f"A kind of t{n + 1}x") for n in range(2000)}
    assert list(learning_order(cards, {id: [str(int(id) + 1)] for id in cards})) == list(reversed(cards))


def test_the_direction_holds_in_chinese():
    term, use = (
        Node("什么是面筋？", "能留住气体的蛋白质网络"),
        Node("黑麦面包为什么紧实？", "它形成的面筋很少"),
    )
    assert (builds_on(use, term), builds_on(term, use)) == (True, False)
