"""A picture as an HTML image. Pillow is loaded only when one is drawn."""

from base64 import b64encode
from functools import lru_cache

import msgspec

from ..results import Picture
from .html import Html, element


def image(picture: Picture) -> Html | None:
    """None where there is nothing to draw."""
    return _image(msgspec.msgpack.encode(picture))


@lru_cache(maxsize=128)  # by content, as many students share a mistake
def _image(packed: bytes) -> Html | None:
    from . import plot

    picture = msgspec.msgpack.decode(packed, type=Picture)
    if not (png := plot.draw(picture)):
        return None
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return element("img", src=source, alt=picture.caption, width=plot.WIDTH // 2, height=plot.HEIGHT // 2)
