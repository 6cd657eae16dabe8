"""Web pages: keep the main text with its formulas and tables, and drop the site around it."""

import re
from collections import Counter

from lxml import etree, html

from knowtree.documents import residue
from knowtree.documents.converter import Converter
from knowtree.documents.parsed import Parsed, decode
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import clean, unwrap

MAX_DEPTH = 200

_NEVER_TEXT = (
    "//head | //script | //style | //noscript | //template | //svg | //iframe | //button | //select"
    " | //textarea | //img | //nav | //footer | //*[@hidden] | //*[@role='navigation' or @role='banner'"
    " or @role='contentinfo' or @role='search' or @role='dialog' or @role='complementary'"
    " or @role='doc-pagebreak' or contains(@class, 'pg-boilerplate')]"
)
_HIDDEN = re.compile(r"display\s*:\s*none")
_FURNITURE = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|menu|sidebar|breadcrumbs?|footer|foot|toc|comments?|share|cookies?"
    r"|banner|advert|ads?|related|editsection|reference|references|reflist|noprint|hatnote|ambox|catlinks"
    r"|printfooter|headerlink|bookmark|siteSub|contentSub|jump|metadata"
    r"|portlet|sistersitebox|sisterproject|mbox-small|side-box|refbegin)(?:$|[\s_-])"
)
_BOOK_FURNITURE = re.compile(r"(?:^|[\s_-])(?:toc|pagenum|pageno)(?:$|[\s_-])")  # its sidebars are text
_SENTENCE = re.compile(r"\w[.!?](?:\s|$)|[。！？]")
_MAIN = "//article | //main | //*[@role='main']"
# XHTML's, which HTML would leave open.
_SELF_CLOSED = re.compile(r"<(a|div|p|script|span|style|td|th|title)(\s[^<>]*)?/>")


def parse(data: bytes) -> Parsed:
    page = tree(decode(data))
    title = unwrap(page.findtext(".//title") or "")
    _tidy(page, _FURNITURE)
    return Parsed(_markdown(_main_text(page)), clean(title))


def chapter(text: str) -> str:
    """Of a book, which has no site around it."""
    page = tree(text)
    _tidy(page, _BOOK_FURNITURE)
    for table in _select(page, "//table[count(.//tr[.//a[@href]]) > 0.7 * count(.//tr)]"):  # the contents
        _drop(table)
    return _markdown(page)


def tree(text: str) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = html.document_fromstring(_SELF_CLOSED.sub(r"<\1\2></\1>", text).encode(), parser)
    except etree.ParserError as error:
        raise BadDocument("it holds no text") from error
    if page.xpath("boolean(" + "/*" * (MAX_DEPTH + 1) + ")"):
        raise BadDocument(f"its elements are nested more than {MAX_DEPTH} deep")
    return page


def _tidy(page: html.HtmlElement, furniture: re.Pattern[str]) -> None:
    _restore_formulas(page)
    for element in _select(page, _NEVER_TEXT):
        _drop(element)
    _drop_furniture(page, furniture)


def _markdown(main: html.HtmlElement) -> str:
    _drop_link_lists(main)
    _unwrap_layout_tables(main)
    markdown = Converter().convert(html.tostring(main, encoding="unicode", with_tail=False))
    markdown = re.sub(r"(?m)(?<=\$\$)\s*\n[.,;]$", "", markdown)  # the stop after a formula
    markdown = residue.POINTER_SECTION.sub("", markdown)
    return clean(re.sub(r"\n{3,}", "\n\n", markdown).strip()) + "\n"


def _select(root: html.HtmlElement, path: str) -> list[html.HtmlElement]:
    return list(root.xpath(path))


