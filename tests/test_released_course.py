"""course_0_1.zip has `coin` and its example class as release 0.1.0 had them, with the marks that it gave."""

import csv
import zipfile
from pathlib import Path

from support import mlegrade


def marks(gradebook):
    rows = csv.DictReader(gradebook.read_text("utf-8-sig").splitlines())
    return [{title: cell for title, cell in row.items() if title != "attention"} for row in rows]


def test_a_course_from_the_first_release_gives_the_same_marks_and_still_builds(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("samples") / "course_0_1.zip").extractall(tmp_path)
    assert "builds_on" in (tmp_path / "assignments/coin/assignment.toml").read_text("utf-8")
    assert mlegrade("grade", "coin", "class", "--out", "results", cwd=tmp_path).returncode == 0
    assert marks(tmp_path / "results/gradebook.csv") == marks(tmp_path / "gradebook.csv")
    built = mlegrade("build", "coin", "--out", "build", cwd=tmp_path)
    assert built.returncode == 0, built.stdout + built.stderr
