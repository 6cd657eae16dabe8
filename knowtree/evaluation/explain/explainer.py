"""Why a fact has no card, why a card is wrong, and why two cards are linked or not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from knowtree.evaluation.cards import Grader
from knowtree.evaluation.explain.findings import RETRY, Blame, Finding, blame
from knowtree.evaluation.explain.trail import Place, Trail, locate, lost
from knowtree.evaluation.material import Material, Shown
from knowtree.evaluation.replay import Replay
from knowtree.evaluation.reviewers import holds
from knowtree.knowledge.guards import is_yes_or_no
from knowtree.knowledge.neighbours import MIN_COSINE, NEAREST
from knowtree.library.knowledge_base import KnowledgeBase
from knowtree.shared.markup import plain
from knowtree.shared.reports import Stage
from knowtree.shared.tree import Card, find_card
from knowtree.shared.types import UNREAD_PAGE, Chunk, Draft, Node, Relation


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

    def fact(self, document: str, fact: Node) -> Finding:
        """A plain statement is given as the answer of a node with no question."""
        trail = self.trail(document)
        trace, title = trail.trace, trail.trace.outline.title
        if made := self._made(trail, fact):
            return made
        if errors := [error for stage, error in trace.failures if stage == Stage.PARSE]:
            return blame(Blame.PARSING, "The file could not be read.", *errors)
        if lost(fact, trail.source, trail.chunked, title) and (
            said := lost(fact, trail.source, trail.parsed, title)
        ):
            return blame(Blame.PARSING, "The file states it, and the parsed text does not.", *said)
        if said := lost(fact, trail.parsed, trail.chunked, title):
            return blame(Blame.CHUNKING, "The parsed text states it, and no chunk does.", *said)
        if chunked := locate(fact, trail.chunked, title):
            return self._passed_over(trail, fact, trail.places[chunked.first : chunked.end])
        if unread := [problem.detail for problem in trace.problems if problem.kind == UNREAD_PAGE]:
            return blame(
                Blame.PARSING, "It is not in the parsed text, and a page could not be read.", *unread
            )
        if not trail.source and not trail.document.is_deck:
            return blame(
                Blame.PARSING,
                "It is not in the text that was read from the pictures. If they show it, OCR lost it.",
            )
        return blame(Blame.SOURCE, "The document does not state it, at least in these words.")

    def card(self, id: str) -> Finding:
        card = find_card(self.shown.tree.cards, id)
        own = self.shown.wordings[id]
        if fault := self._own_fault(card, id):
            return fault
        others = [self.shown.wordings[one.id] for one in card.wordings if one.id != id]
        differing = [one for one in others if not self._same(own, one)]
        if differing:
            return self._merge(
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

    def edge(self, first: str, second: str, expected: Relation | None = None) -> Finding:
        """With nothing `expected`, whatever is there now is taken to be wrong."""
        a, b = (find_card(self.shown.tree.cards, id) for id in (first, second))
        ends = self.shown.wordings[first], self.shown.wordings[second]
        edge = self.shown.edge(a, b)
        now = Relation.SAME if a is b else Relation(edge.kind) if edge else Relation.NONE
        if now is expected:
            return blame(Blame.NONE, f"They are `{now}` already.", *ends)
        if fault := self._own_fault(a, first) or self._own_fault(b, second):
            return fault
        if a is b:
            return self._merge(a, "The judge took them for one point.", *ends)
        traces = [self.kb.trace(document) for document in dict.fromkeys(s.document for s in a.sources)]

        def between(one: Node, other: Node) -> bool:
            return {self.shown.cards.get(one.key), self.shown.cards.get(other.key)} == {a, b}

        if any(between(one.a, one.b) for trace in traces for one in trace.corrections):
            return blame(Blame.EDIT, "A user split them.", *ends)
        pairs = [one for trace in traces for one in trace.pairs if between(one.a, one.b)]
        if not pairs:
            cosine = self.grader.embedder.cosine(*(end.statement for end in ends))
            why = (
                f"is under {MIN_COSINE}"
                if cosine < MIN_COSINE
                else f"is not among the {NEAREST} highest of either"
            )
            reason = (
                f"They were never compared: their cosine of {cosine:.2f} {why}, and RefD did not pair them."
            )
            return blame(Blame.CANDIDATES, reason, *ends)
        if judged := [one for one in pairs if one.relation]:
            one = next((one for one in judged if one.relation is now), judged[0])
            held = (
                "" if one.relation is now else " They were not merged, since a card merged with one differs."
            )
            return blame(Blame.JUDGING, f"The judge ({one.judge}) said `{one.relation}`.{held}", one.a, one.b)
        return blame(Blame.JUDGING, "They are candidates, and have no verdict yet.", *ends, fix=RETRY)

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

    def _made(self, trail: Trail, fact: Node) -> Finding | None:
        """If the extractor did write a card for it: what became of that card."""
        written = [d.node for one in trail.trace.chunks if one.extraction for d in one.extraction.drafts]
        shown = {
            self.shown.wordings[card.id]: card for node in written if (card := self.shown.cards.get(node.key))
        }
        if cards := self.grader.covering(fact, list(shown)):
            return blame(Blame.NONE, f"It has a card: {', '.join(shown[card].id for card in cards)}.", *cards)
        for node in self.grader.covering(fact, written):
            card = self.shown.cards.get(node.key)
            if card and card.id != node.key:
                return self._merge(
                    card, "Its card was merged into another.", node, self.shown.wordings[card.id]
                )
            if card or trail.document.is_finished:
                return blame(Blame.EDIT, f"A user {'reworded' if card else 'hid'} its card.", node)
            return blame(
                Blame.NONE, "Its card is written, and shown once the document is done.", node, fix=RETRY
            )
        return None

    def _passed_over(self, trail: Trail, fact: Node, places: Sequence[Place]) -> Finding:
        trace, said = trail.trace, [place.sentence.text for place in places]
        if not any(place.sentence.citable for place in places):
            return blame(
                Blame.PARSING, f"It was taken for {places[0].sentence.kind}, which gives no cards.", *said
            )
        own = [trace.chunks[n] for n in dict.fromkeys(place.chunk for place in places)]
        if not trace.extractor and not any(one.extraction for one in trace.chunks) and not trace.failures:
            return blame(Blame.EXTRACTION, "No cards have been made of it.", fix="Add it without --no-cards.")
        if not all(one.extraction for one in own):
            errors = [error for stage, error in trace.failures if stage == Stage.EXTRACT]
            return blame(Blame.EXTRACTION, "Its chunk has not been extracted.", *errors, fix=RETRY)
        for problem in (problem for one in own if one.extraction for problem in one.extraction.problems):
            if holds(problem.detail, fact.answer):
                return blame(Blame.EXTRACTION, f"Its card was dropped: {problem.kind}.", problem.detail)
        if joined := trail.joined(places):

            def gives_card(chunk: Chunk) -> list[Node]:
                return self.grader.covering(fact, [d.node for d in self.replay.drafts(trace.outline, chunk)])

            # The control: a card that any second try gives says nothing of the cut.
            if (cards := gives_card(joined)) and not any(gives_card(one.chunk) for one in own):
                reason = (
                    "It lies at the end of a chunk, and gets a card once the neighbouring one is joined on."
                )
                return blame(Blame.CHUNKING, reason, *said, *cards)
            if len(own) > 1 or trail.is_cut(places):
                return blame(Blame.CHUNKING, "A chunk ends in the middle of it.", *said)
        others = trail.cards_of(places)
        wrote = "asked for something else" if others else "wrote no card"
        return blame(
            Blame.EXTRACTION, f"The extractor ({trace.extractor}) read it, and {wrote}.", *said, *others
        )

    def _own_fault(self, card: Card, id: str) -> Finding | None:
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

    def _merge(self, card: Card, reason: str, *evidence: Node) -> Finding:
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
