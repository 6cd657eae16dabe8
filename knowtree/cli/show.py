"""Results as text for people. Names and errors are printed as they are, never as markup."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from knowtree.shared.changes import Estimate
from knowtree.shared.operations import Revision
from knowtree.shared.reports import (
    Change,
    DocumentStatus,
    DocumentUsage,
    Failure,
    Report,
    Stage,
    StageUsage,
    Status,
    Usage,
)
from knowtree.shared.tenancy import Key, NewKey, Tenant
from knowtree.shared.text import counted

MOST_LISTED = 50  # a longer summary lists only the documents that need attention
MOST_FAILURES = 10


def as_json(value: object) -> None:
    print(json.dumps(value, default=_plain, ensure_ascii=False))


def faults(report: Report) -> None:
    """One line for each thing that went wrong, on stderr."""
    lines = [f"{refusal.name}: {refusal.cause}" for refusal in report.refused]
    for change in report.changes:
        lines += _faults(change.document) if change.document else ()
    lines += _failures("upkeep", report.failures)
    if report.stopped:
        lines.append(f"Stopped: {report.stopped}")
    sys.stderr.writelines(f"{line}\n" for line in lines)


def summary(report: Report, nothing: str) -> None:
    words = [_word_for(change) for change in report.changes]
    for word, change in zip(words, report.changes, strict=True):
        # A failed document has its one line on stderr.
        if word != "failed" and (len(words) <= MOST_LISTED or word != change.action):
            print(f"{word:<9} {change.name}{f': {_contents(change.document)}' if change.document else ''}")
    counts = Counter(words + ["failed"] * len(report.refused))
    told = ", ".join(f"{count:,} {word}" for word, count in counts.items()) or nothing
    print(f"{told}. The tree has {counted(report.cards, 'card')}.")
    documents = [change.document for change in report.changes if change.document]
    stages = {failure.stage for document in documents for failure in document.failures}
    if report.stopped or report.failures or stages - {"parse"}:
        print("Nothing is lost: `knowtree retry` does what is left.")


def status(found: Status, *, served: bool) -> None:
    for document in found.documents:
        name = f"{document.name} (version {document.version})"
        print(f"{document.status:<9}{document.id}  {name}: {_contents(document)}")
        for line in _faults(document):
            print(" " * 9 + line)
    for line in _failures("upkeep", found.failures):
        print(line)
    totals(found, served=served)


def totals(found: Status, *, served: bool) -> None:
    print(f"{counted(len(found.documents), 'document')}, {counted(found.cards, 'card')}.")
    if found.jobs:
        left = ", ".join(f"{count:,} {stage}" for stage, count in found.jobs.items())
        print(f"Jobs left: {left}.{'' if served else ' If nothing is running, `knowtree retry` does them.'}")


def usage(found: Usage) -> None:
    chunks = counted(found.chunks_extracted, "chunk")
    print(f"{found.source_tokens:,} source tokens (estimated), {chunks} extracted")
    print(spending(found))
    for one in found.stages:
        print(
            f"  {one.stage} by {one.model}: {spending(one)}; {one.bad_replies} unusable; {one.seconds:.1f} s"
        )


def usage_by_document(found: Sequence[DocumentUsage]) -> None:
    for document in found:
        print(f"{document.id}  {document.name}{_price(document.cost)}")
        for one in document.stages:
            print(f"  {one.stage} by {one.model}: {spending(one)}")


def tenants(found: Sequence[Tenant]) -> None:
    for tenant in found:
        caps = (
            f"{name.replace('_', ' ')} {cap:,}" for name, cap in vars(tenant.caps).items() if cap is not None
        )
        print(
            f"{tenant.name}: {tenant.tokens_this_month:,} tokens this month; {', '.join(caps) or 'no caps'}"
        )


def keys(found: Sequence[Key]) -> None:
    for key in found:
        role, opens = "revoked" if key.revoked else key.role, ", ".join(key.kbs or ["every knowledge base"])
        print(f"{key.id}  {key.created_at:%Y-%m-%d}  {role:<8}{opens}{key.label and f' ({key.label})'}")


def revisions(found: Sequence[Revision]) -> None:
    width = max([len("model"), *(len(one.model) for one in found)])
    print(f"{'stage':<9}{'model':<{width}}   replies  invalid JSON  truncated  unsupported")
    for one in found:
        shares = f"{one.invalid_json:>14.1%}{one.truncated:>11.1%}{one.unsupported_quote:>13.1%}"
        print(f"{one.stage:<9}{one.model:<{width}}{one.replies:>10,}{shares}")


def new_key(key: NewKey) -> None:
    print(f"The {key.role} key {key.id}. Keep it now: it cannot be shown again.", file=sys.stderr)
    print(key.api_key)


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _price(cost: float) -> str:
    return f", costing {cost:,.4f}" if cost else ""


def spending(of: Usage | StageUsage | Estimate) -> str:
    calls = counted(of.model_calls, "model call")
    return f"{calls}, {of.prompt_tokens:,} prompt and {of.output_tokens:,} output tokens{_price(of.cost)}"


def _word_for(change: Change) -> str:
    if change.document is None or change.document.status == "ready" or change.action == "cancelled":
        return change.action
    return "waiting" if change.document.status == "working" else change.document.status


def _contents(document: DocumentStatus) -> str:
    if document.shown_version is None:
        return "no cards yet"
    parts = [counted(document.cards, "card")]
    if document.shown_version != document.version:
        parts[0] += f" from version {document.shown_version}"
    parts += [
        f"{count:,} {what}"
        for count, what in ((document.merged, "merged"), (document.conflicts, "in conflict"))
        if count
    ]
    problems = ", ".join(f"{kind} ×{count}" for kind, count in document.problems.items())
    return ", ".join(parts) + (f" ({problems})" if problems else "")


def _faults(document: DocumentStatus) -> Iterator[str]:
    unread = [Failure(Stage.PARSE, "", detail) for detail in document.unread]
    return _failures(document.name, [*document.failures, *unread])


def _failures(name: str, failures: Sequence[Failure]) -> Iterator[str]:
    for failure in failures[:MOST_FAILURES]:
        where = (
            ""
            if failure.stage == "parse"
            else f"{failure.stage} failed{f' on {failure.where}' if failure.where else ''}: "
        )
        yield f"{name}: {where}{failure.error}"
    if len(failures) > MOST_FAILURES:
        yield f"{name}: and {len(failures) - MOST_FAILURES:,} more; `knowtree status --json` lists them"
