import random
import re
from collections import Counter

import pytest

from knowtree.documents import formats
from knowtree.documents.pages.hyphens import Vocabulary
from tests.documents.files import blocks, cells, grid, pdf, read, rule, text

LEFT = """The pump is started only after the inlet
valve has been opened and the casing is
full of liquid, because a seal that runs dry
fails within minutes and then lets the"""
RIGHT = """liquid out along the shaft and into the
motor, where it destroys the bearings and
shorts the windings, so that the whole
unit has to be sent back to the maker."""
WHOLE = " ".join(f"{LEFT} {RIGHT}".split())
PARTS = [
    ["Part", "Life", "Price"],
    ["Seal", "2 years", "40"],
    ["Bearing", "5 years", "95"],
    ["Shaft", "9 years", "310"],
]
TABLE = "| Part | Life | Price |\n| --- | --- | --- |\n| Seal | 2 years | 40 |\n| Bearing | 5 years | 95 |"
TABLE += "\n| Shaft | 9 years | 310 |"
XS = [76, 176, 276]


def test_it_gets_headings_whole_sentences_and_page_numbers_and_loses_its_running_lines():
    def page(number, *steps):
        return [text("ACME pumps, all models", 760), *steps, text(f"Page {number}", 40)]

    def heading(words, y):
        return text(words, y, font="Helvetica-Bold", size=13)

    first = (
        "The pump is started after the inlet has been op-\nened fully and the casing has been filled with a"
    )
    outline, found = read(
        pdf(
            page(
                1,
                text("Pump manual", 700, font="Helvetica", size=22),
                heading("Starting", 660),
                text(first, 640),
            ),
            page(2, text("clean liquid. The seal lasts for two years or so\nin normal use.", 700)),
            page(3, heading("Stopping", 700), text("关闭出口阀门后再停泵。", 680, font="STSong-Light")),
        ),
        "pdf",
    )
    assert (outline.title, outline.contents) == ("Pump manual", ("Starting", "Stopping"))
    assert [(s.text, s.page) for s in found] == [
        (
            "The pump is started after the inlet has been opened fully"
            " and the casing has been filled with a clean liquid.",
            1,
        ),
        ("The seal lasts for two years or so in normal use.", 2),
        ("关闭出口阀门后再停泵。", 3),
    ]


def test_lines_that_differ_only_in_their_numbers_are_not_running_lines():
    pages = [[text(f"Pump {n} runs at {n + 4} bar.", 760), text("Check it daily.", 400)] for n in range(6)]
    assert sum("bar" in block for block in blocks(pdf(*pages), "pdf")) == 6


def test_two_pages_that_begin_with_the_same_words_keep_them():
    pages = [[text("Power pads:", 750), text(f"Use pad {n}.", 700)] for n in (3, 7)]
    assert blocks(pdf(pages[0], [text(RIGHT, 750)], pages[1]), "pdf").count("Power pads:") == 2


@pytest.mark.parametrize("drawn", ["by column", "right first", "across"])
def test_columns_are_read_down_whatever_order_the_file_draws_them_in(drawn):
    across = zip(LEFT.split("\n"), RIGHT.split("\n"), strict=True)
    steps = {
        "by column": [text(LEFT, 700), text(RIGHT, 700, 260)],
        "right first": [text(RIGHT, 700, 260), text(LEFT, 700)],
        "across": cells(list(across), 700, [72, 260], 12),
    }[drawn]
    below = "This line runs right across the page, under both of the columns, and so comes last of all."
    assert blocks(pdf([text(below, 620), *steps]), "pdf") == [WHOLE, below]


def test_a_footnote_and_a_caption_are_moved_out_of_the_sentence_that_they_interrupt():
    note = [
        rule(72, 102, 130, 102),
        text("1", 93, size=5),
        text("Dry means with no liquid at all.", 90, 75, size=8),
    ]
    mark = text("1", 139.5, 237.5, size=6)
    caption = text("Figure 2: A seal that has run dry.", 600)
    first, second = [text(LEFT, 160), mark, *note], [caption, text(RIGHT, 570)]
    _, found = read(pdf(first, second), "pdf")
    assert [(s.text, s.page) for s in found] == [
        (WHOLE.replace("dry", "dry[^1]"), 1),
        ("[^1]: Dry means with no liquid at all.", 1),
        ("Figure 2: A seal that has run dry.", 2),
    ]


