import pytest

import small_course
from classroom.term import Course


@pytest.fixture
def course(tmp_path):
    """A small course with a late rule, in which to run the command."""
    small_course.write(tmp_path / "course", "[late]\npercent_per_day = 10\ndue = 2027-03-01T23:59:00-08:00")
    return Course(tmp_path / "course")
