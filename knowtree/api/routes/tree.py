"""Read the tree: whole, card by card, or as a file."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Response

from knowtree.api.access import Readable, TheService
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.shared.reports import Page
from knowtree.shared.tree import Card, Tree

_FILES = {
    "json": ("application/json", "json"),
    "markdown": ("text/markdown", "md"),
    "html": ("text/html", "html"),
    "graphml": ("application/graphml+xml", "graphml"),
}

router = APIRouter(prefix="/kbs/{kb}", tags=["tree"])


@router.get("/tree")
def get_tree(base: Readable) -> Tree:
    """The active version of every document, merged and linked."""
    return base.tree()


@router.get("/cards")
def list_cards(
    base: Readable,
    service: TheService,
    after: After = None,
    limit: Limit = PAGE,
    document: Name | None = None,
    topic: Id | None = None,
) -> Page[Card]:
    """In the order of their ids, so that paging through a tree that is changing repeats none."""
    return service.cards.page(base, after, limit, document, topic)


@router.get("/cards/{card}")
def get_card(base: Readable, service: TheService, card: Annotated[Id, Path()]) -> Card:
    """The id of a merged card gives the card that it was merged into."""
    return service.cards.get(base, card)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind, _ in _FILES.values()}}},
)
def export(base: Readable, format: Literal["json", "markdown", "html", "graphml"] = "json") -> Response:
    """`html` is the mind map in one offline file."""
    kind, suffix = _FILES[format]
    headers = {"Content-Disposition": f'attachment; filename="knowtree.{suffix}"'}
    return Response(base.export(format), media_type=kind, headers=headers)
