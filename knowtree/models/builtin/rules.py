"""Cards by rules alone. A card's words are its sentence's own, so it is faithful by construction."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, islice, pairwise

from knowtree.documents.sentences import cells
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.blanks import Vocabulary, best_blank, normal
from knowtree.models.builtin.cues import cues_of
from knowtree.models.builtin.definitions import definition, labelled, named_formula, row_cards
from knowtree.models.builtin.naming import SUMMARY, is_generic, section_name
from knowtree.models.builtin.phrases import is_term
from knowtree.models.builtin.statements import (
    Statement,
    after,
    names_something,
    says_what_it_names,
    standalone,
    statement_of,
)
from knowtree.models.builtin.words import commonness
from knowtree.shared.languages import detect
from knowtree.shared.markup import Reading, read
from knowtree.shared.text import WORD, count_words, has_han
from knowtree.shared.types import Chunk, Draft

_QUOTED = re.compile(r'["“][^"“”]*["”]?')
_ABOUT_CODE = re.compile(r"implementation|from scratch|实现", re.IGNORECASE)


Card = tuple[str, str]
"""A question and its answer."""


class ChunkReader:
    """One pass through one chunk."""

    def __init__(self, title: str, chunk: Chunk) -> None:
        self.title, self.chunk = title, chunk
        self.readings = {
            n: read(s.text) for n, s in enumerate(chunk.sentences) if s.kind in ("prose", "item")
        }
        self.language = detect(" ".join(reading.text for reading in self.readings.values()))
        self.vocabulary = _vocabulary(title, chunk, list(self.readings.values()), self.language)
        self.doubts = list(_doubts(chunk, self.language))
        self.statements = {
            n: statement_of(reading, _language(reading.text, self.language))
            for n, reading in self.readings.items()
        }

    @cached_property
    def addresses_the_reader(self) -> bool:
        """As a textbook or a manual does. What is in quotation marks is someone else's."""
        said = ((one.cues, _QUOTED.sub("", one.prose)) for one in self.statements.values())
        return sum(bool(cues.addressing.search(prose)) for cues, prose in said) > 1 + 0.08 * len(
            self.statements
        )

    def drafts(self) -> Iterator[Draft]:
        """At most one card a sentence. A row whose first cell recurs in its table gives none."""
        sentences = self.chunk.sentences
        row_keys = Counter((s.columns, cells(s.text)[0]) for s in sentences if s.kind == "row")
        for n, sentence in enumerate(sentences):
            if n in self.readings:
                yield from islice((Draft("", *card, cites) for card, cites in self._ways(n) if card), 1)
            elif sentence.kind == "row" and row_keys[sentence.columns, cells(sentence.text)[0]] == 1:
                section = section_name(self.title, sentence.headings)
                yield from (Draft("", *card, (n,)) for card in row_cards(sentence, self.title, section))

    def _ways(self, n: int) -> Iterator[tuple[Card | None, tuple[int, ...]]]:
        """Ways to make a card of a sentence, the best first, each with the sentences that it cites."""
        sentence, reading, whole = self.chunk.sentences[n], self.readings[n], self.statements[n]

        def blank(statement: Statement) -> Card | None:
            return best_blank(
                statement, self.vocabulary, (self.title, *sentence.headings[-1:]), self.doubts[n]
            )

        yield labelled(reading, sentence, section_name(self.title, sentence.headings), whole.language), (n,)
        if naming := names_something(whole):
            previous = None if sentence.opens else self.readings.get(n - 1)
            if says_what_it_names(naming):
                yield blank(naming), (n,)
            elif previous and (both := after(previous, naming)):
                yield blank(both), (n - 1, n)
        for statement in standalone(whole):
            yield definition(statement, self.vocabulary) or blank(statement), (n,)
        yield named_formula(reading), (n,)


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
            yield doubt + 1.2 * in_example + by_listing * (1.6 if "`" in sentence.text else 0.3)
            in_example |= bool(cues.example.search(sentence.text))


def _language(text: str, of_chunk: str) -> str:
    """One sentence is too short to tell alphabetic languages apart, but Han characters are plain."""
    return of_chunk if has_han(text) == (of_chunk == "zh") else detect(text)


def _vocabulary(title: str, chunk: Chunk, readings: Sequence[Reading], language: str) -> Vocabulary:
    headings = {title, *(heading for sentence in chunk.sentences for heading in sentence.headings)}
    headings = set(filterfalse(is_generic, headings))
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
