"""Entities and triples. Aliases are added, and triples struck, as edits."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from knowtree.api.access import Created, Readable
from knowtree.api.parameters import Name
from knowtree.shared.answers import Fact
from knowtree.shared.graph import EntityGraph
from knowtree.shared.types import MAX_RELATIONS

router = APIRouter(prefix="/kbs/{kb}", tags=["graph"])


@router.get("/graph")
def get_graph(base: Readable) -> EntityGraph:
    return base.graph()


@router.get("/facts")
def list_facts(base: Readable, about: Annotated[Name, Query(description="An entity's name.")]) -> list[Fact]:
    """The triples within two hops of it."""
    return base.facts(about)


@router.get("/relations")
def get_relations(base: Readable) -> list[str]:
    return base.relations(None)


@router.put("/relations")
def set_relations(
    base: Created, types: Annotated[list[Name], Body(embed=True, min_length=1, max_length=MAX_RELATIONS)]
) -> list[str]:
    """Triples of other types are left out from now on. A chat model is told these when it next extracts."""
    return base.relations(types)
