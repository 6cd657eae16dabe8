"""Cut a chunk into passages, and those into windows small enough for the embedder to read whole."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from math import ceil

from knowtree.shared.batches import batches
from knowtree.shared.text import count_tokens
from knowtree.shared.types import Sentence

WINDOW_TOKENS = 130
MAX_WINDOWS = 4


def cut(sentences: Sequence[Sentence]) -> Iterator[list[range]]:
    """Each passage's windows. Every sentence is in one, and none crosses a heading or a table's edge.

    A passage is a paragraph, a part of a long one, or as many short ones as fit in one window.
    """
    ends = list(accumulate((count_tokens(sentence.text) for sentence in sentences), initial=0))
    for _, section in groupby(range(len(sentences)), lambda n: (sentences[n].headings, sentences[n].columns)):
        start, *others = section
        end = start + 1 + len(others)
        for first, last in pairwise([start, *(n for n in others if sentences[n].opens), end]):
            if first > start and ends[last] - ends[start] > WINDOW_TOKENS:
                yield from batches(_windows(start, first, ends), MAX_WINDOWS)
                start = first
        yield from batches(_windows(start, end, ends), MAX_WINDOWS)


def firsts(sentences: Sequence[Sentence]) -> list[int]:
    """For each sentence, the first of its passage."""
    return [windows[0].start for windows in cut(sentences) for window in windows for _ in window]


def _windows(start: int, end: int, ends: Sequence[int]) -> Iterator[range]:
    """Of about one size. A sentence goes to the one in which its middle lies."""
    size = max(1, ends[end] - ends[start])
    count = ceil(size / WINDOW_TOKENS)

    def window_of(n: int) -> int:
        return min(count - 1, (ends[n] + ends[n + 1] - 2 * ends[start]) * count // (2 * size))

    for _, group in groupby(range(start, end), window_of):
        members = list(group)
        yield range(members[0], members[-1] + 1)
