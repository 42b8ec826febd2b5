"""Who is who: students, their attempts, rosters and staff's sheets."""

from .directory import Directory
from .names import letters, words
from .roster import ROSTER_TITLES, people_on
from .student import Members, Student, Submission

__all__ = ["ROSTER_TITLES", "Directory", "Members", "Student", "Submission", "letters", "people_on", "words"]
