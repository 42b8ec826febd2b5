"""Reads CSV as spreadsheets save it, and writes CSV that is safe to open in one."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .. import limits
from ..errors import UsageError
from ..render.text import number, safe

# Also after a tab, a newline or a semicolon, where a spreadsheet set up for another country starts a new cell.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\n]))(?=[ "]*[-=+@＝＋－＠])')
_HARMLESS = re.compile(r"-?[\d.,]*")


class Sheet(NamedTuple):
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows

    def columns(self, titles: Collection[str]) -> list[int]:
        return [index for index, title in enumerate(self.header) if _title(title) in titles]

    def error(self, row: int, problem: str) -> UsageError:
        return UsageError(f"{self.path}, row {row}: {problem}")


def read(path: Path, titles: Collection[str]) -> Sheet:
    """The separator and the header are those that give the most of these titles."""
    text = _text(path)
    csv.field_size_limit(limits.SHEET_BYTES)
    choices = [
        (sum(_title(cell) in titles for cell in row), sum(map(bool, row)), -at, separator)
        for separator in ",;\t|"
        for at, row in enumerate(islice(_reader(text, separator, strict=False), 30), 1)
    ]
    _, _, above, separator = max(choices, key=lambda choice: choice[:3], default=(0, 0, 0, ","))
    sheet, at = Sheet(path, [], {}), 0
    try:
        for at, cells in enumerate(_reader(text, separator, strict=True), 1):
            row = [cell.strip() for cell in cells]
            if at == -above:
                sheet.header.extend(row)
            elif at > -above and any(row) and row != sheet.header:
                if any(row[len(sheet.header) :]):
                    raise sheet.error(at, f"it has more cells than the header; quote a cell that holds {separator!r}")
                sheet.rows[at] = (row + [""] * len(sheet.header))[: len(sheet.header)]
    except csv.Error:
        raise sheet.error(at + 1, "a quotation mark is not closed, or has text after it") from None
    return sheet


def decimal(text: str) -> float | None:
    """None for anything but plain digits, with a decimal point or comma. 1,000 could be either, so is neither."""
    if re.fullmatch(r"[0-9.,]{1,20}", text) and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        with suppress(ValueError):
            return float(text.replace(",", "."))
    return None


def points(score: float | None) -> str:
    return "" if score is None else number(score)


def write(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [cell if _HARMLESS.fullmatch(cell) else _FORMULA.sub("'", safe(cell)) for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _reader(text: str, separator: str, strict: bool) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _title(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        if path.stat().st_size > limits.SHEET_BYTES:
            raise UsageError(f"{path} is larger than {limits.SHEET_BYTES // limits.MB} MB")
        text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    if "\0" in text:
        raise UsageError(f'{path} is not a CSV file; in the spreadsheet, save it as "CSV UTF-8"')
    return text
