"""What the built-in checks owe to students, beyond what `mlegrade verify` proves of any assignment."""

import pytest

from mlegrade import assignment as assignments
from support import ROOT, solution

NAMES = ["basics", "coin", "logistic", "regression"]


def lost(report):
    return {outcome.title for outcome in report.outcomes if outcome.score < outcome.max_score}


def outline(name):
    return assignments.load(ROOT / "assignments" / name).outline


@pytest.mark.parametrize("name", NAMES)
def test_points_come_to_100_and_at_most_30_percent_of_a_question_is_visible(grade, name):
    report = grade(solution(name), name)
    assert report.score == report.max_score == 100
    for mark in report.marks():
        visible = sum(outcome.max_score for outcome in mark.outcomes if outcome.visibility == "visible")
        assert visible <= (0 if outline(name)[mark.question] is None else 0.3 * mark.max_score)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", ["0", "None", "1", "args[-3]"])  # the last is a loop's start
def test_an_answer_that_works_nothing_out_earns_nothing(grade, name, value):
    lines = [
        f"{question} = {value}" if parameters is None else f"def {question}(*args):\n    return [{value}][0]"
        for question, parameters in outline(name).items()
    ]
    assert grade("\n".join(lines), name).score == 0


LIBERTIES = {
    "basics": """
def log_of_product(xs): return np.log(xs + EPS).sum()
def joint_probability(ps): return np.exp(np.log(np.clip(ps, EPS, 1)).sum())
def normal_log_pdf(x, mu, v): return -np.log(2 * np.pi * v + EPS) / 2 - (x - mu)**2 / (2 * v + EPS)
""",
    "coin": """
def log_likelihood(t, x): return np.sum(x * np.log(t + EPS) + (1 - x) * np.log(1 - t + EPS))
def likelihood(t, x): return np.exp(log_likelihood(np.clip(t, EPS, 1 - EPS), x))
def gradient(t, x): return np.sum(x / (t + EPS) - (1 - x) / (1 - t + EPS))
def mle(x): return np.clip(x.mean(), EPS, 1 - EPS)
""",
    "logistic": """
def sigmoid(z): return 1 / (1 + np.exp(-np.clip(z, -500, 500)))
def log_likelihood(w, X, y):
    p = sigmoid(X @ w)
    return np.sum(y * np.log(p + EPS) + (1 - y) * np.log(1 - p + EPS))
def likelihood(w, X, y): return np.exp(log_likelihood(w, X, y))
""",
    "regression": """
def log_likelihood(w, X, y, v): return np.log(np.exp(-(y - X @ w)**2 / 2 / v) / np.sqrt(2 * np.pi * v) + EPS).sum()
def likelihood(w, X, y, v): return np.exp(log_likelihood(w, X, y, v))
def mle(X, y): return np.linalg.solve(X.T @ X + EPS * np.eye(len(X.T)), X.T @ y)
""",
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("epsilon", [1e-8, 1e-15])
def test_epsilons_and_clipping_earn_everything(grade, name, epsilon):
    assert lost(grade(f"{solution(name)}\nEPS = {epsilon}\n{LIBERTIES[name]}", name)) == set()


@pytest.mark.parametrize("log", ["np.log({})", "math.log({})", "np.log({} + 1e-9)"])
@pytest.mark.parametrize(
    ("name", "question", "helper"),
    [
        ("basics", "log_of_product", "np.prod"),
        ("basics", "normal_log_pdf", "normal_pdf"),
        ("coin", "log_likelihood", "likelihood"),
        ("regression", "log_likelihood", "likelihood"),
    ],
)
def test_the_log_of_a_tiny_number_loses_only_the_stability_check(grade, name, question, helper, log):
    answer = f"import math\ndef {question}(*args): return {log.format(f'{helper}(*args)')}"
    (failed,) = [each for each in grade(solution(name) + answer, name).outcomes if each.verdict != "passed"]
    assert "stays finite" in failed.title
    assert failed.diagnosis.id == "underflow"


@pytest.mark.parametrize(
    "terms",
    ["y * z - np.log(1 + np.exp(z))", "y * np.log(p) + (1 - y) * np.log(1 - p)", "np.log(np.where(y, p, 1 - p))"],
)
def test_overflow_in_the_logistic_log_likelihood_loses_only_stability_checks(grade, terms):
    answer = f"def log_likelihood(w, X, y):\n    z = X @ w\n    p = sigmoid(z)\n    return np.sum({terms})"
    failed = [each for each in grade(solution("logistic") + answer, "logistic").outcomes if each.verdict != "passed"]
    assert {("stays finite" in each.title, each.diagnosis.id) for each in failed} == {(True, "overflow")}


@pytest.mark.parametrize(
    ("sample", "score", "mistakes"),
    [
        ("right.py", 100, set()),
        ("messy.ipynb", 100, set()),
        ("negated.ipynb", 82, {"negated"}),
        ("wrong_gradient.py", 84, {"tails-sign"}),
        ("misspelt.ipynb", 82, set()),
        ("unfinished.py", 41, {"underflow", "printed"}),
    ],
)
def test_each_example_shows_what_it_says(grade, sample, score, mistakes):
    report = grade({sample: (ROOT / f"examples/coin/sample_{sample}").read_bytes()})
    assert report.score == score
    assert {outcome.diagnosis.id for outcome in report.outcomes if outcome.diagnosis} == mistakes
