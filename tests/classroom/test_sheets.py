"""Adjustments and rosters as spreadsheets save them, and CSV that is safe to open."""

import csv
import io
import random

import pytest

from mlegrade.classroom import adjustments, download, sheets
from mlegrade.classroom.roster import Roster
from mlegrade.classroom.students import Student, Submission
from mlegrade.errors import UsageError
from mlegrade.results import Adjustment

HEADER = "student,question,points,comment\n"


@pytest.fixture
def sheet(tmp_path):
    def save(content):
        (tmp_path / "sheet.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "sheet.csv"

    return save


@pytest.fixture
def adjust(sheet):
    def apply(content):
        students = [Student("Zoë O'Neil", "0012", "zoe@example.edu"), Student("Sam Lee", "7"), Student("Sam Lee", "8")]
        download.name_folders(students, [])
        adjustments.assign(sheet(content), students, ["log_likelihood", "mle"])
        return {student.id: student.adjustments for student in students if student.adjustments}

    return apply


@pytest.mark.parametrize(
    "content",
    [
        HEADER + 'Zoë O\'Neil,log_likelihood,7.5,"Close, well done"',
        "\ufeffStudent;Question;Points;Comment\r\n12;log_likelihood;7,5;Close, well done\r\n;;;\r\n",
        *((HEADER + 'Zoë O’Neil,log_likelihood,7.5,"Close, well done"').encode(code) for code in ("cp1252", "utf-16")),
        "sep=;\nstudent;question;points;comment\nZOE@example.edu;log_likelihood;7,50;Close, well done",
        "Week 3\n\n\tComments\tPOINTS \tQuestion\tStudent\n\n\tClose, well done\t7.5\tLog likelihood\tO’Neil, Zoe",
        'student, question, points, comment,\r"0012", log_likelihood , 7.5, "Close, well done",,\r7,mle,,',
    ],
)
def test_adjustments_as_they_are_saved(adjust, content):
    assert adjust(content) == {"0012": [Adjustment("log_likelihood", 7.5, "Close, well done")]}


def test_the_total_and_comments_alone(adjust):
    assert adjust(HEADER + "7,Total,90,\n8,,,See me\nSam Lee_8,mle,0") == {
        "7": [Adjustment("", 90)],
        "8": [Adjustment("", None, "See me"), Adjustment("mle", 0)],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "\nKim,mle,1,", "row 3: there is no student 'Kim'"),
        (HEADER + ",mle,1,", "row 2: there is no student ''"),
        (HEADER + "Sam Lee,mle,1,", "row 2: .* write 'Sam Lee_7' or 'Sam Lee_8'"),
        (HEADER + "7,map,1,", "row 2: there is no question 'map'"),
        (HEADER + "7,,1,", "row 2: the question is empty"),
        (HEADER + "7,mle,1,\nSam Lee_7,MLE,2,", "row 3: row 2 is also about mle"),
        (HEADER + "7,mle,1,Good, but late", "row 2: it has more cells"),
        (HEADER + '7,mle,1,"Good\n8,mle,2,', "row 2: a quotation mark"),
        *((HEADER + f'7,mle,"{points}",', "row 2: .* is not a mark") for points in ["-2", "+2", "nan", "7/9", "1,000"]),
        ("7,mle,1,", "needs one column 'student'"),
        ("student,question,points,points\n", "needs one column 'points'"),
        (b"PK\x03\x04\x14\x00\x06\x00", "not a CSV file"),
    ],
)
def test_a_wrong_adjustment_names_its_row_and_cause(adjust, content, message):
    with pytest.raises(UsageError, match=message):
        adjust(content)


def enrolled(path, *students):
    submissions = [Submission([student], {}) for student in students]
    return [
        (student.name, student.id, "missing" if each.members is None else " ".join(student.attention))
        for each in Roster(path, submissions).enrol(submissions)
        for student in each.students
    ]


def test_a_roster_matches_by_email_id_or_name(sheet):
    roster = (
        "Section A\nLast name;First name;SID;E-mail\nLee;Sam;7;a@x\nLee;Sam;8;b@x\nNeil;Zoë;9;zn@x\nKim;Ann;10;c@x\n"
    )
    students = Student("S. Lee", email="B@x"), Student("neil_zoe"), Student("010"), Student("Sam Lee"), Student("Guest")
    assert enrolled(sheet(roster + "Kim;Ann;10;c@x"), *students) == [
        ("Sam Lee", "8", ""),
        ("Zoë Neil", "9", ""),
        ("Ann Kim", "10", ""),
        ("Sam Lee", "", "Not matched to the roster, as several people or submissions fit."),
        ("Guest", "", "Not on the roster."),
        ("Sam Lee", "7", "missing"),
    ]


def test_a_namesake_does_not_take_anothers_row(sheet):
    students = Student("Sam Lee", "99"), Student("Sam Lee", "7")
    assert enrolled(sheet("name,id\nSam Lee,7"), *students) == [
        ("Sam Lee", "99", "Not on the roster."),
        ("Sam Lee", "7", ""),
    ]


def test_a_gradebook_from_canvas_is_a_roster(sheet):
    roster = 'Student,ID,SIS User ID,Section\n    Points Possible,,,\n"Lee, Sam",101,102,A\n"Kim, Ann",102,555,A\n'
    assert enrolled(sheet(roster), Student("kimann", "102", platform="canvas")) == [
        ("Kim, Ann", "102", ""),
        ("Lee, Sam", "101", "missing"),
    ]


def test_a_roster_with_other_ids_matches_by_name(sheet):
    students = Student("leesam", "1", platform="canvas"), Student("Ann Kim", "7", platform="moodle")
    assert enrolled(sheet("name,id\nSam Lee,7\nAnn Kim,8"), *students) == [("Sam Lee", "1", ""), ("Ann Kim", "7", "")]


def test_an_id_that_belongs_to_another_name_is_flagged(sheet):
    [(_, _, attention)] = enrolled(sheet("name,id\nAnn Kim,7"), Student("leesam", "7", platform="canvas"))
    assert "calls this student leesam" in attention


def test_a_moodle_group_is_shared_by_its_members(sheet):
    worksheet = "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n"
    worksheet += "Participant 1,Sam,s@x,Team A,,10\nParticipant 2,Ann,a@x,Team A,,10\nParticipant 3,Kim,k@x,B,,10\n"
    assert enrolled(sheet(worksheet), Student("Team A", "3", platform="moodle")) == [
        ("Sam", "1", ""),
        ("Ann", "2", ""),
        ("Kim", "3", "missing"),
    ]


def test_a_moodle_worksheet_that_has_been_rearranged(sheet):
    worksheet = "Maximum Grade;Full name;Identifier;Grade\n10,00;Sam;Participant 1;\n10;Sam;Participant 2;\n20;Total;;"
    student = Student("Sam", "2", platform="moodle")
    assert enrolled(sheet(worksheet), student) == [("Sam", "2", ""), ("Sam", "1", "missing")]
    with pytest.raises(UsageError, match="Maximum Grade"):
        enrolled(sheet(worksheet.replace("10,00", "Pass")), student)


def test_no_text_becomes_a_formula_whatever_the_separator():
    rng = random.Random(2)
    cells = [
        ["".join(rng.choices(["=A", "+A", "-A", "@A", *' \t\r\n;,"a'], k=5)) for _ in range(3)] for _ in range(500)
    ]
    text = sheets.write(cells).decode("utf-8-sig")
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row), row
