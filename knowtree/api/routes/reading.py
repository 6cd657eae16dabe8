"""Show a quote where it stands. A quote is too long for a query string, so these take bodies."""

from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from knowtree.api.access import Granted, Readable
from knowtree.api.parameters import Name, Number
from knowtree.documents.limits import MAX_PAGES
from knowtree.library import reading
from knowtree.shared.markup import plain
from knowtree.shared.reading import Excerpt, Picture
from knowtree.shared.text import clean
from knowtree.study.mathml import Rich, rich

MAX_QUOTE = 25_000
PageNumber = Annotated[int, Field(ge=1, le=MAX_PAGES)]

router = APIRouter(tags=["reading"])
_painters = CapacityLimiter(2)  # each has a process, which may run OCR


class _Place(BaseModel, extra="forbid"):
    document: Name
    version: Annotated[Number | None, Field(description="Default: the one that is shown.")] = None
    quote: Annotated[str, Field(max_length=MAX_QUOTE, description="A card's or a citation's.")] = ""


class ExcerptRequest(_Place):
    page: PageNumber | None = None
    part: Annotated[
        Number | None, Field(description="Default: the one that holds the quote, or the first.")
    ] = None


class PictureRequest(_Place):
    page: PageNumber


@router.post("/kbs/{kb}/excerpt")
def get_excerpt(base: Readable, at: ExcerptRequest) -> Excerpt:
    """A part of a document's text, with a quote marked in it."""
    return reading.excerpt(base.context, base.base, at.document, at.version, at.quote, at.page, at.part)


@router.post("/kbs/{kb}/picture")
async def get_picture(base: Readable, at: PictureRequest) -> Picture:
    """A page of a PDF or a scan, with the places of a quote on it."""
    place = (at.document, at.version, at.quote, at.page)
    return await to_thread.run_sync(reading.picture, base.context, base.base, *place, limiter=_painters)


@router.post("/typeset")
def typeset(
    _: Granted,
    texts: Annotated[list[str], Body(max_length=1000)],
    markdown: Annotated[
        bool, Body(description="Take Markdown's marks off first, as a citation needs.")
    ] = False,
) -> list[Rich]:
    """Each as it is, or with its formulas as MathML: a list of text and `[tag, attributes, children]`."""
    return [rich(plain(text) if markdown else text) for text in map(clean, texts)]
