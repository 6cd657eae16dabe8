"""Results as text for people. Names and errors are printed as they are, never as markup."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from knowtree.shared.reports import Change, DocumentStatus, Failure, Report, StageUsage, Status, Usage

MOST_LISTED = 50  # a longer summary lists only the documents that need attention
MOST_FAILURES = 10


def as_json(value: object) -> None:
    print(json.dumps(value, default=vars, ensure_ascii=False))


def faults(report: Report) -> None:
    """One line for each thing that went wrong, on stderr."""
    lines = [f"{refusal.name}: {refusal.cause}" for refusal in report.refused]
    for change in report.changes:
        lines += _failures(change.name, change.document.failures) if change.document else ()
    lines += _failures("upkeep", report.failures)
    if report.stopped:
        lines.append(f"Stopped: {report.stopped}")
    sys.stderr.writelines(f"{line}\n" for line in lines)


def summary(report: Report) -> None:
    words = [_word_for(change) for change in report.changes]
    for word, change in zip(words, report.changes, strict=True):
        # A failed document has its one line on stderr.
        if word != "failed" and (len(words) <= MOST_LISTED or word != change.action):
            print(f"{word:<10}{change.name}{f': {_contents(change.document)}' if change.document else ''}")
    counts = Counter(words + ["failed"] * len(report.refused))
    told = ", ".join(f"{count:,} {word}" for word, count in counts.items()) or "Nothing to do"
    print(f"{told}. The tree has {_counted(report.cards, 'card')}.")
    documents = [change.document for change in report.changes if change.document]
    stages = {failure.stage for document in documents for failure in document.failures}
    if report.stopped or report.failures or stages - {"parse"}:
        print("Nothing is lost: `knowtree retry` does what is left.")


def status(found: Status) -> None:
    for document in found.documents:
        name = f"{document.name} (version {document.version})"
        print(f"{document.status:<9}{document.id}  {name}: {_contents(document)}")
        for line in _failures(document.name, document.failures):
            print(" " * 9 + line)
    for line in _failures("upkeep", found.failures):
        print(line)
    print(f"{_counted(len(found.documents), 'document')}, {_counted(found.cards, 'card')}.")
    if found.jobs:
        left = ", ".join(f"{count:,} {stage}" for stage, count in found.jobs.items())
        print(f"Jobs left: {left}. If nothing is running, `knowtree retry` does them.")


def usage(found: Usage) -> None:
    chunks = _counted(found.chunks_extracted, "chunk")
    print(f"{found.source_tokens:,} source tokens (estimated), {chunks} extracted")
    print(_cost(found))
    for one in found.stages:
        print(f"  {one.stage} by {one.model}: {_cost(one)}; {one.bad_replies} unusable; {one.seconds:.1f} s")


def _cost(of: Usage | StageUsage) -> str:
    calls = _counted(of.model_calls, "model call")
    return f"{calls}, {of.prompt_tokens:,} prompt and {of.output_tokens:,} output tokens"


def _word_for(change: Change) -> str:
    if change.document is None or change.document.status == "ready":
        return change.action
    return "waiting" if change.document.status == "working" else change.document.status


def _contents(document: DocumentStatus) -> str:
    if document.shown_version is None:
        return "no cards yet"
    parts = [_counted(document.cards, "card")]
    if document.shown_version != document.version:
        parts[0] += f" from version {document.shown_version}"
    parts += [
        f"{count:,} {what}"
        for count, what in ((document.merged, "merged"), (document.conflicts, "in conflict"))
        if count
    ]
    problems = ", ".join(f"{kind} ×{count}" for kind, count in document.problems.items())
    return ", ".join(parts) + (f" ({problems})" if problems else "")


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


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
