"""Images with faces at known places."""

import numpy as np
from PIL import Image
from skimage import data

ASTRONAUT = np.asarray(Image.fromarray(data.astronaut()).convert("L"))
# Model-labelled from the photograph.
PUPILS = np.array([[203.0, 101.0], [247.0, 103.5]])
FACE_WIDTH_PX = 95
_HEAD_BOX = (125, 25, 325, 225)

# The landmark that each becomes in a mirror.
TWINS = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1, 45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 62:59:-1, 65:62:-1,
]  # fmt: skip


def scene(size, *heads):
    """A grey frame of `size` holding the astronaut's head at each `(x, y, face_width_px)`."""
    frame = Image.new("L", size, 110)
    for x, y, width_px in heads:
        side = round(200 * width_px / FACE_WIDTH_PX)
        head = Image.fromarray(ASTRONAUT).resize((side, side), box=_HEAD_BOX)
        frame.paste(head, (x - side // 2, y - side // 2))
    return np.asarray(frame)


def cut(image, box, size):
    """`box` of an image at `size`, and the function that takes its points back to the image."""
    crop = np.asarray(Image.fromarray(image).resize(size, box=box))
    scale = np.subtract(box[2:], box[:2]) / size
    return crop, lambda points: (points + 0.5) * scale - 0.5 + box[:2]


def unmirrored(face, image):
    """The landmarks of a face found in the mirrored image, as landmarks of `image`."""
    return face.landmarks[TWINS] * [-1, 1] + [image.shape[1] - 1, 0]


def distance(points, others):
    return np.linalg.norm(points - others, axis=-1).mean()
