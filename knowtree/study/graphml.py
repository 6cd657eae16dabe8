"""The graph as GraphML, in the form that Neo4j's `apoc.import.graphml` reads with `readLabels`."""

import json
from io import BytesIO

import networkx

from knowtree.shared.answers import Fact
from knowtree.shared.graph import EntityGraph


def to_graphml(graph: EntityGraph) -> bytes:
    """Neo4j takes a node's labels from the key `labels`, and an edge's type from a first key `label`."""
    built = networkx.MultiDiGraph()
    for entity in graph.entities:
        values = [
            {"attribute": fact.relation, "value": fact.object, **_source(fact)} for fact in entity.values
        ]
        lists = {
            name: json.dumps(some, ensure_ascii=False)
            for name, some in (("aliases", entity.aliases), ("values", values))
            if some
        }
        built.add_node(f"e{entity.id}", labels=":Entity", name=entity.name, **lists)
        for place in entity.appearances:
            built.add_node(f"d{place.document}", labels=":Document", name=place.name)
            page = {"page": place.page} if place.page else {}
            edge = {"label": "mentioned_in", "version": place.version, **page}
            built.add_edge(f"e{entity.id}", f"d{place.document}", f"m{entity.id}{place.document}", **edge)
    for number, arc in enumerate(graph.arcs):
        built.add_edge(
            f"e{arc.subject}", f"e{arc.object}", f"t{number}", label=arc.fact.relation, **_source(arc.fact)
        )
    networkx.write_graphml_lxml(built, file := BytesIO(), named_key_ids=True)  # it holds no tree of elements
    return file.getvalue() + b"\n"


def _source(fact: Fact) -> dict[str, object]:
    source = fact.source
    known = {"triple": fact.id, "condition": fact.condition, "quote": source.quote, "document": source.name}
    return {
        k: value for k, value in {**known, "version": source.version, "page": source.page}.items() if value
    }
