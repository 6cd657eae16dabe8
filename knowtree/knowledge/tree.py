"""Build the tree from a snapshot: merged cards, their topics, and the edges between them."""

from collections import defaultdict
from collections.abc import Mapping

from knowtree.knowledge.topics import place
from knowtree.shared.tree import Branch, Card, Edge, Leaf, Occurrence, Snapshot, Topic, Tree, Wording
from knowtree.shared.types import Relation


def build(snapshot: Snapshot) -> Tree:
    nodes = snapshot.nodes
    clusters: dict[int, list[Occurrence]] = defaultdict(list)
    for occurrence in snapshot.occurrences:
        clusters[nodes[occurrence.card].leader].append(occurrence)
    for occurrences in clusters.values():
        occurrences.sort(key=lambda occurrence: nodes[occurrence.card].rank)  # the leader's come first
    placed = place(snapshot, {leader: occurrences[0] for leader, occurrences in clusters.items()})

    def wording(card: int) -> Wording:
        return Wording(nodes[card].key, nodes[card].node.question, nodes[card].node.answer)

    topics: dict[str, Topic] = {}
    cards: dict[int, Card] = {}
    for leader, occurrences in clusters.items():
        own, *merged = map(wording, dict.fromkeys(occurrence.card for occurrence in occurrences))
        topic = placed[occurrences[0].source.document, occurrences[0].topic]
        topics.setdefault(topic.id, topic)
        sources = tuple(dict.fromkeys(occurrence.source for occurrence in occurrences))
        cards[leader] = Card(own.id, topic.id, own.question, own.answer, sources, tuple(merged))

    first: dict[tuple[str, int], Occurrence] = {}
    for leader, occurrences in clusters.items():
        for occurrence in occurrences:
            first.setdefault((occurrence.source.document, leader), occurrence)
    leaves: dict[tuple[str, Topic], list[Leaf]] = defaultdict(list)
    for occurrence in snapshot.occurrences:
        document, leader = occurrence.source.document, nodes[occurrence.card].leader
        if first[document, leader] is occurrence:
            leaves[document, placed[document, occurrence.topic]].append(
                Leaf(cards[leader].id, wording(occurrence.card))
            )

    return Tree(
        snapshot.documents,
        tuple(topics.values()),
        tuple(cards.values()),
        _edges(snapshot, cards),
        tuple(Branch(document, topic, tuple(found)) for (document, topic), found in leaves.items()),
    )


def _edges(snapshot: Snapshot, cards: Mapping[int, Card]) -> tuple[Edge, ...]:
    """Verdicts follow their cards into clusters. A conflict outranks any other link."""
    documents = {card.id: {source.document for source in card.sources} for card in cards.values()}
    conflicts: dict[tuple[str, ...], bool] = defaultdict(bool)
    for ends, relation in snapshot.links.items():
        leaders = {snapshot.nodes[end].leader for end in ends if end in snapshot.nodes}
        if len(leaders) == 2 and leaders <= cards.keys():
            conflicts[tuple(sorted(cards[leader].id for leader in leaders))] |= relation is Relation.CONFLICT
    return tuple(
        Edge(a, b, "conflict" if conflict else "related", "document" if documents[a] & documents[b] else "kb")
        for (a, b), conflict in sorted(conflicts.items())
    )
