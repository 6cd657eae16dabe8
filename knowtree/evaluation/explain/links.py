"""Why two cards are linked, merged or apart."""

from knowtree.evaluation.explain.explainer import Explainer
from knowtree.evaluation.explain.findings import RETRY, Blame, Finding, blame
from knowtree.knowledge.neighbours import MIN_COSINE, NEAREST
from knowtree.shared.tree import find_card
from knowtree.shared.types import Node, Relation


def why_linked(explainer: Explainer, first: str, second: str, expected: Relation | None = None) -> Finding:
    """With nothing `expected`, whatever is there now is taken to be wrong."""
    a, b = (find_card(explainer.shown.tree.cards, id) for id in (first, second))
    ends = explainer.shown.wordings[first], explainer.shown.wordings[second]
    edge = explainer.shown.edge(a, b)
    now = Relation.SAME if a is b else Relation(edge.kind) if edge else Relation.NONE
    if now is expected:
        return blame(Blame.NONE, f"They are `{now}` already.", *ends)
    if fault := explainer.own_fault(a, first) or explainer.own_fault(b, second):
        return fault
    if a is b:
        return explainer.merged(a, "The judge took them for one point.", *ends)
    traces = [explainer.kb.trace(document) for document in dict.fromkeys(s.document for s in a.sources)]

    def between(one: Node, other: Node) -> bool:
        return {explainer.shown.cards.get(one.key), explainer.shown.cards.get(other.key)} == {a, b}

    if any(between(one.a, one.b) for trace in traces for one in trace.corrections):
        return blame(Blame.EDIT, "A user split them.", *ends)
    pairs = [one for trace in traces for one in trace.pairs if between(one.a, one.b)]
    if not pairs:
        cosine = explainer.grader.embedder.cosine(*(end.statement for end in ends))
        why = (
            f"is under {MIN_COSINE}"
            if cosine < MIN_COSINE
            else f"is not among the {NEAREST} highest of either"
        )
        reason = f"They were never compared: their cosine of {cosine:.2f} {why}, and RefD did not pair them."
        return blame(Blame.CANDIDATES, reason, *ends)
    if judged := [one for one in pairs if one.relation]:
        one = next((one for one in judged if one.relation is now), judged[0])
        held = "" if one.relation is now else " They were not merged, since a card merged with one differs."
        return blame(Blame.JUDGING, f"The judge ({one.judge}) said `{one.relation}`.{held}", one.a, one.b)
    return blame(Blame.JUDGING, "They are candidates, and have no verdict yet.", *ends, fix=RETRY)
