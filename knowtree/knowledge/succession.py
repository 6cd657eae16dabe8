"""Which card of a new version takes the place of which card of the old one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from knowtree.knowledge.terms import terms
from knowtree.shared.types import Mention, Pair, Relation, pair

SAME_SENTENCE = 0.6  # the share of their terms that two quotes have in common
SAME_POINT = 0.3  # likewise for two cards, since one sentence can give several
COMMON = 50  # a term in more quotes than this points to none of them

_BY_VERDICT = {Relation.SAME: 4, Relation.CONFLICT: 2}


def successors(
    old: Mapping[int, Mention], new: Mapping[int, Mention], verdicts: Mapping[Pair, Relation]
) -> dict[int, int]:
    """From each card that is only in the new version, to at most one that is only in the old."""
    gone = {id: one for id, one in old.items() if id not in new}
    added = {id: one for id, one in new.items() if id not in old}
    found: dict[int, int] = {}
    taken: set[int] = set()
    for _, after, before in sorted(
        _matches(gone, added, verdicts), key=lambda match: (-match[0], *match[1:])
    ):
        if after not in found and before not in taken:
            found[after] = before
            taken.add(before)
    return found


def _matches(
    gone: Mapping[int, Mention], added: Mapping[int, Mention], verdicts: Mapping[Pair, Relation]
) -> Iterator[tuple[float, int, int]]:
    """The judge's word counts most, then the same question, then the same source sentence."""
    quotes = {id: terms(one.quote) for id, one in (*gone.items(), *added.items())}
    points = {id: terms(one.node.statement) for id, one in (*gone.items(), *added.items())}
    index: dict[str | int, list[int]] = defaultdict(list)
    for id, one in gone.items():
        for key in (*quotes[id], one.node.question):
            index[key].append(id)
    for a, b in verdicts:
        for before, after in ((a, b), (b, a)):
            index[after] += [before] * (before in gone)
    for after, one in added.items():
        lists = [index[key] for key in (*quotes[after], one.node.question)] + [index[after]]
        for before in {id for found in lists if len(found) <= COMMON for id in found}:
            sentence, point = _overlap(quotes[before], quotes[after]), _overlap(points[before], points[after])
            grade = max(
                _BY_VERDICT.get(verdicts.get(pair(before, after), Relation.NONE), 0),
                3 * (gone[before].node.question == one.node.question),
                sentence >= SAME_SENTENCE and point >= SAME_POINT,
            )
            if grade:
                yield grade + (sentence + point) / 3, after, before


def _overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / (len(a | b) or 1)
