"""From labels as written to the classes that are learned."""

from collections.abc import Mapping

from microexpr.core.errors import Code, InputError
from microexpr.models.datasets.databases import CASME_II, Database
from microexpr.models.datasets.names import label_key

AS_WRITTEN = "as-written"

_SHARED = {
    **dict.fromkeys(("positive", "happiness", "happy"), "positive"),
    **dict.fromkeys(("negative", "disgust", "sadness", "sad", "fear", "anger"), "negative"),
    "surprise": "surprise",
}
# Liu et al.'s section 2. It names neither anger nor contempt, whose places are our reading.
_PAPER = _SHARED | dict.fromkeys(
    ("others", "other", "repression", "tense", "tenseness", "contempt"), "others"
)
_MEGC = _SHARED | dict.fromkeys(("repression", "contempt"), "negative")


def class_mapping(
    classes: str | Mapping[str, str], database: Database | None
) -> Mapping[str, str] | None:
    """Each label's class, by `label_key`; None keeps the labels as they are written.

    `classes` is `as-written`, `paper`, `megc`, a mapping, or one as `happy=positive,sad=negative`.
    """
    if classes == AS_WRITTEN:
        return None
    if classes == "paper":
        return _PAPER
    if classes == "megc":
        # MEGC 2019 keeps SAMM's fear and sadness, but not CASME II's.
        dropped = ("fear", "sadness") if database is CASME_II else ()
        return {label: name for label, name in _MEGC.items() if label not in dropped}
    if isinstance(classes, str):
        return _own([pair.split("=") for pair in classes.split(",") if pair.strip()], classes)
    return _own([list(pair) for pair in classes.items()], classes)


def _own(pairs: list[list[str]], given: object) -> dict[str, str]:
    if not pairs or any(len(pair) != 2 or not all(map(str.strip, pair)) for pair in pairs):
        raise InputError(
            Code.BAD_OPTION,
            f"classes: {given!r} arrived. Give {AS_WRITTEN}, paper, megc, or your own as "
            "label=class pairs, such as happiness=positive,disgust=negative.",
            "classes",
        )
    mapping: dict[str, str] = {}
    for label, name in pairs:
        if mapping.setdefault(label_key(label), name.strip()) != name.strip():
            detail = f"classes: the label {label.strip()!r} is given two classes. Keep one."
            raise InputError(Code.BAD_OPTION, detail, "classes")
    return mapping
