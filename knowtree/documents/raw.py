"""Every word that a file holds, read naively and with nothing left out: a second opinion on its parser."""

from knowtree.documents import isolation
from knowtree.documents.parsed import decode


def text(data: bytes, format: str) -> str:
    """Empty for a picture, which only the parser's own OCR can read."""
    if format in ("markdown", "plain", "csv"):
        return decode(data)
    return isolation.run(_read, data, format) if format in _FORMATS else ""


_FORMATS = ("html", "pdf", "docx", "pptx", "xlsx", "epub")


def _read(data: bytes, format: str) -> str:
    from knowtree.documents import archive

    if format == "html":
        return _of_html(data)
    if format == "pdf":
        import pypdfium2

        return "\n\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data))
    packed, found = archive.Archive(data, format.upper()), list[str]()
    for part in packed:
        if part.endswith((".xhtml", ".html", ".htm")):
            found.append(_of_html(packed.read(part)))
        elif part.endswith(".xml"):  # paragraphs, a workbook's strings, and its cells' values
            found += (
                "".join(map(str, one.itertext())) for one in packed.xml(part).iter("{*}p", "{*}si", "{*}v")
            )
    return "\n\n".join(found)


def _of_html(data: bytes) -> str:
    from knowtree.documents import html

    page = html.tree(decode(data))
    for element in list(page.iter("script", "style")):
        element.text = ""
    for element in page.iter("p", "div", "li", "td", "th", "br", "h1", "h2", "h3", "h4", "dt", "dd"):
        element.text, element.tail = f"\n\n{element.text or ''}", f"\n\n{element.tail or ''}"
    return "".join(map(str, page.itertext()))
