import pytest

from support import changed, lost, said

RIGHT = {
    "epsilon": "def log_likelihood(t, f):\n return np.sum(f * np.log(t + 1e-12) + (1 - f) * np.log(1 - t + 1e-12))",
    "clipped": "def log_likelihood(t, f):\n t = np.clip(t, 1e-9, 1 - 1e-9)\n return sum(np.log(np.where(f, t, 1-t)))",
    "lambda": "log_likelihood = lambda p, xs: np.log(np.where(xs, p, 1 - p)).sum()",
    "defaults": "def log_likelihood(p, xs, base=None, *, why=1):\n return np.log(np.where(xs, p, 1 - p)).sum()",
    "noisy": "def log_likelihood(p, xs):\n print(1 / np.zeros(1))\n return [np.log(np.where(xs, p, 1 - p)).sum()]",
    "decorated": "import functools\n@functools.singledispatch\ndef log_likelihood(p, xs):\n"
    " return np.log(np.where(xs, p, 1 - p)).sum(keepdims=True)",
    "scipy": "def log_likelihood(p, xs):\n from scipy.special import xlogy\n"
    " return sum(xlogy(xs, p) + xlogy(1 - xs, 1 - p))",
}


@pytest.mark.parametrize("way", RIGHT)
def test_any_correct_way_earns_full_marks(grade, way):
    report = grade(changed(log_likelihood=RIGHT[way]))
    assert report.score == 100
    assert not any(outcome.diagnosis or outcome.failure for outcome in report.outcomes)


def test_an_update_in_place_earns_full_marks_and_a_note(grade):
    loop = """
    def gradient_ascent(X, y, variance, w, step_size, n_steps):
        for _ in range(n_steps):
            w += step_size * gradient(w, X, y, variance)
        return w
    """
    report = grade(changed("regression", gradient_ascent=loop), "regression")
    assert report.score == 100
    assert "changes `w0` in place" in said(report, "gradient_ascent")


def test_stability_costs_only_its_own_check(grade):
    report = grade(changed(log_likelihood="def log_likelihood(t, f):\n return np.log(likelihood(t, f))"))
    (failed,) = [outcome for outcome in report.outcomes if outcome.verdict != "passed"]
    assert "stays finite" in failed.title
    assert failed.diagnosis


def test_a_failure_shows_the_call_and_both_values(grade):
    report = grade(changed(likelihood="def likelihood(t, f):\n print('t is', t)\n return t * np.sin(sum(f) * t)"))
    outcome = next(each for each in report.outcomes if each.failure)
    assert outcome.failure.call == "likelihood(theta=0.3, flips=np.array([1, 0, 1, 1, 0]))"
    assert (outcome.failure.got, outcome.failure.expected) == ("0.23499807", "0.01323")
    assert outcome.failure.printed == "t is 0.3\n"
    assert outcome.diagnosis is None
    assert lost(report) == {"likelihood"}


def test_the_visible_check_of_a_variable_shows_no_answer(grade):
    report = grade(changed(theta_hat_five="theta_hat_five = 0.4", theta_hat_fifty="theta_hat_fifty = 'a'"))
    five, fifty = (each for each in report.outcomes if "theta_hat" in each.question and each.visibility == "visible")
    assert (five.verdict, five.max_score) == ("passed", 0)
    assert (fifty.verdict, fifty.failure.expected) == ("failed", "one number")
    assert lost(report) == {"theta_hat_five", "theta_hat_fifty"}


@pytest.mark.parametrize(
    "how", ["import scipy.optimize as o\ngo = o.brentq", "from scipy.optimize import brentq as go"]
)
def test_a_forbidden_shortcut_loses_its_question_and_says_so(grade, how):
    loop = f"{how}\ndef gradient_ascent(f, t, s, n):\n go(np.sin, -1, 1)\n"
    loop += " for _ in range(n):\n  t += s * gradient(t, f)\n return t"
    report = grade(changed(gradient_ascent=loop))
    assert lost(report) == {"gradient_ascent"}
    assert "not to use `scipy.optimize`" in said(report, "gradient_ascent")


def test_a_value_that_was_left_half_made_shows_the_failure(grade):
    climb = "t = 0.5\nfor step in (0.05, '0.05'):\n    t += step\ntheta_hat_five = t"
    told = said(grade(changed(theta_hat_five=climb)), "theta_hat_five")
    assert "depends on a statement that failed" in told
    assert "t += step" in told


@pytest.mark.parametrize("total", ["np.nan_to_num(t, neginf=0).sum()", "t[abs(z) < 100].sum()", "np.nansum(t * 0 + t)"])
def test_dropping_the_terms_that_overflow_is_not_stability(grade, total):
    wrong = f"def log_likelihood(w, X, y):\n z = X @ w\n t = y * z - np.log(1 + np.exp(z))\n return {total}"
    assert lost(grade(changed("logistic", log_likelihood=wrong), "logistic")) == {"log_likelihood"}


def test_an_import_on_a_broken_line_is_named_as_the_cause(grade):
    report = grade(changed().replace("import numpy as np", 'import numpy as np; print "hi"'))
    assert "`np` is missing because Python cannot read this" in said(report, "likelihood")
