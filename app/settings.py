"""How this installation is set up, read from `MICROEXPR_*` variables."""

from pathlib import Path
from typing import Annotated, Self

import platformdirs
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from microexpr.core.errors import Code, SetupError
from microexpr.core.limits import Limits

_PREFIX = "MICROEXPR_"
_NESTING = "__"

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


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
        description="Where models, and uploads while they are analysed, are kept.",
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

    @classmethod
    def from_environment(cls) -> Self:
        """Read the variables, or raise a `SetupError` that names the one at fault."""
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            variable = _PREFIX + _NESTING.join(map(str, fault["loc"])).upper()
            detail = f"{variable} is {fault['input']!r}: {fault['msg']}."
            raise SetupError(Code.UNAVAILABLE, detail) from None
