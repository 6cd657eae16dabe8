"""Packages to and from Anki's own library."""

import time
from contextlib import closing

import lxml.html
import pytest
import zstandard
from anki.collection import Collection, ExportAnkiPackageOptions, ImportAnkiPackageRequest

from knowtree.documents import limits
from knowtree.documents.decks import anki as reader
from knowtree.shared.errors import TooLarge
from tests.documents.files import zipped
from tests.samples import HOSTILE, deck

WHERE = ("Where is the red valve?", "By the door", "Valves")
FLOW = ("How is flow found?", r"As $\frac{V}{t^{2}}$", "Valves")
CLOSES = ("The valve closes below ____.", "4 MPa", "Valves")


@pytest.fixture
def anki(tmp_path):
    with closing(Collection(str(tmp_path / "collection.anki2"))) as collection:
        yield collection


@pytest.fixture
def send(kb, anki, write, monkeypatch):
    """Export and import. Anki takes only what is newer, by whole seconds, so each export is a minute on."""
    minutes = iter(range(100))

    def send():
        monkeypatch.setattr("knowtree.library.exporting.time", lambda: time.time() + 60 * next(minutes))
        path = write("kb.apkg", kb.export("apkg"))
        return anki.import_anki_package(ImportAnkiPackageRequest(package_path=str(path))).log

    return send


def cards_of(anki):
    return [anki.get_card(id) for id in anki.find_cards("", order="c.id")]


def seen(html):
    root = lxml.html.fromstring(f"<div>{html}</div>")
    root.find("style").drop_tree()
    return root


def test_anki_takes_topic_decks_clozes_sources_and_formulas(kb, write, anki, send):
    kb.import_cards(write("plant.jsonl", deck(WHERE, FLOW, CLOSES)))
    assert len(send().new) == 3
    where, flow, closes = cards_of(anki)
    assert {anki.decks.name(card.did) for card in (where, flow, closes)} == {"Knowtree::plant::Valves"}
    assert seen(where.question()).text_content() == WHERE[0]
    assert (
        "By the door“Where is the red valve? By the door” — plant.jsonl"
        in seen(where.answer()).text_content()
    )
    assert flow.note()["Answer"] == r"As \(\frac{V}{t^{2} }\)"
    assert seen(closes.question()).text_content() == "The valve closes below [...]."
    assert anki.fix_integrity()[1]


def test_importing_again_updates_the_notes_and_keeps_their_scheduling(kb, write, anki, send):
    kb.import_cards(write("plant.jsonl", deck(WHERE, FLOW, CLOSES)))
    send()
    for card in cards_of(anki):
        card.start_timer()
        anki.sched.answerCard(card, 4)
    before = [(card.id, card.due, card.ivl, card.reps) for card in cards_of(anki)]
    where, flow, _ = kb.tree().cards
    kb.edit_card(where.id, answer="By the gate")
    kb.edit_card(flow.id, question="Flow is found ____.")  # a question becomes a blank
    kb.import_cards(
        write("plant.jsonl", deck(WHERE, FLOW, ("The valve closes below ____.", "5 MPa", "Valves")))
    )
    kb.import_cards(write("other.jsonl", deck(("The red valve is where?", "By the door"))))
    log = send()
    assert (len(log.updated), len(log.new), len(log.conflicting)) == (3, 0, 0)
    assert [(card.id, card.due, card.ivl, card.reps) for card in cards_of(anki)] == before
    assert {reps for *_, reps in before} == {1}
    fields = [card.note().fields[:-1] for card in cards_of(anki)]
    assert (fields[0][1], fields[1][0], fields[2]) == (
        "By the gate",
        "Flow is found ____.",
        ["The valve closes below {{c1::5 MPa}}."],
    )


