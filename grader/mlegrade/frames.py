"""The file name that a student's code is compiled under, by which its frames are told from any library's."""

_START, _END = "<student ", ">"


def filename(label: str) -> str:
    return f"{_START}{label}{_END}"


def label_of(filename: str) -> str | None:
    """The cell's or the module's label, or None for code that is not the student's."""
    return filename.removeprefix(_START).removesuffix(_END) if filename.startswith(_START) else None
