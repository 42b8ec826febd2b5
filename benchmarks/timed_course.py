"""The course that is timed: the built-in one, and `curve`, which is `coin` with a plot question added."""

import atexit
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

ROOT = Path(__file__).resolve().parents[1]
DRAW_LIKELIHOOD = """def draw_likelihood(flips):
    thetas = np.linspace(0, 1, 101)
    ax = plt.subplots()[1]
    ax.plot(thetas, thetas ** np.sum(flips) * (1 - thetas) ** np.sum(1 - flips))
    ax.set_xlabel("theta")
    return ax"""
_CHECK = "\n\n@weight(5)\ndef test_draw_likelihood_{}(agree, rng):\n    agree.draw_likelihood({})\n"
_ADDED = {
    "assignments/curve/assignment.toml": "\n[questions.draw_likelihood]\n",
    "assignments/curve/handout.md": "\nDraw the likelihood, and label its x-axis.\n\n{{draw_likelihood}}\n",
    "assignments/curve/test_visible.py": "\nimport numpy as np" + _CHECK.format("short", "np.array([1, 0, 1])"),
    "assignments/curve/test_hidden.py": _CHECK.format("long", "rng.randint(2, size=20)"),
    "reference/curve.py": f"\nimport matplotlib.pyplot as plt\n\n\n{DRAW_LIKELIHOOD}\n",
    "reference/mistakes/curve.py": "",
}


@cache
def timed_course() -> Path:
    folder = Path(mkdtemp(prefix="mlegrade-course-"))
    atexit.register(shutil.rmtree, folder)
    for part in ("assignments", "reference"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copytree(folder / "assignments" / "coin", folder / "assignments" / "curve")
    for name, text in _ADDED.items():
        (folder / name).write_text((ROOT / name.replace("curve", "coin")).read_text("utf-8") + text, "utf-8")
    return folder
