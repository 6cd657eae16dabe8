"""Build the tree from a snapshot: merged cards, their topics, and the edges between them."""

from collections import defaultdict
from collections.abc import Mapping

from knowtree.knowledge.amendments import Amended
from knowtree.knowledge.topics import place
from knowtree.shared.tree import Branch, Card, Edge, Leaf, Occurrence, Snapshot, Topic, Tree, Wording
from knowtree.shared.types import Relation


def build(snapshot: Snapshot) -> Tree:
    nodes, amended = snapshot.nodes, Amended(snapshot.nodes, snapshot.amendments)
    leaders = amended.leaders
    # Topics are folded as if nothing had been edited, so that hiding one card moves no other.
    clusters = _clusters(snapshot, {id: shown.leader for id, shown in nodes.items()})
    placed = place(snapshot, {leader: occurrences[0] for leader, occurrences in clusters.items()})
    clusters = _clusters(snapshot, leaders) if snapshot.amendments else clusters

    def wording(card: int) -> Wording:
        node = amended.wordings.get(card, nodes[card].node)
        return Wording(nodes[card].key, node.question, node.answer)

    first: dict[tuple[str, int], Occurrence] = {}
    for leader, occurrences in clusters.items():
        for occurrence in occurrences:
            first.setdefault((occurrence.source.document, leader), occurrence)
    under = amended.rearranged({leaf: placed[leaf[0], one.topic] for leaf, one in first.items()})

    topics: dict[str, Topic] = {}
    cards: dict[int, Card] = {}
    for leader, occurrences in clusters.items():
        own, *merged = map(wording, dict.fromkeys(occurrence.card for occurrence in occurrences))
        topic = under[occurrences[0].source.document, leader]
        topics.setdefault(topic.id, topic)
        sources = tuple(dict.fromkeys(occurrence.source for occurrence in occurrences))
        cards[leader] = Card(own.id, topic.id, own.question, own.answer, sources, tuple(merged))

    leaves: dict[tuple[str, Topic], list[Leaf]] = defaultdict(list)
    for occurrence in snapshot.occurrences:
        leaf = occurrence.source.document, leaders.get(occurrence.card, 0)
        if first.get(leaf) is occurrence:
            leaves[leaf[0], under[leaf]].append(Leaf(cards[leaf[1]].id, wording(occurrence.card)))

    return Tree(
        snapshot.documents,
        tuple(topics.values()),
        tuple(cards.values()),
        _edges(snapshot, leaders, cards),
        tuple(Branch(document, topic, tuple(found)) for (document, topic), found in leaves.items()),
    )


def _clusters(snapshot: Snapshot, leaders: Mapping[int, int]) -> dict[int, list[Occurrence]]:
    """The leader's occurrences come first."""
    clusters: dict[int, list[Occurrence]] = defaultdict(list)
    for occurrence in snapshot.occurrences:
        if occurrence.card in leaders:
            clusters[leaders[occurrence.card]].append(occurrence)
    for occurrences in clusters.values():
        occurrences.sort(key=lambda one: (one.card != leaders[one.card], snapshot.nodes[one.card].rank))
    return clusters


def _edges(snapshot: Snapshot, leaders: Mapping[int, int], cards: Mapping[int, Card]) -> tuple[Edge, ...]:
    """Verdicts follow their cards into clusters. A conflict outranks any other link."""
    documents = {card.id: {source.document for source in card.sources} for card in cards.values()}
    ids = {id: cards[leader].id for id, leader in leaders.items() if leader in cards}
    conflicts: dict[tuple[str, str], bool] = defaultdict(bool)
    for (first, second), relation in snapshot.links.items():
        if (a := ids.get(first)) and (b := ids.get(second)) and a != b:
            conflicts[(a, b) if a < b else (b, a)] |= relation is Relation.CONFLICT
    return tuple(
        Edge(
            a,
            b,
            "conflict" if conflicts[a, b] else "related",
            "document" if documents[a] & documents[b] else "kb",
        )
        for a, b in sorted(conflicts)
    )
