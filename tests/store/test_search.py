import faiss
import numpy as np
import pytest
from sqlalchemy import update

from knowtree.shared.types import Kind, Node
from knowtree.store import bases, nodes, postings, tables, tenants, view
from knowtree.store.postings import PER_TERM, Posting
from knowtree.store.vectors import VectorIndex
from tests.stores import on_both_databases

pytestmark = on_both_databases


@pytest.fixture
def transaction(database):
    """A hundred cards, in the order of their ids, along an arc."""
    with database.write() as transaction:
        bases.create(transaction, tenants.create_local(transaction), "kb")
        nodes.add(
            transaction,
            1,
            {Node(str(n), "a"): np.array([np.cos(n / 50), np.sin(n / 50)]) for n in range(100)},
        )
        view.admit(transaction, 1, dict.fromkeys(range(1, 101), ()))
        yield transaction


def test_the_index_sees_only_live_nodes_up_to_a_position(transaction):
    index = VectorIndex()

    def nearest(up_to):
        query = np.array([[np.cos(2), np.sin(2)]], dtype=np.float32)
        return [id for id, _ in index.nearest(transaction, 1, Kind.CARD, query, 3, up_to)[0]]

    assert (nearest(2), nearest(100), nearest(50)) == ([2, 1], [100, 99, 98], [50, 49, 48])
    transaction.execute(update(tables.node).where(tables.node.c.id > 20).values(position=None))
    assert nearest(100) == [20, 19, 18]
    view.admit(transaction, 1, {90: ()})
    assert (nearest(100), nearest(101)) == ([20, 19, 18], [90, 20, 19])


def test_a_search_leaves_the_thread_count_as_it_found_it(transaction):
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(3)
    VectorIndex().nearest(transaction, 1, Kind.CARD, np.ones((1, 2), dtype=np.float32), 3, 100)
    after = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(before)
    assert after == 3


def test_a_term_keeps_only_its_newest_postings(transaction):
    postings.add(
        transaction, 1, [Posting("rare", True, 1, 1), *(Posting("common", True, n, n) for n in range(1, 101))]
    )
    found = postings.find(transaction, 1, ["common", "rare"], in_answer=True, up_to=100)
    assert (sorted(found["common"]), found["rare"]) == (list(range(101 - PER_TERM, 101)), [1])
