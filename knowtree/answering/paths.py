"""From the entities that a query names, through their aliases, along at most two triples."""

from collections.abc import Iterable, Sequence

from knowtree.answering.channels import Tokens
from knowtree.knowledge.keywords import Field, hashed, keywords, tokens
from knowtree.models.builtin.words import commonness
from knowtree.store.triples import Graph, Placed

MAX_PATHS = 30
MAX_ALIASES = 8
COMMON = 4.0  # on the Zipf scale
_PER_HOP = 200


def other_names(graph: Graph, query: Tokens) -> list[tuple[str, str]]:
    """Names in the query, each with what the documents, or users, also call that thing."""
    named = _named(query)
    stated = [(one.fact.subject, one.fact.object) for one in graph.touching(named, _PER_HOP, aliases=True)]
    # One document's "Pilot", or its WHO, is not what every query with that word means.
    found = [pair for pair in _either_way(stated) if _is_distinct(pair[0], query.text)]
    found = [
        (a, b)
        for a, b in (*_either_way(graph.added_aliases()), *found)
        if _hash(a) in named and _hash(b) not in named
    ]
    return list(dict.fromkeys(found))[:MAX_ALIASES]


def paths(graph: Graph, query: Tokens) -> list[Placed]:
    """The triples on them: the nearest first, and then those that share most with the query."""
    named, asked = _named(query), set(keywords(query.text))

    def likeliest(found: Iterable[Placed]) -> list[Placed]:
        return sorted(found, key=lambda one: -len(asked.intersection(keywords(one.fact.source.quote))))

    first = likeliest(graph.touching(named, _PER_HOP))[: MAX_PATHS // 2]
    # A name in another document may be a namesake's, so the second hop stays within the first one's.
    ends = {(one.fact.source.document, end) for one in first for end in _ends(one) if end not in named}
    taken = set(first)
    second = (
        one
        for one in graph.touching({end for _, end in ends}, _PER_HOP)
        if one not in taken and any((one.fact.source.document, end) in ends for end in _ends(one))
    )
    return [*first, *likeliest(second)][:MAX_PATHS]


def _either_way(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [way for a, b in pairs for way in ((a, b), (b, a))]


def _is_distinct(name: str, query: str) -> bool:
    return commonness(name) < COMMON or (name.isupper() and name in query)


def _named(query: Tokens) -> set[int]:
    return {key for key, _, _ in query.hashes(Field.NAME)}


def _ends(one: Placed) -> Sequence[int]:
    return [_hash(one.fact.subject), *([] if one.fact.is_value else [_hash(one.fact.object)])]


def _hash(name: str) -> int:
    return hashed(Field.NAME, *tokens(name))
