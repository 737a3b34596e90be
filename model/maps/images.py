"""Read a map from an image, with a pixel for each cell."""

import io

import numpy as np
from PIL import Image, ImageColor, ImageOps

from ..drawing import palette
from .map import MapError, check_size, rows_of

CELL_PIXELS = "Pixels a cell"
"""The note by which a PNG that `pursuit map` wrote is read back as the same map."""

_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_NEAR_WHITE = 230  # ROS writes 254 for free space, and 205 for unknown


def image_rows(data: bytes) -> tuple[str, ...]:
    """Only near-white is floor. In a picture of our own, the agents' colours are start marks."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            check_size(*image.size)
            is_ours = CELL_PIXELS in image.info
            cell = max(1, int(image.info.get(CELL_PIXELS, 1)))
            pixels = _rgba(ImageOps.exif_transpose(image) or image)
    except MapError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise MapError("this image is damaged, far too large, or no image at all.") from None
    pixels = pixels[cell // 2 :: cell, cell // 2 :: cell]
    colours, opaque = pixels[..., :3], pixels[..., 3] > 127
    floor = opaque & (colours >= _NEAR_WHITE).all(axis=2)
    if not floor.any():
        floor = ~opaque  # walls drawn on a clear background
    if not floor.any():
        raise MapError("the map has no floor. In an image, only what is near white is floor.")
    marks = np.where(floor, b".", b"#")
    if is_ours:
        for mark, colour in (b"P", palette.PURSUER), (b"E", palette.EVADER):
            marks[(colours == ImageColor.getrgb(colour)).all(axis=2)] = mark
    return rows_of(marks)


def _rgba(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA"))
