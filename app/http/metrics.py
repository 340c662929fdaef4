"""Figures for Prometheus. No label's value comes from a caller, so the series are bounded."""

from http import HTTPMethod

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from microexpr.app.http.jobs import CurrentJobs
from microexpr.app.http.service import CurrentService

router = APIRouter(tags=["Health"])

_BUCKETS_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)


class Metrics:
    """One application's counts of its requests."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._requests = Counter(
            "microexpr_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=self.registry,
        )
        self._seconds = Histogram(
            "microexpr_request_seconds",
            "From a request's headers to the end of its answer.",
            ["route"],
            buckets=_BUCKETS_SECONDS,
            registry=self.registry,
        )

    def count(self, request: Request, status: int, seconds: float) -> None:
        """Count a request under its route's name, which is the schema's `operationId`."""
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        route = getattr(request.scope.get("route"), "name", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)


@router.get(
    "/metrics",
    summary="Figures for Prometheus",
    response_class=PlainTextResponse,
    response_description="Requests, their times, and the work under way.",
)
def metrics(request: Request, service: CurrentService, jobs: CurrentJobs) -> Response:
    """Requests are counted from this process's start. Jobs are those in the data folder."""
    now = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"microexpr_{name}", meaning, labels, registry=now)

    gauge("ready", "1 once the self-test has passed.").set(service.unready_because is None)
    gauge("places_taken", "Requests uploading, waiting or running.").set(service.places.taken)
    gauge("places", "The most that there may be.").set(service.settings.max_requests)
    running = gauge("analyses_running", "Requests being analysed.", "device")
    for analyzer, count in service.running.items():
        running.labels(analyzer.engine.device).set(count)
    gauge("workers", "Workers heard from lately.").set(jobs.workers())
    by_status = gauge("jobs", "Jobs in the data folder.", "status")
    for status, count in jobs.counts().items():
        by_status.labels(status).set(count)
    text = generate_latest(request.app.state.metrics.registry) + generate_latest(now)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
