"""The trained mode. The checks are tried on written-out questions, and the whole on the real models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowtree.documents.parsed import Parsed
from knowtree.documents.sentences import split
from knowtree.models import hub
from knowtree.models.builtin import in_place
from knowtree.models.builtin.contexts import Paragraph
from knowtree.models.builtin.faithful import is_faithful
from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.points import Point
from knowtree.models.builtin.statements import Statement
from knowtree.models.lineup import Models
from knowtree.shared.errors import ModelUnavailable
from knowtree.shared.languages import detect
from knowtree.shared.markup import plain
from knowtree.shared.settings import Settings
from knowtree.shared.text import BLANK
from knowtree.shared.types import Chunk
from tests.models.builtin.test_extractor import WORDS


def statement(text):
    return Statement(text, detect(text), (), follows=False)


def point(marked, kind=Wh.THING):
    before, answer, after = marked.replace("]", "[").split("[")
    return Point(statement(before + answer + after), len(before), len(before + answer), kind, (0,))


@pytest.mark.parametrize(
    ("marked", "kind", "question"),
    [
        ("France took control of Algeria in [1830].", Wh.TIME, "When did France take control of Algeria?"),
        ("In 1237 [Batu], a grandson of Genghis, invaded Russia.", Wh.PERSON, "Who invaded Russia in 1237?"),
        (
            "The Rhine boats carried [308] tons of coal.",
            Wh.AMOUNT,
            "How many tons of coal did the Rhine boats carry?",
        ),
        (
            "The drain valve must not be opened during [cleaning].",
            Wh.TIME,
            "When must the drain valve not be opened?",
        ),
    ],
)
def test_a_sentence_turned_round_passes(marked, kind, question):
    assert is_faithful(question, point(marked, kind))


@pytest.mark.parametrize(
    ("marked", "question"),
    [
        ("The drain valve must not be opened during [cleaning].", "When must the drain valve be opened?"),
        ("Aspirin may cause [bleeding] in the stomach.", "What does Aspirin cause in the stomach?"),
        ("The Doyle pump stops after [a minute] if the tank is dry.", "When does the Doyle pump stop?"),
        (
            "The CV-200 valve closes when the supply pressure falls below [0.4 MPa].",
            "What is the pressure of the CV-200 valve when the supply pressure falls?",
        ),
        ("Critics claimed that Nero burned [Rome].", "What did Nero burn?"),
        ("The Normans traded with their [English] neighbors.", "What language did the Normans trade with?"),
        ("The last plague outbreak ravaged [Oslo] in 1654.", "Where was the last plague outbreak ravaged?"),
        ("Watt improved the engine, while Boulton sold [buttons].", "What did Watt sell?"),
        ("The Rhine carried ice to [the Atlantic].", "What carried the Rhine?"),
        ("In [2014], Nexus compiled the Metro data.", "When did Nexus compiled the Metro data?"),
        ("[UDP] is an example of a datagram protocol.", "What is an example of a datagram protocol?"),
        ("Lines at [Texaco stations] were common in Ohio.", "What were lines common in Ohio?"),
    ],
)
def test_a_question_that_claims_something_else_fails(marked, question):
    assert not is_faithful(question, point(marked))


@pytest.mark.parametrize(
    ("marked", "kind", "question"),
    [
        ("[蔡伦]改进了造纸术。", Wh.PERSON, "谁改进了造纸术？"),
        ("这座桥的设计师是[茅以升]。", Wh.PERSON, None),
        ("化学家[侯德榜]发明了联合制碱法。", Wh.PERSON, "哪位化学家发明了联合制碱法？"),
        ("故宫位于[北京]，是明清两代的皇宫。", Wh.PLACE, "故宫位于哪里？"),
        ("长江全长[约6300公里]。", Wh.AMOUNT, "长江全长多少公里？"),
        ("钱塘江大桥于[1937年]建成。", Wh.TIME, "钱塘江大桥于哪一年建成？"),
        ("输入为正时，函数的导数为[1]。", Wh.AMOUNT, "输入为正时，函数的导数为多少？"),
        ("法国的首都为[巴黎]。", Wh.THING, "法国的首都是什么？"),
        ("高清节目使用[数字电视标准]。", Wh.THING, "高清节目使用什么标准？"),
        ("诉讼时效期间是[三年]，但是法律另有规定的除外。", Wh.AMOUNT, None),
        ("面团由[面粉]、水和盐组成。", Wh.THING, None),
        ("如果[压力]过低，阀门就会关闭。", Wh.THING, None),
        ("The chemist [James Dewar] made liquid oxygen.", Wh.PERSON, "Which chemist made liquid oxygen?"),
        ("The loaf is baked at [230 °C].", Wh.AMOUNT, "The loaf is baked at what temperature?"),
        ("The hall has [six] doors.", Wh.AMOUNT, "The hall has how many doors?"),
        ("In [1932], the bridge opened.", Wh.TIME, "The bridge opened in what year?"),
        ("In [1932], the bridge that Dorman built opened.", Wh.TIME, None),
        ("Dough needs staples such as [flour].", Wh.THING, None),
    ],
)
def test_a_question_word_takes_the_answers_place_only_where_it_reads_well(marked, kind, question):
    assert in_place.question(point(marked, kind)) == question


@pytest.mark.parametrize(
    ("first", "second", "read", "last"),
    [
        ("Luther wrote many hymns.", "He died in 1546.", "Luther", "Luther died in 1546."),
        (
            "Luther wrote to Zwingli.",
            "He died in 1531.",
            "Zwingli",
            "Luther wrote to Zwingli. He died in 1531.",
        ),
        (
            "Jochi rescued his wife.",
            "She died in 1230.",
            "Jochi",
            "Jochi rescued his wife. She died in 1230.",
        ),
        ("路德写了许多赞美诗。", "他在1510年访问了罗马。", "", "路德在1510年访问了罗马。"),
        ("Luther wrote many hymns.", "Figure 3 shows the hymns of 1524.", "", None),
    ],
)
def test_a_pronoun_is_replaced_only_where_nobody_else_could_be_meant(first, second, read, last):
    paragraph = Paragraph(lambda question, text: read)
    paragraph.forms(statement(first))
    forms = [(form.statement.text, form.back) for form in paragraph.forms(statement(second))]
    assert forms == ([(last, 1)] if last else [])


@pytest.fixture(scope="module")
def extract():
    extractor = Models(Settings(builtin_cards="questions")).builtin_extractor

    def extract(markdown):
        outline, sentences = split(Parsed(markdown), "Notes")
        return extractor.extract(outline, Chunk(tuple(sentences))).drafts, sentences

    return extract


def test_the_shipped_models_write_questions_in_both_languages(extract):
    english = "Alexander Fleming discovered penicillin in 1928. He received the Nobel Prize in 1945."
    cards = {(draft.question, draft.answer, draft.cites) for draft in extract(english)[0]}
    assert ("Who discovered penicillin in 1928?", "Alexander Fleming", (0,)) in cards
    assert ("Who received the Nobel Prize in 1945?", "Alexander Fleming", (0, 1)) in cards
    chinese = {
        draft.answer: draft.question for draft in extract("钱塘江大桥由茅以升主持设计，于1937年建成。")[0]
    }
    assert chinese["1937年"] == "钱塘江大桥由茅以升主持设计，于哪一年建成？"


@pytest.mark.parametrize(
    "text",
    [
        "It was used by the navy until 1945.",
        "In 1905 he moved to Berlin with his family.",
        "The valve in Figure 3 closes below 0.4 MPa.",
        "Suppose that the valve closes below 0.4 MPa.",
        "We will now train the model for 10 hours.",
        "该阀门在压力低于0.4兆帕时关闭。",
    ],
)
def test_what_cannot_stand_alone_still_gives_no_card(extract, text):
    assert extract(text)[0] == ()


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([*WORDS, "$x$", "`a`", "(", ")", ":", "，", "。", "He", "他", "____"]), max_size=30
    )
)
def test_an_answer_is_always_its_quotes_own_words(extract, words):
    def letters(text):
        return "".join(filter(str.isalnum, text)).lower()

    drafts, sentences = extract("Luther " + " ".join(words) + ".")
    for draft in drafts:
        assert letters(draft.answer) in letters("".join(plain(sentences[n].text) for n in draft.cites))
        assert draft.question.count(BLANK) == 1 or draft.question[-1] in "?？"


def test_a_model_whose_tokenizer_is_missing_is_not_used(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "roberta"}')
    with pytest.raises(ModelUnavailable):
        hub.load("AutoTokenizer", str(tmp_path))
