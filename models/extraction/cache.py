"""What has been measured, kept on disk by the clip's content, the settings and the code."""

import hashlib
import io
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from microexpr import core, models
from microexpr.core.features.catalogue import Feature
from microexpr.core.files import write_atomically
from microexpr.core.options import Options
from microexpr.core.records import Floats, Notice, Record
from microexpr.core.results import Event

_LIBRARIES = ("av", "numpy", "pillow", "scipy", "torch")


class Observation(Record):
    """What `analyze` found in a clip, less its curves."""

    fps: float
    first_frame: int
    last_frame: int
    events: list[Event]
    warnings: list[Notice]


@dataclass(frozen=True)
class Entry:
    """One clip under one set of options. A file that is absent or damaged reads as None."""

    folder: Path

    def observation(self) -> Observation | None:
        try:
            return Observation.model_validate_json(self._observation_path.read_bytes())
        except (OSError, ValidationError):
            return None

    def vector(self, feature: Feature) -> Floats | None:
        try:
            with self._vector_path(feature).open("rb") as file, np.load(file) as arrays:
                return np.asarray(arrays["vector"])
        except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error):
            return None

    def keep_observation(self, observation: Observation) -> None:
        self._write(self._observation_path, observation.model_dump_json().encode())

    def keep_vector(self, feature: Feature, vector: Floats) -> None:
        contents = io.BytesIO()
        np.savez_compressed(contents, vector=vector)
        self._write(self._vector_path(feature), contents.getvalue())

    @property
    def _observation_path(self) -> Path:
        return self.folder / "observation.json"

    def _vector_path(self, feature: Feature) -> Path:
        return self.folder / f"{feature}.npz".replace(":", ",")

    def _write(self, path: Path, contents: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, contents)


class FeatureCache:
    """Processes may share the folder, and it may be deleted between runs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / _FINGERPRINT

    def entry(self, content_sha256: str, options: Options) -> Entry:
        """Where that clip's measurements are, or will be."""
        key = hashlib.sha256((content_sha256 + options.model_dump_json()).encode())
        return Entry(self._folder / key.hexdigest()[:32])


def code_fingerprint() -> str:
    """Changes with any code that measures, released or not, and with the libraries under it."""
    own = Path(models.__file__).parent
    sources = [*sorted(Path(core.__file__).parent.rglob("*.py")), own / "windows.py"]
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for path in [*sources, *sorted((own / "extraction").glob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Taken as the code is loaded. Later the files may be a newer release's, while the old code runs on.
_FINGERPRINT = code_fingerprint()
