"""The mind map in a real browser, and users' text staying text."""

import csv
import io
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.samples import HOSTILE, deck


@pytest.fixture
def open_map(browser, kb, write):
    page, complaints = browser.new_page(), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: request.url.endswith("map.html") or complaints.append(request.url))

    def open_map():
        page.goto(write("map.html", kb.export("html")).as_uri())
        return page

    yield open_map
    page.close()
    assert complaints == []


@pytest.fixture
def manuals(kb, write):
    shared = ("Where is the red valve?", "By the door", "Valves")
    old = [
        shared,
        ("The valve closes below ____.", "4 MPa", "Valves"),
        ("How is flow found?", r"As $\frac{V}{t}$", "Valves"),
    ]
    kb.import_cards(write("old.jsonl", deck(*old)))
    kb.import_cards(
        write(
            "new.jsonl",
            deck(("The red valve is where?", "By the door"), ("The valve closes below ____.", "5 MPa")),
        )
    )


def test_the_map_folds_and_searches(manuals, open_map):
    page = open_map()
    expect(page.locator(".card")).to_have_count(5)
    expect(page.locator(".card mfrac")).to_have_count(1)
    page.locator(".topic", has_text="Valves").click()
    expect(page.locator(".card")).to_have_count(2)
    page.get_by_role("searchbox").press_sequentially("DOOR valve")
    expect(page.locator(".card")).to_contain_text(["Where is the red valve?", "The red valve is where?"])
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.locator(".note")).to_have_text("No card matches.")


def test_a_card_shows_its_quotes_its_other_wordings_and_its_edges(manuals, open_map):
    page = open_map()
    page.locator(".card", has_text="Where is").click()
    expect(page.locator(".panel blockquote")).to_contain_text(["old.jsonl", "new.jsonl"])
    expect(page.locator(".panel")).to_contain_text("Also worded as")

    page.get_by_role("button", name="1 conflict").click()
    expect(page.locator(".card")).to_have_count(2)
    page.locator(".card", has_text="4 MPa").click()
    expect(page.locator("path.conflict")).to_have_count(1)
    page.locator(".panel .link", has_text="5 MPa").click()
    expect(page.locator(".card[aria-selected=true]")).to_contain_text("The valve closes below 5 MPa.")


def test_answers_can_be_hidden_until_a_card_is_chosen(manuals, open_map):
    page = open_map()
    page.get_by_role("button", name="Hide answers").click()
    card = page.locator(".card").first
    expect(card.locator(".answer")).to_have_css("color", "rgba(0, 0, 0, 0)")
    card.click()
    expect(card.locator(".answer")).not_to_have_css("color", "rgba(0, 0, 0, 0)")


def test_the_map_is_walked_by_keys(manuals, open_map):
    page = open_map()
    page.keyboard.press("/")
    page.keyboard.type("closes")
    for key in ("Enter", "ArrowDown", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".panel .lead")).to_have_text("The valve closes below 5 MPa.")
    for key in ("Escape", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".panel")).to_be_hidden()
    expect(page.locator("#active-node")).to_have_attribute("aria-expanded", "false")
    expect(page.locator(".card")).to_have_count(1)


def test_the_whole_knowledge_base_shows_a_merged_card_once(manuals, open_map):
    page = open_map()
    page.get_by_role("button", name="By topic").click()
    expect(page.locator(".card")).to_have_count(4)
    expect(page.locator(".card", has_text="merged ×2")).to_contain_text("Where is the red valve?")


@pytest.mark.parametrize("width", [1280, 390])
def test_a_long_map_holds_only_what_is_in_sight_and_zooms(width, kb, write, open_map):
    cards = [(f"What is w{n}x {'and so on ' * (n % 9)}?", f"a{n}", f"Topic {n // 10}") for n in range(150)]
    kb.import_cards(write("long.jsonl", deck(*cards)))
    page = open_map()
    page.set_viewport_size({"width": width, "height": 700})
    page.get_by_role("button", name="Unfold").click()
    page.get_by_role("tree").press("End")
    expect(page.locator("#active-node")).to_contain_text("a149")
    expect(page.locator("#active-node")).to_be_in_viewport(ratio=0.99)
    boxes = [card.bounding_box() for card in page.locator(".card").all()]
    assert len(boxes) < 30
    assert all(one["y"] + one["height"] <= below["y"] for one, below in pairwise(boxes))
    page.keyboard.press("-")
    assert page.locator(".card").last.bounding_box()["width"] == pytest.approx(
        boxes[-1]["width"] / 1.2, abs=1
    )


def test_an_empty_map_says_what_to_do(open_map):
    expect(open_map().locator(".note")).to_contain_text("knowtree add")


def test_markup_stays_text_in_the_map(kb, write, open_map):
    kb.import_cards(write("a.jsonl", deck(*((text, text, HOSTILE[1]) for text in HOSTILE))), name=HOSTILE[0])
    page = open_map()
    expect(page.locator(".card")).to_contain_text([HOSTILE[0], HOSTILE[1], "<!--", HOSTILE[3]])
    for card in page.locator(".card").all():
        card.click()
        assert page.locator("main :is(img, a, script, [href])").count() == 0
    assert page.title() == "default · Knowtree"


def test_markup_stays_text_in_markdown(kb, write):
    kb.import_cards(
        write("a.jsonl", deck(*((text, f"1. x\n\n{text}", HOSTILE[1]) for text in HOSTILE))), name=HOSTILE[0]
    )
    tokens = MarkdownIt("commonmark").parse(kb.export("markdown"))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", "h2"]
    assert {HOSTILE[0], HOSTILE[1], HOSTILE[3]} <= {child.content for child in inline}


def test_markdown_lists_cards_with_their_quotes_and_conflicts(kb, manuals):
    text = kb.export("markdown")
    assert "## Valves\n\n- Where is the red valve?\n  - **Answer:** By the door\n  - Quote: Where is" in text
    assert "  - Also in: new.jsonl" in text
    assert "  - **Conflicts with** new.jsonl: The valve closes below ____. → 5 MPa" in text
    assert r"As $\frac{V}{t}$" in text


def test_no_cell_of_a_csv_is_a_formula_and_importing_it_gives_the_cards_back(kb, write):
    texts = ["=1+1", "+1 door", "-5 °C", "@SUM(A1)", "＝x", "'=y", "'tis", 'a, "b"\n=c', "门边", *HOSTILE]
    cards = [(text, text, "=topic") for text in texts]
    kb.import_cards(write("a.jsonl", deck(*cards)), name="=cmd")
    exported = kb.export("csv")
    _, *rows = csv.reader(io.StringIO(exported))
    assert (len(rows), rows[0][:4]) == (len(texts), ["'=1+1", "'=1+1", "'=topic", "'=cmd"])
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]
    kb.purge("=cmd")
    assert kb.import_cards(write("again.csv", exported)).ok
    assert [(card.question, card.answer) for card in kb.tree().cards] == [card[:2] for card in cards]
