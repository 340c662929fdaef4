"""When two spellings mean the same column, subject, clip or label."""

import re
import unicodedata

_NUMBER = r"0*([0-9]+)(?:\.0+)?"
_SUBJECT_PREFIX = r"(?:subject|subj|sub|spno\.?|s)[ _-]?"


def column_key(heading: str) -> str:
    """The same for `Onset Frame`, `onset_frame` and `OnsetFrame (coded)`."""
    return re.sub(r"\(.*?\)|[\W_]", "", heading.casefold())


def subject_key(name: str) -> str:
    """The same for `1`, `01`, `sub01` and `S1`."""
    numbered = re.fullmatch(f"(?:{_SUBJECT_PREFIX})?{_NUMBER}", _folded(name))
    return numbered[1] if numbered else _folded(name)


def names_a_subject(folder: str) -> bool:
    """Whether a folder is plainly some subject's, as `sub07` is and `2019` is not."""
    return re.fullmatch(_SUBJECT_PREFIX + _NUMBER, _folded(folder)) is not None


def clip_key(name: str) -> str:
    """The same in any case, and for `007` and the `7` that a spreadsheet makes of it."""
    numbered = re.fullmatch(_NUMBER, name)
    return numbered[1] if numbered else _folded(name)


def label_key(label: str) -> str:
    """The same for `Others`, `others` and `others.`"""
    return _folded(label).strip(" .")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
