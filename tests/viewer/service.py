"""What the viewer's tests know of their service and their footage."""

import csv
import io

from tests.app.serving import eventually

KEY = "a-key-for-the-viewer-tests"
FPS, FIRST_IMAGE = 30, 95
APEXES = {"12": 22, "4": 70, "1+2": 108}
HOSTILE = "=<img src=x onerror=alert(1)>'é&"


def finished_job(client, kind, path, name=None, **fields):
    """The job's path."""
    files = {"file": (name or path.name, path.read_bytes())}
    answer = client.post(f"/v1/jobs/{kind}", files=files, data={"keep": "true"} | fields)
    job = f"/v1/jobs/{answer.raise_for_status().json()['id']}"
    eventually(lambda: client.get(job).json()["ended_at"])
    return job


def decide(client, job, index, **decision):
    return client.patch(f"{job}/review", json={"decisions": {index: decision}})


def decisions(client, job):
    """What is stored, less what is undecided."""
    stored = client.get(f"{job}/review").json()["decisions"]
    return {
        int(index): {name: value for name, value in decision.items() if value is not None}
        for index, decision in stored.items()
    }


def events(client, job):
    return client.get(f"{job}/result").json()["events"]


def rows(sheet):
    return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))
