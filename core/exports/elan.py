"""ELAN's annotation format, EAF 3.0."""

import mimetypes
import os
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from microexpr.core.exports.annotations import Annotation, annotations
from microexpr.core.exports.columns import Result, is_validated

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def eaf(result: Result, source: Path) -> bytes:
    """A tier for each kind of annotation, linked to the video."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="microexpr", DATE=now, FORMAT="3.0", VERSION="3.0"
    )
    found = annotations(result)
    root.append(_header(result, source, len(found)))
    times, numbers = SubElement(root, "TIME_ORDER"), count(1)
    # ELAN moves every annotation that shares a slot, so each end has its own.
    ends = sorted((ms, each) for each in found for ms in (each.start_ms, each.end_ms))
    slots = {end: f"ts{number}" for number, end in enumerate(ends, 1)}
    for (ms, _), slot in slots.items():
        SubElement(times, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(ms))
    for name, members in _tiers(found).items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for each in members:
            aligned = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{next(numbers)}",
                TIME_SLOT_REF1=slots[each.start_ms, each],
                TIME_SLOT_REF2=slots[each.end_ms, each],
            )
            SubElement(aligned, "ANNOTATION_VALUE").text = each.text
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    indent(root)
    return bytes(tostring(root, "UTF-8", xml_declaration=True))


def _header(result: Result, source: Path, annotation_count: int) -> Element:
    header = Element("HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    mime_type = mimetypes.guess_type(f"video{source.suffix}")[0] or ""
    if source.suffix and mime_type != "application/zip" and not mime_type.startswith("image/"):
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=source.absolute().as_uri(),
            RELATIVE_MEDIA_URL=f"./{quote(os.fsencode(source.name))}",
            MIME_TYPE=mime_type if mime_type.startswith("video/") else "video/*",
        )
    properties = {"validated": is_validated(result), "lastUsedAnnotationId": annotation_count}
    for name, value in properties.items():
        SubElement(header, "PROPERTY", NAME=name).text = str(value).lower()
    return header


def _tiers(found: list[Annotation]) -> dict[str, list[Annotation]]:
    """A tier's annotations may not overlap, so those that would go on `micro 2` and so on."""
    tiers: dict[str, list[Annotation]] = {"micro": []}
    for each in found:
        for lane in count(1):
            tier = tiers.setdefault(each.tier if lane == 1 else f"{each.tier} {lane}", [])
            if not tier or tier[-1].end_ms <= each.start_ms:
                tier.append(each)
                break
    return tiers
