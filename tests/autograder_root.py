"""A folder laid out as Gradescope lays out /autograder, from a built zip."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile


class AutograderRoot:
    def __init__(self, path, archive, python=sys.executable):
        """`python` stands in for the environment that setup.sh would download; None leaves that to setup.sh."""
        self.path, self.source = path, path / "source"
        zipfile.ZipFile(io.BytesIO(archive)).extractall(self.source)
        shutil.copy(self.source / "run_autograder", path)
        (path / "run_autograder").chmod(0o755)
        self.python = path / "venv" / "bin" / "python"
        if python:
            self.python.parent.mkdir(parents=True)
            self.python.write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} "$@"\n')
            self.python.chmod(0o755)

    def submit(self, files, metadata=None):
        shutil.rmtree(self.path / "submission", ignore_errors=True)
        (self.path / "submission").mkdir()
        for name, content in files.items():
            file = self.path / "submission" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        (self.path / "submission_metadata.json").write_text(json.dumps(metadata or {}))

    def start(self, wrapper=(), env=None):
        environment = os.environ | {"AUTOGRADER_ROOT": str(self.path)} | (env or {})
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen([*wrapper, "./run_autograder"], cwd=self.path, env=environment, **streams)

    def finish(self, process):
        """The results, which must be valid. What staff would see is kept as `log`."""
        self.log = process.communicate(timeout=300)[0]
        assert process.returncode == 0, self.log
        results = json.loads((self.path / "results" / "results.json").read_bytes(), parse_constant=_refuse)
        assert isinstance(results["score"], int | float) and results["stdout_visibility"] == "hidden"
        return results

    def run(self, files, metadata=None):
        self.submit(files, metadata)
        return self.finish(self.start())


class History:
    """One student's submissions, as Gradescope tells of them: only the latest earlier one comes with its results."""

    def __init__(self):
        self.results = []

    def add(self, results):
        """None stands for an autograder that left no results."""
        self.results.append(results)
        return results

    def metadata(self, regrading=None):
        """For a new submission, or for a regrade of the one at this index, which then sees all the others."""
        index = len(self.results) if regrading is None else regrading
        others = [(at, results) for at, results in enumerate(self.results) if at != index]
        previous = [
            {
                "submission_time": _time(at),
                "score": results["score"] if results else 0.0,
                "autograder_error": not results,
            }
            for at, results in others
        ]
        if others and others[-1][1]:
            previous[-1]["results"] = others[-1][1]
        due = "2027-03-01T23:59:00.000000-08:00"
        return {"created_at": _time(index), "assignment": {"due_date": due}, "previous_submissions": previous}


def _time(index):
    return f"2027-03-01T10:{index:02}:32.365935-08:00"


def seen_at_once(results):
    """All that Gradescope shows a student before the due date, as one text."""
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    return json.dumps(results | {"score": None, "tests": visible})


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
