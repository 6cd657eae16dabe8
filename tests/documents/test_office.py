import datetime

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from knowtree.documents import formats
from knowtree.shared.errors import BadDocument
from tests.documents.files import blocks, read, saved, unzipped, zipped


def word(*paragraphs):
    document = docx.Document()
    for content in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'm')}>{content}</w:p>"))
    return saved(document.save)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_a_word_document_keeps_its_headings_lists_and_merged_cells():
    document = docx.Document()
    document.add_heading("Pumps", 0)
    document.add_heading("Starting", 1)
    for style, text in (
        ("List Number", "Fill it."),
        ("List Number", "Start it."),
        ("List Bullet", "Listen."),
    ):
        document.add_paragraph(text, style)
    table = document.add_table(3, 3)
    for y, row in enumerate([["Unit", "Part", "Life"], ["Pump", "Seal", "2"], ["", "Shaft", "9"]]):
        for x, text in enumerate(row):
            table.cell(y, x).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert blocks(saved(document.save), "docx") == [
        *("# Pumps", "## Starting", "1. Fill it.", "2. Start it.", "- Listen."),
        "| Unit | Part | Life |\n| --- | --- | --- |\n| Pump | Seal | 2 |\n| Pump | Shaft | 9 |",
    ]


def test_word_s_text_is_what_a_reader_sees_with_changes_accepted():
    changed = (
        f"{run('It holds ')}<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins>{run('10')}</w:ins>"
    )
    raised = run("3", '<w:vertAlign w:val="superscript"/>') + run(" secret", "<w:vanish/>") + run(" litres")
    raised += run(" ") + run("at ", "<w:strike/>") + run("most", "<w:strike/>") + run(".")
    half = "<m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    found = blocks(
        word(changed + raised, f"{run('Its radius is ')}<m:oMath>{half}</m:oMath>{run('.')}"), "docx"
    )
    assert found == ["It holds 10<sup>3</sup> litres ~~at most~~.", r"Its radius is $\frac{a}{2}$."]


def test_word_s_pages_are_those_that_it_last_laid_out():
    _, found = read(
        word(run("It is red. ") + "<w:r><w:lastRenderedPageBreak/></w:r>" + run("It is hot.")), "docx"
    )
    assert [(s.text, s.page) for s in found] == [("It is red.", 1), ("It is hot.", 2)]
    assert read(word(run("It is red.")), "docx")[1][0].page is None


def test_headings_made_by_hand_are_found():
    body = run("The pump is started after the inlet has been opened.")
    outline, _ = read(word(run("Pumps"), run("Starting", "<w:b/>"), body, run("第二章 停泵"), body), "docx")
    assert (outline.title, outline.contents) == ("Pumps", ("Starting", "第二章 停泵"))


def test_a_deck_gives_each_slide_s_title_points_chart_and_notes_with_its_number():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text, first.placeholders[1].text = "Pumps", "They move liquid"
    first.notes_slide.notes_text_frame.text = "Say it slowly."
    second.shapes.title.text = "Sales"
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Units", (4.4, 7))
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 2_000_000, 1000, 1000, data)
    outline, found = read(saved(deck.save), "pptx")
    assert (outline.title, outline.contents, found[-1].columns) == ("Pumps", ("Sales",), ("", "Units"))
    assert [(s.text, s.page) for s in found] == [
        *(("They move liquid", 1), ("Say it slowly.", 1)),
        *(("| North | 4.4 |", 2), ("| South | 7 |", 2)),
    ]

    parsed = formats.parse_here(
        zipped(unzipped(saved(deck.save)) | {"ppt/slides/slide2.xml": "<cut"}), "pptx"
    )
    assert [(p.kind, p.detail) for p in parsed.problems] == [("unread page", "slide 2 is damaged")]


