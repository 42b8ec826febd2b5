"""`mlegrade new`."""

from ..authoring import scaffold
from ..shell import Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME")


def run(name: str) -> int:
    print("Edit these files:", *scaffold.add_assignment(name), sep="\n  ")
    print(f"Then run `mlegrade verify {name}`.")
    return 0
