"""Cut sentences into chunks where the topic changes.

Each gap between sentences is ranked by the text beside it alone, and a stretch that is too long is
cut at its best gap. An edit therefore leaves the cuts elsewhere in the document where they were.
"""

from collections.abc import Sequence
from itertools import accumulate, groupby, takewhile
from operator import eq
from zlib import crc32

from knowtree.knowledge.terms import terms
from knowtree.shared.text import count_tokens
from knowtree.shared.types import Chunk, Sentence

MAX_TOKENS = 4096
# Of the text that a model reads. With the prompt and the reply it fits a 4,096-token context.
TARGET_TOKENS = 1800
MIN_TOKENS = 300

_PARAGRAPH, _SENTENCE = 10, 11  # ranked after every level of heading


def cut(sentences: Sequence[Sentence]) -> list[Chunk]:
    sizes = [count_tokens(sentence.text) for sentence in sentences]
    total = list(accumulate(sizes, initial=0))
    read = list(accumulate((n * s.citable for n, s in zip(sizes, sentences, strict=True)), initial=0))
    ranks = _rank_gaps(sentences)

    chunks, stretches = [], [(0, len(sentences))]
    while stretches:
        start, end = stretches.pop()
        fits = read[end] - read[start] <= TARGET_TOKENS and total[end] - total[start] <= MAX_TOKENS
        if fits or end - start == 1:
            chunks.append(Chunk(tuple(sentences[start:end])))
            continue
        gaps = range(start + 1, end)
        roomy = [gap for gap in gaps if total[start] + MIN_TOKENS <= total[gap] <= total[end] - MIN_TOKENS]
        gap = min(roomy or gaps, key=ranks.__getitem__)
        stretches += [(gap, end), (start, gap)]
    return chunks


def _rank_gaps(sentences: Sequence[Sentence]) -> list[tuple[int, float, int]]:
    """For the gap before each sentence: higher headings first, then paragraphs that share least."""
    paragraph_of = list(accumulate(sentence.opens for sentence in sentences))
    vocabulary = {
        number: terms(" ".join(sentences[n].text for n in members))
        for number, members in groupby(range(len(sentences)), paragraph_of.__getitem__)
    }
    ranks = [(0, 0.0, 0)]
    for n in range(1, len(sentences)):
        before, after = sentences[n - 1], sentences[n]
        level, shared = _SENTENCE, 0.0
        if before.headings != after.headings:
            level = len(list(takewhile(bool, map(eq, before.headings, after.headings))))
        elif after.opens and after.kind == "prose":
            left, right = vocabulary[paragraph_of[n - 1]], vocabulary[paragraph_of[n]]
            # Smoothed, so that two short paragraphs do not pass for a change of topic.
            level, shared = _PARAGRAPH, (len(left & right) + 2) / (min(len(left), len(right)) + 4)
        # Where text repeats word for word, the index keeps the cuts from piling up at one end.
        repeat = str(n) if n > 1 and after.text in (before.text, sentences[n - 2].text) else ""
        ranks.append((level, round(shared, 1), crc32((after.text + repeat).encode())))
    return ranks
