"""Cards in CSV and TSV files, as people save them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.documents import decks
from knowtree.documents.decks.entries import clozes, text_of
from knowtree.shared.errors import BadDocument
from knowtree.shared.spreadsheets import guarded

CARDS = [("What is it, then?", "0.50"), ("阀门在哪里？", "门边")]


def cards(content, fields=("question", "answer")):
    lines, left_out = decks.convert(content if isinstance(content, bytes) else content.encode(), ".csv")
    records = map(json.loads, lines.decode("utf-8-sig").split("\n")[:-1])
    return [tuple(record[field] for field in fields) for record in records] + left_out


@pytest.mark.parametrize(
    "content",
    [
        'question,answer\n"What is it, then?",0.50\n阀门在哪里？,门边\n',
        '"What is it, then?",0.50\r\n阀门在哪里？,门边',
        "What is it, then?\t0.50\n\n阀门在哪里？\t门边\n".encode("utf-16"),
        "序号;答案;问题;备注\n1;0.50;What is it, then?;\n2;门边;阀门在哪里？;很重要，不要忘记\n;;;\n".encode(
            "gb18030"
        ),
        "sep=;\nMy cards;\n;\n Front ;Back:\nWhat is it, then?;0.50\n Front ;Back:\n阀门在哪里？;门边\n",
        '{"question": "What is it, then?", "answer": "0.50"}\n'
        '{"question": "阀门在哪里？", "answer": "门边"}\n',
        "My cards\n\nWhat is it, then?\t0.50\n阀门在哪里？\t门边\n",
        ',"What is it, then?",0.50,\n,阀门在哪里？,门边,\n',
        "#separator:tab\n#html:true\n#guid column:1\n#notetype column:2\n#tags column:5\n"
        "a\tBasic\tWhat is <i>it</i>, then?\t0.50\t\nb\tBasic\t阀门在哪里？\t<div>门边</div>\ttag\n",
    ],
)
def test_every_form_gives_the_same_cards(content):
    assert cards(content) == CARDS


def test_a_topic_comes_from_its_column_and_a_cloze_gives_a_card_for_each_number():
    content = "#separator:tab\n#deck column:1\nFood::Rye\t{{c1::Rye}} has {{c2::little {{c3::gluten}}}}.\t\n"
    assert cards(content, ("question", "answer", "topic")) == [
        ("____ has little gluten.", "Rye", "Rye"),
        ("Rye has ____.", "little gluten", "Rye"),
        ("Rye has little ____.", "gluten", "Rye"),
    ]


def test_rows_that_are_no_cards_are_named_and_the_rest_are_kept():
    assert cards('q,a\n"One\ntwo?",1\nThree?,\nFour?\nFive, or so?,5\n') == [
        ("One\ntwo?", "1"),
        "left out 2 cards with no text in the answer: line 4, line 5",
        "left out 1 card with more cells than the header, perhaps from an unquoted separator: line 6",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,Why?,So\n2,How?,Thus\n", "3 columns and no header"),
        ("Just some words\n", "1 column and no header"),
        ("answer,topic\nSo,Ovens\n", "names no column question"),
        ("question,answer\n", "holds no cards"),
        ('question,answer\nWhy?,So\n"How?,Thus\n', "line 3: a quotation mark"),
    ],
)
def test_what_is_ambiguous_is_refused(content, cause):
    with pytest.raises(BadDocument, match=cause):
        cards(content)


SIDES = st.text("ab门=+-@'\",;\t\n 1", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(SIDES, SIDES), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, separator):
    writer = csv.writer(file := io.StringIO(), delimiter=separator)
    writer.writerows([("question", "answer"), *(map(guarded, row) for row in rows)])
    assert cards(file.getvalue().encode("utf-8-sig")) == rows


@given(
    st.lists(
        st.sampled_from([*"{}<>&:[]$\\()x\n\f\0\ud800", "{{c1::", "}}", "<br>", "<!--", "</div>", "&#1;"])
    )
)
def test_any_field_gives_text(parts):
    field = "".join(parts)
    for text in (field, *(side for sides in clozes(field) for side in sides)):
        assert text_of(text) == text_of(text).strip()
