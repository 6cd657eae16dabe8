"""Which nodes merge. There is no transitive closure, so one wrong `same` cannot chain."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from knowtree.shared.types import Pair, Relation, pair


def choose_leaders(order: Sequence[int], verdicts: Mapping[Pair, Relation]) -> dict[int, int]:
    """Each node's leader, taking nodes in the order in which the user first saw them.

    A node joins the earliest leader that it was judged the same as, unless it conflicts with one of
    that leader's members. Otherwise it leads a cluster of its own.
    """
    rank = {node: n for n, node in enumerate(order)}
    same, conflicts = _neighbours(verdicts, Relation.SAME), _neighbours(verdicts, Relation.CONFLICT)
    leaders: dict[int, int] = {}
    for node in order:
        barred = {leaders.get(other) for other in conflicts[node]}
        open_to_it = (other for other in same[node] if leaders.get(other) == other and other not in barred)
        leaders[node] = min(open_to_it, key=rank.__getitem__, default=node)
    return leaders


def open_questions(leaders: Mapping[int, int], verdicts: Mapping[Pair, Relation]) -> set[Pair]:
    """Leaders whose clusters a `same` joins, and which must be judged directly before they merge."""
    return {
        pair(leaders[a], leaders[b])
        for (a, b), relation in verdicts.items()
        if relation is Relation.SAME and a in leaders and b in leaders and leaders[a] != leaders[b]
    } - verdicts.keys()


def neighbourhoods(pairs: Iterable[Pair], size: int) -> list[list[Pair]]:
    """Batches of pairs that share nodes, so that a prompt prints as few cards as it can."""
    waiting: dict[int, set[int]] = defaultdict(set)
    for a, b in pairs:
        waiting[a].add(b)
        waiting[b].add(a)
    batches: list[list[Pair]] = [[]]
    printed: set[int] = set()
    unvisited = sorted(waiting, reverse=True)
    while unvisited:
        beside = {other for node in printed for other in waiting[node]}
        if beside:
            node = max(beside, key=lambda other: (len(waiting[other] & printed), -other))
        elif waiting[unvisited[-1]]:
            node = unvisited[-1]
        else:
            unvisited.pop()
            continue
        for other in sorted(waiting[node] & printed)[: size - len(batches[-1])]:
            batches[-1].append(pair(node, other))
            waiting[node].remove(other)
            waiting[other].remove(node)
        printed.add(node)
        if len(batches[-1]) == size:
            batches.append([])
            printed = set()
    return [batch for batch in batches if batch]


def _neighbours(verdicts: Mapping[Pair, Relation], relation: Relation) -> dict[int, list[int]]:
    neighbours = defaultdict(list)
    for (a, b), found in verdicts.items():
        if found is relation:
            neighbours[a].append(b)
            neighbours[b].append(a)
    return neighbours
