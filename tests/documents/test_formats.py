import io

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from knowtree.documents import formats, sentences
from knowtree.shared.errors import BadDocument

ENGLISH = "The café’s oven is set to 230 °C — “hot” enough for a naïve baker.\nIt costs £5 a day.\n"
CHINESE = "差旅报销须在三十天内提交。\n本合同由双方签订，付款期限为六十天。\n"


def read(content, format):
    parsed = formats.parse(content if isinstance(content, bytes) else content.encode(), format)
    outline, found = sentences.split(parsed, "file")
    return outline, found


def pdf(*pages, **options):
    """A page is a list of lines: (text, y), with a font and a size if they are not the body's."""
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for lines in pages:
        for text, y, *font in lines:
            canvas.setFont(*(font or ("Courier", 10)))
            canvas.drawString(72, y, text)
        if not lines:
            canvas.circle(200, 200, 50)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ENGLISH, e) for e in ("utf-8-sig", "utf-16", "cp1252")),
        *((CHINESE, e) for e in ("utf-8", "utf-16", "gbk")),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert formats.parse(text.replace("\n", line_end).encode(encoding), "markdown").markdown == text


def test_front_matter_gives_the_title_and_no_sentences():
    outline, found = read('---\ntitle: "Pumps"\ntags:\n  - water\n---\nA pump moves water.\n', "markdown")
    assert (outline.title, [s.text for s in found]) == ("Pumps", ["A pump moves water."])


def test_plain_text_is_unwrapped_and_gets_its_headings():
    text = "Pump manual\n\nStarting\n    The pump is started only after the inlet valve has\n"
    text += "    been opened fully. It runs at once.\n\nSpeed: 900 rpm\nIt never varies.\n"
    outline, found = read(text, "plain")
    assert (outline.title, outline.contents) == ("Pump manual", ("Starting",))
    assert [s.text for s in found] == [
        "The pump is started only after the inlet valve has been opened fully.",
        "It runs at once.",
        "Speed: 900 rpm",
        "It never varies.",
    ]


def test_a_web_page_keeps_its_text_formulas_and_tables_and_loses_the_site():
    outline, found = read(
        """<title>Pumps - Site</title><nav>Home</nav><div class="cookie-banner">We use cookies.</div>
        <main><h1>Pumps</h1><h2 id="related-parts"><span id="related">Parts</span>
        <span class="mw-editsection">[edit]</span></h2>
        <p>It moves 10<sup>3</sup> <a href="x">litres</a>.<sup class="reference">[1]</sup> Power is
        <math><semantics><mi>P</mi>
        <annotation encoding="application/x-tex">{\\displaystyle \\rho g}</annotation></semantics></math>.</p>
        <p style="display: none">Unseen.</p><script>alert(1)</script>
        <table><tr><th>Part</th><th>Life</th></tr><tr><td>Seal</td><td>2 years</td></tr></table>
        </main><footer>Contact us.</footer>""",
        "html",
    )
    assert (outline.title, outline.contents) == ("Pumps", ("Parts",))
    assert [s.text for s in found] == [
        "It moves 10<sup>3</sup> litres.",
        r"Power is $\rho g$.",
        "| Seal | 2 years |",
    ]
    assert found[-1].columns == ("Part", "Life")


def test_a_misleading_class_name_does_not_lose_the_page():
    _, found = read('<div class="has-sidebar"><p>A pump moves water.</p></div>', "html")
    assert [s.text for s in found] == ["A pump moves water."]


def test_a_pdf_gets_headings_whole_sentences_and_page_numbers():
    def page(number, *lines):
        return [("ACME pumps, all models", 800), *lines, (f"Page {number}", 40)]

    first = [
        ("Pump manual", 740, "Helvetica", 22),
        ("Starting", 700, "Helvetica-Bold", 13),
        ("The pump is started after the inlet has been op-", 680),
        ("ened fully and the casing has been filled with a", 668),
    ]
    second = [
        ("clean liquid. The seal lasts for two years or so", 740),
        ("in normal use.", 728),
        ("Oil is changed yearly.", 700),
    ]
    third = [("Stopping", 740, "Helvetica-Bold", 13), ("关闭出口阀门后再停泵。", 720, "STSong-Light", 10)]
    outline, found = read(pdf(page(1, *first), page(2, *second), page(3, *third)), "pdf")
    assert (outline.title, outline.contents) == ("Pump manual", ("Starting", "Stopping"))
    assert [(s.text, s.page) for s in found] == [
        (
            "The pump is started after the inlet has been opened fully"
            " and the casing has been filled with a clean liquid.",
            1,
        ),
        ("The seal lasts for two years or so in normal use.", 2),
        ("Oil is changed yearly.", 2),
        ("关闭出口阀门后再停泵。", 3),
    ]


def test_a_page_that_cannot_be_read_is_reported():
    parsed = formats.parse(pdf([], [("Only this page has text.", 700)]), "pdf")
    assert [problem.detail for problem in parsed.problems] == ["page 1 has no text layer"]
    assert [s.page for s in sentences.split(parsed, "")[1]] == [2]


@pytest.mark.parametrize(
    ("content", "format", "cause"),
    [
        (pdf([("Secret.", 700)], encrypt="password"), "pdf", "password"),
        (pdf([]), "pdf", "scan"),
        ("<html><script>only()</script></html>", "html", "no text"),
        ("<div>" * 5000 + "deep", "html", "nested"),
        ("> " * 5000 + "deep", "markdown", "nested"),
        ("# Only a heading", "markdown", "no text"),
    ],
    ids=["locked", "scan", "only a script", "deep HTML", "deep Markdown", "only a heading"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, format, cause):
    with pytest.raises(BadDocument, match=cause):
        read(content, format)
