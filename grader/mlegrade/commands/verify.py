"""`mlegrade verify`."""

from .. import assignment as assignments
from ..authoring.verify import verify
from ..errors import AuthorError
from ..render.text import safe
from ..shell import Parser, refuse


def add_arguments(parser: Parser) -> None:
    parser.add_argument("names", metavar="ASSIGNMENT", nargs="*", help="default: every assignment of the course")


def run(names: list[str]) -> int:
    status = 0
    for name in names or map(str, assignments.assignment_folders(assignments.current_course())):
        try:
            verification = verify(assignments.find(name))
        except AuthorError as error:
            status = refuse(error)
            continue
        print(safe(str(verification)), end="\n\n", flush=True)
        status |= bool(verification.problems)
    return status
