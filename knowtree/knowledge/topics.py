"""Each document's topics, with those judged the same made one and the small ones folded in."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from knowtree.knowledge.terms import terms
from knowtree.shared.text import digest
from knowtree.shared.tree import Document, Occurrence, Snapshot, Topic
from knowtree.shared.types import Vectors

SMALL = 2
ALIKE = 0.92


def place(snapshot: Snapshot, homes: Mapping[int, Occurrence]) -> dict[tuple[str, int], Topic]:
    """The topic that each document shows for each of its topic nodes.

    `homes` gives each cluster's first occurrence. A topic's size is the number of clusters at home in
    it, or for one that only repeats other documents, the number of cards that it shows.
    """
    named: dict[tuple[str, str], Topic] = {}
    wording: dict[tuple[str, str], Topic] = {}
    placed: dict[tuple[str, int], Topic] = {}
    shown: dict[str, list[Occurrence]] = defaultdict(list)
    for occurrence in snapshot.occurrences:
        source, node = occurrence.source.document, snapshot.nodes[occurrence.topic]
        identity = snapshot.nodes[node.leader].key
        topic = wording.setdefault((source, identity), Topic(identity, node.node.question))
        placed[source, occurrence.topic] = named.setdefault((source, node.node.question.casefold()), topic)
        shown[source].append(occurrence)

    at_home = Counter(placed[home.source.document, home.topic].id for home in homes.values())
    for document in snapshot.documents:
        own = {o.topic: placed[document.id, o.topic] for o in shown[document.id]}
        cards = Counter(
            topic for topic, _ in {(own[o.topic], snapshot.nodes[o.card].leader) for o in shown[document.id]}
        )
        sizes = {topic: at_home[topic.id] or cards[topic] for topic in own.values()}
        vectors = {
            topic: vector
            for node, topic in own.items()
            if (vector := snapshot.nodes[node].vector) is not None
        }
        folded = _fold(document, sizes, vectors)
        placed |= {(document.id, node): folded.get(topic, topic) for node, topic in own.items()}
    return placed


def _fold(
    document: Document, sizes: Mapping[Topic, int], vectors: Mapping[Topic, Vectors]
) -> dict[Topic, Topic]:
    small = [topic for topic, size in sizes.items() if size <= SMALL]
    large = [topic for topic, size in sizes.items() if size > SMALL]
    if not small or len(sizes) == 1:
        return {}
    titled = (topic for topic in sizes if topic.name == document.title)
    general = next(titled, Topic(digest("general", document.id)[:20], document.title))
    if not large:
        return dict.fromkeys(small, general)
    similarity = _stack(small, vectors) @ _stack(large, vectors).T
    nearest = {topic: large[int(row.argmax())] for topic, row in zip(small, similarity, strict=True)}
    # Under a wrong name a card misleads, and the title is never wrong.
    strays = [
        topic
        for topic, row in zip(small, similarity, strict=True)
        if topic == general or not (row.max() >= ALIKE or _narrows(topic, nearest[topic]))
    ]
    if general in large or sum(sizes[topic] for topic in strays) > SMALL:
        return nearest | dict.fromkeys(strays, general)
    return nearest


def _narrows(topic: Topic, wider: Topic) -> bool:
    return bool(terms(wider.name)) and terms(wider.name) <= terms(topic.name)


def _stack(topics: Sequence[Topic], vectors: Mapping[Topic, Vectors]) -> Vectors:
    return np.stack([vectors[topic] for topic in topics])
