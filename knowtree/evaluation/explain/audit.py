"""What looks wrong in a document, stage by stage, from its traces alone."""

from collections.abc import Iterator

import numpy as np

from knowtree.evaluation.explain.explainer import Explainer
from knowtree.evaluation.explain.findings import RETRY, Blame, Finding, blame
from knowtree.evaluation.explain.trail import Trail
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.grounding import opens_leaning
from knowtree.shared.reports import Stage
from knowtree.shared.text import SENTENCE_END, count_words, counted
from knowtree.shared.types import Kind, Relation

EXAMPLES = 3
SUBSTANTIAL = 150  # words of prose, which should give a card
PROSE = 12  # words of a sentence, above which it is hardly a menu or a running header
ALIKE, UNLIKE = 0.92, 0.6  # cosines

_STAGES = {Stage.PARSE: Blame.PARSING, Stage.EXTRACT: Blame.EXTRACTION, Stage.JUDGE: Blame.JUDGING}


def audit(explainer: Explainer, document: str) -> list[Finding]:
    trail = explainer.trail(document)
    failed = [
        blame(_STAGES.get(Stage(stage), Blame.CANDIDATES), f"A {stage} job failed.", error, fix=RETRY)
        for stage, error in trail.trace.failures
    ]
    read = (
        []
        if trail.document.is_deck
        else [*_parsing(trail), *_chunking(trail), *_extraction(explainer, trail)]
    )
    return sorted([*failed, *read, *_linking(explainer, trail)], key=lambda one: list(Blame).index(one.stage))


def _parsing(trail: Trail) -> Iterator[Finding]:
    for problem in trail.trace.problems:
        yield blame(Blame.PARSING, f"The parser reported: {problem.kind}.", problem.detail)
    kept = terms(" ".join([trail.trace.text, *trail.parsed]))
    prose = (
        text
        for text in dict.fromkeys(trail.source)
        if count_words(text) >= PROSE and SENTENCE_END.search(text)
    )
    if trail.trace.text and (
        lost := [text for text in prose if len(terms(text) - kept) > len(terms(text)) / 3]
    ):
        reason = f"The parsed text lacks {counted(len(lost), 'sentence')} of the file."
        yield blame(Blame.PARSING, reason, *lost[:EXAMPLES])


def _chunking(trail: Trail) -> Iterator[Finding]:
    for before, after in trail.cuts():
        same_section = before.sentence.headings == after.sentence.headings
        if (
            same_section
            and after.sentence.kind == "prose"
            and (not after.sentence.opens or opens_leaning(after.sentence.text))
        ):
            reason = f"Chunk {after.chunk + 1} goes on from what chunk {before.chunk + 1} says."
            yield blame(Blame.CHUNKING, reason, before.sentence.text, after.sentence.text)


def _extraction(explainer: Explainer, trail: Trail) -> Iterator[Finding]:
    for number, one in enumerate(trail.trace.chunks):
        if one.extraction is None:
            continue
        prose = [sentence.text for sentence in one.chunk.sentences if sentence.kind == "prose"]
        words = sum(map(count_words, prose))
        if not one.extraction.drafts and words >= SUBSTANTIAL:
            yield blame(Blame.EXTRACTION, f"Chunk {number + 1} has {words:.0f} words and no card.", prose[0])
        for problem in one.extraction.problems:
            yield blame(Blame.EXTRACTION, f"In chunk {number + 1}: {problem.kind}.", problem.detail)
        yield from explainer.faulty(trail, number, one.extraction.drafts)


def _linking(explainer: Explainer, trail: Trail) -> Iterator[Finding]:
    shown, embedder = explainer.shown, explainer.grader.embedder
    pairs = [one for one in trail.trace.pairs if one.a.kind is Kind.CARD]
    compared = {frozenset((shown.cards.get(one.a.key), shown.cards.get(one.b.key))) for one in pairs}
    cards = list(dict.fromkeys(shown.cards[leaf.card] for b in trail.document.branches for leaf in b.leaves))
    vectors = embedder.embed([shown.wordings[card.id].statement for card in cards])
    for n, card in enumerate(cards[:-1]):
        cosines = vectors[n + 1 :] @ vectors[n]
        other = cards[n + 1 + int(np.argmax(cosines))]
        if cosines.max() >= ALIKE and frozenset((card, other)) not in compared:
            ends = shown.wordings[card.id], shown.wordings[other.id]
            yield blame(Blame.CANDIDATES, "Two cards that look alike were never compared.", *ends)
    if waiting := [one for one in pairs if one.relation is None]:
        yield blame(Blame.JUDGING, f"No verdict yet on {counted(len(waiting), 'candidate')}.", fix=RETRY)
    embedder.remember([end.statement for one in pairs for end in (one.a, one.b)])
    for one in pairs:
        cosine = embedder.cosine(one.a.statement, one.b.statement)
        if one.relation is Relation.SAME and cosine < UNLIKE:
            yield blame(Blame.JUDGING, "Two cards that look unlike were merged.", one.a, one.b)
        elif one.relation is Relation.NONE and cosine >= ALIKE:
            yield blame(Blame.JUDGING, "Two cards that look alike were judged unrelated.", one.a, one.b)
