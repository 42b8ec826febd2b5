"""format_1.zip is a course with five results folders, as the release with a store in format 1 wrote them.

Only the paths of the sheets in each store were changed, to lie under /home/staff/course.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

from classroom.samples import table
from classroom.term import Course
from mlegrade.classroom.folder import opened
from mlegrade.classroom.publish import publish
from mlegrade.errors import UsageError

COMMENTS = {"canvas": {"Sample B_12": "Nearly", "Sample C_13": "On paper", "guest": "Well done"}}


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path / "course")
    return Course(tmp_path / "course")


def marks(out):
    """Everything in the gradebook and the import files, but for the wording of what needs a person."""
    sheets = {path.name: table(path) for path in [out / "gradebook.csv", *out.glob("*-import.csv")]}
    for row in sheets["gradebook.csv"]:
        row.pop("attention", None)
    return sheets


@pytest.mark.parametrize("name", ["canvas", "moodle", "gradescope", "blackboard", "plain"])
def test_it_is_published_and_regraded_with_the_same_marks_and_adjustments(course, name):
    out = course.folder / "results" / name
    before = marks(out)
    with opened(out) as folder:
        publish(folder)
    assert marks(out) == before
    assert "No marks moved" in course.grade(name, out=out)
    assert marks(out) == before
    for student, comment in COMMENTS.get(name, {}).items():
        assert comment in (out / student / "feedback.html").read_text(encoding="utf-8")


def test_a_latecomer_alone_is_added_and_the_rest_are_named_as_outdated(course):
    course.out = course.folder / "results/canvas"
    before = course.scores()
    course.save({"fsample_16_906_powers.py": ""})
    said = course.grade("fsample_16_906_powers.py", out=course.out, status=1)
    assert course.scores().items() > before.items()
    assert "not in this run:\n  guest, Sample A, Sample B, Sample C\n" in said


def test_a_sheet_that_is_gone_or_in_doubt_is_asked_for(course):
    out, sheet = course.folder / "results/plain", course.folder / "sheets/plain.csv"
    (course.folder / "plain.csv").write_text("student,question,points\n")
    with pytest.raises(UsageError, match=r"could now be .* with --adjustments"), opened(out):
        pass
    shutil.move(sheet, course.folder / "mine.csv")
    (course.folder / "plain.csv").unlink()
    assert "plain.csv, which is gone" in course.grade("plain", out=out, status=2)
    assert "No marks moved" in course.grade("plain", "--adjustments=mine.csv", out=out)
