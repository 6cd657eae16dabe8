import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.knowledge.guards import overrule
from knowtree.knowledge.quantities import quantities
from knowtree.shared.types import Kind, Node, Relation


def after_a_judge_says_same(a, b, questions=("What is it?", "What is it?")):
    first, second = Node(questions[0], a), Node(questions[1], b)
    assert overrule(first, second, Relation.SAME) is overrule(second, first, Relation.SAME)
    return overrule(first, second, Relation.SAME)


@pytest.mark.parametrize(
    "answers",
    """0.4 MPa|0.5 MPa; 5 MPa|5 mPa; 10 MB|10 Mb; 5 kg|5 lb; $5|€5; -20 °C|20 °C;
    3 million|3 billion; 3.10|3.1; thirty days|30 weeks; 三十天内|六十天内; 一年|一个月;
    300万元|300亿元; 百分之三|千分之三; 半片|一片; 1e-3|1e-4; 3 March|3 April; 8 am|8 pm;
    300 BC|300 AD; at least 3|at most 3; from 5 to 10|from 10 to 5; once a day|twice a day;
    9 calls per second|9 calls per minute; Yes, it can.|No, it cannot.;
    It is safe|It isn't safe; 可以服用|不可以服用; 0,4 bar|0,5 bar; 1,5 kg|5,1 kg;
    1/2 cup|1/4 cup; Type II|Type III""".split(";"),
)
def test_numbers_units_and_negation_make_a_conflict(answers):
    assert after_a_judge_says_same(*answers.strip().split("|")) is Relation.CONFLICT


@pytest.mark.parametrize(
    "answers",
    """100 °C|212 degrees Fahrenheit; 1 km|1,000 metres; 0.50 m|0.5 m; thirty days|30 days;
    约6300公里|6,300 km; 2.5 million|250万; 20%|百分之二十; 两年|24 months; 2009年|In 2009;
    3 March|3月3日; 二氧化碳|Carbon dioxide; 5 metres per second|5 m/s; No|It does not;
    not only fast|fast; ５ kg|5 kg""".split(";"),
)
def test_other_spellings_of_one_value_may_merge(answers):
    assert after_a_judge_says_same(*answers.strip().split("|")) is Relation.SAME


@pytest.mark.parametrize(
    ("questions", "answers"),
    [
        (("When did Line 2 open?", "When did Line 7 open?"), ("2009", "2009")),
        (("What follows level 1?", "What follows level 2?"), ("Level 2", "Level 1")),
        (("Who may enter?", "Who may not enter?"), ("Staff", "Staff")),
        (("Who founded it?", "Who founded it?"), ("Ann", "Ann, in 1998")),
    ],
)
def test_other_subjects_and_extra_figures_keep_cards_apart_without_a_conflict(questions, answers):
    assert after_a_judge_says_same(*answers, questions) is Relation.RELATED


def test_numbered_topics_stay_apart():
    assert (
        overrule(Node("Line 2", "", Kind.TOPIC), Node("Line 7", "", Kind.TOPIC), Relation.SAME)
        is Relation.NONE
    )


@given(st.text() | st.text("0123456789.,-e% 一二十百万亿点分之半$月/mMPas", max_size=30))
def test_any_text_agrees_with_itself(text):
    assert all(quantity.matches(quantity) for quantity in quantities(text))
    assert after_a_judge_says_same(text, text) is Relation.SAME
