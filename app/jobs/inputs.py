"""Where a job's database lies: in its own ZIP, or in the datasets folder. No path leads out."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import Any

from microexpr.app.jobs.folder import JobFolder
from microexpr.app.jobs.records import JobKind, Order
from microexpr.app.jobs.unpacking import unpack
from microexpr.app.server_paths import renamed
from microexpr.app.settings import Settings
from microexpr.core.errors import Code, InputError


class Inputs:
    """Paths inside one folder. They are checked when used, since links may change meanwhile."""

    def __init__(self, root: Path, called: str) -> None:
        self.root, self._called = root.resolve(), called

    def path(self, given: str, field: str) -> Path:
        """An existing file or folder. Whatever lies outside is refused alike, existing or not."""
        relative = PurePosixPath(given)
        is_plain = not (relative.is_absolute() or ".." in relative.parts or "\0" in given)
        path = self.root / relative
        if not (is_plain and self._holds(path) and os.path.exists(path)):  # noqa: PTH110
            detail = f"{field}: {self._called} holds no {given!r}. Give a path inside it."
            raise InputError(Code.BAD_OPTION, detail, field)
        return path

    def tree(self, given: str, field: str) -> Path:
        """As `path`, and with no link below it that leads out."""
        top, seen = self.path(given, field), set()
        for here, folders, files in os.walk(top, followlinks=True):
            if (real := os.path.realpath(here)) in seen:
                folders.clear()
                continue
            seen.add(real)
            for path in (Path(here, name) for name in folders + files):
                if path.is_symlink() and not self._holds(path):
                    link = path.relative_to(self.root)
                    detail = f"{field}: {link} is a link out of {self._called}. Remove or mount it."
                    raise InputError(Code.BAD_DATASET, detail, field)
        return top

    def placed(self, options: Any) -> Any:
        """The options, with each path among them led inside."""
        paths = {name: str(value) for name, value in options if isinstance(value, Path)}
        return options.model_copy(update={name: self.tree(p, name) for name, p in paths.items()})

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)


def open_inputs(folder: JobFolder, settings: Settings) -> Inputs:
    """An upload is unpacked by the first call."""
    if not folder.order.uploaded:
        return _datasets(settings)
    root = _unpacked(folder)
    if not root.exists():
        unpack(folder.upload, root, settings, lenient=folder.order.kind is JobKind.BATCH)
    return Inputs(root, "the ZIP")


def check_paths(order: Order, settings: Settings) -> None:
    """Refuse at once an order that names what the datasets folder doesn't hold."""
    if order.dataset is None:
        detail = "file: it is missing. Send a ZIP, or name a folder on the server as `dataset`."
        raise InputError(Code.BAD_OPTION, detail, "file")
    inputs = _datasets(settings)
    for name, value in [("dataset", Path(order.dataset)), *order.checked_options]:
        if isinstance(value, Path):
            inputs.path(str(value), name)


def without_server_paths(text: str, folder: JobFolder, settings: Settings) -> str:
    """The text, with each path among the job's inputs as the caller knows it."""
    roots = [_unpacked(folder), folder.path, settings.datasets_dir]
    return renamed(text, dict.fromkeys(roots, "."))


def _unpacked(folder: JobFolder) -> Path:
    """Named after the ZIP, since a database and a model's card go by the folder's name."""
    name = re.sub(r"[^\w-]+", "_", PurePosixPath(folder.order.name).stem)[:60]
    return folder.input / "unpacked" / (name or "upload")


def _datasets(settings: Settings) -> Inputs:
    if settings.datasets_dir is None:
        detail = "dataset: the server has no MICROEXPR_DATASETS_DIR. Send a ZIP as `file`."
        raise InputError(Code.BAD_OPTION, detail, "dataset")
    return Inputs(settings.datasets_dir, "the datasets folder")