def test_markup_stays_text_in_anki(kb, write, anki, send, monkeypatch):
    monkeypatch.setattr("simulator.replies.relation", lambda a, b: "none")
    texts = [*HOSTILE, "[sound:a.mp3] [latex]x[/latex] [$]y[/$]", "std::map {{c2::x}} a}", r"\(x\) $[$]$ z:"]
    cards = [(f"{text} {blank}", text, "a::b") for text in texts for blank in ("____", "what?")]
    kb.import_cards(write("a.jsonl", deck(*cards)), name=HOSTILE[1])
    send()
    found = cards_of(anki)
    assert len(found) == len(cards)
    for card, (_, answer, _) in zip(found, cards, strict=True):
        page = seen(card.answer())
        assert {element.tag for element in page.iter()} <= {"div", "span", "br", "hr", "code"}
        assert answer in page.text_content() or "$" in answer
        assert (
            card.answer_av_tags(),
            anki.media.files_in_str(card.note().mid, card.note().joined_fields()),
        ) == ([], [])
        assert (r"\(\href" in card.answer(), anki.decks.name(card.did).count("::")) == (False, 2)


def test_an_export_imports_as_the_same_cards(kb, write):
    cards = [
        WHERE,
        CLOSES,
        ("流量是____。", "$x^2$", "Valves"),
        (HOSTILE[1], "a\nb [sound:c] {{d}}", "Valves"),
    ]
    kb.import_cards(write("a.jsonl", deck(*cards)))
    exported = write("again.apkg", kb.export("apkg"))
    kb.purge("a.jsonl")
    assert kb.import_cards(exported).ok
    assert [(card.question, card.answer, kb.tree().topics[0].name) for card in kb.tree().cards] == cards


@pytest.mark.parametrize(("store", "legacy"), [("sqlite", True), ("http", False)], indirect=["store"])
def test_a_package_that_anki_saved_gives_its_cards_and_names_those_left_out(legacy, kb, anki, tmp_path):
    for kind, *fields in [
        (
            "Basic",
            "What is <b>gluten</b>?",
            "<div>A&nbsp;protein</div><div>net, 10<sup>3</sup></div>[sound:a.mp3]",
        ),
        ("Basic (and reversed card)", "面包", "bread"),
        ("Basic (type in the answer)", "Area?", r"\(\pi r^2\) if a &lt; b"),
        ("Cloze", "{{c1::Rye::a grain}} has little {{c2::gluten}}.", "An aside"),
        ("Basic", 'What is this? <img src="a.png">', "A lame"),
        ("Basic", 'What is this? <img src="b.png">', "A peel"),
        ("Basic", "What does a banneton look like?", '<img src="c.png">'),
    ]:
        note = anki.new_note(anki.models.by_name(kind))
        note.fields = fields
        anki.add_note(note, anki.decks.id("Food::Baking"))
    options = ExportAnkiPackageOptions(with_scheduling=True, with_media=True, legacy=legacy)
    anki.export_anki_package(out_path=str(tmp_path / "mine.apkg"), options=options, limit=None)
    report = kb.import_cards(tmp_path / "mine.apkg")
    assert [(leaf.question, leaf.answer) for card in kb.tree().cards for leaf in card.wordings] == [
        ("What is gluten?", "A protein\nnet, 10^3"),
        ("面包", "bread"),
        ("bread", "面包"),
        ("Area?", r"$\pi r^2$ if a < b"),
        ("____ has little gluten.", "Rye"),
        ("Rye has little ____.", "gluten"),
    ]
    assert [topic.name for topic in kb.tree().topics] == ["Baking"]
    assert [refusal.cause.partition(":")[0] for refusal in report.refused] == [
        "left out 2 cards with a picture or a sound as the question",
        "left out 1 card with no text in the answer",
    ]


def test_a_damaged_package_is_refused(kb, write):
    inside = ({"a": "b"}, {"collection.anki2": "no database"}, {"collection.anki21b": "not packed"})
    for content in (b"Some words.", *map(zipped, inside)):
        (refusal,) = kb.import_cards(write("a.apkg", content)).refused
        assert refusal.cause == "it is not a valid .apkg file"


def test_a_package_that_unpacks_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(TooLarge, match="unpacks to more than 1 MB"):
        reader.read(zipped({"collection.anki21b": zstandard.compress(bytes(2**22))}))
