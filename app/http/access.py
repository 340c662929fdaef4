"""Who may use the service: only this machine's own pages and programs, or a key's holder."""

import logging
import secrets
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from fastapi import FastAPI
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from microexpr.app.data_folder import storing_in
from microexpr.app.settings import Settings
from microexpr.core.errors import Code, SetupError
from microexpr.core.files import write_atomically

_log = logging.getLogger(__name__)

# These hold nothing of anyone's, and a browser or a probe can't add a header to them.
_OPEN_PATHS = {"/", "/docs", "/openapi.json", "/healthz", "/readyz"}
_OPEN_FOLDERS = ("/static/", "/static-offline-docs/")
_SCHEME = "bearer"


@dataclass(frozen=True)
class Access:
    """The key, if one is needed, and the names served beside loopback's, or `None` for any."""

    key: SecretStr | None
    hosts: tuple[str, ...] | None

    @classmethod
    def on(cls, address: str, settings: Settings) -> Self:
        """The rules for listening on `address`. If other machines reach it, it gets a key."""
        local = _is_loopback(address)
        key = settings.api_key
        if key is None and (settings.allowed_hosts or not local):
            key = _stored_key(settings)
        return cls(key, settings.allowed_hosts if settings.allowed_hosts or local else None)

    def check(self, path: str, headers: Headers) -> None:
        """Raise the answer to a request that may not pass."""
        if self.hosts is not None:
            _check_site(headers, self.hosts)
        if self.key is not None and not _is_open(path):
            _check_key(headers, self.key)

    def publish(self, app: FastAPI) -> None:
        """Name the key in the schema, which gives Swagger UI its Authorize button."""
        if self.key is None:
            return
        schema = app.openapi()
        scheme = {"type": "http", "scheme": _SCHEME, "description": "The service's API key."}
        schema["components"]["securitySchemes"] = {"key": scheme}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if _is_open(path) else [{"key": []}]


def _is_open(path: str) -> bool:
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


def _check_site(headers: Headers, hosts: tuple[str, ...]) -> None:
    """Another site's page can post here, or have its own name resolve here and read answers."""
    host, origin = headers.get("host", ""), headers.get("origin")
    name = _name_in(f"//{host}")
    if not (_is_loopback(name) or name in hosts):
        raise _foreign(f"The host {host!r} is not served here")
    own = (None, f"http://{host}", f"https://{host}")
    if origin not in own and _name_in(origin or "") not in hosts:
        raise _foreign(f"Pages of {origin!r} may not use this service")


def _foreign(reason: str) -> HTTPException:
    remedy = "If that name is your proxy's, add it to MICROEXPR_ALLOWED_HOSTS"
    return HTTPException(HTTPStatus.FORBIDDEN, f"{reason}. {remedy}.")


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _check_key(headers: Headers, key: SecretStr) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = secrets.compare_digest(given.strip().encode(), key.get_secret_value().encode())
    if scheme.lower() != _SCHEME or not matches:
        raise HTTPException(
            HTTPStatus.UNAUTHORIZED,
            "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`. "
            "It is MICROEXPR_API_KEY, or else the file `api-key` in the data folder.",
            {"WWW-Authenticate": "Bearer"},
        )


def _stored_key(settings: Settings) -> SecretStr:
    """The key in the data folder, whose files are private once it is claimed."""
    path = settings.data_dir / "api-key"
    with storing_in(settings.data_dir):
        if not path.exists():
            key = secrets.token_urlsafe(32)
            write_atomically(path, f"{key}\n".encode())
            _log.warning("Made an API key, which is not shown again: %s", key)
        key = path.read_text(errors="replace").strip()
    if not key:
        raise SetupError(Code.UNAVAILABLE, f"{path} is empty. Delete it to have a new key made.")
    _log.info("Requests need the API key in %s.", path)
    return SecretStr(key)