def workbook(*rows, merged=(), formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, format in formats:
        book.active[cell].number_format = format
    return saved(book.save)


def test_a_sheet_s_title_notes_and_two_header_rows_are_told_from_its_rows():
    rows = [
        ["Sales by region"],
        [],
        ["Region", "2025", None, "2026"],
        [None, "Units", "Price", "Units", "Price"],
    ]
    rows += [["North", 1, 2, 3, 4], [], ["Prices are in euros."]]
    assert blocks(workbook(*rows, merged=["A3:A4", "B3:C3", "D3:E3"]), "xlsx") == [
        *("## Sheet", "Sales by region"),
        "| Region | 2025 Units | 2025 Price | 2026 Units | 2026 Price |\n"
        + "| --- " * 5
        + "|\n| North | 1 | 2 | 3 | 4 |",
        "Prices are in euros.",
    ]


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (-1234.5, '#,##0.00 "€";[Red]\\(#,##0.00\\)', "-1,234.50 €"),
        (1234.5, "[$$-409]#,##0", "$1,235"),
        (42, "00000", "00042"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (0.1 + 0.2, "General", "0.3"),
        (1.5e-9, "0.00E+00", "1.5e-09"),
        (datetime.date(2026, 3, 4), "dd/mm/yy", "2026-03-04"),
    ],
)
def test_a_value_is_read_as_the_sheet_shows_it(value, format, shown):
    data = workbook(["Name", "Value"], ["It", value], formats=[("B2", format)])
    assert blocks(data, "xlsx")[-1].endswith(f"| It | {shown} |")


def test_formulas_that_were_never_calculated_are_reported():
    parsed = formats.parse_here(workbook(["Name", "Value"], ["Sum", "=1+2"]), "xlsx")
    assert [p.detail[:42] for p in parsed.problems] == ["sheet Sheet has 1 formulas with no result;"]


def test_a_cell_in_the_far_corner_costs_nothing():
    assert "| Seal | 2 |" in blocks(workbook(["Part", "Life"], ["Seal", 2], {16_000: "x"}), "xlsx")[1]


@pytest.mark.parametrize(
    "content",
    [
        'Part,Note\r\nSeal,"Red; soft, and\r\nround"\r\n',
        '\ufeffPart;Note\nSeal;"Red; soft, and round"\n;\n',
        "Part\tNote\nSeal\tRed; soft, and round",
        "sep=|\nPart|Note|\nSeal|Red; soft, and round|\n",
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(content):
    assert blocks(content.encode(), "csv") == [
        "| Part | Note |\n| --- | --- |\n| Seal | Red; soft, and round |"
    ]


def test_a_quotation_mark_that_would_swallow_rows_is_named():
    with pytest.raises(BadDocument, match="line 2: a quotation mark"):
        blocks(b'Part,Note\nSeal,"Red\nShaft,Long\n', "csv")


def book(**more):
    items = "".join(f'<item id="{id}" href="Text/{id}%20x.xhtml"/>' for id in "ab")
    spine = '<spine><itemref idref="b"/><itemref idref="a"/></spine>'
    title = "<metadata><title>Pumps</title></metadata>"
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f"<package>{title}<manifest>{items}</manifest>{spine}</package>",
        "OPS/Text/b x.xhtml": "<head><title/></head><body><h1>Starting</h1><p>Fill it.</p></body>",
    }
    return zipped(parts | more)


def test_a_book_is_read_in_the_order_of_its_spine():
    data = book(**{"OPS/Text/a x.xhtml": '<h1>Stopping</h1><div class="sidebar">Drain it.</div>'})
    assert blocks(data, "epub") == ["# Pumps", "## Starting", "Fill it.", "## Stopping", "Drain it."]


def test_a_missing_chapter_is_reported_and_a_locked_book_refused():
    assert [p.detail[:22] for p in formats.parse_here(book(), "epub").problems] == ["chapter 2 was not read"]
    with pytest.raises(BadDocument, match="DRM"):
        blocks(
            book(**{"META-INF/encryption.xml": '<e><CipherReference URI="OPS/Text/b%20x.xhtml"/></e>'}),
            "epub",
        )
