"""Pictures as `data:` URIs, which a page shows with no request."""

from base64 import b64encode
from io import BytesIO

from PIL import Image

from microexpr.app.pictures.colours import colour_key

_KEY_PX = 96


def data_uri(picture: Image.Image) -> str:
    """As JPEG, which is quickest to write and to show, unless it has transparency."""
    form, file = "png" if picture.has_transparency_data else "jpeg", BytesIO()
    quality = 78 if picture.mode == "L" else 92
    picture.save(file, form, quality=quality, subsampling="4:4:4", optimize=True)
    return f"data:image/{form};base64,{b64encode(file.getvalue()).decode()}"


def colour_key_uri() -> str:
    """The key to the flow's colours."""
    return data_uri(Image.fromarray(colour_key(_KEY_PX)))
