"""Sentences of two documents that say one thing differently. An answer must not hide either."""

import re
from collections.abc import Iterator, Sequence

from knowtree.knowledge.guards import has_negation
from knowtree.knowledge.keywords import CODE, keywords, tokens
from knowtree.knowledge.quantities import Quantity, quantities, unmatched, without_quantities
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.names import proper_names
from knowtree.shared.answers import Evidence

SHARED, NEARLY_ALL = 0.5, 0.8  # of their words
_PLACED = re.compile(r"\b(?:is|are|was|were) (?:\w+ )?(?:in|at|by|on) |位于|[装设]在")


def conflicts(
    question: str, cited: Sequence[Evidence], evidence: Sequence[Evidence]
) -> Iterator[tuple[Evidence, Evidence]]:
    """The other sentence, with its headings, must be about whatever the question and the cited one name."""
    asked = {keyword for name in _names(question) for keyword in keywords(name)} or terms(question)
    for one in cited:
        named = asked & _keywords(one)
        for other in evidence:
            is_rival = other.citation.document != one.citation.document and _keywords(other) >= named
            if is_rival and contradict(one.text, other.text):
                yield one, other


def contradict(a: str, b: str) -> bool:
    """They name the same things, and differ in one figure, in a negation, or in where they put something."""
    ours, theirs = (terms(without_quantities(CODE.sub(" ", text))) for text in (a, b))
    shared = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
    if shared < SHARED:
        return False
    these, those = _figures(a), _figures(b)
    if not any(one.dimension for one in (*these, *those)) and _end_apart(a, b):
        return True
    if not _name_the_same(a, b):
        return False
    match unmatched(these, those), unmatched(those, these):
        case [one], [other] if one.dimension == other.dimension and one.value and other.value:
            return bool(one.dimension) or len(ours & theirs) >= NEARLY_ALL * len(ours | theirs)
        case [], []:
            return has_negation(a) != has_negation(b) and len(ours & theirs) >= NEARLY_ALL * len(
                ours | theirs
            )
    return False


def measure_apart(a: str, b: str) -> bool:
    """Each has one measure, of one kind, and they differ."""
    ours, theirs = ([one for one in _figures(text) if one.dimension] for text in (a, b))
    is_one_each = len(ours) == len(theirs) == 1 and ours[0].dimension == theirs[0].dimension
    return is_one_each and not ours[0].matches(theirs[0]) and set(CODE.findall(a)) == set(CODE.findall(b))


def _end_apart(a: str, b: str) -> bool:
    """As "K3 is located in the north house" and "K3 is located in the south house" do."""
    first, second = _PLACED.search(a), _PLACED.search(b)
    if not (
        first
        and second
        and tokens(a[: first.end()]) == tokens(b[: second.end()])
        and _names(a[: first.start()])
    ):
        return False
    ours, theirs = (set(tokens(end)) - {"the"} for end in (a[first.end() :], b[second.end() :]))
    return (
        bool(ours - theirs and theirs - ours) and len(ours | theirs) < 12 and not re.search(r"\d{4}", a + b)
    )


def _name_the_same(a: str, b: str) -> bool:
    ours, theirs = ({word for name in _names(text) for word in tokens(name)} for text in (a, b))
    return ours <= theirs or theirs <= ours


def _names(text: str) -> list[str]:
    """A number in a name, as in "the 514th Squadron", is part of it."""
    ordinals = re.findall(r"\d+(?:st|nd|rd|th)\b|第.{1,3}[章节条届代号]", text)
    return [*CODE.findall(text), *ordinals, *proper_names(re.sub(r"(?<=\d) ?[A-Za-z°]{1,3}\b", "", text))]


def _keywords(one: Evidence) -> set[str]:
    return set(keywords(f"{one.heading} {one.text}"))


def _figures(text: str) -> tuple[Quantity, ...]:
    return quantities(CODE.sub(" ", text))
