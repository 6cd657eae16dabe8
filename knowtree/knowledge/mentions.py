"""A chunk's drafts become nodes, each with the place where it occurs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from knowtree.shared.text import unwrap
from knowtree.shared.types import Chunk, Draft, Kind, Mention, Node, Vectors

QUESTIONS_PER_TOPIC = 5


def mentions(chunk: Chunk, drafts: Sequence[Draft]) -> list[Mention]:
    """Topics first, then cards in the order of the text. A card has a mention per quote."""
    drafts = sorted(drafts, key=lambda draft: draft.cites[0])
    questions: dict[str, list[str]] = defaultdict(list)
    citing: dict[int, list[Node]] = defaultdict(list)
    for draft in drafts:
        questions[draft.topic].append(unwrap(draft.question))
        for index in draft.cites:
            citing[index].append(draft.node)
    topics = {
        name: Node(name, "\n".join(asked[:QUESTIONS_PER_TOPIC]), Kind.TOPIC)
        for name, asked in questions.items()
    }

    found = [Mention(topic) for topic in topics.values()]
    for draft in drafts:
        card = draft.node
        builds_on = tuple(other for index in draft.builds_on for other in citing[index][:2] if other != card)
        for run in _runs(chunk, draft.cites):
            quote = unwrap("\n".join(chunk.sentences[n].text for n in run))
            found.append(Mention(card, topics[draft.topic], quote, chunk.sentences[run[0]].page, builds_on))
    return found


def vectors_of(
    found: Sequence[Mention], known: Mapping[Node, Vectors], embed: Callable[[Sequence[str]], Vectors]
) -> dict[Node, Vectors]:
    """For those of a chunk's nodes that are not known yet."""
    new = [node for node in dict.fromkeys(mention.node for mention in found) if node not in known]
    vectors = dict(zip(new, embed([node.embedded_text for node in new]), strict=True))
    for topic in (node for node in new if node.kind is Kind.TOPIC):
        cards = dict.fromkeys(mention.node for mention in found if mention.topic == topic)
        vectors[topic] = topic_vector(vectors[topic], [known[c] if c in known else vectors[c] for c in cards])
    return vectors


def topic_vector(name: Vectors, cards: Sequence[Vectors]) -> Vectors:
    """From its name and its first cards. The cards weigh more: namesakes must stay apart."""
    content = np.sum(cards[:QUESTIONS_PER_TOPIC], axis=0)
    mixed = name + 2 * content / np.linalg.norm(content)
    return np.asarray(mixed / np.linalg.norm(mixed), dtype=np.float32)


def _runs(chunk: Chunk, cites: Sequence[int]) -> Iterator[list[int]]:
    """Only sentences that follow each other in one paragraph make one verbatim quote."""
    run = [cites[0]]
    for index in cites[1:]:
        if index == run[-1] + 1 and not chunk.sentences[index].opens:
            run.append(index)
        else:
            yield run
            run = [index]
    yield run
