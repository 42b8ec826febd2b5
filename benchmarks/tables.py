"""A course of one question, whose check sends a DataFrame of a chosen size to the student and gets one back."""

from pathlib import Path

_ANSWER = """def scaled(table):
    return table.assign(wait=table["wait"] / table.groupby("stop")["wait"].transform("mean"))
"""
_CHECK = """import pandas as pd
from gradescope_utils.autograder_utils.decorators import weight


@weight(50)
def test_scaled(agree, rng):
    stops = rng.choice(["north", "south", "market"], {rows})
    agree.scaled(pd.DataFrame(dict(stop=stops, wait=rng.exponential(3, {rows}), day=rng.randint(7, size={rows}))))
"""


def write_course(folder: Path, rows: int) -> Path:
    """Gives the path of a right answer to its assignment, which is called `table`."""
    files = {
        "assignments/table/assignment.toml": 'title = "Table"\nseed = 1\npackages = ["pandas"]\n[questions.scaled]',
        "assignments/table/test_visible.py": _CHECK.format(rows=5),
        "assignments/table/test_hidden.py": _CHECK.format(rows=rows),
        "reference/table.py": _ANSWER,
        "work/table.py": _ANSWER,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "work" / "table.py"
