"""A model as one safetensors file, with its card as JSON metadata. Loading runs no code."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Floats
from microexpr.models.card import FORMAT_VERSION, Card
from microexpr.models.model import Model
from microexpr.models.svm.classifier import Classifier
from microexpr.models.svm.encoding import Encoder
from microexpr.models.svm.machine import Machine

SUFFIX = ".safetensors"
_CARD_KEY = "microexpr_card"


class _Versioned(BaseModel):
    """The one field that the card of every format has."""

    format_version: int


def model_bytes(model: Model) -> bytes:
    """The contents of the model's file."""
    classifier = model.classifier
    arrays: dict[str, Floats | float] = {
        "vectors": classifier.vectors,
        "centre": classifier.encoder.centre,
        "spread": classifier.encoder.spread,
        "coefficients": classifier.machine.coefficients,
        "intercepts": classifier.machine.intercepts,
        "sharpness": classifier.sharpness,
        "familiar_distance": classifier.familiar_distance,
    }
    return save(
        {name: np.ascontiguousarray(array, np.float64) for name, array in arrays.items()},
        metadata={_CARD_KEY: model.card.model_dump_json()},
    )


def read_model(path: Path) -> Model:
    """Load a model, or raise an `InputError` that says what is wrong with the file."""
    if not path.is_file():
        raise InputError(Code.NOT_FOUND, f"There is no model file at {path}.")
    try:
        with safe_open(path, framework="numpy") as file:
            card = _card(file.metadata() or {})
            names = file.keys()
            if any(file.get_slice(name).get_dtype() != "F64" for name in names):
                raise ValueError("its arrays are not all float64")
            arrays = {name: file.get_tensor(name) for name in names}
        return Model(card, _classifier(card, arrays))
    except SafetensorError as error:
        reason = f"it is damaged, or is not a safetensors file ({error})"
    except ValidationError as error:
        fault = error.errors()[0]
        reason = f"its card is damaged ({'.'.join(map(str, fault['loc']))}: {fault['msg']})"
    except (ValueError, OSError) as error:
        reason = str(error)
    raise InputError(Code.BAD_MODEL, f"{path.name} can't be used as a model: {reason}.")


def _card(metadata: dict[str, str]) -> Card:
    if _CARD_KEY not in metadata:
        raise ValueError("it has no microexpr card, so another program wrote it")
    version = _Versioned.model_validate_json(metadata[_CARD_KEY]).format_version
    if version != FORMAT_VERSION:
        raise ValueError(
            f"it has format {version}, and this microexpr reads format {FORMAT_VERSION}; "
            "upgrade microexpr"
        )
    return Card.model_validate_json(metadata[_CARD_KEY])


def _classifier(card: Card, arrays: dict[str, Floats]) -> Classifier:
    _check_arrays(card, arrays)
    return Classifier(
        card.svm,
        Encoder(card.svm.encoding, arrays["centre"], arrays["spread"]),
        arrays["vectors"],
        Machine(len(card.classes), arrays["coefficients"], arrays["intercepts"]),
        sharpness=arrays["sharpness"].item(),
        familiar_distance=arrays["familiar_distance"].item(),
    )


def _check_arrays(card: Card, arrays: dict[str, Floats]) -> None:
    clips, size = sum(card.classes.values()), np.size(arrays.get("centre", ()))
    pairs = len(card.classes) * (len(card.classes) - 1) // 2
    shapes = {
        "centre": (size,),
        "spread": (size,),
        "vectors": (clips, size),
        "coefficients": (clips, pairs),
        "intercepts": (pairs,),
        "sharpness": (1,),
        "familiar_distance": (1,),
    }
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].size == 0:
            raise ValueError(f"it lacks the array {name!r}")
        if arrays[name].shape != shape:
            raise ValueError(f"its array {name!r} has the shape {arrays[name].shape}, not {shape}")
        if not np.isfinite(arrays[name]).all():
            raise ValueError(f"its array {name!r} holds NaN or infinity")
    for name in ("spread", "sharpness"):
        if (arrays[name] <= 0).any():
            raise ValueError(f"its array {name!r} is not positive")
    if card.svm.encoding.is_polar and size % 2:
        raise ValueError(f"its vectors' {size} values can't be magnitudes and their angles")
