"""Versions, differences, estimates and edits as text for people."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from knowtree.cli.show import spending
from knowtree.shared.changes import Diff, Edit, Estimate, QuotedCard, Version
from knowtree.shared.text import counted, unwrap
from knowtree.shared.tree import Card, Topic, Wording


def versions(found: Sequence[Version]) -> None:
    for one in found:
        when, mark = f"{one.created_at.astimezone():%Y-%m-%d %H:%M}", "shown" * one.shown
        print(f"{one.number:>3}  {when}  {one.status:<11}{mark:<6}{one.title}: {counted(one.cards, 'card')}")


def diff(found: Diff) -> None:
    for card in found.added:
        print(f"added    {_line(card)}")
    for change in found.changed:
        print(f"changed  {_line(change.old)}\n     to  {_line(change.new)}")
    for card in found.gone:
        print(f"gone     {_line(card)}")
    span = f"From version {found.old} to {found.new}" if found.old else f"In version {found.new}"
    counts = f"{len(found.added):,} added, {len(found.changed):,} changed, {len(found.gone):,} gone"
    print(f"{span}: {counts}, {found.unchanged:,} unchanged.")


def estimate(found: Estimate) -> None:
    sys.stderr.writelines(f"{refusal.name}: {refusal.cause}\n" for refusal in found.refused)
    chunks = f"{counted(found.chunks, 'chunk')}, of which {found.new_chunks:,} would be extracted"
    print(f"{counted(found.documents, 'document')}, {found.source_tokens:,} source tokens, {chunks}.")
    print(f"About {spending(found)}." if found.prompt_tokens else "No chat model would be called.")


def cards(found: Sequence[Card], topics: Sequence[Topic]) -> None:
    by_topic = defaultdict(list)
    for card in found:
        by_topic[card.topic].append(card)
    for topic in (topic for topic in topics if topic.id in by_topic):
        print(f"{topic.id}  {topic.name}")
        for card in by_topic[topic.id]:
            print(f"  {_line(card)}", *(f"    {_line(wording)}" for wording in card.merged_from), sep="\n")


def edits(found: Sequence[Edit]) -> None:
    for one in found:
        change = " ⇒ ".join(unwrap(text) for text in (one.subject, one.result) if text)
        print(f"{one.number:>6}  {one.created_at.astimezone():%Y-%m-%d}  {one.kind:<8}{change}")


def _line(card: Card | Wording | QuotedCard) -> str:
    return f"{card.id}  {unwrap(card.question)} → {unwrap(card.answer)}"
