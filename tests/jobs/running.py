"""Services and workers as real processes, and the means to follow their jobs."""

import io
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import httpx
import psutil

from tests.app.serving import COMMAND, PATIENCE_SECONDS, eventually


class Program:
    """`microexpr serve` or `microexpr worker`, with the workers that it starts."""

    def __init__(self, arguments, settings, log):
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("MICROEXPR_") or name == "MICROEXPR_WEIGHTS_DIR"
        }
        own = {f"MICROEXPR_{name.upper()}": str(value) for name, value in settings.items()}
        self.log, self._client = log, None
        with log.open("wb") as output:
            self.process = subprocess.Popen([COMMAND, *arguments], env=kept | own, stderr=output)

    @property
    def client(self):
        if self._client is None:
            address = self.logged(r"http://127\.0\.0\.1:\d+")[0]
            self._client = httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False)
        return self._client

    def logged(self, pattern, times=1):
        """Wait for the log to hold that many matches."""

        def found():
            has_ended, text = self.process.poll() is not None, self.log.read_text()
            matches = re.findall(pattern, text)
            assert len(matches) >= times or not has_ended, text
            return len(matches) >= times and matches

        return eventually(found)

    def worker(self, number=1):
        """Its first or a later worker, once that is taking jobs."""
        started = self.logged(r"process (\d+)\) is taking jobs", number)
        return psutil.Process(int(started[number - 1]))

    def family(self):
        if self.process.poll() is not None:
            return []
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def kill(self):
        """As a power cut would: none of its processes sees another go."""
        family = self.family()
        for blow in (psutil.Process.suspend, psutil.Process.kill):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    blow(process)
        self.process.wait()
        eventually(lambda: all(map(is_gone, family)))
        if self._client:
            self._client.close()


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def post(client, kind, file=None, **fields):
    """`file` is a path, or a name and its bytes."""
    parts = {name: (None, str(value)) for name, value in fields.items()} or {"keep": (None, "")}
    if file:
        parts["file"] = file if isinstance(file, tuple) else (file.name, file.read_bytes())
    return client.post(f"/v1/jobs/{kind}", files=parts)


def submit(client, kind, file=None, **fields):
    response = post(client, kind, file, **fields)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def show(client, job_id):
    return client.get(f"/v1/jobs/{job_id}").json()


def ended(client, job_id):
    return eventually(lambda: (job := show(client, job_id))["ended_at"] and job)


def fetch(client, job_id, form="json"):
    job = ended(client, job_id)
    assert job["status"] == "succeeded", job
    response = client.get(f"/v1/jobs/{job_id}/result", params={"format": form})
    assert response.status_code == 200, response.text
    return response


def findings(result):
    """A result less its timings, which alone differ between runs."""
    return result | {"provenance": result["provenance"] | {"timings_ms": {}}}


def zipped(members, name="lab.zip"):
    contents = io.BytesIO()
    with ZipFile(contents, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return name, contents.getvalue()


def files_in(folder):
    """Unlike `rglob`, this bears with a worker that is deleting folders meanwhile."""
    paths = (Path(here, name) for here, _, names in os.walk(folder) for name in names)
    return sorted(str(path.relative_to(folder)) for path in paths)


def copies(clip, count):
    return zipped({f"{number}.mp4": clip.read_bytes() for number in range(count)})


def analyses(client, job_id):
    return [findings(each["analysis"]) for each in fetch(client, job_id).json()["clips"]]
