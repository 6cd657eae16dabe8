import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.documents.parsed import Parsed
from knowtree.documents.sentences import split
from knowtree.models.builtin.extractor import BuiltinExtractor
from knowtree.shared.markup import plain
from knowtree.shared.text import BLANK
from knowtree.shared.types import Chunk
from tests.samples import EXAMPLES


def extract(markdown):
    outline, sentences = split(Parsed(markdown), "Notes")
    return BuiltinExtractor().extract(outline, Chunk(tuple(sentences))).drafts, sentences


def cards(markdown):
    return [f"{draft.question} → {draft.answer}" for draft in extract(markdown)[0]]


@pytest.mark.parametrize(
    "expected",
    [
        "When the pressure falls below [0.4 MPa], the valve closes.",
        "Replace the element of the filter every [six months].",
        "Neutrophils make up [50% to 60%] of the white cells.",
        "The treaty was signed on [4 July 1776] in a crowded hall.",
        "The purpose of folding is to [strengthen the gluten].",
        "The yeast produces [carbon dioxide].",
        "Compressor K3 is located in [the north pump house].",
        "The two parameters of a convolutional layer are [the kernel and the bias].",
        "The comet was first recorded, after a long search, by [Caroline Herschel].",
        "差旅报销须在[三十天]内提交。",
        "蒸汽的作用是[让表皮保持柔软]。",
        "Die Brücke wurde im Jahr [1932] für den Verkehr geöffnet.",
        "Мост через реку был открыт в [1932] году для движения.",
    ],
)
def test_the_blank_is_what_the_sentence_is_there_to_say(expected):
    before, answer, after = expected.replace("]", "[").split("[")
    assert cards(before + answer + after) == [f"{before}{BLANK}{after} → {answer}"]


@pytest.mark.parametrize(
    ("text", "card"),
    [
        (
            "A *tensor* is an array with any number of axes.",
            "What is a tensor? → an array with any number of axes",
        ),
        (
            "*过拟合*（overfitting）是指模型记住了训练数据中的噪声。",
            "什么是过拟合？ → 模型记住了训练数据中的噪声",
        ),
        (
            "Ein Enzym ist ein Protein, das eine Reaktion beschleunigt.",
            "Was ist ein Enzym? → ein Protein, das eine Reaktion beschleunigt",
        ),
        ("- **Латентность**: время ожидания ответа", "Латентность: ____ → время ожидания ответа"),
        ("# K7 relay\nSupply voltage: 5 V", "K7 relay — Supply voltage: ____ → 5 V"),
        (
            "| Fault | Remedy |\n|-|-|\n| Leak | Replace the seal |",
            "Fault: Leak — Remedy: ____ → Replace the seal",
        ),
        (
            "# Report\n## Group\n| Item | 2026 | Q | Q |\n|-|-|-|-|\n| Cash | 40 | 1 | 2 |",
            "Group — Item: Cash — 2026: ____ → 40",
        ),
        (
            "The squared error is given by:\n\n$$l = (a - b)^2.$$",
            "The squared error is given by: ____ → $l = (a - b)^2$",
        ),
        ("However, the [seal](x.html) lasts for 3 years.[2]", "The seal lasts for ____. → 3 years"),
        (
            "Cutting the top of a loaf is called *scoring*.",
            "Cutting the top of a loaf is called ____. → scoring",
        ),
        (
            "水与面粉的重量之比称为*含水量*（hydration）。",
            "水与面粉的重量之比称为____。 → 含水量（hydration）",
        ),
        ("The pump draws 40 W; this is shown in Figure 3.", "The pump draws ____. → 40 W"),
    ],
)
def test_definitions_labels_rows_and_formulas(text, card):
    assert cards(text) == [card]


def test_a_sentence_that_names_the_one_before_takes_it_along():
    drafts, _ = extract(
        "Each step moves the weights against the gradient. This algorithm is called *gradient descent*."
    )
    assert (drafts[-1].question[:9], drafts[-1].answer, drafts[-1].cites) == (
        "Each step",
        "gradient descent",
        (0, 1),
    )


@pytest.mark.parametrize(
    "text",
    [
        "It was used by the navy until 1945.",
        "This valve closes below 0.4 MPa.",
        "In 1905 he moved to Berlin with his family.",
        "The valve in Figure 3 closes below 0.4 MPa.",
        "Suppose that the valve closes below 0.4 MPa.",
        "We will now train the model for 10 hours.",
        "Does the valve close below 0.4 MPa?",
        "As shown in :numref:`fig_a`, the valve closes below 0.4 MPa.",
        "The valve closes below 0.4 MPa when the",
        "Room 12, 1200 Jersey Avenue, Washington 20590.",
        "The result is a *very* good thing.",
        "它在1945年以前由海军使用。",
        "该阀门在压力低于0.4兆帕时关闭。",
        "假设阀门在压力低于0.4兆帕时关闭。",
        "Dieses Ventil wurde im Jahr 1932 in der Stadt gebaut.",
        "```\n# The valve closes below 0.4 MPa.\n```",
        "# T\n## Exercises\n1. The valve closes below 0.4 MPa.",
        "# T\n## 参考文献\n长江全长约6300公里。",
    ],
)
def test_what_cannot_stand_alone_gives_no_card(text):
    assert cards(text) == []


def test_topics_are_headings_and_a_generic_one_is_qualified():
    fact = "The pump draws 40 W at full load."
    drafts, _ = extract(f"# Pumps\n{fact}\n## 2.1 Seals\n{fact}\n### History\n{fact}\n## Summary\n{fact}")
    assert [draft.topic for draft in drafts] == ["Pumps", "Seals", "Seals: History", "Pumps"]


WORDS = sorted(
    {word for path in EXAMPLES.glob("*.md") for word in path.read_text("utf-8").split() if word[0] != "#"}
)


@given(
    st.lists(
        st.sampled_from([*WORDS, "$x$", "$$y=1$$", "`a`", "(", ")", ":", "，", "|", "____", "**"]),
        max_size=40,
    )
)
def test_a_filled_blank_is_always_the_sources_own_words(words):
    def letters(text):
        return "".join(filter(str.isalnum, text)).lower()

    drafts, sentences = extract("The " + " ".join(words) + ".")
    for draft in drafts:
        source = letters("".join(plain(sentences[n].text) for n in draft.cites))
        assert letters(draft.answer) in source
        assert draft.question.count(BLANK) == 1 or draft.question[-1] in "?？"
        if BLANK in draft.question and len(draft.cites) == 1:
            assert letters(draft.question.replace(BLANK, draft.answer)) in source
