"""The queue of tasks, which DBOS keeps in SQLite or PostgreSQL."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from secrets import token_hex
from threading import Lock
from typing import Any, NamedTuple, Self

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from microexpr.app.data_folder import FORMAT_VERSION, storing_in
from microexpr.app.jobs.presence import Bell
from microexpr.app.jobs.records import JobKind
from microexpr.app.jobs.repeats import Repeats
from microexpr.app.settings import Settings
from microexpr.core.errors import Code, SetupError
from microexpr.core.files import write_atomically

WORKFLOW = "task"

_APPLICATION = "microexpr"
# Polling is dear, so the lanes do it seldom unless the bell rings.
_POLL_SECONDS = 5
# Without these, a database whose machine has vanished would hold a request for many minutes.
_POSTGRES_PATIENCE = {"connect_timeout": "5", "tcp_user_timeout": "10000", "keepalives_idle": "5"}

_log = logging.getLogger(__name__)
_log.addFilter(Repeats())
_dbos_log = logging.getLogger("dbos")
_dbos_log.addFilter(Repeats())
_dbos_log.setLevel(logging.WARNING)
_dbos_log.addHandler(logging.NullHandler())  # Given one, DBOS adds none, and joins our log.


class Lane(StrEnum):
    """No task waits for those of another lane. `suspects` were running when workers died."""

    QUICK = "quick"
    BATCHES = "batches"
    LONG = "long"
    SUSPECTS = "suspects"


_LANES = {JobKind.ANALYZE: Lane.QUICK, JobKind.BATCH: Lane.BATCHES}
_TASKS_A_WORKER = {Lane.QUICK: 2, Lane.BATCHES: 2, Lane.LONG: 1, Lane.SUSPECTS: 1}


class Task(NamedTuple):
    """A whole job, or one clip of a batch."""

    job_id: str
    clip: int | None = None

    @property
    def id(self) -> str:
        return self.job_id if self.clip is None else f"{self.job_id}-{self.clip}"

    @classmethod
    def of(cls, task_id: str) -> Self:
        job_id, _, clip = task_id.partition("-")
        return cls(job_id, int(clip) if clip else None)


class OutageError(SetupError):
    """The database is away. No job is at fault, and none fails for it."""


class Queue:
    """It connects when first used. Any method may raise an `OutageError`."""

    def __init__(self, settings: Settings) -> None:
        self.bell = Bell(settings)
        self._settings = settings
        self._client: DBOSClient | None = None
        self._version = ""
        self._connecting = Lock()

    def check(self) -> None:
        self.find(limit=1)

    def add(self, task: Task, kind: JobKind) -> None:
        """A task that the queue holds already is not added again."""
        with self._connected() as client:
            client.enqueue(
                {
                    "workflow_name": WORKFLOW,
                    "workflow_id": task.id,
                    "queue_name": _LANES.get(kind, Lane.LONG),
                    "app_version": self._version,
                },
                task.id,
            )
        self.bell.ring()

    def find(self, **filters: Any) -> list[WorkflowStatus]:
        """This data folder's tasks, by the filters of `DBOS.list_workflows`."""
        with self._connected() as client:
            return client.list_workflows(
                app_version=self._version, load_input=False, load_output=False, **filters
            )

    def hand_back(self, tasks: Sequence[WorkflowStatus], lane: Lane | None = None) -> None:
        """Queue the tasks again, with no crash counted against them."""
        with self._connected() as client:
            client.resume_workflows([task.workflow_id for task in tasks], queue_name=lane)
        self.bell.ring()

    def forget(self, tasks: Sequence[WorkflowStatus]) -> None:
        with self._connected() as client:
            client.delete_workflows([task.workflow_id for task in tasks])

    def widen_batches(self, clips: int) -> None:
        """Let a worker hold that many. DBOS has one number for all, so the largest stands."""
        with self._connected() as client:
            lane = client.retrieve_queue(Lane.BATCHES)
            if lane and clips > (lane.worker_concurrency or 0):
                lane.set_worker_concurrency(clips)

    def worker_config(self, name: str) -> DBOSConfig:
        """With no Conductor key and no telemetry, DBOS talks to the database alone."""
        self.check()
        return {
            "name": _APPLICATION,
            "executor_id": name,
            "application_version": self._version,
            "system_database_url": _url(self._settings),
            "serializer": DBOSPortableJSONSerializer(),
            "sys_db_pool_size": 8,
            "enable_otlp": False,
            "log_level": "WARNING",
        }

    def close(self) -> None:
        if self._client:
            self._client.destroy()

    @contextmanager
    def _connected(self) -> Iterator[DBOSClient]:
        try:
            with self._connecting:
                self._client = self._client or self._connect()
            yield self._client
        except (SQLAlchemyError, dbos_errors.DBOSException) as error:
            # The reason may name the database's host and user, so only the log has it.
            _log.warning("The job database failed: %s", getattr(error, "orig", error))
            detail = "The job database can't be used just now, and the log says why. Try again."
            raise OutageError(Code.UNAVAILABLE, detail) from error

    def _connect(self) -> DBOSClient:
        # DBOS gives a task only to workers of its version. Ours outlasts releases, so that an
        # upgrade strands nothing, and it keeps out a worker that has the wrong data folder.
        self._version = f"{FORMAT_VERSION}-{_folder_identity(self._settings)}"
        url = _url(self._settings)
        DBOS.migrate(url)
        client = DBOSClient(
            system_database_url=url,
            application_name=_APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
        )
        for lane, tasks in _TASKS_A_WORKER.items():
            client.register_queue(
                lane,
                worker_concurrency=tasks,
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="never_update" if lane is Lane.BATCHES else "always_update",
            )
        if any(v["version_name"] != self._version for v in client.list_application_versions()):
            _log.warning(
                "The job database also serves another data folder. "
                "Only processes with the same MICROEXPR_DATA_DIR share their jobs."
            )
        return client


def _folder_identity(settings: Settings) -> str:
    path = settings.jobs_dir / "identity"
    with storing_in(settings.data_dir):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                write_atomically(path, token_hex(8).encode(), overwrite=False)
        return path.read_text()


def _url(settings: Settings) -> str:
    if settings.database_url is None:
        return str(URL.create("sqlite", database=str(settings.data_dir / "queue.sqlite")))
    with suppress(ArgumentError, ValueError):
        url = make_url(settings.database_url.get_secret_value())
        if url.drivername in ("postgres", "postgresql") and url.database:
            url = url.set("postgresql", query={**_POSTGRES_PATIENCE, **url.query})
            return url.render_as_string(hide_password=False)
    detail = "MICROEXPR_DATABASE_URL must be like postgresql://user:password@host/database."
    raise SetupError(Code.UNAVAILABLE, detail)
