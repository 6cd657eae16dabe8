from hypothesis import given
from hypothesis import strategies as st

from knowtree.knowledge.clusters import choose_leaders, neighbourhoods, open_questions
from knowtree.knowledge.refd import key_terms, strongest
from knowtree.knowledge.terms import terms
from knowtree.shared.types import Node, Relation, pair

SAME, CONFLICT, NONE = Relation.SAME, Relation.CONFLICT, Relation.NONE
pairs = (
    st.tuples(st.integers(0, 14), st.integers(0, 14))
    .filter(lambda ends: ends[0] != ends[1])
    .map(lambda ends: pair(*ends))
)


def test_same_does_not_chain_until_the_leader_is_asked():
    verdicts = {(1, 2): SAME, (2, 3): SAME}
    leaders = choose_leaders([1, 2, 3], verdicts)
    assert (leaders, open_questions(leaders, verdicts)) == ({1: 1, 2: 1, 3: 3}, {(1, 3)})
    assert open_questions(leaders, {**verdicts, (1, 3): NONE}) == set()
    assert choose_leaders([1, 2, 3], {**verdicts, (1, 3): SAME}) == {1: 1, 2: 1, 3: 1}


@given(st.permutations(range(15)), st.dictionaries(pairs, st.sampled_from([SAME, SAME, CONFLICT, NONE])))
def test_members_follow_an_earlier_leader_by_a_verdict_and_never_conflict(order, verdicts):
    leaders = choose_leaders(order, verdicts)
    for node, leader in leaders.items():
        assert leaders[leader] == leader
        assert node == leader or (
            verdicts[pair(node, leader)] is SAME and order.index(leader) < order.index(node)
        )
    assert not any(leaders[a] == leaders[b] for (a, b), relation in verdicts.items() if relation is CONFLICT)


@given(st.sets(pairs), st.integers(1, 12))
def test_neighbourhoods_hold_every_pair_once(wanted, size):
    batches = neighbourhoods(wanted, size)
    assert sorted(one for batch in batches for one in batch) == sorted(wanted)
    assert [len(batch) for batch in batches[:-1]] == [size] * (len(batches) - 1)


def test_a_neighbourhood_keeps_to_cards_that_it_has_printed():
    odd, even = [(1, 3), (1, 5), (3, 5)], [(2, 4), (2, 6), (4, 6)]
    assert [sorted(batch) for batch in neighbourhoods(odd + even, 3)] == [odd, even]


def test_terms_are_stems_bigrams_and_symbols():
    assert terms(r"What are the Weights of $\mathbf{w} + \lambda$? 什么是相对优势") == {
        "weight",
        r"\lambda",
        "相对",
        "对优",
        "优势",
    }


def test_refd_drops_a_documents_common_terms_but_not_in_a_short_one():
    cards = [
        Node(f"What is GRPO's {part}?", "It varies")
        for part in ("loss", "reward", "baseline", "clip", "group")
    ]
    assert key_terms(cards)[0] == {"loss"}
    assert key_terms(cards[:2])[0] == {"grpo", "loss"}


def test_refd_looks_both_ways_and_ranks_by_shared_terms():
    asked_by, used_by = {"advantage": [2, 3], "relative": [2], "loss": [1]}, {"loss": [1, 4]}
    assert strongest(1, ["loss"], ["relative", "advantage"], asked_by, used_by, 3) == [2, 3, 4]
