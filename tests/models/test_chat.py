import json

import pytest

from knowtree.models.chat import ChatClient
from knowtree.models.chat_judge import ChatJudge
from knowtree.prompts import judging
from knowtree.shared.errors import ModelBusy, ModelError, ModelUnavailable
from knowtree.shared.settings import Settings
from knowtree.shared.types import Candidate, Node, Relation

A, B, C = Node("Who?", "Ann"), Node("Who is it?", "Ann"), Node("Where?", "Home")


def complete(words=1, salt=None, **settings):
    client = ChatClient(Settings(**settings))
    try:
        return client.complete("simulated", judging.pair_request(A, Node("word " * words, "x")), 0, salt)
    finally:
        client.close()


def completion(content, **usage):
    return (
        200,
        {},
        json.dumps({"choices": [{"message": {"content": content}, "finish_reason": "stop"}], "usage": usage}),
    )


def test_a_request_has_a_schema_and_only_fields_that_every_server_knows(server):
    complete()
    body = server.exchanges[0].body
    assert body.keys() == {"model", "messages", "temperature", "max_tokens", "response_format"}
    assert body["response_format"]["json_schema"]["schema"]["properties"]["relation"]["enum"] == list(
        Relation
    )


@pytest.mark.parametrize("field", ["response_format", "max_tokens", "temperature"])
def test_a_field_that_the_server_refuses_is_left_out(field, server):
    server.fault = lambda exchange: (
        (400, {}, f"Unsupported parameter: {field}") if field in exchange.body else None
    )
    assert "relation" in complete().text


@pytest.mark.parametrize(
    "refusal",
    [
        'Invalid JSON payload received. Unknown name \\"cache_salt\\"',
        "Unrecognized request argument supplied: cache_salt",
    ],
)
def test_a_server_that_knows_no_salt_gets_none(refusal, server):
    server.fault = lambda exchange: (400, {}, refusal) if "cache_salt" in exchange.body else None
    assert "relation" in complete(salt="ab").text


def test_an_error_that_merely_echoes_the_salt_does_not_remove_it(server):
    server.fault = lambda exchange: (400, {}, "Unsupported role. Input: {'model': 'm', 'cache_salt': 'ab'}")
    with pytest.raises(ModelError):
        complete(salt="ab")
    assert [exchange.body["cache_salt"] for exchange in server.exchanges] == ["ab"]


@pytest.mark.parametrize(
    ("headers", "body", "wait"),
    [
        ({"Retry-After": "7"}, "", 7),
        ({}, '[{"error": {"details": [{"retryDelay": "45.83s"}]}}]', 45.83),
        ({}, "", None),
    ],
)
def test_a_rate_limit_says_how_long_to_wait(headers, body, wait, server):
    server.fault = lambda exchange: (429, headers, body)
    with pytest.raises(ModelBusy) as raised:
        complete()
    assert raised.value.wait == wait


def test_a_spent_daily_quota_stops_the_run(server):
    server.fault = lambda exchange: (
        429,
        {},
        '{"quotaId": "GenerateRequestsPerDayPerProject", "retryDelay": "9s"}',
    )
    with pytest.raises(ModelUnavailable, match="pause"):
        complete()


def test_a_prompt_that_the_server_silently_shortened_counts_as_cut_off(server):
    server.fault = lambda exchange: completion("{}", prompt_tokens=1024)
    assert (complete(words=900).cut_off, complete(words=2500).cut_off) == (False, True)


def test_thinking_is_counted_as_output_and_null_content_is_empty(server):
    server.fault = lambda exchange: completion(None, prompt_tokens=10, completion_tokens=2, total_tokens=50)
    assert (complete().text, complete().output_tokens) == ("", 40)


def test_a_page_that_is_no_completion_is_an_error(server):
    server.fault = lambda exchange: (200, {}, "<html>Sign in</html>")
    with pytest.raises(ModelError, match="no chat completion"):
        complete()


def test_the_key_never_appears_in_a_message(server):
    server.fault = lambda exchange: (401, {}, "Wrong key: sk-123")
    with pytest.raises(ModelUnavailable) as raised:
        complete(model_key="sk-123")
    assert "sk-123" not in str(raised.value)


@pytest.mark.parametrize(
    ("doubter", "expected"),
    [(None, Relation.SAME), ("A: Who?", Relation.RELATED), ("B: Who?", Relation.RELATED)],
)
def test_same_must_be_confirmed_alone_in_both_orders(doubter, expected):
    def ask(request, shape, accept):
        if shape is judging.BatchReply:
            return accept(shape(same=[1], none=[2]))
        return accept(shape(relation="related" if doubter and doubter in request.content else "Same"))

    assert ChatJudge(ask, batched=True).judge([Candidate(A, B, 1), Candidate(A, C, 0)]) == [
        expected,
        Relation.NONE,
    ]


def test_a_conflict_in_a_batch_is_asked_again_alone():
    def ask(request, shape, accept):
        return accept(
            shape(conflict=[1], none=[2]) if shape is judging.BatchReply else shape(relation="related")
        )

    found = ChatJudge(ask, batched=True).judge([Candidate(A, B, 1), Candidate(A, C, 0)])
    assert found == [Relation.RELATED, Relation.NONE]
