"""For operators' machines. These need no key, and say nothing of any tenant."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from knowtree.api.access import TheService
from knowtree.library.service import Service
from knowtree.shared import metrics
from knowtree.shared.errors import Unavailable

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def healthz() -> dict[str, bool]:
    """The process is alive."""
    return {"ok": True}


@router.get("/readyz", responses={503: {"model": dict[str, bool]}})
def readyz(service: TheService, response: Response) -> dict[str, bool]:
    """It can store an upload."""
    parts = service.health()
    response.status_code = 200 if all(parts.values()) else 503
    return {"ok": all(parts.values()), **parts}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(service: TheService) -> Response:
    registry = metrics.registry()
    registry.register(_Backlog(service))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class _Backlog(Collector):
    service: Service

    def collect(self) -> Iterator[Metric]:
        try:
            piles = self.service.piles()
        except Unavailable:
            return  # no sample is better than a false zero
        labels = ("queue", "state")
        jobs = GaugeMetricFamily("knowtree_backlog_jobs", "Jobs in the job table.", labels=labels)
        age = GaugeMetricFamily(
            "knowtree_oldest_job_seconds", "The age of the oldest of them.", labels=labels
        )
        for pile in piles:
            jobs.add_metric((pile.stage, pile.state), pile.jobs)
            age.add_metric((pile.stage, pile.state), pile.oldest_seconds)
        yield from (jobs, age)
