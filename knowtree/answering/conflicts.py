"""Sentences of two documents that say one thing differently. An answer must not hide either."""

import re
from collections.abc import Iterator, Sequence

from knowtree.knowledge.guards import has_negation
from knowtree.knowledge.keywords import CODE, tokens
from knowtree.knowledge.quantities import Quantity, quantities, unmatched, without_quantities
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.names import proper_names
from knowtree.shared.answers import Evidence
from knowtree.shared.text import HAN

SHARED_FOR_FIGURES, SHARED_FOR_NEGATION = 0.5, 0.8
_COPULA = re.compile(
    rf"(?:\b(?:is|are|was|were)\b.*\b(?:in|at|by|of|on)\b|位于|[装设]在|由)(?=[\w {HAN}-]+\W*$)"
)


def conflicts(cited: Sequence[Evidence], evidence: Sequence[Evidence]) -> Iterator[tuple[Evidence, Evidence]]:
    for one in cited:
        for other in evidence:
            if other.citation.document != one.citation.document and contradict(one, other):
                yield one, other


def contradict(a: Evidence, b: Evidence) -> bool:
    """They are about the same named things, and differ in a measure, a negation, or where they end."""
    ours, theirs = terms(a.text), terms(b.text)
    if len(ours & theirs) < 0.3 * min(len(ours), len(theirs)) or a.text == b.text:
        return False
    if _same_start(a.text, b.text):
        return _about_the_same(a, b, _COPULA.split(a.text)[0], _COPULA.split(b.text)[0])
    if not _about_the_same(a, b, a.text, b.text):
        return False
    ours, theirs = (terms(without_quantities(CODE.sub(" ", one.text))) for one in (a, b))
    these, those = _figures(a.text), _figures(b.text)
    if {one.dimension for one in unmatched(these, those)} & {
        one.dimension for one in unmatched(those, these)
    }:
        shared = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
        measured = any(one.dimension for one in unmatched(these, those))
        return shared > (SHARED_FOR_FIGURES if measured else SHARED_FOR_NEGATION)
    alike = len(ours & theirs) >= SHARED_FOR_NEGATION * len(ours | theirs)
    return alike and has_negation(a.text) != has_negation(b.text)


def _same_start(a: str, b: str) -> bool:
    """ "K3 is located in the north house", and "… in the south house"."""
    first, second = _COPULA.search(a), _COPULA.search(b)
    if not (first and second and tokens(a[: first.end()]) == tokens(b[: second.end()])):
        return False
    ours, theirs = set(tokens(a[first.end() :])) - {"the"}, set(tokens(b[second.end() :])) - {"the"}
    return bool(ours - theirs and theirs - ours) and not _figures(a)


def _about_the_same(a: Evidence, b: Evidence, ours: str, theirs: str) -> bool:
    """Where neither sentence has a name, their documents' titles must not name two different things."""
    names = [_names(ours), _names(theirs)]
    if not any(names):
        names = [set(CODE.findall(one.title)) or _names(f"of {one.title}") for one in (a, b)]
        return not all(names) or not names[0].isdisjoint(names[1])
    return names[0] <= names[1] or names[1] <= names[0] if all(names) else False


def _names(text: str) -> set[str]:
    codes = set(CODE.findall(text))
    return codes or {word for name in proper_names(without_quantities(text)) for word in tokens(name)}


def _figures(text: str) -> tuple[Quantity, ...]:
    return quantities(CODE.sub(" ", text))
