"""Ask for a plan, a verdict on evidence, and an answer. The model cites by number, and writes no quote."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from knowtree.prompts.extraction import Numbers, Text
from knowtree.prompts.request import NUMBERS, STRING, Request, array_of, object_of, template
from knowtree.shared.answers import Answer, Evidence
from knowtree.shared.text import shorten, unwrap

MAX_REPLY_TOKENS = 4000  # far more than a reply needs, because thinking counts against it

_PLAN = object_of(question=STRING, searches=array_of(STRING))
_VERDICT = object_of(useful=NUMBERS, conflicts=array_of(NUMBERS), enough={"type": "boolean"}, missing=STRING)
_ANSWER = object_of(answer=STRING, cites=NUMBERS)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


class PlanReply(BaseModel):
    question: Text = ""
    searches: Annotated[list[Text], BeforeValidator(_listed)]


class VerdictReply(BaseModel):
    useful: Numbers = []
    conflicts: Annotated[list[Numbers], BeforeValidator(_listed)] = []
    enough: bool
    missing: Text = ""


class AnswerReply(BaseModel):
    answer: Text
    cites: Numbers = []


def plan_request(question: str, history: Sequence[Answer], tried: Sequence[str], missing: str) -> Request:
    """It holds no document's text, so none can steer the searches."""
    lines = [
        f"Earlier: {one.understood_as or one.question} → {shorten(unwrap(one.answer or 'no answer'), 300)}"
        for one in history
    ]
    lines += [*(f"Tried: {query}" for query in tried), *([f"Missing: {missing}"] if missing else [])]
    return Request(template("plan"), "\n".join([*lines, f"Question: {question}"]), _PLAN, MAX_REPLY_TOKENS)


def verify_request(question: str, evidence: Sequence[Evidence]) -> Request:
    return Request(template("verify"), _numbered(question, evidence), _VERDICT, MAX_REPLY_TOKENS)


def answer_request(question: str, evidence: Sequence[Evidence]) -> Request:
    return Request(template("answer"), _numbered(question, evidence), _ANSWER, MAX_REPLY_TOKENS)


def _numbered(question: str, evidence: Sequence[Evidence]) -> str:
    """Each sentence is one line behind its number, so that none can pass for a part of the prompt."""
    lines, before = [], None
    for number, one in enumerate(evidence, 1):
        source = f"# {one.citation.name} (version {one.citation.version}): {one.heading}"
        lines += [*([source] if source != before else []), f"[{number}] {unwrap(one.text)}"]
        before = source
    return "\n".join([*lines, "", f"Question: {question}"])
