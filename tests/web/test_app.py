"""The web app in real Chromium."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import pytest
from playwright.sync_api import expect

from tests.documents.files import pdf, text
from tests.samples import HOSTILE, deck

REGULATES = "The FR-12 filter regulator is regulated by compressor K3."
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def manual(pressure, **options):
    closes = f"The control valve closes when the supply pressure falls below {pressure} MPa."
    return pdf([text(closes, 700)], [text(REGULATES, 500)], **options)


def drop(page, **files):
    page.evaluate(DROP, [(name.replace("_", "."), list(content)) for name, content in files.items()])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


@pytest.fixture
def builtin_cards(server, monkeypatch):
    """Real blanks, which a new version changes as it would for a user. The rest is simulated."""
    monkeypatch.setenv("KNOWTREE_EXTRACT_MODEL", "builtin")


def test_from_upload_to_rollback(builtin_cards, url, page, server):
    page.goto(url)
    expect(page.locator("main")).to_contain_text("No documents yet")
    drop(page, manual_pdf=manual(0.4))
    expect(page.locator(".documents")).to_contain_text("version 1 · 2 cards")

    go(page, "Map")
    page.get_by_role("treeitem").filter(has_text="regulated by").click()
    press(page, "manual.pdf, page 2")
    expect(page.locator("mark")).to_have_text(REGULATES)
    expect(page.locator(".sheet .mark")).to_be_in_viewport()
    page.keyboard.press("Escape")

    go(page, "Ask")
    answered = Event()
    server.fault = lambda exchange: exchange.kind == "answer" and answered.wait(30) and None
    page.get_by_label("Question").fill("What is the FR-12 filter regulator regulated by?")
    page.keyboard.press("Enter")
    expect(page.locator(".steps")).to_contain_text("verifier")
    answered.set()
    expect(page.locator(".reply")).to_contain_text("compressor K3")
    expect(page.locator(".graph")).to_contain_text("compressor K3")
    press(page, "manual.pdf, page 2")
    expect(page.locator("mark")).to_have_text(REGULATES)
    press(page, "Close")
    press(page, "Wrong…")
    page.get_by_role("checkbox").check()
    press(page, "Send")
    expect(page.locator(".toast")).to_contain_text("The graph is mended")
    page.reload()
    expect(page.get_by_role("button", name="Wrong…")).to_have_attribute("aria-pressed", "true")

    go(page, "Review")
    for left in (2, 1):
        expect(page.locator(".counts")).to_contain_text(f"{left} new")
        expect(page.locator(".face .answer")).to_have_count(0)
        page.keyboard.press("Space")
        page.keyboard.press("4")
    expect(page.locator(".desk")).to_contain_text("Nothing more is due")
    go(page, "Map")
    expect(page.locator(".document .progress")).to_have_accessible_name("Of 2 cards: 2 known")

    drop(page, manual_pdf=manual(0.5))
    press(page, "New version")
    expect(page.locator(".documents")).to_contain_text("version 2 · 2 cards")
    go(page, "Review")
    expect(page.locator(".was")).to_contain_text("has changed")
    page.keyboard.press("Space")
    expect(page.locator(".face .wording")).to_contain_text(["0.5 MPa", "0.4 MPa"])

    go(page, "Documents")
    go(page, "Versions")
    expect(page.locator(".change")).to_contain_text(["0.4 MPa", "0.5 MPa"])
    press(page, "Roll back to version 1")
    expect(page.locator(".versions li", has_text="shown")).to_contain_text("Version 1")
    go(page, "Map")
    expect(page.locator(".card").first).to_contain_text("0.4 MPa")
    go(page, "Usage")
    expect(page.locator(".chart", has_text="Model tokens").locator("rect.series-2")).to_have_count(1)


def test_a_failure_shows_its_cause_and_a_way_on(url, page, server):
    server.fault = lambda _: "garbage"
    page.goto(f"{url}/#documents")
    expect(page.locator("main")).to_contain_text("No documents yet")
    drop(page, notes_md=REGULATES.encode(), song_mp3=b"la")
    expect(page.locator(".refused")).to_contain_text(".mp3 files are not supported")
    expect(page.locator(".documents .faults")).to_contain_text("Writing cards, chunk 1")
    server.fault = lambda _: None
    press(page, "Retry")
    expect(page.locator(".documents .status")).to_have_text("ready")

    drop(page, notes_md=b"Another file that has the same name.", locked_pdf=manual(0.4, encrypt="open"))
    press(page, "Keep both")
    press(page, "Unlock")
    page.get_by_label("Password").fill("open")
    page.keyboard.press("Enter")
    expect(page.locator(".documents .status")).to_have_text(["ready"] * 3)
    page.locator(".documents > li", has_text="notes (2).md").get_by_role("button", name="Remove").click()
    expect(page.locator(".documents > li")).to_have_count(2)
    press(page, "Restore")
    expect(page.locator(".documents > li")).to_have_count(3)

    page.route("**/map?", lambda route: route.abort(), times=1)
    go(page, "Map")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    press(page, "Try again")
    expect(page.locator(".document")).to_have_count(3)
    assert ["415" in page.complaints.pop(0), "ERR_FAILED" in page.complaints.pop()] == [True, True]


def test_a_card_is_edited_moved_split_and_hidden_by_keys_alone(kb, write, url, page):
    def tab_to(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {name}")

    kb.import_cards(write("a.jsonl", deck(("Where is the red valve?", "By the door"))))
    kb.import_cards(write("b.jsonl", deck(("The red valve is where?", "By the door"))))
    page.goto(url)
    expect(page.get_by_role("tree")).to_be_focused()
    for key in ("Home", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".variant")).to_contain_text("The judge (simulated) called it the same")
    tab_to("Split off")
    expect(page.locator(".totals")).to_contain_text("2 cards")
    tab_to("Edit")
    page.keyboard.press("Tab")
    page.keyboard.press("Control+a")
    page.keyboard.type("At $x^2$")
    tab_to("Save")
    expect(page.locator(".card[aria-selected=true] msup")).to_be_visible()
    tab_to("Move")
    page.keyboard.type("Places\n")
    expect(page.locator(".topic")).to_contain_text(["Places", "b"])
    tab_to("Hide")
    expect(page.locator(".card")).to_have_count(1)
    tab_to("Undo")
    expect(page.locator(".card")).to_have_count(2)
    assert [edit.kind for edit in kb.edits()] == ["split", "reword", "move"]


def test_markup_stays_text_on_every_page(kb, write, url, page):
    name = "<img src=x onerror=alert(1)>"
    for mark in ("", " too"):
        kb.import_cards(
            write("a.jsonl", deck(*((one, one + mark, HOSTILE[1]) for one in HOSTILE))), name=name
        )
    kb.ask(HOSTILE[0], conversation=name)
    kb.edit_card(kb.tree().cards[0].id, answer=HOSTILE[1])

    def holds(said):
        expect(page.locator("body")).to_contain_text(said)
        assert (
            page.locator("body :is(script, [src=x], [src$=png], [href*=example], [href^=javascript])").count()
            == 0
        )

    page.goto(url)
    page.locator(".card").nth(2).click()
    holds(HOSTILE[0])
    press(page, name)
    expect(page.locator("mark math")).not_to_have_count(0)
    holds(HOSTILE[3])
    page.keyboard.press("Escape")
    press(page, "Edits")
    expect(page.locator("dialog")).to_contain_text(HOSTILE[1])
    page.keyboard.press("Escape")
    for step, said in (
        ("Review", HOSTILE[0]),
        ("Usage", name),
        ("Documents", name),
        ("Versions", HOSTILE[3]),
    ):
        go(page, step)
        holds(said)
    with page.expect_file_chooser() as chooser:  # a deck's next version is a deck too
        press(page, "Upload a new version")
    chooser.value.set_files(write("b.csv", f"question,answer\nWho?,{name}"))
    expect(page.locator(".change.added")).to_contain_text([f"Who?{name}"])
    go(page, "Ask")
    page.get_by_label("Conversation").select_option(name)
    holds(HOSTILE[0])
    go(page, "Documents")
    press(page, "Export…")
    with page.expect_download() as download:
        press(page, "CSV")
    assert download.value.path().read_bytes() == kb.export("csv").encode()


def test_a_fleet_asks_for_a_key_and_a_reader_only_reads_and_reviews(api, acme, page):
    acme.post("/v1/kbs/plant/documents", params={"name": "a.csv", "format": "deck"}, content="Who?,The town")
    api.work()
    api.account("acme").set_caps(monthly_tokens=1000)

    def sign_in(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    page.goto(api.url)
    sign_in("kt_wrong")
    expect(page.get_by_role("alert")).to_contain_text("unknown or has been revoked")
    assert all("401" in page.complaints.pop() for _ in list(page.complaints))
    sign_in(acme.post("/v1/tenant/keys", json={"role": "reader"}).json()["api_key"])
    page.locator(".card").click()
    expect(page.locator(".panel button")).to_have_text(["×", "a.csv"])
    press(page, "Review topic")
    page.get_by_role("button", name="Show the answer").click()
    page.get_by_role("button", name="Easy").click()
    expect(page.locator(".counts")).to_contain_text("1 for later")
    press(page, "Sign out")
    sign_in(acme.headers["Authorization"].split()[1])
    go(page, "Review")
    expect(page.locator(".counts")).to_contain_text("0 for later")
    go(page, "Usage")
    expect(page.locator(".quota")).to_contain_text("of this month's 1,000 tokens")


def test_another_page_on_this_machine_can_neither_reach_the_app_nor_frame_it(kb, url, page):
    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                f"<!doctype html><iframe src={url}></iframe><iframe src={url}/v1/kbs></iframe>".encode()
            )

    with HTTPServer(("127.0.0.1", 0), Stranger) as stranger:
        Thread(target=stranger.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{stranger.server_port}")
        upload = f"{url}/v1/kbs/default/documents?name=a.md"
        page.evaluate(
            "url => fetch(url, { method: 'POST', body: 'Words.', mode: 'no-cors' }).catch(() => {})", upload
        )
        stranger.shutdown()
    assert (kb.status().documents, "forbidden" in page.frames[2].content()) == ((), True)
    assert any("frame-ancestors" in complaint for complaint in page.complaints)
    page.complaints.clear()
