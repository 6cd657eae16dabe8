"""Which of a node's nearest neighbours become its candidates."""

from collections.abc import Sequence

from knowtree.shared.text import has_han

NEAREST = 3
MIN_COSINE = 0.6
FURTHER = 8  # places past the nearest, among which a translation is looked for


def chosen(question: str, hits: Sequence[tuple[int, str]], nearest: int) -> list[int]:
    """`hits` are ids and questions, closest first. A card's own language can crowd its translation out."""
    foreign = [id for id, other in hits[: nearest + FURTHER] if has_han(other) != has_han(question)]
    return list(dict.fromkeys([*(id for id, _ in hits[:nearest]), *foreign[: min(2, nearest)]]))
