"""The photograph that a simulation moves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from skimage import data

from microexpr.core.anatomy.layout import face_to_image, transform
from microexpr.core.errors import Code, InputError
from microexpr.core.face.backend import Landmarker
from microexpr.core.face.landmarks import Face
from microexpr.core.records import Floats


@dataclass(frozen=True, eq=False)
class Portrait:
    """A grey or RGB picture, and its largest face."""

    pixels: NDArray[np.uint8]
    face: Face

    @property
    def landmarks(self) -> Floats:
        """`(66, 2)`, in face units."""
        return transform(np.linalg.inv(face_to_image(self.face.landmarks)), self.face.landmarks)

    @classmethod
    def load(cls, path: Path | None, landmarker: Landmarker, *, colour: bool = False) -> Self:
        """Read a photograph, or without a path take scikit-image's public-domain astronaut."""
        try:
            image = Image.open(path) if path else Image.fromarray(data.astronaut())  # type: ignore[no-untyped-call]
            with image:
                upright = ImageOps.exif_transpose(image).convert("RGB" if colour else "L")
        except OSError as error:
            raise InputError(Code.UNDECODABLE, f"The portrait can't be read: {error}") from error
        faces = landmarker.find(np.asarray(upright.convert("L")))
        if not faces:
            raise InputError(Code.NO_FACE, "The portrait shows no face. Use a frontal photograph.")
        return cls(np.array(upright), faces[0])
