"""EPUB books, chapter by chapter in the order of their spine."""

import re

from knowtree.documents import html, limits
from knowtree.documents.archive import Archive, attribute, beside, find, find_all
from knowtree.documents.parsed import Parsed, decode
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.shared.text import clean, unwrap
from knowtree.shared.types import UNREAD_PAGE, Problem

_ENCRYPTION = "META-INF/encryption.xml"


def parse(data: bytes) -> Parsed:
    archive = Archive(data, "EPUB")
    part = attribute(find(archive.xml("META-INF/container.xml"), ".//rootfile"), "full-path")
    package = archive.xml(part)
    items = {attribute(item, "id"): item for item in find_all(package, "manifest/item")}
    spine = [items.get(attribute(entry, "idref")) for entry in find_all(package, "spine/itemref")]
    limits.require_pages(len(spine))
    chapters = [
        beside(part, attribute(item, "href"))
        for item in spine
        if "nav" not in attribute(item, "properties").split() and "image" not in attribute(item, "media-type")
    ]
    sealed = find_all(archive.xml(_ENCRYPTION), ".//CipherReference") if _ENCRYPTION in archive else []
    if {beside("", attribute(one, "URI")) for one in sealed} & set(chapters):  # fonts alone are no matter
        raise BadDocument("it is locked by DRM")
    blocks, problems = [], []
    for number, chapter in enumerate(chapters, 1):
        try:
            blocks.append(html.chapter(decode(archive.read(chapter))).strip())
        except TooLarge:
            raise
        except BadDocument as error:
            problems.append(Problem(UNREAD_PAGE, f"chapter {number} was not read: {error}"))
    title = find(package, "metadata//title")
    text = "" if title is None else unwrap(clean(title.text or ""))
    # The book's title stands above its chapters, even if each of those has a first-level heading.
    lowered = (
        re.sub(r"(?m)^(```(?s:.*?)^```)|^#{1,5}(?= )", lambda m: m[1] or f"#{m[0]}", one) for one in blocks
    )
    return Parsed.paged([f"# {text}", *lowered] if text and any(blocks) else blocks, text, problems)
