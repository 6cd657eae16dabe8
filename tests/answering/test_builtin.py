"""Answering with the real built-in models. The manuals and their questions are model-written."""

import pytest

from knowtree import KnowledgeBase
from knowtree.answering.conflicts import contradict
from knowtree.evaluation import questions
from knowtree.models.lineup import Models
from knowtree.shared.settings import Settings
from tests.samples import MANUALS

FILES = {path.stem: [path.name] for path in sorted(MANUALS.glob("*.md"))}
FILES["cv-200"] = ["v1/cv-200.md", "v2/cv-200.md"]
CASES = [(name, case) for name in FILES for case in questions.read(MANUALS / f"{name}.jsonl")]
LIMIT = "Below what supply pressure does the CV-200 close?"


@pytest.fixture(scope="module")
def models():
    return Models(Settings())


@pytest.fixture
def manual(models, monkeypatch):
    monkeypatch.setattr("knowtree.workers.context.Models", lambda _: models)
    with KnowledgeBase() as kb:

        def manual(name, cards=False):
            for file in FILES[name]:
                assert kb.add(MANUALS / file, name=f"{name}.md", cards=cards).ok
            return kb

        yield manual


@pytest.mark.parametrize(("name", "case"), CASES, ids=[f"{name}: {case.type}" for name, case in CASES])
def test_a_question_gets_its_evidence_in_five_citations_and_no_wrong_answer(manual, name, case):
    answer = manual(name).ask(case.question, version=case.version)
    scores = questions.score_answer(case, answer)
    assert scores["cited"] and len(answer.citations) <= 5, answer
    assert answer.answer is None or scores.get("exact_match", True), answer
    source = (MANUALS / FILES[name][(case.version or 0) - 1]).read_text("utf-8")
    assert all(citation.quote in source for citation in answer.citations)


def test_a_sentence_that_surely_answers_gives_its_words(manual):
    kb = manual("cv-200")
    assert kb.ask(LIMIT).answer == "0.5 MPa"
    assert kb.ask("What is the remedy for a diaphragm leak?").answer == "Replace the diaphragm"


def test_a_wide_row_gives_its_cell_and_one_that_was_cut_gives_no_wrong_one(manual, write):
    def row(name, filler):
        return ",".join([name, *(f"{filler} {n}" for n in range(40)), f"{name} Springs"])

    header = ",".join(["Region", *(f"Note {n}" for n in range(40)), "Capital"])
    kb = manual("lift")
    kb.add(
        write("a.csv", "\n".join([header, row("Arvenia", "none"), row("Borland", "long text " * 5)])),
        cards=False,
    )
    assert kb.ask("What is the capital of Arvenia?").answer == "Arvenia Springs"
    answer = kb.ask("What is the capital of Borland?")
    assert answer.answer is None and any("Borland Springs" in one.quote for one in answer.citations)


def test_cards_beside_the_passages_change_no_result(manual):
    kb = manual("cv-200", cards=True)
    for case in (case for name, case in CASES if name == "cv-200"):
        assert questions.score_answer(case, kb.ask(case.question, version=case.version))["cited"], case


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (f"In the previous version, {LIMIT.lower().replace('cv', 'CV')}", "0.4 MPa"),
        ("Below what supply pressure did the CV-200 close in version 1 of the manual?", "0.4 MPa"),
        ("Below what supply pressure does the CV-200 close in version 2?", "0.5 MPa"),
    ],
)
def test_a_question_may_name_an_old_version_in_words(manual, question, answer):
    assert manual("cv-200").ask(question).answer == answer


def test_an_old_version_can_be_named_in_chinese(manual, write):
    kb = manual("cv-200-zh")
    newer = (MANUALS / "cv-200-zh.md").read_text("utf-8").replace("0.5", "0.6")
    kb.add(write("new.md", newer), name="cv-200-zh.md", cards=False)
    asked = "供气压力低于多少时 CV-200 会关闭？"
    assert [kb.ask(words + asked).answer for words in ("", "旧版中，", "第一版里")] == [
        "0.6 MPa",
        "0.5 MPa",
        "0.5 MPa",
    ]


