import io
import os
import time

import docx
import pypdfium2 as pdfium
import pytest
from msoffcrypto.format.ooxml import OOXMLFile

from knowtree import KnowledgeBase
from knowtree.documents import formats, isolation, limits
from knowtree.shared.errors import BadDocument, KnowtreeError, TooLarge
from tests.documents.files import blocks, pdf, saved, text, unzipped, zipped
from tests.stores import on_both_databases_and_over_http

SECRET = "The safe stands behind the picture in the hall."


def word():
    document = docx.Document()
    document.add_paragraph(SECRET)
    return saved(document.save)


def locked(format):
    if format == "pdf":
        return pdf([text(SECRET, 700)], encrypt="sesame")
    return saved(lambda file: OOXMLFile(io.BytesIO(word())).encrypt("sesame", file))


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_a_locked_file_opens_with_its_password_only(format, write):
    path = write(f"safe.{format}", locked(format))
    assert KnowledgeBase.text(path, password="sesame").strip() == SECRET
    for password, cause in ((None, "protected by a password"), ("barley", "password is wrong")):
        with pytest.raises(BadDocument, match=cause):
            KnowledgeBase.text(path, password=password)


@on_both_databases_and_over_http
def test_a_locked_file_is_known_when_it_comes_again_and_others_ignore_the_password(kb, write):
    paths = (
        write("safe.pdf", locked("pdf")),
        write("open.pdf", pdf([text("The door is red and heavy.", 700)])),
    )
    assert kb.add(*paths, password="sesame").ok
    assert [change.action for change in kb.add(*paths, password="sesame").changes] == ["unchanged"] * 2
    assert [change.action for change in kb.add(paths[1]).changes] == ["unchanged"]


def test_an_unread_page_leaves_its_document_partial_and_says_which(kb, write):
    data = pdf([text("The door is red and heavy.", 700)], [text("Lost.", 700)])
    report = kb.add(write("door.pdf", data.replace(b"/Count 2", b"/Count 3")))
    document = report.changes[0].document
    assert (report.ok, document.status, document.unread) == (False, "partial", ("page 3 is damaged",))
    assert document.cards


def test_too_many_pages_are_refused():
    document = pdfium.PdfDocument.new()
    for _ in range(limits.MAX_PAGES + 1):
        document.new_page(10, 10)
    with pytest.raises(TooLarge, match="5,000 pages"):
        blocks(saved(document.save), "pdf")


def test_an_archive_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * 2**20)
    assert blocks(word(), "docx") == [SECRET]
    with pytest.raises(TooLarge, match="unpacks to more than 2 MB"):
        blocks(zipped(unzipped(word()) | {"padding": bytes(2 * 2**20)}), "docx")


def test_an_entity_cannot_bring_in_another_file(write):
    parts, other = unzipped(word()), write("other.txt", "Not yours.")
    declaration = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{other.as_uri()}">]><w:document'.encode()
    content = (
        parts["word/document.xml"].replace(b"<w:document", declaration).replace(b"hall.", b"hall.&other;")
    )
    assert blocks(zipped(parts | {"word/document.xml": content}), "docx") == [SECRET]


@pytest.mark.parametrize("format", ["pdf", "docx", "pptx", "xlsx", "epub", "image"])
def test_a_file_of_another_kind_or_cut_short_is_refused(format):
    for data in (b"Just some words.", word()[:5000], *([word()] if format != "docx" else [])):
        with pytest.raises(BadDocument, match="not a valid"):
            formats.parse(data, format)


def scan_slowly(pages):
    for _ in range(pages):
        limits.extend_time()
        time.sleep(0.2)
    return pages


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        ((time.sleep, 60), TooLarge, "more than 1 seconds"),
        ((os.abort,), BadDocument, "crashes the parser"),
        ((eval, "__import__('signal').raise_signal(9)"), KnowtreeError, "was killed"),
        ((int, "x"), BadDocument, "damaged.*ValueError"),
    ],
    ids=["hangs", "crashes", "is killed", "raises"],
)
def test_a_parser_that_fails_badly_costs_only_its_file(call, error, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 1)
    with pytest.raises(error, match=cause) as raised:
        isolation.run(*call)
    assert raised.type is error
    assert isolation.run(len, "next") == 4


def test_each_page_of_a_scan_has_the_whole_time_limit(monkeypatch):
    isolation.run(scan_slowly, 0)
    monkeypatch.setattr(limits, "MAX_SECONDS", 1)
    assert isolation.run(scan_slowly, 7) == 7


def test_a_process_that_ended_while_idle_is_replaced():
    os.kill(pid := isolation.run(os.getpid), 9)
    assert pid not in {isolation.run(os.getpid) for _ in range(4)}
