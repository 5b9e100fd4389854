"""Image features, on drawn pictures: these show that the code runs, not how accurate it is."""

import io
import random
from dataclasses import astuple

import pytest

from crawlsift.analysis import screenshots
from crawlsift.analysis.rendered import rendered_problems
from crawlsift.rendering import Rendering
from tests.support.needs import require
from tests.support.server import PROSE
from training.problems.colour import mean_colour

if screenshots.can_read_images():
    from PIL import Image, ImageDraw


@pytest.fixture(autouse=True)
def _image_libraries():
    require(screenshots.can_match_logos(), "needs Pillow and OpenCV: pip install '.[browser]'")


def encoded(image, image_format="PNG"):
    file = io.BytesIO()
    image.save(file, image_format)
    return file.getvalue()


def page(ground="white", ink="black", height=768):
    image = Image.new("RGB", (1366, height), ground)
    for y in range(20, height, 40):
        ImageDraw.Draw(image).text((20, y), PROSE, ink, font_size=15)
    return image


def logo(seed):
    chance, image = random.Random(seed), Image.new("RGB", (120, 120), "white")
    for _ in range(25):
        corners = [(chance.randrange(120), chance.randrange(120)) for _ in range(3)]
        ImageDraw.Draw(image).polygon(corners, tuple(chance.choices(range(256), k=3)))
    return image


def problems(image, logos=()):
    rendering = Rendering(screenshot=image)
    found = rendered_problems(rendering, known=(), thresholds={}, captcha_logos=logos)
    return {problem.kind: problem.severity for problem in found}


def test_colour_is_that_of_the_first_screen():
    image = Image.new("RGB", (1366, 3000), "black")
    image.paste((200, 100, 0), (0, 0, 1366, 768))
    assert astuple(mean_colour(encoded(image))) == pytest.approx((118.5, 200, 100, 0))


def test_a_logo_is_found_at_another_size_and_another_logo_is_not():
    screen = page()
    screen.paste(logo(1).resize((90, 90)), (600, 400))
    screenshot = encoded(screen, "JPEG")
    assert problems(screenshot, (encoded(logo(1)),)) == {"captcha": "minor"}
    assert problems(screenshot, (encoded(logo(2)),)) == {}


def test_a_bright_panel_on_a_dimmed_page_is_a_popup_but_not_on_a_dark_design():
    dimmed, dark, plain = page("grey"), page("black", "white"), page("grey", "grey")
    for image in (dimmed, dark, plain):
        image.paste("white", (400, 200, 950, 550))
    assert problems(encoded(dimmed)) == {"popup": "major"}
    assert problems(encoded(dark)) == problems(encoded(plain)) == problems(encoded(page())) == {}


def test_a_blank_screenshot_is_noted_but_does_not_make_the_page_junk():
    assert problems(encoded(page(ink="white"))) == {"unrendered": "minor"}


def test_damaged_and_odd_images_give_no_finding():
    whole, chance = encoded(page()), random.Random(0)
    odd = [encoded(Image.new(mode, (1, 1))) for mode in ("1", "P", "RGBA", "I;16")]
    damaged = [whole[: chance.randrange(len(whole) // 2)] for _ in range(10)]
    for image in (b"", b"<html>", *odd, *damaged):
        assert problems(image, (encoded(logo(1)), image)) == {}
    assert mean_colour(b"<html>") is None
