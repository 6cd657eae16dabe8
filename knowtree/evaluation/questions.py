"""A file of questions with their right results, and how one search and one answer score against them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from knowtree.documents import records
from knowtree.library.files import reading
from knowtree.shared.answers import MAX_QUERY, Answer, Citation, Hit
from knowtree.shared.errors import BadDocument
from knowtree.shared.markup import plain
from knowtree.shared.text import WORD


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Texts = Annotated[list[records.Text], BeforeValidator(_listed)]


class Case(records.Record):
    question: records.Text = Field(max_length=MAX_QUERY)
    type: str = "untyped"
    answers: _Texts = Field([], validation_alias=AliasChoices("answers", "answer"))
    """Any of them is right."""
    documents: _Texts = Field([], validation_alias=AliasChoices("documents", "supporting_ids", "doc"))
    """All of them are needed."""
    evidence: _Texts | None = None
    """Words that must all be cited. An empty list says that the documents do not answer."""
    never: _Texts = Field([])
    document: str | None = None
    version: int | None = Field(None, ge=1)


def read(path: Path) -> list[Case]:
    with reading(path) as file:
        cases = list(records.every(file.read(), Case))
        if not cases:
            raise BadDocument("it holds no questions")
    return cases


def score_search(case: Case, hits: Sequence[Hit], k: int) -> dict[str, float]:
    """Documents are looked for among the first k distinct ones, and words in the first k passages."""
    first = list(dict.fromkeys(hit.document for hit in hits))[:k]
    found = [any(_is(name, hit) for hit in hits if hit.document in first) for name in case.documents]
    found = found or [any(_holds(hit.text, words) for hit in hits[:k]) for words in case.evidence or ()]
    return {"recall": sum(found) / len(found), "joint_hit": all(found)} if found else {}


def score_answer(case: Case, answer: Answer) -> dict[str, float]:
    quotes = [citation.quote for citation in answer.citations]
    scores: dict[str, float] = {"answered": answer.status == "answered"}
    if case.evidence == []:
        scores = {"cited": answer.status == "unknown"}
    elif case.evidence or case.documents:
        scores["cited"] = (
            all(any(_holds(quote, words) for quote in quotes) for words in case.evidence or ())
            and all(any(_is(name, one) for one in answer.citations) for name in case.documents)
            and not any(
                _holds(text, words) for text in (*quotes, answer.answer or "") for words in case.never
            )
        )
    if case.answers:
        given, right = _words(answer.answer or ""), [_words(one) for one in case.answers]
        scores |= {"exact_match": bool(given) and given in right, "f1": max(_f1(given, one) for one in right)}
    return scores


def _is(name: str, source: Hit | Citation) -> bool:
    return name in (source.document, source.name) or source.name.endswith(f"/{name}")


def _holds(text: str, words: str) -> bool:
    return any(_squeezed(words) in _squeezed(one) for one in (text, plain(text)))


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _words(text: str) -> list[str]:
    """As SQuAD compares answers: without case, punctuation or articles. A Han character is a word."""
    found = WORD.findall(re.sub(r"(?<=\w)[-.,'’](?=\w)", "", unicodedata.normalize("NFKC", text).casefold()))
    return [word for word in found if word not in ("a", "an", "the")] or found


def _f1(given: Sequence[str], right: Sequence[str]) -> float:
    return 2 * (Counter(given) & Counter(right)).total() / max(1, len(given) + len(right))
