"""The one feature of a screenshot that the thesis uses."""

from dataclasses import dataclass

from crawlsift.analysis.screenshots import luminance, read_pixels


@dataclass(frozen=True, slots=True)
class Colour:
    """Means over the first screen, from 0 to 255."""

    brightness: float
    red: float
    green: float
    blue: float


def mean_colour(image: bytes) -> Colour | None:
    pixels = read_pixels(image)
    if pixels is None:
        return None
    means = pixels.mean(axis=(0, 1))
    return Colour(float(luminance(means)), *map(float, means))
