"""Draws a student's curve or path over the expected one."""

import io
import math
import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from ..results import Picture

# Twice the size at which it is shown, so that the browser smooths it and four colours are enough.
WIDTH, HEIGHT = 880, 500
_LEFT, _TOP, _BOTTOM, _MARGIN = 124, 84, 420, 30
_PAPER, _INK, _EXPECTED, _GOT = range(4)
_PALETTE = bytes.fromhex("ffffff 3c424a 7db4f0 cf3f0c")
_FAR = 6  # how many times its own span a scale may stretch before a shape is lost
_MARKERS = 40

Point = tuple[float, float]


class _Scale(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: list[float]) -> "_Scale":
        low, high = min(values), max(values)
        flat = high - low <= max(abs(low) * 1e-5, 1e-290)
        margin = (abs(low) / 2 if abs(low) > 1e-280 else 1) if flat else (high - low) / 16
        return cls(low - margin, high + margin)

    @property
    def span(self) -> float:
        return self.high - self.low

    def share(self, value: float) -> float:
        return (value - self.low) / self.span

    def ticks(self, whole: bool = False) -> list[tuple[float, str]]:
        power = 10.0 ** math.floor(math.log10(self.span / 6))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if self.span / (power * factor) <= 6)
        step = max(step, 1) if whole else step
        values = [index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        return [(self.share(value), f"{value:.6g}".replace("e-0", "e-").replace("e+0", "e")) for value in values]


def draw(picture: Picture) -> bytes | None:
    """A PNG, or None if the expected values give no scale."""
    expected, got = (list(filter(_drawable, points)) for points in (picture.expected, picture.got))
    if not expected:
        return None
    is_path = picture.kind == "path"
    across, up = (_shared([p[axis] for p in expected], [p[axis] for p in got]) for axis in (0, 1))
    theirs = up if is_path or not got else _own_scale([y for _, y in got], up)
    if theirs is not up:
        up = _Scale.around([y for _, y in expected])
    right = WIDTH - (_MARGIN if theirs is up else _LEFT)

    area = Image.new("P", (right - _LEFT, _BOTTOM - _TOP), _PAPER)  # apart, so that it clips the lines
    _trace(area, picture.expected, across, up, _EXPECTED, is_path)
    _trace(area, picture.got, across, theirs, _GOT, is_path)
    canvas = Image.new("P", (WIDTH, HEIGHT), _PAPER)
    canvas.putpalette(_PALETTE)
    canvas.paste(area, (_LEFT, _TOP))
    pen = ImageDraw.Draw(canvas)
    pen.line([(_LEFT, _TOP), (_LEFT, _BOTTOM), (right, _BOTTOM)], _INK, 2)
    for share, label in across.ticks(whole=all(x == int(x) for x, _ in expected)):
        x = _LEFT + share * area.width
        pen.line([(x, _BOTTOM), (x, _BOTTOM + 8)], _INK, 2)
        _write(canvas, label, x, _BOTTOM + 24, 0.5)
    _side(canvas, up, _LEFT, -1, _INK)
    if theirs is not up:
        _side(canvas, theirs, right, 1, _GOT)
    _write(canvas, picture.x_label, (_LEFT + right) / 2, HEIGHT - 22, 0.5)
    _write(canvas, picture.y_label, 14, _TOP - 22, 0)

    peak = max(expected, key=lambda point: point[1])
    if not is_path and peak[1] > max(expected[0][1], expected[-1][1]):
        x, y = _LEFT + across.share(peak[0]) * area.width, _BOTTOM - up.share(peak[1]) * area.height
        for dash in range(round(y), _BOTTOM, 16):
            pen.line([(x, dash), (x, min(dash + 6, _BOTTOM))], _INK, 2)
        pen.ellipse([x - 7, y - 7, x + 7, y + 7], _INK)
        _write(canvas, "expected maximum", min(max(x, _LEFT + 180), right - 90), y - 26, 0.5)

    outside = any(not (0 <= across.share(x) <= 1 and 0 <= theirs.share(y) <= 1) for x, y in got)
    remarks = {
        "right-hand scale": theirs is not up,
        "leaves the picture": outside,
        "not finite in places" if got else "no finite values": len(got) < len(picture.got) or not got,
    }
    remark = ", ".join(text for text, applies in remarks.items() if applies)
    for x, colour, label in [
        (_LEFT, _EXPECTED, "expected"),
        (_LEFT + 180, _GOT, "yours" + (remark and f" ({remark})")),
    ]:
        pen.line([(x, 24), (x + 36, 24)], colour, _thickness(colour))
        _write(canvas, label, x + 46, 24, 0)

    png = io.BytesIO()
    canvas.save(png, "PNG", bits=2, compress_level=3)
    return png.getvalue()


def _drawable(point: Point) -> bool:
    return abs(point[0]) < 1e300 and abs(point[1]) < 1e300  # false for NaN too


def _shared(expected: list[float], got: list[float]) -> _Scale:
    """A scale for the expected values, and for as many of the student's as leave them legible."""
    alone = _Scale.around(expected)
    return _Scale.around(expected + [value for value in got if abs(alone.share(value) - 0.5) < _FAR / 2])


def _own_scale(got: list[float], shared: _Scale) -> _Scale:
    """The shared scale, unless the student's curve would be mostly off it, or flattened."""
    own = _Scale.around(got)
    inside = sum(shared.low <= value <= shared.high for value in got)
    flattened = own.span * _FAR * 2 < shared.span and min(got) < max(got)
    return own if flattened or inside < 0.8 * len(got) else shared


def _thickness(colour: int) -> int:
    return 10 if colour == _EXPECTED else 4  # so that both show where they agree


def _trace(area: Image.Image, points: list[Point], across: _Scale, up: _Scale, colour: int, steps: bool) -> None:
    def place(point: Point) -> Point:
        x, y = (min(max(share - 0.5, -1e300), 1e300) for share in (across.share(point[0]), up.share(point[1])))
        pull = max(abs(x) / 10, abs(y) / 10, 1)  # a distant point is brought nearer along the same line
        return (0.5 + x / pull) * area.width, (0.5 - y / pull) * area.height

    pen, radius = ImageDraw.Draw(area), _thickness(colour) // 2 + 5
    for drawable, run in groupby(points, _drawable):
        if drawable:
            places = [place(point) for point in run]
            pen.line(places, colour, _thickness(colour))
            for x, y in places[:_MARKERS] if steps or len(places) == 1 else ():
                pen.ellipse([x - radius, y - radius, x + radius, y + radius], colour)


def _side(canvas: Image.Image, scale: _Scale, x: int, outwards: int, colour: int) -> None:
    pen = ImageDraw.Draw(canvas)
    pen.line([(x, _TOP), (x, _BOTTOM)], colour, 2)
    for share, label in scale.ticks():
        y = _BOTTOM - share * (_BOTTOM - _TOP)
        pen.line([(x, y), (x + 8 * outwards, y)], colour, 2)
        _write(canvas, label, x + 14 * outwards, y, outwards < 0, colour)


def _write(canvas: Image.Image, text: str, x: float, y: float, align: float, colour: int = _INK) -> None:
    """`align` is the share of the text's width that lies to the left of `x`."""
    # The font has no Greek, so θ is written "theta".
    stencil = _stencil(re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1].lower(), text[:70]))
    canvas.paste(colour, (round(x - align * stencil.width), round(y - 15)), stencil)


@lru_cache(maxsize=512)
def _stencil(text: str) -> Image.Image:
    stencil = Image.new("L", (math.ceil(_font().getlength(text)) + 1, 30))
    ImageDraw.Draw(stencil).text((0, 0), text, 255, _font())
    return stencil.point([0] * 100 + [255] * 156, "1")


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(23)
