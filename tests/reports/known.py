"""What happens in the simulated clip, and how to read a picture back."""

from base64 import b64decode
from io import BytesIO

import numpy as np
from PIL import Image

FPS, PEAK_PX = 50, 2.0
BROWS, SMIRK = (6, 11, 18), (42, 47, 54)  # onset, apex and offset
BLINK_FRAME = 24
COVERED = slice(62, 67)
HOSTILE = "<img src=x onerror=alert(1)> & {{ 7 * 7 }} <!-- <script>\"'"


def decoded(uri):
    return np.asarray(Image.open(BytesIO(b64decode(uri.partition(",")[2]))), float)
