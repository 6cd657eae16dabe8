"""How good one extraction reply is, against the reference cards of its chunk."""

from collections import Counter
from dataclasses import dataclass

from knowtree.evaluation.reviewers import Reviewer
from knowtree.knowledge.cleaning import supports
from knowtree.knowledge.topics import SMALL
from knowtree.prompts import replies
from knowtree.prompts.extraction import ExtractionReply
from knowtree.prompts.replies import Shape
from knowtree.shared.errors import BadReply
from knowtree.shared.types import Draft
from knowtree.training.examples import ExtractExample

INVALID = -1.0
MORE_CARDS = 1.3  # times the reference's, before more cards cost


@dataclass(frozen=True)
class Rewards:
    recall: float
    accuracy: float
    structure: float

    @property
    def total(self) -> float:
        return 0.5 * self.recall + 0.3 * self.accuracy + 0.2 * self.structure


def strictly(text: str, shape: type[Shape]) -> Shape | None:
    """Serving mends fences and stray commas. Here a reply that needs mending is invalid."""
    try:
        reply, mended = replies.read(text, shape)
    except BadReply:
        return None
    return None if mended else reply


def rewards(text: str, example: ExtractExample, reviewer: Reviewer) -> Rewards | None:
    """None for invalid JSON."""
    reply = strictly(text, ExtractionReply)
    if reply is None:
        return None
    sentences, title = example.chunk.sentences, example.outline.title
    citable = {n for n, sentence in enumerate(sentences) if sentence.citable}
    offered = [
        Draft(topic.name, card.q, card.a, tuple(n - 1 for n in card.s))
        for topic in reply.topics
        for card in topic.cards
    ]
    if not offered or not example.drafts:
        right = float(len(offered) == len(example.drafts))
        return Rewards(right, right, right)

    # A card counts once however often it is written, and not at all without a place in the text.
    distinct = {draft.question: draft for draft in offered if draft.question and draft.answer}.values()
    cited = [draft for draft in distinct if draft.cites and citable.issuperset(draft.cites)]
    supported = sum(grade.supported for grade in reviewer.grades(example.outline, example.chunk, cited))
    quoted = sum(supports([sentences[n] for n in d.cites], d.question, d.answer, title) for d in cited)
    cards = [draft.node for draft in cited]
    covered = sum(reviewer.covers(draft.node, cards, together=False) for draft in example.drafts)

    sizes = Counter(draft.topic for draft in offered)
    placed = sum(size for name, size in sizes.items() if name and (size > SMALL or len(sizes) == 1))
    return Rewards(
        recall=covered / len(example.drafts),
        accuracy=(0.7 * supported + 0.3 * quoted) / len(offered),
        structure=min(1.0, MORE_CARDS * len(example.drafts) / len(offered)) ** 2
        * (0.5 + 0.5 * placed / len(offered)),
    )
