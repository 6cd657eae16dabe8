"""Make a chunk's passages, with the names and the hashes by which search finds them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from knowtree.documents import passages
from knowtree.knowledge.keywords import Field, hashed, is_function_word, keywords, tokens, unqualified
from knowtree.models.builtin.names import names_in, subjects_of
from knowtree.shared.markup import plain
from knowtree.shared.text import unwrap
from knowtree.shared.types import Chunk, Passage, Sentence


def passages_of(title: str, chunk: Chunk) -> Iterator[tuple[Passage, Counter[int]]]:
    title = title if re.search(r"\b[^\W\d]{2,}\b", title) else ""  # scan0001 says nothing
    is_data = all(sentence.kind == "row" for sentence in chunk.sentences) and not chunk.sentences[0].opens
    for windows in passages.cut(chunk.sentences):
        sentences = chunk.sentences[windows[0].start : windows[-1].stop]
        first = sentences[0]
        readings = [
            sentence.text if sentence.kind == "code" else plain(sentence.text) for sentence in sentences
        ]
        context = " > ".join(filter(None, (title, *first.headings[-2:], " | ".join(first.columns))))
        opening = readings[0] if first.kind == "prose" and first.opens else ""
        subjects = subjects_of(title, "".join(first.headings[-1:]), opening)
        names = names_in("\n".join(r for r, s in zip(readings, sentences, strict=True) if s.kind != "code"))
        texts = tuple(_joined(chunk.sentences[window.start : window.stop]) for window in windows)
        # Rows of data are found by their words. A vector for every few would take hours, and add little.
        texts = ("\n".join(texts),) if is_data else texts
        passage = Passage(windows[0].start, context, texts, first.page, tuple(names), tuple(subjects))
        yield passage, hashes_of(" ".join([context, *readings])) + _name_hashes(passage)


def hashes_of(text: str) -> Counter[int]:
    return Counter(map(partial(hashed, Field.KEYWORD), keywords(text)))


def embedded_texts(passage: Passage) -> list[str]:
    return [": ".join(filter(None, (passage.context[:200], plain(window)))) for window in passage.windows]


def _name_hashes(passage: Passage) -> Counter[int]:
    """A word of a subject is stored with the number of words in the shortest subject that has it."""
    found = Counter({hashed(Field.NAME, *tokens(name)): 1 for name in passage.names})
    for subject in passage.subjects:
        found[hashed(Field.SUBJECT, *tokens(subject))] = 1
    for subject in passage.subjects[:1]:
        words = {word for word in tokens(unqualified(subject)) if not is_function_word(word)}
        found.update({hashed(Field.SUBJECT_WORD, word): len(words) for word in words})
    return found


def _joined(sentences: Iterable[Sentence]) -> str:
    lines: list[str] = []
    for sentence in sentences:
        if lines and not sentence.opens and sentence.kind not in ("row", "code"):
            lines[-1] = unwrap(f"{lines[-1]}\n{sentence.text}")
        else:
            lines.append(sentence.text)
    return "\n".join(lines)