def _size(element: html.HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _drop(element: html.HtmlElement) -> None:
    if element.getparent() is not None:
        element.drop_tree()


def _restore_formulas(page: html.HtmlElement) -> None:
    """Put back the LaTeX that MediaWiki, KaTeX and MathJax keep beside what they draw."""
    for formula in _select(page, "//math | //script[starts-with(@type, 'math/tex')]"):
        source = formula.findtext(".//annotation[@encoding='application/x-tex']") or formula.get("alttext")
        latex = unwrap(source or formula.text_content())
        latex = re.sub(r"^\{\\(?:display|text)style (.*)\}$", r"\1", latex).strip()
        wrappers = _select(formula, "ancestor::*[contains(@class, 'mwe-math-element') or @class='katex']")
        drawn = wrappers[0] if wrappers else formula
        parent = drawn.getparent()
        alone = parent is not None and parent.tag in ("dd", "p") and _size(parent) <= _size(drawn) + 1
        tag, fence = ("p", "$$") if alone or formula.get("display") == "block" else ("span", "$")
        drawn.clear(keep_tail=True)
        drawn.tag, drawn.text = tag, f"{fence}{latex}{fence}" if latex else ""
    for definition in _select(page, "//dl[not(dt)] | //dl[not(dt)]/dd"):  # MediaWiki's indentation
        definition.tag = "div"


def _drop_furniture(page: html.HtmlElement, furniture: re.Pattern[str]) -> None:
    """A class name is only a hint: whatever holds much of the page's text is kept."""
    limit = sum(map(_size, _select(page, "//p"))) / 3
    for element in _select(page, "//body//*[@class or @id or @style][not(ancestor::pre)]"):
        # A section's id is its heading's words, which say nothing about its role.
        titled = element.tag == "section" or _select(
            element, "ancestor-or-self::*[self::h1 or self::h2 or self::h3]"
        )
        names = f"{element.get('class', '')} {'' if titled else element.get('id', '')}"
        suspect = furniture.search(names) or _HIDDEN.search(element.get("style", ""))
        if suspect and sum(map(_size, _select(element, "descendant-or-self::p"))) <= limit:
            _drop(element)


def _main_text(page: html.HtmlElement) -> html.HtmlElement:
    """The smallest element marked as the main text that does hold most of the text."""
    most = 0.6 * _size(page)
    main = min(
        (element for element in _select(page, _MAIN) if _size(element) > most), key=_size, default=page
    )
    if main is page:
        _drop_surroundings(page)
    return main


def _drop_surroundings(page: html.HtmlElement) -> None:
    """Where nothing is marked, the article is what holds the sentences. Links beside it are the site's."""
    weights = Counter[html.HtmlElement]()
    for paragraph in _select(page, "//p"):
        if _SENTENCE.search(paragraph.text_content()):
            weights.update(dict.fromkeys(paragraph.iterancestors(), _size(paragraph)))
    holders = [element for element, weight in weights.items() if weight > max(0.85 * weights[page], 400)]
    for holder in holders:
        for other in _select(holder, "preceding-sibling::* | following-sibling::*"):
            content = _select(
                other, "descendant-or-self::*[self::h1 or self::h2 or self::table or self::pre]"
            )
            linked = sum(map(_size, _select(other, "descendant-or-self::a[@href][not(ancestor::h1)]")))
            plain = not content and not _SENTENCE.search(other.text_content())
            if linked > _size(other) / 2 or (plain and linked and _size(other) < 200):
                _drop(other)


def _drop_link_lists(main: html.HtmlElement) -> None:
    for block in reversed(_select(main, ".//*[self::ul or self::ol or self::div or self::header][.//a]")):
        links = _select(block, ".//a[@href]")
        linked = sum(map(_size, links))
        if len(links) >= 3 and linked > 0.8 * _size(block) and not _select(block, "ancestor::td | .//p"):
            _drop(block)


def _unwrap_layout_tables(main: html.HtmlElement) -> None:
    """In a table that only lays the page out, paragraphs stay paragraphs."""
    blocks = ".//table or .//h1 or .//h2 or .//h3 or .//pre or .//td[count(p) > 3]"
    for table in _select(main, f".//table[{blocks} or not(.//tr[*[2]]) or @role='presentation']"):
        for part in _select(table, ". | ./tr | ./*/tr | ./tr/* | ./*/tr/* | ./thead | ./tbody"):
            part.tag = "div"
