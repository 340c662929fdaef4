"""How this installation is set up, read from `MICROEXPR_*` variables."""

from pathlib import Path
from typing import Annotated, Self

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from microexpr.core.errors import Code, SetupError
from microexpr.core.limits import Limits

_PREFIX = "MICROEXPR_"
_NESTING = "__"


def _listed(names: object) -> object:
    return names.lower().replace(",", " ").split() if isinstance(names, str) else names


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Names = Annotated[
    tuple[Annotated[str, Field(pattern=r"^[a-z0-9_.-]+$")], ...],
    BeforeValidator(_listed),
]


class Settings(BaseSettings):
    """A nested value is named as in `MICROEXPR_LIMITS__FRAMES`."""

    model_config = SettingsConfigDict(
        env_prefix=_PREFIX,
        env_nested_delimiter=_NESTING,
        env_ignore_empty=True,
        enable_decoding=False,
        frozen=True,
    )

    data_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("microexpr", appauthor=False),
        description="Where jobs, models, uploads and cached features are kept.",
    )
    weights_dir: Folder | None = Field(
        default=None, description="Where the face weights are kept, if not in the user's cache."
    )
    device: str = Field(default="auto", description="`auto`, `cpu`, `cuda` or `cuda:N`.")
    batch_frames: int | None = Field(
        default=None, gt=0, description="Frames processed at once. It trades memory for speed."
    )
    limits: Limits = Field(default_factory=Limits)
    database_url: SecretStr | None = Field(
        default=None, description="PostgreSQL, for several machines. SQLite otherwise."
    )
    datasets_dir: Folder | None = Field(
        default=None, description="The folder, only ever read, that jobs may name databases in."
    )
    worker_timeout_seconds: float = Field(
        default=30, gt=0, description="How long a worker may be silent before its jobs pass on."
    )

    local_workers: bool = Field(default=True, description="Whether `serve` starts its own workers.")
    api_key: SecretStr | None = Field(
        default=None, description="The key that requests must carry, on any address."
    )
    allowed_hosts: Names = Field(
        default=(), description="The names that a reverse proxy serves this under, with commas."
    )
    max_requests: int = Field(
        default=64, gt=0, description="Uploads and analyses under way, past which it is busy."
    )
    max_jobs: int = Field(
        default=1000, gt=0, description="Queued and running jobs, past which it is busy."
    )
    min_free_bytes: int = Field(
        default=2**29, ge=0, description="The room on the data folder's disk that uploads leave."
    )
    upload_timeout_seconds: float = Field(
        default=60, gt=0, description="How long an upload may stall."
    )

    @property
    def models_dir(self) -> Path:
        return self.data_dir / "models"

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def uploads_dir(self) -> Path:
        return self.data_dir / "uploads"

    @property
    def jobs_dir(self) -> Path:
        return self.data_dir / "jobs"

    @property
    def workers_dir(self) -> Path:
        return self.data_dir / "workers"

    @classmethod
    def from_environment(cls) -> Self:
        """Read the variables, or raise a `SetupError` that names the one at fault."""
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            names = [name for name in fault["loc"] if isinstance(name, str)]
            variable = _PREFIX + _NESTING.join(names).upper()
            detail = f"{variable} is {fault['input']!r}: {fault['msg']}."
            raise SetupError(Code.UNAVAILABLE, detail) from None
