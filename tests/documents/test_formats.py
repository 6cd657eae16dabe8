import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.documents import formats, grid, markup, sentences
from knowtree.documents.grid import Cell
from knowtree.documents.parsed import Parsed
from knowtree.shared.errors import BadDocument
from knowtree.shared.markup import plain
from tests.documents.files import blocks, pdf, read

ENGLISH = "The café’s oven is set to 230 °C — “hot” enough for a naïve baker.\nIt costs £5 a day.\n"
CHINESE = "差旅报销须在三十天内提交。\n本合同由双方签订，付款期限为六十天。\n"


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


def test_a_web_table_s_merged_cells_stay_with_their_rows_and_columns():
    page = """<table><caption>Lives</caption><tr><th rowspan=2>Unit<th colspan=2>Years<tr><th>Seal<th>Shaft
    <tr><td rowspan=2>Pump<td>2<td>9<tr><td>3<td>8</table>"""
    assert blocks(page.encode(), "html") == [
        "Lives",
        "| Unit | Years Seal | Years Shaft |\n| --- | --- | --- |\n| Pump | 2 | 9 |\n| Pump | 3 | 8 |",
    ]


def test_a_web_table_s_header_is_what_it_marks_as_one():
    sizes = "<table><tr><th>Size<th>10<th>20<tr><td>Flow<td>3<td>8</table>"
    facts = "<table><tr><th>Maker<td>Acme<tr><th>Town<td>Leeds</table>"
    assert [table.split("\n")[0] for table in blocks((sizes + facts).encode(), "html")] == [
        "| Size | 10 | 20 |",
        "|  |  |",
    ]


def test_a_page_loses_its_lists_of_references_but_not_a_section_about_references():
    page = """<p>A pump moves water.</p><h2>References</h2><p>A reference names an object.</p>
    <h2>External links</h2><ul><li>Smith, Pumps, 1999.</li></ul>"""
    assert blocks(page.encode(), "html") == [
        "A pump moves water.",
        "## References",
        "A reference names an object.",
    ]


def test_a_page_with_no_marked_article_loses_the_links_around_it():
    body = "<p>A pump moves water from a low place to a high one, and needs power for it.</p>" * 9
    page = f'<div><a href="/">Home</a> / News</div><h1>Pumps</h1><div>{body}</div><a href="x">Next</a>'
    assert set(blocks(page.encode(), "html")) == {"# Pumps", body[3 : body.index("</p>")]}


@given(
    st.lists(
        st.sampled_from([*"*_#>|-=~<&;\\()!:+ ", "a", "b c", "<b>", "&lt;", "](x)", "2007."]), min_size=1
    )
)
def test_a_file_s_text_is_never_taken_for_markup(parts):
    text = " ".join(f"{''.join(parts)} is it".split())
    _, found = sentences.split(Parsed.paged([markup.page(1) + markup.paragraph(markup.literal(text))]), "")
    shown = plain(" ".join(s.text for s in found)).replace(" ", "").replace("\\", "")
    assert shown == text.removeprefix("- ").replace(" ", "").replace("\\", "")


@given(st.data(), st.integers(1, 5), st.sampled_from([None, 0, 1]))
def test_no_cell_of_a_grid_is_lost(data, width, header_rows):
    rows = []
    for y in range(data.draw(st.integers(1, 7))):
        row = []
        for x in range(width):
            choices = [
                Cell(),
                Cell(f"w{y}x{x}"),
                Cell(f"7{y}{x}"),
                *row[-1:],
                *(above[x] for above in rows[-1:]),
            ]
            row.append(data.draw(st.sampled_from(choices)))
        rows.append(row)
    written = " ".join(grid.blocks(rows, header_rows))
    assert [cell.text for row in rows for cell in row if cell.text not in written] == []


@pytest.mark.parametrize(
    ("content", "format", "cause"),
    [
        (pdf([]), "pdf", "no text"),
        ("<html><script>only()</script></html>", "html", "no text"),
        ("<div>" * 5000 + "deep", "html", "nested"),
        ("> " * 5000 + "deep", "markdown", "nested"),
        ("# Only a heading", "markdown", "no text"),
    ],
    ids=["blank", "only a script", "deep HTML", "deep Markdown", "only a heading"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, format, cause):
    with pytest.raises(BadDocument, match=cause):
        read(content, format)
