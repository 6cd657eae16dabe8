"""Which of a node's nearest neighbours, and of the cards that RefD finds for it, become its candidates."""

from collections.abc import Sequence

from knowtree.shared.text import has_han

NEAREST = 3
MIN_COSINE = 0.6
FURTHER = 8  # places past the nearest, among which a translation is looked for
# Among many documents some card always shares a word. Below this cosine that is hardly ever more than chance.
MIN_COSINE_ELSEWHERE = 0.4


def chosen(question: str, hits: Sequence[tuple[int, str]], nearest: int) -> list[int]:
    """`hits` are ids and questions, closest first. A card's own language can crowd its translation out."""
    foreign = [id for id, other in hits[: nearest + FURTHER] if has_han(other) != has_han(question)]
    return list(dict.fromkeys([*(id for id, _ in hits[:nearest]), *foreign[: min(2, nearest)]]))