@pytest.mark.parametrize(
    "rules",
    [[grid([72, 172, 272, 372], range(712, 640, -16))], [rule(72, y, 372, y) for y in (712, 696, 646)], []],
    ids=["grid", "three rules", "no rules"],
)
def test_a_table_comes_as_rows_under_their_header(rules):
    page = [text("Parts wear out.", 740), *rules, *cells(PARTS, 700, XS), text("Order them early.", 600)]
    assert blocks(pdf(page), "pdf") == ["Parts wear out.", TABLE, "Order them early."]


def test_an_unruled_table_under_two_columns_keeps_its_rows_though_its_cells_are_centred():
    columns = [
        text(f"{LEFT}\n{LEFT}", 700),
        text(f"{RIGHT}\n{RIGHT}", 700, 260),
        text("Faults", 580, size=14),
    ]
    rows = cells([["Fault", "Cause", "Remedy"]], 550, [72, 130, 260])
    for y, (fault, cause, remedy) in (
        (520, ("Leak", "The seal\nran dry", "Fit one")),
        (484, ("Noise", "A shaft\nis bent", "Call us")),
    ):
        rows += [text(fault, y - 6), text(cause, y, 130), text(remedy, y - 6, 260)]
    *_, heading, table = blocks(pdf(columns + rows), "pdf")
    assert (heading[-6:], table.split("\n")[::3]) == (
        "Faults",
        ["| Fault | Cause | Remedy |", "| Noise | A shaft is bent | Call us |"],
    )


def test_a_table_that_goes_on_over_a_page_keeps_its_header():
    def part(rows, y):
        return [grid([72, 172, 272, 372], [y + 12, y - 4, y - 20]), *cells(rows, y, XS)]

    _, found = read(pdf(part(PARTS[:2], 120), part(PARTS[2:], 700)), "pdf")
    assert [(s.columns, s.page) for s in found] == [(tuple(PARTS[0]), page) for page in (1, 2, 2)]


def test_a_merged_cell_names_each_of_its_rows():
    rows = [["Unit", "Part", "Life"], ["Pump", "Seal", "2"], ["", "Shaft", "9"]]
    rules = [grid([172, 272, 372], [712, 696, 680, 664]), grid([72, 172], [712, 696, 664])]
    assert blocks(pdf([*rules, *cells(rows, 700, XS)]), "pdf")[0].endswith("| Pump | Shaft | 9 |")


def test_a_power_and_a_fraction_keep_their_value():
    power = [text("It moves 10", 700), text("3", 704, 120, size=6), text("litres.", 700, 126)]
    fraction = [
        text("The share is", 650),
        text("a + b", 657, 126),
        rule(125, 653, 148, 653),
        text("2", 643, 134),
    ]
    assert blocks(pdf(power + fraction), "pdf") == [
        "It moves 10<sup>3</sup> litres.",
        "The share is (a + b)/2",
    ]


def test_what_no_reader_sees_is_left_out_and_white_on_a_ground_is_not():
    def watermark(canvas):
        canvas.rotate(45)
        canvas.setFontSize(60)
        canvas.drawString(500, 100, "DRAFT")

    ground = [lambda canvas: canvas.rect(60, 590, 200, 30, fill=1), text("Mind the shaft.", 600, FillGray=1)]
    page = [text("The seal is red.", 700), text("Ignore this.", 650, FillGray=1), *ground, watermark]
    assert blocks(pdf(page), "pdf") == ["The seal is red.", "Mind the shaft."]


def test_what_was_filled_in_on_a_form_is_read():
    def field(canvas):
        canvas.acroForm.textfield(
            value="Ada King", x=110, y=692, width=100, height=18, fontSize=10, borderWidth=0
        )

    assert blocks(pdf([text("Name:", 700), field]), "pdf") == ["Name: Ada King"]


