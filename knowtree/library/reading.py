"""Show what a card or a citation rests on: its wordings and their quotes, and the page around a quote."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from knowtree.documents import isolation, sentences
from knowtree.documents.formats import PICTURED
from knowtree.library.history import version_numbered
from knowtree.shared.errors import NotFound
from knowtree.shared.markup import plain
from knowtree.shared.reading import Excerpt, Line, Picture, Variant
from knowtree.shared.tree import Card, Source
from knowtree.shared.types import Chunk, Sentence
from knowtree.store import documents, origins, status
from knowtree.store.bases import Base
from knowtree.store.database import Transaction
from knowtree.store.documents import DocumentRow, VersionRow
from knowtree.workers.context import Context


def variants(context: Context, base: Base, card: Card) -> list[Variant]:
    with context.database.read() as transaction:
        ids = [one.id for one in card.wordings]
        sources, judged = origins.sources(transaction, base.id, ids), origins.same(transaction, base.id, ids)
    return [
        Variant(
            one.id,
            one.question,
            one.answer,
            tuple(Source(source.document, plain(source.quote), source.page) for source in sources[one.id]),
            "first" if one.id == card.id else "judged" if one.id in judged else "by hand",
            *judged.get(one.id, (None, None)),
        )
        for one in card.wordings
    ]


def excerpt(
    context: Context,
    base: Base,
    reference: str,
    number: int | None,
    quote: str,
    page: int | None,
    part: int | None,
) -> Excerpt:
    """The part that is asked for, or else the one that holds the quote, or else the first."""
    with context.database.read() as transaction:
        document, version, number = _version(transaction, base, reference, number)
        blobs = origins.chunks(transaction, version.id, page)
    if not blobs or (part is not None and part not in blobs):
        raise NotFound(
            f"{document.name} has no part {part}" if blobs else f"{document.name} has not been read"
        )

    def read(ordinal: int) -> tuple[int, Sequence[Sentence], set[int]]:
        chunk = context.blobs(base.tenant_id).load(blobs[ordinal], Chunk)
        return ordinal, chunk.sentences, _quoted(chunk.sentences, quote, page)

    holding = (found for found in map(read, blobs if quote and not part else ()) if found[2])
    part, found, quoted = next(holding, None) or read(part or 1)
    lines = tuple(_line(sentence, quoted=n in quoted) for n, sentence in enumerate(found))
    return Excerpt(
        document.key,
        document.name,
        version.title,
        number,
        part,
        len(blobs),
        lines,
        version.format in PICTURED,
    )


def picture(
    context: Context, base: Base, reference: str, number: int | None, quote: str, page: int
) -> Picture:
    from knowtree.documents.pictures import draw

    with context.database.read() as transaction:
        document, version, _ = _version(transaction, base, reference, number)
    if version.format not in PICTURED:
        raise NotFound(f"{document.name} is not a PDF or a picture, and so has no pages to show")
    data = context.blobs(base.tenant_id).get(version.source)
    if drawn := isolation.run(draw, data, version.format, page, plain(quote))[:1]:
        return drawn[0]
    raise NotFound(f"{document.name} has no page {page}")


def _version(
    transaction: Transaction, base: Base, reference: str, number: int | None
) -> tuple[DocumentRow, VersionRow, int]:
    document = documents.resolve(transaction, base.id, reference)
    listed = status.versions(transaction, document)
    id = (
        version_numbered(listed, number, document)
        if number
        else document.active_id or document.wanted_id or 0
    )
    return document, documents.get_version(transaction, id), listed[id].number


def _quoted(found: Sequence[Sentence], quote: str, page: int | None) -> set[int]:
    """The sentences that make up the quote, whether it is given as Markdown or as a reader sees it."""
    wanted = _squeezed(quote)
    if not wanted or (page and all(one.page != page for one in found)):
        return set()
    for reading in (str, plain):
        texts = [_squeezed(reading(one.text)) for one in found]
        for first, last in _runs(texts, wanted):
            if page in (None, found[first].page):
                return set(range(first, last + 1))
    return set()


def _runs(texts: Sequence[str], wanted: str) -> Iterator[tuple[int, int]]:
    whole, starts = "".join(texts), list(accumulate(map(len, texts), initial=0))
    ends = {offset: n for n, offset in reversed(list(enumerate(starts[1:])))}
    for n, start in enumerate(starts[:-1]):
        if texts[n] and whole.startswith(wanted, start) and start + len(wanted) in ends:
            yield n, ends[start + len(wanted)]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _line(sentence: Sentence, *, quoted: bool) -> Line:
    is_row = sentence.text.startswith("|") and bool(sentence.columns)
    return Line(
        sentence.text if sentence.kind == "code" else plain(sentence.text),
        "row" if is_row else sentence.kind,
        sentence.opens,
        sentence.headings,
        sentence.page,
        tuple(sentences.cells(sentence.text)) if is_row else (),
        sentence.columns,
        quoted,
    )
