"""`mlegrade verify`."""

from .. import course
from ..authoring import verify, verify_notebook
from ..errors import AuthorError
from ..render.text import safe
from ..shell import Parser, refuse


def add_arguments(parser: Parser) -> None:
    parser.add_argument("names", metavar="ASSIGNMENT", nargs="*", help="default: every assignment of the course")


def run(names: list[str]) -> int:
    status = 0
    for name in names or map(str, course.assignment_paths(course.current_course())):
        try:
            assignment = course.find(name)
            verification = (verify_notebook if assignment.worksheet else verify).verify(assignment)
        except AuthorError as error:
            status = refuse(error)
            continue
        print(safe(str(verification)), end="\n\n", flush=True)
        status |= bool(verification.problems)
    return status
