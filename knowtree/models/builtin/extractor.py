"""The built-in extractor. A card's words are its sentence's own, so it is faithful by construction."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, pairwise

from knowtree.documents.sentences import cells
from knowtree.models.builtin.blanks import Vocabulary, best_blank, normal
from knowtree.models.builtin.cues import CUES
from knowtree.models.builtin.definitions import definition, labelled, row_cards
from knowtree.models.builtin.naming import name_topics
from knowtree.models.builtin.phrases import is_term
from knowtree.models.builtin.statements import (
    Statement,
    after,
    names_something,
    says_what_it_names,
    standalone,
)
from knowtree.shared.languages import detect
from knowtree.shared.markup import Reading, read
from knowtree.shared.text import WORD, count_words, has_han
from knowtree.shared.types import Chunk, Draft, Extraction, Outline, Sentence

_SUMMARY = re.compile(r"summary|key points|takeaways|小结|总结|要点", re.IGNORECASE)
_ABOUT_CODE = re.compile(r"implementation|from scratch|实现", re.IGNORECASE)


class BuiltinExtractor:
    def extract(self, outline: Outline, chunk: Chunk) -> Extraction:
        readings = {n: read(s.text) for n, s in enumerate(chunk.sentences) if s.kind in ("prose", "item")}
        language = detect(" ".join(reading.text for reading in readings.values()))
        vocabulary = _vocabulary(outline.title, chunk, list(readings.values()), language)
        row_keys = Counter((s.columns, cells(s.text)[0]) for s in chunk.sentences if s.kind == "row")

        drafts: list[Draft] = []
        for n, (sentence, doubt) in enumerate(zip(chunk.sentences, _doubts(chunk, language), strict=True)):
            if n in readings:
                headings = (outline.title, *sentence.headings[-1:])
                choose = partial(best_blank, vocabulary=vocabulary, headings=headings, doubt=doubt)
                cards = _cards(
                    n, sentence, readings, _language(readings[n].text, language), vocabulary, choose
                )
                drafts += islice((Draft("", *card, cites) for card, cites in cards if card), 1)
            elif sentence.kind == "row" and row_keys[sentence.columns, cells(sentence.text)[0]] == 1:
                drafts += (Draft("", *card, (n,)) for card in row_cards(sentence, outline.title))
        return Extraction(tuple(name_topics(drafts, chunk, outline.title, language)))


def _cards(
    n: int,
    sentence: Sentence,
    readings: Mapping[int, Reading],
    language: str,
    vocabulary: Vocabulary,
    choose: Callable[[Statement], tuple[str, str] | None],
) -> Iterator[tuple[tuple[str, str] | None, tuple[int, ...]]]:
    """Ways to make a card of sentence `n`, the best first, each with the sentences that it cites."""
    yield labelled(readings[n], sentence, language), (n,)
    if naming := names_something(readings[n], language):
        if says_what_it_names(naming):
            yield choose(naming), (n,)
        elif not sentence.opens and n - 1 in readings and (both := after(readings[n - 1], naming)):
            yield choose(both), (n - 1, n)
    for statement in standalone(readings[n], language):
        yield definition(statement, vocabulary) or choose(statement), (n,)


def _doubts(chunk: Chunk, language: str) -> Iterator[float]:
    """Sentences inside a worked example, or that walk through a listing, seldom hold in general."""
    sentences = chunk.sentences
    for start, end in pairwise([*(n for n, s in enumerate(sentences) if s.opens or n == 0), len(sentences)]):
        by_listing = any(s.kind == "code" for s in sentences[max(0, start - 1) : end + 1])
        about_code = any(map(_ABOUT_CODE.search, sentences[start].headings)) and any(
            s.kind == "code" for s in sentences
        )
        in_example = False
        for sentence in sentences[start:end]:
            doubt = 0.9 * in_example + 0.7 * about_code + by_listing * (0.9 if "`" in sentence.text else 0.2)
            yield doubt - 0.5 * any(map(_SUMMARY.fullmatch, sentence.headings[-1:]))
            in_example |= bool(CUES[language].example.search(sentence.text))


def _language(text: str, of_chunk: str) -> str:
    """One sentence is too short to tell alphabetic languages apart, but Han characters are plain."""
    return of_chunk if has_han(text) == (of_chunk == "zh") else detect(text)


def _vocabulary(title: str, chunk: Chunk, readings: Sequence[Reading], language: str) -> Vocabulary:
    headings = {title, *(heading for sentence in chunk.sentences for heading in sentence.headings)}
    stressed = (Statement(reading.text, language, reading.emphasis, follows=False) for reading in readings)
    emphasised = {s.text[start:end] for s in stressed for start, end in s.emphasis if is_term(s, start, end)}
    marked = {normal(term) for term in headings | emphasised if len(term) > 2 and count_words(term) <= 5}
    lower_case = {word for reading in readings for word in WORD.findall(reading.text) if word.islower()}
    return Vocabulary(
        f" {' | '.join(normal(reading.text) for reading in readings)} ", marked - {""}, lower_case
    )
