"""report.html and feedback.html in a real browser."""

import pytest
from msgspec.structs import replace

from classroom.samples import zipped
from mlegrade.render import report
from mlegrade.rows import Row
from support import ROOT, mlegrade, solution

RIGHT = solution("coin")
MARKUP = '</pre></script><img src=x onerror="document.title=1">'
NEGATED = f"""{RIGHT}
def second_derivative(theta, flips):
    return sum(flips) / theta**2 + (len(flips) - sum(flips)) / (1 - theta) ** 2
"""
RAISES = f"{RIGHT}\ndef mle(flips):\n    print('{MARKUP}')\n    raise ValueError('{MARKUP}')\n"
WORK = {"<script>": RAISES, "=1+1": NEGATED, "Zoë #1 100%": RIGHT, "Sam": ""}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    records = "".join(f"s{at}:\n  :submitters:\n  - :name: '{name}'\n" for at, name in enumerate(WORK))
    files = {f"s{at}/coin.py": text for at, text in enumerate(WORK.values())}
    zipped(folder / "in.zip", files | {"submission_metadata.yml": records})
    mlegrade("grade", "coin", "in.zip", "--out=out", "--jobs=1", cwd=folder)
    return folder / "out"


@pytest.fixture
def page(browser, out):
    browser.get((out / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []  # no error, and nothing that the page's policy had to block


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def names(browser):
    return browser.execute_script("return [...document.querySelectorAll('td:first-child a')].map(a => a.innerText)")


def test_names_are_text_and_lead_to_their_feedback(page):
    assert names(page) == ["<script>", "=1+1", "Sam", "Zoë #1 100%"]
    assert len(find(page, "script")) == 1
    for name in WORK:
        find(page, "table")[0].find_element("link text", name).click()
        assert name in find(page, "header")[0].text
        assert not find(page, "script, link, [src]:not([src^='data:'])")
        page.back()


def test_a_students_markup_is_shown_as_text(page):
    find(page, "td:last-child a")[0].click()
    assert f"print('{MARKUP}')" in find(page, "#code")[0].text
    assert MARKUP in find(page, ".evidence")[0].text
    assert page.title.endswith("<script>")


def test_sorting_keeps_blanks_last(page):
    mle = page.find_element("xpath", "//th/button[.='mle']")
    mle.click()
    assert names(page) == ["<script>", "=1+1", "Zoë #1 100%", "Sam"]
    mle.click()
    assert names(page) == ["=1+1", "Zoë #1 100%", "<script>", "Sam"]


def test_searching(page):
    for query, found in [("zoe", ["Zoë #1 100%"]), ("unreadable", ["Sam"]), ("<SCR", ["<script>"]), ("nobody", [])]:
        find(page, "input")[0].clear()
        find(page, "input")[0].send_keys(query)
        assert names(page) == found


def test_the_summaries(page):
    scores, questions, lessons, flagged = find(page, ".panels section")
    assert sum(map(int, find(scores, ".histogram")[0].text.split())) == 3
    assert "second_derivative" in lessons.text
    assert "67%" in questions.text
    assert [link.text for link in find(flagged, "a")] == ["Sam"]
    find(lessons, "button")[0].click()
    assert names(page) == ["=1+1"]


def test_feedback_holds_no_check_source_or_reference_code(out):
    feedback = (out / "=1+1/feedback.html").read_text(encoding="utf-8")
    for file in ("assignments/coin/test_hidden.py", "reference/coin.py"):
        lines = {line.strip() for line in (ROOT / file).read_text(encoding="utf-8").splitlines()}
        secret = [line for line in lines if len(line) > 25 and line not in NEGATED]
        assert secret
        assert [line for line in secret if line in feedback] == []


def test_a_large_class_is_searched_and_sorted_in_full(browser, tmp_path):
    row = Row("", "", "", "", "f", "graded", 0, 1000, {"mle": (0, 1000)}, [], "", "", False, 0, False)
    rows = [replace(row, student=f"sample {at}", score=at) for at in range(1000)]
    (tmp_path / "report.html").write_text(report.page("Coin", rows), encoding="utf-8")
    browser.get((tmp_path / "report.html").as_uri())
    assert len(names(browser)) == 300
    for _ in range(2):
        browser.find_element("xpath", "//th/button[.='Score']").click()
    assert names(browser)[:2] == ["sample 999", "sample 998"]
    find(browser, "#all")[0].click()
    assert len(names(browser)) == 1000
