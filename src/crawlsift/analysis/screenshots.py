"""Features of a screenshot. They need Pillow, and matching logos needs OpenCV too."""

import io
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawlsift.rendering.layout import VIEWPORT_HEIGHT, VIEWPORT_WIDTH

Pixels = NDArray[np.uint8]

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_MOST_PIXELS = 80_000_000
_LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)  # ITU-R BT.601
_LOWE_RATIO = 0.75
_SCREENS_SEARCHED = 3
# Wider images are scaled down, as all that follows takes many bytes for each pixel.
_WIDEST = 2 * VIEWPORT_WIDTH


@dataclass(frozen=True, slots=True)
class LogoMatch:
    good: int = 0
    """Key points of the logo that pass the ratio test."""
    aligned: int = 0
    """Those of them that agree on one place and size. Text alone yields many good matches."""
    key_points: int = 0


def can_read_images() -> bool:
    return find_spec("PIL") is not None


def can_match_logos() -> bool:
    return can_read_images() and find_spec("cv2") is not None


def read_pixels(
    image: bytes, *, screens: int | None = 1, shrunk_to: int | None = None
) -> Pixels | None:
    """Return the top of an image as RGB rows, or None if it cannot be read."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(image), formats=_FORMATS) as opened:
            width, height = opened.size
            if width * height > _MOST_PIXELS:
                return None
            if screens:
                height = min(height, max(1, screens * width * VIEWPORT_HEIGHT // VIEWPORT_WIDTH))
            scale = min(1, (shrunk_to or _WIDEST) / width)
            size = round(width * scale), max(1, round(height * scale))
            method = Image.Resampling.BOX if shrunk_to else Image.Resampling.NEAREST
            top = opened.resize(size, method, (0, 0, width, height))
            top = top.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, Warning):
        return None
    on_white = Image.alpha_composite(Image.new("RGBA", top.size, "white"), top)
    return np.asarray(on_white.convert("RGB"))


def thumbnail(image: bytes, width: int, file_format: str, quality: int) -> bytes | None:
    """Return the first screen of a screenshot in small, or None if it cannot be read."""
    from PIL import Image

    if (pixels := read_pixels(image, shrunk_to=width)) is None:
        return None
    Image.fromarray(pixels).save(packed := io.BytesIO(), file_format, quality=quality)
    return packed.getvalue()


def luminance(pixels: Pixels) -> NDArray[np.float32]:
    values: NDArray[np.float32] = pixels @ _LUMA
    return values


def match_logo(screenshot: bytes, logo: bytes) -> LogoMatch:
    """Look for a logo by SIFT key points and Lowe's ratio test."""
    import cv2

    logo_points, logo_descriptors = _key_points(logo, None)
    points, descriptors = _key_points(screenshot, _SCREENS_SEARCHED)
    if not len(logo_points) or len(points) < 2:
        return LogoMatch(key_points=len(logo_points))
    neighbours = cv2.BFMatcher().knnMatch(logo_descriptors, descriptors, k=2)
    good = [best for best, second in neighbours if best.distance < _LOWE_RATIO * second.distance]
    aligned = 0
    if len(good) >= 3:
        source = logo_points[[match.queryIdx for match in good]]
        target = points[[match.trainIdx for match in good]]
        transform, inliers = cv2.estimateAffinePartial2D(source, target)
        if transform is not None:
            # Many points that all match one spot agree too, on a logo of no size.
            aligned = len(np.unique(target[inliers.ravel() > 0].round(), axis=0))
    return LogoMatch(len(good), aligned, len(logo_points))


@lru_cache(maxsize=8)
def _key_points(image: bytes, screens: int | None) -> tuple[NDArray[np.float32], Any]:
    import cv2

    pixels = read_pixels(image, screens=screens)
    if pixels is None:
        return np.empty((0, 2), np.float32), None
    grey = luminance(pixels).astype(np.uint8)
    points, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
    return np.array([point.pt for point in points], np.float32), descriptors
