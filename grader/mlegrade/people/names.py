"""How names are compared."""

import re
import unicodedata


def words(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    unaccented = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(r"[^\s,._()\u2010-\u2015-]+", unaccented)


def letters(name: str) -> str:
    """Its words run together, with no signs, as platforms put a name into a file's."""
    return "".join(each for each in "".join(words(name)) if unicodedata.category(each)[0] not in "PS")
