"""Right answers among code that reuses their names, reaches into their classes, or only shows things."""

import pytest

from support import ROOT, changed, lost, notebook, said

WRITTEN = {"good_fit"}
ARRIVALS = (ROOT / "reference/answers/arrivals_loops.py").read_text("utf-8")


@pytest.mark.parametrize("later", ["mean = 0.5", "from statistics import median as mean", "def mean(x): return 0"])
def test_a_name_from_a_star_import_may_be_reused(grade, later):
    work = notebook(changed(mle=""), "from numpy import *", "def mle(f):\n    return mean(f)", "check('mle')", later)
    assert "mle" not in lost(grade({"coin.ipynb": work}))


SOLVER = """
class Solver:
    def __init__(self, rate):
        self.rate = rate
    def slope(self, theta, flips):
        return gradient(theta, flips)
    def solve(self, flips):
        return root(flips)

def root(flips):
    from scipy.optimize import brentq
    return brentq(gradient, 1e-9, 1 - 1e-9, args=(flips,))

def gradient_ascent(f, t, s, n):
    for _ in range(n):
        t += s * Solver(1).slope(t, f)
    return {}
"""


def test_a_shortcut_counts_only_in_a_method_that_the_answer_reaches(grade):
    assert not lost(grade(changed(gradient_ascent=SOLVER.format("t"))))
    report = grade(changed(gradient_ascent=SOLVER.format("t if n < 9 else Solver(1).solve(f)")))
    assert "asks you not to use `scipy.optimize`" in said(report, "gradient_ascent")


@pytest.mark.parametrize("attach", ["Exponential.gradient = slope", "setattr(Exponential, 'gradient', slope)"])
def test_a_method_may_be_attached_over_a_stub(grade, attach):
    stubbed = ARRIVALS.replace("    def gradient(", "    def gradient(self, waits):\n        ...\n    def old(")
    work = f"{stubbed}\ndef slope(self, w):\n    return len(w) / self.rate - sum(w)\n{attach}"
    assert lost(grade(work, "arrivals")) == WRITTEN
    assert lost(grade(stubbed, "arrivals")) == {"Exponential.gradient", *WRITTEN}


@pytest.mark.parametrize(
    ("later", "gone"),
    [
        ("for g in (1, 2):\n    estimate = 1 / np.mean(g)\n    print(estimate)", set()),
        ("estimate = 0.5", set()),
        ("estimate = 'T' + '/n'", {"estimate"}),
        ("other = 'T/n'\nestimate = other", {"estimate"}),
        ("estimate = estimate.replace('n', '2')", {"estimate"}),
    ],
)
def test_a_number_does_not_replace_a_formula_and_other_text_does(grade, later, gone):
    assert lost(grade(f"{ARRIVALS}\n{later}", "arrivals")) == gone | WRITTEN


PATH = """import matplotlib.pyplot as plt
def gradient_ascent(f, t, s, n):
    path = []
    for _ in range(n):
        t += s * gradient(t, f)
        path.append(t)
    {}
    return t"""


@pytest.mark.parametrize("line", ["print(path[-1])", "plt.title(f'{path[n]}')", "ax = plt.gca(); ax.plot(path[n])"])
def test_a_line_that_only_shows_something_may_fail(grade, line):
    assert not lost(grade(changed(gradient_ascent=PATH.format(line))))


def test_any_other_line_may_not(grade):
    report = grade(changed(gradient_ascent=PATH.format("path.append(path[n])")))
    assert lost(report) == {"gradient_ascent"}
    assert "path.append(path[n])" in said(report, "gradient_ascent")


def test_a_method_without_self_is_shown_as_it_was_written(grade):
    report = grade(ARRIVALS.replace("def gradient(self, ", "def gradient("), "arrivals")
    assert "`Exponential.gradient(self, waits)`, but yours is `Exponential.gradient(waits" in said(
        report, "Exponential.gradient"
    )
