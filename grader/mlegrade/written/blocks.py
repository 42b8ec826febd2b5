"""A notebook or a module as blocks of prose and of code, with what was pasted into them and saved under them."""

import json
import re
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from typing import Literal, NamedTuple

import msgspec
from msgspec import Raw

from .. import limits
from ..submission.cells import is_notebook

# Comments and strings. Each may be unclosed, so that the scan never goes back.
_TOKEN = re.compile(
    r"""(?P<comments>^\#.*(?:\n\#.*)*)|\#.*
    |(?P<bare>^[rRuUfF]?)?(?P<quote>\"{3}|'{3})(?P<string>(?s:.*?))(?:(?<!\\)(?P=quote)|\Z)
    |"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""",
    re.MULTILINE | re.VERBOSE,
)
# The comments with which Jupyter, Colab, editors and Jupytext mark a script's cells.
_CELL_MARK = re.compile(
    r"""^\#(?:[ ]?%%(?:[ ]\[\w+\])?(?:[ ]\w+=\S+)*|[ ]In\[.?\d*\]:|[ ][+-](?:[ ]\[\w+\])?
    |[ ]Commented[ ]out[ ]IPython[ ]magic.*)[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)


class Block(NamedTuple):
    kind: Literal["markdown", "code"]
    text: str
    attachments: Raw = Raw()  # as JSON, which is decoded only for the blocks of an answer
    outputs: Raw = Raw()


class _Cell(msgspec.Struct):
    cell_type: str | None = "code"
    source: str | list[str] | None = None
    attachments: Raw = Raw()
    outputs: Raw = Raw()


class _Notebook(msgspec.Struct):
    cells: list[_Cell | None]


_decode_notebook = msgspec.json.Decoder(_Notebook).decode


def read(data: bytes) -> list[Block]:
    """Raises ValueError for a file that cannot be read."""
    try:
        if is_notebook(data):
            return list(_notebook_blocks(data))
        return list(_module_blocks(decode_source(data)))
    except Exception as error:  # a damaged file may lead the readers to raise anything
        raise ValueError("the file cannot be read") from error


def _notebook_blocks(data: bytes) -> Iterator[Block]:
    try:
        notebook = _decode_notebook(data)
    except (ValueError, msgspec.DecodeError):
        notebook = _decode_notebook(_as_jupyter_saves_it(data))
    for cell in filter(None, notebook.cells):
        text = "".join(cell.source or "").replace("\r\n", "\n")
        yield Block("code" if cell.cell_type in ("code", None) else "markdown", text, cell.attachments, cell.outputs)


def _as_jupyter_saves_it(data: bytes) -> bytes:
    """A notebook in another encoding, or of format 3."""
    if data.count(b",") > limits.NOTEBOOK_VALUES:
        raise ValueError("too many values")
    notebook = json.loads(data, strict=False)
    if "worksheets" in notebook:
        import nbformat  # slow to import, and seldom needed

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.reads(json.dumps(notebook), as_version=4)  # type: ignore[no-untyped-call]
    return json.dumps({"cells": notebook["cells"]}, ensure_ascii=False).encode(errors="replace")


def _module_blocks(text: str) -> Iterator[Block]:
    """Comments and triple-quoted strings that begin at the margin are prose."""
    text = _CELL_MARK.sub("", text)
    code_start = 0
    for token in _TOKEN.finditer(text):
        if token["comments"]:
            prose = re.sub(r"(?m)^# ?", "", token["comments"])
        elif token["bare"] is not None:
            prose = token["string"]
        else:
            continue
        yield Block("code", text[code_start : token.start()])
        yield Block("markdown", prose)
        code_start = token.end()
    yield Block("code", text[code_start:])
