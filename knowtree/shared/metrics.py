"""What Prometheus is told. No label names a tenant, a knowledge base or a document.

There are only counters and histograms, which add up across processes even when one is killed.
Gauges are read from the job table at each scrape.
"""

import os
from itertools import product

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram
from prometheus_client.multiprocess import MultiProcessCollector

from knowtree.shared.reports import Outcome, Stage
from knowtree.shared.types import Relation

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600)
_CALL = ("stage", "model")

OUTCOMES = {outcome: outcome.value for outcome in Outcome} | {
    Outcome.INVALID: "invalid_json",
    Outcome.UNSUPPORTED: "unsupported_quote",
}

REPLIES = Counter("knowtree_model_replies", "Replies of a chat model.", (*_CALL, "outcome"))
CACHED_REPLIES = Counter("knowtree_model_cached_replies", "Calls that the reply cache saved.", _CALL)
TOKENS = Counter("knowtree_model_tokens", "Tokens that chat models read and wrote.", (*_CALL, "kind"))
COST = Counter("knowtree_model_cost", "What those tokens cost, at the configured prices.", _CALL)
CALL_SECONDS = Histogram("knowtree_model_call_seconds", "Time to a reply.", _CALL, buckets=_SECONDS)

DOCUMENTS = Counter("knowtree_documents", "Versions of documents that came to an end.", ("status",))
CHUNKS = Counter("knowtree_chunks", "Chunks extracted.")
CARDS = Counter("knowtree_cards", "Cards extracted, before merging.")
PAIRS = Counter("knowtree_pairs", "Pairs judged.", ("relation",))
JOBS = Counter("knowtree_jobs", "Attempts at jobs.", ("stage", "result"))
STAGE_SECONDS = Histogram("knowtree_stage_seconds", "Time to do one job.", ("stage",), buckets=_SECONDS)
DOCUMENT_SECONDS = Histogram("knowtree_document_seconds", "Time from upload to end.", buckets=_SECONDS)
ANSWERS = Counter("knowtree_answers", "Questions that came to an end.", ("status",))
FEEDBACK = Counter("knowtree_feedback", "Answers that their askers rated.", ("helpful",))

REQUESTS = Counter("knowtree_http_requests", "Requests to the API.", ("operation", "status"))
REQUEST_SECONDS = Histogram(
    "knowtree_http_request_seconds", "Time to a response's headers.", ("operation",), buckets=_SECONDS
)


def start_at_zero(models: dict[Stage, list[str]]) -> None:
    """Prometheus sees no increase in the first sample of a series, so each needs a zero before it."""
    for stage, model in ((stage, model) for stage, names in models.items() for model in names):
        for outcome in OUTCOMES.values():
            REPLIES.labels(stage, model, outcome)
        for kind in ("prompt", "output"):
            TOKENS.labels(stage, model, kind)
        for metric in (CACHED_REPLIES, COST, CALL_SECONDS):
            metric.labels(stage, model)
    for status in ("ready", "partial", "failed"):
        DOCUMENTS.labels(status)
    for status in ("answered", "evidence_only", "unknown"):
        ANSWERS.labels(status)
    for helpful in ("yes", "no"):
        FEEDBACK.labels(helpful)
    for relation in Relation:
        PAIRS.labels(relation)
    for stage, result in product(Stage, ("done", "dropped", "postponed", "failed", "died")):
        JOBS.labels(stage, result)
        STAGE_SECONDS.labels(stage)


def registry() -> CollectorRegistry:
    """The counts of this process, and of all that share its `PROMETHEUS_MULTIPROC_DIR`."""
    found = CollectorRegistry()
    if folder := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(found, folder)  # type: ignore[no-untyped-call]
    else:
        found.register(REGISTRY)
    return found
