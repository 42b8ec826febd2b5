"""mlegrade as its users run it: confined, with diagnosis and every report."""

import csv
import json
import re
import shutil
import sys
import time
import zipfile
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from checks import expected_score
from measure import Run, median, require_equal, run
from submissions import ROOT, Submission


class Ours:
    def __init__(self, scratch: Path, jobs: int) -> None:
        self._scratch, self._jobs = scratch, jobs

    def command(self, *arguments: str | Path, memory: bool = False) -> Run:
        return run([sys.executable, "-m", "mlegrade", *arguments], ROOT, memory)

    def grade_file(self, assignment: str, path: Path, score: float, memory: bool = False) -> Run:
        done = self.command("grade", assignment, path, "--json", memory=memory)
        require_equal(json.loads(done.output)["score"], score, "mlegrade")
        return done

    def grade_one(self, student: Submission, memory: bool = False) -> Run:
        return self.grade_file("coin", student.save(self._scratch / "coin.ipynb"), expected_score(student), memory)

    def grade_class(self, students: list[Submission], times: int = 1, memory: bool = False) -> list[Run]:
        """The first run starts with no stored results, and each later one finds those of the first."""
        folder, runs = Path(mkdtemp(dir=self._scratch)), []
        for each in students:
            each.save(folder / "class" / each.student / "coin.ipynb")
        for _ in range(times):
            options = ["--out", str(folder / "out"), "--jobs", str(self._jobs)]
            runs.append(self.command("grade", "coin", folder / "class", *options, memory=memory))
            rows = csv.DictReader((folder / "out" / "gradebook.csv").read_text("utf-8-sig").splitlines())
            scores = {row["student"]: float(row["score"]) for row in rows}
            require_equal(scores, {each.student: expected_score(each) for each in students}, "mlegrade")
        shutil.rmtree(folder)
        return runs

    @cached_property
    def build_seconds(self) -> float:
        return self.command("build", "coin", "--out", self._scratch / "built").seconds

    def _unpack(self, name: str, folder: Path) -> None:
        assert self.build_seconds
        zipfile.ZipFile(self._scratch / "built" / name).extractall(folder)

    @cached_property
    def setup_seconds(self) -> float:
        root = self._scratch / "autograder"
        self._unpack("autograder.zip", root / "source")
        return run(["bash", root / "source" / "setup.sh"], root, AUTOGRADER_ROOT=str(root)).seconds

    @property
    def _root(self) -> Path:
        assert self.setup_seconds
        return self._scratch / "autograder"

    def run_autograder(self, student: Submission) -> float:
        root = self._root
        student.save(root / "submission" / "coin.ipynb")
        (root / "submission_metadata.json").write_text("{}")
        seconds = run(["bash", root / "source" / "run_autograder"], root, AUTOGRADER_ROOT=str(root)).seconds
        results = json.loads((root / "results" / "results.json").read_bytes())
        require_equal(results["score"], expected_score(student), "run_autograder")
        return seconds

    def import_floor(self) -> float:
        return run([self._root / "venv" / "bin" / "python", "-c", "import pytest, numpy"], self._root).seconds

    def handout(self, student: Submission) -> Path:
        folder = Path(mkdtemp(dir=self._scratch))
        self._unpack("handout.zip", folder)
        student.save(folder / "coin.ipynb")
        return folder

    def self_check(self, handout: Path) -> float:
        """Its exit status says that every check passed."""
        return run([sys.executable, "selfcheck.py", "coin.ipynb"], handout).seconds

    def check_in_a_kernel(self, student: Submission, repeats: int) -> float:
        """From sending `check("likelihood")` to its result, each time after the answer was edited and run."""
        from jupyter_client.manager import KernelManager

        sources = [cell["source"] for cell in student.cells if cell["cell_type"] == "code"]
        answer = next(source for source in sources if source.startswith("def likelihood"))
        manager = KernelManager(transport="ipc", ip=str(self._scratch / "kernel"))
        manager.start_kernel(cwd=str(self.handout(student)))
        client = manager.client()

        def execute(source: str) -> str:
            messages: list[dict[str, dict[str, dict[str, str]]]] = []
            client.execute_interactive(source, output_hook=messages.append, timeout=120)
            return "".join(each["content"].get("data", {}).get("text/plain", "") for each in messages)

        def trial() -> float:
            execute(f"{answer}\n# edited at {time.time()}")
            started = time.perf_counter()
            shown = execute('check("likelihood")')
            seconds = time.perf_counter() - started
            require_equal(set(re.findall(r"\d+/\d+", shown.replace(" ", ""))), {"4/4"}, "check")
            return seconds

        try:
            client.start_channels()
            client.wait_for_ready(60)
            for source in [*sources, "from selfcheck import check"]:
                execute(source)
            return median(repeats, trial)[0]
        finally:
            client.stop_channels()
            manager.shutdown_kernel()
