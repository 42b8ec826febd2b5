"""From each platform's download to its import file and hand-back.

What a platform does with an upload is modelled on its source (Canvas, Moodle) or its manual (Brightspace).
"""

import csv
import io
import re
import zipfile

import nbformat

from classroom.term import RIGHT, WORTH_40, WORTH_60, author, signed
from support import notebook


def lines(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def canvas_grades(path, assignments):
    """By assignment and user. Any other column would make a new assignment, and a blank would erase a grade."""
    header, *rows = lines(path)
    assert header[:2] == ["Student", "ID"]
    first = header.index("Section") + 1
    ids = [re.fullmatch(r".+ \((\d+)\)", title)[1] for title in header[first:]]
    assert set(ids) <= set(assignments)
    students = [row for row in rows if "Points Possible" not in row[0]]
    return {(id, row[1]): float(grade) for row in students for id, grade in zip(ids, row[first:], strict=True)}


def canvas_deliveries(archive, uploads):
    """What each user gets: the file's name, which is that of their own upload, and its contents."""

    def ids(name):
        parts = [part for part in name.split("_") if part != "LATE"]
        return tuple(parts[1:3] if parts[0] == "anon" else [part for part in parts if part.isdigit()][:2])

    uploads = {ids(name): name.split(f"_{ids(name)[-1]}_", 1)[1] for name in uploads}
    delivered = {}
    with zipfile.ZipFile(archive) as pages:
        for name in pages.namelist():
            if len(ids(name)) == 2 and ids(name) in uploads:
                assert ids(name)[0] not in delivered
                delivered[ids(name)[0]] = opened(uploads[ids(name)], pages.read(name))
    return delivered


def opened(name, content):
    """The text that a student reads, in the program that opens a file of this name."""
    match name.rpartition(".")[2].lower():
        case "ipynb":
            notebook = nbformat.reads(content.decode(), as_version=4)
            nbformat.validate(notebook)
            return "\n".join(cell.source for cell in notebook.cells)
        case "zip":
            return zipfile.ZipFile(io.BytesIO(content)).read("feedback.html").decode()
        case "py":
            assert all(line.startswith("#") for line in content.decode().splitlines())
        case "pdf":
            assert content.startswith(b"%PDF") and content.rstrip().endswith(b"%%EOF")
            return "a PDF"
    return content.decode()


def moodle_deliveries(pages, owners):
    """A folder's second part is a number of `owners`: a participant's or, for group work, a group's."""
    delivered = {}
    for name, page in pages.items():
        _, number, kind, plugin, *_ = name.split("/")[0].split("_", 4) + [""] * 3
        for participant in owners.get(number, ()) if (kind, plugin) == ("assignsubmission", "file") else ():
            assert participant not in delivered
            delivered[participant] = page
    return delivered


CANVAS_EXPORT = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (76),Homework 1 (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Garcia Lopez, Maria",102,103,maria,-A,4,,80
"Lee, Sam",103,102,sam1,A,5,,100
"Lee, Sam",104.0,9,sam2,A,3,,60
"Pdf, Only",105,10,pdf,A,3,7,60
"None, Handed",106,11,none,A,3,,60
"Text, Box",107,12,text,A,3,,60
Total,,,,,21,7,
"""


def test_canvas(course):
    files = {
        "garcialopezmaria_102_9001_powers.py": signed(RIGHT, "102"),
        "leesam_LATE_103_9002_powers-1.py": signed(WORTH_60, "103"),
        "lee_2_104_9003_powers.py": signed(WORTH_40, "104"),
        "lee_2_104_9004_notes.txt": "",
        "pdfonly_105_9005_powers.pdf": "%PDF-",
        "textbox_107_text.html": "<p>See my email</p>",
    }
    course.zip("in.zip", files)
    course.save({"export.csv": CANVAS_EXPORT, "hand.csv": "student,question,points\n106,total,50\n"})
    said = course.grade("in.zip", "--roster=export.csv", status=2)
    assert "no column for 'Powers'; say where the marks go with --column, which can be 'Quiz', 'Homework 1'" in said

    said = course.grade("in.zip", "--roster=export.csv", "--column=homework 1", "--adjustments=hand.csv", status=1)
    due = {("77", "102"): 20, ("77", "103"): 12, ("77", "104"): 8, ("77", "106"): 10}
    assert canvas_grades(course.out / "canvas-import.csv", ["76", "77"]) == due
    assert lines(course.out / "canvas-import.csv")[2][4] == "-A"
    assert len(course.table()) == 6
    delivered = canvas_deliveries(course.out / "handback.zip", [name.replace("lee_2", "lee") for name in files])
    assert delivered.pop("105") == "a PDF"
    totals = {user: re.search(r"Total: (\d+)", text)[1] for user, text in delivered.items()}
    assert totals == {"102": "100", "103": "60", "104": "40"}
    assert "pass them on yourself: None, Handed, Text, Box." in said

    course.grade("in.zip", status=1)  # the roster and the column are remembered
    assert canvas_grades(course.out / "canvas-import.csv", ["76", "77"]) == due


def test_canvas_feedback_opens_as_the_upload_would_even_in_an_anonymous_class(course):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("powers.py", signed(RIGHT, "zipped"))
    files = {
        "anon_aB3xZ_9001_powers.ipynb": notebook(WORTH_60),
        "anon_aB3xZ_9002_figure.png": "",
        "LATE_anon_12345_9003_Powers.PY": WORTH_40,
        "anon_zzzzz_9004_work.zip": inner.getvalue(),
        "anon_wwwww_9005_essay.docx": "",
    }
    course.zip("in.zip", files)
    said = course.grade("in.zip", status=1)
    delivered = canvas_deliveries(course.out / "handback.zip", files)
    assert delivered.keys() == {"aB3xZ", "12345", "zzzzz"}
    assert "Total: 60 / 100" in delivered["aB3xZ"] and "Total: 40 / 100" in delivered["12345"]
    assert author(delivered["zzzzz"]) == "zipped"
    assert "pass them on yourself: anon_wwwww." in said


def test_canvas_without_its_gradebook(course):
    course.zip("in.zip", {"leesam_11_901_powers.py": WORTH_60})
    assert "give the exported gradebook as --roster" in course.grade("in.zip", "--column=HW 1 (77)")
    assert canvas_grades(course.out / "canvas-import.csv", ["77"]) == {("77", "11"): 60}


def test_moodle_leaves_its_own_cells_as_they_were(course):
    worksheet = [
        ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade", "Last modified", "Feedback comments"],
        ["Participant 41", "Sam Lee", "a@example.edu", "", "10.00", "-", "- fix the sign"],
        ["Participant 42", "Sam Lee", "b@example.edu", "3.00", "10.00", "-", " =2\r\n+ more "],
        ["Participant 43", "Zoë O'Neil_Kim", "c@example.edu", "", "10.00", "-", ""],
        ["Participant 44", "Ann Kim", "d@example.edu", "2.00", "10.00", "-", "@home"],
    ]
    with (course.folder / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(worksheet)
    files = {
        "Sam Lee_41_assignsubmission_file/powers.py": signed(RIGHT, "41"),
        "Sam Lee_42_assignsubmission_file_/powers.py": signed(WORTH_60, "42"),
        "Zoë ONeil Kim_43_assignsubmission_file_powers.py": signed(WORTH_40, "43"),
    }
    course.zip("in.zip", files)
    course.save({"hand.csv": "student,question,points\n41,total,105\n"})
    course.grade("in.zip", "--roster=sheet.csv", "--adjustments=hand.csv")
    for row, grade in zip(worksheet[1:], ["10", "6", "4"], strict=False):  # Moodle would skip 10.5
        row[3] = grade
    assert lines(course.out / "moodle-import.csv") == worksheet
    delivered = moodle_deliveries(course.handback(), {id: [id] for id in ("41", "42", "43", "44")})
    assert {id: author(page) for id, page in delivered.items()} == {"41": "41", "42": "42", "43": "43"}


def test_moodle_groups(course):
    sheet = "ID,Nom complet,Adresse de courriel,Équipe,Note,Note maximale\n"
    for id, team in enumerate(["Lab 1: Team A", "Lab 1: Team A", "R&D", "R&D", "Idle"], 1):
        sheet += f"Participant{id},Sample {id},s{id}@example.edu,{team},,20\n"
    course.save({"sheet.csv": sheet, "hand.csv": "student,question,points,comment\nSample 4,cube,50,Private\n"})
    files = {
        "Lab 1 Team A_3_assignsubmission_file/powers.py": signed(RIGHT, "A"),
        "RD_1_assignsubmission_file/powers.py": signed(WORTH_60, "RD"),
    }
    course.zip("in.zip", files)
    groups = {"3": ["1", "2"], "1": ["3", "4"], "2": ["5"]}

    assert "give the grading worksheet" in course.grade("in.zip")
    assert not any("assignsubmission" in name for name in course.handback())

    assert "add --group-pages" in course.grade("in.zip", "--roster=sheet.csv")
    older_moodle = {id: [id] for id in "12345"}  # which reads every number as a participant's
    assert len(course.handback()) == 4 and not moodle_deliveries(course.handback(), older_moodle)

    course.grade("in.zip", "--group-pages")
    assert [row["Note"] for row in course.table("moodle-import.csv")] == ["20", "20", "12", "12", ""]
    delivered = moodle_deliveries(course.handback(), groups)
    assert {id: author(page) for id, page in delivered.items()} == {"1": "A", "2": "A", "3": "RD", "4": "RD"}
    assert not any("Sample" in page for page in delivered.values())

    said = course.grade("in.zip", "--adjustments=hand.csv")
    assert set(moodle_deliveries(course.handback(), groups)) == {"1", "2"}  # one page no longer suits both 3 and 4
    assert [name for name, page in course.handback().items() if "Private" in page] == ["Sample 4_4.html"]
    assert "pass them on yourself: Sample 3, Sample 4." in said


def test_brightspace(course):
    folders = {
        "old": "501-77 - Sam Lee - Mar 1, 2027 903 AM",
        "sam": "501-77 - Sam Lee - Mar 1, 2027 803 PM",
        "zoe": "502-77 - Zoë Smith - Jones - Mar 2, 2027 12_30 AM",
        "ann": "503-77 - Ann Kim - Mar 1, 2027 8:03 PM",
    }
    code = {"old": WORTH_40, "sam": RIGHT, "zoe": RIGHT, "ann": WORTH_60}
    files = {f"{folders[who]}/powers.py": signed(code[who], who) for who in folders}
    course.zip("in.zip", files | {"index.html": ""})
    export = "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
    export += "Powers Points Grade <Numeric MaxPoints:50 Weight:10>,End-of-Line Indicator\n"
    export += "#001,#slee,Lee,Sam,1,,#\n#002,#zsj,Smith - Jones,Zoë,2,,#\n"
    export += "#003,#akim1,Kim,Ann,3,,#\n#004,#akim2,Kim,Ann,4,,#\n"
    course.save({"export.csv": export})
    said = course.grade("in.zip", "--roster=export.csv")
    imported = [
        ["OrgDefinedId", "Username", "Powers Points Grade", "End-of-Line Indicator"],
        ["#001", "#slee", "50", "#"],
        ["#002", "#zsj", "45", "#"],  # a day late
    ]
    assert lines(course.out / "brightspace-import.csv") == imported
    assert "Ann Kim_503: Not matched to the roster, as several people" in said
    pages = {name.split("/")[0]: author(page) for name, page in course.handback().items()}
    assert pages == {folders[who]: who for who in ("sam", "zoe", "ann")}

    numbers = ["User ID", "", "", "", "503"]
    course.save({"export.csv": "\n".join(map(",".join, zip(export.splitlines(), numbers, strict=True)))})
    course.grade("in.zip")
    assert lines(course.out / "brightspace-import.csv") == [*imported, ["#004", "#akim2", "30", "#"]]


def test_brightspace_student_numbers_tell_namesakes_apart(course):
    folders = {"N01": "501-77 - N01 - Ann Kim- Mar 1, 2027 803 AM", "N02": "502-77 - N02 - Ann Kim- Mar 1, 2027 903 AM"}
    course.zip("in.zip", {f"{folders['N01']}/powers.py": RIGHT, f"{folders['N02']}/powers.py": WORTH_60})
    export = "OrgDefinedId,Last Name,First Name,Powers Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n"
    course.save({"export.csv": f"{export}#N02,Kim,Ann,,#\n#N01,Kim,Ann,,#\n"})
    course.grade("in.zip", "--roster=export.csv")
    assert lines(course.out / "brightspace-import.csv")[1:] == [["#N02", "60", "#"], ["#N01", "100", "#"]]
    assert [row["student"] for row in course.table()] == ["Ann Kim", "Ann Kim"]
    assert {name.split("/")[0] for name in course.handback()} == set(folders.values())


def test_gradescope_blackboard_and_plain_files_get_plain_names(course):
    records = "s1:\n  :submitters:\n  - :name: Ann\n    :sid: '1'\n  - :name: Kim\n    :sid: '2'\n"
    course.zip("a.zip", {"submission_metadata.yml": records, "s1/powers.py": signed(RIGHT, "s1")})
    course.zip("b.zip", {"HW_slee_attempt_2027-03-01-09-00-00_powers.py": signed(WORTH_60, "slee")})
    course.save({"zoe.py": signed(WORTH_40, "zoe")})
    course.grade("a.zip", "b.zip", "zoe.py")
    pages = course.handback()
    assert {name: author(page) for name, page in pages.items()} == {
        "Ann_1.html": "s1",
        "Kim_2.html": "s1",
        "slee.html": "slee",
        "zoe.html": "zoe",
    }
    assert pages["zoe.html"] == (course.out / "zoe/feedback.html").read_text(encoding="utf-8")
    assert "Kim" not in pages["Ann_1.html"]
