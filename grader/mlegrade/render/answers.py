"""A written answer as plain text and raster images, so that showing it needs no sanitiser."""

import re

from markupsafe import Markup

from ..results import Part, Written
from . import pictures

_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+")
_MOST_HTML = 20_000  # characters of a saved output that are turned into text


def text(answer: Written) -> str:
    return "\n\n".join(filter(None, map(_text, answer.parts)))


def images(answer: Written) -> list[str]:
    """The addresses of its photographs and saved figures."""
    return [source for part in answer.parts for source in part.images.values() if pictures.is_raster(source)]


def _text(part: Part) -> str:
    if part.kind == "html":
        return Markup(part.text[:_MOST_HTML]).striptags()
    return _INLINE_DATA.sub("image", part.text).strip("\n")
