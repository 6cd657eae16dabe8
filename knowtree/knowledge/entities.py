"""Decide which names stand for one entity.

Within a document a name means one thing, and so do its aliases. Across documents it does only where the
passages around it are alike, and two documents that are each about a differently qualified name, as
"Mercury (planet)" and "Mercury (element)" are, never share it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from knowtree.knowledge.keywords import CODE, tokens, unqualified
from knowtree.shared.answers import Fact
from knowtree.shared.graph import Appearance, Arc, Entity, EntityGraph
from knowtree.shared.text import digest
from knowtree.shared.types import ALIAS, Vectors

# The cosine of two contexts from which a name means the same in both. A full proper name needs less.
ALIKE, ALIKE_FOR_FULL_NAMES = 0.55, 0.25
MAX_RIVALS = 50  # namesakes that a new one is compared with

Key = tuple[str, ...]


@dataclass(frozen=True)
class Naming:
    """One passage's use of a name."""

    name: str
    where: Appearance
    context: Vectors
    is_title: bool = False


@dataclass(eq=False)
class _Sense:
    names: dict[Key, str] = field(default_factory=dict)
    appearances: dict[str, Appearance] = field(default_factory=dict)
    titles: frozenset[Key] = frozenset()
    context: Vectors | float = 0.0
    uses: int = 0
    merged_into: "_Sense | None" = None

    def take(self, other: "_Sense") -> None:
        self.names |= {key: name for key, name in other.names.items() if key not in self.names}
        self.appearances |= other.appearances
        self.titles |= other.titles
        self.context, self.uses, other.merged_into = (
            self.context + other.context,
            self.uses + other.uses,
            self,
        )
        vars(self).pop("length", None)

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.context)) + 1e-9

    @property
    def final(self) -> "_Sense":
        sense = self
        while sense.merged_into:
            sense = sense.merged_into
        return sense


def resolve(
    namings: Iterable[Naming], facts: Sequence[Fact], added: Sequence[tuple[str, str]]
) -> EntityGraph:
    """`namings` cover the ends of the facts. `added` are users' aliases."""
    local: dict[tuple[str, Key], _Sense] = defaultdict(_Sense)
    for naming in namings:
        name = unqualified(naming.name) if naming.is_title else naming.name
        sense = local[naming.where.document, key := tokens(name)]
        sense.names.setdefault(key, name)
        sense.appearances.setdefault(naming.where.document, naming.where)
        # Most names are used once, and then share their passage's vector.
        sense.context = sense.context + naming.context if sense.uses else naming.context
        sense.uses += 1
        if naming.is_title:
            sense.titles |= {tokens(naming.name)}

    def sense_of(fact: Fact, name: str) -> _Sense:
        return local[fact.source.document, tokens(name)].final

    for fact in facts:
        if fact.relation == ALIAS and not fact.is_value:
            _join(sense_of(fact, fact.subject), sense_of(fact, fact.object))
    _join_codes(local)
    _join_across_documents(local, added)

    ends = {
        fact: (sense_of(fact, fact.subject), None if fact.is_value else sense_of(fact, fact.object))
        for fact in facts
    }
    values = defaultdict(list)
    for fact in (fact for fact in facts if fact.is_value):
        values[ends[fact][0]].append(fact)
    stated = {sense for pair in ends.values() for sense in pair}
    # A name that one passage has, and no triple, links nothing.
    kept = {
        s: _entity(s, values[s]) for s in local.values() if not s.merged_into and (s.uses > 1 or s in stated)
    }
    arcs = (Arc(kept[a].id, kept[b].id, fact) for fact, (a, b) in ends.items() if b and b is not a)
    return EntityGraph(tuple(kept.values()), tuple(arcs))


def _join(sense: _Sense, other: _Sense) -> None:
    if sense.final is not other.final:
        sense.final.take(other.final)


def _join_codes(local: dict[tuple[str, Key], _Sense]) -> None:
    """K3 is "compressor K3", if its document has no other name with K3 in it."""
    longer: dict[tuple[str, Key], set[_Sense]] = defaultdict(set)
    for (document, key), sense in local.items():
        codes = CODE.findall(sense.names[key])
        if len(codes) == 1 and tokens(codes[0]) != key and not sense.titles:
            longer[document, tokens(codes[0])].add(sense.final)
    for code, senses in longer.items():
        if len(senses) == 1 and code in local:
            _join(senses.pop(), local[code])


def _join_across_documents(local: dict[tuple[str, Key], _Sense], added: Sequence[tuple[str, str]]) -> None:
    by_name: dict[Key, list[_Sense]] = defaultdict(list)
    for (_, key), sense in sorted(local.items(), key=lambda item: not item[1].titles):
        by_name[key].append(sense)
    for name, alias in added:
        for sense in by_name.get(tokens(name), ()):
            sense.final.names.setdefault(tokens(alias), alias)
        by_name[tokens(name)] += by_name.get(tokens(alias), ())
    for key, senses in by_name.items():
        known: list[_Sense] = []
        for sense in senses:
            is_full = re.fullmatch(r"[A-Z]\S+( \S+)* [A-Z]\S+", sense.final.names.get(key, ""))
            likeness = {one: _likeness(one.final, sense.final) for one in known[:MAX_RIVALS]}
            nearest = max(likeness, key=likeness.__getitem__, default=None)
            if nearest and likeness[nearest] >= (ALIKE_FOR_FULL_NAMES if is_full else ALIKE):
                _join(nearest, sense)
            else:
                known.append(sense)


def _likeness(a: _Sense, b: _Sense) -> float:
    if a.titles and b.titles and a.titles.isdisjoint(b.titles):
        return -1
    return float(np.dot(a.context, b.context)) / (a.length * b.length)


def _entity(sense: _Sense, values: Sequence[Fact]) -> Entity:
    name, *aliases = sense.names.values()
    id = digest(next(iter(sense.appearances)), next(iter(sense.names)))[:16]
    return Entity(id, name, tuple(aliases), tuple(values), tuple(sense.appearances.values()))
