"""Read the graph, set its relation types, and take users' feedback on it."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from knowtree.answering.channels import Tokens
from knowtree.answering.paths import other_names, paths
from knowtree.knowledge import entities
from knowtree.knowledge.entities import Naming
from knowtree.knowledge.keywords import CODE, MAX_NAME_TOKENS, tokens, unqualified
from knowtree.library.sources import checked_name
from knowtree.models.builtin.passages import hashes_of
from knowtree.shared.answers import Fact
from knowtree.shared.batches import batches
from knowtree.shared.changes import Correction, Edit
from knowtree.shared.errors import NotFound, UsageError
from knowtree.shared.graph import Appearance, EntityGraph
from knowtree.shared.tree import EditKind
from knowtree.shared.types import ALIAS, MAX_RELATIONS, RELATIONS
from knowtree.store import bases, edits, passages, triples
from knowtree.store.bases import Base
from knowtree.store.catalogue import View
from knowtree.store.database import Transaction
from knowtree.store.edits import Part
from knowtree.store.triples import Graph, Placed
from knowtree.workers.context import Context


def whole(context: Context, base: Base) -> EntityGraph:
    with context.database.read() as transaction:
        view, graph = context.catalogue.view(transaction, base.id), Graph(transaction, base.id)
        stated = graph.everything()
        rows = {one: row for one in stated if (row := view.row_at(one.chunk_id, one.first)) is not None}
        namings = _namings(transaction, view, rows)
        return entities.resolve(namings, [one.fact for one in rows], graph.added_aliases())


def facts(context: Context, base: Base, about: str) -> list[Fact]:
    """Those within two hops of what the words name."""
    with context.database.read() as transaction:
        graph = Graph(transaction, base.id)
        named = Tokens("; ".join([about, *(name for _, name in other_names(graph, Tokens(about)))]))
        return [one.fact for one in paths(graph, named)]


def relations(context: Context, base: Base, types: Sequence[str] | None) -> list[str]:
    """Set them, if any are given."""
    if types is not None:
        is_fit = all(re.fullmatch(r"[^\W\d]\w{0,39}", one) and one.lower() == one != ALIAS for one in types)
        if not (is_fit and 0 < len(set(types)) == len(types) <= MAX_RELATIONS):
            raise UsageError(
                f"give 1 to {MAX_RELATIONS} different relation types other than {ALIAS},"
                " each a word in lower case, as has_part is"
            )
        with context.database.write() as transaction:
            bases.lock(transaction, base.id)
            triples.set_relations(transaction, base.id, types)
    with context.database.read() as transaction:
        return list(triples.relations(transaction, base.id) or RELATIONS)


def correct(context: Context, base: Base, asked: Correction) -> Edit:
    """Each document that it bears on gets a row, which goes when that is purged."""
    with context.database.read() as transaction:
        if asked.kind is EditKind.STRIKE:
            parts = _strike(Graph(transaction, base.id), checked_name(asked.target, "a triple's id"))
        else:
            parts = _alias(transaction, context.catalogue.view(transaction, base.id), asked)
    with context.database.write() as transaction:
        bases.lock(transaction, base.id)
        return edits.add(transaction, base.id, asked.kind, parts)


def _strike(graph: Graph, id: str) -> list[Part]:
    for fact in (one.fact for one in graph.with_id(id)):
        return [
            Part(
                document=fact.source.document,
                topic=id,
                question=f"{fact.subject} {fact.relation} {fact.object}",
            )
        ]
    raise NotFound(f"no triple has the id {id}; `knowtree graph show` lists them")


def _alias(transaction: Transaction, view: View, asked: Correction) -> list[Part]:
    name, alias = checked_name(asked.target, "an entity's name"), checked_name(asked.to or "", "an alias")
    if tokens(name) == tokens(alias) or not all(
        0 < len(tokens(one)) <= MAX_NAME_TOKENS for one in (name, alias)
    ):
        raise UsageError(
            f"give two different names, each of at most {MAX_NAME_TOKENS} words or Han characters"
        )
    wanted = list(hashes_of(name))
    found = view.passages.find(wanted)
    if (
        not wanted
        or len(found) < len(wanted)
        or not len(rows := reduce(np.intersect1d, (r for r, _ in found.values())))
    ):
        raise NotFound(f"no document names {name}")
    rows = rows[np.unique(view.versions[rows], return_index=True)[1]]
    stored = passages.get(transaction, view.ids[rows].tolist())
    return [Part(document=one.document, topic=name, name=alias) for one in stored.values()]


def _namings(transaction: Transaction, view: View, stated: dict[Placed, int]) -> Iterator[Naming]:
    ends: dict[int, list[str]] = {}
    for one, row in stated.items():
        ends.setdefault(row, []).extend([one.fact.subject, *([] if one.fact.is_value else [one.fact.object])])
    visible = np.flatnonzero(view.passages.visible)
    for rows in batches(visible[np.argsort(view.ids[visible])].tolist()):
        stored = passages.get(transaction, view.ids[rows].tolist())
        for row in rows:
            if found := stored.get(int(view.ids[row])):
                where = Appearance(found.document, found.name, found.version, found.passage.page)
                vector, passage = view.passages.vectors(np.array([row]))[0], found.passage
                whole = ends.get(row, [])  # "control valve" is only a part of "CV-200 control valve"
                own = (
                    name
                    for name in passage.names
                    if CODE.search(name) or not any(name in end for end in whole)
                )
                names = {tokens(name): name for name in (*own, *whole)}
                if found.title in passage.subjects:
                    names.pop(tokens(unqualified(found.title)), None)
                    yield Naming(found.title, where, vector, is_title=True)
                yield from (Naming(name, where, vector) for name in names.values())
