"""Examples from what is at hand already: a knowledge base, or labelled files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from knowtree.documents import chunking, sentences
from knowtree.evaluation.material import Material
from knowtree.models.builtin.grounding import leans
from knowtree.shared.languages import detect
from knowtree.shared.text import unwrap
from knowtree.shared.types import Draft, Outline, Sentence
from knowtree.training.examples import ExtractExample, JudgeExample
from knowtree.training.labelled import LabelledPair, Paragraph, holds_pairs, lines


def stored_chunks(documents: Sequence[Material], *, extracted: bool) -> Iterator[ExtractExample]:
    """With their cards as users have corrected them. `extracted` leaves out chunks that no extractor read."""
    for document in documents:
        trace = document.trace
        for one, (chunk, drafts) in zip(trace.chunks, document.chunks, strict=True):
            readable = any(sentence.citable for sentence in chunk.sentences) and not document.is_deck
            if readable and (one.extraction or not extracted):
                triples = one.extraction.triples if one.extraction else ()
                yield ExtractExample(
                    document=trace.name, outline=trace.outline, chunk=chunk, drafts=drafts, triples=triples
                )


def stored_verdicts(documents: Sequence[Material]) -> Iterator[JudgeExample]:
    for document in documents:
        for one in document.trace.pairs:
            if one.relation:
                yield JudgeExample(document=document.trace.name, a=one.a, b=one.b, relation=one.relation)


def corrections(documents: Sequence[Material]) -> Iterator[JudgeExample]:
    for document in documents:
        for one in document.trace.corrections:
            if one.relation:
                yield JudgeExample(document=document.trace.name, a=one.a, b=one.b, relation=one.relation)


def labelled_chunks(paths: Sequence[Path]) -> Iterator[ExtractExample]:
    """A paragraph is a chunk, and its title the topic. A question that leans on the paragraph is no card."""
    for path in (path for path in paths if not holds_pairs(path)):
        for number, one in enumerate(lines(path, Paragraph), 1):
            spans = list(sentences.spans(one.paragraph, detect(one.paragraph)))
            found = [Sentence(unwrap(one.paragraph[a:b]), opens=not n) for n, (a, b) in enumerate(spans)]
            title = unwrap(one.title.replace("_", " "))
            drafts = {
                qa.answer_start: Draft(title, unwrap(qa.question), unwrap(qa.answer), (n,))
                for n, (start, end) in enumerate(spans)
                for qa in one.qas
                if start <= qa.answer_start < end and not leans(qa.question)
            }
            chunks = chunking.cut(found) if found else []
            if len(chunks) == 1 and (drafts or not one.qas):
                yield ExtractExample(
                    document=title or f"{path.name}:{number}",
                    outline=Outline(title),
                    chunk=chunks[0],
                    drafts=tuple(drafts.values()),
                )


def labelled_pairs(paths: Sequence[Path]) -> Iterator[JudgeExample]:
    for path in filter(holds_pairs, paths):
        for one in lines(path, LabelledPair):
            a, b = one.nodes
            if one.relation:
                yield JudgeExample(document=one.document or a.key, a=a, b=b, relation=one.relation)