@pytest.mark.parametrize(
    "memo",
    [
        "The CV-200 closes at a supply pressure below 0.6 MPa.",
        "The CV-200 shuts when its supply drops under 6 bar.",
        "供气压力低于 0.6 MPa 时，CV-200 自动关闭。",
    ],
)
def test_two_documents_that_disagree_are_both_shown_and_neither_is_the_answer(manual, write, memo):
    kb = manual("cv-200")
    kb.add(write("memo.md", f"# Bulletin\n\n{memo}"), cards=False)
    answer = kb.ask(LIMIT)
    assert (answer.status, answer.reason, answer.conflicts) == (
        "evidence_only",
        "the documents disagree",
        ((0, 1),),
    )
    assert {citation.name for citation in answer.citations[:2]} == {"cv-200.md", "memo.md"}


@pytest.mark.parametrize(
    ("a", "b", "disagree"),
    [
        ("Replace the filter every six months.", "The filter must be replaced every 3 months.", True),
        ("The pump may run dry.", "The pump may not run dry.", True),
        ("Compressor K3 is located in the north house.", "Compressor K3 is located in hall 2.", True),
        ("K3 压缩机安装在北泵房。", "K3 压缩机安装在南车间。", True),
        ("供气压力低于 0.5 MPa 时阀门关闭。", "供气压力低于 0.4 MPa 时，阀门会关闭。", True),
        ("The CV-200 closes below 0.5 MPa.", "The CV-200 closes below 500 kPa.", False),
        ("The CV-200 closes below 0.5 MPa.", "The CV-300 closes below 0.4 MPa.", False),
        (
            "The 514th Squadron is an air force squadron.",
            "The 419th Squadron is an air force squadron.",
            False,
        ),
        ("The town had 36,620 people in 1890.", "The town had 90,000 people in 2012.", False),
        ("K3 is located in the pump house.", "K3 is located in the north pump house.", False),
    ],
)
def test_sentences_contradict_only_if_they_are_about_the_same_thing(a, b, disagree):
    assert contradict(a, b) is contradict(b, a) is disagree


@pytest.mark.parametrize(
    ("first", "then", "cited"),
    [
        ("What regulates the supply pressure?", "What is it fed by?", "fed by compressor K3"),
        ("Where is the P7 positioner?", "What about compressor K3?", "north pump house"),
        ("What does compressor K3 feed?", "And the P7 positioner, where is it?", "cabinet B"),
    ],
)
def test_a_follow_up_leans_on_its_conversation(manual, first, then, cited):
    kb = manual("cv-200")
    kb.ask(first, conversation="chat")
    assert cited in kb.ask(then, conversation="chat").citations[0].quote


def test_an_alias_makes_a_question_answerable_until_it_is_undone(manual):
    kb, question = manual("cv-200"), "Where is Big Bertha?"
    assert kb.ask(question).status == "unknown"
    edit = kb.add_alias("compressor K3", "Big Bertha")
    assert "north pump house" in kb.ask(question).answer
    kb.undo(edit.number)
    assert kb.ask(question).status == "unknown"


def test_no_answer_rests_on_a_struck_triple(manual):
    kb, question = manual("cv-200"), "Where is the P7 positioner located?"
    (fact,) = kb.ask(question).facts
    kb.strike_triple(fact.id)
    answer = kb.ask(question)
    assert (answer.status, answer.facts, fact.id in answer.reason) == ("evidence_only", (), True)


def test_an_empty_knowledge_base_knows_nothing(monkeypatch):
    monkeypatch.setattr("knowtree.models.hub.load", None)  # and needs no model to say so
    with KnowledgeBase() as kb:
        assert (kb.ask("Where is the valve?").status, kb.ask("?").citations) == ("unknown", ())
