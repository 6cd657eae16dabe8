"""Whatever a model server does, the result is right, or is reported and can be repaired."""

import json
from collections import Counter

import pytest

from knowtree import KnowledgeBase
from simulator import Simulator
from tests.samples import article


@pytest.fixture
def path(write):
    return write("a.md", article(1))


def cards(kb):
    return {card.id for card in kb.tree().cards}


@pytest.mark.parametrize(
    "fault",
    ["garbage", "refusal", "empty", "fenced", "reasoning", "429", "500", "503", "hang", "trickle", "hang-up"],
)
def test_a_fault_on_every_first_try_changes_nothing(fault, kb, server, path):
    kb.add(path)
    tries = Counter()
    server.fault = lambda exchange: (
        tries.update([exchange.prompt]) or (fault if tries[exchange.prompt] == 1 else None)
    )
    with KnowledgeBase("faulty", model_revision="2", model_timeout=0.5) as faulty:
        assert faulty.add(path).ok
        assert cards(faulty) == cards(kb)
    assert {exchange.kind for exchange in server.exchanges if exchange.fault} >= {"extract", "batch"}


@pytest.mark.parametrize("fault", ["cut-off", "silently-cut", "too-long"])
def test_a_chunk_that_does_not_fit_is_split(fault, kb, server, write):
    server.fault = lambda exchange: fault if "[40]" in exchange.prompt else None
    text = article(1, sections=1)
    report = kb.add(write("a.md", text))
    assert report.ok
    assert report.changes[0].document.problems == {"chunk split": 1}
    assert all(card.answer == card.sources[0].quote for card in kb.tree().cards)
    assert max(text.index(card.answer) for card in kb.tree().cards) > len(text) / 2


def test_a_job_of_many_calls_outlasts_more_bad_replies_than_it_has_attempts(server, quick_embedder, path):
    server.fault = lambda exchange: "garbage" if len(server.exchanges) % 3 == 2 else None
    with KnowledgeBase(judging="pairwise", model_concurrency=1) as kb:
        assert kb.add(path).ok
    assert sum(exchange.fault is not None for exchange in server.exchanges) > 10


def test_latex_survives_a_model_that_does_not_escape_it(kb, server, write):
    server.fault = lambda exchange: "latex"
    sentence = r"The rate is $\tau \times \beta + \frac{\nabla}{\rho} \in \mathbb{R}$ at rest."
    assert kb.add(write("a.md", sentence)).ok
    assert [card.answer for card in kb.tree().cards] == [sentence]


def test_what_keeps_failing_is_partial_and_retry_redoes_only_that(kb, server, path):
    server.fault = lambda exchange: "garbage" if "# Part B" in exchange.prompt else None
    report = kb.add(path)
    document = report.changes[0].document
    assert (report.ok, document.status, document.cards > 0) == (False, "partial", True)
    assert [(failure.where, "no JSON" in failure.error) for failure in document.failures] == [
        ("chunk 2 (Part B)", True)
    ]
    assert kb.check() == []

    server.fault = lambda exchange: None
    server.exchanges.clear()
    assert kb.retry().ok
    assert ["# Part B" in prompt for prompt in server.prompts("extract")] == [True]
    assert {topic.name for topic in kb.tree().topics} == {"Part A", "Part B", "Part C"}


def test_a_document_with_no_good_reply_fails_and_adding_it_again_repairs_it(kb, server, path):
    server.fault = lambda exchange: "500"
    assert kb.add(path).changes[0].document.status == "failed"
    assert json.loads(kb.export())["documents"][0]["status"] == "failed"
    server.fault = lambda exchange: None
    change = kb.add(path).changes[0]
    assert (change.action, change.document.status, change.document.version) == ("retried", "ready", 1)


def test_a_partial_version_never_replaces_a_complete_one(kb, server, write):
    kb.add(write("a.md", article(1)))
    before = cards(kb)
    server.fault = lambda exchange: "refusal" if "# Part B" in exchange.prompt else None
    assert kb.add(write("a.md", article(2))).changes[0].document.status == "partial"
    assert cards(kb) == before
    server.fault = lambda exchange: None
    kb.retry()
    assert cards(kb)
    assert not cards(kb) & before


def test_a_failing_judge_leaves_the_cards_shown_and_the_document_partial(kb, server, path):
    server.fault = lambda exchange: None if exchange.kind == "extract" else "garbage"
    assert kb.add(path).changes[0].document.status == "partial"
    assert (bool(kb.tree().cards), kb.tree().edges) == (True, ())
    server.fault = lambda exchange: None
    assert kb.retry().ok
    assert kb.tree().edges


def test_a_server_that_is_down_is_reported_and_the_next_run_resumes(quick_embedder, path):
    with Simulator() as gone:
        pass
    with KnowledgeBase(model_url=gone.url, model="simulated") as kb:
        for _ in range(7):  # more often than a job has attempts
            report = kb.add(path)
            assert gone.url in report.stopped
            assert (report.ok, report.changes[0].document.status, kb.tree().cards) == (False, "working", ())
    with Simulator() as back, KnowledgeBase(model_url=back.url, model="simulated") as kb:
        assert kb.retry().ok
        assert kb.tree().cards


@pytest.mark.parametrize(("fault", "advice"), [("401", "KNOWTREE_MODEL_KEY"), ("404", "model name")])
def test_a_wrong_key_or_model_stops_the_run_with_advice(fault, advice, kb, server, path):
    server.fault = lambda exchange: fault
    assert advice in kb.add(path).stopped
    assert len(server.exchanges) <= 3


def test_a_rate_limit_fails_nothing_while_some_calls_get_through(kb, server, write):
    server.fault = lambda exchange: "429" if len(server.exchanges) % 4 else None
    assert kb.add(write("a.md", article(1, sections=12))).ok


def test_each_role_has_its_model_and_every_call_is_counted(server, quick_embedder, path):
    with KnowledgeBase(extract_model="writer", judge_model="referee", model_key="secret") as kb:
        kb.add(path)
        usage = kb.usage()
    assert {(e.kind == "extract", e.body["model"]) for e in server.exchanges} == {
        (True, "writer"),
        (False, "referee"),
    }
    assert {exchange.authorization for exchange in server.exchanges} == {"Bearer secret"}
    assert usage.model_calls == len(server.exchanges) == sum(stage.model_calls for stage in usage.stages)
    assert usage.prompt_tokens > max(usage.source_tokens, usage.output_tokens)
    assert min(usage.source_tokens, usage.output_tokens) > 0


def test_calls_run_side_by_side_up_to_the_limit(server, quick_embedder, write):
    server.latency = 0.3
    with KnowledgeBase(model_concurrency=4) as kb:
        kb.add(write("a.md", article(1, sections=8)))
    calls = server.exchanges
    assert max(sum(other.started <= one.started < other.ended for other in calls) for one in calls) == 4


def test_batched_judging_gives_the_pairwise_tree_for_fewer_tokens(kb, path):
    kb.add(path)
    with KnowledgeBase("pairwise", judging="pairwise", model_revision="2") as pairwise:
        pairwise.add(path)
        assert pairwise.tree().edges == kb.tree().edges
        assert pairwise.usage().prompt_tokens > 2 * kb.usage().prompt_tokens
