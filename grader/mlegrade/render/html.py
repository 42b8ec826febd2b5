"""Builds HTML in which text is escaped unless it is marked as markup, and holds the look that all pages share."""

import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from .text import safe


class Html(str):
    """Markup of ours. Any other string is text."""


Content: TypeAlias = "str | Iterable[Content] | None"

_EMPTY_ELEMENTS = {"br", "hr", "img", "input", "meta"}

# Every rule is under .mlegrade, and every colour is mixed with the text's own,
# so that one sheet suits a light or dark page and a notebook's output alike.
CSS = """
.mlegrade { --good: color-mix(in srgb, #12a150 72%, currentColor); --bad: color-mix(in srgb, #f0443a 75%, currentColor);
  --warn: color-mix(in srgb, #e08a00 70%, currentColor); --accent: color-mix(in srgb, #2f7df6 78%, currentColor);
  --muted: color-mix(in srgb, currentColor 68%, transparent); --line: #8884; --shade: #8881;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
.mlegrade * { box-sizing: border-box }
.mlegrade h1 { font-size: 1.6em; line-height: 1.25; margin: 0 }
.mlegrade h2 { font-size: 1.15em; margin: 1.8em 0 .6em }
.mlegrade p { margin: .4em 0 }
.mlegrade a { color: var(--accent) }
.mlegrade code, .mlegrade pre { font: .9em/1.45 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  color: inherit }
.mlegrade code { background: #8882; padding: .1em .3em; border-radius: 4px }
.mlegrade pre { margin: 0; padding: 0; background: none; white-space: pre-wrap }
.mlegrade summary { cursor: pointer }
.mlegrade .muted { color: var(--muted) }
.mlegrade .good { color: var(--good) }
.mlegrade .bad { color: var(--bad) }
.mlegrade .warn { color: var(--warn) }
.mlegrade .card { border: 1px solid var(--line); border-radius: 10px; padding: .7em 1em; margin: .7em 0 }
.mlegrade .callout { border-left: 3px solid var(--accent); background: var(--shade); border-radius: 0 6px 6px 0;
  padding: .45em .8em; margin: .5em 0; white-space: pre-wrap }
.mlegrade .bar { display: block; height: 6px; border-radius: 3px; background: var(--line); overflow: hidden }
.mlegrade .bar > span { display: block; height: 100%; background: var(--good) }
"""
_PAGE_CSS = """
:root { color-scheme: light dark; color: #1c2128; background: #fff }
@media (prefers-color-scheme: dark) { :root { color: #e3e7ec; background: #15181d } }
body { max-width: 54rem; margin: 0 auto; padding: 2rem 1rem 4rem }
"""


def join(*content: Content) -> Html:
    """Markup as it is, text escaped, lists flattened and None left out."""
    return Html("".join([_markup(each) for each in content if each]))


def element(tag: str, /, *content: Content, **attributes: str | float | bool | None) -> Html:
    """`class_="a", data_id=3, hidden=True` gives `class="a" data-id="3" hidden`; None and False give nothing."""
    opening = tag
    for name, value in attributes.items():
        if value is not None and value is not False:
            opening += " " + name.rstrip("_").replace("_", "-")
            opening += "" if value is True else f'="{escape(safe(str(value)))}"'
    return Html(f"<{opening}>" if tag in _EMPTY_ELEMENTS else f"<{opening}>{join(*content)}</{tag}>")


def sentence(text: str) -> Html:
    """Text in which `backticks` mark code."""
    parts = re.split(r"`([^`\n]+)`", text)
    return join(element("code", part) if index % 2 else part for index, part in enumerate(parts))


def bar(score: float, maximum: float) -> Html:
    share = min(max(score / maximum, 0), 1) if maximum else 0
    return element("span", element("span", style=f"width:{share:.1%}"), class_="bar")


def document(title: str, *body: Content, css: str = "", script: str = "") -> str:
    """A whole page, which can fetch nothing and can run no script but the one given here."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    if script:
        from hashlib import sha256

        policy += f"; script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    head = [
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=policy),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        element("style", Html(_PAGE_CSS + CSS + css)),
    ]
    page = element("body", body, script and element("script", Html(script)), class_="mlegrade")
    return f"<!doctype html>\n{element('html', element('head', head), page, lang='en')}\n"


def _markup(content: "str | Iterable[Content]") -> str:
    if isinstance(content, Html):
        return content
    return escape(safe(content), quote=False) if isinstance(content, str) else join(*content)
