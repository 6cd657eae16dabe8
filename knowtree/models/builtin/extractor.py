"""The built-in extractor. A card's words are its sentence's own, so it is faithful by construction."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, pairwise

from knowtree.documents.sentences import cells
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.blanks import Vocabulary, best_blank, normal
from knowtree.models.builtin.cues import cues_of, word_list
from knowtree.models.builtin.definitions import definition, labelled, named_formula, row_cards
from knowtree.models.builtin.naming import SUMMARY, name_topics
from knowtree.models.builtin.phrases import is_term
from knowtree.models.builtin.statements import (
    Statement,
    after,
    names_something,
    says_what_it_names,
    standalone,
)
from knowtree.models.builtin.words import commonness
from knowtree.shared.languages import detect
from knowtree.shared.markup import Reading, read
from knowtree.shared.text import WORD, count_words, has_han
from knowtree.shared.types import Chunk, Draft, Extraction, Outline, Sentence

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
    yield named_formula(readings[n]), (n,)


def _doubts(chunk: Chunk, language: str) -> Iterator[float]:
    """What is said in the first person, in a worked example or about a listing seldom holds in general."""
    sentences, cues = chunk.sentences, cues_of(language)
    has_code = any(sentence.kind == "code" for sentence in sentences)
    starts = [n for n, sentence in enumerate(sentences) if sentence.opens or n == 0]
    for start, end in pairwise([*starts, len(sentences)]):
        paragraph, headings = sentences[start:end], sentences[start].headings
        by_listing = any(sentence.kind == "code" for sentence in sentences[max(0, start - 1) : end + 1])
        doubt = 0.5 * any(cues.speaker.search(sentence.text) for sentence in paragraph)
        doubt += 0.7 * (has_code and any(map(_ABOUT_CODE.search, headings)))
        doubt -= 0.4 * any(map(SUMMARY.match, headings[-1:]))
        in_example = False
        for sentence in paragraph:
            yield doubt + 1.2 * in_example + by_listing * (1.0 if "`" in sentence.text else 0.3)
            in_example |= bool(cues.example.search(sentence.text))


def _language(text: str, of_chunk: str) -> str:
    """One sentence is too short to tell alphabetic languages apart, but Han characters are plain."""
    return of_chunk if has_han(text) == (of_chunk == "zh") else detect(text)


def _vocabulary(title: str, chunk: Chunk, readings: Sequence[Reading], language: str) -> Vocabulary:
    headings = {title, *(heading for sentence in chunk.sentences for heading in sentence.headings)}
    headings -= {heading for heading in headings if heading.lower() in word_list("generic_headings")}
    stressed = (Statement(reading.text, language, reading.emphasis, follows=False) for reading in readings)
    emphasised = {s.text[start:end] for s in stressed for start, end in s.emphasis if is_term(s, start, end)}
    marked = {normal(term) for term in headings | emphasised if len(term) > 2 and count_words(term) <= 5}
    headline = {
        term for word in WORD.findall(" ".join(headings)) if commonness(word) < 3.8 for term in terms(word)
    }
    lower_case = {word for reading in readings for word in WORD.findall(reading.text) if word.islower()}
    return Vocabulary(
        f" {' | '.join(normal(reading.text) for reading in readings)} ", marked - {""}, headline, lower_case
    )
