import pytest

from knowtree.knowledge.cleaning import clean_reply
from knowtree.knowledge.mentions import mentions
from knowtree.prompts.extraction import ExtractionReply
from knowtree.shared.errors import BadReply
from knowtree.shared.types import Chunk, Sentence

CHUNK = Chunk(
    (
        Sentence("The valve closes below 0.4 MPa.", headings=("Safety",), page=3),
        Sentence("The pump then stops within five seconds.", opens=False),
        Sentence("close(valve)", kind="code"),
        Sentence("The filter is replaced by a technician."),
    )
)
GOOD = {"q": "When does the valve close?", "a": "Below 0.4 MPa", "s": [1]}


def clean(*cards, topic="Valves"):
    return clean_reply(
        ExtractionReply.model_validate({"topics": [{"name": topic, "cards": cards}]}), CHUNK, "Manual"
    )


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"q": " "}, "no question or answer"),
        ({"a": None}, "no question or answer"),
        ({"s": []}, "no quote"),
        ({"s": [0, 99]}, "no quote"),
        ({"s": [3]}, "no quote"),
        ({"a": "Below 0.5 MPa"}, "unsupported quote"),
        ({"a": "Below 0.4 kPa"}, "unsupported quote"),
        ({"a": "Within nine seconds", "s": [2]}, "unsupported quote"),
        ({"a": "When the operator presses the red button"}, "unsupported quote"),
        ({"q": "Below 0.9 MPa, what closes?", "a": "The valve"}, "unsupported quote"),
        ({"q": "Air supply"}, "no question or answer"),
        ({"q": "Which part needs oil?", "a": "The manual"}, "unsupported quote"),
        ({"q": "阀门何时关闭？", "a": "0.4 MPa"}, "wrong language"),
    ],
)
def test_a_card_that_its_quote_does_not_bear_out_is_dropped_and_recorded(change, problem):
    extraction = clean(GOOD, {**GOOD, **change})
    assert (len(extraction.drafts), [found.kind for found in extraction.problems]) == (1, [problem])


def test_an_answer_may_name_what_only_the_headings_name():
    assert (
        len(clean({"q": "For what does the valve close below 0.4 MPa?", "a": "Safety", "s": [1]}).drafts) == 1
    )


def test_a_citation_that_is_off_by_one_is_corrected():
    extraction = clean({"q": "How soon does the pump stop?", "a": "In 5 s", "s": ["1"]})
    assert (extraction.drafts[0].cites, extraction.problems[0].kind) == ((1,), "citation corrected")


def test_a_card_with_no_valid_topic_goes_under_the_chunks_name():
    extraction = clean(GOOD, topic="…")
    assert (extraction.drafts[0].topic, extraction.problems[0].kind) == ("Safety", "no valid topic")


def test_a_reply_that_is_mostly_invented_is_no_success_but_an_empty_one_is():
    with pytest.raises(BadReply, match="2 of its 3"):
        clean(GOOD, *[{**GOOD, "a": "Below 9 bar"}] * 2)
    with pytest.raises(BadReply, match="1 of its 1"):
        clean({**GOOD, "s": []})
    assert clean().drafts == ()


def test_only_neighbouring_sentences_make_one_quote():
    summary = {
        "q": "What happens?",
        "a": "The valve closes, the pump stops and the filter is replaced",
        "s": [1, 2, 4],
        "needs": [1],
    }
    topic, first, *rest = mentions(CHUNK, clean(GOOD, summary).drafts)
    assert (topic.node.question, first.page) == ("Valves", 3)
    assert [mention.quote for mention in rest] == [
        f"{CHUNK.sentences[0].text} {CHUNK.sentences[1].text}",
        CHUNK.sentences[3].text,
    ]
    assert rest[0].builds_on == (first.node,)
