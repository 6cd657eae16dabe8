"""A quote in its text and on its page; why wordings merged; usage by day; feedback."""

import io
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from PIL import Image

from knowtree.documents import pictures
from tests import rig
from tests.documents.files import pdf, text
from tests.samples import MANUALS, article, deck

KB = "/v1/kbs/default"
QUOTE = "The relief valve opens at nine bar and closes at seven."


def pixels(url):
    return np.asarray(Image.open(io.BytesIO(b64decode(url.partition(",")[2]))).convert("L"))


@pytest.fixture
def client(kb):
    with rig.served() as (_, url), rig.client(url) as client:
        yield client


def marked(client, **place):
    found = client.post(f"{KB}/excerpt", json=place).json()
    return found["part"], [line["cells"] or line["text"] for line in found["lines"] if line["quoted"]]


def test_a_quote_is_marked_in_the_part_and_the_version_that_hold_it(kb, client, write):
    tail = "\n## End\n\nThe pump is **red**. It is\nloud. The pump is red today.\n\n|A|B|\n|-|-|\n|x|1|\n"
    kb.add(write("a.md", article(1, sections=2) + tail), cards=False)
    kb.add(write("a.md", "# Short\n\nNothing is left."), cards=False)
    for quote in ("The pump is **red**. It is loud.", "The pump is red. It is loud."):
        assert marked(client, document="a.md", version=1, quote=quote) == (
            2,
            ["The pump is red.", "It is loud."],
        )
    assert marked(client, document="a.md", version=1, quote="|x|1|") == (2, [["x", "1"]])
    assert marked(client, document="a.md", quote="It is loud.") == (1, [])
    assert client.post(f"{KB}/excerpt", json={"document": "a.md", "part": 2}).status_code == 404
    assert client.post(f"{KB}/picture", json={"document": "a.md", "page": 1}).status_code == 404


def test_a_quote_that_stands_on_two_pages_is_marked_on_the_one_that_is_named(kb, client, write):
    kb.add(
        write("a.pdf", pdf([text(f"One thing. {QUOTE}", 500)], [text(f"Another. {QUOTE}", 400)])), cards=False
    )
    place = {"document": "a.pdf", "quote": QUOTE, "page": 2}
    lines = client.post(f"{KB}/excerpt", json=place).json()["lines"]
    assert [line["page"] for line in lines if line["quoted"]] == [2]
    ((_, top, _, bottom),) = client.post(f"{KB}/picture", json=place).json()["marks"]
    assert top < (792 - 403) / 792 < bottom
    assert client.post(f"{KB}/picture", json=place | {"page": 3}).status_code == 404


@pytest.mark.parametrize("kind", ["upright", "sideways", "scan"])
def test_the_marks_cover_the_quotes_ink_and_no_other(kind):
    def page(*steps):
        turn = [lambda canvas: (canvas.translate(612, 0), canvas.rotate(90))] * (kind == "sideways")
        return pdf([*turn, *steps], pagesize=(612, 612))

    quote = text("The relief valve opens at nine\nbar and closes at seven.", 400, size=16)
    data, format = page(text("The pump is started first.", 500, size=16), quote), "pdf"
    alone = pixels(pictures.draw(page(quote), "pdf", 1, "")[0].url) < 128
    if kind == "scan":
        data, format = b64decode(pictures.draw(data, "pdf", 1, "")[0].url.partition(",")[2]), "image"
    (picture,) = pictures.draw(data, format, 1, QUOTE)
    covered, side = np.zeros_like(alone), len(alone)
    for left, top, right, bottom in (np.array(picture.marks) * side).astype(int):
        covered[top:bottom, left:right] = True
    above = slice(0, side * 150 // 612)  # where the other sentence stands
    assert (covered[alone].mean() > 0.95, covered[above].any()) == (True, False)


def test_each_wording_says_why_it_is_there(kb, client, write):
    kb.import_cards(write("a.jsonl", deck(("Where is the red valve?", "By the door"), ("Who?", "The town"))))
    kb.import_cards(write("b.jsonl", deck(("The red valve is where?", "By the door"))))
    first, other = kb.tree().cards
    kb.merge_cards(other.id, first.id)
    found = client.get(f"{KB}/cards/{other.id}/wordings").json()
    assert [(one["reason"], one["judge"], one["similarity"], len(one["sources"])) for one in found] == [
        ("first", None, None, 1),
        ("by hand", None, None, 1),
        ("judged", "simulated", 1, 1),
    ]


def test_documents_are_listed_latest_first_and_removed_ones_apart(kb, client, write):
    for name, said in ("a1", "b1", "c1", "d1", "a2"):
        kb.add(write(f"{name}.md", f"Version {said} of it."), cards=False)
    kb.remove("d.md")
    first = client.get(f"{KB}/documents", params={"recent": True, "limit": 2}).json()
    rest = client.get(f"{KB}/documents", params={"recent": True, "after": first["next"]}).json()
    pages = (first, rest, client.get(f"{KB}/removed").json())
    assert [[one["name"] for one in page["items"]] for page in pages] == [
        ["a.md", "c.md"],
        ["b.md"],
        ["d.md"],
    ]


def test_the_list_starts_again_if_its_last_document_has_been_cancelled(api, acme):
    sent = [acme.post(f"{KB}/documents", params={"name": f"{n}.md"}, content="Words.") for n in "ab"]
    acme.post(f"{KB}/cancel", params={"document": "b.md"})
    after = sent[1].json()["receipts"][0]["id"]
    page = acme.get(f"{KB}/documents", params={"recent": True, "after": after})
    assert [one["name"] for one in page.json()["items"]] == ["a.md"]


def test_usage_falls_on_the_day_of_the_askers_time_zone(api, acme, fleet_settings):
    acme.post(f"{KB}/documents", params={"name": "a.md"}, content=article(1, sections=1))
    api.work()
    yesterday = datetime.now(UTC).replace(hour=20) - timedelta(1)
    for table in ("call", "version"):
        rig.sql(
            fleet_settings["KNOWTREE_DATABASE_URL"],
            f"UPDATE {table} SET created_at = %s",
            yesterday.timestamp(),
        )
    total = acme.get(f"{KB}/usage").json()
    for offset, day in ((0, yesterday), (480, yesterday + timedelta(1))):
        days = acme.get(f"{KB}/usage/days", params={"days": 4, "offset": offset}).json()
        assert (len(days), [one for one in days if one["stages"] or one["source_tokens"]]) == (
            4,
            [{"day": f"{day:%F}", "source_tokens": total["source_tokens"], "stages": total["stages"]}],
        )


def test_feedback_stays_with_its_answer(kb, client):
    kb.add(MANUALS / "v2/cv-200.md", cards=False)
    for _ in range(2):
        kb.ask("Where is the P7 positioner located?", conversation="c")
    given = {"conversation": "c", "answer": 2, "helpful": False, "correction": "Cabinet C"}
    assert [client.put(f"{KB}/feedback", json=given | {"answer": n}).status_code for n in (2, 3)] == [
        200,
        404,
    ]
    assert [answer.feedback and answer.feedback.correction for answer in kb.conversation("c")] == [
        None,
        "Cabinet C",
    ]
