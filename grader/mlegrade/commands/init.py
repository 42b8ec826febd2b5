"""`mlegrade init`."""

from pathlib import Path

from ..authoring import scaffold
from ..shell import Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)


def run(folder: Path) -> int:
    scaffold.copy_course(folder)
    print(f"The course is in {folder}. Run mlegrade there, and start with `mlegrade list` or `mlegrade new NAME`.")
    return 0