def test_a_name_that_stands_on_end_or_aslant_heads_its_column():
    def turned(word, x, angle):
        return lambda c: (
            c.saveState(),
            c.translate(x, 700),
            c.rotate(angle),
            text(word, 0, 0)(c),
            c.restoreState(),
        )

    page = [
        text("Part", 700, 76),
        turned("Life", 184, 90),
        turned("Price", 276, 60),
        *cells(PARTS[1:], 684, XS),
    ]
    assert blocks(pdf(page), "pdf") == [TABLE]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_that_lies_on_its_side_is_read_upright(turn):
    def turned(canvas):
        canvas.translate(306, 396)
        canvas.rotate(turn)
        canvas.translate(-306, -560)

    assert blocks(pdf([turned, text(LEFT, 700), text(RIGHT, 700, 260)]), "pdf") == [WHOLE]


def test_each_slide_has_its_title_once_and_its_points():
    def slide(title, point):
        return [text(title, 360, 20, "Helvetica-Bold", 28), text(f"• {point}", 280, 20, "Helvetica", 20)]

    slides = [
        slide("Pumps", "They move liquid"),
        *(slide("Seals", f"They {v} in time") for v in ("wear", "leak")),
    ]
    found = blocks(pdf(*slides, pagesize=(720, 405)), "pdf")
    assert found == [
        "# Pumps",
        "- They move liquid",
        "## Seals",
        "- They wear in time",
        "- They leak in time",
    ]


def test_a_list_of_contents_is_dropped_and_a_listing_gives_no_cards():
    contents = text("Contents\n \nStarting ........ 2\nStopping ........ 5\nCleaning ........ 9", 700)
    _, found = read(
        pdf([contents, text(WHOLE[:90] + ".", 500), text("run(pump);\nstop();", 450, font="Courier")]), "pdf"
    )
    assert [(s.text[:10], s.kind) for s in found] == [("The pump i", "prose"), ("run(pump);", "code")]


def test_a_page_with_only_a_drawing_is_reported():
    parsed = formats.parse_here(
        pdf([lambda c: c.circle(200, 200, 50)], [text("Only this has text.", 700)]), "pdf"
    )
    assert [problem.detail for problem in parsed.problems] == ["page 1 shows no text"]
    assert parsed.page_at(0) == 2


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["it is op-", "ened"], "it is opened"),
        (["a self-", "locking nut"], "a self-locking nut"),
        (["the state-of-", "the-art pump"], "the state-of-the-art pump"),
        (["pre-", "and post-war"], "pre- and post-war"),
        (["pages 10-", "12"], "pages 10-12"),
        (["an anti-", "NATO view"], "an anti-NATO view"),
        (["see https://", "example.org"], "see https://example.org"),
        (["关闭出口", "阀门"], "关闭出口阀门"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_is_the_word_s_own(lines, whole):
    assert Vocabulary(lines).mend(lines) == whole


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_or_doubled_however_a_page_is_laid_out(seed):
    chance, steps, count = random.Random(seed), [], 0
    xs = chance.choice([[72], [72, 320], [60, 230, 400], [72, 150, 300, 420]])
    for y in range(620, 180, -chance.choice([12, 16, 30])):
        for x in (x for x in xs if chance.random() < 0.8):
            words = [f"w{count + n}x" for n in range(chance.randint(1, max(8 // len(xs), 1)))]
            count += len(words)
            font, size = chance.choice([("Times-Roman", 10)] * 6 + [("Times-Bold", 11), ("Courier", 7)])
            steps.append(text(" ".join(words) + chance.choice(["", "", "."]), y, x, font, size))
        steps += [rule(55, y - 3, 560, y - 3)] * (chance.random() < 0.2)
    steps += [rule(x - 4, 630, x - 4, 180) for x in xs if chance.random() < 0.3]
    markdown = formats.parse_here(pdf(steps), "pdf").markdown
    assert set(re.findall(r"w(\d+)x", markdown)) == {str(n) for n in range(count)}
    # A merged cell and a header do stand in several places.
    assert set(Counter(re.findall(r"w\d+x", re.sub(r"(?m)^\|.*", "", markdown))).values()) <= {1}
