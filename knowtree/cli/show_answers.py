"""Search results, answers and triples as text for people."""

import sys
from collections.abc import Sequence

from knowtree.shared.answers import Answer, Citation, Fact, Hit, Results, Step
from knowtree.shared.changes import Conversation
from knowtree.shared.text import counted, shorten, unwrap

_OPENINGS = {"evidence_only": "Evidence only", "unknown": "Unknown"}


def results(found: Results, *, titled: bool) -> None:
    if titled:
        print(f"\n# {unwrap(found.query)}")
    for number, hit in enumerate(found.results, 1):
        print(f"{number}. {_place(hit)}: {hit.heading}{f' (by way of {unwrap(hit.via)})' if hit.via else ''}")
        print(f"   {shorten(unwrap(hit.text), 500)}")
        if hit.card:
            print(f"   Card {hit.card.id}: {unwrap(hit.card.question)} → {unwrap(hit.card.answer)}")
    if not found.results:
        print("Nothing was found.")


def answer(found: Answer, *, titled: bool) -> None:
    if titled:
        print(f"\n# {unwrap(found.question)}")
    if found.understood_as:
        print(f"({found.understood_as})")
    print(found.answer or f"{_OPENINGS[found.status]}: {found.reason}.")
    for number, citation in enumerate(found.citations, 1):
        print(f"[{number}] {unwrap(citation.quote)}\n    {_place(citation)}")
        for fact in (fact for fact in found.facts if fact.source == citation):
            print(f"    {_triple(fact)}")
    for first, second in found.conflicts:
        print(f"The documents disagree: [{first + 1}] and [{second + 1}].")


def step(one: Step) -> None:
    spent = f", {counted(one.tokens, 'token')}" if one.tokens else ""
    print(f"{one.stage:<12}{one.detail} ({one.seconds:.2f} s{spent})", file=sys.stderr)


def conversations(found: Sequence[Conversation]) -> None:
    for one in found:
        print(f"{one.updated_at.astimezone():%Y-%m-%d}  {one.name}: {counted(one.questions, 'question')}")


def conversation(found: Sequence[Answer]) -> None:
    for one in found:
        answer(one, titled=True)


def facts(found: Sequence[Fact]) -> None:
    for fact in found:
        print(f"{_triple(fact)}\n    {_place(fact.source)}: {unwrap(fact.source.quote)}")
    if not found:
        print("No triple names it.")


def _triple(fact: Fact) -> str:
    condition = fact.condition and f", if {fact.condition}"
    return f"{fact.id}  {fact.subject} —{fact.relation}→ {fact.object}{condition}"


def _place(source: Citation | Hit) -> str:
    return f"{source.name}, version {source.version}{f', page {source.page}' if source.page else ''}"
