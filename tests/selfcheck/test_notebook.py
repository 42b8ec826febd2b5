"""The handouts in a real Jupyter kernel."""

import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from support import changed, solution


def run(folder, *cells, notebook=None, **options):
    notebook = notebook or nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    client = NotebookClient(notebook, resources={"metadata": {"path": folder}}, **{"timeout": 120} | options)
    client.km = client.create_kernel_manager()
    client.km.kernel_spec.argv[0] = sys.executable
    client.execute(cleanup_kc=True)
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def shown(outputs, kind="text/plain"):
    return "".join(output.get("text") or output.get("data", {}).get(kind, "") for output in outputs)


@pytest.mark.parametrize("name", ["basics", "coin", "regression", "logistic"])
def test_a_handout_runs_untouched_and_then_solved(handout, name):
    folder = handout(name)
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    untouched = [nbformat.v4.new_code_cell(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    for cell in notebook.cells:
        if stub := re.match(r"(def \w+\(|\w+ = ).*\.\.\.  # your", cell.source, re.DOTALL):
            cell.source = re.search(rf"(?ms)^{re.escape(stub[1])}.*?\n(?=\S|\Z)", solution(name))[0]
    nbformat.write(notebook, folder / f"{name}.ipynb")
    notebook.cells[:0] = untouched
    outputs = run(folder, notebook=notebook)
    before, after = outputs[: len(untouched)], outputs[len(untouched) :]
    assert re.search(r"Visible checks: 0 / .* 0 of", shown(before[-2]))
    assert "Not attempted" in shown(before[-2], "text/html")
    assert not any(shown(cell, "image/png").startswith("iVBOR") for cell in before)
    for cell in after[-2:]:
        assert re.search(r"(\d+) of \1 passed.\nHidden checks remain", shown(cell))
    assert f"{name}.ipynb as it was last saved" in shown(after[-1])
    assert any("iVBOR" in shown(cell, "image/png") for cell in after)


def test_it_needs_no_notebook_file_and_outlives_an_endless_loop(handout):
    folder = handout()
    for path in folder.iterdir():
        if path.name != "selfcheck.py":
            path.unlink()
    negated = "def log_likelihood(t, f):\n return -np.log(np.where(f, t, 1 - t)).sum()"
    _, nothing, _, wrong, _, endless, _, fixed, unknown, saved = run(
        folder,
        "from selfcheck import *",
        "check('mle')",
        changed(log_likelihood=negated),
        "check('log_likelihood')",
        "def mle(flips):\n    while True:\n        pass",
        "check('mle')",
        "%%time\ndef mle(flips):\n    return flips.mean()",
        "check([mle])",
        "check('mel')",
        "check_saved()",
    )
    assert "There is no `mle`" in shown(nothing)
    assert "We maximise here" in shown(wrong, "text/html")
    assert '<img src="data:image/png' in shown(wrong, "text/html")
    assert "gradient" not in shown(wrong)
    assert "ran out of time" in shown(endless)
    assert "1 of 1 passed" in shown(fixed)
    assert "no question 'mel'" in shown(unknown)
    assert "no saved notebook" in shown(saved)


def test_the_last_cell_catches_leftover_state(handout):
    folder = handout()
    work = changed(mle="def mle(flips):\n return average(flips)")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(work)]), folder / "coin.ipynb")
    deleted = "from selfcheck import *\nfrom numpy import average"
    *_, live, saved = run(folder, deleted, work, "check()", "check_saved()")
    assert "9 of 9 passed" in shown(live)
    assert "name 'average' is not defined" in shown(saved)


def test_a_statement_that_was_interrupted_is_not_run_again(handout):
    interrupted = "theta_hat_five = 0.6\nfor theta_hat_five in ['run again']:\n    raise KeyboardInterrupt"
    *_, checked = run(handout(), "from selfcheck import *", interrupted, "check('theta_hat_five')", allow_errors=True)
    assert "1 of 1 passed" in shown(checked)
