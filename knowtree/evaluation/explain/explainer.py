"""Why a card is wrong. The other explanations build on this."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from knowtree.evaluation.cards import Grader
from knowtree.evaluation.explain.findings import Blame, Finding, blame
from knowtree.evaluation.explain.trail import Place, Trail
from knowtree.evaluation.material import Material, Shown
from knowtree.evaluation.replay import Replay
from knowtree.evaluation.reviewers import holds
from knowtree.knowledge.guards import is_yes_or_no
from knowtree.library.knowledge_base import KnowledgeBase
from knowtree.shared.markup import plain
from knowtree.shared.tree import Card, find_card
from knowtree.shared.types import Chunk, Draft, Node, Relation


@dataclass
class Explainer:
    kb: KnowledgeBase
    grader: Grader
    replay: Replay

    @cached_property
    def shown(self) -> Shown:
        return Shown(self.kb.tree())

    def trail(self, document: str) -> Trail:
        return Trail(self.kb, Material(self.kb.trace(document), self.shown))

    def card(self, id: str) -> Finding:
        card = find_card(self.shown.tree.cards, id)
        own = self.shown.wordings[id]
        if fault := self.own_fault(card, id):
            return fault
        others = [self.shown.wordings[one.id] for one in card.wordings if one.id != id]
        differing = [one for one in others if not self._same(own, one)]
        if differing:
            return self.merged(
                card, "It was merged with a card that seems to say something else.", own, *differing
            )
        quotes = [source.quote for source in card.sources]
        # The check that cleaning makes is lenient. Of a card that someone doubts, more can be asked.
        if not self.grader.reviewer.reads and not is_yes_or_no(own.answer):
            if not holds(plain(" ".join(quotes)), own.answer):
                return blame(Blame.EXTRACTION, "Its answer is not in its quote's words.", own, *quotes)
            if own.is_cloze and re.search(rf"(?<!\w){re.escape(own.answer)}(?!\w)", own.question):
                return blame(Blame.EXTRACTION, "Its answer stands in its question.", own, *quotes)
        return blame(Blame.NONE, "Its quote is in the file, and bears it out.", *quotes)

    def faulty(self, trail: Trail, number: int, drafts: Sequence[Draft]) -> Iterator[Finding]:
        """Those of a chunk's cards that their quotes do not bear out, or that do not stand alone."""
        outline, chunk = trail.trace.outline, trail.trace.chunks[number].chunk
        for draft, grade in zip(drafts, self.grader.reviewer.grades(outline, chunk, drafts), strict=True):
            if grade.supported and grade.standalone:
                continue
            fault = "Its quote does not bear it out" if grade.standalone else "It leans on its context"
            places = [Place(number, n, chunk.sentences[n]) for n in draft.cites]
            evidence: list[str | Node] = [draft.node, *(place.sentence.text for place in places)]
            joined = trail.joined(places)
            if (
                joined
                and self._cards_well(trail, joined, places)
                and not self._cards_well(trail, chunk, places)
            ):
                reason = f"{fault}, but it gets a sound card once the neighbouring chunk is joined on."
                yield blame(Blame.CHUNKING, reason, *evidence)
            else:
                yield blame(Blame.EXTRACTION, f"{fault}.", *evidence)

    def own_fault(self, card: Card, id: str) -> Finding | None:
        for trail in map(self.trail, dict.fromkeys(source.document for source in card.sources)):
            for number, one in enumerate(trail.trace.chunks):
                for draft in one.extraction.drafts if one.extraction else ():
                    if draft.node.key != id:
                        continue
                    if self.shown.wordings[id] != draft.node:
                        return blame(Blame.EDIT, "A user reworded it.", draft.node, self.shown.wordings[id])
                    if not trail.document.is_deck:
                        cited = (one.chunk.sentences[n] for n in draft.cites)
                        # A naive reader has a row's cells apart, so only prose can be compared.
                        quotes = [plain(sentence.text) for sentence in cited if sentence.kind != "row"]
                        return _misread(trail, quotes) or next(self.faulty(trail, number, [draft]), None)
        return None

    def _cards_well(self, trail: Trail, chunk: Chunk, places: Sequence[Place]) -> bool:
        outline, sentences = trail.trace.outline, {place.sentence for place in places}
        drafts = self.replay.drafts(outline, chunk)
        drafts = tuple(draft for draft in drafts if any(chunk.sentences[n] in sentences for n in draft.cites))
        grades = self.grader.reviewer.grades(outline, chunk, drafts)
        return bool(grades) and all(grade.supported and grade.standalone for grade in grades)

    def _same(self, a: Node, b: Node) -> bool:
        return all(self.grader.reviewer.covers(x, [y], together=False) for x, y in ((a, b), (b, a)))

    def merged(self, card: Card, reason: str, *evidence: Node) -> Finding:
        by_a_user = any(
            one.relation is Relation.SAME and self.shown.cards.get(one.a.key) == card
            for source in card.sources[:1]
            for one in self.kb.trace(source.document).corrections
        )
        return (
            blame(Blame.EDIT, "A user merged them.", *evidence)
            if by_a_user
            else blame(Blame.JUDGING, reason, *evidence)
        )


def _misread(trail: Trail, quotes: Sequence[str]) -> Finding | None:
    for quote in quotes if trail.source else ():
        if trail.differs(quote):
            return blame(Blame.PARSING, "Its quote is not what the file says.", quote, *trail.closest(quote))
    return None
