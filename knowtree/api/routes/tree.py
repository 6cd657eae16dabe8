"""Read the tree: whole, card by card, or as a file."""

import gzip
import json
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Request, Response

from knowtree.api.access import Readable
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.library import reading
from knowtree.shared.maps import Map
from knowtree.shared.reading import Variant
from knowtree.shared.reports import Page
from knowtree.shared.tree import Card, Tree
from knowtree.study.mindmap import to_map

_FILES = {
    "json": ("application/json", "json"),
    "markdown": ("text/markdown", "md"),
    "html": ("text/html", "html"),
    "csv": ("text/csv", "csv"),
    "apkg": ("application/zip", "apkg"),
    "graphml": ("application/graphml+xml", "graphml"),
}

router = APIRouter(prefix="/kbs/{kb}", tags=["tree"])


@router.get("/tree")
def get_tree(base: Readable) -> Tree:
    """The active version of every document, merged and linked."""
    return base.tree()


@router.get("/map", response_model=Map)
def get_map(base: Readable, request: Request) -> Response:
    """The tree without its quotes, in a fraction of the bytes."""
    content = json.dumps(to_map(base.tree(), base.base.name), default=vars, ensure_ascii=False).encode()
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(gzip.compress(content, 1), 200, {"Content-Encoding": "gzip"}, "application/json")
    return Response(content, media_type="application/json")


@router.get("/cards")
def list_cards(
    base: Readable,
    after: After = None,
    limit: Limit = PAGE,
    document: Name | None = None,
    topic: Id | None = None,
) -> Page[Card]:
    """In the order of their ids, so that paging through a tree that is changing repeats none."""
    return base.cards(after, limit, document, topic)


@router.get("/cards/{card}")
def get_card(base: Readable, card: Annotated[Id, Path()]) -> Card:
    """The id of a merged card gives the card that it was merged into."""
    return base.card(card)


@router.get("/cards/{card}/wordings")
def list_wordings(base: Readable, card: Annotated[Id, Path()]) -> list[Variant]:
    """Its own and those that were merged into it, each with its quotes and why it is there."""
    return reading.variants(base.context, base.base, base.card(card))


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind, _ in _FILES.values()}}},
)
def export(
    base: Readable, format: Literal["json", "markdown", "html", "csv", "apkg", "graphml"] = "json"
) -> Response:
    """`html` is the mind map in one offline file."""
    kind, suffix = _FILES[format]
    headers = {"Content-Disposition": f'attachment; filename="knowtree.{suffix}"'}
    return Response(base.export(format), media_type=kind, headers=headers)
