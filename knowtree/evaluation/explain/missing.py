"""Why a fact has no card."""

from collections.abc import Sequence

from knowtree.evaluation.explain.explainer import Explainer
from knowtree.evaluation.explain.findings import RETRY, Blame, Finding, blame
from knowtree.evaluation.explain.trail import Place, Trail, locate, lost
from knowtree.evaluation.reviewers import holds
from knowtree.shared.reports import Stage
from knowtree.shared.types import UNREAD_PAGE, Chunk, Node


def why_missing(explainer: Explainer, document: str, fact: Node) -> Finding:
    """A plain statement is given as the answer of a node with no question."""
    trail = explainer.trail(document)
    trace, title = trail.trace, trail.trace.outline.title
    if made := _made(explainer, trail, fact):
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
        return _passed_over(explainer, trail, fact, trail.places[chunked.first : chunked.end])
    if unread := [problem.detail for problem in trace.problems if problem.kind == UNREAD_PAGE]:
        return blame(Blame.PARSING, "It is not in the parsed text, and a page could not be read.", *unread)
    if not trail.source and not trail.document.is_deck:
        return blame(
            Blame.PARSING,
            "It is not in the text that was read from the pictures. If they show it, OCR lost it.",
        )
    return blame(Blame.SOURCE, "The document does not state it, at least in these words.")


def _made(explainer: Explainer, trail: Trail, fact: Node) -> Finding | None:
    """If the extractor did write a card for it: what became of that card."""
    written = [d.node for one in trail.trace.chunks if one.extraction for d in one.extraction.drafts]
    shown = {
        explainer.shown.wordings[card.id]: card
        for node in written
        if (card := explainer.shown.cards.get(node.key))
    }
    if cards := explainer.grader.covering(fact, list(shown)):
        return blame(Blame.NONE, f"It has a card: {', '.join(shown[card].id for card in cards)}.", *cards)
    for node in explainer.grader.covering(fact, written):
        card = explainer.shown.cards.get(node.key)
        if card and card.id != node.key:
            return explainer.merged(
                card, "Its card was merged into another.", node, explainer.shown.wordings[card.id]
            )
        if card or trail.document.is_finished:
            return blame(Blame.EDIT, f"A user {'reworded' if card else 'hid'} its card.", node)
        return blame(Blame.NONE, "Its card is written, and shown once the document is done.", node, fix=RETRY)
    return None


def _passed_over(explainer: Explainer, trail: Trail, fact: Node, places: Sequence[Place]) -> Finding:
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
            return explainer.grader.covering(
                fact, [d.node for d in explainer.replay.drafts(trace.outline, chunk)]
            )

        # The control: a card that any second try gives says nothing of the cut.
        if (cards := gives_card(joined)) and not any(gives_card(one.chunk) for one in own):
            reason = "It lies at the end of a chunk, and gets a card once the neighbouring one is joined on."
            return blame(Blame.CHUNKING, reason, *said, *cards)
        if len(own) > 1 or trail.is_cut(places):
            return blame(Blame.CHUNKING, "A chunk ends in the middle of it.", *said)
    others = trail.cards_of(places)
    wrote = "asked for something else" if others else "wrote no card"
    return blame(Blame.EXTRACTION, f"The extractor ({trace.extractor}) read it, and {wrote}.", *said, *others)
