import io
import math
import random

from PIL import Image

from mlegrade.render import plot
from mlegrade.results import Picture

RISING = [(x / 10, x / 10) for x in range(11)]
BLUE, RED = (0x7D, 0xB4, 0xF0), (0xCF, 0x3F, 0x0C)


def drawn(expected, got, kind="curve"):
    png = plot.draw(Picture(kind, "", "θ", "value", expected, got))
    return png and Image.open(io.BytesIO(png)).convert("RGB")


def slope(image, colour):
    """Whether the line of this colour rises (1) or falls (-1) across the middle of the picture."""
    left, right = (next(y for y in range(84, 420) if image.getpixel((x, y)) == colour) for x in (300, 600))
    return (right < left) - (right > left)


def test_both_curves_are_drawn_the_right_way_up():
    image = drawn(RISING, [(x, -y) for x, y in RISING])
    assert (slope(image, BLUE), slope(image, RED)) == (1, -1)


def test_a_curve_of_quite_another_size_keeps_its_shape_and_so_does_the_expected_one():
    for factor in (-1e9, -1e-9):
        image = drawn(RISING, [(x, factor * y) for x, y in RISING])
        assert (slope(image, BLUE), slope(image, RED)) == (1, -1)


def test_any_numbers_give_a_picture_if_any_expected_one_is_finite():
    rng = random.Random(4)
    extremes = [0.0, 1.0, -1.0, 1 + 1e-15, 5e-324, 1e-300, 1e-285, 9e299, -9e299, 1e308, math.inf, -math.inf, math.nan]

    def points():
        return [(rng.choice(extremes), rng.choice(extremes)) for _ in range(rng.randrange(5))]

    for _ in range(150):
        expected = points()
        image = drawn(expected, points(), rng.choice(["curve", "path"]))
        assert bool(image) == any(abs(x) < 1e300 and abs(y) < 1e300 for x, y in expected)
