"""With the real OCR models, on small pages."""

from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader

from knowtree.documents import formats
from knowtree.documents.pages import ocr, trust
from knowtree.documents.pages.geometry import Piece
from knowtree.shared.errors import BadDocument, TooLarge
from tests.documents.files import blocks, cells, grid, pdf, picture, saved, text

SIZE = (300, 160)
LINES = "The pump is started only after the inlet valve has been\n"
LINES += "opened and the casing holds 1,250 litres of clean water."
SENTENCE = LINES.replace("\n", " ")
PAGE = picture(pdf([text(LINES, 100, 20)], pagesize=SIZE), 3)


def scan(canvas):
    canvas.drawImage(ImageReader(PAGE), 0, 0, *SIZE)


def png(image):
    return saved(lambda file: image.save(file, "PNG"))


@pytest.mark.parametrize("turn", [0, 3, 90, 180])
def test_a_picture_is_read_however_it_lies(turn):
    turned = PAGE.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert blocks(png(turned), "image") == [SENTENCE]


def test_chinese_is_read_and_its_lines_are_joined_with_no_space():
    data = (Path(__file__).parent / "chinese.png").read_bytes()
    assert blocks(data, "image") == ["启动水泵之前，必须先打开进口阀门，并向泵壳灌入1,250升清水。"]


@pytest.mark.parametrize("dark", [(0, 0, 900, 480), (0, 130, 900, 250)], ids=["page", "band"])
def test_light_letters_on_a_dark_ground_are_read(dark):
    page = PAGE.convert("L")
    page.paste(ImageOps.invert(page.crop(dark)), dark)
    assert blocks(png(page), "image") == [SENTENCE]


def test_black_letters_on_a_clear_ground_are_read():
    clear = Image.new("RGBA", PAGE.size, "black")
    clear.putalpha(PAGE.convert("L").point(lambda shade: 255 - shade))
    assert blocks(png(clear), "image") == [SENTENCE]


def test_a_scanned_table_comes_as_rows():
    rows = [["Part", "Life", "Price"], ["Seal", "2 years", "40"], ["Shaft", "9 years", "310"]]
    page = pdf(
        [grid([20, 100, 180, 280], [130, 110, 90, 70]), *cells(rows, 116, [26, 106, 186], 20)], pagesize=SIZE
    )
    assert blocks(png(picture(page, 3)), "image")[0].split("\n")[::3] == [
        "| Part | Life | Price |",
        "| Shaft | 9 years | 310 |",
    ]


@pytest.mark.parametrize(
    "layer",
    [
        [],
        [text(LINES.replace("1,250", "7,Z5O").replace("pump", "purnp"), 100, 20, TextRenderMode=3)],
    ],
    ids=["no layer", "a scanner's bad layer"],
)
def test_a_scanned_pdf_is_read_from_its_picture(layer):
    assert blocks(pdf([scan, *layer], pagesize=SIZE), "pdf") == [SENTENCE]


def test_a_scanner_s_good_layer_is_used(monkeypatch):
    monkeypatch.delattr(ocr, "read")
    assert blocks(pdf([scan, text(LINES, 100, 20, TextRenderMode=3)], pagesize=SIZE), "pdf") == [SENTENCE]


def test_a_stamp_does_not_hide_the_scan_under_it():
    assert SENTENCE in blocks(pdf([scan, text("Received on Monday.", 20, 20)], pagesize=SIZE), "pdf")


@pytest.mark.parametrize(("mode", "read"), [("1", True), ("RGB", False)])
def test_amid_a_page_s_own_text_a_black_and_white_picture_is_read_and_an_illustration_is_not(mode, read):
    document = pdfium.PdfDocument(
        pdf([text("\n".join(["Prose that goes on for long."] * 9), 300, 20)], pagesize=(300, 320))
    )
    printed = saved(
        lambda file: (
            PAGE.convert("L").point(lambda v: 255 * (v > 160)).convert(mode).save(file, "PDF", resolution=216)
        )
    )
    page = document[0]
    page.insert_obj(pdfium.PdfDocument(printed).page_as_xobject(0, document).as_pageobject())
    page.gen_content()
    assert (SENTENCE in blocks(saved(document.save), "pdf")) == read


def test_a_font_that_names_its_letters_wrongly_is_read_from_the_picture():
    shifted = LINES.translate({code: code + 1 for code in range(ord("a"), ord("z"))})

    def mislabelled(canvas):
        for n, (shown, said) in enumerate(zip(LINES.split("\n"), shifted.split("\n"), strict=True)):
            canvas.addLiteral(f"/Span << /ActualText ({said}) >> BDC")
            text(shown, 100 - 12 * n, 20)(canvas)
            canvas.addLiteral("EMC")

    assert blocks(pdf([mislabelled], pagesize=SIZE), "pdf") == [SENTENCE]


def test_a_language_that_ocr_cannot_read_keeps_its_layer():
    line = Piece(
        0, 0, 100, 10, "Насос запускают только после открытия впускного клапана и заполнения корпуса", 10
    )
    assert trust.is_doubtful([line])
    assert not trust.is_contradicted([line], [("Hacoc 3anyckaioT ToJIbKO nocJe oTKpbITHA", 0.9)], 0.5)


def test_a_page_that_cannot_be_made_out_is_reported_and_the_others_are_read(monkeypatch):
    many = picture(pdf([text("\n".join([LINES] * 4), 140, 20)], pagesize=SIZE), 3)
    monkeypatch.setattr(ocr, "LEGIBLE", 1)
    data = pdf(
        [lambda c: c.drawImage(ImageReader(many), 0, 0, *SIZE)], [text("It is red.", 80)], pagesize=SIZE
    )
    parsed = formats.parse_here(data, "pdf")
    assert (parsed.markdown, [p.kind for p in parsed.problems]) == ("It is red.\n", ["unread page"])


def test_too_many_pixels_are_refused_before_they_are_decoded():
    with pytest.raises(TooLarge, match="150 million pixels"):
        formats.parse_here(png(Image.new("1", (13_000, 13_000))), "image")


def test_a_picture_that_is_cut_short_is_refused():
    with pytest.raises(BadDocument, match="cut short"):
        formats.parse_here(png(PAGE)[:2000], "image")
