"""People's own cards or questions, to measure against."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from knowtree.evaluation import questions
from knowtree.shared.errors import BadDocument
from knowtree.shared.tree import Document
from knowtree.shared.types import Node

References = dict[str, list[Node]]
"""By document id."""


def read(path: Path, documents: Sequence[Document]) -> References:
    """Lines about documents that are not here are left out."""
    ids: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        parts = document.name.split("/")
        for way in (document.id, *("/".join(parts[n:]) for n in range(len(parts)))):
            ids[way].add(document.id)
    ids |= {document.name: {document.id} for document in documents}
    found: References = defaultdict(list)
    for case in questions.read(path):
        name = case.document or next(iter(case.documents), None)
        if name is None or not case.answers:
            raise BadDocument(f'{path.name}: each line needs "document", "question" and "answer"')
        if len(ids[name]) > 1:
            raise BadDocument(f"{path.name}: several documents are called {name}; give the whole name")
        for id in ids[name]:
            found[id].append(Node(case.question, case.answers[0]))
    if not found:
        raise BadDocument(f"{path.name}: it names none of this knowledge base's documents")
    return dict(found)
