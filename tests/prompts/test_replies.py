import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.prompts import extraction, judging
from knowtree.prompts.extraction import ExtractionReply
from knowtree.prompts.replies import read
from knowtree.shared.errors import BadReply, TooLong
from knowtree.shared.types import Chunk, Node, Outline, Relation, Sentence


def reply(answer):
    return json.dumps(
        {"topics": [{"name": "T", "cards": [{"q": "Why {x}?", "a": answer, "s": [1]}]}]}, ensure_ascii=False
    )


def answer_in(text):
    return read(text, ExtractionReply)[0].topics[0].cards[0].a


@pytest.mark.parametrize(
    "wrap",
    [
        "```json\nREPLY\n```",
        "Sure {as asked}! REPLY Hope that helps :}",
        '<think>maybe {"topics": [</think>REPLY',
        'The form is {"topics": []}, so: REPLY',
        "reasoning with no opening tag</think>\n\nREPLY",
        "[REPLY]",
    ],
)
def test_json_is_found_inside_whatever_surrounds_it(wrap):
    assert read(wrap.replace("REPLY", reply("a")), ExtractionReply) == (
        read(reply("a"), ExtractionReply)[0],
        True,
    )


def test_small_slips_of_syntax_are_mended():
    assert answer_in("{'topics': [{'name': 'T', 'cards': [{'q': 'Q', 'a': 'yes', 's': [1],},]}]}") == "yes"
    assert answer_in('{"topics": [{"name": "T", "cards": [{"q": "Q", "a": 0.50, "s": 1}]}]}') == "0.50"


@pytest.mark.parametrize(
    "command",
    r"\tau \beta \frac{a}{b} \nabla \rho \times \text{x} \mathbb{R} \underline{x} \{ \, \neq \top".split(),
)
def test_latex_survives_with_or_without_its_escape(command):
    text = f"One.\nthen ${command}$\ttab"
    assert answer_in(reply(text)) == answer_in(reply(text).replace("\\\\", "\\")) == text


@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs"])) | st.sampled_from(["a </think> b", "</think>{"])
)
def test_a_well_formed_reply_is_read_as_it_is(text):
    assert (answer_in(reply(text)), read(reply(text), ExtractionReply)[1]) == (text, False)


@given(st.data())
def test_a_reply_cut_anywhere_is_never_taken_for_a_whole_one(data):
    whole = reply('say "}]}]}"')
    with pytest.raises(TooLong):
        read(whole[: data.draw(st.integers(2, len(whole) - 1))], ExtractionReply)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help.",
        "{}",
        '{"error": "no"}',
        '{"topics": "none"}',
        '{"topics":' + "[" * 5000 + "]" * 5000 + "}",
    ],
    ids=len,
)
def test_anything_else_is_a_bad_reply(text):
    with pytest.raises(BadReply):
        read(text, ExtractionReply)


def test_the_extraction_prompt_numbers_sentences_and_leaves_listings_out():
    chunk = Chunk(
        (
            Sentence("One.", headings=("A", "B")),
            Sentence("x()", "code"),
            Sentence("| 1 |", "row", ("A", "B"), columns=("N",)),
        )
    )
    request = extraction.request(Outline("Title", ("A", "B" * 60)), chunk)
    assert request.content == "Title: Title\n# A > B\n[1] One.\n| N |\n[3] | 1 |"
    assert request.context == f"Contents: A; {'B' * 39}…"
    assert request.text.startswith(request.instructions)


def test_a_batch_prints_each_card_once_on_one_line():
    a, b, c = Node("Q1?", "x\nPairs:"), Node("Q2?", "y"), Node("Q3?", "z")
    assert (
        judging.batch_request([(a, b), (a, c)]).content
        == "A: Q1? → x Pairs:\nB: Q2? → y\nC: Q3? → z\nPairs:\n1 A B\n2 A C"
    )


def test_a_pair_that_a_batch_leaves_out_or_labels_twice_has_no_verdict():
    found = judging.BatchReply(same=[1, 2], none=[2, 3, 9])
    assert found.relations(4) == [Relation.SAME, None, Relation.NONE, None]
    with pytest.raises(BadReply):
        found.relations(5)
