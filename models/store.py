"""A folder of named models, and the built-in starter."""

import logging
import re
from functools import lru_cache
from pathlib import Path

from microexpr.core.errors import Code, InputError
from microexpr.core.files import write_atomically
from microexpr.models.card import Card
from microexpr.models.model import Model
from microexpr.models.model_file import SUFFIX, model_bytes, read_model

STARTER = "starter"
STARTER_PATH = Path(__file__).with_name(STARTER + SUFFIX)

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_log = logging.getLogger(__name__)


class ModelStore:
    """Models by name, one file each. The folder is made when the first is saved."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        """The starter, then the stored models in alphabetical order."""
        stems = {path.stem for path in self.folder.glob(f"*{SUFFIX}")} - {STARTER}
        return [STARTER, *sorted(filter(_NAME.fullmatch, stems))]

    def get(self, name: str) -> Model:
        """The model of that name. A file copied into the folder goes by the file's name."""
        path = self._existing(name)
        return _read(path, _revision(path)).renamed(name)

    def cards(self) -> list[Card]:
        """Every model's card. A damaged file is logged, so that it doesn't hide the others."""
        cards = []
        for name in self.names():
            try:
                cards.append(self.get(name).card)
            except InputError as error:
                _log.warning("%s", error)
        return cards

    def require_free(self, name: str, *, overwrite: bool = False) -> None:
        """Raise what `save` would for this name, so that it is known before a long training."""
        if not _NAME.fullmatch(name):
            raise _bad_name(
                f"{name!r} can't name a model. Use up to 64 letters, digits, dots, hyphens and "
                "underscores, starting with a letter or digit."
            )
        if name == STARTER:
            raise _bad_name("The built-in starter model can't be replaced. Choose another name.")
        if not overwrite and self._path(name).exists():
            raise _taken(name)

    def save(self, model: Model, *, overwrite: bool = False) -> None:
        """Store a model under its card's name. Readers see all of the file or none of it."""
        name = model.card.name
        self.require_free(name, overwrite=overwrite)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            write_atomically(self._path(name), model_bytes(model), overwrite=overwrite)
        except FileExistsError:
            raise _taken(name) from None

    def holds(self, model: Model) -> bool:
        """Whether this very model is stored under its name."""
        path = self._path(model.card.name)
        return path.exists() and path.read_bytes() == model_bytes(model)

    def export(self, name: str) -> bytes:
        """The model as the contents of one file, which `import_file` reads."""
        return model_bytes(self.get(name))

    def import_file(self, path: Path, *, name: str | None = None, overwrite: bool = False) -> Card:
        """Check a model's file and store it, under `name` or else its own."""
        model = read_model(path)
        if name is not None:
            model = model.renamed(name)
        self.save(model, overwrite=overwrite)
        return model.card

    def delete(self, name: str) -> None:
        """Remove a stored model, damaged or not."""
        if name == STARTER:
            raise InputError(Code.BAD_OPTION, "The built-in starter can't be deleted.", "model")
        self._existing(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return STARTER_PATH if name == STARTER else self.folder / (name + SUFFIX)

    def _existing(self, name: str) -> Path:
        names = self.names()
        if name not in names:
            detail = f"There is no model named {name!r}. The models are: {', '.join(names)}."
            raise InputError(Code.BAD_OPTION, detail, "model")
        return self._path(name)


@lru_cache(maxsize=8)
def _read(path: Path, revision: tuple[int, ...] | None) -> Model:
    return read_model(path)


def _revision(path: Path) -> tuple[int, ...] | None:
    """It changes when any process replaces the file or writes over it."""
    try:
        status = path.stat()
    except OSError:
        return None  # Reading it will say why.
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _taken(name: str) -> InputError:
    return _bad_name(f"A model named {name!r} exists. Choose another name, or ask to overwrite it.")


def _bad_name(detail: str) -> InputError:
    return InputError(Code.BAD_OPTION, detail, "name")
