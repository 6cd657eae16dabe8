"""Extraction by a chat model."""

from dataclasses import dataclass, replace

from knowtree.knowledge.cleaning import clean_reply
from knowtree.knowledge.triples import clean_triples
from knowtree.models.roles import Ask
from knowtree.prompts import extraction
from knowtree.shared.errors import TooLong
from knowtree.shared.types import Chunk, Extraction, Outline, Problem

MAX_HALVINGS = 4


@dataclass(frozen=True)
class ChatExtractor:
    ask: Ask

    def extract(self, outline: Outline, chunk: Chunk, halvings: int = 0) -> Extraction:
        citable = [n for n, sentence in enumerate(chunk.sentences) if sentence.citable]
        if not citable:
            return Extraction()
        try:
            return self.ask(
                extraction.request(outline, chunk),
                extraction.ExtractionReply,
                lambda reply: _cleaned(reply, chunk, outline),
            )
        except TooLong as error:
            if len(citable) == 1 or halvings == MAX_HALVINGS:
                raise
            split = Problem("chunk split", str(error))
        middle = citable[len(citable) // 2]
        first = self.extract(outline, Chunk(chunk.sentences[:middle]), halvings + 1)
        second = self.extract(outline, Chunk(chunk.sentences[middle:]), halvings + 1)
        renumbered = tuple(
            replace(
                d, cites=tuple(n + middle for n in d.cites), builds_on=tuple(n + middle for n in d.builds_on)
            )
            for d in second.drafts
        )
        triples = (*first.triples, *(replace(triple, cite=triple.cite + middle) for triple in second.triples))
        return Extraction(first.drafts + renumbered, (split, *first.problems, *second.problems), triples)


def _cleaned(reply: extraction.ExtractionReply, chunk: Chunk, outline: Outline) -> Extraction:
    cards = clean_reply(reply, chunk, outline.title)
    triples, problems = clean_triples(reply, chunk, outline)
    return Extraction(cards.drafts, (*cards.problems, *problems), tuple(triples))
