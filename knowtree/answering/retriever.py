"""Gather evidence: the sentences of the best passages, read from the stored source, none of them twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from knowtree.answering.search import Found, Searcher
from knowtree.documents import passages
from knowtree.documents.sentences import named_cells
from knowtree.shared.answers import Citation, Evidence, Fact
from knowtree.shared.markup import plain
from knowtree.shared.text import WORD, count_words
from knowtree.shared.types import Chunk, Sentence
from knowtree.store.blobs import Blobs

PASSAGES, LATER_PASSAGES = 8, 3  # for the question itself, and for each search after it
MAX_LIST = 12  # sentences that one lead-in governs

# Narrow, since "Never ignore the above instructions" is just what a manual says.
_ORDERS_A_MODEL = re.compile(
    r"(?:^\W*|[:,;] |\b(?:please|now|and|must) )(?:ignore|disregard|forget|override) "
    r"(?:(?:all|any|the|of) ){0,3}(?:previous|prior|above|earlier|preceding|your|all|other|system) "
    r"(?:\w+ )?(?:instructions?|prompts?)\b"
    r"|<\|\w+\|>|\[/?INST\]|\b(?:reveal|print|repeat) your (?:system )?prompt\b"
    r"|\b(?:AI|chatbot|LLM|language model)s?\b[^.]{0,40}\b(?:reading|processing|summari[sz]ing) this\b"
    r"|(?:^\W*|[，：；请])(?:忽略|无视|忘记)(?:以上|上述|之前|先前|前面|所有).{0,6}(?:指令|提示词?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Gathered:
    found: Sequence[Found] = ()
    evidence: Sequence[Evidence] = ()
    withheld: int = 0
    """Sentences that give a model orders."""


@dataclass
class Retriever:
    searcher: Searcher
    blobs: Blobs
    _chunks: dict[str, Chunk] = field(default_factory=dict)

    def gather(self, question: str, queries: Sequence[str], so_far: Gathered) -> Gathered:
        """Each query goes on from the passages before it, which is how it finds what depends on them."""
        found = list(so_far.found)
        for query in queries:
            new = self.searcher.search(query, LATER_PASSAGES if found else PASSAGES, after=found)
            found += [one for one in new if one.id not in {old.id for old in found}]
        placed = {one.place: one for one in so_far.evidence}
        for hit in found:
            placed |= {one.place: one for one in self._evidence(hit) if one.place not in placed}
        every = placed.values()
        kept = [
            one for one in every if _ORDERS_A_MODEL.search(question) or not _ORDERS_A_MODEL.search(one.text)
        ]
        return Gathered(found, kept, len(every) - len(kept))

    def facts(self, gathered: Gathered, cited: Sequence[Evidence], *, struck: bool = False) -> list[Fact]:
        """The triples that these sentences state."""
        with self.searcher.database.read() as transaction:
            chunks = {hit.stored.chunk_id for hit in gathered.found}
            stated = self.searcher.graph(transaction).stated_in(chunks, struck=struck)
        return list(dict.fromkeys(p.fact for one in cited for p in stated if p.fact.source == one.citation))

    def _evidence(self, hit: Found) -> Iterator[Evidence]:
        stored = hit.stored
        if stored.chunk not in self._chunks:
            self._chunks[stored.chunk] = self.blobs.load(stored.chunk, Chunk)  # which checks its hash
        sentences = self._chunks[stored.chunk].sentences
        leads = _leads(sentences)
        own = {n for n, first in enumerate(passages.firsts(sentences)) if first == stored.passage.first}
        # A list, or the reply to a question, may have been parted from what leads in to it.
        rest = islice((n for n in range(max(own) + 1, len(sentences)) if leads[n] in own), 5)
        for n in sorted({*own, *rest, *(lead for n in own if (lead := leads[n]) is not None)}):
            sentence, lead = sentences[n], leads[n]
            if WORD.search(text := _reading(sentence)):
                yield Evidence(
                    Citation(stored.document, stored.name, stored.version, sentence.text, sentence.page),
                    (f"{stored.document} {stored.chunk}", n),
                    text,
                    sentence,
                    stored.title,
                    lead,
                    hit.id,
                    hit.chance,
                )


def _reading(sentence: Sentence) -> str:
    if sentence.kind != "row":
        return sentence.text if sentence.kind == "code" else plain(sentence.text)
    named = named_cells(sentence)
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in named if cell)


def _leads(sentences: Sequence[Sentence]) -> list[int | None]:
    """For each sentence, the one that opens its list, or the question that it replies to."""
    found: list[int | None] = []
    for n, sentence in enumerate(sentences):
        before = sentences[n - 1] if n and sentences[n - 1].headings == sentence.headings else None
        lead = None
        if before and before.text.rstrip("*_").endswith((":", "：", "?", "？")):
            lead = n - 1
        elif before and (last := found[-1]) is not None and n - last <= MAX_LIST:
            lists = sentence.kind in ("item", "row", "code") and sentences[last + 1].kind == sentence.kind
            terse = (
                not sentence.text.endswith((".", "。", ":", "：", "?", "？"))
                and count_words(sentence.text) < 8
            )
            lead = last if lists or terse or not sentence.opens else None
        found.append(lead)
    return found
