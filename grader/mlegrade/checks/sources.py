"""Takes the reference and the checks from a folder's files, or from a source notebook's cells."""

from ..assignment import Assignment
from .course_code import CourseCode
from .oracle import LiveOracle, Oracle
from .suite import Suite


def oracle(assignment: Assignment, code: CourseCode) -> LiveOracle:
    if not assignment.worksheet:
        return LiveOracle(assignment, code)
    from .solution import SolutionOracle  # which a folder's class need not load

    return SolutionOracle(assignment, code, assignment.worksheet)


def suite(assignment: Assignment, oracle: Oracle, hidden: bool) -> Suite:
    if not assignment.worksheet:
        return Suite(assignment, oracle, hidden)
    from .cell_suite import CellSuite  # likewise

    return CellSuite(assignment, oracle, hidden)
