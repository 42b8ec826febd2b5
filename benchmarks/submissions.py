"""Sample students' notebooks for the coin assignment, each with the questions that it gets wrong."""

import ast
import base64
import json
import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
Kind = Literal["plain", "plotting", "scipy"]
Cell = dict[str, Any]

_SOLUTION = (ROOT / "reference" / "answers" / "coin_numpy.py").read_text(encoding="utf-8")
_PROSE = (ROOT / "assignments" / "coin" / "handout.md").read_text(encoding="utf-8").split("\n\n")
_ANSWERS = {
    getattr(node, "name", "") or text.partition(" ")[0]: text
    for node in ast.parse(_SOLUTION).body
    if isinstance(node, ast.FunctionDef | ast.Assign) and (text := ast.get_source_segment(_SOLUTION, node))
}
_WITH_SCIPY = {
    "likelihood": "def likelihood(theta, flips):\n    return np.prod(stats.bernoulli.pmf(flips, theta))",
    "log_likelihood": "def log_likelihood(theta, flips):\n    return np.sum(stats.bernoulli.logpmf(flips, theta))",
}
# Each fails every check of its question.
_MISTAKES = {
    "likelihood": (r"return (.*)", r"return 1 - \1"),
    "log_likelihood": (r"return (.*)", r"return -(\1)"),
    "gradient": (r"theta - \(n", "theta + (n + 1"),
    "second_derivative": (r"return (.*)", r"return (\1) / n / 2"),
    "gradient_ascent": (r"range\(n_steps\)", "range(n_steps + 1)"),
}
_PLOT = """grid = np.linspace(0.01, 0.99, 99)
table = pd.DataFrame({"theta": grid, "likelihood": [likelihood(theta, flips) for theta in grid]})
plt.plot(table["theta"], table["likelihood"])
plt.show()"""


class Submission(NamedTuple):
    student: str
    cells: list[Cell]
    wrong: str = ""

    def save(self, path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook(self.cells), encoding="utf-8")
        return path

    def plus(self, cells: Iterable[Cell]) -> "Submission":
        return self._replace(cells=[*self.cells, *cells])


def code(source: str, picture_bytes: int = 0) -> Cell:
    picture = base64.b64encode(random.Random(source).randbytes(picture_bytes * 3 // 4)).decode()
    outputs = [{"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}] if picture else []
    return {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": outputs, "source": source}


def notebook(cells: list[Cell]) -> str:
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    numbered = [cell | {"id": f"cell-{index}"} for index, cell in enumerate(cells)]
    return json.dumps({"cells": numbered, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def submission(number: int = 0, kind: Kind = "plain", wrong: str = "", endless: bool = False) -> Submission:
    """No code cell is the same for two numbers, so that nothing is gained by remembering one."""
    answers = _ANSWERS | (_WITH_SCIPY if kind == "scipy" else {})
    if wrong:
        answers[wrong] = re.sub(*_MISTAKES[wrong], answers[wrong])
    if endless:
        wrong = "gradient_ascent"
        answers[wrong] = answers[wrong].replace("for _ in range(n_steps)", "while n_steps >= 0")
    imports = {
        "plain": "import numpy as np",
        "plotting": "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd",
        "scipy": "import numpy as np\nfrom scipy import stats",
    }
    trial = f'flips = parse_flips("HT{"H" * (number % 7)}")\nprint(mle(flips), log_likelihood(0.4, flips))'
    cells = []
    for index, source in enumerate([imports[kind], *answers.values(), trial]):
        prose = "\n\n".join(_PROSE[3 * index : 3 * index + 3])
        cells += [{"cell_type": "markdown", "metadata": {}, "source": prose}, code(f"{source}\n# sample {number}")]
    if kind == "plotting":
        cells.append(code(f"{_PLOT}\n# sample {number}", picture_bytes=30_000))
    return Submission(f"sample{number:04}", cells, wrong)


def whole_class(size: int, kind: Kind = "plain") -> list[Submission]:
    """Every third has a mistake, so the start of the list is a fair sample."""
    mistakes = list(_MISTAKES)
    return [submission(n, kind, mistakes[n // 3 % len(mistakes)] if n % 3 == 1 else "") for n in range(size)]
