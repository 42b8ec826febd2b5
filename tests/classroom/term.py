"""A course in which tests run the command, and answers that earn different marks."""

import html
import re
import zipfile

from classroom.samples import table, unpacked, zipped
from small_course import RIGHT
from support import mlegrade

WORTH_60 = RIGHT.replace("x ** 3", "abs(x) ** 3")
WORTH_40 = RIGHT.replace("x ** 3", "0")


def signed(code, author):
    """Their page shows their code, and so whose it is."""
    return f"{code}\n# written by {author}.\n"


def author(page):
    [name] = set(re.findall(r"# written by (.+?)\.", html.unescape(page)))
    return name


class Course:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def save(self, files):
        unpacked(self.folder, files)

    def zip(self, name, files):
        zipped(self.folder / name, files)

    def run(self, *arguments, status=0):
        done = mlegrade(*arguments, cwd=self.folder)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status == 2 else done.stdout

    def grade(self, *arguments, status=0, out="out"):
        return self.run("grade", "powers", *arguments, "--jobs=1", "--out", out, status=status)

    def table(self, name="gradebook.csv"):
        return table(self.out / name)

    def scores(self):
        rows = self.table()
        assert len({row["student"] for row in rows}) == len(rows)
        return {row["student"]: row["score"] for row in rows}

    def handback(self):
        with zipfile.ZipFile(self.out / "handback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}
