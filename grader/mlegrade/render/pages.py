"""The Jinja environment for every page. Whatever a template is given stays text, unless it is `Markup`."""

import re
from base64 import b64encode
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from .text import number, out_of, safe

TEMPLATES = Path(__file__).with_name("templates")


@cache
def environment(*folders: Path) -> Environment:
    """Looks for a template in these folders, and then among the shared ones."""
    jinja = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        finalize=_made_safe,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(sentence=sentence, breakable=breakable, number=number, out_of=out_of, script_hash=_script_hash)
    jinja.globals.update(bar=bar, asset=lambda name: _asset(jinja, name))
    return jinja


def render(template: str, /, **context: object) -> str:
    return environment().get_template(template).render(context)


@lru_cache(maxsize=1024)  # most are the same for most of a class
def sentence(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(safe(text)))))


def breakable(code: str) -> Markup:
    """Code that a narrow screen may break after an opening bracket, and never inside a number."""
    markup = re.sub(r"[(\[]+", r"\g<0><wbr>", str(escape(safe(code))))
    return Markup(re.sub(r"(?<![\d.])[\d.]+e-\d+", r'<span class="whole">\g<0></span>', markup))


def bar(score: float, maximum: float) -> Markup:
    share = min(max(score / maximum, 0), 1) if maximum else 0
    return Markup(f'<span class="bar"><span style="width:{share:.1%}"></span></span>')


def _made_safe(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return safe(value)
    return value


@cache
def _asset(jinja: Environment, name: str) -> Markup:
    """A style sheet or script of ours, exactly as it is written."""
    assert jinja.loader
    source, _, _ = jinja.loader.get_source(jinja, name)
    return Markup(source)


def _script_hash(script: str) -> str:
    return b64encode(sha256(script.encode()).digest()).decode()
