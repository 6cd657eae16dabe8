"""Whether the cards that say one thing became one, and no others."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from pydantic import AliasChoices, Field

from knowtree.documents import records
from knowtree.evaluation.results import Estimate, Section
from knowtree.library.files import reading
from knowtree.shared.errors import BadDocument
from knowtree.shared.tree import Tree


class Grouped(records.Record):
    question: records.Text
    group: str = Field(validation_alias=AliasChoices("group", "id"))


def groups_in(paths: Sequence[Path]) -> dict[str, set[str]]:
    """The groups of each question. Questions that share one say the same thing."""
    groups = defaultdict(set)
    for path in paths:
        with reading(path) as file:
            for record in records.every(file.read(), Grouped):
                groups[record.question].add(record.group)
    return groups


def evaluate(tree: Tree, groups: dict[str, set[str]]) -> Section:
    """Over pairs of labelled cards."""
    members: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    right: list[bool] = []
    for card in tree.cards:
        labelled = sorted({one.question for one in card.wordings} & groups.keys())
        right += [bool(groups[a] & groups[b]) for a, b in combinations(labelled, 2)]
        for question in labelled:
            for group in groups[question]:
                members[group][question].add(card.id)
    found = [bool(a & b) for group in members.values() for a, b in combinations(group.values(), 2)]
    if not found:
        raise BadDocument("no two questions of one group are cards of this knowledge base; import them first")
    figures = {name: Estimate.of(flags) for name, flags in (("precision", right), ("recall", found)) if flags}
    return Section(
        "Merging", f"{len(right)} merged pairs, and {len(found)} that should be.", {"all": figures}
    )
